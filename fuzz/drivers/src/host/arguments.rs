//! How each kind of argument is passed, and how a careless caller gets it wrong.

use std::fmt::Debug;
use std::{ptr, slice};

use nearcast::ffi::library::*;
use nearcast::ffi::{
    handover, index, publisher, queue, receiver, resolver, scheduler, sender, transition, world,
};

use super::{Refusal, traced};

/// Get one of the coming arguments wrong.
#[derive(Clone, Copy)]
pub(super) struct Mistake {
    /// How many to pass correctly first.
    pub(super) after: usize,
    /// Chooses between the ways to get it wrong.
    pub(super) way: usize,
}

/// A call whose arguments are being passed.
pub(crate) struct Call {
    pub(super) mistake: Option<Mistake>,
    /// The latest handle that was destroyed.
    pub(super) stale: u64,
    /// Live objects of two types.
    pub(super) strangers: [u64; 2],
    /// What the mistake earns, once it is made.
    pub(super) earned: Refusal,
    /// Each output, and what was in it.
    outputs: Vec<(*const u8, Vec<u8>)>,
}

impl Call {
    pub(super) fn new(mistake: Option<Mistake>, stale: u64, strangers: [u64; 2]) -> Self {
        Self { mistake, stale, strangers, earned: Refusal::NONE, outputs: Vec::new() }
    }

    /// `right`, or if this is the argument to get wrong, one of the `wrong` values.
    #[inline(never)]
    fn choose<T: Copy>(&mut self, right: T, wrong: &[(T, nearcast_status)]) -> T {
        let Some(mistake) = self.mistake.as_mut().filter(|_| !wrong.is_empty()) else {
            return right;
        };
        if mistake.after > 0 {
            mistake.after -= 1;
            return right;
        }
        let (value, status) = wrong[mistake.way % wrong.len()];
        (self.mistake, self.earned) = (None, Refusal::of(status));
        value
    }

    fn pointer<T>(&mut self, right: *const T, is_required: bool) -> *const T {
        self.address(right.cast(), align_of::<T>(), is_required).cast()
    }

    #[inline(never)]
    fn address(&mut self, right: *const u8, alignment: usize, is_required: bool) -> *const u8 {
        let wrong =
            [(ptr::null(), NEARCAST_ERROR_NULL), (right.wrapping_add(1), NEARCAST_ERROR_INVALID)];
        self.choose(right, &wrong[usize::from(!is_required)..alignment.min(2)])
    }

    #[inline(never)]
    fn watch(&mut self, first: *const u8, bytes: &[u8]) {
        self.outputs.push((first, bytes.to_vec()));
    }

    fn output<T>(&mut self, items: &mut [T], is_required: bool) -> *mut T {
        let (size, first) = (size_of_val(items), items.as_mut_ptr());
        // SAFETY: the library's structs have no padding, so all their bytes are initialised.
        let bytes = unsafe { slice::from_raw_parts(first.cast::<u8>(), size) };
        self.watch(first.cast(), bytes);
        self.pointer(first, is_required).cast_mut()
    }

    #[inline(never)]
    fn handle(&mut self, right: u64, may_be_zero: bool) -> u64 {
        let [first, second] = self.strangers;
        let stranger = if first >> 56 == right >> 56 { second } else { first };
        // Other bits of a live handle could name an object that is alive too.
        let (other_type, other_life) = (right ^ 0x80 << 56, right ^ 1 << 55);
        let wrong = [0, self.stale, self.stale, other_type, other_life, 7, u64::MAX, stranger];
        let wrong = wrong.map(|bits| (bits, NEARCAST_ERROR_HANDLE));
        // A zero handle does not say which type it is, so a stranger might be of that type.
        self.choose(right, &wrong[usize::from(may_be_zero)..wrong.len() - usize::from(right == 0)])
    }

    /// # Safety
    ///
    /// The outputs must still be alive.
    pub(super) unsafe fn wrote_nothing(&self) -> bool {
        // SAFETY: passed on from our caller.
        self.outputs.iter().all(|(at, old)| unsafe { slice::from_raw_parts(*at, old.len()) } == old)
    }
}

pub(crate) trait Argument {
    type Raw;

    fn pass(self, call: &mut Call) -> Self::Raw;
}

