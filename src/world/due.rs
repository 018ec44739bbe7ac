//! Update tiers: which held entities are worth a state update on this tick.

use super::entities::Role;
use super::rules::{Eye, Member, View};
use super::steps::is_within;
use super::{MAX_FOCI, MAX_TIERS, ObserverId, QueryScratch, Tier, World};
use crate::mix::mix;
use crate::simd::prefetch_item;
use crate::storage::Slot;
use crate::{EntityId, Error, Result, memory};

/// How many held entities ahead a record is prefetched.
const LOOKAHEAD: usize = 16;

/// A period, as 2^64 divided by it and rounded up. That tests for a multiple with no division.
#[derive(Clone, Copy, Debug, Default)]
struct Period(u64);

impl Period {
    /// The default is a period of 1.
    fn new(ticks: u16) -> Self {
        Self(u64::MAX.checked_div(ticks.into()).unwrap_or(0).wrapping_add(1))
    }

    /// Exact from 1 to 2^48, which ticks take millennia to reach.
    #[inline(always)]
    fn divides(self, turn: u64) -> bool {
        turn.wrapping_mul(self.0) <= self.0.wrapping_sub(1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tiers {
    radii: [u32; MAX_TIERS],
    periods: [Period; MAX_TIERS],
    /// The index of the last tier, or 0 if there are none.
    last: usize,
}

impl Tiers {
    #[inline(always)]
    fn period(&self, squared_distance: Option<u64>) -> Period {
        let (squared_distance, mut passed) = (squared_distance.unwrap_or(u64::MAX), 0);
        for &radius in &self.radii[..self.last] {
            passed += usize::from(!is_within(squared_distance, radius));
        }
        self.periods[passed]
    }
}

impl View<'_> {
    /// Whether a unit's members are due, unless they are claimed.
    #[inline(always)]
    fn is_due(&self, root: Slot) -> bool {
        let entity = &self.scene.entities[root];
        let period = self.scene.tiers.period(self.nearest(entity.scope, self.scene.position(root)));
        period.divides(self.scene.ticks + (mix(entity.id.0) >> 32))
    }
}

impl World {
    /// Replaces the update tiers, with up to [`MAX_TIERS`] whose radii rise. They affect only
    /// [`Self::due`].
    pub fn set_tiers(&mut self, tiers: &[Tier]) -> Result<()> {
        let scene = self.scene_mut()?;
        if tiers.len() > MAX_TIERS {
            return Err(Error::invalid("tiers", "must be at most 8"));
        }
        let mut checked = Tiers { last: tiers.len().saturating_sub(1), ..Tiers::default() };
        for (row, tier) in tiers.iter().enumerate() {
            checked.radii[row] =
                scene.scale.length("radius", tier.radius).map_err(|error| error.in_row(row))?;
            if row > 0 && checked.radii[row] <= checked.radii[row - 1] {
                return Err(Error::invalid(
                    "radius",
                    "must be at least a step above the one before",
                )
                .in_row(row));
            }
            checked.periods[row] = u16::try_from(tier.period)
                .map(Period::new)
                .map_err(|_| Error::invalid("period", "must be at most 65,535").in_row(row))?;
        }
        scene.tiers = checked;
        Ok(())
    }

    /// Appends the held entities that are due a state update, in no promised order. Call it right
    /// after a tick.
    ///
    /// What the observer claims is due on every tick. The rest takes the period of the first tier
    /// that it is within, or else of the last. A unit is due together, and a crowd is spread over
    /// the ticks.
    pub fn due(&self, observer: ObserverId, entities: &mut Vec<EntityId>) -> Result<()> {
        let scene = self.scene()?;
        let observer = &scene.observers[scene.observers.find(observer)?];
        let mut eyes = [Eye::default(); MAX_FOCI];
        let view = View { scene, observer, eyes: scene.current_eyes(observer, &mut eyes) };
        let QueryScratch { unit, aboard, held, .. } = &mut *self.query_scratch();

        self.round.list_held(observer, held)?;
        aboard.clear();
        let start = entities.len();
        memory::grow_to(entities, start + held.len(), EntityId::NONE)?;
        let (mut end, records) = (start, scene.entities.all());
        for (index, &slot) in held.iter().enumerate() {
            if let Some(later) = held[index..].first_chunk::<LOOKAHEAD>() {
                prefetch_item(records, later[LOOKAHEAD - 1] as usize);
                scene.grid.positions().prefetch(records[later[LOOKAHEAD / 3] as usize].seat);
            }
            let entity = &records[slot as usize];
            match entity.role {
                Role::Removed => {}
                Role::Root if !entity.carries => {
                    let is_claimed = !scene.ties.is_surely_untied(observer.id, entity.ties)
                        && Member::alone(slot, view.tie(slot, entity)).claimed;
                    // Whether it is due cannot be predicted, so this does not branch on it.
                    entities[end] = entity.id;
                    end += usize::from(is_claimed | view.is_due(slot));
                }
                Role::Root | Role::Passenger => {
                    memory::push(aboard, (scene.root(slot), slot))
                        .inspect_err(|_| entities.truncate(start))?;
                }
            }
        }
        entities.truncate(end);

        // Claims pass through carriers, so each unit is looked at whole, and once.
        aboard.sort_unstable();
        for held in aboard.chunk_by(|a, b| a.0 == b.0) {
            let root = held[0].0;
            let is_due = view.is_due(root);
            unit.gather(&view, root)?;
            for member in unit.members().iter().filter(|member| is_due || member.claimed) {
                if held.binary_search(&(root, member.slot)).is_ok() {
                    memory::push(entities, scene.entities[member.slot].id)?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Period;

    #[test]
    fn a_period_divides_just_its_multiples() {
        let mut random = fastrand::Rng::with_seed(1);
        for ticks in 0..=u16::MAX {
            let multiple = random.u64(1..1 << 32) * u64::from(ticks.max(1));
            for turn in [1, multiple, multiple + 1, random.u64(1..1 << 48)] {
                let expected = turn.checked_rem(ticks.into()) == Some(0);
                assert_eq!(Period::new(ticks).divides(turn), expected, "{turn} by {ticks}");
            }
        }
    }
}
