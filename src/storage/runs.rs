//! Many growable slices in one vector.
//!
//! Unlike [`super::Lists`], each list is contiguous, so a hot loop reads it as a plain slice. A
//! run that outgrows its capacity moves, and leaves its block to the next run of that size.

use std::ops::{Index, IndexMut, Range};

use super::NONE;
use crate::{Error, Result, memory};

/// Capacities are powers of two, from this size up.
const SMALLEST_CAPACITY: usize = 4;

/// Where one list is. The default is an empty list with no capacity.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    start: u32,
    len: u32,
    capacity: u32,
}

impl Run {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Its place in [`Runs::all`], until it next grows.
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Runs<T> {
    items: Vec<T>,
    /// The start of a free block, for each power of two.
    first_free: [u32; 32],
    /// The next free block of the same size, by `start / SMALLEST_CAPACITY`.
    next_free: Vec<u32>,
}

impl<T> Default for Runs<T> {
    fn default() -> Self {
        Self { items: Vec::new(), first_free: [NONE; _], next_free: Vec::new() }
    }
}

impl<T: Clone + Default> Runs<T> {
    /// Sets the length. New items are the default. A list that has become far smaller than its capacity
    /// moves too, so that capacities follow what lists hold.
    #[inline]
    pub(crate) fn resize(&mut self, run: &mut Run, len: usize) -> Result<()> {
        let kept = run.len().min(len);
        if len == 0 {
            self.release(run);
        } else if len > run.capacity as usize
            || 4 * len.max(SMALLEST_CAPACITY) <= run.capacity as usize
        {
            self.relocate(run, kept, len.next_power_of_two().max(SMALLEST_CAPACITY))?;
        }
        run.len = len as u32;
        self[*run][kept..].fill(T::default());
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, run: &mut Run, item: T) -> Result<()> {
        if run.len == run.capacity {
            self.relocate(run, run.len(), (2 * run.len()).max(SMALLEST_CAPACITY))?;
        }
        self.items[run.range().end] = item;
        run.len += 1;
        Ok(())
    }

    /// Replaces the list's items.
    pub(crate) fn assign(&mut self, run: &mut Run, items: &[T]) -> Result<()> {
        self.resize(run, items.len())?;
        self[*run].clone_from_slice(items);
        Ok(())
    }

    /// Puts the last item in the place of another. Returns it, unless it was the one removed.
    #[inline]
    pub(crate) fn swap_remove(&mut self, run: &mut Run, index: usize) -> Result<Option<T>> {
        let last = run.len() - 1;
        let moved = self[*run][last].clone();
        self[*run][index] = moved.clone();
        self.resize(run, last)?;
        Ok((index != last).then_some(moved))
    }

    fn relocate(&mut self, run: &mut Run, kept: usize, capacity: usize) -> Result<()> {
        let moved =
            Run { start: self.allocate(capacity)?, len: kept as u32, capacity: capacity as u32 };
        let source = Run { len: moved.len, ..*run }.range();
        if let Ok([old, new]) = self.items.get_disjoint_mut([source, moved.range()]) {
            new.clone_from_slice(old);
        }
        self.release(run);
        *run = moved;
        Ok(())
    }

    /// Empties the list, and frees its block.
    pub(crate) fn release(&mut self, run: &mut Run) {
        let Run { start, capacity, .. } = std::mem::take(run);
        if let Some(size) = capacity.checked_ilog2() {
            self.next_free[start as usize / SMALLEST_CAPACITY] = self.first_free[size as usize];
            self.first_free[size as usize] = start;
        }
    }

    /// The items of all lists, with the unused capacity between them.
    #[inline]
    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    fn allocate(&mut self, capacity: usize) -> Result<u32> {
        let start = self.items.len();
        let first_free = self.first_free.get_mut(capacity.ilog2() as usize);
        if let Some(first_free) = first_free.filter(|first| **first != NONE) {
            let next = self.next_free[*first_free as usize / SMALLEST_CAPACITY];
            return Ok(std::mem::replace(first_free, next));
        }
        if capacity >= NONE as usize - start {
            return Err(Error::out_of_memory());
        }
        memory::reserve(&mut self.items, capacity)?;
        memory::reserve(&mut self.next_free, capacity / SMALLEST_CAPACITY)?;
        self.items.resize(start + capacity, T::default());
        self.next_free.resize(self.items.len() / SMALLEST_CAPACITY, NONE);
        Ok(start as u32)
    }
}

impl<T> Index<Run> for Runs<T> {
    type Output = [T];

    #[inline]
    fn index(&self, run: Run) -> &[T] {
        &self.items[run.range()]
    }
}

impl<T> IndexMut<Run> for Runs<T> {
    #[inline]
    fn index_mut(&mut self, run: Run) -> &mut [T] {
        &mut self.items[run.range()]
    }
}
