//! One zone's account of its handovers, and of what it has yet to store.
//!
//! A handover is sent only once its source has stored it, and is kept until its target has stored it.
//! Its number lets the target take it once, however often it is sent.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::link::Write;
use crate::format::record::{Handover, Record};
use crate::format::stored::Checkpoint;
use crate::format::wire::{Address, Message};
use crate::format::{append, items};
use crate::net::bus::Outbox;

/// With this many handovers to a zone unanswered, entities stay here and go on being simulated.
const WINDOW: usize = 16;
const RESEND_AFTER: Duration = Duration::from_millis(300);
/// A large handover is given time to arrive at this speed before it is sent again.
const SLOW_BYTES_PER_MILLISECOND: usize = 5_000;

#[derive(Debug)]
struct Outgoing {
    handover: Handover,
    entities: usize,
    /// `None` until it is stored.
    send_at: Option<Instant>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    sent: BTreeMap<u32, u64>,
    outboxes: BTreeMap<u32, VecDeque<Outgoing>>,
    taken: BTreeMap<u32, u64>,
    /// `taken` as the write under way has it.
    taken_writing: Option<BTreeMap<u32, u64>>,
    taken_stored: BTreeMap<u32, u64>,
    journal: Vec<u8>,
    has_unwritten: bool,
}

impl Ledger {
    pub(super) fn recovered(checkpoint: Checkpoint, now: Instant) -> Self {
        let Checkpoint { sent, taken, outbox, .. } = checkpoint;
        let mut ledger = Self { sent, taken_stored: taken.clone(), taken, ..Self::default() };
        outbox.into_iter().for_each(|handover| ledger.queue(handover, Some(now)));
        ledger
    }

    pub(super) fn has_room_for(&self, to: u32) -> bool {
        self.outboxes.get(&to).is_none_or(|outbox| outbox.len() < WINDOW)
    }

    pub(super) fn has_unwritten(&self) -> bool {
        self.has_unwritten
    }

    pub(super) fn journal_bytes(&self) -> usize {
        self.journal.len()
    }

    pub(super) fn open_entities(&self) -> usize {
        self.outboxes.values().flatten().map(|outgoing| outgoing.entities).sum()
    }

    pub(super) fn hand_over(&mut self, from: u32, to: u32, records: Bytes) -> Handover {
        let number = self.sent.entry(to).or_default();
        *number += 1;
        let handover = Handover { from, to, number: *number, records };
        self.note(&handover);
        self.queue(handover.clone(), None);
        handover
    }

    /// Returns whether it is the next from its zone, so that its entities are now this zone's.
    pub(super) fn take(&mut self, handover: &Handover) -> bool {
        let taken = self.taken.entry(handover.from).or_default();
        let is_next = handover.number == *taken + 1;
        if is_next {
            *taken += 1;
            self.note(handover);
        }
        is_next
    }

    /// The answer to a handover that has come again.
    pub(super) fn receipt(&self, from: u32, to: u32) -> Option<Message> {
        self.taken_stored.get(&from).map(|&number| Message::Receipt { from, to, number })
    }

    pub(super) fn settle(&mut self, to: u32, number: u64) {
        if let Some(outbox) = self.outboxes.get_mut(&to) {
            outbox
                .retain(|outgoing| outgoing.send_at.is_none() || outgoing.handover.number > number);
            if outbox.is_empty() {
                self.outboxes.remove(&to);
            }
        }
    }

    /// Every handover that is stored and has no receipt.
    pub(super) fn stored_handovers(&self) -> impl Iterator<Item = &Handover> {
        let stored = self.outboxes.values().flatten().filter(|outgoing| outgoing.send_at.is_some());
        stored.map(|outgoing| &outgoing.handover)
    }

    pub(super) fn send_due(
        &mut self,
        now: Instant,
        is_remote: impl Fn(u32) -> bool,
        outbox: &mut Outbox,
    ) {
        for Outgoing { handover, send_at, .. } in self.outboxes.values_mut().flatten() {
            if send_at.is_some_and(|due| due <= now) && is_remote(handover.to) {
                let transfer = (handover.records.len() / SLOW_BYTES_PER_MILLISECOND) as u64;
                *send_at = Some(now + RESEND_AFTER + Duration::from_millis(transfer));
                outbox.send(Address::Zone(handover.to), Message::Handover(handover.clone()));
            }
        }
    }

    /// With the zone's `records` it is a checkpoint, which replaces the journal.
    pub(super) fn begin_write(&mut self, zone: u32, records: Option<Bytes>) -> Write {
        let checkpoint = records.map(|records| {
            self.journal = Vec::new();
            let outbox = self.outboxes.values().flatten().map(|outgoing| outgoing.handover.clone());
            Checkpoint {
                sent: self.sent.clone(),
                taken: self.taken.clone(),
                outbox: outbox.collect(),
                records,
            }
        });
        self.has_unwritten = false;
        self.taken_writing = Some(self.taken.clone());
        Write { zone, checkpoint, journal: Bytes::copy_from_slice(&self.journal) }
    }

    /// Lets the write's handovers go, and appends the receipts that it allows.
    pub(super) fn end_write(
        &mut self,
        zone: u32,
        now: Instant,
        receipts: &mut Vec<(u32, Message)>,
    ) {
        let Some(taken) = self.taken_writing.take() else { return };
        for (&from, &number) in &taken {
            if self.taken_stored.get(&from) != Some(&number) {
                receipts.push((from, Message::Receipt { from, to: zone, number }));
            }
        }
        self.taken_stored = taken;
        for outgoing in self.outboxes.values_mut().flatten() {
            outgoing.send_at.get_or_insert(now);
        }
    }

    fn note(&mut self, handover: &Handover) {
        append(&mut self.journal, handover);
        self.has_unwritten = true;
    }

    fn queue(&mut self, handover: Handover, send_at: Option<Instant>) {
        let entities = items::<Record>(&handover.records).count();
        self.outboxes.entry(handover.to).or_default().push_back(Outgoing {
            handover,
            entities,
            send_at,
        });
    }
}
