//! Which gateways hold what sits in each region, and each entity for its own sake.

use super::{EntityMask, GatewayMask, Rebucket};
use crate::index::{InterestIndex, NodeId, Placement};
use crate::region::RegionKey;
use crate::storage::{FlatMap, Sentinel, Shrink};
use crate::{EntityId, Result};

impl Sentinel for GatewayMask {
    const UNUSED: Self = Self::NONE;
}

/// An entity's stored masks, indexed by [`EntityMask`].
pub(super) type StoredMasks = [GatewayMask; 3];

impl Sentinel for StoredMasks {
    const UNUSED: Self = [GatewayMask::NONE; _];
}

/// All that decides an entity's mask, besides where it sits.
#[derive(Default)]
pub(super) struct Audience {
    pub(super) linked: GatewayMask,
    /// Neither map keeps an entry that is all zeros.
    pub(super) of_region: FlatMap<GatewayMask>,
    of_entity: FlatMap<StoredMasks>,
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
        self.of_entity.len() > 0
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
        Self::select(self.stored_masks(id), placement)
    }

    /// The same for all that is in a node, at any depth.
    pub(super) fn of_riders<T: Copy>(
        &self,
        index: &InterestIndex<T>,
        node: NodeId,
        placement: Placement,
    ) -> GatewayMask {
        let mut gateways = GatewayMask::NONE;
        index.for_each_aboard(node, |rider| gateways |= self.of_entity(rider, placement));
        gateways
    }

    /// The masks that count at `placement`.
    #[inline]
    pub(super) fn select([sticky, wide, reach]: StoredMasks, placement: Placement) -> GatewayMask {
        match placement {
            Placement::Region(_) => sticky | reach,
            Placement::Wide => sticky | wide,
            Placement::Global => sticky,
        }
    }

    #[inline]
    pub(super) fn stored_masks(&self, id: EntityId) -> StoredMasks {
        self.of_entity.get(id.0).unwrap_or_default()
    }

    /// How many regions and entities have a mask.
    pub(super) fn len(&self) -> usize {
        self.of_region.len() + self.of_entity.len()
    }

    pub(super) fn subscribe(&mut self, gateway: i32, region: RegionKey) -> Result<()> {
        self.of_region.reserve(1)?;
        self.of_region.set(region.0, self.of_region(region) | GatewayMask::of(gateway));
        Ok(())
    }

    pub(super) fn unsubscribe(&mut self, gateway: i32, region: RegionKey) {
        self.of_region.set(region.0, self.of_region(region) & !GatewayMask::of(gateway));
    }

    pub(super) fn set_entity_mask(
        &mut self,
        id: EntityId,
        which: EntityMask,
        mask: GatewayMask,
    ) -> Result<()> {
        self.of_entity.reserve(usize::from(!mask.is_empty()))?;
        let mut masks = self.stored_masks(id);
        masks[which as usize] = mask;
        self.of_entity.set(id.0, masks);
        Ok(())
    }

    pub(super) fn drop_entity_masks(&mut self, id: EntityId) {
        self.of_entity.remove(id.0);
    }

    /// Clears all other bits everywhere.
    pub(super) fn keep_only(&mut self, gateways: GatewayMask) {
        self.linked &= gateways;
        self.of_region.change_all(|mask| mask & gateways);
        self.of_entity.change_all(|masks| masks.map(|mask| mask & gateways));
    }

    pub(super) fn clear(&mut self) {
        self.linked = GatewayMask::NONE;
        self.of_region.clear();
        self.of_entity.clear();
    }

    pub(super) fn shrink(&mut self) {
        self.of_region.shrink();
        self.of_entity.shrink();
    }
}
