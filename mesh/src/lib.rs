//! One game world on many servers, which survives losing one.
//!
//! The map is cut into **zones**. A [`Worker`] simulates the entities of the zones that it holds, and
//! hands each entity on when it crosses into another's. A [`Gateway`] serves players: it copies the
//! zones near them into a [`World`](nearcast::world::World), which says what each must be sent.
//!
//! Nodes find each other through a [NATS](https://nats.io) broker with JetStream, where the leases and
//! checkpoints of zones are kept. Each node starts by itself and ticks on its own clock. It has one
//! thread for the network, so a tick never waits for it.

mod entity;
mod error;
mod format;
mod gateway;
mod layout;
mod map;
mod net;
mod options;
mod stats;
mod worker;

pub use entity::{Entity, MAX_STATE_BYTES};
pub use error::{BatchReport, Error, ErrorKind, Result};
pub use gateway::{CARRIER_FIELD, Focus, Gateway, POSITION_FIELD, STATE_FIELD};
pub use map::{MAX_ZONES, Map, ZoneBounds, ZoneId};
pub use options::{Connection, Options};
pub use stats::Stats;
#[cfg(fuzzing)]
pub use worker::fuzzing;
pub use worker::{Cause, Events, GainedZone, Message, Transfer, Worker};
