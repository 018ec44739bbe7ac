//! The scheduler's list, and the search for members that have waited too long.

use super::{SpawnerId, is_mostly_empty};
use crate::Result;
use crate::memory::{self, OrderedSet};
use crate::storage::{Shrink, SpareCapacity};

/// A member is overdue after this many ticks without a visit.
const OVERDUE_TICKS: u32 = 600;

/// The most ticks that the search takes to pass over the list. An overdue member is found within
/// two passes, so none waits 1,200 ticks.
const TICKS_PER_PASS: usize = 240;

#[derive(Debug, Default)]
pub(super) struct Members {
    /// Removal moves the last entry into the hole, which is part of the order that we promise.
    ids: SpareCapacity<OrderedSet<SpawnerId>>,
    /// For each position, the tick in which its member joined or was last visited.
    waiting_since: Vec<u32>,
    tick: u32,
    search: Search,
}

/// It runs from the end of the list to the start. A removal only ever moves a member towards the
/// start, so none can slip past it.
#[derive(Debug, Default)]
struct Search {
    /// The positions below this are still to be checked in this pass.
    position: usize,
    /// Where it stops in this tick.
    stop: usize,
    positions_per_tick: usize,
}

impl Members {
    #[inline]
    pub(super) fn ids(&self) -> &OrderedSet<SpawnerId> {
        &self.ids
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.waiting_since.len()
    }

    /// Makes room for `joining` more, so that inserting them cannot fail.
    pub(super) fn reserve(&mut self, joining: usize) -> Result<()> {
        self.ids.reserve(joining)?;
        memory::reserve(&mut self.waiting_since, joining)
    }

    pub(super) fn insert(&mut self, id: SpawnerId) {
        if self.ids.insert(id) {
            self.waiting_since.push(self.tick);
        }
    }

    pub(super) fn remove(&mut self, id: SpawnerId) {
        if let Some((position, _)) = self.ids.swap_remove_full(&id) {
            self.waiting_since.swap_remove(position);
        }
    }

    pub(super) fn clear(&mut self) {
        self.ids.clear();
        self.waiting_since.clear();
    }

    /// Moves to smaller tables, if there is memory for them.
    pub(super) fn shrink_if_mostly_empty(&mut self) {
        let peak = self.ids.peak();
        if is_mostly_empty(self.len(), peak) {
            self.ids.shrink();
            let mut smaller = Vec::new();
            if memory::reserve(&mut smaller, self.len()).is_ok() {
                smaller.append(&mut self.waiting_since);
                self.waiting_since = smaller;
            }
            crate::system::release_pages_of(peak);
        }
    }

    pub(super) fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        let (length, search) = (self.len(), &mut self.search);
        if search.position == 0 {
            (search.position, search.positions_per_tick) =
                (length, length.div_ceil(TICKS_PER_PASS));
        }
        search.stop = search.position.saturating_sub(search.positions_per_tick);
    }

    /// The next overdue member in this tick's part of the search.
    pub(super) fn next_overdue(&mut self) -> Option<SpawnerId> {
        self.search.position = self.search.position.min(self.len());
        while self.search.position > self.search.stop {
            self.search.position -= 1;
            if self.tick.wrapping_sub(self.waiting_since[self.search.position]) > OVERDUE_TICKS {
                return Some(self.ids[self.search.position]);
            }
        }
        None
    }

    /// Restarts the waits of `visited`. `start`, if known, is the position from which they lie in a row.
    pub(super) fn mark_visited(&mut self, visited: &[SpawnerId], start: Option<usize>) {
        if let Some(start) = start {
            self.waiting_since[start..start + visited.len()].fill(self.tick);
        } else {
            for position in visited.iter().filter_map(|id| self.ids.get_index_of(id)) {
                self.waiting_since[position] = self.tick;
            }
        }
    }
}
