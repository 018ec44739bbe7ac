//! A gateway's protocol, with no network and no clock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nearcast::EntityId;
use nearcast::world::{self, MAX_FOCI, ObserverId, ObserverOptions, World};

use super::Focus;
use super::replica::{GRACE, Orphan, Replica};
use super::stream::Stream;
use crate::format::wire::{Address, Channel, Frame, Message};
use crate::layout::{Layout, View};
use crate::net::bus::Outbox;
use crate::stats::Metrics;
use crate::{Entity, Error, Options, Result};

const BETWEEN_WATCHES: Duration = Duration::from_millis(500);
/// How long a zone is watched after it was last needed. It outlasts a few lost `Locate` messages.
const WATCH_LINGERS: Duration = Duration::from_secs(3);
/// Players keep what they hold through a takeover or an election, and no longer.
const LEAST_PATIENCE: Duration = Duration::from_secs(15);
/// A zone is watched this much before it is needed, to hide the round trip.
const LOOK_AHEAD: f64 = 1.25;

#[derive(Debug)]
struct Watch {
    stream: Stream,
    needed_at: Instant,
    renew_at: Instant,
}

/// The greatest of the values that workers have announced lately.
#[derive(Debug, Default)]
struct Greatest {
    value: f64,
    lasts_until: Option<Instant>,
}

impl Greatest {
    fn hear(&mut self, value: f64, now: Instant, patience: Duration) {
        if value >= self.value || self.lasts_until.is_none_or(|end| now > end) {
            *self = Self { value, lasts_until: Some(now + patience) };
        }
    }
}

#[derive(Debug)]
pub(crate) struct Machine {
    id: u64,
    pub(super) layout: Layout,
    /// A world that lets entities linger holds them out to twice the leave radius.
    linger_factor: f64,
    patience: Duration,
    workers_radius: Greatest,
    workers_margin: Greatest,
    metrics: Arc<Metrics>,
    pub(super) replica: Replica,
    players: BTreeMap<ObserverId, Vec<Focus>>,
    watches: BTreeMap<u32, Watch>,
    wide: BTreeMap<u32, Stream>,
    pub(crate) outbox: Outbox,
}

impl Machine {
    pub(crate) fn new(
        id: u64,
        options: &Options,
        layout: Layout,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let subscriptions = vec![(Address::Gateway(id), true), (Address::Wide, true)];
        Ok(Self {
            id,
            layout,
            linger_factor: if options.world.linger > 0 { 2.0 } else { 1.0 },
            patience: LEAST_PATIENCE.max(options.lease * 4),
            workers_radius: Greatest::default(),
            workers_margin: Greatest::default(),
            metrics,
            replica: Replica::new(&options.world, layout)?,
            players: BTreeMap::new(),
            watches: BTreeMap::new(),
            wide: BTreeMap::new(),
            outbox: Outbox { subscriptions, ..Outbox::default() },
        })
    }

    pub(crate) fn world(&self) -> &World {
        &self.replica.world
    }

