//! Runs of calls that use every export of every object. Tests replay them with a fault in each call.

use std::array::from_fn;
use std::ptr::{null, null_mut};

use super::rig::*;

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) text: &'static str,
    call: fn(&Rig, u64) -> nearcast_status,
    /// Which repeat of the call this is, from 1.
    turn: u64,
}

impl Step {
    /// The call's status, or else that of the first row that it skipped.
    pub(crate) fn run(&self, rig: &Rig) -> nearcast_status {
        rig.publication.take();
        match (self.call)(rig, self.turn) {
            NEARCAST_OK => rig.publication.get().report.first_status,
            refusal => refusal,
        }
    }
}

/// Makes the calls, which must succeed.
pub(crate) fn play(rig: &Rig, steps: &[Step]) {
    for step in steps {
        assert_eq!(step.run(rig), NEARCAST_OK, "{}: {}", step.text, last_error());
    }
}

/// A new rig, after those calls.
pub(crate) fn rig_after(steps: &[Step]) -> Rig {
    let rig = Rig::new(1);
    play(&rig, steps);
    rig
}

/// The description of a rig before each step, and after the last.
pub(crate) fn descriptions(steps: &[Step]) -> Vec<[Description; 10]> {
    let rig = Rig::new(1);
    let mut all = vec![rig.describe()];
    for step in steps {
        play(&rig, &[*step]);
        all.push(rig.describe());
    }
    all
}

/// Each line is a call, with the rig and the turn in scope, and perhaps a number of turns.
macro_rules! steps {
    (|$rig:ident, $turn:ident| $($call:expr $(, $turns:literal times)?;)*) => {{
        let mut steps = Vec::new();
        $(
            #[allow(unused_unsafe, unused_variables)]
            // SAFETY: each pointer is to a temporary or into the rig, with the room stated.
            let call: fn(&Rig, u64) -> _ = |$rig, $turn| unsafe { $call };
            let turns = [$($turns,)? 1][0];
            steps.extend((1..=turns).map(|turn| Step { text: stringify!($call), call, turn }));
        )*
        steps
    }};
}

const ROWS: usize = 60;

fn column<T>(row: impl Fn(u64) -> T) -> [T; ROWS] {
    from_fn(|number| row(number as u64 + 1))
}

fn ids() -> [u64; ROWS] {
    column(|id| id)
}

