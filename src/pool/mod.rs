//! The worker threads of a world or a resolver.
//!
//! A job is shared through an [`Arc`], so that no `unsafe` is needed. Its owner fills it through
//! [`exclusive`], runs it, and reads it back the same way. During a run, parts read it freely and
//! write to something of their own, such as a `Mutex` for each part or for each worker.

mod board;
#[cfg(test)]
mod tests;

use std::fmt;
use std::mem;
use std::panic;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crate::system::{Process, with_default_floats};
use crate::{Error, ErrorKind, Result, memory};
use board::Board;

/// The most threads that one object may work on, the calling thread included.
pub const MAX_THREADS: usize = 256;

/// Set here so that the host's environment has no say. No job recurses over user data.
const STACK_BYTES: usize = 1 << 20;

/// Work in parts that may run at once and in any order.
pub(crate) trait Job: Send + Sync + 'static {
    /// Does one part. `worker` is below [`Pool::threads`], is 0 on the calling thread, and differs
    /// between parts that run at once. It may choose scratch memory, but must not reach a result.
    fn run(&self, part: usize, worker: usize);
}

/// The job itself, which no worker holds between runs.
pub(crate) fn exclusive<J>(job: &mut Arc<J>) -> &mut J {
    Arc::get_mut(job).expect("a job is shared only during a run")
}

/// Threads that sleep until a run, and are joined on drop. In a forked child there are none, and the
/// caller does all the work.
#[derive(Default)]
pub(crate) struct Pool {
    board: Arc<Board>,
    workers: Vec<JoinHandle<()>>,
    /// Where the workers were started, if any were asked for.
    process: Option<Process>,
}

impl Pool {
    /// A pool that works on `threads` threads. The caller's is one of them, so 1 starts none.
    /// If the system refuses a thread, the pool makes do with those it has.
    pub(crate) fn new(threads: usize) -> Result<Self> {
        Self::with_stacks(threads, STACK_BYTES)
    }

    fn with_stacks(threads: usize, stack_bytes: usize) -> Result<Self> {
        if threads == 0 {
            return Err(Error::invalid("threads", "must be at least 1"));
        }
        if threads > MAX_THREADS {
            return Err(Error::new(ErrorKind::Limit, "threads", "must be at most 256"));
        }
        memory::check_headroom(memory::FIXED_PARTS_BYTES)?;
        let mut pool = Self::default();
        pool.workers.try_reserve_exact(threads - 1)?;
        pool.process = (threads > 1).then(Process::current).transpose()?;
        for worker in 1..threads {
            if memory::check_headroom(memory::FIXED_PARTS_BYTES).is_err() {
                break;
            }
            let board = Arc::clone(&pool.board);
            let builder = thread::Builder::new().name("nearcast".into()).stack_size(stack_bytes);
            // A thread starts with its creator's floating-point settings.
            let serve = move || with_default_floats(|| board.serve(worker));
            let Ok(handle) = builder.spawn(serve) else { break };
            pool.workers.push(handle);
        }
        Ok(pool)
    }

    /// How many threads can work on a run: the caller's, and the workers that the system granted.
    pub(crate) fn threads(&self) -> usize {
        if self.is_forked() { 1 } else { self.workers.len() + 1 }
    }

    fn is_forked(&self) -> bool {
        self.process.is_some_and(|process| !process.is_current())
    }

    /// Runs each part in `0..parts` once, and returns when all are done. Parts are claimed in
    /// rising order, by the calling thread and by whichever workers wake in time. Allocates nothing.
    ///
    /// # Panics
    ///
    /// If a part panics, unclaimed parts are dropped, and the panic continues here once the running
    /// ones have stopped. The pool stays usable.
    pub(crate) fn run<J: Job>(&mut self, job: &Arc<J>, parts: usize) {
        let helpers = self.threads().min(parts).saturating_sub(1);
        if helpers == 0 {
            return (0..parts).for_each(|part| job.run(part, 0));
        }
        let post = |job| self.board.post(job, parts, helpers);
        #[cfg(test)]
        let post = |job| crate::fault::post(job, post);
        post(Arc::<J>::clone(job));
        self.board.work(&**job, parts, 0);
        if let Some(payload) = self.board.withdraw() {
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.is_forked() {
            // A worker may have held the board's lock, and the handles may now name other threads.
            return self.workers.drain(..).for_each(mem::forget);
        }
        self.board.close();
        for worker in self.workers.drain(..) {
            // A worker catches its parts' panics, so it has nothing to report.
            let _ = worker.join();
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Pool").field("threads", &self.threads()).finish()
    }
}
