//! The pipes between the conductor and a node: ticks go in, and reports come out.
//!
//! They stand in for a server's clock and its players' sockets. Nodes learn nothing of each other here.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, stdin, stdout};

use crate::bus::{Bus, Outbox};
use crate::scenario::Scenario;
use crate::wire::Address;

/// Makes this program a worker or a gateway.
pub const NODE_FLAG: &str = "--node";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub address: Address,
    pub scenario: Scenario,
    pub port: u16,
    pub loss_percent: u32,
    pub first_tick: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    pub tick: u32,
    /// The game's time, which stands still before a check.
    pub time: u32,
}

/// What one player is told in one tick.
#[derive(Debug, Serialize, Deserialize)]
pub struct PlayerNews {
    pub player: u64,
    pub leaves: Vec<u64>,
    pub enters: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    pub messages: u64,
    pub events: u64,
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub elapsed: Duration,
    pub sent: Traffic,
    /// What one gateway would get if this worker broadcast everything.
    pub broadcast: Traffic,
    pub ships_taken_over: u64,
    pub sessions_restarted: u64,
    pub rejections: u64,
    /// The node has dealt with all that it did or asked for up to this tick.
    pub settled_at: u32,
    pub news: Vec<PlayerNews>,
}

pub trait Node {
    type Message: DeserializeOwned;

    fn tick(
        &mut self,
        clock: Clock,
        inbox: Vec<Self::Message>,
        outbox: &mut Outbox,
    ) -> Result<Report>;

    /// See [`Report::broadcast`]. It is asked after the tick, so that it is not timed.
    fn take_broadcast(&mut self) -> Result<Traffic> {
        Ok(Traffic::default())
    }
}

pub async fn read_setup() -> Result<Setup> {
    read(&mut stdin()).await
}

/// Ticks a node until the conductor closes the pipe, so that none outlives it.
pub async fn serve(mut node: impl Node, setup: Setup) -> Result<()> {
    let mut bus = Bus::connect(setup.port, setup.address, setup.loss_percent).await?;
    let (mut input, mut output) = (stdin(), stdout());
    write(&mut output, &Report::default()).await?;

    while let Ok(clock) = read(&mut input).await {
        let (start, mut outbox) = (Instant::now(), Outbox::default());
        let outcome = node.tick(clock, bus.receive()?, &mut outbox);
        let mut report = outcome.with_context(|| format!("{} at {clock:?}", setup.address))?;
        report.elapsed = start.elapsed();

        report.broadcast = node.take_broadcast()?;
        report.sent.messages = outbox.0.len() as u64;
        report.sent.bytes = outbox.0.iter().map(|(_, payload)| payload.len() as u64).sum();
        bus.publish(outbox).await?;
        write(&mut output, &report).await?;
    }
    Ok(())
}

pub async fn write(pipe: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> Result<()> {
    let bytes = postcard::to_stdvec(value)?;
    pipe.write_all(&[&u32::try_from(bytes.len())?.to_be_bytes()[..], &bytes].concat()).await?;
    Ok(pipe.flush().await?)
}

pub async fn read<T: DeserializeOwned>(pipe: &mut (impl AsyncRead + Unpin)) -> Result<T> {
    let mut bytes = vec![0; pipe.read_u32().await? as usize];
    pipe.read_exact(&mut bytes).await?;
    Ok(postcard::from_bytes(&bytes)?)
}
