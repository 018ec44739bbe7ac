//! Cells: for each, a matrix of bits with its proxies down one side and its subscribers along the
//! other. Both lists are kept dense, so a cell needs no tidying. It exists while either has a member.

use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::Result;
use crate::bits::BitSet;
use crate::memory::HashMap;
use crate::simd::prefetch_item;
use crate::simd::proximity::LANES;
use crate::storage::{Recyclable, Run, Runs, Slab, Slot, SpareCapacity};

/// The most blocks that a scan takes at once, so that threads can share a crowded cell.
pub(super) const ITEM_BLOCKS: usize = 64;

/// One subscriber's bits for one block of proxies. Threads share a cell, but never a mask.
#[derive(Debug, Default)]
pub(super) struct Mask(AtomicU32);

impl Mask {
    #[inline(always)]
    pub(super) fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn set(&self, lanes: u32) {
        self.0.store(lanes, Relaxed);
    }
}

impl Clone for Mask {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CellKey {
    pub(super) grid: u32,
    pub(super) at: [i32; 3],
}

impl Hash for CellKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let packed = self
            .at
            .iter()
            .fold(self.grid.into(), |all: u128, &at| all << 32 | u128::from(at as u32));
        state.write_u128(packed);
    }
}

/// Where a proxy is in one grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) cell: u32,
    pub(super) lane: u32,
}

impl Place {
    #[inline(always)]
    pub(super) fn block(self) -> usize {
        self.lane as usize / LANES
    }

    #[inline(always)]
    pub(super) fn bit(self) -> u32 {
        1 << (self.lane as usize % LANES)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Cell {
    pub(super) key: CellKey,
    pub(super) lanes: Run,
    pub(super) subscribers: Run,
    /// A row of `stride` for each block. Bits of no proxy or of no subscriber are clear.
    masks: Run,
    pub(super) stride: u32,
    /// Its index in its grid's list.
    pub(super) index: u32,
    /// While a scan is planned, how many of its proxies have moved.
    pub(super) movers: u32,
}

const _: () = assert!(size_of::<Cell>() == 64);

impl Cell {
    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.lanes.len().div_ceil(LANES)
    }
}

impl Recyclable for Cell {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.index
    }
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    cells: Slab<Cell>,
    by_key: SpareCapacity<HashMap<CellKey, u32>>,
    lanes: Runs<Slot>,
    subscribers: Runs<u32>,
    masks: Runs<Mask>,
    /// Those with both proxies and subscribers.
    pub(super) watched: BitSet,
    /// Those with more than [`ITEM_BLOCKS`] blocks.
    pub(super) large: BitSet,
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn end(&self) -> usize {
        self.cells.all().len()
    }

    #[inline]
    pub(super) fn find(&self, key: CellKey) -> Option<u32> {
        self.by_key.get(&key).copied()
    }

    pub(super) fn add(&mut self, key: CellKey, index: u32) -> Result<u32> {
        self.cells.reserve(1)?;
        self.by_key.reserve(1)?;
        self.watched.grow_to(self.end() + 1)?;
        self.large.grow_to(self.end() + 1)?;
        let cell = self.cells.insert(Cell { key, index, ..Cell::default() });
        self.by_key.insert(key, cell);
        Ok(cell)
    }

    /// It must have no subscribers.
    pub(super) fn remove(&mut self, cell: u32) {
        debug_assert!(self[cell].subscribers.is_empty());
        self.lanes.release(&mut self.cells[cell].lanes);
        self.large.remove(cell);
        self.by_key.remove(&self.cells[cell].key);
        self.cells.remove(cell);
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, cell: u32) -> &mut Cell {
        &mut self.cells[cell]
    }

    #[inline(always)]
    pub(super) fn all_lanes(&self) -> &[Slot] {
        self.lanes.all()
    }

    #[inline(always)]
    pub(super) fn lanes(&self, cell: &Cell) -> &[Slot] {
        &self.lanes[cell.lanes]
    }

    #[inline(always)]
    pub(super) fn subscribers(&self, cell: &Cell) -> &[u32] {
        &self.subscribers[cell.subscribers]
    }

    /// Each subscriber's mask for one block.
    #[inline(always)]
    pub(super) fn masks(&self, cell: &Cell, block: usize) -> &[Mask] {
        &self.masks[cell.masks][block * cell.stride as usize..][..cell.subscribers.len()]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, cell: u32) {
        prefetch_item(self.cells.all(), cell as usize);
    }

    /// Starts loading what a cell points at, for one of its lanes.
    #[inline(always)]
    pub(super) fn prefetch_contents(&self, place: Place) {
        let cell = &self[place.cell];
        prefetch_item(self.lanes.all(), cell.lanes.range().start + place.lane as usize);
        prefetch_item(self.subscribers.all(), cell.subscribers.range().start);
        let row = cell.masks.range().start + place.block() * cell.stride as usize;
        prefetch_item(self.masks.all(), row);
        prefetch_item(self.lanes.all(), cell.lanes.range().end.wrapping_sub(1));
    }

