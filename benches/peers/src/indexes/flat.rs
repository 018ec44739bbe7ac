//! `flat_spatial`'s grid, with its lazy moves.

use anyhow::Result;
use flat_spatial::grid::GridHandle;
use flat_spatial::{Grid, Vec2};

use super::{Index, Point, append_within, put};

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
}

impl FlatSpatial {
    pub fn new(cell_metres: u16) -> Self {
        Self { grid: Grid::new(cell_metres.into()), handles: Vec::new() }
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
        let cells = self.grid.storage();
        let corner = |reach: f32| cells.cell_id(centre.map(|value| value + reach));
        let ((left, top), (right, bottom)) = (corner(-radius), corner(radius));
        for row in top..=bottom {
            for cell in (left..=right).filter_map(|column| cells.cell((column, row))) {
                let entries = cell.objs.iter().map(|(_, tagged)| (tagged.slot, tagged.point));
                append_within(entries, centre, radius, found);
            }
        }
    }
}
