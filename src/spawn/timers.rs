//! One spawner's deadlines.

use super::min_max_heap::MinMaxHeap;
use super::time::NEVER;
use crate::Result;

/// The earliest deadline is kept inline, so a spawner with one place needs no memory of its own.
#[derive(Debug)]
pub(super) struct Timers {
    earliest: i64,
    later: MinMaxHeap,
}

impl Timers {
    pub(super) fn new() -> Self {
        Self { earliest: NEVER, later: MinMaxHeap::default() }
    }

    /// [`NEVER`] if there are no timers.
    pub(super) fn earliest(&self) -> i64 {
        self.earliest
    }

    pub(super) fn len(&self) -> usize {
        usize::from(self.earliest != NEVER) + self.later.values().len()
    }

    /// The deadlines, in no useful order.
    pub(super) fn deadlines(&self) -> impl Iterator<Item = i64> {
        let earliest = Some(self.earliest).filter(|&deadline| deadline != NEVER);
        earliest.into_iter().chain(self.later.values().iter().copied())
    }

    /// Makes room for `total` timers, so that starting up to that many cannot fail.
    pub(super) fn make_room(&mut self, total: usize) -> Result<()> {
        self.later.make_room(total.saturating_sub(1))
    }

    #[inline]
    pub(super) fn start(&mut self, deadline: i64) {
        if self.earliest != NEVER {
            self.later.push(self.earliest.max(deadline));
        }
        self.earliest = self.earliest.min(deadline);
    }

    pub(super) fn drop_earliest(&mut self) {
        self.earliest = self.later.pop_min().unwrap_or(NEVER);
    }

    pub(super) fn drop_latest(&mut self) {
        if self.later.pop_max().is_none() {
            self.earliest = NEVER;
        }
    }
}
