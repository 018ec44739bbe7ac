//! The C ABI, called from several threads at once.

#![allow(unsafe_code, reason = "the exports take pointers")]

use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use nearcast::ffi::handover::*;
use nearcast::ffi::index::*;
use nearcast::ffi::index_read::*;
use nearcast::ffi::library::*;
use nearcast::ffi::publisher::*;
use nearcast::ffi::publisher_batch::*;
use nearcast::ffi::transition::*;

fn create<Handle: Default>(export: unsafe extern "C" fn(*mut Handle) -> nearcast_status) -> Handle {
    let mut handle = Handle::default();
    // SAFETY: the pointer is to a local.
    assert_eq!(unsafe { export(&mut handle) }, NEARCAST_OK);
    handle
}

#[test]
fn calls_that_share_several_objects_neither_deadlock_nor_lose_changes() {
    let (index, publisher) = (create(nearcast_index_create), create(nearcast_publisher_create));
    let (transition, handover) =
        (create(nearcast_transition_create), create(nearcast_handover_create));
    let play = |ids: std::ops::Range<u64>| {
        for id in ids {
            let change = nearcast_change { kind: NEARCAST_CHANGE_ADD, id, ..Default::default() };
            // SAFETY: each pointer is to a local, or null where that is allowed.
            let statuses = unsafe {
                [
                    nearcast_publisher_publish(
                        publisher,
                        index,
                        handover,
                        &change,
                        1,
                        null_mut(),
                        null_mut(),
                    ),
                    nearcast_transition_capture(transition, index, id, publisher, null_mut()),
                    nearcast_handover_collect(handover, index, id, null_mut()),
                    nearcast_publisher_move_and_publish(
                        publisher,
                        index,
                        &id,
                        &(id % 7),
                        1,
                        null_mut(),
                    ),
                    nearcast_transition_resolve(
                        transition,
                        index,
                        publisher,
                        handover,
                        null_mut(),
                        0,
                        null_mut(),
                    ),
                    nearcast_publisher_build_groups(publisher, index),
                ]
            };
            assert_eq!(statuses, [NEARCAST_OK; 6]);
        }
    };
    thread::scope(|scope| {
        (0..4).for_each(|n| drop(scope.spawn(move || play(n * 2000 + 1..n * 2000 + 2001))))
    });

    let mut totals = nearcast_index_totals::default();
    // SAFETY: the pointer is to a local.
    assert_eq!(unsafe { nearcast_index_get_totals(index, &mut totals) }, NEARCAST_OK);
    assert_eq!((totals.items, totals.regions), (8000, 7));
}

#[test]
fn destroying_an_object_in_use_only_turns_later_calls_into_errors() {
    for _ in 0..50 {
        let (index, calls) = (create(nearcast_index_create), AtomicUsize::new(0));
        let add_until_refused = || {
            let add = || {
                let id = calls.fetch_add(1, Relaxed) as u64 % 100 + 1;
                // SAFETY: `old_value` may be null.
                unsafe { nearcast_index_add(index, id, id, 0, null_mut()) }
            };
            let refusal = std::iter::repeat_with(add).find(|&status| status != NEARCAST_OK);
            assert_eq!(refusal, Some(NEARCAST_ERROR_HANDLE));
        };
        thread::scope(|scope| {
            (0..2).for_each(|_| drop(scope.spawn(add_until_refused)));
            while calls.load(Relaxed) < 100 {
                thread::yield_now();
            }
            assert_eq!(nearcast_index_destroy(index), NEARCAST_OK);
        });
    }
}

#[test]
fn each_thread_has_its_own_message() {
    // SAFETY: a null buffer asks for the length alone.
    let message_length = || unsafe { nearcast_last_error(null_mut(), 0) };
    assert_eq!(nearcast_index_clear(nearcast_index::default()), NEARCAST_ERROR_HANDLE);
    assert!(message_length() > 0);
    assert_eq!(thread::spawn(message_length).join().unwrap(), 0);
}
