//! The spawn and forget lists of a batch, which wait in the publisher until the next one.

use std::fmt;

use super::{GatewayMask, Rebucket, RegionPublisher};
use crate::{BatchReport, EntityId, Result, memory};

/// One entity, and the gateways to tell about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    /// The entity.
    pub id: EntityId,
    /// The gateways. It is never empty.
    pub gateways: GatewayMask,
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
    /// Both lists in one: spawns are read from its start, and forgets from its end.
    ids: Vec<EntityId>,
    runs: Vec<Run>,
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
    pub(super) fn reserve(&mut self, pushes: usize) -> Result<()> {
        memory::reserve_total(&mut self.ids, pushes)?;
        memory::reserve_total(&mut self.runs, pushes)
    }

    pub(super) fn clear(&mut self) {
        self.ids.clear();
        self.runs.clear();
        (self.spawn_count, self.forget_count, self.report) = Default::default();
    }

    /// Puts the ids last among the spawns, and first among the forgets.
    #[inline]
    pub(super) fn push(&mut self, messages: Rebucket, ids: impl IntoIterator<Item = EntityId>) {
        let start = self.ids.len();
        ids.into_iter().for_each(|id| self.ids.push(id));
        self.runs.push(Run { messages, start: start as u32, end: self.ids.len() as u32 });
        let count_for =
            |gateways: GatewayMask| usize::from(!gateways.is_empty()) * (self.ids.len() - start);
        self.spawn_count += count_for(messages.spawn);
        self.forget_count += count_for(messages.forget);
    }

    #[inline]
    fn notices(
        &self,
        side: impl Fn(Rebucket) -> GatewayMask,
    ) -> impl DoubleEndedIterator<Item = Notice> {
        self.runs.iter().flat_map(move |&Run { messages, start, end }| {
            let gateways = side(messages);
            let end = if gateways.is_empty() { start } else { end };
            self.ids[start as usize..end as usize].iter().map(move |&id| Notice { id, gateways })
        })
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
