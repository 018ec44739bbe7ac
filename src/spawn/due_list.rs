//! The spawners that are due, in the order in which a tick returns them.

use std::cmp::Reverse;

use super::SpawnerId;
use crate::{Result, memory};

const ABSENT: u32 = u32::MAX;

/// Only a tie brings more than this many at once.
const MOST_SORTED_AHEAD: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) wake: i64,
    pub(super) id: SpawnerId,
    pub(super) slot: u32,
}

impl Entry {
    /// `(wake, id)` as one number, which compares without a branch.
    fn rank(&self) -> u128 {
        (self.wake as u128) << 64 | u128::from(self.id.0)
    }
}

/// Usually it is filled at once and then only drained, and a sorted list does that fastest. Any
/// other change turns it into a binary heap that knows where each slot is, until it is next empty.
#[derive(Debug, Default)]
pub(super) struct DueList {
    /// A heap, or sorted with the first at the end.
    entries: Vec<Entry>,
    is_heap: bool,
    /// For each slot, its place in the heap.
    places: Vec<u32>,
}

impl DueList {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn earliest(&self) -> Option<i64> {
        let first = if self.is_heap { self.entries.first() } else { self.entries.last() };
        first.map(|entry| entry.wake)
    }

    /// Makes room for `slots` slots, so that a tick in which all are due does not allocate.
    pub(super) fn make_room(&mut self, slots: usize) -> Result<()> {
        memory::reserve_total(&mut self.entries, slots)?;
        memory::grow_to(&mut self.places, slots, ABSENT)
    }

    /// `most_taken` is how many this tick may still take. A heap leaves the cost of ordering the
    /// others to the ticks that take them.
    pub(super) fn extend(
        &mut self,
        entries: impl ExactSizeIterator<Item = Entry>,
        most_taken: usize,
    ) {
        if self.is_empty() && entries.len() <= most_taken.saturating_mul(4).max(MOST_SORTED_AHEAD) {
            self.is_heap = false;
            self.entries.extend(entries);
            self.entries.sort_unstable_by_key(|entry| Reverse(entry.rank()));
        } else {
            self.become_heap();
            for entry in entries {
                self.entries.push(entry);
                self.sift_up(self.entries.len() - 1, entry);
            }
        }
    }

    /// Removes the first, and returns its slot.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<usize> {
        if !self.is_heap {
            return self.entries.pop().map(|entry| entry.slot as usize);
        }
        let slot = self.entries.first()?.slot as usize;
        self.remove_from_heap(slot);
        Some(slot)
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: usize) {
        if !self.is_empty() {
            self.become_heap();
            self.remove_from_heap(slot);
        }
    }

    /// A list in rising order is a heap already.
    fn become_heap(&mut self) {
        if !std::mem::replace(&mut self.is_heap, true) {
            self.entries.reverse();
            for (place, entry) in (0..).zip(&self.entries) {
                self.places[entry.slot as usize] = place;
            }
        }
    }

    fn remove_from_heap(&mut self, slot: usize) {
        let hole = std::mem::replace(&mut self.places[slot], ABSENT);
        if hole != ABSENT {
            self.fill(hole as usize);
        }
    }

    /// Walks the hole to the bottom, where the last entry most likely belongs, and puts that in it.
    fn fill(&mut self, mut hole: usize) {
        let Some(last) = self.entries.pop().filter(|_| hole < self.entries.len()) else { return };
        while let Some([left, right]) = self.entries.get(2 * hole + 1..2 * hole + 3) {
            let child = 2 * hole + 1 + usize::from(right.rank() < left.rank());
            self.put(hole, self.entries[child]);
            hole = child;
        }
        if let Some(&only_child) = self.entries.get(2 * hole + 1) {
            self.put(hole, only_child);
            hole = 2 * hole + 1;
        }
        self.sift_up(hole, last);
    }

    fn sift_up(&mut self, mut hole: usize, entry: Entry) {
        while hole > 0 && entry.rank() < self.entries[(hole - 1) / 2].rank() {
            self.put(hole, self.entries[(hole - 1) / 2]);
            hole = (hole - 1) / 2;
        }
        self.put(hole, entry);
    }

    fn put(&mut self, place: usize, entry: Entry) {
        self.entries[place] = entry;
        self.places[entry.slot as usize] = place as u32;
    }
}
