//! From an id to its slot, and what the index knows about each slot.

use super::Placement;
use super::buckets::{BucketId, Seat};
use crate::region::RegionKey;
use crate::simd::prefetch;
use crate::storage::{FlatMap, Hashed, NONE, Recyclable, Row, Slab, Slot};
use crate::{EntityId, Result};

/// An item's own placement and, for a root, its seat.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    own_region: RegionKey,
    /// For a root, its bucket. For a rider it tells only the kind of its own placement.
    bucket: BucketId,
    /// `NONE` for a rider.
    row: Row,
}

impl Item {
    #[inline]
    pub(super) fn root(own: Placement, seat: Seat) -> Self {
        Self { own_region: own.region().unwrap_or_default(), bucket: seat.bucket, row: seat.row }
    }

    #[inline]
    pub(super) fn rider(own: Placement) -> Self {
        Self::root(own, Seat { bucket: BucketId::of_kind(own), row: NONE })
    }

    #[inline]
    pub(super) fn own_placement(self) -> Placement {
        self.bucket.placement(self.own_region)
    }

    /// Where its entry is, if it is a root.
    #[inline]
    pub(super) fn seat(self) -> Option<Seat> {
        (self.row != NONE).then_some(Seat { bucket: self.bucket, row: self.row })
    }
}

impl Recyclable for Item {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.row
    }
}

#[derive(Default)]
pub(super) struct Items {
    slots: FlatMap<Slot>,
    items: Slab<Item>,
}

impl Items {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(super) fn reserve(&mut self, count: usize) -> Result<()> {
        self.items.reserve(count)?;
        self.slots.reserve(count)
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.items.clear();
    }

    #[inline]
    pub(super) fn slot_of(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(id.0)
    }

    #[inline(always)]
    pub(super) fn slot_of_hashed(&self, id: Hashed) -> Option<Slot> {
        self.slots.get_hashed(id)
    }

    /// Gives a new id a slot, which the caller then seats.
    #[inline(always)]
    pub(super) fn insert(&mut self, id: Hashed, own: Placement) -> Slot {
        let slot = self.items.insert(Item::rider(own));
        self.slots.set_hashed(id, slot);
        slot
    }

    #[inline]
    pub(super) fn remove(&mut self, id: EntityId, slot: Slot) {
        self.slots.remove(id.0);
        self.items.remove(slot);
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Item {
        self.items[slot]
    }

    #[inline]
    pub(super) fn set(&mut self, slot: Slot, item: Item) {
        self.items[slot] = item;
    }

    #[inline]
    pub(super) fn set_row(&mut self, slot: Slot, row: Row) {
        self.items[slot].row = row;
    }

    #[inline(always)]
    pub(super) fn prefetch_id(&self, id: EntityId) -> Hashed {
        self.slots.prefetch(id.0)
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: Slot) {
        prefetch(&self.items[slot]);
    }
}
