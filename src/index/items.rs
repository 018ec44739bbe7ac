//! From an id to its slot, and what the index knows about each slot.

use std::hash::{Hash, Hasher};

use super::Placement;
use super::buckets::{BucketId, Seat};
use crate::memory::HashMap;
use crate::region::RegionKey;
use crate::simd::prefetch;
use crate::storage::{NONE, Recyclable, Row, Slab, Slot};
use crate::{EntityId, Result};

/// An id aligned to four bytes, which makes a table entry 12 bytes instead of 16.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed(4))]
struct PackedId(u64);

impl Hash for PackedId {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0);
    }
}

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
    slots: HashMap<PackedId, Slot>,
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
        Ok(self.slots.try_reserve(count)?)
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.items.clear();
    }

    #[inline]
    pub(super) fn slot_of(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(&PackedId(id.0)).copied()
    }

    /// Gives a new id a slot, which the caller then seats.
    #[inline]
    pub(super) fn insert(&mut self, id: EntityId, own: Placement) -> Slot {
        let slot = self.items.insert(Item::rider(own));
        self.slots.insert(PackedId(id.0), slot);
        slot
    }

    #[inline]
    pub(super) fn remove(&mut self, id: EntityId, slot: Slot) {
        self.slots.remove(&PackedId(id.0));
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

    #[inline]
    pub(super) fn prefetch(&self, slot: Slot) {
        prefetch(&self.items[slot]);
    }
}
