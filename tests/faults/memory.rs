//! Every allocation of every call fails in its turn.

use std::ptr::{null, null_mut};

use crate::allocations::{self, bytes_held, with_spare_memory};
use crate::rig::*;
use crate::script::{self, Step, descriptions, play, rig_after};

fn check_every_allocation(steps: &[Step]) {
    let (expected, mut refusals) = (descriptions(steps), 0);
    for (number, step) in steps.iter().enumerate() {
        for first in 0.. {
            // Failing one finds an error that is dropped, and failing all a fallback that aborts.
            let reached = [first + 1, usize::MAX].map(|end| {
                let before = bytes_held();
                let rig = rig_after(&steps[..number]);
                let (status, reached) = allocations::refusing(first..end, || step.run(&rig));
                if status != NEARCAST_OK {
                    assert_eq!(status, NEARCAST_ERROR_OUT_OF_MEMORY, "{}", step.text);
                    check_recovery(&rig, &steps[number..], &expected[number..]);
                    refusals += 1;
                } else if reached && step.text.contains("run_part") {
                    // A part keeps its failure for the end of the tick.
                    assert_eq!(steps[number + 1].run(&rig), NEARCAST_ERROR_OUT_OF_MEMORY);
                } else if reached {
                    check_rest(&rig, &steps[number + 1..], &expected[number + 1..]);
                }
                drop(rig);
                assert_eq!(bytes_held(), before, "{} leaks", step.text);
                reached
            });
            if !reached[0] {
                break;
            }
        }
    }
    assert!(refusals > 10);
}

/// The first of `steps` has just run out of memory.
fn check_recovery(rig: &Rig, steps: &[Step], expected: &[[Description; 10]]) {
    if rig.publication.get().report.skipped > 0 {
        // The other rows took effect, so the run has left the script. It must still go through.
        play(rig, steps);
    } else if steps[0].text.starts_with("nearcast_world_") && steps[0].text.contains("_tick(") {
        let status = nearcast_world_remove_entity(rig.world, 1);
        assert_eq!(status, NEARCAST_ERROR_OUT_OF_MEMORY, "a world outlived a failed tick");
    } else {
        check_rest(rig, steps, expected);
    }
}

/// The rig is as if nothing had failed, now and at the end of the script.
fn check_rest(rig: &Rig, steps: &[Step], expected: &[[Description; 10]]) {
    let next = steps.first().map_or("the end", |step| step.text);
    let check = |expected: &[Description; 10]| {
        for ((found, expected), object) in rig.describe().iter().zip(expected).zip(OBJECTS) {
            let difference = found.iter().zip(expected).position(|(found, wanted)| found != wanted);
            assert_eq!(difference, None, "the {object} was changed by a failure at {next}");
        }
    };
    check(&expected[0]);
    // The last step of some scripts clears what the others did.
    if let Some((_, most)) = steps.split_last() {
        play(rig, most);
        check(&expected[most.len()]);
    }
}

#[test]
fn publishing_is_unchanged_by_any_failed_allocation() {
    check_every_allocation(&script::gateways());
}

#[test]
fn spawning_is_unchanged_by_any_failed_allocation() {
    check_every_allocation(&script::spawning());
}

#[test]
fn a_resolver_is_unchanged_by_any_failed_allocation() {
    check_every_allocation(&script::owners());
}

#[test]
fn a_world_is_unchanged_by_any_failed_allocation_outside_a_tick() {
    check_every_allocation(&script::world());
}

#[test]
fn views_and_searches_are_unchanged_by_any_failed_allocation_outside_a_tick() {
    check_every_allocation(&script::views());
}

#[test]
fn updates_are_unchanged_by_any_failed_allocation_outside_a_tick() {
    check_every_allocation(&script::updates());
}

/// Raises the cap from nothing until the call succeeds.
fn refusals_until_it_fits(mut call: impl FnMut() -> nearcast_status) -> usize {
    let caps = std::iter::successors(Some(0), |bytes| Some(bytes + 8 + bytes / 16));
    let statuses = caps.map(|spare_bytes| with_spare_memory(spare_bytes, &mut call));
    let refusals = statuses.take_while(|&status| status != NEARCAST_OK);
    refusals.inspect(|&status| assert_eq!(status, NEARCAST_ERROR_OUT_OF_MEMORY)).count()
}

