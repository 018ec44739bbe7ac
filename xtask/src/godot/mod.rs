//! The Godot add-on's package, checks and benchmark.

mod addon;
mod engine;
mod project;
mod tests;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::test::{Step, Tally};
use crate::{files, shell, tools};
use project::Project;

const CRATE: &str = "integrations/godot";
const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub const STEPS: &[Step] = &[
    Step::new("godot-rustfmt", format),
    Step::new("godot-clippy", clippy).slow(),
    Step::new("gdlint", lint_scripts).slow(),
    Step::new("godot", tests::run).slow(),
];

pub fn bench() -> Result<()> {
    let project = Project::new("bench")?;
    let arguments = ["--no-header", "--fixed-fps", "60", "--script", "bench/bench.gd"];
    print!("{}", project.start("bench", &arguments)?.finish()?);
    Ok(())
}

pub fn package(dist: &Path) -> Result<()> {
    println!("{}", addon::write(dist)?.display());
    Ok(())
}

fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--check"])?))
}

fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    // The release profile has the binding's generator and its output already.
    let mut clippy = cargo(&["clippy", "--quiet", "--release"])?;
    tally.check(shell::run(clippy.args(["--", "--deny", "warnings"])))
}

fn lint_scripts(tally: &mut Tally) -> Result<()> {
    let scripts = files::with_extension(CRATE, &["gd"])?;
    tally.check(shell::run(Command::new(gdtoolkit("gdlint")?).args(&scripts)))?;
    tally.check(shell::run(Command::new(gdtoolkit("gdformat")?).arg("--check").args(&scripts)))
}

fn gdtoolkit(program: &str) -> Result<PathBuf> {
    if let Ok(program) = which::which(program) {
        return Ok(program);
    }
    let by_hand = format!("Run `pip install {GDTOOLKIT}`");
    let prefix = tools::conda_prefix("gdtoolkit", &["python=3.12", "pip"], &by_hand)?;
    let programs = prefix.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let find = |name| which::which_in(name, Some(&programs), &prefix);
    if find(program).is_err() {
        shell::run(Command::new(find("pip")?).args(["install", "--quiet", GDTOOLKIT]))?;
    }
    Ok(find(program)?)
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    shell::cargo_in(CRATE, arguments)
}
