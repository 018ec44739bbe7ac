//! Large batches: exact matches through a hash of the owners, and the rest through [`Nearest`].

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use hashbrown::HashTable;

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
        self.exact.clear();
        self.exact.try_reserve(owners.len(), |_| 0).map_err(|_| Error::out_of_memory())?;
        super::empty_with_room(&mut self.curve_rows, owners.len())?;
        super::empty_with_room(&mut self.results, definitions.len())?;
        exclusive(&mut self.nearest).reset(owners.len(), definitions.len(), pool, y_scale)?;

        self.hash_owners(owners);
        self.match_exactly(owners, definitions);
        exclusive(&mut self.nearest).add_curves(owners, &self.curve_rows);
        Nearest::answer(&mut self.nearest, pool, |definition, owner| {
            self.results[definition] = OwnerResult::new(owners[owner].entity, OwnerMatch::Nearest);
        });
        Ok(&self.results)
    }

    #[inline(never)]
    fn hash_owners(&mut self, owners: &[OwnerCandidate]) {
        for (row, owner) in (0..).zip(owners) {
            let key = Key::of(owner);
            let hash = hash(&self.hasher, key);
            if find_row(&self.exact, owners, key, hash).is_none() {
                self.exact.insert_unique(hash, row, |_| unreachable!("there is room for all"));
                if owner.is_curve() {
                    self.curve_rows.push(row);
                }
            }
        }
    }

    /// Makes every result, and passes on the definitions that a nearest curve may yet answer.
    #[inline(never)]
    fn match_exactly(&mut self, owners: &[OwnerCandidate], definitions: &[OwnerDefinition]) {
        let nearest = exclusive(&mut self.nearest);
        let has_curves = !self.curve_rows.is_empty();
        let has_transforms = self.curve_rows.len() < self.exact.len();
        let rules = [
            (has_transforms, 0, OwnerMatch::Transform),
            (has_curves, OwnerCandidate::CURVE, OwnerMatch::Curve),
        ];
        'definitions: for (row, wanted) in (0..).zip(definitions) {
            for (can_match, kind, matched) in rules {
                let key = Key::wanted(wanted, kind);
                if can_match
                    && let Some(owner) = find_row(&self.exact, owners, key, hash(&self.hasher, key))
                {
                    self.results.push(OwnerResult::new(owner.entity, matched));
                    continue 'definitions;
                }
            }
            self.results.push(OwnerResult::new(wanted.current_owner, OwnerMatch::None));
            if has_curves && wanted.accepts_nearest() {
                nearest.ask(row, wanted);
            }
        }
    }
}

/// `hash_one`, but sure to be inlined, so that the key stays in registers.
#[inline(always)]
#[expect(clippy::manual_hash_one)]
fn hash(seeds: &ahash::RandomState, key: Key) -> u64 {
    let mut hasher = seeds.build_hasher();
    key.hash(&mut hasher);
    hasher.finish()
}

#[inline(always)]
fn find_row<'a>(
    exact: &HashTable<u32>,
    owners: &'a [OwnerCandidate],
    key: Key,
    hash: u64,
) -> Option<&'a OwnerCandidate> {
    exact.iter_hash(hash).map(|&row| &owners[row as usize]).find(|owner| Key::of(owner) == key)
}
