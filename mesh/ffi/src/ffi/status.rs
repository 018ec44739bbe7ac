//! Statuses, messages, and the calls that belong to no node.

use std::ffi::c_char;

use super::boundary::{self, Failure, buffer, live_handles, out, set_message, with_message};
use super::library::*;

/// The revision of the ABI that this header describes. It rises when calls are added.
pub const NEARCAST_MESH_ABI_VERSION: u32 = 1;

/// The worker holds no zone, so it can own nothing.
pub const NEARCAST_MESH_ERROR_NO_ZONE: i32 = 100;
/// No broker could be reached, or TLS failed.
pub const NEARCAST_MESH_ERROR_UNREACHABLE: i32 = 101;
/// The broker refused the credentials.
pub const NEARCAST_MESH_ERROR_DENIED: i32 = 102;
/// JetStream is off, or refused the mesh's bucket or stream.
pub const NEARCAST_MESH_ERROR_STORAGE: i32 = 103;
/// The mesh of that name has another map, or was stored in another format.
pub const NEARCAST_MESH_ERROR_MISMATCH: i32 = 104;

/// A buffer of this many bytes holds any message of `nearcast_mesh_last_error`.
pub const NEARCAST_MESH_MESSAGE_CAPACITY: u32 = 1024;

pub(super) type Outcome<T = ()> = Result<T, Refusal>;

/// The mesh words its errors as they happen, which a [`Failure`] has no room for.
pub(super) enum Refusal {
    Boundary(Failure),
    Mesh(mesh::Error),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Boundary(failure)
    }
}

impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        Self::Boundary(error.into())
    }
}

impl From<mesh::Error> for Refusal {
    fn from(error: mesh::Error) -> Self {
        Self::Mesh(error)
    }
}

impl From<nearcast::Error> for Refusal {
    fn from(error: nearcast::Error) -> Self {
        Self::Mesh(error.into())
    }
}

/// Runs the body of an export.
pub(super) fn call(body: impl FnOnce() -> Outcome) -> nearcast_status {
    let mut refused = None;
    let status = boundary::call(|| match body() {
        Ok(()) => Ok(()),
        Err(Refusal::Boundary(failure)) => Err(failure),
        Err(Refusal::Mesh(error)) => {
            refused = Some(leave_message(&error));
            Ok(())
        }
    });
    refused.unwrap_or(status)
}

fn leave_message(error: &mesh::Error) -> nearcast_status {
    use mesh::ErrorKind::*;
    set_message(error);
    match error.kind() {
        UnknownId => NEARCAST_ERROR_UNKNOWN_ID,
        Exists => NEARCAST_ERROR_EXISTS,
        Cycle => NEARCAST_ERROR_CYCLE,
        Limit => NEARCAST_ERROR_LIMIT,
        OutOfMemory => NEARCAST_ERROR_OUT_OF_MEMORY,
        NoZone => NEARCAST_MESH_ERROR_NO_ZONE,
        Unreachable => NEARCAST_MESH_ERROR_UNREACHABLE,
        Denied => NEARCAST_MESH_ERROR_DENIED,
        Storage => NEARCAST_MESH_ERROR_STORAGE,
        Mismatch => NEARCAST_MESH_ERROR_MISMATCH,
        _ => NEARCAST_ERROR_INVALID,
    }
}

/// Converts a report, and leaves the first skipped row's cause as the thread's message.
pub(super) fn announce(report: &mesh::BatchReport) -> nearcast_batch_report {
    let first = report.first_error();
    nearcast_batch_report {
        skipped: report.skipped() as u32,
        first_row: first.and_then(mesh::Error::row).unwrap_or(0) as u32,
        first_status: first.map_or(NEARCAST_OK, leave_message),
    }
}

/// Copies text and a 0 byte after it, as a list is copied.
///
/// # Safety
///
/// `text` and `size` must follow the pointer rules.
pub(super) unsafe fn copy_text(
    source: &[u8],
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let (mut text, size) = unsafe { (buffer("text", text, capacity)?, out("size", size)?) };
    text.require(source.len() + 1, size)?;
    text.push_all(source.iter().chain(&[0]).map(|&byte| byte as c_char));
    Ok(())
}

/// The library's ABI revision. It serves a program built with any `NEARCAST_MESH_ABI_VERSION` up to
/// this.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_abi_version() -> u32 {
    NEARCAST_MESH_ABI_VERSION
}

/// How many workers and gateways are alive in the process. Meant for leak tests.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_live_handle_count() -> usize {
    live_handles()
}

/// As `nearcast_last_error`, for the calls of this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_last_error(message: *mut c_char, capacity: usize) -> usize {
    // SAFETY: the pointer rules.
    let message = unsafe { buffer("message", message, capacity) };
    with_message(|text| {
        if let (Ok(mut message), Some(room)) = (message, capacity.checked_sub(1)) {
            message.push_all(text.iter().take(room).chain(&[0]).map(|&byte| byte as c_char));
        }
        text.len()
    })
}
