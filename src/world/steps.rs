//! Whole steps, in which all of a world's arithmetic is exact.

use super::Axes;
use crate::simd::truncate;
use crate::{Error, Result};

/// The two axes of the plane, then the height, which is 0 in a planar world.
pub(super) type Point = [i32; 3];

/// Coordinates and lengths are below this many steps in size.
const LIMIT: u32 = 1 << 30;

#[inline]
pub(super) fn squared_distance(a: Point, b: Point) -> u64 {
    (0..3).map(|axis| (i64::from(a[axis]) - i64::from(b[axis])).pow(2) as u64).sum()
}

#[inline]
pub(super) fn is_within(squared_distance: u64, radius: u32) -> bool {
    squared_distance <= u64::from(radius).pow(2)
}

/// A box, with both ends included.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub(super) min: Point,
    pub(super) max: Point,
}

impl Bounds {
    pub(super) const EVERYTHING: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };

    #[inline]
    pub(super) fn contains(&self, point: Point) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    #[inline]
    pub(super) fn including(self, point: Point) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(point[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(point[axis])),
        }
    }

    #[inline]
    pub(super) fn nearest_to(&self, point: Point) -> Point {
        std::array::from_fn(|axis| point[axis].max(self.min[axis]).min(self.max[axis]))
    }

    #[inline]
    pub(super) fn farthest_from(&self, point: Point) -> Point {
        std::array::from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            if point[axis].abs_diff(min) > point[axis].abs_diff(max) { min } else { max }
        })
    }
}

/// Converts the caller's numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) axes: Axes,
    steps_per_unit: f64,
    origin: Point,
}

impl Scale {
    pub(super) fn new(axes: Axes, precision: i32) -> Result<Self> {
        if !(-16..=16).contains(&precision) {
            return Err(Error::invalid("precision", "must be from -16 to 16"));
        }
        let steps_per_unit = (1_u64 << (precision + 16)) as f64 / 65_536.0;
        Ok(Self { axes, steps_per_unit, origin: [0; 3] })
    }

    /// The same scale. A constant `axes` lets a loop be compiled for them alone.
    #[inline(always)]
    pub(super) fn with_axes(self, axes: Axes) -> Self {
        Self { axes, ..self }
    }

    pub(super) fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        self.origin = self.offset(origin).ok_or(bad_point("origin"))?;
        Ok(())
    }

    pub(super) fn point(&self, argument: &'static str, position: [f64; 3]) -> Result<Point> {
        self.try_point(position).ok_or(bad_point(argument))
    }

    #[inline(always)]
    pub(super) fn try_point(&self, position: [f64; 3]) -> Option<Point> {
        let shifted = |offset: i32, axis: usize| {
            Some(offset + self.origin[axis]).filter(|sum| sum.unsigned_abs() < LIMIT)
        };
        let [first, second, height] = self.offset(position)?;
        let height = if self.axes == Axes::Xyz { shifted(height, 2)? } else { 0 };
        Some([shifted(first, 0)?, shifted(second, 1)?, height])
    }

    #[inline(always)]
    fn offset(&self, [x, y, z]: [f64; 3]) -> Option<Point> {
        let steps = |value: f64| truncate(value * self.steps_per_unit);
        Some(match self.axes {
            Axes::Xz => [steps(x)?, steps(z)?, 0],
            Axes::Xy => [steps(x)?, steps(y)?, 0],
            Axes::Xyz => [steps(x)?, steps(z)?, steps(y)?],
        })
    }

    pub(super) fn length(&self, argument: &'static str, length: f64) -> Result<u32> {
        match truncate(length * self.steps_per_unit) {
            Some(steps) if length >= 0.0 => Ok(steps as u32),
            _ => Err(Error::invalid(argument, "must be finite, not negative and under 2^30 steps")),
        }
    }

    /// The radius of an entity or a focus, where 0 means none.
    pub(super) fn own_radius(&self, argument: &'static str, radius: f64) -> Result<u32> {
        match self.length(argument, radius)? {
            0 if radius != 0.0 => Err(Error::invalid(argument, "must be 0 or at least one step")),
            steps => Ok(steps),
        }
    }

    pub(super) fn units(&self, steps: f64) -> f64 {
        steps / self.steps_per_unit
    }

    /// The inverse of [`Self::point`].
    pub(super) fn position(&self, point: Point) -> [f64; 3] {
        let [first, second, height] =
            std::array::from_fn(|axis| self.units((point[axis] - self.origin[axis]).into()));
        if self.axes == Axes::Xy { [first, second, 0.0] } else { [first, height, second] }
    }
}

pub(super) const fn bad_point(argument: &'static str) -> Error {
    Error::invalid(
        argument,
        "must be finite and within 2^30 steps of 0; a lower precision reaches farther",
    )
}
