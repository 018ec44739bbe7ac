//! Checks the Compose file as far as that can be done with no container engine.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::nats;
use crate::test::Tally;
use crate::{files, shell, tools};

const SECRETS: [&str; 2] = ["NATS_PASSWORD", "ROUTE_PASSWORD"];
/// NATS would take it for a number with a unit, if it were not quoted.
const SAMPLE_SECRET: &str = "12gb34";

pub fn check(tally: &mut Tally) -> Result<()> {
    let prefix = tools::conda_prefix("docker-compose", &["docker-compose"], "Leave out this step")?;
    let folder = files::root().join("mesh/deploy");
    let config = || {
        let mut compose = Command::new(prefix.join("bin/docker-compose"));
        compose.current_dir(&folder).arg("config").envs(SECRETS.map(|name| (name, SAMPLE_SECRET)));
        compose.env("COMPOSE_DISABLE_ENV_FILE", "1");
        compose
    };
    for secret in SECRETS {
        let complaint = config().env_remove(secret).output()?.stderr;
        let is_refused =
            String::from_utf8_lossy(&complaint).contains(&format!("{secret} is missing"));
        ensure!(is_refused, "the cluster would start without {secret}");
        tally.check(Ok(()))?;
    }
    let resolved = shell::read(config().args(["--format", "json"]))?;
    ensure!(!resolved.contains("\"ports\""), "the cluster publishes a port");

    // The server reads its file with the variables that Compose would give it, and exits.
    let mut server = Command::new(nats::program()?);
    for name in ["GAME_PASSWORD", "ROUTE_PASSWORD", "ROUTES"] {
        let start = format!("\"{name}\": \"");
        let value = resolved.lines().find_map(|line| line.trim().strip_prefix(&start));
        let value = value.and_then(|value| value.trim_end_matches(',').strip_suffix('"'));
        server
            .env(name, value.with_context(|| format!("{name} is not set"))?.replace("\\\"", "\""));
    }
    let test =
        server.current_dir(&folder).args(["-t", "--config", "nats.conf", "--name", "nats-1"]);
    tally.check(shell::run(test))
}
