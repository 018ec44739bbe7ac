//! Chooses what a scan must test. While few proxies move, only those are tested, and only the probes
//! that moved see whole cells.

use std::hint;

use super::cells::{Cell, Cells, ITEM_BLOCKS, Place};
use super::scan::{ScanItem, low_bits};
use super::{Hit, Spatial};
use crate::storage::{NONE, Slot};
use crate::world::store::Positions;
use crate::{Result, memory};

impl Spatial {
    /// Lists the cells to scan, and tests the proxies that are not worth that.
    pub(crate) fn plan_scan(
        &mut self,
        positions: &Positions,
        items: &mut Vec<ScanItem>,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        items.clear();
        let mut list = |cells: &Cells, cell: u32, only_moved_probes: bool| {
            let blocks = if cells.large.contains(cell) { cells[cell].blocks() as u32 } else { 1 };
            let firsts = (0..blocks).step_by(ITEM_BLOCKS);
            memory::extend(
                items,
                firsts.map(|first_block| ScanItem { cell, first_block, only_moved_probes }),
            )
        };
        let few = positions
            .moved
            .list()
            .filter(|_| self.moved_proxies.len() <= self.proxies.len() / 16 + 16);
        let Some(moved) = few else {
            return self.cells.watched.iter().try_for_each(|cell| list(&self.cells, cell, false));
        };
        memory::extend(&mut self.moved_proxies, moved.iter().copied())?;
        self.marked_cells.grow_to(self.cells.end())?;

        // Each mover is a chain of cache misses, so all of them take each link of it together.
        self.movers.clear();
        for (index, &slot) in self.moved_proxies.iter().enumerate() {
            if let Some(&later) = self.moved_proxies.get(index + 16) {
                self.prefetch_proxy(later);
            }
            let places =
                self.places[..self.grid_count(slot)].iter().map(|places| places[slot as usize]);
            let watched = places.filter(|place| self.cells.watched.contains(place.cell));
            memory::extend(&mut self.movers, watched.map(|place| (slot, place)))?;
        }
        for (index, &(_, place)) in self.movers.iter().enumerate() {
            self.movers.get(index + 16).inspect(|later| self.cells.prefetch(later.1.cell));
            self.marked_cells.insert(place.cell);
            self.cells.get_mut(place.cell).movers += 1;
        }
        // Testing one proxy costs about as much as testing a block.
        let is_busy = |cell: &Cell| cell.movers as usize > cell.blocks();
        for (index, &(slot, place)) in self.movers.iter().enumerate() {
            if let Some(&(later, place)) = self.movers.get(index + 4) {
                self.cells.prefetch_contents(place);
                positions.prefetch(later);
            }
            if !is_busy(&self.cells[place.cell]) {
                self.test_proxy(slot, place, positions, hits)?;
            }
        }
        for &cell in self.marked_cells.list() {
            let record = self.cells.get_mut(cell);
            record.movers = u32::from(is_busy(record));
            if record.movers != 0 {
                list(&self.cells, cell, false)?;
            }
        }
        for &probe in self.moved_probes.list() {
            for window in &self.windows[self.coverage[probe as usize].windows] {
                for subscription in &self.subscriptions[window.subscriptions] {
                    let cell = subscription.cell;
                    if self.cells.watched.contains(cell) && self.cells[cell].movers == 0 {
                        self.marked_cells.insert(cell);
                        self.cells.get_mut(cell).movers = 1;
                        list(&self.cells, cell, true)?;
                    }
                }
            }
        }
        self.marked_cells.list().iter().for_each(|&cell| self.cells.get_mut(cell).movers = 0);
        self.marked_cells.clear();
        Ok(())
    }

    /// For when all items have been scanned.
    pub(crate) fn end_scan(&mut self) {
        self.moved_probes.clear();
        self.moved_proxies.clear();
    }

    #[inline]
    fn test_proxy(
        &self,
        slot: Slot,
        place: Place,
        positions: &Positions,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        let grid = &self.grids[self.cells[place.cell].key.grid];
        let (class, at) = (&self.classes[grid.class], positions.get(slot));
        let (tests, near) =
            (&self.tests[class.window as usize][..], at.map(|at| low_bits(at, grid.lost_bits)));
        let square = |a: i16, b: i16| i32::from(a.wrapping_sub(b)).pow(2);
        for (mask, probe) in self.cells.bits(place) {
            let (test, is_set) = (&tests[probe as usize], mask.get() & place.bit() != 0);
            let squared = square(near[0], test.planar[0])
                + square(near[1], test.planar[1])
                + square(near[2], test.height[0]);
            let is_doubtful =
                (squared < hint::select_unpredictable(is_set, test.leave, test.enter)) != is_set;
            if (is_doubtful || class.only_radius == NONE)
                && self.is_wrong(probe, slot, is_set, positions)
            {
                mask.set(mask.get() ^ place.bit());
                memory::push(hits, Hit::single(self.probes[probe].user, slot))?;
            }
        }
        Ok(())
    }
}
