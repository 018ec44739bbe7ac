//! The cells that an observer must watch: all in which a root could be within its leave radius.

use super::level::{CellKey, cell_number, cell_start};
use super::watch::{Draft, Rank};
use super::{Grid, Level};
use crate::mix::mix;
use crate::world::observers::Observers;
use crate::world::rules::Eye;
use crate::world::steps::{Bounds, COORDINATES};
use crate::{Result, memory};

/// A window of more cells than this watches only those that have roots.
const MOST_EMPTY_CELLS: u64 = 256;

/// This many searches of all cells cost about as much as sorting them by scope.
const SEARCHES_PER_SORT: usize = 8;

#[derive(Debug, Default)]
pub(in crate::world) struct WindowScratch {
    keys: Vec<CellKey>,
    draft: Draft,
    /// How many windows have had to search all cells on this tick.
    searches: usize,
    /// The scope and number of each cell with roots, sorted, once there have been enough searches.
    by_scope: Vec<(u64, u32)>,
}

/// A box of cells in one level and scope.
#[derive(Clone, Copy, Debug)]
struct Window {
    level: Level,
    scope: u64,
    numbers: Bounds,
}

impl Window {
    fn len(&self) -> u64 {
        let side =
            |axis: usize| u64::from(self.numbers.max[axis].abs_diff(self.numbers.min[axis])) + 1;
        (0..3).map(side).fold(1, u64::saturating_mul)
    }

    fn contains(&self, key: &CellKey) -> bool {
        key.level == self.level && key.scope == self.scope && self.numbers.contains(key.numbers)
    }

    fn for_each_key(&self, mut visit: impl FnMut(CellKey) -> Result<()>) -> Result<()> {
        let Self { level, scope, numbers: Bounds { min, max } } = *self;
        let side = |axis: usize| min[axis]..max[axis] + 1;
        for third in side(2) {
            for second in side(1) {
                for first in side(0) {
                    visit(CellKey { scope, numbers: [first, second, third], level })?;
                }
            }
        }
        Ok(())
    }
}

impl Grid {
    /// Brings an observer's watches in line with its eyes.
    pub(in crate::world) fn refit(
        &mut self,
        observers: &mut Observers,
        number: u32,
        scratch: &mut WindowScratch,
    ) -> Result<()> {
        let (scope, eyes) = (observers[number].scope, observers.eyes(number));
        scratch.keys.clear();
        scratch.draft.ranks.clear();
        let mut is_far_sighted = false;
        for eye in eyes {
            let window = self.window(self.levels.plain(), scope, eye, eye.radius + self.margin);
            is_far_sighted |= window.len() > MOST_EMPTY_CELLS;
            self.list_cells(window, scratch)?;
        }
        for (level, reach) in self.levels.others() {
            if let Level::Own { .. } = level {
                for eye in eyes {
                    self.list_cells(self.window(level, scope, eye, reach), scratch)?;
                }
            } else {
                memory::push(&mut scratch.keys, CellKey::new(level, scope, [0; 3]))?;
            }
        }
        let WindowScratch { keys, draft, .. } = scratch;
        keys.iter().for_each(|key| self.cells.prefetch(key));
        for key in keys {
            memory::push(&mut draft.ranks, Rank::new(self.cells.find_or_add(key)?, key.level))?;
        }
        draft.ranks.sort_unstable();
        draft.ranks.dedup();

        let place = self.place(scope, eyes.first());
        observers[number].is_far_sighted = is_far_sighted;
        observers.set_place(number, place);
        self.rewatch(observers, number, draft)
    }

    /// Brings an observer's sights in line with the blocks that its cells have now.
    pub(in crate::world) fn resight(
        &mut self,
        observers: &mut Observers,
        number: u32,
        WindowScratch { draft, .. }: &mut WindowScratch,
    ) -> Result<()> {
        draft.ranks.clear();
        self.list_watched(&observers[number].outlook, draft)?;
        self.rewatch(observers, number, draft)
    }

