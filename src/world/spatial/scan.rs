//! Tests proxies against probes, and reports the bits that change.
//!
//! A scan goes cell by cell, so that a block is loaded once for all its subscribers. Cells are
//! independent, so any threads may share them. While few proxies move, only those are tested, and
//! only the probes that moved see whole cells.

use super::cells::{Cell, Mask, Place};
use super::{Hit, Probe, Spatial};
use crate::bits::bits;
use crate::simd::proximity::{self, Block, Kernel, LANES, MAX_DIFFERENCE, Task};
use crate::storage::Slot;
use crate::world::store::Positions;
use crate::world::units::{Bounds, Point, Range, Zone, is_within, squared_distance};
use crate::{Result, memory};

/// The most blocks in one item, so that threads can share a crowded cell.
const ITEM_BLOCKS: usize = 32;

/// From this many blocks, it pays to ask whether a probe has all of them in range, or none.
const BLOCKS_FOR_BOUNDS: usize = 12;

/// Some blocks of one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScanItem {
    cell: u32,
    first_block: u32,
    only_moved_probes: bool,
}

/// One thread's memory for a scan, and what it found.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    blocks: Vec<Block>,
    tests: Vec<(proximity::Probe, u32)>,
    /// The columns that need no kernel, each with the mask that it should have.
    known: Vec<(u32, u32)>,
    /// Those whose scale or margin a lane's own bounds know nothing of. Every lane is in doubt.
    unusual: Vec<u32>,
    /// One block's columns whose mask may be wrong, each with those lanes.
    doubts: Vec<(u32, u32)>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) block_tests: usize,
}

#[inline(always)]
pub(super) fn is_wrong(zone: Zone, is_set: bool) -> bool {
    if is_set { zone > Zone::Margin } else { zone == Zone::Inside }
}

impl Spatial {
    /// Lists the cells to scan, and tests the proxies that are not worth that. Returns the work
    /// listed, in tests of a block.
    pub(crate) fn plan_scan(
        &mut self,
        positions: &Positions,
        items: &mut Vec<ScanItem>,
        hits: &mut Vec<Hit>,
    ) -> Result<usize> {
        items.clear();
        let mut work = 0;
        let mut list = |number: u32, cell: &Cell, only_moved_probes: bool| {
            work += cell.blocks() * if only_moved_probes { 4 } else { 4 + cell.subscribers.len() };
            let firsts = (0..cell.blocks() as u32).step_by(ITEM_BLOCKS);
            memory::extend(
                items,
                firsts.map(|first_block| ScanItem { cell: number, first_block, only_moved_probes }),
            )
        };
        let few = positions
            .moved
            .list()
            .filter(|_| self.moved_proxies.len() <= self.proxies.len() / 16 + 16);
        let Some(moved) = few else {
            self.cells.watched.iter().try_for_each(|cell| list(cell, &self.cells[cell], false))?;
            return Ok(work);
        };
        memory::extend(&mut self.moved_proxies, moved.iter().copied())?;
        self.marked_cells.grow_to(self.cells.end())?;

        for &slot in &self.moved_proxies {
            for places in &self.places[..self.grid_count(slot)] {
                let cell = places[slot as usize].cell;
                if self.cells.watched.contains(cell) {
                    self.marked_cells.insert(cell);
                    self.cells.get_mut(cell).movers += 1;
                }
            }
        }
        // Testing one proxy costs about as much as testing a block.
        let is_busy = |cell: &Cell| cell.movers as usize > cell.blocks();
        for &slot in &self.moved_proxies {
            for places in &self.places[..self.grid_count(slot)] {
                let place = places[slot as usize];
                if self.cells.watched.contains(place.cell) && !is_busy(&self.cells[place.cell]) {
                    self.test_proxy(slot, place, positions.get(slot), hits)?;
                }
            }
        }
        for &cell in self.marked_cells.list() {
            let record = self.cells.get_mut(cell);
            record.movers = u32::from(is_busy(record));
            if record.movers != 0 {
                list(cell, record, false)?;
            }
        }
        for &probe in self.moved_probes.list() {
            for window in &self.windows[self.coverage[probe as usize].windows] {
                for subscription in &self.subscriptions[window.subscriptions] {
                    let cell = subscription.cell;
                    if self.cells.watched.contains(cell) && self.cells[cell].movers == 0 {
                        self.marked_cells.insert(cell);
                        self.cells.get_mut(cell).movers = 1;
                        list(cell, &self.cells[cell], true)?;
                    }
                }
            }
        }
        self.marked_cells.list().iter().for_each(|&cell| self.cells.get_mut(cell).movers = 0);
        self.marked_cells.clear();
        Ok(work)
    }

    /// For when all items have been scanned.
    pub(crate) fn end_scan(&mut self) {
        self.moved_probes.clear();
        self.moved_proxies.clear();
    }

