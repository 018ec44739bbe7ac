//! Every instruction set, cell size, thread count and split gives the lists of brute force, in the
//! same order. `NEARCAST_SEEDS=100` plays that many times as long.

use crate::play::{Game, Play};

const SMALL: Game = Game {
    entity_ids: 14,
    observer_ids: 3,
    ticks: 120,
    radius: 100,
    extent: 160,
    centre: 0,
    edits: 3,
    rarity: 3,
    spike: 0,
};

fn play(game: Game, seeds: u64) {
    let factor = std::env::var("NEARCAST_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    let entries: usize = (0..seeds * factor).map(|seed| Play::run(game, seed)).sum();
    assert!(
        entries as u64 > seeds * u64::from(game.ticks) / 2,
        "the game is too dull to prove much"
    );
}

#[test]
fn tangled_rules_agree_with_brute_force() {
    play(SMALL, 20);
}

#[test]
fn many_edits_between_ticks_agree_with_brute_force() {
    play(Game { edits: 40, ticks: 50, ..SMALL }, 6);
}

#[test]
fn pairs_exactly_on_a_radius_agree_with_brute_force() {
    play(Game { radius: 5, extent: 7, rarity: 8, ..SMALL }, 6);
}

#[test]
fn radii_too_large_for_16_bits_agree_with_brute_force() {
    for radius in [32_750, 70_000, 600_000_000] {
        play(Game { radius, extent: radius * 3 / 2, ..SMALL }, 3);
    }
}

#[test]
fn the_corner_of_the_world_agrees_with_brute_force() {
    for centre in [-1 << 30, 1 << 30] {
        play(Game { centre, extent: 300, ..SMALL }, 2);
    }
}

#[test]
fn cells_of_many_blocks_agree_with_brute_force() {
    play(
        Game {
            entity_ids: 600,
            observer_ids: 6,
            ticks: 60,
            extent: 90,
            edits: 30,
            rarity: 20,
            ..SMALL
        },
        2,
    );
}

#[test]
fn a_crowd_of_observers_agrees_with_brute_force() {
    play(
        Game {
            entity_ids: 60,
            observer_ids: 170,
            ticks: 25,
            extent: 30,
            edits: 8,
            rarity: 40,
            ..SMALL
        },
        2,
    );
}

#[test]
fn a_long_life_after_a_spike_agrees_with_brute_force() {
    play(Game { entity_ids: 40, observer_ids: 5, ticks: 1100, spike: 10_000, ..SMALL }, 2);
}
