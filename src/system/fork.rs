//! Tells a forked child from its parent, whose threads it does not have.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;

/// How many forks lie behind this process. A process id would not do: a descendant can be given
/// that of a parent that has exited.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// The process in which something was made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Process {
    forks: usize,
}

impl Process {
    pub(crate) fn current() -> Result<Self> {
        #[cfg(all(unix, not(target_family = "wasm")))]
        count_forks()?;
        Ok(Self { forks: FORKS.load(Relaxed) })
    }

    pub(crate) fn is_current(self) -> bool {
        self.forks == FORKS.load(Relaxed)
    }
}

#[cfg(all(unix, not(target_family = "wasm")))]
fn count_forks() -> Result<()> {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::{Acquire, Release};

    // Not a `Once`, which a child could inherit locked. Counting a fork twice does no harm.
    static IS_COUNTING: AtomicBool = AtomicBool::new(false);

    extern "C" fn in_child() {
        FORKS.fetch_add(1, Relaxed);
    }

    if !IS_COUNTING.load(Acquire) {
        // SAFETY: the handler only changes an atomic, and is dropped if the library is unloaded.
        if unsafe { libc::pthread_atfork(None, None, Some(in_child)) } != 0 {
            return Err(crate::Error::out_of_memory());
        }
        IS_COUNTING.store(true, Release);
    }
    Ok(())
}
