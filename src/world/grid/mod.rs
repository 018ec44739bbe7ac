//! Where the roots are, and which of them each observer holds by distance.
//!
//! A **cell** has blocks of 32 lanes. A root has a **seat**, one lane, for as long as it stays in
//! the cell and nothing else about it changes. An observer **watches** the cells near its foci,
//! and has a **sight** of each of their blocks, with its [`Marks`] for every lane.

mod cells;
mod compact;
mod crowd;
mod level;
mod motion;
mod seats;
mod sight;
mod watch;
mod window;

pub(super) use crowd::Engulfed;
pub(super) use level::{CellKey, Coarseness, Level};
pub(super) use motion::Stir;
pub(super) use sight::{Marks, Sight};
pub(super) use watch::Outlook;
pub(super) use window::WindowScratch;

use std::collections::VecDeque;

use super::steps::{NOWHERE, Point};
use crate::Result;
use crate::bits::bits;
use crate::simd::prefetch_item;
use crate::simd::proximity::{LANES, Lanes, Points, Radii};
use crate::storage::{Recyclable, Runs, Slab, Slot};
use cells::Cells;
use crowd::Crowds;
use level::Levels;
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
        1 << (self.index() % LANES)
    }

    #[inline]
    pub(super) fn block(self) -> u32 {
        self.0 / LANES as u32
    }

    /// The same lane of another block.
    pub(super) fn in_block(self, block: u32) -> Self {
        Self::new(block, self.0 % LANES as u32)
    }

    /// Its place in the lanes of all blocks, laid end to end.
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The seats of a block whose bits are set.
#[inline]
pub(super) fn seats(block: u32, lanes: u32) -> impl Iterator<Item = Seat> {
    bits(lanes.into()).map(move |lane| Seat::new(block, lane as u32))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    cell: u32,
    /// Its place among its cell's blocks.
    column: u32,
    pub(super) occupied: u32,
    /// Lanes taken or given up on this tick. None can be reused until every watcher has seen that.
    changed: u32,
    pub(super) level: Level,
    /// That of its level, if it is [`Level::Own`].
    pub(super) coarseness: u8,
}

impl Recyclable for Block {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.cell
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
    /// The first coordinate is [`NOWHERE`] if the seat is empty.
    #[inline(always)]
    pub(super) fn at(self, seat: Seat) -> Point {
        let [first, second] = Lanes::flatten(self.planar)[seat.index()];
        [first, second, Lanes::flatten(self.heights).get(seat.index()).copied().unwrap_or(0)]
    }

    /// Lets a loop over a planar world be compiled without the heights.
    #[inline(always)]
    pub(super) fn flat(self, has_height: bool) -> Self {
        Self { heights: if has_height { self.heights } else { &[] }, ..self }
    }

    #[inline(always)]
    pub(super) fn is_occupied(self, seat: Seat) -> bool {
        self.if_occupied(seat).is_some()
    }

    /// The position, unless the seat has been given up on this tick.
    #[inline(always)]
    pub(super) fn if_occupied(self, seat: Seat) -> Option<Point> {
        Some(self.at(seat)).filter(|at| at[0] != NOWHERE)
    }

    /// The radii that a root of [`Level::Own`] was seated with.
    #[inline(always)]
    pub(super) fn radii(self, seat: Seat) -> Radii {
        Lanes::flatten(self.radii)[seat.index()]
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

    #[inline(always)]
    pub(super) fn prefetch(self, seat: Seat) {
        prefetch_item(Lanes::flatten(self.planar), seat.index());
    }

    #[inline(always)]
    pub(super) fn prefetch_block(self, block: u32, has_height: bool, has_radii: bool) {
        let first = Seat::new(block, 0).index();
        for lane in (0..LANES).step_by(8) {
            prefetch_item(Lanes::flatten(self.planar), first + lane);
        }
        for lane in (0..LANES).step_by(16) {
            if has_height {
                prefetch_item(Lanes::flatten(self.heights), first + lane);
            }
            if has_radii {
                prefetch_item(Lanes::flatten(self.radii), first + lane);
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Grid {
    pub(super) levels: Levels,
    has_height: bool,
    margin: u32,

    cells: Cells,
    /// Each cell's blocks.
    columns: Runs<u32>,
    watchers: Runs<u32>,
    watches: Runs<Watch>,
    sights: Runs<Sight>,

    // One item for each block.
    blocks: Slab<Block>,
    tenants: Vec<Lanes<Slot>>,
    /// An empty seat is [`NOWHERE`].
    planar: Vec<Lanes<[i32; 2]>>,
    /// Empty in a planar world.
    heights: Vec<Lanes<i32>>,
    /// Meaningful in [`Level::Own`].
    radii: Vec<Lanes<Radii>>,

    stirred: Stirred,
    crowds: Crowds,
    changed_blocks: Vec<u32>,
    /// Cells that got their first root on this tick.
    populated: Vec<CellKey>,
    /// Cells that gained or lost blocks on this tick.
    reshaped: Vec<u32>,
    /// Cells that could do with fewer blocks, each with the tick on which to see to that.
    thinned: VecDeque<(u64, u32)>,
    root_count: usize,
    block_count: usize,
    watch_count: usize,
    sight_count: usize,
}

impl Grid {
    pub(super) fn new(has_height: bool, cell_size: u32, radius: u32, margin: u32) -> Self {
        Self::with_levels(Levels::new(cell_size, radius + margin), has_height, margin)
    }

    fn with_levels(levels: Levels, has_height: bool, margin: u32) -> Self {
        Self {
            levels,
            has_height,
            margin,
            cells: Cells::default(),
            columns: Runs::default(),
            watchers: Runs::default(),
            watches: Runs::default(),
            sights: Runs::default(),
            blocks: Slab::default(),
            tenants: Vec::new(),
            planar: Vec::new(),
            heights: Vec::new(),
            radii: Vec::new(),
            stirred: Stirred::default(),
            crowds: Crowds::default(),
            changed_blocks: Vec::new(),
            populated: Vec::new(),
            reshaped: Vec::new(),
            thinned: VecDeque::new(),
            root_count: 0,
            block_count: 0,
            watch_count: 0,
            sight_count: 0,
        }
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(super) fn block(&self, block: u32) -> &Block {
        &self.blocks[block]
    }

    #[inline]
    pub(super) fn blocks(&self) -> &[Block] {
        self.blocks.all()
    }

    pub(super) fn sight_count(&self) -> usize {
        self.sight_count
    }

    pub(super) fn root_count(&self) -> usize {
        self.root_count
    }

    /// The root in a seat, or the one that gave it up on this tick.
    #[inline]
    pub(super) fn tenant(&self, seat: Seat) -> &Slot {
        &self.tenants()[seat.index()]
    }

    #[inline]
    pub(super) fn tenants(&self) -> &[Slot] {
        Lanes::flatten(&self.tenants)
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
    pub(super) fn has_height(&self) -> bool {
        self.has_height
    }

    /// For between ticks, when these are empty.
    pub(super) fn drop_scratch(&mut self) {
        (self.changed_blocks, self.populated, self.reshaped) = Default::default();
    }

    /// Forgets what changed on this tick.
    pub(super) fn settle(&mut self, entity_count: usize) -> Result<()> {
        self.reopen_lanes();
        self.populated.clear();
        for cell in self.reshaped.drain(..) {
            self.cells[cell].is_reshaped = false;
        }
        // Past this many, testing each root against its watchers costs more than a full scan.
        self.stirred.reset((entity_count / 32).min(self.watch_count / 4).max(8))
    }
}
