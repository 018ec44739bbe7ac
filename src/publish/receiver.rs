//! The worker's copy of what one gateway wants.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use crate::memory::{HashSet, OrderedSet, reserve_total};
use crate::mix::splitmix;
use crate::region::{InterestGrid, MortonSet, RegionKey};
use crate::storage::{Pace, Shrink, ShrinkPolicy, SpareCapacity};
use crate::{EntityId, Result};

/// The hash by which both ends check a set of regions: the XOR of each one's SplitMix64.
pub fn subscription_hash(regions: impl IntoIterator<Item = RegionKey>) -> u64 {
    regions.into_iter().fold(0, |hash, region| hash ^ splitmix(region.0))
}

/// One message of an update. All of an update's messages have the same `seq`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SubscribeMessage<'a> {
    /// The update's number.
    pub seq: u32,
    /// The update that a delta builds on.
    pub base_seq: u32,
    /// The gateway's grid. It is read as the wire carries it, rounded to `f32`.
    pub grid: InterestGrid,
    /// Whether the update starts from the empty set. Only its first message is asked.
    pub full: bool,
    /// Whether this is the update's last message.
    pub commit: bool,
    /// Regions to put in, after `remove`.
    pub add: &'a [RegionKey],
    /// Regions to take out.
    pub remove: &'a [RegionKey],
    /// The regions that the gateway's players look from. Only a commit's are kept.
    pub foci_regions: &'a [RegionKey],
    /// The entities that the gateway asks for by name. Only a commit's are kept.
    pub entities: &'a [EntityId],
    /// How many regions the set must have after the commit.
    pub set_count: u32,
    /// The [`subscription_hash`] that it must have then.
    pub set_hash: u64,
}

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Applied {
    /// It is part of an open update, or a harmless resend.
    Accepted,
    /// It ended an update. Pass the receiver to the publisher now.
    Committed,
    /// The set is back at the last commit. The gateway should send a full update.
    Rejected(Rejection),
}

/// Why a message was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// The gateway uses another grid.
    Grid = 1,
    /// A delta does not build on the last commit.
    Base,
    /// The set does not have the stated count and hash.
    Checksum,
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Grid => "the message's grid does not match the receiver's",
            Self::Base => "the delta's base is not the last committed update",
            Self::Checksum => "the set does not have the count and hash that the message states",
        })
    }
}

/// What a publisher reads from a receiver without being told of a commit.
#[derive(Debug, Default)]
pub(super) struct Interest {
    pub(super) foci: MortonSet,
    pub(super) entities: HashSet<EntityId>,
}

pub(super) type SharedInterest = Arc<RwLock<Interest>>;

/// A set of regions that can go back to its last commit, at a cost in line with the changes.
#[derive(Debug, Default)]
struct StagedSet {
    regions: SpareCapacity<OrderedSet<RegionKey>>,
    hash: u64,
    /// The net difference from the last commit.
    added: SpareCapacity<OrderedSet<RegionKey>>,
    removed: SpareCapacity<OrderedSet<RegionKey>>,
}

impl StagedSet {
    fn insert(&mut self, region: RegionKey) {
        if self.regions.insert(region) {
            self.hash ^= subscription_hash([region]);
            if !self.removed.swap_remove(&region) {
                self.added.insert(region);
            }
        }
    }

    fn remove(&mut self, region: RegionKey) {
        if self.regions.swap_remove(&region) {
            self.hash ^= subscription_hash([region]);
            if !self.added.swap_remove(&region) {
                self.removed.insert(region);
            }
        }
    }

    fn remove_all(&mut self) {
        while let Some(&region) = self.regions.last() {
            self.remove(region);
        }
    }

    fn roll_back(&mut self) {
        while let Some(&region) = self.added.last() {
            self.remove(region);
        }
        while let Some(&region) = self.removed.last() {
            self.insert(region);
        }
    }