    #[inline]
    fn test_proxy(&self, slot: Slot, place: Place, at: Point, hits: &mut Vec<Hit>) -> Result<()> {
        let (cell, radius) = (&self.cells[place.cell], self.proxies[slot as usize].radius);
        for (mask, &probe) in
            self.cells.masks(cell, place.block()).iter().zip(self.cells.subscribers(cell))
        {
            let (probe, is_set) = (&self.probes[probe], mask.get() & place.bit() != 0);
            let radius = probe.range.enter(radius) + if is_set { probe.margin } else { 0 };
            if is_within(squared_distance(probe.at, at), radius) != is_set {
                mask.set(mask.get() ^ place.bit());
                memory::push(hits, Hit::single(probe.user, slot))?;
            }
        }
        Ok(())
    }

    pub(crate) fn scan(
        &self,
        items: &[ScanItem],
        positions: &Positions,
        scanner: &mut Scanner,
    ) -> Result<()> {
        memory::grow_to(&mut scanner.blocks, ITEM_BLOCKS, Block::default())?;
        self.settings.kernel.run(Scan { spatial: self, items, positions, scanner })
    }
}

/// How one cell's coordinates are cut to 16 bits.
#[derive(Clone, Copy)]
struct Frame {
    origin: Point,
    /// How many low bits are lost. Unless it is 0, the kernel errs toward doubt.
    shift: u32,
}

impl Frame {
    #[inline(always)]
    fn local(self, coordinate: i32, axis: usize) -> i16 {
        (coordinate.wrapping_sub(self.origin[axis]) >> self.shift) as i16
    }

    /// Bounds that all within the enter radius pass, and none beyond the leave radius.
    #[inline(always)]
    fn bounds(self, enter: u32, margin: u32) -> [i32; 2] {
        // A proxy's own radius can be too large for the frame, where the probes' limits count.
        let [enter, leave] = [enter, enter + margin]
            .map(|radius| (radius >> self.shift).min(MAX_DIFFERENCE + 2) as i32);
        if self.shift == 0 {
            return [enter * enter + 1, leave * leave + 1];
        }
        // Each axis is off by less than one, so a distance is off by less than two.
        [(enter + 3).pow(2), (leave - 2).max(0).pow(2)]
    }
}

struct Scan<'a> {
    spatial: &'a Spatial,
    items: &'a [ScanItem],
    positions: &'a Positions,
    scanner: &'a mut Scanner,
}

impl Task for Scan<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) -> Result<()> {
        let spatial = self.spatial;
        for (index, &item) in self.items.iter().enumerate() {
            if let Some([next, _, later]) = self.items[index + 1..].first_chunk() {
                spatial.cells.prefetch(later.cell);
                spatial.cells.prefetch_contents(Place { cell: next.cell, lane: 0 });
            }
            let class = spatial.grids[spatial.cells[item.cell].key.grid].class;
            match (spatial.settings.has_height(), spatial.classes[class].radius) {
                (false, 0) => self.item::<false, false>(kernel, item, 0)?,
                (false, radius) => self.item::<false, true>(kernel, item, radius)?,
                (true, 0) => self.item::<true, false>(kernel, item, 0)?,
                (true, radius) => self.item::<true, true>(kernel, item, radius)?,
            }
        }
        Ok(())
    }
}

