//! Which classes and grids a space has, and which grid each window is on. None of it changes an
//! answer.
//!
//! A probe can use any grid whose cells are not much smaller than its reach. If there is none, it
//! gets a coarser one at once, which costs little to keep. A finer grid costs much more, so it is
//! built only when the scans that it would save are worth that.

use super::cells::Place;
use super::probes::Window;
use super::{Class, Grid, Hit, Shape, Spatial};
use crate::storage::{NONE, Run};
use crate::world::store::Positions;
use crate::world::units::Bounds;
use crate::{Result, memory};

const SHIFTS: std::ops::RangeInclusive<u32> = 2..=30;

/// Every class is reviewed once in this many ticks, since density changes unannounced.
const REVIEW_TICKS: usize = 64;

/// What a finer grid costs on a tick, counted in lanes scanned.
const LANES_PER_PROXY: usize = 24;
const LANES_PER_WINDOW: usize = 512;

/// A class is sparse if its average proxy shares a cell with fewer than this.
const SPARSE: usize = 16;
const MOST_COARSENESS: u32 = 2;

/// A grid with more cells than this for each window is mostly not scanned.
const CELLS_PER_WINDOW: usize = 64;

/// A grid with fewer cells than this is cheap as it is.
const CELLS_TO_FIT: usize = 128;

/// The hits that moving windows to a better grid may cause on one tick, at least.
const MIGRATION_HITS: usize = 4096;

/// The smallest shift at which `reach` is at most `cells` sixteenths of a cell.
fn shift_for(reach: u32, sixteenths: u64) -> u32 {
    let width = (16 * u64::from(reach)).div_ceil(sixteenths).next_power_of_two();
    width.ilog2().clamp(*SHIFTS.start(), *SHIFTS.end())
}

impl Spatial {
    fn ideal_shift(&self, class: u32, reach: u32) -> u32 {
        let shift = shift_for(reach, if self.settings.has_height() { 18 } else { 23 });
        (shift + self.classes[class].coarseness).min(*SHIFTS.end())
    }

    /// Finer cells than this would give a window too many.
    fn least_shift(&self, reach: u32) -> u32 {
        let sixteenths = if self.settings.has_height() { 24 } else { 48 };
        shift_for(reach, if self.settings.cell_size == 0 { sixteenths } else { 2 * sixteenths })
    }

    fn best_grid(&self, class: u32, reach: u32) -> Option<u32> {
        let (least, ideal) = (self.least_shift(reach), self.ideal_shift(class, reach));
        let grids = self.lists[self.classes[class].grids].iter().copied();
        let usable = grids.filter(|&grid| self.grids[grid].shift >= least);
        usable.min_by_key(|&grid| self.grids[grid].shift.abs_diff(ideal))
    }

    /// No proxy leaves a cell while its coordinates change only below this bit.
    pub(crate) fn least_cell_shift(&self) -> u32 {
        SHIFTS
            .into_iter()
            .find(|&shift| self.grids_by_shift[shift as usize] != 0)
            .unwrap_or(*SHIFTS.end())
    }

    pub(super) fn finest_shift(&self, class: u32) -> u8 {
        let grids = self.lists[self.classes[class].grids].iter();
        grids.map(|&grid| self.grids[grid].shift as u8).min().unwrap_or(Self::NO_CELL)
    }

    pub(super) fn ask_for_review(&mut self, class: u32) {
        self.classes[class].wants_review = true;
        self.unsettled.insert(class);
    }

    /// Finds or makes the class for a proxy, and widens it to fit.
    pub(super) fn class_for(&mut self, shape: Shape) -> Result<u32> {
        let space = self.space(shape.scope)?;
        let size = match shape.radius {
            _ if !shape.is_watched => Class::UNWATCHED,
            0 => 0,
            radius => radius.ilog2() / 2 + 1,
        };
        let found = self.classes_of(space).find(|&class| self.classes[class].size == size);
        let class = found.map_or_else(|| self.add_class(space, size), Ok)?;
        let record = &mut self.classes[class];
        let is_usual = record.proxies == 0 || record.only_radius == shape.radius;
        let only_radius = if is_usual { shape.radius } else { NONE };
        if std::mem::replace(&mut record.only_radius, only_radius) != only_radius {
            self.unsettle_space(space);
        }
        if shape.is_watched && shape.radius > self.classes[class].radius {
            // Rounded up, so that a radius that keeps growing moves the windows only a few times.
            let unit = 1 << shape.radius.ilog2().saturating_sub(3);
            self.classes[class].radius = shape.radius.next_multiple_of(unit);
            self.unsettle_space(space);
        }
        Ok(class)
    }

