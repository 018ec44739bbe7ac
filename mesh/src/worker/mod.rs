//! The node that simulates entities.

mod balance;
mod events;
mod feed;
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "only a build for fuzzing exports it")]
pub mod fuzzing;
mod keeper;
mod ledger;
mod link;
mod machine;
mod planner;
mod round;
mod scene;
mod storage;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use nearcast::EntityId;
use nearcast::world::EntityOptions;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::format::record::Record;
use crate::format::wire;
use crate::net::Network;
use crate::{BatchReport, Entity, Error, ErrorKind, Options, Result, Stats, ZoneId};
pub use events::{Cause, Events, GainedZone, Message, Transfer};
use link::{Notice, Round, Shared};
use machine::Machine;
use scene::Scene;

/// Holds some zones, and owns the entities in them.
///
/// On each step of the game, call [`tick`](Self::tick), apply its events, simulate, and pass on what
/// changed. Each row of a batch stands alone: a bad one is skipped and reported. Dropping a worker
/// is as if it died, so [`close`](Self::close) it.
#[derive(Debug)]
pub struct Worker {
    machine: Machine,
    shared: Arc<Mutex<Shared>>,
    /// It never holds more than one.
    rounds: mpsc::UnboundedSender<Round>,
    inbox: Vec<wire::Message>,
    network: Network,
}

impl Worker {
    /// Connects, and creates the mesh if it is new. This waits for the broker, up to the connection's
    /// timeout. Zones come in later ticks.
    pub fn connect(options: &Options) -> Result<Self> {
        let layout = options.check()?;
        let shared = Arc::new(Mutex::new(Shared::default()));
        let (rounds, to_store) = mpsc::unbounded_channel();
        let (keepers_options, keepers_shared) = (options.clone(), shared.clone());
        let keep = async move |store| {
            keeper::keep(store, keepers_options, layout, keepers_shared, to_store).await
        };
        let network = Network::start(options, layout, "worker", keep)?;
        let machine = Machine::new(
            layout,
            options.checkpoint_interval,
            network.part_bytes / 2,
            options.queue_bytes,
            network.metrics.clone(),
            Instant::now(),
        );
        Ok(Self { machine, shared, rounds, inbox: Vec::new(), network })
    }

    /// Sends what has changed since the last tick, and says what the worker has gained and lost.
    pub fn tick(&mut self) -> &Events {
        let Self { machine, network, .. } = self;
        network.bus.receive(&mut self.inbox);
        let (now, lease_ends) = {
            let mut shared = self.shared.lock();
            machine.notices.extend(shared.notices.drain(..));
            (*shared.ticked_at.insert(Instant::now()), shared.lease_ends)
        };
        let has_lease = lease_ends.is_some_and(|end| now < end);
        if let Some(round) = machine.tick(now, has_lease, self.inbox.drain(..)) {
            _ = self.rounds.send(round);
        }
        network.bus.send(&mut machine.outbox);

        let mut shared = self.shared.lock();
        shared.loads.retain(|zone, _| machine.zones.contains_key(zone));
        shared
            .loads
            .extend(machine.zones.keys().map(|&zone| (zone, machine.scene.population(zone))));
        drop(shared);

        let (metrics, is_active) = (&network.metrics, usize::from(!machine.is_suspended));
        metrics.ticks.add(1);
        metrics.entities.set(machine.scene.entities.len() * is_active);
        metrics.zones.set(machine.zones.len() * is_active);
        metrics
            .handovers_open
            .set(machine.zones.values().map(|zone| zone.ledger.open_entities()).sum());
        &machine.events
    }

    /// What the last tick returned.
    pub fn events(&self) -> &Events {
        &self.machine.events
    }

