//! The mesh's bucket of keys, and its stream of checkpoints.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::stream::{self, LastRawMessageErrorKind, Stream};
use async_nats::jetstream::{self, Context, kv};
use async_nats::{Client, Subscriber};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::connect::connect;
use crate::format::stored;
use crate::layout::Layout;
use crate::stats::Metrics;
use crate::{Error, ErrorKind, Options, Result};

/// A request that is lost, as when a server dies, is only noticed by this.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_ELECTION: Duration = Duration::from_secs(10);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(5);
pub(crate) const RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Layout,
    Worker(u32),
    Zone(u32),
}

impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Layout => formatter.write_str("layout"),
            Self::Worker(slot) => write!(formatter, "worker.{slot}"),
            Self::Zone(zone) => write!(formatter, "zone.{zone}"),
        }
    }
}

/// A key that was never written has revision 0. That, or a deleted one, has an empty value.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    pub(crate) revision: u64,
    pub(crate) value: Bytes,
}

/// A request got no good answer. If it was a write, it may still take effect.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) String);

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// Says that a lease has changed its zones, so that workers need not wait a beat to find out.
pub(crate) struct Bell(Subscriber);

impl Bell {
    /// Rings that come together count as one.
    pub(crate) async fn rung(&mut self) {
        self.0.next().await;
        sleep(Duration::from_millis(20)).await;
        while let Some(Some(_)) = self.0.next().now_or_never() {}
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    pub(super) client: Client,
    pub(super) part_bytes: usize,
    pub(crate) metrics: Arc<Metrics>,
    timeout: Duration,
    retry_turn: Arc<Mutex<()>>,
    mesh: String,
    context: Context,
    bucket: kv::Store,
    /// The bucket's own stream. Its leader answers reads, where a key-value read may go to any replica.
    keys: Stream<()>,
    checkpoints: Stream<()>,
}

impl Store {
    /// Connects, creates what is missing, and checks that the mesh has this layout.
    pub(super) async fn open(
        options: &Options,
        layout: Layout,
        role: &str,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let deadline = Instant::now() + options.connection.timeout;
        let name = format!("nearcast {} {role}", options.name);
        let client = connect(&options.connection, name, Duration::from_secs(1), deadline).await?;
        let info = client.server_info();
        if !info.jetstream && info.cluster.is_none() {
            return Err(Error::new(
                ErrorKind::Storage,
                "NATS has JetStream off: start it with -js",
            ));
        }
        metrics.connected.set(1);

        let mut cause = "no answer".to_owned();
        let attempts = async {
            loop {
                let attempt = async {
                    let store = Self::create(options, client.clone(), metrics.clone()).await?;
                    let stored = store.agree_on(layout).await?;
                    Ok::<_, Failure>((store, stored))
                };
                match attempt.await {
                    Ok(opened) => return opened,
                    Err(failure) => cause = failure.0,
                }
                sleep(RETRY_DELAY).await;
            }
        };
        let Ok((store, stored)) = timeout_at(deadline, attempts).await else {
            let text = format!("JetStream cannot open the mesh `{}`: {cause}", options.name);
            return Err(Error::new(ErrorKind::Storage, text));
        };
        let fault =
            match stored::decode::<Layout>(&stored).map(|stored| stored.with_view(layout.view)) {
                Ok(stored) if stored == layout => return Ok(store),
                Ok(stored) => format!("has {stored:?}, and this node has {layout:?}"),
                Err(cause) => format!("cannot be read: {cause}"),
            };
        Err(Error::new(ErrorKind::Mismatch, format!("the mesh `{}` {fault}", options.name)))
    }

    async fn create(
        options: &Options,
        client: Client,
        metrics: Arc<Metrics>,
    ) -> Result<Self, Failure> {
        let info = client.server_info();
        let num_replicas = match options.replicas {
            0 if info.cluster.is_some() => 3,
            replicas => replicas.max(1) as usize,
        };
        let mesh = options.name.clone();
        let mut context = jetstream::new(client.clone());
        context.set_timeout(REQUEST_TIMEOUT);

        // The client's own call to create a bucket cannot read a 2.9 server's account limits.
        let bucket = stream::Config {
            name: format!("KV_nearcast-{mesh}"),
            subjects: vec![format!("$KV.nearcast-{mesh}.>")],
            max_messages_per_subject: 1,
            discard: stream::DiscardPolicy::New,
            allow_rollup: true,
            deny_delete: true,
            num_replicas,
            ..Default::default()
        };
        context.get_or_create_stream(bucket).await?;
        let bucket = context.get_key_value(format!("nearcast-{mesh}")).await?;
        let name = format!("nearcast-{mesh}-checkpoints");
        let subjects = vec![format!("nearcast.{mesh}.checkpoint.*")];
        let config =
            stream::Config { name: name.clone(), subjects, num_replicas, ..Default::default() };
        context.get_or_create_stream(config).await?;
        Ok(Self {
            keys: context.get_stream_no_info(&bucket.stream_name).await?,
            checkpoints: context.get_stream_no_info(name).await?,
            // Half leaves room for headers, and for the Base64 in which a stream is read.
            part_bytes: (info.max_payload / 2).clamp(256, 256 << 10),
            timeout: REQUEST_TIMEOUT,
            retry_turn: Arc::default(),
            client,
            metrics,
            mesh,
            context,
            bucket,
        })
    }

    /// Returns the stored layout, which is this one if it came first.
    async fn agree_on(&self, layout: Layout) -> Result<Bytes, Failure> {
        loop {
            let entry = self.get(Key::Layout).await?;
            if !entry.value.is_empty() {
                return Ok(entry.value);
            }
            self.set(Key::Layout, stored::encode(&layout), entry.revision).await?;
        }
    }

