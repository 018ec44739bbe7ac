//! The steps that Cargo runs.

use std::process::Command;

use anyhow::Result;

use super::Tally;
use crate::shell::{self, cargo};
use crate::{files, tools};

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--all", "--check"])))
}

pub fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    let mut clippy =
        cargo(&["clippy", "--quiet", "--workspace", "--all-targets", "--all-features"]);
    tally.check(shell::run(clippy.args(["--", "--deny", "warnings"])))
}

pub fn documentation(tally: &mut Tally) -> Result<()> {
    let mut document = cargo(&["doc", "--quiet", "--no-deps", "--package", "nearcast"]);
    tally.check(shell::run(document.env("RUSTDOCFLAGS", "--deny warnings")))
}

pub fn tests(tally: &mut Tally) -> Result<()> {
    tally.count(&mut cargo(&["test", "--quiet", "--package", "nearcast", "--no-fail-fast"]))
}

pub fn task_runner(tally: &mut Tally) -> Result<()> {
    tally.count(&mut cargo(&["test", "--quiet", "--package", "xtask"]))
}

/// Checks the library with the `rust-version` that Cargo.toml promises.
pub fn oldest_supported(tally: &mut Tally) -> Result<()> {
    let version = env!("CARGO_PKG_RUST_VERSION");
    let (name, package) = (format!("rust-{version}"), format!("rust={version}"));
    let programs = tools::conda_prefix(&name, &[&package], "Leave out this step")?.join("bin");
    let mut check = Command::new(programs.join("cargo"));
    check.current_dir(files::root()).env("RUSTC", programs.join("rustc"));
    check.args(["check", "--quiet", "--package", "nearcast", "--target-dir"]);
    tally.check(shell::run(check.arg(files::target()?.join(name))))
}
