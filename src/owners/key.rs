//! What an exact match compares.

use std::hash::{Hash, Hasher};

use super::{OwnerCandidate, OwnerDefinition};

/// Equal for an owner and a definition exactly when they match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    prefab: u64,
    /// The bits of seven numbers, then an owner's flags.
    words: [u32; 8],
}

impl Key {
    #[inline(always)]
    fn new(prefab: u64, [x, y, z]: [f32; 3], [a, b, c, w]: [f32; 4], flags: u32) -> Self {
        // Adding zero turns -0 into 0. With no NaN about, equal numbers then have equal bits.
        let [x, y, z, a, b, c, w] = [x, y, z, a, b, c, w].map(|number| (number + 0.0).to_bits());
        let w = if flags & OwnerCandidate::CURVE == 0 { w } else { 0 };
        Self { prefab, words: [x, y, z, a, b, c, w, flags] }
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

impl Hash for Key {
    /// Wide writes, because ahash spends one multiplication on each.
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.prefab);
        for words in self.words.as_chunks::<4>().0 {
            hasher.write_u128(words.iter().rfold(0, |wide, &word| wide << 32 | u128::from(word)));
        }
    }
}
