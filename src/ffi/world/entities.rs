//! A world's entities and their positions.

use super::entity_options::{REACHES, nearcast_entity_options};
use super::{choose, constant_of, nearcast_world, options_or_defaults, with_world};
use crate::EntityId;
use crate::ffi::boundary::{
    Options, Outcome, array, call, init_options, optional_out, strided, write_sized,
};
use crate::ffi::library::{nearcast_batch_report, nearcast_status};
use crate::world::{Coordinate, ObserverId};

/// An entity is seen from within the enter radius.
pub const NEARCAST_REACH_NEAR: u32 = 0;
/// An entity is seen from anywhere in its scope.
pub const NEARCAST_REACH_SCOPE: u32 = 1;
/// An entity is seen from every scope.
pub const NEARCAST_REACH_WORLD: u32 = 2;

/// An entity as it is now. Lengths and positions have been cut to whole steps.
///
/// Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_entity_info {
    /// The bytes that were written.
    pub size: u32,
    /// A `NEARCAST_REACH_*`.
    pub reach: u32,
    /// Its root's position, from the current origin. An axis that does not count is 0.
    pub position: [f64; 3],
    /// What it rides in, or 0.
    pub carrier: u64,
    /// Its outermost carrier, or itself.
    pub root: u64,
    /// Its root's scope.
    pub scope: u64,
    /// Its owner, or 0.
    pub owner: u64,
    /// Its own enter radius, or 0.
    pub radius: f64,
    /// Its layers.
    pub layers: u32,
    /// The layers that it requires.
    pub required_layers: u32,
    /// Its group, or 0.
    pub group: u64,
    /// Its weight in updates: 1 unless it has been set.
    pub weight: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_entity_info {
    const FIRST_SIZE: usize = 80;

    fn defaults() -> Self {
        Self::default()
    }
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_entity_options_init(
    options: *mut nearcast_entity_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Adds a root. `options` may be null, for the defaults.
///
/// An id that was removed earlier makes a new entity, which nobody holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_add_entity(
    world: nearcast_world,
    entity: u64,
    x: f64,
    y: f64,
    z: f64,
    options: *const nearcast_entity_options,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let options = unsafe { options_or_defaults(options)? };
        with_world(world, |world| {
            world.add_entity(EntityId(entity), [x, y, z], &options.checked()?)
        })
    })
}

/// Removes an entity. Its holders hear at the next tick, and its riders get off where it is.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_remove_entity(
    world: nearcast_world,
    entity: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.remove_entity(EntityId(entity))))
}

/// Puts an entity aboard `carrier`, whose root then decides its position and scope.
///
/// With a `carrier` of 0 it gets off, where that root is. What it carries stays aboard.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_carrier(
    world: nearcast_world,
    entity: u64,
    carrier: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_carrier(EntityId(entity), EntityId(carrier))))
}

/// `nearcast_world_set_carrier` for each of `count` rows, in order: `entities[i]` and `carriers[i]`.
///
/// If a row names an unknown entity, or would make a loop given the rows before it, nothing changes,
/// and the message names the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_carriers(
    world: nearcast_world,
    entities: *const u64,
    carriers: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (entities, carriers) =
            unsafe { (array("entities", entities, count)?, array("carriers", carriers, count)?) };
        let rows = entities.iter().zip(carriers).map(|(&id, &to)| (EntityId(id), EntityId(to)));
        with_world(world, |world| world.set_carriers(rows))
    })
}

/// Moves a root, with all that it carries, to another scope. A passenger is `NEARCAST_ERROR_CARRIED`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_scope(
    world: nearcast_world,
    entity: u64,
    scope: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_scope(EntityId(entity), scope)))
}

/// Sets an entity's own enter radius. 0 is none.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_radius(
    world: nearcast_world,
    entity: u64,
    radius: f64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_radius(EntityId(entity), radius)))
}

