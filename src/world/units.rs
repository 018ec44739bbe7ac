//! Whole steps, in which all of a world's arithmetic is exact.

use std::hint;

use crate::simd::Truncate;
use crate::system::with_default_floats;
use crate::world::options::Axes;
use crate::{Error, Result};

/// The two axes of the plane, then the height, which is 0 in a planar world.
pub(crate) type Point = [i32; 3];

/// Coordinates and lengths are below this many steps in size.
const LIMIT: i32 = 1 << 30;

/// Where the caller's 0 is. Games put their ground and their arenas there, and this is a third of
/// the way into a cell of any size.
const CENTRE: i32 = 0x1555_5555;

/// Stands for a coordinate that there is not. It is in no cell that a valid one is in.
pub(crate) const NOWHERE: i32 = i32::MIN;

#[inline]
pub(crate) fn squared_distance(a: Point, b: Point) -> u64 {
    // Valid coordinates are less than 2^31 apart.
    (0..3).map(|axis| i64::from(a[axis].wrapping_sub(b[axis])).pow(2) as u64).sum()
}

#[inline]
pub(crate) fn is_within(squared_distance: u64, radius: u32) -> bool {
    squared_distance <= u64::from(radius).pow(2)
}

/// How far a focus sees, in steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Range {
    /// For roots with no radius of their own.
    pub(crate) radius: u32,
    /// In 256ths.
    pub(crate) scale: u32,
    pub(crate) limit: u32,
}

impl Range {
    pub(crate) const UNSCALED: u32 = 256;
    pub(crate) const UNLIMITED: u32 = LIMIT as u32 - 1;

    /// The enter radius for a root, whose own radius is 0 if it has none.
    #[inline(always)]
    pub(crate) fn enter(self, own_radius: u32) -> u32 {
        let radius = hint::select_unpredictable(own_radius == 0, self.radius, own_radius);
        let scaled = u64::from(radius) * u64::from(self.scale) / u64::from(Self::UNSCALED);
        scaled.min(self.limit.into()) as u32
    }

    /// One that reaches at least as far as either.
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            radius: self.radius.max(other.radius),
            scale: self.scale.max(other.scale),
            limit: self.limit.max(other.limit),
        }
    }
}

/// Where a point is for a focus. Nearer zones are less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    /// Within the enter radius.
    Inside,
    /// Within the leave radius.
    Margin,
    /// Within twice the leave radius.
    Linger,
    Outside,
}

impl Zone {
    #[inline(always)]
    pub(crate) fn of(squared_distance: u64, enter: u32, margin: u32) -> Self {
        let beyond = |radius| usize::from(!is_within(squared_distance, radius));
        let leave = enter + margin;
        [Self::Inside, Self::Margin, Self::Linger, Self::Outside]
            [beyond(enter) + beyond(leave) + beyond(2 * leave)]
    }
}

/// A box, with both ends included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    pub(crate) min: Point,
    pub(crate) max: Point,
}

impl Bounds {
    pub(crate) const EVERYTHING: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };
    pub(crate) const NOTHING: Self = Self { min: [i32::MAX; 3], max: [i32::MIN; 3] };

    #[inline]
    pub(crate) fn contains(&self, point: Point) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    #[inline]
    pub(crate) fn including(self, point: Point) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(point[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(point[axis])),
        }
    }

    #[inline]
    pub(crate) fn nearest_to(&self, point: Point) -> Point {
        std::array::from_fn(|axis| point[axis].max(self.min[axis]).min(self.max[axis]))
    }

    #[inline]
    pub(crate) fn farthest_from(&self, point: Point) -> Point {
        std::array::from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            if point[axis].abs_diff(min) > point[axis].abs_diff(max) { min } else { max }
        })
    }
}

impl Axes {
    /// For each axis of a [`Point`] that counts, its index in the caller's x, y and z.
    #[inline(always)]
    pub(crate) const fn sources(self) -> &'static [usize] {
        match self {
            Self::Xz => &[0, 2],
            Self::Xy => &[0, 1],
            Self::Xyz => &[0, 2, 1],
        }
    }
}

/// `f32` or `f64`: a type in which a batch can give its positions. No other type can implement it.
pub trait Coordinate: Truncate {}

impl Coordinate for f32 {}
impl Coordinate for f64 {}

/// The values that one axis accepts, in steps from its origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) least: i32,
    /// How far above that the greatest is.
    pub(crate) span: u32,
    /// The origin's coordinate in a [`Point`].
    pub(crate) origin: i32,
}

