//! Assembles the Unity package: its committed files, the native libraries and their metas.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::cross::Toolchain;
use super::platform::{Libraries, System};
use crate::{files, shell, unity};

pub const NAME: &str = "com.nearcast.core";

pub fn assemble(package: &Path, built: &[Libraries], version: &str, notices: &Path) -> Result<()> {
    let manifest = fs::read_to_string(unity::package().join("package.json"))?;
    ensure!(
        manifest.contains(&format!(r#""version": "{version}""#)),
        "unity-package/package.json must have the version of Cargo.toml, {version}"
    );
    files::copy_folder(&unity::package(), package)?;
    let mut licence = String::from("Nearcast is under either of these licences, as you choose.\n");
    for file in ["LICENSE-MIT", "LICENSE-APACHE"] {
        licence += &format!("\n```text\n{}```\n", fs::read_to_string(files::root().join(file))?);
    }
    fs::write(package.join("LICENSE.md"), licence)?;
    fs::copy(notices, package.join("Third Party Notices.md"))?;

    for plugin in &unity::PLUGINS {
        let path = package.join(plugin.path);
        let folder = path.parent().context("a plug-in has no folder")?;
        // Unity takes one library for both kinds of Mac.
        let libraries: Vec<PathBuf> = built
            .iter()
            .filter(|libraries| match libraries.platform.system {
                System::MacOs => folder.ends_with("osx"),
                _ => folder.ends_with(libraries.platform.name),
            })
            .map(Libraries::shared)
            .collect();
        match &libraries[..] {
            [] => {}
            [library] => files::copy(library, &path)?,
            slices => {
                fs::create_dir_all(folder)?;
                let mut lipo = Toolchain::install()?.program("llvm-lipo");
                shell::run(lipo.arg("-create").args(slices).arg("-output").arg(&path))?;
            }
        }
    }
    if !package.join("Runtime/Plugins").exists() {
        eprintln!("warning: the Unity package has no native library: none built here is for Unity");
    }
    unity::write_metas(package)?;
    unity::check_metas(package)
}
