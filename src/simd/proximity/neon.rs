//! Four lanes at a time.

use std::arch::aarch64::*;

use super::{Kernel, LANES, Points, Probe, Within};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon;

impl Kernel for Neon {
    #[inline(always)]
    fn within(self, points: Points<'_>, probe: &Probe) -> Within {
        // SAFETY: this file is compiled only for targets that have NEON.
        unsafe { within(points, probe) }
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn within(points: Points<'_>, probe: &Probe) -> Within {
    let shift = vdupq_n_s32(-(probe.shift as i32));
    let square = |coordinates, axis: usize| {
        let offset = vsubq_s32(vdupq_n_s32(probe.at[axis]), coordinates);
        let offset = vqmovn_s32(vshlq_s32(offset, shift));
        vreinterpretq_u32_s32(vmull_s16(offset, offset))
    };
    // SAFETY: the array has four items.
    let mut bits = unsafe { vld1q_u32([1, 2, 4, 8].as_ptr()) };

    let mut masks = [vdupq_n_u32(0); 2];
    for group in 0..LANES / 4 {
        let lanes = 4 * group..4 * group + 4;
        // SAFETY: the slice has four pairs.
        let planar = unsafe { vld2q_s32(points.planar.0[lanes.clone()].as_ptr().cast()) };
        let mut squared_distance = vaddq_u32(square(planar.0, 0), square(planar.1, 1));
        if let Some(heights) = points.heights {
            // SAFETY: the slice has four items.
            let heights = unsafe { vld1q_s32(heights.0[lanes.clone()].as_ptr()) };
            squared_distance = vaddq_u32(squared_distance, square(heights, 2));
        }
        let radii = points.radii.map_or(probe.radii.map(|radius| vdup_n_s16(radius)), |radii| {
            // SAFETY: the slice has four pairs.
            let both = unsafe { vld2_s16(radii.0[lanes].as_ptr().cast()) };
            [both.0, both.1]
        });
        for (mask, radius) in masks.iter_mut().zip(radii) {
            let limit = vreinterpretq_u32_s32(vmull_s16(radius, radius));
            *mask = vorrq_u32(*mask, vandq_u32(vcleq_u32(squared_distance, limit), bits));
        }
        bits = vshlq_n_u32::<4>(bits);
    }
    Within { enter: vaddvq_u32(masks[0]), leave: vaddvq_u32(masks[1]) }
}
