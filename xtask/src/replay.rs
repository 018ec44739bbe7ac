//! Replays traces through the C ABI. `tests/replay/SUITE.cpp` reads `tests/traces/SUITE`.

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::files;
use crate::native::{Profile, Program, VALIDATE};

/// The `world` suite reads more than the folder of its own name.
const WORLD_FOLDERS: [&str; 3] = ["world", "updates", "views"];

pub fn run(suite: &str, traces: &[PathBuf]) -> Result<ExitCode> {
    let mut replay = if traces.is_empty() {
        stored_traces(suite, Profile::Debug)?
    } else {
        replayer(suite, Profile::Debug)?
    };
    // The replayer has said all there is to say, and its count stays the last line.
    Ok(if replay.args(traces).status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn suites() -> Result<Vec<String>> {
    Ok(files::with_extension("tests/replay", &["cpp"])?
        .iter()
        .map(|file| files::stem(file))
        .collect())
}

/// A command that replays all of a suite's committed traces.
pub fn stored_traces(suite: &str, profile: Profile) -> Result<Command> {
    let mut replay = replayer(suite, profile)?;
    replay.args(traces_of(suite)?);
    Ok(replay)
}

pub fn traces_of(suite: &str) -> Result<Vec<PathBuf>> {
    let folders = if suite == "world" { &WORLD_FOLDERS[..] } else { &[suite] };
    let mut traces = Vec::new();
    for folder in folders {
        traces.extend(files::with_extension(format!("tests/traces/{folder}"), &["trace"])?);
    }
    Ok(traces)
}

fn replayer(suite: &str, profile: Profile) -> Result<Command> {
    let known = suites()?;
    ensure!(
        known.iter().any(|name| name == suite),
        "`{suite}` is not a suite: {}",
        known.join(", ")
    );
    let mut replay = Program::from_file(format!("tests/replay/{suite}.cpp")).build(profile)?;
    if profile == Profile::Debug {
        // A world then checks its own state after each tick. Only the debug library can.
        replay.env(VALIDATE, "1");
    }
    Ok(replay)
}
