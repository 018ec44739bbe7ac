//! Boarding and getting off.

use super::buckets::Place;
use super::{CarrierLink, Entry, InterestIndex, Item, ItemCell, NodeId, Placement};
use crate::storage::{List, Pace};
use crate::{EntityId, Result};

impl CarrierLink {
    #[inline]
    pub(super) fn is_change(self) -> bool {
        matches!(self, Self::Linked | Self::Detached)
    }
}

impl<T: Copy> InterestIndex<T> {
    /// Puts an item in a carrier, which need not be present yet. [`EntityId::NONE`] lets it off.
    ///
    /// A region item that gets off in a region stays in that region. Any other goes to its own
    /// placement. The cost is constant for an item without riders, and otherwise at most that of
    /// the smaller of the two trees that it joins or leaves.
    #[inline]
    pub fn set_carrier(&mut self, id: EntityId, carrier: EntityId) -> Result<CarrierLink> {
        let link = self.link_row(id, carrier)?;
        if link.is_change() {
            self.give_back_memory(Pace::Change);
        }
        Ok(link)
    }

    #[inline(always)]
    pub(crate) fn link_row(&mut self, id: EntityId, carrier: EntityId) -> Result<CarrierLink> {
        let hashed = self.items.prefetch(id.0);
        let carrier_cell = if carrier == EntityId::NONE { None } else { self.cell_of(carrier) };
        let parent = carrier_cell.map(|cell| self.item(cell));
        parent.inspect(|&parent| self.prefetch_surroundings(parent));
        let Some(cell) = self.cell_of_hashed(hashed) else { return Ok(CarrierLink::UnknownItem) };
        self.prefetch_item(self.item(cell));
        if let Some(node) = parent.and_then(Item::own_node) {
            self.rows.prefetch_last(self.nodes[node].riders);
        }
        self.link(cell, carrier, carrier_cell)
    }

    #[inline(always)]
    pub(super) fn link(
        &mut self,
        cell: ItemCell,
        carrier: EntityId,
        carrier_cell: Option<ItemCell>,
    ) -> Result<CarrierLink> {
        match carrier_cell {
            Some(carrier_cell) => self.link_to_present(cell, carrier_cell),
            None if carrier == EntityId::NONE => self.unlink(cell),
            None => self.link_to_absent(cell, carrier),
        }
    }

    /// Boards the items that waited for one that has just been added.
    #[cold]
    pub(super) fn board_waiting(&mut self, carrier: ItemCell) {
        loop {
            let Some(rider) = self.waiting_for(self.id_at(carrier)).next() else { return };
            self.pending.unlink(self.id_at(rider));
            self.board(rider, carrier);
        }
    }

    /// Lets every rider of a node off, which closes it.
    pub(super) fn unload(&mut self, node: NodeId) {
        for _ in 0..self.nodes[node].rider_count {
            let last = self.rows.last_row(self.nodes[node].riders).expect("riders are counted");
            self.get_off(self.cell_of_listed(self.rows.get(last).id));
        }
    }

    /// Takes an item, with its load, out of its bucket or its carrier. It is then listed nowhere.
    #[inline(always)]
    pub(super) fn detach(&mut self, item: Item) -> Entry<T> {
        match self.nodes.ridden_by(item) {
            Some(node) => self.detach_rider(item, node, self.placement_of(item).into()),
            None => self.remove_root(item, item.own_placement().into()),
        }
    }

    #[inline(always)]
    fn link_to_present(&mut self, cell: ItemCell, carrier: ItemCell) -> Result<CarrierLink> {
        let (item, parent) = (self.item(cell), self.item(carrier));
        if item.rides() && self.nodes.ridden_by(item) == parent.own_node() {
            return Ok(CarrierLink::Unchanged);
        }
        let is_cycle = match (item.own_node(), parent.nearest_node()) {
            (Some(own), Some(target)) => self.nodes.forest.would_cycle(own, target),
            _ => cell == carrier,
        };
        if is_cycle {
            return Ok(CarrierLink::Cycle);
        }
        self.rows.reserve(1, 1)?;
        if item.own_node().is_some() || parent.own_node().is_none() {
            self.reserve_nodes_for_links(1)?;
        }
        self.pending.unlink(self.id_at(cell));
        self.board(cell, carrier);
        Ok(CarrierLink::Linked)
    }

