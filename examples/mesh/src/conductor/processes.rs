//! The processes that the conductor starts.

use std::env;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::control::{self, NODE_FLAG, Report, Setup};
use crate::wire::Address;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Broker {
    pub child: Child,
    pub port: u16,
}

impl Broker {
    /// Listens on loopback only. With no port, it takes a free one.
    pub async fn start(port: Option<u16>) -> Result<Self> {
        let program = env::var_os("NATS_SERVER").unwrap_or("nats-server".into());
        let port = port.map_or(-1, i32::from).to_string();
        let mut child = Command::new(&program)
            .args(["--addr", "127.0.0.1", "--port", &port])
            .stdin(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .with_context(|| format!("cannot start {program:?}: set NATS_SERVER to its path"))?;

        let mut log = BufReader::new(child.stderr.take().context("no pipe")?).lines();
        let mut last_line = String::new();
        while let Some(line) = timeout(PATIENCE, log.next_line()).await?? {
            if let Some((_, port)) = line.split_once("client connections on 127.0.0.1:") {
                // A log that nobody reads would stall the broker once the pipe is full.
                tokio::spawn(async move { while let Ok(Some(_)) = log.next_line().await {} });
                return Ok(Self { child, port: port.trim().parse()? });
            }
            last_line = line;
        }
        bail!("the broker stopped before it listened: {last_line}")
    }
}

pub struct NodeProcess {
    pub child: Child,
    pub address: Address,
    input: ChildStdin,
    output: ChildStdout,
}

impl NodeProcess {
    /// Returns once the node is connected to the broker.
    pub async fn start(setup: Setup) -> Result<Self> {
        let mut child = Command::new(env::current_exe()?)
            .arg(NODE_FLAG)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut node = Self { child, address: setup.address, input, output };
        node.send(&setup).await?;
        node.report().await?;
        Ok(node)
    }

    pub async fn send(&mut self, value: &impl Serialize) -> Result<()> {
        let sent = control::write(&mut self.input, value).await;
        sent.with_context(|| format!("{} has stopped", self.address))
    }

    pub async fn report(&mut self) -> Result<Report> {
        let report = timeout(PATIENCE, control::read(&mut self.output)).await;
        let report = report.with_context(|| format!("{} does not answer", self.address))?;
        report.with_context(|| format!("{} has stopped", self.address))
    }
}
