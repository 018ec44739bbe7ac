//! Which spawner is next.

use super::PREFETCH_ROWS;
use super::due_heap::DueHeap;
use super::spawner::Record;
use super::wake_tree::WakeTree;
use crate::Result;

/// A slot with timers is in one of two places: it waits unordered, or it was found due and is
/// ordered. Only what is due is ever ordered.
#[derive(Debug)]
pub(super) struct Agenda {
    waiting: WakeTree,
    due: DueHeap,
}

impl Agenda {
    pub(super) fn new() -> Self {
        Self { waiting: WakeTree::new(), due: DueHeap::default() }
    }

    /// Makes room for `slots` slots. Nothing else here allocates.
    pub(super) fn make_room(&mut self, slots: usize) -> Result<()> {
        self.waiting.make_room(slots)?;
        self.due.make_room(slots)
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        self.waiting.prefetch(slot);
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, wake: i64) {
        self.due.remove(slot);
        self.waiting.set(slot, wake);
    }

    #[inline]
    pub(super) fn has_due(&self, clock: i64) -> bool {
        self.waiting.earliest() <= clock || !self.due.is_empty()
    }

    /// Takes out the due slot with the lowest wake, and among those the lowest id.
    #[inline]
    pub(super) fn pop(&mut self, clock: i64, records: &[Record]) -> Option<usize> {
        let horizon = self.due.earliest().unwrap_or(clock);
        if self.waiting.earliest() <= horizon {
            self.order_due(horizon, records);
        }
        self.due.pop()
    }

    fn order_due(&mut self, horizon: i64, records: &[Record]) {
        for slots in self.waiting.take_due(horizon).chunks(PREFETCH_ROWS) {
            for &slot in slots {
                records[slot as usize].prefetch();
                self.due.prefetch(slot as usize);
            }
            for &slot in slots {
                let record = &records[slot as usize];
                self.due.push(slot as usize, record.wake(), record.id());
            }
        }
    }
}
