//! What this library takes from `nearcast.h`, which its header includes. Nothing is generated from
//! this file, and the C tests hold it against that header.

pub(crate) use super::status::NEARCAST_MESH_MESSAGE_CAPACITY as NEARCAST_MESSAGE_CAPACITY;
use crate::{Error, ErrorKind, Result};

pub type nearcast_status = i32;

pub(crate) const NEARCAST_OK: i32 = 0;
pub(crate) const NEARCAST_ERROR_INVALID: i32 = ErrorKind::Invalid as i32;
pub(crate) const NEARCAST_ERROR_UNKNOWN_ID: i32 = ErrorKind::UnknownId as i32;
pub(crate) const NEARCAST_ERROR_EXISTS: i32 = ErrorKind::Exists as i32;
pub(crate) const NEARCAST_ERROR_CYCLE: i32 = ErrorKind::Cycle as i32;
pub(crate) const NEARCAST_ERROR_CARRIED: i32 = ErrorKind::Carried as i32;
pub(crate) const NEARCAST_ERROR_LIMIT: i32 = ErrorKind::Limit as i32;
pub(crate) const NEARCAST_ERROR_OUT_OF_MEMORY: i32 = ErrorKind::OutOfMemory as i32;
pub(crate) const NEARCAST_ERROR_BUSY: i32 = ErrorKind::Busy as i32;
pub(crate) const NEARCAST_ERROR_OUT_OF_ORDER: i32 = ErrorKind::OutOfOrder as i32;
pub(crate) const NEARCAST_ERROR_NULL: i32 = 10;
pub(crate) const NEARCAST_ERROR_HANDLE: i32 = 11;
pub(crate) const NEARCAST_ERROR_BUFFER_TOO_SMALL: i32 = 12;
pub(crate) const NEARCAST_ERROR_PANICKED: i32 = 13;

#[repr(C)]
pub struct nearcast_batch_report {
    pub skipped: u32,
    pub first_row: u32,
    pub first_status: nearcast_status,
}

#[repr(C)]
pub struct nearcast_focus {
    pub entity: u64,
    pub radius: f64,
    pub position: [f64; 3],
    pub is_fixed: u32,
    pub reserved: u32,
}

#[repr(C)]
pub struct nearcast_tier {
    pub radius: f64,
    pub period: u32,
    pub reserved: u32,
}

/// The choice that one of that header's constants stands for.
pub(super) fn choose<T: Copy>(argument: &'static str, choices: &[T], constant: u32) -> Result<T> {
    let cause = "is not one of the constants that nearcast.h lists for it";
    choices.get(constant as usize).copied().ok_or(Error::invalid(argument, cause))
}

/// The inverse of [`choose`].
pub(super) fn constant_of<T: PartialEq>(choices: &[T], choice: T) -> u32 {
    choices.iter().position(|other| *other == choice).expect("every choice has a constant") as u32
}

pub(super) fn check_reserved(reserved: u32) -> Result<()> {
    if reserved == 0 { Ok(()) } else { Err(Error::invalid("reserved", "must be 0")) }
}
