//! Option structs that carry their size, so that later releases can append fields.

use std::ptr;

use super::Outcome;
use super::pointers::check;
use crate::Error;

/// A struct of options.
///
/// # Safety
///
/// It must be `repr(C)`, start with `size: u32`, and have only fields for which any bits are valid.
pub(crate) unsafe trait Options: Copy {
    /// Its size in the first release that had it. Write a literal: this never changes.
    const FIRST_SIZE: usize;

    /// The defaults. Their `size` is ignored.
    fn defaults() -> Self;
}

/// Only `size` must be aligned: a field that is appended later may raise the struct's alignment.
fn check_start<T: Options>(argument: &'static str, options: *const T) -> Outcome {
    check(argument, options.cast::<u32>())
}

fn check_size<T: Options>(argument: &'static str, size: usize) -> Outcome {
    const { assert!(4 <= T::FIRST_SIZE && T::FIRST_SIZE <= size_of::<T>()) };
    if size < T::FIRST_SIZE {
        return Err(Error::invalid(
            argument,
            "is too small: call the struct's init function with its sizeof",
        )
        .into());
    }
    if size > size_of::<T>() {
        return Err(Error::invalid(argument, "is too large: the struct was not initialised, or the header is newer than this library").into());
    }
    if !size.is_multiple_of(size_of::<u32>()) {
        return Err(Error::invalid(argument, "is not a sizeof that this struct ever had").into());
    }
    Ok(())
}

/// Writes the defaults into the `size` bytes of the caller's struct.
///
/// # Safety
///
/// `options` must be null, or valid for writing `size` bytes.
pub(crate) unsafe fn init_options<T: Options>(options: *mut T, size: usize) -> Outcome {
    // SAFETY: passed on from our caller.
    unsafe { write_sized("options", options, size, T::defaults()) }
}

/// Writes as much of `value` as the caller's header knows of.
///
/// # Safety
///
/// `target` must be null, or valid for writing `size` bytes.
pub(crate) unsafe fn write_sized<T: Options>(
    argument: &'static str,
    target: *mut T,
    size: usize,
    value: T,
) -> Outcome {
    check_start(argument, target)?;
    check_size::<T>("size", size)?;
    // SAFETY: both have at least `size` bytes, and the struct starts with an aligned `u32`.
    unsafe {
        ptr::copy_nonoverlapping(ptr::from_ref(&value).cast::<u8>(), target.cast(), size);
        target.cast::<u32>().write(size as u32);
    }
    Ok(())
}

/// Reads the caller's struct. Fields that its header did not have get their defaults.
///
/// # Safety
///
/// `options` must be null, or valid for reading as many bytes as its `size` field says.
pub(crate) unsafe fn read_options<T: Options>(options: *const T) -> Outcome<T> {
    check_start("options", options)?;
    // SAFETY: it is aligned and not null, and the struct starts with a `u32`.
    let size = unsafe { options.cast::<u32>().read() } as usize;
    check_size::<T>("options.size", size)?;
    let mut merged = T::defaults();
    // SAFETY: both have at least `size` bytes, and any bits are a valid `T`.
    unsafe {
        ptr::copy_nonoverlapping(options.cast(), ptr::from_mut(&mut merged).cast::<u8>(), size)
    };
    Ok(merged)
}

/// The options of a new object, which the caller may leave out.
///
/// # Safety
///
/// As for [`read_options`].
pub(crate) unsafe fn options_or_defaults<T: Options>(options: *const T) -> Outcome<T> {
    // SAFETY: passed on from our caller.
    if options.is_null() { Ok(T::defaults()) } else { unsafe { read_options(options) } }
}
