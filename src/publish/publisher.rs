//! The publisher: its gateways, their subscriptions, and the memory of its batches.

use std::fmt;

use super::audience::Audience;
use super::diff::Diff;
use super::links::{Links, Take};
use super::moves::MoveScratch;
use super::receiver::Interest;
use super::{EntityMask, GatewayMask, Groups, Publication, Rebucket, RegionSubscriptionReceiver};
use crate::index::InterestIndex;
use crate::region::{InterestGrid, RegionKey, Salt};
use crate::storage::{Pace, ShrinkPolicy};
use crate::system::with_default_floats;
use crate::{EntityId, Error, Result};

/// Knows which gateways want each region. It does not record what a gateway has been sent.
///
/// Gateways are numbered from 0 to 63. A call does nothing for -1, which hosts pass for a gateway
/// that has no bit. The calls that publish refuse any other number; the rest ignore it, as Nebula's do.
pub struct RegionPublisher {
    pub(super) audience: Audience,
    pub(super) links: Links,
    pub(super) groups: Groups,
    pub(super) publication: Publication,
    pub(super) move_scratch: MoveScratch,
    pub(super) diff: Diff,
    shrink_policy: ShrinkPolicy,
}

impl RegionPublisher {
    /// A publisher with no gateways.
    pub fn new() -> Self {
        Self {
            audience: Audience::default(),
            links: Links::default(),
            groups: Groups::default(),
            publication: Publication::default(),
            move_scratch: MoveScratch::default(),
            diff: Diff::default(),
            shrink_policy: ShrinkPolicy::default(),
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
        self.link(gateway, receiver, Take::CurrentSet)
    }

    /// Links a gateway to a receiver, and applies the receiver's last commit to its subscriptions.
    ///
    /// Like Nebula's, it must follow every commit. [`Self::apply_changes_and_publish`] need not.
    pub fn apply_changes(
        &mut self,
        gateway: i32,
        receiver: &RegionSubscriptionReceiver,
    ) -> Result<()> {
        self.link(gateway, Some(receiver), Take::LastCommit)
    }

    /// Unlinks a gateway and clears its bit everywhere, so that its next holder inherits nothing.
    pub fn remove_gateway(&mut self, gateway: i32) {
        self.unlink(gateway);
        self.give_back_memory(0, Pace::Tick);
    }

    /// Sets a gateway's bit in a region's mask. Calls are not counted, and need no link.
    pub fn subscribe(&mut self, gateway: i32, region: RegionKey) -> Result<()> {
        self.audience.subscribe(gateway, region).map(|()| self.give_back_memory(0, Pace::Change))
    }

    /// Clears a gateway's bit in a region's mask.
    pub fn unsubscribe(&mut self, gateway: i32, region: RegionKey) {
        self.audience.unsubscribe(gateway, region);
        self.give_back_memory(0, Pace::Change);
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
        with_default_floats(|| {
            grid.check()?;
            grid.check_position("position", position)?;
            if radius.is_nan() || radius < 0.0 {
                return Err(Error::invalid("radius", "must not be negative or NaN"));
            }
            let is_near =
                |interest: &Interest| interest.foci.has_any_within(grid, salt, position, radius);
            Ok(self.links.gateways_that(is_near))
        })
    }

    /// The gateways whose receiver names this entity.
    pub fn explicit_mask(&self, id: EntityId) -> GatewayMask {
        self.links.gateways_that(|interest| interest.entities.contains(&id))
    }

    /// One of the masks stored for an entity.
    pub fn entity_mask(&self, id: EntityId, which: EntityMask) -> GatewayMask {
        self.audience.stored_masks(id)[which as usize]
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
        if self.entity_mask(id, which) != mask {
            self.audience.set_entity_mask(id, which, mask)?;
            self.diff.tree_masks.forget_counts();
        }
        self.give_back_memory(0, Pace::Change);
        Ok(())
    }

    /// Goes back to the state of a new publisher. Receivers are untouched.
    pub fn clear(&mut self) {
        self.audience.clear();
        self.links.clear();
        self.diff.tree_masks.forget_counts();
        self.groups.clear();
        self.publication.clear();
        self.give_back_memory(0, Pace::Tick);
    }

    /// The regions that some gateway wants, in an order that must not reach a result.
    pub(crate) fn wanted_regions(&self) -> impl Iterator<Item = RegionKey> {
        self.audience.of_region.iter().map(|(region, _)| RegionKey(region))
    }

    /// Notes that a batch is about to reserve lists of `rows`, and returns how much room it takes.
    pub(super) fn expect_batch<T: Copy>(&mut self, rows: usize, index: &InterestIndex<T>) -> usize {
        // Its notes take a bit for each of the index's cells, and a number for each node.
        let capacity = rows + (index.cells_with(0) + index.forest().slot_count()) / 16;
        self.shrink_policy.rise_to(self.stored() + capacity);
        capacity
    }

    /// Ends a call that took `capacity` for its lists. No batch may be half done, since its lists shrink.
    #[inline]
    pub(super) fn give_back_memory(&mut self, capacity: usize, pace: Pace) {
        if self.shrink_policy.is_due(self.stored() + capacity, pace) {
            self.audience.shrink();
            self.links.shrink();
            self.groups.shrink();
            self.publication.shrink();
            (self.move_scratch, self.diff) = Default::default();
            self.shrink_policy.release_pages();
        }
    }

    /// Plans what to take from a receiver, and returns it unless the gateway has no bit.
    pub(super) fn plan_link<'a>(
        &mut self,
        gateway: i32,
        receiver: Option<&'a RegionSubscriptionReceiver>,
        take: Take,
    ) -> Result<Option<&'a RegionSubscriptionReceiver>> {
        let has_bit = !GatewayMask::of(gateway).is_empty();
        let Some(receiver) = receiver.filter(|_| has_bit) else { return Ok(None) };
        let planned = self.links.plan(&mut self.audience, gateway as usize, receiver, take);
        self.shrink_policy.rise_to(self.stored() + self.links.planned().count());
        planned.map(|()| Some(receiver))
    }

    /// `receiver` is what [`Self::plan_link`] returned.
    pub(super) fn apply_link(
        &mut self,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
        take: Take,
    ) {
        match receiver {
            Some(receiver) => {
                self.links.apply(&mut self.audience, gateway as usize, receiver, take)
            }
            None => self.link_without_receiver(gateway),
        }
    }

    pub(super) fn link_without_receiver(&mut self, gateway: i32) {
        self.links.drop_receiver(gateway);
        self.audience.linked |= GatewayMask::of(gateway);
    }

    pub(super) fn unlink(&mut self, gateway: i32) {
        if !GatewayMask::of(gateway).is_empty() {
            self.links.remove(gateway);
            self.audience.keep_only(!GatewayMask::of(gateway));
            self.diff.tree_masks.forget_counts();
        }
    }

    fn link(
        &mut self,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
        take: Take,
    ) -> Result<()> {
        let receiver = self.plan_link(gateway, receiver, take)?;
        self.apply_link(gateway, receiver, take);
        self.give_back_memory(0, Pace::Tick);
        Ok(())
    }

    /// How many masks and subscriptions are kept between calls.
    #[inline]
    fn stored(&self) -> usize {
        self.audience.len() + self.links.region_count()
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
