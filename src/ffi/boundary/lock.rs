//! The lock of one object.
//!
//! That of `parking_lot` would not do: when a thread first waits it allocates, which can abort, and
//! it leaves a table and a thread destructor behind when the library is unloaded.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

/// The standard mutex, behind a turnstile. Alone, it would let a thread that ticks in a loop take it
/// again before a sleeping one wakes, for ever.
pub(super) struct FairLock<T> {
    value: Mutex<T>,
    /// Held by the thread that is next.
    turnstile: Mutex<()>,
    /// Only a hint, so it needs no ordering.
    is_awaited: AtomicBool,
}

impl<T> FairLock<T> {
    pub(super) const fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            turnstile: Mutex::new(()),
            is_awaited: AtomicBool::new(false),
        }
    }

    #[inline(always)]
    pub(super) fn lock(&self) -> MutexGuard<'_, T> {
        if !self.is_awaited.load(Relaxed) {
            match self.value.try_lock() {
                Ok(guard) => return guard,
                Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => {}
            }
        }
        self.wait_in_line()
    }

    /// Whether a panic has unwound through a guard since the last [`Self::forgive`].
    #[inline(always)]
    pub(super) fn has_panicked(&self) -> bool {
        self.value.is_poisoned()
    }

    pub(super) fn forgive(&self) {
        self.value.clear_poison();
    }

    #[cold]
    fn wait_in_line(&self) -> MutexGuard<'_, T> {
        let _next = self.turnstile.lock();
        self.is_awaited.store(true, Relaxed);
        let guard = self.value.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_awaited.store(false, Relaxed);
        guard
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_thread_that_waits_goes_before_one_that_comes_back() {
        for _ in 0..100 {
            let lock = FairLock::new(Vec::new());
            thread::scope(|scope| {
                let held = lock.lock();
                scope.spawn(|| lock.lock().push("waited"));
                while !lock.is_awaited.load(Relaxed) {
                    thread::yield_now();
                }
                drop(held);
                lock.lock().push("came back");
            });
            assert_eq!(*lock.lock(), ["waited", "came back"]);
        }
    }
}
