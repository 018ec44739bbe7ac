//! Finds the proxies around a point.

use super::Spatial;
use super::cells::CellKey;
use crate::Result;
use crate::storage::Slot;
use crate::world::units::Point;

/// What a search reads of a cell.
pub(crate) struct CellView<'a> {
    pub(crate) number: usize,
    /// Every cell's number is below this.
    pub(crate) end: usize,
    /// Its lowest corner, in cells.
    pub(crate) at: [i32; 3],
    pub(crate) shift: u32,
    pub(crate) slots: &'a [Slot],
}

impl Spatial {
    /// The width of the cells that most of a scope's proxies are in.
    pub(crate) fn cell_width(&self, scope: u64) -> Option<u32> {
        let classes = self.classes_of(*self.scopes.get(&scope)?);
        Some(1 << self.finest_shift(classes.max_by_key(|&class| self.classes[class].proxies)?))
    }

    /// Visits each cell that the box around a sphere touches.
    #[inline]
    pub(crate) fn visit_cells(
        &self,
        scope: u64,
        at: Point,
        radius: u32,
        mut visit: impl FnMut(&CellView<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(&space) = self.scopes.get(&scope) else { return Ok(()) };
        for class in self.classes_of(space) {
            let grids = self.lists[self.classes[class].grids].iter();
            let Some(&grid) = grids.min_by_key(|&&grid| self.grids[grid].shift) else { continue };
            let record = &self.grids[grid];
            let view = |number: u32| CellView {
                number: number as usize,
                end: self.cells.end(),
                at: self.cells[number].key.at,
                shift: record.shift,
                slots: self.cells.lanes(&self.cells[number]),
            };
            let [first, second, third] = [0, 1, 2].map(|axis| {
                let radius = if axis < 2 || self.settings.has_height() { radius as i32 } else { 0 };
                at[axis].saturating_sub(radius) >> record.shift
                    ..=at[axis].saturating_add(radius) >> record.shift
            });
            let ranges = [&first, &second, &third];
            let boxed =
                ranges.iter().map(|range| u128::from(range.end().abs_diff(*range.start())) + 1);
            if boxed.product::<u128>() > record.cells.len() as u128 {
                for cell in self.lists[record.cells].iter().map(|&cell| view(cell)) {
                    if ranges.iter().zip(&cell.at).all(|(range, at)| range.contains(at)) {
                        visit(&cell)?;
                    }
                }
                continue;
            }
            for a in first {
                for b in second.clone() {
                    for c in third.clone() {
                        if let Some(cell) = self.cells.find(CellKey { grid, at: [a, b, c] }) {
                            visit(&view(cell))?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
