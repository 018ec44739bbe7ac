//! Four lanes at a time.

use std::arch::x86_64::*;

use super::{Block, Kernel, LANES, Probe, Within, joined};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sse2;

impl Kernel for Sse2 {
    #[inline(always)]
    fn within<const HEIGHT: bool, const RADII: bool>(self, block: &Block, probe: &Probe) -> Within {
        // SAFETY: SSE2 is part of every x86-64 processor.
        unsafe { within::<HEIGHT, RADII>(block, probe) }
    }
}

#[inline(always)]
fn load<T>(lanes: &[T; LANES], group: usize) -> __m128i {
    const { assert!(size_of::<T>() == 4) };
    // SAFETY: the slice has 16 bytes.
    unsafe { _mm_loadu_si128(lanes[4 * group..][..4].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "sse2")]
fn within<const HEIGHT: bool, const RADII: bool>(block: &Block, probe: &Probe) -> Within {
    let square = |lanes, centre| {
        let offset = _mm_sub_epi16(lanes, _mm_set1_epi32(joined(centre)));
        _mm_madd_epi16(offset, offset)
    };
    let mut masks = [0; 2];
    for group in 0..LANES / 4 {
        let mut squared = square(load(&block.planar, group), probe.planar);
        if HEIGHT {
            squared = _mm_add_epi32(squared, square(load(&block.heights, group), probe.height));
        }
        let bounds = [(probe.enter, &block.enter), (probe.leave, &block.leave)];
        for (mask, (bound, own)) in masks.iter_mut().zip(bounds) {
            let mut below = _mm_cmpgt_epi32(_mm_set1_epi32(bound), squared);
            if RADII {
                below = _mm_and_si128(below, _mm_cmpgt_epi32(load(own, group), squared));
            }
            *mask |= (_mm_movemask_ps(_mm_castsi128_ps(below)) as u32) << (4 * group);
        }
    }
    Within { enter: masks[0], leave: masks[1] }
}
