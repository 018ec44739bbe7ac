//! The interest index: many changes in one call.

use super::boundary::{array, call, optional_column, optional_out};
use super::index::{INDEXES, link_code, nearcast_index};
use super::library::{nearcast_batch_report, nearcast_status};

/// `nearcast_index_add` for each row.
///
/// An id of 0 refuses the whole batch. `old_values[i]` is written only if row i replaced a value;
/// `old_values` may be null. There must be room for every row to be a new item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_add_batch(
    index: nearcast_index,
    ids: *const u64,
    regions: *const u64,
    values: *const u64,
    count: usize,
    old_values: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids and region keys are transparent `u64`s.
        let (ids, regions, values, mut old_values) = unsafe {
            (
                array("ids", ids.cast(), count)?,
                array("regions", regions.cast(), count)?,
                array("values", values, count)?,
                optional_column("old_values", old_values, count)?,
            )
        };
        let mut index = INDEXES.lock("index", index.bits)?;
        Ok(index.add_batch(ids, regions, values, |row, old| old_values.set(row, old))?)
    })
}

/// `nearcast_index_move` for each row.
///
/// Rows stand alone. One whose item cannot move is skipped, and reported as
/// `NEARCAST_ERROR_UNKNOWN_ID` (absent), `_CARRIED` (linked) or `_INVALID` (wide or global).
/// `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_move_batch(
    index: nearcast_index,
    ids: *const u64,
    regions: *const u64,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids and region keys are transparent `u64`s.
        let (ids, regions, report) = unsafe {
            (
                array("ids", ids.cast(), count)?,
                array("regions", regions.cast(), count)?,
                optional_out("report", report)?,
            )
        };
        let skipped = INDEXES.lock("index", index.bits)?.move_batch(ids, regions)?;
        report.set(nearcast_batch_report::announce(skipped));
        Ok(())
    })
}

/// `nearcast_index_set_carrier` for each row. `links[i]` gets row i's answer; `links` may be null.
///
/// It first sets aside the most that the rows could need, so a lack of memory changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_set_carrier_batch(
    index: nearcast_index,
    ids: *const u64,
    carriers: *const u64,
    count: usize,
    links: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids are transparent `u64`s.
        let (ids, carriers, mut links) = unsafe {
            (
                array("ids", ids.cast(), count)?,
                array("carriers", carriers.cast(), count)?,
                optional_column("links", links, count)?,
            )
        };
        let mut index = INDEXES.lock("index", index.bits)?;
        Ok(index.set_carrier_batch(ids, carriers, |row, link| links.set(row, link_code(link)))?)
    })
}

/// `nearcast_index_remove` for each row.
///
/// `*removed` gets the number that were present, and `old_values[i]` is written only for those.
/// Both may be null. A lack of memory for their riders to get off changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_remove_batch(
    index: nearcast_index,
    ids: *const u64,
    count: usize,
    removed: *mut usize,
    old_values: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids are transparent `u64`s.
        let (ids, removed, mut old_values) = unsafe {
            (
                array("ids", ids.cast(), count)?,
                optional_out("removed", removed)?,
                optional_column("old_values", old_values, count)?,
            )
        };
        let mut index = INDEXES.lock("index", index.bits)?;
        let before = index.len();
        index.remove_batch(ids, |row, old| old_values.set(row, old))?;
        removed.set(before - index.len());
        Ok(())
    })
}
