//! `kiddo`'s k-d trees: the immutable one built anew when much has moved, else the mutable one.

use std::num::NonZeroUsize;

use anyhow::Result;
use kiddo::leaf_strategies::{VecOfArenas, VecOfArrays};
use kiddo::{Eytzinger, KdTree, SquaredEuclidean};

use super::{Index, Nearest, Point, put};

/// The mutable tree serves while fewer than one point in this many changes on a tick.
const FEW_CHANGES: usize = 8;

type Tree<Leaves, const LEAF: usize> = KdTree<f32, u32, Eytzinger, Leaves, 2, LEAF>;

#[derive(Default)]
enum Built<const LEAF: usize> {
    #[default]
    Nothing,
    Immutable(Tree<VecOfArenas<f32, u32, 2, LEAF>, LEAF>),
    Mutable(Tree<VecOfArrays<f32, u32, 2, LEAF>, LEAF>),
}

struct Change {
    slot: u32,
    from: Option<Point>,
    to: Option<Point>,
}

/// `LEAF` is the number of points in a leaf.
#[derive(Default)]
pub struct Kiddo<const LEAF: usize> {
    points: Vec<Option<Point>>,
    /// Those of this tick, while they are few.
    changes: Vec<Change>,
    has_many_changes: bool,
    entries: Vec<(u32, Point)>,
    tree: Built<LEAF>,
}

impl<const LEAF: usize> Kiddo<LEAF> {
    fn change(&mut self, slot: u32, to: Option<Point>) {
        let from = std::mem::replace(&mut self.points[slot as usize], to);
        if !self.has_many_changes {
            self.changes.push(Change { slot, from, to });
            self.has_many_changes = self.changes.len() * FEW_CHANGES > self.points.len();
        }
    }

    fn rebuild(&mut self) -> Result<()> {
        self.entries.clear();
        self.entries.extend((0..).zip(&self.points).filter_map(|(slot, at)| Some((slot, (*at)?))));
        // The old tree goes first, so that the new one can have its memory.
        self.tree = Built::Nothing;
        self.tree = if self.has_many_changes {
            Built::Immutable(KdTree::new_from_entries(&self.entries)?)
        } else {
            Built::Mutable(KdTree::new_from_entries(&self.entries)?)
        };
        Ok(())
    }
}

impl<const LEAF: usize> Index for Kiddo<LEAF> {
    fn insert(&mut self, slot: u32, point: Point) {
        put(&mut self.points, slot, None);
        self.change(slot, Some(point));
    }

    fn remove(&mut self, slot: u32) {
        self.change(slot, None);
    }

    fn set_position(&mut self, slot: u32, point: Point) {
        self.change(slot, Some(point));
    }

    fn commit(&mut self) -> Result<()> {
        match &mut self.tree {
            Built::Mutable(tree) if !self.has_many_changes => {
                for Change { slot, from, to } in &self.changes {
                    if let Some(from) = from {
                        tree.remove(from, *slot);
                    }
                    if let Some(to) = to {
                        tree.add(to, *slot)?;
                    }
                }
            }
            _ => self.rebuild()?,
        }
        self.changes.clear();
        self.has_many_changes = false;
        Ok(())
    }

    fn find(&self, centre: Point, radius: f32, found: &mut Vec<u32>) {
        // The two trees are of different types, and the traits that a query needs are private.
        macro_rules! visit {
            ($tree:expr) => {
                $tree
                    .query(&centre)
                    .within::<SquaredEuclidean<f32>>(radius * radius)
                    .unsorted()
                    .without_distances()
                    .visit(|neighbour| found.push(neighbour.item))
            };
        }
        match &self.tree {
            Built::Nothing => {}
            Built::Immutable(tree) => visit!(tree),
            Built::Mutable(tree) => visit!(tree),
        }
    }
}

impl<const LEAF: usize> Nearest for Kiddo<LEAF> {
    fn find_nearest(
        &mut self,
        centre: Point,
        radius: f32,
        most: NonZeroUsize,
        found: &mut Vec<u32>,
    ) {
        macro_rules! append {
            ($tree:expr) => {{
                let query = $tree.query(&centre).nearest_n::<SquaredEuclidean<f32>>(most);
                found.extend(query.within(radius * radius).execute().iter().map(|near| near.item))
            }};
        }
        match &self.tree {
            Built::Nothing => {}
            Built::Immutable(tree) => append!(tree),
            Built::Mutable(tree) => append!(tree),
        }
    }
}
