//! From positions to regions, and from regions to boxes.

use std::array;
use std::fmt;

use super::key::{clamp, far_coordinate};
use super::{RegionKey, Salt};
use crate::memory::check_column;
use crate::system::with_default_floats;
use crate::{BatchReport, Error, Result, UpAxis};

const Y: usize = 1;
const Z: usize = 2;
const DEFAULT_EDGE: f32 = 64.0;

/// What [`InterestGrid::resolve`] aims for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InterestSettings {
    /// The edge wanted. A value that is not above 0 means the default, 64.
    pub cell_size: f32,
    /// See [`InterestGrid::planar`]. The default is `true`.
    pub planar: bool,
}

impl Default for InterestSettings {
    fn default() -> Self {
        Self { cell_size: DEFAULT_EDGE, planar: true }
    }
}

/// A region's box. It includes `min` and not `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest x, y and z.
    pub min: [f64; 3],
    /// The highest x, y and z.
    pub max: [f64; 3],
}

/// How space is cut into regions. Arrays are x, y, z.
///
/// Keys and geometry fail with [`Invalid`](crate::ErrorKind::Invalid) on a grid that is not
/// [valid](Self::is_valid), and for NaN on an axis in use. An infinite position is clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InterestGrid {
    /// A region's size.
    pub edge: [f64; 3],
    /// Where region 0 starts.
    pub offset: [f64; 3],
    /// Whether regions are columns of endless height. Then no height is ever read. That is y, or z
    /// if the edge along z is infinite: see [`Self::with_up_axis`].
    pub planar: bool,
}

impl InterestGrid {
    /// The tolerance for [`Self::matches`] that allows for a trip through `f32`.
    pub const DEFAULT_TOLERANCE: f64 = 1e-3;

    /// A grid with one edge for all axes, and region 0 at the origin.
    pub const fn new(edge: f64, planar: bool) -> Self {
        Self { edge: [edge; 3], offset: [0.0; 3], planar }
    }

    /// The same grid, with its columns standing along `up_axis`. One that is not planar treats all
    /// axes alike, and does not change.
    ///
    /// A grid says that z is up by an infinite edge along z, so whatever carries its fields carries
    /// its up axis too. When y becomes up again, z takes the edge of y.
    #[must_use]
    pub const fn with_up_axis(mut self, up_axis: UpAxis) -> Self {
        match (self.up_axis(), up_axis) {
            (UpAxis::Y, UpAxis::Z) if self.planar => self.edge[Z] = f64::INFINITY,
            (UpAxis::Z, UpAxis::Y) => self.edge[Z] = self.edge[Y],
            _ => {}
        }
        self
    }

    /// The axis along which the columns stand. It is y for a grid that is not planar.
    #[inline]
    pub const fn up_axis(&self) -> UpAxis {
        // Bits are compared, so that the host's floating-point traps do not matter.
        let is_endless = self.edge[Z].to_bits() == f64::INFINITY.to_bits();
        if self.planar && is_endless { UpAxis::Z } else { UpAxis::Y }
    }

    /// A grid that lines up with the cells in which a game streams its world.
    ///
    /// A `world_cell` of 0 or less leaves that axis as `settings` wants it.
    pub fn resolve(
        settings: InterestSettings,
        world_cell: [f64; 3],
        cells_centred: bool,
    ) -> Result<Self> {
        with_default_floats(|| {
            let wanted = if settings.cell_size > 0.0 { settings.cell_size } else { DEFAULT_EDGE };
            if wanted.is_infinite() {
                return Err(Error::invalid("cell_size", "must not be infinite"));
            }
            let mut grid = Self::new(0.0, settings.planar);
            for (axis, cell) in world_cell.into_iter().enumerate() {
                grid.edge[axis] = Self::snap_edge(wanted.into(), cell)?;
                grid.offset[axis] = if cells_centred && cell > 0.0 { -cell / 2.0 } else { 0.0 };
            }
            Ok(grid)
        })
    }

    /// The edge near `wanted` that divides `world_cell` evenly, or `wanted` if there is no cell.
    pub fn snap_edge(wanted: f64, world_cell: f64) -> Result<f64> {
        with_default_floats(|| {
            if !(wanted > 0.0 && wanted.is_finite()) {
                return Err(Error::invalid("wanted", "must be finite and above 0"));
            }
            if !world_cell.is_finite() {
                return Err(Error::invalid("world_cell", "must be finite"));
            }
            // More parts than an `f64` can count would each be `wanted` to the last bit.
            let parts = (world_cell / wanted).round().max(1.0);
            Ok(if world_cell > 0.0 && parts.is_finite() { world_cell / parts } else { wanted })
        })
    }

    /// Whether, on each axis in use, the edge is finite and above 0 and the offset is finite.
    #[inline]
    pub fn is_valid(&self) -> bool {
        with_default_floats(|| self.check().is_ok())
    }

