//! The rows that go in and come out. The layouts of those that go in are part of the C ABI.

use crate::EntityId;

/// Something that can own parts: a transform, such as a building, or a curve, such as a road.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct OwnerCandidate {
    /// Its id, which is not 0. Ids are not checked for repeats.
    pub entity: EntityId,
    /// Its prefab: any value.
    pub prefab: u64,
    /// Its position, or a curve's start.
    pub position: [f32; 3],
    /// Its quaternion as x, y, z, w. A curve has its end in x, y and z, and its w is ignored.
    pub rotation: [f32; 4],
    /// Any of [`TEMP`](Self::TEMP) and [`CURVE`](Self::CURVE).
    pub flags: u32,
}

impl OwnerCandidate {
    /// The flag of a tool's preview copy, which only temp definitions can match.
    pub const TEMP: u32 = 1;
    /// The flag of an owner that has two ends and no transform.
    pub const CURVE: u32 = 2;

    /// An owner with a position and a rotation.
    pub const fn from_transform(
        entity: EntityId,
        prefab: u64,
        position: [f32; 3],
        rotation: [f32; 4],
    ) -> Self {
        Self { entity, prefab, position, rotation, flags: 0 }
    }

    /// An owner with two ends.
    pub const fn from_curve(entity: EntityId, prefab: u64, start: [f32; 3], end: [f32; 3]) -> Self {
        let [x, y, z] = end;
        Self { entity, prefab, position: start, rotation: [x, y, z, 0.0], flags: Self::CURVE }
    }

    /// The same owner, as a preview copy.
    #[must_use]
    pub const fn temp(self) -> Self {
        Self { flags: self.flags | Self::TEMP, ..self }
    }

    pub(super) const fn is_curve(&self) -> bool {
        self.flags & Self::CURVE != 0
    }
}

/// A part's description of its owner.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct OwnerDefinition {
    /// The owner that the part has now, or [`EntityId::NONE`]. Only an exact match replaces one.
    pub current_owner: EntityId,
    /// The prefab wanted.
    pub prefab: u64,
    /// The position wanted, or the curve's start.
    pub position: [f32; 3],
    /// The rotation wanted, or the curve's end in x, y and z.
    pub rotation: [f32; 4],
    /// 0 or [`TEMP`](Self::TEMP).
    pub flags: u32,
}

impl OwnerDefinition {
    /// The flag of a part of a preview copy, which only temp owners can own.
    pub const TEMP: u32 = OwnerCandidate::TEMP;

    /// Describes an owner by its position and rotation.
    pub const fn for_transform(prefab: u64, position: [f32; 3], rotation: [f32; 4]) -> Self {
        Self { current_owner: EntityId::NONE, prefab, position, rotation, flags: 0 }
    }

    /// Describes an owner by its two ends.
    pub const fn for_curve(prefab: u64, start: [f32; 3], end: [f32; 3]) -> Self {
        Self::for_transform(prefab, start, [end[0], end[1], end[2], 0.0])
    }

    /// The same definition, for a part of a preview copy.
    #[must_use]
    pub const fn temp(self) -> Self {
        Self { flags: self.flags | Self::TEMP, ..self }
    }

    /// The same definition, for a part that has an owner already.
    #[must_use]
    pub const fn with_current_owner(self, current_owner: EntityId) -> Self {
        Self { current_owner, ..self }
    }

    pub(super) fn accepts_nearest(&self) -> bool {
        self.current_owner == EntityId::NONE
    }
}

/// The rule that found an owner. `Transform` is tried first, then `Curve`, then `Nearest`, each on
/// the owners with the definition's prefab and temp flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OwnerMatch {
    /// No rule found one, and the part keeps its current owner, which may be none.
    #[default]
    None = 0,
    /// A transform whose seven numbers equal the definition's.
    Transform = 1,
    /// A curve whose start and end equal the definition's.
    Curve = 2,
    /// The nearest curve, however far, for a part that has no current owner.
    Nearest = 3,
}

/// The answer to one definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OwnerResult {
    /// The part's owner from now on, or [`EntityId::NONE`].
    pub owner: EntityId,
    /// How the owner was found.
    pub matched: OwnerMatch,
}

impl OwnerResult {
    pub(super) const fn new(owner: EntityId, matched: OwnerMatch) -> Self {
        Self { owner, matched }
    }
}
