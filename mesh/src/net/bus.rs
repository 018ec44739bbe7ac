//! Bounded queues between the game's thread and the broker. The game's side only ever takes a lock
//! that is held for a push or a swap.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::connection::State;
use foldhash::{HashMap, HashMapExt};
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::Options;
use crate::format::parts::{self, Assembler};
use crate::format::wire::{Address, Message};
use crate::format::{Malformed, append};
use crate::layout::Layout;
use crate::stats::Metrics;

/// What has waited longer is dropped: the repair is quicker than the backlog.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// What the protocol's logic wants sent. It knows nothing more of the network.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pub(crate) messages: Vec<(Address, Message)>,
    /// Each address with whether to listen to it from now on.
    pub(crate) subscriptions: Vec<(Address, bool)>,
}

impl Outbox {
    pub(crate) fn send(&mut self, to: Address, message: Message) {
        self.messages.push((to, message));
    }
}

#[derive(Debug, Default)]
struct Outgoing {
    messages: VecDeque<(Instant, Address, Message)>,
    bytes: usize,
    subscriptions: HashMap<Address, bool>,
}

#[derive(Debug, Default)]
struct Incoming {
    messages: Vec<Message>,
    bytes: usize,
}

#[derive(Debug)]
pub(crate) struct Bus {
    prefix: String,
    layout: Layout,
    most_bytes: usize,
    metrics: Arc<Metrics>,
    outgoing: Mutex<Outgoing>,
    has_outgoing: Notify,
    incoming: Mutex<Incoming>,
    assembler: Mutex<Assembler>,
}

impl Bus {
    pub(super) fn new(options: &Options, layout: Layout, metrics: Arc<Metrics>) -> Self {
        Self {
            prefix: format!("nearcast.{}", options.name),
            layout,
            most_bytes: options.queue_bytes,
            metrics,
            outgoing: Mutex::default(),
            has_outgoing: Notify::new(),
            incoming: Mutex::default(),
            assembler: Mutex::new(Assembler::new(options.queue_bytes)),
        }
    }

    /// Empties `outbox`.
    pub(crate) fn send(&self, outbox: &mut Outbox) {
        let now = Instant::now();
        let mut queue = self.outgoing.lock();
        for (address, listens) in outbox.subscriptions.drain(..) {
            // Two opposite changes cancel, which bounds this map while the broker is away.
            if queue.subscriptions.insert(address, listens) == Some(!listens) {
                queue.subscriptions.remove(&address);
            }
        }
        for (to, message) in outbox.messages.drain(..) {
            // Snapshots give way first, so a gateway that keeps asking cannot make others lose frames.
            let is_snapshot = matches!(&message, Message::Frame(frame) if frame.is_snapshot);
            let is_crowded = is_snapshot && queue.bytes > self.most_bytes / 4;
            if message.size() > self.most_bytes {
                tracing::error!(%to, bytes = message.size(), "a message is larger than `queue_bytes`");
            }
            if is_crowded || queue.bytes + message.size() > self.most_bytes {
                self.metrics.messages_dropped.add(1);
            } else {
                queue.bytes += message.size();
                queue.messages.push_back((now, to, message));
            }
        }
        drop(queue);
        self.has_outgoing.notify_one();
    }

    /// Fills an empty `inbox` with what has arrived.
    pub(crate) fn receive(&self, inbox: &mut Vec<Message>) {
        let mut queue = self.incoming.lock();
        mem::swap(&mut queue.messages, inbox);
        queue.bytes = 0;
    }

    pub(super) async fn run(self: Arc<Self>, client: Client, part_bytes: usize) {
        let report_state = async {
            loop {
                self.metrics.connected.set((client.connection_state() == State::Connected).into());
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::join!(report_state, self.publish_forever(&client, part_bytes));
    }

    async fn publish_forever(self: &Arc<Self>, client: &Client, part_bytes: usize) {
        let mut listeners = HashMap::<Address, JoinHandle<()>>::new();
        let (sender, mut whole) = (super::random_id(), Vec::new());
        for number in 0.. {
            let (subscriptions, next) = {
                let mut queue = self.outgoing.lock();
                let next = queue.messages.pop_front();
                queue.bytes -= next.as_ref().map_or(0, |(_, _, message)| message.size());
                (mem::take(&mut queue.subscriptions), next)
            };
            for (address, listens) in subscriptions {
                if let Some(listener) = listeners.remove(&address) {
                    listener.abort();
                }
                if listens && let Ok(parts) = client.subscribe(self.subject(address)).await {
                    let bus = self.clone();
                    let listen = parts.for_each(move |part| {
                        bus.accept(address, &part.payload);
                        async {}
                    });
                    listeners.insert(address, tokio::spawn(listen));
                }
            }
            let Some((queued_at, to, message)) = next else {
                self.has_outgoing.notified().await;
                continue;
            };
            if client.connection_state() != State::Connected || queued_at.elapsed() > LONGEST_WAIT {
                self.metrics.messages_dropped.add(1);
                continue;
            }
            whole.clear();
            whole.shrink_to(1 << 20);
            append(&mut whole, &message);
            self.metrics.messages_sent.add(1);
            for part in parts::split(sender, number, &whole, part_bytes) {
                self.metrics.bytes_sent.add(part.len());
                if client.publish(self.subject(to), part.into()).await.is_err() {
                    self.metrics.messages_dropped.add(1);
                    break;
                }
            }
        }
    }

    fn subject(&self, address: Address) -> String {
        format!("{}.{address}", self.prefix)
    }

    fn accept(&self, address: Address, part: &[u8]) {
        self.metrics.bytes_received.add(part.len());
        match self.decode(address, part) {
            Ok(None) => {}
            Ok(Some(message)) => {
                self.metrics.messages_received.add(1);
                let mut queue = self.incoming.lock();
                if queue.bytes + message.size() > self.most_bytes {
                    self.metrics.messages_dropped.add(1);
                } else {
                    queue.bytes += message.size();
                    queue.messages.push(message);
                }
            }
            Err(cause) => {
                self.metrics.messages_malformed.add(1);
                // A flood of them must not flood the log too.
                let count = self.metrics.read().messages_malformed;
                if count.is_power_of_two() {
                    tracing::warn!(%address, count, "dropped a message: {cause}");
                }
            }
        }
    }

    fn decode(&self, address: Address, part: &[u8]) -> Result<Option<Message>, Malformed> {
        let whole = self.assembler.lock().add(address, part)?;
        whole.map(|whole| Message::decode(&whole, &self.layout)).transpose()
    }
}
