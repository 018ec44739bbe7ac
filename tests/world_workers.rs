//! Counts allocations in the whole process, workers included, so it is a program with one test.

#[path = "support/allocations.rs"]
mod allocations;
#[path = "world/town.rs"]
mod town;

#[test]
fn workers_allocate_nothing_in_a_steady_state() {
    let mut town = town::Town::new(2500, 3);
    town.run(6);
    assert_eq!(allocations::in_process(|| assert!(town.run(2) > 10_000)), 0);
    assert!(town.world.stats().parts > 1, "the town is too small to be shared between threads");
}
