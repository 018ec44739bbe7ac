//! What a node is told when it starts.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::ptr;
use std::time::Duration;

use mesh::Connection;
use nearcast::world::Axes;

use super::boundary::{Options, flag, init_options, options_or_defaults};
use super::library::{choose, constant_of, nearcast_status};
use super::status::{Outcome, call};
use crate::Error;

/// In the order of their constants.
const AXES: [Axes; 3] = [Axes::Xz, Axes::Xy, Axes::Xyz];

/// A node's settings, fixed when it starts. Fill it with `nearcast_mesh_options_init` first.
///
/// Strings are UTF-8, and null leaves one at its default. The first node of a mesh stores the fields
/// from `origin` to `precision`, and a node that differs in those is `NEARCAST_MESH_ERROR_MISMATCH`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// 1 to take the strings that are null from `NATS_URL`, `NATS_USER`, `NATS_PASSWORD`,
    /// `NATS_CREDS`, `NATS_NKEY`, `NATS_CA`, `NATS_CERT` and `NATS_KEY`. The default is 0.
    pub use_environment: u32,
    /// The lowest corner of zone 0, on the ground. The default is -2,048 on both axes.
    pub origin: [f64; 2],
    /// The edge of a zone. The default is 512.
    pub zone_size: f64,
    /// How many zones there are along x. The default is 8.
    pub columns: u32,
    /// How many there are along the ground's other axis. The default is 8.
    pub rows: u32,
    /// As in `nearcast_world_options`. The ground is x and y with `NEARCAST_AXES_XY`, else x and z.
    pub axes: u32,
    /// As in `nearcast_world_options`. Positions reach gateways in whole steps.
    pub precision: i32,
    /// As in `nearcast_world_options`, for each gateway's world.
    pub radius: f64,
    /// As in `nearcast_world_options`.
    pub margin: f64,
    /// As in `nearcast_world_options`.
    pub linger: u32,
    /// As in `nearcast_world_options`: the threads that work on a gateway's tick.
    pub threads: u32,
    /// How long a worker may act without an answer from the broker, and go without a tick. Its zones
    /// pass to others a little later. From 200 to an hour; the default is 2,500.
    pub lease_ms: u32,
    /// How often a zone that has changed is stored, and so how much a worker's death can undo. From
    /// 10 to an hour; the default is 1,000.
    pub checkpoint_interval_ms: u32,
    /// How long starting the node may take. The default is 20,000.
    pub timeout_ms: u32,
    /// On how many servers JetStream keeps the mesh, if this node creates it: up to 5. The default,
    /// 0, means 3 in a cluster and 1 otherwise.
    pub replicas: u32,
    /// The most MiB that wait to be sent, and the most that wait for a tick. More is dropped, and
    /// repaired as a loss is. A whole zone must fit. The default is 256.
    pub queue_mib: u32,
    /// 1 if the server expects the TLS handshake before its greeting. The default is 0.
    pub tls_first: u32,
    /// Keeps meshes on one broker apart: 1 to 64 letters, digits, `-` and `_`. The default is
    /// `nearcast`.
    pub name: *const c_char,
    /// URLs with commas between them. Only these are dialled, so list every server of a cluster. The
    /// default is port 4222 of 127.0.0.1.
    pub servers: *const c_char,
    /// A user's name or, with no password, a token.
    pub user: *const c_char,
    /// The user's password.
    pub password: *const c_char,
    /// A `.creds` file, with a user's JWT and seed.
    pub credentials_file: *const c_char,
    /// A file with an NKey seed.
    pub nkey_file: *const c_char,
    /// A PEM file of the authorities to trust in place of the system's. It makes TLS required.
    pub tls_ca_file: *const c_char,
    /// A PEM file with this node's certificate. It makes TLS required.
    pub tls_certificate_file: *const c_char,
    /// A PEM file with that certificate's key.
    pub tls_key_file: *const c_char,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers and raw pointers.
unsafe impl Options for nearcast_mesh_options {
    const FIRST_SIZE: usize = 96 + 9 * size_of::<usize>();

