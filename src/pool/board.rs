//! Where the caller posts a job, and workers claim its parts.
//!
//! The locks are the standard library's: those of `parking_lot` allocate when a thread first sleeps.

use std::any::Any;
use std::hint;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::Job;

/// The last parts tend to end together, so the caller spins for some microseconds before it sleeps.
const CALLER_SPINS: usize = 500;

type Panic = Box<dyn Any + Send>;

#[derive(Default)]
struct Notice {
    job: Option<Arc<dyn Job>>,
    parts: usize,
    first_panic: Option<Panic>,
    closed: bool,
}

/// The lock orders all memory, which is why the counters can be relaxed.
#[derive(Default)]
pub(super) struct Board {
    notice: Mutex<Notice>,
    next_part: AtomicUsize,
    /// Workers that hold the job. Written only under the lock.
    holders: AtomicUsize,
    posted: Condvar,
    released: Condvar,
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, Notice> {
        self.notice.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Offers a job, and wakes up to `helpers` workers.
    pub(super) fn post(&self, job: Arc<dyn Job>, parts: usize, helpers: usize) {
        let mut notice = self.lock();
        notice.job = Some(job);
        notice.parts = parts;
        self.next_part.store(0, Relaxed);
        drop(notice);
        (0..helpers).for_each(|_| self.posted.notify_one());
    }

    /// Runs parts until none is left to claim.
    pub(super) fn work(&self, job: &dyn Job, parts: usize, worker: usize) {
        let claim = || Some(self.next_part.fetch_add(1, Relaxed)).filter(|&part| part < parts);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            while let Some(part) = claim() {
                job.run(part, worker);
            }
        }));
        if let Err(payload) = outcome {
            self.next_part.store(parts, Relaxed);
            self.lock().first_panic.get_or_insert(payload);
        }
    }

    /// Takes the job down, once every part is claimed, and waits for the workers that hold it.
    pub(super) fn withdraw(&self) -> Option<Panic> {
        let held = || self.holders.load(Relaxed) > 0;
        (0..CALLER_SPINS).take_while(|_| held()).for_each(|_| hint::spin_loop());
        let mut notice = self.lock();
        notice.job = None;
        let waited = self.released.wait_while(notice, |_| held());
        waited.unwrap_or_else(PoisonError::into_inner).first_panic.take()
    }

    /// Tells the workers to return.
    pub(super) fn close(&self) {
        self.lock().closed = true;
        self.posted.notify_all();
    }

    /// A worker's whole life.
    pub(super) fn serve(&self, worker: usize) {
        let mut notice = self.lock();
        while !notice.closed {
            let parts = notice.parts;
            let unfinished = notice.job.as_ref().filter(|_| self.next_part.load(Relaxed) < parts);
            let Some(job) = unfinished.cloned() else {
                notice = self.posted.wait(notice).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            self.holders.fetch_add(1, Relaxed);
            drop(notice);
            self.work(&*job, parts, worker);
            drop(job);
            notice = self.lock();
            if self.holders.fetch_sub(1, Relaxed) == 1 {
                self.released.notify_one();
            }
        }
    }
}
