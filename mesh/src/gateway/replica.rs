//! Merges the channels into one `World`.
//!
//! Each channel's events are in order, but two channels' are not, so for a while an entity may be in
//! both or in neither. Every channel's copy is kept, and the one with the most hops is shown.

use std::mem;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use nearcast::EntityId;
use nearcast::world::{ObserverId, UpdateOptions, World, WorldOptions};

use super::{CARRIER_FIELD, STATE_FIELD};
use crate::Result;
use crate::format::items;
use crate::format::record::{Record, Rules};
use crate::format::wire::{Channel, Event, Frame};
use crate::layout::Layout;

/// How long an entity that is in no channel stays at least, so that players see no gap in a handover.
pub(super) const GRACE: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct Copy {
    channel: Channel,
    hops: u64,
    carrier: u64,
    position: [f64; 3],
    rules: Rules,
    state: Vec<u8>,
}

/// An entity that its channel has let go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Orphan {
    id: u64,
    pub(super) since: Instant,
    /// The zone that it went to, unless that was missed.
    pub(super) to: Option<u32>,
    pub(super) was_wide: bool,
}

#[derive(Debug)]
struct Entry {
    shown: Copy,
    /// Set once the shown copy's channel has let it go, with no other to take its place.
    left_at: Option<Instant>,
    others: Vec<Copy>,
}

impl Entry {
    fn is_shown_by(&self, channel: Channel) -> bool {
        self.shown.channel == channel && self.left_at.is_none()
    }

    fn other(&mut self, channel: Channel) -> Option<&mut Copy> {
        self.others.iter_mut().find(|copy| copy.channel == channel)
    }
}

#[derive(Debug)]
pub(super) struct Replica {
    pub(super) world: World,
    layout: Layout,
    entries: HashMap<u64, Entry>,
    /// By the channel's index.
    members: Vec<HashSet<u64>>,
    /// Some have been claimed since.
    orphans: Vec<Orphan>,
    /// Channels that have had a copy discarded, and so need a snapshot.
    pub(super) outdated: Vec<Channel>,
    has_removed: bool,
    /// Entities whose carrier may come later in the frame.
    boarding: Vec<u64>,
    moves: Vec<(EntityId, [f64; 3])>,
    touches: Vec<(EntityId, u32)>,
}

