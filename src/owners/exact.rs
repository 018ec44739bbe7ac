//! What an exact match is, and a hash table of owners that finds one.

use std::hash::{BuildHasher, Hasher};

use ahash::AHasher;
use hashbrown::HashTable;

use super::{OwnerCandidate, OwnerDefinition};
use crate::{Error, Result};

/// The `kind` of an owner that is no curve.
pub(super) const TRANSFORM: u32 = 0;
pub(super) const CURVE: u32 = OwnerCandidate::CURVE;

/// Whether `owner` is exactly what `wanted` describes, as an owner of this `kind`.
#[inline(always)]
pub(super) fn matches(owner: &OwnerCandidate, wanted: &OwnerDefinition, kind: u32) -> bool {
    owner.prefab == wanted.prefab
        && owner.flags == wanted.flags | kind
        && owner.position == wanted.position
        && owner.rotation[..3] == wanted.rotation[..3]
        && (kind == CURVE || owner.rotation[3] == wanted.rotation[3])
}

/// Two numbers as one word. Adding zero turns -0 into 0, so that equal numbers hash alike.
#[inline(always)]
fn pair(low: f32, high: f32) -> u64 {
    u64::from((low + 0.0).to_bits()) | u64::from((high + 0.0).to_bits()) << 32
}

/// A definition with the part of its hash that both kinds of owner share.
pub(super) struct Probe<'a> {
    wanted: &'a OwnerDefinition,
    hasher: AHasher,
}

impl Probe<'_> {
    #[inline(always)]
    fn hash(&self, kind: u32) -> u64 {
        let w = if kind == CURVE { 0.0 } else { self.wanted.rotation[3] };
        let mut hasher = self.hasher.clone();
        hasher.write_u64(pair(0.0, w) | u64::from(self.wanted.flags | kind));
        hasher.finish()
    }
}

/// The first row of each distinct owner. The seed is random, and never reaches a result.
#[derive(Default)]
pub(super) struct ExactTable {
    seeds: ahash::RandomState,
    rows: HashTable<u32>,
}

impl ExactTable {
    /// Empties the table, and makes room for this many owners.
    pub(super) fn reset(&mut self, owners: usize) -> Result<()> {
        self.rows.clear();
        self.rows.try_reserve(owners, |_| 0).map_err(|_| Error::out_of_memory())
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub(super) fn probe<'a>(&self, wanted: &'a OwnerDefinition) -> Probe<'a> {
        let ([x, y, z], [a, b, c, _]) = (wanted.position, wanted.rotation);
        let mut hasher = self.seeds.build_hasher();
        // Wide writes, because ahash spends one multiplication on each.
        hasher.write_u128(u128::from(wanted.prefab) | u128::from(pair(x, y)) << 64);
        hasher.write_u128(u128::from(pair(z, a)) | u128::from(pair(b, c)) << 64);
        Probe { wanted, hasher }
    }

    #[inline(always)]
    pub(super) fn find<'a>(
        &self,
        owners: &'a [OwnerCandidate],
        probe: &Probe<'_>,
        kind: u32,
    ) -> Option<&'a OwnerCandidate> {
        let mut candidates =
            self.rows.iter_hash(probe.hash(kind)).map(|&row| &owners[row as usize]);
        candidates.find(|owner| matches(owner, probe.wanted, kind))
    }

    /// Adds a row, unless an earlier one is the same. Returns whether it did.
    #[inline(always)]
    pub(super) fn insert(&mut self, owners: &[OwnerCandidate], row: usize) -> bool {
        let OwnerCandidate { entity, prefab, position, rotation, flags } = owners[row];
        let kind = flags & CURVE;
        let itself = OwnerDefinition {
            current_owner: entity,
            prefab,
            position,
            rotation,
            flags: flags ^ kind,
        };
        let probe = self.probe(&itself);
        let is_new = self.find(owners, &probe, kind).is_none();
        if is_new {
            let rehash = |_: &u32| unreachable!("`reset` made room for every owner");
            self.rows.insert_unique(probe.hash(kind), row as u32, rehash);
        }
        is_new
    }
}
