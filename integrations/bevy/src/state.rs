//! The Nearcast world, and the ids that Bevy's entities have in it.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::{Entity, Resource, default};
use nearcast::world::{Explanation, ObserverId, World, WorldOptions};
use nearcast::{EntityId, Result};

use crate::problems::Problems;

/// Answers questions about the last server tick. It is absent if the plug-in's options were refused.
#[derive(Resource, Debug)]
pub struct Nearcast {
    pub(crate) world: World,
    pub(crate) problems: Problems,
    /// Live entities that have left the world since the last tick, which put their riders off.
    pub(crate) unloaded: EntityHashSet,
}

impl Nearcast {
    pub(crate) fn new(options: &WorldOptions) -> Result<Self> {
        Ok(Self { world: World::new(options)?, problems: default(), unloaded: default() })
    }

    /// Why a client is, or is not, sent an entity. It prints as a sentence.
    ///
    /// # Errors
    ///
    /// If no server tick has seen the client or the entity.
    pub fn explain(&self, client: Entity, entity: Entity) -> Result<Explanation> {
        self.world.explain(observer_id(client), entity_id(entity))
    }

    /// The world, for searches, counters and pictures. An id in it is an entity's `to_bits()`.
    pub fn world(&self) -> &World {
        &self.world
    }
}

pub(crate) fn entity_id(entity: Entity) -> EntityId {
    EntityId(entity.to_bits())
}

pub(crate) fn observer_id(client: Entity) -> ObserverId {
    ObserverId(client.to_bits())
}
