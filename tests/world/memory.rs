//! What a world allocates, and what it does when it cannot.

use std::ops::Range;

use nearcast::world::{Ack, EntityOptions, Focus, ObserverId, Override, Search, View, World};
use nearcast::{EntityId, ErrorKind};

use crate::allocations;
use crate::town::{PERIOD, Town};

#[test]
fn a_steady_state_allocates_nothing() {
    let mut town = Town::new(100, 1);
    town.run(4);
    assert_eq!(allocations::on_this_thread(|| assert!(town.run(3) > 10_000)), 0);
}

/// Gives a town of 100 players views, spectators, groups, caps and lossy links.
fn use_every_feature(world: &mut World) {
    world.enable_updates(&Default::default()).unwrap();
    for id in 1..=100 {
        world.set_observer_link(ObserverId(id), [20, u32::MAX, 0][id as usize % 3], 4).unwrap();
        world.set_observer_cap(ObserverId(id), id as u32 % 4 * 20, u32::MAX).unwrap();
        world.set_observer_groups(ObserverId(id), &[1 + id % 2]).unwrap();
        world.set_entity_group(EntityId(1000 + id), 1).unwrap();
    }
    for (spectator, source) in (101..=110).zip(91..).chain([(111, 101), (112, 111)]) {
        world.add_observer(ObserverId(spectator), &Default::default()).unwrap();
        world.share(ObserverId(spectator), ObserverId(source)).unwrap();
    }
}

#[test]
fn a_steady_frame_with_updates_views_shares_and_caps_allocates_nothing() {
    let mut town = Town::new(100, 1);
    use_every_feature(&mut town.world);
    town.tick();
    // The number of hits never quite repeats, so one tick has more than any steady one will.
    let away = (1..2900_u32).map(|id| (EntityId(id.into()), [f64::from(id) * 1000.0; 3]));
    town.world.set_positions(away).unwrap();
    town.world.tick().unwrap();
    let (mut entities, mut observers, mut updates) = (Vec::new(), Vec::new(), 0);
    let mut frame = |_| {
        let (now, world) = (town.world.stats().ticks, &mut town.world);
        let (phase, player) = (now % PERIOD, ObserverId(100));
        let answer = |id: u32| match (u64::from(id) + phase) % 10 {
            0 => Ack::lost(ObserverId(id.into()), now),
            // An old answer, so that this list times out.
            1 => Ack::delivered(ObserverId(id.into()), 1),
            _ => Ack::delivered(ObserverId(id.into()), now),
        };
        world.acknowledge((1..101).map(answer)).unwrap();
        world.touch((1..200_u32).map(|id| (EntityId(u64::from(id) * 10 + phase), 6))).unwrap();
        let unit = |id: u32| View::new(Focus::following(EntityId(200 + phase + u64::from(id))));
        world.set_views(player, (0..40).map(|id| unit(id).with_radius(30.0))).unwrap();
        world.set_observer_link(player, [0, 50][phase as usize % 2], 4).unwrap();
        let toggle = if phase < PERIOD / 2 { World::share } else { World::unshare };
        toggle(world, player, ObserverId(50)).unwrap();

        entities.clear();
        observers.clear();
        for step in 0..30 {
            let search = Search::around([f64::from(step) * 50.0; 3], 100.0);
            world.find_entities(&search.nearest(step % 2 * 8), &mut entities).unwrap();
            world.find_observers(&search, &mut observers).unwrap();
        }
        world.link_stats(player).unwrap();
        world.explain_update(player, EntityId(100)).unwrap();
        town.tick();
        updates += town.world.changes().update_count();
    };
    (0..5 * PERIOD).for_each(&mut frame);
    assert_eq!(allocations::on_this_thread(|| (0..3 * PERIOD).for_each(frame)), 0);
    assert!(updates > 100_000 && town.world.observer(ObserverId(112)).unwrap().held_count > 0);
}

