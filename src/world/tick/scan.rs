//! Finds the lanes whose marks no longer agree with their distance. This is the hot loop.

use crate::simd::proximity::{Kernel, Probe, Task, Within};
use crate::world::MAX_FOCI;
use crate::world::grid::{Cell, Coarseness, Column, Level, Marks};
use crate::world::rules::View;
use crate::world::steps::{is_within, squared_distance};
use crate::{Result, memory};

/// Lanes of one block that need a decision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hit {
    pub(super) column: Column,
    pub(super) lanes: u32,
    /// The index of the observer's marks for the block.
    pub(super) marks_at: u32,
}

#[derive(Debug, Default)]
pub(super) struct Scanner {
    /// Longer than `count`, so that a block can be written first and counted only if it is a hit.
    hits: Vec<Hit>,
    count: usize,
    /// Whether a kernel dropped low bits, so that some hits near a radius may be false.
    pub(super) was_coarse: bool,
    plain_probes: [Probe; MAX_FOCI],
    probes: [Probe; MAX_FOCI],
}

impl Scanner {
    /// Scans all of an observer's cells, and returns how many blocks they have.
    pub(super) fn scan(&mut self, view: &View<'_>) -> Result<usize> {
        view.scene.settings.kernel.run(Scan { scanner: self, view })
    }

    pub(super) fn hits(&self) -> &[Hit] {
        &self.hits[..self.count]
    }
}

struct Scan<'a> {
    scanner: &'a mut Scanner,
    view: &'a View<'a>,
}

impl Task for Scan<'_> {
    type Output = Result<usize>;

    /// The usual shapes get a loop each, with their branches compiled away.
    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Result<usize> {
        match (self.view.scene.grid.has_height(), self.view.eyes.len()) {
            (false, 1) => self.cells(kernel, false, 1),
            (true, 1) => self.cells(kernel, true, 1),
            (has_height, eyes) => self.cells(kernel, has_height, eyes),
        }
    }
}

impl Scan<'_> {
    #[inline(always)]
    fn cells(self, kernel: impl Kernel, has_height: bool, eye_count: usize) -> Result<usize> {
        let Self { scanner, view } = self;
        let (grid, eyes) = (&view.scene.grid, &view.eyes[..eye_count]);
        let mut shifts = 0;
        for (probe, eye) in scanner.plain_probes.iter_mut().zip(eyes) {
            let leave = eye.radius + view.scene.settings.margin;
            let coarseness = Coarseness::for_radius(leave);
            *probe = Probe {
                at: eye.at,
                shift: coarseness.0,
                radii: coarseness.radii(eye.radius, leave),
            };
            shifts |= probe.shift;
        }

        let (mut count, mut blocks) = (0, 0);
        for watch in grid.watches(view.observer.watches) {
            let cell = grid.cell(watch.cell);
            let columns = grid.columns(cell);
            if columns.is_empty() {
                continue;
            }
            blocks += columns.len();
            if scanner.hits.len() < count + columns.len() {
                memory::grow_to(&mut scanner.hits, count + columns.len(), Hit::default())?;
            }
            let start = cell.row_start(watch.row);
            let row = Row { columns, marks: &grid.marks()[start..][..columns.len()], start };
            let hits = &mut scanner.hits[count..];
            count += match cell.key.level {
                Level::Plain { .. } if !is_engulfed(cell, view) => {
                    let probes = &scanner.plain_probes[..eye_count];
                    let probes = if eye_count == 1 {
                        probes
                    } else {
                        nearby(cell, view, probes, &mut scanner.probes)
                    };
                    row.test(hits, view, kernel, probes, has_height, false)
                }
                Level::Own { shift } => {
                    let Coarseness(shift) = Coarseness::for_level(shift);
                    shifts |= shift;
                    for (probe, eye) in scanner.probes.iter_mut().zip(eyes) {
                        *probe = Probe { at: eye.at, shift, radii: [0; 2] };
                    }
                    row.test(hits, view, kernel, &scanner.probes[..eye_count], has_height, true)
                }
                Level::Plain { .. } | Level::Scope | Level::World => row.expect_all(hits),
            };
        }
        (scanner.count, scanner.was_coarse) = (count, shifts != 0);
        Ok(blocks)
    }
}

/// Whether all the roots of a plain cell are known to be within one enter radius.
#[inline(always)]
fn is_engulfed(cell: &Cell, view: &View<'_>) -> bool {
    cell.bounds.is_some_and(|bounds| {
        view.eyes.iter().any(|eye| {
            is_within(squared_distance(bounds.farthest_from(eye.at), eye.at), eye.radius)
        })
    })
}

/// The probes whose leave radius reaches a plain cell.
#[inline(always)]
fn nearby<'a>(
    cell: &Cell,
    view: &View<'_>,
    probes: &[Probe],
    kept: &'a mut [Probe; MAX_FOCI],
) -> &'a [Probe] {
    let (bounds, mut count) = (cell.key.bounds(), 0);
    for (probe, eye) in probes.iter().zip(view.eyes) {
        kept[count] = *probe;
        let radius = eye.radius + view.scene.settings.margin;
        count +=
            usize::from(is_within(squared_distance(bounds.nearest_to(probe.at), probe.at), radius));
    }
    &kept[..count]
}

/// One observer's marks in one cell. Its methods write hits, and return how many.
struct Row<'a> {
    columns: &'a [Column],
    marks: &'a [Marks],
    start: usize,
}

impl Row<'_> {
    #[inline(always)]
    fn test(
        &self,
        hits: &mut [Hit],
        view: &View<'_>,
        kernel: impl Kernel,
        probes: &[Probe],
        has_height: bool,
        has_radii: bool,
    ) -> usize {
        let mut count = 0;
        for (index, (&column, marks)) in self.columns.iter().zip(self.marks).enumerate() {
            let points = view.scene.grid.points(column.block, has_height, has_radii);
            let mut any = Within::default();
            for probe in probes {
                let within = kernel.within(points, probe);
                any = Within { enter: any.enter | within.enter, leave: any.leave | within.leave };
            }
            let in_range =
                (any.enter & !marks.tracked | any.leave & marks.tracked) & column.occupied;
            let lanes = in_range ^ marks.tracked;
            hits[count] = Hit { column, lanes, marks_at: (self.start + index) as u32 };
            count += usize::from(lanes != 0);
        }
        count
    }

    /// For a cell in which every root is in range.
    #[inline(always)]
    fn expect_all(&self, hits: &mut [Hit]) -> usize {
        let mut count = 0;
        for (index, (&column, marks)) in self.columns.iter().zip(self.marks).enumerate() {
            if column.occupied != marks.tracked {
                let lanes = column.occupied ^ marks.tracked;
                hits[count] = Hit { column, lanes, marks_at: (self.start + index) as u32 };
                count += 1;
            }
        }
        count
    }
}
