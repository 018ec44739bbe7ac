//! What a part has decided, written down for the commit.

use std::cmp::Reverse;
use std::ops::Range;

use super::linger::Lingerers;
use crate::sort::Sorter;
use crate::storage::Slot;
use crate::world::grid::{Marks, Sight};
use crate::world::scene::Scene;
use crate::{EntityId, Result, memory};

/// What an observer's marks for one block were before a decision, in case the tick is run again.
#[derive(Clone, Copy, Debug)]
struct Undo {
    observer: u32,
    sight: u32,
    marks: Marks,
}

/// A new value for [`crate::world::ties::Tie::kept`].
#[derive(Clone, Copy, Debug)]
pub(super) struct TieEdit {
    pub(super) observer: u32,
    pub(super) slot: Slot,
    pub(super) kept: bool,
}

/// One observer's share of the verdicts.
#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub(super) observer: u32,
    pub(super) leaves: u32,
    pub(super) enters: u32,
    pub(super) lingerers: Range<u32>,
    /// Whether its budget left arrivals waiting.
    pub(super) has_backlog: bool,
}

/// One observer's enters or leaves, not yet in order. Most are roots, which sort by id alone.
#[derive(Debug, Default)]
pub(super) struct List {
    roots: Vec<EntityId>,
    passengers: Vec<(u32, EntityId)>,
}

impl List {
    #[inline(always)]
    pub(super) fn push(&mut self, depth: u32, id: EntityId) -> Result<()> {
        if depth == 0 {
            memory::push(&mut self.roots, id)
        } else {
            memory::push(&mut self.passengers, (depth, id))
        }
    }

    fn len(&self) -> usize {
        self.roots.len() + self.passengers.len()
    }
}

#[derive(Debug, Default)]
pub(super) struct Verdicts {
    pub(super) summaries: Vec<Summary>,
    /// Each observer's leaves, then its enters.
    pub(super) ids: Vec<EntityId>,
    pub(super) lingerers: Lingerers,
    undo_log: Vec<Undo>,
    pub(super) tie_edits: Vec<TieEdit>,
    pub(super) blocks_scanned: usize,
    pub(super) pairs_decided: usize,
    sorter: Sorter,
    // Of the observer under review.
    pub(super) leaves: List,
    pub(super) enters: List,
}

impl Verdicts {
    pub(super) fn clear(&mut self) {
        self.summaries.clear();
        self.ids.clear();
        self.lingerers.clear();
        self.undo_log.clear();
        self.tie_edits.clear();
        (self.blocks_scanned, self.pairs_decided) = (0, 0);
    }

    /// Notes the marks of one of an observer's sights, before they change.
    pub(super) fn log(&mut self, observer: u32, sights: &[Sight], sight: u32) -> Result<()> {
        let marks = sights[sight as usize].marks();
        memory::push(&mut self.undo_log, Undo { observer, sight, marks })
    }

    /// Puts the marks back as they were before the reviews.
    pub(super) fn undo(&self, scene: &Scene) {
        for &Undo { observer, sight, marks } in self.undo_log.iter().rev() {
            scene.grid.sights(&scene.observers[observer].outlook)[sight as usize].set_marks(marks);
        }
    }

    /// Puts the lists of the observer under review in order, and returns how many enters it has.
    pub(super) fn sum_up(&mut self, observer: u32, has_backlog: bool) -> Result<usize> {
        let Self { leaves, enters, ids, sorter, .. } = self;
        let first_lingerer = self.summaries.last().map_or(0, |summary| summary.lingerers.end);
        let summary = Summary {
            observer,
            leaves: leaves.len() as u32,
            enters: enters.len() as u32,
            lingerers: first_lingerer
                ..u32::try_from(self.lingerers.all().len())
                    .map_err(|_| crate::Error::out_of_memory())?,
            has_backlog,
        };
        let enter_count = enters.len();
        memory::push(&mut self.summaries, summary)?;
        if ids.capacity() - ids.len() < leaves.len() + enter_count {
            // Doubled, since a mass join would otherwise copy them many times.
            memory::reserve(ids, (leaves.len() + enter_count).max(ids.len()))?;
        }

        if !leaves.passengers.is_empty() {
            leaves.passengers.sort_unstable_by_key(|&(depth, id)| (Reverse(depth), id));
            ids.extend(leaves.passengers.drain(..).map(|(_, id)| id));
        }
        sorter.drain_into(&mut leaves.roots, ids, |id| id.0)?;
        sorter.drain_into(&mut enters.roots, ids, |id| id.0)?;
        if !enters.passengers.is_empty() {
            enters.passengers.sort_unstable();
            ids.extend(enters.passengers.drain(..).map(|(_, id)| id));
        }
        Ok(enter_count)
    }
}
