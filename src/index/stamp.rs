//! Tells whether an index still has the shape that it had when it was last looked at.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Equal stamps mean the same index, with no link changed and no item removed in between.
///
/// A stamp only chooses between two ways to the same answer, so it never reaches a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkStamp {
    index: u64,
    changes: u64,
}

impl LinkStamp {
    pub(super) fn new() -> Self {
        static INDEXES_MADE: AtomicU64 = AtomicU64::new(0);
        Self { index: INDEXES_MADE.fetch_add(1, Relaxed), changes: 0 }
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        self.changes += 1;
    }
}
