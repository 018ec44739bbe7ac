//! Arrays that lie inside a caller's own structs.

use std::fmt::Debug;
use std::ptr;

use super::{Input, Refusal, Unaligned, invalid, traced};

/// Rows at an odd address, an odd distance apart.
pub(crate) struct Strided<T> {
    /// Ends with the last row, so that a sanitizer sees a read past it.
    _bytes: Vec<u8>,
    first: *const T,
    pub(crate) stride: usize,
    pub(crate) refusal: Refusal,
}

impl<T: Copy + Debug> Strided<T> {
    pub(crate) fn new(input: &mut Input, rows: &[T]) -> Self {
        let size = size_of::<T>();
        let (offset, stride) =
            input.rarely(3, (0, size), &[(1, size), (0, size + 1), (4, size + 4), (3, 61)]);
        let mut bytes = vec![0xFF; offset + rows.len().saturating_sub(1) * stride + size];
        let first = bytes[offset..].as_mut_ptr().cast::<T>();
        for (number, &row) in traced(rows).iter().enumerate() {
            // SAFETY: `bytes` has room for every row.
            unsafe { first.byte_add(number * stride).write_unaligned(row) };
        }
        let stated = input.rarely(64, stride, &[0, size - 1, usize::MAX, usize::MAX / 2 + 1]);
        Self {
            _bytes: bytes,
            first: if rows.is_empty() { ptr::null() } else { first },
            stride: stated,
            refusal: invalid(stated != stride && !rows.is_empty()),
        }
    }

    /// Points at the first number of the first row.
    pub(crate) fn first<Number>(&self) -> Unaligned<Number> {
        Unaligned(self.first.cast())
    }
}

/// The positions as floats. They are left as the library will read those.
pub(crate) fn narrow(positions: &mut [[f64; 3]]) -> Vec<[f32; 3]> {
    positions.as_flattened_mut().iter_mut().for_each(|value| *value = f64::from(*value as f32));
    positions.iter().map(|position| position.map(|value| value as f32)).collect()
}
