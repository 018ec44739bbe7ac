//! Finds Godot, or installs one that can run headless.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::{files, shell, tools};

const BY_HAND: &str = "Install Godot 4.5 or later, and put it on PATH or its path in GODOT";
const DEBIAN_KEYS: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn find() -> Result<Command> {
    if let Some(chosen) = env::var_os("GODOT") {
        let program = which::which(chosen).context("GODOT is not the path of a program")?;
        return Ok(Command::new(std::path::absolute(program)?));
    }
    if let Some(program) = ["godot", "godot4"].iter().find_map(|name| which::which(name).ok()) {
        return Ok(Command::new(program));
    }
    let folder = tools::cache()?.join("godot");
    if !folder.exists() {
        install(&folder).with_context(|| format!("Godot is missing. {BY_HAND}"))?;
    }
    // It needs a newer C library than the system's, so it is started by its own loader.
    let libraries = folder.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    let mut godot = Command::new(loader(&libraries)?);
    godot.arg("--library-path").arg(env::join_paths([&libraries, &libraries.join("pulseaudio")])?);
    godot.arg(folder.join("usr/bin/godot"));
    Ok(godot)
}

fn loader(libraries: &Path) -> Result<PathBuf> {
    let is_loader = |file: &PathBuf| files::stem(file).starts_with("ld-linux");
    files::under(libraries)?.into_iter().find(is_loader).context("Godot's C library is missing")
}

/// Of Debian's suites, only `sid` is sure to have Godot 4. Its packages are only unpacked, and apt
/// gets lists of its own, so the system is left alone and no root is needed.
fn install(folder: &Path) -> Result<()> {
    let mirror = debian_mirror()?;
    eprintln!("Installing Godot into {}", folder.display());
    let scratch = files::fresh_folder(folder.with_extension("download"))?;
    fs::create_dir_all(scratch.join("lists/partial"))?;
    fs::create_dir_all(scratch.join("archives/partial"))?;
    fs::write(scratch.join("status"), "")?;
    let source = format!("deb [signed-by={DEBIAN_KEYS}] {mirror} sid main\n");
    fs::write(scratch.join("sources.list"), source)?;

    let download = ["install", "--yes", "--download-only", "--no-install-recommends", "godot"];
    for task in [&["update", "--error-on=any"][..], &download] {
        let mut apt_get = Command::new("apt-get");
        for (setting, place) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::State::Lists", "lists"),
            ("Dir::State::Status", "status"),
            ("Dir::Cache", ""),
        ] {
            apt_get.arg("-o").arg(format!("{setting}={}", scratch.join(place).display()));
        }
        shell::run(apt_get.args(["-o", "Dir::Etc::SourceParts=-", "-qq"]).args(task))?;
    }
    let unpacked = scratch.join("unpacked");
    for package in files::with_extension(scratch.join("archives"), &["deb"])? {
        shell::run(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&unpacked))?;
    }
    fs::rename(unpacked, folder)?;
    Ok(fs::remove_dir_all(scratch)?)
}

/// The mirror that apt takes this system's own release from.
fn debian_mirror() -> Result<String> {
    ensure!(Path::new(DEBIAN_KEYS).exists(), "only Debian's apt can install it");
    let system = fs::read_to_string("/etc/os-release")?;
    let release = system.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let mut targets = Command::new("apt-get");
    targets.args(["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
    targets.arg(format!("Release: {}", release.context("the system's release has no name")?));
    let mirrors = shell::read(targets.arg("Component: main"))?;
    Ok(mirrors.lines().next().context("apt has no Debian mirror")?.to_owned())
}
