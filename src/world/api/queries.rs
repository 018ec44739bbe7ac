//! Questions about the world. Those that give a list append it to the caller's vector.

use super::World;
use super::observers::find_pair;
use crate::world::options::{ObserverId, Search, Tier};
use crate::world::query::{self, Explanation, Queries, Survey};
use crate::world::store::Tiers;
use crate::{EntityId, Result};

impl World {
    /// Appends what an observer holds as of the last tick, in no promised order. That includes
    /// entities removed since.
    pub fn held(&self, observer: ObserverId, entities: &mut Vec<EntityId>) -> Result<()> {
        let scene = self.scene()?;
        Queries::held(scene, scene.store.observers.find("observer", observer)?, entities)
    }

    /// Appends the observers that hold an id as of the last tick, in no promised order. An unknown
    /// id has none.
    pub fn holders(&self, entity: EntityId, observers: &mut Vec<ObserverId>) -> Result<()> {
        self.holders_before(entity, 0, observers)
    }

    /// The same, where `more` such questions will follow.
    pub(crate) fn holders_before(
        &self,
        entity: EntityId,
        more: usize,
        observers: &mut Vec<ObserverId>,
    ) -> Result<()> {
        let scene = self.scene()?;
        let Some(slot) = scene.store.entities.as_of_last_tick(entity) else { return Ok(()) };
        self.queries().holders(scene, slot, more, observers)
    }

    /// Says what a tick would decide for one pair right now, and why.
    pub fn explain(&self, observer: ObserverId, entity: EntityId) -> Result<Explanation> {
        let scene = self.scene()?;
        let (number, slot) = find_pair(&scene.store, observer, entity)?;
        self.queries().explain(scene, number, slot)
    }

    /// Replaces the update tiers, with up to [`MAX_TIERS`](crate::world::MAX_TIERS) whose radii
    /// rise. They pace updates and [`Self::due`], and never change what is held.
    pub fn set_tiers(&mut self, tiers: &[Tier]) -> Result<()> {
        let settings = &mut self.store_mut()?.settings;
        Tiers::new(tiers, &settings.scale).map(|tiers| settings.tiers = tiers)
    }

    /// Appends the held entities that are due a state update, in no promised order. Call it right
    /// after a tick. It suits state that is sent whole: for changes, see [`Self::enable_updates`].
    ///
    /// What the observer claims is due on every tick. The rest takes the period of the first tier
    /// that it is within, or else of the last. A unit is due together, and a crowd is spread over
    /// the ticks.
    pub fn due(&self, observer: ObserverId, entities: &mut Vec<EntityId>) -> Result<()> {
        let scene = self.scene()?;
        self.queries().due(scene, scene.store.observers.find("observer", observer)?, entities)
    }

    /// Appends the entities whose root is within a search's radius now, with no tick needed.
    pub fn find_entities(&self, search: &Search, entities: &mut Vec<EntityId>) -> Result<()> {
        self.queries().find_entities(self.scene()?, search, entities)
    }

    /// Appends the observers that now have an active focus within a search's radius, looking into
    /// its scope, in no promised order. It is for sounds, chat and explosions.
    pub fn find_observers(&self, search: &Search, observers: &mut Vec<ObserverId>) -> Result<()> {
        self.queries().find_observers(self.scene()?, search, observers)
    }

    /// Surveys the scope of `observer`, or `scope` if that is [`ObserverId::NONE`].
    pub(crate) fn survey(&self, observer: ObserverId, scope: u64) -> Result<Survey> {
        let scope = if observer == ObserverId::NONE {
            scope
        } else {
            self.observer(observer)?.options.scope
        };
        query::survey(self.scene()?, scope)
    }
}
