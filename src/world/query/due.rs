//! Which held entities are worth their whole state on this tick.

use super::{Queries, appending};
use crate::mix::mix;
use crate::storage::{SLOT_BITS, Slot};
use crate::world::options::MAX_TIERS;
use crate::world::pairs::CLAIMED;
use crate::world::scene::{Scene, Viewer};
use crate::world::store::Role;

use crate::{EntityId, Result, memory};

/// How many entries ahead a position is prefetched.
const LOOKAHEAD: usize = 24;

/// A period, as 2^64 divided by it and rounded up. That tests for a multiple with no division.
#[derive(Clone, Copy, Debug)]
struct Period(u64);

impl Period {
    fn new(ticks: u32) -> Self {
        Self(u64::MAX.checked_div(ticks.into()).unwrap_or(0).wrapping_add(1))
    }

    /// Exact from 1 to 2^48, which ticks take millennia to reach.
    #[inline(always)]
    fn divides(self, turn: u64) -> bool {
        turn.wrapping_mul(self.0) <= self.0.wrapping_sub(1)
    }
}

struct Schedule<'a> {
    scene: &'a Scene,
    periods: [Period; MAX_TIERS],
}

impl Schedule<'_> {
    /// Whether a unit's members are due, unless they are claimed.
    #[inline(always)]
    fn is_due(&self, root: Slot, squared_distance: Option<u64>) -> bool {
        let store = &self.scene.store;
        let period = self.periods[store.settings.tiers.tier(squared_distance) % MAX_TIERS];
        period.divides(self.scene.ticks + (mix(store.entities.positions.id(root).0) >> 32))
    }

    /// For when the table's claims are still right.
    #[inline(always)]
    fn list(&self, viewer: &Viewer<'_>, entries: &[u32], due: &mut Vec<EntityId>) {
        let (entities, start) = (&self.scene.store.entities, due.len());
        entries
            .iter()
            .take(LOOKAHEAD)
            .for_each(|entry| entities.positions.prefetch_with_id(entry & SLOT_BITS));
        due.resize(start + entries.len(), EntityId::NONE);
        // Whether one is due cannot be predicted, so this does not branch on it.
        let end = entries.iter().enumerate().fold(start, |end, (index, entry)| {
            entities
                .positions
                .prefetch_with_id(entries.get(index + LOOKAHEAD).unwrap_or(&0) & SLOT_BITS);
            let root = entities.root(entry & SLOT_BITS);
            due[end] = entities.positions.id(entry & SLOT_BITS);
            end + usize::from((entry & CLAIMED != 0) | self.is_due(root, viewer.nearest(root)))
        });
        due.truncate(end);
    }
}

impl Queries {
    pub(crate) fn due(
        &mut self,
        scene: &Scene,
        number: u32,
        due: &mut Vec<EntityId>,
    ) -> Result<()> {
        let (viewer, holdings) =
            (self.present.viewer(scene, number, true)?, scene.pairs.read(number));
        let schedule =
            Schedule { scene, periods: scene.store.settings.tiers.periods.map(Period::new) };
        let entities = &scene.store.entities;
        appending(due, holdings.table.len(), |due| {
            if !scene.store.has_edits() {
                self.entries.clear();
                holdings.table.list(&mut self.entries)?;
                schedule.list(&viewer, &self.entries, due);
                return Ok(());
            }
            // Claims pass through carriers, so each unit is looked at whole, and once.
            let living =
                holdings.table.slots().filter(|&slot| entities[slot].role != Role::Removed);
            self.slots.clear();
            memory::extend(&mut self.slots, living.map(|slot| (entities.root(slot), slot)))?;
            self.slots.sort_unstable();
            for unit in self.slots.chunk_by(|a, b| a.0 == b.0) {
                let is_due = schedule.is_due(unit[0].0, viewer.nearest(unit[0].0));
                if !is_due {
                    self.claims.gather(&viewer, unit[0].0)?;
                }
                let members = unit.iter().filter(|member| is_due || self.claims.contains(member.1));
                due.extend(members.map(|member| entities[member.1].id));
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Period;

    #[test]
    fn a_period_divides_just_its_multiples() {
        let mut random = fastrand::Rng::with_seed(1);
        for ticks in 0..=65_535_u32 {
            let multiple = random.u64(1..1 << 32) * u64::from(ticks.max(1));
            for turn in [1, multiple, multiple + 1, random.u64(1..1 << 48)] {
                let expected = turn.checked_rem(ticks.into()) == Some(0);
                assert_eq!(Period::new(ticks).divides(turn), expected, "{turn} by {ticks}");
            }
        }
    }
}
