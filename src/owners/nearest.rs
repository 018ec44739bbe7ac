//! Finds the nearest curve for the definitions that no owner matched exactly.
//!
//! Curves are grouped by prefab and temp flag. A group that nobody asks about is ignored, one that
//! few ask about is scanned, and the others get a tree.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::metric::{Curve, Ends, Rank, distance, ends};
use super::split::Splitter;
use super::tree::{LEAF, Tree, Trees};
use super::{OwnerCandidate, OwnerDefinition, ResolverOptions};
use crate::memory::HashMap;
use crate::pool::{Job, Pool, exclusive};
use crate::{Result, UpAxis};

/// Building a tree costs about as much as this many scans of its curves.
const QUERIES_FOR_A_TREE: u32 = 32;
/// Enough work to be worth waking a thread.
const QUERIES_PER_PART: usize = 1024;
const NO_ROW: u32 = u32::MAX;

#[derive(Default)]
struct Group {
    queries: u32,
    first_curve: u32,
    curves: u32,
    tree: Option<Tree>,
}

impl Group {
    fn range(&self) -> Range<usize> {
        self.first_curve as usize..(self.first_curve + self.curves) as usize
    }

    fn deserves_tree(&self) -> bool {
        self.curves as usize > LEAF && self.queries >= QUERIES_FOR_A_TREE
    }
}

struct Query {
    wanted: Ends,
    definition: u32,
    group: u32,
    /// The owner's row, written by whichever thread runs the query.
    answer: AtomicU32,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Split,
    Search,
}

#[derive(Default)]
pub(super) struct Nearest {
    y_scale: f32,
    up_axis: UpAxis,
    stage: Stage,
    group_of: HashMap<(u64, u32), u32>,
    groups: Vec<Group>,
    queries: Vec<Query>,
    /// The row and the group of each curve that some query needs.
    members: Vec<(u32, u32)>,
    /// Group by group.
    curves: Vec<Curve>,
    splitter: Splitter,
    trees: Trees,
}

impl Nearest {
    /// Forgets the last batch, and reserves all that one of this size can need.
    pub(super) fn reset(
        &mut self,
        owners: usize,
        definitions: usize,
        pool: &Pool,
        options: &ResolverOptions,
    ) -> Result<()> {
        (self.y_scale, self.up_axis) = (options.y_scale, options.up_axis);
        self.group_of.clear();
        self.group_of.try_reserve(definitions)?;
        super::empty_with_capacity(&mut self.groups, definitions)?;
        super::empty_with_capacity(&mut self.queries, definitions)?;
        super::empty_with_capacity(&mut self.members, owners)?;
        super::empty_with_capacity(&mut self.curves, owners)?;
        let most_trees = (definitions / QUERIES_FOR_A_TREE as usize).min(owners / LEAF);
        self.splitter.reset(owners, most_trees, pool.threads())?;
        self.trees.reset(owners, most_trees)
    }

    /// Queues the definition in row `definition`.
    #[inline]
    pub(super) fn ask(&mut self, definition: u32, wanted: &OwnerDefinition) {
        let group = *self.group_of.entry((wanted.prefab, wanted.flags)).or_insert_with(|| {
            self.groups.push(Group::default());
            self.groups.len() as u32 - 1
        });
        self.groups[group as usize].queries += 1;
        let wanted = ends(wanted.position, wanted.rotation, self.up_axis);
        self.queries.push(Query { wanted, definition, group, answer: AtomicU32::new(NO_ROW) });
    }

    /// Copies the curves in `rows` that the queued definitions can get, with a counting sort.
    pub(super) fn add_curves(&mut self, owners: &[OwnerCandidate], rows: &[u32]) {
        for &row in rows {
            let owner = &owners[row as usize];
            let name = (owner.prefab, owner.flags & OwnerCandidate::TEMP);
            if let Some(&group) = self.group_of.get(&name) {
                self.groups[group as usize].curves += 1;
                self.members.push((row, group));
            }
        }
        let mut next = 0;
        for group in &mut self.groups {
            group.first_curve = next;
            next += std::mem::take(&mut group.curves);
        }
        self.curves.resize(self.members.len(), Curve::default());
        for &(row, group) in &self.members {
            let (owner, group) = (&owners[row as usize], &mut self.groups[group as usize]);
            self.curves[group.range().end] =
                Curve { ends: ends(owner.position, owner.rotation, self.up_axis), row };
            group.curves += 1;
        }
    }

    /// Calls `found` with the rows of each queued definition and its nearest curve, if it has one.
    pub(super) fn answer(
        job: &mut Arc<Self>,
        pool: &mut Pool,
        mut found: impl FnMut(usize, usize),
    ) {
        Self::build_trees(job, pool);
        exclusive(job).stage = Stage::Search;
        pool.run(job, job.queries.len().div_ceil(QUERIES_PER_PART));
        for query in &job.queries {
            let row = query.answer.load(Relaxed);
            if row != NO_ROW {
                found(query.definition as usize, row as usize);
            }
        }
    }

    fn build_trees(job: &mut Arc<Self>, pool: &mut Pool) {
        let this = exclusive(job);
        let ranges = this.groups.iter().filter(|group| group.deserves_tree()).map(Group::range);
        let parts = this.splitter.begin(&this.curves, ranges, this.y_scale);
        this.stage = Stage::Split;
        pool.run(job, parts);

        let this = exclusive(job);
        for group in this.groups.iter_mut().filter(|group| group.deserves_tree()) {
            let curves = this.splitter.in_order(group.range(), &this.curves);
            group.tree = Some(this.trees.build(curves));
        }
    }

    fn search_part(&self, part: usize) {
        let from_here = &self.queries[part * QUERIES_PER_PART..];
        let queries = &from_here[..from_here.len().min(QUERIES_PER_PART)];
        // The parts of one owner tend to come together, with the same definition.
        for repeats in queries.chunk_by(|a, b| a.wanted == b.wanted && a.group == b.group) {
            let best = self.search(&repeats[0]);
            if best < Rank::NONE {
                repeats.iter().for_each(|query| query.answer.store(best.row(), Relaxed));
            }
        }
    }

    fn search(&self, query: &Query) -> Rank {
        let group = &self.groups[query.group as usize];
        if let Some(tree) = group.tree {
            return self.trees.nearest(tree, query.wanted, self.y_scale);
        }
        let rank = |curve: &Curve| {
            Rank::new(distance(curve.ends, query.wanted, self.y_scale), curve.row, 0)
        };
        self.curves[group.range()].iter().map(rank).fold(Rank::NONE, Rank::min)
    }
}

impl Job for Nearest {
    fn run(&self, part: usize, worker: usize) {
        match self.stage {
            Stage::Split => self.splitter.finish_part(part, worker, &self.curves, self.y_scale),
            Stage::Search => self.search_part(part),
        }
    }
}
