//! Unpacks Debian packages into the user's cache. That needs no root, and starts no service.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{files, shell, tools};

const KEYS: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The system's own release. The package comes alone.
    System,
    /// Debian's `sid`. The package comes with all that it depends on, down to the C library.
    Unstable,
}

/// The folder that holds the package's files, which is filled on first use.
pub fn unpacked(package: &str, source: Source) -> Result<PathBuf> {
    let folder = tools::cache()?.join(package);
    if folder.join("usr").exists() {
        return Ok(folder);
    }
    eprintln!("Installing {package} into {}", folder.display());
    let scratch = files::fresh_folder(folder.with_extension("download"))?;
    download(package, source, &scratch)?;
    let unpacked = scratch.join("unpacked");
    for file in files::with_extension(&scratch, &["deb"])? {
        shell::run(Command::new("dpkg-deb").arg("--extract").arg(file).arg(&unpacked))?;
    }
    fs::rename(unpacked, files::fresh_folder(folder.clone())?)?;
    fs::remove_dir_all(scratch)?;
    Ok(folder)
}

/// With lists and a cache of its own, apt leaves the system alone.
fn download(package: &str, source: Source, scratch: &Path) -> Result<()> {
    fs::create_dir_all(scratch.join("lists/partial"))?;
    fs::create_dir_all(scratch.join("archives/partial"))?;
    let mut places = vec![("Dir::State::Lists", "lists"), ("Dir::Cache", "")];
    let mut fetch = vec!["download", package];
    if source == Source::Unstable {
        let list = format!("deb [signed-by={KEYS}] {} sid main\n", mirror()?);
        fs::write(scratch.join("sources.list"), list)?;
        fs::write(scratch.join("status"), "")?;
        places.extend([("Dir::Etc::SourceList", "sources.list"), ("Dir::State::Status", "status")]);
        places.push(("Dir::Etc::SourceParts", "none"));
        fs::create_dir(scratch.join("none"))?;
        fetch = vec!["install", "--yes", "--download-only", "--no-install-recommends", package];
    }
    for task in [vec!["update"], fetch] {
        let mut apt_get = Command::new("apt-get");
        for (setting, place) in &places {
            apt_get.arg("-o").arg(format!("{setting}={}", scratch.join(place).display()));
        }
        shell::run(apt_get.arg("-qq").args(task).current_dir(scratch))?;
    }
    Ok(())
}

/// The mirror that apt takes this system's own release from.
fn mirror() -> Result<String> {
    ensure!(Path::new(KEYS).exists(), "only Debian's apt can install it");
    let system = fs::read_to_string("/etc/os-release")?;
    let release = system.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let mut targets = Command::new("apt-get");
    targets.args(["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
    targets.arg(format!("Release: {}", release.context("the system's release has no name")?));
    let mirrors = shell::read(targets.arg("Component: main"))?;
    Ok(mirrors.lines().next().context("apt has no Debian mirror")?.to_owned())
}
