//! The Bevy plug-in's checks and benchmark. All but clippy share one build of Bevy.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::test::{Step, Tally};
use crate::{files, shell, tools};

const FOLDER: &str = "integrations/bevy";

pub const STEPS: &[Step] = &[
    Step::new("bevy-rustfmt", format),
    Step::new("bevy-clippy", clippy).slow(),
    Step::new("bevy", tests).slow(),
];

pub fn bench() -> Result<()> {
    shell::run(&mut cargo(&["bench", "--quiet", "--bench", "visibility"])?)
}

fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--check"])?))
}

fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    // In release, it finds Bevy's macros and build scripts already compiled.
    let mut clippy = cargo(&["clippy", "--quiet", "--release", "--all-targets"])?;
    tally.check(shell::run(clippy.args(["--", "--deny", "warnings"])))
}

fn tests(tally: &mut Tally) -> Result<()> {
    tally.count(&mut cargo(&["test", "--quiet", "--release", "--test", "replication"])?)?;
    tally.check(run_example_from_git())
}

/// A new project gets the plug-in from a git URL, and runs the example.
fn run_example_from_git() -> Result<()> {
    let scratch = files::fresh_folder(files::target()?.join("bevy/from-git"))?;
    let (repository, project) = (scratch.join("nearcast.git"), scratch.join("game"));
    commit_checkout(&repository)?;

    let ours = files::root().join(FOLDER);
    files::copy(&ours.join("examples/server.rs"), &project.join("examples/server.rs"))?;
    // Our versions, features and profile, or Bevy would be compiled again.
    files::copy(&ours.join("Cargo.lock"), &project.join("Cargo.lock"))?;
    let manifest = fs::read_to_string(ours.join("Cargo.toml"))?;
    let (_, tables) = manifest.split_once("[dependencies]").context("no [dependencies]")?;
    let tables: Vec<_> = tables.lines().filter(|line| !line.starts_with("nearcast ")).collect();
    let url = format!("file:///{}", repository.to_string_lossy().trim_start_matches('/'));
    let head = format!(
        "package = {{ name = 'game', edition = '2024' }}\n[dependencies]\nbevy_nearcast.git = {url:?}"
    );
    fs::write(project.join("Cargo.toml"), head + &tables.join("\n"))?;
    let mut run = cargo(&["run", "--quiet", "--release", "--example", "server"])?;
    shell::run(run.current_dir(project))
}

/// Makes a repository of the checkout as it is now. The same files give the same commit, which
/// Cargo need not compile again.
fn commit_checkout(repository: &Path) -> Result<()> {
    let program = tools::system_program("git", &["git"])?;
    shell::run(Command::new(&program).args(["init", "--quiet", "--bare"]).arg(repository))?;
    for task in [&["add", "--all"][..], &["commit", "--quiet", "--no-gpg-sign", "-mSnapshot"]] {
        let mut git = Command::new(&program);
        git.current_dir(files::root()).env("GIT_DIR", repository).env("GIT_WORK_TREE", ".");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "xtask").env(format!("GIT_{role}_EMAIL"), "");
            git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
        }
        shell::run(git.args(task))?;
    }
    Ok(())
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    shell::cargo_in(FOLDER, arguments)
}
