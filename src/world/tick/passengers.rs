//! Decides passengers, once their roots are decided. A change goes down a unit only as far as it
//! alters an answer.

use super::decisions::Decisions;
use crate::storage::{Rehash, Slot, SlotTable};
use crate::world::pairs::PairState;
use crate::world::rules;
use crate::world::scene::Viewer;
use crate::{Result, memory};

/// The bit of an entry of [`Walker::decided`] that says that it is in.
const IS_IN: u32 = 1 << 31;

type Table = SlotTable<PairState>;

#[derive(Debug, Default)]
pub(super) struct Walker {
    /// Carriers that enter or leave, each with which it is, whose riders are yet to be decided.
    stack: Vec<(Slot, bool)>,
    /// What this review has decided. It is kept only if some passenger is a candidate.
    decided: SlotTable<()>,
    keeps_decided: bool,
    scratch: Rehash<()>,
}

impl Walker {
    #[inline(always)]
    pub(super) fn evaluate(
        &mut self,
        viewer: &Viewer<'_>,
        table: &Table,
        decisions: &mut Decisions,
    ) -> Result<()> {
        let entities = &viewer.scene.store.entities;
        let entering = decisions.enters.roots.iter().map(|listed| listed.slot());
        memory::extend(
            &mut self.stack,
            entering.filter(|&slot| entities.carries(slot)).map(|slot| (slot, true)),
        )?;
        memory::extend(
            &mut self.stack,
            decisions.leaving_carriers.iter().map(|&slot| (slot, false)),
        )?;
        if self.stack.is_empty() && decisions.passengers.is_empty() {
            return Ok(());
        }
        self.evaluate_units(viewer, table, decisions)
    }

    #[inline(never)]
    fn evaluate_units(
        &mut self,
        viewer: &Viewer<'_>,
        table: &Table,
        decisions: &mut Decisions,
    ) -> Result<()> {
        self.keeps_decided = !decisions.passengers.is_empty();
        self.decided.clear();
        self.stack.sort_unstable();
        self.stack.dedup();
        for index in 0..self.stack.len() {
            self.note(self.stack[index].0, self.stack[index].1)?;
        }
        self.walk(viewer, table, decisions)?;

        // Those that leave a unit that waits do so for their own reasons.
        let entered = decisions.enters.passengers.len();
        memory::extend(
            &mut self.stack,
            decisions.waiting_carriers.iter().map(|&root| (root, true)),
        )?;
        self.walk(viewer, table, decisions)?;
        decisions.enters.passengers.truncate(entered);

        decisions.passengers.sort_unstable();
        for index in 0..decisions.passengers.len() {
            let slot = decisions.passengers[index].1;
            if !self.decided.contains(slot) {
                let carrier =
                    viewer.scene.store.entities.forest().carrier(slot).expect("it is a passenger");
                let is_in = self
                    .decided
                    .get(carrier)
                    .map_or_else(|| table.contains(carrier), |entry| entry & IS_IN != 0);
                self.decide(viewer, table, slot, is_in, decisions)?;
                self.walk(viewer, table, decisions)?;
            }
        }
        Ok(())
    }

    /// For a root that is not held: how many would enter with it, or nothing if one of those is
    /// held already. Leaves the decisions as they were.
    pub(super) fn arrivals(
        &mut self,
        viewer: &Viewer<'_>,
        table: &Table,
        root: Slot,
        scratch: &mut Decisions,
    ) -> Result<Option<usize>> {
        self.keeps_decided = false;
        scratch.clear();
        memory::push(&mut self.stack, (root, true))?;
        let has_kept = self.walk(viewer, table, scratch)?;
        Ok((!has_kept).then_some(1 + scratch.enters.len()))
    }

    /// Empties the stack. Returns whether it met a passenger that stays held.
    fn walk(
        &mut self,
        viewer: &Viewer<'_>,
        table: &Table,
        decisions: &mut Decisions,
    ) -> Result<bool> {
        let (entities, mut has_kept) = (&viewer.scene.store.entities, false);
        while let Some((carrier, is_in)) = self.stack.pop() {
            for rider in entities.riders(carrier).take(16) {
                entities.prefetch(rider);
                table.prefetch(rider);
            }
            for rider in entities.riders(carrier) {
                has_kept |= self.decide(viewer, table, rider, is_in, decisions)?;
            }
        }
        Ok(has_kept)
    }

    /// Returns whether it stays held.
    #[inline]
    fn decide(
        &mut self,
        viewer: &Viewer<'_>,
        table: &Table,
        slot: Slot,
        is_carrier_in: bool,
        decisions: &mut Decisions,
    ) -> Result<bool> {
        let entity = &viewer.scene.store.entities[slot];
        let reason = rules::decide_passenger(&viewer.pair(slot, entity), is_carrier_in);
        let has_changed = decisions.record(viewer, slot, entity, table.get(slot), reason)?;
        if has_changed && entity.carries {
            memory::push(&mut self.stack, (slot, reason.is_in()))?;
        }
        self.note(slot, reason.is_in())?;
        Ok(reason.is_in() && !has_changed)
    }

    #[inline]
    fn note(&mut self, slot: Slot, is_in: bool) -> Result<()> {
        let entry = slot | if is_in { IS_IN } else { 0 };
        if self.keeps_decided { self.decided.set(entry, &mut self.scratch) } else { Ok(()) }
    }
}
