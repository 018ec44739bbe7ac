//! Finds the seats whose marks no longer agree with their distance. This is the hot loop.
//!
//! Blocks are queued first and tested afterwards. So their cache misses overlap, and the kernel
//! runs in one long loop instead of a short one for each cell.

use crate::simd::proximity::{Kernel, Probe, Task, Within};
use crate::world::MAX_FOCI;
use crate::world::grid::{Cell, Coarseness, Column, Level, Positions, Seat};
use crate::world::rules::View;
use crate::world::steps::{is_within, squared_distance};
use crate::{Result, memory};

/// Some lanes of one block: those that are tracked while it is queued, and those that need a
/// decision once it is a hit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) column: Column,
    pub(super) lanes: u32,
    /// The index of the observer's marks for the block.
    pub(super) marks_at: u32,
}

#[derive(Debug, Default)]
pub(super) struct Scanner {
    pub(super) hits: Vec<Entry>,
    /// Whether a kernel dropped low bits, so that some hits near a radius may be false.
    pub(super) was_coarse: bool,
    /// Blocks that can wait for the end: in [`Level::Plain`], and in an exact [`Level::Own`].
    queues: [Vec<Entry>; 2],
    probes: [Probe; MAX_FOCI],
}

impl Scanner {
    /// Scans all of an observer's cells, and returns how many blocks they have.
    pub(super) fn scan(&mut self, view: &View<'_>) -> Result<usize> {
        let grid = &view.scene.grid;
        let (positions, all_marks, mut blocks) = (grid.positions(), grid.marks(), 0);
        self.hits.clear();
        self.was_coarse = false;
        for watch in grid.watches(view.observer.watches) {
            let cell = grid.cell(watch.cell);
            let columns = grid.columns(cell);
            if columns.is_empty() {
                continue;
            }
            blocks += columns.len();
            let start = cell.row_start(watch.row);
            let marks = &all_marks[start..][..columns.len()];
            let row = (0..columns.len()).map(|index| Entry {
                column: columns[index],
                lanes: marks[index].tracked,
                marks_at: (start + index) as u32,
            });
            let (has_radii, shift) = match cell.key.level {
                Level::Plain { .. } if !is_engulfed(cell, view) => (false, 0),
                Level::Own { shift } => (true, Coarseness::for_level(shift).0),
                Level::Plain { .. } | Level::Scope | Level::World => {
                    // Every root is in range.
                    for entry in row.filter(|entry| entry.lanes != entry.column.occupied) {
                        memory::push(
                            &mut self.hits,
                            Entry { lanes: entry.lanes ^ entry.column.occupied, ..entry },
                        )?;
                    }
                    continue;
                }
            };

            let queue = &mut self.queues[usize::from(has_radii)];
            let first = queue.len();
            memory::reserve(queue, columns.len())?;
            queue.extend(row.inspect(|entry| positions.prefetch_block(entry.column.block)));
            // A cell cannot wait if it needs other probes than the rest.
            if shift != 0 || !has_radii && view.eyes.len() > 1 {
                self.test(view, has_radii, first, Some(cell))?;
            }
        }
        self.test(view, false, 0, None)?;
        self.test(view, true, 0, None)?;
        // The caller reads these next.
        for hit in &self.hits {
            grid.prefetch_tenant(Seat::new(hit.column.block, hit.lanes.trailing_zeros()));
        }
        Ok(blocks)
    }

    /// Takes the blocks from `first` on out of a queue, and tests them. `cell` has them all.
    #[inline]
    fn test(
        &mut self,
        view: &View<'_>,
        has_radii: bool,
        first: usize,
        cell: Option<&Cell>,
    ) -> Result<()> {
        let (queue, scene) = (&mut self.queues[usize::from(has_radii)], view.scene);
        if queue.len() == first {
            return Ok(());
        }
        let mut count = 0;
        for eye in view.eyes {
            let leave = eye.radius + scene.settings.margin;
            let (Coarseness(shift), radii) = match cell.map(|cell| (cell, cell.key.level)) {
                Some((_, Level::Own { shift })) => (Coarseness::for_level(shift), [0; 2]),
                None if has_radii => (Coarseness(0), [0; 2]),
                Some((cell, _))
                    if !is_within(
                        squared_distance(cell.key.bounds().nearest_to(eye.at), eye.at),
                        leave,
                    ) =>
                {
                    continue;
                }
                _ => (
                    Coarseness::for_radius(leave),
                    Coarseness::for_radius(leave).radii(eye.radius, leave),
                ),
            };
            self.probes[count] = Probe { at: eye.at, shift, radii };
            self.was_coarse |= shift != 0;
            count += 1;
        }
        let (positions, has_height) = (scene.grid.positions(), scene.grid.has_height());
        let sift = Sift {
            entries: &mut queue[first..],
            probes: &self.probes[..count],
            positions,
            has_height,
            has_radii,
        };
        let hits = scene.settings.kernel.run(sift);
        memory::reserve(&mut self.hits, hits)?;
        self.hits.extend_from_slice(&queue[first..][..hits]);
        queue.truncate(first);
        Ok(())
    }
}

/// Whether all the roots of a plain cell are known to be within one enter radius.
#[inline(always)]
fn is_engulfed(cell: &Cell, view: &View<'_>) -> bool {
    cell.bounds.as_ref().is_some_and(|bounds| {
        view.eyes.iter().any(|eye| {
            is_within(squared_distance(bounds.farthest_from(eye.at), eye.at), eye.radius)
        })
    })
}

/// Tests queued blocks, moves the hits among them to the front, and returns how many there are.
struct Sift<'a> {
    entries: &'a mut [Entry],
    probes: &'a [Probe],
    positions: Positions<'a>,
    has_height: bool,
    has_radii: bool,
}

impl Task for Sift<'_> {
    type Output = usize;

    /// The usual shapes get a loop each, with their branches compiled away.
    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> usize {
        match (self.probes, self.has_height, self.has_radii) {
            (&[Probe { at, shift: 0, radii }], false, false) => {
                self.with(kernel, &[Probe { at, shift: 0, radii }], false, false)
            }
            (&[probe], false, true) => self.with(kernel, &[probe], false, true),
            (&[probe], true, false) => self.with(kernel, &[probe], true, false),
            (probes, has_height, has_radii) => self.with(kernel, probes, has_height, has_radii),
        }
    }
}

impl Sift<'_> {
    #[inline(always)]
    fn with(
        self,
        kernel: impl Kernel,
        probes: &[Probe],
        has_height: bool,
        has_radii: bool,
    ) -> usize {
        let mut hits = 0;
        for index in 0..self.entries.len() {
            let entry @ Entry { column, lanes: tracked, .. } = self.entries[index];
            let points = self.positions.of_block(column.block, has_height, has_radii);
            let mut any = Within::default();
            for probe in probes {
                let within = kernel.within(points, probe);
                any = Within { enter: any.enter | within.enter, leave: any.leave | within.leave };
            }
            let in_range = (any.enter & !tracked | any.leave & tracked) & column.occupied;
            // Which blocks are hits cannot be predicted, so this does not branch on it.
            self.entries[hits] = Entry { lanes: in_range ^ tracked, ..entry };
            hits += usize::from(in_range != tracked);
        }
        hits
    }
}
