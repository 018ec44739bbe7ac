//! The definition of the test, a lane at a time.

use super::{Kernel, LANES, Points, Probe, Within};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Kernel for Portable {
    #[inline]
    fn within(self, points: Points<'_>, probe: &Probe) -> Within {
        let square = |coordinate: i32, axis: usize| {
            let difference = probe.at[axis].wrapping_sub(coordinate) >> probe.shift;
            difference.clamp(i16::MIN.into(), i16::MAX.into()).pow(2) as u32
        };
        let mut within = Within::default();
        for lane in 0..LANES {
            let [first, second] = points.planar.0[lane];
            let height = points.heights.map_or(0, |heights| square(heights.0[lane], 2));
            let squared_distance = square(first, 0) + square(second, 1) + height;
            let radii = points.radii.map_or(probe.radii, |radii| radii.0[lane]);
            let [enter, leave] = radii.map(|radius| squared_distance <= (radius as u32).pow(2));
            within.enter |= u32::from(enter) << lane;
            within.leave |= u32::from(leave) << lane;
        }
        within
    }
}
