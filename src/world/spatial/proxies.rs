//! Adding, moving and removing proxies.

use super::cells::{CellKey, Place};
use super::{Class, Hit, Spatial};
use crate::bits::bits;
use crate::simd::prefetch_item;
use crate::storage::{NONE, Slot};
use crate::world::store::Positions;
use crate::world::units::Point;
use crate::{Result, memory};

/// What a proxy is, besides its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) scope: u64,
    /// Its own enter radius, or 0.
    pub(crate) radius: u32,
    /// If not, probes pass it by, and only a search finds it.
    pub(crate) is_watched: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Proxy {
    /// `NONE` if the slot has no proxy.
    pub(super) class: u32,
    pub(super) radius: u32,
}

/// How many proxies wait for their cache misses together.
pub(crate) const BATCH: usize = 24;

impl Spatial {
    /// The shift of a slot that has no proxy: no move takes it out of its cell.
    pub(super) const NO_CELL: u8 = 32;

    pub(crate) fn grow_to(&mut self, slot_count: usize) -> Result<()> {
        memory::grow_to(&mut self.proxies, slot_count, Proxy { class: NONE, radius: 0 })?;
        memory::grow_to(&mut self.shifts, slot_count, Self::NO_CELL)?;
        self.places
            .iter_mut()
            .try_for_each(|places| memory::grow_to(places, slot_count, Place::default()))
    }

    /// Whether a move that changes these bits of a proxy's coordinates takes it to another cell.
    #[inline]
    pub(crate) fn may_stray(&self, slot: Slot, flipped: u32) -> bool {
        self.shifts.get(slot as usize).is_some_and(|&shift| u64::from(flipped) >> shift != 0)
    }

    /// As [`Self::space_of_probe`], or `NONE`.
    #[inline(always)]
    pub(crate) fn space_of_proxy(&self, slot: Slot) -> u32 {
        self.classes.get(self.proxies[slot as usize].class).map_or(NONE, |class| class.space)
    }

    pub(crate) fn shape(&self, slot: Slot) -> Option<Shape> {
        let Proxy { class, radius } = *self.proxies.get(slot as usize)?;
        let Class { space, size, .. } = *self.classes.get(class)?;
        Some(Shape {
            scope: self.spaces[space].scope,
            radius,
            is_watched: size != Class::UNWATCHED,
        })
    }

    /// Makes a proxy a hit for each probe whose bit for it is set. The user gets the bits of `flags`.
    #[inline]
    pub(crate) fn report_near(&self, slot: Slot, flags: u32, hits: &mut Vec<Hit>) -> Result<()> {
        for place in self.places[..self.grid_count(slot)].iter().map(|places| places[slot as usize])
        {
            let cell = &self.cells[place.cell];
            let (masks, subscribers) =
                (self.cells.masks(cell, place.block()), self.cells.subscribers(cell));
            for (masks, subscribers) in masks.chunks(64).zip(subscribers.chunks(64)) {
                // Which are set cannot be predicted, so they are gathered with no branch first.
                let set = masks
                    .iter()
                    .rev()
                    .fold(0, |set, mask| set << 1 | u64::from(mask.get() & place.bit() != 0));
                let users = bits(set).map(|column| self.probes[subscribers[column]].user);
                memory::extend(hits, users.map(|user| Hit::single(user | flags, slot)))?;
            }
        }
        Ok(())
    }

    /// Starts loading where up to [`BATCH`] proxies are. That is a chain of cache misses, so all of
    /// them take each link of it together.
    pub(crate) fn prefetch_places(&self, slots: &[Slot]) {
        let places = || {
            slots
                .iter()
                .filter(|&&slot| self.grid_count(slot) != 0)
                .map(|&slot| self.places[0][slot as usize])
        };
        slots.iter().for_each(|&slot| self.prefetch_proxy(slot));
        places().for_each(|place| self.cells.prefetch(place.cell));
        places().for_each(|place| self.cells.prefetch_contents(place));
    }

    /// Adds, changes or removes a proxy. If its shape changes, its bits go with no hit.
    pub(crate) fn set_proxy(
        &mut self,
        slot: Slot,
        shape: Option<Shape>,
        positions: &Positions,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        if self.shape(slot) == shape {
            self.move_proxy(slot, positions.get(slot), hits)?;
        } else {
            self.remove_proxy(slot)?;
            if let Some(shape) = shape {
                self.add_proxy(slot, shape, positions.get(slot))?;
            }
        }
        if shape.is_some() { memory::push(&mut self.moved_proxies, slot) } else { Ok(()) }
    }

    /// Takes proxies to the cells where they now belong. Bits that cannot follow become hits.
    pub(crate) fn move_strays(&mut self, positions: &Positions, hits: &mut Vec<Hit>) -> Result<()> {
        positions.strays.list().chunks(BATCH).try_for_each(|strays| {
            self.prefetch_moves(strays, positions);
            strays.iter().try_for_each(|&slot| self.move_proxy(slot, positions.get(slot), hits))
        })
    }