#[test]
fn observers_cells_and_overrides_that_come_and_go_allocate_nothing() {
    for count in allocations::NEARLY_FULL_TABLES {
        let mut world = World::new(&Default::default()).unwrap();
        let mut replace = |ids: Range<u64>| {
            for id in ids {
                if let Some(old) = id.checked_sub(count).filter(|&old| old > 0) {
                    world.remove_observer(ObserverId(old)).unwrap();
                    world.remove_entity(EntityId(old)).unwrap();
                }
                let in_a_new_cell = [id as f64 * 1000.0, 0.0, 0.0];
                world.add_entity(EntityId(id), in_a_new_cell, &Default::default()).unwrap();
                world.add_observer(ObserverId(id), &Default::default()).unwrap();
                world.set_override(ObserverId(id), EntityId(id), Some(Override::Always)).unwrap();
                assert_eq!(world.tick().unwrap().enter_count(), 1);
            }
        };
        // An empty cell is kept for some ticks, so the peak comes later than the first removal.
        replace(1..count + 40);
        assert_eq!(allocations::on_this_thread(|| replace(count + 40..900)), 0, "with {count}");
    }
}

#[test]
fn memory_comes_back_after_a_spike_and_the_lists_stay_the_same() {
    let [mut calm, mut spiked] = [(); 2].map(|()| Town::new(100, 1));
    let (before, visitors) =
        (allocations::bytes_held(), (1..=100_000).map(|id| EntityId(id << 32)));
    let mut fields = EntityOptions::default();
    fields.scope = 1;
    visitors.clone().for_each(|id| spiked.world.add_entity(id, [0.0; 3], &fields).unwrap());
    assert_eq!(calm.tick(), spiked.tick());
    visitors.for_each(|id| spiked.world.remove_entity(id).unwrap());
    let peak = allocations::bytes_held() - before;

    for _ in 0..1100 {
        assert_eq!(calm.tick(), spiked.tick());
        assert!(calm.world.changes().iter().eq(spiked.world.changes().iter()));
    }
    assert!(allocations::bytes_held() - before < peak / 5);
}

#[test]
fn a_call_that_finds_no_memory_changes_nothing() {
    let mut world = World::new(&Default::default()).unwrap();
    let mut add = |id| world.add_entity(EntityId(id), [0.0; 3], &Default::default());
    let refused =
        allocations::with_spare_memory(100_000, || (1..).find(|&id| add(id).is_err())).unwrap();
    add(refused).unwrap();
    assert_eq!(world.stats().entities as u64, refused);
}

#[test]
fn a_tick_that_finds_no_memory_is_an_error_and_not_a_crash() {
    for spare_bytes in (0..12).map(|power| 200 << power) {
        let mut world = Town::new(300, 1).world;
        let error = allocations::with_spare_memory(spare_bytes, || world.tick().err()).unwrap();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert_eq!(world.resync(ObserverId(1)).unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert_eq!((world.changes().iter().len(), world.changes().enter_count()), (0, 0));
    }
}

#[test]
fn removing_a_loaded_ship_reserves_for_every_rider_that_gets_off() {
    for refused in 0.. {
        let mut world = World::new(&Default::default()).unwrap();
        // Entity 1 carries 2 to 101, and each of those carries one more.
        for id in 1..=201 {
            world.add_entity(EntityId(id), [0.0; 3], &Default::default()).unwrap();
            let carrier = if id > 101 { id - 100 } else { u64::from(id > 1) };
            world.set_carrier(EntityId(id), EntityId(carrier)).unwrap();
            world.tick().unwrap();
        }
        let (outcome, was_refused) =
            allocations::refusing(refused..usize::MAX, || world.remove_entity(EntityId(1)));
        assert_eq!(outcome.is_err(), was_refused);
        assert_eq!(world.entity(EntityId(201)).unwrap().root.0, if was_refused { 1 } else { 101 });
        if !was_refused {
            return assert!(refused > 0);
        }
    }
}
