//! Who holds what, as of the last tick.
//!
//! A held pair is in exactly one of three places: a held mark in the grid, a kept tie, or the
//! observer's lingerers.

use super::grid::Seat;
use super::observers::Observer;
use super::tick::Round;
use super::{ObserverId, World};
use crate::storage::Slot;
use crate::{EntityId, Result, memory};

/// The lingering pairs by entity. Ticks need none, so the first query after each builds it.
#[derive(Debug, Default)]
pub(super) struct LingererIndex {
    tick: u64,
    /// A slot and an observer's number, sorted.
    pairs: Vec<(Slot, u32)>,
}

impl LingererIndex {
    fn observers_of(&mut self, round: &Round, slot: Slot) -> Result<impl Iterator<Item = u32>> {
        if self.tick != round.scene.ticks {
            self.pairs.clear();
            for (number, observer) in round.scene.observers.iter() {
                let lingerers = round.lingerers(observer);
                memory::reserve(&mut self.pairs, lingerers.len())?;
                self.pairs.extend(lingerers.iter().map(|lingerer| (lingerer.slot, number)));
            }
            self.pairs.sort_unstable();
            self.tick = round.scene.ticks;
        }
        let from_slot = &self.pairs[self.pairs.partition_point(|pair| pair.0 < slot)..];
        Ok(from_slot.iter().take_while(move |pair| pair.0 == slot).map(|pair| pair.1))
    }
}

impl Round {
    pub(super) fn held(&self, observer: &Observer) -> impl Iterator<Item = Slot> {
        let kept = self.scene.ties.of_observer(observer.id).filter(|(_, tie)| tie.kept);
        let lingering = self.lingerers(observer).iter().map(|lingerer| lingerer.slot);
        self.scene
            .grid
            .held_roots(&observer.outlook)
            .chain(lingering)
            .chain(kept.map(|(slot, _)| slot))
    }
}

impl World {
    /// Appends what an observer holds as of the last tick, in no promised order. That includes
    /// entities removed since.
    pub fn held(&self, observer: ObserverId, entities: &mut Vec<EntityId>) -> Result<()> {
        let scene = self.scene()?;
        let observer = &scene.observers[scene.observers.find(observer)?];
        self.round
            .held(observer)
            .try_for_each(|slot| memory::push(entities, scene.entities[slot].id))
    }

    /// Appends the observers that hold an id as of the last tick, in no promised order. An unknown
    /// id has none.
    pub fn holders(&self, entity: EntityId, observers: &mut Vec<ObserverId>) -> Result<()> {
        let scene = self.scene()?;
        let Some(slot) = scene.entities.as_of_last_tick(entity) else { return Ok(()) };
        let entity = &scene.entities[slot];
        for (observer, _) in scene.ties.of_entity(entity.ties).filter(|(_, tie)| tie.kept) {
            memory::push(observers, observer)?;
        }
        if entity.seat == Seat::NONE {
            return Ok(());
        }
        for watcher in
            scene.grid.watchers(entity.seat).iter().map(|&number| &scene.observers[number])
        {
            if scene.grid.holds(&watcher.outlook, entity.seat) {
                memory::push(observers, watcher.id)?;
            }
        }
        for number in self.query_scratch().lingerers.observers_of(&self.round, slot)? {
            // It has none left if it was resynced or removed after the index was built.
            if !scene.observers[number].lingerers.range.is_empty() {
                memory::push(observers, scene.observers[number].id)?;
            }
        }
        Ok(())
    }

    /// Every observer, in no promised order.
    pub fn observers(&self) -> impl Iterator<Item = ObserverId> {
        self.round.scene.observers.iter().map(|(_, observer)| observer.id)
    }
}
