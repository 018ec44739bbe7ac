//! Copies of the cells that are searched often, each sorted into a small grid of its own.
//!
//! Cells suit the observers' radius, which is far wider than most searches, and their positions are
//! scattered in memory. A copy lasts until the world next changes.

use crate::storage::Slot;
use crate::world::spatial::CellView;
use crate::world::store::Positions;
use crate::world::units::{Point, is_within, squared_distance};
use crate::{Result, memory};

/// Sorting a cell costs about as much as reading it this often.
const VISITS_FOR_SORT: u32 = 2;
/// The fewest roots that a bin has on average.
const BIN: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    epoch: u64,
    visits: u32,
    /// Where its bins are in `ends`, once it is sorted.
    first_bin: u32,
}

#[derive(Debug, Default)]
pub(super) struct SortedCells {
    epoch: u64,
    entries: Vec<Entry>,
    /// For each sorted cell, where its roots start and where each of its bins ends.
    ends: Vec<u32>,
    roots: Vec<(Point, Slot)>,
}

impl SortedCells {
    #[inline]
    pub(super) fn forget(&mut self) {
        self.epoch += 1;
        self.ends.clear();
        self.roots.clear();
    }

    /// Appends a cell's roots that are within the radius, each after its squared distance. It may
    /// miss those that have moved out of the cell.
    #[inline]
    pub(super) fn search(
        &mut self,
        cell: &CellView<'_>,
        positions: &Positions,
        sphere @ (at, radius): (Point, u32),
        near: &mut Vec<(u64, Slot)>,
    ) -> Result<()> {
        let bits = ((cell.slots.len() / BIN).max(1).ilog2() / 2).min(cell.shift);
        let Some(first_bin) = self.sorted(cell, bits, positions)? else {
            return keep_near(
                cell.slots.iter().map(|&slot| (positions.get(slot), slot)),
                sphere,
                near,
            );
        };
        let [rows, columns] = [0, 1].map(|axis| {
            let offset = i64::from(at[axis]) - (i64::from(cell.at[axis]) << cell.shift);
            [offset - i64::from(radius), offset + i64::from(radius)]
                .map(|offset| (offset >> (cell.shift - bits)).clamp(0, (1 << bits) - 1) as usize)
        });
        (rows[0]..=rows[1]).try_for_each(|row| {
            let ends = &self.ends[first_bin + (row << bits)..];
            let roots = &self.roots[ends[columns[0]] as usize..ends[columns[1] + 1] as usize];
            keep_near(roots.iter().copied(), sphere, near)
        })
    }

    /// Counts a visit, and returns the cell's first bin if it is worth sorting.
    #[inline]
    fn sorted(
        &mut self,
        cell: &CellView<'_>,
        bits: u32,
        positions: &Positions,
    ) -> Result<Option<usize>> {
        if bits == 0 {
            return Ok(None);
        }
        memory::grow_to(&mut self.entries, cell.end, Entry::default())?;
        let mut entry = self.entries[cell.number];
        if entry.epoch != self.epoch {
            entry = Entry { epoch: self.epoch, ..Entry::default() };
        }
        if entry.visits == VISITS_FOR_SORT - 1 {
            entry.first_bin = self.sort(cell, bits, positions)?;
        }
        entry.visits = VISITS_FOR_SORT.min(entry.visits + 1);
        self.entries[cell.number] = entry;
        Ok((entry.visits == VISITS_FOR_SORT).then_some(entry.first_bin as usize))
    }

    /// A counting sort into `1 << bits` rows of as many bins.
    #[inline(never)]
    fn sort(&mut self, cell: &CellView<'_>, bits: u32, positions: &Positions) -> Result<u32> {
        let (first_bin, start) = (self.ends.len(), self.roots.len());
        if start == 0 {
            // Room for every cell, so that searching somewhere new allocates nothing.
            memory::reserve(&mut self.roots, positions.slot_count())?;
            memory::reserve(&mut self.ends, positions.slot_count() / 2)?;
        }
        memory::grow_to(&mut self.ends, first_bin + 1 + (1 << (2 * bits)), 0)?;
        memory::grow_to(&mut self.roots, start + cell.slots.len(), ([0; 3], 0))?;
        let bin = |at: Point| {
            let [row, column] =
                [0, 1].map(|axis| (at[axis] >> (cell.shift - bits) & ((1 << bits) - 1)) as usize);
            row << bits | column
        };
        self.ends[first_bin] = start as u32;
        let ends = &mut self.ends[first_bin + 1..];
        cell.slots.iter().for_each(|&slot| ends[bin(positions.get(slot))] += 1);
        ends.iter_mut().fold(start as u32, |next, count| next + std::mem::replace(count, next));
        for &slot in cell.slots {
            let at = positions.get(slot);
            let end = &mut ends[bin(at)];
            self.roots[*end as usize] = (at, slot);
            *end += 1;
        }
        Ok(first_bin as u32)
    }
}

/// Which are near cannot be predicted, so this does not branch on it.
#[inline(always)]
fn keep_near(
    roots: impl ExactSizeIterator<Item = (Point, Slot)>,
    (centre, radius): (Point, u32),
    near: &mut Vec<(u64, Slot)>,
) -> Result<()> {
    let start = near.len();
    memory::grow_to(near, start + roots.len(), (0, 0))?;
    let room = &mut near[start..];
    let count = roots.fold(0, |count, (at, slot)| {
        let squared = squared_distance(at, centre);
        room[count] = (squared, slot);
        count + usize::from(is_within(squared, radius))
    });
    near.truncate(start + count);
    Ok(())
}
