//! Giving roots their seats, and taking them back.

use super::{Block, CellKey, Coarseness, Grid, Level, Seat, seats};
use crate::simd::prefetch;
use crate::simd::proximity::{LANES, Lanes};
use crate::storage::Slot;
use crate::world::entities::Entity;
use crate::world::steps::{NOWHERE, Point};
use crate::{Error, Result, memory};

/// Seats are numbered in 32 bits.
const MAX_BLOCKS: usize = (1 << 27) - 1;

/// A cell keeps spare blocks for this many ticks, since each change disturbs all its watchers.
const THINNING_DELAY: u64 = 32;

/// The blocks that a cell keeps for so many roots. It has some to spare before it gives any up.
fn columns_for(roots: u32) -> usize {
    if roots == 0 { 0 } else { (roots + roots / 16 + 4).div_ceil(LANES as u32) as usize }
}

impl Grid {
    /// The key of the cell in which a root belongs.
    #[inline]
    pub(in crate::world) fn key_for(&self, root: &Entity, at: Point) -> CellKey {
        CellKey::new(self.levels.for_root(root.reach, self.own_leave(root)), root.scope, at)
    }

    /// Makes room at once for the blocks that many new roots are likely to need. Growing step by
    /// step would copy them several times, since the allocator cannot extend what is so aligned.
    pub(in crate::world) fn expect_roots(&mut self, count: usize) -> Result<()> {
        let blocks = self.block_count + count / (LANES / 4);
        memory::reserve_total(&mut self.tenants, blocks)?;
        memory::reserve_total(&mut self.planar, blocks)?;
        memory::reserve_total(&mut self.radii, blocks)?;
        memory::reserve_total(&mut self.heights, if self.has_height { blocks } else { 0 })
    }

    /// Starts loading what [`Self::seat`] reads first.
    #[inline]
    pub(in crate::world) fn prefetch_key(&self, key: &CellKey) {
        self.cells.prefetch(key);
    }

    /// Finds or adds a cell, and starts loading what [`Self::seat`] reads next.
    #[inline]
    pub(in crate::world) fn open_cell(&mut self, key: &CellKey) -> Result<u32> {
        let number = self.cells.find_or_add(key)?;
        let cell = &self.cells[number];
        self.columns[cell.columns].get(cell.first_open as usize).map(prefetch);
        Ok(number)
    }

    /// Starts loading what [`Self::seat`] reads last.
    #[inline]
    pub(in crate::world) fn prefetch_open_block(&self, cell: u32) {
        let cell = &self.cells[cell];
        for &block in self.columns[cell.columns].iter().skip(cell.first_open as usize).take(2) {
            prefetch(&self.blocks[block]);
        }
    }

    /// Seats a root in the cell for its key, in a lane for which no observer has a mark.
    #[inline]
    pub(in crate::world) fn seat(
        &mut self,
        slot: Slot,
        root: &mut Entity,
        at: Point,
        number: u32,
    ) -> Result<()> {
        let seat = self.take_lane(number)?;
        let cell = &mut self.cells[number];
        let level = cell.key.level;
        cell.roots += 1;
        self.root_count += 1;
        if cell.roots == 1 {
            memory::push(&mut self.populated, cell.key)?;
        }
        self.levels.admit(level, self.own_leave(root));

        Lanes::flatten_mut(&mut self.tenants)[seat.index()] = slot;
        Lanes::flatten_mut(&mut self.planar)[seat.index()] = [at[0], at[1]];
        if self.has_height {
            Lanes::flatten_mut(&mut self.heights)[seat.index()] = at[2];
        }
        if let Level::Own { shift } = level {
            Lanes::flatten_mut(&mut self.radii)[seat.index()] =
                Coarseness::for_level(shift).radii(root.radius, root.radius + self.margin);
        }
        self.stirred.note(seat, [NOWHERE; 3]);
        (root.seat, root.cell_shift) = (seat, level.shift());
        Ok(())
    }

    /// Gives a seat up. Its marks stay, which is how its watchers find out.
    #[inline]
    pub(in crate::world) fn vacate(&mut self, seat: Seat, tick: u64) -> Result<()> {
        self.stirred.note(seat, self.position(seat));
        Lanes::flatten_mut(&mut self.planar)[seat.index()][0] = NOWHERE;
        let block = self.change_block(seat)?;
        block.occupied &= !seat.bit();
        let Block { cell: number, level, .. } = *block;
        self.levels.dismiss(level);

        let cell = &mut self.cells[number];
        cell.roots -= 1;
        self.root_count -= 1;
        if !cell.is_thinned && columns_for(cell.roots) < cell.columns.len() {
            self.thinned.try_reserve(1)?;
            self.thinned.push_back((tick + THINNING_DELAY, number));
            cell.is_thinned = true;
        }
        Ok(())
    }

