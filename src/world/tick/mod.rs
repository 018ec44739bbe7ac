//! A tick has three steps.
//!
//! 1. [`prepare`], on one thread, brings the grid up to date and lists the observers with work.
//! 2. [`review`] decides each of those by itself. It writes only that observer's marks, so the
//!    list can be cut into parts anywhere, and a part can run on any thread.
//! 3. [`commit`], on one thread, records what the parts decided.

mod commit;
mod docket;
mod ebb;
mod findings;
mod follow;
mod hearing;
mod judge;
mod linger;
mod prepare;
mod quiet;
mod review;
mod scan;
mod verdicts;

pub(super) use ebb::Tides;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::changes::Span;
use super::grid::WindowScratch;
use super::observers::Observer;
use super::scene::Scene;
use super::{Changes, MAX_PARTS, Stats, World};
use crate::bits::BitSet;
use crate::pool::{self, Job};
use crate::sort::Sorter;
use crate::system::Instant;
use crate::{Error, Result, memory};
use linger::{Lingerer, Lingerers};
use quiet::Suspect;
use review::Part;

/// Below this much work, counted in scanned blocks, waking a thread costs more than it gains.
const WORK_FOR_THREADS: usize = 40_000;

/// More parts than threads even out the load, and make up for a thread that wakes late.
const PARTS_PER_THREAD: usize = 8;

const PART_PANICKED: &str = "a part of this tick panicked";

/// The scene, and the tick that is working on it.
pub(super) struct Round {
    pub(super) scene: Scene,
    /// The observers to review, neighbours together: a place in the high half, a number in the low.
    agenda: Vec<u64>,
    /// Whether it was drawn up for everyone.
    is_agenda_complete: bool,
    /// Whether too much has moved for a [`quiet`] tick.
    everyone_scans: bool,
    /// The observers whose scans can use the bounds of crowded cells.
    in_crowds: BitSet,
    parts: Vec<Mutex<Part>>,
    part_count: usize,
    /// The lingerers that each part found on the last tick.
    lingerers: Vec<Lingerers>,
    /// Whether it is worth the parts' while to prepare for running again.
    may_exceed_limit: bool,
    /// Enters that the parts have reported so far.
    enters: AtomicUsize,
    /// Every observer's budget, once the tick has proved too large without one.
    share: Option<u32>,
    review_began: Instant,
    window_scratch: WindowScratch,
    /// The changes' spans, not yet in order.
    spans: Vec<Span>,
    sorter: Sorter,
    suspects: Vec<Suspect>,
}

impl Round {
    pub(super) fn new(scene: Scene) -> Self {
        Self {
            scene,
            agenda: Vec::new(),
            is_agenda_complete: false,
            everyone_scans: false,
            in_crowds: BitSet::default(),
            parts: Vec::new(),
            part_count: 0,
            lingerers: Vec::new(),
            may_exceed_limit: false,
            enters: AtomicUsize::new(0),
            share: None,
            review_began: Instant::now(),
            window_scratch: WindowScratch::default(),
            spans: Vec::new(),
            sorter: Sorter::default(),
            suspects: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn lingerers(&self, observer: &Observer) -> &[Lingerer] {
        let span = &observer.lingerers;
        let range = span.range.start as usize..span.range.end as usize;
        self.lingerers.get(span.part as usize).map_or(&[], |lingerers| &lingerers.all()[range])
    }

    /// Readies `count` parts, and hands them back the buffers that the last tick's changes borrowed.
    fn deal(&mut self, count: usize, changes: &mut Changes) -> Result<()> {
        let missing = count.saturating_sub(self.parts.len());
        memory::reserve(&mut self.parts, missing)?;
        memory::reserve(&mut self.lingerers, missing)?;
        memory::reserve(&mut changes.ids, missing)?;
        for _ in 0..missing {
            self.parts.push(Mutex::default());
            self.lingerers.push(Lingerers::default());
            changes.ids.push(Vec::new());
        }
        changes.spans.clear();
        (changes.leave_count, changes.enter_count) = (0, 0);
        for (part, ids) in self.parts[..count].iter_mut().zip(&mut changes.ids) {
            let part = part.get_mut().expect(PART_PANICKED);
            part.verdicts.ids = std::mem::take(ids);
            part.outcome = None;
        }
        (self.part_count, self.share, self.enters) = (count, None, AtomicUsize::new(0));
        Ok(())
    }

    fn part(&self, part: usize) -> MutexGuard<'_, Part> {
        self.parts[part].lock().expect(PART_PANICKED)
    }

    fn is_over_limit(&self) -> bool {
        self.share.is_none() && self.enters.load(Relaxed) > self.scene.settings.max_enters as usize
    }

    /// The limit, divided equally between all observers.
    fn equal_share(&self) -> usize {
        (self.scene.settings.max_enters as usize / self.scene.observers.len()).max(1)
    }

    /// After reviews under `share`: a larger one that hands what was left unused to those who
    /// wait, if that is worth reviewing again.
    fn larger_share(&self, share: usize) -> Option<usize> {
        let waiting_in = |part| {
            self.part(part).verdicts.summaries.iter().filter(|summary| summary.has_backlog).count()
        };
        let waiting: usize = (0..self.part_count).map(waiting_in).sum();
        let unused =
            (self.scene.settings.max_enters as usize).saturating_sub(self.enters.load(Relaxed));
        unused.checked_div(waiting).filter(|&extra| extra >= share).map(|extra| share + extra)
    }

    /// Discards the reviews, so that they run again with `share` as every observer's budget.
    fn ration(&mut self, share: usize) {
        (self.share, self.enters) = (Some(share as u32), AtomicUsize::new(0));
        for mut part in (0..self.part_count).map(|part| self.part(part)) {
            part.verdicts.undo(&self.scene);
            part.outcome = None;
        }
    }
}

impl Job for Round {
    /// Does nothing if the part has run.
    fn run(&self, number: usize, _worker: usize) {
        let mut part = self.part(number);
        if part.outcome.is_none() {
            let cut = |number: usize| {
                (self.agenda.len() as u64 * number as u64 / self.part_count as u64) as usize
            };
            part.outcome = Some(part.review_all(self, &self.agenda[cut(number)..cut(number + 1)]));
        }
    }
}

impl World {
    /// Decides every pair from the state at this moment, and returns what changed.
    ///
    /// # Errors
    ///
    /// Only if the system runs out of memory. The world then refuses all further calls.
    pub fn tick(&mut self) -> Result<&Changes> {
        self.begin(None)?;
        self.end()
    }

