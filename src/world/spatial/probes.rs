//! Adding, moving and removing probes, and keeping their subscriptions.

use super::cells::CellKey;
use super::{Hit, Spatial};
use crate::bits::bits;
use crate::simd::proximity::{LANES, MAX_DIFFERENCE};
use crate::storage::{NONE, Recyclable, Run, Slot};
use crate::world::units::{Bounds, Point, Range, Zone, squared_distance};
use crate::{Result, memory};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Probe {
    pub(crate) at: Point,
    pub(crate) range: Range,
    pub(crate) margin: u32,
    /// Whatever the caller wants its hits to carry.
    pub(crate) user: u32,
}

const _: () = assert!(size_of::<Probe>() == 32);

impl Probe {
    #[inline(always)]
    pub(super) fn zone(&self, at: Point, own_radius: u32) -> Zone {
        Zone::of(squared_distance(self.at, at), self.range.enter(own_radius), self.margin)
    }

    /// The leave radius for a class.
    #[inline]
    pub(super) fn reach(&self, class_radius: u32) -> u32 {
        self.range.enter(class_radius) + self.margin
    }
}

impl Recyclable for Probe {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.user
    }
}

/// The part of a probe that a scan does not read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Coverage {
    /// Where it can go without needing other cells.
    steady: Bounds,
    pub(super) space: u32,
    /// Its index in its space's list.
    index: u32,
    /// One for each of its space's classes.
    pub(super) windows: Run,
}

/// A box of cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    /// `NONE` until it is first placed.
    pub(super) grid: u32,
    min: [i32; 3],
    size: [u8; 3],
    /// In the order of [`Window::keys`].
    pub(super) subscriptions: Run,
}

impl Window {
    pub(super) fn unplaced() -> Self {
        Self { grid: NONE, ..Self::default() }
    }

    #[inline]
    fn index(&self, key: CellKey) -> Option<usize> {
        (0..3).try_fold(0, |index, axis| {
            let (offset, size) =
                (key.at[axis].wrapping_sub(self.min[axis]) as u32, self.size[axis]);
            let is_inside = key.grid == self.grid && offset < size.into();
            is_inside.then(|| index * usize::from(size) + offset as usize)
        })
    }

