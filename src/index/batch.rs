//! Many changes in one call.
//!
//! One change waits for a chain of cache misses: id, bucket, row. A batch takes a group of rows
//! through each link of that chain together, so that their misses overlap, and then applies the
//! rows in order. Loading ahead is only a hint: the result is that of the single calls.

use std::ops::Range;

use super::buckets::Place;
use super::{CarrierLink, Crossing, Entry, InterestIndex, Item, ItemCell, Placement, check_new_id};
use crate::memory::{check_column, check_rows};
use crate::region::RegionKey;
use crate::storage::{Cell, Hashed, List, NONE, Pace};
use crate::{BatchReport, EntityId, Result};

/// Enough rows to fill the processor's queue of misses, and few enough to stay in its first cache.
const GROUP: usize = 32;

type Cells = [Option<ItemCell>; GROUP];

#[inline(always)]
fn place(region: RegionKey, last_seen: Cell) -> Place {
    Place { placement: Placement::Region(region), last_seen }
}

fn groups(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(GROUP).map(move |first| first..rows.min(first + GROUP))
}

impl<T: Copy> InterestIndex<T> {
    /// [`Self::add`] into a region, for each row. `replaced` is told each row that had a value.
    ///
    /// An id of 0 refuses the whole batch. So does a lack of room for every row to be a new item.
    pub fn add_batch(
        &mut self,
        ids: &[EntityId],
        regions: &[RegionKey],
        values: &[T],
        mut replaced: impl FnMut(usize, T),
    ) -> Result<()> {
        check_column("regions", regions.len(), ids.len())?;
        check_column("values", values.len(), ids.len())?;
        for (row, &id) in ids.iter().enumerate() {
            check_new_id("ids", id).map_err(|error| error.in_row(row))?;
        }
        self.reserve_adds(ids, regions)?;

        for group in groups(ids.len()) {
            let hashed = self.prefetch_ids(&ids[group.clone()]);
            let buckets =
                self.load_destinations(regions[group.clone()].iter().copied().enumerate());
            for (lane, row) in group.enumerate() {
                let entry = Entry { id: ids[row], value: values[row] };
                if let Some(old) =
                    self.add_to(hashed[lane], entry, place(regions[row], buckets[lane]))?
                {
                    replaced(row, old);
                }
            }
        }
        self.end_batch(!ids.is_empty());
        Ok(())
    }

    /// [`Self::move_to`] for each row. Rows that it would answer with `false` are skipped and reported.
    pub fn move_batch(&mut self, ids: &[EntityId], regions: &[RegionKey]) -> Result<BatchReport> {
        check_column("regions", regions.len(), ids.len())?;
        let report = self.move_rows(ids, regions, |_| ());
        self.end_batch(report.skipped() < ids.len());
        Ok(report)
    }

    /// [`Self::set_carrier`] for each row. `answer` is told each row's answer, in order.
    ///
    /// A lack of room for the most that the rows could need refuses the whole batch.
    pub fn set_carrier_batch(
        &mut self,
        ids: &[EntityId],
        carriers: &[EntityId],
        mut answer: impl FnMut(usize, CarrierLink),
    ) -> Result<()> {
        check_column("carriers", carriers.len(), ids.len())?;
        self.reserve_links(ids.len())?;
        let mut has_changed = false;
        for group in groups(ids.len()) {
            let (cells, carrier_cells) =
                self.load_links(&ids[group.clone()], &carriers[group.clone()]);
            for (lane, row) in group.enumerate() {
                let link = match cells[lane] {
                    Some(cell) => self.link(cell, carriers[row], carrier_cells[lane])?,
                    None => CarrierLink::UnknownItem,
                };
                has_changed |= link.is_change();
                answer(row, link);
            }
        }
        self.end_batch(has_changed);
        Ok(())
    }

    /// [`Self::remove`] for each row. `removed` is told each row that was present, with its value.
    ///
    /// A lack of room for all their riders to get off refuses the whole batch.
    pub fn remove_batch(
        &mut self,
        ids: &[EntityId],
        mut removed: impl FnMut(usize, T),
    ) -> Result<()> {
        check_rows("ids", ids.len())?;
        self.reserve_removals(ids)?;
        let before = self.len();
        for group in groups(ids.len()) {
            self.load_items(&ids[group.clone()], |item| self.prefetch_item(item));
            for row in group {
                // A removal moves other items to new cells.
                if let Some(cell) = self.cell_of(ids[row]) {
                    removed(row, self.remove_at(cell)?);
                }
            }
        }
        self.end_batch(self.len() < before);
        Ok(())
    }

