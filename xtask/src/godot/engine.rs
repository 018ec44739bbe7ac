//! Finds Godot, or installs one that can run headless.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::debian::{self, Source};
use crate::files;

const BY_HAND: &str = "Install Godot 4.5 or later, and put it on PATH or its path in GODOT";

pub fn find() -> Result<Command> {
    if let Some(chosen) = env::var_os("GODOT") {
        let program = which::which(chosen).context("GODOT is not the path of a program")?;
        return Ok(Command::new(std::path::absolute(program)?));
    }
    if let Some(program) = ["godot", "godot4"].iter().find_map(|name| which::which(name).ok()) {
        return Ok(Command::new(program));
    }
    // Of Debian's suites, only the unstable one is sure to have Godot 4.
    let folder = debian::unpacked("godot", Source::Unstable)
        .with_context(|| format!("Godot is missing. {BY_HAND}"))?;
    // It needs a newer C library than the system's, so it is started by its own loader.
    let libraries = folder.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    let mut godot = Command::new(loader(&libraries)?);
    godot.arg("--library-path").arg(env::join_paths([&libraries, &libraries.join("pulseaudio")])?);
    godot.arg(folder.join("usr/bin/godot"));
    Ok(godot)
}

fn loader(libraries: &Path) -> Result<PathBuf> {
    let is_loader = |file: &PathBuf| files::stem(file).starts_with("ld-linux");
    files::under(libraries)?.into_iter().find(is_loader).context("Godot's C library is missing")
}
