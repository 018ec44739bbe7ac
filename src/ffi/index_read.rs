//! The interest index: questions, and reading buckets.

use super::boundary::{Buffer, array, buffer, call, optional_column, out};
use super::index::{INDEXES, nearcast_index, placement_code, read_placement};
use super::library::nearcast_status;
use crate::index::{Bucket, Entry, InterestIndex, Placement};
use crate::{EntityId, Error};

/// An item, as a bucket lists it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_entry {
    /// Its id.
    pub id: u64,
    /// The value stored with it.
    pub value: u64,
}

/// Where an item is. For an absent item, all fields are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_place {
    /// 1 if the item is present.
    pub found: u32,
    /// A `NEARCAST_PLACEMENT_*`.
    pub placement: u32,
    /// Its region, or 0 in the wide and global lists.
    pub region: u64,
}

/// An index's totals. They go by where items sit, not by their own placement.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_index_totals {
    /// All items.
    pub items: u32,
    /// The regions that hold at least one.
    pub regions: u32,
    /// The items in the wide list.
    pub wide: u32,
    /// The items in the global list.
    pub global: u32,
}

impl From<Entry<u64>> for nearcast_entry {
    #[inline]
    fn from(Entry { id, value }: Entry<u64>) -> Self {
        Self { id: id.0, value }
    }
}

impl From<Option<Placement>> for nearcast_place {
    fn from(placement: Option<Placement>) -> Self {
        placement.map_or_else(Self::default, |placement| Self {
            found: 1,
            placement: placement_code(placement),
            region: placement.region().unwrap_or_default().0,
        })
    }
}

/// Answers a question about an index. `answer` must follow the pointer rules.
#[inline(always)]
unsafe fn ask<T>(
    index: nearcast_index,
    answer: (&'static str, *mut T),
    question: impl FnOnce(&InterestIndex<u64>) -> T,
) -> nearcast_status {
    // SAFETY: passed on from our caller.
    unsafe { INDEXES.ask("index", index.bits, answer, question) }
}

/// The index's totals, in constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_get_totals(
    index: nearcast_index,
    totals: *mut nearcast_index_totals,
) -> nearcast_status {
    let count = |index: &InterestIndex<u64>| nearcast_index_totals {
        items: index.len() as u32,
        regions: index.region_count() as u32,
        wide: index.bucket(Placement::Wide).len() as u32,
        global: index.bucket(Placement::Global).len() as u32,
    };
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("totals", totals), count) }
}

/// Whether an item is present.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_contains(
    index: nearcast_index,
    id: u64,
    found: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("found", found), |index| index.contains(EntityId(id)).into()) }
}

/// An item's value. For an absent item, `*found` and `*value` are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_get_value(
    index: nearcast_index,
    id: u64,
    found: *mut u32,
    value: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (found, value) = unsafe { (out("found", found)?, out("value", value)?) };
        let stored = INDEXES.lock("index", index.bits)?.value(EntityId(id));
        found.set(stored.is_some().into());
        value.set(stored.unwrap_or(0));
        Ok(())
    })
}

/// Where an item sits: at its root's own placement.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_get_placement(
    index: nearcast_index,
    id: u64,
    place: *mut nearcast_place,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("place", place), |index| index.placement(EntityId(id)).into()) }
}

/// The placement that an item asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_get_own_placement(
    index: nearcast_index,
    id: u64,
    place: *mut nearcast_place,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("place", place), |index| index.own_placement(EntityId(id)).into()) }
}

/// An item's link, pending or not. It is 0 without one, and for an absent item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_carrier_of(
    index: nearcast_index,
    id: u64,
    carrier: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        ask(index, ("carrier", carrier), |index| {
            index.carrier_of(EntityId(id)).unwrap_or_default().0
        })
    }
}

/// An item's outermost present carrier. Without one, and for an absent item, it is `id`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_root_of(
    index: nearcast_index,
    id: u64,
    root: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("root", root), |index| index.root_of(EntityId(id)).0) }
}

/// How many present carriers are above an item. The cost is that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_depth_of(
    index: nearcast_index,
    id: u64,
    depth: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("depth", depth), |index| index.depth_of(EntityId(id)) as u32) }
}

