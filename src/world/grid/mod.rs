//! Where the roots are, and which of them each observer holds by distance.
//!
//! A **cell** has blocks of 32 lanes. A root has a **seat**, one lane, for as long as it stays in
//! the cell and nothing else about it changes. An observer **watches** the cells near its foci,
//! and each cell has a matrix of [`Marks`]: a row for each watcher and a column for each block.

mod level;
mod motion;
mod seats;
mod watch;
mod window;

pub(super) use level::{Coarseness, Level};
pub(super) use motion::Stir;
pub(super) use watch::Audience;
pub(super) use window::WindowScratch;

use super::steps::{Bounds, NOWHERE, Point};
use crate::Result;
use crate::bits::bits;
use crate::memory::HashMap;
use crate::simd::prefetch;
use crate::simd::proximity::{LANES, Lanes, Points, Radii};
use crate::storage::{Recyclable, Run, Runs, Slab, Slot};
use level::{CellKey, Levels};
use motion::Stirred;
use watch::Watch;

/// A block's number times 32, plus a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seat(pub(super) u32);

impl Seat {
    pub(super) const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(super) fn new(block: u32, lane: u32) -> Self {
        Self(block * LANES as u32 + lane)
    }

    #[inline]
    pub(super) fn bit(self) -> u32 {
        1 << self.lane()
    }

    #[inline]
    fn block(self) -> u32 {
        self.0 / LANES as u32
    }

    #[inline]
    fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// The seats of a block whose bits are set.
#[inline]
pub(super) fn seats(block: u32, lanes: u32) -> impl Iterator<Item = Seat> {
    bits(lanes.into()).map(move |lane| Seat::new(block, lane as u32))
}

/// What one observer knows of one block, a bit for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    /// Roots in range that have been decided. They need no second look until they leave the range.
    pub(super) tracked: u32,
    /// Those of them that are held by distance or reach. The others are hidden, or claimed.
    pub(super) held: u32,
}

impl Marks {
    #[inline]
    pub(super) fn only(self, lanes: u32) -> Self {
        Self { tracked: self.tracked & lanes, held: self.held & lanes }
    }

    /// `marks` must have no bits outside `lanes`.
    #[inline]
    pub(super) fn set(&mut self, lanes: u32, marks: Self) {
        let others = self.only(!lanes);
        *self = Self { tracked: others.tracked | marks.tracked, held: others.held | marks.held };
    }
}

/// A block, as its cell lists it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub(super) block: u32,
    pub(super) occupied: u32,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    cell: u32,
    column: u32,
    /// Lanes given up on this tick. They cannot be reused until every watcher has seen that.
    vacated: u32,
}

impl Recyclable for Block {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.cell
    }
}

/// The fields that a scan reads come first, to share a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Cell {
    pub(super) key: CellKey,
    columns: Run,
    marks: Run,
    /// The length of a row of marks: the columns, and some to grow into.
    stride: u32,
    /// A box around the roots, worked out only where many observers share the cost.
    pub(super) bounds: Option<Bounds>,
    /// The observer of each row.
    watchers: Run,
    roots: u32,
    /// Columns before this one have no free lane.
    first_open: u32,
}

impl Cell {
    /// Where in [`Grid::marks`] a watcher's row starts.
    #[inline]
    pub(super) fn row_start(&self, row: u32) -> usize {
        self.marks.range().start + row as usize * self.stride as usize
    }
}

impl Recyclable for Cell {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.first_open
    }
}

/// Every block's points. A loop that holds this need not go through the grid for each.
#[derive(Clone, Copy)]
pub(super) struct Positions<'a> {
    planar: &'a [Lanes<[i32; 2]>],
    heights: &'a [Lanes<i32>],
    radii: &'a [Lanes<Radii>],
}

impl<'a> Positions<'a> {
    #[inline(always)]
    pub(super) fn at(self, seat: Seat) -> Point {
        let (block, lane) = (seat.block() as usize, seat.lane());
        let [first, second] = self.planar[block].0[lane];
        [first, second, self.heights.get(block).map_or(0, |heights| heights.0[lane])]
    }

    /// The position, unless the seat has been given up on this tick.
    #[inline(always)]
    pub(super) fn if_occupied(self, seat: Seat) -> Option<Point> {
        Some(self.at(seat)).filter(|at| at[0] != NOWHERE)
    }

    #[inline(always)]
    pub(super) fn of_block(self, block: u32, has_height: bool, has_radii: bool) -> Points<'a> {
        let block = block as usize;
        Points {
            planar: &self.planar[block],
            heights: has_height.then(|| &self.heights[block]),
            radii: has_radii.then(|| &self.radii[block]),
        }
    }

    /// Starts loading a block. The processor fetches cache lines in pairs.
    #[inline(always)]
    pub(super) fn prefetch_block(self, block: u32) {
        if let Some(planar) = self.planar.get(block as usize) {
            prefetch(&planar.0[0]);
            prefetch(&planar.0[LANES / 2]);
        }
    }
}