    pub(super) fn keys(self) -> impl Iterator<Item = CellKey> {
        let along = move |axis: usize| self.min[axis]..self.min[axis] + i32::from(self.size[axis]);
        along(0).flat_map(move |a| {
            along(1).flat_map(move |b| {
                along(2).map(move |c| CellKey { grid: self.grid, at: [a, b, c] })
            })
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subscription {
    pub(super) cell: u32,
    pub(super) column: u32,
}

impl Spatial {
    pub(crate) fn probe(&self, probe: u32) -> &Probe {
        &self.probes[probe]
    }

    /// The probe gets its windows from [`Self::place_windows`].
    pub(crate) fn add_probe(&mut self, scope: u64, probe: Probe) -> Result<u32> {
        let space = self.space(scope)?;
        self.probes.reserve(1)?;
        let number = self.probes.insert(probe);
        let end = self.probes.all().len();
        memory::grow_to(&mut self.coverage, end, Coverage::default())?;
        self.moved_probes.grow_to(end)?;
        memory::grow_to(&mut self.carried, end, false)?;

        let (record, mut windows) = (&mut self.spaces[space], Run::default());
        for _ in 0..record.classes.len() {
            self.windows.push(&mut windows, Window::unplaced())?;
        }
        let index = record.probes.len() as u32;
        self.coverage[number as usize] =
            Coverage { steady: Bounds::NOTHING, space, index, windows };
        self.lists.push(&mut record.probes, number)?;
        self.moved_probes.insert(number);
        Ok(number)
    }

    /// Its bits become hits.
    pub(crate) fn remove_probe(&mut self, probe: u32, hits: &mut Vec<Hit>) -> Result<()> {
        let Coverage { space, index, mut windows, .. } = self.coverage[probe as usize];
        for window in 0..windows.len() {
            self.set_window(probe, window, Window::unplaced(), hits)?;
        }
        self.windows.release(&mut windows);
        self.coverage[probe as usize] =
            Coverage { steady: Bounds::EVERYTHING, ..Coverage::default() };
        if let Some(moved) =
            self.lists.swap_remove(&mut self.spaces[space].probes, index as usize)?
        {
            self.coverage[moved as usize].index = index;
        }
        self.probes.remove(probe);
        self.free_space_if_empty(space);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn move_probe(&mut self, probe: u32, to: Point) {
        self.probes[probe].at = to;
        self.moved_probes.insert(probe);
    }

    pub(crate) fn set_range(&mut self, probe: u32, range: Range) {
        self.probes[probe].range = range;
        self.unsettle(probe);
    }

    /// Has the probe's windows placed again, and its cells scanned.
    pub(super) fn unsettle(&mut self, probe: u32) {
        self.coverage[probe as usize].steady = Bounds::NOTHING;
        self.moved_probes.insert(probe);
    }

    /// Sets a bit that the scan leaves alone, since the proxy is in the probe's margin.
    pub(crate) fn set_margin_bit(&self, probe: u32, slot: Slot, is_set: bool) {
        for places in &self.places[..self.grid_count(slot)] {
            let place = places[slot as usize];
            let cell = &self.cells[place.cell];
            if let Some(index) = self.subscription(probe, cell.key) {
                let column = self.subscriptions.all()[index].column as usize;
                let mask = &self.cells.masks(cell, place.block())[column];
                mask.set(mask.get() & !place.bit() | if is_set { place.bit() } else { 0 });
            }
        }
    }

    /// Appends the proxies whose bit is set for a probe.
    pub(crate) fn list_near(&self, probe: u32, slots: &mut Vec<Slot>) -> Result<()> {
        let windows = self.windows[self.coverage[probe as usize].windows].iter();
        let subscriptions = windows.flat_map(|window| &self.subscriptions[window.subscriptions]);
        memory::extend(slots, subscriptions.flat_map(|&subscription| self.near(subscription)))
    }

    fn near(&self, Subscription { cell, column }: Subscription) -> impl Iterator<Item = Slot> {
        let cell = &self.cells[cell];
        self.cells.lanes(cell).chunks(LANES).enumerate().flat_map(move |(block, lanes)| {
            let mask = self.cells.masks(cell, block)[column as usize].get();
            bits(mask.into()).map(|lane| lanes[lane])
        })
    }

    /// Where a probe's subscription to a cell is, among all of them.
    #[inline]
    pub(super) fn subscription(&self, probe: u32, key: CellKey) -> Option<usize> {
        let mut windows = self.windows[self.coverage[probe as usize].windows].iter();
        windows.find_map(|window| Some(window.subscriptions.range().start + window.index(key)?))
    }

    #[inline(always)]
    pub(super) fn is_steady(&self, probe: u32) -> bool {
        self.coverage[probe as usize].steady.contains(self.probes[probe].at)
    }

    /// The cells of a grid that a probe's reach touches. Narrows `steady` to where that holds.
    pub(super) fn window_on(
        &mut self,
        grid: u32,
        at: Point,
        reach: u32,
        steady: &mut Bounds,
    ) -> Window {
        if reach > self.grids[grid].reach {
            let record = &mut self.grids[grid];
            let span = (1_u64 << record.shift) + u64::from(reach);
            let lost_bits = span.div_ceil(MAX_DIFFERENCE.into()).next_power_of_two().ilog2();
            record.reach = reach;
            if std::mem::replace(&mut record.lost_bits, lost_bits) != lost_bits {
                let probes = self.spaces[self.classes[record.class].space].probes;
                self.lists[probes].iter().for_each(|&probe| _ = self.moved_probes.insert(probe));
            }
        }
        let (shift, reach) = (self.grids[grid].shift, i64::from(reach));
        let mut window = Window { grid, size: [1; 3], ..Window::default() };
        for (axis, &at) in
            at.iter().enumerate().take(if self.settings.has_height() { 3 } else { 2 })
        {
            let [low, high] = [-reach, reach].map(|offset| (i64::from(at) + offset) >> shift);
            (window.min[axis], window.size[axis]) = (low as i32, (high - low + 1) as u8);
            let least = ((low << shift) + reach).max((high << shift) - reach);
            let most = ((low << shift) + reach).min((high << shift) - reach) + (1 << shift) - 1;
            steady.min[axis] = least.max(steady.min[axis].into()) as i32;
            steady.max[axis] = most.min(steady.max[axis].into()) as i32;
        }
        window
    }

    pub(super) fn set_steady(&mut self, probe: u32, steady: Bounds) {
        self.coverage[probe as usize].steady = steady;
    }

    /// Gives a probe other cells. The bits of those that it leaves become hits.
    pub(super) fn set_window(
        &mut self,
        probe: u32,
        index: usize,
        mut new: Window,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        let windows = self.coverage[probe as usize].windows;
        let old = self.windows[windows][index];
        if (old.grid, old.min, old.size) == (new.grid, new.min, new.size) {
            return Ok(());
        }
        self.subscription_scratch.clear();
        for key in new.keys() {
            let subscription = match old.index(key) {
                Some(kept) => self.subscriptions[old.subscriptions][kept],
                None => {
                    let cell = self.cell(key)?;
                    Subscription { cell, column: self.cells.subscribe(cell, probe)? }
                }
            };
            memory::push(&mut self.subscription_scratch, subscription)?;
        }
        for (at, key) in old.keys().enumerate().filter(|&(_, key)| new.index(key).is_none()) {
            let subscription = self.subscriptions[old.subscriptions][at];
            let user = self.probes[probe].user;
            memory::extend(hits, self.near(subscription).map(|slot| Hit::single(user, slot)))?;
            if let Some(moved) = self.cells.unsubscribe(subscription.cell, subscription.column)? {
                let index =
                    self.subscription(moved, key).expect("a subscriber has the cell in a window");
                self.subscriptions.all_mut()[index].column = subscription.column;
            }
            self.free_cell_if_empty(subscription.cell)?;
        }

        if let Some(grid) = self.grids.get_mut(old.grid) {
            grid.windows -= 1;
        }
        if let Some(grid) = self.grids.get_mut(new.grid) {
            grid.windows += 1;
        }
        new.subscriptions = old.subscriptions;
        self.subscriptions.assign(&mut new.subscriptions, &self.subscription_scratch)?;
        self.windows[windows][index] = new;
        Ok(())
    }
}
