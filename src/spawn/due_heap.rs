//! The spawners that are due, in the order in which a tick returns them.

use super::SpawnerId;
use crate::simd::prefetch;
use crate::{Result, memory};

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    wake: i64,
    id: SpawnerId,
    slot: u32,
}

impl Entry {
    /// `(wake, id)` as one number, which compares without a branch.
    fn rank(&self) -> u128 {
        (self.wake as u128) << 64 | u128::from(self.id.0)
    }
}

/// A binary heap that knows where each slot is, so that removal leaves no dead entry behind.
#[derive(Debug, Default)]
pub(super) struct DueHeap {
    entries: Vec<Entry>,
    /// For each slot, its place in `entries`.
    places: Vec<u32>,
}

impl DueHeap {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn earliest(&self) -> Option<i64> {
        self.entries.first().map(|entry| entry.wake)
    }

    /// Makes room for `slots` slots, so that a tick in which all are due does not allocate.
    pub(super) fn make_room(&mut self, slots: usize) -> Result<()> {
        memory::reserve_total(&mut self.entries, slots)?;
        memory::grow_to(&mut self.places, slots, ABSENT)
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        prefetch(&self.places[slot]);
    }

    pub(super) fn push(&mut self, slot: usize, wake: i64, id: SpawnerId) {
        let entry = Entry { wake, id, slot: slot as u32 };
        self.entries.push(entry);
        self.sift_up(self.entries.len() - 1, entry);
    }

    /// Removes the first, and returns its slot.
    pub(super) fn pop(&mut self) -> Option<usize> {
        let slot = self.entries.first()?.slot as usize;
        self.places[slot] = ABSENT;
        self.fill(0);
        Some(slot)
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: usize) {
        // Usually nothing is due, and then `places` need not come into the cache.
        if !self.is_empty() && self.places[slot] != ABSENT {
            let hole = std::mem::replace(&mut self.places[slot], ABSENT);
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
