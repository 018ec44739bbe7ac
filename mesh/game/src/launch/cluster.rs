//! A broker, workers and gateways as child processes, which all stop when this is dropped.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::broker::Broker;
use crate::clock;
use crate::report::{Order, Report};
use crate::sea::Sea;

const POLL: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Cluster {
    pub workers: Vec<Node>,
    pub gateways: Vec<Node>,
    pub broker: Broker,
    pub sea: Sea,
    gateway_count: u32,
    /// Last, so that it is removed once the broker has stopped.
    _folder: TempDir,
}

pub struct Reports {
    pub workers: Vec<Report>,
    pub gateways: Vec<Report>,
}

impl Cluster {
    /// The game stands still until it is told to run.
    pub fn start(sea: &Sea, workers: u32, gateways: u32, broker_settings: &str) -> Result<Self> {
        let program = env::var_os("NATS_SERVER").map_or("nats-server".into(), PathBuf::from);
        let folder = tempfile::tempdir()?;
        let mut cluster = Self {
            workers: Vec::new(),
            gateways: Vec::new(),
            broker: Broker::start(&program, folder.path(), broker_settings)?,
            sea: sea.clone(),
            gateway_count: gateways,
            _folder: folder,
        };
        (0..workers).try_for_each(|_| cluster.add_worker())?;
        (0..gateways).try_for_each(|_| cluster.add_gateway())?;
        Ok(cluster)
    }

    pub fn add_worker(&mut self) -> Result<()> {
        let name = format!("worker {}", self.workers.len());
        self.workers.push(Node::start(name, self.command("worker")?)?);
        Ok(())
    }

    pub fn add_gateway(&mut self) -> Result<()> {
        let (mut command, number) = (self.command("gateway")?, self.gateways.len());
        command.arg(format!("--number={number}"));
        self.gateways.push(Node::start(format!("gateway {number}"), command)?);
        Ok(())
    }

    fn command(&self, role: &str) -> Result<Command> {
        let Sea { name, columns, rows, ships, crew, players, rate } = &self.sea;
        let mut command = Command::new(env::current_exe()?);
        command.args([role, "--launched", "--name", name]);
        command.args([format!("--columns={columns}"), format!("--rows={rows}")]);
        command.args([format!("--ships={ships}"), format!("--crew={crew}")]);
        command
            .args([format!("--players={players}"), format!("--gateways={}", self.gateway_count)]);
        command.arg(format!("--rate={rate}"));
        self.broker.introduce(&mut command);
        Ok(command)
    }

    /// Gives every node an order, and returns their answers.
    pub fn order(&mut self, order: Order) -> Result<Reports> {
        self.workers.iter_mut().chain(&mut self.gateways).try_for_each(|node| node.send(order))?;
        let answers = |nodes: &[Node]| nodes.iter().map(Node::answer).collect::<Result<_>>();
        Ok(Reports { workers: answers(&self.workers)?, gateways: answers(&self.gateways)? })
    }

    /// Lets the game run for about so many ticks. Each node keeps its own time.
    pub fn run(&mut self, ticks: u32) -> Result<Reports> {
        let order = Order { is_running: true, wants_holdings: false };
        self.order(order)?;
        pause(self.sea.tick() * ticks)?;
        self.order(order)
    }

    /// Stops the game, and waits until `check` passes.
    pub fn settle<T>(
        &mut self,
        wants_holdings: bool,
        check: impl Fn(Reports) -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            match check(self.order(Order { is_running: false, wants_holdings })?) {
                Err(_) if start.elapsed() < PATIENCE => pause(5 * POLL)?,
                outcome => return outcome.context("the mesh has not settled"),
            }
        }
    }
}

fn pause(time: Duration) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < time {
        ensure!(!clock::must_stop(), "interrupted");
        thread::sleep(POLL);
    }
    Ok(())
}

/// Killed when it is dropped.
pub struct Node {
    pub name: String,
    pub child: Child,
    orders: ChildStdin,
    answers: Receiver<String>,
}

impl Node {
    fn start(name: String, mut command: Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (orders, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, answers) = mpsc::channel();
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Ok(Self { name, child, orders, answers })
    }

    fn send(&mut self, order: Order) -> Result<()> {
        let sent = writeln!(self.orders, "{}", serde_json::to_string(&order)?);
        sent.with_context(|| format!("{} has stopped", self.name))
    }

    fn answer(&self) -> Result<Report> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            let answer = self.answers.recv_timeout(POLL);
            ensure!(!clock::must_stop(), "interrupted");
            match answer {
                Ok(line) => return Ok(serde_json::from_str(&line)?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("{} has stopped", self.name),
            }
        }
        bail!("{} does not answer", self.name)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Both fail only if it has gone already.
        let _ = self.child.kill().and(self.child.wait());
    }
}
