//! What the caller says about a world, its entities and its observers.

use std::fmt;

use crate::EntityId;
use crate::simd::proximity::InstructionSet;

/// The most foci that [`set_foci`](crate::world::World::set_foci) takes.
pub const MAX_FOCI: usize = 16;

/// The most views that one observer may have.
pub const MAX_VIEWS: usize = 65_536;

/// The most groups that one observer may be in.
pub const MAX_GROUPS: usize = 65_536;

/// The most sources that one observer may share.
pub const MAX_SOURCES: usize = 65_536;

/// The most ticks that a link may wait for an answer.
pub const MAX_ACK_TICKS: u32 = 1024;

/// The most update tiers that a world may have.
pub const MAX_TIERS: usize = 8;

/// The most parts that a tick may be split into.
pub const MAX_PARTS: usize = 1024;

/// The host's name for an observer. Every value but 0 is legal, whatever ids entities have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ObserverId(pub u64);

impl ObserverId {
    /// The id that no observer has. As an owner, it means "none".
    pub const NONE: Self = Self(0);
}

impl From<ObserverId> for u64 {
    fn from(id: ObserverId) -> Self {
        id.0
    }
}

impl fmt::Display for ObserverId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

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
    /// An observer must be in this group. The default, 0, is everybody's.
    pub group: u64,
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
            group: 0,
        }
    }
}

/// The fields of a new observer. Start from the default and set fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObserverOptions {
    /// The scene, match or instance that it looks into. The default is 0.
    pub scope: u64,
    /// The layers that it can see. The default is 1, as an entity's, so another layer is hidden
    /// until it is granted.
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
    pub(crate) anchor: Anchor,
    pub(crate) radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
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

/// A focus that may look into another scope, see other layers, or see nearer or farther.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(crate) focus: Focus,
    pub(crate) scope: Option<u64>,
    pub(crate) layers: u32,
    pub(crate) scale: f64,
    pub(crate) limit: f64,
}

impl View {
    /// A view that acts as the focus does.
    pub const fn new(focus: Focus) -> Self {
        Self { focus, scope: None, layers: 0, scale: 1.0, limit: 0.0 }
    }

    /// A fixed point in a scope that need not be the observer's, such as a security camera.
    pub const fn fixed_in(scope: u64, position: [f64; 3]) -> Self {
        Self { scope: Some(scope), ..Self::new(Focus::at(position)) }
    }

    /// Follows an entity, and looks into whichever scope its root is in.
    pub const fn following_anywhere(entity: EntityId) -> Self {
        Self { scope: Some(0), ..Self::new(Focus::following(entity)) }
    }

    /// Gives it an enter radius, which beats the world's. 0 means none. An entity's own radius beats
    /// it in turn, so give a view whose range is a rule of the game a [limit](Self::with_limit) too.
    #[must_use]
    pub const fn with_radius(self, radius: f64) -> Self {
        Self { focus: self.focus.with_radius(radius), ..self }
    }

    /// Has it see these layers in place of the observer's, as a detector does. 0 means the
    /// observer's. What only this view can see gets no margin and no linger.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Multiplies every enter radius, an entity's own included. From 1/256 to 256, and cut to whole
    /// 256ths.
    #[must_use]
    pub const fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Sets the largest enter radius, such as a player's draw distance. 0 means none.
    #[must_use]
    pub const fn with_limit(self, limit: f64) -> Self {
        Self { limit, ..self }
    }
}

impl From<Focus> for View {
    fn from(focus: Focus) -> Self {
        Self::new(focus)
    }
}

/// An exception for one observer and one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Override {
    /// Held at any distance and whatever the layers, as if the observer owned it.
    Always = 1,
    /// Passes the layers and the group, and is otherwise treated as usual.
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

/// What fields cost and mean. An entity has 32 fields, a bit each. Start from the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateOptions {
    /// The fields that a move touches. The default is 1, and 0 leaves that to the host.
    pub moved_fields: u32,
    /// The fields that only an entity's owner is told of. The default is none.
    pub owner_fields: u32,
    /// The cost of any update, up to 65,535. The default is 1, so that a limit counts updates.
    pub header_bytes: u32,
    /// The added cost of each field, up to 65,535. The default is 0.
    pub field_bytes: [u32; 32],
}

impl Default for UpdateOptions {
    fn default() -> Self {
        Self { moved_fields: 1, owner_fields: 0, header_bytes: 1, field_bytes: [0; 32] }
    }
}

/// A client's answer to one tick's list of updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ack {
    /// Whose list it was.
    pub observer: ObserverId,
    /// The tick that listed it.
    pub tick: u64,
    /// Whether its fields must be sent again.
    pub is_lost: bool,
}

impl Ack {
    /// The client has applied the list.
    pub const fn delivered(observer: ObserverId, tick: u64) -> Self {
        Self { observer, tick, is_lost: false }
    }

    /// The list did not arrive.
    pub const fn lost(observer: ObserverId, tick: u64) -> Self {
        Self { observer, tick, is_lost: true }
    }
}

/// A question for [`find_entities`](crate::world::World::find_entities) or
/// [`find_observers`](crate::world::World::find_observers).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    pub(crate) scope: u64,
    pub(crate) position: [f64; 3],
    pub(crate) radius: f64,
    pub(crate) layers: u32,
    pub(crate) most: u32,
    pub(crate) group: u64,
}

impl Search {
    /// Everything within `radius` of a point, in scope 0.
    pub const fn around(position: [f64; 3], radius: f64) -> Self {
        Self { scope: 0, position, radius, layers: 0, most: 0, group: 0 }
    }

    /// Looks in another scope.
    #[must_use]
    pub const fn in_scope(self, scope: u64) -> Self {
        Self { scope, ..self }
    }

    /// Finds only entities that have one of these layers. 0 finds any. Observers are not filtered.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Finds only entities that are in this group, or in everybody's. 0 finds those of any group.
    /// Observers are not filtered.
    #[must_use]
    pub const fn in_group(self, group: u64) -> Self {
        Self { group, ..self }
    }

    /// Finds only the nearest `most` entities, nearest first and then by id. 0 finds all, in no
    /// promised order. Observers are not limited.
    #[must_use]
    pub const fn nearest(self, most: u32) -> Self {
        Self { most, ..self }
    }
}