    /// Begins a tick whose `parts` the caller runs on threads of its own. The result is the same
    /// as that of [`Self::tick`].
    pub fn begin_tick(&mut self, parts: usize) -> Result<SplitTick<'_>> {
        self.begin(Some(parts))?;
        Ok(SplitTick { world: Some(self) })
    }

    /// What the last tick returned.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// With no count of parts, chooses one for the world's own threads.
    pub(crate) fn begin(&mut self, parts: Option<usize>) -> Result<()> {
        self.scene()?;
        if parts.is_some_and(|parts| !(1..=MAX_PARTS).contains(&parts)) {
            return Err(Error::invalid("parts", "must be from 1 to 1,024"));
        }
        self.is_mid_tick = true;
        let began = Instant::now();
        let last_work = self.stats.blocks_scanned + 4 * self.stats.pairs_decided;
        self.stats = Stats::default();
        let round = pool::exclusive(&mut self.round);
        round.prepare(&mut self.stats)?;

        let work = last_work.max(16 * round.agenda.len() + self.stats.roots_seated);
        let is_shared =
            self.pool.threads() > 1 && work >= WORK_FOR_THREADS && round.agenda.len() > 1;
        let own_parts =
            if is_shared { (self.pool.threads() * PARTS_PER_THREAD).min(MAX_PARTS) } else { 1 };
        self.stats.parts = parts.unwrap_or(own_parts);
        round.deal(self.stats.parts, &mut self.changes)?;
        round.review_began = Instant::now();
        self.stats.prepare_time = round.review_began - began;
        Ok(())
    }

    pub(crate) fn run_part(&self, part: usize) -> Result<()> {
        if part >= self.round.part_count {
            return Err(Error::invalid(
                "part",
                "must be below the count of parts that the tick began with",
            ));
        }
        self.round.run(part, 0);
        Ok(())
    }

    pub(crate) fn end(&mut self) -> Result<&Changes> {
        self.run_remaining_parts();
        if self.round.is_over_limit() {
            let share = self.round.equal_share();
            self.review_rationed(share);
            if let Some(share) = self.round.larger_share(share) {
                self.review_rationed(share);
            }
        }
        let round = pool::exclusive(&mut self.round);
        let (reviewed, edited) = (Instant::now(), round.scene.entities.pending.len());
        round
            .commit(&mut self.changes, &mut self.stats)
            .inspect_err(|_| self.changes = Changes::default())?;
        self.stats.review_time = reviewed - round.review_began;
        self.give_memory_back(edited);
        self.stats.commit_time = reviewed.elapsed();
        self.is_mid_tick = false;
        Ok(&self.changes)
    }

    fn review_rationed(&mut self, share: usize) {
        pool::exclusive(&mut self.round).ration(share);
        self.run_remaining_parts();
    }

    fn run_remaining_parts(&mut self) {
        if (0..self.round.part_count).any(|part| self.round.part(part).outcome.is_none()) {
            self.pool.run(&self.round, self.round.part_count);
        }
    }
}

/// A tick that has begun. Share it between threads to run its parts. Dropping it ends the tick.
#[derive(Debug)]
#[must_use = "run its parts, then call `end`"]
pub struct SplitTick<'a> {
    world: Option<&'a mut World>,
}

impl<'a> SplitTick<'a> {
    /// Runs one part, unless it has run. Parts may run at once, and in any order.
    pub fn run_part(&self, part: usize) -> Result<()> {
        self.world.as_ref().expect("taken only when the tick ends").run_part(part)
    }

    /// Runs any parts that have not run, and returns what changed.
    pub fn end(mut self) -> Result<&'a Changes> {
        self.world.take().expect("taken only when the tick ends").end()
    }
}

impl Drop for SplitTick<'_> {
    fn drop(&mut self) {
        if let Some(world) = self.world.take().filter(|_| !std::thread::panicking()) {
            // The world remembers a failure, and reports it at the next call.
            let _ = world.end();
        }
    }
}
