//! `flat_spatial`'s grid, with its lazy moves.

use std::num::NonZeroUsize;

use anyhow::Result;
use flat_spatial::grid::GridHandle;
use flat_spatial::{Grid, Vec2};

use super::{Index, Nearest, Point, append_within, put, squared_distance};

/// The slot rides in the position, so that a query need not look up each handle.
#[derive(Clone, Copy)]
struct Tagged {
    slot: u32,
    point: Point,
}

impl From<Point> for Tagged {
    fn from(point: Point) -> Self {
        Self { slot: 0, point }
    }
}

impl Vec2 for Tagged {
    fn x(&self) -> f32 {
        self.point[0]
    }

    fn y(&self) -> f32 {
        self.point[1]
    }
}

pub struct FlatSpatial {
    grid: Grid<(), Tagged>,
    handles: Vec<GridHandle>,
    cell_metres: f32,
    /// The bits of a squared distance, which rise as it does, above a slot.
    ranks: Vec<u64>,
}

impl FlatSpatial {
    pub fn new(cell_metres: u16) -> Self {
        let grid = Grid::new(cell_metres.into());
        Self { grid, handles: Vec::new(), cell_metres: cell_metres.into(), ranks: Vec::new() }
    }
}

impl Index for FlatSpatial {
    fn insert(&mut self, slot: u32, point: Point) {
        put(&mut self.handles, slot, self.grid.insert(Tagged { slot, point }, ()));
    }

    fn remove(&mut self, slot: u32) {
        self.grid.remove(self.handles[slot as usize]);
    }

    fn set_position(&mut self, slot: u32, point: Point) {
        self.grid.set_position(self.handles[slot as usize], Tagged { slot, point });
    }

    fn commit(&mut self) -> Result<()> {
        self.grid.maintain();
        Ok(())
    }

    /// Reads whole cells through `storage`, which allows a filter with no branch.
    fn find(&self, centre: Point, radius: f32, found: &mut Vec<u32>) {
        visit_cells(&self.grid, centre, radius, |cell| {
            let entries = cell.iter().map(|(_, tagged)| (tagged.slot, tagged.point));
            append_within(entries, centre, radius, found);
        });
    }
}

impl Nearest for FlatSpatial {
    /// It has no such query, so the circle doubles until it holds enough.
    fn find_nearest(
        &mut self,
        centre: Point,
        radius: f32,
        most: NonZeroUsize,
        found: &mut Vec<u32>,
    ) {
        let (ranks, most) = (&mut self.ranks, most.get());
        let mut reach = radius.min(self.cell_metres / 2.0);
        loop {
            ranks.clear();
            visit_cells(&self.grid, centre, reach, |cell| {
                let mut count = ranks.len();
                ranks.resize(count + cell.len(), 0);
                for (_, Tagged { slot, point }) in cell {
                    let d2 = squared_distance(*point, centre);
                    ranks[count] = u64::from(d2.to_bits()) << 32 | u64::from(*slot);
                    count += usize::from(d2 <= reach * reach);
                }
                ranks.truncate(count);
            });
            if ranks.len() >= most || reach >= radius {
                break;
            }
            reach = radius.min(2.0 * reach);
        }
        if ranks.len() > most {
            ranks.select_nth_unstable(most);
            ranks.truncate(most);
        }
        ranks.sort_unstable();
        found.extend(ranks.iter().map(|&rank| rank as u32));
    }
}

fn visit_cells(
    grid: &Grid<(), Tagged>,
    centre: Point,
    radius: f32,
    mut visit: impl FnMut(&[(GridHandle, Tagged)]),
) {
    let cells = grid.storage();
    let corner = |reach: f32| cells.cell_id(centre.map(|value| value + reach));
    let ((left, top), (right, bottom)) = (corner(-radius), corner(radius));
    for row in top..=bottom {
        for cell in (left..=right).filter_map(|column| cells.cell((column, row))) {
            visit(&cell.objs);
        }
    }
}
