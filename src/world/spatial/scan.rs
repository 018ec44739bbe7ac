//! Tests proxies against probes, and reports the bits that change.
//!
//! A scan goes cell by cell, so that a block is loaded once for all its subscribers. Cells are
//! independent, so any threads may share them.

use super::cells::{ITEM_BLOCKS, Mask, Place};
use super::{Hit, Spatial};
use crate::bits::bits;
use crate::simd::prefetch_item;
use crate::simd::proximity::{self, Block, Kernel, LANES, MAX_DIFFERENCE, Task};
use crate::storage::{NONE, Slot};
use crate::world::store::Positions;
use crate::world::units::{Bounds, Range, Zone, is_within, squared_distance};
use crate::{Result, memory};

/// From this many blocks and subscribers, it pays to ask who has the whole crowd in range.
const CROWD: (usize, usize) = (12, 96);

/// Some blocks of one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScanItem {
    pub(super) cell: u32,
    pub(super) first_block: u32,
    pub(super) only_moved_probes: bool,
}

/// One thread's memory for a scan, and what it found.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    block: Block,
    /// The columns to test, if not all are.
    columns: Vec<u32>,
    /// Those that have every proxy within the enter radius.
    covering: Vec<u32>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) block_tests: usize,
}

#[inline(always)]
pub(super) fn low_bits(coordinate: i32, lost_bits: u32) -> i16 {
    (coordinate >> lost_bits) as i16
}

/// A kernel's bounds, which all within the enter radius pass, and none beyond the leave radius.
/// Unless no bits are lost, they err toward doubt.
#[inline(always)]
fn bounds(enter: u32, margin: u32, lost_bits: u32) -> [i32; 2] {
    // A proxy's own radius can be too large for the grid, where the probes' limits count.
    let [enter, leave] =
        [enter, enter + margin].map(|radius| (radius >> lost_bits).min(MAX_DIFFERENCE + 2) as i32);
    if lost_bits == 0 {
        return [enter * enter + 1, leave * leave + 1];
    }
    // Each axis is off by less than one, so a distance is off by less than two.
    [(enter + 3).pow(2), (leave - 2).max(0).pow(2)]
}

impl Spatial {
    /// Gives each probe that has changed the form that kernels take.
    pub(super) fn update_tests(&mut self) -> Result<()> {
        let end = self.probes.all().len();
        for &number in self.moved_probes.list() {
            let (probe, windows) =
                (&self.probes[number], &self.windows[self.coverage[number as usize].windows]);
            if self.tests.len() < windows.len()
                || self.tests.first().is_some_and(|tests| tests.len() < end)
            {
                memory::grow_with(&mut self.tests, windows.len(), Vec::new)?;
                self.tests
                    .iter_mut()
                    .try_for_each(|tests| memory::grow_to(tests, end, Default::default()))?;
            }
            for (tests, window) in self.tests.iter_mut().zip(windows) {
                let grid = &self.grids[window.grid];
                let class = &self.classes[grid.class];
                let radius =
                    if class.only_radius == NONE { class.radius } else { class.only_radius };
                let [enter, leave] =
                    bounds(probe.range.enter(radius), probe.margin, grid.lost_bits);
                let [first, second, height] = probe.at.map(|at| low_bits(at, grid.lost_bits));
                tests[number as usize] =
                    proximity::Probe { planar: [first, second], height: [height, 0], enter, leave };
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
        self.settings.kernel.run(Scan { spatial: self, items, positions, scanner })
    }

    /// The exact test of one bit.
    #[inline]
    pub(super) fn is_wrong(
        &self,
        probe: u32,
        slot: Slot,
        is_set: bool,
        positions: &Positions,
    ) -> bool {
        let probe = &self.probes[probe];
        let radius = probe.range.enter(self.proxies[slot as usize].radius)
            + if is_set { probe.margin } else { 0 };
        is_within(squared_distance(probe.at, positions.get(slot)), radius) != is_set
    }

    #[inline(always)]
    fn lanes_of(&self, item: ScanItem) -> &[Slot] {
        let lanes = &self.cells.lanes(&self.cells[item.cell])[item.first_block as usize * LANES..];
        &lanes[..lanes.len().min(ITEM_BLOCKS * LANES)]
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
            if let Some([_, soon, _, later]) = self.items[index + 1..].first_chunk() {
                spatial.cells.prefetch(later.cell);
                spatial.cells.prefetch_contents(Place {
                    cell: soon.cell,
                    lane: soon.first_block * LANES as u32,
                });
            }
            let next = self.items.get(index + 1).map_or(&[][..], |&next| spatial.lanes_of(next));
            let class = &spatial.classes[spatial.grids[spatial.cells[item.cell].key.grid].class];
            match (spatial.settings.has_height(), class.only_radius == NONE) {
                (false, false) => self.item::<false, false>(kernel, item, next)?,
                (false, true) => self.item::<false, true>(kernel, item, next)?,
                (true, false) => self.item::<true, false>(kernel, item, next)?,
                (true, true) => self.item::<true, true>(kernel, item, next)?,
            }
        }
        Ok(())
    }
}

/// One block of a cell.
struct Row<'a> {
    spatial: &'a Spatial,
    positions: &'a Positions,
    lanes: &'a [Slot],
    /// Where those start among all lanes.
    at: u32,
    /// Whether a kernel's doubts are certain.
    is_exact: bool,
}

