//! Update tiers: which held entities are worth a state update on this tick.

use super::entities::Role;
use super::rules::{Eye, Member, View};
use super::steps::is_within;
use super::{MAX_FOCI, MAX_TIERS, ObserverId, QueryScratch, Tier, World};
use crate::mix::mix;
use crate::storage::Slot;
use crate::{EntityId, Error, Result, memory};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tiers {
    radii: [u32; MAX_TIERS],
    periods: [u16; MAX_TIERS],
    count: usize,
}

impl Tiers {
    #[inline]
    fn period(&self, squared_distance: Option<u64>) -> u16 {
        let Some(last) = self.count.checked_sub(1) else { return 1 };
        let squared_distance = squared_distance.unwrap_or(u64::MAX);
        let passed =
            self.radii[..last].iter().filter(|&&radius| !is_within(squared_distance, radius));
        self.periods[passed.count()]
    }
}

impl View<'_> {
    /// Whether a unit's members are due, unless they are claimed.
    #[inline]
    fn is_due(&self, root: Slot) -> bool {
        let entity = &self.scene.entities[root];
        let period = self.scene.tiers.period(self.nearest(entity.scope, self.scene.position(root)));
        let turn = self.scene.ticks + (mix(entity.id.0) >> 32);
        turn.checked_rem(period.into()) == Some(0)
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
        let mut checked = Tiers { count: tiers.len(), ..Tiers::default() };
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
        let QueryScratch { unit, aboard, .. } = &mut *self.query_scratch();

        aboard.clear();
        self.round.held(observer).try_for_each(|slot| {
            let entity = &scene.entities[slot];
            match entity.role {
                Role::Removed => Ok(()),
                Role::Root if !entity.carries => {
                    memory::reserve(entities, 1)?;
                    let is_due =
                        Member::alone(slot, view.tie(slot, entity)).claimed || view.is_due(slot);
                    // Whether it is due cannot be predicted, so this does not branch on it.
                    entities.push(entity.id);
                    entities.truncate(entities.len() - usize::from(!is_due));
                    Ok(())
                }
                Role::Root | Role::Passenger => memory::push(aboard, (scene.root(slot), slot)),
            }
        })?;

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
