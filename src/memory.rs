//! Limits on what a caller may ask for, and growth that fails with an error instead of aborting.

use crate::{Error, ErrorKind, Result};

/// The most rows that one batch may have: 2^26, about 67 million.
pub const MAX_BATCH_ROWS: usize = 1 << 26;

/// A hash map with a random seed. Its order must never reach a result.
pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, ahash::RandomState>;

/// A hash set with a random seed. Its order must never reach a result.
pub(crate) type HashSet<T> = std::collections::HashSet<T, ahash::RandomState>;

/// A hash set whose order depends only on the calls made.
pub(crate) type OrderedSet<T> = indexmap::IndexSet<T, ahash::RandomState>;

/// Refuses a batch of more than [`MAX_BATCH_ROWS`].
pub(crate) fn check_rows(argument: &'static str, rows: usize) -> Result<()> {
    if rows > MAX_BATCH_ROWS {
        return Err(Error::new(ErrorKind::Limit, argument, "has more than 2^26 rows"));
    }
    Ok(())
}

/// Refuses a column of a batch whose length differs from the first column's.
pub(crate) fn check_column(argument: &'static str, length: usize, rows: usize) -> Result<()> {
    if length != rows {
        return Err(Error::invalid(argument, "must be as long as the batch's other arrays"));
    }
    check_rows(argument, rows)
}

/// Makes room for `additional` more items, so that pushing them cannot fail.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    if items.capacity() - items.len() >= additional { Ok(()) } else { grow(items, additional) }
}

/// Makes room for `total` items in all, and keeps those that are there.
#[inline]
pub(crate) fn reserve_total<T>(items: &mut Vec<T>, total: usize) -> Result<()> {
    reserve(items, total.saturating_sub(items.len()))
}

/// Lengthens a vector that is shorter than `len`, with copies of `filler`.
#[inline]
pub(crate) fn grow_to<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) -> Result<()> {
    reserve_total(items, len)?;
    items.resize(len.max(items.len()), filler);
    Ok(())
}

/// Pushes an item, or fails with nothing changed.
#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

/// Doubles small vectors, and adds a quarter to large ones, where doubling wastes too much.
#[cold]
fn grow<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    const LARGE_BYTES: usize = 2 << 20;
    let capacity = items.capacity();
    let step = if capacity * size_of::<T>() < LARGE_BYTES { capacity.max(4) } else { capacity / 4 };
    Ok(items.try_reserve_exact(additional.max(capacity + step - items.len()))?)
}
