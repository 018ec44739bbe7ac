//! Keeps a worker's lease, revokes those of the dead, and decides which zones to claim and give up.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::{join_all, try_join_all};
use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{sleep, sleep_until};
use tracing::Instrument;

use super::balance::Member;
use super::link::{Notice, Round, Shared};
use super::planner::{Planner, Steps};
use super::storage::{Claim, Holding, Storage};
use crate::Options;
use crate::format::stored::{self, Lease};
use crate::layout::Layout;
use crate::net::random_id;
use crate::net::store::{Bell, Failure, Key, RETRY_DELAY, Store};

const BEATS_PER_LEASE: u32 = 8;
/// A long lease must not make a worker slow to notice others.
const LONGEST_BEAT: Duration = Duration::from_millis(320);
/// A worker whose round takes this many lease periods stops renewing.
const LEASES_PER_ROUND: u32 = 3;

/// Why a session ended.
enum End {
    Revoked,
    Left,
}

/// Runs one session after another, until the worker has left.
pub(super) async fn keep(
    store: Store,
    options: Options,
    layout: Layout,
    shared: Arc<Mutex<Shared>>,
    mut rounds: UnboundedReceiver<Round>,
) {
    let (leases, mut bell) = loop {
        match store.for_lease(&options).await {
            Ok(opened) => break opened,
            Err(Failure(cause)) => tracing::warn!(cause, "cannot open the lease's connection"),
        }
        sleep(RETRY_DELAY * 5).await;
    };
    tokio::spawn(leases.clone().leave_isolated_servers().in_current_span());
    for revocations in 0.. {
        let storage = Storage::new(&store, layout, &shared);
        let (claims, claimed) = mpsc::unbounded_channel();
        let mut session = Session {
            store: &leases,
            layout,
            shared: &shared,
            storage: &storage,
            claims,
            duration: options.lease,
            id: random_id(),
            slot: None,
            slots: Vec::new(),
            healthy_since: Instant::now(),
            renewed_at: Instant::now(),
            listed: Vec::new(),
            planner: Planner::default(),
        };
        let end = tokio::select! {
            end = session.run(&mut bell) => end,
            () = storage.claim_each(claimed) => End::Revoked,
            () = storage.store_each(&mut rounds, revocations) => End::Revoked,
        };
        let mut shared = shared.lock();
        shared.lease_ends = None;
        shared.loads.clear();
        match end {
            End::Left => return shared.notices.push(Notice::Left),
            End::Revoked => shared.notices.push(Notice::Revoked),
        }
        tracing::warn!("the lease was revoked, so all zones are lost");
    }
}

/// What was last read of one worker's key. Slots are used again, so there are as many keys as there
/// have ever been workers at once.
struct Slot {
    revision: u64,
    lease: Option<Lease>,
    /// When that revision was first seen, which is after its holder sent it.
    seen_at: Instant,
}

struct Session<'a> {
    store: &'a Store,
    layout: Layout,
    shared: &'a Mutex<Shared>,
    storage: &'a Storage<'a>,
    claims: UnboundedSender<Claim>,
    duration: Duration,
    id: u64,
    /// Ours, with the revision of its key.
    slot: Option<(u32, u64)>,
    slots: Vec<Slot>,
    /// Since when our renewals have all worked. Nobody is blamed for a time when the broker was away.
    healthy_since: Instant,
    renewed_at: Instant,
    /// The zones that the last renewal listed.
    listed: Vec<u32>,
    planner: Planner,
}

