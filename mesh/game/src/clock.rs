//! Paces a node's ticks. It also takes the launcher's orders, if that started the node.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use nearcast_mesh::Stats;

use crate::report::{Holdings, Order, Report};

const TICKS_BETWEEN_STATUS_LINES: u64 = 40;

static MUST_STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_signals() -> Result<()> {
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register(signal, MUST_STOP.clone())?;
    }
    Ok(())
}

pub fn must_stop() -> bool {
    MUST_STOP.load(Relaxed)
}

pub struct Clock {
    tick: Duration,
    next_tick: Instant,
    orders: Option<Receiver<Order>>,
    unanswered: Option<Order>,
    is_running: bool,
}

impl Clock {
    pub fn start(tick: Duration, is_launched: bool) -> Self {
        let orders = is_launched.then(|| {
            let (sender, orders) = mpsc::channel();
            thread::spawn(move || {
                let read = |line: io::Result<String>| serde_json::from_str(&line.ok()?).ok();
                let _ =
                    io::stdin().lines().map_while(read).try_for_each(|order| sender.send(order));
                // The launcher has gone.
                MUST_STOP.store(true, Relaxed);
            });
            orders
        });
        Self { tick, next_tick: Instant::now(), orders, unanswered: None, is_running: !is_launched }
    }

    /// Returns false once the node must stop.
    pub fn wait_for_tick(&mut self) -> bool {
        thread::sleep(self.next_tick.saturating_duration_since(Instant::now()));
        self.next_tick = Instant::now().max(self.next_tick + self.tick);
        self.unanswered = self.orders.as_ref().and_then(|orders| orders.try_recv().ok());
        self.is_running = self.unanswered.map_or(self.is_running, |order| order.is_running);
        !must_stop()
    }

    /// The launcher has the game stand still while it checks it.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn report(&self, stats: Stats, holdings: impl FnOnce() -> Holdings) -> Result<()> {
        if let Some(order) = self.unanswered {
            let report = Report::new(stats, order.wants_holdings.then(holdings));
            writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?;
        } else if self.orders.is_none() && stats.ticks.is_multiple_of(TICKS_BETWEEN_STATUS_LINES) {
            let Stats { ticks, zones, entities, .. } = stats;
            writeln!(io::stdout(), "tick {ticks}: {zones} zones, {entities} entities")?;
        }
        Ok(())
    }
}
