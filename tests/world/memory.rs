//! What a world allocates, and what it does when it cannot.

use std::ops::Range;

use nearcast::world::{EntityOptions, ObserverId, Override, World};
use nearcast::{EntityId, ErrorKind};

use crate::allocations;
use crate::town::Town;

#[test]
fn a_steady_state_allocates_nothing() {
    let mut town = Town::new(100, 1);
    town.run(4);
    assert_eq!(allocations::on_this_thread(|| assert!(town.run(3) > 10_000)), 0);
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
