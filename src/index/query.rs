//! Questions about one item, and about what it carries.

use std::iter;

use super::{Entry, InterestIndex, Item, ItemCell, LinkStamp, NodeId, Placement};
use crate::forest::Forest;
use crate::storage::{Chunk, Hashed};
use crate::{EntityId, Result, memory};

impl<T: Copy> InterestIndex<T> {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the item is present.
    pub fn contains(&self, id: EntityId) -> bool {
        self.cell_of(id).is_some()
    }

    /// An item's value.
    pub fn value(&self, id: EntityId) -> Option<T> {
        self.items.get(id.0).map(|item| self.rows.get(item.row).value)
    }

    /// Where an item sits: at its root's own placement.
    pub fn placement(&self, id: EntityId) -> Option<Placement> {
        self.items.get(id.0).map(|item| self.placement_of(item))
    }

    /// The placement that an item asked for.
    pub fn own_placement(&self, id: EntityId) -> Option<Placement> {
        self.items.get(id.0).map(Item::own_placement)
    }

    /// An item's link, pending or not.
    pub fn carrier_of(&self, id: EntityId) -> Option<EntityId> {
        let node = self.node_ridden_at(self.cell_of(id)?);
        node.map(|node| self.nodes[node].carrier).or_else(|| self.pending.carrier_of(id))
    }

    /// The outermost present carrier of an item. Without one, and for an absent id, it is `id`.
    pub fn root_of(&self, id: EntityId) -> EntityId {
        let node = self.items.get(id.0).and_then(Item::nearest_node);
        node.map_or(id, |node| self.nodes[self.nodes.forest.root(node)].carrier)
    }

    /// How many present carriers are above an item. The cost is that number.
    pub fn depth_of(&self, id: EntityId) -> usize {
        let node = self.cell_of(id).and_then(|cell| self.node_ridden_at(cell));
        iter::successors(node, |&node| self.nodes.forest.carrier(node)).count()
    }

    /// Whether any item links to this id, which may be absent.
    pub fn has_carried(&self, id: EntityId) -> bool {
        self.node_of(id).is_some() || self.pending.count_waiting_for(id) > 0
    }

    /// Appends everything aboard an item, or waiting for an absent one, and returns how many.
    ///
    /// The order is breadth first, with each carrier's riders in the order in which they linked.
    pub fn collect_carried(&self, id: EntityId, into: &mut Vec<EntityId>) -> Result<usize> {
        let count = self.count_carried(id);
        memory::reserve(into, count)?;
        self.for_each_carried(id, |rider| into.push(rider))?;
        Ok(count)
    }

    /// How many ids [`Self::collect_carried`] would give.
    pub(crate) fn count_carried(&self, id: EntityId) -> usize {
        match self.cell_of(id) {
            Some(cell) => self.count_aboard(cell),
            None => self.waiting_for(id).map(|root| 1 + self.count_aboard(root)).sum(),
        }
    }

    /// Visits what [`Self::collect_carried`] would give. It fails before the first visit or not at all.
    pub(crate) fn for_each_carried(&self, id: EntityId, visit: impl FnMut(EntityId)) -> Result<()> {
        let mut queue = self.walk_queue.lock();
        queue.clear();
        memory::reserve(&mut queue, self.count_carried(id))?;
        self.walk_carried(id, &mut queue, visit);
        Ok(())
    }

    /// [`Self::for_each_carried`], with an empty queue that has room for as many as it visits.
    pub(crate) fn walk_carried(
        &self,
        id: EntityId,
        queue: &mut Vec<NodeId>,
        mut visit: impl FnMut(EntityId),
    ) {
        queue.extend(self.node_of(id));
        for root in self.waiting_for(id) {
            visit(self.id_at(root));
            queue.extend(self.node_at(root));
        }
        self.breadth_first(queue, |riders| riders.iter().for_each(|(rider, _)| visit(rider.id)));
    }

