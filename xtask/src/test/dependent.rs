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

/// Runs the dependent in Node, with the newest versions of our dependencies, as a new project gets.
pub fn webassembly(tally: &mut Tally) -> Result<()> {
    const TRIPLE: &str = "wasm32-unknown-unknown";
    const RUN: &str = "const code = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
        new WebAssembly.Instance(code).exports.entities_seen().toString()";
    let packages = ["rust=1.93.1", &format!("rust-std-{TRIPLE}=1.93.1")];
    let programs = tools::conda_prefix("rust-wasm", &packages, "Leave out this step")?.join("bin");
    let mut node = Command::new(tools::system_program("node", &["nodejs"])?);

    let folder = write_crate("dependent-wasm")?;
    let build = ["build", "--quiet", "--target-dir=target", "--target", TRIPLE];
    for arguments in [&["generate-lockfile", "--quiet"][..], &build] {
        let mut cargo = shell::cargo_at(programs.join("cargo"), arguments);
        shell::run(cargo.current_dir(&folder).env("RUSTC", programs.join("rustc")))?;
    }
    let module = folder.join(format!("target/{TRIPLE}/debug/dependent.wasm"));
    let seen = shell::read(node.args(["--print", RUN]).arg(module))?;
    ensure!(seen.trim() == "2", "the player sees {} entities, not 2", seen.trim());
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