impl Row<'_> {
    /// Puts a mask right, given the lanes that may be wrong.
    #[inline(always)]
    fn settle(&self, mask: &Mask, probe: u32, doubt: u32, hits: &mut Vec<Hit>) -> Result<()> {
        let wrong = if self.is_exact { doubt } else { self.confirm(mask, probe, doubt) };
        let Some(&first) = self.lanes.get(wrong.trailing_zeros() as usize) else { return Ok(()) };
        mask.set(mask.get() ^ wrong);
        let (at, lanes) =
            std::hint::select_unpredictable(wrong.is_power_of_two(), (first, 0), (self.at, wrong));
        memory::push(hits, Hit { user: self.spatial.probes[probe].user, at, lanes })
    }

    #[inline(never)]
    fn confirm(&self, mask: &Mask, probe: u32, doubt: u32) -> u32 {
        let is_wrong = |lane: usize| {
            self.spatial.is_wrong(
                probe,
                self.lanes[lane],
                mask.get() >> lane & 1 != 0,
                self.positions,
            )
        };
        bits(doubt.into()).fold(0, |wrong, lane| wrong | u32::from(is_wrong(lane)) << lane)
    }
}

impl Scan<'_> {
    /// `RADII` says that the proxies' radii differ. `next` has the lanes that will be scanned next.
    #[inline(always)]
    fn item<const HEIGHT: bool, const RADII: bool>(
        &mut self,
        kernel: impl Kernel,
        item: ScanItem,
        next: &[Slot],
    ) -> Result<()> {
        let (spatial, positions) = (self.spatial, self.positions);
        let (cell, all) = (&spatial.cells[item.cell], spatial.lanes_of(item));
        let (grid, subscribers) = (&spatial.grids[cell.key.grid], spatial.cells.subscribers(cell));
        let class = &spatial.classes[grid.class];
        let is_crowd = !RADII && all.len() >= CROWD.0 * LANES && subscribers.len() >= CROWD.1;
        let tests_all = !(is_crowd || item.only_moved_probes || RADII);
        if !tests_all {
            self.choose_columns(item, subscribers, is_crowd.then_some(class.only_radius))?;
        }
        let (Scanner { block, columns, covering, hits, block_tests }, tests) =
            (&mut *self.scanner, &spatial.tests[class.window as usize][..]);
        *block_tests +=
            all.len().div_ceil(LANES) * if tests_all { subscribers.len() } else { columns.len() };

        for (index, lanes) in all.chunks(LANES).enumerate() {
            let number = item.first_block as usize + index;
            let (masks, used) =
                (spatial.cells.masks(cell, number), u32::MAX >> (LANES - lanes.len()));
            let at = (cell.lanes.range().start + number * LANES) as u32;
            let row =
                Row { spatial, positions, lanes, at, is_exact: grid.lost_bits == 0 && !RADII };
            if tests_all || !columns.is_empty() {
                load::<HEIGHT, RADII>(&row, grid.lost_bits, block);
                // The next block loads while the kernel works on this one.
                prefetch::<RADII>(
                    &row,
                    all.get((index + 1) * LANES..).filter(|rest| !rest.is_empty()).unwrap_or(next),
                );
            }
            let block = &*block;
            (0..masks.len())
                .step_by(16)
                .for_each(|column| prefetch_item(masks, cell.stride as usize + column));
            if tests_all {
                for (mask, &probe) in masks.iter().zip(subscribers) {
                    let (within, set) =
                        (kernel.within::<HEIGHT, RADII>(block, &tests[probe as usize]), mask.get());
                    let doubt = within.enter & used & !set | set & !within.leave;
                    if doubt != 0 {
                        row.settle(mask, probe, doubt, hits)?;
                    }
                }
                continue;
            }
            for &column in &*columns {
                let (mask, probe) = (&masks[column as usize], subscribers[column as usize]);
                let (within, set) =
                    (kernel.within::<HEIGHT, RADII>(block, &tests[probe as usize]), mask.get());
                // A lane's own bounds know nothing of a probe's scale or margin.
                let is_usual = |probe: &super::Probe| {
                    probe.range.scale == Range::UNSCALED && probe.margin == spatial.settings.margin
                };
                let doubt = if RADII && !is_usual(&spatial.probes[probe]) {
                    used
                } else {
                    within.enter & used & !set | set & !within.leave
                };
                if doubt != 0 {
                    row.settle(mask, probe, doubt, hits)?;
                }
            }
            let is_settled = covering.len() == masks.len()
                && masks.iter().fold(used, |all, mask| all & mask.get()) == used;
            for &column in covering.iter().filter(|_| !is_settled) {
                let mask = &masks[column as usize];
                row.settle(mask, subscribers[column as usize], used & !mask.get(), hits)?;
            }
        }
        Ok(())
    }

    /// `crowd` is the proxies' own radius, if they are one.
    #[inline(never)]
    fn choose_columns(
        &mut self,
        item: ScanItem,
        subscribers: &[u32],
        crowd: Option<u32>,
    ) -> Result<()> {
        let (spatial, Scanner { columns, covering, .. }) = (self.spatial, &mut *self.scanner);
        columns.clear();
        covering.clear();
        let include = |bounds: Bounds, &slot: &Slot| bounds.including(self.positions.get(slot));
        let crowd = crowd
            .map(|radius| (radius, spatial.lanes_of(item).iter().fold(Bounds::NOTHING, include)));
        for (column, &number) in (0..).zip(subscribers) {
            if !item.only_moved_probes || spatial.moved_probes.contains(number) {
                let probe = &spatial.probes[number];
                let covers = crowd.is_some_and(|(radius, bounds)| {
                    probe.zone(bounds.farthest_from(probe.at), radius) == Zone::Inside
                });
                memory::push(if covers { &mut *covering } else { &mut *columns }, column)?;
            }
        }
        Ok(())
    }
}

