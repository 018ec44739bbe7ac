//! What one observer knows of one block.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Seat;

/// A bit for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::world) struct Marks {
    /// Roots in range that have been decided. They need no second look until they leave the range.
    pub(in crate::world) tracked: u32,
    /// Those of them that are held by distance or reach. The others are hidden, or claimed.
    pub(in crate::world) held: u32,
}

/// Only the part that reviews its observer touches a sight, so plain loads and stores are enough.
/// They are atomic so that the parts can share the grid.
#[derive(Debug, Default)]
pub(in crate::world) struct Sight {
    pub(in crate::world) block: u32,
    tracked: AtomicU32,
    held: AtomicU32,
}

impl Sight {
    #[inline(always)]
    pub(super) fn new(block: u32, marks: Marks) -> Self {
        Self { block, tracked: marks.tracked.into(), held: marks.held.into() }
    }

    #[inline(always)]
    pub(in crate::world) fn tracked(&self) -> u32 {
        self.tracked.load(Relaxed)
    }

    #[inline(always)]
    pub(in crate::world) fn held(&self) -> u32 {
        self.held.load(Relaxed)
    }

    #[inline(always)]
    pub(in crate::world) fn marks(&self) -> Marks {
        Marks { tracked: self.tracked(), held: self.held() }
    }

    #[inline(always)]
    pub(in crate::world) fn mark(&self, seat: Seat, is_tracked: bool, is_held: bool) {
        let set =
            |lanes: u32, is_set| if is_set { lanes | seat.bit() } else { lanes & !seat.bit() };
        let Marks { tracked, held } = self.marks();
        self.set_marks(Marks { tracked: set(tracked, is_tracked), held: set(held, is_held) });
    }

    #[inline(always)]
    pub(in crate::world) fn set_marks(&self, marks: Marks) {
        self.tracked.store(marks.tracked, Relaxed);
        self.held.store(marks.held, Relaxed);
    }
}

impl Clone for Sight {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self::new(self.block, self.marks())
    }
}
