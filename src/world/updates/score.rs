//! When a pair with fields pending is eligible, and how it ranks. `simd::scoring` is its twin.

use crate::simd::scoring::{CLAIMED, CLAIMED_RATE, MAX_AGE, OWNED, PairState};
use crate::world::options::MAX_TIERS;
use crate::world::store::Tiers;

/// The tiers as updates read them. No change may wait for ever, so a period of 0 is the longest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rates {
    pub(super) periods: [u32; MAX_TIERS],
    pub(super) rates: [u32; MAX_TIERS],
}

impl Rates {
    pub(crate) fn new(tiers: &Tiers) -> Self {
        let longest = tiers.periods.into_iter().fold(1, u32::max);
        let periods = tiers.periods.map(|period| if period == 0 { longest } else { period });
        Self { periods, rates: periods.map(|period| 65_535 / period) }
    }

    /// A pair's period and rate.
    #[inline(always)]
    pub(crate) fn of(&self, entry: u32, tier: impl FnOnce() -> usize) -> (u32, u32) {
        if entry & CLAIMED != 0 {
            return (1, CLAIMED_RATE);
        }
        let tier = tier();
        (self.periods[tier], self.rates[tier])
    }
}

/// The state of a pair that is sent on this tick.
#[inline(always)]
pub(crate) fn sent_at(now: u32) -> PairState {
    PairState { pending: 0, sent: now << 1 }
}

/// Ticks since it was sent. That wraps at 2^31, which at worst delays an update by one period.
#[inline(always)]
pub(crate) fn age(state: PairState, now: u32) -> u32 {
    (now << 1).wrapping_sub(state.sent & !1) >> 1
}

/// The fields that the observer may not be told of.
#[inline(always)]
pub(crate) fn hidden(entry: u32, owner_fields: u32) -> u32 {
    if entry & OWNED == 0 { owner_fields } else { 0 }
}

#[inline(always)]
pub(super) fn score(age: u32, weight: u8, rate: u32) -> u64 {
    u64::from(age.min(MAX_AGE)) * u64::from(weight) * u64::from(rate)
}

/// Ages a pair that has fields pending. Returns its age. It is eligible from `period` on.
#[inline(always)]
pub(super) fn wait(state: &mut PairState, period: u32, now: u32) -> u32 {
    // Idle time earns no rank.
    let age = age(*state, now).min(period | (state.sent & 1).wrapping_neg());
    state.sent = now.wrapping_sub(age) << 1 | 1;
    age
}
