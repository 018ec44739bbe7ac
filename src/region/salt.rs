//! Keeps apart the regions of scopes and frames that share coordinates.

use crate::mix::{GOLDEN_GAMMA, splitmix};

/// What a scope, and a frame inside it, XORs into its region keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Salt(pub u64);

impl Salt {
    /// The public world's salt, which changes no key.
    pub const NONE: Self = Self(0);

    /// The salt of one copy of a map. Instance 0 is the public world.
    pub const fn of_scope(instance: u64) -> Self {
        Self(if instance == 0 { 0 } else { or_if_zero(splitmix(instance), 1) })
    }

    /// The salt of a frame inside a scope. `frame_key` is [`ContainerRef::frame_key`], 0 for none.
    pub const fn of_frame(instance: u64, frame_key: u64) -> Self {
        let frame = match frame_key {
            0 => 0,
            _ => or_if_zero(murmur_finish(frame_key ^ 0xD1B5_4A32_D192_ED03), 3),
        };
        Self(Self::of_scope(instance).0 ^ frame)
    }
}

/// Something with coordinates of its own, such as a turning planet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainerRef {
    /// No container.
    None,
    /// Carried by the entity with this id.
    Dynamic(u64),
    /// Registered under this id while the game runs.
    Runtime(u64),
    /// Part of the map. Nebula numbers these from 0 to 65,532.
    Static(u16),
}

impl ContainerRef {
    /// Reads Nebula's two fields, where the three highest indexes mark the other kinds.
    pub const fn from_fields(index: u16, net_id: u64) -> Self {
        match index {
            65535 => Self::None,
            65534 => Self::Dynamic(net_id),
            65533 => Self::Runtime(net_id),
            _ => Self::Static(index),
        }
    }

    /// The key of this container's frame. It is 0 only for [`Self::None`].
    pub const fn frame_key(self) -> u64 {
        let (kind, id): (u64, u64) = match self {
            Self::None => return 0,
            Self::Dynamic(id) => (1, id),
            Self::Runtime(id) => (2, id),
            Self::Static(index) => (3, index as u64),
        };
        let spread = id.wrapping_add(kind.wrapping_mul(GOLDEN_GAMMA));
        or_if_zero(spread.wrapping_mul(0xBF58_476D_1CE4_E5B9), kind)
    }
}

/// 0 means "none", so a hash that happens to be 0 is replaced.
const fn or_if_zero(hash: u64, stand_in: u64) -> u64 {
    if hash == 0 { stand_in } else { hash }
}

/// MurmurHash3's `fmix64`.
const fn murmur_finish(value: u64) -> u64 {
    let value = (value ^ value >> 33).wrapping_mul(0xFF51_AFD7_ED55_8CCD);
    let value = (value ^ value >> 33).wrapping_mul(0xC4CE_B9FE_1A85_EC53);
    value ^ value >> 33
}
