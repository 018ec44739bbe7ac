//! Limits on what a caller may ask for, and growth that fails with an error instead of aborting.

use std::hash::BuildHasher;
use std::hint;

use crate::mix::splitmix;
use crate::{Error, ErrorKind, Result};

/// The most rows that one batch may have: 2^26, about 67 million.
pub const MAX_BATCH_ROWS: usize = 1 << 26;

/// Ample for the parts of fixed size that a new object or a new thread allocates.
pub(crate) const FIXED_PARTS_BYTES: usize = 64 << 10;

/// ahash with random seeds. Its own way to get them allocates, and never frees.
#[derive(Clone, Debug)]
pub(crate) struct RandomState(ahash::RandomState);

impl Default for RandomState {
    fn default() -> Self {
        let random = std::hash::RandomState::new().hash_one(());
        let [a, b, c, d] = [0, 1, 2, 3].map(|number| splitmix(random ^ number));
        Self(ahash::RandomState::with_seeds(a, b, c, d))
    }
}

impl BuildHasher for RandomState {
    type Hasher = ahash::AHasher;

    #[inline(always)]
    fn build_hasher(&self) -> Self::Hasher {
        self.0.build_hasher()
    }
}

/// A hash map with a random seed. Its order must never reach a result.
pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, RandomState>;

/// A hash set with a random seed. Its order must never reach a result.
pub(crate) type HashSet<T> = std::collections::HashSet<T, RandomState>;

/// A hash set whose order depends only on the calls made.
pub(crate) type OrderedSet<T> = indexmap::IndexSet<T, RandomState>;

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

/// Refuses unless `bytes` can be had now. It goes before allocations of bounded size that abort if
/// they fail, because stable Rust has no other form of them: an `Arc`, a thread, formatted text.
pub(crate) fn check_headroom(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes)?;
    // Or the compiler would leave the allocation out.
    hint::black_box(&mut probe);
    Ok(())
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

/// Lengthens a vector that is shorter than `len`, with what `filler` makes.
#[inline]
pub(crate) fn grow_with<T>(
    items: &mut Vec<T>,
    len: usize,
    filler: impl FnMut() -> T,
) -> Result<()> {
    reserve_total(items, len)?;
    items.resize_with(len.max(items.len()), filler);
    Ok(())
}

/// Appends items. If that fails, some may have been appended.
#[inline(always)]
pub(crate) fn extend<T>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> Result<()> {
    more.into_iter().try_for_each(|item| push(items, item))
}

/// Pushes an item, or fails with nothing changed.
#[inline(always)]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        grow(items, 1)?;
    }
    items.push(item);
    Ok(())
}

/// Doubles small vectors, and adds a quarter to large ones, where doubling wastes too much.
#[cold]
fn grow<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    const LARGE_BYTES: usize = 2 << 20;
    #[cfg(test)]
    crate::fault::point();
    let capacity = items.capacity();
    let step = if capacity * size_of::<T>() < LARGE_BYTES { capacity.max(4) } else { capacity / 4 };
    reserve_exact(items, additional.max(capacity + step - items.len()))
}

/// Makes room for just `additional` more items.
pub(crate) fn reserve_exact<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    if additional <= items.capacity() - items.len() || items.len() >= items.capacity() / 2 {
        return Ok(items.try_reserve_exact(additional)?);
    }
    // A reallocation would copy the unused room too, and so touch memory that was only set aside.
    let mut larger = Vec::new();
    larger.try_reserve_exact(items.len().saturating_add(additional))?;
    larger.append(items);
    *items = larger;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::{MAX_SLOTS, Recyclable, Slab};

    struct Item(u32);

    impl Recyclable for Item {
        fn next_free(&mut self) -> &mut u32 {
            &mut self.0
        }
    }

    #[test]
    fn a_slab_stops_at_its_limit() {
        let mut slab = Slab::<Item>::default();
        assert_eq!(slab.reserve(MAX_SLOTS + 1).unwrap_err().kind(), ErrorKind::Limit);
        // This is address space alone, since no page of it is touched.
        assert_eq!(slab.reserve(MAX_SLOTS), Ok(()));
    }

    #[test]
    fn no_two_maps_hash_alike() {
        assert_ne!(RandomState::default().hash_one(1), RandomState::default().hash_one(1));
    }
}