pub(crate) fn index() -> Vec<Step> {
    steps! { |r, n|
        nearcast_index_add(r.index, 70 + n, n, n, null_mut()), 5 times;
        nearcast_index_add_wide(r.index, 76, 1, null_mut());
        nearcast_index_add_global(r.index, 77, 1, null_mut());
        nearcast_index_set_carrier(r.index, 71 + n, 71, r.out(0)), 2 times;
        nearcast_index_set_carrier(r.index, 74, 3, r.out(0));
        nearcast_index_add_batch(r.index, ids().as_ptr(), column(|id| id % 3 + 1).as_ptr(), ids().as_ptr(), ROWS, r.list(0));
        nearcast_index_move(r.index, n, 20 + n, r.out(0)), 10 times;
        nearcast_index_move_batch(r.index, ids().as_ptr(), ids().as_ptr(), ROWS, r.report());
        nearcast_index_set_carrier_batch(r.index, ids().as_ptr(), column(|id| id / 3).as_ptr(), ROWS, r.list(0));
        nearcast_index_set_value(r.index, 5, 99, r.out(0));
        nearcast_index_get_totals(r.index, r.out(0));
        nearcast_index_contains(r.index, 5, r.out(0));
        nearcast_index_get_value(r.index, 5, r.out(0), r.out(1));
        nearcast_index_get_placement(r.index, 5, r.out(0));
        nearcast_index_get_own_placement(r.index, 5, r.out(0));
        nearcast_index_carrier_of(r.index, 5, r.out(0));
        nearcast_index_root_of(r.index, 5, r.out(0));
        nearcast_index_depth_of(r.index, 5, r.out(0));
        nearcast_index_has_carried(r.index, 5, r.out(0));
        nearcast_index_collect_carried(r.index, 1, r.list(0), ROOM, r.out(0));
        nearcast_index_regions(r.index, r.list(0), ROOM, r.out(0));
        nearcast_index_bucket_entry_count(r.index, NEARCAST_PLACEMENT_REGION, 1, r.out(0));
        nearcast_index_bucket_entry(r.index, NEARCAST_PLACEMENT_REGION, 1, 3, r.out(0));
        nearcast_index_read_bucket(r.index, NEARCAST_PLACEMENT_REGION, 1, r.list(0), ROOM, r.out(0));
        nearcast_index_read_regions(r.index, ids().as_ptr(), ROWS, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_index_remove(r.index, n, r.out(0), null_mut()), 2 times;
        nearcast_index_remove_batch(r.index, ids().as_ptr(), 20, r.out(0), r.list(0));
        nearcast_index_clear(r.index);
    }
}

/// Passes the sender's first message on.
unsafe fn deliver(r: &Rig, apply: impl Fn(*const nearcast_subscribe_message) -> i32) -> i32 {
    // SAFETY: each pointer is into the rig.
    match unsafe { nearcast_sender_read_message(r.sender, 0, r.out(2), r.list(0), ROOM, r.out(0)) }
    {
        NEARCAST_OK => apply(r.out(2)),
        refusal => refusal,
    }
}

pub(crate) fn gateways() -> Vec<Step> {
    fn any_change(id: u64) -> nearcast_change {
        let kinds = [
            NEARCAST_CHANGE_SET_CARRIER,
            NEARCAST_CHANGE_SET_STICKY_MASK,
            NEARCAST_CHANGE_SUBSCRIBE,
        ];
        change(kinds[id as usize % 3], id, id / 4)
    }
    steps! { |r, n|
        nearcast_receiver_set_grid(r.receiver, &r.grid);
        nearcast_sender_update(r.sender, ids().as_ptr(), 5, ids().as_ptr(), 2, ids().as_ptr(), 3, r.out(0));
        deliver(r, |message| nearcast_receiver_apply(r.receiver, message, r.out(0), null_mut()));
        nearcast_publisher_add_gateway(r.publisher, 0, r.receiver);
        nearcast_publisher_subscribe(r.publisher, 1, 70);
        nearcast_publisher_set_entity_mask(r.publisher, 2, NEARCAST_MASK_STICKY, 2);
        nearcast_publisher_publish(r.publisher, r.index, r.handover, column(|id| change(NEARCAST_CHANGE_ADD, id, id % 9 + 1)).as_ptr(), ROWS, r.publication.as_ptr(), r.list(0));
        nearcast_publisher_publish(r.publisher, r.index, r.handover, column(any_change).as_ptr(), ROWS, r.publication.as_ptr(), r.list(0));
        nearcast_sender_update(r.sender, ids()[2..].as_ptr(), 40, ids().as_ptr(), 20, ids().as_ptr(), 20, r.out(0));
        deliver(r, |message| nearcast_receiver_apply(r.receiver, message, r.out(0), null_mut()));
        nearcast_publisher_apply_changes_and_publish(r.publisher, r.index, 0, r.receiver, r.publication.as_ptr());
        nearcast_publisher_add_gateway_and_publish(r.publisher, r.index, 2, r.receiver, r.publication.as_ptr());
        nearcast_publisher_apply_changes(r.publisher, 3, r.receiver);
        nearcast_publisher_move_and_publish(r.publisher, r.index, column(|id| id * 3 - 2).as_ptr(), column(|id| id + 20).as_ptr(), 20, r.publication.as_ptr());
        nearcast_publisher_build_groups(r.publisher, r.index);
        nearcast_handover_begin(r.handover, null_mut());
        nearcast_handover_add(r.handover, 5, null_mut());
        nearcast_handover_collect(r.handover, r.index, 1, null_mut());
        nearcast_transition_capture(r.transition, r.index, 3 - n, r.publisher, null_mut()), 2 times;
        nearcast_transition_resolve(r.transition, r.index, r.publisher, r.handover, r.list(0), ROOM, r.out(0));
        nearcast_transition_read_slots(r.transition, r.list(0), ROOM, r.out(0));
        nearcast_transition_clear(r.transition);
        nearcast_transition_supply_masks(r.transition, null(), 0);
        nearcast_handover_follows(r.handover, 5, r.out(0));
        nearcast_handover_get_totals(r.handover, r.out(0));
        nearcast_handover_end(r.handover);
        nearcast_handover_clear(r.handover);
        nearcast_publisher_get_totals(r.publisher, r.out(0));
        nearcast_publisher_mask_of(r.publisher, 5, r.out(0));
        nearcast_publisher_rebucket(r.publisher, 5, 70, r.out(0));
        nearcast_publisher_wide_mask(r.publisher, &r.grid, 0, 0.0, 0.0, 0.0, 99.0, r.out(0));
        nearcast_publisher_explicit_mask(r.publisher, 2, r.out(0));
        nearcast_publisher_get_entity_mask(r.publisher, 2, NEARCAST_MASK_STICKY, r.out(0));
        nearcast_publisher_groups(r.publisher, r.list(0), ROOM, r.out(0));
        nearcast_publisher_group_regions(r.publisher, r.list(0), ROOM, r.out(0));
        nearcast_publisher_spawns(r.publisher, r.list(0), ROOM, r.out(0));
        nearcast_publisher_forgets(r.publisher, r.list(0), ROOM, r.out(0));
        nearcast_publisher_publish(r.publisher, r.index, r.handover, column(|id| change(NEARCAST_CHANGE_REMOVE, id, 0)).as_ptr(), 30, r.publication.as_ptr(), r.list(0));
        nearcast_publisher_unsubscribe(r.publisher, 1, 70);
        nearcast_publisher_remove_gateway(r.publisher, 2);
        nearcast_publisher_clear(r.publisher);
        nearcast_receiver_get_state(r.receiver, r.out(0));
        nearcast_receiver_contains(r.receiver, 5, r.out(0));
        nearcast_receiver_regions(r.receiver, r.list(0), ROOM, r.out(0));
        nearcast_receiver_added(r.receiver, r.list(0), ROOM, r.out(0));
        nearcast_receiver_removed(r.receiver, r.list(0), ROOM, r.out(0));
        nearcast_receiver_foci_regions(r.receiver, r.list(0), ROOM, r.out(0));
        nearcast_receiver_entities(r.receiver, r.list(0), ROOM, r.out(0));
        nearcast_receiver_reset(r.receiver);
        nearcast_sender_read_message(r.sender, 0, r.out(2), r.list(0), ROOM, r.out(0));
        nearcast_sender_request_heartbeat(r.sender);
        nearcast_sender_handle_rejection(r.sender, 2);
        nearcast_sender_request_snapshot(r.sender);
        nearcast_sender_update(r.sender, ids().as_ptr(), ROWS, null(), 0, null(), 0, r.out(0));
    }
}

pub(crate) fn spawning() -> Vec<Step> {
    steps! { |r, n|
        nearcast_queue_add(r.queue, &spawner(70, 100), 1);
        nearcast_queue_add(r.queue, column(|id| spawner(id, 2)).as_ptr(), ROWS);
        nearcast_queue_configure(r.queue, column(|id| spawner(id, 4)).as_ptr(), 9);
        nearcast_queue_tick(r.queue, 10, NEARCAST_QUEUE_NO_BUDGET, r.list(0), ROOM, r.out(0), null_mut());
        nearcast_queue_despawned(r.queue, ids().as_ptr(), null(), ROWS, r.report());
        nearcast_queue_despawned_objects(r.queue, &70, &n, null(), 1, r.report()), 5 times;
        nearcast_queue_rescale(r.queue, ids().as_ptr(), ROWS, 3, 2);
        nearcast_queue_get_timers(r.queue, 70, r.list(0), ROOM, r.out(0));
        nearcast_queue_refuse(r.queue, &nearcast_respawn { id: 70, count: 90, reserved: 0 }, 1);
        nearcast_queue_get_spawner(r.queue, 70, r.out(1), r.out(2), r.list(0), ROOM, r.out(0));
        nearcast_queue_spawner_count(r.queue, r.out(0));
        nearcast_queue_contains(r.queue, 5, r.out(0));
        nearcast_queue_ids(r.queue, r.list(0), ROOM, r.out(0));
        nearcast_queue_remove(r.queue, ids().as_ptr(), 50);
        nearcast_scheduler_refresh(r.scheduler, ids().as_ptr(), [1; ROWS].as_ptr(), 20 * n as usize), 3 times;
        nearcast_scheduler_tick(r.scheduler, r.list(0), ROOM, r.out(0));
        nearcast_scheduler_resume(r.scheduler, 1, 0, r.list(0), ROOM, r.out(0));
        nearcast_scheduler_active_count(r.scheduler, r.out(0));
        nearcast_scheduler_contains(r.scheduler, 5, r.out(0));
        nearcast_scheduler_unregister(r.scheduler, ids().as_ptr(), 50);
        nearcast_scheduler_clear(r.scheduler);
    }
}

pub(crate) fn owners() -> Vec<Step> {
    const ROADS: usize = 300;
    const OPTIONS: nearcast_resolver_options =
        nearcast_resolver_options { size: 16, threads: 1, y_scale: 0.5, up_axis: 0 };
    steps! { |r, n|
        nearcast_resolver_find(r.resolver, from_fn::<_, ROADS, _>(|row| road(row).0).as_ptr(), 100 * n as usize, from_fn::<_, ROADS, _>(|row| road(row).1).as_ptr(), 100 * n as usize, r.list(0), ROOM, r.out(0)), 3 times;
        nearcast_resolver_configure(r.resolver, &OPTIONS);
    }
}

pub(crate) fn world() -> Vec<Step> {
    const TIERS: [nearcast_tier; 1] = [nearcast_tier { radius: 50.0, period: 2, reserved: 0 }];
    const ENTITIES: usize = 40;
    const OWNED: nearcast_entity_options = nearcast_entity_options {
        size: 48,
        reach: 0,
        scope: 0,
        owner: 2,
        radius: 0.0,
        layers: 1,
        required_layers: 0,
        group: 0,
    };
    steps! { |r, n|
        nearcast_world_add_entity(r.world, n, n as f64 * 9.0, 0.0, 0.0, null()), 40 times;
        nearcast_world_add_observer(r.world, n, null()), 4 times;
        nearcast_world_set_foci(r.world, n, [following(n * 9, 0.0), following(n, 40.0)].as_ptr(), 2), 4 times;
        nearcast_world_set_carrier(r.world, 30 + n, 29 + n / 2), 5 times;
        nearcast_world_set_entity_scope(r.world, 2, 7);
        nearcast_world_set_entity_radius(r.world, 3, 900.0);
        nearcast_world_set_entity_reach(r.world, 4, NEARCAST_REACH_WORLD);
        nearcast_world_set_entity_owner(r.world, 33, 1);
        nearcast_world_set_entity_layers(r.world, 6, 0);
        nearcast_world_set_entity_required_layers(r.world, 7, 2);
        nearcast_world_set_override(r.world, n, 8, n as u32), 3 times;
        nearcast_world_set_observer_layers(r.world, 4, 1);
        nearcast_world_set_observer_budget(r.world, 3, 5);
        nearcast_world_set_tiers(r.world, TIERS.as_ptr(), 1);
        nearcast_world_tick(r.world, null_mut());
        nearcast_world_set_origin(r.world, 1.0, 0.0, 0.0);
        nearcast_world_set_positions_f32(r.world, ids().as_ptr(), 8, column(|id| [(id * id) as f32; 3]).as_ptr().cast(), 12, ENTITIES, r.report());
        nearcast_world_begin_tick(r.world, 3);
        nearcast_world_run_part(r.world, 1);
        nearcast_world_end_tick(r.world, null_mut());
        nearcast_world_read_changes(r.world, r.list(1), ROOM, r.out(1), r.list(0), ROOM, r.out(0));
        nearcast_world_get_entity(r.world, 33, r.out(0), size_of::<nearcast_entity_info>());
        nearcast_world_get_stats(r.world, r.out(0), size_of::<nearcast_world_stats>());
        nearcast_world_held(r.world, 1, r.list(0), ROOM, r.out(0));
        nearcast_world_holders(r.world, 4, r.list(0), ROOM, r.out(0));
        nearcast_world_holders_batch(r.world, ids().as_ptr(), ENTITIES, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_world_due(r.world, 1, r.list(0), ROOM, r.out(0));
        nearcast_world_due_all(r.world, r.list(1), ROOM, r.out(1), r.list(0), ROOM, r.out(0));
        nearcast_world_explain(r.world, 1, 33, r.out(0), size_of::<nearcast_explanation>());
        nearcast_world_explain_text(r.world, 1, 33, r.list(0), ROOM, r.out(0));
        nearcast_world_set_positions_f64(r.world, ids()[9..].as_ptr(), 8, [0.0; 3].as_ptr(), 24, 1, r.report());
        nearcast_world_set_carrier(r.world, 32, 0);
        nearcast_world_remove_entity(r.world, 28 + n), 3 times;
        nearcast_world_add_entities_f32(r.world, ids()[ENTITIES..].as_ptr(), 8, column(|id| [id as f32; 3]).as_ptr().cast(), 12, &OWNED, 0, 15);
        nearcast_world_add_entities_f64(r.world, ids()[ENTITIES + 15..].as_ptr(), 8, column(|id| [id as f64; 3]).as_ptr().cast(), 24, null(), 0, 4);
        nearcast_world_remove_entities(r.world, ids()[32..].as_ptr(), 12);
        nearcast_world_set_observer_scope(r.world, 2, 7);
        nearcast_world_resync(r.world, 1);
        nearcast_world_remove_observer(r.world, 4);
        nearcast_world_tick(r.world, null_mut()), 2 times;
    }
}

/// Adds `ROWS` entities, 9 apart along x.
unsafe fn fill_the_world(r: &Rig) -> nearcast_status {
    let (ids, positions) = (ids(), column(|id| [id as f64 * 9.0, 0.0, 0.0]));
    let (ids, positions) = (ids.as_ptr(), positions.as_ptr().cast());
    // SAFETY: both arrays have `ROWS` rows.
    unsafe { nearcast_world_add_entities_f64(r.world, ids, 8, positions, 24, null(), 0, ROWS) }
}

pub(crate) fn views() -> Vec<Step> {
    fn any_view(id: u64) -> nearcast_view {
        let (layers, has_own_scope) = ((id % 3) as u32, (id % 2) as u32);
        nearcast_view { layers, has_own_scope, scale: 1.5, limit: 25.0, ..view(id, 20.0) }
    }
    fn any_override(id: u64) -> nearcast_override {
        nearcast_override { observer: id % 3 + 1, entity: id, rule: (id % 4) as u32, reserved: 0 }
    }
    fn searches() -> [nearcast_search; ROWS] {
        column(|id| search(id as f64 * 9.0, 30.0, (id % 3) as u32))
    }
    steps! { |r, n|
        fill_the_world(r);
        nearcast_world_add_observer(r.world, n, null()), 6 times;
        nearcast_world_set_views(r.world, n, column(any_view).as_ptr(), 20 * n as usize), 2 times;
        nearcast_world_set_views(r.world, 3, &view(40, 0.0), 1);
        nearcast_world_share(r.world, n + 2, n), 4 times;
        nearcast_world_share(r.world, 6, n), 3 times;
        nearcast_world_set_entity_group(r.world, n * 5, n), 4 times;
        nearcast_world_set_observer_groups(r.world, n, ids()[1..].as_ptr(), 9 * n as usize), 3 times;
        nearcast_world_set_observer_cap(r.world, n + 1, 12, 1), 2 times;
        nearcast_world_set_entity_scope(r.world, 3, 7);
        nearcast_world_set_carriers(r.world, ids()[40..].as_ptr(), column(|id| 40 + id / 2).as_ptr(), 15);
        nearcast_world_set_overrides(r.world, column(any_override).as_ptr(), 30);
        nearcast_world_find_entities(r.world, searches().as_ptr(), 30, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_world_find_observers(r.world, searches().as_ptr(), ROWS, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_world_tick(r.world, null_mut());
        nearcast_world_get_observer(r.world, 6, r.out(0), size_of::<nearcast_observer_info>());
        nearcast_world_find_entities(r.world, searches().as_ptr(), ROWS, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_world_find_observers(r.world, searches().as_ptr(), ROWS, r.list(1), r.list(0), ROOM, r.out(0));
        nearcast_world_explain(r.world, 6, 45, r.out(0), size_of::<nearcast_explanation>());
        nearcast_world_unshare(r.world, 6, 2);
        nearcast_world_set_observer_groups(r.world, 2, null(), 0);
        nearcast_world_set_carriers(r.world, ids()[40..].as_ptr(), [0; ROWS].as_ptr(), 9);
        nearcast_world_remove_entity(r.world, 12);
        nearcast_world_remove_observer(r.world, 3);
        nearcast_world_tick(r.world, null_mut());
        nearcast_world_read_reasons(r.world, r.list(0), ROOM, r.out(0));
    }
}

pub(crate) fn updates() -> Vec<Step> {
    const TIERS: [nearcast_tier; 1] = [nearcast_tier { radius: 50.0, period: 2, reserved: 0 }];
    const OPTIONS: nearcast_update_options = nearcast_update_options {
        size: 144,
        moved_fields: 1,
        owner_fields: 4,
        header_bytes: 2,
        field_bytes: [3; 32],
    };
    steps! { |r, n|
        fill_the_world(r);
        nearcast_world_add_observer(r.world, n, null()), 3 times;
        nearcast_world_set_foci(r.world, n, &following(n * 15, 0.0), 1), 3 times;
        nearcast_world_tick(r.world, null_mut());
        nearcast_world_enable_updates(r.world, &OPTIONS);
        nearcast_world_add_observer(r.world, n + 3, null()), 3 times;
        nearcast_world_set_foci(r.world, 4, &following(20, 0.0), 1);
        nearcast_world_add_entity(r.world, 60 + n, 150.0, 0.0, 0.0, null()), 6 times;
        nearcast_world_set_observer_link(r.world, n, [0, 60, 900, 60][n as usize - 1], n as u32 - 1), 4 times;
        nearcast_world_set_entity_weight(r.world, 30, 200);
        nearcast_world_set_entity_owner(r.world, 33, 2);
        nearcast_world_touch(r.world, ids().as_ptr(), 8, column(|id| id as u32 % 8).as_ptr(), 4, ROWS, r.report());
        nearcast_world_tick(r.world, null_mut());
        nearcast_world_read_updates(r.world, r.list(1), ROOM, r.out(1), r.list(0), ROOM, r.out(0));
        nearcast_world_acknowledge(r.world, [ack(2, 2, false), ack(3, 2, true)].as_ptr(), 2, r.report());
        nearcast_world_set_tiers(r.world, TIERS.as_ptr(), 1);
        nearcast_world_set_positions_f32(r.world, ids().as_ptr(), 8, column(|id| [id as f32 * 8.0; 3]).as_ptr().cast(), 12, ROWS, r.report());
        nearcast_world_begin_tick(r.world, 2);
        nearcast_world_end_tick(r.world, null_mut());
        nearcast_world_explain_update(r.world, 2, 30, r.out(0), size_of::<nearcast_update_explanation>());
        nearcast_world_explain_update_text(r.world, 2, 30, r.list(0), ROOM, r.out(0));
        nearcast_world_get_link_stats(r.world, 2, r.out(0), size_of::<nearcast_link_stats>());
        nearcast_world_set_observer_link(r.world, 1, 100, 1);
        nearcast_world_remove_entity(r.world, 31);
        nearcast_world_resync(r.world, 3);
        nearcast_world_remove_observer(r.world, 4);
        nearcast_world_tick(r.world, null_mut()), 3 times;
    }
}

/// Calls that check for room first, and then allocate as any Rust code does.
pub(crate) fn with_headroom() -> Vec<Step> {
    const BYTES: usize = 64 * ROOM;
    steps! { |r, n|
        nearcast_world_add_entity(r.world, 1, 0.0, 0.0, 0.0, null());
        nearcast_world_picture(r.world, null(), r.list(0), BYTES, r.out(0));
        nearcast_index_add(r.index, 1, 0, 0, null_mut());
        nearcast_publisher_picture(r.publisher, r.index, &r.grid, null(), r.list(0), BYTES, r.out(0));
    }
}
