//! Which spawner is next.

use super::due_list::{DueList, Entry};
use super::spawner::Record;
use super::wake_tree::WakeTree;
use crate::Result;

/// A slot with timers is in one of two places: it waits unordered, or it was found due and is
/// ordered. Only what is due is ever ordered.
#[derive(Debug)]
pub(super) struct Agenda {
    waiting: WakeTree,
    due: DueList,
}

impl Agenda {
    pub(super) fn new() -> Self {
        Self { waiting: WakeTree::new(), due: DueList::default() }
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
    pub(super) fn pop(&mut self, clock: i64, budget: u32, records: &[Record]) -> Option<usize> {
        let horizon = self.due.earliest().unwrap_or(clock);
        if self.waiting.earliest() <= horizon {
            self.order_due(horizon, budget, records);
        }
        self.due.pop()
    }

    /// Like [`Self::set`], for the slot that was just popped.
    #[inline]
    pub(super) fn put_back(&mut self, slot: usize, wake: i64) {
        self.waiting.set(slot, wake);
    }

    fn order_due(&mut self, horizon: i64, budget: u32, records: &[Record]) {
        let slots = self.waiting.take_due(horizon, |slot| records[slot].prefetch());
        let entries = slots.iter().map(|&slot| {
            let record = &records[slot as usize];
            Entry { wake: record.wake(), id: record.id(), slot }
        });
        self.due.extend(entries, budget as usize);
    }
}
