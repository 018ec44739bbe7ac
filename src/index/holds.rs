//! A record for each item that carries others. Most items carry nothing, and cost nothing here.

use std::iter;
use std::ops::{Index, IndexMut};

use super::Placement;
use super::items::Item;
use crate::forest::Forest;
use crate::simd::prefetch;
use crate::storage::{List, Recyclable, Slab, Slot};
use crate::{EntityId, Result};

pub(crate) type HoldId = Slot;

/// What one item carries. It exists only while it has a rider.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub(super) carrier: EntityId,
    /// In the order in which they linked. Those that carry others are marked.
    pub(super) riders: List,
    pub(super) rider_count: u32,
    /// If the carrier is a root: how many items are aboard, at any depth.
    pub(super) load: u32,
    /// If the carrier is a root: its placement, which spares its riders a lookup of its id.
    pub(super) placement: Placement,
}

impl Recyclable for Hold {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.load
    }
}

#[derive(Default)]
pub(super) struct Holds {
    holds: Slab<Hold>,
    /// Which hold's carrier rides in which hold.
    pub(super) forest: Forest<()>,
}

impl Holds {
    pub(super) fn len(&self) -> usize {
        self.holds.len()
    }

    /// Makes room to open `holds` holds, and for `links` changes of the hold that a carrier rides in.
    pub(super) fn reserve(&mut self, holds: usize, links: usize) -> Result<()> {
        self.holds.reserve(holds)?;
        self.forest.reserve_slots((self.len() + holds).saturating_sub(self.forest.slot_count()))?;
        self.forest.reserve_links(links)
    }

    pub(super) fn clear(&mut self) {
        self.holds.clear();
        self.forest.clear();
    }

    /// Gives an empty hold to an item that has none.
    pub(super) fn open(&mut self, carrier: EntityId, item: Item) -> HoldId {
        let placement = item.own_placement();
        let empty = Hold { carrier, riders: List::EMPTY, rider_count: 0, load: 0, placement };
        let hold = self.holds.insert(empty);
        if hold as usize == self.forest.slot_count() {
            self.forest.push_slot();
        }
        if let Some(outer) = item.nearest_hold() {
            self.forest.link(hold, outer, ());
        }
        hold
    }

    /// Drops an empty hold, and returns the one that its carrier rides in.
    pub(super) fn close(&mut self, hold: HoldId) -> Option<HoldId> {
        let outer = self.forest.carrier(hold).inspect(|_| self.forest.cut(hold));
        self.holds.remove(hold);
        outer
    }

    #[inline(always)]
    pub(super) fn ridden_by(&self, item: Item) -> Option<HoldId> {
        item.own_hold().map_or(item.nearest_hold(), |own| self.forest.carrier(own))
    }

    /// The number of items in the tree of a root.
    #[inline(always)]
    pub(super) fn tree_size(&self, root: Item) -> u32 {
        root.own_hold().map_or(1, |hold| 1 + self[hold].load)
    }

    /// A hold and all the holds inside it, each before those inside that.
    #[inline]
    pub(super) fn with_inner(&self, hold: HoldId) -> impl Iterator<Item = HoldId> {
        iter::once(hold).chain(self.forest.descendants(hold).map(|(inner, ())| inner.slot()))
    }

    /// Counts what is aboard by a walk over the carriers, for a hold whose `load` is not kept.
    pub(super) fn weigh(&self, hold: HoldId) -> u32 {
        let inner = self.forest.descendants(hold).map(|(inner, ())| self[inner.slot()].rider_count);
        self[hold].rider_count + inner.sum::<u32>()
    }

    /// Makes a root of the carrier of `hold`, which its own carrier no longer counts as a rider.
    ///
    /// `root` still counts it in its load. Only the side with fewer carriers is weighed.
    pub(super) fn cut(&mut self, hold: HoldId, root: HoldId) {
        self.forest.cut(hold);
        self[hold].load = match self.forest.tree_size(hold) <= self.forest.tree_size(root) {
            true => self.weigh(hold),
            false => self[root].load - self.weigh(root) - 1,
        };
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hold: HoldId) {
        prefetch(&self[hold].placement);
        prefetch(&self[hold].rider_count);
        self.forest.prefetch(hold);
    }
}

impl Index<HoldId> for Holds {
    type Output = Hold;

    #[inline(always)]
    fn index(&self, hold: HoldId) -> &Hold {
        &self.holds[hold]
    }
}

impl IndexMut<HoldId> for Holds {
    #[inline(always)]
    fn index_mut(&mut self, hold: HoldId) -> &mut Hold {
        &mut self.holds[hold]
    }
}
