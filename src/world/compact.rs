//! Gives memory back after a spike, by moving what is left into containers that just fit it.
//!
//! Everything is numbered afresh. The new scene is built beside the old one, so running out of
//! memory only means that the old one stays.

use super::entities::Role;
use super::grid::Seat;
use super::rows::Rows;
use super::scene::Scene;
use super::ties::{TieList, Ties};
use crate::forest::Forest;
use crate::storage::NONE;
use crate::{Result, memory};

/// New numbers, with no gaps, for the items of one kind that are in use.
pub(super) struct Renumbering {
    new: Vec<u32>,
    /// The old numbers, by new number.
    pub(super) old: Vec<u32>,
}

impl Renumbering {
    /// `in_use` are old numbers below `end`, in their new order.
    pub(super) fn of(end: usize, in_use: impl Iterator<Item = u32>) -> Result<Self> {
        let (mut new, mut old) = (Vec::new(), Vec::new());
        memory::grow_to(&mut new, end, NONE)?;
        for number in in_use {
            new[number as usize] = old.len() as u32;
            memory::push(&mut old, number)?;
        }
        Ok(Self { new, old })
    }

    pub(super) fn get(&self, old: u32) -> u32 {
        self.new[old as usize]
    }
}

pub(super) struct Plan {
    pub(super) slots: Renumbering,
    pub(super) observers: Renumbering,
    pub(super) cells: Renumbering,
    pub(super) blocks: Renumbering,
}

impl Plan {
    pub(super) fn seat(&self, old: Seat) -> Seat {
        if old == Seat::NONE { old } else { old.in_block(self.blocks.get(old.block())) }
    }
}

impl Scene {
    /// Roughly the bytes that a compact scene would take.
    pub(super) fn footprint(&self) -> usize {
        128 * self.entities.len()
            + 512 * self.observers.len()
            + 64 * self.ties.len()
            + self.grid.footprint()
    }

    /// Only for the end of a tick, when nothing is pending or nominated.
    pub(super) fn compact(&mut self) -> Result<Plan> {
        let is_alive = |&slot: &u32| self.entities[slot].role != Role::Removed;
        let observers = self.observers.iter().map(|(number, _)| number);
        let (cells, blocks) = self.grid.renumber()?;
        let plan = Plan {
            slots: Renumbering::of(
                self.entities.slot_count(),
                self.entities.slots().filter(is_alive),
            )?,
            observers: Renumbering::of(self.observers.numbers().len(), observers)?,
            cells,
            blocks,
        };
        let mut entities = self.entities.compacted(&plan)?;
        let (mut ties, mut forest) = (Ties::default(), Forest::default());
        forest.reserve_slots(plan.slots.old.len())?;
        for slot in entities.slots() {
            forest.push_slot();
            let old_list = std::mem::replace(&mut entities[slot].ties, TieList::EMPTY);
            for (observer, old_tie) in self.ties.of_entity(old_list) {
                ties.reserve()?;
                ties.edit(observer, slot, &mut entities[slot].ties, |tie| *tie = old_tie);
            }
        }
        for (slot, &old) in (0..).zip(&plan.slots.old) {
            if let Some(carrier) = self.forest.carrier(old) {
                forest.reserve_links(1)?;
                forest.link(slot, plan.slots.get(carrier), ());
            }
        }
        let mut grid = self.grid.compacted(&plan)?;
        let observers = self
            .observers
            .compacted(&plan, |outlook| grid.copy_outlook(&self.grid, outlook, &plan))?;
        grid.settle(entities.len())?;

        *self = Self { entities, forest, observers, ties, grid, rows: Rows::default(), ..*self };
        Ok(plan)
    }
}