macro_rules! argument {
    ($([$($generics:tt)*] $type:ty => $raw:ty, |$value:ident, $call:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> Argument for $type {
            type Raw = $raw;

            fn pass(self, $call: &mut Call) -> $raw {
                let $value = self;
                $body
            }
        }
    )*};
}

macro_rules! as_they_are {
    ($($type:ty),*) => { argument! { $([] $type => $type, |value, _| traced(value);)* } };
}

macro_rules! handles {
    ($($type:path),*) => { argument! { $(
        [] $type => $type, |handle, call| Self { bits: call.handle(handle.bits, false) };
        [] OrZero<$type> => $type, |handle, call| {
            let mut handle = handle.0;
            handle.bits = call.handle(handle.bits, true);
            handle
        };
    )* } };
}

as_they_are!(u32, i32, u64, i64, usize, f32, f64);

handles!(
    handover::nearcast_handover,
    index::nearcast_index,
    publisher::nearcast_publisher,
    queue::nearcast_queue,
    receiver::nearcast_receiver,
    resolver::nearcast_resolver,
    scheduler::nearcast_scheduler,
    sender::nearcast_sender,
    transition::nearcast_transition,
    world::nearcast_world
);

/// A handle where zero means "none".
pub(crate) struct OrZero<T>(pub(crate) T);

/// An output whose type is inferred from the function, as a bare reference's cannot be.
pub(crate) struct Answer<'a, T>(pub(crate) &'a mut T);

/// The length of a batch.
pub(crate) struct Rows(pub(crate) usize);

/// The `sizeof` of a struct that can grow.
pub(crate) struct Size(pub(crate) usize);

/// A struct that starts with its size.
pub(crate) struct Options<'a, T>(pub(crate) Option<&'a mut T>);

/// The first of some values that need not be aligned.
pub(crate) struct Unaligned<T>(pub(crate) *const T);

fn odd_sizes(right: usize) -> [(usize, nearcast_status); 7] {
    [0, 3, 4, right - 1, right + 1, right + 8, u32::MAX as usize]
        .map(|size| (size, NEARCAST_ERROR_INVALID))
}

// An empty array is passed as null, and `None` too.
argument! {
    [T: Debug] &T => *const T, |value, call| call.pointer(traced(value), true);
    [T: Debug] &[T] => *const T, |items, call| match traced(items) {
        [] => ptr::null(),
        _ => call.pointer(items.as_ptr(), true),
    };
    [T: Debug] Option<&[T]> => *const T, |items, call| match traced(items) {
        None | Some([]) => ptr::null(),
        Some(items) => call.pointer(items.as_ptr(), false),
    };
    [T] &mut T => *mut T, |value, call| call.output(slice::from_mut(value), true);
    [T] Answer<'_, T> => *mut T, |answer, call| answer.0.pass(call);
    [T] Option<&mut T> => *mut T, |value, call| {
        value.map_or(ptr::null_mut(), |value| call.output(slice::from_mut(value), false))
    };
    [T] &mut [T] => *mut T, |items, call| match items {
        [] => ptr::null_mut(),
        _ => call.output(items, true),
    };
    [T] Option<&mut [T]> => *mut T, |items, call| match items {
        None | Some([]) => ptr::null_mut(),
        Some(items) => call.output(items, false),
    };
    [] Rows => usize, |rows, call| {
        let wrong = [NEARCAST_MAX_BATCH_ROWS as usize + 1, usize::MAX / 8 + 2, usize::MAX];
        let wrong = wrong.map(|count| (count, NEARCAST_ERROR_LIMIT));
        call.choose(rows.0, if rows.0 == 0 { &[] } else { &wrong })
    };
    [] Size => usize, |size, call| call.choose(size.0, &odd_sizes(size.0));
    [T] Unaligned<T> => *const T, |first, call| {
        let wrong = [(ptr::null(), NEARCAST_ERROR_NULL)];
        call.choose(first.0, if first.0.is_null() { &[] } else { &wrong })
    };
    [T: Debug] Options<'_, T> => *const T, |options, call| options.0.map_or(ptr::null(), |options| {
        let size = call.choose(size_of::<T>(), &odd_sizes(size_of::<T>()));
        let options = ptr::from_mut(traced(options));
        // SAFETY: the struct starts with a `u32`.
        unsafe { options.cast::<u32>().write(size as u32) };
        call.pointer(options, false)
    });
}
