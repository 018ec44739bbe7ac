//! The entities that one observer may hear of in more than one way, each listed once.

use crate::mix::GOLDEN_GAMMA;
use crate::storage::{NONE, Slot};
use crate::world::rules::History;
use crate::{Result, memory};

const SMALLEST_TABLE: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub(super) slot: Slot,
    /// What its marks and a tie do not say.
    pub(super) history: History,
}

/// A general hash map would cost as much to clear after one huge observer as it did to fill.
#[derive(Debug, Default)]
pub(super) struct Docket {
    cases: Vec<Case>,
    /// Open addressing: a slot and its index in `cases`, or `NONE`. Empty until the first [`Self::note`].
    table: Vec<(Slot, u32)>,
}

impl Docket {
    pub(super) fn clear(&mut self) {
        self.cases.clear();
        self.table.clear();
    }

    pub(super) fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Finds or adds a case that may turn up again.
    #[inline(always)]
    pub(super) fn note(&mut self, slot: Slot) -> Result<&mut Case> {
        if 4 * self.cases.len() >= self.table.len() {
            self.grow()?;
        }
        let place = self.place_of(slot);
        if self.table[place].0 == NONE {
            self.table[place] = (slot, self.cases.len() as u32);
            memory::push(&mut self.cases, Case { slot, history: History::default() })?;
        }
        Ok(&mut self.cases[self.table[place].1 as usize])
    }

    /// Whether an entity was noted as held.
    pub(super) fn was_held(&self, slot: Slot) -> bool {
        self.index_of(slot).is_some_and(|index| self.cases[index].history.held)
    }

    #[inline]
    fn index_of(&self, slot: Slot) -> Option<usize> {
        if self.table.is_empty() {
            return None;
        }
        let (found, index) = self.table[self.place_of(slot)];
        (found == slot).then_some(index as usize)
    }

    /// Where the slot is, or else would go.
    #[inline]
    fn place_of(&self, slot: Slot) -> usize {
        let mut place = (u64::from(slot).wrapping_mul(GOLDEN_GAMMA)
            >> (64 - self.table.len().trailing_zeros())) as usize;
        while self.table[place].0 != slot && self.table[place].0 != NONE {
            place = (place + 1) & (self.table.len() - 1);
        }
        place
    }

    fn grow(&mut self) -> Result<()> {
        let len = (4 * self.table.len()).max(SMALLEST_TABLE);
        self.table.clear();
        memory::grow_to(&mut self.table, len, (NONE, NONE))?;
        for (index, case) in self.cases.iter().enumerate() {
            let place = self.place_of(case.slot);
            self.table[place] = (case.slot, index as u32);
        }
        Ok(())
    }
}
