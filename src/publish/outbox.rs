//! The spawn and forget lists of a batch, which wait in the publisher until the next one.

use super::{GatewayMask, Rebucket, RegionPublisher};
use crate::{BatchReport, EntityId, Result, memory};

/// One entity, and the gateways to tell about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Notice {
    /// The entity.
    pub id: EntityId,
    /// The gateways. It is never empty.
    pub gateways: GatewayMask,
}

/// What a batch means for the gateways. Send all spawns in order, then all forgets in order.
///
/// Each entity's net change is listed once: who held it before the batch, against who holds it after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Publication<'a> {
    /// By rising depth after the batch, so that a carrier arrives before its contents.
    pub spawns: &'a [Notice],
    /// By falling depth before the batch, so that contents leave before their carrier.
    pub forgets: &'a [Notice],
    /// The rows that were skipped.
    pub report: BatchReport,
}

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) spawns: Vec<Notice>,
    pub(super) forgets: Vec<Notice>,
    pub(super) report: BatchReport,
}

impl Outbox {
    /// Called before the index changes: a list cut short for lack of memory would lose messages.
    pub(super) fn reserve(&mut self, entities: usize) -> Result<()> {
        memory::reserve_total(&mut self.spawns, entities)?;
        memory::reserve_total(&mut self.forgets, entities)
    }

    pub(super) fn clear(&mut self) {
        self.spawns.clear();
        self.forgets.clear();
        self.report = BatchReport::default();
    }

    #[inline]
    pub(super) fn push(&mut self, id: EntityId, Rebucket { spawn, forget }: Rebucket) {
        for (list, gateways) in [(&mut self.spawns, spawn), (&mut self.forgets, forget)] {
            if !gateways.is_empty() {
                list.push(Notice { id, gateways });
            }
        }
    }
}

impl RegionPublisher {
    /// The result of the last batch that was not refused.
    pub fn publication(&self) -> Publication<'_> {
        let Outbox { spawns, forgets, report } = &self.outbox;
        Publication { spawns, forgets, report: *report }
    }
}
