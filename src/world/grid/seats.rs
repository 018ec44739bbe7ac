//! Giving roots their seats, and taking them back.

use super::level::CellKey;
use super::{Block, Coarseness, Column, Grid, Level, Seat, seats};
use crate::simd::proximity::{LANES, Lanes};
use crate::storage::{Run, Slot};
use crate::world::entities::Entity;
use crate::world::steps::{Bounds, NOWHERE, Point};
use crate::{Error, Result, memory};

/// Seats are numbered in 32 bits.
const MAX_BLOCKS: usize = (1 << 27) - 1;

/// With this many watchers, a cell's bounds save more than they cost.
pub(super) const CROWD: usize = 128;

impl Grid {
    /// Seats a root, in a lane for which no observer has a mark.
    pub(in crate::world) fn seat(
        &mut self,
        slot: Slot,
        root: &mut Entity,
        at: Point,
    ) -> Result<()> {
        let own_leave = (root.radius != 0).then_some(root.radius + self.margin);
        let level = self.levels.admit(root.reach, own_leave);
        let key = CellKey::new(level, root.scope, at);
        let cell = self.find_or_add_cell(key)?;
        let seat = self.take_lane(cell)?;
        self.cells[cell].roots += 1;
        if self.cells[cell].roots == 1 {
            memory::push(&mut self.populated, key)?;
        }

        let (block, lane) = (seat.block() as usize, seat.lane());
        self.tenants[block].0[lane] = slot;
        self.planar[block].0[lane] = [at[0], at[1]];
        if self.has_height {
            self.heights[block].0[lane] = at[2];
        }
        if let Level::Own { shift } = level {
            let leave = root.radius + self.margin;
            self.radii[block].0[lane] = Coarseness::for_level(shift).radii(root.radius, leave);
        }
        self.stirred.came_or_went(seat);
        (root.seat, root.cell_shift) = (seat, level.shift());
        Ok(())
    }

    /// Gives a seat up. Its marks stay, which is how its watchers find out.
    pub(in crate::world) fn vacate(&mut self, seat: Seat) -> Result<()> {
        let block = &mut self.blocks[seat.block()];
        if block.vacated == 0 {
            memory::push(&mut self.blocks_with_vacancies, seat.block())?;
        }
        block.vacated |= seat.bit();
        let cell = &mut self.cells[block.cell];
        cell.roots -= 1;
        self.levels.dismiss(cell.key.level);
        self.columns[cell.columns][block.column as usize].occupied &= !seat.bit();
        self.planar[seat.block() as usize].0[seat.lane()][0] = NOWHERE;
        self.stirred.came_or_went(seat);
        Ok(())
    }

    /// Frees the lanes given up on this tick, whose marks are all clear by now. Where a cell has
    /// thinned out, `evict` gets the roots of its last block, to seat them again further forward.
    pub(in crate::world) fn reopen_lanes(
        &mut self,
        mut evict: impl FnMut(Slot, Point) -> Result<()>,
    ) -> Result<()> {
        while let Some(number) = self.blocks_with_vacancies.pop() {
            let block = &mut self.blocks[number];
            block.vacated = 0;
            let Block { cell, column, .. } = *block;
            self.cells[cell].first_open = self.cells[cell].first_open.min(column);
            self.drop_empty_columns(cell)?;

            let cell = &self.cells[cell];
            if let [earlier @ .., last] = self.columns(cell)
                && cell.roots as usize <= earlier.len() * LANES * 3 / 4
            {
                for seat in seats(last.block, last.occupied) {
                    evict(self.tenant(seat), self.position(seat))?;
                }
            }
        }
        Ok(())
    }

    /// Works out the bounds of crowded cells, if every observer is about to scan.
    pub(in crate::world) fn bound_crowds(&mut self) {
        let mut crowded = std::mem::take(&mut self.crowded);
        crowded.sort_unstable();
        crowded.dedup();
        crowded.retain(|&number| {
            let cell = &self.cells[number];
            let is_crowded = cell.watchers.len() >= CROWD && cell.key.level == self.levels.plain();
            let is_wanted = is_crowded && self.stirred().is_none();
            self.cells[number].bounds = is_wanted.then(|| self.bounds_of(cell.columns)).flatten();
            is_crowded
        });
        self.crowded = crowded;
    }

    fn bounds_of(&self, columns: Run) -> Option<Bounds> {
        let (positions, mut bounds) =
            (self.positions(), Bounds { min: [i32::MAX; 3], max: [i32::MIN; 3] });
        for column in &self.columns[columns] {
            bounds = seats(column.block, column.occupied)
                .map(|seat| positions.at(seat))
                .fold(bounds, Bounds::including);
        }
        (bounds.min[0] <= bounds.max[0]).then_some(bounds)
    }

    fn take_lane(&mut self, number: u32) -> Result<Seat> {
        loop {
            let cell = &mut self.cells[number];
            let Some(column) = self.columns[cell.columns].get_mut(cell.first_open as usize) else {
                self.add_column(number)?;
                continue;
            };
            let free = !(column.occupied | self.blocks[column.block].vacated);
            if let Some(seat) = seats(column.block, free).next() {
                column.occupied |= seat.bit();
                return Ok(seat);
            }
            cell.first_open += 1;
        }
    }

    fn add_column(&mut self, cell: u32) -> Result<()> {
        let column = self.cells[cell].columns.len() as u32;
        if column == self.cells[cell].stride {
            self.set_stride(cell, column + column / 4 + 1)?;
        }
        self.blocks.reserve(1)?;
        let block = self.blocks.insert(Block { cell, column, vacated: 0 });
        if block as usize == self.tenants.len() {
            if self.tenants.len() == MAX_BLOCKS {
                return Err(Error::out_of_memory());
            }
            memory::push(&mut self.tenants, Lanes::default())?;
            memory::push(&mut self.planar, Lanes::default())?;
            memory::push(&mut self.radii, Lanes::default())?;
            if self.has_height {
                memory::push(&mut self.heights, Lanes::default())?;
            }
        }
        self.columns.push(&mut self.cells[cell].columns, Column { block, occupied: 0 })
    }

    /// Stops at a block that still awaits its turn in [`Self::reopen_lanes`].
    fn drop_empty_columns(&mut self, number: u32) -> Result<()> {
        let cell = &mut self.cells[number];
        while let Some(&Column { block, occupied: 0 }) = self.columns[cell.columns].last()
            && self.blocks[block].vacated == 0
        {
            self.blocks.remove(block);
            self.columns.pop(&mut cell.columns, 1);
        }
        let columns = cell.columns.len() as u32;
        cell.first_open = cell.first_open.min(columns);
        if columns < cell.stride / 4 {
            self.set_stride(number, columns)?;
        }
        self.drop_cell_if_unused(number);
        Ok(())
    }

    fn set_stride(&mut self, number: u32, stride: u32) -> Result<()> {
        let old = self.cells[number];
        let cell = &mut self.cells[number];
        (cell.marks, cell.stride) = (Run::default(), stride);
        self.marks.resize(&mut cell.marks, cell.watchers.len().saturating_mul(stride as usize))?;
        for row in 0..cell.watchers.len() as u32 {
            let from = old.row_start(row);
            self.marks.all_mut().copy_within(from..from + old.columns.len(), cell.row_start(row));
        }
        self.marks.release(&mut { old.marks });
        Ok(())
    }
}
