//! Hash tables that lose keys as well as gain them.
//!
//! A removal may leave a marker behind. When markers fill a table, it sweeps them out in place if it
//! is at most half full, and otherwise doubles, at a moment that depends on its hash seed. So these
//! are kept at most half full, and allocate only when they reach a new peak.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use super::Shrink;
use crate::memory::{HashMap, OrderedSet};
use crate::{Error, Result};

/// A table with room for twice the most keys that it has been readied for.
#[derive(Debug, Default)]
pub(crate) struct SpareCapacity<T> {
    table: T,
    peak: usize,
}

impl<T> SpareCapacity<T> {
    #[inline]
    pub(crate) fn peak(&self) -> usize {
        self.peak
    }

    /// Makes room for `more` keys beyond the `len` that are there, by the table's own `try_reserve`.
    #[inline]
    pub(crate) fn reserve_by<E>(
        &mut self,
        len: usize,
        more: usize,
        try_reserve: impl FnOnce(&mut T, usize) -> Result<(), E>,
    ) -> Result<()> {
        let keys = len + more;
        let capacity = if keys > self.peak { keys + more } else { more };
        try_reserve(&mut self.table, capacity).map_err(|_| Error::out_of_memory())?;
        self.peak = self.peak.max(keys);
        Ok(())
    }
}

impl<K: Hash + Eq, V> SpareCapacity<HashMap<K, V>> {
    /// Makes room for `more` keys, so that inserting them cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        self.reserve_by(self.len(), more, HashMap::try_reserve)
    }
}

impl<K: Hash + Eq> SpareCapacity<OrderedSet<K>> {
    /// Makes room for `more` keys, so that inserting them cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        self.reserve_by(self.len(), more, OrderedSet::try_reserve)
    }
}

impl<K: Hash + Eq> Shrink for SpareCapacity<OrderedSet<K>> {
    fn shrink(&mut self) {
        self.table.shrink();
        self.peak = 0;
        // If there is no memory for the spare half now, the next reservation asks again.
        _ = self.reserve(0);
    }
}

impl<T> Deref for SpareCapacity<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.table
    }
}

impl<T> DerefMut for SpareCapacity<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.table
    }
}
