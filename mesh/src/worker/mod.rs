//! The node that simulates entities.
#![allow(unused)]

mod events;

use std::time::Duration;

use nearcast::EntityId;
use nearcast::world::EntityOptions;

use crate::{BatchReport, Entity, Options, Result, Stats, ZoneId};
pub use events::{Cause, Events, GainedZone, Message, Transfer};

/// Holds some zones, and owns the entities in them.
///
/// On each step of the game, call [`tick`](Self::tick), apply its events, simulate, and pass on what
/// changed. Each row of a batch stands alone: a bad one is skipped and reported. Dropping a worker
/// is as if it died, so [`close`](Self::close) it.
#[derive(Debug)]
pub struct Worker {}

impl Worker {
    /// Connects, and creates the mesh if it is new. This waits for the broker, up to the connection's
    /// timeout. Zones come in later ticks.
    pub fn connect(options: &Options) -> Result<Self> {
        todo!()
    }

    /// Sends what has changed since the last tick, and says what the worker has gained and lost.
    pub fn tick(&mut self) -> &Events {
        todo!()
    }

    /// What the last tick returned.
    pub fn events(&self) -> &Events {
        todo!()
    }

    /// Adds entities, each after its carrier. One that is outside this worker's zones is handed over.
    pub fn add_entities<'a>(&mut self, rows: impl IntoIterator<Item = Entity<'a>>) -> BatchReport {
        todo!()
    }

    /// Removes entities from the game. Their riders get off where they are.
    pub fn remove_entities(&mut self, ids: impl IntoIterator<Item = EntityId>) -> BatchReport {
        todo!()
    }

    /// Moves entities. A rider's row has no effect.
    pub fn set_positions(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, [f64; 3])>,
    ) -> BatchReport {
        todo!()
    }

    /// Replaces the state of entities. Bytes that have not changed are not sent again.
    pub fn set_states<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, &'a [u8])>,
    ) -> BatchReport {
        todo!()
    }

    /// Puts each entity aboard a carrier that this worker owns too. With [`EntityId::NONE`] it gets off.
    pub fn set_carriers(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, EntityId)>,
    ) -> BatchReport {
        todo!()
    }

    /// Replaces the options of entities.
    pub fn set_options(
        &mut self,
        rows: impl IntoIterator<Item = (EntityId, EntityOptions)>,
    ) -> BatchReport {
        todo!()
    }

    /// An entity that this worker owns.
    pub fn entity(&self, id: EntityId) -> Option<Entity<'_>> {
        todo!()
    }

    /// All that it owns, in no promised order.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        std::iter::empty()
    }

    /// The zones that it holds, in rising order.
    pub fn zones(&self) -> impl Iterator<Item = ZoneId> {
        std::iter::empty()
    }

    /// Whether its lease holds at this moment. Ask before an act that others cannot ignore, such as a
    /// payment: the process may have been paused since the last tick.
    pub fn holds_lease(&self) -> bool {
        todo!()
    }

    /// The latest tick that a death cannot undo: what was done before it, to the entities that the
    /// worker owns now, is stored.
    pub fn stored_tick(&self) -> u64 {
        todo!()
    }

    /// Begins to store its zones and give them up. Keep ticking until it [has left](Self::has_left).
    pub fn leave(&mut self) {
        todo!()
    }

    /// Whether it has finished leaving, so that dropping it loses nothing.
    pub fn has_left(&self) -> bool {
        todo!()
    }

    /// Leaves, and waits for that. If the broker takes longer than `timeout`, it fails, and the zones
    /// go back to what was last stored.
    pub fn close(self, timeout: Duration) -> Result<()> {
        todo!()
    }

    /// Its counters.
    pub fn stats(&self) -> Stats {
        todo!()
    }

    /// Its counters in Prometheus's text format, for the game to serve.
    pub fn metrics(&self) -> String {
        todo!()
    }
}
