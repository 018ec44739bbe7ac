//! The entities that a worker owns.

use mesh::{BatchReport, Entity, Worker};
use nearcast::EntityId;

use super::boundary::{Failure, array, buffer, optional_out, options_or_defaults, out};
use super::boundary::{read_options, strided, write_sized};
use super::entity::{nearcast_mesh_entity, request};
use super::entity_options::nearcast_entity_options;
use super::library::{NEARCAST_ERROR_UNKNOWN_ID, nearcast_batch_report, nearcast_status};
use super::status::{Outcome, announce, call};
use super::worker::{nearcast_mesh_worker, with_worker};
use crate::Error;

/// Runs a batch of one row, as a call that is refused if that row is.
fn one_row(
    worker: nearcast_mesh_worker,
    batch: impl FnOnce(&mut Worker) -> BatchReport,
) -> Outcome {
    with_worker(worker, |worker| Ok(batch(worker).into_result()?))
}

/// # Safety
///
/// `report` must follow the pointer rules.
unsafe fn many_rows(
    worker: nearcast_mesh_worker,
    report: *mut nearcast_batch_report,
    batch: impl FnOnce(&mut Worker) -> BatchReport,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let report = unsafe { optional_out("report", report) }?;
    report.set(announce(&with_worker(worker, |worker| Ok(batch(worker)))?));
    Ok(())
}

/// Adds an entity, with an id that no worker has. `options` may be null, for the defaults.
///
/// `carrier` is 0, or an entity that this worker owns. `state` goes to the entity's next worker, into
/// checkpoints, and to gateways. An entity that is outside this worker's zones is handed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_add_entity(
    worker: nearcast_mesh_worker,
    entity: u64,
    x: f64,
    y: f64,
    z: f64,
    carrier: u64,
    options: *const nearcast_entity_options,
    state: *const u8,
    state_size: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (options, state) =
            unsafe { (options_or_defaults(options)?, array("state", state, state_size)?) };
        let mut entity = Entity::new(EntityId(entity), [x, y, z], state);
        (entity.carrier, entity.options) = (EntityId(carrier), options.checked()?);
        one_row(worker, |worker| worker.add_entities([entity]))
    })
}

/// Removes an entity from the game. Its riders get off where they are.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_worker_remove_entity(
    worker: nearcast_mesh_worker,
    entity: u64,
) -> nearcast_status {
    call(|| one_row(worker, |worker| worker.remove_entities([EntityId(entity)])))
}

/// Puts an entity aboard a carrier that this worker owns too. With a `carrier` of 0 it gets off.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_worker_set_carrier(
    worker: nearcast_mesh_worker,
    entity: u64,
    carrier: u64,
) -> nearcast_status {
    call(|| one_row(worker, |worker| worker.set_carriers([(EntityId(entity), EntityId(carrier))])))
}

/// Replaces an entity's options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_set_entity_options(
    worker: nearcast_mesh_worker,
    entity: u64,
    options: *const nearcast_entity_options,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let options = unsafe { read_options(options) }?.checked()?;
        one_row(worker, |worker| worker.set_options([(EntityId(entity), options)]))
    })
}

/// Reads an entity's options. `size` is the `sizeof` of `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_get_entity_options(
    worker: nearcast_mesh_worker,
    entity: u64,
    options: *mut nearcast_entity_options,
    size: usize,
) -> nearcast_status {
    call(|| {
        let unknown = || Failure::new(NEARCAST_ERROR_UNKNOWN_ID, "entity", "is not this worker's");
        let found = with_worker(worker, |worker| {
            Ok(worker.entity(EntityId(entity)).ok_or_else(unknown)?.options)
        })?;
        // SAFETY: the pointer rules.
        Ok(unsafe { write_sized("options", options, size, found.into()) }?)
    })
}

/// # Safety
///
/// The arguments must follow the pointer rules.
unsafe fn set_positions<T: Copy + Into<f64>>(
    worker: nearcast_mesh_worker,
    (ids, id_stride): (*const u64, usize),
    (positions, position_stride): (*const T, usize),
    count: usize,
    report: *mut nearcast_batch_report,
) -> Outcome {
    let (positions, stride) = (positions.cast::<[T; 3]>(), ("position_stride", position_stride));
    // SAFETY: passed on from our caller, and any bits are a number.
    unsafe {
        let ids = strided("ids", ids, ("id_stride", id_stride), count)?.map(EntityId);
        let positions = strided("positions", positions, stride, count)?.map(|at| at.map(T::into));
        many_rows(worker, report, |worker| worker.set_positions(ids.zip(positions)))
    }
}

/// Moves entities. Each position is x, y and z, and a stride is the distance in bytes between rows.
///
/// A rider's row has no effect. Bad rows are skipped and reported. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_set_positions_f64(
    worker: nearcast_mesh_worker,
    ids: *const u64,
    id_stride: usize,
    positions: *const f64,
    position_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    let (ids, positions) = ((ids, id_stride), (positions, position_stride));
    // SAFETY: the pointer rules.
    call(|| unsafe { set_positions(worker, ids, positions, count, report) })
}

/// The same, for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_set_positions_f32(
    worker: nearcast_mesh_worker,
    ids: *const u64,
    id_stride: usize,
    positions: *const f32,
    position_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    let (ids, positions) = ((ids, id_stride), (positions, position_stride));
    // SAFETY: the pointer rules.
    call(|| unsafe { set_positions(worker, ids, positions, count, report) })
}

/// Replaces the state of `count` entities. Bytes that have not changed are not sent again.
///
/// `states` has them end to end, `states_size` bytes in all and at most 64 MiB. `sizes` has the size
/// of each, or is null if they are all alike. Bad rows are skipped and reported. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_set_states(
    worker: nearcast_mesh_worker,
    ids: *const u64,
    sizes: *const u32,
    count: usize,
    states: *const u8,
    states_size: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, sizes, mut states) = unsafe {
            let sizes = array("sizes", sizes, if sizes.is_null() { 0 } else { count })?;
            (array("ids", ids, count)?, sizes, array("states", states, states_size)?)
        };
        let alike = states_size.checked_div(count).unwrap_or(0);
        let size_of_row = |row| sizes.get(row).map_or(alike, |&size: &u32| size as usize);
        if (0..count).map(size_of_row).fold(0, usize::saturating_add) != states_size {
            return Err(Error::invalid("states_size", "must be the sum of the rows' sizes").into());
        }
        let rows = ids.iter().enumerate().map(|(row, &id)| {
            (EntityId(id), states.split_off(..size_of_row(row)).expect("the sizes add up"))
        });
        // SAFETY: the pointer rules.
        unsafe { many_rows(worker, report, |worker| worker.set_states(rows)) }
    })
}

/// Reads `count` entities into `entities`, and their states into `states`, end to end.
///
/// `id_stride` is the distance in bytes between ids. `*size` gets the bytes of all the states. If that
/// exceeds `capacity`, nothing else is written: grow the buffer and call again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_read_entities(
    worker: nearcast_mesh_worker,
    ids: *const u64,
    id_stride: usize,
    count: usize,
    entities: *mut nearcast_mesh_entity,
    states: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let request =
            unsafe { request((ids, id_stride, count), entities, (states, capacity, size)) }?;
        with_worker(worker, |worker| request.answer(|id| worker.entity(id)))
    })
}

/// Copies the ids of all that it owns, in no promised order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_entities(
    worker: nearcast_mesh_worker,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
        with_worker(worker, |worker| {
            ids.require(worker.entities().count(), count)?;
            ids.push_all(worker.entities().map(|entity| entity.id.0));
            Ok(())
        })
    })
}