    /// Whether two machines use the same grid, to within `tolerance`. NaN matches nothing.
    pub fn matches(&self, other: &Self, tolerance: f64) -> bool {
        with_default_floats(|| {
            let close = |ours: f64, theirs: f64| (ours - theirs).abs() <= tolerance;
            (self.planar, self.up_axis()) == (other.planar, other.up_axis())
                && self.on_each_axis(|axis| {
                    close(self.edge[axis], other.edge[axis])
                        && close(self.offset[axis], other.offset[axis])
                })
        })
    }

    /// The region that holds `position`. A border belongs to the higher region.
    #[inline]
    pub fn region_of(&self, position: [f64; 3]) -> Result<RegionKey> {
        with_default_floats(|| {
            self.check()?;
            self.cells("position", position).map(key_of_cells)
        })
    }

    /// Sets each of `regions` to the salted region of its position.
    ///
    /// A row with NaN is skipped and its region left as it was.
    pub fn region_of_batch<F: Copy + Into<f64>>(
        &self,
        positions: &[[F; 3]],
        salt: Salt,
        regions: &mut [RegionKey],
    ) -> Result<BatchReport> {
        check_column("regions", regions.len(), positions.len())?;
        self.for_each_region(positions.iter().copied(), salt, |row, key| regions[row] = key)
    }

    /// The cell that holds `position`, clamped to the coordinates of near keys.
    pub fn coord_of(&self, position: [f64; 3]) -> Result<[i32; 3]> {
        with_default_floats(|| {
            self.check()?;
            Ok(self.cells("position", position)?.map(clamp))
        })
    }

    /// The box of an unsalted key. On a planar grid, height runs from minus to plus infinity.
    pub fn bounds_of(&self, region: RegionKey) -> Result<Bounds> {
        with_default_floats(|| {
            self.check()?;
            let spans: [_; 3] =
                array::from_fn(|axis| self.span(axis, region.unpack()[axis], region.is_far()));
            Ok(Bounds { min: spans.map(|(min, _)| min), max: spans.map(|(_, max)| max) })
        })
    }

    /// The middle of an unsalted key's box. On a planar grid, its height is 0.
    pub fn center_of(&self, region: RegionKey) -> Result<[f64; 3]> {
        with_default_floats(|| {
            let Bounds { min, max } = self.bounds_of(region)?;
            Ok(array::from_fn(
                |axis| if self.uses(axis) { (min[axis] + max[axis]) / 2.0 } else { 0.0 },
            ))
        })
    }

    /// The squared distance from `position` to an unsalted key's box: 0 inside it.
    pub fn sqr_distance_to_region(&self, region: RegionKey, position: [f64; 3]) -> Result<f64> {
        with_default_floats(|| {
            self.check()?;
            self.check_position("position", position)?;
            Ok(self.sqr_distance(region, position))
        })
    }

    /// The grid as it arrives over the wire.
    pub(crate) fn rounded_to_f32(&self) -> Self {
        with_default_floats(|| {
            let round = |value: f64| f64::from(value as f32);
            Self { edge: self.edge.map(round), offset: self.offset.map(round), planar: self.planar }
        })
    }

    #[inline]
    pub(crate) fn for_each_region<F: Into<f64>>(
        &self,
        positions: impl Iterator<Item = [F; 3]>,
        salt: Salt,
        found: impl FnMut(usize, RegionKey),
    ) -> Result<BatchReport> {
        with_default_floats(|| {
            self.check()?;
            // A copy of the loop for each kind of grid, so that no row has to ask.
            Ok(match self.up_axis() {
                _ if !self.planar => self.for_each_region_on(|_| true, positions, salt, found),
                UpAxis::Y => self.for_each_region_on(|axis| axis != Y, positions, salt, found),
                UpAxis::Z => self.for_each_region_on(|axis| axis != Z, positions, salt, found),
            })
        })
    }

    #[inline(always)]
    fn for_each_region_on<F: Into<f64>>(
        &self,
        uses: impl Fn(usize) -> bool + Copy,
        positions: impl Iterator<Item = [F; 3]>,
        salt: Salt,
        mut found: impl FnMut(usize, RegionKey),
    ) -> BatchReport {
        let mut report = BatchReport::default();
        for (row, position) in positions.enumerate() {
            match self.cells_on(uses, "positions", position.map(Into::into)) {
                Ok(cells) => found(row, key_of_cells(cells).salted(salt)),
                Err(error) => report.skip(row, error),
            }
        }
        report
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        let cause = "is not valid: edges must be finite and above 0, and offsets finite";
        let is_valid = self.on_each_axis(|axis| {
            self.edge[axis] > 0.0 && self.edge[axis].is_finite() && self.offset[axis].is_finite()
        });
        if is_valid { Ok(()) } else { Err(Error::invalid("grid", cause)) }
    }

