//! Decides what leaves each zone, and what is stored.
//!
//! One round is under way at a time, and its writes may land in any order, or only some of them. So
//! an entity's departure is written in one round, and its arrival in a later one.

use std::collections::BTreeMap;
use std::mem;
use std::time::{Duration, Instant};

use super::events::Cause;
use super::link::{Round, Write};
use super::machine::Machine;
use crate::ZoneId;
use crate::format::record::{Handover, Record};
use crate::format::wire::{Address, Channel};
use crate::format::{append, encoded_size, items};

/// Bounds the rate of writes, whatever the tick rate.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(50);
/// How long a root may stay within the margin outside its zone, so that one on a border does not
/// change hands on every step.
const BORDER_PATIENCE: Duration = Duration::from_millis(500);
/// The rest of a crowd waits for the next round, so that a handover fits the smallest queue.
const FULL_HANDOVER_BYTES: usize = 512 << 10;

/// Records, by the zones that they go from and to.
type Departures = BTreeMap<(u32, u32), Vec<u8>>;

impl Machine {
    pub(super) fn begin_round(&mut self, now: Instant) -> Option<Round> {
        let mut can_begin = !self.is_storing && now >= self.round_due;
        if can_begin {
            self.take_from_own_zones(now);
        }
        // The game must get a tick to hear of what it gained, and to fill a new zone.
        can_begin &= self.events.gained.is_empty() && self.events.zones_gained.is_empty();
        for zone in self.zones.values_mut() {
            zone.is_releasing |= self.is_leaving;
        }
        let departures = self.move_strays(now, can_begin);
        if !can_begin {
            return None;
        }
        self.hand_over(departures);
        let transfers = self.transfer_unfiled();
        self.note_changes();

        let released = mem::take(&mut self.declined);
        let mut round = Round { revocations: self.revocations, writes: Vec::new(), released };
        let mut next = 0;
        while let Some((&number, zone)) = self.zones.range(next..).next() {
            next = number + 1;
            let releases =
                zone.is_releasing && transfers.iter().all(|transfer| transfer.to != number);
            round.writes.extend(self.write(number, releases, now));
            if releases {
                self.release(number);
                round.released.push(number);
            }
        }
        transfers.iter().for_each(|transfer| self.file(transfer));

        self.is_storing = !(round.writes.is_empty() && round.released.is_empty());
        self.is_storing.then(|| {
            self.round_due = now + BETWEEN_ROUNDS;
            round
        })
    }

    /// For handovers that were stored before this worker held both ends. Afterwards each zone has taken
    /// all that its neighbours here have sent, so it can take the next at once.
    fn take_from_own_zones(&mut self, now: Instant) {
        let stored = self.zones.values().flat_map(|zone| zone.ledger.stored_handovers());
        let own: Vec<_> =
            stored.filter(|handover| self.scene.is_open(handover.to)).cloned().collect();
        own.iter().for_each(|handover| self.take(handover, now));
    }

    /// A unit that crosses into a zone of this worker's only changes channel, so the game sees nothing.
    fn move_strays(&mut self, now: Instant, can_depart: bool) -> Departures {
        let mut departures = Departures::new();
        let mut strays = mem::take(&mut self.scene.strays);
        strays.retain(|&id, noticed_at| {
            let root = self.scene.record(id).filter(|record| record.carrier == 0);
            let Some(Record { position, .. }) = root else { return false };
            let (channel, to) = (self.scene.entities[&id].channel, self.layout.zone_of(position));
            let from = channel.zone;
            if to == from {
                return false;
            }
            let is_near =
                self.layout.zones_near(position, self.layout.view.margin).any(|zone| zone == from);
            if is_near && now < *noticed_at.get_or_insert(now) + BORDER_PATIENCE {
                return true;
            }
            match self.zones.get(&to) {
                Some(zone) if zone.is_releasing => true,
                Some(_) => {
                    self.scene.relist(id, Channel { zone: to, ..channel });
                    false
                }
                None if can_depart && self.zones[&from].ledger.has_room_for(to) => {
                    !self.depart(id, from, to, &mut departures)
                }
                None => true,
            }
        });
        self.oversized.retain(|id| strays.contains_key(id));
        self.scene.strays = strays;
        departures
    }