    /// Each subscriber, after the mask that has its bit for a proxy.
    #[inline(always)]
    pub(super) fn bits(&self, place: Place) -> impl Iterator<Item = (&Mask, u32)> {
        let cell = &self[place.cell];
        self.masks(cell, place.block()).iter().zip(self.subscribers(cell).iter().copied())
    }

    /// The subscribers whose bit for a proxy is set.
    #[inline(always)]
    pub(super) fn near(&self, place: Place) -> impl Iterator<Item = u32> {
        self.bits(place)
            .filter(move |(mask, _)| mask.get() & place.bit() != 0)
            .map(|(_, probe)| probe)
    }

    #[inline]
    pub(super) fn add_proxy(&mut self, cell: u32, slot: Slot) -> Result<Place> {
        let lane = self[cell].lanes.len() as u32;
        self.lanes.push(&mut self.cells[cell].lanes, slot)?;
        if (lane as usize).is_multiple_of(LANES) {
            self.fit_masks(cell)?;
        }
        Ok(Place { cell, lane })
    }

    /// Returns the proxy that takes its place, with its bits.
    #[inline]
    pub(super) fn remove_proxy(&mut self, place: Place) -> Result<Option<Slot>> {
        let cell = self.cells[place.cell];
        let last = Place { lane: cell.lanes.len() as u32 - 1, ..place };
        let (masks, count) = (&mut self.masks[cell.masks], cell.subscribers.len());
        let [to, from] = [place, last].map(|place| place.block() * cell.stride as usize);
        let moved = |to: u32, from: u32| {
            to & !place.bit() | if from & last.bit() != 0 { place.bit() } else { 0 }
        };
        if let Ok([to, from]) = masks.get_disjoint_mut([to..to + count, from..from + count]) {
            for (Mask(to), Mask(from)) in to.iter_mut().zip(from) {
                *to.get_mut() = moved(*to.get_mut(), *from.get_mut());
                *from.get_mut() &= !last.bit();
            }
        } else {
            for mask in masks[to..to + count].iter_mut().map(|mask| mask.0.get_mut()) {
                *mask = moved(*mask, *mask) & !last.bit();
            }
        }
        let moved =
            self.lanes.swap_remove(&mut self.cells[place.cell].lanes, place.lane as usize)?;
        if (last.lane as usize).is_multiple_of(LANES) {
            self.fit_masks(place.cell)?;
        }
        Ok(moved)
    }

    /// Returns its column.
    pub(super) fn subscribe(&mut self, cell: u32, probe: u32) -> Result<u32> {
        let column = self[cell].subscribers.len();
        if column == self[cell].stride as usize {
            self.set_stride(cell, (2 * column).max(1))?;
        }
        self.subscribers.push(&mut self.cells[cell].subscribers, probe)?;
        self.watched.set(cell, !self[cell].lanes.is_empty());
        Ok(column as u32)
    }

    /// Returns the subscriber that takes its column, with its bits.
    pub(super) fn unsubscribe(&mut self, cell: u32, column: u32) -> Result<Option<u32>> {
        let last = self[cell].subscribers.len() - 1;
        for block in 0..self[cell].blocks() {
            let masks = self.masks(&self[cell], block);
            masks[column as usize].set(masks[last].get());
            masks[last].set(0);
        }
        let moved =
            self.subscribers.swap_remove(&mut self.cells[cell].subscribers, column as usize)?;
        if 4 * last <= self[cell].stride as usize {
            self.set_stride(cell, if last == 0 { 0 } else { 2 * last.next_power_of_two() })?;
        }
        Ok(moved)
    }

    fn fit_masks(&mut self, cell: u32) -> Result<()> {
        let record = &mut self.cells[cell];
        let len = record.blocks() * record.stride as usize;
        self.watched.set(cell, len != 0);
        self.large.set(cell, record.blocks() > ITEM_BLOCKS);
        self.masks.resize(&mut record.masks, len)
    }

    fn set_stride(&mut self, cell: u32, stride: usize) -> Result<()> {
        let old = self[cell];
        let mut masks = Run::default();
        self.masks.resize(&mut masks, old.blocks() * stride)?;
        for block in 0..old.blocks() {
            let row = &self.masks[masks][block * stride..];
            row.iter().zip(self.masks(&old, block)).for_each(|(new, old)| new.set(old.get()));
        }
        let record = &mut self.cells[cell];
        self.masks.release(&mut record.masks);
        (record.masks, record.stride) = (masks, stride as u32);
        self.watched.set(cell, !masks.is_empty());
        Ok(())
    }
}

impl Index<u32> for Cells {
    type Output = Cell;

    #[inline(always)]
    fn index(&self, cell: u32) -> &Cell {
        &self.cells[cell]
    }
}
