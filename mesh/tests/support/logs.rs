//! What the nodes log, for people and for tests.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tracing_subscriber::filter::{LevelFilter, dynamic_filter_fn};
use tracing_subscriber::fmt::layer;
use tracing_subscriber::prelude::*;

static RECORDINGS: AtomicUsize = AtomicUsize::new(0);
static RECORDED: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Set `MESH_LOG` to a level, such as `info`, to see what the nodes log.
pub(crate) fn show_logs() {
    let level = std::env::var("MESH_LOG").map_or(LevelFilter::OFF, |level| level.parse().unwrap());
    let shown = layer().with_ansi(false).with_writer(io::stderr).with_filter(level);
    let is_recorded = dynamic_filter_fn(|_, _| RECORDINGS.load(Ordering::Relaxed) > 0);
    let recorded = layer()
        .with_ansi(false)
        .with_writer(|| Recorder)
        .with_filter(is_recorded.with_max_level_hint(LevelFilter::DEBUG));
    _ = tracing_subscriber::registry().with(shown).with(recorded).try_init();
}

/// While it lives, all that this process logs is kept, down to the debug level.
pub(crate) struct Recording(usize);

impl Recording {
    pub(crate) fn start() -> Self {
        show_logs();
        RECORDINGS.fetch_add(1, Ordering::Relaxed);
        Self(RECORDED.lock().unwrap().len())
    }

    /// The lines that have all of these words.
    pub(crate) fn lines_with(&self, words: &[&str]) -> Vec<String> {
        let text = String::from_utf8_lossy(&RECORDED.lock().unwrap()[self.0..]).into_owned();
        let lines = text.lines().filter(|line| words.iter().all(|word| line.contains(word)));
        lines.map(str::to_owned).collect()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        RECORDINGS.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Recorder;

impl Write for Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        RECORDED.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
