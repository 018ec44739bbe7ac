//! What a game says about its entities and clients.

use bevy::prelude::*;
use nearcast::world::{EntityOptions, ObserverOptions, Reach};

/// Makes this entity a place that a client looks from. Holds the client's entity.
///
/// A client may have many foci, and they need not be replicated. One with none is sent only
/// what it owns, and what has a wider [`Interest::reach`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Foci)]
pub struct FocusOf(pub Entity);

/// The entities that a client looks from. Bevy keeps it up to date with [`FocusOf`].
#[derive(Component, Debug, Deref)]
#[relationship_target(relationship = FocusOf)]
pub struct Foci(Vec<Entity>);

/// Sends this entity to a client at any distance within its scope, whatever its layers and group.
/// Holds the client's entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnedBy(pub Entity);

/// Who may be sent a replicated entity. One that lacks this has the defaults.
///
/// While it rides in an ancestor, its own `reach`, `radius` and `scope` do not count.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Interest {
    /// From how far it is seen. The default is [`Reach::Near`], and the others need no `Transform`.
    pub reach: Reach,
    /// Its own radius, which beats the client's and the plug-in's. The default, 0, means none.
    pub radius: f64,
    /// The scene, match or instance that it is in. The default is 0.
    pub scope: u64,
    /// A client must have one of these bits. The default is 1, and 0 makes it owner-only.
    pub layers: u32,
    /// A client must have all of these bits. The default is 0.
    pub required_layers: u32,
    /// A client must be in this group. The default, 0, is everybody's.
    pub group: u64,
    /// Whether its descendants are sent along with it, as they are by default. Turn it off for a
    /// level's root, so that each child is judged by its own position.
    pub carries: bool,
}

impl Default for Interest {
    fn default() -> Self {
        let EntityOptions { reach, radius, scope, layers, required_layers, group, .. } = default();
        Self { reach, radius, scope, layers, required_layers, group, carries: true }
    }
}

/// What a client may be sent. It goes on the client's entity, and one that lacks it has the defaults.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Viewer {
    /// The radius of its foci, which beats the plug-in's. The default, 0, means none.
    pub radius: f64,
    /// The scene, match or instance that it looks into. The default is 0.
    pub scope: u64,
    /// The layers that it can see. The default is 1.
    pub layers: u32,
    /// The groups that it is in. Everyone is in group 0, so leave that out.
    pub groups: Vec<u64>,
    /// After how many entities a tick stops adding more, nearest first. The default, 0, is no limit.
    pub budget: u32,
}

impl Default for Viewer {
    fn default() -> Self {
        let ObserverOptions { scope, layers, budget, .. } = default();
        Self { radius: 0.0, scope, layers, groups: Vec::new(), budget }
    }
}
