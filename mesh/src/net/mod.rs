//! A node's network thread, and all that knows NATS.

pub(crate) mod bus;
pub(crate) mod connect;
pub(crate) mod store;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tracing::Instrument;

use crate::layout::Layout;
use crate::stats::Metrics;
use crate::{Error, ErrorKind, Options, Result};
use bus::Bus;
use store::Store;

/// Seeded by the system, so that nodes that start together from one image still differ.
pub(crate) fn random_id() -> u64 {
    RandomState::new().hash_one(Instant::now())
}

/// Dropping it stops the thread.
#[derive(Debug)]
pub(crate) struct Network {
    pub(crate) bus: Arc<Bus>,
    pub(crate) metrics: Arc<Metrics>,
    /// The most that is put in one NATS message.
    pub(crate) part_bytes: usize,
    mesh: String,
    role: &'static str,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Network {
    /// Connects and opens the mesh. The thread then runs `work` beside the bus.
    pub(crate) fn start<W>(
        options: &Options,
        layout: Layout,
        role: &'static str,
        work: W,
    ) -> Result<Self>
    where
        W: AsyncFnOnce(Store) + Send + 'static,
    {
        let no_thread = |error| {
            Error::new(ErrorKind::OutOfMemory, format!("the network thread cannot start: {error}"))
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(no_thread)?;
        let metrics = Arc::new(Metrics::default());
        let bus = Arc::new(Bus::new(options, layout, metrics.clone()));
        let (report, reported) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();

        let (mesh, options) = (options.name.clone(), options.clone());
        let (thread_bus, thread_metrics) = (bus.clone(), metrics.clone());
        let span = tracing::info_span!("node", mesh, role);
        let run = move || {
            let node = async {
                let store = match Store::open(&options, layout, role, thread_metrics).await {
                    Ok(store) => store,
                    Err(error) => return drop(report.send(Err(error))),
                };
                _ = report.send(Ok(store.part_bytes));
                tokio::spawn(store.clone().leave_isolated_servers().in_current_span());
                let messages = thread_bus.run(store.client.clone(), store.part_bytes);
                tokio::select! {
                    _ = async { tokio::join!(messages, work(store)) } => {}
                    _ = stopped => {}
                }
            };
            runtime.block_on(node.instrument(span));
            // A name lookup cannot be cancelled, so it is not waited for.
            runtime.shutdown_timeout(Duration::from_millis(500));
        };
        let thread =
            thread::Builder::new().name("nearcast-mesh".into()).spawn(run).map_err(no_thread)?;

        let mut network =
            Self { bus, metrics, part_bytes: 0, mesh, role, thread: Some((stop, thread)) };
        let died =
            Error::new(ErrorKind::Unreachable, "the network thread stopped while connecting");
        network.part_bytes = reported.recv().unwrap_or(Err(died))?;
        Ok(network)
    }

    pub(crate) fn prometheus(&self) -> String {
        self.metrics.read().to_prometheus(&self.mesh, self.role)
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
