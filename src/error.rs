//! Why a call was refused, and which rows of a batch were skipped.

use std::collections::TryReserveError;
use std::fmt;

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an [`Error`]. Each has a status of its own in the C ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is outside its range.
    Invalid = 1,
    /// An id that must exist does not.
    UnknownId,
    /// An id that must be new is present.
    Exists,
    /// A carrier would ride in itself.
    Cycle,
    /// The entity rides in a carrier, which decides this for it.
    Carried,
    /// A count or size is past its stated limit.
    Limit,
    /// The system has no memory for the request.
    OutOfMemory,
    /// The object is in the middle of a tick.
    Busy,
    /// The call does not fit the calls before it.
    OutOfOrder,
}

/// A refusal, with the argument at fault and the cause. Making one never allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    argument: &'static str,
    cause: &'static str,
    row: Option<u32>,
    id: Option<u64>,
}

impl Error {
    /// `cause` completes a sentence that starts with the argument: "must be finite".
    pub(crate) const fn new(kind: ErrorKind, argument: &'static str, cause: &'static str) -> Self {
        Self { kind, argument, cause, row: None, id: None }
    }

    pub(crate) const fn invalid(argument: &'static str, cause: &'static str) -> Self {
        Self::new(ErrorKind::Invalid, argument, cause)
    }

    pub(crate) const fn out_of_memory() -> Self {
        Self::new(ErrorKind::OutOfMemory, "", "the system has no memory for this request")
    }

    /// Names the row of a batch. Batches are limited to far fewer than 2^32 rows.
    pub(crate) const fn in_row(self, row: usize) -> Self {
        Self { row: Some(row as u32), ..self }
    }

    /// Quotes the id that was passed.
    pub(crate) const fn with_id(self, id: u64) -> Self {
        Self { id: Some(id), ..self }
    }

    /// The kind of refusal.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The row at fault, counted from 0, if the call was a batch.
    pub fn row(&self) -> Option<usize> {
        self.row.map(|row| row as usize)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(row) = self.row {
            write!(formatter, "row {row}: ")?;
        }
        if !self.argument.is_empty() {
            write!(formatter, "`{}` ", self.argument)?;
        }
        if let Some(id) = self.id {
            write!(formatter, "({id}) ")?;
        }
        formatter.write_str(self.cause)
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::out_of_memory()
    }
}

/// The rows that a per-tick batch skipped. Its rows stand alone, so the others took effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BatchReport {
    skipped: usize,
    first_error: Option<Error>,
}

impl BatchReport {
    /// How many rows were skipped.
    pub const fn skipped(&self) -> usize {
        self.skipped
    }

    /// Why the first of them was skipped. [`Error::row`] says which it was.
    pub const fn first_error(&self) -> Option<Error> {
        self.first_error
    }

    pub(crate) fn skip(&mut self, row: usize, error: Error) {
        self.skipped += 1;
        self.first_error.get_or_insert(error.in_row(row));
    }
}
