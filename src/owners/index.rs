//! Large batches: exact matches through a hash of the owners, and the rest through [`Nearest`].

use std::sync::Arc;

use super::exact::ExactTable;
use super::nearest::Nearest;
use super::{
    OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, ResolverOptions, empty_with_capacity,
};
use crate::pool::{Pool, exclusive};
use crate::{Result, system};

/// Scratch memory for up to this many rows, about a megabyte, is kept for good.
const KEPT_ROWS: usize = 8192;
/// More is freed after this many calls in a row that each needed under a quarter of it.
const CALLS_BEFORE_SHRINKING: u32 = 256;

#[derive(Default)]
pub(super) struct Index {
    exact: ExactTable,
    /// The rows of the curves, without repeats, which could never win.
    curve_rows: Vec<u32>,
    nearest: Arc<Nearest>,
    results: Vec<OwnerResult>,
    peak_rows: usize,
    small_calls: u32,
}

impl Index {
    /// Hears how many rows each call indexes, so that memory comes back after a spike.
    pub(super) fn note_demand(&mut self, rows: usize) {
        let is_small = self.peak_rows > KEPT_ROWS && rows < self.peak_rows / 4;
        self.small_calls = if is_small { self.small_calls + 1 } else { 0 };
        if self.small_calls == CALLS_BEFORE_SHRINKING {
            (self.exact, self.curve_rows, self.results, self.peak_rows) = Default::default();
            *exclusive(&mut self.nearest) = Nearest::default();
            self.small_calls = 0;
            system::release_free_pages();
        }
        self.peak_rows = self.peak_rows.max(rows);
    }

    pub(super) fn find(
        &mut self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        options: &ResolverOptions,
        pool: &mut Pool,
    ) -> Result<&[OwnerResult]> {
        // All memory is reserved here, for the worst batch of this size, so nothing fails later.
        self.exact.reset(owners.len())?;
        empty_with_capacity(&mut self.curve_rows, owners.len())?;
        empty_with_capacity(&mut self.results, definitions.len())?;
        exclusive(&mut self.nearest).reset(owners.len(), definitions.len(), pool, options)?;

        self.match_exactly(owners, definitions);
        exclusive(&mut self.nearest).add_curves(owners, &self.curve_rows);
        Nearest::answer(&mut self.nearest, pool, |definition, owner| {
            self.results[definition] = OwnerResult::new(owners[owner].entity, OwnerMatch::Nearest);
        });
        Ok(&self.results)
    }

    /// Makes every result, and passes on the definitions that a nearest curve may yet answer.
    fn match_exactly(&mut self, owners: &[OwnerCandidate], definitions: &[OwnerDefinition]) {
        self.exact.fill(owners, |row| {
            if owners[row as usize].is_curve() {
                self.curve_rows.push(row);
            }
        });
        let nearest = exclusive(&mut self.nearest);
        self.exact.look_up(owners, definitions, |wanted, found| {
            let result = match found {
                Some(curve) if curve.is_curve() => {
                    OwnerResult::new(curve.entity, OwnerMatch::Curve)
                }
                Some(transform) => OwnerResult::new(transform.entity, OwnerMatch::Transform),
                None => OwnerResult::new(wanted.current_owner, OwnerMatch::None),
            };
            if found.is_none() && wanted.accepts_nearest() && !self.curve_rows.is_empty() {
                nearest.ask(self.results.len() as u32, wanted);
            }
            self.results.push(result);
        });
    }
}
