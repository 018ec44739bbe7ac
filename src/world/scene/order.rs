//! Every observer, with neighbours together. They hold the same entities, so whoever goes through
//! them in this order finds those in the cache.

use super::Foci;
use crate::mix::mix;
use crate::world::store::Store;
use crate::{Result, memory};

/// Few observers go far in this many ticks.
const TICKS_BETWEEN_SORTS: u64 = 32;

#[derive(Debug, Default)]
pub(crate) struct Order {
    /// A place on a Z-order curve in the high half, and a number in the low. Has every number but 0.
    keys: Vec<u64>,
    sorted_at: u64,
}

impl Order {
    /// Some may have been removed, and any that was added since the last tick may be missing.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = u32> {
        self.keys.iter().map(|&key| key as u32)
    }

    /// `is_busy` says whether the last tick went through many observers.
    pub(crate) fn update(
        &mut self,
        store: &Store,
        foci: &Foci,
        tick: u64,
        is_busy: bool,
    ) -> Result<()> {
        let (known, count) = (self.keys.len(), store.observers.number_count() - 1);
        memory::extend(&mut self.keys, known as u64 + 1..=count as u64)?;
        if count > 2 * known || is_busy && tick >= self.sorted_at + TICKS_BETWEEN_SORTS {
            let shift = (store.settings.radius / 2).max(1).ilog2();
            let spread = |coordinate: i32| {
                (0..16).fold(0, |all, bit| all | (coordinate >> shift >> bit & 1) << (2 * bit))
                    as u32
            };
            for key in &mut self.keys {
                let place = foci.active[*key as u32 as usize].all().first().map_or(0, |focus| {
                    (spread(focus.at[0]) | spread(focus.at[1]) << 1) ^ mix(focus.scope) as u32
                });
                *key = u64::from(place) << 32 | u64::from(*key as u32);
            }
            self.keys.sort_unstable();
            self.sorted_at = tick;
        }
        Ok(())
    }
}
