//! Input that lies inside the caller's own structs.

use super::Outcome;
use super::pointers::check;
use crate::Error;
use crate::memory::check_rows;
use crate::simd::prefetch_address;

/// Rows this far ahead load while the caller of [`strided`] works on those that it has read.
const LOOKAHEAD: usize = 128;

/// Reads `count` values that start `stride` bytes apart. They need not be aligned.
///
/// # Safety
///
/// Each value must follow the pointer rules, any bits must be a valid `T`, and the result must not
/// outlive the export that called this.
#[inline(always)]
pub(crate) unsafe fn strided<T: Copy>(
    argument: &'static str,
    first: *const T,
    (stride_argument, stride): (&'static str, usize),
    count: usize,
) -> Outcome<impl ExactSizeIterator<Item = T> + Clone> {
    if count > 0 {
        check(argument, first.cast::<u8>())?;
        check_rows(argument, count)?;
        if stride < size_of::<T>() || stride > isize::MAX as usize / count {
            let cause =
                "must be the distance in bytes between rows, and no less than one row's size";
            return Err(Error::invalid(stride_argument, cause).into());
        }
    }
    Ok((0..count).map(move |row| {
        let at = first.wrapping_byte_add(row * stride);
        prefetch_address(at.wrapping_byte_add(stride.wrapping_mul(LOOKAHEAD)));
        // SAFETY: by the pointer rules, each of the `count` rows is readable.
        unsafe { at.read_unaligned() }
    }))
}
