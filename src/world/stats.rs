//! Counters and timings, for a profiler.

use std::time::Duration;

use super::{InstructionSet, World};

/// A world's size now, and the work of its last tick. The work depends on the options' tuning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Ticks so far.
    pub ticks: u64,
    /// Entities now.
    pub entities: usize,
    /// Observers now.
    pub observers: usize,
    /// Rows that position batches have skipped since the world was made.
    pub rows_skipped: u64,
    /// Cells of the grid that have roots or watchers.
    pub cells: usize,
    /// Threads that can work on a tick: the caller's, and the workers that the system granted.
    pub threads: usize,
    /// The instructions in use. Never [`InstructionSet::Auto`].
    pub instruction_set: InstructionSet,
    /// Parts that the tick was run in.
    pub parts: usize,
    /// Roots that were new, changed cell, or changed in more than position.
    pub roots_seated: usize,
    /// Observers that the tick had a reason to look at.
    pub observers_reviewed: usize,
    /// Blocks of up to 32 roots that observers scanned.
    pub blocks_scanned: usize,
    /// Pairs of observer and root that went through the rules.
    pub pairs_decided: usize,
    /// Pairs that are held beyond the leave radius.
    pub pairs_lingering: usize,
    /// Spent on one thread, bringing the grid up to date.
    pub prepare_time: Duration,
    /// Spent in the parts. In a split tick, it is all the time from the beginning to the end.
    pub review_time: Duration,
    /// Spent on one thread, recording what the parts decided.
    pub commit_time: Duration,
}

impl World {
    /// The world's size, and what its last tick cost.
    pub fn stats(&self) -> Stats {
        let scene = &self.round.scene;
        Stats {
            ticks: scene.ticks,
            entities: scene.entities.len(),
            observers: scene.observers.len(),
            rows_skipped: scene.rows_skipped,
            cells: scene.grid.cell_count(),
            threads: self.pool.threads(),
            instruction_set: scene.settings.kernel.instruction_set(),
            ..self.stats
        }
    }
}
