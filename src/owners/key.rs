//! What an exact match compares.

use std::hash::{Hash, Hasher};

use super::{OwnerCandidate, OwnerDefinition};

/// Both halves of a pair of numbers, without their signs.
pub(super) const MAGNITUDES: u64 = 0x7FFF_FFFF_7FFF_FFFF;

/// A row's seven numbers and its flags, two to a word, as they lie in memory.
#[inline(always)]
pub(super) fn pairs([x, y, z]: [f32; 3], [a, b, c, w]: [f32; 4], flags: u32) -> [u64; 4] {
    let pair = |low: f32, high: u32| u64::from(low.to_bits()) | u64::from(high) << 32;
    [pair(x, y.to_bits()), pair(z, a.to_bits()), pair(b, c.to_bits()), pair(w, flags)]
}

/// Turns -0 into 0 in both halves: the sum carries into a sign bit unless the magnitude is 0.
#[inline(always)]
fn without_negative_zeros(pair: u64) -> u64 {
    pair & (((pair & MAGNITUDES) + MAGNITUDES) | MAGNITUDES)
}

/// Equal for an owner and a definition exactly when they match. With no NaN and no -0 about, equal
/// numbers have equal bits.
#[derive(Clone, Copy, Eq)]
pub(super) struct Key {
    prefab: u64,
    pairs: [u64; 4],
}

impl Key {
    #[inline(always)]
    fn new(prefab: u64, position: [f32; 3], rotation: [f32; 4], flags: u32) -> Self {
        let mut pairs = pairs(position, rotation, flags).map(without_negative_zeros);
        // A curve has no w.
        pairs[3] &= u64::MAX << (32 * u32::from(flags & OwnerCandidate::CURVE != 0));
        Self { prefab, pairs }
    }

    #[inline(always)]
    pub(super) fn of(owner: &OwnerCandidate) -> Self {
        Self::new(owner.prefab, owner.position, owner.rotation, owner.flags)
    }

    /// The key that `definition` asks for among owners of a `kind`: 0 or [`OwnerCandidate::CURVE`].
    #[inline(always)]
    pub(super) fn wanted(definition: &OwnerDefinition, kind: u32) -> Self {
        let OwnerDefinition { prefab, position, rotation, flags, .. } = *definition;
        Self::new(prefab, position, rotation, flags | kind)
    }
}

impl PartialEq for Key {
    /// Word by word: the derived comparison would first move both keys to memory.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let differences = self.pairs.iter().zip(other.pairs).map(|(ours, theirs)| ours ^ theirs);
        differences.fold(self.prefab ^ other.prefab, |all, bits| all | bits) == 0
    }
}

impl Hash for Key {
    /// Wide writes, because ahash spends one multiplication on each.
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [a, b, c, d] = self.pairs.map(u128::from);
        hasher.write_u64(self.prefab);
        hasher.write_u128(a | b << 64);
        hasher.write_u128(c | d << 64);
    }
}
