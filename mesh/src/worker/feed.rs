//! A worker's end of one channel: the events of this tick, and who has asked for them.

use std::collections::BTreeSet;
use std::mem;
use std::time::{Duration, Instant};

use bytes::Bytes;
use foldhash::HashMap;

use crate::format::append;
use crate::format::wire::{Address, Channel, Event, Frame, Message};
use crate::net::bus::Outbox;

/// An empty frame shows a gateway whether it missed the last one.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// Several times as long as gateways take to ask again.
const WATCH_LASTS: Duration = Duration::from_secs(3);
/// Bounds what gateways that keep asking can cost.
const BETWEEN_SNAPSHOTS: Duration = Duration::from_millis(200);
const MOST_REQUESTS: usize = 4096;

#[derive(Debug)]
pub(super) struct Feed {
    channel: Channel,
    term: u64,
    number: u64,
    events: Vec<u8>,
    /// While this is false no event is even encoded.
    is_watched: bool,
    watched_until: Instant,
    heartbeat_due: Instant,
    snapshot_due: Instant,
    requests: BTreeSet<u64>,
    population: u32,
    /// How many of its entities each player owns.
    owners: HashMap<u64, u32>,
    has_new_owner: Vec<u64>,
}

impl Feed {
    /// It starts out watched, so that gateways hear of the new term at once.
    pub(super) fn new(channel: Channel, term: u64, now: Instant) -> Self {
        Self {
            channel,
            term,
            number: 0,
            events: Vec::new(),
            is_watched: false,
            watched_until: now + WATCH_LASTS,
            heartbeat_due: now,
            snapshot_due: now,
            requests: BTreeSet::new(),
            population: 0,
            owners: HashMap::default(),
            has_new_owner: Vec::new(),
        }
    }

    pub(super) fn population(&self) -> u32 {
        self.population
    }

    pub(super) fn emit(&mut self, event: &Event) {
        if self.is_watched {
            append(&mut self.events, event);
        }
    }

    pub(super) fn count_in(&mut self, owner: u64) {
        self.population += 1;
        if owner != 0 {
            let count = self.owners.entry(owner).or_default();
            self.has_new_owner.extend((*count == 0).then_some(owner));
            *count += 1;
        }
    }

    pub(super) fn count_out(&mut self, owner: u64) {
        self.population -= 1;
        if let Some(count) = self.owners.get_mut(&owner) {
            *count -= 1;
            if *count == 0 {
                self.owners.remove(&owner);
            }
        }
    }

    pub(super) fn watch(&mut self, now: Instant) {
        self.watched_until = now + WATCH_LASTS;
    }

    pub(super) fn request_snapshot(&mut self, gateway: u64, now: Instant) {
        self.watch(now);
        if self.requests.len() < MOST_REQUESTS {
            self.requests.insert(gateway);
        }
    }

    /// Sends this tick's frame.
    pub(super) fn flush(&mut self, now: Instant, outbox: &mut Outbox) {
        let is_heartbeat = now >= self.heartbeat_due;
        if is_heartbeat {
            self.heartbeat_due = now + HEARTBEAT;
        }
        let is_wanted = self.channel.is_wide || now < self.watched_until;
        // Every gateway hears the wide channels, so the empty ones keep quiet.
        let is_quiet = self.channel.is_wide && self.population == 0;
        if !self.is_watched {
            // The gap tells any gateway that still has a copy that it is out of date.
            self.number += 1;
        }
        if !self.events.is_empty() || (is_heartbeat && is_wanted && !is_quiet) {
            self.number += 1;
            let room = Vec::with_capacity(self.events.len() + self.events.len() / 8);
            let events = mem::replace(&mut self.events, room).into();
            outbox.send(self.channel.address(), self.frame(false, events));
        }
        self.is_watched = is_wanted;

        if is_heartbeat {
            self.has_new_owner.clear();
            self.has_new_owner.extend(self.owners.keys());
        }
        for owner in self.has_new_owner.drain(..) {
            outbox.send(Address::Player(owner), Message::Locate { zone: self.channel.zone });
        }
    }

    pub(super) fn is_snapshot_due(&self, now: Instant) -> bool {
        !self.requests.is_empty() && now >= self.snapshot_due
    }

    /// Comes right after [`Self::flush`]. Returns how many gateways it went to.
    pub(super) fn send_snapshot(
        &mut self,
        events: Bytes,
        now: Instant,
        outbox: &mut Outbox,
    ) -> usize {
        self.snapshot_due = now + BETWEEN_SNAPSHOTS;
        let requests = mem::take(&mut self.requests);
        for &gateway in &requests {
            outbox.send(Address::Gateway(gateway), self.frame(true, events.clone()));
        }
        requests.len()
    }

    fn frame(&self, is_snapshot: bool, events: Bytes) -> Message {
        let Self { channel, term, number, .. } = *self;
        Message::Frame(Frame { channel, term, number, is_snapshot, events })
    }
}