    /// Adds entities, each after its carrier. One that is outside this worker's zones is handed over.
    pub fn add_entities<'a>(&mut self, rows: impl IntoIterator<Item = Entity<'a>>) -> BatchReport {
        let any_zone = self.zones().next();
        BatchReport::of(rows, |entity| {
            let zone = any_zone
                .ok_or_else(|| Error::new(ErrorKind::NoZone, "the worker holds no zone"))?;
            self.machine.scene.add(&Record::new(&entity), zone.0)
        })
    }

    /// Removes entities from the game. Their riders get off where they are.
    pub fn remove_entities(&mut self, ids: impl IntoIterator<Item = EntityId>) -> BatchReport {
        BatchReport::of(ids, |id| self.scene_with(id)?.remove(id.0))
    }

    /// Moves entities. A rider's row has no effect.
    pub fn set_positions(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, [f64; 3])>,
    ) -> BatchReport {
        BatchReport::of(rows, |(id, position)| self.scene_with(id)?.set_position(id.0, position))
    }

    /// Replaces the state of entities. Bytes that have not changed are not sent again.
    pub fn set_states<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, &'a [u8])>,
    ) -> BatchReport {
        BatchReport::of(rows, |(id, state)| self.scene_with(id)?.set_state(id.0, state))
    }

    /// Puts each entity aboard a carrier that this worker owns too. With [`EntityId::NONE`] it gets off.
    pub fn set_carriers(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, EntityId)>,
    ) -> BatchReport {
        BatchReport::of(rows, |(id, carrier)| self.scene_with(id)?.set_carrier(id.0, carrier.0))
    }

    /// Replaces the options of entities.
    pub fn set_options(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, EntityOptions)>,
    ) -> BatchReport {
        BatchReport::of(rows, |(id, options)| self.scene_with(id)?.set_rules(id.0, options.into()))
    }

    /// An entity that this worker owns.
    pub fn entity(&self, id: EntityId) -> Option<Entity<'_>> {
        self.active()?.scene.record(id.0).map(|record| record.entity())
    }

    /// All that it owns, in no promised order.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        let ids = self.active().into_iter().flat_map(|machine| machine.scene.entities.keys());
        ids.filter_map(|&id| self.entity(EntityId(id)))
    }

    /// The zones that it holds, in rising order.
    pub fn zones(&self) -> impl Iterator<Item = ZoneId> {
        self.active().into_iter().flat_map(|machine| machine.zones.keys().copied().map(ZoneId))
    }

    /// Whether its lease holds at this moment. Ask before an act that others cannot ignore, such as a
    /// payment: the process may have been paused since the last tick.
    pub fn holds_lease(&self) -> bool {
        let shared = self.shared.lock();
        // A revocation that the tick has not heard of may have been followed by a new lease.
        let was_revoked = shared.notices.iter().any(|notice| matches!(notice, Notice::Revoked));
        self.active().is_some()
            && !was_revoked
            && shared.lease_ends.is_some_and(|end| Instant::now() < end)
    }

    /// The latest tick whose earlier changes are stored, so that a death cannot undo them. It never falls.
    ///
    /// To wait for a change, note the last tick's number when you make it. The change is safe once this
    /// is greater. The wait is void once the entity has been in [`Events::lost`], even if it has come
    /// back: the change may have been undone, so read the entity's state to find out. For a removal, it
    /// is void once the entity's zone has been in [`Events::zones_lost`].
    ///
    /// When a revoked lease undoes changes, this stays before them until the worker has stored a zone
    /// again. Then it must pass them, to speak for later changes.
    pub fn stored_tick(&self) -> u64 {
        self.machine.stored_tick()
    }

    /// Begins to store its zones and give them up. Keep ticking until it [has left](Self::has_left).
    pub fn leave(&mut self) {
        self.machine.is_leaving = true;
        self.shared.lock().is_leaving = true;
    }

    /// Whether it has finished leaving, so that dropping it loses nothing.
    pub fn has_left(&self) -> bool {
        self.machine.has_left
    }

    /// Leaves, and waits for that. If the broker takes longer than `timeout`, it fails, and the zones
    /// go back to what was last stored.
    pub fn close(mut self, timeout: Duration) -> Result<()> {
        let began = Instant::now();
        self.leave();
        while !self.has_left() && began.elapsed() < timeout {
            self.tick();
            thread::sleep(Duration::from_millis(5));
        }
        if self.has_left() && !self.machine.left_unstored {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Unreachable, "the worker could not store its zones in time"))
    }

    /// Its counters.
    pub fn stats(&self) -> Stats {
        self.network.metrics.read()
    }

    /// Its counters in Prometheus's text format, for the game to serve.
    pub fn metrics(&self) -> String {
        self.network.prometheus()
    }

    fn active(&self) -> Option<&Machine> {
        Some(&self.machine).filter(|machine| !machine.is_suspended)
    }

    fn scene_with(&mut self, id: EntityId) -> Result<&mut Scene> {
        if self.machine.is_suspended {
            Err(scene::unknown(id.0))
        } else {
            Ok(&mut self.machine.scene)
        }
    }
}
