//! Servers that never use an id, a region, a scope or a place twice.

use std::ops::Range;
use std::ptr::{null, null_mut};

use crate::allocations::bytes_held;
use crate::rig::*;

const POPULATION: u64 = 32;
const SPIKE: u64 = 20_000;
const WARM_UP_TICKS: u64 = 3000;
/// More than the longest wait that the docs state for a first spike.
const TICKS_TO_RECOVER: u64 = 45_000;

/// What a server does as ids come and go. A tick is given the ids that are alive, oldest first.
struct Habits {
    add: fn(&Rig, u64),
    remove: fn(&Rig, u64),
    tick: fn(&Rig, &[u64], &mut [u64]),
}

const WORLD: Habits = Habits {
    add: |r, id| {
        let mut options = defaults(nearcast_entity_options_init);
        match id % 8 {
            1 => options.scope = id,
            2 => options.owner = id + 6,
            3 => options.radius = (id % 1000 + 1) as f64,
            _ => {}
        }
        ok!(nearcast_world_add_entity(r.world, id, id as f64 * 10.0, 0.0, 0.0, &options));
        if id % 8 == 5 {
            ok!(nearcast_world_set_carrier(r.world, id, id - 1));
        } else if id % 8 == 0 {
            ok!(nearcast_world_add_observer(r.world, id, null()));
            ok!(nearcast_world_set_observer_budget(r.world, id, id as u32 % 3));
            ok!(nearcast_world_set_foci(r.world, id, &following(id - 1, 0.0), 1));
            ok!(nearcast_world_set_override(r.world, id, id - 2, NEARCAST_OVERRIDE_ALWAYS));
        }
    },
    remove: |r, id| {
        ok!(nearcast_world_remove_entity(r.world, id));
        if id % 8 == 0 {
            ok!(nearcast_world_remove_observer(r.world, id));
        }
    },
    tick: |r, ids, scratch| {
        let (count, room) = (ids.len(), scratch.len() / 2);
        for (&id, position) in ids.iter().zip(scratch.chunks_mut(3)) {
            position.copy_from_slice(&[((id * 10 + ids[0] * id % 50) as f64).to_bits(), 0, 0]);
        }
        let (lists, found) = scratch.split_at_mut(room);
        let (lists, found) = (lists.as_mut_ptr(), found.as_mut_ptr());
        ok!(nearcast_world_set_positions_f64(
            r.world,
            ids.as_ptr(),
            8,
            lists.cast(),
            24,
            count,
            null_mut()
        ));
        ok!(nearcast_world_tick(r.world, null_mut()));
        if ids[0] % 16 == 0 || count as u64 > POPULATION {
            ok!(nearcast_world_holders_batch(
                r.world,
                ids.as_ptr(),
                count,
                lists.cast(),
                found,
                room,
                r.out(0)
            ));
            ok!(nearcast_world_due_all(
                r.world,
                lists.cast(),
                count,
                r.out(1),
                found,
                room,
                r.out(0)
            ));
        }
    },
};

/// The same world, with views, sources, groups, caps and searches.
const VIEWS: Habits = Habits {
    add: |r, id| {
        (WORLD.add)(r, id);
        if id % 8 == 4 {
            ok!(nearcast_world_set_entity_group(r.world, id, id));
        } else if id % 8 == 0 {
            let camera = nearcast_view { has_own_scope: 1, ..view(id - 7, 0.0) };
            let detector = nearcast_view { layers: 2, ..view(id - 1, 30.0) };
            ok!(nearcast_world_set_views(
                r.world,
                id,
                [view(id, 0.0), camera, detector].as_ptr(),
                3
            ));
            ok!(nearcast_world_set_observer_groups(r.world, id, [id - 4, id + 4].as_ptr(), 2));
            ok!(nearcast_world_set_observer_cap(r.world, id, id as u32 % 5, 1));
            let rule = NEARCAST_OVERRIDE_ALLOW;
            let allowed = nearcast_override { observer: id, entity: id - 4, rule, reserved: 0 };
            ok!(nearcast_world_set_overrides(r.world, &allowed, 1));
            ok!(nearcast_world_set_carriers(r.world, &(id - 2), &(id - 3), 1));
        }
        if id % 16 == 0 {
            ok!(nearcast_world_share(r.world, id, id - 8));
        } else if id % 32 == 17 {
            ok!(nearcast_world_unshare(r.world, id - 1, id - 9));
        }
    },
    remove: WORLD.remove,
    tick: |r, ids, scratch| {
        (WORLD.tick)(r, ids, scratch);
        let near = search(ids[0] as f64 * 10.0, ids.len() as f64 * 10.0, ids[0] as u32 % 3);
        let (found, room) = (scratch.as_mut_ptr(), scratch.len());
        ok!(nearcast_world_find_entities(r.world, &near, 1, r.out(1), found, room, r.out(0)));
        ok!(nearcast_world_find_observers(r.world, &near, 1, r.out(1), found, room, r.out(0)));
        ok!(nearcast_world_read_reasons(r.world, found.cast(), room, r.out(0)));
    },
};

