//! What is kept in JetStream, and how a zone is rebuilt from it.

use std::collections::BTreeMap;

use bytes::Bytes;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::record::{Handover, Record, check_records};
use super::{Malformed, after_header, append, items, require, try_items};
use crate::layout::Layout;

/// The last byte is the version of the stored format.
const HEADER: [u8; 3] = *b"NS\x01";

pub(crate) fn encode(value: &impl Serialize) -> Bytes {
    let mut bytes = HEADER.to_vec();
    append(&mut bytes, value);
    bytes.into()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    super::decode(after_header(bytes, HEADER)?)
}

/// The value of a worker's key, or `None` there if its slot is free.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lease {
    /// Random, and new each time that a worker joins.
    pub(crate) session: u64,
    pub(crate) milliseconds: u32,
    pub(crate) is_leaving: bool,
    /// The zones that it holds or is claiming, each with its count of entities.
    pub(crate) zones: BTreeMap<u32, u32>,
    /// The zones that it is giving up, each with the slot that should claim it.
    pub(crate) offers: BTreeMap<u32, u32>,
}

/// The value of a zone's key. Every write is a compare-and-set, which fences earlier holders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ZoneRecord {
    pub(crate) term: u64,
    /// The holder's slot, and a revision of that slot's key whose lease lists this zone.
    pub(crate) slot: u32,
    pub(crate) lease_revision: u64,
    /// Where the checkpoint's parts are in the stream. A new zone has none.
    pub(crate) checkpoint: Vec<u64>,
    /// A list of each [`Handover`] into or out of the zone since that checkpoint.
    pub(crate) journal: Bytes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    /// For each other zone, the number of the last handover to it.
    pub(crate) sent: BTreeMap<u32, u64>,
    /// For each other zone, the number of the last handover from it.
    pub(crate) taken: BTreeMap<u32, u64>,
    /// The handovers that have no receipt, oldest first.
    pub(crate) outbox: Vec<Handover>,
    /// A list of [`Record`].
    pub(crate) records: Bytes,
}

impl Checkpoint {
    /// A zone as of the end of its journal.
    pub(crate) fn recover(
        zone: u32,
        checkpoint: &[u8],
        journal: &[u8],
        layout: &Layout,
    ) -> Result<Self, Malformed> {
        let Self { mut sent, mut taken, mut outbox, records } = decode(checkpoint)?;
        let journal: Vec<Handover> = try_items(journal).collect::<Result<_, _>>()?;
        check_records(&records, layout)?;
        outbox.iter().chain(&journal).try_for_each(|handover| handover.check(layout))?;

        let mut entities: IndexMap<_, _> =
            items::<Record>(&records).map(|record| (record.id, record)).collect();
        for handover in &journal {
            let moved = items::<Record>(&handover.records);
            if handover.from == zone {
                moved.for_each(|record| _ = entities.swap_remove(&record.id));
                sent.insert(handover.to, handover.number);
                outbox.push(handover.clone());
            } else {
                require(handover.to == zone)?;
                entities.extend(moved.map(|record| (record.id, record)));
                taken.insert(handover.from, handover.number);
            }
        }
        require(outbox.iter().all(|handover| handover.from == zone))?;
        let is_sound = |(&zone, &number)| zone < layout.zone_count() && number < u64::MAX / 2;
        require(sent.iter().chain(&taken).all(is_sound))?;

        let mut records = Vec::with_capacity(records.len());
        entities.values().for_each(|record| append(&mut records, record));
        Ok(Self { sent, taken, outbox, records: records.into() })
    }
}
