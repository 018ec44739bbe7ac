//! Grids. A grid is a plain struct, not a handle.

use super::boundary::{
    Buffer, Out, Outcome, buffer, call, column, flag, optional_out, out, strided, value,
};
use super::keys::nearcast_coord;
use super::library::{nearcast_batch_report, nearcast_status, up_axis_of};
use crate::region::{Cover, InterestGrid, InterestSettings, RegionKey, Salt};
use crate::system::with_default_floats;

/// The most regions that the box of one collect call may touch: 2^24.
pub const NEARCAST_MAX_COLLECTED_REGIONS: u32 = 16777216;
const _: () =
    assert!(NEARCAST_MAX_COLLECTED_REGIONS as usize == crate::region::MAX_COLLECTED_REGIONS);

/// The tolerance for `nearcast_grid_matches` that allows for a trip through `float`.
pub const NEARCAST_GRID_TOLERANCE: f64 = 0.001;
const _: () = assert!(NEARCAST_GRID_TOLERANCE == InterestGrid::DEFAULT_TOLERANCE);

/// A point or a size.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_double3 {
    /// The first axis.
    pub x: f64,
    /// The second axis.
    pub y: f64,
    /// The third axis.
    pub z: f64,
}

/// How space is cut into regions. Fill it in yourself, or call `nearcast_grid_init`.
///
/// Keys and geometry give `NEARCAST_ERROR_INVALID` on a grid that is not valid, and for NaN on an
/// axis in use. An infinite position is clamped to the outermost region on its side.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_grid {
    /// A region's size.
    pub edge: nearcast_double3,
    /// Where region 0 starts.
    pub offset: nearcast_double3,
    /// 1 if regions are columns of endless height, and no height is ever read. Otherwise 0. Height
    /// is y, or z if `edge.z` is infinite: see `nearcast_grid_set_up_axis`.
    pub planar: u32,
    /// Padding, never read.
    pub reserved: u32,
}

/// A region's box. It includes `min` and not `max`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_bounds {
    /// The lowest corner.
    pub min: nearcast_double3,
    /// The highest corner.
    pub max: nearcast_double3,
}

impl From<[f64; 3]> for nearcast_double3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<InterestGrid> for nearcast_grid {
    fn from(InterestGrid { edge, offset, planar }: InterestGrid) -> Self {
        Self { edge: edge.into(), offset: offset.into(), planar: planar.into(), reserved: 0 }
    }
}

impl nearcast_grid {
    #[inline]
    pub(super) fn to_core(self) -> Outcome<InterestGrid> {
        let [edge, offset] = [self.edge, self.offset].map(|axes| [axes.x, axes.y, axes.z]);
        Ok(InterestGrid { edge, offset, planar: flag("planar", self.planar)? })
    }
}

/// Answers a question about the caller's grid. Both pointers must follow the pointer rules.
#[inline]
pub(super) unsafe fn ask_grid<T>(
    grid: *const nearcast_grid,
    (argument, answer): (&'static str, *mut T),
    question: impl FnOnce(InterestGrid) -> Outcome<T>,
) -> nearcast_status {
    call(|| {
        // SAFETY: passed on from our caller.
        let (grid, answer) = unsafe { (value("grid", grid)?, out(argument, answer)?) };
        answer.set(question(grid.to_core()?)?);
        Ok(())
    })
}

/// Makes a grid with one edge for all axes, and region 0 at the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_init(
    grid: *mut nearcast_grid,
    edge: f64,
    planar: u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        unsafe { out("grid", grid) }?.set(InterestGrid::new(edge, flag("planar", planar)?).into());
        Ok(())
    })
}

