//! A worker's tick, and the lists that wait in it until the next.

use mesh::{Cause, Events, GainedZone, Transfer};

use super::boundary::{Buffer, Out, buffer, optional_out, out};
use super::library::nearcast_status;
use super::status::{Outcome, call};
use super::worker::{nearcast_mesh_worker, with_worker};

/// The entity crossed a border between two workers.
pub const NEARCAST_MESH_CAUSE_HANDOVER: u32 = 1;
/// Its whole zone changed hands. If the last holder died, it has the state that was last stored.
pub const NEARCAST_MESH_CAUSE_ZONE: u32 = 2;
/// The worker's lease ran out, or was renewed after that with nothing lost.
pub const NEARCAST_MESH_CAUSE_LEASE: u32 = 3;
const _: () = assert!(
    NEARCAST_MESH_CAUSE_HANDOVER == Cause::Handover as u32
        && NEARCAST_MESH_CAUSE_ZONE == Cause::Zone as u32
        && NEARCAST_MESH_CAUSE_LEASE == Cause::Lease as u32
);

/// The size of a worker's news. Apply the lists in this order, since an id may be lost and gained.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_worker_summary {
    /// The tick's number, counted from 1.
    pub tick: u64,
    /// For `nearcast_mesh_worker_lost`.
    pub lost_count: u64,
    /// For `nearcast_mesh_worker_zones_lost`.
    pub zones_lost_count: u64,
    /// For `nearcast_mesh_worker_zones_gained`.
    pub zones_gained_count: u64,
    /// For `nearcast_mesh_worker_gained`.
    pub gained_count: u64,
    /// For `nearcast_mesh_worker_messages`.
    pub message_count: u64,
    /// The bytes of all those messages.
    pub message_bytes: u64,
}

/// An entity that the worker now owns, or no longer owns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_transfer {
    /// The entity.
    pub id: u64,
    /// A `NEARCAST_MESH_CAUSE_*`.
    pub cause: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

impl From<&Transfer> for nearcast_mesh_transfer {
    fn from(transfer: &Transfer) -> Self {
        Self { id: transfer.id.0, cause: transfer.cause as u32, reserved: 0 }
    }
}

/// A zone that the worker now holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_zone {
    /// Its row times the map's columns, plus its column.
    pub zone: u32,
    /// 1 if it has never been stored. If so, add its first entities before the next tick, within its
    /// square. They then exist exactly once, whoever dies.
    pub is_new: u32,
    /// Higher than any earlier holder's. A database of the game's can refuse writes from lower terms.
    pub term: u64,
    /// The lowest corner of its square on the ground, which it includes.
    pub min: [f64; 2],
    /// The highest corner, which it does not.
    pub max: [f64; 2],
}

impl From<&GainedZone> for nearcast_mesh_zone {
    fn from(&GainedZone { zone, term, is_new, bounds, .. }: &GainedZone) -> Self {
        Self { zone: zone.0, is_new: is_new.into(), term, min: bounds.min, max: bounds.max }
    }
}

/// What a player sent with `nearcast_mesh_gateway_send`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_message {
    /// The sender.
    pub player: u64,
    /// An entity that this worker owns, or 0 if it was sent to a place.
    pub entity: u64,
    /// Where it starts in `bytes`.
    pub start: u64,
    /// How many bytes it has.
    pub size: u64,
}

fn message_bytes(events: &Events) -> usize {
    events.messages.iter().map(|message| message.bytes.len()).sum()
}

/// # Safety
///
/// `items` and `count` must follow the pointer rules.
unsafe fn copy_list<T>(
    worker: nearcast_mesh_worker,
    (argument, items, capacity): (&'static str, *mut T, usize),
    count: *mut usize,
    fill: impl FnOnce(&Events, Buffer<'_, T>, Out<'_, usize>) -> super::boundary::Outcome,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let (items, count) = unsafe { (buffer(argument, items, capacity)?, out("count", count)?) };
    with_worker(worker, |worker| Ok(fill(worker.events(), items, count)?))
}

/// Sends what has changed since the last tick, and finds what the worker has gained and lost.
///
/// It never waits for the network. `summary` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_tick(
    worker: nearcast_mesh_worker,
    summary: *mut nearcast_mesh_worker_summary,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let summary = unsafe { optional_out("summary", summary) }?;
        with_worker(worker, |worker| {
            let events = worker.tick();
            summary.set(nearcast_mesh_worker_summary {
                tick: events.tick,
                lost_count: events.lost.len() as u64,
                zones_lost_count: events.zones_lost.len() as u64,
                zones_gained_count: events.zones_gained.len() as u64,
                gained_count: events.gained.len() as u64,
                message_count: events.messages.len() as u64,
                message_bytes: message_bytes(events) as u64,
            });
            Ok(())
        })
    })
}

/// Copies the entities to stop simulating, riders before their carriers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_lost(
    worker: nearcast_mesh_worker,
    transfers: *mut nearcast_mesh_transfer,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        copy_list(worker, ("transfers", transfers, capacity), count, |events, items, count| {
            items.fill(events.lost.iter().map(Into::into), count)
        })
    })
}

/// Copies the zones that it no longer holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_zones_lost(
    worker: nearcast_mesh_worker,
    zones: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        copy_list(worker, ("zones", zones, capacity), count, |events, items, count| {
            items.fill(events.zones_lost.iter().map(|zone| zone.0), count)
        })
    })
}

/// Copies the zones that it now holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_zones_gained(
    worker: nearcast_mesh_worker,
    zones: *mut nearcast_mesh_zone,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        copy_list(worker, ("zones", zones, capacity), count, |events, items, count| {
            items.fill(events.zones_gained.iter().map(Into::into), count)
        })
    })
}

/// Copies the entities to simulate, carriers before their riders.
///
/// To read them, give `&transfers->id` and `sizeof *transfers` to `nearcast_mesh_worker_read_entities`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_gained(
    worker: nearcast_mesh_worker,
    transfers: *mut nearcast_mesh_transfer,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        copy_list(worker, ("transfers", transfers, capacity), count, |events, items, count| {
            items.fill(events.gained.iter().map(Into::into), count)
        })
    })
}

/// Copies the messages from players, and their bytes end to end.
///
/// Both `*count` and `*size` are set, even if a buffer is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_worker_messages(
    worker: nearcast_mesh_worker,
    messages: *mut nearcast_mesh_message,
    capacity: usize,
    count: *mut usize,
    bytes: *mut u8,
    byte_capacity: usize,
    size: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe {
        let (mut bytes, size) = (buffer("bytes", bytes, byte_capacity)?, out("size", size)?);
        copy_list(worker, ("messages", messages, capacity), count, |events, mut rows, count| {
            let have_room = rows.require(events.messages.len(), count);
            have_room.and(bytes.require(message_bytes(events), size))?;
            for message in &events.messages {
                let (player, entity) = (message.player.0, message.entity.0);
                let (start, size) = (bytes.len() as u64, message.bytes.len() as u64);
                rows.push(nearcast_mesh_message { player, entity, start, size });
                bytes.extend(message.bytes.iter().copied());
            }
            Ok(())
        })
    })
}
