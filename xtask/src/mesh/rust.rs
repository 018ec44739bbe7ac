//! The steps that Cargo runs.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{cargo, nats};
use crate::test::Tally;
use crate::{files, native, shell, tools};

// These two crates are outside the mesh's workspace.
pub const GENERATOR: &str = "mesh/ffi/generate";
const FUZZER: &str = "mesh/fuzz";

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    // `--all` would also take in the core, as a dependency by path.
    for folder in ["mesh", "mesh/ffi", "mesh/game", GENERATOR, FUZZER] {
        tally.check(shell::run(&mut shell::cargo_in(folder, &["fmt", "--check"])?))?;
    }
    Ok(())
}

pub fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    native::install_compilers()?;
    for folder in ["mesh", GENERATOR] {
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

/// Lints the decoder's fuzz target, and runs it for a short while.
pub fn fuzz(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    native::install_compilers()?;
    let folder = files::target()?.join("mesh-fuzz");
    let corpus = folder.join("corpus");
    fs::create_dir_all(&corpus)?;
    // The crate has no unsafe code for a sanitizer to watch.
    let mut fuzz = Command::new(crate::fuzz::cargo_fuzz()?);
    fuzz.current_dir(files::root().join("mesh")).args(["run", "--sanitizer=none", "--target-dir"]);
    fuzz.arg(&folder).arg("decode").arg(corpus).args(["--", "-max_total_time=30", "-verbosity=0"]);
    tally.check(shell::run(fuzz.args(["-print_funcs=0", "-print_final_stats=1"])))?;

    let mut clippy = shell::cargo_in(FUZZER, &["clippy", "--quiet", "--", "--deny", "warnings"])?;
    tally
        .check(shell::run(clippy.env("CARGO_TARGET_DIR", folder).env("RUSTFLAGS", "--cfg fuzzing")))
}