#[test]
fn creating_drawing_and_starting_threads_are_refused_under_any_cap() {
    let (r, steps) = (Rig::new(1), script::with_headroom());
    for step in steps {
        // The other steps only give them something to draw, for which a new object may have room.
        let refusals = refusals_until_it_fits(|| step.run(&r));
        assert!(refusals > 0 || !step.text.contains("_picture("), "{}", step.text);
    }

    macro_rules! check_creation {
        ($($create:ident($($argument:expr),*) $destroy:ident;)*) => {$(
            let mut handle = Default::default();
            // SAFETY: each pointer is to a local.
            assert!(refusals_until_it_fits(|| unsafe { $create($($argument,)* &mut handle) }) > 0);
            assert_eq!($destroy(handle), NEARCAST_OK);
        )*};
    }
    check_creation! {
        nearcast_index_create() nearcast_index_destroy;
        nearcast_publisher_create() nearcast_publisher_destroy;
        nearcast_receiver_create() nearcast_receiver_destroy;
        nearcast_sender_create(&r.grid, 0) nearcast_sender_destroy;
        nearcast_handover_create() nearcast_handover_destroy;
        nearcast_transition_create() nearcast_transition_destroy;
        nearcast_scheduler_create() nearcast_scheduler_destroy;
        nearcast_queue_create(1, 0) nearcast_queue_destroy;
        nearcast_resolver_create(&resolver_options(NEARCAST_MAX_THREADS)) nearcast_resolver_destroy;
        nearcast_world_create(&world_options(NEARCAST_MAX_THREADS)) nearcast_world_destroy;
    }
    // SAFETY: the pointer is to a temporary.
    let configure = || unsafe { nearcast_resolver_configure(r.resolver, &resolver_options(9)) };
    assert!(refusals_until_it_fits(configure) > 0);
}

#[test]
fn an_oversized_request_is_refused_at_once() {
    const ROWS: usize = 200_000;
    let r = Rig::new(1);
    let ids: Vec<u64> = (1..=ROWS as u64).collect();
    let changes: Vec<_> = ids.iter().map(|&id| change(NEARCAST_CHANGE_ADD, id, id)).collect();
    let spawners: Vec<_> = ids.iter().map(|&id| spawner(id, 1)).collect();
    let (roads, lamps): (Vec<_>, Vec<_>) = (0..ROWS).map(road).unzip();
    let (has_work, mut results) = (vec![1; ROWS], vec![nearcast_owner_result::default(); ROWS]);
    let (ids, results, expected) = (ids.as_ptr(), results.as_mut_ptr(), r.describe());
    let message = nearcast_subscribe_message {
        seq: 1,
        base_seq: 0,
        flags: NEARCAST_SUBSCRIBE_FULL,
        set_count: 0,
        set_hash: 0,
        grid: r.grid,
        add: ids,
        add_count: ROWS,
        remove: null(),
        remove_count: 0,
        foci_regions: null(),
        foci_region_count: 0,
        entities: null(),
        entity_count: 0,
    };

    macro_rules! check_refused {
        ($($call:expr;)*) => {$(
            let mut status = NEARCAST_OK;
            // SAFETY: the arrays have `ROWS` rows.
            let mut call = || status = unsafe { $call };
            let allocated = with_spare_memory(1 << 20, || allocations::on_this_thread(&mut call));
            assert_eq!(status, NEARCAST_ERROR_OUT_OF_MEMORY, "{}", stringify!($call));
            assert!(allocated < 8, "{} worked on until memory ran out", stringify!($call));
        )*};
    }
    check_refused! {
        nearcast_index_add_batch(r.index, ids, ids, ids, ROWS, null_mut());
        nearcast_publisher_publish(r.publisher, r.index, r.handover, changes.as_ptr(), ROWS, null_mut(), null_mut());
        nearcast_receiver_apply(r.receiver, &message, r.out(0), null_mut());
        nearcast_queue_add(r.queue, spawners.as_ptr(), ROWS);
        nearcast_scheduler_refresh(r.scheduler, ids, has_work.as_ptr(), ROWS);
        nearcast_resolver_find(r.resolver, roads.as_ptr(), ROWS, lamps.as_ptr(), ROWS, results, ROWS, null_mut());
    }
    // A sender's list may have repeats, so it finds out only as it goes.
    // SAFETY: the array has `ROWS` rows.
    let update =
        || unsafe { nearcast_sender_update(r.sender, ids, ROWS, null(), 0, null(), 0, r.out(0)) };
    assert_eq!(with_spare_memory(1 << 20, update), NEARCAST_ERROR_OUT_OF_MEMORY);
    assert!(r.describe() == expected);
}

#[test]
fn an_index_is_unchanged_by_any_failed_allocation() {
    check_every_allocation(&script::index());
}
