//! Trees of bounding boxes over curves, stored in columns so that the compiler vectorises them.
//!
//! Rounding is monotonic, so the distance to a box's nearest point is never more than the distance
//! to a curve inside. With the box's first row it gives a [`Rank`] that nothing inside can beat,
//! which prunes ties too. The shape of a tree therefore affects only speed.

use std::array;

use super::empty_with_capacity;
use super::metric::{Bounds, Curve, Ends, Rank, distance, greater, lesser};
use crate::{MAX_BATCH_ROWS, Result};

/// Curves in a leaf.
pub(super) const LEAF: usize = 16;
/// Children of a node.
const FAN: usize = 8;
const MAX_HEIGHT: usize = (MAX_BATCH_ROWS / LEAF).ilog(FAN) as usize + 1;

/// One point in each lane.
#[derive(Clone, Copy)]
struct Columns<const LANES: usize>([[f32; LANES]; 6]);

impl<const LANES: usize> Columns<LANES> {
    /// Infinitely far away. Only x is infinite, since y may be multiplied by 0.
    const VACANT: Self = {
        let mut columns = [[0.0; LANES]; 6];
        columns[0] = [f32::INFINITY; LANES];
        Self(columns)
    };

    #[inline(always)]
    fn get(&self, lane: usize) -> Ends {
        array::from_fn(|axis| self.0[axis][lane])
    }

    fn set(&mut self, lane: usize, ends: Ends) {
        self.0.iter_mut().zip(ends).for_each(|(column, number)| column[lane] = number);
    }
}

#[repr(align(64))]
struct Leaf {
    curves: Columns<LEAF>,
    rows: [u32; LEAF],
}

impl Leaf {
    #[inline(never)]
    fn distances(&self, wanted: Ends, y_scale: f32) -> [f32; LEAF] {
        let mut distances = [0.0; LEAF];
        for (lane, gap) in distances.iter_mut().enumerate() {
            *gap = distance(self.curves.get(lane), wanted, y_scale);
        }
        distances
    }
}

#[repr(align(64))]
struct Node {
    low: Columns<FAN>,
    high: Columns<FAN>,
    first_rows: [u32; FAN],
    /// The children lie side by side, among the leaves if this node is on the lowest level.
    first_child: usize,
}

impl Node {
    #[inline(never)]
    fn distances(&self, wanted: Ends, y_scale: f32) -> [f32; FAN] {
        let mut distances = [0.0; FAN];
        for (lane, gap) in distances.iter_mut().enumerate() {
            let (low, high) = (self.low.get(lane), self.high.get(lane));
            let closest =
                array::from_fn(|axis| lesser(greater(wanted[axis], low[axis]), high[axis]));
            *gap = distance(closest, wanted, y_scale);
        }
        distances
    }
}

#[inline(always)]
fn ranks<const LANES: usize>(distances: [f32; LANES], rows: &[u32; LANES]) -> [Rank; LANES] {
    array::from_fn(|lane| Rank::new(distances[lane], rows[lane], lane))
}

#[inline(always)]
fn least<const LANES: usize>(ranks: &[Rank; LANES]) -> Rank {
    ranks.iter().copied().fold(Rank::NONE, Rank::min)
}

#[derive(Clone, Copy)]
pub(super) struct Tree {
    root: u32,
    /// Levels of nodes: at least 1.
    height: u32,
}

/// What a parent needs to know of a child: its box and its first row.
type Summary = (Bounds, u32);
const NOTHING: Summary = (Bounds::EMPTY, u32::MAX);

#[derive(Default)]
pub(super) struct Trees {
    leaves: Vec<Leaf>,
    nodes: Vec<Node>,
    /// The level being built on.
    level: Vec<Summary>,
}

impl Trees {
    /// Forgets all trees, and reserves all that `curves` curves in `trees` trees can need.
    pub(super) fn reset(&mut self, curves: usize, trees: usize) -> Result<()> {
        let leaves = curves / LEAF + trees;
        empty_with_capacity(&mut self.leaves, leaves)?;
        empty_with_capacity(&mut self.level, leaves)?;
        // A tree of n leaves has at most 1 + n / 4 nodes. Nine leaves come closest, with three.
        empty_with_capacity(&mut self.nodes, trees + leaves / 4)
    }

    /// Builds a tree, from the leaves up, over at least one curve in k-d order.
    pub(super) fn build<'a>(&mut self, curves: impl Iterator<Item = &'a Curve>) -> Tree {
        let mut first_child = self.leaves.len();
        self.level.clear();
        let mut curves = curves.peekable();
        while curves.peek().is_some() {
            let mut leaf = Leaf { curves: Columns::VACANT, rows: [0; LEAF] };
            let (mut bounds, mut first_row) = NOTHING;
            for (lane, curve) in (0..LEAF).zip(&mut curves) {
                leaf.curves.set(lane, curve.ends);
                leaf.rows[lane] = curve.row;
                bounds = bounds.including(curve.ends, curve.ends);
                first_row = first_row.min(curve.row);
            }
            self.leaves.push(leaf);
            self.level.push((bounds, first_row));
        }
        let mut height = 0;
        while height == 0 || self.level.len() > 1 {
            let first_parent = self.nodes.len();
            self.add_parents(first_child);
            first_child = first_parent;
            height += 1;
        }
        Tree { root: first_child as u32, height }
    }

    /// Replaces `level` with the level above it.
    fn add_parents(&mut self, first_child: usize) {
        let parents = self.level.len().div_ceil(FAN);
        for parent in 0..parents {
            let mut node = Node {
                low: Columns::VACANT,
                high: Columns::VACANT,
                first_rows: [0; FAN],
                first_child: first_child + parent * FAN,
            };
            let (mut bounds, mut first_row) = NOTHING;
            for (lane, &(child, row)) in self.level[parent * FAN..].iter().take(FAN).enumerate() {
                node.low.set(lane, child.low);
                node.high.set(lane, child.high);
                node.first_rows[lane] = row;
                bounds = bounds.including(child.low, child.high);
                first_row = first_row.min(row);
            }
            self.nodes.push(node);
            self.level[parent] = (bounds, first_row);
        }
        self.level.truncate(parents);
    }

    /// Searches depth first, taking each node's children from the most promising on.
    pub(super) fn nearest(&self, tree: Tree, wanted: Ends, y_scale: f32) -> Rank {
        let open = |node: usize| {
            let node = &self.nodes[node];
            (node.first_child, ranks(node.distances(wanted, y_scale), &node.first_rows))
        };
        let mut best = Rank::NONE;
        let mut path = [(0, [Rank::NONE; FAN]); MAX_HEIGHT];
        let mut depth = 0;
        path[0] = open(tree.root as usize);
        loop {
            let (first_child, untried) = &mut path[depth];
            let next = least(untried);
            if next >= best {
                let Some(parent) = depth.checked_sub(1) else { return best };
                depth = parent;
                continue;
            }
            untried[next.lane() % FAN] = Rank::NONE;
            let child = *first_child + next.lane();
            if depth + 1 < tree.height as usize {
                depth += 1;
                path[depth] = open(child);
            } else {
                let leaf = &self.leaves[child];
                best = best.min(least(&ranks(leaf.distances(wanted, y_scale), &leaf.rows)));
            }
        }
    }
}
