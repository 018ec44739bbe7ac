//! Why a call was refused, and which rows of a batch were skipped.

use std::fmt;

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or option is outside its range, or names a file that cannot be used.
    Invalid = 1,
    /// This node has no entity or player with that id.
    UnknownId,
    /// An id that must be new is present.
    Exists,
    /// A carrier would ride in itself.
    Cycle,
    /// A count or size is past its stated limit.
    Limit,
    /// The system has no memory or thread for the request.
    OutOfMemory,
    /// The worker holds no zone, so it can own nothing.
    NoZone,
    /// No broker could be reached, or TLS failed.
    Unreachable,
    /// The broker refused the credentials.
    Denied,
    /// JetStream is off, or refused the mesh's bucket or stream.
    Storage,
    /// The mesh of that name has another map, or was stored in another format.
    Mismatch,
}

/// A refusal. Its text names the cause, and never holds a password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    row: Option<usize>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), row: None }
    }

    pub(crate) fn invalid(text: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, text)
    }

    /// The kind of refusal.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The row at fault, counted from 0, if the call was a batch.
    pub const fn row(&self) -> Option<usize> {
        self.row
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(row) = self.row {
            write!(formatter, "row {row}: ")?;
        }
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

impl From<nearcast::Error> for Error {
    fn from(error: nearcast::Error) -> Self {
        let kind = match error.kind() {
            nearcast::ErrorKind::UnknownId => ErrorKind::UnknownId,
            nearcast::ErrorKind::Exists => ErrorKind::Exists,
            nearcast::ErrorKind::Cycle => ErrorKind::Cycle,
            nearcast::ErrorKind::Limit => ErrorKind::Limit,
            nearcast::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error.to_string())
    }
}

/// The rows that a batch skipped. Its rows stand alone, so the others took effect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    pub const fn first_error(&self) -> Option<&Error> {
        self.first_error.as_ref()
    }

    /// Fails with the first error, for a caller that expects none.
    pub fn into_result(self) -> Result<()> {
        self.first_error.map_or(Ok(()), Err)
    }

    pub(crate) fn of<T>(
        rows: impl IntoIterator<Item = T>,
        mut apply: impl FnMut(T) -> Result<()>,
    ) -> Self {
        let mut report = Self::default();
        for (row, item) in rows.into_iter().enumerate() {
            if let Err(error) = apply(item) {
                report.skipped += 1;
                report.first_error.get_or_insert(Error { row: Some(row), ..error });
            }
        }
        report
    }
}
