//! The entities that a worker owns. Each change goes straight into its channel's next frame.
//!
//! A **unit** is a root with all that it carries. It is always in one channel, its root's.

use std::time::Instant;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use nearcast::EntityId;
use nearcast::index::{CarrierLink, InterestIndex, Placement};
use nearcast::region::RegionKey;

use super::feed::Feed;
use crate::entity::check_size;
use crate::format::record::{Record, Rules};
use crate::format::wire::{Channel, Event};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

/// The index fails only where a `Vec` would end the process.
const NO_MEMORY: &str = "the system has no memory";

#[derive(Debug)]
pub(super) struct Owned {
    /// Out of date while it is a rider.
    position: [f64; 3],
    pub(super) carrier: u64,
    pub(super) channel: Channel,
    /// The zone whose stored form has it. It follows `channel` at the next round.
    pub(super) stored_in: u32,
    hops: u64,
    rules: Rules,
    state: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Scene {
    layout: Layout,
    pub(super) entities: IndexMap<u64, Owned, RandomState>,
    /// Who rides in what, with each unit filed under its channel.
    index: InterestIndex<()>,
    /// By the channel's index. Those of zones that are not held are `None`.
    feeds: Vec<Option<Box<Feed>>>,
    /// For each zone, whether it has changed since this was last cleared.
    pub(super) is_changed: Vec<bool>,
    /// Roots that may be outside their zone, each with when a tick first noticed.
    pub(super) strays: IndexMap<u64, Option<Instant>, RandomState>,
    /// Entities whose channel may be in another zone than they are stored in.
    pub(super) unfiled: Vec<u64>,
    /// Where the next row of a batch is likely to be, since games keep their order.
    cursor: usize,
}

fn placement(channel: Channel) -> Placement {
    Placement::Region(RegionKey(channel.index() as u64))
}

pub(super) fn unknown(id: u64) -> Error {
    Error::new(ErrorKind::UnknownId, format!("this worker does not own entity {id}"))
}

impl Scene {
    pub(super) fn new(layout: Layout) -> Self {
        let zones = layout.zone_count() as usize;
        Self {
            layout,
            entities: IndexMap::default(),
            index: InterestIndex::new(),
            feeds: (0..zones * 2).map(|_| None).collect(),
            is_changed: vec![false; zones],
            strays: IndexMap::default(),
            unfiled: Vec::new(),
            cursor: 0,
        }
    }

    pub(super) fn open_zone(&mut self, zone: u32, term: u64, now: Instant) {
        for channel in Channel::both(zone) {
            self.feeds[channel.index()] = Some(Box::new(Feed::new(channel, term, now)));
        }
    }

    /// Gateways are told nothing, so they keep its entities until the next holder speaks.
    pub(super) fn close_zone(&mut self, zone: u32, members: &[EntityId]) {
        Channel::both(zone).into_iter().for_each(|channel| self.feeds[channel.index()] = None);
        members.iter().rev().for_each(|id| self.forget(id.0));
    }

    pub(super) fn is_open(&self, zone: u32) -> bool {
        self.feeds[Channel::near(zone).index()].is_some()
    }

    pub(super) fn feed(&mut self, channel: Channel) -> Option<&mut Feed> {
        self.feeds[channel.index()].as_deref_mut()
    }

    pub(super) fn population(&self, zone: u32) -> u32 {
        let feeds = Channel::both(zone).map(|channel| &self.feeds[channel.index()]);
        feeds.into_iter().flatten().map(|feed| feed.population()).sum()
    }

    pub(super) fn record(&self, id: u64) -> Option<Record<'_>> {
        self.entities.get(&id).map(|owned| record(&self.entities, &self.index, id, owned))
    }

