//! Move and publish: the batch of every tick.
//!
//! Moves change no link, so depths need no working out. The roots that changed audience are listed
//! first, then their riders level by level. That is the order of spawns, and forgets reverse it.

use super::publisher::Audience;
use super::scratch::SlotSet;
use super::{GatewayMask, Publication, Rebucket, RegionPublisher};
use crate::index::{Crossing, InterestIndex, Placement};
use crate::memory::{check_column, reserve_total};
use crate::region::RegionKey;
use crate::storage::Slot;
use crate::{EntityId, Result};

/// How many rows ahead masks and riders are loaded.
const LOOK_AHEAD: usize = 6;

#[derive(Default)]
pub(super) struct MoveScratch {
    moved: SlotSet,
    /// One for each root that changed region: from its first region to its last.
    crossings: Vec<Crossing>,
    /// The carriers whose riders are still to be listed, with what their region's change means.
    carriers: Vec<(Slot, Rebucket)>,
}

impl RegionPublisher {
    /// Moves each id to its region, as [`InterestIndex::move_batch`] does, and publishes the result.
    ///
    /// Only net changes are listed: an entity that goes out and comes back sends nothing. The sticky
    /// and reach masks stored by [`Self::set_entity_mask`] count.
    pub fn move_and_publish<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        ids: &[EntityId],
        regions: &[RegionKey],
    ) -> Result<&Publication> {
        check_column("regions", regions.len(), ids.len())?;
        let (most_roots, riders) = (ids.len().min(index.len()), index.rider_count());
        self.publication.reserve(most_roots + riders)?;
        self.move_scratch.moved.reserve(index.forest().slot_count())?;
        reserve_total(&mut self.move_scratch.crossings, most_roots)?;
        reserve_total(&mut self.move_scratch.carriers, riders)?;

        self.publication.clear();
        self.move_roots(index, ids, regions)?;
        self.list_roots();
        self.list_riders(index);
        Ok(&self.publication)
    }

    fn move_roots<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        ids: &[EntityId],
        regions: &[RegionKey],
    ) -> Result<()> {
        let MoveScratch { moved, crossings, .. } = &mut self.move_scratch;
        moved.clear();
        crossings.clear();
        let mut any_moved_twice = false;
        self.publication.report = index.move_rows(ids, regions, |crossing| {
            if moved.insert(crossing.member.slot()) {
                crossings.push(crossing);
            } else {
                any_moved_twice = true;
            }
        })?;
        if any_moved_twice {
            for crossing in crossings {
                crossing.to =
                    index.placement_of(crossing.member.slot()).region().expect("it has just moved");
            }
        }
        Ok(())
    }

    fn list_roots(&mut self) {
        let MoveScratch { crossings, carriers, .. } = &mut self.move_scratch;
        carriers.clear();
        for (turn, &Crossing { member, id, from, to }) in crossings.iter().enumerate() {
            if let Some(later) = crossings.get(turn + LOOK_AHEAD) {
                self.audience.prefetch(later.from);
                self.audience.prefetch(later.to);
            }
            let messages = self.audience.rebucket(from, to);
            if messages != Rebucket::default() {
                self.publication.push(less_keepers(&self.audience, id, messages), [id]);
                if member.carries() {
                    carriers.push((member.slot(), messages));
                }
            }
        }
    }

    fn list_riders<T: Copy>(&mut self, index: &InterestIndex<T>) {
        let (forest, carriers) = (index.forest(), &mut self.move_scratch.carriers);
        let mut next = 0;
        while let Some(&(carrier, messages)) = carriers.get(next) {
            let ahead =
                |steps: usize| carriers.get(next + steps * LOOK_AHEAD / 2).map(|&(slot, _)| slot);
            ahead(3).inspect(|&slot| forest.prefetch(slot));
            ahead(2).inspect(|&slot| forest.prefetch_records(slot));
            ahead(1).inspect(|&slot| forest.prefetch_riders(slot));

            let riders = forest.riders(carrier).map(|(member, entry)| {
                if member.carries() {
                    carriers.push((member.slot(), messages));
                }
                entry.id
            });
            if self.audience.has_entity_masks() {
                riders.for_each(|id| {
                    self.publication.push(less_keepers(&self.audience, id, messages), [id])
                });
            } else {
                self.publication.push(messages, riders);
            }
            next += 1;
        }
    }
}

/// Leaves out the gateways that hold this entity in whatever region it is.
#[inline]
fn less_keepers(audience: &Audience, id: EntityId, messages: Rebucket) -> Rebucket {
    let keepers: GatewayMask = audience.of_entity(id, Placement::Region(RegionKey::default()));
    Rebucket::between(messages.forget, messages.spawn, keepers)
}
