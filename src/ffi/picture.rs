//! Pictures of a world, and of an index with its publisher.

use std::ffi::c_char;

use super::boundary::{
    Options, Outcome, buffer, call, init_options, options_or_defaults, out, value,
};
use super::grid::nearcast_grid;
use super::index::{INDEXES, nearcast_index};
use super::library::nearcast_status;
use super::publisher::{PUBLISHERS, nearcast_publisher};
use super::world::{nearcast_world, with_world};
use crate::picture::{self, PictureOptions};
use crate::region::Salt;
use crate::world::ObserverId;

/// A buffer of this many bytes holds any picture.
pub const NEARCAST_PICTURE_CAPACITY: u32 = 1048576;
const _: () = assert!(NEARCAST_PICTURE_CAPACITY as usize == picture::MAX_BYTES);

/// What a picture shows. Fill it with `nearcast_picture_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct nearcast_picture_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// For an index: the gateway to show close up. The default, -1, is none.
    pub gateway: i32,
    /// For an index: the salt of the scope to show. The default, 0, is the public world's.
    pub salt: u64,
    /// For a world: the observer to show close up. The default, 0, is none.
    pub observer: u64,
    /// For a world: the scope to show, by default 0. A chosen observer's own scope beats it.
    pub scope: u64,
    /// The middle of the overview, as x and z (or y, where the ground is x and y). Needs a `span`.
    pub center: [f64; 2],
    /// The overview's width. The default, 0, fits everything but far outliers.
    pub span: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_picture_options {
    const FIRST_SIZE: usize = 56;

    fn defaults() -> Self {
        Self { gateway: -1, ..Self::default() }
    }
}

/// Draws, and copies the text. The pointers must follow the pointer rules.
unsafe fn copy_picture(
    options: *const nearcast_picture_options,
    (svg, capacity, count): (*mut c_char, usize, *mut usize),
    draw: impl FnOnce(&PictureOptions) -> Outcome<String>,
) -> nearcast_status {
    call(|| {
        // SAFETY: passed on from our caller.
        let (options, svg, count) = unsafe {
            (options_or_defaults(options)?, buffer("svg", svg, capacity)?, out("count", count)?)
        };
        let text = draw(&PictureOptions {
            observer: ObserverId(options.observer),
            scope: options.scope,
            gateway: Some(options.gateway).filter(|&gateway| gateway != -1),
            salt: Salt(options.salt),
            center: options.center,
            span: options.span,
        })? + "\0";
        svg.fill(text.bytes().map(|byte| byte as c_char), count)
    })
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_picture_options_init(
    options: *mut nearcast_picture_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Draws one scope from above: its load, carriers and observers, and what one observer holds.
///
/// The SVG is UTF-8 and ends with a 0 byte, which `*count` includes. Its look may change between
/// releases. `options` may be null, for the defaults. This reads every entity, and allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_picture(
    world: nearcast_world,
    options: *const nearcast_picture_options,
    svg: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let draw = |options: &_| with_world(world, |world| picture::of_world(world, options));
    // SAFETY: the pointer rules.
    unsafe { copy_picture(options, (svg, capacity, count), draw) }
}

/// Like `nearcast_world_picture`, for an index's regions and the gateways that want them.
///
/// On a grid that is not planar, other scopes' regions show as noise: set a `span` to avoid it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_picture(
    publisher: nearcast_publisher,
    index: nearcast_index,
    grid: *const nearcast_grid,
    options: *const nearcast_picture_options,
    svg: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let draw = |options: &_| {
        // SAFETY: the pointer rules.
        let grid = unsafe { value("grid", grid) }?.to_core()?;
        let publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        let index = INDEXES.lock("index", index.bits)?;
        Ok(picture::of_index(&index, &publisher, &grid, options)?)
    };
    // SAFETY: the pointer rules.
    unsafe { copy_picture(options, (svg, capacity, count), draw) }
}