/// Makes a grid that lines up with the cells in which a game streams its world.
///
/// `cell_size` is the edge wanted, or 64 if it is not above 0. A world cell of 0 or less leaves that
/// axis at the edge wanted. With `cells_centred`, cell 0 has its middle at the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_resolve(
    grid: *mut nearcast_grid,
    cell_size: f32,
    planar: u32,
    world_cell_x: f64,
    world_cell_y: f64,
    world_cell_z: f64,
    cells_centred: u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let grid = unsafe { out("grid", grid) }?;
        let settings = InterestSettings { cell_size, planar: flag("planar", planar)? };
        let world_cell = [world_cell_x, world_cell_y, world_cell_z];
        grid.set(
            InterestGrid::resolve(settings, world_cell, flag("cells_centred", cells_centred)?)?
                .into(),
        );
        Ok(())
    })
}

/// Stands a planar grid's columns along a `NEARCAST_UP_AXIS_*`. A new grid has y up. One that is not
/// planar treats all axes alike, and does not change.
///
/// A grid says that z is up by an infinite `edge.z`, so whatever carries its fields carries its up
/// axis too. When y becomes up again, z takes the edge of y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_set_up_axis(
    grid: *mut nearcast_grid,
    up_axis: u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. The grid is copied before it is borrowed for writing.
        let (before, after) = unsafe { (*value("grid", grid)?, out("grid", grid)?) };
        after.set(before.to_core()?.with_up_axis(up_axis_of(up_axis)?).into());
        Ok(())
    })
}

/// The edge near `wanted` that divides `world_cell` evenly, or `wanted` if the cell is 0 or less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_snap_edge(
    wanted: f64,
    world_cell: f64,
    edge: *mut f64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        unsafe { out("edge", edge) }?.set(InterestGrid::snap_edge(wanted, world_cell)?);
        Ok(())
    })
}

/// Whether, on each axis in use, the edge is finite and above 0 and the offset is finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_is_valid(
    grid: *const nearcast_grid,
    valid: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("valid", valid), |grid| Ok(grid.is_valid().into())) }
}

/// Whether two machines use the same grid, to within `tolerance`. NaN matches nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_matches(
    grid: *const nearcast_grid,
    other: *const nearcast_grid,
    tolerance: f64,
    matches: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        ask_grid(grid, ("matches", matches), |grid| {
            Ok(grid.matches(&value("other", other)?.to_core()?, tolerance).into())
        })
    }
}

/// Whether all edges, all offsets and `planar` are equal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_equals(
    grid: *const nearcast_grid,
    other: *const nearcast_grid,
    equal: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        ask_grid(grid, ("equal", equal), |grid| {
            let other = value("other", other)?.to_core()?;
            Ok(with_default_floats(|| grid == other).into())
        })
    }
}

/// The key of the region that holds a position. A border belongs to the higher region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_region_of(
    grid: *const nearcast_grid,
    x: f64,
    y: f64,
    z: f64,
    region: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("region", region), |grid| Ok(grid.region_of([x, y, z])?.0)) }
}

/// Sets `regions[i]` to the key of position i, XORed with `salt`.
///
/// A position is three doubles, and each starts `stride` bytes after the last, so they can lie in
/// your own structs. A row with NaN is skipped, and its region left as it was. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_region_of_batch_f64(
    grid: *const nearcast_grid,
    salt: u64,
    positions: *const f64,
    stride: usize,
    count: usize,
    regions: *mut u64,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { region_of_batch(grid, salt, positions, stride, count, regions, report) })
}

/// `nearcast_grid_region_of_batch_f64`, for positions that are three floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_region_of_batch_f32(
    grid: *const nearcast_grid,
    salt: u64,
    positions: *const f32,
    stride: usize,
    count: usize,
    regions: *mut u64,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { region_of_batch(grid, salt, positions, stride, count, regions, report) })
}

