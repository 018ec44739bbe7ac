//! Giving memory back after a spike, without thrashing when the size goes up and down.

use std::hash::Hash;

use crate::memory::{HashSet, OrderedSet};
use crate::system;

/// A peak of fewer items than this is not worth an allocation.
const SMALLEST_PEAK: usize = 512;
const TICKS_TO_WAIT: usize = 1024;
const FEWEST_CHANGES_TO_WAIT: usize = 16 * TICKS_TO_WAIT;
/// Each time that memory is given back and then needed again, up to this many, the wait quadruples.
const MOST_BACKOFFS: u32 = 3;

/// How often a call is likely to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// For each entity. The wait is as many calls as the peak had items, which outlasts any run of
    /// single changes that goes down from the peak and straight up again.
    Change,
    /// About once a tick.
    Tick,
}

/// Says when an object's use has stayed under a quarter of its peak for long enough.
///
/// It counts calls and reads no clock, so the same calls give memory back at the same point.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShrinkPolicy {
    peak: usize,
    /// In single changes.
    waited: u64,
    /// The use at which memory was last given back.
    kept: Option<usize>,
    backoffs: u32,
    /// The peak from which memory was last given back.
    last_peak: usize,
}

impl ShrinkPolicy {
    /// Counts a call that used room for `used` items. After `true`, the caller shrinks to fit them,
    /// and then calls [`Self::release_pages`].
    #[inline(always)]
    pub(crate) fn is_due(&mut self, used: usize, pace: Pace) -> bool {
        if used >= self.peak / 4 {
            self.rise_to(used);
            return false;
        }
        self.peak >= SMALLEST_PEAK && self.wait(used, pace)
    }

    /// Hands the pages that shrinking has freed back to the system.
    pub(crate) fn release_pages(&self) {
        system::release_pages_of(self.last_peak);
    }

    /// Notes that room is about to be reserved for `used` items, by a call that may yet be refused.
    #[inline(always)]
    pub(crate) fn rise_to(&mut self, used: usize) {
        if used >= self.peak / 4 {
            (self.peak, self.waited) = (self.peak.max(used), 0);
        }
    }

    fn wait(&mut self, used: usize, pace: Pace) -> bool {
        let changes = self.peak.max(FEWEST_CHANGES_TO_WAIT);
        self.waited += if pace == Pace::Tick { changes.div_ceil(TICKS_TO_WAIT) as u64 } else { 1 };
        let has_grown_back = self.kept.is_some_and(|kept| self.peak > 2 * kept);
        let backoffs = (self.backoffs + u32::from(has_grown_back)).min(MOST_BACKOFFS);
        if self.waited >> (2 * backoffs) < changes as u64 {
            return false;
        }
        *self = Self { peak: used, waited: 0, kept: Some(used), backoffs, last_peak: self.peak };
        true
    }
}

/// A container that can give back the room that it does not use.
pub(crate) trait Shrink {
    /// Moves to an allocation that just fits, or stays if there is no memory for one. The standard
    /// `shrink_to_fit` would abort.
    fn shrink(&mut self);
}

impl<T> Shrink for Vec<T> {
    fn shrink(&mut self) {
        let mut smaller = Self::new();
        if smaller.try_reserve_exact(self.len()).is_ok() {
            smaller.append(self);
            *self = smaller;
        }
    }
}

impl<T: Hash + Eq> Shrink for HashSet<T> {
    fn shrink(&mut self) {
        let mut smaller = Self::default();
        if smaller.try_reserve(self.len()).is_ok() {
            smaller.extend(self.drain());
            *self = smaller;
        }
    }
}

impl<T: Hash + Eq> Shrink for OrderedSet<T> {
    fn shrink(&mut self) {
        let mut smaller = Self::default();
        if smaller.try_reserve_exact(self.len()).is_ok() {
            smaller.extend(self.drain(..));
            *self = smaller;
        }
    }
}
