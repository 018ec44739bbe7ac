//! Compares sixteen numbers at once.

/// A bit for each lane that equals `value` in the bits of `mask`.
#[inline(always)]
pub(crate) fn equal_lanes(lanes: &[u32; 16], mask: u32, value: u32) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of every x86-64 processor, and the four loads cover just the array.
    unsafe {
        use std::arch::x86_64::*;
        let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
        let quarters = lanes.as_ptr().cast::<__m128i>();
        let equal =
            |at| _mm_cmpeq_epi32(_mm_and_si128(_mm_loadu_si128(quarters.add(at)), mask), value);
        let (low, high) =
            (_mm_packs_epi32(equal(0), equal(1)), _mm_packs_epi32(equal(2), equal(3)));
        _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32
    }
    #[cfg(not(target_arch = "x86_64"))]
    (0..16).fold(0, |found, lane| found | u32::from(lanes[lane] & mask == value) << lane)
}