    /// Visits all that is in the nodes of `queue`, level by level. Inner nodes are pushed on it.
    #[inline(always)]
    pub(crate) fn breadth_first(
        &self,
        queue: &mut Vec<NodeId>,
        mut visit: impl FnMut(Chunk<'_, Entry<T>>),
    ) {
        let mut next = 0;
        while let Some(&node) = queue.get(next) {
            self.for_each_rider(node, &mut visit, |inner| queue.push(inner));
            next += 1;
        }
    }

    /// Visits a node's riders in link order, a few at a time, and the nodes that they have.
    #[inline(always)]
    pub(crate) fn for_each_rider(
        &self,
        node: NodeId,
        mut visit: impl FnMut(Chunk<'_, Entry<T>>),
        mut visit_inner: impl FnMut(NodeId),
    ) {
        for chunk in self.rows.chunks(self.nodes[node].riders) {
            visit(chunk);
            chunk.marked().for_each(|carrier| visit_inner(self.node_of_marked(carrier)));
        }
    }

    /// Visits all that is in a node, at any depth. It needs no queue, and so cannot fail.
    pub(crate) fn for_each_aboard(&self, node: NodeId, mut visit: impl FnMut(EntityId)) {
        for node in self.nodes.with_inner(node) {
            self.rows.iter(self.nodes[node].riders).for_each(|(rider, _)| visit(rider.id));
        }
    }

    /// Starts loading the riders of a node, in three steps that each wait for the one before.
    #[inline(always)]
    pub(crate) fn prefetch_riders(&self, node: NodeId, step: usize) {
        match step {
            0 => self.nodes.prefetch(node),
            1 => self.rows.prefetch_last(self.nodes[node].riders),
            _ => self.rows.prefetch_neighbours(self.nodes[node].riders),
        }
    }

    /// Starts loading what a change to an item touches first.
    #[inline(always)]
    pub(crate) fn prefetch_at(&self, cell: ItemCell) {
        self.prefetch_item(self.item(cell));
    }

    #[inline]
    pub(crate) fn count_aboard(&self, cell: ItemCell) -> usize {
        let item = self.item(cell);
        let load =
            |node| if item.rides() { self.nodes.count_load(node) } else { self.nodes[node].load };
        item.own_node().map_or(0, load) as usize
    }

    /// The roots with a pending link to `carrier`, in the order in which they linked.
    pub(crate) fn waiting_for(&self, carrier: EntityId) -> impl Iterator<Item = ItemCell> {
        self.pending.waiting_for(carrier).map(|id| self.cell_of_listed(id))
    }

    /// How many items have a present carrier.
    pub(crate) fn rider_count(&self) -> usize {
        self.rider_count
    }

    /// How many direct riders a node has.
    pub(crate) fn count_in_node(&self, node: NodeId) -> usize {
        self.nodes[node].rider_count as usize
    }

    /// How many items have riders.
    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// All cells are below this, until more than `adds` rows have been added.
    pub(crate) fn cells_with(&self, adds: usize) -> usize {
        self.items.cells_with(adds)
    }

    #[inline(always)]
    pub(crate) fn cell_of(&self, id: EntityId) -> Option<ItemCell> {
        self.cell_of_hashed(self.items.hash(id.0))
    }

    /// The cell of an id that a bucket, a node or a pending link lists.
    pub(crate) fn cell_of_listed(&self, id: EntityId) -> ItemCell {
        self.cell_of(id).expect("only present items are listed")
    }

    #[inline(always)]
    pub(crate) fn id_at(&self, cell: ItemCell) -> EntityId {
        EntityId(self.items.key_at(cell))
    }

    #[inline(always)]
    pub(crate) fn placement_at(&self, cell: ItemCell) -> Placement {
        self.placement_of(self.item(cell))
    }

    #[inline(always)]
    pub(crate) fn node_at(&self, cell: ItemCell) -> Option<NodeId> {
        self.item(cell).own_node()
    }

    #[inline]
    pub(crate) fn node_ridden_at(&self, cell: ItemCell) -> Option<NodeId> {
        self.nodes.ridden_by(self.item(cell))
    }

    /// The cell of an item's root, which may be the item.
    #[inline]
    pub(crate) fn root_at(&self, cell: ItemCell) -> ItemCell {
        let root = |node| self.cell_of_listed(self.carrier_of_node(self.nodes.forest.root(node)));
        let item = self.item(cell);
        item.nearest_node().filter(|_| item.rides()).map_or(cell, root)
    }

    #[inline]
    pub(crate) fn carrier_of_node(&self, node: NodeId) -> EntityId {
        self.nodes[node].carrier
    }

    pub(crate) fn node_of(&self, id: EntityId) -> Option<NodeId> {
        self.items.get(id.0)?.own_node()
    }

    /// How the nodes nest.
    #[inline]
    pub(crate) fn forest(&self) -> &Forest<()> {
        &self.nodes.forest
    }

    #[inline]
    pub(crate) fn stamp(&self) -> LinkStamp {
        self.stamp
    }

    #[inline(always)]
    pub(super) fn item(&self, cell: ItemCell) -> Item {
        self.items.value_at(cell)
    }

    #[inline(always)]
    pub(super) fn cell_of_hashed(&self, id: Hashed) -> Option<ItemCell> {
        let (cell, item) = self.items.find(id);
        item.map(|_| cell)
    }

    #[inline(always)]
    pub(super) fn placement_of(&self, item: Item) -> Placement {
        match item.nearest_node().filter(|_| item.rides()) {
            Some(node) => self.nodes[self.nodes.forest.root(node)].placement,
            None => item.own_placement(),
        }
    }

    pub(super) fn node_of_marked(&self, carrier: &Entry<T>) -> NodeId {
        self.node_of(carrier.id).expect("only carriers are marked")
    }
}
