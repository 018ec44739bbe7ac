//! `cargo xtask mesh`, and the checks of its crate, which is outside the workspace.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::test::{Step, Tally};
use crate::{files, shell, tools};

const BROKER: &str = "nats-server";

pub const STEPS: &[Step] = &[
    Step::new("mesh-rustfmt", format),
    Step::new("mesh-clippy", clippy).slow(),
    Step::new("mesh", tests).slow(),
];

pub fn bench() -> Result<()> {
    anyhow::bail!("the mesh has no benchmark yet")
}

pub fn package(_dist: &std::path::Path) -> Result<()> {
    anyhow::bail!("the mesh has no package yet")
}

pub fn run(options: &[&str]) -> Result<ExitCode> {
    let mut run = cargo(&["run", "--"])?;
    let status = run.args(options).env("NATS_SERVER", broker()?).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--check"])?))
}

pub fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    let mut clippy = cargo(&["clippy", "--quiet", "--all-targets"])?;
    tally.check(shell::run(clippy.args(["--", "--deny", "warnings"])))
}

pub fn tests(tally: &mut Tally) -> Result<()> {
    let mut test = cargo(&["test", "--quiet", "--no-fail-fast"])?;
    tally.count(test.env("NATS_SERVER", broker()?))
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    shell::cargo_in("examples/mesh", arguments)
}

/// Debian's package is only unpacked: installing it would also start a broker as a service.
fn broker() -> Result<PathBuf> {
    if let Ok(program) = which::which(std::env::var_os("NATS_SERVER").unwrap_or(BROKER.into())) {
        return Ok(std::path::absolute(program)?);
    }
    ensure!(std::env::var_os("NATS_SERVER").is_none(), "NATS_SERVER is not the path of a program");
    let folder = tools::cache()?.join(BROKER);
    let program = folder.join(BROKER);
    if program.exists() {
        return Ok(program);
    }
    ensure!(which::which("apt-get").is_ok(), "{BROKER} is missing. Install it, and put it on PATH");
    eprintln!("Installing {BROKER} into {}", folder.display());
    let scratch = folder.join("download");
    if scratch.exists() {
        fs::remove_dir_all(&scratch)?;
    }
    fs::create_dir_all(scratch.join("lists/partial"))?;
    // With package lists of its own, apt needs no root.
    for task in [&["update"][..], &["download", BROKER]] {
        let mut apt_get = Command::new("apt-get");
        for (setting, place) in [("Dir::State::Lists", "lists"), ("Dir::Cache", "")] {
            apt_get.arg("-o").arg(format!("{setting}={}", scratch.join(place).display()));
        }
        shell::run(apt_get.arg("-qq").args(task).current_dir(&scratch))?;
    }
    for package in files::with_extension(&scratch, &["deb"])? {
        shell::run(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&scratch))?;
    }
    fs::rename(scratch.join("usr/sbin").join(BROKER), &program)?;
    fs::remove_dir_all(scratch)?;
    Ok(program)
}
