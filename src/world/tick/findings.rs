//! A scan's hits, taken apart into single roots and sorted by what became of them.

use super::scan::Scanner;
use crate::simd::prefetch_item;
use crate::storage::Slot;
use crate::world::grid::{Seat, Sight, seats};
use crate::world::rules::{View, Zone};
use crate::{Result, memory};

/// One lane of a hit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    /// The index among the observer's sights.
    pub(super) sight: u32,
    pub(super) seat: Seat,
    pub(super) slot: Slot,
}

/// What became of a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// It is untracked, and within the enter radius.
    Approach,
    /// It is tracked, and beyond the leave radius.
    Retreat,
    /// It is tracked, and has given up its seat.
    Departure,
}

#[derive(Debug)]
pub(super) struct Findings {
    /// By kind, so that each has a loop whose branches can be predicted.
    lists: [Vec<Finding>; 3],
    /// The sight of the latest hit for each low byte of a block's number.
    hit_sights: [u32; 256],
}

impl Default for Findings {
    fn default() -> Self {
        Self { lists: Default::default(), hit_sights: [0; _] }
    }
}

impl Findings {
    #[inline(always)]
    pub(super) fn of(&self, kind: Kind) -> &[Finding] {
        &self.lists[kind as usize]
    }

    /// Also starts loading each root's entity.
    #[inline(never)]
    pub(super) fn list(&mut self, view: &View<'_>, scanner: &Scanner) -> Result<()> {
        let (grid, entities) = (&view.scene.grid, view.scene.entities.all());
        let (sights, positions) =
            (grid.sights(&view.observer.outlook), grid.positions().flat(false));
        let tenants = grid.tenants();
        self.lists.iter_mut().for_each(Vec::clear);
        for hit in scanner.hits() {
            let sight = &sights[hit.sight as usize];
            let tracked = sight.tracked();
            self.hit_sights[usize::from(sight.block as u8)] = hit.sight;
            for seat in seats(sight.block, hit.lanes) {
                let slot = tenants[seat.index()];
                prefetch_item(entities, slot as usize);
                let kind = usize::from(tracked & seat.bit() != 0)
                    + usize::from(!positions.is_occupied(seat));
                memory::push(&mut self.lists[kind], Finding { sight: hit.sight, seat, slot })?;
            }
        }
        if scanner.hits().last().is_some_and(|hit| hit.sight >= scanner.first_rough) {
            self.drop_false(view, scanner.first_rough);
        }
        Ok(())
    }

    /// The sight for a seat, if that is quick to say. A root's new seat is usually in a hit.
    #[inline(always)]
    pub(super) fn guess_sight(&self, sights: &[Sight], seat: Seat) -> Option<usize> {
        let guess = self.hit_sights[usize::from(seat.block() as u8)] as usize;
        (sights.get(guess)?.block == seat.block()).then_some(guess)
    }

    /// Drops the roots of one kind that have been dealt with since the scan, as their marks show.
    #[inline(always)]
    pub(super) fn drop_settled(&mut self, kind: Kind, sights: &[Sight]) {
        let (list, mut kept) = (&mut self.lists[kind as usize], 0);
        let findings = &mut list[..];
        for index in 0..findings.len() {
            let finding = findings[index];
            let is_tracked = sights[finding.sight as usize].tracked() & finding.seat.bit() != 0;
            // It cannot be predicted, so this does not branch on it.
            findings[kept] = finding;
            kept += usize::from(is_tracked == (kind == Kind::Retreat));
        }
        list.truncate(kept);
    }

    #[inline(never)]
    fn drop_false(&mut self, view: &View<'_>, first_rough: u32) {
        for (kind, zone) in [(Kind::Approach, Zone::Inside), (Kind::Retreat, Zone::Outside)] {
            self.lists[kind as usize].retain(|&Finding { sight, seat, slot }| {
                sight < first_rough
                    || view.zone(&view.scene.entities[slot], view.scene.grid.position(seat)) == zone
            });
        }
    }
}
