//! Both sides of each limit that no other test reaches.

use std::ptr::{null, null_mut};

use crate::rig::*;

/// The call succeeds with the first value, and is refused with the second.
macro_rules! check_edge {
    ($last:expr, $past:expr, $status:expr, |$value:ident| $call:expr) => {{
        #[allow(unused_unsafe)]
        // SAFETY: each pointer is to a local or into a rig, with the room that the call is told of.
        let call = |$value| unsafe { $call };
        assert_eq!([call($past), call($last)], [$status, NEARCAST_OK], "{}", stringify!($call));
    }};
}

fn create_world(options: nearcast_world_options) -> nearcast_status {
    let mut world = nearcast_world::default();
    // SAFETY: the pointers are to locals.
    let status = unsafe { nearcast_world_create(&options, &mut world) };
    nearcast_world_destroy(world);
    status
}

#[test]
fn a_worlds_counts_stop_at_their_limits() {
    const INVALID: nearcast_status = NEARCAST_ERROR_INVALID;
    let (r, usual) = (Rig::new(1), world_options(1));
    ok!(nearcast_world_add_observer(r.world, 1, null()));
    let foci = [following(1, 0.0); 17];
    let tier = |number, period| nearcast_tier { radius: f64::from(number), period, reserved: 0 };
    let tiers: Vec<_> = (1..=9).map(|number| tier(number, 1)).collect();

    check_edge!(16, 17, INVALID, |count| nearcast_world_set_foci(r.world, 1, foci.as_ptr(), count));
    check_edge!(8, 9, INVALID, |count| nearcast_world_set_tiers(r.world, tiers.as_ptr(), count));
    check_edge!(65_535, 65_536, INVALID, |period| nearcast_world_set_tiers(
        r.world,
        &tier(1, period),
        1
    ));
    check_edge!(1024, 1025, INVALID, |parts| nearcast_world_begin_tick(r.world, parts));
    check_edge!(65_535, 65_536, INVALID, |linger| create_world(nearcast_world_options {
        linger,
        ..usual
    }));
    check_edge!(256, 257, NEARCAST_ERROR_LIMIT, |threads| create_world(world_options(threads)));
}

#[test]
fn an_observers_views_groups_and_sources_stop_at_their_limits() {
    const MOST: usize = 65_536;
    const LIMIT: nearcast_status = NEARCAST_ERROR_LIMIT;
    let (r, receiver) = (Rig::new(1), u64::MAX);
    let (views, ids) = (vec![view(1, 0.0); MOST + 1], Vec::from_iter(1..=MOST as u64 + 1));
    for &id in ids.iter().chain(&[receiver]) {
        ok!(nearcast_world_add_observer(r.world, id, null()));
    }
    check_edge!(MOST, MOST + 1, NEARCAST_ERROR_INVALID, |count| {
        nearcast_world_set_views(r.world, receiver, views.as_ptr(), count)
    });
    check_edge!(MOST, MOST + 1, LIMIT, |count| {
        nearcast_world_set_observer_groups(r.world, receiver, ids.as_ptr(), count)
    });
    ids[..MOST].iter().for_each(|&source| ok!(nearcast_world_share(r.world, receiver, source)));
    // A source that it has already is no new one.
    check_edge!(ids[0], ids[MOST], LIMIT, |source| nearcast_world_share(r.world, receiver, source));

    let mut info = nearcast_observer_info::default();
    ok!(nearcast_world_get_observer(r.world, receiver, &mut info, size_of_val(&info)));
    assert_eq!([info.view_count, info.group_count, info.source_count], [MOST as u32; 3]);
}

#[test]
fn a_views_scale_stops_at_its_limits() {
    let (r, step) = (Rig::new(1), 1.0 / 256.0);
    ok!(nearcast_world_add_observer(r.world, 1, null()));
    for (last, past) in [(step, step / 2.0), (256.0, 256.0 + step)] {
        check_edge!(last, past, NEARCAST_ERROR_INVALID, |scale| {
            nearcast_world_set_views(r.world, 1, &nearcast_view { scale, ..view(1, 0.0) }, 1)
        });
    }
}

#[test]
fn the_numbers_of_updates_stop_at_their_limits() {
    const INVALID: nearcast_status = NEARCAST_ERROR_INVALID;
    let (r, other, usual) = (Rig::new(1), Rig::new(1), defaults(nearcast_update_options_init));
    check_edge!(65_535, 65_536, INVALID, |header_bytes| {
        nearcast_world_enable_updates(r.world, &nearcast_update_options { header_bytes, ..usual })
    });
    check_edge!([65_535; 32], [65_536; 32], INVALID, |field_bytes| {
        let options = nearcast_update_options { field_bytes, ..usual };
        nearcast_world_enable_updates(other.world, &options)
    });

    ok!(nearcast_world_add_entity(r.world, 1, 0.0, 0.0, 0.0, null()));
    ok!(nearcast_world_add_observer(r.world, 1, null()));
    for (last, past) in [(1, 0), (255, 256)] {
        check_edge!(last, past, INVALID, |weight| {
            nearcast_world_set_entity_weight(r.world, 1, weight)
        });
    }
    check_edge!(1024, 1025, INVALID, |ticks| {
        nearcast_world_set_observer_link(r.world, 1, 1, ticks)
    });
}

#[test]
fn a_world_reaches_just_under_2_to_the_30_steps() {
    let (r, step) = (Rig::new(1), 1.0 / 64.0);
    let end = f64::from(1 << 30) * step;
    for (id, sign) in [(1, 1.0), (2, -1.0)] {
        check_edge!(sign * (end - step), sign * end, NEARCAST_ERROR_INVALID, |x| {
            nearcast_world_add_entity(r.world, id, x, 0.0, 0.0, null())
        });
    }
    check_edge!(end - step, end, NEARCAST_ERROR_INVALID, |radius| {
        nearcast_world_set_entity_radius(r.world, 1, radius)
    });
}

#[test]
fn a_gateway_past_the_last_is_ignored() {
    let (r, mut mask) = (Rig::new(1), 0);
    for gateway in [63, 64, -1] {
        ok!(nearcast_publisher_subscribe(r.publisher, gateway, 7));
    }
    ok!(nearcast_publisher_mask_of(r.publisher, 7, &mut mask));
    assert_eq!(mask, 1 << 63);
}

#[test]
fn a_queues_numbers_stop_at_their_limits() {
    let (r, end) = (Rig::new(1), NEARCAST_QUEUE_TIME_LIMIT);
    let tick = |now| {
        // SAFETY: the buffer is empty, and the count is in the rig.
        unsafe { nearcast_queue_tick(r.queue, now, 0, null_mut(), 0, r.out(0), null_mut()) }
    };
    check_edge!(65_535, 65_536, NEARCAST_ERROR_LIMIT, |cap| nearcast_queue_add(
        r.queue,
        &spawner(1, cap),
        1
    ));
    check_edge!(end - 1, end, NEARCAST_ERROR_INVALID, |now| tick(now));
    // A clock that is set back and runs on counts twice.
    assert_eq!([tick(0), tick(1)], [NEARCAST_OK, NEARCAST_ERROR_LIMIT]);
}
