//! The id by which the host names an entity.

use std::fmt;

/// The host's name for an entity. Every value but 0 is legal; 0 names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct EntityId(pub u64);

impl EntityId {
    /// The id that no entity has. As a carrier, it means "none".
    pub const NONE: Self = Self(0);
}

impl From<EntityId> for u64 {
    fn from(id: EntityId) -> Self {
        id.0
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
