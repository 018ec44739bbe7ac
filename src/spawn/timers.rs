//! One spawner's timers.

use super::ObjectId;
use super::min_max_heap::MinMaxHeap;
use super::time::NEVER;
use crate::Result;

/// Ordered by deadline and then object, so that it is defined which of two equal deadlines ends first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Timer {
    /// The deadline, above one bit that says whether there is an object. An `Option` would add 8 bytes.
    deadline_and_flag: u64,
    object: u64,
}

impl Timer {
    const NONE: Self = Self::new(NEVER, None);

    pub(super) const fn new(deadline: i64, object: Option<ObjectId>) -> Self {
        let deadline = (deadline as u64) << 1;
        match object {
            Some(ObjectId(object)) => Self { deadline_and_flag: deadline | 1, object },
            None => Self { deadline_and_flag: deadline, object: 0 },
        }
    }

    #[inline]
    pub(super) fn deadline(self) -> i64 {
        (self.deadline_and_flag >> 1) as i64
    }

    /// The object whose death started it, if that death named one.
    #[inline]
    pub(super) fn object(self) -> Option<ObjectId> {
        if self.deadline_and_flag & 1 == 1 { Some(ObjectId(self.object)) } else { None }
    }
}

/// The earliest is kept inline, so a spawner with one place needs no memory of its own.
#[derive(Debug)]
pub(super) struct Timers {
    earliest: Timer,
    later: MinMaxHeap<Timer>,
}

impl Timers {
    pub(super) fn new() -> Self {
        Self { earliest: Timer::NONE, later: MinMaxHeap::new() }
    }

    /// [`NEVER`] if there are no timers.
    pub(super) fn earliest_deadline(&self) -> i64 {
        self.earliest.deadline()
    }

    fn is_empty(&self) -> bool {
        self.earliest_deadline() == NEVER
    }

    pub(super) fn len(&self) -> usize {
        usize::from(!self.is_empty()) + self.later.values().len()
    }

    /// In no useful order.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Timer> {
        (0..self.len()).map(|index| *self.later.values().get(index).unwrap_or(&self.earliest))
    }

    /// Makes room for `total` timers, so that starting up to that many cannot fail.
    pub(super) fn reserve_total(&mut self, total: usize) -> Result<()> {
        self.later.reserve_total(total.saturating_sub(1))
    }

    #[inline]
    pub(super) fn start(&mut self, timer: Timer) {
        if self.is_empty() {
            self.earliest = timer;
        } else {
            self.later.push(self.earliest.max(timer));
            self.earliest = self.earliest.min(timer);
        }
    }

    /// Gives every timer a new deadline. Never allocates.
    pub(super) fn change_deadlines(&mut self, change: impl Fn(i64) -> i64) {
        if self.is_empty() {
            return;
        }
        let change = |timer: Timer| Timer::new(change(timer.deadline()), timer.object());
        self.later.change_all(change);
        // Deadlines that have become equal are ordered by object, so the earliest may be another.
        let first = change(self.pop_earliest());
        self.start(first);
    }

    /// There must be a timer.
    #[inline]
    pub(super) fn pop_earliest(&mut self) -> Timer {
        std::mem::replace(&mut self.earliest, self.later.pop_min().unwrap_or(Timer::NONE))
    }

    /// There must be a timer.
    pub(super) fn pop_latest(&mut self) -> Timer {
        self.later.pop_max().unwrap_or_else(|| self.pop_earliest())
    }
}
