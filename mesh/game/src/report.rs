//! What the launcher and a node say to each other, as a line of JSON each.

use std::time::{Duration, SystemTime};

use nearcast_mesh::{Entity, Stats};
use serde::{Deserialize, Serialize};

/// A node answers each with a [`Report`], after its next tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Order {
    pub is_running: bool,
    pub wants_holdings: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub time: SystemTime,
    /// Of the whole process, so the network's thread counts too.
    pub cpu_time: Duration,
    pub ticks: u64,
    pub zones: u64,
    pub zones_waiting: u64,
    pub entities: u64,
    pub handovers: u64,
    pub handovers_open: u64,
    pub lease_lapses: u64,
    pub snapshots: u64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    pub bytes_stored: u64,
    pub holdings: Option<Holdings>,
}

impl Report {
    pub fn new(stats: Stats, holdings: Option<Holdings>) -> Self {
        Self {
            time: SystemTime::now(),
            cpu_time: cpu_time::ProcessTime::now().as_duration(),
            ticks: stats.ticks,
            zones: stats.zones,
            zones_waiting: stats.zones_waiting,
            entities: stats.entities,
            handovers: stats.handovers_received,
            handovers_open: stats.handovers_open,
            lease_lapses: stats.lease_lapses,
            snapshots: stats.snapshots,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
            bytes_stored: stats.bytes_stored,
            holdings,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Holdings {
    /// What it owns.
    Worker(Vec<Seen>),
    /// What each of its players holds.
    Gateway(Vec<(u64, Vec<Seen>)>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    pub id: u64,
    pub carrier: u64,
    pub position: [f64; 3],
    pub state: Vec<u8>,
}

impl Seen {
    pub fn of(entity: Entity) -> Self {
        let Entity { id, carrier, position, state, .. } = entity;
        Self { id: id.0, carrier: carrier.0, position, state: state.to_vec() }
    }
}
