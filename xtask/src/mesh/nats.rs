//! Finds or installs the NATS server, and starts one for the tests in other languages.

#[allow(dead_code)]
#[path = "../../../mesh/game/src/launch/broker.rs"]
mod broker;
#[allow(dead_code)]
#[path = "../../../mesh/game/tests/support/secure.rs"]
mod secure;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{files, shell, tools};
pub use secure::SecureBroker;

const BROKER: &str = "nats-server";

/// A new broker with an empty store, which wants credentials and TLS.
pub fn start() -> Result<SecureBroker> {
    install_openssl()?;
    SecureBroker::start(&program()?, &files::fresh_folder(files::target()?.join("mesh-broker"))?)
}

pub fn install_openssl() -> Result<()> {
    tools::system_program("openssl", &["openssl"]).map(drop)
}

/// Debian's package is only unpacked: installing it would also start a broker as a service.
pub fn program() -> Result<PathBuf> {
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
