//! What a worker's tick tells the game.

use nearcast::EntityId;
use nearcast::world::ObserverId;

use crate::map::{ZoneBounds, ZoneId};

/// Why an entity came or went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It crossed a border between two workers.
    Handover = 1,
    /// Its whole zone changed hands. If the last holder died, it has the state that was last stored.
    Zone,
    /// The worker's lease ran out, or was renewed after that with nothing lost.
    Lease,
}

/// An entity that the worker now owns, or no longer owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// The entity.
    pub id: EntityId,
    /// Why.
    pub cause: Cause,
}

/// A zone that the worker now holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GainedZone {
    /// The zone.
    pub zone: ZoneId,
    /// Higher than any earlier holder's. A database of the game's can refuse writes from lower terms.
    pub term: u64,
    /// Whether it has never been stored. If so, add its first entities before the next tick, within
    /// `bounds`. They then exist exactly once, whoever dies.
    pub is_new: bool,
    /// Its square.
    pub bounds: ZoneBounds,
}

/// What a player sent to an entity with [`Gateway::send`](crate::Gateway::send).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The sender.
    pub player: ObserverId,
    /// An entity that this worker owns, or [`EntityId::NONE`] if it was sent to a place.
    pub entity: EntityId,
    /// The game's bytes.
    pub bytes: Vec<u8>,
}

/// One tick's news. Apply the lists in the order of the fields: an id may be both lost and gained.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Events {
    /// The tick's number, counted from 1.
    pub tick: u64,
    /// Entities to stop simulating, riders before their carriers.
    pub lost: Vec<Transfer>,
    /// Zones that the worker no longer holds.
    pub zones_lost: Vec<ZoneId>,
    /// Zones that it now holds.
    pub zones_gained: Vec<GainedZone>,
    /// Entities to simulate, carriers before their riders. Read each with
    /// [`Worker::entity`](crate::Worker::entity).
    pub gained: Vec<Transfer>,
    /// Messages from players.
    pub messages: Vec<Message>,
}

impl Events {
    pub(super) fn begin_tick(&mut self) {
        self.tick += 1;
        self.lost.clear();
        self.zones_lost.clear();
        self.zones_gained.clear();
        self.gained.clear();
        self.messages.clear();
    }
}
