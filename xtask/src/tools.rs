//! Finds the tools that a task needs, and installs those that are missing.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell;

/// Finds a program on `PATH`, or installs the Debian packages that hold it.
pub fn system_program(program: &str, packages: &[&str]) -> Result<PathBuf> {
    if which::which(program).is_err() {
        install_system_packages(program, packages)?;
    }
    which::which(program).with_context(|| format!("{program} is still not on PATH"))
}

/// Installs Debian packages if that needs no password. Otherwise it says what to run.
pub fn install_system_packages(purpose: &str, packages: &[&str]) -> Result<()> {
    if which::which("apt-get").is_err() {
        bail!("{purpose} is missing. Install your system's equivalent of: {}", packages.join(" "));
    }
    let quietly_succeeds =
        |command: &mut Command| command.output().is_ok_and(|run| run.status.success());
    let prefix: &[&str] = if shell::read(Command::new("id").arg("-u"))?.trim() == "0" {
        &[]
    } else if quietly_succeeds(Command::new("sudo").args(["-n", "true"])) {
        &["sudo", "-n"]
    } else {
        bail!("{purpose} is missing. Run: sudo apt-get install {}", packages.join(" "));
    };
    let apt_get = |arguments: &[&str]| {
        let words =
            [prefix, &["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"], arguments]
                .concat();
        shell::read(Command::new(words[0]).args(&words[1..])).map(drop)
    };
    eprintln!("Installing {}", packages.join(" "));
    apt_get(&["update"])?;
    apt_get(&[&["install", "-y", "--no-install-recommends"], packages].concat())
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
            bail!("{name} is missing. {by_hand}, or put micromamba on PATH and run this again.");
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

/// Makes sure that a Cargo subcommand such as `clippy` is there.
pub fn rust_component(subcommand: &str, component: &str) -> Result<()> {
    if shell::cargo(&[subcommand, "--version"]).output()?.status.success() {
        return Ok(());
    }
    shell::run(Command::new("rustup").args(["component", "add", component]))
        .with_context(|| format!("{component} is missing. Install it for your Rust toolchain"))
}

/// Outside the checkout, so that several checkouts share one download.
pub fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").or_else(|| env::var_os("LOCALAPPDATA"));
    let cache = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder to install tools in")?.join("nearcast"))
}
