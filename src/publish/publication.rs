//! The spawn and forget lists of a batch, which wait in the publisher until the next one.

use std::fmt;

use super::{GatewayMask, Rebucket, RegionPublisher};
use crate::storage::Shrink;
use crate::{BatchReport, EntityId, Result, memory};

/// One entity, and the gateways to tell about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    /// The entity.
    pub id: EntityId,
    /// The gateways. It is never empty.
    pub gateways: GatewayMask,
}

/// An entity with messages of its own.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    pub(super) id: EntityId,
    pub(super) messages: Rebucket,
}

/// Neighbours in [`Publication::ids`] that share their messages, as a ship's passengers do.
#[derive(Clone, Copy)]
struct Run {
    messages: Rebucket,
    start: u32,
    end: u32,
}

/// What a batch means for the gateways. Send all spawns in order, then all forgets in order.
///
/// Each entity's net change is listed once: who held it before the batch, against who holds it after.
#[derive(Default)]
pub struct Publication {
    /// These and then the runs are both lists in one: spawns are read forwards, forgets backwards.
    pub(super) listings: Vec<Listing>,
    runs: Vec<Run>,
    ids: Vec<EntityId>,
    spawn_count: usize,
    forget_count: usize,
    pub(super) report: BatchReport,
}

impl Publication {
    /// By rising depth after the batch, so that a carrier arrives before its contents.
    #[inline]
    pub fn spawns(&self) -> impl Iterator<Item = Notice> {
        self.notices(|messages| messages.spawn)
    }

    /// By falling depth before the batch, so that contents leave before their carrier.
    #[inline]
    pub fn forgets(&self) -> impl Iterator<Item = Notice> {
        self.notices(|messages| messages.forget).rev()
    }

    /// The length of [`Self::spawns`].
    pub fn spawn_count(&self) -> usize {
        self.spawn_count
    }

    /// The length of [`Self::forgets`].
    pub fn forget_count(&self) -> usize {
        self.forget_count
    }

    /// The rows that were skipped.
    pub fn report(&self) -> BatchReport {
        self.report
    }

    /// Called before the index changes: a list cut short for lack of memory would lose messages.
    pub(super) fn reserve(
        &mut self,
        listings: usize,
        ids_in_runs: usize,
        runs: usize,
    ) -> Result<()> {
        memory::reserve_total(&mut self.listings, listings)?;
        memory::reserve_total(&mut self.ids, ids_in_runs)?;
        memory::reserve_total(&mut self.runs, runs)
    }

    pub(super) fn clear(&mut self) {
        self.listings.clear();
        self.runs.clear();
        self.ids.clear();
        (self.spawn_count, self.forget_count, self.report) = Default::default();
    }

    pub(super) fn shrink(&mut self) {
        self.listings.shrink();
        self.runs.shrink();
        self.ids.shrink();
    }

    /// Puts the ids that `append` adds last among the spawns, and first among the forgets.
    #[inline(always)]
    pub(super) fn push_run(&mut self, messages: Rebucket, append: impl FnOnce(&mut Vec<EntityId>)) {
        let start = self.ids.len() as u32;
        append(&mut self.ids);
        self.runs.push(Run { messages, start, end: self.ids.len() as u32 });
    }

    /// Works out the lengths of the two lists, once they are complete.
    pub(super) fn count(&mut self) {
        let alone = self.listings.iter().map(|listing| (listing.messages, 1));
        let shared = self.runs.iter().map(|run| (run.messages, (run.end - run.start) as usize));
        (self.spawn_count, self.forget_count) =
            alone.chain(shared).fold((0, 0), |(spawns, forgets), (messages, ids)| {
                let count_for = |gateways: GatewayMask| usize::from(!gateways.is_empty()) * ids;
                (spawns + count_for(messages.spawn), forgets + count_for(messages.forget))
            });
    }

    #[inline]
    fn notices(
        &self,
        side: impl Fn(Rebucket) -> GatewayMask + Copy,
    ) -> impl DoubleEndedIterator<Item = Notice> {
        let alone = self
            .listings
            .iter()
            .map(move |row| Notice { id: row.id, gateways: side(row.messages) });
        let shared = self.runs.iter().flat_map(move |&Run { messages, start, end }| {
            let gateways = side(messages);
            let end = if gateways.is_empty() { start } else { end };
            self.ids[start as usize..end as usize].iter().map(move |&id| Notice { id, gateways })
        });
        alone.filter(|notice| !notice.gateways.is_empty()).chain(shared)
    }
}

impl fmt::Debug for Publication {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Publication");
        fields.field("spawns", &self.spawns().collect::<Vec<_>>());
        fields.field("forgets", &self.forgets().collect::<Vec<_>>());
        fields.field("report", &self.report).finish()
    }
}

impl RegionPublisher {
    /// The result of the last batch that was not refused.
    pub fn publication(&self) -> &Publication {
        &self.publication
    }
}
