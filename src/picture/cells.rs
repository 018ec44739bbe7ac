//! Marks summed into cells, so that a picture's size does not depend on their number.

use std::array;

use super::chart::{Chart, Lattice, Mark};
use super::frame::{Frame, round_length};
use super::svg::{HEAT, Svg, put};

const MOST_ACROSS: f64 = 56.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub(super) load: u32,
    /// The most gateways that want any one of its regions.
    pub(super) gateways: u32,
    pub(super) is_chosen: bool,
}

pub(super) struct Cells {
    frame: Frame,
    pub(super) edge: [f64; 2],
    /// The lowest corner of the first cell.
    start: [f64; 2],
    counts: [usize; 2],
    cells: Vec<Cell>,
    pub(super) peak: u32,
}

impl Cells {
    /// An index's cells are its regions, or blocks of them where they would be too small to see.
    pub(super) fn new(chart: &Chart, frame: Frame) -> Self {
        let least = frame.span / MOST_ACROSS;
        let Lattice { edge, offset } =
            chart.regions.unwrap_or(Lattice { edge: [least; 2], offset: [0.0; 2] });
        let edge = edge.map(|edge| match chart.regions {
            Some(_) => (edge * (least / edge).ceil()).min(edge + least).max(least),
            None => round_up_to_two_digits(least),
        });
        let start: [f64; 2] = array::from_fn(|axis| {
            frame.min[axis] - (frame.min[axis] - offset[axis]).rem_euclid(edge[axis])
        });
        let counts = edge.map(|edge| (frame.span / edge) as usize + 2);
        let cells = vec![Cell::default(); counts[0] * counts[1]];
        let mut cells = Self { frame, edge, start, counts, cells, peak: 0 };
        chart.marks.iter().for_each(|mark| cells.add(mark));
        cells
    }

    fn add(&mut self, mark: &Mark) {
        let place: [f64; 2] =
            array::from_fn(|axis| (mark.at[axis] - self.start[axis]) / self.edge[axis]);
        if (0..2).all(|axis| (0.0..self.counts[axis] as f64).contains(&place[axis])) {
            let cell = &mut self.cells[place[1] as usize * self.counts[0] + place[0] as usize];
            cell.load += mark.load;
            cell.gateways = cell.gateways.max(mark.gateways.0.count_ones());
            cell.is_chosen |= mark.is_chosen;
            self.peak = self.peak.max(cell.load);
        }
    }

    /// Each cell's column and row, and the pixels of its bottom left and top right corners.
    fn places(&self) -> impl Iterator<Item = ([usize; 2], Cell, [[i32; 2]; 2])> {
        self.cells.iter().enumerate().map(|(number, &cell)| {
            let place = [number % self.counts[0], number / self.counts[0]];
            let corner = |step: usize| {
                self.frame.pixel(array::from_fn(|axis| {
                    self.start[axis] + (place[axis] + step) as f64 * self.edge[axis]
                }))
            };
            (place, cell, [corner(0), corner(1)])
        })
    }

    /// By the square root, so that one crowd does not leave all the rest black.
    fn shade_of(&self, load: u32) -> usize {
        let share = (f64::from(load) / f64::from(self.peak)).sqrt();
        ((share * HEAT.len() as f64) as usize).min(HEAT.len() - 1)
    }

    pub(super) fn shade(&self, svg: &mut Svg) {
        let mut shades: [Svg; HEAT.len()] = Default::default();
        for (_, cell, [[left, bottom], [right, top]]) in self.places() {
            if cell.load > 0 {
                put!(shades[self.shade_of(cell.load)], "M{left} {top}H{right}V{bottom}H{left}");
            }
        }
        for (colour, shape) in HEAT.iter().zip(shades) {
            svg.path(&shape, format_args!("fill='{colour}' shape-rendering='crispEdges'"));
        }
    }

    /// Writes the load in each cell, if cells are large enough.
    pub(super) fn label(&self, svg: &mut Svg) {
        if self.edge.iter().any(|&edge| self.frame.pixels(edge) < 30) {
            return;
        }
        put!(svg, "<g font-size='11' text-anchor='middle'>");
        for (_, cell, [[left, bottom], [right, top]]) in self.places().filter(|at| at.1.load > 0) {
            let ink = if self.shade_of(cell.load) + 3 >= HEAT.len() { " fill='#000'" } else { "" };
            let (x, y) = (left.midpoint(right), top.midpoint(bottom) + 4);
            put!(svg, "<text x='{x}' y='{y}'{ink}>{}</text>", cell.load);
        }
        put!(svg, "</g>\n");
    }

    /// The border of the cells that pass a test.
    pub(super) fn outline(&self, is_inside: impl Fn(Cell) -> bool) -> Svg {
        let is_outside = |column: usize, row: usize| {
            let exists = column < self.counts[0] && row < self.counts[1];
            !(exists && is_inside(self.cells[row * self.counts[0] + column]))
        };
        let mut border = Svg::default();
        let inside = self.places().filter(|place| is_inside(place.1));
        for ([column, row], _, [[left, bottom], [right, top]]) in inside {
            for (neighbour, x) in [(column.wrapping_sub(1), left), (column + 1, right)] {
                if is_outside(neighbour, row) {
                    put!(border, "M{x} {top}V{bottom}");
                }
            }
            for (neighbour, y) in [(row.wrapping_sub(1), bottom), (row + 1, top)] {
                if is_outside(column, neighbour) {
                    put!(border, "M{left} {y}H{right}");
                }
            }
        }
        border
    }
}

fn round_up_to_two_digits(length: f64) -> f64 {
    let step = round_length(length / 20.0);
    (length / step).ceil() * step
}
