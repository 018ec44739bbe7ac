//! Builds the add-on for this machine, and packs it as Godot's users expect.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{CRATE, cargo};
use crate::package::platform::Platform;
use crate::{archive, files, shell};

/// Returns the zip's path.
pub fn write(dist: &Path) -> Result<PathBuf> {
    shell::run(&mut cargo(&["build", "--release", "--locked", "--quiet"])?)?;
    let (root, built) = (files::root(), files::target()?.join("godot"));
    let addons = files::fresh_folder(built.join("addons"))?;
    let addon = addons.join("nearcast");

    files::copy_folder(&root.join(CRATE).join("addon"), &addon)?;
    let (platform, library) =
        (Platform::host()?.name, format!("{DLL_PREFIX}nearcast_godot{DLL_SUFFIX}"));
    files::copy(
        &built.join("release").join(&library),
        &addon.join("bin").join(platform).join(library),
    )?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files::copy(&root.join(licence), &addon.join(licence).with_extension("txt"))?;
    }
    fs::write(addon.join("THIRD-PARTY-NOTICES.md"), notices()?)?;

    let id = shell::read(&mut cargo(&["pkgid", "nearcast"])?)?;
    let version = id.trim().rsplit(['#', '@']).next().unwrap_or_default();
    let zip = dist.join(format!("nearcast-godot-{version}-{platform}.zip"));
    archive::pack(&addons, &zip)?;
    Ok(zip)
}

fn notices() -> Result<String> {
    let mut tree = cargo(&["tree", "--prefix", "none", "--no-dedupe"])?;
    tree.args(["--edges", "normal,no-proc-macro", "--format", "| {p} | {l} | {r} |"]);
    // Every zip has the same file, since they are unpacked over each other.
    tree.args(Platform::ALL.iter().flat_map(|platform| ["--target", platform.triple]));
    let tree = shell::read(&mut tree)?;
    let mut crates: Vec<&str> = tree.lines().collect();
    crates.retain(|row| !row.is_empty() && !row.starts_with("| nearcast"));
    crates.sort_unstable();
    crates.dedup();
    for row in &crates {
        let is_binding = row.starts_with("| godot") && row.contains("| MPL-2.0 |");
        ensure!(is_binding || row.contains("Apache-2.0"), "the zip needs the licence of {row}");
    }
    Ok(include_str!("notices.md").to_owned() + &crates.join("\n") + "\n")
}
