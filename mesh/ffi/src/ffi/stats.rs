//! A node's counters.

use super::boundary::Options;

/// What a node holds now, and what it has done since it started. What is not its job stays 0.
///
/// Its metrics have more counters. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nearcast_mesh_stats {
    /// The bytes that were written.
    pub size: u32,
    /// 1 while the node is connected to the broker.
    pub connected: u32,
    /// Entities that a worker owns, or that a gateway has a copy of.
    pub entities: u64,
    /// Zones that a worker holds, or that a gateway watches.
    pub zones: u64,
    /// Watched zones of which a gateway has no current copy.
    pub zones_waiting: u64,
    /// Entities handed to another worker.
    pub handovers_sent: u64,
    /// Entities taken from another worker.
    pub handovers_received: u64,
    /// Bytes sent to other nodes.
    pub bytes_sent: u64,
    /// Bytes received from other nodes.
    pub bytes_received: u64,
    /// Bytes of checkpoints and handovers written to JetStream.
    pub bytes_stored: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_mesh_stats {
    const FIRST_SIZE: usize = 72;

    fn defaults() -> Self {
        Self::default()
    }
}

impl From<mesh::Stats> for nearcast_mesh_stats {
    fn from(stats: mesh::Stats) -> Self {
        Self {
            size: 0,
            connected: stats.connected as u32,
            entities: stats.entities,
            zones: stats.zones,
            zones_waiting: stats.zones_waiting,
            handovers_sent: stats.handovers_sent,
            handovers_received: stats.handovers_received,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
            bytes_stored: stats.bytes_stored,
        }
    }
}