    fn is_described_by(&self, message: &SubscribeMessage<'_>) -> bool {
        self.regions.len() == message.set_count as usize && self.hash == message.set_hash
    }
}

/// Follows one gateway's snapshots and deltas, and checks each against its count and hash.
///
/// While an update is open, the set shows the changes so far.
#[derive(Debug, Default)]
pub struct RegionSubscriptionReceiver {
    grid: InterestGrid,
    seq: u32,
    open_seq: Option<u32>,
    /// Rises by 1 when `added` and `removed` lead from the last committed set to this one.
    version: u64,
    set: StagedSet,
    added: Vec<RegionKey>,
    removed: Vec<RegionKey>,
    foci_regions: Vec<RegionKey>,
    entities: Vec<EntityId>,
    interest: SharedInterest,
    shrink_policy: ShrinkPolicy,
}

impl RegionSubscriptionReceiver {
    /// An empty receiver, which adopts the first valid grid that it is sent.
    pub fn new() -> Self {
        Self::default()
    }

    /// The grid that messages must match. One that is not valid matches all.
    pub fn grid(&self) -> InterestGrid {
        self.grid
    }

    /// Sets the grid that messages must match.
    pub fn set_grid(&mut self, grid: InterestGrid) {
        self.grid = grid;
    }

    /// The number of the last committed update.
    pub fn seq(&self) -> u32 {
        self.seq
    }

    /// Whether an update is open.
    pub fn is_staging(&self) -> bool {
        self.open_seq.is_some()
    }

    /// The [`subscription_hash`] of the set.
    pub fn hash(&self) -> u64 {
        self.set.hash
    }

    /// Whether the set has this region.
    pub fn contains(&self, region: RegionKey) -> bool {
        self.set.regions.contains(&region)
    }