#[derive(Debug)]
pub(super) struct Grid {
    pub(super) levels: Levels,
    has_height: bool,
    margin: u32,

    cells: Slab<Cell>,
    cell_numbers: HashMap<CellKey, u32>,
    columns: Runs<Column>,
    watchers: Runs<u32>,
    marks: Runs<Marks>,
    watches: Runs<Watch>,

    // One item for each block.
    blocks: Slab<Block>,
    tenants: Vec<Lanes<Slot>>,
    /// A seat that has been given up is [`NOWHERE`].
    planar: Vec<Lanes<[i32; 2]>>,
    /// Empty in a planar world.
    heights: Vec<Lanes<i32>>,
    /// Meaningful in [`Level::Own`].
    radii: Vec<Lanes<Radii>>,

    stirred: Stirred,
    blocks_with_vacancies: Vec<u32>,
    /// Cells that got their first root on this tick.
    populated: Vec<CellKey>,
    /// Cells that may have enough watchers to deserve bounds.
    crowded: Vec<u32>,
    watch_count: usize,
}

impl Grid {
    pub(super) fn new(has_height: bool, cell_size: u32, radius: u32, margin: u32) -> Self {
        Self {
            levels: Levels::new(cell_size, radius + margin),
            has_height,
            margin,
            cells: Slab::default(),
            cell_numbers: HashMap::default(),
            columns: Runs::default(),
            watchers: Runs::default(),
            marks: Runs::default(),
            watches: Runs::default(),
            blocks: Slab::default(),
            tenants: Vec::new(),
            planar: Vec::new(),
            heights: Vec::new(),
            radii: Vec::new(),
            stirred: Stirred::default(),
            blocks_with_vacancies: Vec::new(),
            populated: Vec::new(),
            crowded: Vec::new(),
            watch_count: 0,
        }
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cell_numbers.len()
    }

    #[inline]
    pub(super) fn cell(&self, cell: u32) -> &Cell {
        &self.cells[cell]
    }

    #[inline]
    pub(super) fn columns(&self, cell: &Cell) -> &[Column] {
        &self.columns[cell.columns]
    }

    #[inline]
    pub(super) fn prefetch_tenant(&self, seat: Seat) {
        prefetch(&self.tenants[seat.block() as usize].0[seat.lane()]);
    }

    #[inline]
    pub(super) fn marks(&self) -> &[Marks] {
        self.marks.all()
    }

    #[inline]
    pub(super) fn marks_mut(&mut self) -> &mut [Marks] {
        self.marks.all_mut()
    }

    /// The root in a seat, or the one that gave it up on this tick.
    #[inline]
    pub(super) fn tenant(&self, seat: Seat) -> Slot {
        self.tenants[seat.block() as usize].0[seat.lane()]
    }

    pub(super) fn level_of(&self, seat: Seat) -> Level {
        self.cells[self.blocks[seat.block()].cell].key.level
    }

    #[inline]
    pub(super) fn positions(&self) -> Positions<'_> {
        Positions { planar: &self.planar, heights: &self.heights, radii: &self.radii }
    }

    #[inline]
    pub(super) fn position(&self, seat: Seat) -> Point {
        self.positions().at(seat)
    }

    #[inline]
    pub(super) fn prefetch_position(&self, seat: Seat) {
        if let Some(planar) = self.planar.get(seat.block() as usize) {
            prefetch(&planar.0[seat.lane()]);
        }
    }

    #[inline]
    pub(super) fn has_height(&self) -> bool {
        self.has_height
    }

    /// Forgets what changed on this tick.
    pub(super) fn settle(&mut self, entity_count: usize) -> Result<()> {
        self.populated.clear();
        // Past this many, testing each root against its watchers costs more than a full scan.
        self.stirred.reset((entity_count / 32).min(self.watch_count / 4).max(8))
    }

    fn find_or_add_cell(&mut self, key: CellKey) -> Result<u32> {
        if let Some(&cell) = self.cell_numbers.get(&key) {
            return Ok(cell);
        }
        self.cell_numbers.try_reserve(1)?;
        self.cells.reserve(1)?;
        let cell = self.cells.insert(Cell {
            key,
            columns: Run::default(),
            marks: Run::default(),
            stride: 0,
            bounds: None,
            watchers: Run::default(),
            roots: 0,
            first_open: 0,
        });
        self.cell_numbers.insert(key, cell);
        Ok(cell)
    }

    fn drop_cell_if_unused(&mut self, number: u32) {
        let cell = &mut self.cells[number];
        if cell.columns.is_empty() && cell.watchers.is_empty() {
            self.marks.release(&mut cell.marks);
            self.cell_numbers.remove(&cell.key);
            self.cells.remove(number);
        }
    }
}
