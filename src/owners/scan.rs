//! Small batches: one pass over the owners answers up to 64 definitions, with no heap memory.
//!
//! Reading the owners is most of the cost, so the same pass checks them.

use super::check::QuickCheck;
use super::exact::{CURVE, TRANSFORM, matches};
use super::metric::{distance, ends};
use super::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, ResolverOptions};
use crate::mix::GOLDEN_GAMMA;
use crate::simd::prefetch;
use crate::{Result, UpAxis};

const DEFINITIONS_PER_PASS: usize = u64::BITS as usize;
/// With no more owners than this, repeated passes cost less than hashing each definition.
const FEW_OWNERS: usize = 16;
/// Up to this many pairs, even comparing them all costs about as much as an index.
const FEW_PAIRS: usize = 1 << 14;
/// Owners are filtered a block at a time, and the survivors compared while still in cache.
const BLOCK: usize = u64::BITS as usize;
const BUCKET_BITS: u32 = 9;

pub(super) fn is_faster(owners: usize, definitions: usize) -> bool {
    definitions <= DEFINITIONS_PER_PASS
        || owners <= FEW_OWNERS
        || owners.saturating_mul(definitions) <= FEW_PAIRS
}

/// Checks the owners too. The first pass meets any bad one, before a result is written.
pub(super) fn find(
    owners: &[OwnerCandidate],
    definitions: &[OwnerDefinition],
    options: &ResolverOptions,
    append: &mut dyn FnMut(&[OwnerResult]),
) -> Result<()> {
    if definitions.is_empty() {
        return super::check::owners(owners);
    }
    for definitions in definitions.chunks(DEFINITIONS_PER_PASS) {
        let mut pass = Pass::new(definitions, options.y_scale);
        // A copy of the loop for each axis, so that no comparison has to ask.
        let check = match options.up_axis {
            UpAxis::Y => pass.read::<false>(owners),
            UpAxis::Z => pass.read::<true>(owners),
        };
        check.check_owners(owners)?;
        append(&pass.results[..definitions.len()]);
    }
    Ok(())
}

/// Sorts owners by what a definition must share with them to care: the prefab, the flags and, for
/// a transform, x. A collision costs only a comparison.
#[inline(always)]
fn bucket(prefab: u64, flags: u32, x: f32) -> usize {
    // The sign is left out, so that -0 goes with 0.
    let x_bits = if flags & CURVE == 0 { x.to_bits() << 1 } else { 0 };
    let mixed = prefab.rotate_left(2) ^ u64::from(x_bits ^ flags);
    (mixed.wrapping_mul(GOLDEN_GAMMA) >> (u64::BITS - BUCKET_BITS)) as usize
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(at)
    })
}

struct Pass<'a> {
    definitions: &'a [OwnerDefinition],
    y_scale: f32,
    /// For each bucket, a bit for each definition that an owner there could still improve.
    interested: [u64; 1 << BUCKET_BITS],
    /// The distance to beat. It is 0 for a part with a current owner.
    distances: [f32; DEFINITIONS_PER_PASS],
    results: [OwnerResult; DEFINITIONS_PER_PASS],
}

impl<'a> Pass<'a> {
    #[inline(always)]
    fn new(definitions: &'a [OwnerDefinition], y_scale: f32) -> Self {
        let mut pass = Self {
            definitions,
            y_scale,
            interested: [0; _],
            distances: [0.0; _],
            results: [OwnerResult::default(); _],
        };
        for (at, wanted) in definitions.iter().enumerate() {
            for kind in [TRANSFORM, CURVE] {
                *pass.interest(wanted, kind) |= 1 << at;
            }
            pass.distances[at] = if wanted.accepts_nearest() { f32::INFINITY } else { 0.0 };
            pass.results[at] = OwnerResult::new(wanted.current_owner, OwnerMatch::None);
        }
        pass
    }

    fn interest(&mut self, wanted: &OwnerDefinition, kind: u32) -> &mut u64 {
        &mut self.interested[bucket(wanted.prefab, wanted.flags | kind, wanted.position[0])]
    }

    fn read<const IS_Z_UP: bool>(&mut self, owners: &[OwnerCandidate]) -> QuickCheck {
        let mut check = QuickCheck::default();
        for (number, block) in owners.chunks(BLOCK).enumerate() {
            let next_block =
                owners.get((number + 1) * BLOCK..(number + 2) * BLOCK).unwrap_or(block);
            for owner in set_bits(self.filter(block, next_block, &mut check)).map(|at| &block[at]) {
                set_bits(self.interested_in(owner))
                    .for_each(|at| self.compare::<IS_Z_UP>(owner, at));
            }
        }
        check
    }

    #[inline(always)]
    fn interested_in(&self, owner: &OwnerCandidate) -> u64 {
        self.interested[bucket(owner.prefab, owner.flags, owner.position[0])]
    }

    /// A bit for each owner that some definition cares about, with no branch to mispredict.
    #[inline(never)]
    fn filter(
        &self,
        block: &[OwnerCandidate],
        next: &[OwnerCandidate],
        check: &mut QuickCheck,
    ) -> u64 {
        let mut survivors = 0;
        for (owner, coming) in block.iter().zip(next) {
            prefetch(coming);
            check.add_owner(owner);
            survivors = survivors << 1 | u64::from(self.interested_in(owner) != 0);
        }
        survivors.reverse_bits() >> (BLOCK - block.len())
    }

    #[inline(always)]
    fn compare<const IS_Z_UP: bool>(&mut self, owner: &OwnerCandidate, at: usize) {
        // An exact match of either kind has a distance of 0, so these tests serve every rule.
        // No distance is less than its first term, which alone rejects most owners.
        let wanted = &self.definitions[at];
        let x = owner.position[0] - wanted.position[0];
        if x * x > self.distances[at] {
            return;
        }
        let up_axis = if IS_Z_UP { UpAxis::Z } else { UpAxis::Y };
        let wanted_ends = ends(wanted.position, wanted.rotation, up_axis);
        let gap =
            distance(ends(owner.position, owner.rotation, up_axis), wanted_ends, self.y_scale);
        if gap <= self.distances[at] {
            self.consider(owner, at, gap);
        }
    }

    #[inline(always)]
    fn consider(&mut self, owner: &OwnerCandidate, at: usize, gap: f32) {
        let wanted = &self.definitions[at];
        let kind = owner.flags & CURVE;
        if owner.prefab != wanted.prefab || owner.flags != wanted.flags | kind {
            return;
        }
        let is_exact = gap == 0.0 && matches(owner, wanted, kind);
        let matched = match (self.results[at].matched, owner.is_curve()) {
            (OwnerMatch::Transform, _) | (OwnerMatch::Curve, true) => return,
            (_, false) if is_exact => OwnerMatch::Transform,
            (_, true) if is_exact => OwnerMatch::Curve,
            (_, true) if gap < self.distances[at] => OwnerMatch::Nearest,
            _ => return,
        };
        self.results[at] = OwnerResult::new(owner.entity, matched);
        self.distances[at] = gap;
        if is_exact {
            *self.interest(wanted, CURVE) &= !(1 << at);
            // A later transform still outranks a curve. The two buckets may be the same one.
            let transforms = self.interest(wanted, TRANSFORM);
            *transforms = *transforms & !(1 << at) | u64::from(owner.is_curve()) << at;
        }
    }
}
