//! Adding, moving and removing one item.
//!
//! Each change first reserves all the memory it may need, so that it never stops half made.
//!
//! The `_row` forms are for a caller that keeps notes by cell or by node while it applies a batch.
//! They never give memory back, which renumbers both: the caller ends with `end_batch`.

use std::mem;

use super::buckets::Place;
use super::capacity::check_item_count;
use super::{Entry, InterestIndex, Item, ItemCell, NodeId, Placement};
use crate::region::RegionKey;
use crate::storage::{Hashed, Pace};
use crate::{EntityId, Error, ErrorKind, Result};

/// A root's move from one region to another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crossing {
    pub(crate) id: EntityId,
    pub(crate) cell: ItemCell,
    pub(crate) node: Option<NodeId>,
    pub(crate) from: RegionKey,
    pub(crate) to: RegionKey,
}

#[inline]
pub(crate) fn check_new_id(argument: &'static str, id: EntityId) -> Result<()> {
    if id == EntityId::NONE {
        return Err(Error::invalid(argument, "must not be 0, which means \"no entity\""));
    }
    Ok(())
}

impl<T: Copy> InterestIndex<T> {
    /// Inserts an item, or sets the value and own placement of one that is present.
    ///
    /// A present item keeps its link and its riders, and its old value is returned. A new one gains
    /// the riders that were waiting for it. Id 0 is refused.
    #[inline]
    pub fn add(&mut self, id: EntityId, placement: Placement, value: T) -> Result<Option<T>> {
        let old = self.add_row(id, placement, value)?;
        self.give_back_memory(Pace::Change);
        Ok(old)
    }

    /// Moves an item, with all that it carries, at a cost that ignores the load.
    ///
    /// Returns `false`, and changes nothing, if the item is absent, has a link, or is wide or global.
    #[inline]
    pub fn move_to(&mut self, id: EntityId, region: RegionKey) -> Result<bool> {
        // The item and its destination are loaded in step, so that their cache misses overlap.
        let hashed = self.items.prefetch(id.0);
        let to = self.load_destination(Placement::Region(region));
        let Ok((cell, from)) = self.check_movable("id", id, self.cell_of_hashed(hashed)) else {
            return Ok(false);
        };
        if from != region {
            self.rows.prefetch_row(self.item(cell).row);
            self.cross(cell, Placement::Region(from).into(), to)?;
        }
        self.give_back_memory(Pace::Change);
        Ok(true)
    }

    /// Replaces an item's value and returns the old one, or `None` if the item is absent.
    pub fn set_value(&mut self, id: EntityId, value: T) -> Option<T> {
        let item = self.items.get(id.0)?;
        Some(mem::replace(&mut self.rows.get_mut(item.row).value, value))
    }

    /// Removes an item and returns its value, or `None` if it is absent. Its riders get off.
    pub fn remove(&mut self, id: EntityId) -> Result<Option<T>> {
        Ok(self.remove_row(id)?.inspect(|_| self.give_back_memory(Pace::Change)))
    }

    /// Drops all items and links, and keeps the memory for reuse.
    pub fn clear(&mut self) {
        self.items.clear();
        self.rows.clear();
        self.buckets.clear();
        self.nodes.clear();
        self.rider_count = 0;
        self.pending.clear();
        self.stamp.advance();
        self.give_back_memory(Pace::Tick);
    }

    #[inline(always)]
    pub(crate) fn add_row(
        &mut self,
        id: EntityId,
        placement: Placement,
        value: T,
    ) -> Result<Option<T>> {
        check_new_id("id", id)?;
        let hashed = self.items.prefetch(id.0);
        self.add_to(hashed, Entry { id, value }, self.load_destination(placement))
    }

    /// Says why an item cannot move.
    pub(crate) fn move_row(&mut self, id: EntityId, region: RegionKey) -> Result<()> {
        let to = self.load_destination(Placement::Region(region));
        match self.check_movable("id", id, self.cell_of(id))? {
            (_, from) if from == region => Ok(()),
            (cell, from) => self.cross(cell, Placement::Region(from).into(), to),
        }
    }

    pub(crate) fn remove_row(&mut self, id: EntityId) -> Result<Option<T>> {
        let Some(cell) = self.cell_of(id) else { return Ok(None) };
        self.prefetch_item(self.item(cell));
        // The peak of a batch that adds and then removes comes before its end.
        self.shrink_policy.rise_to(self.len());
        self.remove_at(cell).map(Some)
    }

