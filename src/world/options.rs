//! What the caller says about a world, its entities and its observers.

use super::{InstructionSet, ObserverId};
use crate::EntityId;

/// The most foci that one observer may have.
pub const MAX_FOCI: usize = 16;

/// The most update tiers that a world may have.
pub const MAX_TIERS: usize = 8;

/// The most parts that a tick may be split into.
pub const MAX_PARTS: usize = 1024;

/// The axes along which distance is measured. One that is left out is not even checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axes {
    /// The ground plane where y is up, as in Unity.
    #[default]
    Xz,
    /// The plane of a 2D game, or the ground where z is up.
    Xy,
    /// All three.
    Xyz,
}

/// A world's settings, fixed at creation. Start from the default and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldOptions {
    /// The axes that count. The default is [`Axes::Xz`].
    pub axes: Axes,
    /// The world measures in whole steps of 2^-precision units, and reaches 2^30 steps each way.
    /// From -16 to 16. The default, 6, makes a step 1.6 cm if the unit is a metre.
    pub precision: i32,
    /// The enter radius where neither entity nor focus has one. The default is 120.
    pub radius: f64,
    /// How far beyond the enter radius a held entity is kept. The default is 16.
    pub margin: f64,
    /// For how many ticks it is kept beyond that, up to 65,535. The default is 0. Past twice the
    /// leave radius, it leaves at once.
    pub linger: u32,
    /// A tick that would list more enters than this shares them between the observers that have
    /// arrivals instead, as a budget. Claims and whole ships can exceed it. The default is 2^25.
    pub max_enters: u32,
    /// How many threads work on a tick, the caller's included. The default, 1, starts none.
    pub threads: usize,
    /// The width of the grid's cells, which never changes a result. The default, 0, follows the
    /// radii of the foci.
    pub cell_size: f64,
    /// The instructions to use, which never change a result.
    pub instruction_set: InstructionSet,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            axes: Axes::Xz,
            precision: 6,
            radius: 120.0,
            margin: 16.0,
            linger: 0,
            max_enters: 1 << 25,
            threads: 1,
            cell_size: 0.0,
            instruction_set: InstructionSet::Auto,
        }
    }
}

/// From how far an entity is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reach {
    /// From within the enter radius.
    #[default]
    Near,
    /// From anywhere in its scope.
    Scope,
    /// From every scope.
    World,
}

/// The fields of a new entity. Start from the default and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityOptions {
    /// The scene, match or instance that it is in. The default is 0.
    pub scope: u64,
    /// Its own enter radius, which beats the focus's and the world's. The default, 0, means none.
    pub radius: f64,
    /// From how far it is seen.
    pub reach: Reach,
    /// An observer that holds it at any distance, and that need not exist yet.
    pub owner: ObserverId,
    /// An observer must have one of these bits. The default is 1, and 0 makes it owner-only.
    pub layers: u32,
    /// An observer must have all of these bits. The default is 0.
    pub required_layers: u32,
}

impl Default for EntityOptions {
    fn default() -> Self {
        Self {
            scope: 0,
            radius: 0.0,
            reach: Reach::Near,
            owner: ObserverId::NONE,
            layers: 1,
            required_layers: 0,
        }
    }
}

/// The fields of a new observer. Start from the default and set fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObserverOptions {
    /// The scene, match or instance that it looks into. The default is 0.
    pub scope: u64,
    /// The layers that it can see. The default is 1, so any other is hidden until it is granted.
    pub layers: u32,
    /// After how many entities a tick stops admitting arrivals, nearest first. The default, 0, means
    /// no limit. Claims do not count, and a carrier arrives whole, so a tick can list more.
    pub budget: u32,
}

impl Default for ObserverOptions {
    fn default() -> Self {
        Self { scope: 0, layers: 1, budget: 0 }
    }
}

/// A place that an observer looks from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    pub(super) anchor: Anchor,
    pub(super) radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Point([f64; 3]),
    Entity(EntityId),
}

impl Focus {
    /// A fixed point.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { anchor: Anchor::Point(position), radius: 0.0 }
    }

    /// Wherever the entity is. The focus is inactive while the id does not exist, or is in another
    /// scope than the observer.
    pub const fn following(entity: EntityId) -> Self {
        Self { anchor: Anchor::Entity(entity), radius: 0.0 }
    }

    /// Gives it an enter radius, which beats the world's. 0 means none.
    #[must_use]
    pub const fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }
}

/// An exception for one observer and one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Override {
    /// Held at any distance and whatever the layers, as if the observer owned it.
    Always = 1,
    /// Passes the layers, and is otherwise treated as usual.
    Allow,
    /// Never held, and nor is anything that it carries.
    Never,
}

/// How often entities up to some distance are due an update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tier {
    /// The tier's outer radius.
    pub radius: f64,
    /// Due every this many ticks, up to 65,535. 0 means never.
    pub period: u32,
}

impl Tier {
    /// Entities within `radius` are due every `period` ticks.
    pub const fn new(radius: f64, period: u32) -> Self {
        Self { radius, period }
    }
}
