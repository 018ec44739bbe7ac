//! Many searches of the same crowded cells, between changes.

use nearcast::EntityId;
use nearcast::world::{Search, World};

const COUNT: u64 = 3000;

/// A whole-number point within 300 m of the origin, so that distances are exact.
fn point(seed: u64) -> [f64; 3] {
    let bits = (seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    [(bits >> 40) % 601, 300, (bits >> 16) % 601].map(|coordinate| coordinate as f64 - 300.0)
}

#[test]
fn repeated_searches_find_what_a_scan_does() {
    let mut world = World::new(&Default::default()).unwrap();
    let mut places: Vec<_> = (0..COUNT).map(point).collect();
    for (id, &at) in (1..).zip(&places) {
        world.add_entity(EntityId(id), at, &Default::default()).unwrap();
    }
    for round in 1..=6 {
        // Some cross a cell's edge, and some stay inside.
        for index in (round..COUNT as usize).step_by(7) {
            places[index][round % 2 * 2] += (index % 90) as f64 - 45.0;
            world.set_positions([(EntityId(index as u64 + 1), places[index])]).unwrap();
        }
        if round % 3 != 0 {
            world.tick().unwrap();
        }
        for question in 0..60 {
            let (centre, radius) = (point(COUNT * round as u64 + question), (question * 3) as f64);
            let squared = |at: &[f64; 3]| (0..3).map(|n| (at[n] - centre[n]).powi(2)).sum::<f64>();
            let near = places.iter().map(squared).zip(1..).filter(|near| near.0 <= radius * radius);
            let mut wanted: Vec<_> =
                near.map(|(squared, id)| (squared as u64, EntityId(id))).collect();
            let ids = |list: &[(u64, EntityId)]| list.iter().map(|near| near.1).collect::<Vec<_>>();

            let (search, mut found) = (Search::around(centre, radius), Vec::new());
            world.find_entities(&search, &mut found).unwrap();
            found.sort();
            assert_eq!(found, ids(&wanted), "round {round}, question {question}");

            found.clear();
            world.find_entities(&search.nearest(5), &mut found).unwrap();
            wanted.sort();
            wanted.truncate(5);
            assert_eq!(found, ids(&wanted), "round {round}, question {question}");
        }
    }
}
