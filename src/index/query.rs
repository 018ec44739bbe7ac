//! Questions about one item, and about what it carries.

use std::iter;

use super::{Entry, InterestIndex, LinkStamp, Placement};
use crate::forest::Forest;
use crate::storage::Slot;
use crate::{EntityId, Result, memory};

impl<T: Copy> InterestIndex<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the item is present.
    pub fn contains(&self, id: EntityId) -> bool {
        self.slot_of(id).is_some()
    }

    /// An item's value.
    pub fn value(&self, id: EntityId) -> Option<T> {
        self.slot_of(id).map(|slot| self.entry(slot).value)
    }

    /// Where an item sits: at its root's own placement.
    pub fn placement(&self, id: EntityId) -> Option<Placement> {
        self.slot_of(id).map(|slot| self.placement_of(slot))
    }

    /// The placement that an item asked for.
    pub fn own_placement(&self, id: EntityId) -> Option<Placement> {
        self.slot_of(id).map(|slot| self.items.get(slot).own_placement())
    }

    /// An item's link, pending or not.
    pub fn carrier_of(&self, id: EntityId) -> Option<EntityId> {
        let slot = self.slot_of(id)?;
        self.forest
            .carrier(slot)
            .map(|carrier| self.id_of(carrier))
            .or_else(|| self.pending.carrier_of(slot))
    }

    /// The outermost present carrier of an item. Without one, and for an absent id, it is `id`.
    pub fn root_of(&self, id: EntityId) -> EntityId {
        self.slot_of(id).map_or(id, |slot| self.id_of(self.forest.root(slot)))
    }

    /// How many present carriers are above an item. The cost is that number.
    pub fn depth_of(&self, id: EntityId) -> usize {
        iter::successors(self.slot_of(id), |&slot| self.forest.carrier(slot)).skip(1).count()
    }

    /// Whether any item links to this id, which may be absent.
    pub fn has_carried(&self, id: EntityId) -> bool {
        match self.slot_of(id) {
            Some(slot) => self.forest.has_riders(slot),
            None => self.pending.count_waiting_for(id) > 0,
        }
    }

    /// Appends everything aboard an item, or waiting for an absent one, and returns how many.
    ///
    /// The order is breadth first, with each carrier's riders in the order in which they linked.
    pub fn collect_carried(&self, id: EntityId, into: &mut Vec<EntityId>) -> Result<usize> {
        let count = self.count_carried(id);
        memory::reserve(into, count)?;
        self.for_each_carried(id, |_, rider| into.push(rider))?;
        Ok(count)
    }

    /// How many ids [`Self::collect_carried`] would give.
    pub(crate) fn count_carried(&self, id: EntityId) -> usize {
        match self.slot_of(id) {
            Some(slot) => self.count_aboard(slot),
            None => self.waiting_for(id).map(|root| self.forest.tree_size(root) as usize).sum(),
        }
    }

    /// Visits what [`Self::collect_carried`] would give. It fails before the first visit or not at all.
    pub(crate) fn for_each_carried(
        &self,
        id: EntityId,
        visit: impl FnMut(Slot, EntityId),
    ) -> Result<()> {
        let mut queue = self.walk_queue.lock();
        queue.clear();
        memory::reserve(&mut queue, self.count_carried(id) + 1)?;
        self.walk_carried(id, &mut queue, visit);
        Ok(())
    }

    /// [`Self::for_each_carried`], with an empty queue that the caller has reserved.
    pub(crate) fn walk_carried(
        &self,
        id: EntityId,
        queue: &mut Vec<Slot>,
        mut visit: impl FnMut(Slot, EntityId),
    ) {
        queue.extend(self.slot_of(id));
        for root in self.waiting_for(id) {
            visit(root, self.id_of(root));
            queue.push(root);
        }
        self.forest.breadth_first(queue, |slot, entry| visit(slot, entry.id));
    }

    #[inline]
    pub(crate) fn count_aboard(&self, slot: Slot) -> usize {
        match self.forest.carrier(slot) {
            None => self.forest.tree_size(slot) as usize - 1,
            Some(_) => self.forest.descendants(slot).count(),
        }
    }

    /// The roots with a pending link to `carrier`, in the order in which they linked.
    pub(crate) fn waiting_for(&self, carrier: EntityId) -> impl Iterator<Item = Slot> {
        self.pending.waiting_for(carrier)
    }

    /// How many items have a present carrier.
    pub(crate) fn rider_count(&self) -> usize {
        self.len() - self.buckets.root_count()
    }

    #[inline]
    pub(crate) fn slot_of(&self, id: EntityId) -> Option<Slot> {
        self.items.slot_of(id)
    }

    #[inline]
    pub(crate) fn id_of(&self, slot: Slot) -> EntityId {
        self.entry(slot).id
    }

    #[inline]
    pub(crate) fn placement_of(&self, slot: Slot) -> Placement {
        let item = self.items.get(slot);
        let root =
            if item.seat().is_some() { item } else { self.items.get(self.forest.root(slot)) };
        root.own_placement()
    }

    #[inline]
    pub(crate) fn forest(&self) -> &Forest<Entry<T>> {
        &self.forest
    }

    #[inline]
    pub(crate) fn stamp(&self) -> LinkStamp {
        self.stamp
    }

    #[inline]
    fn entry(&self, slot: Slot) -> &Entry<T> {
        match self.items.get(slot).seat() {
            Some(seat) => self.buckets.rows.payload(seat.row),
            None => self.forest.payload(slot),
        }
    }
}
