//! Who holds what, as of the last tick.
//!
//! A held pair is in exactly one of three places: a held mark in the grid, a kept tie, or the
//! observer's lingerers.

use super::entities::Entity;
use super::grid::Seat;
use super::observers::Observer;
use super::rules::Zone;
use super::scene::Scene;
use super::tick::Round;
use super::{ObserverId, World};
use crate::simd::prefetch;
use crate::storage::Slot;
use crate::{EntityId, Result, memory};

const BATCH: usize = 16;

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
    /// Replaces `held` with all that an observer holds.
    pub(super) fn list_held(&self, observer: &Observer, held: &mut Vec<Slot>) -> Result<()> {
        held.clear();
        self.scene.grid.list_held(&observer.outlook, held)?;
        let kept = self.scene.ties.of_observer(observer.id).filter(|(_, tie)| tie.kept);
        let lingering = self.lingerers(observer).iter().map(|lingerer| lingerer.slot);
        lingering.chain(kept.map(|(slot, _)| slot)).try_for_each(|slot| memory::push(held, slot))
    }
}

impl Scene {
    /// Appends the observers that have a held mark for a root. Each is at the end of a chain of
    /// cache misses, so many of them take each link of it together.
    fn list_marked_holders(&self, root: &Entity, holders: &mut Vec<ObserverId>) -> Result<()> {
        let Self { grid, observers, .. } = self;
        let at = grid.position(root.seat);
        // While nothing has changed since the tick, no mark is held from outside.
        let may_hold =
            |&number: &u32| self.is_edited || self.view(number).zone(root, at) != Zone::Outside;
        let mut watchers = grid.watchers(root.seat).iter().copied().filter(may_hold).peekable();
        while watchers.peek().is_some() {
            let mut batch = [None; BATCH];
            for (place, number) in batch.iter_mut().zip(&mut watchers) {
                prefetch(&observers[number].outlook);
                prefetch(&observers[number].lookouts);
                *place = Some(&observers[number]);
            }
            let batch = batch.iter().map_while(|&observer| observer);
            batch.clone().for_each(|observer| grid.prefetch_watches::<6>(&observer.outlook));
            let mut sights = [None; BATCH];
            for (place, Observer { outlook, .. }) in sights.iter_mut().zip(batch.clone()) {
                *place =
                    grid.find_sight(outlook, root.seat).map(|sight| &grid.sights(outlook)[sight]);
                place.map(prefetch);
            }
            for (observer, sight) in batch.zip(sights) {
                if sight.is_some_and(|sight| sight.held() & root.seat.bit() != 0) {
                    memory::push(holders, observer.id)?;
                }
            }
        }
        Ok(())
    }
}

impl World {
    /// Appends what an observer holds as of the last tick, in no promised order. That includes
    /// entities removed since.
    pub fn held(&self, observer: ObserverId, entities: &mut Vec<EntityId>) -> Result<()> {
        let scene = self.scene()?;
        let observer = &scene.observers[scene.observers.find(observer)?];
        let held = &mut self.query_scratch().held;
        self.round.list_held(observer, held)?;
        memory::reserve(entities, held.len())?;
        entities.extend(held.iter().map(|&slot| scene.entities[slot].id));
        Ok(())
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
        scene.list_marked_holders(entity, observers)?;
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
