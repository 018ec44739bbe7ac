//! The steps that Cargo runs.

use std::process::Command;

use anyhow::Result;

use super::{cargo, nats};
use crate::test::Tally;
use crate::{files, native, shell, tools};

/// The crates that are outside the mesh's workspace.
const OTHER_CRATES: [&str; 2] = ["mesh/ffi/generate", "mesh/fuzz"];
const FUZZ_SECONDS: u32 = 30;

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    // `--all` would also take in the core, as a dependency by path.
    for folder in ["mesh", "mesh/ffi", "mesh/game"].iter().chain(&OTHER_CRATES) {
        tally.check(shell::run(&mut shell::cargo_in(folder, &["fmt", "--check"])?))?;
    }
    Ok(())
}

pub fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    native::install_compilers()?;
    for folder in ["mesh"].iter().chain(&OTHER_CRATES) {
        let mut clippy = shell::cargo_in(folder, &["clippy", "--quiet", "--workspace"])?;
        tally.check(shell::run(clippy.args(["--all-targets", "--", "--deny", "warnings"])))?;
    }
    let mut document = cargo(&["doc", "--quiet", "--no-deps"])?;
    tally.check(shell::run(document.env("RUSTDOCFLAGS", "--deny warnings")))
}

fn test(package: &str) -> Result<Command> {
    let mut test = cargo(&["test", "--quiet", "--no-fail-fast", "--package", package])?;
    nats::install_openssl()?;
    test.env("NATS_SERVER", nats::program()?);
    Ok(test)
}

pub fn library_tests(tally: &mut Tally) -> Result<()> {
    tally.count(&mut test("nearcast-mesh")?)
}

pub fn fault_tests(tally: &mut Tally) -> Result<()> {
    tally.count(test("nearcast-mesh")?.args(["--test", "faults", "--", "--ignored", "--nocapture"]))
}

pub fn game_tests(tally: &mut Tally) -> Result<()> {
    tally.count(&mut test("mesh-game")?)
}

pub fn fuzz(tally: &mut Tally) -> Result<()> {
    let _ = (files::root(), FUZZ_SECONDS, tally);
    anyhow::bail!("unfinished")
}
