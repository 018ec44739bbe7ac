//! Keeps the mesh's log until the host asks for it, since the library never calls back.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::io;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::library::nearcast_status;
use super::status::{call, copy_text};

/// A buffer of this many bytes holds all that `nearcast_mesh_take_log` keeps.
pub const NEARCAST_MESH_LOG_CAPACITY: u32 = 65536;

fn lines() -> MutexGuard<'static, VecDeque<u8>> {
    static LINES: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());
    LINES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The formatter writes one whole line at a time.
struct Writer;

impl io::Write for Writer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut lines = lines();
        lines.extend(line);
        while lines.len() >= NEARCAST_MESH_LOG_CAPACITY as usize {
            while lines.pop_front().is_some_and(|byte| byte != b'\n') {}
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A shared library has its own copy of `tracing`, so this takes nothing from a host written in Rust.
pub(super) fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // The NATS client's own lines may quote a URL, with its password.
        let ours = Targets::new().with_target("nearcast_mesh", LevelFilter::INFO);
        let format = tracing_subscriber::fmt::layer().with_writer(|| Writer).with_target(false);
        tracing_subscriber::registry().with(format).with(ours).init();
    });
}

/// Moves the lines that all nodes have logged since the last call into `text`.
///
/// Each has a time, a level and a newline. `*size` counts the 0 byte after the last, so it is 1 if
/// there are none. When the log is full, its oldest lines are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_take_log(
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> nearcast_status {
    call(|| {
        let mut lines = lines();
        // SAFETY: the pointer rules.
        unsafe { copy_text(lines.make_contiguous(), text, capacity, size) }?;
        lines.clear();
        Ok(())
    })
}
