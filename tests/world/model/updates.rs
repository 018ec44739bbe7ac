//! Which changes each observer is sent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use nearcast::world::{LinkStats, UpdateOptions, Wait};

use super::Model;
use super::rules::Viewer;

/// Each entity's fields.
type List = BTreeMap<u64, u32>;

/// By observer.
pub(crate) type UpdateLists = BTreeMap<u64, List>;

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) bytes_per_tick: u32,
    pub(crate) ack_ticks: u32,
    /// By tick.
    unanswered: BTreeMap<u64, List>,
    lost: Vec<List>,
    /// Only the figures that cannot be worked out from the rest.
    stats: LinkStats,
}

impl Default for Link {
    fn default() -> Self {
        let (unanswered, lost, stats) = Default::default();
        Self { bytes_per_tick: u32::MAX, ack_ticks: 0, unanswered, lost, stats }
    }
}

impl Link {
    pub(crate) fn acknowledge(&mut self, tick: u64, is_lost: bool) {
        if let Some(list) = self.unanswered.remove(&tick).filter(|_| is_lost) {
            self.lost.push(list);
            self.stats.lists_lost += 1;
        }
    }

    pub(super) fn forget_lists(&mut self) {
        self.unanswered.clear();
        self.lost.clear();
    }

    fn take_lost(&mut self, now: u64) -> Vec<List> {
        let is_overdue = |&tick: &u64| tick + u64::from(self.ack_ticks) <= now;
        for tick in Vec::from_iter(self.unanswered.keys().copied().filter(is_overdue)) {
            self.lost.extend(self.unanswered.remove(&tick));
            self.stats.lists_timed_out += 1;
        }
        std::mem::take(&mut self.lost)
    }
}

impl Viewer<'_> {
    fn update_period(&self, id: u64) -> u64 {
        match self.period(id) {
            0 => self.model.tiers.iter().map(|tier| tier.1).fold(1, u64::max),
            period => period,
        }
    }
}

impl Model {
    pub(crate) fn enable_updates(&mut self, options: UpdateOptions) {
        self.update_options = Some(options);
        let holds = self.observers.values_mut().flat_map(|observer| observer.held.values_mut());
        holds.for_each(|hold| hold.sent = self.ticks);
    }

    pub(super) fn plan_updates(&mut self, id: u64, enters: &BTreeSet<u64>) {
        let (Some(options), now) = (self.update_options, self.ticks) else { return };
        let lost = self.observer(id).link.take_lost(now);
        let (viewer, room) = (self.viewer(id), self.observers[&id].link.bytes_per_tick);
        let (mut held, mut ranked) = (viewer.observer.held.clone(), Vec::new());
        for hold in held.values_mut().filter(|hold| !enters.contains(&hold.id)) {
            let entity = &self.entities[&hold.id];
            hold.pending |= entity.touched;
            lost.iter().flat_map(|list| list.get(&hold.id)).for_each(|it| hold.pending |= it);
            if entity.fields.owner.0 != id {
                hold.pending &= !options.owner_fields;
            }
            if room == 0 {
                continue;
            }
            let was_waiting = std::mem::replace(&mut hold.is_waiting, hold.pending != 0);
            if hold.pending == 0 {
                continue;
            }
            let period = viewer.update_period(hold.id);
            if !was_waiting {
                hold.sent = hold.sent.max(now.saturating_sub(period));
            }
            let age = (now - hold.sent).min(1 << 24);
            let rate = if viewer.claims.contains(&hold.id) { 16 * 65_535 } else { 65_535 / period };
            if age >= period {
                ranked.push((Reverse(age * u64::from(entity.weight) * rate), hold));
            }
        }
        ranked.sort_by_key(|(score, hold)| (*score, hold.id));

        let (mut list, mut spent) = (List::new(), 0);
        for (_, hold) in ranked {
            let fields = (0..32).filter(|field| hold.pending >> field & 1 != 0);
            let cost = options.header_bytes + fields.map(|it| options.field_bytes[it]).sum::<u32>();
            if !list.is_empty() && room != u32::MAX && spent + u64::from(cost) > room.into() {
                break;
            }
            spent += u64::from(cost);
            list.insert(hold.id, hold.pending);
            (hold.pending, hold.sent, hold.is_waiting) = (0, now, false);
        }

        self.observer(id).held = held;
        let link = &mut self.observer(id).link;
        (link.stats.bytes_used, link.stats.updates) = (spent, list.len());
        if !list.is_empty() {
            link.unanswered.extend((link.ack_ticks != 0).then(|| (now, list.clone())));
            self.updates.insert(id, list);
        }
    }

    pub(crate) fn link_stats(&self, id: u64) -> LinkStats {
        let (link, held) = (&self.observers[&id].link, &self.observers[&id].held);
        let waiting = held.values().filter(|hold| hold.pending != 0);
        let mut stats = link.stats;
        (stats.bytes_per_tick, stats.ack_ticks) = (link.bytes_per_tick, link.ack_ticks);
        stats.lists_unanswered = link.unanswered.len();
        stats.pairs_waiting = waiting.clone().count();
        stats.oldest_wait = waiting.map(|hold| (self.ticks - hold.sent) as u32).max().unwrap_or(0);
        stats
    }

    /// A pair's pending fields, and when it was last sent.
    pub(crate) fn pending(&self, observer: u64, id: u64) -> (u32, u64) {
        let hold = self.observers[&observer].held.get(&self.entities[&id].life);
        hold.map_or((0, 0), |hold| (hold.pending, hold.sent))
    }

    /// Why a pair waits, and its period. For right after a tick.
    pub(crate) fn wait(&self, observer: u64, id: u64) -> (Wait, u32) {
        if !self.is_held(observer, id) {
            return (Wait::NotHeld, 0);
        }
        let period = self.viewer(observer).update_period(id);
        let wait = match self.pending(observer, id) {
            (0, _) => Wait::UpToDate,
            _ if self.observers[&observer].link.bytes_per_tick == 0 => Wait::Paused,
            (_, sent) if self.ticks - sent < period => Wait::Period,
            _ => Wait::Bytes,
        };
        (wait, period as u32)
    }
}