unsafe fn region_of_batch<F: Copy + Into<f64>>(
    grid: *const nearcast_grid,
    salt: u64,
    positions: *const F,
    stride: usize,
    count: usize,
    regions: *mut u64,
    report: *mut nearcast_batch_report,
) -> Outcome {
    // SAFETY: passed on from our caller. Any bits are a valid float.
    let (grid, positions, mut regions, report) = unsafe {
        (
            value("grid", grid)?.to_core()?,
            strided("positions", positions.cast::<[F; 3]>(), ("stride", stride), count)?,
            column("regions", regions, count)?,
            optional_out("report", report)?,
        )
    };
    let skipped =
        grid.for_each_region(positions, Salt(salt), |row, region| regions.set(row, region.0))?;
    report.set(nearcast_batch_report::announce(skipped));
    Ok(())
}

/// The cell that holds a position, clamped to the coordinates of near keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_coord_of(
    grid: *const nearcast_grid,
    x: f64,
    y: f64,
    z: f64,
    coord: *mut nearcast_coord,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("coord", coord), |grid| Ok(grid.coord_of([x, y, z])?.into())) }
}

/// The box of an unsalted key. On a planar grid, height runs from minus to plus infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_bounds_of(
    grid: *const nearcast_grid,
    region: u64,
    bounds: *mut nearcast_bounds,
) -> nearcast_status {
    let bounds_of = |grid: InterestGrid| {
        let bounds = grid.bounds_of(RegionKey(region))?;
        Ok(nearcast_bounds { min: bounds.min.into(), max: bounds.max.into() })
    };
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("bounds", bounds), bounds_of) }
}

/// The middle of an unsalted key's box. On a planar grid, its height is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_center_of(
    grid: *const nearcast_grid,
    region: u64,
    center: *mut nearcast_double3,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        ask_grid(grid, ("center", center), |grid| Ok(grid.center_of(RegionKey(region))?.into()))
    }
}

/// The squared distance from a position to an unsalted key's box: 0 inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_sqr_distance_to_region(
    grid: *const nearcast_grid,
    region: u64,
    x: f64,
    y: f64,
    z: f64,
    sqr_distance: *mut f64,
) -> nearcast_status {
    let measure =
        |grid: InterestGrid| Ok(grid.sqr_distance_to_region(RegionKey(region), [x, y, z])?);
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("sqr_distance", sqr_distance), measure) }
}

/// Copies the keys of the regions that the box between two corners touches.
///
/// Near regions come first, by rising x, then y, then z; then far ones likewise. A grid that is not
/// valid gives none. A box past `NEARCAST_MAX_COLLECTED_REGIONS` is `NEARCAST_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_collect_box(
    grid: *const nearcast_grid,
    min_x: f64,
    min_y: f64,
    min_z: f64,
    max_x: f64,
    max_y: f64,
    max_z: f64,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (grid, regions, count) = unsafe {
            (
                value("grid", grid)?.to_core()?,
                buffer("regions", regions, capacity)?,
                out("count", count)?,
            )
        };
        copy_cover(
            Cover::of_box(&grid, [min_x, min_y, min_z], [max_x, max_y, max_z])?,
            regions,
            count,
        )
    })
}

/// Copies the keys of those regions of the box around a position that are within `radius` of it.
///
/// The order and the limit are those of `nearcast_grid_collect_box`. A negative radius gives none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_grid_collect_disc(
    grid: *const nearcast_grid,
    x: f64,
    y: f64,
    z: f64,
    radius: f64,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (grid, regions, count) = unsafe {
            (
                value("grid", grid)?.to_core()?,
                buffer("regions", regions, capacity)?,
                out("count", count)?,
            )
        };
        copy_cover(Cover::of_disc(&grid, [x, y, z], radius)?, regions, count)
    })
}

fn copy_cover(cover: Cover<'_>, mut regions: Buffer<'_, u64>, count: Out<'_, usize>) -> Outcome {
    // Only a buffer that might be too small needs the regions counted first.
    if cover.candidates() > regions.capacity() as u64 {
        let mut needed = 0;
        cover.for_each(|_| needed += 1);
        if needed > regions.capacity() {
            return regions.require(needed, count);
        }
    }
    cover.for_each(|region| regions.push(region.0));
    count.set(regions.len());
    Ok(())
}