    /// The set.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = RegionKey> + Clone {
        self.set.regions.iter().copied()
    }

    /// The regions that the last commit added, net.
    pub fn added(&self) -> &[RegionKey] {
        &self.added
    }

    /// The regions that the last commit removed, net.
    pub fn removed(&self) -> &[RegionKey] {
        &self.removed
    }

    /// The focus regions of the last commit, in its order.
    pub fn foci_regions(&self) -> &[RegionKey] {
        &self.foci_regions
    }

    /// The named entities of the last commit, in its order.
    pub fn entities(&self) -> &[EntityId] {
        &self.entities
    }

    /// Takes in one message. A rejection is an answer; the only error is a lack of memory.
    pub fn apply(&mut self, message: &SubscribeMessage<'_>) -> Result<Applied> {
        let lists = message.add.len()
            + message.remove.len()
            + message.foci_regions.len()
            + message.entities.len();
        let used = self.set.regions.len() + self.set.removed.len() + lists;
        self.shrink_policy.rise_to(used);
        self.reserve_for(message)?;
        let applied = self.stage(message).unwrap_or_else(|rejection| {
            self.abandon();
            Applied::Rejected(rejection)
        });
        if !self.is_staging() && self.shrink_policy.is_due(used, Pace::Tick) {
            self.shrink();
            self.shrink_policy.release_pages();
        }
        Ok(applied)
    }

    /// Empties the set and the lists, closes any update and sets `seq` to 0. The grid stays.
    pub fn reset(&mut self) {
        let StagedSet { regions, hash, added, removed } = &mut self.set;
        [regions, added, removed].into_iter().for_each(|set| set.clear());
        *hash = 0;
        self.commit(&SubscribeMessage::default());
        // The lists do not say what was dropped.
        self.version += 1;
    }

    pub(super) fn interest(&self) -> &SharedInterest {
        &self.interest
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    /// The set without any open update.
    pub(super) fn committed(&self) -> impl Iterator<Item = RegionKey> {
        let StagedSet { regions, added, removed, .. } = &self.set;
        regions.iter().filter(|&region| !added.contains(region)).chain(removed.iter()).copied()
    }

    pub(super) fn has_committed(&self, region: RegionKey) -> bool {
        let StagedSet { regions, added, removed, .. } = &self.set;
        (regions.contains(&region) && !added.contains(&region)) || removed.contains(&region)
    }

    fn stage(&mut self, message: &SubscribeMessage<'_>) -> Result<Applied, Rejection> {
        let grid = message.grid.rounded_to_f32();
        if !self.grid.is_valid() {
            self.grid = if grid.is_valid() { grid } else { self.grid };
        } else if !self.grid.matches(&grid, InterestGrid::DEFAULT_TOLERANCE) {
            return Err(Rejection::Grid);
        }

        let is_resend = self.open_seq.is_none() && self.seq != 0 && message.seq == self.seq;
        if is_resend {
            return self
                .set
                .is_described_by(message)
                .then_some(Applied::Accepted)
                .ok_or(Rejection::Checksum);
        }

        if self.open_seq != Some(message.seq) {
            self.abandon();
            if message.full {
                self.set.remove_all();
            } else if message.base_seq != self.seq {
                return Err(Rejection::Base);
            }
            self.open_seq = Some(message.seq);
        }
        message.remove.iter().for_each(|&region| self.set.remove(region));
        message.add.iter().for_each(|&region| self.set.insert(region));

        if !message.commit {
            return Ok(Applied::Accepted);
        }
        if !self.set.is_described_by(message) {
            return Err(Rejection::Checksum);
        }
        self.commit(message);
        Ok(Applied::Committed)
    }

    #[cold]
    fn shrink(&mut self) {
        let StagedSet { regions, added, removed, .. } = &mut self.set;
        [regions, added, removed].into_iter().for_each(SpareCapacity::shrink);
        [&mut self.added, &mut self.removed, &mut self.foci_regions]
            .into_iter()
            .for_each(Vec::shrink);
        self.entities.shrink();
        let mut interest = self.interest.write().unwrap_or_else(PoisonError::into_inner);
        interest.foci.shrink();
        interest.entities.shrink();
    }

    fn abandon(&mut self) {
        self.set.roll_back();
        self.open_seq = None;
    }

    fn commit(&mut self, message: &SubscribeMessage<'_>) {
        (self.seq, self.open_seq) = (message.seq, None);
        self.version += 1;
        for (list, staged) in
            [(&mut self.added, &mut self.set.added), (&mut self.removed, &mut self.set.removed)]
        {
            list.clear();
            list.extend(staged.drain(..));
        }
        message.entities.clone_into(&mut self.entities);

        let mut interest = self.interest.write().unwrap_or_else(PoisonError::into_inner);
        if self.foci_regions != message.foci_regions {
            message.foci_regions.clone_into(&mut self.foci_regions);
            interest.foci.assign(message.foci_regions);
        }
        interest.entities.clear();
        message.entities.iter().for_each(|&id| _ = interest.entities.insert(id));
    }

    /// Makes room for the most that a message can add to each list, with a roll-back counted in.
    fn reserve_for(&mut self, message: &SubscribeMessage<'_>) -> Result<()> {
        let StagedSet { regions, added, removed, .. } = &mut self.set;
        let most_removed =
            if message.full { regions.len() } else { regions.len().min(message.remove.len()) };
        regions.reserve(message.add.len() + removed.len())?;
        added.reserve(message.add.len())?;
        removed.reserve(most_removed)?;
        reserve_total(&mut self.added, added.len() + message.add.len())?;
        reserve_total(&mut self.removed, removed.len() + most_removed.max(message.remove.len()))?;
        reserve_total(&mut self.foci_regions, message.foci_regions.len())?;
        reserve_total(&mut self.entities, message.entities.len())?;

        let mut interest = self.interest.write().unwrap_or_else(PoisonError::into_inner);
        interest.foci.reserve(message.foci_regions.len())?;
        let more_entities = message.entities.len().saturating_sub(interest.entities.len());
        Ok(interest.entities.try_reserve(more_entities)?)
    }
}