impl Replica {
    pub(super) fn new(options: &WorldOptions, layout: Layout) -> Result<Self> {
        let mut world = World::new(options)?;
        world.enable_updates(&UpdateOptions::default())?;
        Ok(Self {
            world,
            layout,
            entries: HashMap::default(),
            members: vec![HashSet::default(); layout.zone_count() as usize * 2],
            orphans: Vec::new(),
            outdated: Vec::new(),
            has_removed: false,
            boarding: Vec::new(),
            moves: Vec::new(),
            touches: Vec::new(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn has_members(&self, channel: Channel) -> bool {
        !self.members[channel.index()].is_empty()
    }

    pub(super) fn zone_of(&self, id: u64) -> Option<u32> {
        self.entries.get(&id).map(|entry| entry.shown.channel.zone)
    }

    pub(super) fn record(&self, id: u64) -> Option<Record<'_>> {
        let copy = &self.entries.get(&id)?.shown;
        let root = match copy.carrier {
            0 => copy,
            _ => &self.entries.get(&self.world.entity(EntityId(id)).ok()?.root.0)?.shown,
        };
        let rules = Rules { scope: root.rules.scope, ..copy.rules };
        let Copy { hops, carrier, ref state, .. } = *copy;
        Some(Record { id, hops, carrier, position: root.position, rules, state })
    }

    /// Returns false if the frame does not fit the channel's copy, which then needs a snapshot.
    pub(super) fn apply(&mut self, frame: &Frame, now: Instant) -> bool {
        let channel = frame.channel;
        let mut unlisted = HashSet::default();
        if frame.is_snapshot {
            unlisted = mem::take(&mut self.members[channel.index()]);
        }
        let mut fits = true;
        for event in items(&frame.events) {
            fits &= self.apply_event(channel, event, now).is_some();
        }
        unlisted.retain(|id| !self.members[channel.index()].contains(id));
        for id in unlisted {
            self.drop_copy(channel, id, Some((now, None)));
        }
        self.board() && fits
    }

    /// For a channel that is no longer heard.
    pub(super) fn clear(&mut self, channel: Channel) {
        for id in mem::take(&mut self.members[channel.index()]) {
            self.drop_copy(channel, id, None);
        }
        self.board();
    }

    /// Brings the world up to date with the frames that have been applied. An orphan stays past its
    /// grace while it `may_arrive`.
    pub(super) fn finish(
        &mut self,
        now: Instant,
        mut may_arrive: impl FnMut(&Orphan) -> bool,
    ) -> Result<()> {
        let mut orphans = mem::take(&mut self.orphans);
        orphans.retain(|orphan @ &Orphan { id, since, .. }| {
            if now < since + GRACE {
                return true;
            }
            if self.entries.get(&id).is_none_or(|entry| entry.left_at != Some(since)) {
                return false;
            }
            let stays = may_arrive(orphan);
            if !stays {
                self.remove(id);
            }
            stays
        });
        self.orphans = orphans;
        // The world would set down an orphan whose carrier has gone, and so might show what that hid.
        while mem::take(&mut self.has_removed) {
            for place in 0..self.orphans.len() {
                let id = self.orphans[place].id;
                let orphan = self.entries.get(&id).filter(|entry| entry.left_at.is_some());
                let is_set_down = |entry: &Entry| {
                    let carrier = EntityId(entry.shown.carrier);
                    self.world.entity(EntityId(id)).is_ok_and(|info| info.carrier != carrier)
                };
                if orphan.is_some_and(is_set_down) {
                    self.remove(id);
                }
            }
        }
        self.world.set_positions(self.moves.iter().copied())?;
        self.world.touch(self.touches.iter().copied())?;
        self.moves.clear();
        self.touches.clear();
        Ok(())
    }

    fn apply_event(&mut self, channel: Channel, event: Event, now: Instant) -> Option<()> {
        match event {
            Event::Put(record) => self.put(channel, &record),
            Event::Move { id, steps } => {
                let (entry, position) = (self.entries.get_mut(&id)?, self.layout.position(steps));
                if entry.is_shown_by(channel) {
                    entry.shown.position = position;
                    self.moves.push((EntityId(id), position));
                } else {
                    entry.other(channel)?.position = position;
                }
            }
            Event::State { id, state } => {
                let entry = self.entries.get_mut(&id)?;
                if entry.is_shown_by(channel) {
                    state.clone_into(&mut entry.shown.state);
                    entry.shown.state.shrink_to(state.len() * 4 + 64);
                    self.touches.push((EntityId(id), STATE_FIELD));
                } else {
                    entry.other(channel)?.state = state.to_vec();
                }
            }
            Event::Left { id, to } => {
                self.members[channel.index()].take(&id)?;
                self.drop_copy(channel, id, Some((now, Some(to))));
            }
            Event::Removed { id } => {
                self.members[channel.index()].take(&id)?;
                self.discard_older(channel, id);
                self.drop_copy(channel, id, None);
            }
        }
        Some(())
    }

    fn put(&mut self, channel: Channel, record: &Record) {
        let Record { id, hops, carrier, position, rules, state } = *record;
        let position = self.layout.position(self.layout.steps(position));
        let copy = Copy { channel, hops, carrier, position, rules, state: state.to_vec() };
        self.members[channel.index()].insert(id);
        let Some(entry) = self.entries.get_mut(&id) else {
            if self.world.add_entity(EntityId(id), position, &rules.into()).is_ok() {
                // An earlier entity of this id may have a move waiting.
                self.moves.push((EntityId(id), position));
                self.boarding.extend((carrier != 0).then_some(id));
                self.entries.insert(id, Entry { shown: copy, left_at: None, others: Vec::new() });
            }
            return;
        };
        entry.others.retain(|other| other.channel != channel);
        let replaces = entry.left_at.take().is_some() || entry.shown.channel == channel;
        if replaces || hops > entry.shown.hops {
            self.show(id, copy, !replaces);
        } else {
            entry.others.push(copy);
        }
    }

    /// Copies from before a channel's must not stand in for an entity that has gone from the game.
    fn discard_older(&mut self, channel: Channel, id: u64) {
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.is_shown_by(channel))
        else {
            return;
        };
        let older = entry.others.iter().filter(|copy| copy.hops < entry.shown.hops);
        let mut discarded: Vec<_> = older.map(|copy| (copy.channel, id)).collect();
        // Their riders there go too, or the world would set them down in sight.
        while let Some((channel, id)) = discarded.pop() {
            let members = &mut self.members[channel.index()];
            members.remove(&id);
            let is_aboard = |member: &&u64| {
                let entry = self.entries.get(member).into_iter();
                let mut copies = entry.flat_map(|entry| entry.others.iter().chain([&entry.shown]));
                copies.any(|copy| copy.channel == channel && copy.carrier == id)
            };
            discarded.extend(members.iter().filter(is_aboard).map(|&rider| (channel, rider)));
            self.drop_copy(channel, id, None);
            self.outdated.push(channel);
        }
    }

    /// `left` says when it left, and for which zone. Without that it goes at once, unless another channel
    /// has it.
    fn drop_copy(&mut self, channel: Channel, id: u64, left: Option<(Instant, Option<u32>)>) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        if !entry.is_shown_by(channel) {
            return entry.others.retain(|other| other.channel != channel);
        }
        let newest = (0..entry.others.len()).max_by_key(|&place| entry.others[place].hops);
        match (newest, left) {
            (Some(place), _) => {
                let copy = entry.others.swap_remove(place);
                self.show(id, copy, false);
            }
            (None, Some((since, to))) => {
                entry.left_at = Some(since);
                self.orphans.push(Orphan { id, since, to, was_wide: channel.is_wide });
            }
            (None, None) => self.remove(id),
        }
    }

    /// Tells the world how a copy differs from the one that it replaces.
    fn show(&mut self, id: u64, copy: Copy, keeps_old: bool) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        let old = mem::replace(&mut entry.shown, copy);
        let (id, new) = (EntityId(id), &entry.shown);
        let fields = (u32::from(old.carrier != new.carrier) * CARRIER_FIELD)
            | (u32::from(old.state != new.state) * STATE_FIELD);
        self.touches.extend((fields != 0).then_some((id, fields)));
        self.moves.extend((new.carrier == 0).then_some((id, new.position)));
        if new.carrier != 0 {
            self.boarding.push(id.0);
        }
        if let Err(error) = restate(&mut self.world, id, &old, new) {
            tracing::warn!(%id, %error, "the world refused a change");
        }
        entry.others.extend(keeps_old.then_some(old));
    }

