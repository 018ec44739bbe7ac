//! Each gateway's link to its receiver, and the subscriptions that came through it.

use std::sync::{Arc, PoisonError};

use super::audience::Audience;
use super::receiver::{Interest, SharedInterest};
use super::{GatewayMask, RegionSubscriptionReceiver};
use crate::Result;
use crate::memory::{self, OrderedSet};
use crate::region::RegionKey;
use crate::storage::{Shrink, SpareCapacity};

/// What a call takes from a receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Take {
    /// Its set as it is now, with any open update, as Nebula's `AddGateway` does. Nothing is dropped.
    CurrentSet,
    /// Its committed set. Nothing is dropped.
    CommittedSet,
    /// What its last commit changed, as Nebula's `ApplyChanges` does.
    LastCommit,
    /// Every difference between its committed set and what the link has taken so far.
    Difference,
}

#[derive(Default)]
struct Link {
    /// Shared with the receiver, so that it is current, and outlives it.
    interest: Option<SharedInterest>,
    /// The subscriptions that came from a receiver. The host's own are not a receiver's to drop.
    regions: SpareCapacity<OrderedSet<RegionKey>>,
    /// The receiver's version whose set equals `regions`, if one is known to.
    version: Option<u64>,
}

impl Link {
    fn versions_behind(&self, receiver: &RegionSubscriptionReceiver) -> Option<u64> {
        let is_linked = Arc::ptr_eq(self.interest.as_ref()?, receiver.interest());
        self.version.filter(|_| is_linked).map(|version| receiver.version() - version)
    }
}

/// A change is [planned](Self::plan) first, so that a batch can see which regions it will touch.
#[derive(Default)]
pub(super) struct Links {
    /// By gateway, up to the highest that has had a receiver.
    links: Vec<Link>,
    region_count: usize,
    to_add: Vec<RegionKey>,
    to_remove: Vec<RegionKey>,
}

impl Links {
    /// How many subscriptions came from receivers.
    pub(super) fn region_count(&self) -> usize {
        self.region_count
    }

    /// The regions that the last plan changes.
    pub(super) fn planned(&self) -> impl Iterator<Item = RegionKey> + Clone {
        self.to_add.iter().chain(&self.to_remove).copied()
    }

    /// Lists what `take` changes, and reserves all that [`Self::apply`] needs.
    pub(super) fn plan(
        &mut self,
        audience: &mut Audience,
        gateway: usize,
        receiver: &RegionSubscriptionReceiver,
        take: Take,
    ) -> Result<()> {
        let Self { links, to_add, to_remove, .. } = self;
        memory::reserve_total(links, gateway + 1)?;
        links.resize_with(links.len().max(gateway + 1), Link::default);
        let link = &mut links[gateway];
        to_add.clear();
        to_remove.clear();
        match (take, link.versions_behind(receiver)) {
            (Take::CurrentSet, _) => append(to_add, receiver.regions())?,
            (Take::CommittedSet, _) => append(to_add, receiver.committed())?,
            (Take::Difference, Some(0)) => {}
            (Take::LastCommit, _) | (Take::Difference, Some(1)) => {
                append(to_add, receiver.added().iter().copied())?;
                append(to_remove, receiver.removed().iter().copied())?;
            }
            (Take::Difference, _) => {
                let taken = &link.regions;
                append(to_add, receiver.committed().filter(|region| !taken.contains(region)))?;
                append(to_remove, taken.iter().copied().filter(|&r| !receiver.has_committed(r)))?;
            }
        }
        link.regions.reserve(to_add.len())?;
        audience.of_region.reserve(to_add.len())
    }

    /// Carries out the last plan, which had the same arguments.
    pub(super) fn apply(
        &mut self,
        audience: &mut Audience,
        gateway: usize,
        receiver: &RegionSubscriptionReceiver,
        take: Take,
    ) {
        let (link, bit) = (&mut self.links[gateway], GatewayMask::of(gateway as i32));
        self.region_count -= link.regions.len();
        for &region in &self.to_remove {
            link.regions.swap_remove(&region);
            audience.of_region.set(region.0, audience.of_region(region) & !bit);
        }
        for &region in &self.to_add {
            link.regions.insert(region);
            audience.of_region.set(region.0, audience.of_region(region) | bit);
        }
        self.region_count += link.regions.len();
        audience.linked |= bit;

        let is_up_to_date = match take {
            Take::CurrentSet if receiver.is_staging() => false,
            Take::CurrentSet | Take::CommittedSet => link.regions.len() == self.to_add.len(),
            Take::LastCommit => link.versions_behind(receiver).is_some_and(|behind| behind <= 1),
            Take::Difference => true,
        };
        link.version = is_up_to_date.then(|| receiver.version());
        link.interest = Some(Arc::clone(receiver.interest()));
    }

    /// The gateway's subscriptions stay.
    pub(super) fn drop_receiver(&mut self, gateway: i32) {
        if let Some(link) = self.links.get_mut(gateway as usize) {
            link.interest = None;
        }
    }

    pub(super) fn remove(&mut self, gateway: i32) {
        if let Some(link) = self.links.get_mut(gateway as usize) {
            self.region_count -= link.regions.len();
            link.regions.clear();
            link.interest = None;
        }
    }

    pub(super) fn clear(&mut self) {
        (0..self.links.len() as i32).for_each(|gateway| self.remove(gateway));
    }

    pub(super) fn shrink(&mut self) {
        self.links.iter_mut().for_each(|link| link.regions.shrink());
        (self.to_add, self.to_remove) = Default::default();
    }

    /// The gateways whose receiver passes the test.
    pub(super) fn gateways_that(&self, test: impl Fn(&Interest) -> bool) -> GatewayMask {
        let mut mask = GatewayMask::NONE;
        for (gateway, link) in (0..).zip(&self.links) {
            if let Some(interest) = &link.interest
                && test(&interest.read().unwrap_or_else(PoisonError::into_inner))
            {
                mask |= GatewayMask::of(gateway);
            }
        }
        mask
    }
}

fn append(list: &mut Vec<RegionKey>, mut regions: impl Iterator<Item = RegionKey>) -> Result<()> {
    regions.try_for_each(|region| memory::push(list, region))
}