    /// The same store on a connection of its own, so that a lease never waits behind a large frame.
    pub(crate) async fn for_lease(&self, options: &Options) -> Result<(Self, Bell), Failure> {
        let deadline = Instant::now() + options.connection.timeout;
        let name = format!("nearcast {} lease", options.name);
        let client =
            connect(&options.connection, name, Duration::from_millis(400), deadline).await?;
        let store = Self::create(options, client, self.metrics.clone()).await?;
        let bell = Bell(store.client.subscribe(store.bell_subject()).await?);
        Ok((Self { timeout: REQUEST_TIMEOUT.min(options.lease / 3), ..store }, bell))
    }

    /// A server that is cut off from its cluster still answers pings, so the client would stay on it.
    pub(crate) async fn leave_isolated_servers(self) {
        let mut reached_at = Instant::now();
        loop {
            sleep(REQUEST_TIMEOUT).await;
            match self.get(Key::Layout).await {
                Ok(_) => reached_at = Instant::now(),
                Err(Failure(cause)) if reached_at.elapsed() > LONGEST_ELECTION => {
                    tracing::warn!(cause, "JetStream is out of reach, so the node connects again");
                    _ = self.client.force_reconnect().await;
                    reached_at = Instant::now();
                }
                Err(_) => {}
            }
        }
    }

    fn bell_subject(&self) -> String {
        format!("nearcast.{}.leases", self.mesh)
    }

    pub(crate) async fn ring_bell(&self) {
        let ring = async {
            self.client.publish(self.bell_subject(), Bytes::new()).await?;
            Ok(self.client.flush().await?)
        };
        _ = self.request(ring).await;
    }

    async fn request<T>(
        &self,
        request: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let answer = timeout(self.timeout, request).await;
        answer.unwrap_or_else(|_| Err(Failure("no answer".to_owned()))).inspect_err(
            |Failure(cause)| {
                self.metrics.storage_errors.add(1);
                tracing::debug!(cause, "a request to JetStream failed");
            },
        )
    }

    pub(crate) async fn get(&self, key: Key) -> Result<Entry, Failure> {
        let subject = format!("{}{key}", self.bucket.prefix);
        self.request(async {
            match self.keys.get_last_raw_message_by_subject(&subject).await {
                Ok(message) => Ok(Entry { revision: message.sequence, value: message.payload }),
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => {
                    Ok(Entry::default())
                }
                Err(error) => Err(error.into()),
            }
        })
        .await
    }

    /// Compare-and-set. Returns the new revision, or `None` if the key's was not `revision`.
    pub(crate) async fn set(
        &self,
        key: Key,
        value: Bytes,
        revision: u64,
    ) -> Result<Option<u64>, Failure> {
        self.request(async {
            match self.bucket.update(key.to_string(), value, revision).await {
                Ok(revision) => Ok(Some(revision)),
                Err(error) if error.kind() == kv::UpdateErrorKind::WrongLastRevision => Ok(None),
                Err(error) => Err(error.into()),
            }
        })
        .await
    }

    /// Tries until there is an answer. Retries go one at a time, or they would keep a slow broker too
    /// busy to answer any of them in time.
    pub(crate) async fn persist<T>(
        &self,
        zone: u32,
        attempt: impl AsyncFn() -> Result<T, Failure>,
    ) -> T {
        if let Ok(answer) = attempt().await {
            return answer;
        }
        let _turn = self.retry_turn.lock().await;
        let mut warn_at = Instant::now();
        loop {
            match attempt().await {
                Ok(answer) => return answer,
                Err(Failure(cause)) if Instant::now() >= warn_at => {
                    tracing::warn!(zone, cause, "cannot store the zone, and keeps trying");
                    warn_at = Instant::now() + BETWEEN_WARNINGS;
                }
                Err(_) => {}
            }
            sleep(RETRY_DELAY).await;
        }
    }

    fn checkpoint_subject(&self, zone: u32) -> String {
        format!("nearcast.{}.checkpoint.{zone}", self.mesh)
    }

    /// Tries until each part is stored, and returns their places. They count only once a zone's key
    /// names them.
    pub(crate) async fn write_checkpoint(&self, zone: u32, checkpoint: &Bytes) -> Vec<u64> {
        let mut places = Vec::new();
        for part in checkpoint.chunks(self.part_bytes) {
            let write = async || {
                let (subject, part) = (self.checkpoint_subject(zone), checkpoint.slice_ref(part));
                Ok(self.context.publish(subject, part).await?.await?.sequence)
            };
            places.push(self.persist(zone, async || self.request(write()).await).await);
        }
        self.metrics.bytes_stored.add(checkpoint.len());
        places
    }

    pub(crate) async fn read_checkpoint(&self, places: &[u64]) -> Result<Vec<u8>, Failure> {
        let mut checkpoint = Vec::new();
        for &place in places {
            let read = async { Ok(self.checkpoints.get_raw_message(place).await?) };
            checkpoint.extend_from_slice(&self.request(read).await?.payload);
        }
        Ok(checkpoint)
    }

    /// Deletes a zone's parts before a place. It cannot harm a later checkpoint however late it arrives,
    /// and what it fails to delete goes with the next.
    pub(crate) async fn purge_before(&self, zone: u32, place: u64) {
        // The server takes a place of 0 or 1 to mean everything.
        if place > 1 {
            let purge =
                self.checkpoints.purge().filter(self.checkpoint_subject(zone)).sequence(place);
            _ = self.request(async { Ok(purge.await?) }).await;
        }
    }
}
