//! Assembles the Unity package: its committed files, the native libraries and their metas.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::platform::{Libraries, Platform, System};
use crate::{files, unity};

pub const NAME: &str = "com.nearcast.core";

/// Where in the package a platform's library goes, if Unity can use it.
///
/// Unity has no musl player. Its one Linux platform means x86-64 in most of the editors that we
/// support, so an arm64 library would clash there with the other of its name.
pub fn plugin_of(platform: Platform) -> Option<&'static str> {
    // Unity takes one library for both kinds of Mac.
    let folder = if platform.system == System::MacOs { "osx" } else { platform.name };
    let mut paths = unity::PLUGINS.iter().map(|plugin| plugin.path);
    paths.find(|path| path.rsplit('/').nth(1) == Some(folder))
}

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
        let slices = built.iter().filter(|one| plugin_of(one.platform) == Some(plugin.path));
        let slices: Vec<_> = slices.map(|one| fs::read(one.shared())).collect::<Result<_, _>>()?;
        if let Some(first) = slices.first() {
            fs::create_dir_all(path.parent().context("a plug-in has no folder")?)?;
            fs::write(path, if slices.len() > 1 { universal(&slices)? } else { first.clone() })?;
        }
    }
    unity::write_metas(package)?;
    unity::check_metas(package)
}

/// Joins Mach-O libraries as `lipo` does, which neither Rust nor Zig comes with.
fn universal(slices: &[Vec<u8>]) -> Result<Vec<u8>> {
    const PAGE_BITS: u32 = 14;
    let (mut table, mut file) = (vec![0xcafe_babe, slices.len().try_into()?], vec![0]);
    for slice in slices {
        file.resize(file.len().next_multiple_of(1 << PAGE_BITS), 0);
        let (words, _) = slice.as_chunks();
        let processor = words.get(1..3).context("a library has no header")?;
        table.extend(processor.iter().map(|&word| u32::from_le_bytes(word)));
        table.extend([file.len().try_into()?, slice.len().try_into()?, PAGE_BITS]);
        file.extend(slice);
    }
    let table: Vec<u8> = table.into_iter().flat_map(u32::to_be_bytes).collect();
    file[..table.len()].copy_from_slice(&table);
    Ok(file)
}
