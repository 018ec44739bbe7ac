//! Many changes in one call.
//!
//! One change waits for a chain of cache misses: id, item, bucket, row. A batch takes a group of
//! rows through each link of that chain together, so that their misses overlap, and then applies
//! the rows in order. Loading ahead is only a hint: the result is that of the single calls.

use std::ops::Range;

use super::buckets::{BucketId, Destination};
use super::{CarrierLink, Crossing, Entry, InterestIndex, Placement, check_new_id};
use crate::memory::{check_column, check_rows};
use crate::region::RegionKey;
use crate::storage::{Hashed, Slot};
use crate::{BatchReport, EntityId, Result};

/// Enough rows to fill the processor's queue of misses, and few enough to stay in its first cache.
const GROUP: usize = 32;

type Slots = [Option<Slot>; GROUP];
type Buckets = [Option<BucketId>; GROUP];

#[inline(always)]
fn destination(region: RegionKey, last_seen: Option<BucketId>) -> Destination {
    Destination { placement: Placement::Region(region), last_seen }
}

fn groups(rows: usize) -> impl Iterator<Item = Range<usize>> {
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
            let hashed = self.load_ids(&ids[group.clone()]);
            let buckets = self.load_buckets(&regions[group.clone()], |_| true);
            for (lane, row) in group.enumerate() {
                let entry = Entry { id: ids[row], value: values[row] };
                let added =
                    self.add_to(hashed[lane], entry, destination(regions[row], buckets[lane]));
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
            let slots = self.load_links(&ids[group.clone()]);
            let carrier_slots = self.load_links(&carriers[group.clone()]);
            self.load_entries(&slots, &carrier_slots);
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
            self.load_entries(&self.load_links(&ids[group.clone()]), &[None; GROUP]);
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
            let buckets = self.load_crossings(&slots, &regions[group.clone()]);
            for (lane, row) in group.enumerate() {
                let from = self.check_movable("ids", ids[row], slots[lane]);
                match from
                    .and_then(|from| self.cross(from, destination(regions[row], buckets[lane])))
                {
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
    fn load_ids(&self, ids: &[EntityId]) -> [Hashed; GROUP] {
        let mut hashed = [Hashed::default(); GROUP];
        for (hashed, &id) in hashed.iter_mut().zip(ids) {
            *hashed = self.items.prefetch_id(id);
        }
        hashed
    }

    #[inline]
    fn load_items(&self, ids: &[EntityId]) -> Slots {
        let mut slots = [None; GROUP];
        for (slot, &id) in slots.iter_mut().zip(&self.load_ids(ids)).take(ids.len()) {
            *slot = self.items.slot_of_hashed(id).inspect(|&slot| self.items.prefetch(slot));
        }
        slots
    }

    #[inline]
    fn load_links(&self, ids: &[EntityId]) -> Slots {
        let slots = self.load_items(ids);
        slots.iter().flatten().for_each(|&slot| self.forest.prefetch(slot));
        slots
    }

    /// Loads the entries of `slots`, then the carriers that they leave and join.
    #[inline]
    fn load_entries(&self, slots: &Slots, new_carriers: &Slots) {
        slots.iter().flatten().for_each(|&slot| self.prefetch_entry(slot));
        let old_carriers = slots.iter().flatten().filter_map(|&slot| self.forest.carrier(slot));
        let carriers = old_carriers.chain(new_carriers.iter().flatten().copied());
        carriers.for_each(|carrier| self.prefetch_entry(carrier));
        new_carriers.iter().flatten().for_each(|&carrier| self.forest.prefetch_last_rider(carrier));
    }

    /// Most rows of a tick stay in their region, and those need nothing more loaded.
    #[inline]
    fn load_crossings(&self, slots: &Slots, regions: &[RegionKey]) -> Buckets {
        let mut crosses = [false; GROUP];
        for ((crosses, slot), &region) in crosses.iter_mut().zip(slots).zip(regions) {
            if let Some(item) = slot.map(|slot| self.items.get(slot))
                && let Some(seat) = item.seat()
                && item.own_placement() != Placement::Region(region)
            {
                *crosses = true;
                self.buckets.prefetch_seat(seat);
            }
        }
        self.load_buckets(regions, |lane| crosses[lane])
    }

    #[inline(always)]
    fn load_buckets(&self, regions: &[RegionKey], is_wanted: impl Fn(usize) -> bool) -> Buckets {
        let (mut hashed, mut buckets) = ([Hashed::default(); GROUP], [None; GROUP]);
        let wanted = (0..regions.len().min(GROUP)).filter(|&lane| is_wanted(lane));
        wanted.clone().for_each(|lane| hashed[lane] = self.buckets.prefetch_region(regions[lane]));
        wanted.clone().for_each(|lane| buckets[lane] = self.buckets.load_header(hashed[lane]));
        wanted.for_each(|lane| self.buckets.prefetch_free_row(buckets[lane]));
        buckets
    }
}
