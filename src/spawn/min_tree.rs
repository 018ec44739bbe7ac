//! A key for each slot, with the minimum of every eight kept one level up.
//!
//! Unlike a timer wheel it never moves waiting entries, so no frame pays for a burst of them, and
//! it does not care about the unit of time. Unlike a heap it finds all that is due in one descent,
//! whose cache misses overlap.

use super::time::NEVER;
use super::{MAX_SPAWNERS, SpawnerId};
use crate::simd::prefetch;
use crate::{Result, memory};

const WIDTH: usize = 8;
const MAX_HEIGHT: usize = 9;
const _: () = assert!(WIDTH.pow(MAX_HEIGHT as u32) >= MAX_SPAWNERS);

/// One descent follows at most this many cells, so that a backlog costs only as it is drained.
pub(super) const MAX_TAKEN: usize = 512;

/// A wake time and then an id, as one number. No two spawners have the same key, so a descent can
/// stop partway through any number of equal deadlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u128);

impl Key {
    /// The key of every slot that has no timer.
    pub(super) const IDLE: Self = Self::last_at(NEVER);

    #[inline]
    pub(super) fn new(wake: i64, id: SpawnerId) -> Self {
        if wake == NEVER { Self::IDLE } else { Self((wake as u128) << 64 | u128::from(id.0)) }
    }

    /// The highest key with this wake time.
    #[inline]
    pub(super) const fn last_at(wake: i64) -> Self {
        Self((wake as u128) << 64 | u64::MAX as u128)
    }

    #[inline]
    pub(super) fn wake(self) -> i64 {
        (self.0 >> 64) as i64
    }
}

/// The children of one cell, in two cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Group([Key; WIDTH]);

impl Group {
    const IDLE: Self = Self([Key::IDLE; WIDTH]);

    #[inline]
    fn prefetch(&self) {
        prefetch(&self.0[0]);
        prefetch(&self.0[WIDTH / 2]);
    }

    fn min(&self) -> Key {
        let [a, b, c, d, e, f, g, h] = self.0;
        (a.min(b).min(c.min(d))).min(e.min(f).min(g.min(h)))
    }

    /// A bit for each cell whose key is at most `limit`.
    fn cells_within(&self, limit: Key) -> u32 {
        self.0.iter().rev().fold(0, |bits, &key| bits * 2 + u32::from(key <= limit))
    }
}

#[derive(Debug, Default)]
struct Level {
    groups: Vec<Group>,
    /// Scratch: the cells that the current descent follows.
    found: Vec<u32>,
}

impl Level {
    fn cell(&mut self, cell: usize) -> &mut Key {
        &mut self.groups[cell / WIDTH].0[cell % WIDTH]
    }

    /// Lists the cells of `groups` whose keys are at most `limit`. If they are many, lowers the limit
    /// to keep the lowest. Returns the limit used.
    fn find(&mut self, groups: &[u32], limit: Key) -> Key {
        self.found.clear();
        for &group in groups {
            self.groups[group as usize].prefetch();
        }
        for &group in groups {
            let mut bits = self.groups[group as usize].cells_within(limit);
            while bits != 0 {
                self.found.push(group * WIDTH as u32 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        if self.found.len() > MAX_TAKEN { self.keep_lowest() } else { limit }
    }

    #[cold]
    fn keep_lowest(&mut self) -> Key {
        const KEPT: usize = MAX_TAKEN / 2;
        let key = |&cell: &u32| self.groups[cell as usize / WIDTH].0[cell as usize % WIDTH];
        let limit = key(self.found.select_nth_unstable_by_key(KEPT - 1, key).1);
        self.found.truncate(KEPT);
        limit
    }
}

#[derive(Debug)]
pub(super) struct MinTree {
    /// Level 0 has a cell for each slot. Each level above has a cell for each group below it.
    levels: [Level; MAX_HEIGHT],
    /// How many levels are in use. The last of them has one group.
    height: usize,
    min: Key,
}

impl MinTree {
    pub(super) fn new() -> Self {
        Self { levels: Default::default(), height: 0, min: Key::IDLE }
    }

    #[inline]
    pub(super) fn min(&self) -> Key {
        self.min
    }

    /// Makes sure that there are `slots` slots. New ones are idle.
    pub(super) fn grow_to(&mut self, slots: usize) -> Result<()> {
        let group_counts = || {
            let above = |&groups: &usize| (groups > 1).then(|| groups.div_ceil(WIDTH));
            std::iter::successors(Some(slots.div_ceil(WIDTH).max(1)), above)
        };
        for (level, groups) in self.levels.iter_mut().zip(group_counts()) {
            memory::reserve_total(&mut level.groups, groups)?;
            memory::reserve_total(&mut level.found, groups.min(MAX_TAKEN) * WIDTH)?;
        }
        for (height, (level, groups)) in (1..).zip(self.levels.iter_mut().zip(group_counts())) {
            level.groups.resize(groups.max(level.groups.len()), Group::IDLE);
            if height > self.height {
                // The old top is the first child of the new one.
                *level.cell(0) = self.min;
                self.height = height;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        prefetch(&self.levels[0].groups[slot / WIDTH].0[slot % WIDTH]);
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, key: Key) {
        let old = *self.levels[0].cell(slot);
        if key < old {
            self.decrease(slot, key);
        } else if key > old {
            self.increase(slot, key);
        }
    }

    fn decrease(&mut self, mut cell: usize, key: Key) {
        for level in &mut self.levels[..self.height] {
            let min = level.cell(cell);
            if *min <= key {
                return;
            }
            *min = key;
            cell /= WIDTH;
        }
        self.min = self.min.min(key);
    }

    fn increase(&mut self, mut cell: usize, mut key: Key) {
        for level in &mut self.levels[..self.height] {
            if std::mem::replace(level.cell(cell), key) == key {
                return;
            }
            cell /= WIDTH;
            key = level.groups[cell].min();
        }
        self.min = key;
    }

    /// Makes the slot with the lowest key idle, and returns it. Some slot must not be idle.
    pub(super) fn pop_min(&mut self) -> Option<usize> {
        let mut popped = None;
        self.take_lowest(self.min, |_, slot| popped = Some(slot));
        popped
    }

    /// Hands over the slots whose keys are at most `limit`, in no useful order, and makes them idle.
    /// Of many it takes only the lowest, and never more than [`MAX_TAKEN`].
    pub(super) fn take_lowest(&mut self, mut limit: Key, mut take: impl FnMut(Key, usize)) {
        debug_assert!(limit.wake() != NEVER);
        let Some((leaves, upper)) = self.levels[..self.height].split_first_mut() else { return };
        let mut groups: &[u32] = &[0];
        for level in upper.iter_mut().rev() {
            limit = level.find(groups, limit);
            groups = &level.found;
        }
        leaves.find(groups, limit);

        for slot in leaves.found.iter().map(|&slot| slot as usize) {
            let key = &mut leaves.groups[slot / WIDTH].0[slot % WIDTH];
            take(std::mem::replace(key, Key::IDLE), slot);
        }

        let mut below = &leaves.groups;
        for Level { groups, found } in upper {
            for cell in found.iter().map(|&cell| cell as usize) {
                groups[cell / WIDTH].0[cell % WIDTH] = below[cell].min();
            }
            below = groups;
        }
        self.min = below[0].min();
    }
}
