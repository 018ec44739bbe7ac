//! A gateway's handle, its start and its end.

use std::ffi::c_char;

use mesh::Gateway;
use nearcast::EntityId;

use super::boundary::{Kind, Table, out, write_sized};
use super::library::nearcast_status;
use super::listing::Listing;
use super::options::{self, nearcast_mesh_options};
use super::stats::nearcast_mesh_stats;
use super::status::{Outcome, call, copy_text};

pub(super) static TABLE: Table<Hosted> = Table::new(Kind::MeshGateway);

/// Serves players: it copies the zones near them, and says what to send to each.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_gateway {
    /// Opaque. 0 is no gateway.
    pub bits: u64,
}

/// What a handle stands for.
pub(super) struct Hosted {
    pub(super) gateway: Gateway,
    pub(super) listing: Listing,
    /// A query collects its answer here, since the caller's buffer may prove too small.
    pub(super) held: Vec<EntityId>,
}

pub(super) fn with_gateway<T>(
    gateway: nearcast_mesh_gateway,
    body: impl FnOnce(&mut Gateway) -> Outcome<T>,
) -> Outcome<T> {
    body(&mut TABLE.lock("gateway", gateway.bits)?.gateway)
}

/// Connects, and creates the mesh if it is new. `options` may be null, for the defaults.
///
/// This waits for the broker, up to `timeout_ms`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_connect(
    options: *const nearcast_mesh_options,
    gateway: *mut nearcast_mesh_gateway,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (options, gateway) = unsafe { (options::read(options)?, out("gateway", gateway)?) };
        super::log::start();
        let connected = Gateway::connect(&options)?;
        let hosted = Hosted { gateway: connected, listing: Listing::default(), held: Vec::new() };
        gateway.set(nearcast_mesh_gateway { bits: TABLE.create(|| Ok(hosted))? });
        Ok(())
    })
}

/// Frees a gateway and joins its threads.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_destroy(gateway: nearcast_mesh_gateway) -> nearcast_status {
    call(|| Ok(TABLE.destroy("gateway", gateway.bits)?))
}

/// Reads its counters. `size` is the `sizeof` of `stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_get_stats(
    gateway: nearcast_mesh_gateway,
    stats: *mut nearcast_mesh_stats,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_gateway(gateway, |gateway| Ok(gateway.stats()))?;
        // SAFETY: the pointer rules.
        Ok(unsafe { write_sized("stats", stats, size, found.into()) }?)
    })
}

/// Copies its counters in Prometheus's text format. `*size` counts the 0 byte at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_metrics(
    gateway: nearcast_mesh_gateway,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> nearcast_status {
    call(|| {
        let metrics = with_gateway(gateway, |gateway| Ok(gateway.metrics()))?;
        // SAFETY: the pointer rules.
        unsafe { copy_text(metrics.as_bytes(), text, capacity, size) }
    })
}
