//! The grid's share of [`crate::world::compact`].

use super::cells::Cell;
use super::watch::Watch;
use super::{Block, Grid, Outlook, Sight, seats};
use crate::Result;
use crate::memory;
use crate::simd::proximity::Lanes;
use crate::storage::NONE;
use crate::world::compact::{Plan, Renumbering};

impl Grid {
    /// Roughly the bytes in use.
    pub(in crate::world) fn footprint(&self) -> usize {
        128 * self.cells.len()
            + 512 * self.block_count
            + 32 * self.watch_count
            + 16 * self.sight_count
    }

    /// New numbers for the cells and for the blocks. Cells keep their order, and so watches do.
    pub(in crate::world) fn renumber(&self) -> Result<(Renumbering, Renumbering)> {
        let in_use = || (0..).zip(self.cells.all()).filter(|(_, cell)| !cell.is_unused());
        let blocks = in_use().flat_map(|(_, cell)| &self.columns[cell.columns]).copied();
        Ok((
            Renumbering::of(self.cells.all().len(), in_use().map(|(number, _)| number))?,
            Renumbering::of(self.blocks().len(), blocks)?,
        ))
    }

    /// All but the outlooks.
    pub(in crate::world) fn compacted(&self, plan: &Plan) -> Result<Self> {
        let mut new = Self::with_levels(self.levels.clone(), self.has_height, self.margin);
        (new.root_count, new.block_count) = (self.root_count, self.block_count);
        (new.watch_count, new.sight_count) = (self.watch_count, self.sight_count);
        for old in plan.cells.old.iter().map(|&number| &self.cells[number]) {
            let number = new.cells.find_or_add(&old.key)?;
            let blocks = self.columns[old.columns].iter().map(|&block| plan.blocks.get(block));
            let watchers =
                self.watchers[old.watchers].iter().map(|&number| plan.observers.get(number));
            let (columns, watchers) =
                (new.columns.collect(blocks)?, new.watchers.collect(watchers)?);
            new.cells[number] = Cell { columns, watchers, crowd: NONE, ..*old };
            new.crowds.consider(number, &mut new.cells[number])?;
        }
        new.thinned.try_reserve(self.thinned.len())?;
        new.thinned.extend(self.thinned.iter().map(|&(due, cell)| (due, plan.cells.get(cell))));

        new.blocks.reserve(plan.blocks.old.len())?;
        new.tenants = copy_blocks(&self.tenants, plan)?;
        new.planar = copy_blocks(&self.planar, plan)?;
        new.heights = copy_blocks(&self.heights, plan)?;
        new.radii = copy_blocks(&self.radii, plan)?;
        for old in plan.blocks.old.iter().map(|&number| self.blocks[number]) {
            let number = new.blocks.insert(Block { cell: plan.cells.get(old.cell), ..old });
            for seat in seats(number, old.occupied) {
                let tenant = &mut Lanes::flatten_mut(&mut new.tenants)[seat.index()];
                *tenant = plan.slots.get(*tenant);
            }
        }
        Ok(new)
    }

    pub(in crate::world) fn copy_outlook(
        &mut self,
        old: &Self,
        outlook: &Outlook,
        plan: &Plan,
    ) -> Result<Outlook> {
        let watch = |watch: &Watch| watch.of_cell(plan.cells.get(watch.rank.cell()));
        let sight = |sight: &Sight| Sight::new(plan.blocks.get(sight.block), sight.marks());
        Ok(Outlook {
            watches: self.watches.collect(old.watches[outlook.watches].iter().map(watch))?,
            sights: self.sights.collect(old.sights(outlook).iter().map(sight))?,
            ..*outlook
        })
    }
}

/// A list that is empty stays so.
fn copy_blocks<T: Copy>(old: &[T], plan: &Plan) -> Result<Vec<T>> {
    let mut new = Vec::new();
    memory::reserve(&mut new, plan.blocks.old.len().min(old.len()))?;
    new.extend(plan.blocks.old.iter().filter_map(|&block| old.get(block as usize)));
    Ok(new)
}
