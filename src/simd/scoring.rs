//! Ages and scores all the pairs of one observer, eight at a time.
//!
//! The definition is the scalar `world::updates::score`, which also serves the other instruction
//! sets. The world's tests play every game with both.

use std::ops::RangeInclusive;

use super::proximity::AnyKernel;
use crate::storage::{Bucket, Values};

/// The bits of a table's entry that say that the observer claims the entity, and that it owns it.
pub(crate) const CLAIMED: u32 = 1 << 31;
pub(crate) const OWNED: u32 = 1 << 30;

/// An age counts up to this.
pub(crate) const MAX_AGE: u32 = 1 << 24;

/// The rate of a claimed pair.
pub(crate) const CLAIMED_RATE: u32 = 16 * 65_535;

/// What updates keep for a held pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct PairState {
    pub(crate) pending: u32,
    /// Twice the tick on which it was sent, wrapping, plus 1 if it was left with fields pending.
    pub(crate) sent: u32,
}

/// What scoring reads of an entity.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct Subject {
    pub(crate) planar: [i32; 2],
    pub(crate) touched: u32,
    /// The weight in the low byte, and a number for the scope above it.
    pub(crate) tag: u32,
    pub(crate) height: i32,
    /// The kernel does not read it, but its line is then at hand for those that are listed.
    pub(crate) id: u64,
}

/// An observer with one focus, and the world's tiers.
#[derive(Debug)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Scoring<'a> {
    pub(crate) subjects: &'a [Subject],
    pub(crate) has_height: bool,
    pub(crate) at: [i32; 3],
    pub(crate) scope: u32,
    /// The radii that lie between tiers: fewer than eight.
    pub(crate) radii: &'a [u32],
    pub(crate) periods: [u32; 8],
    pub(crate) rates: [u32; 8],
    pub(crate) owner_fields: u32,
    /// Twice this tick, wrapping.
    pub(crate) now: u32,
}

/// The eligible pairs, in the table's order. The columns are longer than `len`.
#[derive(Debug, Default)]
pub(crate) struct Eligible {
    pub(crate) places: Vec<u32>,
    pub(crate) fields: Vec<u32>,
    /// The bits of the score as an `f32`, which never order two scores wrongly, but may tie them.
    pub(crate) keys: Vec<u32>,
    pub(crate) len: usize,
}

impl Scoring<'_> {
    /// Returns how many pairs have fields pending, or nothing if there is no kernel for this.
    /// Each column of `out` must have a place for each of the table's.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(crate) fn run(
        &self,
        kernel: AnyKernel,
        table: (&[Bucket], &mut [Values<PairState>]),
        out: &mut Eligible,
    ) -> Option<usize> {
        match kernel {
            // SAFETY: this kernel exists only where AVX2 and POPCNT were detected.
            #[cfg(target_arch = "x86_64")]
            AnyKernel::Avx2(_) => unsafe { Some(avx2::score(self, table, out)) },
            _ => None,
        }
    }
}

