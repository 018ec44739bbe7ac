//! Begins and ends ticks: all that happens on the caller's thread.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use super::compact::ShrinkPolicies;
use super::review::{Pass, Totals};
use super::work_list::WorkList;
use super::{Once, Tick, lock, prepare};
use crate::pool::{self, Job, Pool};
use crate::sort::Sorter;
use crate::system::Instant;
use crate::world::changes::{ChangeSpan, Changes, Lists, UpdateSpan};
use crate::world::options::{MAX_PARTS, WorldOptions};
use crate::world::scene::Scene;
use crate::world::stats::Stats;
use crate::world::store::Settings;
use crate::{Error, Result, memory};

/// Below this much work, counted in tests of a block, waking a thread costs more than it gains.
const WORK_FOR_THREADS: usize = 60_000;

/// A review costs about this many tests of a block, and so does deciding a pair.
const WORK_PER_REVIEW: usize = 24;

/// More parts than threads even out the load, and make up for a thread that wakes late.
const PARTS_PER_THREAD: usize = 8;

const MOST_SCANS: usize = 64;

fn get_mut<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().expect("a part of this tick panicked")
}

/// A world's state, with the threads that work on it and the results of its last tick.
pub(crate) struct Ticker {
    /// Shared with the workers during a tick, and at no other time.
    pub(super) tick: Arc<Tick>,
    pub(crate) pool: Pool,
    pub(crate) changes: Changes,
    pub(crate) stats: Stats,
    pub(super) policies: ShrinkPolicies,
    pub(super) sorters: (Sorter<ChangeSpan>, Sorter<UpdateSpan>),
    reviews_began: Instant,
}

impl Ticker {
    pub(crate) fn new(options: &WorldOptions) -> Result<Self> {
        let settings = Settings::new(options)?;
        let pool = Pool::new(options.threads)?;
        let scene = Scene::new(settings)?;
        memory::check_headroom(memory::FIXED_PARTS_BYTES)?;
        Ok(Self {
            tick: Arc::new(Tick::new(scene, None)),
            pool,
            changes: Changes::default(),
            stats: Stats::default(),
            policies: ShrinkPolicies::default(),
            sorters: Default::default(),
            reviews_began: Instant::now(),
        })
    }

    #[inline]
    pub(crate) fn state(&self) -> &Tick {
        &self.tick
    }

    #[inline]
    pub(crate) fn state_mut(&mut self) -> &mut Tick {
        pool::exclusive(&mut self.tick)
    }

    /// With no count of parts, chooses one for the world's own threads.
    pub(crate) fn begin(&mut self, parts: Option<usize>) -> Result<()> {
        let (began, last) = (Instant::now(), std::mem::take(&mut self.stats));
        let tick = pool::exclusive(&mut self.tick);
        let (scene, prepared) = (&mut tick.scene, &mut tick.prepared);
        scene.ticks += 1;
        prepare::prepare(scene, prepared)?;
        let is_busy = 4 * last.observers_reviewed > scene.store.observers.len();
        scene.order.update(&scene.store, &scene.foci, scene.ticks, is_busy)?;
        let mut work = WORK_PER_REVIEW * (last.pairs_decided + last.observers_reviewed);
        if let Some(updates) = &mut tick.updates {
            updates.begin_tick(scene, &mut prepared.hits)?;
            work += if updates.scans_everyone() { scene.pairs.count } else { 0 };
        }
        let entities = &scene.store.entities;
        scene.spatial.plan_scan(&entities.positions, &mut tick.scan_items, &mut prepared.hits)?;
        work += last.blocks_scanned
            + WORK_PER_REVIEW * (tick.scan_items.len() + entities.changed().list().len());
        work +=
            WORK_PER_REVIEW * (prepared.hits.len() + scene.store.observers.changed().list().len());
        self.stats.roots_seated =
            entities.changed().list().len() + entities.positions.strays.list().len();

        self.stats.parts = parts.unwrap_or(own_parts(&self.pool, work));
        tick.deal(self.stats.parts, &mut self.changes)?;
        self.reviews_began = Instant::now();
        self.stats.prepare_time = self.reviews_began - began;
        Ok(())
    }