    pub(in crate::world) fn is_thinning_due(&self, tick: u64) -> bool {
        self.thinned.front().is_some_and(|&(due, _)| due <= tick)
    }

    /// Takes back the blocks that cells no longer need. `evict` gets the roots that are in the way,
    /// to seat them further forward. Their blocks go on the next round, which that brings about.
    pub(in crate::world) fn thin_out(
        &mut self,
        tick: u64,
        mut evict: impl FnMut(Slot, Point) -> Result<()>,
    ) -> Result<()> {
        while self.is_thinning_due(tick)
            && let Some((_, number)) = self.thinned.pop_front()
        {
            self.cells[number].is_thinned = false;
            let needed = columns_for(self.cells[number].roots);
            while let Some([.., block]) = self.columns[self.cells[number].columns].get(needed..)
                && self.blocks[*block].occupied == 0
            {
                self.blocks.remove(*block);
                self.block_count -= 1;
                self.reshape(number)?;
                let cell = &mut self.cells[number];
                self.columns.pop(&mut cell.columns, 1);
                cell.first_open = cell.first_open.min(cell.columns.len() as u32);
            }
            for &block in self.columns[self.cells[number].columns].iter().skip(needed) {
                for seat in seats(block, self.blocks[block].occupied) {
                    evict(*self.tenant(seat), self.position(seat))?;
                }
            }
            self.cells.drop_if_unused(number);
        }
        Ok(())
    }

    /// Frees the lanes given up on this tick, whose marks are all clear by now.
    pub(super) fn reopen_lanes(&mut self) {
        self.changed_blocks.iter().for_each(|&number| prefetch(&self.blocks[number]));
        for number in self.changed_blocks.drain(..) {
            let block = &mut self.blocks[number];
            if std::mem::take(&mut block.changed) & !block.occupied != 0 {
                let cell = &mut self.cells[block.cell];
                cell.first_open = cell.first_open.min(block.column);
            }
        }
    }

    #[inline]
    fn own_leave(&self, root: &Entity) -> Option<u32> {
        (root.radius != 0).then_some(root.radius + self.margin)
    }

    #[inline]
    fn change_block(&mut self, seat: Seat) -> Result<&mut Block> {
        let block = &mut self.blocks[seat.block()];
        if block.changed == 0 {
            memory::push(&mut self.changed_blocks, seat.block())?;
        }
        block.changed |= seat.bit();
        Ok(block)
    }

    #[inline]
    fn take_lane(&mut self, number: u32) -> Result<Seat> {
        loop {
            let cell = &mut self.cells[number];
            let Some(&block) = self.columns[cell.columns].get(cell.first_open as usize) else {
                self.add_column(number)?;
                continue;
            };
            let Block { occupied, changed, .. } = self.blocks[block];
            if let Some(seat) = seats(block, !(occupied | changed)).next() {
                self.change_block(seat)?.occupied |= seat.bit();
                return Ok(seat);
            }
            cell.first_open += 1;
        }
    }

    fn add_column(&mut self, cell: u32) -> Result<()> {
        self.reshape(cell)?;
        self.blocks.reserve(1)?;
        let (column, level) = (self.cells[cell].columns.len() as u32, self.cells[cell].key.level);
        let coarseness = Coarseness::for_level(level.shift()).0 as u8;
        let block =
            self.blocks.insert(Block { cell, column, occupied: 0, changed: 0, level, coarseness });
        self.block_count += 1;
        if block as usize == self.tenants.len() {
            if self.tenants.len() == MAX_BLOCKS {
                return Err(Error::out_of_memory());
            }
            memory::push(&mut self.tenants, Lanes::default())?;
            memory::push(&mut self.planar, Lanes([[NOWHERE, 0]; LANES]))?;
            memory::push(&mut self.radii, Lanes::default())?;
            if self.has_height {
                memory::push(&mut self.heights, Lanes::default())?;
            }
        }
        self.columns.push(&mut self.cells[cell].columns, block)
    }

    fn reshape(&mut self, number: u32) -> Result<()> {
        if !std::mem::replace(&mut self.cells[number].is_reshaped, true) {
            memory::push(&mut self.reshaped, number)?;
        }
        Ok(())
    }
}
