//! Everything that crosses the broker.

use std::fmt;

use nearcast::publish::SubscribeMessage;
use nearcast::region::{InterestGrid, RegionKey};
use serde::{Deserialize, Serialize};

use crate::scenario::{Point, Rider, Ship};

/// Each process listens on one subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Address {
    Worker(u32),
    Gateway(u32),
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worker(number) => write!(formatter, "worker.{number}"),
            Self::Gateway(number) => write!(formatter, "gateway.{number}"),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// A new session makes the worker start over, and send all that the gateway should hold.
    Subscribe {
        gateway: u32,
        session: u32,
        tick: u32,
        update: Subscription,
    },
    Handover {
        from: u32,
        ship: Ship,
    },
    HandoverAck {
        ship: u64,
        term: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ToGateway {
    pub worker: u32,
    pub session: u32,
    pub news: News,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    /// One tick's events. A session's frames are numbered from 0, and that one lists everything.
    /// `answers` is the gateway's tick at the last subscription that the worker committed.
    Frame {
        number: u32,
        answers: u32,
        events: Vec<Event>,
    },
    Rejected {
        seq: u32,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event {
    SpawnShip {
        id: u64,
        term: u32,
        scope: u64,
        point: Point,
        is_always_relevant: bool,
    },
    SpawnRider(Rider),
    Move {
        id: u64,
        point: Point,
    },
    Forget {
        id: u64,
    },
    /// The ship has gone to another worker with all its riders, which are not listed.
    HandedOver {
        id: u64,
    },
}

impl Event {
    pub fn spawn(ship: &Ship) -> Self {
        let &Ship { id, term, body, is_always_relevant, .. } = ship;
        Self::SpawnShip { id, term, scope: body.scope, point: body.point, is_always_relevant }
    }
}

/// A [`SubscribeMessage`] without foci or named entities, which this game does not use.
#[derive(Debug, Serialize, Deserialize)]
pub struct Subscription {
    pub seq: u32,
    base_seq: u32,
    edge: [f32; 3],
    offset: [f32; 3],
    planar: bool,
    full: bool,
    commit: bool,
    #[serde(with = "region_keys")]
    add: Vec<RegionKey>,
    #[serde(with = "region_keys")]
    remove: Vec<RegionKey>,
    set_count: u32,
    set_hash: u64,
}

impl Subscription {
    pub fn new(message: &SubscribeMessage<'_>) -> Self {
        Self {
            seq: message.seq,
            base_seq: message.base_seq,
            edge: message.grid.edge.map(|value| value as f32),
            offset: message.grid.offset.map(|value| value as f32),
            planar: message.grid.planar,
            full: message.full,
            commit: message.commit,
            add: message.add.to_vec(),
            remove: message.remove.to_vec(),
            set_count: message.set_count,
            set_hash: message.set_hash,
        }
    }

    pub fn message(&self) -> SubscribeMessage<'_> {
        let (edge, offset) = (self.edge.map(f64::from), self.offset.map(f64::from));
        SubscribeMessage {
            seq: self.seq,
            base_seq: self.base_seq,
            grid: InterestGrid { edge, offset, planar: self.planar },
            full: self.full,
            commit: self.commit,
            add: &self.add,
            remove: &self.remove,
            set_count: self.set_count,
            set_hash: self.set_hash,
            ..SubscribeMessage::default()
        }
    }
}

mod region_keys {
    use nearcast::region::RegionKey;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(keys: &[RegionKey], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(keys.iter().map(|key| key.0))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<RegionKey>, D::Error> {
        Ok(Vec::deserialize(from)?.into_iter().map(RegionKey).collect())
    }
}
