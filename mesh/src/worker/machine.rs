//! A worker's protocol, with no network and no clock: messages and notices go in, and messages and
//! rounds come out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nearcast::EntityId;
use nearcast::world::ObserverId;

use super::events::{self, Cause, Events, GainedZone, Transfer};
use super::ledger::Ledger;
use super::link::{Notice, Round};
use super::scene::Scene;
use crate::ZoneId;
use crate::format::record::Handover;
use crate::format::stored::Checkpoint;
use crate::format::wire::{Address, Channel, Event, Message};
use crate::format::{append, items};
use crate::layout::Layout;
use crate::net::bus::Outbox;
use crate::stats::Metrics;

const BETWEEN_VIEWS: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(super) struct Zone {
    term: u64,
    pub(super) ledger: Ledger,
    /// A journal needs a checkpoint of this term under it.
    pub(super) has_checkpoint: bool,
    pub(super) checkpoint_due: Instant,
    /// The first tick before which it had a change that no checkpoint has been begun for.
    pub(super) changed_by: Option<u64>,
    pub(super) is_releasing: bool,
}

#[derive(Debug)]
pub(super) struct Machine {
    pub(super) layout: Layout,
    pub(super) checkpoint_interval: Duration,
    /// A longer journal would not fit in a zone's key.
    pub(super) most_journal_bytes: usize,
    /// A larger handover might never get through the queues.
    pub(super) most_handover_bytes: usize,
    /// Roots that have been logged as too large to depart.
    pub(super) oversized: BTreeSet<u64>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) scene: Scene,
    pub(super) zones: BTreeMap<u32, Zone>,
    pub(super) events: Events,
    pub(super) outbox: Outbox,
    pub(super) notices: VecDeque<Notice>,
    /// While the lease has run out, everything is kept but the game owns nothing.
    pub(super) is_suspended: bool,
    pub(super) is_leaving: bool,
    pub(super) has_left: bool,
    /// Whether a revocation has cost it zones since it began to leave.
    pub(super) left_unstored: bool,
    pub(super) is_storing: bool,
    /// The least `changed_by` that waits for a round to be stored. It outlives a zone that is released
    /// or revoked.
    pub(super) writing_since: Option<u64>,
    pub(super) round_due: Instant,
    view_due: Instant,
    pub(super) revocations: u64,
    /// Zones to give up that were never opened.
    pub(super) declined: Vec<u32>,
    pub(super) members: Vec<EntityId>,
}

impl Machine {
    pub(super) fn new(
        layout: Layout,
        checkpoint_interval: Duration,
        most_journal_bytes: usize,
        queue_bytes: usize,
        metrics: Arc<Metrics>,
        now: Instant,
    ) -> Self {
        Self {
            layout,
            checkpoint_interval,
            most_journal_bytes,
            // The rest is for the frames that share the queue.
            most_handover_bytes: queue_bytes / 4 * 3,
            oversized: BTreeSet::new(),
            metrics,
            scene: Scene::new(layout),
            zones: BTreeMap::new(),
            events: Events::default(),
            outbox: Outbox::default(),
            notices: VecDeque::new(),
            is_suspended: true,
            is_leaving: false,
            has_left: false,
            left_unstored: false,
            is_storing: false,
            writing_since: None,
            round_due: now,
            view_due: now,
            revocations: 0,
            declined: Vec::new(),
            members: Vec::new(),
        }
    }

    pub(super) fn tick(
        &mut self,
        now: Instant,
        has_lease: bool,
        inbox: impl Iterator<Item = Message>,
    ) -> Option<Round> {
        self.events.begin_tick();
        self.note_changes();
        while let Some(last) =
            self.notices.iter().position(|notice| matches!(notice, Notice::Revoked))
        {
            self.notices.drain(..=last);
            self.start_over();
        }
        self.has_left |= matches!(self.notices.back(), Some(Notice::Left));
        if !has_lease {
            self.suspend();
            return None;
        }
        self.resume(now);
        while let Some(notice) = self.notices.pop_front() {
            self.apply(notice, now);
        }
        let round = self.begin_round(now);
        inbox.for_each(|message| self.receive(message, now));
        self.send(now);
        round
    }

