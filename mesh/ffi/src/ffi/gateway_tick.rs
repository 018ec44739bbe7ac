//! A gateway's tick, and the lists that wait in it until the next.

use super::boundary::{buffer, optional_out, out};
use super::entity::{nearcast_mesh_entity, request};
use super::gateway::{TABLE, nearcast_mesh_gateway, with_gateway};
use super::library::nearcast_status;
use super::listing::nearcast_mesh_event;
use super::status::call;

/// The size of a gateway's news.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_gateway_summary {
    /// The tick's number, counted from 1.
    pub tick: u64,
    /// For `nearcast_mesh_gateway_events`.
    pub event_count: u64,
    /// For `nearcast_mesh_gateway_listed`.
    pub listed_count: u64,
}

/// Applies what the workers have sent, and finds each player's leaves, enters and updates.
///
/// It never waits for the network. It fails only if the system runs out of memory, and the gateway
/// must then be destroyed. `summary` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_tick(
    gateway: nearcast_mesh_gateway,
    summary: *mut nearcast_mesh_gateway_summary,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let summary = unsafe { optional_out("summary", summary) }?;
        let hosted = &mut *TABLE.lock("gateway", gateway.bits)?;
        let changes = hosted.gateway.tick()?;
        hosted.listing.refill(changes)?;
        summary.set(nearcast_mesh_gateway_summary {
            tick: changes.tick(),
            event_count: hosted.listing.events.len() as u64,
            listed_count: hosted.listing.entities.len() as u64,
        });
        Ok(())
    })
}

/// Copies the last tick's events: by ascending player, its leaves, then its enters, then its updates.
///
/// A rider leaves before its carrier, and enters after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_events(
    gateway: nearcast_mesh_gateway,
    events: *mut nearcast_mesh_event,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let events = ("events", events, capacity);
    // SAFETY: the pointer rules.
    unsafe { TABLE.copy_list("gateway", gateway.bits, events, count, |node| &node.listing.events) }
}

/// Copies the ids that the last tick's enters and updates name, each once.
///
/// Give them to `nearcast_mesh_gateway_read_entities`, and each event's `row` finds its entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_listed(
    gateway: nearcast_mesh_gateway,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
        let hosted = TABLE.lock("gateway", gateway.bits)?;
        Ok(ids.fill(hosted.listing.entities.iter().map(|id| id.0), count)?)
    })
}

/// As `nearcast_mesh_worker_read_entities`, for the gateway's copies as of the last tick.
///
/// It has more than its players may see, so send a player only what its events name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_read_entities(
    gateway: nearcast_mesh_gateway,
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
        with_gateway(gateway, |gateway| request.answer(|id| gateway.entity(id)))
    })
}