    fn defaults() -> Self {
        let defaults = mesh::Options::default();
        let (map, world) = (defaults.map, defaults.world);
        Self {
            size: 0,
            use_environment: 0,
            origin: map.origin,
            zone_size: map.zone_size,
            columns: map.columns,
            rows: map.rows,
            radius: world.radius,
            margin: world.margin,
            axes: constant_of(&AXES, world.axes),
            precision: world.precision,
            linger: world.linger,
            threads: world.threads as u32,
            lease_ms: defaults.lease.as_millis() as u32,
            checkpoint_interval_ms: defaults.checkpoint_interval.as_millis() as u32,
            timeout_ms: defaults.connection.timeout.as_millis() as u32,
            replicas: defaults.replicas,
            queue_mib: (defaults.queue_bytes >> 20) as u32,
            tls_first: defaults.connection.tls_first.into(),
            name: ptr::null(),
            servers: ptr::null(),
            user: ptr::null(),
            password: ptr::null(),
            credentials_file: ptr::null(),
            nkey_file: ptr::null(),
            tls_ca_file: ptr::null(),
            tls_certificate_file: ptr::null(),
            tls_key_file: ptr::null(),
        }
    }
}

/// # Safety
///
/// `options` and its strings must follow the pointer rules.
pub(super) unsafe fn read(options: *const nearcast_mesh_options) -> Outcome<mesh::Options> {
    // SAFETY: passed on from our caller.
    let given = unsafe { options_or_defaults(options) }?;
    // SAFETY: as above.
    let text = |argument, text| unsafe { optional_text(argument, text) };
    let path = |argument, path| text(argument, path).map(|path| path.map(PathBuf::from));

    let mut options = mesh::Options::default();
    let mut connection = match flag("use_environment", given.use_environment)? {
        true => Connection::from_env(),
        false => Connection::default(),
    };
    connection.servers = text("servers", given.servers)?.unwrap_or(connection.servers);
    connection.user = text("user", given.user)?.or(connection.user);
    connection.password = text("password", given.password)?.or(connection.password);
    for (argument, given, file) in [
        ("credentials_file", given.credentials_file, &mut connection.credentials_file),
        ("nkey_file", given.nkey_file, &mut connection.nkey_file),
        ("tls_ca_file", given.tls_ca_file, &mut connection.tls_ca_file),
        ("tls_certificate_file", given.tls_certificate_file, &mut connection.tls_certificate_file),
        ("tls_key_file", given.tls_key_file, &mut connection.tls_key_file),
    ] {
        *file = path(argument, given)?.or(file.take());
    }
    connection.tls_first = flag("tls_first", given.tls_first)?;
    connection.timeout = milliseconds(given.timeout_ms);
    options.connection = connection;

    options.name = text("name", given.name)?.unwrap_or(options.name);
    options.lease = milliseconds(given.lease_ms);
    options.checkpoint_interval = milliseconds(given.checkpoint_interval_ms);
    options.replicas = given.replicas;
    options.queue_bytes = (given.queue_mib as usize).saturating_mul(1 << 20);

    let (map, world) = (&mut options.map, &mut options.world);
    (map.origin, map.zone_size) = (given.origin, given.zone_size);
    (map.columns, map.rows) = (given.columns, given.rows);
    (world.axes, world.precision) = (choose("axes", &AXES, given.axes)?, given.precision);
    (world.radius, world.margin, world.linger) = (given.radius, given.margin, given.linger);
    world.threads = given.threads as usize;
    Ok(options)
}

pub(super) fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// # Safety
///
/// `text` must be null, or end with a 0 byte.
unsafe fn optional_text(argument: &'static str, text: *const c_char) -> Outcome<Option<String>> {
    if text.is_null() {
        return Ok(None);
    }
    // SAFETY: passed on from our caller.
    let text = unsafe { CStr::from_ptr(text) }.to_str();
    Ok(Some(text.map_err(|_| Error::invalid(argument, "is not UTF-8"))?.to_owned()))
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_options_init(
    options: *mut nearcast_mesh_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| Ok(unsafe { init_options(options, size) }?))
}