    pub(super) fn stored_tick(&self) -> u64 {
        self.first_unstored().map_or(self.events.tick, |tick| tick - 1)
    }

    fn first_unstored(&self) -> Option<u64> {
        self.zones.values().filter_map(|zone| zone.changed_by).chain(self.writing_since).min()
    }

    pub(super) fn note_changes(&mut self) {
        for (&number, zone) in &mut self.zones {
            if mem::take(&mut self.scene.is_changed[number as usize]) {
                zone.changed_by.get_or_insert(self.events.tick);
            }
        }
    }

    fn suspend(&mut self) {
        if mem::replace(&mut self.is_suspended, true) || self.zones.is_empty() {
            return;
        }
        self.metrics.lease_lapses.add(1);
        tracing::warn!("the lease has run out, so the worker owns nothing until it is renewed");
        self.members.clear();
        for &zone in self.zones.keys() {
            self.scene.collect_zone(zone, &mut self.members);
            self.events.zones_lost.push(ZoneId(zone));
        }
        self.report_lost(Cause::Lease);
    }

    fn resume(&mut self, now: Instant) {
        if !mem::take(&mut self.is_suspended) {
            return;
        }
        self.members.clear();
        for (&number, zone) in &self.zones {
            self.scene.collect_zone(number, &mut self.members);
            self.events.zones_gained.push(self.gained_zone(number, zone.term, false));
            self.scene.feed(Channel::near(number)).into_iter().for_each(|feed| feed.watch(now));
        }
        self.report_gained(Cause::Lease);
    }

    fn start_over(&mut self) {
        self.suspend();
        self.left_unstored |= self.is_leaving && (self.is_storing || !self.zones.is_empty());
        self.writing_since = self.first_unstored();
        let zones = mem::take(&mut self.zones).into_keys();
        self.outbox.subscriptions.extend(zones.map(|zone| (Address::Zone(zone), false)));
        self.scene = Scene::new(self.layout);
        self.declined.clear();
        self.is_storing = false;
        self.revocations += 1;
    }

    fn apply(&mut self, notice: Notice, now: Instant) {
        match notice {
            // The game may have stopped listening, and a new zone must not be stored unfilled.
            Notice::Gained { zone, .. } if self.is_leaving => self.declined.push(zone),
            Notice::Gained { zone, term, checkpoint } => self.open(zone, term, checkpoint, now),
            Notice::Release { zone } => {
                self.zones.entry(zone).and_modify(|zone| zone.is_releasing = true);
            }
            Notice::Stored => {
                self.is_storing = false;
                self.writing_since = None;
                let mut receipts = Vec::new();
                for (&number, zone) in &mut self.zones {
                    zone.ledger.end_write(number, now, &mut receipts);
                }
                receipts
                    .into_iter()
                    .for_each(|(zone, receipt)| self.send_to_zone(zone, receipt, now));
            }
            Notice::Revoked | Notice::Left => {}
        }
    }

    fn open(&mut self, number: u32, term: u64, checkpoint: Option<Checkpoint>, now: Instant) {
        self.events.zones_gained.push(self.gained_zone(number, term, checkpoint.is_none()));
        let checkpoint = checkpoint.unwrap_or_default();
        self.scene.open_zone(number, term, now);
        self.admit(&checkpoint.records, number, Cause::Zone);
        let zone = Zone {
            term,
            ledger: Ledger::recovered(checkpoint, now),
            has_checkpoint: false,
            checkpoint_due: now,
            changed_by: None,
            is_releasing: false,
        };
        self.zones.insert(number, zone);
        self.outbox.subscriptions.push((Address::Zone(number), true));
    }

