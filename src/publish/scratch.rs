//! Notes about slots that last for one batch, and cost nothing for the slots that it leaves alone.

use std::iter;

use crate::forest::Forest;
use crate::index::{InterestIndex, ItemCell};
use crate::storage::Slot;
use crate::{Result, memory};

/// A set of slots, at a bit each so that it stays in cache.
#[derive(Default)]
pub(super) struct SlotSet {
    words: Vec<u64>,
    used_words: Vec<u32>,
}

impl SlotSet {
    /// Makes room for all slots below `slots`.
    pub(super) fn reserve(&mut self, slots: usize) -> Result<()> {
        memory::grow_to(&mut self.words, slots.div_ceil(64), 0)?;
        memory::reserve_total(&mut self.used_words, self.words.len())
    }

    pub(super) fn clear(&mut self) {
        self.used_words.drain(..).for_each(|word| self.words[word as usize] = 0);
    }

    #[inline]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.words.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    /// Returns whether the slot was new.
    #[inline]
    pub(super) fn insert(&mut self, slot: Slot) -> bool {
        let (word, bit) = (&mut self.words[slot as usize / 64], 1 << (slot % 64));
        if *word == 0 {
            self.used_words.push(slot / 64);
        }
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}

/// Remembers the depths of nodes, so that asking for every item of a chain climbs it only once.
#[derive(Default)]
pub(super) struct Depths {
    known: SlotSet,
    depths: Vec<u32>,
}

impl Depths {
    /// Makes room for all slots below `slots`.
    pub(super) fn reserve(&mut self, slots: usize) -> Result<()> {
        self.known.reserve(slots)?;
        memory::grow_to(&mut self.depths, slots, 0)
    }

    pub(super) fn clear(&mut self) {
        self.known.clear();
    }

    /// The number of carriers above an item.
    pub(super) fn of<T: Copy>(&mut self, index: &InterestIndex<T>, item: ItemCell) -> u32 {
        index.node_ridden_at(item).map_or(0, |node| 1 + self.of_node(index.forest(), node))
    }

    fn of_node(&mut self, forest: &Forest<()>, slot: Slot) -> u32 {
        let upwards = || iter::successors(Some(slot), |&slot| forest.carrier(slot));
        let (mut unknown, mut depth) = (0, 0);
        for above in upwards() {
            if forest.carrier(above).is_none() {
                break;
            }
            if !self.known.insert(above) {
                depth = self.depths[above as usize];
                break;
            }
            unknown += 1;
        }
        depth += unknown;
        for (above, steps) in upwards().zip(0..unknown) {
            self.depths[above as usize] = depth - steps;
        }
        depth
    }
}
