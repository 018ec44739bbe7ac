//! A priority queue of slots, by wake time and then id.

use std::cmp::Reverse;

use super::min_tree::{Key, MAX_TAKEN, MinTree};
use crate::{Result, memory};

/// A slot with timers is in one of two places: it waits in the tree, or it was found due and is in
/// the sorted list. Only what is due is ever sorted, and only a few hundred at a time.
#[derive(Debug)]
pub(super) struct WakeQueue {
    waiting: MinTree,
    /// Keys and their slots, with the lowest key at the end.
    due: Vec<(Key, u32)>,
}

impl WakeQueue {
    pub(super) fn new() -> Self {
        Self { waiting: MinTree::new(), due: Vec::new() }
    }

    /// Makes room for `slots` slots. Nothing else here allocates.
    pub(super) fn reserve_total(&mut self, slots: usize) -> Result<()> {
        self.waiting.grow_to(slots)?;
        memory::reserve_total(&mut self.due, slots.min(MAX_TAKEN))
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        self.waiting.prefetch(slot);
    }

    /// `old` is the key that the slot has now: [`Key::IDLE`] if it is new or was just popped.
    #[inline]
    pub(super) fn update(&mut self, slot: usize, old: Key, new: Key) {
        if old != Key::IDLE
            && let Ok(index) = self.due.binary_search_by(|(key, _)| old.cmp(key))
        {
            self.due.remove(index);
        }
        self.waiting.set(slot, new);
    }

    #[inline]
    pub(super) fn has_due(&self, clock: i64) -> bool {
        self.waiting.min().wake() <= clock || !self.due.is_empty()
    }

    /// Takes out the due slot with the lowest key. `prefetch` hears of slots that will follow it.
    #[inline]
    pub(super) fn pop(&mut self, clock: i64, prefetch: impl Fn(usize)) -> Option<usize> {
        match self.due.last() {
            None => self.refill(clock, prefetch),
            Some(&(next, _)) if self.waiting.min() < next => return self.waiting.pop_min(),
            Some(_) => {}
        }
        self.due.pop().map(|(_, slot)| slot as usize)
    }

    fn refill(&mut self, clock: i64, prefetch: impl Fn(usize)) {
        self.waiting.take_lowest(Key::last_at(clock), |key, slot| {
            prefetch(slot);
            self.due.push((key, slot as u32));
        });
        self.due.sort_unstable_by_key(|&(key, _)| Reverse(key));
    }
}