    /// Moves the rows of two columns of one length. `crossed` is told, a few at a time, of the rows
    /// that change an item's region. Cells and nodes stay valid until [`Self::end_batch`].
    #[inline(always)]
    pub(crate) fn move_rows(
        &mut self,
        ids: &[EntityId],
        regions: &[RegionKey],
        mut crossed: impl FnMut(&[Crossing]),
    ) -> BatchReport {
        let (mut report, mut crossings) = (BatchReport::default(), [Crossing::default(); GROUP]);
        for group in groups(ids.len()) {
            let (cells, buckets) = self.load_moves(&ids[group.clone()], &regions[group.clone()]);
            let mut count = 0;
            for (lane, row) in group.enumerate() {
                let (id, to) = (ids[row], regions[row]);
                match self.check_movable("ids", id, cells[lane]) {
                    Ok((_, from)) if from == to => {}
                    Ok((cell, from)) => {
                        crossings[count] =
                            Crossing { id, cell, node: self.node_at(cell), from, to };
                        match self.cross(cell, place(from, NONE), place(to, buckets[lane])) {
                            Ok(()) => count += 1,
                            Err(error) => report.skip(row, error),
                        }
                    }
                    Err(error) => report.skip(row, error),
                }
            }
            crossed(&crossings[..count]);
        }
        report
    }

    pub(crate) fn end_batch(&mut self, has_changed: bool) {
        if has_changed {
            self.give_back_memory(Pace::Tick);
        }
    }

    #[inline(always)]
    fn prefetch_ids(&self, ids: &[EntityId]) -> [Hashed; GROUP] {
        let mut hashed = [Hashed::default(); GROUP];
        for (hashed, &id) in hashed.iter_mut().zip(ids) {
            *hashed = self.items.prefetch(id.0);
        }
        hashed
    }

    /// Finds the ids, and tells `found` of each that is present.
    #[inline(always)]
    fn load_items(&self, ids: &[EntityId], mut found: impl FnMut(Item)) -> Cells {
        let mut cells = [None; GROUP];
        for (cell, &id) in cells.iter_mut().zip(&self.prefetch_ids(ids)[..ids.len()]) {
            *cell = self.cell_of_hashed(id).inspect(|&cell| found(self.item(cell)));
        }
        cells
    }

    /// Most rows of a tick stay in their region, and those need nothing more loaded.
    fn load_moves(&self, ids: &[EntityId], regions: &[RegionKey]) -> (Cells, [Cell; GROUP]) {
        let (mut cells, mut crossing, mut count) = ([None; GROUP], [0; GROUP], 0);
        for (lane, (&id, &region)) in self.prefetch_ids(ids).iter().zip(regions).enumerate() {
            let (cell, Some(item)) = self.items.find(id) else { continue };
            cells[lane] = Some(cell);
            if !item.rides() && item.own_placement() != Placement::Region(region) {
                self.prefetch_item(item);
                crossing[count] = lane;
                count += 1;
            }
        }
        (cells, self.load_destinations(crossing[..count].iter().map(|&lane| (lane, regions[lane]))))
    }

    /// Finds the items and their new carriers, and loads the rows that they leave and take.
    fn load_links(&self, ids: &[EntityId], carriers: &[EntityId]) -> (Cells, Cells) {
        let cells = self.load_items(ids, |item| self.prefetch_item(item));
        let carrier_cells = match carriers.iter().all(|&carrier| carrier == EntityId::NONE) {
            true => [None; GROUP],
            false => self.load_items(carriers, |item| self.prefetch_surroundings(item)),
        };
        let (mut nodes, mut landings) = ([List::EMPTY; GROUP], [(0, RegionKey(0)); GROUP]);
        let mut count = 0;
        for (lane, (cell, carrier)) in cells.into_iter().zip(carrier_cells).enumerate() {
            if let Some(node) = carrier.and_then(|carrier| self.node_at(carrier)) {
                nodes[lane] = self.nodes[node].riders;
                self.rows.prefetch_links(nodes[lane]);
            } else if let (Some(cell), None) = (cell, carrier)
                && let Placement::Region(region) = self.placement_at(cell)
            {
                landings[count] = (lane, region);
                count += 1;
            }
        }
        self.load_destinations(landings[..count].iter().copied());
        nodes.into_iter().for_each(|riders| self.rows.prefetch_vacancy(riders));
        (cells, carrier_cells)
    }

    /// Loads the row that the next root of each lane's region will get. Returns the regions' cells.
    #[inline(always)]
    fn load_destinations(
        &self,
        lanes: impl Iterator<Item = (usize, RegionKey)> + Clone,
    ) -> [Cell; GROUP] {
        let (mut hashed, mut cells) = ([Hashed::default(); GROUP], [NONE; GROUP]);
        let mut lists = [List::EMPTY; GROUP];
        for (lane, region) in lanes.clone() {
            hashed[lane] = self.buckets.prefetch(region);
        }
        for (lane, _) in lanes.clone() {
            let (cell, header) = self.buckets.find_region(hashed[lane]);
            (cells[lane], lists[lane]) = (cell, header.roots);
            self.rows.prefetch_links(header.roots);
        }
        lanes.for_each(|(lane, _)| self.rows.prefetch_vacancy(lists[lane]));
        cells
    }
}
