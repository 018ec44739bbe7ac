//! Builds the add-on for this machine, and packs it as Godot's users expect.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{CRATE, cargo};
use crate::package::platform::Platform;
use crate::{archive, files, package, shell};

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
    let is_binding = |row: &str| row.starts_with("| godot") && row.contains("| MPL-2.0 |");
    let notices =
        package::licences::notices(include_str!("notices.md"), cargo(&["tree"])?, is_binding)?;
    fs::write(addon.join("THIRD-PARTY-NOTICES.md"), notices)?;

    let zip = dist.join(format!("nearcast-godot-{}-{platform}.zip", package::version()?));
    archive::pack(&addons, &zip)?;
    Ok(zip)
}
