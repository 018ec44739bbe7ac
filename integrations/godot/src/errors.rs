//! Turns a refusal into Godot's error code, and into one line of the engine's log.

use std::collections::HashSet;

use godot::global::{Error as Code, godot_error};
use nearcast::{BatchReport, ErrorKind};

pub type Result<T> = std::result::Result<T, Refusal>;

pub struct Refusal {
    code: Code,
    message: String,
}

impl Refusal {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::ERR_INVALID_PARAMETER, message)
    }
}

impl From<nearcast::Error> for Refusal {
    fn from(error: nearcast::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::UnknownId => Code::ERR_DOES_NOT_EXIST,
            ErrorKind::Exists => Code::ERR_ALREADY_EXISTS,
            ErrorKind::Cycle => Code::ERR_CYCLIC_LINK,
            ErrorKind::OutOfMemory => Code::ERR_OUT_OF_MEMORY,
            _ => Code::ERR_INVALID_PARAMETER,
        };
        Self::new(code, error.to_string())
    }
}

/// Logs each mistake once, since a game repeats its calls on every frame.
#[derive(Default)]
pub struct Log {
    /// Messages without their numbers, so that a new id or row is not a new mistake.
    logged: HashSet<String>,
    last: String,
}

impl Log {
    pub fn last(&self) -> &str {
        &self.last
    }

    pub fn report(&mut self, call: &str, refusal: Refusal) -> Code {
        self.last = format!("{call}: {}", refusal.message);
        if self.logged.insert(self.last.replace(char::is_numeric, "")) {
            godot_error!("Nearcast: {}", self.last);
        }
        refusal.code
    }

    pub fn code(&mut self, call: &str, outcome: Result<()>) -> Code {
        outcome.map_or_else(|refusal| self.report(call, refusal), |()| Code::OK)
    }

    /// The answer, or an empty one if the call was refused.
    pub fn answer<T: Default>(&mut self, call: &str, outcome: Result<T>) -> T {
        outcome.map_err(|refusal| self.report(call, refusal)).unwrap_or_default()
    }

    /// How many of a batch's `rows` were skipped. A batch that is refused whole skips them all.
    pub fn skipped(&mut self, call: &str, rows: usize, outcome: Result<BatchReport>) -> i64 {
        let (skipped, refusal) = match outcome {
            Ok(report) => (report.skipped(), report.first_error().map(Refusal::from)),
            Err(refusal) => (rows, Some(refusal)),
        };
        if let Some(refusal) = refusal {
            self.report(call, refusal);
        }
        skipped as i64
    }
}