    pub(crate) fn run_part(&self, part: usize) -> Result<()> {
        if part >= self.stats.parts {
            return Err(Error::invalid(
                "part",
                "must be below the count of parts that the tick began with",
            ));
        }
        self.tick.run(part, 0);
        Ok(())
    }

    pub(crate) fn end(&mut self) -> Result<()> {
        let outcome = self.review_levels().and_then(|totals| self.collect(totals));
        outcome.inspect_err(|_| self.changes = Changes::default())
    }

    fn review_levels(&mut self) -> Result<Totals> {
        let limit = self.tick.scene.store.settings.max_enters as usize;
        let mut totals = self.run_parts()?;
        if self.work().may_pass_limit {
            totals = self.review_counted(self.stats.parts, limit)?;
        }
        let mut parts = self.stats.parts;
        while self.list_next_level(parts, limit.saturating_sub(totals.enters))? {
            let left = limit.saturating_sub(totals.enters);
            let scene = &self.tick.scene;
            let is_scanned =
                self.tick.updates.as_ref().is_some_and(|updates| updates.scans_everyone());
            let each = 4 * WORK_PER_REVIEW
                + if is_scanned { scene.pairs.count / scene.store.observers.len() } else { 0 };
            let work = each * self.work().level.len();
            parts = own_parts(&self.pool, work).min(self.stats.parts);
            totals.add(if self.work().may_pass_limit {
                self.review_counted(parts, left)?
            } else {
                self.run_pass(Pass { parts, ..Pass::default() })?
            });
        }
        Ok(totals)
    }

    /// `parts` is how many the last pass had. Returns whether there is such a level.
    fn list_next_level(&mut self, parts: usize, limit: usize) -> Result<bool> {
        let (tick, mut work) =
            (&*self.tick, self.tick.work.write().unwrap_or_else(PoisonError::into_inner));
        for part in &tick.parts[..parts] {
            lock(part)
                .state
                .sources
                .drain(..)
                .try_for_each(|source| work.wake_receivers(&tick.scene, source))?;
        }
        work.list_next_level(tick, limit)?;
        Ok(!work.level.is_empty())
    }

    /// Counts a level's enters first. If they are too many, each observer gets a share as its budget.
    fn review_counted(&mut self, parts: usize, limit: usize) -> Result<Totals> {
        self.work().may_pass_limit = false;
        let mut pass = Pass { parts, is_trial: true, budget: None };
        if self.run_pass(pass)?.enters > limit {
            self.changes.was_limited = true;
            let equal = (limit / self.tick.scene.store.observers.len()).max(1);
            let trial = self.run_pass(Pass { budget: Some(equal), ..pass })?;
            // What most left unused goes to those who wait.
            let extra = limit.saturating_sub(trial.enters).checked_div(trial.backlogs);
            pass.budget = Some(equal + extra.filter(|&extra| extra >= equal).unwrap_or(0));
        }
        self.run_pass(Pass { is_trial: false, ..pass })
    }

