//! What a world allocates, and what it does when it cannot.

use nearcast::world::{ObserverId, World};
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
