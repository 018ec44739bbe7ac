//! A wake time for each slot, with the minimum of every eight kept one level up.
//!
//! Unlike a timer wheel it never moves waiting entries, so no frame pays for a burst of them, and
//! it does not care about the unit of time. Unlike a heap it finds all that is due in one descent,
//! whose cache misses overlap.

use super::MAX_SPAWNERS;
use super::time::NEVER;
use crate::simd::prefetch;
use crate::{Result, memory};

const WIDTH: usize = 8;
const MAX_HEIGHT: usize = 9;
const _: () = assert!(WIDTH.pow(MAX_HEIGHT as u32) >= MAX_SPAWNERS);

/// One descent stops near this many slots, so that a backlog costs only as it is drained.
const ENOUGH: usize = 256;

/// The children of one cell, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Group([i64; WIDTH]);

impl Group {
    const IDLE: Self = Self([NEVER; WIDTH]);

    fn earliest(&self) -> i64 {
        let [a, b, c, d, e, f, g, h] = self.0;
        (a.min(b).min(c.min(d))).min(e.min(f).min(g.min(h)))
    }

    /// A bit for each cell that wakes by `horizon`.
    fn due(&self, horizon: i64) -> u32 {
        self.0.iter().rev().fold(0, |bits, &wake| bits * 2 + u32::from(wake <= horizon))
    }
}

#[derive(Debug, Default)]
struct Level {
    groups: Vec<Group>,
    /// Scratch: the cells that the current descent found due. Has room for every cell.
    due: Vec<u32>,
}

impl Level {
    fn cell(&mut self, cell: usize) -> &mut i64 {
        &mut self.groups[cell / WIDTH].0[cell % WIDTH]
    }

    /// Lists the cells of `groups` that wake by `horizon`. If they are many, lowers the horizon to
    /// keep the earliest. Returns the horizon used.
    fn find_due(&mut self, groups: &[u32], horizon: i64) -> i64 {
        self.due.clear();
        for &group in groups {
            prefetch(&self.groups[group as usize]);
        }
        for &group in groups {
            let mut bits = self.groups[group as usize].due(horizon);
            while bits != 0 {
                self.due.push(group * WIDTH as u32 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        if self.due.len() > 2 * ENOUGH { self.keep_earliest() } else { horizon }
    }

    #[cold]
    fn keep_earliest(&mut self) -> i64 {
        let wake = |&cell: &u32| self.groups[cell as usize / WIDTH].0[cell as usize % WIDTH];
        let horizon = wake(self.due.select_nth_unstable_by_key(ENOUGH, wake).1);
        self.due.retain(|cell| wake(cell) <= horizon);
        horizon
    }
}

#[derive(Debug)]
pub(super) struct WakeTree {
    /// Level 0 has a cell for each slot. Each level above has a cell for each group below it.
    levels: [Level; MAX_HEIGHT],
    /// How many levels are in use. The last of them has one group.
    height: usize,
    earliest: i64,
}

impl WakeTree {
    pub(super) fn new() -> Self {
        Self { levels: Default::default(), height: 0, earliest: NEVER }
    }

    pub(super) fn earliest(&self) -> i64 {
        self.earliest
    }

    /// Makes sure that there are `slots` slots. New ones never wake.
    pub(super) fn make_room(&mut self, slots: usize) -> Result<()> {
        let group_counts = || {
            let above = |&groups: &usize| (groups > 1).then(|| groups.div_ceil(WIDTH));
            std::iter::successors(Some(slots.div_ceil(WIDTH).max(1)), above)
        };
        for (level, groups) in self.levels.iter_mut().zip(group_counts()) {
            memory::reserve_total(&mut level.groups, groups)?;
            memory::reserve_total(&mut level.due, groups * WIDTH)?;
        }
        for (height, (level, groups)) in (1..).zip(self.levels.iter_mut().zip(group_counts())) {
            level.groups.resize(groups.max(level.groups.len()), Group::IDLE);
            if height > self.height {
                // The old top is the first child of the new one.
                *level.cell(0) = self.earliest;
                self.height = height;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        prefetch(&self.levels[0].groups[slot / WIDTH]);
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, wake: i64) {
        let old = *self.levels[0].cell(slot);
        if wake < old {
            self.bring_forward(slot, wake);
        } else if wake > old {
            self.postpone(slot, wake);
        }
    }

    fn bring_forward(&mut self, mut cell: usize, wake: i64) {
        for level in &mut self.levels[..self.height] {
            let earliest = level.cell(cell);
            if *earliest <= wake {
                return;
            }
            *earliest = wake;
            cell /= WIDTH;
        }
        self.earliest = self.earliest.min(wake);
    }

    fn postpone(&mut self, mut cell: usize, mut wake: i64) {
        for level in &mut self.levels[..self.height] {
            if std::mem::replace(level.cell(cell), wake) == wake {
                return;
            }
            cell /= WIDTH;
            wake = level.groups[cell].earliest();
        }
        self.earliest = wake;
    }

    /// Returns the slots that wake by `horizon`, which then never wake. Of many, it returns only
    /// the earliest, but always with all that tie with them. `prefetch_slot` hears of each early.
    pub(super) fn take_due(&mut self, mut horizon: i64, prefetch_slot: impl Fn(usize)) -> &[u32] {
        let Some((leaves, upper)) = self.levels[..self.height].split_first_mut() else {
            return &[];
        };
        let mut groups: &[u32] = &[0];
        for level in upper.iter_mut().rev() {
            horizon = level.find_due(groups, horizon);
            groups = &level.due;
        }
        leaves.find_due(groups, horizon);

        for slot in leaves.due.iter().map(|&slot| slot as usize) {
            prefetch_slot(slot);
            leaves.groups[slot / WIDTH].0[slot % WIDTH] = NEVER;
        }

        let mut below = &leaves.groups;
        for Level { groups, due } in upper {
            for cell in due.iter().map(|&cell| cell as usize) {
                groups[cell / WIDTH].0[cell % WIDTH] = below[cell].earliest();
            }
            below = groups;
        }
        self.earliest = below[0].earliest();
        &leaves.due
    }
}
