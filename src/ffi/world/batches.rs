//! Adding and removing many of a world's entities in one call.

use super::entity_options::nearcast_entity_options;
use super::{nearcast_world, options_or_defaults, with_world};
use crate::ffi::boundary::{Outcome, array, call, read_options, strided};
use crate::ffi::library::nearcast_status;
use crate::world::EntityOptions;
use crate::{EntityId, Error};

/// Adds `count` roots, reading straight from your own arrays.
///
/// `ids` and `positions` are laid out as for `nearcast_world_set_positions_f32`. Row `i` has its
/// options `i * options_stride` bytes after `options`, so a stride of 0 gives all rows the same.
/// `options` may be null, for the defaults.
///
/// If a row is bad, or has the id of an earlier one, nothing is added, and the message names the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_add_entities_f32(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    positions: *const f32,
    position_stride: usize,
    options: *const nearcast_entity_options,
    options_stride: usize,
    count: usize,
) -> nearcast_status {
    let (ids, positions) = ((ids, id_stride), (positions, position_stride));
    // SAFETY: the pointer rules.
    call(|| unsafe { add_entities(world, ids, positions, (options, options_stride), count) })
}

/// Like `nearcast_world_add_entities_f32`, for positions in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_add_entities_f64(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    positions: *const f64,
    position_stride: usize,
    options: *const nearcast_entity_options,
    options_stride: usize,
    count: usize,
) -> nearcast_status {
    let (ids, positions) = ((ids, id_stride), (positions, position_stride));
    // SAFETY: the pointer rules.
    call(|| unsafe { add_entities(world, ids, positions, (options, options_stride), count) })
}

/// Removes `count` entities. A carrier and its riders may come in any order.
///
/// If an id is unknown, or comes twice, nothing is removed, and the message names the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_remove_entities(
    world: nearcast_world,
    ids: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules, and an `EntityId` is a transparent `u64`.
        let ids = unsafe { array("ids", ids.cast::<EntityId>(), count)? };
        with_world(world, |world| world.remove_entities(ids))
    })
}

/// Each column is a pointer and a stride.
///
/// # Safety
///
/// The pointer rules.
unsafe fn add_entities<T: Copy + Into<f64>>(
    world: nearcast_world,
    (ids, id_stride): (*const u64, usize),
    (positions, position_stride): (*const T, usize),
    (options, options_stride): (*const nearcast_entity_options, usize),
    count: usize,
) -> Outcome {
    let position_stride = ("position_stride", position_stride);
    // SAFETY: passed on from our caller.
    let (ids, positions, options) = unsafe {
        (
            strided("ids", ids.cast::<EntityId>(), ("id_stride", id_stride), count)?,
            strided("positions", positions.cast::<[T; 3]>(), position_stride, count)?,
            options_column(options, options_stride, count)?,
        )
    };
    let rows = ids.zip(positions).zip(options);
    let rows = rows.map(|((id, position), options)| (id, position.map(T::into), options));
    with_world(world, |world| world.add_entities(rows))
}

/// Checks every row's options, and then reads them without a copy of the whole column.
///
/// # Safety
///
/// The pointer rules, and the result must not outlive the export that called this.
unsafe fn options_column(
    first: *const nearcast_entity_options,
    stride: usize,
    count: usize,
) -> Outcome<impl ExactSizeIterator<Item = EntityOptions> + Clone> {
    let read = move |row: usize| -> Outcome<EntityOptions> {
        // SAFETY: by the pointer rules, each of the `count` rows is readable.
        Ok(unsafe { read_options(first.wrapping_byte_add(row * stride))? }.checked()?)
    };
    let mut shared = None;
    if first.is_null() || stride == 0 {
        // SAFETY: passed on from our caller.
        shared = Some(unsafe { options_or_defaults(first)? }.checked()?);
    } else if count > 0 {
        read(0).map_err(|failure| failure.in_row(0))?;
        // SAFETY: the first row has just been read, and starts with its size.
        let size = unsafe { first.cast::<u32>().read() } as usize;
        if stride < size || stride.saturating_mul(count) > isize::MAX as usize {
            let cause =
                "must be 0, or the distance in bytes between rows and no less than one's size";
            return Err(Error::invalid("options_stride", cause).into());
        }
        (1..count).try_for_each(|row| read(row).map(drop).map_err(|it| it.in_row(row)))?;
    }
    Ok((0..count)
        .map(move |row| shared.unwrap_or_else(|| read(row).expect("it was checked above"))))
}