impl Session<'_> {
    fn beat(&self) -> Duration {
        LONGEST_BEAT.min(self.duration / BEATS_PER_LEASE)
    }

    fn milliseconds(&self) -> u32 {
        self.duration.as_micros().div_ceil(1000) as u32
    }

    /// Whether writes fail though renewals work. What has departed then has no owner, so another
    /// worker must get the chance to take over.
    fn is_stuck(&self) -> bool {
        let since = self.storage.storing_since.get().map(|since| since.max(self.healthy_since));
        since.is_some_and(|since| since.elapsed() > self.duration * LEASES_PER_ROUND)
    }

    async fn run(&mut self, bell: &mut Bell) -> End {
        let mut was_stuck = false;
        loop {
            let began = Instant::now();
            let (ticked_at, is_leaving) = {
                let shared = self.shared.lock();
                (shared.ticked_at, shared.is_leaving)
            };
            let is_stuck = self.is_stuck();
            if is_stuck && !was_stuck {
                tracing::warn!(
                    "its zones cannot be stored, so the worker stops renewing its lease"
                );
            }
            was_stuck = is_stuck;
            // A game that hangs must lose its zones, though this thread lives.
            if !is_stuck && ticked_at.is_some_and(|then| then.elapsed() < self.duration) {
                match self.step(is_leaving).await {
                    Ok(Some(end)) => return end,
                    Ok(None) => {}
                    Err(_) => self.healthy_since = Instant::now(),
                }
            }
            let expiries = self.slots.iter().filter_map(|slot| self.expiry(slot));
            let due =
                expiries.filter(|&expiry| expiry > began).fold(began + self.beat(), Instant::min);
            tokio::select! {
                () = sleep_until(due.into()) => {}
                () = self.storage.has_released.notified() => {}
                () = bell.rung() => {}
            }
        }
    }

    async fn step(&mut self, is_leaving: bool) -> Result<Option<End>, Failure> {
        if is_leaving && self.holdings().borrow().is_empty() {
            if let Some((slot, revision)) = self.slot {
                self.vacate(slot, revision).await?;
            }
            return Ok(Some(End::Left));
        }
        if self.slot.is_none() {
            return self.join().await.map(|()| None);
        }
        if !self.renew(is_leaving).await? {
            return Ok(Some(End::Revoked));
        }
        self.read_slots().await?;
        self.revoke_expired().await?;
        if self.follow_plan() && !self.renew(is_leaving).await? {
            return Ok(Some(End::Revoked));
        }
        Ok(None)
    }

    fn holdings(&self) -> &RefCell<BTreeMap<u32, Holding>> {
        &self.storage.holdings
    }

    fn lease(&self, is_leaving: bool) -> Lease {
        let loads = self.shared.lock().loads.clone();
        let load =
            |&zone: &u32| (zone, loads.get(&zone).copied().unwrap_or(self.planner.last_load(zone)));
        Lease {
            session: self.id,
            milliseconds: self.milliseconds(),
            is_leaving,
            zones: self.holdings().borrow().keys().map(load).collect(),
            offers: self.planner.offers(),
        }
    }

    /// Takes the first free slot, or the one that an unanswered attempt has taken already.
    async fn join(&mut self) -> Result<(), Failure> {
        while self.slot.is_none() {
            self.read_slots().await?;
            let is_ours =
                |slot: &Slot| slot.lease.as_ref().is_some_and(|lease| lease.session == self.id);
            let ours = self.slots.iter().position(is_ours);
            let free = || self.slots.iter().position(|slot| slot.lease.is_none());
            let slot = ours.or_else(free).unwrap_or(self.slots.len());
            let revision = self.slots.get(slot).map_or(0, |slot| slot.revision);
            let lease = stored::encode(&Some(self.lease(false)));
            let revision = self.store.set(Key::Worker(slot as u32), lease, revision).await?;
            self.slot = revision.map(|revision| (slot as u32, revision));
        }
        tracing::info!(slot = self.slot.map(|(slot, _)| slot), "joined");
        Ok(())
    }

    /// Returns false if the lease has been revoked.
    async fn renew(&mut self, is_leaving: bool) -> Result<bool, Failure> {
        let Some((slot, mut revision)) = self.slot else { return Ok(false) };
        let lease = self.lease(is_leaving);
        let value = stored::encode(&Some(&lease));
        let sent_at = loop {
            let sent_at = Instant::now();
            if let Some(renewed) =
                self.store.set(Key::Worker(slot), value.clone(), revision).await?
            {
                revision = renewed;
                break sent_at;
            }
            // Either it was revoked, or a renewal of ours took effect unanswered.
            let entry = self.store.get(Key::Worker(slot)).await?;
            match stored::decode::<Option<Lease>>(&entry.value) {
                Ok(Some(found)) if found.session == self.id && entry.revision <= revision => {
                    return Err(Failure("the lease's key was read too early".to_owned()));
                }
                Ok(Some(found)) if found.session == self.id => revision = entry.revision,
                _ => return Ok(false),
            }
        };
        self.slot = Some((slot, revision));
        self.shared.lock().lease_ends = Some(sent_at + self.duration);
        if self.renewed_at.elapsed() > self.duration / 2 {
            self.healthy_since = Instant::now();
        }
        self.renewed_at = Instant::now();

        // A zone is claimed only once the lease lists it, so whoever reads the claim can see if it holds.
        for (&zone, holding) in self.holdings().borrow_mut().iter_mut() {
            if matches!(holding, Holding::Wanted) && lease.zones.contains_key(&zone) {
                *holding = Holding::Claiming;
                _ = self.claims.send(Claim { zone, slot, lease_revision: revision });
            }
        }
        if !self.listed.iter().eq(lease.zones.keys()) {
            self.listed = lease.zones.into_keys().collect();
            self.store.ring_bell().await;
        }
        Ok(true)
    }

    async fn vacate(&self, slot: u32, revision: u64) -> Result<Option<u64>, Failure> {
        let answer =
            self.store.set(Key::Worker(slot), stored::encode(&None::<Lease>), revision).await;
        self.store.ring_bell().await;
        answer
    }

    async fn read_slots(&mut self) -> Result<(), Failure> {
        let mut wanted = 0..self.slots.len() + 1;
        while !wanted.is_empty() {
            let reads = wanted.clone().map(|slot| self.store.get(Key::Worker(slot as u32)));
            let entries = try_join_all(reads).await?;
            for (index, entry) in wanted.clone().zip(entries) {
                if entry.revision == self.slots.get(index).map_or(0, |slot| slot.revision) {
                    continue;
                }
                // A lease that cannot be read is left to expire like any other.
                let milliseconds = self.milliseconds();
                let lease = stored::decode(&entry.value).unwrap_or(Some(Lease {
                    milliseconds,
                    is_leaving: true,
                    ..Lease::default()
                }));
                let slot = Slot { revision: entry.revision, lease, seen_at: Instant::now() };
                match self.slots.get_mut(index) {
                    Some(known) => *known = slot,
                    None => self.slots.push(slot),
                }
            }
            wanted = wanted.end..self.slots.len() + 1;
        }
        Ok(())
    }

    /// A holder counts its lease from before it sent a renewal, and we count from after we saw it. The
    /// added eighth lets its last tick end, and allows for clocks that run at different speeds.
    fn expiry(&self, slot: &Slot) -> Option<Instant> {
        let lease = slot.lease.as_ref().filter(|lease| lease.session != self.id)?;
        let duration = Duration::from_millis(lease.milliseconds.into());
        Some(slot.seen_at.max(self.healthy_since) + duration + duration / BEATS_PER_LEASE)
    }

    async fn revoke_expired(&mut self) -> Result<(), Failure> {
        let is_expired = |slot| self.expiry(slot).is_some_and(|expiry| expiry <= Instant::now());
        let expired: Vec<_> = (0..).zip(&self.slots).filter(|(_, slot)| is_expired(slot)).collect();
        if expired.is_empty() {
            return Ok(());
        }
        let answers =
            join_all(expired.iter().map(|(index, slot)| self.vacate(*index, slot.revision)));
        for (answer, (slot, _)) in answers.await.into_iter().zip(expired) {
            if answer?.is_some() {
                tracing::warn!(slot, "revoked the lease of a silent worker");
            }
        }
        self.read_slots().await
    }

    /// Returns whether the lease has news for the others.
    fn follow_plan(&mut self) -> bool {
        let Some((ours, _)) = self.slot else { return false };
        let members: Vec<_> = (0..)
            .zip(&self.slots)
            .filter_map(|(slot, Slot { lease, seen_at, .. })| {
                let lease = lease.as_ref()?;
                let is_late =
                    seen_at.elapsed() > Duration::from_millis(lease.milliseconds.into()) / 2;
                Some(Member { slot, lease, takes_zones: !lease.is_leaving && !is_late })
            })
            .collect();
        let map = [self.layout.columns, self.layout.rows];
        let Steps { claims, has_new_offers } =
            self.planner.steps(&members, ours, map, Instant::now());
        for &zone in &claims {
            self.holdings().borrow_mut().entry(zone).or_insert(Holding::Wanted);
        }
        // It is asked again until it is done, since the tick may not have opened the zone yet.
        let offered = self.planner.offers().into_keys();
        self.shared.lock().notices.extend(offered.map(|zone| Notice::Release { zone }));
        has_new_offers || !claims.is_empty()
    }
}