    pub(super) fn record_stored_in(&self, id: u64, zone: u32) -> Option<Record<'_>> {
        let owned = self.entities.get(&id).filter(|owned| owned.stored_in == zone)?;
        Some(record(&self.entities, &self.index, id, owned))
    }

    /// Appends an entity and all aboard it, carriers first.
    pub(super) fn collect_unit(&self, id: u64, members: &mut Vec<EntityId>) {
        members.push(EntityId(id));
        self.index.collect_carried(EntityId(id), members).expect(NO_MEMORY);
    }

    /// Appends all that is in a channel, carriers first.
    pub(super) fn collect_channel(&self, channel: Channel, members: &mut Vec<EntityId>) {
        for entry in self.index.bucket(placement(channel)).iter() {
            if self.index.carrier_of(entry.id).is_none() {
                self.collect_unit(entry.id.0, members);
            }
        }
    }

    pub(super) fn collect_zone(&self, zone: u32, members: &mut Vec<EntityId>) {
        Channel::both(zone).into_iter().for_each(|channel| self.collect_channel(channel, members));
    }

    /// `fallback` is a zone that is held, for an entity whose own is not.
    pub(super) fn add(&mut self, record: &Record, fallback: u32) -> Result<()> {
        if record.id == 0 {
            return Err(Error::invalid("`id` must not be 0"));
        }
        if self.entities.contains_key(&record.id) {
            return Err(Error::new(ErrorKind::Exists, format!("entity {} exists", record.id)));
        }
        self.layout.check_position(record.position)?;
        self.layout.check_rules(&record.rules)?;
        check_size(record.state)?;
        let zone = self.layout.zone_of(record.position);
        let channel = match record.carrier {
            0 if self.is_open(zone) => self.channel_for(zone, &record.rules),
            0 => self.channel_for(fallback, &record.rules),
            carrier => self.entities.get(&carrier).ok_or_else(|| unknown(carrier))?.channel,
        };
        self.insert(record, channel);
        self.link(record.id, record.carrier);
        self.announce(record.id, channel);
        Ok(())
    }

    /// Takes in records from a checkpoint or a handover, in any order, and appends them to `gained`,
    /// carriers first. One whose carrier is gone gets off. Returns how many ids were here already.
    pub(super) fn admit<'a>(
        &mut self,
        records: impl Iterator<Item = Record<'a>>,
        zone: u32,
        gained: &mut Vec<EntityId>,
    ) -> usize {
        let (first, mut links, mut duplicates) = (self.entities.len(), Vec::new(), 0);
        for record in records {
            if self.entities.contains_key(&record.id) {
                duplicates += 1;
            } else {
                self.insert(&record, self.channel_for(zone, &record.rules));
                links.push((record.id, record.carrier));
            }
        }
        for &(id, carrier) in &links {
            if self.entities.contains_key(&carrier) {
                self.link(id, carrier);
            }
        }
        for (id, _) in links {
            let owned = &self.entities[&id];
            let channel = match self.entities.get_full(&owned.carrier) {
                Some((place, ..)) if place >= first => continue,
                Some((.., carrier)) => carrier.channel,
                None => owned.channel,
            };
            let start = gained.len();
            self.collect_unit(id, gained);
            gained[start..].iter().for_each(|member| self.announce(member.0, channel));
        }
        duplicates
    }

    pub(super) fn remove(&mut self, id: u64) -> Result<()> {
        let owned = self.entities.get(&id).ok_or_else(|| unknown(id))?;
        self.is_changed[owned.stored_in as usize] = true;
        let mut aboard = Vec::new();
        self.index.collect_carried(EntityId(id), &mut aboard)?;
        for rider in aboard {
            if self.entities[&rider.0].carrier == id {
                self.set_carrier(rider.0, 0)?;
            }
        }
        self.withdraw(id, &Event::Removed { id });
        self.forget(id);
        Ok(())
    }

    /// For a unit that has been put in a handover.
    pub(super) fn hand_over(&mut self, members: &[EntityId], to: u32) {
        for &EntityId(id) in members.iter().rev() {
            self.withdraw(id, &Event::Left { id, to });
            self.forget(id);
        }
    }

    pub(super) fn set_position(&mut self, id: u64, position: [f64; 3]) -> Result<()> {
        let place = self.find(id)?;
        self.layout.check_position(position)?;
        let owned = &mut self.entities[place];
        if owned.carrier != 0 || owned.position == position {
            return Ok(());
        }
        let steps = self.layout.steps(position);
        if steps != self.layout.steps(owned.position)
            && let Some(feed) = &mut self.feeds[owned.channel.index()]
        {
            feed.emit(&Event::Move { id, steps });
        }
        owned.position = position;
        self.is_changed[owned.stored_in as usize] = true;
        if self.layout.zone_of(position) != owned.channel.zone {
            self.strays.entry(id).or_default();
        }
        Ok(())
    }

    pub(super) fn set_state(&mut self, id: u64, state: &[u8]) -> Result<()> {
        let place = self.find(id)?;
        check_size(state)?;
        let owned = &mut self.entities[place];
        if owned.state != state {
            state.clone_into(&mut owned.state);
            owned.state.shrink_to(state.len() * 4 + 64);
            self.is_changed[owned.stored_in as usize] = true;
            if let Some(feed) = &mut self.feeds[owned.channel.index()] {
                feed.emit(&Event::State { id, state });
            }
        }
        Ok(())
    }

    pub(super) fn set_carrier(&mut self, id: u64, carrier: u64) -> Result<()> {
        let before = self.record(id).ok_or_else(|| unknown(id))?;
        let (position, rules) = (before.position, before.rules);
        if before.carrier == carrier {
            return Ok(());
        }
        let old_channel = self.entities[&id].channel;
        let channel = match carrier {
            0 => self.channel_for(old_channel.zone, &rules),
            _ => self.entities.get(&carrier).ok_or_else(|| unknown(carrier))?.channel,
        };
        if !self.link(id, carrier) {
            return Err(Error::new(ErrorKind::Cycle, format!("entity {id} would ride in itself")));
        }
        let owned = &mut self.entities[&id];
        (owned.position, owned.rules) = (position, rules);
        // The old channel must not be told of a carrier that it does not have.
        if carrier == 0 || channel == old_channel {
            self.put(id);
        }
        self.relist(id, channel);
        Ok(())
    }

    pub(super) fn set_rules(&mut self, id: u64, rules: Rules) -> Result<()> {
        let place = self.find(id)?;
        self.layout.check_rules(&rules)?;
        let owned = &self.entities[place];
        let (old_rules, old_channel) = (owned.rules, owned.channel);
        if old_rules == rules {
            return Ok(());
        }
        let is_root = owned.carrier == 0;
        let channel =
            if is_root { self.channel_for(old_channel.zone, &rules) } else { old_channel };
        self.entities[place].rules = rules;
        if let Some(feed) = self.feed(old_channel) {
            feed.count_in(rules.owner);
            feed.count_out(old_rules.owner);
        }
        // The old channel hears first, so what is now hidden does not linger there.
        self.put(id);
        self.relist(id, channel);
        Ok(())
    }

    /// Moves an entity, and all aboard it, to a channel of a zone that is held.
    pub(super) fn relist(&mut self, id: u64, channel: Channel) {
        let owned = &self.entities[&id];
        if owned.carrier == 0 {
            self.index.add(EntityId(id), placement(channel), ()).expect(NO_MEMORY);
        }
        if owned.channel == channel {
            return;
        }
        let mut members = Vec::new();
        self.collect_unit(id, &mut members);
        let to = channel.zone;
        members.iter().rev().for_each(|&EntityId(id)| self.withdraw(id, &Event::Left { id, to }));
        members.iter().for_each(|member| self.announce(member.0, channel));
    }

    fn channel_for(&self, zone: u32, rules: &Rules) -> Channel {
        Channel { zone, is_wide: self.layout.is_wide(rules) }
    }

    fn find(&mut self, id: u64) -> Result<usize> {
        let place = match self.entities.get_index(self.cursor) {
            Some((&found, _)) if found == id => self.cursor,
            _ => self.entities.get_index_of(&id).ok_or_else(|| unknown(id))?,
        };
        self.cursor = place + 1;
        Ok(place)
    }

    /// As a root that no channel has heard of.
    fn insert(&mut self, record: &Record, channel: Channel) {
        let Record { id, hops, position, rules, state, .. } = *record;
        let (stored_in, state) = (channel.zone, state.to_vec());
        self.index.add(EntityId(id), placement(channel), ()).expect(NO_MEMORY);
        self.entities
            .insert(id, Owned { position, carrier: 0, channel, stored_in, hops, rules, state });
        self.is_changed[stored_in as usize] = true;
    }

    fn forget(&mut self, id: u64) {
        self.index.remove(EntityId(id)).expect(NO_MEMORY);
        self.entities.swap_remove(&id);
        self.strays.swap_remove(&id);
    }

    /// Returns false if it would make a loop.
    fn link(&mut self, id: u64, carrier: u64) -> bool {
        let link = self.index.set_carrier(EntityId(id), EntityId(carrier)).expect(NO_MEMORY);
        if link != CarrierLink::Cycle {
            let owned = &mut self.entities[&id];
            owned.carrier = carrier;
            self.is_changed[owned.stored_in as usize] = true;
        }
        link != CarrierLink::Cycle
    }

    fn announce(&mut self, id: u64, channel: Channel) {
        let owned = &mut self.entities[&id];
        (owned.channel, owned.hops) = (channel, owned.hops.wrapping_add(1));
        if owned.stored_in != channel.zone {
            self.unfiled.push(id);
        }
        if let Some(feed) = &mut self.feeds[channel.index()] {
            feed.count_in(owned.rules.owner);
        }
        self.put(id);
    }

    fn put(&mut self, id: u64) {
        let owned = &self.entities[&id];
        self.is_changed[owned.stored_in as usize] = true;
        if owned.carrier == 0 && self.layout.zone_of(owned.position) != owned.channel.zone {
            self.strays.entry(id).or_default();
        }
        if let Some(feed) = &mut self.feeds[owned.channel.index()] {
            feed.emit(&Event::Put(record(&self.entities, &self.index, id, owned)));
        }
    }

    fn withdraw(&mut self, id: u64, event: &Event) {
        let owned = &self.entities[&id];
        if let Some(feed) = &mut self.feeds[owned.channel.index()] {
            feed.count_out(owned.rules.owner);
            feed.emit(event);
        }
    }
}

fn record<'a>(
    entities: &IndexMap<u64, Owned, RandomState>,
    index: &InterestIndex<()>,
    id: u64,
    owned: &'a Owned,
) -> Record<'a> {
    let root = if owned.carrier == 0 { owned } else { &entities[&index.root_of(EntityId(id)).0] };
    let rules = Rules { scope: root.rules.scope, ..owned.rules };
    let Owned { hops, carrier, ref state, .. } = *owned;
    Record { id, hops, carrier, position: root.position, rules, state }
}
