//! A hash map from 64-bit keys, for the lookups that every tick waits on.
//!
//! The standard map takes two cache misses in a row, one for a control byte and one for the entry,
//! and cannot be told to load ahead. This one takes one, and can. It probes linearly, and closes
//! the gap after a removal, so keys that come and go for ever never make it grow.

use crate::simd::prefetch;
use crate::{Result, memory};

/// A value with one state to spare, which marks an unused entry. Any key is legal.
pub(crate) trait Spare: Copy + PartialEq {
    const UNUSED: Self;
}

impl Spare for u32 {
    const UNUSED: Self = super::NONE;
}

/// Aligned to four bytes, so that an entry with a `u32` takes 12 and not 16.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry<V> {
    key: u64,
    value: V,
}

pub(crate) struct FlatMap<V> {
    /// Its length is 0 or a power of two, and at least a fifth of it is unused.
    entries: Vec<Entry<V>>,
    len: usize,
    hasher: ahash::RandomState,
}

impl<V> Default for FlatMap<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0, hasher: ahash::RandomState::new() }
    }
}

impl<V: Spare> FlatMap<V> {
    const UNUSED: Entry<V> = Entry { key: 0, value: V::UNUSED };

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Makes room for `count` more keys.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        let needed = self.len + count + (self.len + count).div_ceil(4);
        if needed <= self.entries.len() { Ok(()) } else { self.grow(needed) }
    }

    pub(crate) fn clear(&mut self) {
        if self.len > 0 {
            self.entries.fill(Self::UNUSED);
            self.len = 0;
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: u64) -> Option<V> {
        self.find(key).ok().map(|at| self.entries[at].value)
    }

    /// Sets a key's value, or removes the key if the value is [`Spare::UNUSED`].
    #[inline]
    pub(crate) fn set(&mut self, key: u64, value: V) {
        match self.find(key) {
            Ok(at) => self.replace(at, value),
            Err(_) if value == V::UNUSED => {}
            Err(at) => {
                self.entries[at] = Entry { key, value };
                self.len += 1;
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: u64) {
        self.set(key, V::UNUSED);
    }

    /// [Sets](Self::set) each value to its `change`, which a second application must leave alone.
    pub(crate) fn change_all(&mut self, change: impl Fn(V) -> V) {
        for at in 0..self.entries.len() {
            // A removal pulls a later entry into this place.
            while let value = self.entries[at].value
                && value != V::UNUSED
                && change(value) != value
            {
                self.replace(at, change(value));
            }
        }
    }

    /// Starts loading the two cache lines that nearly every search for `key` ends in.
    #[inline]
    pub(crate) fn prefetch(&self, key: u64) {
        let home = self.home(key);
        let next_line = home + 48 / size_of::<Entry<V>>();
        self.entries.get(home).into_iter().chain(self.entries.get(next_line)).for_each(prefetch);
    }

    /// The hash's top bits, so that growing keeps entries in order and writes them in sequence.
    #[inline]
    fn home(&self, key: u64) -> usize {
        ((u128::from(self.hasher.hash_one(key)) * self.entries.len() as u128) >> 64) as usize
    }

    #[inline]
    fn wrap(&self, at: usize) -> usize {
        at & self.entries.len().wrapping_sub(1)
    }

    /// Where the key is, or else where it would go.
    #[inline]
    fn find(&self, key: u64) -> Result<usize, usize> {
        let mut at = self.home(key);
        while let Some(&Entry { key: found, value }) = self.entries.get(at)
            && value != V::UNUSED
        {
            if found == key {
                return Ok(at);
            }
            at = self.wrap(at + 1);
        }
        Err(at)
    }

    #[inline]
    fn replace(&mut self, at: usize, value: V) {
        if value == V::UNUSED {
            self.close_gap(at);
        } else {
            self.entries[at].value = value;
        }
    }

    /// Removes an entry, and moves back each later one that a search would no longer reach.
    fn close_gap(&mut self, mut gap: usize) {
        let mut at = self.wrap(gap + 1);
        while let Entry { key, value } = self.entries[at]
            && value != V::UNUSED
        {
            if self.wrap(at.wrapping_sub(self.home(key))) >= self.wrap(at.wrapping_sub(gap)) {
                self.entries[gap] = self.entries[at];
                gap = at;
            }
            at = self.wrap(at + 1);
        }
        self.entries[gap] = Self::UNUSED;
        self.len -= 1;
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<()> {
        let mut entries = Vec::new();
        memory::grow_to(&mut entries, needed.next_power_of_two().max(8), Self::UNUSED)?;
        self.len = 0;
        for Entry { key, value } in std::mem::replace(&mut self.entries, entries) {
            if value != V::UNUSED {
                self.set(key, value);
            }
        }
        Ok(())
    }
}
