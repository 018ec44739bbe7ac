//! A hash map from 64-bit keys, for the lookups that every tick waits on.
//!
//! The standard map takes two cache misses in a row, one for a control byte and one for the entry,
//! and cannot be told to load ahead. This one takes one, and can. It probes linearly, and closes
//! the gap after a removal, so keys that come and go for ever never make it grow.

use std::hash::BuildHasher;

use crate::memory::RandomState;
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

/// A key with its hash, so that several steps share one. It suits only the map that made it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hashed {
    key: u64,
    hash: u64,
}

pub(crate) struct FlatMap<V> {
    /// Its length is 0 or a power of two.
    entries: Vec<Entry<V>>,
    len: usize,
    /// How many more keys fit, with a fifth of the entries left unused.
    room: usize,
    hasher: RandomState,
}

impl<V> Default for FlatMap<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0, room: 0, hasher: RandomState::default() }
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
        if count <= self.room { Ok(()) } else { self.grow(self.len + count) }
    }

    pub(crate) fn clear(&mut self) {
        if self.len > 0 {
            self.entries.fill(Self::UNUSED);
            (self.len, self.room) = (0, self.room + self.len);
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<V> {
        self.get_hashed(self.hash(key))
    }

    #[inline(always)]
    pub(crate) fn get_hashed(&self, key: Hashed) -> Option<V> {
        self.find(key).1
    }

    /// Sets a key's value, or removes the key if the value is [`Spare::UNUSED`].
    #[inline]
    pub(crate) fn set(&mut self, key: u64, value: V) {
        self.set_hashed(self.hash(key), value);
    }

    #[inline(always)]
    pub(crate) fn set_hashed(&mut self, key: Hashed, value: V) {
        match self.find(key) {
            (at, Some(_)) => self.replace(at, value),
            (_, None) if value == V::UNUSED => {}
            (at, None) => {
                self.entries[at] = Entry { key: key.key, value };
                (self.len, self.room) = (self.len + 1, self.room - 1);
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: u64) {
        self.set(key, V::UNUSED);
    }

    /// In an order that depends on the hash seed, and so must not reach a result.
    pub(crate) fn keys(&self) -> impl Iterator<Item = u64> {
        self.entries.iter().filter(|entry| { entry.value } != V::UNUSED).map(|entry| entry.key)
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

    #[inline(always)]
    pub(crate) fn hash(&self, key: u64) -> Hashed {
        Hashed { key, hash: self.hasher.hash_one(key) }
    }

    /// Hashes a key, and starts loading the two cache lines that nearly every search for it ends in.
    #[inline(always)]
    pub(crate) fn prefetch(&self, key: u64) -> Hashed {
        let key = self.hash(key);
        if let Some([first, .., last]) = self.entries.get(self.home(key)..self.home(key) + 5) {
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

    /// Where the key is and its value, or else where it would go.
    #[inline(always)]
    fn find(&self, key: Hashed) -> (usize, Option<V>) {
        let mut at = self.home(key);
        while let Some(&Entry { key: found, value }) = self.entries.get(at)
            && value != V::UNUSED
        {
            if found == key.key {
                return (at, Some(value));
            }
            at = self.wrap(at + 1);
        }
        (at, None)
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
            if self.wrap(at.wrapping_sub(self.home(self.hash(key))))
                >= self.wrap(at.wrapping_sub(gap))
            {
                self.entries[gap] = self.entries[at];
                gap = at;
            }
            at = self.wrap(at + 1);
        }
        self.entries[gap] = Self::UNUSED;
        (self.len, self.room) = (self.len - 1, self.room + 1);
    }

    #[cold]
    fn grow(&mut self, keys: usize) -> Result<()> {
        let mut entries = Vec::new();
        memory::grow_to(&mut entries, (keys + keys / 4 + 5).next_power_of_two(), Self::UNUSED)?;
        (self.len, self.room) = (0, entries.len() / 5 * 4);
        for Entry { key, value } in std::mem::replace(&mut self.entries, entries) {
            if value != V::UNUSED {
                self.set(key, value);
            }
        }
        Ok(())
    }
}