    fn prefetch_moves(&self, slots: &[Slot], positions: &Positions) {
        slots.iter().for_each(|&slot| positions.prefetch(slot));
        self.prefetch_places(slots);
        let mut targets = [None; BATCH];
        for (target, &slot) in
            targets.iter_mut().zip(slots).filter(|(_, slot)| self.grid_count(**slot) != 0)
        {
            let from = &self.cells[self.places[0][slot as usize].cell];
            self.cells.lanes(from).last().inspect(|&&last| self.prefetch_proxy(last));
            *target = self.cells.find(self.key(from.key.grid, positions.get(slot)));
            target.inspect(|&cell| self.cells.prefetch(cell));
        }
        for cell in targets.into_iter().flatten() {
            self.cells.prefetch_contents(Place { cell, lane: self.cells[cell].lanes.len() as u32 });
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_proxy(&self, slot: Slot) {
        prefetch_item(&self.proxies, slot as usize);
        self.places.first().inspect(|places| prefetch_item(places, slot as usize));
    }

    #[inline(always)]
    pub(super) fn grid_count(&self, slot: Slot) -> usize {
        let class = self.proxies.get(slot as usize).and_then(|proxy| self.classes.get(proxy.class));
        class.map_or(0, |class| class.grids.len())
    }

    #[inline]
    pub(super) fn key(&self, grid: u32, at: Point) -> CellKey {
        CellKey { grid, at: at.map(|coordinate| coordinate >> self.grids[grid].shift) }
    }

    /// Finds or makes a cell.
    #[inline]
    pub(super) fn cell(&mut self, key: CellKey) -> Result<u32> {
        if let Some(cell) = self.cells.find(key) {
            return Ok(cell);
        }
        let listed = &mut self.grids[key.grid].cells;
        let cell = self.cells.add(key, listed.len() as u32)?;
        self.lists.push(listed, cell)?;
        Ok(cell)
    }

    #[inline]
    pub(super) fn free_cell_if_empty(&mut self, cell: u32) -> Result<()> {
        let record = self.cells[cell];
        if record.lanes.is_empty() && record.subscribers.is_empty() {
            let listed = &mut self.grids[record.key.grid].cells;
            if let Some(moved) = self.lists.swap_remove(listed, record.index as usize)? {
                self.cells.get_mut(moved).index = record.index;
            }
            self.cells.remove(cell);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn enter_cell(&mut self, slot: Slot, column: usize, key: CellKey) -> Result<Place> {
        let cell = self.cell(key)?;
        let place = self.cells.add_proxy(cell, slot)?;
        self.places[column][slot as usize] = place;
        Ok(place)
    }

    #[inline]
    fn leave_cell(&mut self, column: usize, place: Place) -> Result<()> {
        if let Some(moved) = self.cells.remove_proxy(place)? {
            self.places[column][moved as usize] = place;
        }
        self.free_cell_if_empty(place.cell)
    }

    fn add_proxy(&mut self, slot: Slot, shape: Shape, at: Point) -> Result<()> {
        let class = self.class_for(shape)?;
        self.proxies[slot as usize] = Proxy { class, radius: shape.radius };
        self.classes[class].proxies += 1;
        self.classes[class].is_idle = false;
        self.shifts[slot as usize] = self.finest_shift(class);
        for column in 0..self.classes[class].grids.len() {
            let grid = self.lists[self.classes[class].grids][column];
            self.enter_cell(slot, column, self.key(grid, at))?;
        }
        Ok(())
    }

    fn remove_proxy(&mut self, slot: Slot) -> Result<()> {
        for column in 0..self.grid_count(slot) {
            self.leave_cell(column, self.places[column][slot as usize])?;
        }
        self.shifts[slot as usize] = Self::NO_CELL;
        let class = std::mem::replace(&mut self.proxies[slot as usize].class, NONE);
        if let Some(record) = self.classes.get_mut(class) {
            record.proxies -= 1;
            if record.proxies == 0 {
                self.ask_for_review(class);
            }
        }
        Ok(())
    }

    /// Which bits are set cannot be predicted, so this does not branch on them.
    #[inline]
    fn carry_bits(
        &mut self,
        slot: Slot,
        from: Place,
        to: Place,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        let (carried, mut left) = (&mut self.carried[..], 0);
        for (mask, probe) in self.cells.bits(from) {
            carried[probe as usize] = mask.get() & from.bit() != 0;
            left += usize::from(carried[probe as usize]);
        }
        for (mask, probe) in self.cells.bits(to) {
            let is_set = std::mem::take(&mut carried[probe as usize]);
            mask.set(mask.get() | u32::from(is_set).wrapping_neg() & to.bit());
            left -= usize::from(is_set);
        }
        if left == 0 {
            return Ok(());
        }
        let lost =
            self.cells.near(from).filter(|&probe| std::mem::take(&mut carried[probe as usize]));
        memory::extend(hits, lost.map(|probe| Hit::single(self.probes[probe].user, slot)))
    }

    #[inline]
    fn move_proxy(&mut self, slot: Slot, to: Point, hits: &mut Vec<Hit>) -> Result<()> {
        for column in 0..self.grid_count(slot) {
            let from = self.places[column][slot as usize];
            let old_key = self.cells[from.cell].key;
            let key = self.key(old_key.grid, to);
            if key == old_key {
                continue;
            }
            let place = self.enter_cell(slot, column, key)?;
            self.carry_bits(slot, from, place, hits)?;
            self.leave_cell(column, from)?;
        }
        Ok(())
    }
}
