//! A counting allocator. A test program gets it with `#[path = ...] mod allocations;`.

#![allow(unsafe_code, dead_code, reason = "an allocator is unsafe, and no test needs every count")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

thread_local! {
    static THREAD_ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static THREAD_BYTES: Cell<isize> = const { Cell::new(0) };
    static THREAD_CAP: Cell<isize> = const { Cell::new(isize::MAX) };
    /// How many were asked for since [`refusing`] began, and the start and end of those to refuse.
    static THREAD_REFUSALS: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
}

static PROCESS_ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// Counts of keys that nearly fill a hash table, which is when removals soonest wear it out.
pub(crate) const NEARLY_FULL_TABLES: [u64; 5] = [20, 27, 37, 54, 108];

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Counts an allocation that changes the bytes held by `growth`, unless a test forbids it.
fn admit(growth: isize) -> bool {
    let held = THREAD_BYTES.get().saturating_add(growth);
    let [number, start, end] = THREAD_REFUSALS.get();
    THREAD_REFUSALS.set([number + 1, start, end]);
    let is_refused = (start..end).contains(&number) || growth > 0 && held > THREAD_CAP.get();
    if is_refused && !std::thread::panicking() {
        return false;
    }
    THREAD_BYTES.set(held);
    THREAD_ALLOCATIONS.set(THREAD_ALLOCATIONS.get() + 1);
    PROCESS_ALLOCATIONS.fetch_add(1, Relaxed);
    true
}

// SAFETY: every call goes to the system's allocator unchanged, or fails with null.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !admit(layout.size() as isize) {
            return std::ptr::null_mut();
        }
        // SAFETY: passed on from our caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !admit(size as isize - layout.size() as isize) {
            return std::ptr::null_mut();
        }
        // SAFETY: passed on from our caller.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        THREAD_BYTES.set(THREAD_BYTES.get() - layout.size() as isize);
        // SAFETY: passed on from our caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// How often `work` allocates on the calling thread.
pub(crate) fn on_this_thread(work: impl FnOnce()) -> usize {
    let before = THREAD_ALLOCATIONS.get();
    work();
    THREAD_ALLOCATIONS.get() - before
}

/// How often any thread allocates during `work`. Only for a program that has one test.
pub(crate) fn in_process(work: impl FnOnce()) -> usize {
    let before = PROCESS_ALLOCATIONS.load(Relaxed);
    work();
    PROCESS_ALLOCATIONS.load(Relaxed) - before
}

/// The bytes that the calling thread has allocated, less those that it has freed.
pub(crate) fn bytes_held() -> isize {
    THREAD_BYTES.get()
}

/// Runs `work` on a system that has only `spare_bytes` left for the calling thread.
pub(crate) fn with_spare_memory<R>(spare_bytes: usize, work: impl FnOnce() -> R) -> R {
    THREAD_CAP.set(bytes_held() + spare_bytes as isize);
    let result = work();
    THREAD_CAP.set(isize::MAX);
    result
}

/// Fails the calling thread's allocations with these numbers, counted from 0. Also says whether
/// `work` got as far as the first.
pub(crate) fn refusing<R>(numbers: Range<usize>, work: impl FnOnce() -> R) -> (R, bool) {
    THREAD_REFUSALS.set([0, numbers.start, numbers.end]);
    (work(), THREAD_REFUSALS.take()[0] > numbers.start)
}
