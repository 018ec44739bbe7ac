//! How often an entity is worth an update, by its distance.

use crate::world::options::{MAX_TIERS, Tier};
use crate::world::units::{Scale, is_within};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiers {
    radii: [u32; MAX_TIERS],
    /// By tier. A world with no tiers has one, whose period is 1.
    pub(crate) periods: [u32; MAX_TIERS],
    last: usize,
}

impl Default for Tiers {
    fn default() -> Self {
        Self { radii: [0; _], periods: [1; _], last: 0 }
    }
}

impl Tiers {
    pub(crate) fn new(tiers: &[Tier], scale: &Scale) -> Result<Self> {
        if tiers.len() > MAX_TIERS {
            return Err(Error::invalid("tiers", "must be at most 8"));
        }
        let mut new = Self { last: tiers.len().saturating_sub(1), ..Self::default() };
        for (row, tier) in tiers.iter().enumerate() {
            let refuse = |argument, cause| Err(Error::invalid(argument, cause).in_row(row));
            new.radii[row] =
                scale.length("radius", tier.radius).map_err(|error| error.in_row(row))?;
            if row > 0 && new.radii[row] <= new.radii[row - 1] {
                return refuse("radius", "must be at least a step above the one before");
            }
            if tier.period > 65_535 {
                return refuse("period", "must be at most 65,535");
            }
            new.periods[row] = tier.period;
        }
        Ok(new)
    }

    /// The radii that lie between two tiers.
    #[inline(always)]
    pub(crate) fn radii(&self) -> &[u32] {
        &self.radii[..self.last]
    }

    /// The first tier that a distance is within, or else the last.
    #[inline(always)]
    pub(crate) fn tier(&self, squared_distance: Option<u64>) -> usize {
        let squared_distance = squared_distance.unwrap_or(u64::MAX);
        self.radii().iter().filter(|&&radius| !is_within(squared_distance, radius)).count()
    }
}
