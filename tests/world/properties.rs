//! Every instruction set, cell size, thread count and split gives the answers of brute force.
//!
//! `NEARCAST_SEEDS=100` plays that many times as long, and `NEARCAST_SEED=7` only the game that a
//! failure names.

use crate::play::{Game, Play, Reached};

const SMALL: Game = Game {
    entity_ids: 14,
    observer_ids: 3,
    ticks: 120,
    radius: 100,
    extent: 160,
    centre: 0,
    edits: 4,
    boardings: 0,
    rarity: 3,
    busy_ticks: 3,
    spike: 0,
    spike_is_held: false,
    max_enters: 1 << 25,
    has_one_scope: false,
    has_updates: true,
    view_radii: &[0],
    views: 1,
    sources: 0,
    budget: 0,
    cap: 0,
    link: 2,
    weight: 1,
    entity_radius: 0,
};

/// Large enough that a world treats few movers or touches in one way, and many in another.
const MEDIUM: Game = Game {
    entity_ids: 150,
    observer_ids: 8,
    ticks: 60,
    extent: 110,
    rarity: 10,
    link: 12,
    ..SMALL
};

/// Between them, the games must get to each of `states`.
#[track_caller]
fn play(game: Game, seeds: u64, states: &[&str]) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    if let Some(seed) = setting("NEARCAST_SEED") {
        return drop(Play::run(game, seed));
    }
    let seeds = 0..seeds * setting("NEARCAST_SEEDS").unwrap_or(1);
    let reached: Reached = seeds.flat_map(|seed| Play::run(game, seed)).collect();
    let states = states.iter().chain(&["Near", "a leave: Far"]);
    let missed: Vec<_> = states.filter(|&&state| !reached.contains(state)).collect();
    assert!(missed.is_empty(), "the games are too dull to get to {missed:?}");
}

#[test]
fn tangled_rules_agree_with_brute_force() {
    let reasons = ["Claimed", "Riding", "Reach", "Shared", "Margin", "Linger"];
    let leaves = ["Never", "Scope", "Carrier", "Layers", "Group", "Capped", "Removed"];
    let leaves = leaves.map(|reason| format!("a leave: {reason}"));
    play(SMALL, 40, &Vec::from_iter(leaves.iter().map(String::as_str).chain(reasons)));
}

#[test]
fn a_world_without_updates_agrees_with_brute_force() {
    play(Game { has_updates: false, ..SMALL }, 8, &[]);
    play(Game { has_updates: false, ..MEDIUM }, 2, &[]);
}

#[test]
fn many_edits_between_ticks_agree_with_brute_force() {
    play(Game { edits: 40, ticks: 50, ..SMALL }, 12, &["Shared", "updates"]);
}

#[test]
fn carriers_that_keep_changing_agree_with_brute_force() {
    let game = Game { observer_ids: 6, boardings: 3, rarity: 5, ..SMALL };
    play(game, 6, &["a leave: Carrier"]);
    play(Game { entity_ids: 30, budget: 1, cap: 4, sources: 1, ..game }, 10, &["a backlog"]);
}

#[test]
fn pairs_exactly_on_a_radius_agree_with_brute_force() {
    play(Game { radius: 5, extent: 7, rarity: 8, cap: 4, ..SMALL }, 6, &["a leave: Capped"]);
}

#[test]
fn radii_too_large_for_16_bits_agree_with_brute_force() {
    for radius in [32_750, 70_000, 600_000_000] {
        play(Game { radius, extent: radius * 3 / 2, ..SMALL }, 3, &[]);
        play(Game { radius, extent: radius * 3 / 2, ticks: 30, ..MEDIUM }, 1, &["updates"]);
    }
}

#[test]
fn the_corner_of_the_world_agrees_with_brute_force() {
    for centre in [-1 << 30, 1 << 30] {
        play(Game { centre, extent: 300, ..SMALL }, 2, &[]);
    }
}

#[test]
fn cells_of_many_blocks_agree_with_brute_force() {
    let game = Game { entity_ids: 600, observer_ids: 6, extent: 90, edits: 30, ..MEDIUM };
    play(Game { rarity: 20, ticks: 40, link: 100, ..game }, 2, &["a wait: Bytes"]);
}

#[test]
fn a_crowd_of_observers_agrees_with_brute_force() {
    let game = Game { entity_ids: 60, observer_ids: 170, extent: 30, edits: 8, ..MEDIUM };
    play(Game { rarity: 40, ticks: 20, ..game }, 2, &["updates"]);
}

#[test]
fn a_crowded_cell_that_many_watch_agrees_with_brute_force() {
    let game = Game { entity_ids: 1300, observer_ids: 3, views: 50, extent: 12, ..MEDIUM };
    let game = Game { radius: 400, view_radii: &[0, 8, 20], centre: 60, ..game };
    play(Game { rarity: 200, ticks: 18, link: 500, ..game }, 2, &["updates"]);
}

#[test]
fn few_touches_and_many_agree_with_brute_force() {
    let waits = ["a wait: Bytes", "a wait: Period", "a wait: Paused", "a lost list", "a timeout"];
    play(MEDIUM, 6, &waits);
    play(Game { busy_ticks: 1, link: 0, ..MEDIUM }, 4, &waits[1..]);
    play(Game { busy_ticks: 7, ticks: 30, ..MEDIUM }, 3, &waits);
}