    /// The box in which an eye can move without any of its windows changing.
    pub(in crate::world) fn steady_range(&self, eye: &Eye) -> Bounds {
        let own_levels =
            self.levels.others().filter(|(level, _)| matches!(level, Level::Own { .. }));
        let mut range = Bounds::EVERYTHING;
        for (level, reach) in own_levels.chain([(self.levels.plain(), eye.radius + self.margin)]) {
            for axis in 0..self.axis_count() {
                for offset in [-i64::from(reach), i64::from(reach)] {
                    let edge = cell_number(i64::from(eye.at[axis]) + offset, level.shift());
                    let start = |number| cell_start(number, level.shift()) - offset;
                    range.min[axis] = start(edge).max(range.min[axis].into()) as i32;
                    range.max[axis] = (start(edge + 1) - 1).min(range.max[axis].into()) as i32;
                }
            }
        }
        range
    }

    /// For when the roots are seated, and before any window is looked at.
    pub(in crate::world) fn ready_windows(&mut self, scratch: &mut WindowScratch) {
        self.populated.sort_unstable_by_key(|key| key.scope);
        scratch.searches = 0;
    }

    /// Whether a cell in an eye's plain window got its first root on this tick.
    pub(in crate::world) fn has_new_cell(&self, scope: u64, eye: &Eye) -> bool {
        let window = self.window(self.levels.plain(), scope, eye, eye.radius + self.margin);
        of_scope(&self.populated, scope, |key| key.scope).iter().any(|key| window.contains(key))
    }

    fn axis_count(&self) -> usize {
        2 + usize::from(self.has_height)
    }

    fn window(&self, level: Level, scope: u64, eye: &Eye, reach: u32) -> Window {
        let corner = |offset: i64| {
            std::array::from_fn(|axis| {
                let offset = if axis < self.axis_count() { offset } else { 0 };
                let edge = (i64::from(eye.at[axis]) + offset)
                    .clamp(COORDINATES.start.into(), COORDINATES.end.into());
                cell_number(edge, level.shift()) as i32
            })
        };
        let numbers = Bounds { min: corner(-i64::from(reach)), max: corner(reach.into()) };
        Window { level, scope, numbers }
    }

    /// Lists the keys of a small window, and the cells of a large one that have roots.
    fn list_cells(&self, window: Window, scratch: &mut WindowScratch) -> Result<()> {
        if window.len() <= MOST_EMPTY_CELLS {
            return window.for_each_key(|key| memory::push(&mut scratch.keys, key));
        }
        let all = self.cells.all();
        let mut list_if_populated = |number: u32| match &all[number as usize] {
            cell if cell.roots != 0 && window.contains(&cell.key) => {
                memory::push(&mut scratch.draft.ranks, Rank::new(number, window.level))
            }
            _ => Ok(()),
        };
        if window.len() < all.len() as u64 {
            return window
                .for_each_key(|key| self.cells.find(&key).map_or(Ok(()), &mut list_if_populated));
        }
        scratch.searches += 1;
        if scratch.searches < SEARCHES_PER_SORT {
            return (0..all.len() as u32).try_for_each(list_if_populated);
        }
        let by_scope = &mut scratch.by_scope;
        if scratch.searches == SEARCHES_PER_SORT {
            by_scope.clear();
            memory::reserve(by_scope, all.len())?;
            let populated = (0..).zip(all).filter(|(_, cell)| cell.roots != 0);
            by_scope.extend(populated.map(|(number, cell)| (cell.key.scope, number)));
            by_scope.sort_unstable();
        }
        let mut cells = of_scope(by_scope, window.scope, |&(scope, _)| scope).iter();
        cells.try_for_each(|&(_, number)| list_if_populated(number))
    }

    /// A number by which neighbours sort together, so that their scans share the cache.
    fn place(&self, scope: u64, eye: Option<&Eye>) -> u32 {
        let key = CellKey::new(self.levels.plain(), scope, eye.map_or([0; 3], |eye| eye.at));
        let interleaved = (0..10).fold(0, |place, bit| {
            let of_axis =
                |axis: usize| ((key.numbers[axis] as u32) >> bit & 1) << (3 * bit + axis as u32);
            place | of_axis(0) | of_axis(1) | of_axis(2)
        });
        interleaved ^ (mix(scope) as u32 & 0xFFFF_0000)
    }
}

/// The items of one scope, from some that are sorted by it.
fn of_scope<T>(items: &[T], scope: u64, scope_of: impl Fn(&T) -> u64) -> &[T] {
    let rest = &items[items.partition_point(|item| scope_of(item) < scope)..];
    &rest[..rest.partition_point(|item| scope_of(item) == scope)]
}
