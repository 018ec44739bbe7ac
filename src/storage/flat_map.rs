//! A hash map from 64-bit keys, for the lookups that every tick waits on.
//!
//! The standard map takes two cache misses in a row, one for a control byte and one for the entry,
//! and cannot be told to load ahead. This one takes one, and can. It probes linearly, and closes
//! the gap after a removal, so keys that come and go for ever never make it grow. It grows in place,
//! so memory can be set aside for it long before it is touched.

use std::hash::BuildHasher;

use super::Shrink;
use crate::memory::RandomState;
use crate::simd::prefetch;
use crate::{Result, memory};

/// A value with a sentinel state, which marks an unused entry. Any key is legal.
pub(crate) trait Sentinel: Copy + PartialEq {
    const UNUSED: Self;

    #[inline(always)]
    fn is_unused(self) -> bool {
        self == Self::UNUSED
    }
}

impl Sentinel for u32 {
    const UNUSED: Self = super::NONE;
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Entry<V> {
    /// As bytes, so that an entry with a `u32` takes 12 of them and not 16.
    key: [u8; 8],
    value: V,
}

impl<V> Entry<V> {
    #[inline(always)]
    fn key(&self) -> u64 {
        u64::from_ne_bytes(self.key)
    }
}

/// A key with its hash, so that several steps share one. It suits only the map that made it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hashed {
    key: u64,
    hash: u64,
}

/// Where an entry is, until the map next grows or loses a key. It depends on the hash seed, and so
/// must not reach a result.
pub(crate) type Cell = u32;

#[derive(Debug)]
pub(crate) struct FlatMap<V> {
    /// Its length is 0 or a power of two.
    entries: Vec<Entry<V>>,
    len: usize,
    /// How many more keys fit, with a fifth of the entries left unused.
    spare_capacity: usize,
    hasher: RandomState,
}

impl<V> Default for FlatMap<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0, spare_capacity: 0, hasher: RandomState::default() }
    }
}

