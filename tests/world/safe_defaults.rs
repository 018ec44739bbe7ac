//! What a world must not give away, and what it must not keep quiet about.

use nearcast::world::{
    EntityOptions, Focus, ObserverId, ObserverOptions, Override, Reason, World, WorldOptions,
};
use nearcast::{EntityId, ErrorKind};

const VIEWER: ObserverId = ObserverId(1);
const HERO: EntityId = EntityId(1);
const OTHER: EntityId = EntityId(2);
const SHIP: EntityId = EntityId(3);
const DART: EntityId = EntityId(4);
const STEALTH: u32 = 2;
const LINGER: usize = 10;
/// Twice the default leave radius.
const LINGER_BOUND: f64 = 272.0;
const STEP: f64 = 1.0 / 64.0;

/// The viewer owns and follows the hero, who stands at 0, and holds another player 100 away.
fn two_players() -> World {
    let mut options = WorldOptions::default();
    options.linger = LINGER as u32;
    let mut world = World::new(&options).unwrap();
    world.add_entity(HERO, [0.0; 3], &Default::default()).unwrap();
    world.set_entity_owner(HERO, VIEWER).unwrap();
    world.add_entity(OTHER, [100.0, 0.0, 0.0], &Default::default()).unwrap();
    world.add_observer(VIEWER, &Default::default()).unwrap();
    world.set_foci(VIEWER, &[Focus::following(HERO)]).unwrap();
    assert_eq!(world.tick().unwrap().of(VIEWER).enters, [HERO, OTHER]);
    world
}

fn place(world: &mut World, id: EntityId, x: f64) {
    assert_eq!(world.set_positions([(id, [x, 0.0, 0.0])]).unwrap().skipped(), 0);
}

/// For how many more ticks the viewer holds the other player.
fn ticks_kept(world: &mut World) -> usize {
    (0..100).position(|_| world.tick().unwrap().of(VIEWER).leaves.contains(&OTHER)).unwrap()
}

/// Adds a cloaked ship 50 km away with 20 crew, and sticks the viewer's dart to it.
fn with_dart_on_cloaked_ship() -> World {
    let mut world = two_players();
    world.add_entity(SHIP, [50_000.0, 0.0, 0.0], &Default::default()).unwrap();
    world.set_entity_layers(SHIP, STEALTH).unwrap();
    for id in (100..120).map(EntityId).chain([DART]) {
        world.add_entity(id, [0.0; 3], &Default::default()).unwrap();
        world.set_carrier(id, SHIP).unwrap();
    }
    world.set_entity_owner(DART, VIEWER).unwrap();
    world
}

/// The next tick's leaves and enters.
fn counts(world: &mut World) -> (usize, usize) {
    let changes = world.tick().unwrap();
    (changes.leave_count(), changes.enter_count())
}

#[test]
fn a_player_who_teleports_leaves_at_once_and_is_not_due() {
    let mut world = two_players();
    place(&mut world, OTHER, 5000.0);
    assert_eq!(world.explain(VIEWER, OTHER).unwrap().reason, Reason::Far);
    assert_eq!(ticks_kept(&mut world), 0);
    let mut due = Vec::new();
    world.due(VIEWER, &mut due).unwrap();
    assert_eq!(due, [HERO]);
}

#[test]
fn linger_reaches_exactly_twice_the_leave_radius() {
    for (x, ticks) in [(LINGER_BOUND, LINGER), (LINGER_BOUND + STEP, 0)] {
        let mut world = two_players();
        place(&mut world, OTHER, x);
        assert_eq!(ticks_kept(&mut world), ticks, "at {x}");
    }
}

#[test]
fn a_player_who_teleports_while_lingering_leaves_at_once() {
    let mut world = two_players();
    place(&mut world, OTHER, 140.0);
    assert_eq!([counts(&mut world), counts(&mut world)], [(0, 0); 2]);
    place(&mut world, OTHER, 5000.0);
    assert_eq!(ticks_kept(&mut world), 0);
}

