use fastrand::Rng;

use crate::format::stored::Lease;
use crate::worker::balance::{Member, plan};

/// Carries out plans until there is none, and returns each worker's load.
fn settle(leases: &mut [Lease], entities: &[u32]) -> Vec<u32> {
    for _ in 0..10 {
        let members: Vec<_> = (0..)
            .zip(&*leases)
            .map(|(slot, lease)| Member { slot, lease, takes_zones: true })
            .collect();
        let moves = plan(&members, 8, 8);
        if moves.is_empty() {
            assert_eq!(leases.iter().map(|lease| lease.zones.len()).sum::<usize>(), 64);
            return leases.iter().map(|lease| lease.zones.values().sum()).collect();
        }
        for step in moves {
            if let Some(from) = step.from {
                leases[from as usize].zones.remove(&step.zone).unwrap();
            }
            leases[step.to as usize].zones.insert(step.zone, entities[step.zone as usize]);
        }
    }
    panic!("zones keep moving");
}

#[test]
fn the_load_evens_out_as_workers_come_and_go() {
    for seed in 0..20 {
        let mut dice = Rng::with_seed(seed);
        let entities: Vec<_> = (0..64).map(|_| dice.u32(500..1500)).collect();
        let mut leases = Vec::new();
        for workers in [1, 2, 4, 8, 7, 3] {
            leases.resize(workers, Lease::default());
            let most = settle(&mut leases, &entities).into_iter().max().unwrap();
            let mean = entities.iter().sum::<u32>() / workers as u32;
            assert!(most < mean * 12 / 10, "seed {seed}: {most} against a mean of {mean}");
        }
    }
}

#[test]
fn a_crowded_zone_gets_a_worker_to_itself() {
    let mut entities = [10; 64];
    entities[27] = 5000;
    let mut loads = settle(&mut vec![Lease::default(); 2], &entities);
    loads.sort_unstable();
    assert_eq!(loads, [630, 5000]);
}
