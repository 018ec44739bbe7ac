//! Counts allocations in the whole process, workers included, so it is a program with one test.

#[path = "support/allocations.rs"]
mod allocations;

use nearcast::EntityId;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerResult, Resolver, ResolverOptions};

#[test]
fn workers_allocate_nothing_in_a_steady_state() {
    let place = |row: u64| [(row * 7919 % 1000) as f32, 0.0, row as f32];
    let curve = |row| OwnerCandidate::from_curve(EntityId(row), 1, place(row), [0.0; 3]);
    let owners: Vec<_> = (1..10_000).map(curve).collect();
    let parts: Vec<_> =
        owners.iter().map(|o| OwnerDefinition::for_curve(1, o.position, [0.5; 3])).collect();
    let mut results = vec![OwnerResult::default(); parts.len()];
    let mut options = ResolverOptions::default();
    options.threads = 3;
    let mut resolver = Resolver::new(&options).unwrap();

    let mut five_calls =
        || (0..5).for_each(|_| resolver.find(&owners, &parts, &mut results).unwrap());
    // The first call reserves memory, and each worker allocates once, whenever it starts.
    let rounds_that_allocate =
        (0..8).filter(|_| allocations::in_process(&mut five_calls) > 0).count();
    assert!((1..=3).contains(&rounds_that_allocate), "{rounds_that_allocate}");
}