/// Sets from how far an entity is seen, to a `NEARCAST_REACH_*`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_reach(
    world: nearcast_world,
    entity: u64,
    reach: u32,
) -> nearcast_status {
    call(|| {
        with_world(world, |world| {
            world.set_entity_reach(EntityId(entity), choose("reach", &REACHES, reach)?)
        })
    })
}

/// Sets the observer that holds an entity at any distance. It need not exist yet, and 0 is none.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_owner(
    world: nearcast_world,
    entity: u64,
    owner: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_owner(EntityId(entity), ObserverId(owner))))
}

/// Sets the bits of which an observer must have one to see an entity.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_layers(
    world: nearcast_world,
    entity: u64,
    layers: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_layers(EntityId(entity), layers)))
}

/// Sets the bits of which an observer must have all to see an entity.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_required_layers(
    world: nearcast_world,
    entity: u64,
    layers: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_required_layers(EntityId(entity), layers)))
}

/// Sets the group that an observer must be in to see an entity. 0 is everybody's.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_group(
    world: nearcast_world,
    entity: u64,
    group: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_group(EntityId(entity), group)))
}

/// Reads an entity back. `size` is the `sizeof` of `info`.
///
/// An id that is not in the world is `NEARCAST_ERROR_UNKNOWN_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_get_entity(
    world: nearcast_world,
    entity: u64,
    info: *mut nearcast_entity_info,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_world(world, |world| world.entity(EntityId(entity)))?;
        let converted = nearcast_entity_info {
            size: 0,
            position: found.position,
            carrier: found.carrier.0,
            root: found.root.0,
            scope: found.options.scope,
            owner: found.options.owner.0,
            radius: found.options.radius,
            layers: found.options.layers,
            required_layers: found.options.required_layers,
            reach: constant_of(&REACHES, found.options.reach),
            group: found.options.group,
            weight: found.weight,
            reserved: 0,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("info", info, size, converted) }
    })
}

/// Moves `count` entities, reading straight from your own arrays.
///
/// Row `i` has its id `i * id_stride` bytes after `ids`, and its x, y and z side by side
/// `i * position_stride` bytes after `positions`. For packed arrays, the strides are 8 and 12. A stride
/// may not be shorter than its item. Neither pointer needs to be aligned.
///
/// Send all entities or only those that moved, in one batch or in several. It is fastest if the
/// ids come in the same order on every tick. The last good row for an id wins. A passenger's row does
/// not move it, but counts as a move for updates.
///
/// A bad row is skipped, so its entity stays where it was, and the call still returns `NEARCAST_OK`.
/// Check `report`. If you pass null, watch `rows_skipped` in `nearcast_world_stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_positions_f32(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    positions: *const f32,
    position_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        set_positions(world, ids, id_stride, positions, position_stride, count, report)
    })
}

/// Like `nearcast_world_set_positions_f32`, for positions in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_positions_f64(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    positions: *const f64,
    position_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        set_positions(world, ids, id_stride, positions, position_stride, count, report)
    })
}

/// # Safety
///
/// The pointer rules.
unsafe fn set_positions<T: Coordinate>(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    positions: *const T,
    position_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let (ids, positions, report) = unsafe {
        (
            strided("ids", ids.cast::<EntityId>(), ("id_stride", id_stride), count)?,
            strided(
                "positions",
                positions.cast::<[T; 3]>(),
                ("position_stride", position_stride),
                count,
            )?,
            optional_out("report", report)?,
        )
    };
    let skipped = with_world(world, |world| world.set_positions(ids.zip(positions)))?;
    report.set(nearcast_batch_report::announce(skipped));
    Ok(())
}

/// Sets what is added to every later position and fixed focus, for a game that shifts its origin.
///
/// Moves nothing that is in the world already.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_origin(
    world: nearcast_world,
    x: f64,
    y: f64,
    z: f64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_origin([x, y, z])))
}