#[test]
fn without_an_active_focus_linger_is_measured_from_the_last() {
    for (x, ticks) in [(LINGER_BOUND, LINGER), (LINGER_BOUND + STEP, 0)] {
        for dies in [true, false] {
            let mut world = two_players();
            // No tick sees this move, so it does not count.
            place(&mut world, HERO, 1.0);
            if dies { world.remove_entity(HERO) } else { world.set_foci(VIEWER, &[]) }.unwrap();
            place(&mut world, OTHER, x);
            assert_eq!(world.explain(VIEWER, OTHER).unwrap().reason.is_in(), ticks > 0);
            assert_eq!(ticks_kept(&mut world), ticks, "at {x}");
        }
    }
}

#[test]
fn the_last_foci_do_not_count_in_another_scope() {
    let mut world = two_players();
    world.set_observer_scope(VIEWER, 7).unwrap();
    world.set_entity_scope(OTHER, 7).unwrap();
    assert_eq!(ticks_kept(&mut world), 0);
}

#[test]
fn a_default_observer_sees_no_layer_that_it_was_not_granted() {
    assert_eq!(ObserverOptions::default().layers, 1);
    let mut world = two_players();
    let (mut cloaked, mut for_masters) = (EntityOptions::default(), EntityOptions::default());
    (cloaked.layers, for_masters.required_layers) = (STEALTH, 1 << 31);
    world.add_entity(EntityId(8), [0.0; 3], &cloaked).unwrap();
    world.add_entity(EntityId(9), [0.0; 3], &for_masters).unwrap();
    assert_eq!(counts(&mut world), (0, 0));
    world.set_observer_layers(VIEWER, u32::MAX).unwrap();
    assert_eq!(counts(&mut world), (0, 2));
}

#[test]
fn a_dart_does_not_give_a_cloaked_ship_away() {
    let mut world = with_dart_on_cloaked_ship();
    assert_eq!(counts(&mut world), (0, 0));
    let reasons = [SHIP, DART].map(|id| world.explain(VIEWER, id).unwrap().reason);
    assert_eq!(reasons, [Reason::Layers, Reason::Carrier]);
}

#[test]
fn a_character_aboard_pulls_a_cloaked_ship_in_while_it_is_followed() {
    let mut world = with_dart_on_cloaked_ship();
    world.set_carrier(HERO, SHIP).unwrap();
    assert_eq!(counts(&mut world), (1, 22));
    world.set_foci(VIEWER, &[Focus::at([0.0, 0.0, 9000.0])]).unwrap();
    assert_eq!(counts(&mut world), (23, 0));
    world.set_foci(VIEWER, &[Focus::following(HERO)]).unwrap();
    assert_eq!(counts(&mut world), (0, 23));
}

#[test]
fn a_dart_pulls_in_a_ship_that_passes_the_layers() {
    let mut world = with_dart_on_cloaked_ship();
    world.set_override(VIEWER, SHIP, Some(Override::Allow)).unwrap();
    assert_eq!(counts(&mut world), (0, 22));
    world.set_override(VIEWER, SHIP, None).unwrap();
    assert_eq!(counts(&mut world), (22, 0));
    world.set_entity_layers(SHIP, 1).unwrap();
    assert_eq!(counts(&mut world), (0, 22));
}

#[test]
fn a_position_out_of_range_is_reported_and_counted_for_good() {
    let mut world = two_players();
    assert_eq!(world.stats().rows_skipped, 0);
    for total in [2, 4] {
        let rows = [(HERO, [1.0; 3]), (OTHER, [2e7; 3]), (EntityId(99), [0.0; 3])];
        let error = world.set_positions(rows).unwrap().first_error().unwrap();
        assert_eq!((error.kind(), error.row()), (ErrorKind::Invalid, Some(1)));
        assert_eq!(world.stats().rows_skipped, total);
        world.tick().unwrap();
        assert_eq!(world.stats().rows_skipped, total);
    }
}

#[test]
fn claims_and_a_whole_ship_can_exceed_the_budget() {
    let mut world = with_dart_on_cloaked_ship();
    world.set_observer_budget(VIEWER, 2).unwrap();
    world.set_entity_layers(SHIP, 1).unwrap();
    world.set_carrier(DART, EntityId::NONE).unwrap();
    place(&mut world, SHIP, 10.0);
    world.add_entity(EntityId(9), [20.0; 3], &Default::default()).unwrap();
    assert_eq!([counts(&mut world), counts(&mut world)], [(0, 22), (0, 1)]);
}
