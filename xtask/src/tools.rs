//! Finds the tools that a task needs, and installs those that are missing.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, bail};

use crate::shell;

/// A tool that is not there, and that cannot be installed from here. It says what to do.
#[derive(Debug)]
pub struct Missing(pub String);

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

/// Finds a program on `PATH`, or installs the Debian packages that hold it.
pub fn system_program(program: &str, packages: &[&str]) -> Result<PathBuf> {
    if which::which(program).is_err() {
        install_system_packages(program, packages)?;
    }
    which::which(program).with_context(|| format!("{program} is still not on PATH"))
}

/// Installs Debian packages if that needs no password. Otherwise it says what to run.
pub fn install_system_packages(purpose: &str, packages: &[&str]) -> Result<()> {
    let names = packages.join(" ");
    if which::which("apt-get").is_err() {
        bail!(Missing(format!("{purpose} is missing. Install it; Debian has it in {names}")));
    }
    let is_root = shell::read(Command::new("id").arg("-u"))?.trim() == "0";
    let (sudo, way): (&[&str], _) =
        if is_root { (&[], "apt-get") } else { (&["sudo", "-n"], "sudo apt-get") };
    eprintln!("{purpose} is missing, so `{way}` will install these for the whole system: {names}");
    let as_root = |arguments: &[&str]| {
        let words = [sudo, &["env", "DEBIAN_FRONTEND=noninteractive"], arguments].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    };
    if !as_root(&["true"]).output().is_ok_and(|run| run.status.success()) {
        bail!(Missing(format!("sudo needs a password, or is missing. Run: {way} install {names}")));
    }
    shell::read(&mut as_root(&["apt-get", "-qq", "update"]))?;
    let install = ["apt-get", "-qq", "install", "-y", "--no-install-recommends"];
    shell::read(as_root(&install).args(packages)).map(drop)
}

/// A folder of conda-forge packages in the user's cache, installed on first use and without root.
///
/// `by_hand` tells a user who has no conda client what to do instead.
pub fn conda_prefix(name: &str, packages: &[&str], by_hand: &str) -> Result<PathBuf> {
    let prefix = cache()?.join(name);
    let finished = prefix.join(".installed");
    if !finished.exists() {
        let Some(client) =
            ["micromamba", "mamba", "conda"].iter().find_map(|c| which::which(c).ok())
        else {
            bail!(Missing(format!(
                "a tool is missing. {by_hand}, or put micromamba on PATH to have this installed: {}",
                packages.join(" ")
            )));
        };
        eprintln!("Installing {} into {}", packages.join(" "), prefix.display());
        if prefix.exists() {
            std::fs::remove_dir_all(&prefix)?;
        }
        let mut create = Command::new(client);
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        shell::read(create.arg("--prefix").arg(&prefix).args(packages))?;
        std::fs::write(finished, "")?;
    }
    Ok(prefix)
}

/// A program on `PATH`, or else from the conda-forge package of its name.
pub fn conda_program(program: &str, version: &str) -> Result<PathBuf> {
    if let Ok(found) = which::which(program) {
        return Ok(found);
    }
    let (name, package) = (format!("{program}-{version}"), format!("{program}={version}"));
    let prefix = conda_prefix(&name, &[&package], &format!("Install {program}"))?;
    let folders = env::join_paths([prefix.join("bin"), prefix.join("Library/bin")])?;
    which::which_in(program, Some(folders), &prefix)
        .with_context(|| format!("{} has no {program}", prefix.display()))
}

/// Makes sure that a Cargo subcommand such as `clippy` is there.
pub fn rust_component(subcommand: &str, component: &str) -> Result<()> {
    if shell::cargo(&[subcommand, "--version"]).output()?.status.success() {
        return Ok(());
    }
    rustup("component", component)
}

/// Adds a `component` or a `target` to the Rust that is in use.
pub fn rustup(kind: &str, name: &str) -> Result<()> {
    eprintln!("Installing {name} with rustup");
    shell::run(Command::new("rustup").args([kind, "add", name]))
        .with_context(|| Missing(format!("{name} is missing. Install it for your Rust toolchain")))
}

/// Outside the checkout, so that several checkouts share one download.
pub fn cache() -> Result<PathBuf> {
    let chosen = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let cache = chosen.map(PathBuf::from).find(|folder| folder.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder to install tools in")?.join("nearcast"))
}
