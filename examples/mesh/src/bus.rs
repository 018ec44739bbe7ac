//! The connection to NATS. It is the only file that another transport would change.

use std::time::Duration;

use anyhow::{Context, Result};
use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, Subscriber};
use futures_util::{FutureExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::wire::Address;

/// The messages of one tick, encoded.
#[derive(Default)]
pub struct Outbox(pub Vec<(Address, Vec<u8>)>);

impl Outbox {
    pub fn send(&mut self, to: Address, message: &impl Serialize) -> Result<()> {
        self.0.push((to, postcard::to_stdvec(message)?));
        Ok(())
    }
}

pub struct Bus {
    client: Client,
    inbox: Subscriber,
    loss_percent: u32,
    dice: fastrand::Rng,
}

impl Bus {
    /// After a break, the client connects and subscribes again by itself.
    pub async fn connect(port: u16, address: Address, loss_percent: u32) -> Result<Self> {
        let client = ConnectOptions::new()
            .reconnect_delay_callback(|_| Duration::from_millis(50))
            .connect(format!("nats://127.0.0.1:{port}"))
            .await
            .with_context(|| format!("{address} cannot reach the broker"))?;
        let inbox = client.subscribe(format!("mesh.{address}")).await?;
        client.flush().await?;
        let seed = match address {
            Address::Worker(number) => u64::from(number),
            Address::Gateway(number) => !u64::from(number),
        };
        Ok(Self { client, inbox, loss_percent, dice: fastrand::Rng::with_seed(seed) })
    }

    /// The messages that have arrived. A tick never waits for one.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<Vec<T>> {
        // Tokio would otherwise report an empty inbox after 128 messages, to be fair to other tasks.
        let next = || tokio::task::unconstrained(self.inbox.next()).now_or_never().flatten();
        std::iter::from_fn(next)
            .map(|message| postcard::from_bytes(&message.payload).context("a message is malformed"))
            .collect()
    }

    /// Without a broker, messages are dropped: a full queue would stall the tick.
    pub async fn publish(&mut self, outbox: Outbox) -> Result<()> {
        for (to, payload) in outbox.0 {
            let is_lost = self.dice.u32(0..100) < self.loss_percent;
            if !is_lost && self.client.connection_state() == State::Connected {
                self.client.publish(format!("mesh.{to}"), payload.into()).await?;
            }
        }
        Ok(())
    }
}
