//! Turns errors and panics into a status and a message for the calling thread.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::{self, Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ffi::library::*;
use crate::{BatchReport, Error, ErrorKind};

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// A core error, or one of the faults that only a C caller can commit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failure {
    status: nearcast_status,
    error: Error,
}

impl Failure {
    #[cold]
    pub(crate) fn new(
        status: nearcast_status,
        argument: &'static str,
        cause: &'static str,
    ) -> Self {
        Self { status, error: Error::invalid(argument, cause) }
    }

    /// Names the row of a batch.
    pub(crate) fn in_row(self, row: usize) -> Self {
        Self { error: self.error.in_row(row), ..self }
    }

    #[cold]
    fn leave_message(self) -> nearcast_status {
        set_message(&self.error);
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => NEARCAST_ERROR_INVALID,
            ErrorKind::UnknownId => NEARCAST_ERROR_UNKNOWN_ID,
            ErrorKind::Exists => NEARCAST_ERROR_EXISTS,
            ErrorKind::Cycle => NEARCAST_ERROR_CYCLE,
            ErrorKind::Carried => NEARCAST_ERROR_CARRIED,
            ErrorKind::Limit => NEARCAST_ERROR_LIMIT,
            ErrorKind::OutOfMemory => NEARCAST_ERROR_OUT_OF_MEMORY,
            ErrorKind::Busy => NEARCAST_ERROR_BUSY,
            ErrorKind::OutOfOrder => NEARCAST_ERROR_OUT_OF_ORDER,
        };
        Self { status, error }
    }
}

impl nearcast_batch_report {
    /// Converts a report, and leaves the first skipped row's cause as the thread's message.
    pub(crate) fn announce(report: BatchReport) -> Self {
        let first = report.first_error();
        Self {
            skipped: report.skipped() as u32,
            first_row: first.and_then(|error| error.row()).unwrap_or(0) as u32,
            first_status: first.map_or(NEARCAST_OK, |error| Failure::from(error).leave_message()),
        }
    }
}

/// Runs the body of an export.
#[inline(always)]
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> nearcast_status {
    // An object that a panic may have left broken is marked by its lock, and never used again.
    catch_unwind(AssertUnwindSafe(|| {
        #[cfg(test)]
        crate::fault::point();
        match body() {
            Ok(()) => NEARCAST_OK,
            Err(failure) => failure.leave_message(),
        }
    }))
    .unwrap_or_else(panicked)
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> nearcast_status {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no detail");
    set_message(&format_args!("Nearcast hit a fault of its own; please report it: {text}"));
    NEARCAST_ERROR_PANICKED
}

/// Text in a fixed array. With no destructor, it cannot keep the library from being unloaded.
struct Message {
    bytes: [u8; NEARCAST_MESSAGE_CAPACITY as usize - 1],
    len: usize,
}

thread_local! {
    static MESSAGE: RefCell<Message> = const { RefCell::new(Message { bytes: [0; _], len: 0 }) };
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.bytes.len() - self.len);
        self.bytes[self.len..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.len += fits;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Replaces the calling thread's message.
pub(crate) fn set_message(text: &dyn Display) {
    MESSAGE.with_borrow_mut(|message| {
        message.len = 0;
        // The only error is a text that is too long, and its start is kept.
        let _ = write!(message, "{text}");
    });
}

pub(crate) fn with_message<R>(read: impl FnOnce(&[u8]) -> R) -> R {
    MESSAGE.with_borrow(|message| read(&message.bytes[..message.len]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_cut_between_characters() {
        set_message(&"é".repeat(200));
        assert!(with_message(|message| message == "é".repeat(127).as_bytes()));
    }
}
