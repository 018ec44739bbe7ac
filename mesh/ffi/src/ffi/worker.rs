//! A worker's handle, its start and its end.

use std::ffi::c_char;

use mesh::Worker;

use super::boundary::{Failure, Kind, Options, Table, out, write_sized};
use super::library::{NEARCAST_ERROR_HANDLE, nearcast_status};
use super::options::{self, milliseconds, nearcast_mesh_options};
use super::stats::nearcast_mesh_stats;
use super::status::{Outcome, call, copy_text};

/// A worker is taken out to be closed, so that other calls need not wait for the broker.
static TABLE: Table<Option<Worker>> = Table::new(Kind::MeshWorker);

/// Holds some zones, and owns the entities in them.
///
/// On each step of the game, call `nearcast_mesh_worker_tick`, apply its lists, simulate, and pass on
/// what changed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_worker {
    /// Opaque. 0 is no worker.
    pub bits: u64,
}

/// A worker's standing in the mesh. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nearcast_mesh_worker_info {
    /// The bytes that were written.
    pub size: u32,
    /// 1 if its lease holds at this moment. Ask before an act that others cannot ignore, such as a
    /// payment: the process may have been paused since the last tick.
    pub holds_lease: u32,
    /// The latest tick whose earlier changes are stored. A wait for it is void once the entity has been
    /// lost or, for a removal, once its zone has.
    pub stored_tick: u64,
    /// 1 once it has finished leaving, so that destroying it loses nothing.
    pub has_left: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_mesh_worker_info {
    const FIRST_SIZE: usize = 24;

    fn defaults() -> Self {
        Self::default()
    }
}

fn closed() -> Failure {
    Failure::new(NEARCAST_ERROR_HANDLE, "worker", "has been closed")
}

pub(super) fn with_worker<T>(
    worker: nearcast_mesh_worker,
    body: impl FnOnce(&mut Worker) -> Outcome<T>,
) -> Outcome<T> {
    body(TABLE.lock("worker", worker.bits)?.as_mut().ok_or_else(closed)?)
}

/// Connects, and creates the mesh if it is new. `options` may be null, for the defaults.
///
/// This waits for the broker, up to `timeout_ms`. Zones come in later ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_connect(
    options: *const nearcast_mesh_options,
    worker: *mut nearcast_mesh_worker,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (options, worker) = unsafe { (options::read(options)?, out("worker", worker)?) };
        super::log::start();
        let connected = Worker::connect(&options)?;
        worker.set(nearcast_mesh_worker { bits: TABLE.create(|| Ok(Some(connected)))? });
        Ok(())
    })
}

/// Stores the worker's zones, gives them up, waits for that, and destroys it.
///
/// If the broker takes longer than `timeout_ms`, it fails and the zones go back to what was last
/// stored. The handle is destroyed either way.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_worker_close(
    worker: nearcast_mesh_worker,
    timeout_ms: u32,
) -> nearcast_status {
    call(|| {
        let taken = TABLE.lock("worker", worker.bits)?.take().ok_or_else(closed)?;
        // It fails only if another thread has just done the same.
        let _ = TABLE.destroy("worker", worker.bits);
        Ok(taken.close(milliseconds(timeout_ms))?)
    })
}

/// Frees a worker and joins its thread. To the mesh it has died, unless it has left first.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_worker_destroy(worker: nearcast_mesh_worker) -> nearcast_status {
    call(|| Ok(TABLE.destroy("worker", worker.bits)?))
}

/// Begins to store its zones and give them up, without waiting. Keep ticking until `has_left`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_worker_leave(worker: nearcast_mesh_worker) -> nearcast_status {
    call(|| {
        with_worker(worker, |worker| {
            worker.leave();
            Ok(())
        })
    })
}

/// Reads its standing. `size` is the `sizeof` of `info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_get_info(
    worker: nearcast_mesh_worker,
    info: *mut nearcast_mesh_worker_info,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_worker(worker, |worker| {
            Ok(nearcast_mesh_worker_info {
                holds_lease: worker.holds_lease().into(),
                stored_tick: worker.stored_tick(),
                has_left: worker.has_left().into(),
                ..Default::default()
            })
        })?;
        // SAFETY: the pointer rules.
        Ok(unsafe { write_sized("info", info, size, found) }?)
    })
}

/// Reads its counters. `size` is the `sizeof` of `stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_get_stats(
    worker: nearcast_mesh_worker,
    stats: *mut nearcast_mesh_stats,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_worker(worker, |worker| Ok(worker.stats()))?;
        // SAFETY: the pointer rules.
        Ok(unsafe { write_sized("stats", stats, size, found.into()) }?)
    })
}

/// Copies its counters in Prometheus's text format. `*size` counts the 0 byte at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_metrics(
    worker: nearcast_mesh_worker,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> nearcast_status {
    call(|| {
        let metrics = with_worker(worker, |worker| Ok(worker.metrics()))?;
        // SAFETY: the pointer rules.
        unsafe { copy_text(metrics.as_bytes(), text, capacity, size) }
    })
}
