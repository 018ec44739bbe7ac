//! Large batches: exact matches through a hash of the owners, and the rest through [`Nearest`].

use std::sync::Arc;

use super::exact::{CURVE, ExactTable, TRANSFORM};
use super::nearest::Nearest;
use super::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, empty_with_room};
use crate::Result;
use crate::pool::{Pool, exclusive};

/// Scratch memory for up to this many rows, about a megabyte, is kept for good.
const KEPT_ROWS: usize = 8192;
/// More is freed after this many calls in a row that each needed under a quarter of it.
const PATIENCE: u32 = 256;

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
        if self.small_calls == PATIENCE {
            (self.exact, self.curve_rows, self.results, self.peak_rows) = Default::default();
            *exclusive(&mut self.nearest) = Nearest::default();
        }
        self.peak_rows = self.peak_rows.max(rows);
    }

    pub(super) fn find(
        &mut self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        y_scale: f32,
        pool: &mut Pool,
    ) -> Result<&[OwnerResult]> {
        // All memory is reserved here, for the worst batch of this size, so nothing fails later.
        self.exact.reset(owners.len())?;
        empty_with_room(&mut self.curve_rows, owners.len())?;
        empty_with_room(&mut self.results, definitions.len())?;
        exclusive(&mut self.nearest).reset(owners.len(), definitions.len(), pool, y_scale)?;

        self.hash_owners(owners);
        self.match_exactly(owners, definitions);
        exclusive(&mut self.nearest).add_curves(owners, &self.curve_rows);
        Nearest::answer(&mut self.nearest, pool, |definition, owner| {
            self.results[definition] = OwnerResult::new(owners[owner].entity, OwnerMatch::Nearest);
        });
        Ok(&self.results)
    }

    fn hash_owners(&mut self, owners: &[OwnerCandidate]) {
        for (row, owner) in owners.iter().enumerate() {
            if self.exact.insert(owners, row) && owner.is_curve() {
                self.curve_rows.push(row as u32);
            }
        }
    }

    /// Makes every result, and passes on the definitions that a nearest curve may yet answer.
    fn match_exactly(&mut self, owners: &[OwnerCandidate], definitions: &[OwnerDefinition]) {
        let (exact, nearest) = (&self.exact, exclusive(&mut self.nearest));
        let has_curves = !self.curve_rows.is_empty();
        let has_transforms = self.curve_rows.len() < exact.len();
        for (row, wanted) in (0..).zip(definitions) {
            let probe = exact.probe(wanted);
            let result =
                if has_transforms && let Some(owner) = exact.find(owners, &probe, TRANSFORM) {
                    OwnerResult::new(owner.entity, OwnerMatch::Transform)
                } else if has_curves && let Some(owner) = exact.find(owners, &probe, CURVE) {
                    OwnerResult::new(owner.entity, OwnerMatch::Curve)
                } else {
                    if has_curves && wanted.accepts_nearest() {
                        nearest.ask(row, wanted);
                    }
                    OwnerResult::new(wanted.current_owner, OwnerMatch::None)
                };
            self.results.push(result);
        }
    }
}
