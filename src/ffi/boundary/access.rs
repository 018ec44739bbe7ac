//! The bodies of the exports that only read one object.

use super::{Table, buffer, call, out};
use crate::ffi::library::nearcast_status;

impl<T> Table<T> {
    /// Answers a question about an object.
    ///
    /// # Safety
    ///
    /// `answer` must follow the pointer rules.
    #[inline(always)]
    pub(crate) unsafe fn ask<A>(
        &self,
        argument: &'static str,
        bits: u64,
        (answer_argument, answer): (&'static str, *mut A),
        question: impl FnOnce(&T) -> A,
    ) -> nearcast_status {
        call(|| {
            // SAFETY: passed on from our caller.
            let answer = unsafe { out(answer_argument, answer) }?;
            answer.set(question(&*self.lock(argument, bits)?));
            Ok(())
        })
    }

    /// Copies one of an object's lists into the caller's buffer.
    ///
    /// # Safety
    ///
    /// `items` and `count` must follow the pointer rules.
    #[inline(always)]
    pub(crate) unsafe fn copy_list<Item: Copy>(
        &self,
        argument: &'static str,
        bits: u64,
        (items_argument, items, capacity): (&'static str, *mut Item, usize),
        count: *mut usize,
        list: impl FnOnce(&T) -> &[Item],
    ) -> nearcast_status {
        call(|| {
            // SAFETY: passed on from our caller.
            let (items, count) =
                unsafe { (buffer(items_argument, items, capacity)?, out("count", count)?) };
            items.fill(list(&*self.lock(argument, bits)?).iter().copied(), count)
        })
    }
}