impl Extent {
    /// Both a value and its sum with the origin must be within the limit.
    const fn around(origin: i32) -> Self {
        let (least, greatest) = if origin < 0 {
            (1 - LIMIT - origin, LIMIT - 1)
        } else {
            (1 - LIMIT, LIMIT - 1 - origin)
        };
        Self { least, span: greatest.abs_diff(least), origin: origin + CENTRE }
    }
}

/// Converts the caller's numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) axes: Axes,
    steps_per_unit: f32,
    pub(crate) extents: [Extent; 3],
}

impl Scale {
    pub(crate) fn new(axes: Axes, precision: i32) -> Result<Self> {
        if !(-16..=16).contains(&precision) {
            return Err(Error::invalid("precision", "must be from -16 to 16"));
        }
        let steps_per_unit = (1_u64 << (precision + 16)) as f32 / 65_536.0;
        Ok(Self { axes, steps_per_unit, extents: [Extent::around(0); 3] })
    }

    pub(crate) fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        let point = Self { extents: [Extent::around(0); 3], ..*self }.point("origin", origin)?;
        self.extents = point.map(|coordinate| Extent::around(coordinate - CENTRE));
        Ok(())
    }

    pub(crate) fn point(&self, argument: &'static str, position: [f64; 3]) -> Result<Point> {
        with_default_floats(|| {
            let mut point = [0; 3];
            for (axis, &source) in self.axes.sources().iter().enumerate() {
                point[axis] = self.coordinate(self.extents[axis], position[source]);
            }
            if point.contains(&NOWHERE) { Err(bad_point(argument)) } else { Ok(point) }
        })
    }

    /// A good position's steps on the axis that a planar world leaves out, or 0 if out of range.
    #[inline(always)]
    pub(crate) fn ignored_axis(&self, value: impl Coordinate) -> i32 {
        match self.coordinate(const { Extent::around(0) }, value) {
            NOWHERE => CENTRE,
            steps => steps,
        }
    }

    /// A good position as updates compare it: on all three axes.
    pub(crate) fn with_ignored_axis(&self, point: Point, position: [f64; 3]) -> Point {
        let ignored = match self.axes {
            Axes::Xz => position[1],
            Axes::Xy => position[2],
            Axes::Xyz => return point,
        };
        [point[0], point[1], with_default_floats(|| self.ignored_axis(ignored))]
    }

    /// One axis of a [`Point`], or [`NOWHERE`]. It has no branch, so that a loop of it is widened.
    #[inline(always)]
    pub(crate) fn coordinate(&self, extent: Extent, value: impl Coordinate) -> i32 {
        let steps = value.scale_and_truncate(self.steps_per_unit);
        let is_valid = steps.wrapping_sub(extent.least) as u32 <= extent.span;
        if is_valid { steps.wrapping_add(extent.origin) } else { NOWHERE }
    }

    pub(crate) fn length(&self, argument: &'static str, length: f64) -> Result<u32> {
        with_default_floats(|| match length.scale_and_truncate(self.steps_per_unit) {
            steps @ 0..LIMIT if length >= 0.0 => Ok(steps as u32),
            _ => Err(Error::invalid(argument, "must be finite, not negative and under 2^30 steps")),
        })
    }

    /// The radius of an entity or a focus, where 0 means none.
    pub(crate) fn own_radius(&self, argument: &'static str, radius: f64) -> Result<u32> {
        match self.length(argument, radius)? {
            0 if with_default_floats(|| radius != 0.0) => {
                Err(Error::invalid(argument, "must be 0 or at least one step"))
            }
            steps => Ok(steps),
        }
    }

    /// A view's scale, in 256ths.
    pub(crate) fn factor(scale: f64) -> Result<u32> {
        with_default_floats(|| match scale * f64::from(Range::UNSCALED) {
            factor @ 1.0..=65_536.0 => Ok(factor as u32),
            _ => Err(Error::invalid("scale", "must be from 1/256 to 256")),
        })
    }

    pub(crate) fn units(&self, steps: f64) -> f64 {
        with_default_floats(|| steps / f64::from(self.steps_per_unit))
    }

    /// The inverse of [`Self::point`].
    pub(crate) fn position(&self, point: Point) -> [f64; 3] {
        let mut position = [0.0; 3];
        for (axis, &source) in self.axes.sources().iter().enumerate() {
            position[source] = self.units((point[axis] - self.extents[axis].origin).into());
        }
        position
    }
}

pub(crate) const fn bad_point(argument: &'static str) -> Error {
    Error::invalid(
        argument,
        "must be finite and within 2^30 steps of 0; a lower precision reaches farther",
    )
}