/// The same world, with updates. Of its clients, some lose lists, and some never answer.
const UPDATES: Habits = Habits {
    add: |r, id| {
        if id == 1 {
            ok!(nearcast_world_enable_updates(r.world, null()));
        }
        (WORLD.add)(r, id);
        ok!(nearcast_world_set_entity_weight(r.world, id, id as u32 % 255 + 1));
        if id % 8 == 0 {
            ok!(nearcast_world_set_observer_link(r.world, id, id as u32 % 7, id as u32 % 5));
        }
    },
    remove: WORLD.remove,
    tick: |r, ids, scratch| {
        // The low or the high half of each id serves as its fields.
        let (first, count) = (ids.as_ptr(), ids.len());
        ok!(nearcast_world_touch(r.world, first, 8, first.cast(), 8, count, null_mut()));
        (WORLD.tick)(r, ids, scratch);
        let (lists, updates) = scratch.split_at_mut(3 * count);
        let (lists, room, updates) =
            (lists.as_mut_ptr().cast(), updates.len() / 2, updates.as_mut_ptr().cast());
        ok!(nearcast_world_read_updates(r.world, lists, count, r.out(1), updates, room, r.out(0)));

        let mut stats = nearcast_world_stats::default();
        ok!(nearcast_world_get_stats(r.world, &mut stats, size_of_val(&stats)));
        for &observer in ids.iter().filter(|&id| id % 16 == 0) {
            let answer = ack(observer, stats.ticks, stats.ticks % 4 == 0);
            ok!(nearcast_world_acknowledge(r.world, &answer, 1, null_mut()));
        }
    },
};

const INDEX: Habits = Habits {
    add: |r, id| {
        ok!(nearcast_index_add(r.index, id, id, id, null_mut()));
        // It rides in nothing, in the last one, in the next one, or in one that never comes.
        let carrier = [0, id - 1, id + 1, !id][id as usize % 4];
        ok!(nearcast_index_set_carrier(r.index, id, carrier, r.out(0)));
    },
    remove: |r, id| ok!(nearcast_index_remove(r.index, id, r.out(0), null_mut())),
    tick: |r, ids, regions| {
        regions.iter_mut().zip(ids).for_each(|(region, id)| *region = id + ids[0]);
        ok!(nearcast_index_move_batch(
            r.index,
            ids.as_ptr(),
            regions.as_ptr(),
            ids.len(),
            null_mut()
        ));
    },
};

fn publish(r: &Rig, changes: &[nearcast_change]) {
    let (rows, count) = (changes.as_ptr(), changes.len());
    ok!(nearcast_publisher_publish(
        r.publisher,
        r.index,
        r.handover,
        rows,
        count,
        null_mut(),
        null_mut()
    ));
}

const GATEWAYS: Habits = Habits {
    add: |r, id| {
        let rows = [
            change(NEARCAST_CHANGE_ADD, id, id),
            change(NEARCAST_CHANGE_SET_STICKY_MASK, id, id % 2 * 2),
            change(NEARCAST_CHANGE_SUBSCRIBE, 0, id),
        ];
        publish(r, &rows);
    },
    remove: |r, id| {
        publish(
            r,
            &[change(NEARCAST_CHANGE_REMOVE, id, 0), change(NEARCAST_CHANGE_UNSUBSCRIBE, 0, id)],
        );
    },
    tick: |r, ids, scratch| {
        let (first, count, half) = (ids.as_ptr(), ids.len(), ids.len() / 2);
        let (lists, room) = (scratch.as_mut_ptr(), scratch.len());
        ok!(nearcast_sender_update(
            r.sender,
            first,
            half,
            first,
            half / 4,
            first,
            half / 4,
            r.out(0)
        ));
        ok!(nearcast_sender_read_message(r.sender, 0, r.out(2), lists, room, r.out(0)));
        ok!(nearcast_receiver_apply(r.receiver, r.out(2), r.out(0), null_mut()));
        ok!(nearcast_publisher_apply_changes_and_publish(
            r.publisher,
            r.index,
            0,
            r.receiver,
            null_mut()
        ));
        ok!(nearcast_publisher_move_and_publish(
            r.publisher,
            r.index,
            first,
            ids[half..].as_ptr(),
            half,
            null_mut()
        ));
        if ids[0] % 16 == 0 || count as u64 > POPULATION {
            ok!(nearcast_publisher_build_groups(r.publisher, r.index));
        }
    },
};

/// Everything rides in one ship, which is handed over on every tick.
const HANDOVERS: Habits = Habits {
    add: |r, id| {
        ok!(nearcast_index_add(r.index, id, 0, 0, null_mut()));
        ok!(nearcast_index_set_carrier(r.index, id, u64::MAX, r.out(0)));
    },
    remove: INDEX.remove,
    tick: |r, ids, _| {
        ok!(nearcast_handover_begin(r.handover, null_mut()));
        ok!(nearcast_handover_collect(r.handover, r.index, u64::MAX, null_mut()));
        ok!(nearcast_transition_capture(r.transition, r.index, u64::MAX, r.publisher, null_mut()));
        ok!(nearcast_index_add(r.index, u64::MAX, ids[0], 0, null_mut()));
        ok!(nearcast_transition_resolve(
            r.transition,
            r.index,
            r.publisher,
            r.handover,
            null_mut(),
            0,
            null_mut()
        ));
        ok!(nearcast_handover_end(r.handover));
    },
};

