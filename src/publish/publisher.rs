//! Which gateways want each region and each entity.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use super::changes::ChangeScratch;
use super::moves::MoveScratch;
use super::receiver::{SharedWants, Wants};
use super::{
    EntityMask, GatewayMask, Groups, MAX_GATEWAYS, Publication, Rebucket,
    RegionSubscriptionReceiver,
};
use crate::index::Placement;
use crate::memory::HashMap;
use crate::region::{InterestGrid, RegionKey, Salt};
use crate::storage::{FlatMap, Spare};
use crate::{EntityId, Error, Result};

impl Spare for GatewayMask {
    const UNUSED: Self = Self::NONE;
}

/// An entity's stored masks, indexed by [`EntityMask`].
type StoredMasks = [GatewayMask; 3];

/// All that decides an entity's mask, besides where it sits.
#[derive(Default)]
pub(super) struct Audience {
    linked: GatewayMask,
    /// Neither map keeps an entry that is all zeros.
    of_region: FlatMap<GatewayMask>,
    of_entity: HashMap<EntityId, StoredMasks>,
}

impl Audience {
    #[inline]
    pub(super) fn of_region(&self, region: RegionKey) -> GatewayMask {
        self.of_region.get(region.0).unwrap_or_default()
    }

    #[inline]
    pub(super) fn prefetch(&self, region: RegionKey) {
        self.of_region.prefetch(region.0);
    }

    #[inline]
    pub(super) fn rebucket(&self, from: RegionKey, to: RegionKey) -> Rebucket {
        Rebucket::between(self.of_region(from), self.of_region(to), GatewayMask::NONE)
    }

    #[inline]
    pub(super) fn has_entity_masks(&self) -> bool {
        !self.of_entity.is_empty()
    }

    /// The gateways that hold whatever sits at `placement`.
    #[inline]
    pub(super) fn of_place(&self, placement: Placement) -> GatewayMask {
        match placement {
            Placement::Region(region) => self.of_region(region),
            Placement::Wide => GatewayMask::NONE,
            Placement::Global => self.linked,
        }
    }

    /// The gateways that hold an entity for its own sake while it sits at `placement`.
    #[inline]
    pub(super) fn of_entity(&self, id: EntityId, placement: Placement) -> GatewayMask {
        let Some(&[sticky, wide, reach]) = self.of_entity.get(&id) else {
            return GatewayMask::NONE;
        };
        match placement {
            Placement::Region(_) => sticky | reach,
            Placement::Wide => sticky | wide,
            Placement::Global => sticky,
        }
    }

    /// Everyone who holds an entity that sits at `placement`.
    #[inline]
    pub(super) fn holders(&self, id: EntityId, placement: Placement) -> GatewayMask {
        self.of_place(placement) | self.of_entity(id, placement)
    }
}

/// Knows which gateways want each region. It does not record what a gateway has been sent.
///
/// A `gateway` outside 0 to 63 is no error: the call does nothing, since hosts pass -1 for a
/// gateway that has no bit.
pub struct RegionPublisher {
    pub(super) audience: Audience,
    /// Shared with the receivers, so that it is current, and outlives them.
    wants: [Option<SharedWants>; MAX_GATEWAYS],
    pub(super) groups: Groups,
    pub(super) publication: Publication,
    pub(super) move_scratch: MoveScratch,
    pub(super) change_scratch: ChangeScratch,
}

impl RegionPublisher {
    /// A publisher with no gateways.
    pub fn new() -> Self {
        Self {
            audience: Audience::default(),
            wants: [const { None }; _],
            groups: Groups::default(),
            publication: Publication::default(),
            move_scratch: MoveScratch::default(),
            change_scratch: ChangeScratch::default(),
        }
    }

    /// The linked gateways: the audience of a global entity.
    pub fn linked_mask(&self) -> GatewayMask {
        self.audience.linked
    }

    /// How many regions some gateway wants.
    pub fn subscribed_regions(&self) -> usize {
        self.audience.of_region.len()
    }

    /// Links a gateway, with or without a receiver, and subscribes it to the receiver's regions.
    ///
    /// Earlier subscriptions stay.
    pub fn add_gateway(
        &mut self,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
    ) -> Result<()> {
        self.link(
            gateway,
            receiver,
            &[],
            receiver.into_iter().flat_map(|receiver| receiver.regions()),
        )
    }

    /// Links a gateway to a receiver, and applies the receiver's last commit to its subscriptions.
    pub fn apply_changes(
        &mut self,
        gateway: i32,
        receiver: &RegionSubscriptionReceiver,
    ) -> Result<()> {
        self.link(gateway, Some(receiver), receiver.removed(), receiver.added().iter().copied())
    }

    /// Unlinks a gateway and clears its bit everywhere, so that its next holder inherits nothing.
    pub fn remove_gateway(&mut self, gateway: i32) {
        let Some(wants) = self.wants.get_mut(gateway as usize) else { return };
        *wants = None;
        let others = !GatewayMask::of(gateway);
        self.audience.linked &= others;
        self.audience.of_region.change_all(|mask| mask & others);
        self.audience.of_entity.retain(|_, masks| {
            *masks = masks.map(|mask| mask & others);
            *masks != StoredMasks::default()
        });
    }

