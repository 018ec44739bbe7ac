//! Planted panics. This module, and each call to it, is compiled only into the unit tests.

use std::cell::Cell;
use std::panic;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::pool::Job;

pub(crate) const MESSAGE: &str = "planted";

thread_local! {
    static POINTS_TO_PASS: Cell<Option<usize>> = const { Cell::new(None) };
    static DOOMS_WORKERS: Cell<bool> = const { Cell::new(false) };
}

/// Unwinds as a panic does, without printing.
fn strike() -> ! {
    panic::resume_unwind(Box::new(MESSAGE))
}

/// A place where a test may make this thread panic.
pub(crate) fn point() {
    match POINTS_TO_PASS.take() {
        Some(0) => strike(),
        left => POINTS_TO_PASS.set(left.map(|left| left - 1)),
    }
}

/// Runs `work` with a panic at one of its points, counted from 0. Says whether it got that far.
pub(crate) fn at_point<R>(point: usize, work: impl FnOnce() -> R) -> (R, bool) {
    POINTS_TO_PASS.set(Some(point));
    (work(), POINTS_TO_PASS.take().is_none())
}

/// Runs `work` with a panic on a worker, in the first job that it shares.
pub(crate) fn on_a_worker<R>(work: impl FnOnce() -> R) -> R {
    DOOMS_WORKERS.set(true);
    let result = work();
    assert!(!DOOMS_WORKERS.take(), "no job was shared with a worker");
    result
}

/// Panics at the first point of a part, or else at its end.
struct Doomed {
    job: Arc<dyn Job>,
    has_begun: AtomicBool,
}

impl Job for Doomed {
    fn run(&self, part: usize, worker: usize) {
        self.has_begun.store(true, Relaxed);
        at_point(0, || self.job.run(part, worker));
        strike()
    }
}

/// Has `post` offer the job to the workers. If they are doomed, waits until one has taken a part.
pub(crate) fn post(job: Arc<dyn Job>, post: impl FnOnce(Arc<dyn Job>)) {
    if !DOOMS_WORKERS.take() {
        return post(job);
    }
    let doomed = Arc::new(Doomed { job, has_begun: AtomicBool::new(false) });
    post(doomed.clone());
    while !doomed.has_begun.load(Relaxed) {
        thread::yield_now();
    }
}
