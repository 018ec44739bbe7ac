use std::panic::AssertUnwindSafe;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::*;

impl<F: Fn(usize, usize) + Send + Sync + 'static> Job for F {
    fn run(&self, part: usize, worker: usize) {
        self(part, worker);
    }
}

struct Tally {
    runs: Vec<usize>,
    seen: Vec<AtomicUsize>,
}

impl Job for Tally {
    fn run(&self, part: usize, _worker: usize) {
        self.seen[part].fetch_add(self.runs[part], SeqCst);
    }
}

fn assert_runs_each_part_once(pool: &mut Pool) {
    let mut job = Arc::new(Tally { runs: Vec::new(), seen: Vec::new() });
    for parts in (0..40).cycle().take(1000) {
        let seen = (0..parts).map(|_| AtomicUsize::new(0)).collect();
        *exclusive(&mut job) = Tally { runs: (1..=parts).collect(), seen };
        pool.run(&job, parts);
        let Tally { runs, seen } = exclusive(&mut job);
        assert!(seen.iter().map(|count| count.load(SeqCst)).eq(runs.iter().copied()));
    }
}

#[test]
fn each_part_runs_once_and_the_job_comes_back() {
    for threads in [1, 2, 5] {
        assert_runs_each_part_once(&mut Pool::new(threads).unwrap());
    }
}

#[test]
fn one_thread_starts_none() {
    assert!(Pool::new(1).unwrap().workers.is_empty());
}

#[test]
fn thread_counts_out_of_range_are_refused() {
    assert_eq!(Pool::new(0).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(Pool::new(MAX_THREADS + 1).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn parts_that_run_at_once_have_different_workers() {
    let workers = Arc::new(AtomicUsize::new(0));
    let (seen, all_running) = (Arc::clone(&workers), Barrier::new(4));
    let job = Arc::new(move |_, worker: usize| {
        seen.fetch_or(1 << worker, SeqCst);
        all_running.wait();
    });
    Pool::new(4).unwrap().run(&job, 4);
    assert_eq!(workers.load(SeqCst), 0b1111);
}

#[test]
fn a_thread_that_cannot_start_is_not_fatal() {
    let mut pool = Pool::with_stacks(4, usize::MAX / 2).unwrap();
    assert_eq!(pool.threads(), 1);
    assert_runs_each_part_once(&mut pool);
}

#[test]
fn a_run_does_not_wait_for_a_worker_that_has_not_started() {
    let gate = Arc::new(Barrier::new(2));
    let mut pool = Pool::default();
    let (board, held_back) = (Arc::clone(&pool.board), Arc::clone(&gate));
    pool.workers.push(thread::spawn(move || {
        held_back.wait();
        board.serve(1);
    }));
    assert_runs_each_part_once(&mut pool);
    gate.wait();
}

#[test]
fn a_panic_reaches_the_caller_after_running_parts_stop() {
    let mut pool = Pool::new(3).unwrap();
    for (panicking, slow) in [(1, 2), (0, 1)] {
        let finished = Arc::new(AtomicBool::new(false));
        let (finish, all_running) = (Arc::clone(&finished), Barrier::new(3));
        let job = Arc::new(move |_, worker: usize| {
            all_running.wait();
            if worker == panicking {
                panic::resume_unwind(Box::new("planted"));
            } else if worker == slow {
                thread::sleep(Duration::from_millis(20));
                finish.store(true, SeqCst);
            }
        });
        let payload = panic::catch_unwind(AssertUnwindSafe(|| pool.run(&job, 3))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"planted"));
        assert!(finished.load(SeqCst));
        assert_eq!(Arc::strong_count(&job), 1);
    }
    assert_runs_each_part_once(&mut pool);
}

#[test]
fn drop_joins_the_workers() {
    let pool = Pool::new(8).unwrap();
    let board = Arc::clone(&pool.board);
    drop(pool);
    assert_eq!(Arc::strong_count(&board), 1);
}