    pub(super) fn classes_of(&self, space: u32) -> impl Iterator<Item = u32> {
        let record = &self.spaces[space];
        let unwatched = Some(record.unwatched).filter(|&class| class != NONE);
        self.lists[record.classes].iter().copied().chain(unwatched)
    }

    pub(super) fn unsettle_space(&mut self, space: u32) {
        for index in 0..self.spaces[space].probes.len() {
            self.unsettle(self.lists[self.spaces[space].probes][index]);
        }
    }

    fn add_class(&mut self, space: u32, size: u32) -> Result<u32> {
        self.classes.reserve(1)?;
        let class = self.classes.insert(Class { space, size, ..Class::default() });
        self.unsettled.grow_to(self.classes.all().len())?;
        let settings = self.settings;
        self.add_grid(
            class,
            match size {
                0 | Class::UNWATCHED if settings.cell_size != 0 => {
                    shift_for(settings.cell_size, 16)
                }
                0 | Class::UNWATCHED => self.ideal_shift(class, settings.radius + settings.margin),
                _ => self.ideal_shift(class, (1 << (2 * size)) + settings.margin),
            },
        )?;
        self.ask_for_review(class);
        if size == Class::UNWATCHED {
            self.spaces[space].unwatched = class;
            return Ok(class);
        }
        self.classes[class].window = self.spaces[space].classes.len() as u32;
        self.lists.push(&mut self.spaces[space].classes, class)?;
        for &probe in &self.lists[self.spaces[space].probes] {
            self.windows.push(&mut self.coverage[probe as usize].windows, Window::unplaced())?;
        }
        self.unsettle_space(space);
        Ok(class)
    }

    fn remove_class(&mut self, class: u32, hits: &mut Vec<Hit>) -> Result<()> {
        let space = self.classes[class].space;
        if let Some(index) = self.window_index(class) {
            for at in 0..self.spaces[space].probes.len() {
                let probe = self.lists[self.spaces[space].probes][at];
                self.set_window(probe, index, Window::unplaced(), hits)?;
                self.windows.swap_remove(&mut self.coverage[probe as usize].windows, index)?;
            }
            if let Some(moved) = self.lists.swap_remove(&mut self.spaces[space].classes, index)? {
                self.classes[moved].window = index as u32;
                // Their tests go by the window's index. The windows have been placed, and stay.
                let probes = &self.lists[self.spaces[space].probes];
                probes.iter().for_each(|&probe| _ = self.moved_probes.insert(probe));
            }
        } else {
            self.spaces[space].unwatched = NONE;
        }
        while let Some(last) = self.classes[class].grids.len().checked_sub(1) {
            self.remove_grid(class, last)?;
        }
        self.classes[class] = Class::default();
        self.classes.remove(class);
        self.free_space_if_empty(space);
        Ok(())
    }

    fn window_index(&self, class: u32) -> Option<usize> {
        let Class { size, window, .. } = self.classes[class];
        (size != Class::UNWATCHED).then_some(window as usize)
    }

    fn add_grid(&mut self, class: u32, shift: u32) -> Result<u32> {
        self.grids.reserve(1)?;
        let grid = self.grids.insert(Grid { class, shift, ..Grid::default() });
        self.grids_by_shift[shift as usize] += 1;
        self.lists.push(&mut self.classes[class].grids, grid)?;
        let columns = self.classes[class].grids.len();
        memory::grow_with(&mut self.places, columns, Vec::new)?;
        memory::grow_to(&mut self.places[columns - 1], self.proxies.len(), Place::default())?;
        Ok(grid)
    }

    /// Adds a grid to a class, with all its proxies.
    fn build_grid(&mut self, class: u32, shift: u32, positions: &Positions) -> Result<u32> {
        let grid = self.add_grid(class, shift)?;
        let (grids, finest) = (self.classes[class].grids, self.finest_shift(class));
        let cells = self.grids[self.lists[grids][0]].cells;
        for index in 0..cells.len() {
            let cell = self.lists[cells][index];
            for lane in 0..self.cells[cell].lanes.len() {
                let slot = self.cells.lanes(&self.cells[cell])[lane];
                self.enter_cell(slot, grids.len() - 1, self.key(grid, positions.get(slot)))?;
                self.shifts[slot as usize] = finest;
            }
        }
        self.classes[class].is_migrating = true;
        self.unsettled.insert(class);
        Ok(grid)
    }

