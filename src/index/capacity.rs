//! How much memory each change may need, and giving it back after a spike.
//!
//! A batch sets aside the most that all its rows can need, so that none of their own reservations
//! can fail. What the rows do not use is address space that is never touched.

use super::{Bucket, Entry, InterestIndex, Item, ItemCell, NodeId, Placement};
use crate::region::RegionKey;
use crate::storage::{MAX_SLOTS, Pace, TOO_MANY_SLOTS};
use crate::{EntityId, Result};

/// A batch of adds that may grow the index by over a quarter, and has this many rows, counts its
/// regions. Room for a region in each row would be more than the whole index takes.
const FEWEST_ROWS_COUNTED: usize = 1024;

#[inline(always)]
pub(super) fn check_item_count(items: usize) -> Result<()> {
    if items > MAX_SLOTS { Err(TOO_MANY_SLOTS) } else { Ok(()) }
}

impl<T: Copy> InterestIndex<T> {
    /// Makes room for `roots` roots in at most `buckets` different buckets.
    #[inline(always)]
    pub(super) fn reserve_roots(&mut self, roots: usize, buckets: usize) -> Result<()> {
        self.rows.reserve(roots, buckets)?;
        self.buckets.reserve(buckets)
    }

    /// Makes room for a rider to become a root.
    #[inline(always)]
    pub(super) fn reserve_getting_off(&mut self, item: Item) -> Result<()> {
        self.reserve_roots(1, 1)?;
        if item.own_node().is_some() { self.nodes.forest.reserve_cuts(1) } else { Ok(()) }
    }

    /// A link can open a node and link that, and relink the node of the rider.
    pub(super) fn reserve_nodes_for_links(&mut self, links: usize) -> Result<()> {
        self.nodes.reserve(links, 2 * links)
    }

    /// Makes room for the entries of `items` new items in `buckets` buckets, and for the `waiting`
    /// items that then board them.
    pub(super) fn reserve_arrivals(
        &mut self,
        items: usize,
        buckets: usize,
        waiting: usize,
    ) -> Result<()> {
        let nodes = items.min(waiting);
        self.rows.reserve(items + waiting, buckets + nodes)?;
        self.nodes.reserve(nodes, waiting)
    }

    /// Makes room for all riders of a node to get off.
    pub(super) fn reserve_unloading(&mut self, carrier: ItemCell, node: NodeId) -> Result<()> {
        let riders = self.count_in_node(node);
        self.nodes.forest.reserve_cuts(self.nodes.forest.rider_count(node))?;
        // In a region, riders stay there or go to one of the two lists. Elsewhere they scatter.
        let is_in_region = self.placement_at(carrier).region().is_some();
        self.reserve_roots(riders, if is_in_region { riders.min(3) } else { riders })
    }

    pub(super) fn reserve_adds(&mut self, ids: &[EntityId], regions: &[RegionKey]) -> Result<()> {
        let rows = ids.len();
        check_item_count(self.len() + rows)?;
        self.shrink_policy.rise_to(self.len() + rows);
        self.items.set_aside(rows)?;
        // Rows beyond those that must be new may all be updates.
        self.items.reserve(rows.saturating_sub(self.len()))?;
        let buckets = if rows >= FEWEST_ROWS_COUNTED.max(self.len() / 4) {
            self.buckets.reserve_for(regions)? + self.region_count()
        } else {
            self.buckets.set_aside(rows).map(|()| rows)?
        };
        let waiting = match self.pending.is_empty() {
            true => 0,
            false => self.count_within_len(ids, |id| self.pending.count_waiting_for(id)),
        };
        // The last row reserves for two lists, whatever those before it took.
        self.reserve_arrivals(rows, buckets + 2, waiting)
    }

    pub(super) fn reserve_links(&mut self, rows: usize) -> Result<()> {
        // There is never more of anything than there are items, whatever the rows repeat.
        let most = rows.min(self.len() + 1);
        self.set_aside_roots(most)?;
        self.reserve_nodes_for_links(most)?;
        self.pending.set_aside(most)
    }

    pub(super) fn reserve_removals(&mut self, ids: &[EntityId]) -> Result<()> {
        if self.rider_count == 0 {
            return Ok(());
        }
        let riders = self.count_within_len(ids, |id| {
            self.node_of(id).map_or(0, |node| self.count_in_node(node))
        });
        self.set_aside_roots(riders)?;
        self.nodes.forest.reserve_cuts(riders.min(self.nodes.len()))
    }

    /// Counts a call that has changed the index, which is the only time that buckets may be reordered.
    #[inline(always)]
    pub(super) fn give_back_memory(&mut self, pace: Pace) {
        if self.shrink_policy.is_due(self.len(), pace) {
            self.shrink();
            self.shrink_policy.release_pages();
        }
    }

    fn set_aside_roots(&mut self, roots: usize) -> Result<()> {
        self.rows.reserve(roots, roots)?;
        self.buckets.set_aside(roots)
    }

    /// A sum of riders over `ids`, which must not count one many times because an id is repeated.
    fn count_within_len(&self, ids: &[EntityId], riders_of: impl Fn(EntityId) -> usize) -> usize {
        ids.iter().fold(0, |count, &id| (count + riders_of(id)).min(self.len()))
    }

    /// Moves to a new index, if there is memory for one. Rows cannot move, so nothing less would do.
    #[cold]
    fn shrink(&mut self) {
        if let Ok(smaller) = self.copy() {
            *self = Self { shrink_policy: self.shrink_policy.clone(), ..smaller };
        }
    }

    fn copy(&self) -> Result<Self> {
        let mut copy = Self::new();
        copy.items.reserve(self.len())?;
        let lists = [Placement::Wide, Placement::Global].map(|list| self.bucket(list));
        let buckets = self.regions().map(|(_, bucket)| bucket).chain(lists);
        // A bucket lists each carrier before its riders, and those in the order in which they linked.
        for Entry { id, value } in buckets.flat_map(Bucket::iter) {
            let item = self.item(self.cell_of_listed(id));
            copy.add(id, item.own_placement(), value)?;
            if let Some(node) = self.nodes.ridden_by(item) {
                copy.set_carrier(id, self.nodes[node].carrier)?;
            }
        }
        for carrier in self.pending.carriers() {
            for id in self.pending.waiting_for(carrier) {
                copy.set_carrier(id, carrier)?;
            }
        }
        Ok(copy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    /// A full index takes 20 GB, so this asks the check that every add goes through.
    #[test]
    fn an_index_takes_2_to_the_28_items_and_no_more() {
        assert_eq!(check_item_count(1 << 28), Ok(()));
        assert_eq!(check_item_count((1 << 28) + 1).unwrap_err().kind(), ErrorKind::Limit);
    }
}