const SPAWNERS: Habits = Habits {
    add: |r, id| {
        ok!(nearcast_queue_add(r.queue, &spawner(id, id as u32 % 5), 1));
        ok!(nearcast_scheduler_refresh(r.scheduler, &id, &1, 1));
    },
    remove: |r, id| {
        ok!(nearcast_queue_remove(r.queue, &id, 1));
        ok!(nearcast_scheduler_unregister(r.scheduler, &id, 1));
    },
    tick: |r, ids, _| {
        ok!(nearcast_queue_tick(
            r.queue,
            ids[0] as i64,
            u32::MAX,
            r.list(0),
            ROOM,
            r.out(0),
            null_mut()
        ));
        ok!(nearcast_queue_despawned(r.queue, ids.as_ptr(), null(), 4, null_mut()));
        ok!(nearcast_scheduler_tick(r.scheduler, r.list(0), ROOM, r.out(0)));
        ok!(nearcast_scheduler_resume(r.scheduler, 1, 1, null_mut(), 0, r.out(0)));
    },
};

struct Server {
    habits: Habits,
    rig: Rig,
    alive: Range<u64>,
    ids: Vec<u64>,
    scratch: Vec<u64>,
    bytes_when_new: isize,
}

impl Server {
    fn new(habits: Habits) -> Self {
        let (ids, scratch) = (Vec::with_capacity(SPIKE as usize), vec![0; 32 * SPIKE as usize]);
        let rig = Rig::new(1);
        Self { habits, rig, alive: 1..1, ids, scratch, bytes_when_new: bytes_held() }
    }

    /// Replaces the oldest id, fills up or thins out to `population`, and returns the bytes in use.
    fn tick(&mut self, population: u64) -> isize {
        let end = (self.alive.end + 1).max(self.alive.start + population);
        (self.alive.end..end).for_each(|id| (self.habits.add)(&self.rig, id));
        (self.alive.start..end - population).for_each(|id| (self.habits.remove)(&self.rig, id));
        self.alive = end - population..end;
        self.ids.clear();
        self.ids.extend(self.alive.clone());
        (self.habits.tick)(&self.rig, &self.ids, &mut self.scratch);
        bytes_held() - self.bytes_when_new
    }

    fn peak_over(&mut self, ticks: u64) -> isize {
        (0..ticks).map(|_| self.tick(POPULATION)).max().unwrap()
    }
}

fn check_flat(habits: Habits, ticks: u64) {
    let mut server = Server::new(habits);
    let (early, late) = (server.peak_over(WARM_UP_TICKS), server.peak_over(ticks));
    println!("{early} bytes at first, and {late} over {ticks} more ticks");
    assert!(early > 0 && late <= early + early / 4);
}

/// Tables of up to `kept` bytes in all may stay as they are.
fn check_recovery(habits: Habits, kept: isize) {
    let mut server = Server::new(habits);
    let usual = server.peak_over(100);
    let peak = (0..2).map(|_| server.tick(SPIKE)).max().unwrap();
    let (mut ticks, mut left) = (0, peak);
    let bound = usual + kept;
    while left > bound && ticks < TICKS_TO_RECOVER {
        (ticks, left) = (ticks + 1, server.tick(POPULATION));
    }
    println!("{usual} bytes, {peak} in the spike, and {left} after {ticks} ticks");
    assert!(peak > 5 * bound && left <= bound);
}

#[test]
fn memory_stays_flat_as_ids_come_and_go() {
    for habits in [WORLD, VIEWS, UPDATES, INDEX, GATEWAYS, HANDOVERS, SPAWNERS] {
        check_flat(habits, 10_000);
    }
}

#[test]
#[ignore = "slow: `cargo xtask test soak` runs it"]
fn memory_stays_flat_for_a_million_ticks() {
    for habits in [WORLD, VIEWS, UPDATES, INDEX, GATEWAYS, HANDOVERS, SPAWNERS] {
        check_flat(habits, 1_000_000);
    }
}

#[test]
fn a_world_gives_memory_back_after_a_spike() {
    check_recovery(WORLD, 1 << 20);
}

#[test]
fn views_give_memory_back_after_a_spike() {
    check_recovery(VIEWS, 1 << 20);
}

#[test]
fn updates_give_memory_back_after_a_spike() {
    check_recovery(UPDATES, 1 << 20);
}

#[test]
fn spawning_gives_memory_back_after_a_spike() {
    check_recovery(SPAWNERS, 1 << 20);
}

#[test]
fn an_index_gives_memory_back_after_a_spike() {
    check_recovery(INDEX, 1 << 18);
}

#[test]
fn publishing_gives_memory_back_after_a_spike() {
    check_recovery(GATEWAYS, 1 << 18);
}

#[test]
fn a_handover_gives_memory_back_after_a_spike() {
    check_recovery(HANDOVERS, 1 << 18);
}