    /// It must have no windows.
    fn remove_grid(&mut self, class: u32, column: usize) -> Result<()> {
        let grid = self.lists[self.classes[class].grids][column];
        self.lists.swap_remove(&mut self.classes[class].grids, column)?;
        let (last, finest) = (self.classes[class].grids.len(), self.finest_shift(class));
        let mut cells: Run = self.grids[grid].cells;
        for &cell in &self.lists[cells] {
            for &slot in self.cells.lanes(&self.cells[cell]) {
                self.places[column][slot as usize] = self.places[last][slot as usize];
                self.shifts[slot as usize] = finest;
            }
            self.cells.remove(cell);
        }
        self.lists.release(&mut cells);
        self.grids_by_shift[self.grids[grid].shift as usize] -= 1;
        self.grids.remove(grid);
        Ok(())
    }

    /// Gives every probe the cells that it needs, once proxies and probes are where they belong.
    pub(crate) fn place_windows(
        &mut self,
        tick: u64,
        positions: &Positions,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        for index in 0..self.moved_probes.list().len() {
            let probe = self.moved_probes.list()[index];
            if !self.is_steady(probe) {
                self.place_probe(probe, false, positions, hits)?;
            }
        }

        let turn = (tick % REVIEW_TICKS as u64) as usize;
        for class in (turn as u32..self.classes.all().len() as u32).step_by(REVIEW_TICKS) {
            self.review(class, true, positions, hits)?;
        }
        let mut unsettled = std::mem::take(&mut self.unsettled);
        self.unsettled = std::mem::take(&mut self.reviewing);
        self.unsettled.grow_to(self.classes.all().len())?;
        for &class in unsettled.list() {
            if self.classes[class].wants_review {
                self.review(class, false, positions, hits)?;
            }
            if self.classes[class].is_migrating {
                self.migrate(class, positions, hits)?;
            }
        }
        unsettled.clear();
        self.reviewing = unsettled;
        self.update_tests()
    }

    /// A window stays on its grid while it can, unless it `wants_best`.
    fn place_probe(
        &mut self,
        probe: u32,
        wants_best: bool,
        positions: &Positions,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        let (record, coverage) = (self.probes[probe], self.coverage[probe as usize]);
        let mut steady = Bounds::EVERYTHING;
        for index in 0..coverage.windows.len() {
            let class = self.lists[self.spaces[coverage.space].classes][index];
            let reach = record.reach(self.classes[class].radius);
            let (old, ideal) =
                (self.windows[coverage.windows][index].grid, self.ideal_shift(class, reach));
            let can_stay =
                self.grids.get(old).is_some_and(|old| old.shift >= self.least_shift(reach));
            let kept =
                if can_stay && !wants_best { Some(old) } else { self.best_grid(class, reach) };
            let grid = kept.map_or_else(|| self.build_grid(class, ideal, positions), Ok)?;
            if grid != old && self.grids[grid].shift > ideal {
                self.ask_for_review(class);
            }
            let window = self.window_on(grid, record.at, reach, &mut steady);
            self.set_window(probe, index, window, hits)?;
        }
        self.set_steady(probe, steady);
        Ok(())
    }

    /// Drops what a class no longer needs, and builds a finer grid if that would pay.
    fn review(
        &mut self,
        class: u32,
        is_periodic: bool,
        positions: &Positions,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        let record = &mut self.classes[class];
        record.wants_review = false;
        if record.grids.is_empty() {
            return Ok(());
        }
        if record.proxies == 0 {
            // Probes would have to subscribe again, so they get some time for another to come.
            let is_stale = is_periodic && std::mem::replace(&mut record.is_idle, true);
            let is_cheap =
                record.size == Class::UNWATCHED || self.spaces[record.space].probes.is_empty();
            return if is_stale || is_cheap { self.remove_class(class, hits) } else { Ok(()) };
        }
        if is_periodic {
            self.remove_unused_grids(class)?;
        }
        let Some(index) = self.window_index(class) else { return Ok(()) };
        self.fit_density(class, positions)?;

        let (Class { space, radius, proxies, .. }, mut saved) = (self.classes[class], [0; 32]);
        for &probe in &self.lists[self.spaces[space].probes] {
            let reach = self.probes[probe].reach(radius);
            let window = self.windows[self.coverage[probe as usize].windows][index];
            let best = self.best_grid(class, reach).unwrap_or(window.grid);
            let ideal = self.ideal_shift(class, reach);
            if best != window.grid {
                self.classes[class].is_migrating = true;
                self.unsettled.insert(class);
            } else if self.grids[best].shift >= ideal + 2 && self.settings.cell_size == 0 {
                let cells = self.subscriptions[window.subscriptions].iter();
                let lanes: usize =
                    cells.map(|subscription| self.cells[subscription.cell].lanes.len()).sum();
                saved[ideal as usize] += lanes.saturating_sub(LANES_PER_WINDOW);
            }
        }
        // A grid also serves probes that would like cells of half its size.
        let gain = |&shift: &u32| saved[shift as usize] + saved[shift as usize - 1] / 2;
        let shifts = SHIFTS.filter(|&shift| saved[shift as usize] != 0);
        if let Some(shift) =
            shifts.max_by_key(gain).filter(|shift| gain(shift) > LANES_PER_PROXY * proxies as usize)
        {
            self.build_grid(class, shift, positions)?;
        }
        Ok(())
    }

