//! Sets of gateways.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use crate::bits::bits;
use crate::{Error, Result};

/// How many gateways one publisher serves. They are numbered from 0.
pub const MAX_GATEWAYS: usize = 64;

/// Passes 0 to 63, and the -1 of a gateway that has no bit.
pub(super) fn check_gateway(gateway: i32) -> Result<()> {
    let error = Error::invalid("gateway", "must be from 0 to 63, or -1 for one that has no bit");
    match gateway {
        ..-1 => Err(error),
        _ if gateway >= MAX_GATEWAYS as i32 => Err(error.with_id(gateway as u64)),
        _ => Ok(()),
    }
}

/// A set of gateways, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct GatewayMask(pub u64);

impl GatewayMask {
    /// No gateway.
    pub const NONE: Self = Self(0);

    /// One gateway's bit. A number outside 0 to 63, such as -1 for "has no bit", gives none.
    #[inline]
    pub const fn of(gateway: i32) -> Self {
        Self(if 0 <= gateway && gateway < MAX_GATEWAYS as i32 { 1 << gateway } else { 0 })
    }

    /// Whether the set has no gateway.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the set has this gateway.
    #[inline]
    pub const fn contains(self, gateway: i32) -> bool {
        self.0 & Self::of(gateway).0 != 0
    }

    /// The gateways in the set, in rising order.
    pub fn gateways(self) -> impl Iterator<Item = i32> {
        bits(self.0).map(|bit| bit as i32)
    }
}

impl BitOr for GatewayMask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for GatewayMask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for GatewayMask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitOrAssign for GatewayMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAndAssign for GatewayMask {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

/// The messages that a change of mask calls for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rebucket {
    /// The gateways that gain the entity.
    pub spawn: GatewayMask,
    /// The gateways that lose it.
    pub forget: GatewayMask,
}

impl Rebucket {
    /// `sticky` gateways keep the entity wherever it is, so they need neither message.
    #[inline]
    pub fn between(from: GatewayMask, to: GatewayMask, sticky: GatewayMask) -> Self {
        Self { spawn: to & !from & !sticky, forget: from & !to & !sticky }
    }
}

/// The masks that a publisher stores for an entity. Only its batches read them.
///
/// A gateway holds a ship whole, so each mask also counts for the entity's root and all aboard that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EntityMask {
    /// The gateways that hold the entity wherever it is, such as its owner's.
    Sticky,
    /// The gateways that hold it while it sits in the wide list.
    Wide,
    /// The gateways that hold it while it sits in a region, besides that region's.
    Reach,
}