    /// A rider whose carrier is unknown is removed, since it must not be seen by itself.
    fn board(&mut self) -> bool {
        let mut fits = true;
        while let Some(id) = self.boarding.pop() {
            let Some(entry) = self.entries.get(&id) else { continue };
            if self.world.set_carrier(EntityId(id), EntityId(entry.shown.carrier)).is_err() {
                fits &= entry.left_at.is_some();
                self.remove(id);
            }
        }
        fits
    }

    fn remove(&mut self, id: u64) {
        self.entries.remove(&id);
        self.has_removed |= self.world.remove_entity(EntityId(id)).is_ok();
    }
}

fn restate(world: &mut World, id: EntityId, old: &Copy, new: &Copy) -> nearcast::Result<()> {
    if old.carrier != new.carrier {
        world.set_carrier(id, EntityId::NONE)?;
    }
    if old.carrier == new.carrier && old.rules == new.rules {
        return Ok(());
    }
    let rules = new.rules;
    if new.carrier == 0 {
        world.set_entity_scope(id, rules.scope)?;
    }
    world.set_entity_layers(id, rules.layers)?;
    world.set_entity_required_layers(id, rules.required_layers)?;
    world.set_entity_group(id, rules.group)?;
    world.set_entity_owner(id, ObserverId(rules.owner))?;
    world.set_entity_reach(id, rules.reach)?;
    world.set_entity_radius(id, rules.radius)
}
