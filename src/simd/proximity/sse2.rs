//! Four lanes at a time.

use std::arch::x86_64::*;

use super::{Kernel, LANES, Lanes, Points, Probe, Within};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sse2;

impl Kernel for Sse2 {
    #[inline(always)]
    fn within(self, points: Points<'_>, probe: &Probe) -> Within {
        // SAFETY: SSE2 is part of every x86-64 processor.
        unsafe { within(points, probe) }
    }
}

/// The `index`th 16 bytes.
#[inline(always)]
fn load<T>(lanes: &Lanes<T>, index: usize) -> __m128i {
    assert!(index < size_of_val(lanes) / size_of::<__m128i>());
    // SAFETY: the index is in bounds, and `Lanes` is aligned.
    unsafe { _mm_load_si128(std::ptr::from_ref(lanes).cast::<__m128i>().add(index)) }
}

#[inline]
#[target_feature(enable = "sse2")]
fn within(points: Points<'_>, probe: &Probe) -> Within {
    let [first, second, third] = probe.at;
    let shift = _mm_cvtsi32_si128(probe.shift as i32);
    let offset = |coordinates, centre| _mm_sra_epi32(_mm_sub_epi32(centre, coordinates), shift);
    let centre = _mm_setr_epi32(first, second, first, second);
    let probe_limits = probe.radii.map(|radius| _mm_set1_epi32(i32::from(radius).pow(2)));

    let mut beyond = [0; 2];
    for group in 0..LANES / 4 {
        let low = offset(load(points.planar, 2 * group), centre);
        let pairs = _mm_packs_epi32(low, offset(load(points.planar, 2 * group + 1), centre));
        let planar = _mm_madd_epi16(pairs, pairs);
        let height = points.heights.map(|heights| {
            let rise = offset(load(heights, group), _mm_set1_epi32(third));
            let rise = _mm_unpacklo_epi16(_mm_packs_epi32(rise, rise), _mm_setzero_si128());
            _mm_madd_epi16(rise, rise)
        });
        let limits = points.radii.map_or(probe_limits, |radii| {
            let both = load(radii, group);
            let enter = _mm_madd_epi16(both, _mm_and_si128(both, _mm_set1_epi32(0xFFFF)));
            [enter, _mm_sub_epi32(_mm_madd_epi16(both, both), enter)]
        });
        for (mask, limit) in beyond.iter_mut().zip(limits) {
            let slack = _mm_sub_epi32(limit, planar);
            // The second subtraction can wrap only where the sign is set already.
            let slack =
                height.map_or(slack, |height| _mm_or_si128(slack, _mm_sub_epi32(slack, height)));
            *mask |= (_mm_movemask_ps(_mm_castsi128_ps(slack)) as u32) << (4 * group);
        }
    }
    Within { enter: !beyond[0], leave: !beyond[1] }
}
