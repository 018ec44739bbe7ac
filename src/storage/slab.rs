//! A vector whose removed items are reused.

use std::ops::{Index, IndexMut};

use super::{MAX_SLOTS, NONE, TOO_MANY_SLOTS};
use crate::{Result, memory};

/// An item that lends one of its fields to the free list while it is removed.
pub(crate) trait Recyclable {
    fn next_free(&mut self) -> &mut u32;
}

/// Unlike the `slab` crate's, this one grows fallibly and adds no tag to its items.
#[derive(Clone, Debug)]
pub(crate) struct Slab<T> {
    items: Vec<T>,
    first_free: u32,
    free_count: usize,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { items: Vec::new(), first_free: NONE, free_count: 0 }
    }
}

impl<T: Recyclable> Slab<T> {
    /// Makes room for `count` insertions.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        if count <= self.capacity() - self.len() {
            Ok(())
        } else {
            self.grow(count - self.free_count)
        }
    }

    /// How many items have been inserted and not removed.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.items.len() - self.free_count
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.items.capacity().min(MAX_SLOTS)
    }

    #[cold]
    fn grow(&mut self, fresh: usize) -> Result<()> {
        if fresh > MAX_SLOTS - self.items.len() {
            return Err(TOO_MANY_SLOTS);
        }
        memory::reserve(&mut self.items, fresh)
    }

    /// Reuses the item removed last, which is the likeliest to be in cache.
    #[inline]
    pub(crate) fn insert(&mut self, item: T) -> u32 {
        let at = self.first_free;
        if at == NONE {
            self.items.push(item);
            return self.items.len() as u32 - 1;
        }
        self.first_free = *self[at].next_free();
        self.free_count -= 1;
        self[at] = item;
        at
    }

    #[inline]
    pub(crate) fn remove(&mut self, at: u32) {
        *self[at].next_free() = self.first_free;
        self.first_free = at;
        self.free_count += 1;
    }

    /// `None` for [`NONE`]. A removed item is still there.
    #[inline(always)]
    pub(crate) fn get(&self, at: u32) -> Option<&T> {
        self.items.get(at as usize)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, at: u32) -> Option<&mut T> {
        self.items.get_mut(at as usize)
    }

    /// The removed item that the next insertion will overwrite.
    #[inline]
    pub(crate) fn next_reused(&self) -> Option<u32> {
        (self.first_free != NONE).then_some(self.first_free)
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.first_free = NONE;
        self.free_count = 0;
    }

    /// Every item that has been handed out, the removed ones included.
    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: u32) -> &T {
        &self.items[at as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, at: u32) -> &mut T {
        &mut self.items[at as usize]
    }
}
