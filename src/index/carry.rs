//! Boarding and getting off.

use super::buckets::Place;
use super::{CarrierLink, Entry, HoldId, InterestIndex, Item, ItemCell, Placement};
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
        let host = carrier_cell.map(|cell| self.item(cell));
        host.inspect(|&host| self.prefetch_surroundings(host));
        let Some(cell) = self.cell_of_hashed(hashed) else { return Ok(CarrierLink::UnknownItem) };
        self.prefetch_item(self.item(cell));
        if let Some(hold) = host.and_then(Item::own_hold) {
            self.rows.prefetch_last(self.holds[hold].riders);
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

    /// Lets every rider of a hold off, which closes it.
    pub(super) fn unload(&mut self, hold: HoldId) {
        for _ in 0..self.holds[hold].rider_count {
            let last = self.rows.last_row(self.holds[hold].riders).expect("riders are counted");
            self.get_off(self.cell_of_listed(self.rows.get(last).id));
        }
    }

    /// Takes an item, with its load, out of its bucket or its carrier. It is then listed nowhere.
    #[inline(always)]
    pub(super) fn lift(&mut self, item: Item) -> Entry<T> {
        match self.holds.ridden_by(item) {
            Some(hold) => self.lift_rider(item, hold, self.placement_of(item).into()),
            None => self.unseat(item, item.own_placement().into()),
        }
    }

    #[inline(always)]
    fn link_to_present(&mut self, cell: ItemCell, carrier: ItemCell) -> Result<CarrierLink> {
        let (item, host) = (self.item(cell), self.item(carrier));
        if item.rides() && self.holds.ridden_by(item) == host.own_hold() {
            return Ok(CarrierLink::Unchanged);
        }
        let is_cycle = match (item.own_hold(), host.nearest_hold()) {
            (Some(own), Some(target)) => self.holds.forest.would_cycle(own, target),
            _ => cell == carrier,
        };
        if is_cycle {
            return Ok(CarrierLink::Cycle);
        }
        self.rows.reserve(1, 1)?;
        if item.own_hold().is_some() || host.own_hold().is_none() {
            self.reserve_holds_for_links(1)?;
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
        self.reserve_landing(item)?;
        self.pending.reserve_one()?;
        self.pending.unlink(id);
        self.pending.link(id, carrier);
        if item.rides() {
            // Changing carriers is not getting off, so the item goes to the placement it had.
            self.stamp.advance();
            let entry = self.lift(item);
            self.seat(cell, item, entry, item.own_placement().into());
        }
        Ok(CarrierLink::Linked)
    }

    #[inline(always)]
    fn unlink(&mut self, cell: ItemCell) -> Result<CarrierLink> {
        let (id, item) = (self.id_at(cell), self.item(cell));
        if item.rides() {
            self.reserve_landing(item)?;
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
        let entry = self.lift(item);
        let (own_hold, size) = (item.own_hold(), self.holds.tree_size(item));

        let hold = self.item(carrier).own_hold().unwrap_or_else(|| self.open_hold(carrier));
        let mut rider = item.with_holds(own_hold, Some(hold));
        rider.row = self.rows.push(&mut self.holds[hold].riders, entry, own_hold.is_some());
        self.items.set_at(cell, rider);
        self.holds[hold].rider_count += 1;
        self.rider_count += 1;
        if let Some(own_hold) = own_hold {
            self.holds.forest.link(own_hold, hold, ());
        }

        let root = self.holds.forest.root(hold);
        self.holds[root].load += size;
        self.buckets.change(self.holds[root].placement.into(), |header| header.population += size);
    }

    fn get_off(&mut self, cell: ItemCell) {
        self.stamp.advance();
        let item = self.item(cell);
        let hold = self.holds.ridden_by(item).expect("only a rider gets off");
        let here = self.load_destination(self.placement_of(item));
        let entry = self.lift_rider(item, hold, here);
        let to = match (item.own_placement(), here.placement) {
            (Placement::Region(_), Placement::Region(_)) => here,
            (own, _) => own.into(),
        };
        self.seat(cell, item, entry, to);
    }

    #[inline(always)]
    fn lift_rider(&mut self, item: Item, hold: HoldId, here: Place) -> Entry<T> {
        let root = self.holds.forest.root(hold);
        let entry = self.rows.remove(&mut self.holds[hold].riders, item.row);
        self.holds[hold].rider_count -= 1;
        self.rider_count -= 1;
        if let Some(own_hold) = item.own_hold() {
            self.holds.cut(own_hold, root);
        }

        let size = self.holds.tree_size(item);
        self.holds[root].load -= size;
        self.buckets.change(here, |header| header.population -= size);
        if self.holds[hold].riders == List::EMPTY {
            self.close_hold(hold);
        }
        entry
    }

    #[inline(never)]
    fn open_hold(&mut self, carrier: ItemCell) -> HoldId {
        let item = self.item(carrier);
        let hold = self.holds.open(self.id_at(carrier), item);
        self.rows.set_mark(item.row, true);
        self.items.set_at(carrier, item.with_holds(Some(hold), item.nearest_hold()));
        hold
    }

    #[inline(never)]
    fn close_hold(&mut self, hold: HoldId) {
        let carrier = self.cell_of_listed(self.holds[hold].carrier);
        let item = self.item(carrier);
        self.rows.set_mark(item.row, false);
        self.items.set_at(carrier, item.with_holds(None, self.holds.close(hold)));
    }
}
