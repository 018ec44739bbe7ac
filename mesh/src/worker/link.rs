//! What passes between a worker's tick and its keeper, which talks to JetStream.

use std::collections::BTreeMap;
use std::time::Instant;

use bytes::Bytes;

use crate::format::stored::Checkpoint;

/// From the keeper, in order.
#[derive(Debug)]
pub(super) enum Notice {
    /// A zone is claimed. A new one has no checkpoint.
    Gained {
        zone: u32,
        term: u64,
        checkpoint: Option<Checkpoint>,
    },
    /// Another worker should have this zone.
    Release {
        zone: u32,
    },
    /// All of the round is stored.
    Stored,
    /// The lease was revoked. All zones are lost, and the keeper joins again.
    Revoked,
    Left,
}

/// The writes that one tick asks for. The next round begins only when all of them are stored.
#[derive(Debug, Default)]
pub(super) struct Round {
    /// How many revocations the tick had heard of, so that the keeper can ignore a round from before one.
    pub(super) revocations: u64,
    pub(super) writes: Vec<Write>,
    /// Zones to give up afterwards.
    pub(super) released: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Write {
    pub(super) zone: u32,
    /// `None` keeps the last one.
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) journal: Bytes,
}

/// Under a lock that neither side holds for long.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) notices: Vec<Notice>,
    pub(super) lease_ends: Option<Instant>,
    pub(super) ticked_at: Option<Instant>,
    pub(super) is_leaving: bool,
    /// Each zone's count of entities.
    pub(super) loads: BTreeMap<u32, u32>,
}