/// Writes the indices of the keys that are in a range, rising, and returns how many there are.
/// `keys` is whole groups of eight, and `out` is as long.
#[inline(always)]
pub(crate) fn indices_within(
    kernel: AnyKernel,
    keys: &[u32],
    range: RangeInclusive<u32>,
    out: &mut [u32],
) -> usize {
    match kernel {
        // SAFETY: this kernel exists only where AVX2 and POPCNT were detected.
        #[cfg(target_arch = "x86_64")]
        AnyKernel::Avx2(_) => unsafe { avx2::indices_within(keys, range, out) },
        _ => (0..).zip(keys).fold(0, |count, (index, key)| {
            out[count] = index;
            count + usize::from(range.contains(key))
        }),
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::*;
    use crate::simd::prefetch_item;
    use crate::storage::{BUCKET, SLOT_BITS};

    /// For each mask of eight lanes, those lanes' indices, a byte each.
    static PACKED: [u64; 256] = {
        let (mut table, mut mask) = ([0; 256], 0);
        while mask < 256 {
            let mut lane = 8;
            while lane > 0 {
                lane -= 1;
                if mask >> lane & 1 != 0 {
                    table[mask] = table[mask] << 8 | lane as u64;
                }
            }
            mask += 1;
        }
        table
    };

    #[inline]
    #[target_feature(enable = "avx2")]
    fn load<T>(items: &[T]) -> __m256i {
        assert!(size_of_val(items) >= 32);
        // SAFETY: there are 32 bytes, and every type that is passed here is plain integers.
        unsafe { _mm256_loadu_si256(items.as_ptr().cast()) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn store<T>(items: &mut [T], lanes: __m256i) {
        assert!(size_of_val(items) >= 32);
        // SAFETY: there are 32 bytes, and every type that is passed here is plain integers.
        unsafe { _mm256_storeu_si256(items.as_mut_ptr().cast(), lanes) }
    }

    /// How many buckets ahead their subjects are prefetched.
    const AHEAD: usize = 2;

    #[inline(always)]
    fn prefetch_subjects(subjects: &[Subject], bucket: &Bucket) {
        bucket.0[..BUCKET - 1]
            .iter()
            .for_each(|entry| prefetch_item(subjects, (entry & SLOT_BITS) as usize));
    }

    /// The first four fields of eight subjects. Plain loads beat the gather instructions on most servers.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn gather(subjects: &[Subject], slots: __m256i) -> [__m256i; 4] {
        let last =
            subjects.len().checked_sub(1).expect("slot 0 has a subject").min(SLOT_BITS as usize);
        let mut indices = [0_u32; 8];
        store(&mut indices, _mm256_min_epu32(slots, _mm256_set1_epi32(last as i32)));
        // Or the compiler would take them out of the register one by one, which is slower.
        let indices = std::hint::black_box(&indices);
        let two = |lane: usize| {
            // SAFETY: no index is past the last, and a subject starts with 16 bytes of integers.
            unsafe {
                let [low, high] =
                    [lane, lane + 4].map(|lane| subjects.as_ptr().add(indices[lane] as usize));
                _mm256_loadu2_m128i(high.cast(), low.cast())
            }
        };
        let (a, b, c, d) = (two(0), two(1), two(2), two(3));
        let (ab, cd) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
        let (ab_rest, cd_rest) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab, cd),
            _mm256_unpackhi_epi64(ab, cd),
            _mm256_unpacklo_epi64(ab_rest, cd_rest),
            _mm256_unpackhi_epi64(ab_rest, cd_rest),
        ]
    }

    /// Adds the squares of the even lanes' and the odd lanes' differences, in 64 bits.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn add_squares([even, odd]: [__m256i; 2], lanes: __m256i, centre: i32) -> [__m256i; 2] {
        // Beyond every radius, and small enough for three squares to add up.
        let offset = _mm256_abs_epi32(_mm256_sub_epi32(lanes, _mm256_set1_epi32(centre)));
        let offset = _mm256_min_epu32(offset, _mm256_set1_epi32(1 << 30));
        let high = _mm256_srli_epi64::<32>(offset);
        [
            _mm256_add_epi64(even, _mm256_mul_epu32(offset, offset)),
            _mm256_add_epi64(odd, _mm256_mul_epu32(high, high)),
        ]
    }

    #[inline]
    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn indices_within(
        keys: &[u32],
        range: RangeInclusive<u32>,
        out: &mut [u32],
    ) -> usize {
        let [least, most] = [range.start(), range.end()].map(|&end| _mm256_set1_epi32(end as i32));
        let mut count = 0;
        for (first, keys) in (0..).step_by(8).zip(keys.as_chunks::<8>().0) {
            let keys = load(keys);
            let is_within =
                _mm256_cmpeq_epi32(_mm256_min_epu32(_mm256_max_epu32(keys, least), most), keys);
            let lanes = _mm256_movemask_ps(_mm256_castsi256_ps(is_within)) as usize & 0xFF;
            let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PACKED[lanes] as i64));
            store(&mut out[count..], _mm256_add_epi32(order, _mm256_set1_epi32(first)));
            count += lanes.count_ones() as usize;
        }
        count
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn score(
        scoring: &Scoring<'_>,
        (buckets, states): (&[Bucket], &mut [Values<PairState>]),
        out: &mut Eligible,
    ) -> usize {
        let splat = |value: u32| _mm256_set1_epi32(value as i32);
        let signs = |lanes| _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as usize;
        let straighten = |lanes| _mm256_permute4x64_epi64::<0b11_01_10_00>(lanes);
        let (zero, one, now) = (splat(0), splat(1), splat(scoring.now));
        let (periods, rates) = (load(&scoring.periods), load(&scoring.rates));
        let mut squared_radii = [0; 8];
        for (squared, &radius) in squared_radii.iter_mut().zip(scoring.radii) {
            *squared = i64::from(radius).pow(2);
        }
        let squared_radii = &squared_radii[..scoring.radii.len()];
        let room = buckets.len() * BUCKET;
        let (out_places, out_fields) = (&mut out.places[..room], &mut out.fields[..room]);
        let out_keys = &mut out.keys[..room];

        buckets.iter().take(AHEAD).for_each(|bucket| prefetch_subjects(scoring.subjects, bucket));
        let (mut len, mut with_pending) = (0, 0);
        let mut places = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
        for (at, (bucket, states)) in buckets.iter().zip(states).enumerate() {
            let states = &mut states.0;
            // A miss would stall all eight lanes, and the processor looks ahead only a group or so.
            buckets.get(at + AHEAD).inspect(|later| prefetch_subjects(scoring.subjects, later));
            // Tables are too short for the processor to see a stream in them.
            prefetch_item(buckets, at + 6);
            prefetch_item(states, 6 * BUCKET);
            prefetch_item(states, 6 * BUCKET + BUCKET / 2);
            for (entries, states) in
                bucket.0.as_chunks::<8>().0.iter().zip(states.chunks_exact_mut(8))
            {
                let [first, second, touched, tag] =
                    gather(scoring.subjects, _mm256_and_si256(load(entries), splat(SLOT_BITS)));
                let mut squared = add_squares([zero; 2], first, scoring.at[0]);
                squared = add_squares(squared, second, scoring.at[1]);
                if scoring.has_height {
                    let heights =
                        entries.map(|entry| scoring.subjects[(entry & SLOT_BITS) as usize].height);
                    squared = add_squares(squared, load(&heights), scoring.at[2]);
                }
                let mut tier = zero;
                for &radius in squared_radii {
                    let radius = _mm256_set1_epi64x(radius);
                    let even = _mm256_cmpgt_epi64(squared[0], radius);
                    let odd = _mm256_cmpgt_epi64(squared[1], radius);
                    tier = _mm256_sub_epi32(tier, _mm256_blend_epi32::<0b1010_1010>(even, odd));
                }
                let in_scope =
                    _mm256_cmpeq_epi32(_mm256_srli_epi32::<8>(tag), splat(scoring.scope));
                let tier = _mm256_blendv_epi8(splat(squared_radii.len() as u32), tier, in_scope);

                const { assert!(CLAIMED == 1 << 31 && OWNED == 1 << 30) };
                let entries = load(entries);
                let claimed = _mm256_srai_epi32::<31>(entries);
                let owned = _mm256_srai_epi32::<31>(_mm256_slli_epi32::<1>(entries));
                let period = _mm256_permutevar8x32_epi32(periods, tier);
                let period = _mm256_blendv_epi8(period, one, claimed);
                let rate = _mm256_permutevar8x32_epi32(rates, tier);
                let rate = _mm256_blendv_epi8(rate, splat(CLAIMED_RATE), claimed);

                let (low, high) = (load(states), load(&states[4..]));
                let (low, high) = (_mm256_castsi256_ps(low), _mm256_castsi256_ps(high));
                let pending = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(low, high));
                let sent = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(low, high));
                let (pending, sent) = (straighten(pending), straighten(sent));
                let hidden = _mm256_andnot_si256(owned, splat(scoring.owner_fields));
                let pending = _mm256_andnot_si256(hidden, _mm256_or_si256(pending, touched));
                let is_idle = _mm256_cmpeq_epi32(pending, zero);

                let age = _mm256_sub_epi32(now, _mm256_andnot_si256(one, sent));
                let age = _mm256_srli_epi32::<1>(age);
                let was_waiting = _mm256_cmpeq_epi32(_mm256_and_si256(sent, one), one);
                let most = _mm256_or_si256(period, _mm256_or_si256(was_waiting, is_idle));
                let age = _mm256_min_epu32(age, most);
                let sent = _mm256_sub_epi32(now, _mm256_add_epi32(age, age));
                let sent = _mm256_or_si256(sent, _mm256_andnot_si256(is_idle, one));
                let (mixed_pending, mixed_sent) = (straighten(pending), straighten(sent));
                store(states, _mm256_unpacklo_epi32(mixed_pending, mixed_sent));
                store(&mut states[4..], _mm256_unpackhi_epi32(mixed_pending, mixed_sent));

                // Both factors are exact, so the product is the score rounded once.
                let weight = _mm256_cvtepi32_ps(_mm256_and_si256(tag, splat(0xFF)));
                let key = _mm256_mul_ps(
                    _mm256_cvtepi32_ps(_mm256_min_epu32(age, splat(MAX_AGE))),
                    _mm256_mul_ps(weight, _mm256_cvtepi32_ps(rate)),
                );
                let eligible =
                    !signs(_mm256_or_si256(is_idle, _mm256_cmpgt_epi32(period, age))) & 0xFF;
                let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PACKED[eligible] as i64));
                let pack = |lanes| _mm256_permutevar8x32_epi32(lanes, order);
                store(&mut out_places[len..], pack(places));
                store(&mut out_fields[len..], pack(pending));
                store(&mut out_keys[len..], pack(_mm256_castps_si256(key)));
                len += eligible.count_ones() as usize;
                with_pending += 8 - signs(is_idle).count_ones() as usize;
                places = _mm256_add_epi32(places, splat(8));
            }
        }
        out.len = len;
        with_pending
    }
}