impl Scan<'_> {
    #[inline(always)]
    fn item<const HEIGHT: bool, const RADII: bool>(
        &mut self,
        kernel: impl Kernel,
        item: ScanItem,
        class_radius: u32,
    ) -> Result<()> {
        let (spatial, positions) = (self.spatial, self.positions);
        let cell = &spatial.cells[item.cell];
        let grid = &spatial.grids[cell.key.grid];
        let span = (1_u64 << grid.shift) + u64::from(grid.reach);
        let frame = Frame {
            origin: cell.key.at.map(|at| at << grid.shift),
            shift: span.div_ceil(MAX_DIFFERENCE.into()).next_power_of_two().ilog2(),
        };
        let first_lane = item.first_block as usize * LANES;
        let lanes = &spatial.cells.lanes(cell)[first_lane..];
        let lanes = &lanes[..lanes.len().min(ITEM_BLOCKS * LANES)];
        let subscribers = spatial.cells.subscribers(cell);

        self.load_blocks::<HEIGHT, RADII>(lanes, frame);
        let is_exact = self.load_probes::<RADII>(item, subscribers, lanes, frame, class_radius)?;
        let Scanner { blocks, tests, known, unusual, doubts, hits, block_tests } =
            &mut *self.scanner;
        *block_tests += lanes.len().div_ceil(LANES) * tests.len();

        for (index, (block, lanes)) in blocks.iter().zip(lanes.chunks(LANES)).enumerate() {
            let masks = spatial.cells.masks(cell, item.first_block as usize + index);
            let used = u32::MAX >> (LANES - lanes.len());
            // Whether a mask is wrong cannot be predicted, so these loops do not branch on it.
            let mut count = 0;
            for (probe, column) in &*tests {
                let (within, mask) =
                    (kernel.within::<HEIGHT, RADII>(block, probe), masks[*column as usize].get());
                let doubt = within.enter & used & !mask | mask & !within.leave;
                doubts[count] = (*column, doubt);
                count += usize::from(doubt != 0);
            }
            for &(column, expected) in &*known {
                let doubt = masks[column as usize].get() ^ expected & used;
                if doubt != 0 {
                    doubts[count] = (column, doubt);
                    count += 1;
                }
            }
            for &column in &*unusual {
                doubts[count] = (column, used);
                count += 1;
            }

            let at = (cell.lanes.range().start + first_lane + index * LANES) as u32;
            memory::reserve(hits, count)?;
            for &(column, doubt) in &doubts[..count] {
                let (probe, mask) =
                    (&spatial.probes[subscribers[column as usize]], &masks[column as usize]);
                let wrong = if is_exact {
                    doubt
                } else {
                    spatial.confirm(probe, mask, doubt, lanes, positions)
                };
                if wrong != 0 {
                    mask.set(mask.get() ^ wrong);
                    hits.push(Hit { user: probe.user, at, lanes: wrong });
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn load_blocks<const HEIGHT: bool, const RADII: bool>(&mut self, lanes: &[Slot], frame: Frame) {
        let (spatial, positions) = (self.spatial, self.positions);
        for (block, lanes) in self.scanner.blocks.iter_mut().zip(lanes.chunks(LANES)) {
            // Spare lanes get the origin, so that no difference can overflow.
            let mut wide = [[frame.origin[0], frame.origin[1]]; LANES];
            for (place, &slot) in wide.iter_mut().zip(lanes) {
                *place = positions.placed[slot as usize].planar;
            }
            for (place, [first, second]) in block.planar.iter_mut().zip(wide) {
                *place = [frame.local(first, 0), frame.local(second, 1)];
            }
            if HEIGHT {
                block.heights = [[0; 2]; LANES];
                for (place, &slot) in block.heights.iter_mut().zip(lanes) {
                    place[0] = frame.local(positions.heights[slot as usize], 2);
                }
            }
            if RADII {
                for (lane, &slot) in lanes.iter().enumerate() {
                    let radius = spatial.proxies[slot as usize].radius;
                    [block.enter[lane], block.leave[lane]] =
                        frame.bounds(radius, spatial.settings.margin);
                }
            }
        }
    }

    /// Returns whether every doubt about these will be certain.
    #[inline(always)]
    fn load_probes<const RADII: bool>(
        &mut self,
        item: ScanItem,
        subscribers: &[u32],
        lanes: &[Slot],
        frame: Frame,
        class_radius: u32,
    ) -> Result<bool> {
        let (spatial, Scanner { tests, known, unusual, doubts, .. }) =
            (self.spatial, &mut *self.scanner);
        tests.clear();
        known.clear();
        unusual.clear();
        memory::reserve(tests, subscribers.len())?;
        memory::grow_to(doubts, subscribers.len(), (0, 0))?;
        let is_crowd =
            !RADII && lanes.len() >= BLOCKS_FOR_BOUNDS * LANES && subscribers.len() >= 64;
        let bounds = is_crowd.then(|| {
            lanes
                .iter()
                .fold(Bounds::NOTHING, |bounds, &slot| bounds.including(self.positions.get(slot)))
        });

        let mut is_exact = frame.shift == 0;
        for (column, &number) in (0..).zip(subscribers) {
            if item.only_moved_probes && !spatial.moved_probes.contains(number) {
                continue;
            }
            let probe = &spatial.probes[number];
            if let Some(bounds) = bounds {
                if probe.zone(bounds.farthest_from(probe.at), 0) == Zone::Inside {
                    memory::push(known, (column, u32::MAX))?;
                    continue;
                } else if probe.zone(bounds.nearest_to(probe.at), 0) > Zone::Margin {
                    memory::push(known, (column, 0))?;
                    continue;
                }
            }
            if RADII
                && (probe.range.scale != Range::UNSCALED || probe.margin != spatial.settings.margin)
            {
                is_exact = false;
                memory::push(unusual, column)?;
                continue;
            }
            let [enter, leave] = frame.bounds(probe.range.enter(class_radius), probe.margin);
            let local = |axis: usize| {
                ((i64::from(probe.at[axis]) - i64::from(frame.origin[axis])) >> frame.shift) as i16
            };
            let (planar, height) = ([local(0), local(1)], [local(2), 0]);
            tests.push((proximity::Probe { planar, height, enter, leave }, column));
        }
        Ok(is_exact)
    }
}

impl Spatial {
    /// Those of the `doubt`ed lanes that an exact test finds wrong.
    #[inline]
    fn confirm(
        &self,
        probe: &Probe,
        mask: &Mask,
        doubt: u32,
        lanes: &[Slot],
        positions: &Positions,
    ) -> u32 {
        bits(doubt.into()).fold(0, |wrong, lane| {
            let slot = lanes[lane];
            let zone = probe.zone(positions.get(slot), self.proxies[slot as usize].radius);
            wrong | u32::from(is_wrong(zone, mask.get() >> lane & 1 != 0)) << lane
        })
    }
}