    /// Sets a gateway's bit in a region's mask. Calls are not counted, and need no link.
    pub fn subscribe(&mut self, gateway: i32, region: RegionKey) -> Result<()> {
        self.audience.of_region.reserve(1)?;
        self.audience.of_region.set(region.0, self.mask_of(region) | GatewayMask::of(gateway));
        Ok(())
    }

    /// Clears a gateway's bit in a region's mask.
    pub fn unsubscribe(&mut self, gateway: i32, region: RegionKey) {
        self.audience.of_region.set(region.0, self.mask_of(region) & !GatewayMask::of(gateway));
    }

    /// The gateways that want a region.
    #[inline]
    pub fn mask_of(&self, region: RegionKey) -> GatewayMask {
        self.audience.of_region(region)
    }

    /// Who gains and who loses an entity that goes from one region to another.
    pub fn rebucket(&self, from: RegionKey, to: RegionKey) -> Rebucket {
        self.audience.rebucket(from, to)
    }

    /// The gateways whose receiver has a focus region within `radius` of `position`.
    ///
    /// A focus of another scope unsalts to an arbitrary region, which is almost surely far away.
    pub fn wide_mask(
        &self,
        grid: &InterestGrid,
        salt: Salt,
        position: [f64; 3],
        radius: f64,
    ) -> Result<GatewayMask> {
        grid.check()?;
        grid.check_position("position", position)?;
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::invalid("radius", "must not be negative or NaN"));
        }
        let in_reach = |focus: &RegionKey| {
            grid.sqr_distance(focus.unsalted(salt), position) <= radius * radius
        };
        Ok(self.gateways_that(|wants| wants.foci.iter().any(in_reach)))
    }

    /// The gateways whose receiver names this entity.
    pub fn explicit_mask(&self, id: EntityId) -> GatewayMask {
        self.gateways_that(|wants| wants.entities.contains(&id))
    }

    /// One of the masks stored for an entity.
    pub fn entity_mask(&self, id: EntityId, which: EntityMask) -> GatewayMask {
        self.audience.of_entity.get(&id).map_or(GatewayMask::NONE, |masks| masks[which as usize])
    }

    /// Stores a mask for an entity, which need not be in any index, and publishes nothing.
    ///
    /// It stays until it is set to none, or the entity's removal is published.
    pub fn set_entity_mask(
        &mut self,
        id: EntityId,
        which: EntityMask,
        mask: GatewayMask,
    ) -> Result<()> {
        self.audience.of_entity.try_reserve(1)?;
        let mut masks = match self.audience.of_entity.entry(id) {
            Entry::Vacant(_) if mask.is_empty() => return Ok(()),
            Entry::Vacant(vacant) => vacant.insert_entry(StoredMasks::default()),
            Entry::Occupied(occupied) => occupied,
        };
        masks.get_mut()[which as usize] = mask;
        if *masks.get() == StoredMasks::default() {
            masks.remove();
        }
        Ok(())
    }

    /// Goes back to the state of a new publisher. Receivers are untouched.
    pub fn clear(&mut self) {
        self.audience.linked = GatewayMask::NONE;
        self.audience.of_region.clear();
        self.audience.of_entity.clear();
        self.wants.fill(None);
        self.groups.clear();
        self.publication.clear();
    }

    /// The regions that some gateway wants, in an order that must not reach a result.
    pub(crate) fn wanted_regions(&self) -> impl Iterator<Item = RegionKey> {
        self.audience.of_region.keys().map(RegionKey)
    }

    pub(super) fn drop_entity_masks(&mut self, id: EntityId) {
        self.audience.of_entity.remove(&id);
    }

    fn link(
        &mut self,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
        removed: &[RegionKey],
        mut added: impl Iterator<Item = RegionKey> + Clone,
    ) -> Result<()> {
        let Some(wants) = self.wants.get_mut(gateway as usize) else { return Ok(()) };
        self.audience.of_region.reserve(added.clone().count() + 1)?;
        *wants = receiver.map(RegionSubscriptionReceiver::share_wants);
        self.audience.linked |= GatewayMask::of(gateway);
        removed.iter().for_each(|&region| self.unsubscribe(gateway, region));
        added.try_for_each(|region| self.subscribe(gateway, region))
    }

    fn gateways_that(&self, want_it: impl Fn(&Wants) -> bool) -> GatewayMask {
        let wants_it = |&gateway: &i32| {
            let wants = self.wants[gateway as usize].as_deref().map(RwLock::read);
            wants.is_some_and(|wants| want_it(&wants.unwrap_or_else(PoisonError::into_inner)))
        };
        let gateways = self.linked_mask().gateways().filter(wants_it);
        gateways.fold(GatewayMask::NONE, |mask, gateway| mask | GatewayMask::of(gateway))
    }
}

impl Default for RegionPublisher {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RegionPublisher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("RegionPublisher");
        fields.field("linked_mask", &self.linked_mask());
        fields.field("subscribed_regions", &self.subscribed_regions()).finish_non_exhaustive()
    }
}
