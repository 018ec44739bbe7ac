//! Who may hold a root at any distance: its owner, and the observers that its reach covers.
//!
//! A root whose reach is not near is on one *channel*, the narrowest that covers all who may see
//! it. An observer listens to the world's channel, and to those of its scopes and groups.

use crate::simd::prefetch_item;
use crate::storage::{Multimap, NONE, Slot};
use crate::world::options::Reach;
use crate::world::store::{Entity, Role};
use crate::{Result, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Channel {
    World,
    Scope(u64),
    Group(u64),
}

impl Channel {
    fn of(entity: &Entity) -> Option<Self> {
        match entity.reach {
            // With no layers it needs an owner or an override, and is found through that.
            _ if entity.role != Role::Root || entity.layers.any == 0 => None,
            Reach::Near => None,
            _ if entity.group != 0 => Some(Self::Group(entity.group)),
            Reach::Scope => Some(Self::Scope(entity.scope)),
            Reach::World => Some(Self::World),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Listing {
    /// On its channel, or `NONE`.
    node: u32,
    /// The owner's number, or 0.
    owner: u32,
}

/// An observer's nodes among the listeners.
#[derive(Debug, Default)]
struct Listening {
    /// The world's, and then its scopes' in rising order.
    scopes: Vec<u32>,
    groups: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Audience {
    roots: Multimap<Channel>,
    listeners: Multimap<Channel>,
    /// By slot.
    listings: Vec<Listing>,
    /// By observer's number.
    listening: Vec<Listening>,
}

impl Audience {
    pub(crate) fn grow_to(&mut self, slot_count: usize, observer_count: usize) -> Result<()> {
        memory::grow_to(&mut self.listings, slot_count, Listing { node: NONE, owner: 0 })?;
        memory::grow_with(&mut self.listening, observer_count, Listening::default)
    }

    #[inline]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_item(&self.listings, slot as usize);
    }

    #[inline]
    pub(crate) fn of(&self, slot: Slot) -> impl Iterator<Item = u32> {
        let listing = self.listings.get(slot as usize);
        let channel = listing.and_then(|listing| self.roots.key(listing.node));
        let owner = listing.map(|listing| listing.owner).filter(|&owner| owner != 0);
        channel.into_iter().flat_map(|channel| self.listeners.get(channel)).chain(owner)
    }

    /// The roots on the channels that an observer listens to.
    pub(crate) fn heard_by(&self, observer: u32) -> impl Iterator<Item = Slot> {
        let Listening { scopes, groups } = &self.listening[observer as usize];
        let channels = scopes.iter().chain(groups).filter_map(|&node| self.listeners.key(node));
        channels.flat_map(|channel| self.roots.get(channel))
    }

    #[inline]
    pub(crate) fn set_owner(&mut self, slot: Slot, owner: u32) {
        self.listings[slot as usize].owner = owner;
    }

    #[inline]
    pub(crate) fn set_channel(&mut self, slot: Slot, entity: &Entity) -> Result<()> {
        let (node, channel) = (&mut self.listings[slot as usize].node, Channel::of(entity));
        if self.roots.key(*node) != channel {
            self.roots.remove(node);
            if let Some(channel) = channel {
                self.roots.reserve(1)?;
                *node = self.roots.insert(channel, slot);
            }
        }
        Ok(())
    }

    /// Returns whether they differ from those before. An observer that is removed has none.
    pub(crate) fn set_scopes(&mut self, observer: u32, sorted: &[u64]) -> Result<bool> {
        let world = (!sorted.is_empty()).then_some(Channel::World);
        let channels = world.into_iter().chain(sorted.iter().map(|&scope| Channel::Scope(scope)));
        listen(
            &mut self.listeners,
            observer,
            &mut self.listening[observer as usize].scopes,
            channels,
        )
    }

    pub(crate) fn set_groups(&mut self, observer: u32, groups: &[u64]) -> Result<()> {
        let channels = groups.iter().map(|&group| Channel::Group(group));
        listen(
            &mut self.listeners,
            observer,
            &mut self.listening[observer as usize].groups,
            channels,
        )
        .map(drop)
    }
}

fn listen(
    listeners: &mut Multimap<Channel>,
    observer: u32,
    nodes: &mut Vec<u32>,
    channels: impl Iterator<Item = Channel> + Clone,
) -> Result<bool> {
    if nodes.iter().filter_map(|&node| listeners.key(node)).eq(channels.clone()) {
        return Ok(false);
    }
    nodes.drain(..).for_each(|mut node| listeners.remove(&mut node));
    for channel in channels {
        listeners.reserve(1)?;
        memory::push(nodes, listeners.insert(channel, observer))?;
    }
    Ok(true)
}