/// Whether any item links to this id, which may be absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_has_carried(
    index: nearcast_index,
    id: u64,
    carries: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { ask(index, ("carries", carries), |index| index.has_carried(EntityId(id)).into()) }
}

/// Copies the ids of everything aboard an item, or waiting for an absent one.
///
/// The order is breadth first, with each carrier's riders in the order in which they linked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_collect_carried(
    index: nearcast_index,
    id: u64,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
        let index = INDEXES.lock("index", index.bits)?;
        ids.require(index.count_carried(EntityId(id)), count)?;
        Ok(index.for_each_carried(EntityId(id), |rider| ids.push(rider.0))?)
    })
}

/// Copies the keys of the regions that hold at least one item. Any change may reorder them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_regions(
    index: nearcast_index,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut regions, count) =
            unsafe { (buffer("regions", regions, capacity)?, out("count", count)?) };
        let index = INDEXES.lock("index", index.bits)?;
        regions.require(index.region_count(), count)?;
        index.regions().for_each(|(region, _)| regions.push(region.0));
        Ok(())
    })
}

/// How many items sit in a bucket, in constant time.
///
/// A bucket is a `NEARCAST_PLACEMENT_*` and, only for `NEARCAST_PLACEMENT_REGION`, a region key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_bucket_entry_count(
    index: nearcast_index,
    placement: u32,
    region: u64,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let count = unsafe { out("count", count) }?;
        count.set(
            INDEXES.lock("index", index.bits)?.bucket(read_placement(placement, region)?).len(),
        );
        Ok(())
    })
}

/// The entry at `position` in a bucket. It can cost up to that position: to walk, read the bucket.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_bucket_entry(
    index: nearcast_index,
    placement: u32,
    region: u64,
    position: usize,
    entry: *mut nearcast_entry,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let entry = unsafe { out("entry", entry) }?;
        let index = INDEXES.lock("index", index.bits)?;
        let found = index.bucket(read_placement(placement, region)?).get(position);
        entry.set(found.ok_or(Error::invalid("position", "is past the end of the bucket"))?.into());
        Ok(())
    })
}

/// Copies everything that sits in a bucket, riders included. Any change may reorder it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_read_bucket(
    index: nearcast_index,
    placement: u32,
    region: u64,
    entries: *mut nearcast_entry,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut entries, count) =
            unsafe { (buffer("entries", entries, capacity)?, out("count", count)?) };
        let index = INDEXES.lock("index", index.bits)?;
        let bucket = index.bucket(read_placement(placement, region)?);
        bucket.prefetch();
        entries.require(bucket.len(), count)?;
        copy_bucket(bucket, &mut entries, bucket.len());
        Ok(())
    })
}

/// Copies the entries of many regions, one region after another.
///
/// `ends[i]` gets the position just past the entries of `regions[i]`. `ends` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_read_regions(
    index: nearcast_index,
    regions: *const u64,
    region_count: usize,
    ends: *mut usize,
    entries: *mut nearcast_entry,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Region keys are transparent `u64`s.
        let (regions, mut ends, entries, count) = unsafe {
            (
                array("regions", regions.cast(), region_count)?,
                optional_column("ends", ends, region_count)?,
                buffer("entries", entries, capacity)?,
                out("count", count)?,
            )
        };
        let index = INDEXES.lock("index", index.bits)?;
        index.for_each_bucket(
            regions,
            |needed| entries.require(needed, count).map(|()| (entries, needed)),
            |(entries, needed), row, bucket| {
                copy_bucket(bucket, entries, *needed);
                ends.set(row, entries.len());
            },
        )
    })
}

/// Padding is written only where a later entry of the `total` will replace it.
#[inline(always)]
fn copy_bucket(bucket: Bucket<'_, u64>, entries: &mut Buffer<'_, nearcast_entry>, total: usize) {
    bucket.for_each_chunk(
        #[inline(always)]
        |chunk| {
            let (padded, len) = (chunk.padded(), entries.len() + chunk.len());
            if entries.len() + padded.len() <= total {
                entries.extend(padded.into_iter().map(|&entry| entry.into()));
                entries.truncate(len);
            } else {
                entries.push_all(chunk.iter().map(|(&entry, _)| entry.into()));
            }
        },
    );
}
