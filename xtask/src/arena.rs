//! `cargo xtask arena`: a game server and its bots over UDP, and its step of the tests.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::test::Tally;
use crate::{files, shell};

const PACKAGE: &str = "nearcast-arena";

pub fn run(options: &[&str]) -> Result<ExitCode> {
    Ok(if arena(options)?.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The tests that make each check fail, and then the run that the docs report.
pub fn check(tally: &mut Tally) -> Result<()> {
    tally.count(&mut shell::cargo(&["test", "--quiet", "--package", PACKAGE]))?;
    let report = shell::read(&mut arena(&[])?)?;
    tally.passed += 1;
    tally.check(check_docs(&report))
}

/// A run does not depend on the machine, so the docs must have just its figures.
fn check_docs(report: &str) -> Result<()> {
    let table: Vec<&str> = report.lines().filter(|line| line.starts_with('|')).collect();
    let page = fs::read_to_string(files::root().join("docs/performance.md"))?;
    let (table, drawn) = (table.join("\n"), chart()?);
    ensure!(!table.is_empty(), "the arena printed no table");
    ensure!(page.contains(&table), "docs/performance.md lacks the arena's table:\n{table}");
    let is_fresh = fs::read(&drawn)? == fs::read(files::root().join("docs/arena.svg"))?;
    ensure!(is_fresh, "docs/arena.svg is stale: copy {} over it", drawn.display());
    Ok(())
}

fn arena(options: &[&str]) -> Result<Command> {
    let mut arena = shell::cargo(&["run", "--quiet", "--package", PACKAGE, "--"]);
    if !options.contains(&"--chart") {
        arena.arg("--chart").arg(chart()?);
    }
    arena.args(options);
    Ok(arena)
}

fn chart() -> Result<PathBuf> {
    Ok(files::target()?.join("arena.svg"))
}
