//! A region's three coordinates, packed into 64 bits.

use super::Salt;

pub(super) const BITS_PER_AXIS: u32 = 21;
pub(super) const AXIS_MASK: u64 = (1 << BITS_PER_AXIS) - 1;

/// Names a region. Every value is legal, 0 and all ones included.
///
/// A **near** key names one cell of the grid. Beyond the cells that 21 bits can count, a **far**
/// key names a block of 32 cells on each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct RegionKey(pub u64);

impl RegionKey {
    /// The lowest coordinate that a key holds.
    pub const MIN_COORDINATE: i32 = -(1 << (BITS_PER_AXIS - 1));
    /// The highest coordinate that a key holds.
    pub const MAX_COORDINATE: i32 = (1 << (BITS_PER_AXIS - 1)) - 1;
    /// How many cells wide a far region is.
    pub const FAR_SCALE: i32 = 32;
    /// The bit that marks a far key.
    pub const FAR_BIT: u64 = 1 << 63;

    /// The near key with these coordinates. One that is out of range wraps.
    #[inline]
    pub fn pack(coordinates: [i32; 3]) -> Self {
        Self(coordinates.iter().fold(0, |key, &c| key << BITS_PER_AXIS | c as u64 & AXIS_MASK))
    }

    /// The coordinates of an unsalted key, near or far.
    #[inline]
    pub fn unpack(self) -> [i32; 3] {
        let spare_bits = i32::BITS - BITS_PER_AXIS;
        [2, 1, 0]
            .map(|field| ((self.0 >> (field * BITS_PER_AXIS)) as i32) << spare_bits >> spare_bits)
    }

    /// Whether an unsalted key is a far one.
    #[inline]
    pub const fn is_far(self) -> bool {
        self.0 & Self::FAR_BIT != 0
    }

    /// This region's key inside a scope.
    #[inline]
    #[must_use]
    pub const fn salted(self, salt: Salt) -> Self {
        Self(self.0 ^ salt.0)
    }

    /// Undoes [`Self::salted`], as all geometry needs.
    #[inline]
    #[must_use]
    pub const fn unsalted(self, salt: Salt) -> Self {
        self.salted(salt)
    }

    #[inline]
    pub(super) fn pack_far(coordinates: [i32; 3]) -> Self {
        Self(Self::pack(coordinates).0 | Self::FAR_BIT)
    }
}

/// The nearest coordinate that a key can hold.
#[inline]
pub(super) fn clamp(cell: i64) -> i32 {
    cell.clamp(RegionKey::MIN_COORDINATE.into(), RegionKey::MAX_COORDINATE.into()) as i32
}

/// The coordinate of the far region that a cell is in.
#[inline]
pub(super) fn far_coordinate(cell: i64) -> i32 {
    clamp(cell.div_euclid(RegionKey::FAR_SCALE.into()))
}
