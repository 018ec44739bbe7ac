//! When a resolver allocates, what it does when it cannot, and when it gives memory back.

use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerResult, Resolver};
use nearcast::{EntityId, ErrorKind};

use crate::{allocations, options};

struct Batch {
    owners: Vec<OwnerCandidate>,
    definitions: Vec<OwnerDefinition>,
    results: Vec<OwnerResult>,
}

impl Batch {
    /// Curves in groups of `group` with a prefab each, and a definition near every curve.
    fn new(rows: u64, group: u64) -> Self {
        let curve = |row| {
            OwnerCandidate::from_curve(EntityId(row + 1), row / group, [row as f32; 3], [0.0; 3])
        };
        let near = |row| OwnerDefinition::for_curve(row / group, [row as f32; 3], [0.25; 3]);
        Self {
            owners: (0..rows).map(curve).collect(),
            definitions: (0..rows).map(near).collect(),
            results: vec![OwnerResult::default(); rows as usize],
        }
    }

    fn run(&mut self, resolver: &mut Resolver) -> nearcast::Result<()> {
        resolver.find(&self.owners, &self.definitions, &mut self.results)?;
        assert!(self.results.iter().zip(1..).all(|(result, id)| result.owner == EntityId(id)));
        Ok(())
    }

    fn allocations(&mut self, resolver: &mut Resolver) -> usize {
        allocations::on_this_thread(|| self.run(resolver).unwrap())
    }
}

#[test]
fn a_small_batch_never_allocates() {
    assert_eq!(Batch::new(64, 8).allocations(&mut Resolver::default()), 0);
}

#[test]
fn a_batch_of_any_shape_allocates_nothing_after_one_as_large() {
    for threads in [1, 3] {
        let mut resolver = Resolver::new(&options(0.001, threads)).unwrap();
        assert!(Batch::new(9000, 5).allocations(&mut resolver) > 0);
        for group in [1, 17, 33, 129, 1025, 2049, 9000] {
            for rows in [9000, 700] {
                assert_eq!(
                    Batch::new(rows, group).allocations(&mut resolver),
                    0,
                    "{rows}, {group}"
                );
            }
        }
    }
}

#[test]
fn running_out_of_memory_writes_no_result_and_harms_nothing() {
    let mut refusals = 0;
    for spare_bytes in (0..500_000).step_by(2000) {
        let (mut batch, mut resolver) = (Batch::new(1000, 100), Resolver::default());
        if let Err(error) = allocations::with_spare_memory(spare_bytes, || batch.run(&mut resolver))
        {
            assert_eq!(error.kind(), ErrorKind::OutOfMemory);
            assert!(batch.results.iter().all(|&result| result == OwnerResult::default()));
            batch.run(&mut resolver).unwrap();
            refusals += 1;
        }
    }
    assert!((50..250).contains(&refusals), "{refusals}");
}

#[test]
fn memory_comes_back_after_a_spike() {
    let (mut spike, mut usual) = (Batch::new(20_000, 500), Batch::new(200, 50));
    let mut resolver = Resolver::default();
    usual.run(&mut resolver).unwrap();
    let before = allocations::bytes_held();
    spike.run(&mut resolver).unwrap();
    assert!(allocations::bytes_held() > before + 1_000_000);
    (0..256).for_each(|_| usual.run(&mut resolver).unwrap());
    assert_eq!(allocations::bytes_held(), before);
}

#[test]
fn memory_comes_back_again_if_the_call_that_freed_it_was_a_smaller_spike() {
    let (mut spike, mut smaller_spike) = (Batch::new(20_000, 500), Batch::new(4500, 500));
    let (mut usual, mut resolver) = (Batch::new(200, 50), Resolver::default());
    usual.run(&mut resolver).unwrap();
    let before = allocations::bytes_held();
    for batch in [&mut spike, &mut smaller_spike] {
        batch.run(&mut resolver).unwrap();
        (0..255).for_each(|_| usual.run(&mut resolver).unwrap());
    }
    assert!(allocations::bytes_held() > before + 200_000);
    usual.run(&mut resolver).unwrap();
    assert_eq!(allocations::bytes_held(), before);
}