    #[inline]
    pub(crate) fn check_position(&self, argument: &'static str, position: [f64; 3]) -> Result<()> {
        check_position_on(|axis| self.uses(axis), argument, position)
    }

    /// For a grid and a position that have been checked.
    #[inline]
    pub(crate) fn sqr_distance(&self, region: RegionKey, position: [f64; 3]) -> f64 {
        let [x, y, z] = array::from_fn(|axis| {
            self.sqr_gaps(axis, region.is_far(), position[axis])(region.unpack()[axis])
        });
        (x + y) + z
    }

    /// No more than [`Self::sqr_distance`] to any region between two corners, since rounding is monotonic.
    #[inline]
    pub(super) fn sqr_distance_to_block(
        &self,
        [low, high]: [[i32; 3]; 2],
        far: bool,
        position: [f64; 3],
    ) -> f64 {
        let [x, y, z] = array::from_fn(|axis| {
            let span = (self.span(axis, low[axis], far).0, self.span(axis, high[axis], far).1);
            sqr_gap_to(span, position[axis])
        });
        (x + y) + z
    }

    /// Gives the squared distance along one axis from `position` to the regions at a coordinate.
    #[inline]
    pub(super) fn sqr_gaps(
        &self,
        axis: usize,
        far: bool,
        position: f64,
    ) -> impl Fn(i32) -> f64 + Copy {
        let is_used = self.uses(axis);
        move |coordinate| match is_used {
            true => sqr_gap_to(self.span_in_use(axis, coordinate, far), position),
            false => 0.0,
        }
    }

    /// The cells of a position on a valid grid. One past the range of `i64` saturates.
    #[inline]
    pub(super) fn cells(&self, argument: &'static str, position: [f64; 3]) -> Result<[i64; 3]> {
        self.cells_on(|axis| self.uses(axis), argument, position)
    }

    #[inline(always)]
    fn cells_on(
        &self,
        uses: impl Fn(usize) -> bool + Copy,
        argument: &'static str,
        position: [f64; 3],
    ) -> Result<[i64; 3]> {
        check_position_on(uses, argument, position)?;
        Ok(array::from_fn(|axis| match uses(axis) {
            true => floor((position[axis] - self.offset[axis]) / self.edge[axis]),
            false => 0,
        }))
    }

    #[inline]
    fn span(&self, axis: usize, coordinate: i32, far: bool) -> (f64, f64) {
        if !self.uses(axis) {
            return (f64::NEG_INFINITY, f64::INFINITY);
        }
        self.span_in_use(axis, coordinate, far)
    }

    #[inline]
    fn span_in_use(&self, axis: usize, coordinate: i32, far: bool) -> (f64, f64) {
        let scale = if far { RegionKey::FAR_SCALE } else { 1 };
        let min = self.offset[axis] + f64::from(coordinate * scale) * self.edge[axis];
        (min, min + f64::from(scale) * self.edge[axis])
    }

    #[inline]
    fn uses(&self, axis: usize) -> bool {
        match self.up_axis() {
            UpAxis::Y => axis != Y || !self.planar,
            UpAxis::Z => axis != Z,
        }
    }

    #[inline]
    fn on_each_axis(&self, holds: impl Fn(usize) -> bool) -> bool {
        (0..3).all(|axis| !self.uses(axis) || holds(axis))
    }
}

impl fmt::Display for InterestGrid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { edge: [a, b, c], offset: [x, y, z], planar } = self;
        let kind = if *planar { ", planar" } else { "" };
        with_default_floats(|| write!(formatter, "grid({a}x{b}x{c} @ {x},{y},{z}{kind})"))
    }
}

#[inline(always)]
fn check_position_on(
    uses: impl Fn(usize) -> bool,
    argument: &'static str,
    position: [f64; 3],
) -> Result<()> {
    if (0..3).all(|axis| !uses(axis) || !position[axis].is_nan()) {
        Ok(())
    } else {
        Err(Error::invalid(argument, "has a coordinate that is NaN"))
    }
}

#[inline]
fn sqr_gap_to((min, max): (f64, f64), position: f64) -> f64 {
    let gap = if position < min {
        min - position
    } else if position > max {
        position - max
    } else {
        0.0
    };
    gap * gap
}

#[inline]
fn key_of_cells(cells: [i64; 3]) -> RegionKey {
    if cells.iter().all(|&cell| i64::from(clamp(cell)) == cell) {
        RegionKey::pack(cells.map(clamp))
    } else {
        RegionKey::pack_far(cells.map(far_coordinate))
    }
}

/// `f64::floor` is a library call on baseline x86-64.
#[inline]
fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated.saturating_sub(i64::from(truncated as f64 > value))
}
