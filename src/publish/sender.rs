//! The gateway's end of a subscription.

use std::mem;

use super::{SubscribeMessage, subscription_hash};
use crate::memory::{self, OrderedSet, reserve_total};
use crate::region::{InterestGrid, RegionKey};
use crate::storage::{Pace, Shrink, ShrinkPolicy};
use crate::system::with_default_floats;
use crate::{EntityId, Error, Result};

/// Turns what a gateway wants from one worker into the snapshots and deltas that a
/// [`RegionSubscriptionReceiver`](super::RegionSubscriptionReceiver) follows.
///
/// It assumes that each message arrives. If one does not, the receiver rejects a later one:
/// pass that news to [`Self::handle_rejection`], and the next update repairs the set.
///
/// ```
/// use nearcast::publish::{Applied, RegionSubscriptionReceiver, RegionSubscriptionSender};
/// use nearcast::region::{InterestGrid, RegionKey};
///
/// let mut sender = RegionSubscriptionSender::new(InterestGrid::new(64.0, true), 0)?;
/// let mut receiver = RegionSubscriptionReceiver::new();
/// sender.update(&[RegionKey(1), RegionKey(2)], &[], &[])?;
/// for message in sender.messages() {
///     assert_eq!(receiver.apply(&message)?, Applied::Committed);
/// }
/// assert!(receiver.contains(RegionKey(2)));
/// # Ok::<(), nearcast::Error>(())
/// ```
#[derive(Debug)]
pub struct RegionSubscriptionSender {
    regions_per_message: usize,
    /// What all messages of the last update share.
    header: SubscribeMessage<'static>,
    message_count: usize,
    last_snapshot_seq: u32,
    owed: Owed,
    regions: OrderedSet<RegionKey>,
    next_regions: OrderedSet<RegionKey>,
    added: Vec<RegionKey>,
    removed: Vec<RegionKey>,
    foci_regions: Vec<RegionKey>,
    entities: Vec<EntityId>,
    shrink_policy: ShrinkPolicy,
}

/// The least that the next update must send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Owed {
    Nothing,
    Delta,
    Snapshot,
}

impl RegionSubscriptionSender {
    /// A sender whose first update is a snapshot. The grid must be valid when rounded to `f32`.
    ///
    /// An update is split so that no message adds and removes more than `max_regions_per_message`
    /// regions in all; 0 means no limit. Foci and named entities go whole in its last message.
    pub fn new(grid: InterestGrid, max_regions_per_message: usize) -> Result<Self> {
        let grid = grid.rounded_to_f32();
        with_default_floats(|| grid.check())?;
        Ok(Self {
            regions_per_message: match max_regions_per_message {
                0 => usize::MAX,
                limit => limit,
            },
            header: SubscribeMessage { grid, ..SubscribeMessage::default() },
            message_count: 0,
            last_snapshot_seq: 0,
            owed: Owed::Snapshot,
            regions: OrderedSet::default(),
            next_regions: OrderedSet::default(),
            added: Vec::new(),
            removed: Vec::new(),
            foci_regions: Vec::new(),
            entities: Vec::new(),
            shrink_policy: ShrinkPolicy::default(),
        })
    }

    /// States all that the gateway wants now, and returns how many [`Self::messages`] say so.
    ///
    /// `regions` may be in any order and have repeats, so append each player's disc to one list.
    /// If nothing has changed, there is no message.
    pub fn update(
        &mut self,
        regions: &[RegionKey],
        foci_regions: &[RegionKey],
        entities: &[EntityId],
    ) -> Result<usize> {
        let reserved = self.collect_and_reserve(regions, foci_regions, entities);
        let used =
            self.regions.len() + self.next_regions.len() + foci_regions.len() + entities.len();
        self.shrink_policy.rise_to(used);
        reserved?;
        self.compose(foci_regions, entities);
        if self.shrink_policy.is_due(used, Pace::Tick) {
            self.next_regions = OrderedSet::default();
            self.regions.shrink();
            [&mut self.added, &mut self.removed, &mut self.foci_regions]
                .into_iter()
                .for_each(Vec::shrink);
            self.entities.shrink();
            self.shrink_policy.release_pages();
        }
        Ok(self.message_count)
    }

