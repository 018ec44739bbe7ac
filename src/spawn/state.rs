//! A spawner as the host reads it, to save it or to show it.

use super::ObjectId;
use super::spawner::{Record, Spawner};

/// One timer as of the last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerState {
    /// The time until it is due, never below 0.
    pub time_left: i64,
    /// The object whose death started it, if that death named one.
    pub object: Option<ObjectId>,
}

/// One spawner as of the last tick. No time left is below 0.
#[derive(Clone, Copy, Debug)]
pub struct SpawnerState<'q> {
    pub(super) record: &'q Record,
    pub(super) clock: i64,
}

impl SpawnerState<'_> {
    /// Its settings, and how many of its objects are alive.
    pub fn settings(&self) -> Spawner {
        self.record.settings()
    }

    /// The time left on the hold that its last refusal set.
    pub fn hold_left(&self) -> i64 {
        self.left_until(self.record.held_until())
    }

    /// How many timers it has: one for each empty place.
    pub fn timer_count(&self) -> usize {
        self.record.timers().len()
    }

    /// The time left on each timer, ascending.
    pub fn times_left(&self) -> Vec<i64> {
        self.timers().into_iter().map(|timer| timer.time_left).collect()
    }

    /// Its timers, by rising time left and then object.
    pub fn timers(&self) -> Vec<TimerState> {
        let mut timers: Vec<_> = self.unsorted_timers().collect();
        timers.sort_unstable();
        timers
    }

    pub(crate) fn unsorted_timers(&self) -> impl ExactSizeIterator<Item = TimerState> {
        self.record.timers().iter().map(|timer| TimerState {
            time_left: self.left_until(timer.deadline()),
            object: timer.object(),
        })
    }

    fn left_until(&self, deadline: i64) -> i64 {
        (deadline - self.clock).max(0)
    }
}