    /// Returns false if it must wait. A unit leaves in one write, so all of it must be stored in `from`.
    fn depart(&mut self, root: u64, from: u32, to: u32, departures: &mut Departures) -> bool {
        self.members.clear();
        self.scene.collect_unit(root, &mut self.members);
        if self.members.iter().any(|id| self.scene.entities[&id.0].stored_in != from) {
            return false;
        }
        let records = self.members.iter().filter_map(|id| self.scene.record(id.0));
        let bytes: usize = records.clone().map(|record| encoded_size(&record)).sum();
        if bytes > self.most_handover_bytes {
            if self.oversized.insert(root) {
                tracing::error!(
                    entity = root,
                    bytes,
                    from,
                    to,
                    "an entity cannot be handed over: with its riders it is over 3/4 of `queue_bytes`"
                );
            }
            return false;
        }
        let list = departures.entry((from, to)).or_default();
        if list.len() > FULL_HANDOVER_BYTES || list.len() + bytes > self.most_handover_bytes {
            return false;
        }
        records.for_each(|record| append(list, &record));
        self.scene.hand_over(&self.members, to);
        self.metrics.handovers_sent.add(self.members.len());
        self.report_lost(Cause::Handover);
        true
    }

    fn hand_over(&mut self, departures: Departures) -> Vec<Handover> {
        let hand_over = |((from, to), records): (_, Vec<u8>)| {
            self.scene.is_changed[from as usize] = true;
            Some(self.zones.get_mut(&from)?.ledger.hand_over(from, to, records.into()))
        };
        departures.into_iter().filter_map(hand_over).collect()
    }

    /// Hands entities from the zone that stores them to the zone, also this worker's, that they are in.
    fn transfer_unfiled(&mut self) -> Vec<Handover> {
        let mut departures = Departures::new();
        let mut unfiled = mem::take(&mut self.scene.unfiled);
        unfiled.sort_unstable();
        unfiled.dedup();
        for record in unfiled.into_iter().filter_map(|id| self.scene.record(id)) {
            let owned = &self.scene.entities[&record.id];
            if owned.stored_in != owned.channel.zone {
                append(
                    departures.entry((owned.stored_in, owned.channel.zone)).or_default(),
                    &record,
                );
            }
        }
        self.hand_over(departures)
    }

    /// The other half of a transfer. It comes after the round's writes are made, so it is in the next.
    fn file(&mut self, transfer: &Handover) {
        let is_taken =
            self.zones.get_mut(&transfer.to).is_some_and(|zone| zone.ledger.take(transfer));
        if !is_taken {
            tracing::error!(transfer.from, transfer.to, "two zones disagree on their handovers");
        }
        self.scene.is_changed[transfer.to as usize] = true;
        for record in items::<Record>(&transfer.records) {
            self.scene.entities[&record.id].stored_in = transfer.to;
        }
    }

    fn write(&mut self, number: u32, releases: bool, now: Instant) -> Option<Write> {
        let zone = self.zones.get_mut(&number)?;
        let needs_checkpoint = releases
            || !zone.has_checkpoint
            || zone.ledger.journal_bytes() > self.most_journal_bytes
            || (zone.changed_by.is_some() && now >= zone.checkpoint_due);
        if !needs_checkpoint {
            return zone.ledger.has_unwritten().then(|| zone.ledger.begin_write(number, None));
        }
        // Zones that came together drift apart, so that no tick has to encode them all.
        let share =
            if zone.has_checkpoint { 1.0 } else { 1.0 - (f64::from(number) * 0.618).fract() };
        zone.checkpoint_due = now + self.checkpoint_interval.mul_f64(share);
        zone.has_checkpoint = true;
        self.writing_since = self.writing_since.into_iter().chain(zone.changed_by.take()).min();

        self.members.clear();
        self.scene.collect_zone(number, &mut self.members);
        let mut records = Vec::new();
        let stored_here =
            self.members.iter().filter_map(|id| self.scene.record_stored_in(id.0, number));
        stored_here.for_each(|record| append(&mut records, &record));
        Some(zone.ledger.begin_write(number, Some(records.into())))
    }

    fn release(&mut self, zone: u32) {
        self.members.clear();
        self.scene.collect_zone(zone, &mut self.members);
        self.scene.close_zone(zone, &self.members);
        self.zones.remove(&zone);
        self.report_lost(Cause::Zone);
        self.events.zones_lost.push(ZoneId(zone));
        self.outbox.subscriptions.push((Address::Zone(zone), false));
    }
}
