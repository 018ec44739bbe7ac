//! Large batches: exact matches through a hash of the owners, and the rest through [`Nearest`].

use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::key::Key;
use super::nearest::Nearest;
use super::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult};
use crate::pool::{Pool, exclusive};
use crate::{Error, Result};

/// Scratch memory for up to this many rows, about a megabyte, is kept for good.
const KEPT_ROWS: usize = 8192;
/// More is freed after this many calls in a row that each needed under a quarter of it.
const PATIENCE: u32 = 256;

#[derive(Default)]
pub(super) struct Index {
    hasher: ahash::RandomState,
    /// The first row with each key.
    exact: HashTable<u32>,
    /// The rows of the curves, without repeats, which could never win.
    curve_rows: Vec<u32>,
    nearest: Arc<Nearest>,
    peak_rows: usize,
    small_calls: u32,
}

impl Index {
    /// Hears how many rows each call indexes, so that memory comes back after a spike.
    pub(super) fn note_demand(&mut self, rows: usize) {
        let is_small = self.peak_rows > KEPT_ROWS && rows < self.peak_rows / 4;
        self.small_calls = if is_small { self.small_calls + 1 } else { 0 };
        if self.small_calls == PATIENCE {
            (self.exact, self.curve_rows, self.peak_rows) = Default::default();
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
        results: &mut [OwnerResult],
    ) -> Result<()> {
        // All memory is reserved here, for the worst batch of this size, so nothing fails later.
        self.exact.clear();
        self.exact.try_reserve(owners.len(), |_| 0).map_err(|_| Error::out_of_memory())?;
        super::empty_with_room(&mut self.curve_rows, owners.len())?;
        exclusive(&mut self.nearest).reset(owners.len(), definitions.len(), pool, y_scale)?;

        self.hash_owners(owners);
        self.match_exactly(owners, definitions, results);
        exclusive(&mut self.nearest).add_curves(owners, &self.curve_rows);
        Nearest::answer(&mut self.nearest, pool, |definition, owner| {
            results[definition] = OwnerResult::new(owners[owner].entity, OwnerMatch::Nearest);
        });
        Ok(())
    }

    fn hash_owners(&mut self, owners: &[OwnerCandidate]) {
        let key_at = |&row: &u32| Key::of(&owners[row as usize]);
        for (row, owner) in (0..).zip(owners) {
            let key = Key::of(owner);
            let is_same = |other: &u32| key_at(other) == key;
            let rehash = |other: &u32| self.hasher.hash_one(key_at(other));
            if let Entry::Vacant(slot) =
                self.exact.entry(self.hasher.hash_one(key), is_same, rehash)
            {
                slot.insert(row);
                if owner.is_curve() {
                    self.curve_rows.push(row);
                }
            }
        }
    }

    /// Writes every result, and passes on the definitions that a nearest curve may yet answer.
    fn match_exactly(
        &mut self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        results: &mut [OwnerResult],
    ) {
        let nearest = exclusive(&mut self.nearest);
        let has_curves = !self.curve_rows.is_empty();
        let has_transforms = self.curve_rows.len() < self.exact.len();
        let look_up = |wanted, kind| {
            let key = Key::wanted(wanted, kind);
            let is_same = |&row: &u32| Key::of(&owners[row as usize]) == key;
            let &row = self.exact.find(self.hasher.hash_one(key), is_same)?;
            Some(owners[row as usize].entity)
        };
        for (row, (wanted, result)) in (0..).zip(definitions.iter().zip(results)) {
            *result = if has_transforms && let Some(owner) = look_up(wanted, 0) {
                OwnerResult::new(owner, OwnerMatch::Transform)
            } else if has_curves && let Some(owner) = look_up(wanted, OwnerCandidate::CURVE) {
                OwnerResult::new(owner, OwnerMatch::Curve)
            } else {
                if has_curves && wanted.accepts_nearest() {
                    nearest.ask(row, wanted);
                }
                OwnerResult::new(wanted.current_owner, OwnerMatch::None)
            };
        }
    }
}