#[test]
fn touches_that_few_observers_see_agree_with_brute_force() {
    play(
        Game { entity_ids: 300, observer_ids: 3, extent: 500, rarity: 60, ..MEDIUM },
        3,
        &["updates"],
    );
}

#[test]
fn ties_at_the_byte_limit_agree_with_brute_force() {
    let game = Game { observer_ids: 3, ticks: 40, extent: 40, busy_ticks: 6, rarity: 60, ..MEDIUM };
    play(game, 6, &["a wait: Bytes"]);
    // From an age of 2, this weight makes scores too large for a float to hold.
    play(Game { weight: 255, ..game }, 3, &["a wait: Bytes"]);
}

#[test]
fn many_views_agree_with_brute_force() {
    let game =
        Game { entity_ids: 80, observer_ids: 4, views: 40, extent: 500, ticks: 40, ..MEDIUM };
    play(Game { rarity: 6, ..game }, 3, &["Margin", "updates"]);
    play(Game { rarity: 60, sources: 1, cap: 20, ..game }, 3, &["Shared", "a leave: Capped"]);
}

#[test]
fn radii_that_change_the_grids_agree_with_brute_force() {
    let game = Game { entity_ids: 800, observer_ids: 2, views: 70, radius: 4000, ..MEDIUM };
    let game = Game { extent: 500, view_radii: &[2500, 150, 2500, 2500], centre: 600, ..game };
    let game = Game { ticks: 140, rarity: 400, busy_ticks: 1, edits: 2, ..game };
    play(game, 1, &["a grid built", "a grid dropped"]);
}

#[test]
fn a_sparse_world_that_widens_its_cells_agrees_with_brute_force() {
    let game = Game { entity_ids: 300, observer_ids: 5, views: 8, extent: 2500, ..MEDIUM };
    play(Game { ticks: 70, rarity: 2000, busy_ticks: 2, ..game }, 3, &["a grid dropped"]);
}

#[test]
fn entities_that_share_a_radius_of_their_own_agree_with_brute_force() {
    play(Game { entity_radius: 70, extent: 200, rarity: 30, ..MEDIUM }, 3, &["Margin"]);
    play(Game { entity_radius: 33, extent: 60, ..SMALL }, 4, &["Margin"]);
}

#[test]
fn a_world_of_one_scope_agrees_with_brute_force() {
    let game = Game { has_one_scope: true, cap: 5, budget: 2, ..SMALL };
    play(Game { observer_ids: 5, sources: 1, ..game }, 6, &["Shared", "a leave: Capped"]);
    play(Game { has_one_scope: true, ..MEDIUM }, 2, &["a wait: Bytes"]);
}

#[test]
fn many_sources_agree_with_brute_force() {
    let game = Game { observer_ids: 16, sources: 7, extent: 300, edits: 10, ticks: 60, ..SMALL };
    play(Game { boardings: 1, ..game }, 5, &["Shared", "a leave: Capped"]);
    play(Game { entity_ids: 40, max_enters: 12, ..game }, 2, &["Shared", "a limited tick"]);
}

#[test]
fn sharing_agrees_with_brute_force() {
    play(Game { observer_ids: 8, sources: 2, ..SMALL }, 12, &["Shared", "a leave: Capped"]);
    play(Game { sources: 2, extent: 200, ..MEDIUM }, 4, &["Shared", "updates"]);
}

#[test]
fn backlogs_agree_with_brute_force() {
    for busy_ticks in [0, 3] {
        let game = Game { entity_ids: 70, budget: 1, busy_ticks, edits: 8, rarity: 6, ..MEDIUM };
        play(game, 3, &["a backlog", "Riding"]);
        play(Game { cap: 10, sources: 1, ..game }, 4, &["a backlog", "Shared", "a leave: Capped"]);
    }
}

#[test]
fn past_max_enters_arrivals_wait_as_under_a_budget() {
    play(Game { max_enters: 3, observer_ids: 5, sources: 1, ..SMALL }, 10, &["a limited tick"]);
    for (sources, cap) in [(0, 0), (2, 0), (1, 25)] {
        play(Game { max_enters: 40, sources, cap, ticks: 40, ..MEDIUM }, 2, &["a limited tick"]);
    }
}

#[test]
fn a_world_that_compacts_after_a_spike_agrees_with_brute_force() {
    let game = Game { entity_ids: 30, observer_ids: 6, ticks: 50, spike: 3000, edits: 6, ..SMALL };
    play(
        Game { sources: 1, budget: 1, cap: 6, rarity: 4, ..game },
        4,
        &["memory given back", "Shared"],
    );
    play(Game { observer_ids: 14, sources: 8, ..game }, 1, &["memory given back", "Shared"]);
}

#[test]
fn a_world_that_shrinks_its_holdings_after_a_spike_agrees_with_brute_force() {
    let game = Game { entity_ids: 30, observer_ids: 12, ticks: 50, sources: 6, cap: 6, ..SMALL };
    play(Game { spike: 900, spike_is_held: true, budget: 1, ..game }, 2, &["memory given back"]);
}
