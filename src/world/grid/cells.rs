//! The cells that have roots or watchers, by number and by key.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use super::level::CellKey;
use crate::Result;
use crate::memory::RandomState;
use crate::simd::prefetch;
use crate::storage::{NONE, Recyclable, Run, Slab, SpareCapacity};

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Cell {
    pub(super) key: CellKey,
    /// Its blocks.
    pub(super) columns: Run,
    /// The observers that watch it.
    pub(super) watchers: Run,
    pub(super) roots: u32,
    /// Columns before this one have no free lane.
    pub(super) first_open: u32,
    /// Its index among the crowds, or `NONE`.
    pub(super) crowd: u32,
    // Whether it is in the grid's list of that name.
    pub(super) is_reshaped: bool,
    pub(super) is_thinned: bool,
}

impl Cell {
    pub(super) fn is_unused(&self) -> bool {
        self.columns.is_empty() && self.watchers.is_empty()
    }
}

impl Recyclable for Cell {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.first_open
    }
}

/// The table holds only numbers, so that it stays in the cache. The keys are in the cells.
#[derive(Debug, Default)]
pub(super) struct Cells {
    slots: Slab<Cell>,
    numbers: SpareCapacity<HashTable<u32>>,
    hasher: RandomState,
}

impl Cells {
    pub(super) fn len(&self) -> usize {
        self.numbers.len()
    }

    /// By number. A cell that has been dropped has no roots.
    pub(super) fn all(&self) -> &[Cell] {
        self.slots.all()
    }

    #[inline]
    pub(super) fn find(&self, key: &CellKey) -> Option<u32> {
        let hash = BuildHasher::hash_one(&self.hasher, key);
        self.numbers.find(hash, |&number| self.slots[number].key == *key).copied()
    }

    /// Starts loading the cell that has this key, most likely.
    #[inline]
    pub(super) fn prefetch(&self, key: &CellKey) {
        let hash = BuildHasher::hash_one(&self.hasher, key);
        if let Some(&number) = self.numbers.find(hash, |_| true) {
            prefetch(&self.slots[number]);
        }
    }

    #[inline]
    pub(super) fn find_or_add(&mut self, key: &CellKey) -> Result<u32> {
        self.find(key).map_or_else(|| self.add(key), Ok)
    }

    pub(super) fn drop_if_unused(&mut self, number: u32) {
        let cell = &self.slots[number];
        if cell.is_unused() {
            let hash = BuildHasher::hash_one(&self.hasher, cell.key);
            if let Ok(entry) = self.numbers.find_entry(hash, |&other| other == number) {
                entry.remove();
            }
            self.slots.remove(number);
        }
    }

    fn add(&mut self, key: &CellKey) -> Result<u32> {
        let Self { slots, numbers, hasher } = self;
        let hash_in = |slots: &Slab<Cell>, number| BuildHasher::hash_one(hasher, slots[number].key);
        slots.reserve(1)?;
        numbers.reserve_by(numbers.len(), 1, |numbers, more| {
            numbers.try_reserve(more, |&number| hash_in(slots, number))
        })?;
        let number = slots.insert(Cell {
            key: *key,
            columns: Run::default(),
            watchers: Run::default(),
            roots: 0,
            first_open: 0,
            crowd: NONE,
            is_reshaped: false,
            is_thinned: false,
        });
        numbers.insert_unique(hash_in(slots, number), number, |&number| hash_in(slots, number));
        Ok(number)
    }
}

impl Index<u32> for Cells {
    type Output = Cell;

    #[inline]
    fn index(&self, number: u32) -> &Cell {
        &self.slots[number]
    }
}

impl IndexMut<u32> for Cells {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Cell {
        &mut self.slots[number]
    }
}
