//! Checks the Unity package's metas, and on a scratch package what a release does with them.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::Tally;
use crate::files;
use crate::unity::{self, PLUGINS, check_metas, write_metas};

pub fn check(tally: &mut Tally) -> Result<()> {
    tally.check(check_metas(&unity::package()))?;
    tally.check(check_scratch_package())
}

fn check_scratch_package() -> Result<()> {
    let package = files::target()?.join("meta-check");
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    for plugin in &PLUGINS {
        let library = package.join(plugin.path);
        fs::create_dir_all(library.parent().context("a plug-in has no folder")?)?;
        fs::write(library, "")?;
    }
    ensure!(check_metas(&package).is_err(), "a missing meta went unnoticed");
    write_metas(&package)?;
    check_metas(&package)?;

    let metas = PLUGINS.map(|plugin| package.join(format!("{}.meta", plugin.path)));
    for meta in &metas {
        let text = fs::read_to_string(meta)?;
        let is_for_one_platform =
            text.contains("Any: \n    second:\n      enabled: 0") && text.contains("enabled: 1");
        ensure!(is_for_one_platform, "{} does not choose one platform", meta.display());
    }
    fs::copy(&metas[0], &metas[1])?;
    ensure!(check_metas(&package).is_err(), "a repeated GUID went unnoticed");
    fs::remove_file(package.join(PLUGINS[1].path))?;
    ensure!(check_metas(&package).is_err(), "a meta without an asset went unnoticed");
    write_metas(&package)?;
    check_metas(&package)
}