impl<V: Sentinel> FlatMap<V> {
    const UNUSED: Entry<V> = Entry { key: [0; _], value: V::UNUSED };

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Makes room for `count` more keys.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        if count <= self.spare_capacity { Ok(()) } else { self.grow(count) }
    }

    /// Makes sure that reserving up to `count` more keys than there are now cannot fail. Memory for
    /// keys that never come stays untouched.
    pub(crate) fn set_aside(&mut self, count: usize) -> Result<()> {
        let more = self.cells_with(count) - self.entries.len();
        memory::reserve_exact(&mut self.entries, more)
    }

    /// How many cells there would be with `count` more keys.
    pub(crate) fn cells_with(&self, count: usize) -> usize {
        let keys = self.len + count;
        if count <= self.spare_capacity {
            self.entries.len()
        } else {
            (keys + keys / 4 + 5).next_power_of_two()
        }
    }

    pub(crate) fn clear(&mut self) {
        if self.len > 0 {
            self.entries.fill(Self::UNUSED);
            (self.len, self.spare_capacity) = (0, self.spare_capacity + self.len);
        }
    }

    /// An empty map answers without hashing.
    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<V> {
        if self.len == 0 { None } else { self.get_hashed(self.hash(key)) }
    }

    #[inline(always)]
    pub(crate) fn get_hashed(&self, key: Hashed) -> Option<V> {
        self.find(key).1
    }

    /// Sets a key's value, or removes the key if the value is [`Sentinel::UNUSED`].
    #[inline]
    pub(crate) fn set(&mut self, key: u64, value: V) {
        self.set_hashed(self.hash(key), value);
    }

    #[inline(always)]
    pub(crate) fn set_hashed(&mut self, key: Hashed, value: V) {
        match (self.find(key), value.is_unused()) {
            ((cell, Some(_)), false) => self.set_at(cell, value),
            ((cell, Some(_)), true) => self.remove_at(cell),
            ((cell, None), false) => self.insert_at(cell, key.key, value),
            ((_, None), true) => {}
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: u64) {
        self.set(key, V::UNUSED);
    }

    /// Where the key is and its value, or else where it would go.
    #[inline(always)]
    pub(crate) fn find(&self, key: Hashed) -> (Cell, Option<V>) {
        let mut at = self.home(key);
        while let Some(entry) = self.entries.get(at)
            && !entry.value.is_unused()
        {
            if entry.key() == key.key {
                return (at as Cell, Some(entry.value));
            }
            at = self.wrap(at + 1);
        }
        (at as Cell, None)
    }

    /// Whether a key is still in the cell where it was last seen.
    #[inline(always)]
    pub(crate) fn is_at(&self, cell: Cell, key: u64) -> bool {
        let entry = self.entries.get(cell as usize);
        entry.is_some_and(|entry| entry.key() == key && !entry.value.is_unused())
    }

    #[inline(always)]
    pub(crate) fn key_at(&self, cell: Cell) -> u64 {
        self.entries[cell as usize].key()
    }

    #[inline(always)]
    pub(crate) fn value_at(&self, cell: Cell) -> V {
        self.entries[cell as usize].value
    }

    /// The value in a cell that is in use, which must not be left unused.
    #[inline(always)]
    pub(crate) fn value_at_mut(&mut self, cell: Cell) -> &mut V {
        &mut self.entries[cell as usize].value
    }

    /// Replaces the value in a cell that is in use.
    #[inline(always)]
    pub(crate) fn set_at(&mut self, cell: Cell, value: V) {
        self.entries[cell as usize].value = value;
    }

    /// Fills the cell that [`Self::find`] gave for an absent key, after room was reserved.
    #[inline(always)]
    pub(crate) fn insert_at(&mut self, cell: Cell, key: u64, value: V) {
        self.entries[cell as usize] = Entry { key: key.to_ne_bytes(), value };
        (self.len, self.spare_capacity) = (self.len + 1, self.spare_capacity - 1);
    }

    /// Removes an entry, and moves back each later one that a search would no longer reach.
    pub(crate) fn remove_at(&mut self, cell: Cell) {
        let mut gap = cell as usize;
        let mut at = self.wrap(gap + 1);
        while let entry = self.entries[at]
            && !entry.value.is_unused()
        {
            if self.wrap(at.wrapping_sub(self.home(self.hash(entry.key()))))
                >= self.wrap(at.wrapping_sub(gap))
            {
                self.entries[gap] = entry;
                gap = at;
            }
            at = self.wrap(at + 1);
        }
        self.entries[gap] = Self::UNUSED;
        (self.len, self.spare_capacity) = (self.len - 1, self.spare_capacity + 1);
    }

    /// In an order that depends on the hash seed, and so must not reach a result.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, V)> {
        let entries = self.entries.iter().map(|entry| (entry.key(), entry.value));
        entries.filter(|(_, value)| !value.is_unused())
    }

    /// [Sets](Self::set) each value to its `change`, which a second application must leave alone.
    pub(crate) fn change_all(&mut self, change: impl Fn(V) -> V) {
        for cell in 0..self.entries.len() as Cell {
            // A removal pulls a later entry into this place.
            while let value = self.value_at(cell)
                && !value.is_unused()
                && change(value) != value
            {
                self.set(self.key_at(cell), change(value));
            }
        }
    }

    #[inline(always)]
    pub(crate) fn hash(&self, key: u64) -> Hashed {
        Hashed { key, hash: self.hasher.hash_one(key) }
    }

    /// Hashes a key, and starts loading the two cache lines that nearly every search for it ends in.
    #[inline(always)]
    pub(crate) fn prefetch(&self, key: u64) -> Hashed {
        let (key, in_a_line) = (self.hash(key), 64_usize.div_ceil(size_of::<Entry<V>>()));
        if let Some([first, .., last]) =
            self.entries.get(self.home(key)..=self.home(key) + in_a_line)
        {
            prefetch(first);
            prefetch(last);
        }
        key
    }

    /// The hash's top bits, so that growing keeps entries in order and writes them in sequence.
    #[inline(always)]
    fn home(&self, key: Hashed) -> usize {
        ((u128::from(key.hash) * self.entries.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn wrap(&self, at: usize) -> usize {
        at & self.entries.len().wrapping_sub(1)
    }

    /// Spreads the entries from the last to the first, so that each goes where all is settled.
    #[cold]
    fn grow(&mut self, count: usize) -> Result<()> {
        self.set_aside(count)?;
        let old_cells = self.entries.len();
        self.entries.resize(self.cells_with(count), Self::UNUSED);
        self.spare_capacity = self.entries.len() / 5 * 4 - self.len;

        // A few near either end do not, and may pass entries that then leave.
        let mut unsure = 0;
        for at in (0..old_cells).rev() {
            if let Some((home, to)) = self.resettle(at)
                && (home < at || to < home)
            {
                unsure = unsure.max(to + 1);
            }
        }
        while self.resettle_start(unsure) {}
        Ok(())
    }

    /// Resettles the first `cells`, and on to the next vacancy. Returns whether any entry moved.
    fn resettle_start(&mut self, cells: usize) -> bool {
        let mut has_moved = false;
        for at in 0..self.entries.len() {
            match self.resettle(at) {
                Some((_, to)) => has_moved |= to != at,
                None if at >= cells => break,
                None => {}
            }
        }
        has_moved
    }

    /// Takes out the entry in a cell, if any, and inserts it again. Returns its home and its new cell.
    #[inline(always)]
    fn resettle(&mut self, at: usize) -> Option<(usize, usize)> {
        let entry = Some(self.entries[at]).filter(|entry| !entry.value.is_unused())?;
        self.entries[at] = Self::UNUSED;
        let home = self.home(self.hash(entry.key()));
        let mut to = home;
        while !self.entries[to].value.is_unused() {
            to = self.wrap(to + 1);
        }
        self.entries[to] = entry;
        Some((home, to))
    }
}

impl<V: Sentinel> Shrink for FlatMap<V> {
    fn shrink(&mut self) {
        let mut smaller = Self::default();
        if smaller.reserve(self.len).is_ok() {
            self.iter().for_each(|(key, value)| smaller.set(key, value));
            *self = smaller;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hash seed cannot be set from outside, and growth goes wrong only for rare ones.
    #[test]
    fn every_key_is_found_after_growing_in_place() {
        for round in 0..3000 {
            let mut map = FlatMap::default();
            for key in 0..60 {
                let cells = map.entries.len();
                map.reserve(if key == 20 { 1 + round % 90 } else { 1 }).unwrap();
                if map.entries.len() != cells {
                    assert!((0..key).all(|key| map.get(key.into()) == Some(key)));
                    assert_eq!(map.iter().count(), key as usize);
                }
                map.set(key.into(), key);
            }
        }
    }
}
