//! Random batches, of every size that changes the path taken, against the model.

use std::array;
use std::ops::Range;

use fastrand::Rng;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch, Resolver};
use nearcast::{EntityId, UpAxis};

use crate::{find, model, options};

const LARGEST: f32 = (1u64 << 60) as f32;

/// Ways to draw a number: spread out, full of ties, extreme, and decided by rounding.
const NUMBERS: [fn(&mut Rng) -> f32; 5] = [
    |rng| rng.f32() * 2000.0 - 1000.0,
    |rng| rng.i32(-2..=2) as f32,
    |rng| rng.choice([0.0, -0.0, 1e-45, -1e-30, 1.0, 1.000_000_1, LARGEST, -LARGEST]).unwrap(),
    |rng| f32::from_bits(4096f32.to_bits() + rng.u32(..6)) * rng.choice([1.0, -1.0]).unwrap(),
    |rng| rng.i32(-3..=3) as f32 * 2f32.powi(rng.i32(-12..30)),
];

struct Batches {
    rng: Rng,
    number: fn(&mut Rng) -> f32,
    prefabs: Vec<u64>,
}

impl Batches {
    /// Often a near copy of an earlier row, so that every rule and every tie comes up.
    fn owner(&mut self, earlier: &[OwnerCandidate]) -> OwnerCandidate {
        let rng = &mut self.rng;
        let mut owner = OwnerCandidate {
            entity: EntityId(rng.u64(1..)),
            prefab: *rng.choice(&self.prefabs).unwrap(),
            position: array::from_fn(|_| (self.number)(rng)),
            rotation: array::from_fn(|_| (self.number)(rng)),
            flags: rng.choice([0, 1, 2, 2, 2, 2, 2, 3]).unwrap(),
        };
        if let Some(&original) = rng.choice(earlier).filter(|_| rng.bool()) {
            let fresh = owner;
            owner = OwnerCandidate { entity: fresh.entity, ..original };
            match rng.u8(..8) {
                0 => owner.prefab = fresh.prefab,
                1 => owner.flags = fresh.flags,
                2 => owner.position[1] = fresh.position[1],
                3 => owner.rotation[3] = fresh.rotation[3],
                4 => owner.rotation = fresh.rotation,
                5 => owner.position = owner.position.map(|x| if x == 0.0 { -x } else { x }),
                _ => {}
            }
        }
        owner
    }

    fn definition(&mut self, owners: &[OwnerCandidate]) -> OwnerDefinition {
        let OwnerCandidate { entity, prefab, position, rotation, flags } = self.owner(owners);
        let current_owner = if self.rng.u8(..5) == 0 { entity } else { EntityId::NONE };
        OwnerDefinition { current_owner, prefab, position, rotation, flags: flags & 1 }
    }
}

/// The resolvers live across seeds, so that anything left by an earlier call would show.
fn assert_agrees_with_model(seeds: Range<u64>, owners: Range<usize>, definitions: Range<usize>) {
    let mut resolvers = [1, 2, 5].map(|threads| Resolver::new(&options(0.0, threads)).unwrap());
    let mut rules_seen = [false; 4];
    for (seed, up_axis) in seeds.flat_map(|seed| [(seed, UpAxis::Y), (seed, UpAxis::Z)]) {
        let mut rng = Rng::with_seed(seed);
        let y_scale = rng.choice([0.0, 0.001, 0.3, 1.0]).unwrap();
        let prefabs = (0..rng.choice([1, 1, 3, 40]).unwrap()).map(|_| rng.u64(..)).collect();
        let number = NUMBERS[seed as usize % NUMBERS.len()];
        let mut batches = Batches { rng: rng.fork(), number, prefabs };
        let mut rows = Vec::new();
        for _ in 0..rng.usize(owners.clone()) {
            rows.push(batches.owner(&rows));
        }
        let mut wanted: Vec<OwnerDefinition> = Vec::new();
        for _ in 0..rng.usize(definitions.clone()) {
            let fresh = batches.definition(&rows);
            let repeat = wanted.last().map(|&last| OwnerDefinition { flags: fresh.flags, ..last });
            wanted.push(repeat.filter(|_| rng.u8(..10) == 0).unwrap_or(fresh));
        }
        let expected: Vec<_> =
            wanted.iter().map(|w| model::resolve(&rows, w, (y_scale, up_axis))).collect();
        expected.iter().for_each(|&(_, rule)| rules_seen[rule as usize] = true);

        for resolver in &mut resolvers {
            let threads = resolver.options().threads;
            let mut options = options(y_scale, threads);
            options.up_axis = up_axis;
            resolver.configure(&options).unwrap();
            for (row, answer) in find(resolver, &rows, &wanted).into_iter().enumerate() {
                assert_eq!(answer, expected[row], "seed {seed}, {options:?}, row {row}");
            }
        }
    }
    assert_eq!(rules_seen, [true; OwnerMatch::Nearest as usize + 1]);
}

#[test]
fn few_definitions_agree_with_the_model() {
    assert_agrees_with_model(0..300, 0..700, 0..66);
}

#[test]
fn few_owners_agree_with_the_model() {
    assert_agrees_with_model(300..800, 0..90, 0..200);
}

#[test]
fn indexed_batches_agree_with_the_model() {
    assert_agrees_with_model(800..1000, 100..600, 170..400);
}

#[test]
fn batches_large_enough_for_threads_agree_with_the_model() {
    assert_agrees_with_model(1000..1010, 6000..10_000, 3500..4500);
}
