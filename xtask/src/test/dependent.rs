//! Builds `tests/dependent`, a Rust `cdylib` that depends on this crate.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Tally;
use crate::native::{self, Profile};
use crate::{files, shell, tools};

/// Marks of our shared library, as `readelf` prints them.
const OUR_MARKS: [&str; 3] = ["soname: [libnearcast.so]", "NODELETE", " nearcast_abi_version"];

/// Our name, our wish to stay loaded and our exports are in our library, and not in the dependent's.
pub fn shared_library(tally: &mut Tally) -> Result<()> {
    let folder = write_crate("dependent")?;
    files::copy(&files::root().join("Cargo.lock"), &folder.join("Cargo.lock"))?;
    shell::run(shell::cargo(&["build", "--quiet", "--target-dir=target"]).current_dir(&folder))?;

    let describe = |library: PathBuf| {
        let mut readelf = Command::new(tools::system_program("readelf", &["binutils"])?);
        shell::read(readelf.args(["--wide", "--dynamic", "--dyn-syms"]).arg(library))
    };
    let ours = describe(native::library(Profile::Debug)?)?;
    let theirs = describe(folder.join("target/debug/libdependent.so"))?;
    for mark in OUR_MARKS {
        ensure!(ours.contains(mark), "our library lacks `{mark}`");
        ensure!(!theirs.contains(mark), "a library that depends on ours has `{mark}`");
    }
    ensure!(theirs.contains(" entities_seen"), "the dependent lacks its own export");
    tally.passed += 1;
    Ok(())
}

/// Lays the crate out under `target`, as a workspace of its own.
fn write_crate(name: &str) -> Result<PathBuf> {
    let (root, folder) = (files::root(), files::target()?.join(name));
    let source = root.join("tests/dependent/lib.rs");
    let manifest = format!(
        "package = {{ name = 'dependent', edition = '2024' }}\n\
         lib = {{ path = {source:?}, crate-type = ['cdylib'] }}\n\
         dependencies.nearcast.path = {root:?}\n\
         profile.dev = {{ debug = false, incremental = false }}\n\
         [workspace]\n"
    );
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(folder)
}