    fn work(&mut self) -> &mut WorkList {
        self.state_mut().work.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_pass(&mut self, pass: Pass) -> Result<Totals> {
        let tick = self.state_mut();
        tick.pass = pass;
        tick.parts[..pass.parts].iter_mut().for_each(|part| get_mut(part).outcome = None);
        self.run_parts()
    }

    /// Runs those that the caller has not.
    fn run_parts(&mut self) -> Result<Totals> {
        let count = self.tick.pass.parts;
        if self.state_mut().parts[..count].iter_mut().any(|part| get_mut(part).outcome.is_none()) {
            self.pool.run(&self.tick, count);
        }
        self.tick.finish_scan()?;
        let mut totals = Totals::default();
        for Once { state, outcome } in self.state_mut().parts[..count].iter_mut().map(get_mut) {
            outcome.transpose()?;
            totals.add(std::mem::take(&mut state.totals));
        }
        Ok(totals)
    }

    fn collect(&mut self, totals: Totals) -> Result<()> {
        let (tick, changes, stats) =
            (pool::exclusive(&mut self.tick), &mut self.changes, &mut self.stats);
        let reviewed = Instant::now();
        let mut waiting = 0;
        tick.awake.clear();
        for (part, lists) in tick.parts[..stats.parts].iter_mut().zip(&mut changes.parts) {
            let part = &mut get_mut(part).state;
            *lists = std::mem::take(&mut part.lists);
            append(&mut changes.change_spans, &mut part.change_spans)?;
            append(&mut changes.update_spans, &mut part.update_spans)?;
            append(&mut tick.awake, &mut part.awake)?;
            stats.updates += lists.updates.len();
            stats.pairs_decided += std::mem::take(&mut part.decisions.pairs_decided);
            waiting += std::mem::take(&mut part.planner.waiting);
        }
        self.sorters.0.sort(&mut changes.change_spans, |span| span.observer.0)?;
        self.sorters.1.sort(&mut changes.update_spans, |span| span.observer.0)?;
        (changes.tick, changes.update_count) = (tick.scene.ticks, stats.updates);
        (changes.enter_count, changes.leave_count) = (totals.enters, totals.leaves);
        (stats.observers_reviewed, stats.pairs_lingering) = (totals.observers, totals.lingerers);
        stats.blocks_scanned = tick.scans[..tick.scan_count]
            .iter_mut()
            .map(|scan| get_mut(scan).state.block_tests)
            .sum();

        tick.scene.pairs.count = tick.scene.pairs.count + totals.enters - totals.leaves;
        tick.waiting_observers = totals.waiting;
        if let Some(updates) = &mut tick.updates {
            updates.waiting = waiting;
            updates.touches.end_tick();
        }
        end_tick(&mut tick.scene);
        stats.review_time = reviewed - self.reviews_began;
        self.give_memory_back();
        self.stats.commit_time = reviewed.elapsed();
        Ok(())
    }
}

/// Forgets what had changed.
pub(super) fn end_tick(scene: &mut Scene) {
    scene.spatial.end_scan();
    scene.store.entities.end_tick();
    scene.store.observers.end_tick();
    scene.store.exceptions.end_tick();
}

fn own_parts(pool: &Pool, work: usize) -> usize {
    if pool.threads() > 1 && work >= WORK_FOR_THREADS {
        (pool.threads() * PARTS_PER_THREAD).min(MAX_PARTS)
    } else {
        1
    }
}

fn append<T>(all: &mut Vec<T>, more: &mut Vec<T>) -> Result<()> {
    memory::reserve(all, more.len()).map(|()| all.append(more))
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.enters += other.enters;
        self.leaves += other.leaves;
        self.observers += other.observers;
        self.lingerers += other.lingerers;
        self.backlogs += other.backlogs;
        self.waiting += other.waiting;
    }
}

impl Tick {
    /// Readies `count` parts, and hands them back the buffers that the last tick's changes borrowed.
    fn deal(&mut self, count: usize, changes: &mut Changes) -> Result<()> {
        self.pass = Pass { parts: count, ..Pass::default() };
        (self.scan_count, self.next_scan) = (count.min(MOST_SCANS), AtomicUsize::new(0));
        memory::grow_with(&mut self.scans, self.scan_count, Mutex::default)?;
        memory::grow_with(&mut self.parts, count, Mutex::default)?;
        memory::grow_with(&mut changes.parts, count, Lists::default)?;

        changes.change_spans.clear();
        changes.update_spans.clear();
        changes.was_limited = false;
        get_mut(&mut self.sorted).outcome = None;
        for Once { state, outcome } in self.scans[..self.scan_count].iter_mut().map(get_mut) {
            state.hits.clear();
            (state.block_tests, *outcome) = (0, None);
        }
        for (Once { state, outcome }, lists) in
            self.parts[..count].iter_mut().map(get_mut).zip(&mut changes.parts)
        {
            lists.ids.clear();
            lists.reasons.clear();
            lists.updates.clear();
            (state.lists, *outcome) = (std::mem::take(lists), None);
        }
        Ok(())
    }
}