    pub(crate) fn entity(&self, id: EntityId) -> Option<Entity<'_>> {
        self.replica.record(id.0).map(|record| record.entity())
    }

    pub(crate) fn add_player(&mut self, id: ObserverId, options: &ObserverOptions) -> Result<()> {
        self.replica.world.add_observer(id, options)?;
        self.players.insert(id, Vec::new());
        self.outbox.subscriptions.push((Address::Player(id.0), true));
        Ok(())
    }

    pub(crate) fn remove_player(&mut self, id: ObserverId) -> Result<()> {
        self.replica.world.remove_observer(id)?;
        self.players.remove(&id);
        self.outbox.subscriptions.push((Address::Player(id.0), false));
        Ok(())
    }

    pub(crate) fn set_foci(&mut self, id: ObserverId, foci: &[Focus]) -> Result<()> {
        let mut room = [world::Focus::at([0.0; 3]); MAX_FOCI];
        let converted = room.get_mut(..foci.len());
        let converted = converted
            .ok_or_else(|| Error::invalid(format!("`foci` must be at most {MAX_FOCI}")))?;
        for (converted, focus) in converted.iter_mut().zip(foci) {
            let anchor = match focus.entity {
                EntityId::NONE => world::Focus::at(focus.position),
                entity => world::Focus::following(entity),
            };
            *converted = anchor.with_radius(focus.radius);
        }
        self.replica.world.set_foci(id, converted)?;
        foci.clone_into(self.players.entry(id).or_default());
        Ok(())
    }

    pub(crate) fn tick(
        &mut self,
        now: Instant,
        inbox: impl Iterator<Item = Message>,
    ) -> Result<()> {
        for message in inbox {
            match message {
                Message::Frame(frame) => self.receive(frame, now),
                Message::Locate { zone } => need(&mut self.watches, &mut self.outbox, zone, now),
                Message::View(View { radius, margin }) => {
                    self.workers_radius.hear(radius, now, self.patience);
                    self.workers_margin.hear(margin, now, self.patience);
                }
                _ => {}
            }
        }
        self.watch_around_players(now);
        self.tend_streams(now);
        self.replica.finish(now, |&Orphan { since, to, was_wide, .. }| {
            let Some(to) = to.filter(|_| now < since + self.patience) else { return false };
            // An empty wide channel is silent, so only the near one can show that the zone lives.
            if was_wide {
                need(&mut self.watches, &mut self.outbox, to, now);
            }
            self.watches.get(&to).is_some_and(|watch| !watch.stream.has_been_current(since, GRACE))
        })?;
        self.replica.world.tick()?;
        self.metrics.entities.set(self.replica.len());
        self.metrics.zones.set(self.watches.len());
        Ok(())
    }

    fn receive(&mut self, frame: Frame, now: Instant) {
        let Channel { zone, is_wide } = frame.channel;
        let stream = match self.watches.get_mut(&zone) {
            _ if is_wide => self.wide.entry(zone).or_insert_with(|| Stream::new(now)),
            Some(watch) => &mut watch.stream,
            None => return,
        };
        let is_current = stream.accept(frame, now, |frame| {
            let fits = self.replica.apply(frame, now);
            self.metrics.snapshots.add(frame.is_snapshot.into());
            self.metrics.messages_malformed.add((!fits).into());
            fits
        });
        self.metrics.messages_stale.add((!is_current).into());
        // If a recovery has brought the entity back there, the snapshot shows it.
        for Channel { zone, is_wide } in self.replica.outdated.drain(..) {
            let near = self.watches.get_mut(&zone).map(|watch| &mut watch.stream);
            let stream = if is_wide { self.wide.get_mut(&zone) } else { near };
            stream.into_iter().for_each(Stream::require_snapshot);
        }
    }

    fn watch_around_players(&mut self, now: Instant) {
        let radius = self.layout.view.radius.max(self.workers_radius.value);
        let margin = self.layout.view.margin.max(self.workers_margin.value);
        for focus in self.players.values().flatten() {
            let position = match focus.entity {
                EntityId::NONE => Some(focus.position),
                EntityId(id) => self.replica.record(id).map(|record| record.position),
            };
            // An entity's own radius beats the focus's, and it may be a margin outside its zone.
            let range =
                (focus.radius.max(radius) + margin) * self.linger_factor * LOOK_AHEAD + margin;
            for zone in position.into_iter().flat_map(|at| self.layout.zones_near(at, range)) {
                need(&mut self.watches, &mut self.outbox, zone, now);
            }
        }
    }

    fn tend_streams(&mut self, now: Instant) {
        let Self { id: gateway, patience, ref mut replica, ref mut outbox, .. } = *self;
        let mut waiting = 0;
        let mut tend = |channel: Channel, stream: &mut Stream, outbox: &mut Outbox| {
            waiting += usize::from(!stream.is_current(now));
            if stream.asks(now) {
                tracing::debug!(?channel, has_gap = stream.has_gap(), "asked for a snapshot");
                outbox.send(Address::Zone(channel.zone), Message::Resync { channel, gateway });
            }
        };
        self.watches.retain(|&zone, watch| {
            let is_needed = now < watch.needed_at + WATCH_LINGERS;
            if !is_needed || now > watch.stream.heard_at + patience {
                replica.clear(Channel::near(zone));
                watch.stream = Stream::new(now);
            }
            if !is_needed {
                outbox.subscriptions.push((Address::Near(zone), false));
                return false;
            }
            if now >= watch.renew_at {
                watch.renew_at = now + BETWEEN_WATCHES;
                outbox.send(Address::Zone(zone), Message::Watch { zone });
            }
            tend(Channel::near(zone), &mut watch.stream, outbox);
            true
        });
        self.wide.retain(|&zone, stream| {
            let channel = Channel { zone, is_wide: true };
            if now > stream.heard_at + patience {
                replica.clear(channel);
                return false;
            }
            // An empty wide channel has no heartbeat.
            if stream.has_gap() || replica.has_members(channel) {
                tend(channel, stream, outbox);
            }
            true
        });
        self.metrics.zones_waiting.set(waiting);
    }
}

fn need(watches: &mut BTreeMap<u32, Watch>, outbox: &mut Outbox, zone: u32, now: Instant) {
    let watch = watches.entry(zone).or_insert_with(|| {
        outbox.subscriptions.push((Address::Near(zone), true));
        Watch { stream: Stream::new(now), needed_at: now, renew_at: now }
    });
    watch.needed_at = now;
}
