//! Whole steps, in which all of a world's arithmetic is exact.

use std::ops::Range;

use super::Axes;
use crate::simd::Truncate;
use crate::system::with_default_floats;
use crate::{Error, Result};

/// The two axes of the plane, then the height, which is 0 in a planar world.
pub(super) type Point = [i32; 3];

/// Coordinates and lengths are below this many steps in size.
const LIMIT: i32 = 1 << 30;

/// Where the caller's 0 is. Games put their ground and their arenas there, and this is a third of
/// the way into a cell of any size.
const CENTRE: i32 = 0x1555_5555;

/// Has every valid coordinate of a [`Point`].
pub(super) const COORDINATES: Range<i32> = CENTRE - LIMIT..CENTRE + LIMIT;

/// Stands for a coordinate that there is not. It is in no cell that a valid one is in.
pub(super) const NOWHERE: i32 = i32::MIN;

#[inline]
pub(super) fn squared_distance(a: Point, b: Point) -> u64 {
    // Valid coordinates are less than 2^31 apart. From nowhere, the answer only need not overflow.
    (0..3).map(|axis| i64::from(a[axis].wrapping_sub(b[axis])).pow(2) as u64).sum()
}

#[inline]
pub(super) fn is_within(squared_distance: u64, radius: u32) -> bool {
    squared_distance <= u64::from(radius).pow(2)
}

/// A box, with both ends included.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub(super) min: Point,
    pub(super) max: Point,
}

impl Bounds {
    pub(super) const EVERYTHING: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };

    #[inline]
    pub(super) fn contains(&self, point: Point) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    #[inline]
    pub(super) fn including(self, point: Point) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(point[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(point[axis])),
        }
    }

    #[inline]
    pub(super) fn nearest_to(&self, point: Point) -> Point {
        std::array::from_fn(|axis| point[axis].max(self.min[axis]).min(self.max[axis]))
    }

    #[inline]
    pub(super) fn farthest_from(&self, point: Point) -> Point {
        std::array::from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            if point[axis].abs_diff(min) > point[axis].abs_diff(max) { min } else { max }
        })
    }
}

impl Axes {
    /// For each axis of a [`Point`] that counts, its index in the caller's x, y and z.
    #[inline(always)]
    pub(super) const fn sources(self) -> &'static [usize] {
        match self {
            Self::Xz => &[0, 2],
            Self::Xy => &[0, 1],
            Self::Xyz => &[0, 2, 1],
        }
    }
}

/// `f32` or `f64`: a type in which a batch can give its positions. No other type can implement it.
pub trait Coordinate: Truncate {}

impl Coordinate for f32 {}
impl Coordinate for f64 {}

/// The values that one axis accepts, in steps from its origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) least: i32,
    /// How far above that the greatest is.
    pub(super) span: u32,
    /// The origin's coordinate in a [`Point`].
    pub(super) origin: i32,
}

impl Extent {
    /// Both a value and its sum with the origin must be within the limit.
    fn around(origin: i32) -> Self {
        let (least, greatest) = (1 - LIMIT - origin.min(0), LIMIT - 1 - origin.max(0));
        Self { least, span: greatest.abs_diff(least), origin: origin + CENTRE }
    }
}

/// Converts the caller's numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) axes: Axes,
    steps_per_unit: f32,
    pub(super) extents: [Extent; 3],
}

impl Scale {
    pub(super) fn new(axes: Axes, precision: i32) -> Result<Self> {
        if !(-16..=16).contains(&precision) {
            return Err(Error::invalid("precision", "must be from -16 to 16"));
        }
        let steps_per_unit = (1_u64 << (precision + 16)) as f32 / 65_536.0;
        Ok(Self { axes, steps_per_unit, extents: [Extent::around(0); 3] })
    }

    pub(super) fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        let point = Self { extents: [Extent::around(0); 3], ..*self }.point("origin", origin)?;
        self.extents = point.map(|coordinate| Extent::around(coordinate - CENTRE));
        Ok(())
    }

    pub(super) fn point(&self, argument: &'static str, position: [f64; 3]) -> Result<Point> {
        with_default_floats(|| {
            let mut point = [0; 3];
            for (axis, &source) in self.axes.sources().iter().enumerate() {
                point[axis] = self.coordinate(self.extents[axis], position[source]);
            }
            if point.contains(&NOWHERE) { Err(bad_point(argument)) } else { Ok(point) }
        })
    }

    /// One axis of a [`Point`], or [`NOWHERE`]. It has no branch, so that a loop of it is widened.
    #[inline(always)]
    pub(super) fn coordinate(&self, extent: Extent, value: impl Coordinate) -> i32 {
        let steps = value.scale_and_truncate(self.steps_per_unit);
        let is_valid = steps.wrapping_sub(extent.least) as u32 <= extent.span;
        if is_valid { steps.wrapping_add(extent.origin) } else { NOWHERE }
    }

    pub(super) fn length(&self, argument: &'static str, length: f64) -> Result<u32> {
        with_default_floats(|| match length.scale_and_truncate(self.steps_per_unit) {
            steps @ 0..LIMIT if length >= 0.0 => Ok(steps as u32),
            _ => Err(Error::invalid(argument, "must be finite, not negative and under 2^30 steps")),
        })
    }

    /// The radius of an entity or a focus, where 0 means none.
    pub(super) fn own_radius(&self, argument: &'static str, radius: f64) -> Result<u32> {
        match self.length(argument, radius)? {
            0 if with_default_floats(|| radius != 0.0) => {
                Err(Error::invalid(argument, "must be 0 or at least one step"))
            }
            steps => Ok(steps),
        }
    }

    pub(super) fn units(&self, steps: f64) -> f64 {
        with_default_floats(|| steps / f64::from(self.steps_per_unit))
    }

    /// The inverse of [`Self::point`].
    pub(super) fn position(&self, point: Point) -> [f64; 3] {
        let mut position = [0.0; 3];
        for (axis, &source) in self.axes.sources().iter().enumerate() {
            position[source] = self.units((point[axis] - self.extents[axis].origin).into());
        }
        position
    }
}

pub(super) const fn bad_point(argument: &'static str) -> Error {
    Error::invalid(
        argument,
        "must be finite and within 2^30 steps of 0; a lower precision reaches farther",
    )
}
