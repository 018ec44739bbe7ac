//! A node's counters, as numbers and in Prometheus's text format.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Debug, Default)]
pub(crate) struct Metric(AtomicU64);

impl Metric {
    pub(crate) fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub(crate) fn set(&self, value: usize) {
        self.0.store(value as u64, Ordering::Relaxed);
    }
}

macro_rules! metrics {
    ($(#[doc = $help:literal] $kind:ident $name:ident,)*) => {
        /// What a node holds now, and what it has done since it started. What is not its job stays 0.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Stats {
            $(#[doc = $help] pub $name: u64,)*
        }

        /// The same, shared between the game's thread and the network's.
        #[derive(Debug, Default)]
        pub(crate) struct Metrics {
            $(pub(crate) $name: Metric,)*
        }

        impl Metrics {
            pub(crate) fn read(&self) -> Stats {
                Stats { $($name: self.$name.0.load(Ordering::Relaxed),)* }
            }
        }

        impl Stats {
            fn rows(&self) -> impl Iterator<Item = (&str, &str, &str, u64)> {
                [$((stringify!($name), stringify!($kind), $help, self.$name),)*].into_iter()
            }
        }
    };
}

metrics! {
    /// 1 while the node is connected to the broker.
    gauge connected,
    /// Entities that a worker owns, or that a gateway has a copy of.
    gauge entities,
    /// Zones that a worker holds, or that a gateway watches.
    gauge zones,
    /// Watched zones of which a gateway has no current copy.
    gauge zones_waiting,
    /// Entities that a worker has handed over, and that their next zone has not yet stored.
    gauge handovers_open,
    /// Ticks.
    counter ticks,
    /// Messages sent to other nodes.
    counter messages_sent,
    /// Bytes sent to other nodes.
    counter bytes_sent,
    /// Messages received from other nodes.
    counter messages_received,
    /// Bytes received from other nodes.
    counter bytes_received,
    /// Bytes of checkpoints and handovers written to JetStream.
    counter bytes_stored,
    /// Messages dropped because a queue was full or the broker was away.
    counter messages_dropped,
    /// Messages dropped as malformed, oversized or of another version.
    counter messages_malformed,
    /// Frames ignored because their zone has passed to a later term.
    counter messages_stale,
    /// Snapshots of a zone that a worker sent, or a gateway applied.
    counter snapshots,
    /// Checkpoints stored.
    counter checkpoints,
    /// Entities handed to another worker.
    counter handovers_sent,
    /// Entities taken from another worker.
    counter handovers_received,
    /// Arrivals dropped because the worker already had an entity with their id.
    counter duplicate_ids,
    /// Times that a worker stopped acting because its lease ran out.
    counter lease_lapses,
    /// Requests to JetStream that failed and were tried again.
    counter storage_errors,
}

impl Stats {
    pub(crate) fn to_prometheus(self, mesh: &str, role: &str) -> String {
        let mut text = String::new();
        for (name, kind, help, value) in self.rows() {
            let name =
                format!("nearcast_mesh_{name}{}", if kind == "counter" { "_total" } else { "" });
            // Writing to a string cannot fail.
            let _ = writeln!(text, "# HELP {name}{help}\n# TYPE {name} {kind}");
            let _ = writeln!(text, "{name}{{mesh=\"{mesh}\",role=\"{role}\"}} {value}");
        }
        text
    }
}