    /// A cell costs a scan as much as a few blocks do, so sparse proxies get wider cells.
    fn fit_density(&mut self, class: u32, positions: &Positions) -> Result<()> {
        let Class { grids, proxies, coarseness, is_migrating, .. } = self.classes[class];
        let most_used =
            self.lists[grids].iter().map(|&grid| self.grids[grid]).max_by_key(|grid| grid.windows);
        let Some(Grid { shift, windows, reach, cells, .. }) = most_used else { return Ok(()) };
        let is_ideal = shift == self.ideal_shift(class, reach);
        if self.settings.cell_size != 0
            || is_migrating
            || !is_ideal
            || cells.len() < CELLS_TO_FIT
            || (windows as usize) < cells.len() / CELLS_PER_WINDOW
        {
            return Ok(());
        }
        // As a proxy finds it, so that a crowd is not hidden by the desert around it.
        let crowding = self.lists[cells]
            .iter()
            .map(|&cell| self.cells[cell].lanes.len().pow(2))
            .sum::<usize>()
            / proxies as usize;
        let growth = if self.settings.has_height() { 8 } else { 4 };
        let coarseness = if crowding < SPARSE && coarseness < MOST_COARSENESS {
            coarseness + 1
        } else if crowding > 2 * growth * SPARSE && coarseness > 0 {
            coarseness - 1
        } else {
            return Ok(());
        };
        self.classes[class].coarseness = coarseness;
        let wanted = self.ideal_shift(class, reach);
        if self.lists[grids].iter().all(|&grid| self.grids[grid].shift != wanted) {
            self.build_grid(class, wanted, positions)?;
        }
        Ok(())
    }

    /// Keeps one, and the first while its cells are full enough to speed up searches.
    fn remove_unused_grids(&mut self, class: u32) -> Result<()> {
        for column in (0..self.classes[class].grids.len()).rev() {
            let Class { grids, proxies, is_migrating, .. } = self.classes[class];
            let grid = &self.grids[self.lists[grids][column]];
            let is_finest = grid.shift == u32::from(self.finest_shift(class));
            let helps_searches =
                column == 0 && is_finest && proxies as usize >= SPARSE * grid.cells.len();
            if grid.windows == 0 && grids.len() > 1 && !is_migrating && !helps_searches {
                self.remove_grid(class, column)?;
            }
        }
        Ok(())
    }

    /// Moves some windows to their best grid. All at once would make a long tick.
    fn migrate(&mut self, class: u32, positions: &Positions, hits: &mut Vec<Hit>) -> Result<()> {
        let Class { space, radius, proxies, .. } = self.classes[class];
        let index = self.window_index(class).expect("only probes ask for a grid");
        let most = hits.len() + MIGRATION_HITS.max(proxies as usize / 8);
        for at in 0..self.spaces[space].probes.len() {
            let probe = self.lists[self.spaces[space].probes][at];
            let grid = self.windows[self.coverage[probe as usize].windows][index].grid;
            if self.best_grid(class, self.probes[probe].reach(radius)) == Some(grid) {
                continue;
            }
            if hits.len() > most {
                self.unsettled.insert(class);
                return Ok(());
            }
            self.place_probe(probe, true, positions, hits)?;
            self.moved_probes.insert(probe);
        }
        self.classes[class].is_migrating = false;
        self.remove_unused_grids(class)?;
        Ok(())
    }
}
