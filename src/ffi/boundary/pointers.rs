//! The caller's pointers, checked before anything changes.
//!
//! # Safety
//!
//! Each `unsafe` function here needs its pointers to follow the pointer rules (see [`crate::ffi`]),
//! and its result must not outlive the export that called it.

use std::mem::MaybeUninit;
use std::slice;

use super::{Failure, Outcome};
use crate::Error;
use crate::ffi::library::*;
use crate::memory::check_rows;

#[inline(always)]
pub(super) fn check<T>(argument: &'static str, pointer: *const T) -> Outcome {
    if pointer.is_null() {
        Err(Failure::new(NEARCAST_ERROR_NULL, argument, "must not be null"))
    } else if !pointer.is_aligned() {
        Err(Failure::new(NEARCAST_ERROR_INVALID, argument, "is not aligned for its type"))
    } else {
        Ok(())
    }
}

/// The most items that an array can have without passing the end of the address space.
const fn most_items<T>() -> usize {
    isize::MAX as usize / size_of::<T>()
}

/// A yes or no, which C passes as an integer.
#[inline]
pub(crate) fn flag(argument: &'static str, value: u32) -> Outcome<bool> {
    if value > 1 {
        return Err(Error::invalid(argument, "must be 0 or 1").into());
    }
    Ok(value == 1)
}

/// One input struct.
#[inline(always)]
pub(crate) unsafe fn value<'a, T>(argument: &'static str, pointer: *const T) -> Outcome<&'a T> {
    check(argument, pointer)?;
    // SAFETY: it is aligned and not null, so by the pointer rules it is valid.
    Ok(unsafe { &*pointer })
}

/// An input array, which may be null if it is empty.
#[inline(always)]
pub(crate) unsafe fn array<'a, T>(
    argument: &'static str,
    pointer: *const T,
    count: usize,
) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(argument, pointer)?;
    check_rows(argument, if count <= most_items::<T>() { count } else { usize::MAX })?;
    // SAFETY: it is aligned and not null, so by the pointer rules it has `count` items.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// Where one output goes.
pub(crate) struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Out<'_, T> {
    #[inline(always)]
    pub(crate) fn set(self, value: T) {
        if let Some(place) = self.0 {
            place.write(value);
        }
    }

    /// With no value, the caller's variable is left as it is.
    #[inline(always)]
    pub(crate) fn set_if_some(self, value: Option<T>) {
        if let Some(value) = value {
            self.set(value);
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn out<'a, T>(argument: &'static str, pointer: *mut T) -> Outcome<Out<'a, T>> {
    check(argument, pointer)?;
    // SAFETY: it is aligned and not null, so by the pointer rules it is valid and not aliased.
    Ok(Out(Some(unsafe { &mut *pointer.cast() })))
}

/// An output that the caller may decline by passing null.
#[inline(always)]
pub(crate) unsafe fn optional_out<'a, T>(
    argument: &'static str,
    pointer: *mut T,
) -> Outcome<Out<'a, T>> {
    // SAFETY: passed on from our caller.
    if pointer.is_null() { Ok(Out(None)) } else { unsafe { out(argument, pointer) } }
}

/// An output array, filled from its start.
pub(crate) struct Buffer<'a, T> {
    argument: &'static str,
    items: &'a mut [MaybeUninit<T>],
    written: usize,
}

/// An output array, which may be null if `capacity` is 0.
#[inline(always)]
pub(crate) unsafe fn buffer<'a, T>(
    argument: &'static str,
    pointer: *mut T,
    capacity: usize,
) -> Outcome<Buffer<'a, T>> {
    if capacity == 0 {
        return Ok(Buffer { argument, items: &mut [], written: 0 });
    }
    check(argument, pointer)?;
    if capacity > most_items::<T>() {
        let cause = "has a capacity that no array can have";
        return Err(Failure::new(NEARCAST_ERROR_LIMIT, argument, cause));
    }
    // SAFETY: it is aligned and not null, so by the pointer rules it has room for `capacity`
    // items and is not aliased.
    let items = unsafe { slice::from_raw_parts_mut(pointer.cast(), capacity) };
    Ok(Buffer { argument, items, written: 0 })
}

impl<T: Copy> Buffer<'_, T> {
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.written
    }

    /// Tells the caller how many items there are, and refuses if they do not fit.
    #[inline]
    pub(crate) fn require(&self, needed: usize, count: Out<'_, usize>) -> Outcome {
        count.set(needed);
        if needed > self.items.len() {
            let cause = "is too small: grow it to the count returned and call again";
            return Err(Failure::new(NEARCAST_ERROR_BUFFER_TOO_SMALL, self.argument, cause));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        self.items[self.written].write(item);
        self.written += 1;
    }

    /// Appends items that [`Self::require`] has found room for.
    #[inline]
    pub(crate) fn push_all(&mut self, items: impl Iterator<Item = T>) {
        let places = &mut *self.items;
        self.written = items.fold(self.written, move |at, item| {
            places[at].write(item);
            at + 1
        });
    }

    /// Appends items whose number is known, in a loop that the compiler can widen.
    #[inline]
    pub(crate) fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) {
        let places = &mut self.items[self.written..][..items.len()];
        self.written += places.len();
        for (place, item) in places.iter_mut().zip(items) {
            place.write(item);
        }
    }

    /// Takes back the items past `len`, for later ones to replace.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.written = self.written.min(len);
    }

    /// The items written so far.
    #[inline]
    pub(crate) fn written(&mut self) -> &mut [T] {
        // SAFETY: `push` and `extend` have written that many.
        unsafe { self.items[..self.written].assume_init_mut() }
    }

    /// [`Self::require`], then [`Self::extend`]: all that most reads need.
    #[inline]
    pub(crate) fn fill(
        mut self,
        items: impl ExactSizeIterator<Item = T>,
        count: Out<'_, usize>,
    ) -> Outcome {
        self.require(items.len(), count)?;
        self.extend(items);
        Ok(())
    }
}

/// An output array with one item for each row of a batch. Rows that are not set keep their value.
pub(crate) struct Column<'a, T>(&'a mut [MaybeUninit<T>]);

impl<T> Column<'_, T> {
    #[inline]
    pub(crate) fn set(&mut self, row: usize, value: T) {
        if let Some(place) = self.0.get_mut(row) {
            place.write(value);
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn column<'a, T>(
    argument: &'static str,
    pointer: *mut T,
    rows: usize,
) -> Outcome<Column<'a, T>> {
    // SAFETY: passed on from our caller.
    Ok(Column(unsafe { buffer(argument, pointer, rows) }?.items))
}

/// A column that the caller may decline by passing null.
#[inline(always)]
pub(crate) unsafe fn optional_column<'a, T>(
    argument: &'static str,
    pointer: *mut T,
    rows: usize,
) -> Outcome<Column<'a, T>> {
    // SAFETY: passed on from our caller.
    unsafe { column(argument, pointer, if pointer.is_null() { 0 } else { rows }) }
}
