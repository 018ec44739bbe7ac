//! Move and publish: the batch of every tick.
//!
//! Moves change no link, so depths need no working out. The roots that changed audience are listed
//! first, then their riders level by level. That is the order of spawns, and forgets reverse it.

use super::scratch::SlotSet;
use super::{GatewayMask, Publication, Rebucket, RegionPublisher};
use crate::index::{InterestIndex, Placement};
use crate::memory::{check_column, reserve_total};
use crate::region::RegionKey;
use crate::storage::Member;
use crate::{EntityId, Result};

/// How many carriers ahead riders are loaded.
const LOOK_AHEAD: usize = 4;

/// An entity, with the masks of the regions that it began and ended the batch in.
#[derive(Clone, Copy)]
struct Mover {
    member: Member,
    id: EntityId,
    before: GatewayMask,
    after: GatewayMask,
}

#[derive(Default)]
pub(super) struct MoveScratch {
    moved: SlotSet,
    movers: Vec<Mover>,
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
    ) -> Result<Publication<'_>> {
        check_column("regions", regions.len(), ids.len())?;
        let most_listed = index.len().min(ids.len() + index.rider_count());
        self.outbox.reserve(most_listed)?;
        self.move_scratch.moved.reserve(index.forest().slot_count())?;
        reserve_total(&mut self.move_scratch.movers, most_listed)?;

        self.outbox.clear();
        self.move_roots(index, ids, regions)?;
        self.list_movers(index);
        Ok(self.publication())
    }

    fn move_roots<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        ids: &[EntityId],
        regions: &[RegionKey],
    ) -> Result<()> {
        let (audience, MoveScratch { moved, movers }) = (&self.audience, &mut self.move_scratch);
        moved.clear();
        movers.clear();
        let mut any_moved_twice = false;
        self.outbox.report = index.move_rows(ids, regions, |crossing| {
            if moved.insert(crossing.member.slot()) {
                let (before, after) =
                    (audience.of_region(crossing.from), audience.of_region(crossing.to));
                movers.push(Mover { member: crossing.member, id: crossing.id, before, after });
            } else {
                any_moved_twice = true;
            }
        })?;
        if any_moved_twice {
            for mover in movers {
                mover.after = audience.of_place(index.placement_of(mover.member.slot()));
            }
        }
        Ok(())
    }

    fn list_movers<T: Copy>(&mut self, index: &InterestIndex<T>) {
        let (audience, outbox, carriers) =
            (&self.audience, &mut self.outbox, &mut self.move_scratch.movers);
        // Returns whether the mover's riders must be listed too.
        let mut list = |mover: &Mover| {
            let keepers = audience.of_entity(mover.id, Placement::Region(RegionKey::default()));
            outbox.push(mover.id, Rebucket::between(mover.before, mover.after, keepers));
            mover.member.carries()
        };
        carriers.retain(|root| root.before != root.after && list(root));

        let mut next = 0;
        while let Some(&carrier) = carriers.get(next) {
            if let Some(later) = carriers.get(next + LOOK_AHEAD) {
                index.forest().prefetch_riders(later.member.slot());
            }
            index.forest().riders(carrier.member.slot()).for_each(|(member, entry)| {
                let rider = Mover { member, id: entry.id, ..carrier };
                if list(&rider) {
                    carriers.push(rider);
                }
            });
            next += 1;
        }
        self.outbox.forgets.reverse();
    }
}
