//! Counters and timings, for a profiler.

use std::time::Duration;

use crate::simd::proximity::InstructionSet;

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
    /// Cells of the grid that have roots or subscribers.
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
    /// Tests of a block of up to 32 roots against a focus.
    pub blocks_scanned: usize,
    /// Pairs of observer and entity that went through the rules.
    pub pairs_decided: usize,
    /// Pairs that are held beyond the leave radius.
    pub pairs_lingering: usize,
    /// Spent on one thread, bringing the grid up to date.
    pub prepare_time: Duration,
    /// Spent in the parts. In a split tick, it is all the time from the beginning to the end.
    pub review_time: Duration,
    /// Spent on one thread, collecting the parts' lists.
    pub commit_time: Duration,
    /// Rows that position batches have skipped since the world was made.
    pub rows_skipped: u64,
    /// Updates that the tick listed.
    pub updates: usize,
}