    /// The messages of the last call to [`Self::update`]. Send them in order.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = SubscribeMessage<'_>> + Clone {
        (0..self.message_count).map(|index| self.message(index))
    }

    /// Makes the next update send a message even if nothing has changed.
    ///
    /// Call it now and then over a link that may lose messages: only a later one shows the loss.
    pub fn request_heartbeat(&mut self) {
        self.owed = self.owed.max(Owed::Delta);
    }

    /// Makes the next update a snapshot, as a new connection or a new receiver needs.
    pub fn request_snapshot(&mut self) {
        self.owed = Owed::Snapshot;
    }

    /// Takes the news that the receiver rejected a message of update `seq`, and requests a snapshot.
    ///
    /// Updates older than the last snapshot are ignored. So one loss costs one snapshot, however
    /// many deltas were on their way behind it.
    pub fn handle_rejection(&mut self, seq: u32) {
        let age = |seq: u32| self.header.seq.wrapping_sub(seq);
        if age(seq) <= age(self.last_snapshot_seq) {
            self.request_snapshot();
        }
    }

    /// [`Self::messages`] by position, in constant time.
    pub(crate) fn message_at(&self, index: usize) -> Option<SubscribeMessage<'_>> {
        (index < self.message_count).then(|| self.message(index))
    }

    /// Makes the collected regions the present ones, and works out the messages that say so.
    fn compose(&mut self, foci_regions: &[RegionKey], entities: &[EntityId]) {
        let full = self.owed == Owed::Snapshot;
        if full {
            self.regions.clear();
        }
        self.added.clear();
        self.added.extend(self.next_regions.difference(&self.regions));
        self.removed.clear();
        self.removed.extend(self.regions.difference(&self.next_regions));
        mem::swap(&mut self.regions, &mut self.next_regions);

        let changes = self.added.len() + self.removed.len();
        let has_news =
            changes > 0 || self.foci_regions != foci_regions || self.entities != entities;
        if mem::replace(&mut self.owed, Owed::Nothing) == Owed::Nothing && !has_news {
            self.message_count = 0;
            return;
        }
        foci_regions.clone_into(&mut self.foci_regions);
        entities.clone_into(&mut self.entities);
        self.header = SubscribeMessage {
            // To a receiver, 0 means that it has had no update.
            seq: self.header.seq.wrapping_add(1).max(1),
            base_seq: self.header.seq,
            full,
            set_count: self.regions.len() as u32,
            set_hash: subscription_hash(self.regions.iter().copied()),
            ..self.header
        };
        if full {
            self.last_snapshot_seq = self.header.seq;
        }
        self.message_count = changes.div_ceil(self.regions_per_message).max(1);
    }

    /// Messages are cut from one run of changes: the removals, then the additions.
    fn message(&self, index: usize) -> SubscribeMessage<'_> {
        let start = index * self.regions_per_message;
        let end = start.saturating_add(self.regions_per_message);
        let share_of = |list: &[RegionKey], first: usize| {
            let clamp = |position: usize| position.saturating_sub(first).min(list.len());
            clamp(start)..clamp(end)
        };
        let commit = index + 1 == self.message_count;
        SubscribeMessage {
            commit,
            remove: &self.removed[share_of(&self.removed, 0)],
            add: &self.added[share_of(&self.added, self.removed.len())],
            foci_regions: if commit { &self.foci_regions } else { &[] },
            entities: if commit { &self.entities } else { &[] },
            ..self.header
        }
    }

    /// Does all that can fail, and touches nothing that a caller can see.
    fn collect_and_reserve(
        &mut self,
        regions: &[RegionKey],
        foci_regions: &[RegionKey],
        entities: &[EntityId],
    ) -> Result<()> {
        memory::check_rows("regions", regions.len())?;
        memory::check_rows("foci_regions", foci_regions.len())?;
        memory::check_rows("entities", entities.len())?;
        self.next_regions.clear();
        for &region in regions {
            self.next_regions.try_reserve(1).map_err(|_| Error::out_of_memory())?;
            self.next_regions.insert(region);
        }
        reserve_total(&mut self.added, self.next_regions.len())?;
        reserve_total(&mut self.removed, self.regions.len())?;
        reserve_total(&mut self.foci_regions, foci_regions.len())?;
        reserve_total(&mut self.entities, entities.len())
    }
}
