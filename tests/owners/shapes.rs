//! Shapes that break naive indexes. At this size a quadratic call would run for minutes.

use nearcast::owners::{OwnerCandidate, OwnerDefinition, Resolver};
use nearcast::{EntityId, UpAxis};

use crate::{find, model, options};

const ROWS: u32 = 100_000;

/// `owner` and `definition` give the prefab, start and end of each row.
fn assert_resolves(
    y_scale: f32,
    owner: impl Fn(f32) -> (u64, [f32; 3], [f32; 3]),
    definition: impl Fn(f32) -> (u64, [f32; 3], [f32; 3]),
) {
    let curve = |row: u32| {
        let (prefab, start, end) = owner((row * 7919 % ROWS) as f32);
        OwnerCandidate::from_curve(EntityId(u64::from(row) + 1), prefab, start, end)
    };
    let owners: Vec<_> = (0..ROWS).map(curve).collect();
    let wanted = (0..ROWS).map(|row| definition(row as f32));
    let wanted: Vec<_> =
        wanted.map(|(p, start, end)| OwnerDefinition::for_curve(p, start, end)).collect();
    let answers = find(&mut Resolver::new(&options(y_scale, 2)).unwrap(), &owners, &wanted);
    for (wanted, &answer) in wanted.iter().zip(&answers).step_by(4999) {
        assert_eq!(answer, model::resolve(&owners, wanted, (y_scale, UpAxis::Y)));
    }
}

#[test]
fn copies_of_one_curve_resolve_to_the_first() {
    assert_resolves(0.001, |_| (1, [1.0; 3], [2.0; 3]), |at| (1, [at; 3], [2.0; 3]));
}

#[test]
fn curves_that_share_a_start_are_told_apart_by_their_ends() {
    assert_resolves(
        0.001,
        |at| (1, [0.0; 3], [at, 0.0, 9.0]),
        |at| (1, [0.0; 3], [at + 0.5, 0.0, 9.0]),
    );
}

#[test]
fn curves_that_differ_only_in_ignored_height_all_tie() {
    assert_resolves(0.0, |at| (1, [0.0, at, 0.0], [1.0; 3]), |at| (1, [0.5, at, 0.0], [1.0; 3]));
}

#[test]
fn curves_so_far_off_that_distances_round_alike_all_tie() {
    assert_resolves(1.0, |at| (1, [at; 3], [at; 3]), |at| (1, [1e18, at, 0.0], [at; 3]));
}

#[test]
fn prefabs_that_share_their_low_bits_are_told_apart() {
    let prefab = |at: f32| (at as u64) << 44;
    assert_resolves(
        1.0,
        |at| (prefab(at), [0.0; 3], [1.0; 3]),
        |at| (prefab(at), [2.0; 3], [1.0; 3]),
    );
}

#[test]
fn a_definition_repeated_at_the_centre_of_a_ring_is_not_searched_again() {
    let spoke = |at: f32| (1, [0.0; 3], [900.0 * at.cos(), 0.0, 900.0 * at.sin()]);
    assert_resolves(1.0, spoke, |_| (1, [0.0; 3], [0.0; 3]));
}
