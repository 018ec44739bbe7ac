//! Times, the clock, ranges of durations, and the random stream that draws from them.

use super::SpawnerId;
use crate::mix::{GOLDEN_GAMMA, mix};
use crate::{Error, ErrorKind, Result};

/// Every time and duration is at least 0 and below this: 2^62. So a sum of two never overflows.
pub const TIME_LIMIT: i64 = 1 << 62;

/// Later than any clock plus any duration.
pub(super) const NEVER: i64 = i64::MAX;

pub(super) fn check_time(argument: &'static str, time: i64) -> Result<()> {
    if !(0..TIME_LIMIT).contains(&time) {
        return Err(Error::invalid(argument, "must be at least 0 and below 2^62"));
    }
    Ok(())
}

/// The time that has passed, which never falls, whatever the host's clock does.
#[derive(Debug)]
pub(super) struct Clock {
    elapsed: i64,
    last_reading: i64,
    highest_reading: i64,
}

impl Clock {
    pub(super) fn new(now: i64) -> Result<Self> {
        check_time("now", now)?;
        Ok(Self { elapsed: 0, last_reading: now, highest_reading: now })
    }

    #[inline]
    pub(super) fn elapsed(&self) -> i64 {
        self.elapsed
    }

    #[inline]
    pub(super) fn advance(&mut self, now: i64) -> Result<()> {
        check_time("now", now)?;
        // The step back up from a reading that was too low is not time passing.
        let since =
            if now >= self.highest_reading { self.highest_reading } else { self.last_reading };
        let elapsed = self.elapsed + (now - since).max(0);
        if elapsed >= TIME_LIMIT {
            let cause = "would take the time passed to 2^62: if an earlier `now` was far too large, move the spawners to a new queue";
            return Err(Error::new(ErrorKind::Limit, "now", cause));
        }
        *self = Self { elapsed, last_reading: now, highest_reading: self.highest_reading.max(now) };
        Ok(())
    }
}

/// The durations from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    /// The shortest.
    pub min: i64,
    /// The longest.
    pub max: i64,
}

impl Interval {
    /// The durations from `min` to `max`.
    pub const fn new(min: i64, max: i64) -> Self {
        Self { min, max }
    }

    /// That one duration.
    pub const fn exactly(duration: i64) -> Self {
        Self::new(duration, duration)
    }

    pub(super) fn check(self, min_name: &'static str, max_name: &'static str) -> Result<()> {
        check_time(min_name, self.min)?;
        check_time(max_name, self.max)?;
        if self.min > self.max {
            return Err(Error::invalid(min_name, "must not be above the maximum of its range"));
        }
        Ok(())
    }
}

/// A fraction to multiply durations by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    numerator: u32,
    denominator: u32,
}

impl Scale {
    pub(super) fn new(numerator: u32, denominator: u32) -> Result<Self> {
        if denominator == 0 {
            return Err(Error::invalid("denominator", "must be at least 1"));
        }
        Ok(Self { numerator, denominator })
    }

    /// Rounds up, so that no timer is early. A result that is too long comes back as [`TIME_LIMIT`].
    pub(super) fn apply(self, duration: i64) -> i64 {
        let product = duration as u128 * u128::from(self.numerator);
        product.div_ceil(self.denominator.into()).min(TIME_LIMIT as u128) as i64
    }
}

/// One spawner's own SplitMix64 stream, so that its draws do not depend on its neighbours.
#[derive(Debug)]
pub(super) struct RandomStream(u64);

impl RandomStream {
    pub(super) fn new(seed: u64, id: SpawnerId) -> Self {
        Self(mix(seed ^ mix(id.0)))
    }

    pub(super) fn draw(&mut self, interval: Interval) -> i64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        let choices = (interval.max - interval.min + 1) as u64;
        interval.min + ((u128::from(mix(self.0)) * u128::from(choices)) >> 64) as i64
    }
}
