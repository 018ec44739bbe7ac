//! Merges the events of all workers into one `World`.
//!
//! Each worker's events are in order, but two workers' are not: around a handover, the new worker's
//! spawn may come before or after the old one's farewell. So each ship has one *source*, the worker
//! with the highest term, and only that worker may move or remove it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use nearcast::EntityId;
use nearcast::index::{InterestIndex, Placement};
use nearcast::region::RegionKey;
use nearcast::world::World;

use crate::scenario::{self, entity_options, position};
use crate::wire::Event;

/// How long a ship that was handed over stays, so that players see no gap before its next spawn.
const HANDOVER_GRACE_TICKS: u32 = 10;

pub struct Replica {
    pub world: World,
    /// Files each ship, with its term, under its source. Riders follow their ship.
    sources: InterestIndex<u32>,
    /// Ships that no worker vouches for, and the tick at which each goes.
    orphans: BTreeMap<EntityId, u32>,
}

fn filed_under(worker: u32) -> Placement {
    Placement::Region(RegionKey(worker.into()))
}

impl Replica {
    pub fn new() -> Result<Self> {
        let world = World::new(&scenario::world_options())?;
        Ok(Self { world, sources: InterestIndex::new(), orphans: BTreeMap::new() })
    }

    pub fn apply(&mut self, worker: u32, event: Event, tick: u32) -> Result<()> {
        let is_source = |id| self.sources.placement(EntityId(id)) == Some(filed_under(worker));
        match event {
            Event::SpawnShip { id, term, scope, point, is_always_relevant } => {
                let id = EntityId(id);
                match self.sources.value(id) {
                    Some(known_term) if known_term > term => return Ok(()),
                    Some(_) => self.place(id, position(point))?,
                    None => {
                        let options = entity_options(scope, is_always_relevant);
                        self.world.add_entity(id, position(point), &options)?;
                    }
                }
                self.sources.add(id, filed_under(worker), term)?;
                self.orphans.remove(&id);
            }
            Event::SpawnRider(rider) if !self.sources.contains(EntityId(rider.id)) => {
                let (id, carrier) = (EntityId(rider.id), EntityId(rider.carrier));
                ensure!(self.sources.contains(carrier), "{id} arrived before its carrier");
                self.world.add_entity(
                    id,
                    [0.0; 3],
                    &entity_options(0, rider.is_always_relevant),
                )?;
                self.world.set_carrier(id, carrier)?;
                self.sources.add(id, filed_under(worker), 0)?;
                self.sources.set_carrier(id, carrier)?;
            }
            Event::Move { id, point } if is_source(id) => {
                self.place(EntityId(id), position(point))?;
            }
            Event::Forget { id } if is_source(id) => self.remove(EntityId(id))?,
            Event::HandedOver { id } if is_source(id) => {
                self.orphans.insert(EntityId(id), tick + HANDOVER_GRACE_TICKS);
            }
            Event::SpawnRider(_)
            | Event::Move { .. }
            | Event::Forget { .. }
            | Event::HandedOver { .. } => {}
        }
        Ok(())
    }

    /// Comes before a frame that lists everything. What that leaves out goes at the end of the tick.
    pub fn doubt_all_from(&mut self, worker: u32, tick: u32) {
        for entry in self.sources.bucket(filed_under(worker)).iter() {
            if self.sources.carrier_of(entry.id).is_none() {
                self.orphans.entry(entry.id).or_insert(tick);
            }
        }
    }

    pub fn remove_expired_orphans(&mut self, tick: u32) -> Result<()> {
        let mut ships_then_riders: Vec<_> =
            self.orphans.iter().filter(|&(_, &due)| due <= tick).map(|(&id, _)| id).collect();
        for ship in ships_then_riders.clone() {
            self.sources.collect_carried(ship, &mut ships_then_riders)?;
        }
        ships_then_riders.into_iter().rev().try_for_each(|id| self.remove(id))
    }

    pub fn has_orphans(&self) -> bool {
        !self.orphans.is_empty()
    }

    fn place(&mut self, id: EntityId, position: [f64; 3]) -> Result<()> {
        let report = self.world.set_positions([(id, position)])?;
        report.first_error().map_or(Ok(()), |error| Err(error.into()))
    }

    fn remove(&mut self, id: EntityId) -> Result<()> {
        ensure!(!self.sources.has_carried(id), "{id} was forgotten before its riders");
        self.sources.remove(id)?;
        self.orphans.remove(&id);
        Ok(self.world.remove_entity(id)?)
    }
}

#[cfg(test)]
mod tests {
    use nearcast::world::{Focus, ObserverId};

    use super::*;
    use crate::scenario::Rider;

    const PLAYER: ObserverId = ObserverId(1);
    const CRATE: Event = Event::SpawnRider(Rider { id: 2, carrier: 1, is_always_relevant: true });
    const FAREWELL: Event = Event::HandedOver { id: 1 };

    fn ship(term: u32) -> Event {
        Event::SpawnShip { id: 1, term, scope: 0, point: [0, 0], is_always_relevant: false }
    }

    /// Plays one event a tick to a player who holds worker 0's ship, and returns all that leaves.
    fn leaves_after(events: &[(u32, Event)]) -> Result<Vec<EntityId>> {
        let mut replica = Replica::new()?;
        replica.world.add_observer(PLAYER, &Default::default())?;
        replica.world.set_foci(PLAYER, &[Focus::at([0.0; 3])])?;
        let mut events = [(0, ship(0)), (0, CRATE)].into_iter().chain(events.iter().copied());
        let mut leaves = Vec::new();
        for tick in 0..3 * HANDOVER_GRACE_TICKS {
            if let Some((worker, event)) = events.next() {
                replica.apply(worker, event, tick)?;
            }
            replica.remove_expired_orphans(tick)?;
            leaves.extend(replica.world.tick()?.of(PLAYER).leaves);
        }
        Ok(leaves)
    }

    #[test]
    fn a_handover_is_unseen_whichever_worker_is_heard_first() -> Result<()> {
        assert_eq!(leaves_after(&[(0, FAREWELL), (1, ship(1)), (1, CRATE)])?, []);
        assert_eq!(leaves_after(&[(1, ship(1)), (1, CRATE), (0, FAREWELL)])?, []);
        assert_eq!(leaves_after(&[(1, ship(1)), (0, ship(0)), (0, FAREWELL)])?, []);
        Ok(())
    }

    #[test]
    fn a_ship_that_nobody_spawns_again_leaves_after_its_riders() -> Result<()> {
        assert_eq!(leaves_after(&[(0, FAREWELL)])?, [EntityId(2), EntityId(1)]);
        Ok(())
    }
}
