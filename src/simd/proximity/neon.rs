//! Four lanes at a time.

use std::arch::aarch64::*;

use super::{Block, Kernel, LANES, Probe, Within, joined};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon;

impl Kernel for Neon {
    #[inline(always)]
    fn within<const HEIGHT: bool, const RADII: bool>(self, block: &Block, probe: &Probe) -> Within {
        // SAFETY: this file is compiled only for targets that have NEON.
        unsafe { within::<HEIGHT, RADII>(block, probe) }
    }
}

#[inline(always)]
fn load<T>(lanes: &[T; LANES], group: usize) -> int32x4_t {
    const { assert!(size_of::<T>() == 4) };
    // SAFETY: the slice has 16 bytes, and a block is aligned.
    unsafe { vld1q_s32(lanes[4 * group..][..4].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "neon")]
fn within<const HEIGHT: bool, const RADII: bool>(block: &Block, probe: &Probe) -> Within {
    let square = |lanes, centre| {
        let centre = vreinterpretq_s16_s32(vdupq_n_s32(joined(centre)));
        let offset = vsubq_s16(vreinterpretq_s16_s32(lanes), centre);
        let low = vget_low_s16(offset);
        vpaddq_s32(vmull_s16(low, low), vmull_high_s16(offset, offset))
    };
    // SAFETY: the array has four items.
    let mut bits = unsafe { vld1q_u32([1, 2, 4, 8].as_ptr()) };

    let mut masks = [vdupq_n_u32(0); 2];
    for group in 0..LANES / 4 {
        let mut squared = square(load(&block.planar, group), probe.planar);
        if HEIGHT {
            squared = vaddq_s32(squared, square(load(&block.heights, group), probe.height));
        }
        let bounds = [(probe.enter, &block.enter), (probe.leave, &block.leave)];
        for (mask, (bound, own)) in masks.iter_mut().zip(bounds) {
            let bound = vdupq_n_s32(bound);
            let bound = if RADII { vminq_s32(bound, load(own, group)) } else { bound };
            *mask = vorrq_u32(*mask, vandq_u32(vcltq_s32(squared, bound), bits));
        }
        bits = vshlq_n_u32::<4>(bits);
    }
    Within { enter: vaddvq_u32(masks[0]), leave: vaddvq_u32(masks[1]) }
}
