//! Move and publish: the batch of every tick.
//!
//! Moves change no link, so depths need no working out. The roots that changed audience are listed
//! first, then their riders level by level. That is the order of spawns, and forgets reverse it.

use super::publication::Listing;
use super::scratch::SlotSet;
use super::{GatewayMask, Publication, Rebucket, RegionPublisher};
use crate::index::{InterestIndex, NodeId, Placement};
use crate::memory::{check_column, reserve_total};
use crate::region::RegionKey;
use crate::storage::Pace;
use crate::{EntityId, Result};

/// How many nodes apart the steps of loading riders are taken.
const LOOK_AHEAD: usize = 3;

#[derive(Default)]
pub(super) struct MoveScratch {
    /// The cells of the roots that changed region.
    moved: SlotSet,
    /// The nodes whose riders are still to be listed, with what their region's change means.
    nodes: Vec<(NodeId, Rebucket)>,
}

impl RegionPublisher {
    /// Moves each id to its region, as [`InterestIndex::move_batch`] does, and publishes the result.
    ///
    /// Only net changes are listed: an entity that goes out and comes back sends nothing. The sticky
    /// and reach masks stored by [`Self::set_entity_mask`] count, each for the whole ship.
    pub fn move_and_publish<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        ids: &[EntityId],
        regions: &[RegionKey],
    ) -> Result<&Publication> {
        check_column("regions", regions.len(), ids.len())?;
        let (riders, nodes) = (index.rider_count(), index.node_count());
        let capacity = self.expect_batch(ids.len() + riders, index);
        self.publication.reserve(ids.len(), riders, nodes)?;
        self.move_scratch.moved.reserve(index.cells_with(0))?;
        reserve_total(&mut self.move_scratch.nodes, if nodes > 0 { nodes + ids.len() } else { 0 })?;

        self.publication.clear();
        if self.move_roots(index, ids, regions) {
            self.merge_repeats(index);
        }
        if self.audience.has_entity_masks() {
            self.leave_out_stored_masks(index);
        }
        self.list_riders(index);
        self.publication.count();
        index.end_batch(self.publication.report.skipped() < ids.len());
        self.give_back_memory(capacity, Pace::Tick);
        Ok(&self.publication)
    }

    /// Lists each crossing that changes a root's audience. Returns whether any root crossed twice.
    fn move_roots<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        ids: &[EntityId],
        regions: &[RegionKey],
    ) -> bool {
        let Self { audience, publication, move_scratch: MoveScratch { moved, nodes }, .. } = self;
        moved.clear();
        nodes.clear();
        let mut has_repeats = false;
        publication.report = index.move_rows(ids, regions, |crossings| {
            for crossing in crossings {
                audience.prefetch(crossing.from);
                audience.prefetch(crossing.to);
                has_repeats |= !moved.insert(crossing.cell);
            }
            for crossing in crossings {
                let messages = audience.rebucket(crossing.from, crossing.to);
                if messages != Rebucket::default() {
                    publication.listings.push(Listing { id: crossing.id, messages });
                    nodes.extend(crossing.node.map(|node| (node, messages)));
                }
            }
        });
        has_repeats
    }

    /// Leaves one listing for each root: the gateways that its crossings changed an odd number of times.
    #[cold]
    fn merge_repeats<T: Copy>(&mut self, index: &InterestIndex<T>) {
        let (listings, nodes) = (&mut self.publication.listings, &mut self.move_scratch.nodes);
        let changed = |listing: &Listing| (listing.messages.spawn | listing.messages.forget).0;
        listings.sort_unstable_by_key(|listing| listing.id);
        listings.dedup_by(|repeat, kept| {
            if repeat.id == kept.id {
                let spawn = GatewayMask(changed(kept) ^ changed(repeat));
                kept.messages = Rebucket { spawn, forget: GatewayMask::NONE };
            }
            repeat.id == kept.id
        });
        nodes.clear();
        for listing in listings {
            let cell = index.cell_of_listed(listing.id);
            let after = self.audience.of_place(index.placement_at(cell));
            let before = GatewayMask(after.0 ^ changed(listing));
            listing.messages = Rebucket::between(before, after, GatewayMask::NONE);
            nodes.extend(index.node_at(cell).map(|node| (node, listing.messages)));
        }
    }

    /// Leaves out the gateways that hold a root, or anything aboard it, in whatever region it is.
    fn leave_out_stored_masks<T: Copy>(&mut self, index: &InterestIndex<T>) {
        let anywhere = Placement::Region(RegionKey::default());
        // The nodes are in the order of their roots' listings.
        let mut nodes = self.move_scratch.nodes.iter_mut().peekable();
        for Listing { id, messages } in &mut self.publication.listings {
            let own_node = nodes.next_if(|(node, _)| index.carrier_of_node(*node) == *id);
            let mut sticky = self.audience.of_entity(*id, anywhere);
            if let Some((node, _)) = own_node {
                sticky |= self.audience.of_riders(index, *node, anywhere);
            }
            *messages = Rebucket::between(messages.forget, messages.spawn, sticky);
            if let Some((_, for_riders)) = own_node {
                *for_riders = *messages;
            }
        }
    }

    fn list_riders<T: Copy>(&mut self, index: &InterestIndex<T>) {
        let (publication, nodes) = (&mut self.publication, &mut self.move_scratch.nodes);
        let mut next = 0;
        while let Some(&(node, messages)) = nodes.get(next) {
            for step in 0..3 {
                if let Some(&(later, _)) = nodes.get(next + (3 - step) * LOOK_AHEAD) {
                    index.prefetch_riders(later, step);
                }
            }
            publication.push_run(messages, |ids| {
                index.for_each_rider(
                    node,
                    |riders| riders.append_to(ids, |rider| rider.id),
                    |inner| nodes.push((inner, messages)),
                );
            });
            next += 1;
        }
    }
}