/// Spare lanes get any value.
#[inline(always)]
fn load<const HEIGHT: bool, const RADII: bool>(row: &Row<'_>, lost_bits: u32, block: &mut Block) {
    let (Row { spatial, positions, lanes, .. }, mut wide) = (row, [0; LANES]);
    let planar = &positions.planar[..];
    match lanes.first_chunk::<LANES>() {
        Some(full) => wide = full.map(|slot| planar[slot as usize]),
        None => {
            wide.iter_mut().zip(*lanes).for_each(|(place, &slot)| *place = planar[slot as usize])
        }
    }
    for (place, both) in block.planar.iter_mut().zip(wide) {
        *place = Positions::unpack(both).map(|coordinate| low_bits(coordinate, lost_bits));
    }
    for (lane, &slot) in lanes.iter().enumerate().filter(|_| HEIGHT || RADII) {
        if HEIGHT {
            block.heights[lane] = [low_bits(positions.heights[slot as usize], lost_bits), 0];
        }
        if RADII {
            let radius = spatial.proxies[slot as usize].radius;
            [block.enter[lane], block.leave[lane]] =
                bounds(radius, spatial.settings.margin, lost_bits);
        }
    }
}

#[inline(always)]
fn prefetch<const RADII: bool>(row: &Row<'_>, lanes: &[Slot]) {
    let prefetch = |&slot: &Slot| {
        row.positions.prefetch(slot);
        if RADII {
            prefetch_item(&row.spatial.proxies, slot as usize);
        }
    };
    match lanes.first_chunk::<LANES>() {
        Some(full) => full.iter().for_each(prefetch),
        None => lanes.iter().for_each(prefetch),
    }
}