    fn gained_zone(&self, zone: u32, term: u64, is_new: bool) -> GainedZone {
        GainedZone { zone: ZoneId(zone), term, is_new, bounds: self.layout.bounds(zone) }
    }

    fn admit(&mut self, records: &[u8], zone: u32, cause: Cause) {
        self.members.clear();
        let duplicates = self.scene.admit(items(records), zone, &mut self.members);
        if duplicates > 0 {
            self.metrics.duplicate_ids.add(duplicates);
            tracing::warn!(zone, duplicates, "dropped arrivals whose ids the game has used again");
        }
        self.report_gained(cause);
    }

    fn report_gained(&mut self, cause: Cause) {
        self.events.gained.extend(self.members.iter().map(|&id| Transfer { id, cause }));
    }

    pub(super) fn report_lost(&mut self, cause: Cause) {
        self.events.lost.extend(self.members.iter().rev().map(|&id| Transfer { id, cause }));
    }

    fn send_to_zone(&mut self, zone: u32, message: Message, now: Instant) {
        if self.zones.contains_key(&zone) {
            self.receive(message, now);
        } else {
            self.outbox.send(Address::Zone(zone), message);
        }
    }

    fn receive(&mut self, message: Message, now: Instant) {
        match message {
            Message::Handover(handover) => self.take(&handover, now),
            Message::Receipt { from, to, number } => {
                self.zones.entry(from).and_modify(|zone| zone.ledger.settle(to, number));
            }
            Message::Watch { zone } => {
                self.scene.feed(Channel::near(zone)).into_iter().for_each(|feed| feed.watch(now));
            }
            Message::Resync { channel, gateway } => {
                if let Some(feed) = self.scene.feed(channel) {
                    feed.request_snapshot(gateway, now);
                }
            }
            Message::Input { player, entity, bytes }
                if entity == 0 || self.scene.entities.contains_key(&entity) =>
            {
                let (player, entity) = (ObserverId(player), EntityId(entity));
                self.events.messages.push(events::Message { player, entity, bytes: bytes.into() });
            }
            Message::Input { .. }
            | Message::Frame(_)
            | Message::Locate { .. }
            | Message::View(_) => {}
        }
    }

    /// The entities are simulated at once. Should this worker die before it has stored them, the
    /// source still has the handover.
    pub(super) fn take(&mut self, handover: &Handover, now: Instant) {
        let Handover { from, to, .. } = *handover;
        let Some(zone) = self.zones.get_mut(&to) else { return };
        if zone.ledger.take(handover) {
            self.admit(&handover.records, to, Cause::Handover);
            self.metrics.handovers_received.add(self.members.len());
        } else if let Some(receipt) = zone.ledger.receipt(from, to) {
            self.send_to_zone(from, receipt, now);
        }
    }

    fn send(&mut self, now: Instant) {
        if now >= self.view_due {
            self.view_due = now + BETWEEN_VIEWS;
            self.outbox.send(Address::Wide, Message::View(self.layout.view));
        }
        for (&number, zone) in &mut self.zones {
            let scene = &self.scene;
            zone.ledger.send_due(now, |to| !scene.is_open(to), &mut self.outbox);
            for channel in Channel::both(number) {
                let Some(feed) = self.scene.feed(channel) else { continue };
                feed.flush(now, &mut self.outbox);
                if !feed.is_snapshot_due(now) {
                    continue;
                }
                self.members.clear();
                self.scene.collect_channel(channel, &mut self.members);
                let mut events = Vec::new();
                let records = self.members.iter().filter_map(|id| self.scene.record(id.0));
                records.for_each(|record| append(&mut events, &Event::Put(record)));
                if let Some(feed) = self.scene.feed(channel) {
                    self.metrics.snapshots.add(feed.send_snapshot(
                        events.into(),
                        now,
                        &mut self.outbox,
                    ));
                }
            }
        }
    }
}