    #[inline(always)]
    pub(super) fn add_to(&mut self, id: Hashed, entry: Entry<T>, to: Place) -> Result<Option<T>> {
        self.reserve_roots(1, 1)?;
        self.items.reserve(1)?;
        let (cell, present) = self.items.find(id);
        if let Some(item) = present {
            return Ok(Some(self.update(cell, item, entry, to)));
        }
        check_item_count(self.len() + 1)?;
        let waiting = self.pending.count_waiting_for(entry.id);
        if waiting > 0 {
            self.reserve_arrivals(1, 1, waiting)?;
        }
        self.items.insert_at(cell, entry.id.0, Item::LONE);
        self.insert_root(cell, Item::LONE, entry, to);
        if waiting > 0 {
            self.board_waiting(cell);
        }
        Ok(None)
    }

    /// The cell and region of an item that may be moved.
    #[inline(always)]
    pub(super) fn check_movable(
        &self,
        argument: &'static str,
        id: EntityId,
        cell: Option<ItemCell>,
    ) -> Result<(ItemCell, RegionKey)> {
        let refuse = |kind, cause| Err(Error::new(kind, argument, cause).with_id(id.0));
        let Some(cell) = cell else { return refuse(ErrorKind::UnknownId, "is not in the index") };
        let item = self.item(cell);
        if item.rides() || self.pending.carrier_of(id).is_some() {
            return refuse(ErrorKind::Carried, "has a carrier, and moves only with it");
        }
        match item.own_placement().region() {
            Some(region) => Ok((cell, region)),
            None => refuse(ErrorKind::Invalid, "is wide or global, so it has no region"),
        }
    }

    /// Takes a root from its bucket to another.
    #[inline(always)]
    pub(super) fn cross(&mut self, cell: ItemCell, from: Place, to: Place) -> Result<()> {
        self.reserve_roots(1, 1)?;
        let item = self.item(cell);
        let entry = self.remove_root(item, from);
        self.insert_root(cell, item, entry, to);
        Ok(())
    }

    pub(super) fn remove_at(&mut self, cell: ItemCell) -> Result<T> {
        if let Some(node) = self.item(cell).own_node() {
            self.reserve_unloading(cell, node)?;
            self.unload(node);
        }
        self.stamp.advance();
        let entry = self.detach(self.item(cell));
        self.pending.unlink(entry.id);
        self.items.remove_at(cell);
        Ok(entry.value)
    }

    /// Lists an item that is listed nowhere as a root, and makes that place its own.
    #[inline(always)]
    pub(super) fn insert_root(&mut self, cell: ItemCell, item: Item, entry: Entry<T>, to: Place) {
        let (node, size) = (item.own_node(), self.nodes.tree_size(item));
        let mut root = item.with_own_placement(to.placement).with_nodes(node, None);
        root.row = self.buckets.change(
            to,
            #[inline(always)]
            |header| {
                header.population += size;
                self.rows.put(&mut header.roots, entry, node.is_some())
            },
        );
        if let Some(node) = node {
            self.nodes[node].placement = to.placement;
        }
        self.items.set_at(cell, root);
    }

    /// Takes a root out of its bucket. It is then listed nowhere.
    #[inline(always)]
    pub(super) fn remove_root(&mut self, item: Item, from: Place) -> Entry<T> {
        let size = self.nodes.tree_size(item);
        self.buckets.change(
            from,
            #[inline(always)]
            |header| {
                header.population -= size;
                self.rows.take(&mut header.roots, item.row)
            },
        )
    }

    /// Finds a bucket, and starts loading the rows among which its next root will sit.
    #[inline(always)]
    pub(super) fn load_destination(&self, placement: Placement) -> Place {
        let (place, header) = self.buckets.find(placement);
        self.rows.prefetch_last(header.roots);
        place
    }

    /// Starts loading what any change to an item touches first.
    #[inline(always)]
    pub(super) fn prefetch_item(&self, item: Item) {
        self.rows.prefetch_row(item.row);
        self.prefetch_surroundings(item);
    }

    /// Starts loading an item's nearest node and, for a root, the header of its bucket.
    #[inline(always)]
    pub(super) fn prefetch_surroundings(&self, item: Item) {
        if let Some(node) = item.nearest_node() {
            self.nodes.prefetch(node);
        }
        if let (false, Placement::Region(region)) = (item.rides(), item.own_placement()) {
            self.buckets.prefetch(region);
        }
    }

    #[inline(never)]
    fn update(&mut self, cell: ItemCell, item: Item, entry: Entry<T>, to: Place) -> T {
        let old = mem::replace(self.rows.get_mut(item.row), entry);
        if item.rides() {
            self.items.set_at(cell, item.with_own_placement(to.placement));
        } else if item.own_placement() != to.placement {
            self.remove_root(item, item.own_placement().into());
            self.insert_root(cell, item, entry, to);
        }
        old.value
    }
}
