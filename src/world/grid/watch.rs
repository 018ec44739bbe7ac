//! Which observer watches which cell, and the marks that it has there.

use super::seats::CROWD;
use super::{Grid, Marks, Seat, seats};
use crate::storage::{Run, Slot};
use crate::world::observers::Observers;
use crate::{Result, memory};

/// An observer's row in one cell. Its watches are sorted by cell.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::world) struct Watch {
    pub(in crate::world) cell: u32,
    pub(in crate::world) row: u32,
}

/// Where one seat's marks are, for each of its watchers.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Audience {
    watchers: Run,
    first_mark: usize,
    stride: usize,
}

impl Audience {
    pub(in crate::world) fn len(&self) -> usize {
        self.watchers.len()
    }

    #[inline]
    pub(in crate::world) fn watchers<'a>(&self, grid: &'a Grid) -> &'a [u32] {
        &grid.watchers[self.watchers]
    }

    /// An observer's number, and its index in [`Grid::marks`].
    #[inline]
    pub(in crate::world) fn member(&self, grid: &Grid, row: usize) -> (u32, usize) {
        (grid.watchers[self.watchers][row], self.first_mark + row * self.stride)
    }
}

impl Grid {
    #[inline]
    pub(in crate::world) fn watches(&self, watches: Run) -> &[Watch] {
        &self.watches[watches]
    }

    pub(in crate::world) fn audience(&self, seat: Seat) -> Audience {
        let block = &self.blocks[seat.block()];
        let cell = &self.cells[block.cell];
        let first_mark = cell.row_start(0) + block.column as usize;
        Audience { watchers: cell.watchers, first_mark, stride: cell.stride as usize }
    }

    /// The index in [`Self::marks`] of an observer's marks for a seat, if it watches the cell.
    #[inline]
    pub(in crate::world) fn find_marks(&self, watches: Run, seat: Seat) -> Option<usize> {
        let block = &self.blocks[seat.block()];
        let watches = self.watches(watches);
        let found = watches.binary_search_by_key(&block.cell, |watch| watch.cell).ok()?;
        Some(self.cells[block.cell].row_start(watches[found].row) + block.column as usize)
    }

    /// The seats in one cell that a watcher holds.
    #[inline]
    pub(in crate::world) fn held_seats(&self, watch: Watch) -> impl Iterator<Item = Seat> {
        let cell = &self.cells[watch.cell];
        let row = self.columns(cell).iter().zip(&self.marks()[cell.row_start(watch.row)..]);
        row.flat_map(|(column, marks)| seats(column.block, marks.held))
    }

    /// The roots that an observer holds by distance or reach.
    pub(in crate::world) fn held_roots(&self, watches: Run) -> impl Iterator<Item = Slot> {
        let seats = self.watches(watches).iter().flat_map(|&watch| self.held_seats(watch));
        seats.map(|seat| self.tenant(seat))
    }

    /// Makes an observer watch just the `wanted` cells, which are sorted. What it held in the others
    /// is nominated.
    pub(super) fn rewatch(
        &mut self,
        observers: &mut Observers,
        observer: u32,
        wanted: &[u32],
        watches: &mut Vec<Watch>,
    ) -> Result<()> {
        let old = observers[observer].watches;
        watches.clear();
        memory::reserve(watches, wanted.len())?;
        for &cell in wanted {
            let known = self.watches[old].binary_search_by_key(&cell, |watch| watch.cell);
            watches.push(match known {
                Ok(found) => self.watches[old][found],
                Err(_) => self.add_row(cell, observer)?,
            });
        }
        for index in 0..old.len() {
            let watch = self.watches[old][index];
            if wanted.binary_search(&watch.cell).is_err() {
                for seat in self.held_seats(watch) {
                    observers.nominate(observer, self.tenant(seat), true)?;
                }
                self.remove_row(observers, watch);
            }
        }
        self.watches.assign(&mut observers[observer].watches, watches)
    }

    /// Drops all of an observer's watches and marks.
    pub(in crate::world) fn unwatch(&mut self, observers: &mut Observers, observer: u32) {
        let mut watches = std::mem::take(&mut observers[observer].watches);
        for index in 0..watches.len() {
            self.remove_row(observers, self.watches[watches][index]);
        }
        self.watches.release(&mut watches);
    }

    fn add_row(&mut self, number: u32, observer: u32) -> Result<Watch> {
        let cell = &mut self.cells[number];
        let row = cell.watchers.len();
        self.watchers.push(&mut cell.watchers, observer)?;
        self.marks.resize(&mut cell.marks, (row + 1).saturating_mul(cell.stride as usize))?;
        if cell.watchers.len() == CROWD {
            memory::push(&mut self.crowded, number)?;
        }
        self.watch_count += 1;
        Ok(Watch { cell: number, row: row as u32 })
    }

    /// The last row takes its place.
    fn remove_row(&mut self, observers: &Observers, watch: Watch) {
        let cell = &mut self.cells[watch.cell];
        let (last, stride) = (cell.watchers.len() - 1, cell.stride as usize);
        if watch.row as usize != last {
            let moved = self.watchers[cell.watchers][last];
            self.watchers[cell.watchers][watch.row as usize] = moved;
            let marks: &mut [Marks] = &mut self.marks[cell.marks];
            marks.copy_within(last * stride.., watch.row as usize * stride);
            let theirs = &mut self.watches[observers[moved].watches];
            theirs[theirs.partition_point(|other| other.cell < watch.cell)] = watch;
        }
        self.watchers.pop(&mut cell.watchers, 1);
        self.marks.pop(&mut cell.marks, stride);
        self.watch_count -= 1;
        self.drop_cell_if_unused(watch.cell);
    }
}
