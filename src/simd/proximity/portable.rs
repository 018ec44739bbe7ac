//! The definition of the test, a lane at a time.

use super::{Block, Kernel, LANES, Probe, Within};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Kernel for Portable {
    #[inline]
    fn within<const HEIGHT: bool, const RADII: bool>(self, block: &Block, probe: &Probe) -> Within {
        let square = |a: i16, b: i16| i32::from(a.wrapping_sub(b)).pow(2);
        let mut within = Within::default();
        for lane in 0..LANES {
            let [first, second] = block.planar[lane];
            let height = if HEIGHT { square(block.heights[lane][0], probe.height[0]) } else { 0 };
            let squared = square(first, probe.planar[0])
                .wrapping_add(square(second, probe.planar[1]))
                .wrapping_add(height);
            let is_below = |bound: i32, own: i32| squared < bound && (!RADII || squared < own);
            within.enter |= u32::from(is_below(probe.enter, block.enter[lane])) << lane;
            within.leave |= u32::from(is_below(probe.leave, block.leave[lane])) << lane;
        }
        within
    }
}
