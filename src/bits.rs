//! Sets of bits: the members of a mask, and a mask of any length.

use std::iter;

use crate::{Result, memory};

/// The indices of the bits that are set, rising.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(index as usize)
    })
}

/// A set of small numbers.
#[derive(Debug, Default)]
pub(crate) struct BitSet {
    words: Vec<u64>,
}

impl BitSet {
    /// Makes room for the numbers below `end`.
    pub(crate) fn grow_to(&mut self, end: usize) -> Result<()> {
        memory::grow_to(&mut self.words, end.div_ceil(64), 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, number: u32) {
        self.words[number as usize / 64] |= 1 << (number % 64);
    }

    #[inline]
    pub(crate) fn remove(&mut self, number: u32) {
        self.words[number as usize / 64] &= !(1 << (number % 64));
    }

    #[inline]
    pub(crate) fn contains(&self, number: u32) -> bool {
        self.words.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 != 0)
    }

    #[inline]
    pub(crate) fn set(&mut self, number: u32, is_member: bool) {
        if is_member { self.insert(number) } else { self.remove(number) }
    }

    /// Rising.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.words)
            .flat_map(|(at, &word)| bits(word).map(move |bit| 64 * at + bit as u32))
    }
}

/// A set of small numbers that lists them in the order added, and is cleared at the cost of those.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    set: BitSet,
    list: Vec<u32>,
}

impl Marks {
    /// Makes room for all the numbers below `end`, so that adding them cannot fail.
    #[inline]
    pub(crate) fn grow_to(&mut self, end: usize) -> Result<()> {
        memory::reserve_total(&mut self.list, end)?;
        self.set.grow_to(end)
    }

    /// Returns whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.set.contains(number);
        if is_new {
            self.set.insert(number);
            self.list.push(number);
        }
        is_new
    }

    #[inline]
    pub(crate) fn contains(&self, number: u32) -> bool {
        self.set.contains(number)
    }

    #[inline]
    pub(crate) fn list(&self) -> &[u32] {
        &self.list
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.list.drain(..).for_each(|number| self.set.remove(number));
    }
}
