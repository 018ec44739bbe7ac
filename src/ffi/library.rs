//! Statuses, messages and the calls that belong to no object.

use std::ffi::c_char;

use super::boundary::{buffer, live_handles, with_message};
use crate::{Error, Result, UpAxis};

/// `NEARCAST_OK`, or a `NEARCAST_ERROR_*`. Later releases may add errors.
pub type nearcast_status = i32;

/// The revision of the ABI that this header describes. It rises when calls are added.
pub const NEARCAST_ABI_VERSION: u32 = 2;

/// The call succeeded.
pub const NEARCAST_OK: i32 = 0;
/// An argument is outside its range.
pub const NEARCAST_ERROR_INVALID: i32 = 1;
/// An id that must exist does not.
pub const NEARCAST_ERROR_UNKNOWN_ID: i32 = 2;
/// An id that must be new is present.
pub const NEARCAST_ERROR_EXISTS: i32 = 3;
/// A carrier would ride in itself.
pub const NEARCAST_ERROR_CYCLE: i32 = 4;
/// The entity rides in a carrier, which decides this for it.
pub const NEARCAST_ERROR_CARRIED: i32 = 5;
/// A count or size is past its stated limit.
pub const NEARCAST_ERROR_LIMIT: i32 = 6;
/// The system has no memory for the request.
pub const NEARCAST_ERROR_OUT_OF_MEMORY: i32 = 7;
/// The object is in the middle of a tick.
pub const NEARCAST_ERROR_BUSY: i32 = 8;
/// The call does not fit the calls before it.
pub const NEARCAST_ERROR_OUT_OF_ORDER: i32 = 9;
/// A pointer that is needed is null.
pub const NEARCAST_ERROR_NULL: i32 = 10;
/// A handle is zero, destroyed or of another type.
pub const NEARCAST_ERROR_HANDLE: i32 = 11;
/// The result does not fit. `*count` has the size needed, and nothing is lost.
pub const NEARCAST_ERROR_BUFFER_TOO_SMALL: i32 = 12;
/// Nearcast hit a fault of its own. The call's objects now refuse everything but destroy.
pub const NEARCAST_ERROR_PANICKED: i32 = 13;

/// Height is y, as in Unity, Godot and Bevy.
pub const NEARCAST_UP_AXIS_Y: u32 = 0;
/// Height is z, as in Unreal and Source.
pub const NEARCAST_UP_AXIS_Z: u32 = 1;

pub(super) fn up_axis_of(value: u32) -> Result<UpAxis> {
    match value {
        NEARCAST_UP_AXIS_Y => Ok(UpAxis::Y),
        NEARCAST_UP_AXIS_Z => Ok(UpAxis::Z),
        _ => Err(Error::invalid("up_axis", "must be y or z")),
    }
}

/// The most rows that one input array may have: 2^26.
pub const NEARCAST_MAX_BATCH_ROWS: u32 = 67108864;
const _: () = assert!(NEARCAST_MAX_BATCH_ROWS as usize == crate::MAX_BATCH_ROWS);

/// The most threads that one object may work on, the calling thread included.
pub const NEARCAST_MAX_THREADS: u32 = 256;
const _: () = assert!(NEARCAST_MAX_THREADS as usize == crate::MAX_THREADS);

/// A buffer of this many bytes holds any message of `nearcast_last_error`.
pub const NEARCAST_MESSAGE_CAPACITY: u32 = 256;

/// The rows that a per-tick batch skipped. Its rows stand alone, so the others took effect.
///
/// If any was skipped, `nearcast_last_error` describes the first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_batch_report {
    /// How many rows were skipped.
    pub skipped: u32,
    /// The first of them, counted from 0. It is 0 if there was none.
    pub first_row: u32,
    /// Why it was skipped, or `NEARCAST_OK`.
    pub first_status: nearcast_status,
}

/// The library's ABI revision. It serves a program built with any `NEARCAST_ABI_VERSION` up to this.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_abi_version() -> u32 {
    NEARCAST_ABI_VERSION
}

/// How many objects of all types are alive in the process. Meant for leak tests.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_live_handle_count() -> usize {
    live_handles()
}

/// Copies the message of this thread's latest failure, and returns its full length in bytes.
///
/// The text is UTF-8, cut to fit `capacity` and ended with a 0 byte. `message` may be null, to ask
/// for the length alone. Calls that succeed leave the message as it is, unless they say otherwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_last_error(message: *mut c_char, capacity: usize) -> usize {
    // SAFETY: the pointer rules.
    let message = unsafe { buffer("message", message, capacity) };
    with_message(|text| {
        if let (Ok(mut message), Some(room)) = (message, capacity.checked_sub(1)) {
            message.extend(text.iter().take(room).map(|&byte| byte as c_char));
            message.push(0);
        }
        text.len()
    })
}
