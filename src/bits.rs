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

    pub(crate) fn clear(&mut self) {
        self.words.fill(0);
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
        self.words[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// Rising.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.words)
            .flat_map(|(at, &word)| bits(word).map(move |bit| 64 * at + bit as u32))
    }

    /// The least member that is not below `start`.
    pub(crate) fn first_from(&self, start: u32) -> Option<u32> {
        let mut wanted = u64::MAX << (start % 64);
        let mut words = (start / 64..).zip(self.words.get(start as usize / 64..)?);
        words.find_map(|(at, &word)| {
            let bit = bits(word & std::mem::replace(&mut wanted, u64::MAX)).next()?;
            Some(64 * at + bit as u32)
        })
    }
}