    #[cold]
    fn link_to_absent(&mut self, cell: ItemCell, carrier: EntityId) -> Result<CarrierLink> {
        let (id, item) = (self.id_at(cell), self.item(cell));
        if self.pending.carrier_of(id) == Some(carrier) {
            return Ok(CarrierLink::Unchanged);
        }
        self.reserve_getting_off(item)?;
        self.pending.reserve_one()?;
        self.pending.unlink(id);
        self.pending.link(id, carrier);
        if item.rides() {
            // Changing carriers is not getting off, so the item goes to the placement it had.
            self.stamp.advance();
            let entry = self.detach(item);
            self.insert_root(cell, item, entry, item.own_placement().into());
        }
        Ok(CarrierLink::Linked)
    }

    #[inline(always)]
    fn unlink(&mut self, cell: ItemCell) -> Result<CarrierLink> {
        let (id, item) = (self.id_at(cell), self.item(cell));
        if item.rides() {
            self.reserve_getting_off(item)?;
            self.get_off(cell);
        } else if self.pending.carrier_of(id).is_some() {
            self.pending.unlink(id);
        } else {
            return Ok(CarrierLink::Unchanged);
        }
        Ok(CarrierLink::Detached)
    }

    fn board(&mut self, cell: ItemCell, carrier: ItemCell) {
        self.stamp.advance();
        let item = self.item(cell);
        let entry = self.detach(item);
        let (own_node, size) = (item.own_node(), self.nodes.tree_size(item));

        let node = self.item(carrier).own_node().unwrap_or_else(|| self.open_node(carrier));
        let mut rider = item.with_nodes(own_node, Some(node));
        rider.row = self.rows.push(&mut self.nodes[node].riders, entry, own_node.is_some());
        self.items.set_at(cell, rider);
        self.nodes[node].rider_count += 1;
        self.rider_count += 1;
        if let Some(own_node) = own_node {
            self.nodes.forest.link(own_node, node, ());
        }

        let root = self.nodes.forest.root(node);
        self.nodes[root].load += size;
        self.buckets.change(self.nodes[root].placement.into(), |header| header.population += size);
    }

    fn get_off(&mut self, cell: ItemCell) {
        self.stamp.advance();
        let item = self.item(cell);
        let node = self.nodes.ridden_by(item).expect("only a rider gets off");
        let here = self.load_destination(self.placement_of(item));
        let entry = self.detach_rider(item, node, here);
        let to = match (item.own_placement(), here.placement) {
            (Placement::Region(_), Placement::Region(_)) => here,
            (own, _) => own.into(),
        };
        self.insert_root(cell, item, entry, to);
    }

    #[inline(always)]
    fn detach_rider(&mut self, item: Item, node: NodeId, here: Place) -> Entry<T> {
        let root = self.nodes.forest.root(node);
        let entry = self.rows.remove(&mut self.nodes[node].riders, item.row);
        self.nodes[node].rider_count -= 1;
        self.rider_count -= 1;
        if let Some(own_node) = item.own_node() {
            self.nodes.cut(own_node, root);
        }

        let size = self.nodes.tree_size(item);
        self.nodes[root].load -= size;
        self.buckets.change(here, |header| header.population -= size);
        if self.nodes[node].riders == List::EMPTY {
            self.close_node(node);
        }
        entry
    }

    #[inline(never)]
    fn open_node(&mut self, carrier: ItemCell) -> NodeId {
        let item = self.item(carrier);
        let node = self.nodes.open(self.id_at(carrier), item);
        self.rows.set_mark(item.row, true);
        self.items.set_at(carrier, item.with_nodes(Some(node), item.nearest_node()));
        node
    }

    #[inline(never)]
    fn close_node(&mut self, node: NodeId) {
        let carrier = self.cell_of_listed(self.nodes[node].carrier);
        let item = self.item(carrier);
        self.rows.set_mark(item.row, false);
        self.items.set_at(carrier, item.with_nodes(None, self.nodes.close(node)));
    }
}
