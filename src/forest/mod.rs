//! Who rides in whom: ordered links between slots, and the root of each.
//!
//! All members of a tree point at one record with its root and size, so both are found in constant
//! time. The price is that a link or a cut relabels the smaller of its two sides. Depths are not
//! stored, and nothing here recurses or allocates a stack.

mod walk;

use crate::simd::prefetch;
use crate::storage::{List, Lists, NONE, Recyclable, Row, Slab, Slot};
use crate::{Result, memory};
use walk::{Step, Walk};

#[derive(Clone, Copy, Debug)]
struct Node {
    carrier: Slot,
    /// Its row among its carrier's riders.
    row: Row,
    riders: List,
    rider_count: u32,
    /// `NONE` for a lone slot, which needs no record.
    tree: u32,
}

const LONE: Node =
    Node { carrier: NONE, row: NONE, riders: List::EMPTY, rider_count: 0, tree: NONE };

/// A rider, as its carrier lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    slot: Slot,
    /// Whether anything rides in it. This spares a walk from visiting the nodes of leaves.
    carries: bool,
}

impl Member {
    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.slot
    }
}

#[derive(Clone, Copy, Debug)]
struct Tree {
    root: Slot,
    size: u32,
}

impl Recyclable for Tree {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.root
    }
}

/// Each rider has a payload `P` stored beside its siblings', so that a walk reads them in a block.
///
/// The owner hands out slots. One that it reuses must be lone: no carrier and no riders.
#[derive(Clone, Debug)]
pub(crate) struct Forest<P> {
    nodes: Vec<Node>,
    trees: Slab<Tree>,
    /// A row is marked if its rider carries others.
    riders: Lists<(Slot, P)>,
}

impl<P> Default for Forest<P> {
    fn default() -> Self {
        Self { nodes: Vec::new(), trees: Slab::default(), riders: Lists::default() }
    }
}

