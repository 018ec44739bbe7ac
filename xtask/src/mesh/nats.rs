//! Finds or installs the NATS server, and starts one for the tests in other languages.

#[allow(dead_code)]
#[path = "../../../mesh/game/src/launch/broker.rs"]
mod broker;
#[allow(dead_code)]
#[path = "../../../mesh/game/tests/support/secure.rs"]
mod secure;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::debian::{self, Source};
use crate::{files, tools};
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
    let folder = debian::unpacked(BROKER, Source::System)
        .with_context(|| format!("{BROKER} is missing. Install it, and put it on PATH"))?;
    Ok(folder.join("usr/sbin").join(BROKER))
}
