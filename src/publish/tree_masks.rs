//! The stored masks of a root and of all that is aboard it, combined.
//!
//! A gateway holds a tree whole or not at all, so one member's masks count for all. A small tree is
//! walked. A large one has a count of the riders that give it each gateway, which batches keep up
//! to date, so that one passenger who comes or goes costs no walk.

use super::GatewayMask;
use super::audience::{Audience, StoredMasks};
use super::scratch::SlotSet;
use crate::index::{InterestIndex, ItemCell, LinkStamp, NodeId};
use crate::storage::FlatMap;
use crate::{EntityId, Result, memory};

/// With fewer riders, a walk costs no more than reading the counts.
const FEWEST_RIDERS_COUNTED: usize = 32;

/// For each kind of mask and each gateway, how many of a root's riders have that bit.
struct Counts([[u32; super::MAX_GATEWAYS]; 3]);

impl Counts {
    const ZERO: Self = Self([[0; _]; _]);

    fn add(&mut self, masks: StoredMasks, step: i32) {
        for (counts, mask) in self.0.iter_mut().zip(masks) {
            for gateway in mask.gateways() {
                let count = &mut counts[gateway as usize];
                *count = count.wrapping_add_signed(step);
            }
        }
    }

    fn masks(&self) -> StoredMasks {
        self.0.each_ref().map(|counts| {
            GatewayMask(counts.iter().rfold(0, |mask, &count| mask << 1 | u64::from(count > 0)))
        })
    }
}

#[derive(Default)]
pub(super) struct TreeMasks {
    /// By a root's id, its place in `counts`.
    counted: FlatMap<u32>,
    counts: Vec<(EntityId, Counts)>,
    /// The counts are right while the index has this stamp, and no mask changes outside a batch.
    stamp: Option<LinkStamp>,
    /// The roots' nodes whose `holders` have been worked out since [`Self::forget_holders`].
    known: SlotSet,
    holders: Vec<GatewayMask>,
}

impl TreeMasks {
    /// Starts a batch that opens at most `new_nodes` nodes. One that never ends loses the counts.
    pub(super) fn begin<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        new_nodes: usize,
    ) -> Result<()> {
        let has_many_unused = self.counts.len() * FEWEST_RIDERS_COUNTED > 2 * index.rider_count();
        if self.stamp.take() != Some(index.stamp()) || has_many_unused {
            self.counts.drain(..).for_each(|(root, _)| self.counted.remove(root.0));
        }
        // Room for the most there can be, so that a ship that grows large late allocates nothing.
        let most_counted = 3 * index.rider_count() / FEWEST_RIDERS_COUNTED;
        memory::reserve_total(&mut self.counts, most_counted)?;
        self.counted.reserve(most_counted.saturating_sub(self.counted.len()))?;
        self.forget_holders();
        let nodes = index.forest().slot_count() + new_nodes;
        self.known.reserve(nodes)?;
        memory::grow_to(&mut self.holders, nodes, GatewayMask::NONE)
    }

    /// Ends a batch that has [recounted](Self::recount) each rider whose root or masks it changed.
    pub(super) fn end<T: Copy>(&mut self, index: &InterestIndex<T>) {
        self.stamp = Some(index.stamp());
    }

    /// For a mask that changes outside a batch, when its entity's root is not known.
    pub(super) fn forget_counts(&mut self) {
        self.stamp = None;
    }

    pub(super) fn forget_holders(&mut self) {
        self.known.clear();
    }

    pub(super) fn knows_holders(&self, root: NodeId) -> bool {
        self.known.contains(root)
    }

    /// Gives a large tree its counts, if it has none yet.
    pub(super) fn count<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        root: ItemCell,
    ) {
        let id = index.id_at(root);
        if let Some(node) = index.node_at(root)
            && index.count_aboard(root) >= FEWEST_RIDERS_COUNTED
            && self.counted.get(id.0).is_none()
        {
            let mut counts = Counts::ZERO;
            index.for_each_aboard(node, |rider| counts.add(audience.stored_masks(rider), 1));
            self.counted.set(id.0, self.counts.len() as u32);
            self.counts.push((id, counts));
        }
    }

    pub(super) fn has_counts(&self) -> bool {
        !self.counts.is_empty()
    }

    /// Takes an entity out of its root's counts with a `step` of -1, or puts it in with 1.
    pub(super) fn recount(&mut self, audience: &Audience, id: EntityId, root: EntityId, step: i32) {
        if let Some(place) = self.counted.get(root.0).filter(|_| id != root) {
            self.counts[place as usize].1.add(audience.stored_masks(id), step);
        }
    }

    /// Everyone who holds a root, and so all that is aboard it.
    pub(super) fn holders<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        root: ItemCell,
    ) -> GatewayMask {
        let (id, placement) = (index.id_at(root), index.placement_at(root));
        let alone = || audience.of_place(placement) | audience.of_entity(id, placement);
        let Some(node) = index.node_at(root) else { return alone() };
        if self.known.insert(node) {
            let riders = match self.counted.get(id.0) {
                Some(place) => Audience::select(self.counts[place as usize].1.masks(), placement),
                None => audience.of_riders(index, node, placement),
            };
            self.holders[node as usize] = alone() | riders;
        }
        self.holders[node as usize]
    }
}
