//! Links to carriers that have not arrived.

use crate::storage::{FlatMap, List, Lists, Row, Sentinel};
use crate::{EntityId, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Queue {
    /// In the order in which they linked.
    riders: List,
    len: u32,
}

impl Sentinel for Queue {
    const UNUSED: Self = Self { riders: List::EMPTY, len: 0 };
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Link {
    carrier: EntityId,
    row: Row,
}

impl Sentinel for Link {
    const UNUSED: Self = Self { carrier: EntityId::NONE, row: 0 };
}

#[derive(Default)]
pub(super) struct PendingLinks {
    /// By the id of the absent carrier.
    queues: FlatMap<Queue>,
    /// By the id of the item that waits.
    links: FlatMap<Link>,
    rows: Lists<EntityId>,
}

impl PendingLinks {
    pub(super) fn is_empty(&self) -> bool {
        self.links.len() == 0
    }

    pub(super) fn reserve_one(&mut self) -> Result<()> {
        self.queues.reserve(1)?;
        self.links.reserve(1)?;
        self.rows.reserve(1, 1)
    }

    /// Makes sure that [`Self::reserve_one`] cannot fail for the next `count` links.
    pub(super) fn set_aside(&mut self, count: usize) -> Result<()> {
        self.queues.set_aside(count)?;
        self.links.set_aside(count)?;
        self.rows.reserve(count, count)
    }

    pub(super) fn clear(&mut self) {
        self.queues.clear();
        self.links.clear();
        self.rows.clear();
    }

    /// The absent carrier that an item waits for.
    #[inline(always)]
    pub(super) fn carrier_of(&self, id: EntityId) -> Option<EntityId> {
        self.links.get(id.0).map(|link| link.carrier)
    }

    #[inline(always)]
    pub(super) fn count_waiting_for(&self, carrier: EntityId) -> usize {
        self.queue(carrier).len as usize
    }

    pub(super) fn waiting_for(&self, carrier: EntityId) -> impl Iterator<Item = EntityId> {
        self.rows.iter(self.queue(carrier).riders).map(|(&id, _)| id)
    }

    /// The carriers waited for, in an order that must not reach a result.
    pub(super) fn carriers(&self) -> impl Iterator<Item = EntityId> {
        self.queues.iter().map(|(carrier, _)| EntityId(carrier))
    }

    pub(super) fn link(&mut self, id: EntityId, carrier: EntityId) {
        let Queue { mut riders, len } = self.queue(carrier);
        let row = self.rows.push(&mut riders, id, false);
        self.queues.set(carrier.0, Queue { riders, len: len + 1 });
        self.links.set(id.0, Link { carrier, row });
    }

    /// Drops an item's pending link, if it has one.
    #[inline(always)]
    pub(super) fn unlink(&mut self, id: EntityId) {
        if let Some(link) = self.links.get(id.0) {
            self.drop_link(id, link);
        }
    }

    fn drop_link(&mut self, id: EntityId, Link { carrier, row }: Link) {
        let Queue { mut riders, len } = self.queue(carrier);
        self.rows.remove(&mut riders, row);
        self.queues.set(carrier.0, Queue { riders, len: len - 1 });
        self.links.remove(id.0);
    }

    #[inline(always)]
    fn queue(&self, carrier: EntityId) -> Queue {
        self.queues.get(carrier.0).unwrap_or(Queue::UNUSED)
    }
}
