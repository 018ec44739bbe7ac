//! The distance between curves, and the order of candidates for `Nearest`.

use crate::UpAxis;

/// A curve's start and end, as one point in six dimensions. Each has its height in the middle.
pub(super) type Ends = [f32; 6];

#[inline(always)]
pub(super) fn ends([x, y, z]: [f32; 3], rotation: [f32; 4], up_axis: UpAxis) -> Ends {
    match up_axis {
        UpAxis::Y => [x, y, z, rotation[0], rotation[1], rotation[2]],
        UpAxis::Z => [x, z, y, rotation[0], rotation[2], rotation[1]],
    }
}

/// The order of these operations is part of the contract: it decides which distances tie.
#[inline(always)]
pub(super) fn distance(curve: Ends, wanted: Ends, y_scale: f32) -> f32 {
    let gap = |at: usize| {
        let x = curve[at] - wanted[at];
        let y = (curve[at + 1] - wanted[at + 1]) * y_scale;
        let z = curve[at + 2] - wanted[at + 2];
        (x * x + y * y) + z * z
    };
    gap(0) + gap(3)
}

/// A plain comparison is one instruction, where `f32::min` pays for NaN.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Orders by distance, then by row, in one comparison. The low bits can carry a lane number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// Beaten by every finite distance, and by no infinite one.
    pub(super) const NONE: Self = Self::new(f32::INFINITY, 0, 0);
    const LANE_BITS: u32 = 4;

    /// Distances are never negative, so their bits sort as they do. Rows are below 2^26.
    #[inline(always)]
    pub(super) const fn new(distance: f32, row: u32, lane: usize) -> Self {
        Self((distance.to_bits() as u64) << 32 | (row << Self::LANE_BITS | lane as u32) as u64)
    }

    pub(super) const fn row(self) -> u32 {
        self.0 as u32 >> Self::LANE_BITS
    }

    pub(super) const fn lane(self) -> usize {
        self.0 as usize % (1 << Self::LANE_BITS)
    }
}

/// A box around curves.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: Ends,
    pub(super) high: Ends,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { low: [f32::INFINITY; 6], high: [f32::NEG_INFINITY; 6] };

    #[inline(always)]
    pub(super) fn including(mut self, low: Ends, high: Ends) -> Self {
        for axis in 0..6 {
            self.low[axis] = lesser(self.low[axis], low[axis]);
            self.high[axis] = greater(self.high[axis], high[axis]);
        }
        self
    }

    /// The axis along which the box adds most to a distance.
    pub(super) fn widest_axis(&self, y_scale: f32) -> usize {
        let weights = [1.0, y_scale, 1.0, 1.0, y_scale, 1.0];
        let width = |&axis: &usize| ((self.high[axis] - self.low[axis]) * weights[axis]).abs();
        (0..6).max_by_key(|axis| width(axis).to_bits()).unwrap_or(0)
    }
}

/// A curve owner, copied so that workers can read it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Curve {
    pub(super) ends: Ends,
    pub(super) row: u32,
}