impl<P: Copy> Forest<P> {
    /// Makes room for `count` calls of [`Self::push_slot`].
    #[inline]
    pub(crate) fn reserve_slots(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.nodes, count)
    }

    /// Adds the next slot, lone.
    #[inline]
    pub(crate) fn push_slot(&mut self) {
        self.nodes.push(LONE);
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.nodes.len()
    }

    /// Makes room for `count` calls of [`Self::link`], [`Self::relink`] or [`Self::cut`].
    #[inline]
    pub(crate) fn reserve_links(&mut self, count: usize) -> Result<()> {
        // A relink between trees can make a record at its cut, and another at its link.
        self.trees.reserve(2 * count)?;
        self.riders.reserve(count, count)
    }

    /// Makes room for `count` calls of [`Self::cut`].
    #[inline]
    pub(crate) fn reserve_cuts(&mut self, count: usize) -> Result<()> {
        self.trees.reserve(count)
    }

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.trees.clear();
        self.riders.clear();
    }

    #[inline]
    pub(crate) fn carrier(&self, slot: Slot) -> Option<Slot> {
        Some(self.node(slot).carrier).filter(|&carrier| carrier != NONE)
    }

    #[inline]
    pub(crate) fn root(&self, slot: Slot) -> Slot {
        self.tree(slot).root
    }

    /// The size of the whole tree that `slot` is in, its root included.
    #[inline]
    pub(crate) fn tree_size(&self, slot: Slot) -> u32 {
        self.tree(slot).size
    }

    #[inline]
    pub(crate) fn has_riders(&self, slot: Slot) -> bool {
        self.node(slot).riders != List::EMPTY
    }

    #[inline]
    pub(crate) fn rider_count(&self, slot: Slot) -> usize {
        self.node(slot).rider_count as usize
    }

    /// The direct riders, in the order in which they linked.
    #[inline]
    pub(crate) fn riders(&self, slot: Slot) -> impl Iterator<Item = (Member, &P)> + Clone {
        let rows = self.riders.iter(self.node(slot).riders);
        rows.map(|(&(slot, ref payload), carries)| (Member { slot, carries }, payload))
    }

    #[inline]
    pub(crate) fn last_rider(&self, slot: Slot) -> Option<Slot> {
        self.riders.last_row(self.node(slot).riders).map(|row| self.riders.get(row).0)
    }

    /// Everything aboard `slot`, depth first, each carrier before its riders.
    pub(crate) fn descendants(&self, slot: Slot) -> impl Iterator<Item = (Member, &P)> + Clone {
        let mut walk = Walk::below(self, slot);
        std::iter::from_fn(move || walk.next(self))
            .map(|(member, row)| (member, &self.riders.get(row).1))
    }

    /// Whether `carrier` is `slot` or rides in it.
    pub(crate) fn would_cycle(&self, slot: Slot, carrier: Slot) -> bool {
        if !self.has_riders(slot) || self.root(slot) != self.root(carrier) {
            return slot == carrier;
        }
        if self.carrier(slot).is_none() {
            return true;
        }
        // A carrier aboard `slot` is no more steps below it than `slot` has riders. So a walk
        // over them bounds the climb, and the check costs the lesser of depth and load.
        let mut load = Walk::below(self, slot);
        let mut above = carrier;
        while above != slot {
            above = self.node(above).carrier;
            if above == NONE || load.step(self) == Step::Done {
                return false;
            }
        }
        true
    }

    /// Makes the root `slot` the last rider of `carrier`, which is in another tree.
    #[inline]
    pub(crate) fn link(&mut self, slot: Slot, carrier: Slot, payload: P) {
        let (load, parent) = (self.tree(slot), self.tree(carrier));
        let (larger, smaller) =
            if load.size <= parent.size { (parent.root, slot) } else { (slot, parent.root) };
        let joined = Tree { root: parent.root, size: load.size + parent.size };

        let dropped = self.node(smaller).tree;
        if dropped != NONE {
            self.trees.remove(dropped);
        }
        match self.node(larger).tree {
            NONE => self.node_mut(larger).tree = self.trees.insert(joined),
            kept => self.trees[kept] = joined,
        }
        self.label(smaller, self.node(larger).tree);
        self.attach(slot, carrier, payload);
    }

    /// Makes the rider `slot` the last rider of `carrier`, which must not be aboard it.
    pub(crate) fn relink(&mut self, slot: Slot, carrier: Slot) {
        if self.node(slot).tree == self.node(carrier).tree {
            let payload = self.detach(slot);
            self.attach(slot, carrier, payload);
        } else {
            let payload = self.cut(slot);
            self.link(slot, carrier, payload);
        }
    }

    /// Makes the rider `slot` a root. What it carries stays aboard.
    #[inline]
    pub(crate) fn cut(&mut self, slot: Slot) -> P {
        let (record, whole) = (self.node(slot).tree, self.tree(slot));
        let payload = self.detach(slot);

        let smaller = self.smaller_of(slot, whole.root);
        let larger_root = if smaller.root == slot { whole.root } else { slot };
        self.trees[record] = Tree { root: larger_root, size: whole.size - smaller.size };
        if self.trees[record].size == 1 {
            self.trees.remove(record);
            self.node_mut(larger_root).tree = NONE;
        }
        let label = if smaller.size == 1 { NONE } else { self.trees.insert(smaller) };
        self.label(smaller.root, label);
        payload
    }

    #[inline]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch(self.node(slot));
    }

    #[inline]
    fn node(&self, slot: Slot) -> &Node {
        &self.nodes[slot as usize]
    }

    #[inline]
    fn node_mut(&mut self, slot: Slot) -> &mut Node {
        &mut self.nodes[slot as usize]
    }

    #[inline]
    fn tree(&self, slot: Slot) -> Tree {
        match self.node(slot).tree {
            NONE => Tree { root: slot, size: 1 },
            record => self.trees[record],
        }
    }

    /// Walks two trees in step until one ends, so that the cost is that of the smaller.
    #[inline]
    fn smaller_of(&self, first: Slot, second: Slot) -> Tree {
        if !self.has_riders(first) {
            return Tree { root: first, size: 1 };
        }
        let mut sides =
            [first, second].map(|root| (Walk::below(self, root), Tree { root, size: 1 }));
        loop {
            for (walk, tree) in &mut sides {
                match walk.step(self) {
                    Step::Rider(..) => tree.size += 1,
                    Step::Climbed => {}
                    Step::Done => return *tree,
                }
            }
        }
    }

    #[inline]
    fn label(&mut self, top: Slot, tree: u32) {
        self.node_mut(top).tree = tree;
        if self.has_riders(top) {
            let mut walk = Walk::below(self, top);
            while let Some((member, _)) = walk.next(self) {
                self.node_mut(member.slot()).tree = tree;
            }
        }
    }

    #[inline]
    fn attach(&mut self, slot: Slot, carrier: Slot, payload: P) {
        let carries = self.has_riders(slot);
        let parent = &mut self.nodes[carrier as usize];
        let row = self.riders.push(&mut parent.riders, (slot, payload), carries);
        parent.rider_count += 1;
        let node = self.node_mut(slot);
        (node.carrier, node.row) = (carrier, row);
        self.update_mark(carrier);
    }

    #[inline]
    fn detach(&mut self, slot: Slot) -> P {
        let Node { carrier, row, .. } = *self.node(slot);
        let parent = &mut self.nodes[carrier as usize];
        let (_, payload) = self.riders.remove(&mut parent.riders, row);
        parent.rider_count -= 1;
        self.node_mut(slot).carrier = NONE;
        self.update_mark(carrier);
        payload
    }

    #[inline]
    fn update_mark(&mut self, slot: Slot) {
        if self.carrier(slot).is_some() {
            self.riders.set_mark(self.node(slot).row, self.has_riders(slot));
        }
    }
}
