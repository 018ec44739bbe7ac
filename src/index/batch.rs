//! Many changes in one call.
//!
//! One change waits for a chain of cache misses: id, item, bucket, row. A batch takes a group of
//! rows through each link of that chain together, so that their misses overlap, and then applies
//! the rows in order. Loading ahead is only a hint: the result is that of the single calls.

use super::buckets::BucketId;
use super::{CarrierLink, Crossing, InterestIndex, Placement, check_new_id};
use crate::memory::{check_column, check_rows};
use crate::region::RegionKey;
use crate::storage::Slot;
use crate::{BatchReport, EntityId, Result};

/// Enough rows to fill the processor's queue of misses, and few enough to stay in its first cache.
const GROUP: usize = 32;

/// The ranges of rows that make up the groups.
fn groups(rows: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..rows).step_by(GROUP).map(move |first| first..rows.min(first + GROUP))
}

impl<T: Copy> InterestIndex<T> {
    /// [`Self::add`] into a region, for each row. `replaced` is told each row that had a value.
    ///
    /// An id of 0 refuses the whole batch. Memory for the rows is reserved first; should it still
    /// run out for a new region, the error names the row, and the rows before it have been added.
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
        self.reserve_items(ids.len())?;

        for group in groups(ids.len()) {
            self.load_destinations(&regions[group.clone()]);
            for row in group {
                let added = self.add(ids[row], Placement::Region(regions[row]), values[row]);
                if let Some(old) = added.map_err(|error| error.in_row(row))? {
                    replaced(row, old);
                }
            }
        }
        Ok(())
    }

    /// [`Self::move_to`] for each row. Rows that it would answer with `false` are skipped and reported.
    pub fn move_batch(&mut self, ids: &[EntityId], regions: &[RegionKey]) -> Result<BatchReport> {
        self.move_rows(ids, regions, |_| ())
    }

    /// [`Self::set_carrier`] for each row. `answer` is told each row's answer, in order.
    ///
    /// Should memory run out, the error names the row, and the rows before it have taken effect.
    pub fn set_carrier_batch(
        &mut self,
        ids: &[EntityId],
        carriers: &[EntityId],
        mut answer: impl FnMut(usize, CarrierLink),
    ) -> Result<()> {
        check_column("carriers", carriers.len(), ids.len())?;
        for group in groups(ids.len()) {
            let slots = self.load_linked(&ids[group.clone()]);
            let carrier_slots = self.load_linked(&carriers[group.clone()]);
            self.load_entries(&slots);
            for (lane, row) in group.enumerate() {
                let link = self.link_slots(slots[lane], carriers[row], carrier_slots[lane]);
                answer(row, link.map_err(|error| error.in_row(row))?);
            }
        }
        Ok(())
    }

    /// [`Self::remove`] for each row. `removed` is told each row that was present, with its value.
    ///
    /// Should memory run out, the error names the row, and the rows before it have taken effect.
    pub fn remove_batch(
        &mut self,
        ids: &[EntityId],
        mut removed: impl FnMut(usize, T),
    ) -> Result<()> {
        check_rows("ids", ids.len())?;
        for group in groups(ids.len()) {
            self.load_entries(&self.load_linked(&ids[group.clone()]));
            for row in group {
                if let Some(value) = self.remove(ids[row]).map_err(|error| error.in_row(row))? {
                    removed(row, value);
                }
            }
        }
        Ok(())
    }

    /// [`Self::move_batch`], with `crossed` told of each row that changes an item's region.
    #[inline]
    pub(crate) fn move_rows(
        &mut self,
        ids: &[EntityId],
        regions: &[RegionKey],
        mut crossed: impl FnMut(Crossing),
    ) -> Result<BatchReport> {
        check_column("regions", regions.len(), ids.len())?;
        let mut report = BatchReport::default();
        for group in groups(ids.len()) {
            let slots = self.load_items(&ids[group.clone()]);
            self.load_crossings(&slots, &regions[group.clone()]);
            for (lane, row) in group.enumerate() {
                let from = self.check_movable("ids", ids[row], slots[lane]);
                match from.and_then(|from| self.cross(from, regions[row])) {
                    Ok(crossing) => crossing.into_iter().for_each(&mut crossed),
                    Err(error) => report.skip(row, error),
                }
            }
        }
        Ok(report)
    }

    /// Reserves for a batch of adds. Rows beyond those that must be new may all be updates.
    fn reserve_items(&mut self, rows: usize) -> Result<()> {
        let new = rows.saturating_sub(self.len());
        self.items.reserve(new)?;
        self.forest.reserve_slots(new)?;
        self.buckets.reserve(new, 1)
    }

    #[inline]
    fn load_items(&self, ids: &[EntityId]) -> [Option<Slot>; GROUP] {
        let mut slots = [None; GROUP];
        for (slot, &id) in slots.iter_mut().zip(ids) {
            *slot = self.slot_of(id).inspect(|&slot| self.items.prefetch(slot));
        }
        slots
    }

    #[inline]
    fn load_linked(&self, ids: &[EntityId]) -> [Option<Slot>; GROUP] {
        let slots = self.load_items(ids);
        slots.iter().flatten().for_each(|&slot| self.forest.prefetch(slot));
        slots
    }

    #[inline]
    fn load_entries(&self, slots: &[Option<Slot>; GROUP]) {
        let mut buckets = [None; GROUP];
        for (bucket, &slot) in buckets.iter_mut().zip(slots.iter().flatten()) {
            *bucket = self.load_entry(slot);
        }
        self.load_ends(&buckets);
    }

    /// Most rows of a tick stay in their region, and those need nothing more loaded.
    #[inline]
    fn load_crossings(&self, slots: &[Option<Slot>; GROUP], regions: &[RegionKey]) {
        let (mut origins, mut destinations) = ([None; GROUP], [None; GROUP]);
        for (lane, (&slot, &region)) in slots.iter().zip(regions).enumerate() {
            if let Some(slot) = slot
                && self.items.get(slot).own_placement() != Placement::Region(region)
            {
                origins[lane] = self.load_entry(slot);
                destinations[lane] = self.load_header(region);
            }
        }
        self.load_ends(&origins);
        self.load_ends(&destinations);
    }

    #[inline]
    fn load_destinations(&self, regions: &[RegionKey]) {
        let mut buckets = [None; GROUP];
        for (bucket, &region) in buckets.iter_mut().zip(regions) {
            *bucket = self.load_header(region);
        }
        self.load_ends(&buckets);
    }

    /// Returns the item's bucket, if it is a root.
    #[inline]
    fn load_entry(&self, slot: Slot) -> Option<BucketId> {
        let Some(seat) = self.items.get(slot).seat() else {
            self.forest.prefetch_payload(slot);
            return None;
        };
        self.buckets.rows.prefetch_row(seat.row);
        self.buckets.prefetch_header(seat.bucket);
        Some(seat.bucket)
    }

    #[inline]
    fn load_header(&self, region: RegionKey) -> Option<BucketId> {
        self.buckets
            .find(Placement::Region(region))
            .inspect(|&bucket| self.buckets.prefetch_header(bucket))
    }

    #[inline]
    fn load_ends(&self, buckets: &[Option<BucketId>; GROUP]) {
        buckets.iter().flatten().for_each(|&bucket| self.buckets.prefetch_end(bucket));
    }
}
