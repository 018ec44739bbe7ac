//! A tick: the order of its stages, and how threads share them.
//!
//! 1. [`prepare`], on one thread, brings the scene up to date with the store.
//! 2. Any threads scan the cells, and one of them sorts the hits into a [`work_list`].
//! 3. Any threads [`review`] observers, each by itself: candidates, evaluate, admit, commit and
//!    updates. Those that share come after their sources, level by level.
//!
//! Steps 2 and 3 are one job. Each of its parts first helps with what is left of the scan, so the
//! caller's own threads can run the parts in any order, and workers are woken only once.

mod admit;
mod candidates;
mod cap;
mod claims;
mod commit;
mod compact;
mod decisions;
mod evaluate;
mod follow;
mod passengers;
mod prepare;
mod review;
mod run;
mod shared;
mod validate;
mod work_list;

pub(crate) use run::Ticker;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use crate::Result;
use crate::pool::Job;
use crate::system::with_default_floats;
use crate::world::scene::Scene;
use crate::world::spatial::{ScanItem, Scanner};
use crate::world::updates::Updates;
use prepare::Prepared;
use review::{Part, Pass};
use work_list::WorkList;

/// Scan items go to the parts in turn, this many at a time, since dense cells lie together.
const ITEMS_PER_TURN: usize = 16;

/// Work that is done once, by whoever comes first.
#[derive(Debug, Default)]
struct Once<T> {
    state: T,
    outcome: Option<Result<()>>,
}

impl<T> Once<T> {
    fn run(&mut self, work: impl FnOnce(&mut T) -> Result<()>) -> Result<()> {
        *self.outcome.get_or_insert_with(|| work(&mut self.state))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a part of this tick panicked")
}

/// A world's state, and the tick that is working on it.
pub(crate) struct Tick {
    pub(crate) scene: Scene,
    pub(crate) updates: Option<Updates>,
    prepared: Prepared,
    /// The observers that have work on the next tick, whatever happens.
    awake: Vec<u32>,
    /// How many of those have roots waiting for a budget or a cap.
    waiting_observers: usize,

    scan_items: Vec<ScanItem>,
    scans: Vec<Mutex<Once<Scanner>>>,
    scan_count: usize,
    next_scan: AtomicUsize,
    sorted: Mutex<Once<()>>,
    work: RwLock<WorkList>,

    pass: Pass,
    parts: Vec<Mutex<Once<Part>>>,
}

impl Tick {
    fn new(scene: Scene, updates: Option<Updates>) -> Self {
        Self {
            scene,
            updates,
            prepared: Prepared::default(),
            awake: Vec::new(),
            waiting_observers: 0,
            scan_items: Vec::new(),
            scans: Vec::new(),
            scan_count: 0,
            next_scan: AtomicUsize::new(0),
            sorted: Mutex::default(),
            work: RwLock::default(),
            pass: Pass::default(),
            parts: Vec::new(),
        }
    }

    fn scan(&self, number: usize) -> Result<()> {
        lock(&self.scans[number]).run(|scanner| {
            let (spatial, positions) = (&self.scene.spatial, &self.scene.store.entities.positions);
            let size = if self.scan_count == 1 {
                usize::MAX
            } else {
                ITEMS_PER_TURN.min(self.scan_items.len() / self.scan_count + 1)
            };
            let mut turns = self.scan_items.chunks(size).skip(number).step_by(self.scan_count);
            turns.try_for_each(|items| spatial.scan(items, positions, scanner))
        })
    }

    /// Returns once the work list is ready. It waits only for threads that are running.
    fn finish_scan(&self) -> Result<()> {
        while let Some(number) =
            Some(self.next_scan.fetch_add(1, Relaxed)).filter(|&next| next < self.scan_count)
        {
            self.scan(number)?;
        }
        lock(&self.sorted).run(|()| {
            (0..self.scan_count).try_for_each(|number| self.scan(number))?;
            self.work.write().unwrap_or_else(PoisonError::into_inner).build(self)
        })
    }
}

impl Job for Tick {
    /// Does nothing if the part has run. An error waits in the part, or in the scan.
    fn run(&self, number: usize, _worker: usize) {
        if self.finish_scan().is_err() {
            return;
        }
        let work = self.work.read().unwrap_or_else(PoisonError::into_inner);
        if !work.may_pass_limit {
            let cut = |part: usize| {
                (work.level.len() as u64 * part as u64 / self.pass.parts as u64) as usize
            };
            let observers = &work.level[cut(number)..cut(number + 1)];
            let review = |part: &mut Part| {
                with_default_floats(|| part.review_all(self, &work, number as u32, observers))
            };
            let _ = lock(&self.parts[number]).run(review);
        }
    }
}
