//! A record for each item that carries others. Most items carry nothing, and cost nothing here.

use std::iter;
use std::ops::{Index, IndexMut};

use super::Placement;
use super::items::Item;
use crate::forest::Forest;
use crate::simd::prefetch;
use crate::storage::{List, Recyclable, Slab, Slot};
use crate::{EntityId, Result};

pub(crate) type NodeId = Slot;

/// What one item carries. It exists only while it has a rider.
#[derive(Clone, Copy, Debug)]
pub(super) struct CarrierNode {
    pub(super) carrier: EntityId,
    /// In the order in which they linked. Those that carry others are marked.
    pub(super) riders: List,
    pub(super) rider_count: u32,
    /// If the carrier is a root: how many items are aboard, at any depth.
    pub(super) load: u32,
    /// If the carrier is a root: its placement, which spares its riders a lookup of its id.
    pub(super) placement: Placement,
}

impl Recyclable for CarrierNode {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.load
    }
}

#[derive(Default)]
pub(super) struct CarrierNodes {
    nodes: Slab<CarrierNode>,
    /// Which node's carrier rides in which node.
    pub(super) forest: Forest<()>,
}

impl CarrierNodes {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Makes room to open `nodes` nodes, and for `links` changes of the node that a carrier rides in.
    pub(super) fn reserve(&mut self, nodes: usize, links: usize) -> Result<()> {
        self.nodes.reserve(nodes)?;
        self.forest.reserve_slots((self.len() + nodes).saturating_sub(self.forest.slot_count()))?;
        self.forest.reserve_links(links)
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.forest.clear();
    }

    /// Gives an empty node to an item that has none.
    pub(super) fn open(&mut self, carrier: EntityId, item: Item) -> NodeId {
        let placement = item.own_placement();
        let empty =
            CarrierNode { carrier, riders: List::EMPTY, rider_count: 0, load: 0, placement };
        let node = self.nodes.insert(empty);
        if node as usize == self.forest.slot_count() {
            self.forest.push_slot();
        }
        if let Some(outer) = item.nearest_node() {
            self.forest.link(node, outer, ());
        }
        node
    }

    /// Drops an empty node, and returns the one that its carrier rides in.
    pub(super) fn close(&mut self, node: NodeId) -> Option<NodeId> {
        let outer = self.forest.carrier(node).inspect(|_| self.forest.cut(node));
        self.nodes.remove(node);
        outer
    }

    #[inline(always)]
    pub(super) fn ridden_by(&self, item: Item) -> Option<NodeId> {
        item.own_node().map_or(item.nearest_node(), |own| self.forest.carrier(own))
    }

    /// The number of items in the tree of a root.
    #[inline(always)]
    pub(super) fn tree_size(&self, root: Item) -> u32 {
        root.own_node().map_or(1, |node| 1 + self[node].load)
    }

    /// A node and all the nodes inside it, each before those inside that.
    #[inline]
    pub(super) fn with_inner(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        iter::once(node).chain(self.forest.descendants(node).map(|(inner, ())| inner.slot()))
    }

    /// Counts what is aboard by a walk over the carriers, for a node whose `load` is not kept.
    pub(super) fn count_load(&self, node: NodeId) -> u32 {
        let inner = self.forest.descendants(node).map(|(inner, ())| self[inner.slot()].rider_count);
        self[node].rider_count + inner.sum::<u32>()
    }

    /// Makes a root of the carrier of `node`, which its own carrier no longer counts as a rider.
    ///
    /// `root` still counts it in its load. Only the side with fewer carriers is counted.
    pub(super) fn cut(&mut self, node: NodeId, root: NodeId) {
        self.forest.cut(node);
        self[node].load = match self.forest.tree_size(node) <= self.forest.tree_size(root) {
            true => self.count_load(node),
            false => self[root].load - self.count_load(root) - 1,
        };
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, node: NodeId) {
        prefetch(&self[node].placement);
        prefetch(&self[node].rider_count);
        self.forest.prefetch(node);
    }
}

impl Index<NodeId> for CarrierNodes {
    type Output = CarrierNode;

    #[inline(always)]
    fn index(&self, node: NodeId) -> &CarrierNode {
        &self.nodes[node]
    }
}

impl IndexMut<NodeId> for CarrierNodes {
    #[inline(always)]
    fn index_mut(&mut self, node: NodeId) -> &mut CarrierNode {
        &mut self.nodes[node]
    }
}
