//! A NATS server of our own, on a free port of 127.0.0.1. The tests and the task runner use it too.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use anyhow::{Context, Result, bail};

/// Stops the server when it is dropped.
pub struct Broker {
    program: PathBuf,
    folder: PathBuf,
    child: Option<Child>,
    port: Option<u16>,
}

impl Broker {
    /// It keeps its files in `folder`, and `settings` are lines for its configuration file.
    pub fn start(program: &Path, folder: &Path, settings: &str) -> Result<Self> {
        fs::write(
            folder.join("nats.conf"),
            format!("jetstream {{ store_dir: store }}\n{settings}"),
        )?;
        let (program, folder) = (program.to_owned(), folder.to_owned());
        let mut broker = Self { program, folder, child: None, port: None };
        broker.resume()?;
        Ok(broker)
    }

    /// Starts it again after [`Self::kill`], with the same port and store.
    pub fn resume(&mut self) -> Result<()> {
        let port = self.port.map_or(-1, i32::from).to_string();
        let child = Command::new(&self.program)
            .args(["--config", "nats.conf", "--addr", "127.0.0.1", "--port", &port])
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", self.program.display()))?;

        let log = self.child.insert(child).stderr.take().context("the broker has no log")?;
        let (mut log, mut last_line) = (BufReader::new(log).lines(), String::new());
        while let Some(line) = log.next().transpose()? {
            if let Some((_, port)) = line.split_once("client connections on 127.0.0.1:") {
                self.port = Some(port.trim().parse()?);
                // A log that nobody reads would stall the broker once the pipe is full.
                thread::spawn(move || log.map_while(Result::ok).for_each(drop));
                return Ok(());
            }
            last_line = line;
        }
        bail!("the broker stopped before it listened: {last_line}")
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            // Both fail only if it has gone already.
            let _ = child.kill().and(child.wait());
        }
    }

    pub fn process_id(&self) -> u32 {
        self.child.as_ref().map_or(0, Child::id)
    }

    /// Points a node at this broker, and at no other that the user's environment names.
    pub fn introduce(&self, node: &mut Command) {
        for name in ["USER", "PASSWORD", "CREDS", "NKEY", "CA", "CERT", "KEY"] {
            node.env_remove(format!("NATS_{name}"));
        }
        node.env("NATS_URL", format!("nats://127.0.0.1:{}", self.port.unwrap_or_default()));
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.kill();
    }
}
