//! A plain grid: a counting sort of all the points by cell, on every tick.

use anyhow::Result;

use super::{Index, Point, append_within, put};

#[derive(Default)]
pub struct SortedGrid {
    cells_per_metre: f32,
    points: Vec<Option<Point>>,
    /// The corners of the box around every point so far.
    low: Point,
    high: Point,
    columns: usize,
    /// Where each cell begins in `sorted`, row by row.
    starts: Vec<u32>,
    sorted: Vec<(u32, Point)>,
}

impl SortedGrid {
    pub fn new(cell_metres: u16) -> Self {
        Self { cells_per_metre: 1.0 / f32::from(cell_metres), ..Self::default() }
    }

    fn column_and_row(&self, point: Point) -> [usize; 2] {
        [0, 1].map(|axis| ((point[axis] - self.low[axis]) * self.cells_per_metre) as u32 as usize)
    }

    fn cell(&self, point: Point) -> usize {
        let [column, row] = self.column_and_row(point);
        row * self.columns + column
    }
}

impl Index for SortedGrid {
    fn insert(&mut self, slot: u32, point: Point) {
        put(&mut self.points, slot, None);
        self.set_position(slot, point);
    }

    fn remove(&mut self, slot: u32) {
        self.points[slot as usize] = None;
    }

    fn set_position(&mut self, slot: u32, point: Point) {
        self.points[slot as usize] = Some(point);
        for (axis, value) in point.into_iter().enumerate() {
            if value < self.low[axis] {
                self.low[axis] = value;
            } else if value > self.high[axis] {
                self.high[axis] = value;
            }
        }
    }

    fn commit(&mut self) -> Result<()> {
        self.columns = self.column_and_row(self.high)[0] + 1;
        self.starts.clear();
        self.starts.resize(self.cell(self.high) + 2, 0);
        for &point in self.points.iter().flatten() {
            let cell = self.cell(point);
            self.starts[cell] += 1;
        }
        // Each cell's end, which becomes its start as the cell is filled from the back.
        let mut total = 0;
        for count in &mut self.starts {
            total += *count;
            *count = total;
        }
        self.sorted.resize(total as usize, Default::default());
        for (slot, point) in self.points.iter().enumerate().rev() {
            let Some(point) = *point else { continue };
            let cell = self.cell(point);
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell] as usize] = (slot as u32, point);
        }
        Ok(())
    }

    fn find(&self, centre: Point, radius: f32, found: &mut Vec<u32>) {
        let corner = |reach: f32| {
            self.column_and_row([0, 1].map(|axis| (centre[axis] + reach).min(self.high[axis])))
        };
        let ([left, top], [right, bottom]) = (corner(-radius), corner(radius));
        for row in top..=bottom {
            let start = |column| self.starts[row * self.columns + column] as usize;
            let entries = self.sorted[start(left)..start(right + 1)].iter().copied();
            append_within(entries, centre, radius, found);
        }
    }
}
