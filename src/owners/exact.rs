//! What an exact match is, and a hash table of owners that finds one.

use std::hash::{BuildHasher, Hasher};

use super::{OwnerCandidate, OwnerDefinition, empty_with_capacity};
use crate::Result;
use crate::memory::RandomState;
use crate::simd::prefetch;

/// The `kind` of an owner that is no curve.
pub(super) const TRANSFORM: u32 = 0;
pub(super) const CURVE: u32 = OwnerCandidate::CURVE;

/// Rows whose cache misses are waited for together.
const GROUP: usize = 32;
const VACANT: u32 = 0;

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

/// The definition that would find `owner`, and the owner's kind.
#[inline(always)]
fn describe(owner: &OwnerCandidate) -> (OwnerDefinition, u32) {
    let OwnerCandidate { entity: current_owner, prefab, position, rotation, flags } = *owner;
    let definition =
        OwnerDefinition { current_owner, prefab, position, rotation, flags: flags & !CURVE };
    (definition, flags & CURVE)
}

/// The first row of each distinct owner, by linear probing in a table at most half full.
///
/// The time goes into cache misses, and the usual tables have no way to prefetch a slot.
#[derive(Default)]
pub(super) struct ExactTable {
    /// Random, so that no input can force collisions. It never reaches a result.
    seeds: RandomState,
    /// A row plus 1 in the bits of `mask`, and part of its hash in the others.
    slots: Vec<u32>,
    /// One less than the number of slots.
    mask: u32,
    /// Whether there is any transform, and any curve.
    has_kind: [bool; 2],
}

impl ExactTable {
    /// Empties the table, and makes room for this many owners.
    pub(super) fn reset(&mut self, owners: usize) -> Result<()> {
        let slots = (2 * owners).next_power_of_two();
        empty_with_capacity(&mut self.slots, slots)?;
        self.slots.resize(slots, VACANT);
        self.mask = slots as u32 - 1;
        self.has_kind = [false; 2];
        Ok(())
    }

    /// Adds the owners, and calls `distinct` with the row of each that repeats no earlier one.
    pub(super) fn fill(&mut self, owners: &[OwnerCandidate], mut distinct: impl FnMut(u32)) {
        let mut hashes = [0; GROUP];
        for (first_row, group) in (0..).step_by(GROUP).zip(owners.chunks(GROUP)) {
            for (owner, hash) in group.iter().zip(&mut hashes) {
                let (itself, kind) = describe(owner);
                *hash = self.hash_and_prefetch(self.begin_hash(&itself), &itself, kind);
            }
            for (row, (owner, &hash)) in (first_row..).zip(group.iter().zip(&hashes)) {
                let (itself, kind) = describe(owner);
                if let Err(vacancy) = self.probe(owners, &itself, kind, hash) {
                    self.slots[vacancy] = self.tag(hash) | (row + 1);
                    self.has_kind[usize::from(owner.is_curve())] = true;
                    distinct(row);
                }
            }
        }
    }

    /// Calls `found` for each definition in turn, with its equal transform or else its equal curve.
    pub(super) fn look_up(
        &self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        mut found: impl FnMut(&OwnerDefinition, Option<&OwnerCandidate>),
    ) {
        let [has_transforms, has_curves] = self.has_kind;
        let mut hashes = [[0; 2]; GROUP];
        for group in definitions.chunks(GROUP) {
            for (wanted, [as_transform, as_curve]) in group.iter().zip(&mut hashes) {
                let begun = self.begin_hash(wanted);
                if has_transforms {
                    *as_transform = self.hash_and_prefetch(begun.clone(), wanted, TRANSFORM);
                }
                *as_curve = self.hash_and_prefetch(begun, wanted, CURVE);
            }
            for (wanted, &[as_transform, as_curve]) in group.iter().zip(&hashes) {
                let mut owner = None;
                if has_transforms {
                    owner = self.probe(owners, wanted, TRANSFORM, as_transform).ok();
                }
                if has_curves && owner.is_none() {
                    owner = self.probe(owners, wanted, CURVE, as_curve).ok();
                }
                found(wanted, owner);
            }
        }
    }

    /// Hashes what both kinds compare, in wide writes, since each costs one multiplication.
    #[inline(always)]
    fn begin_hash(&self, wanted: &OwnerDefinition) -> ahash::AHasher {
        let ([x, y, z], [a, b, c, _]) = (wanted.position, wanted.rotation);
        let mut hasher = self.seeds.build_hasher();
        hasher.write_u128(u128::from(wanted.prefab) | u128::from(pair(x, y)) << 64);
        hasher.write_u128(u128::from(pair(z, a)) | u128::from(pair(b, c)) << 64);
        hasher
    }

    #[inline(always)]
    fn hash_and_prefetch(
        &self,
        mut begun: impl Hasher,
        wanted: &OwnerDefinition,
        kind: u32,
    ) -> u32 {
        let w = if kind == CURVE { 0.0 } else { wanted.rotation[3] };
        begun.write_u64(pair(0.0, w) | u64::from(wanted.flags | kind));
        let hash = begun.finish() as u32;
        prefetch(&self.slots[(hash & self.mask) as usize]);
        hash
    }

    /// The bits of a hash that did not choose its slot.
    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        hash & !self.mask
    }

    /// The owner that matches, or else the vacant slot where it would go.
    #[inline(always)]
    fn probe<'a>(
        &self,
        owners: &'a [OwnerCandidate],
        wanted: &OwnerDefinition,
        kind: u32,
        hash: u32,
    ) -> Result<&'a OwnerCandidate, usize> {
        let mut at = hash & self.mask;
        loop {
            let slot = self.slots[at as usize];
            if slot == VACANT {
                return Err(at as usize);
            }
            if self.tag(slot) == self.tag(hash) {
                let owner = &owners[(slot & self.mask) as usize - 1];
                if matches(owner, wanted, kind) {
                    return Ok(owner);
                }
            }
            at = (at + 1) & self.mask;
        }
    }
}
