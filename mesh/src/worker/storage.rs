//! Claims zones and stores their rounds, each by a compare-and-set on the zone's key.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::sleep;

use super::link::{Notice, Round, Shared, Write};
use crate::format::Malformed;
use crate::format::stored::{self, Checkpoint, Lease, ZoneRecord};
use crate::layout::Layout;
use crate::net::store::{Failure, Key, RETRY_DELAY, Store};

const MOST_AT_ONCE: usize = 32;

/// A zone that the lease lists.
pub(super) enum Holding {
    Wanted,
    Claiming,
    /// With its key's revision and value.
    Held((u64, ZoneRecord)),
}

pub(super) struct Claim {
    pub(super) zone: u32,
    pub(super) slot: u32,
    pub(super) lease_revision: u64,
}

enum Refusal {
    /// Another worker holds the zone, or the broker did not answer.
    Busy,
    Unfetched(Failure),
    Unreadable(Malformed),
}

impl From<Failure> for Refusal {
    fn from(_: Failure) -> Self {
        Self::Busy
    }
}

impl From<Malformed> for Refusal {
    fn from(cause: Malformed) -> Self {
        Self::Unreadable(cause)
    }
}

/// Another worker has written a zone's key.
struct Fenced;

pub(super) struct Storage<'a> {
    store: &'a Store,
    layout: Layout,
    shared: &'a Mutex<Shared>,
    pub(super) holdings: RefCell<BTreeMap<u32, Holding>>,
    pub(super) has_released: Notify,
    /// When the round under way began.
    pub(super) storing_since: Cell<Option<Instant>>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(store: &'a Store, layout: Layout, shared: &'a Mutex<Shared>) -> Self {
        Self {
            store,
            layout,
            shared,
            holdings: RefCell::default(),
            has_released: Notify::new(),
            storing_since: Cell::new(None),
        }
    }

    pub(super) async fn claim_each(&self, mut claims: UnboundedReceiver<Claim>) {
        let claim = async |claim: Claim| {
            let Err(refusal) = self.claim(&claim).await else { return };
            let delay = match refusal {
                Refusal::Busy => RETRY_DELAY,
                Refusal::Unfetched(Failure(cause)) => {
                    tracing::warn!(zone = claim.zone, cause, "cannot fetch the zone's checkpoint");
                    Duration::from_secs(1)
                }
                // It is left as it is: starting it afresh would lose its entities for good.
                Refusal::Unreadable(cause) => {
                    tracing::error!(zone = claim.zone, "the stored zone cannot be read: {cause}");
                    Duration::from_secs(5)
                }
            };
            sleep(delay).await;
            self.holdings.borrow_mut().remove(&claim.zone);
        };
        stream::poll_fn(|context| claims.poll_recv(context))
            .for_each_concurrent(MOST_AT_ONCE, claim)
            .await;
    }

    async fn claim(&self, &Claim { zone, slot, lease_revision }: &Claim) -> Result<(), Refusal> {
        let entry = self.store.get(Key::Zone(zone)).await?;
        let mut record = ZoneRecord::default();
        if !entry.value.is_empty() {
            record = stored::decode(&entry.value)?;
            let was_ours = record.slot == slot && record.lease_revision <= lease_revision;
            if !was_ours && self.is_still_held(zone, &record).await? {
                return Err(Refusal::Busy);
            }
        }
        let record =
            ZoneRecord { term: record.term.saturating_add(1), slot, lease_revision, ..record };
        let revision =
            self.store.set(Key::Zone(zone), stored::encode(&record), entry.revision).await?;
        let revision = revision.ok_or(Refusal::Busy)?;

        // Only now can the last holder no longer replace the checkpoint.
        let mut checkpoint = None;
        if !record.checkpoint.is_empty() {
            let bytes =
                self.store.read_checkpoint(&record.checkpoint).await.map_err(Refusal::Unfetched)?;
            checkpoint = Some(Checkpoint::recover(zone, &bytes, &record.journal, &self.layout)?);
        }
        tracing::info!(zone, term = record.term, "claimed a zone");
        self.shared.lock().notices.push(Notice::Gained { zone, term: record.term, checkpoint });
        self.holdings.borrow_mut().insert(zone, Holding::Held((revision, record)));
        Ok(())
    }

    /// A read may be stale, so only a lease at least as new as the claim can show that it has ended.
    async fn is_still_held(&self, zone: u32, record: &ZoneRecord) -> Result<bool, Refusal> {
        let entry = self.store.get(Key::Worker(record.slot)).await?;
        let lease = stored::decode::<Option<Lease>>(&entry.value).map_err(|_| Refusal::Busy)?;
        let is_listed = lease.is_some_and(|lease| lease.zones.contains_key(&zone));
        Ok(is_listed || entry.revision < record.lease_revision)
    }

    /// Ends only if a write is fenced.
    pub(super) async fn store_each(&self, rounds: &mut UnboundedReceiver<Round>, revocations: u64) {
        while let Some(round) = rounds.recv().await {
            if round.revocations != revocations {
                continue;
            }
            self.storing_since.set(Some(Instant::now()));
            let writes = stream::iter(round.writes).map(|write| self.write(write));
            let Ok(written) = writes.buffer_unordered(MOST_AT_ONCE).try_collect::<Vec<_>>().await
            else {
                return;
            };
            self.storing_since.set(None);
            for zone in round.released {
                tracing::info!(zone, "gave up a zone");
                self.holdings.borrow_mut().remove(&zone);
                self.has_released.notify_one();
            }
            self.shared.lock().notices.push(Notice::Stored);
            for (zone, first_part) in written.into_iter().flatten() {
                let store = self.store.clone();
                tokio::spawn(async move { store.purge_before(zone, first_part).await });
            }
        }
        // The worker has been dropped, and this thread is about to stop.
        std::future::pending().await
    }

    /// Tries until it is stored. Returns the zone and its checkpoint's first place, if that is new.
    async fn write(&self, write: Write) -> Result<Option<(u32, u64)>, Fenced> {
        let Write { zone, checkpoint, journal } = write;
        let (revision, mut record) = match self.holdings.borrow().get(&zone) {
            Some(Holding::Held((revision, record))) => {
                (*revision, ZoneRecord { journal, ..record.clone() })
            }
            _ => return Err(Fenced),
        };
        if let Some(checkpoint) = &checkpoint {
            record.checkpoint =
                self.store.write_checkpoint(zone, &stored::encode(checkpoint)).await;
        }
        let value = stored::encode(&record);
        let attempt = async || {
            if let Some(written) = self.store.set(Key::Zone(zone), value.clone(), revision).await? {
                return Ok(Ok(written));
            }
            // An earlier attempt may have taken effect unanswered.
            let entry = self.store.get(Key::Zone(zone)).await?;
            if entry.value == value {
                return Ok(Ok(entry.revision));
            }
            let is_fenced = entry.revision > revision;
            is_fenced
                .then_some(Err(Fenced))
                .ok_or_else(|| Failure("the zone's key was read too early".to_owned()))
        };
        let revision = self.store.persist(zone, attempt).await?;
        self.store.metrics.bytes_stored.add(value.len());
        self.store.metrics.checkpoints.add(checkpoint.is_some().into());
        let first_part = checkpoint.and(record.checkpoint.first().copied());
        self.holdings.borrow_mut().insert(zone, Holding::Held((revision, record)));
        Ok(first_part.map(|place| (zone, place)))
    }
}
