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
    /// Sets the length. New items are the default.
    pub(crate) fn resize(&mut self, run: &mut Run, len: usize) -> Result<()> {
        if len > run.capacity as usize {
            let capacity = len.next_power_of_two().max(SMALLEST_CAPACITY);
            let moved =
                Run { start: self.allocate(capacity)?, len: run.len, capacity: capacity as u32 };
            if let Ok([old, new]) = self.items.get_disjoint_mut([run.range(), moved.range()]) {
                new.clone_from_slice(old);
            }
            self.release(run);
            *run = moved;
        }
        let kept = run.len().min(len);
        run.len = len as u32;
        self[*run][kept..].fill(T::default());
        Ok(())
    }

    pub(crate) fn push(&mut self, run: &mut Run, item: T) -> Result<()> {
        let at = run.len();
        self.resize(run, at + 1)?;
        self[*run][at] = item;
        Ok(())
    }

    /// Makes a new list.
    pub(crate) fn collect(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<Run> {
        let mut run = Run::default();
        self.resize(&mut run, items.len())?;
        self[run].iter_mut().zip(items).for_each(|(place, item)| *place = item);
        Ok(run)
    }

    /// Replaces the list's items.
    #[inline]
    pub(crate) fn assign(&mut self, run: &mut Run, items: &[T]) -> Result<()> {
        if items.len() > run.capacity as usize {
            self.resize(run, items.len())?;
        }
        run.len = items.len() as u32;
        self[*run].clone_from_slice(items);
        Ok(())
    }

    /// Drops the last `count` items. A list that ends up empty frees its block.
    pub(crate) fn pop(&mut self, run: &mut Run, count: usize) {
        run.len -= count as u32;
        if run.is_empty() {
            self.release(run);
        }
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
