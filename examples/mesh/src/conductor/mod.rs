//! Starts a broker, workers and gateways, ticks them, checks the result and stops them.

mod ledger;
mod players;
mod processes;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::time::{Instant, sleep_until};

use crate::control::{Clock, Setup};
use crate::options::Options;
use crate::wire::Address;
use ledger::Ledger;
use players::Players;
use processes::{Broker, NodeProcess};

const SHORTEST_TICK: Duration = Duration::from_millis(10);
const MOST_SETTLING_TICKS: u32 = 2000;
const TICKS_BETWEEN_PROGRESS_LINES: u32 = 100;

struct Mesh {
    options: Options,
    port: u16,
    broker: Option<Broker>,
    nodes: Vec<NodeProcess>,
    clock: Clock,
    players: Players,
    ledger: Ledger,
}

/// The earliest tick up to which all nodes of each kind have settled.
struct Settled {
    workers: u32,
    gateways: u32,
}

pub async fn run(options: Options) -> Result<()> {
    let mut mesh = Mesh {
        players: Players::new(options.scenario.gateways),
        options,
        port: 0,
        broker: None,
        nodes: Vec::new(),
        clock: Clock::default(),
        ledger: Ledger::default(),
    };
    let outcome = tokio::select! {
        biased;
        signal = interruption() => signal.and(Err(anyhow!("interrupted"))),
        outcome = mesh.play() => outcome,
    };
    let broker = mesh.broker.iter_mut().map(|broker| &mut broker.child);
    for child in mesh.nodes.iter_mut().map(|node| &mut node.child).chain(broker) {
        child.kill().await?;
    }
    outcome
}

async fn interruption() -> Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            interrupt = tokio::signal::ctrl_c() => Ok(interrupt?),
            _ = terminate.recv() => Ok(()),
        }
    }
    #[cfg(not(unix))]
    Ok(tokio::signal::ctrl_c().await?)
}

impl Mesh {
    async fn play(&mut self) -> Result<()> {
        let Options { scenario, ticks, .. } = self.options;
        self.start_broker(None).await?;
        let workers = (0..scenario.workers).map(Address::Worker);
        for address in workers.chain((0..scenario.gateways).map(Address::Gateway)) {
            self.start_node(address).await?;
        }
        self.sail(ticks).await?;
        self.check().await?;

        let third = ticks / 3;
        if self.options.restart_gateway {
            self.sail(third).await?;
            let mut victim = self.nodes.pop().context("there is no gateway")?;
            victim.child.kill().await?;
            println!("killed {}", victim.address);
            self.players.disconnect(scenario.gateways - 1);
            self.sail(third).await?;
            self.start_node(victim.address).await?;
            self.sail(ticks - 2 * third).await?;
            self.check().await?;
        }
        if self.options.restart_broker {
            self.sail(third).await?;
            self.broker.take().context("there is no broker")?.child.kill().await?;
            println!("killed the broker");
            self.sail(third).await?;
            self.start_broker(Some(self.port)).await?;
            self.sail(ticks - 2 * third).await?;
            self.check().await?;
        }
        self.ledger.print(scenario.gateways);
        Ok(())
    }

    async fn start_broker(&mut self, port: Option<u16>) -> Result<()> {
        let broker = self.broker.insert(Broker::start(port).await?);
        self.port = broker.port;
        let id = broker.child.id().unwrap_or_default();
        println!("started the broker on 127.0.0.1:{} as process {id}", self.port);
        Ok(())
    }

    async fn start_node(&mut self, address: Address) -> Result<()> {
        let Options { scenario, loss_percent, .. } = self.options;
        let (port, first_tick) = (self.port, self.clock.tick + 1);
        let node =
            NodeProcess::start(Setup { address, scenario, port, loss_percent, first_tick }).await?;
        println!("started {address} as process {}", node.child.id().unwrap_or_default());
        self.nodes.push(node);
        Ok(())
    }

    async fn sail(&mut self, ticks: u32) -> Result<()> {
        for _ in 0..ticks {
            self.tick(true).await?;
            if self.clock.time.is_multiple_of(TICKS_BETWEEN_PROGRESS_LINES) {
                println!("tick {}: {} handovers", self.clock.time, self.ledger.ships_taken_over);
            }
        }
        Ok(())
    }

    /// Stops the game, waits until no message matters any more, and compares once.
    async fn check(&mut self) -> Result<()> {
        let stopped_at = self.clock.tick;
        let mut workers_idle_at = None;
        loop {
            let waited = self.clock.tick - stopped_at;
            ensure!(waited < MOST_SETTLING_TICKS, "the mesh has not settled after {waited} ticks");
            let settled = self.tick(false).await?;
            if settled.workers == self.clock.tick {
                workers_idle_at.get_or_insert(settled.workers);
            }
            if workers_idle_at.is_some_and(|tick| settled.gateways > tick) {
                break;
            }
        }
        let held = self.players.compare_with_one_world(self.clock.time)?;
        println!(
            "check passed: {} players hold the same {held} entities as in one World, {} ticks after \
             the game stopped",
            self.players.count(),
            self.clock.tick - stopped_at
        );
        Ok(())
    }

    /// All nodes tick at once. What they send arrives whenever the broker delivers it.
    async fn tick(&mut self, is_sailing: bool) -> Result<Settled> {
        let end = Instant::now() + SHORTEST_TICK;
        self.clock.tick += 1;
        self.clock.time += u32::from(is_sailing);
        for node in &mut self.nodes {
            node.send(&self.clock).await?;
        }
        let mut settled = Settled { workers: u32::MAX, gateways: u32::MAX };
        for node in &mut self.nodes {
            let report = node.report().await?;
            report.news.iter().try_for_each(|news| self.players.hear(news))?;
            self.ledger.record(node.address, &report, is_sailing);
            let earliest = match node.address {
                Address::Worker(_) => &mut settled.workers,
                Address::Gateway(_) => &mut settled.gateways,
            };
            *earliest = report.settled_at.min(*earliest);
        }
        sleep_until(end).await;
        Ok(settled)
    }
}
