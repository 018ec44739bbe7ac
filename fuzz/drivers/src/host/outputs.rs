//! What a call should answer, and where it puts the answer.

use std::fmt::Debug;
use std::mem::MaybeUninit;
use std::ops::BitOr;
use std::slice;

use nearcast::ffi::library::*;

use super::{Input, Step};

const BLANK: u8 = 0xA5;

/// The errors that a call has earned. It may return any of them, and must succeed if there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Refusal(u32);

impl Refusal {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(status: nearcast_status) -> Self {
        Self(1 << status)
    }

    /// For errors that have an order: `later` counts only if nothing else is wrong.
    pub(crate) fn or_else(self, later: Self) -> Self {
        if self == Self::NONE { later } else { self }
    }

    pub(crate) fn allows(self, status: nearcast_status) -> bool {
        if status == NEARCAST_OK { self == Self::NONE } else { self.0 & 1 << status != 0 }
    }

    pub(super) fn statuses(self) -> Vec<nearcast_status> {
        (0..31).filter(|&status| self.allows(status)).collect()
    }
}

impl BitOr for Refusal {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(crate) fn when(condition: bool, status: nearcast_status) -> Refusal {
    if condition { Refusal::of(status) } else { Refusal::NONE }
}

pub(crate) fn invalid(condition: bool) -> Refusal {
    when(condition, NEARCAST_ERROR_INVALID)
}

pub(crate) fn unknown(condition: bool) -> Refusal {
    when(condition, NEARCAST_ERROR_UNKNOWN_ID)
}

/// An output before the call: a value that no answer has. Only for the types of the C API.
pub(crate) fn blank<T: Copy>() -> T {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the types of the C API hold only numbers, for which any bits are valid.
    unsafe {
        value.as_mut_ptr().write_bytes(BLANK, 1);
        value.assume_init()
    }
}

#[inline(never)]
fn is_blank<T: Copy>(items: &[T]) -> bool {
    // SAFETY: the types of the C API have no padding.
    let bytes = unsafe { slice::from_raw_parts(items.as_ptr().cast::<u8>(), size_of_val(items)) };
    bytes.iter().all(|&byte| byte == BLANK)
}

/// Room for a list, which is sometimes too little.
pub(crate) struct Buffer<T> {
    pub(crate) items: Vec<T>,
    pub(crate) capacity: usize,
    pub(crate) count: usize,
    expected: usize,
}

impl<T: Copy> Buffer<T> {
    #[inline(never)]
    pub(crate) fn new(input: &mut Input, expected: usize) -> Self {
        let odd = [expected + 1, expected + 9, expected.saturating_sub(1), expected / 2, 0];
        Self::with_capacity(input.rarely(4, expected, &odd), expected)
    }

    #[inline(never)]
    pub(crate) fn with_capacity(capacity: usize, expected: usize) -> Self {
        Self { items: vec![blank(); capacity], capacity, count: blank(), expected }
    }

    pub(crate) fn refusal(&self) -> Refusal {
        when(self.capacity < self.expected, NEARCAST_ERROR_BUFFER_TOO_SMALL)
    }

    /// Checks the count, and that nothing else was written than the list.
    #[track_caller]
    #[inline(never)]
    pub(crate) fn take(mut self, outcome: Step) -> Step<Vec<T>> {
        if matches!(outcome, Ok(()) | Err(NEARCAST_ERROR_BUFFER_TOO_SMALL)) {
            assert_eq!(self.count, self.expected, "the length of a list");
        }
        let written = if outcome.is_ok() { self.count } else { 0 };
        assert!(is_blank(&self.items[written..]), "a buffer was written past its list");
        self.items.truncate(written);
        outcome.map(|()| self.items)
    }
}

/// Checks an output, unless it was declined.
#[track_caller]
#[inline(never)]
pub(crate) fn agree<T: Debug + PartialEq>(found: Option<T>, expected: T) {
    if let Some(found) = found {
        assert_eq!(found, expected);
    }
}

/// For a list that comes in no promised order.
#[inline(never)]
pub(crate) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items
}

/// Checks a report against what each row of its batch has earned.
#[track_caller]
#[inline(never)]
pub(crate) fn check_report(report: Option<nearcast_batch_report>, rows: &[Refusal]) {
    let Some(report) = report else { return };
    let first = rows.iter().position(|&row| row != Refusal::NONE);
    let skipped = rows.iter().filter(|&&row| row != Refusal::NONE).count();
    assert_eq!((report.skipped as usize, report.first_row as usize), (skipped, first.unwrap_or(0)));
    assert!(first.map_or(Refusal::NONE, |row| rows[row]).allows(report.first_status), "{report:?}");
}
