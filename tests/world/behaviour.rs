//! Promises that brute force cannot check: work, limits, words and hostile shapes.

use nearcast::world::{
    EntityOptions, Focus, ObserverId, ObserverOptions, Reason, World, WorldOptions,
};
use nearcast::{EntityId, ErrorKind};

use crate::town::Town;

const VIEWER: ObserverId = ObserverId(1);

/// Entities 1 to `entities` stand in a row, `spacing` apart, and the observers look from 0.
fn row_of(entities: u64, spacing: f64, observers: u64, options: &WorldOptions) -> World {
    let mut world = World::new(options).unwrap();
    for id in 1..=entities {
        world
            .add_entity(EntityId(id), [id as f64 * spacing, 0.0, 0.0], &Default::default())
            .unwrap();
    }
    for id in (1..=observers).map(ObserverId) {
        world.add_observer(id, &Default::default()).unwrap();
        world.set_foci(id, &[Focus::at([0.0; 3])]).unwrap();
    }
    world
}

#[test]
fn a_world_at_rest_reviews_nobody() {
    let mut world = row_of(1000, 1.0, 50, &Default::default());
    let rows = || (1..1001_u32).map(|id| (EntityId(id.into()), [id as f32, 0.0, 0.0]));
    world.tick().unwrap();
    world.set_positions(rows()).unwrap();
    world.tick().unwrap();
    assert_eq!(world.stats().observers_reviewed, 0);
}

#[test]
fn one_mover_makes_nobody_scan() {
    let mut world = row_of(1000, 1.0, 50, &Default::default());
    world.tick().unwrap();
    world.set_positions([(EntityId(125), [119.0, 0.0, 0.0])]).unwrap();
    assert_eq!(world.tick().unwrap().enter_count(), 50);
    assert_eq!((world.stats().blocks_scanned, world.stats().pairs_decided), (0, 50));
}

#[test]
fn cells_follow_the_foci_when_the_worlds_radius_is_far_off() {
    let mut world = row_of(3200, 0.05, 100, &Default::default());
    let mut look_from = |x: f64, radius: f64| {
        for id in (1..=100).map(ObserverId) {
            world.set_foci(id, &[Focus::at([x, 0.0, 0.0]).with_radius(radius)]).unwrap();
        }
        world.tick().unwrap();
        (world.stats().blocks_scanned, world.observer(VIEWER).unwrap().held_count)
    };
    look_from(30.0, 120.0);
    let (with_large_cells, _) = look_from(30.0, 1.0);
    (0..200).for_each(|_| _ = look_from(30.0, 1.0));
    let (with_small_cells, held) = look_from(30.01, 1.0);
    assert!((670..=682).contains(&held), "{held} are within the margin");
    assert!(with_small_cells < with_large_cells * 3 / 4);
}

#[test]
fn a_cell_that_thins_out_gives_its_blocks_back() {
    let mut world = row_of(640, 0.01, 1, &Default::default());
    world.tick().unwrap();
    (1..=640).filter(|id| id % 32 != 0).for_each(|id| world.remove_entity(EntityId(id)).unwrap());
    assert_eq!(world.tick().unwrap().leave_count(), 620);
    (0..80).for_each(|_| assert_eq!(world.tick().unwrap().iter().len(), 0));
    world.set_foci(VIEWER, &[Focus::at([1.0; 3])]).unwrap();
    world.tick().unwrap();
    assert_eq!(world.stats().blocks_scanned, 1);
}

#[test]
fn a_passenger_that_leaves_does_not_take_its_ship_past_the_budget() {
    let mut world = row_of(1, 1.0, 1, &Default::default());
    let [stowaway, near, ship] = [1, 2, 3].map(EntityId);
    world.set_observer_budget(VIEWER, 1).unwrap();
    assert_eq!(world.tick().unwrap().of(VIEWER).enters, [stowaway]);
    world.add_entity(near, [5.0, 0.0, 0.0], &Default::default()).unwrap();
    world.add_entity(ship, [9.0, 0.0, 0.0], &Default::default()).unwrap();
    world.set_carrier(stowaway, ship).unwrap();
    world.set_entity_layers(stowaway, 0).unwrap();

    let change = world.tick().unwrap().of(VIEWER);
    assert_eq!((change.leaves, change.enters), (&[stowaway][..], &[near][..]));
    let change = world.tick().unwrap().of(VIEWER);
    assert_eq!((change.leaves, change.enters), (&[][..], &[ship][..]));
}

#[test]
fn a_rider_enters_with_a_held_carrier_that_boards_another_on_the_same_tick() {
    let mut world = row_of(3, 1000.0, 1, &Default::default());
    let [rider, boat, ship] = [1, 2, 3].map(EntityId);
    world.set_entity_owner(boat, VIEWER).unwrap();
    assert_eq!(world.tick().unwrap().of(VIEWER).enters, [boat]);
    world.set_carriers([(rider, boat), (boat, ship)]).unwrap();
    assert_eq!(world.tick().unwrap().of(VIEWER).enters, [ship, rider]);
}

#[test]
fn a_few_movers_that_everyone_watches_make_everyone_scan_instead() {
    let mut world = row_of(3000, 1000.0, 100, &Default::default());
    let beacons = || (1..51_u32).map(|id| EntityId(id.into()));
    beacons().for_each(|id| world.set_entity_radius(id, 60_000.0).unwrap());
    assert_eq!(world.tick().unwrap().enter_count(), 50 * 100);
    world.set_positions(beacons().map(|id| (id, [id.0 as f64 * 1000.0, 0.0, 1.0]))).unwrap();
    assert_eq!(world.tick().unwrap().iter().len(), 0);
    assert!(world.stats().blocks_scanned >= 100);
}

#[test]
fn spectators_of_many_scopes_each_see_all_of_their_own() {
    let mut options = WorldOptions::default();
    options.cell_size = 128.0;
    let mut world = World::new(&options).unwrap();
    let (mut entity, mut observer) = (EntityOptions::default(), ObserverOptions::default());
    for round in 0..3 {
        for scope in 2..40 {
            (entity.scope, observer.scope) = (scope, scope);
            let at = [round as f64 * 5000.0, 0.0, scope as f64 * 100.0];
            world.add_entity(EntityId(100 * round + scope), at, &entity).unwrap();
            if round == 0 {
                world.add_observer(ObserverId(scope), &observer).unwrap();
                let focus = Focus::at([0.0; 3]).with_radius(1e5);
                world.set_foci(ObserverId(scope), &[focus]).unwrap();
            }
        }
        let changes = world.tick().unwrap();
        for scope in 2..40 {
            assert_eq!(changes.of(ObserverId(scope)).enters, [EntityId(100 * round + scope)]);
        }
    }
}

#[test]
fn a_large_radius_is_exact_in_every_block() {
    const STEP: f64 = 1.0 / 64.0;
    let mut world = row_of(100, 0.0, 1, &Default::default());
    let ids = || (1..101_u32).map(|id| EntityId(id.into()));
    ids().for_each(|id| world.set_entity_radius(id, 5000.0).unwrap());
    for (x, enters, leaves) in
        [(5000.0 + STEP, 0, 0), (5000.0, 100, 0), (5016.0, 0, 0), (5016.0 + STEP, 0, 100)]
    {
        world.set_positions(ids().map(|id| (id, [x, 0.0, 0.0]))).unwrap();
        let changes = world.tick().unwrap();
        assert_eq!((changes.enter_count(), changes.leave_count()), (enters, leaves), "at {x}");
    }
}

#[test]
fn a_tick_that_claims_take_past_the_limit_still_lists_what_is_near() {
    let mut options = WorldOptions::default();
    options.max_enters = 100;
    let mut world = row_of(200, 1000.0, 1, &options);
    (1..=200).for_each(|id| world.set_entity_owner(EntityId(id), VIEWER).unwrap());
    world.add_entity(EntityId(201), [0.0; 3], &Default::default()).unwrap();
    let changes = world.tick().unwrap();
    assert_eq!((changes.was_limited(), changes.enter_count()), (true, 201));
}

#[test]
fn threads_share_a_large_tick_and_give_the_same_lists() {
    let [mut alone, mut shared] = [1, 3].map(|threads| Town::new(2600, threads));
    for _ in 0..6 {
        assert_eq!(alone.tick(), shared.tick());
        assert!(alone.world.changes().iter().eq(shared.world.changes().iter()));
        assert!(shared.world.stats().parts > 1);
    }
}

#[test]
fn past_the_limit_arrivals_wait_nearest_first_and_the_tick_says_so() {
    for parts in [1, 4] {
        let mut options = WorldOptions::default();
        options.max_enters = 5000;
        let mut world = row_of(2500, 0.04, 5, &options);
        for (first, last, was_limited) in [(1, 1000, true), (1001, 2000, true), (2001, 2500, false)]
        {
            let changes = world.begin_tick(parts).unwrap().end().unwrap();
            assert_eq!((changes.was_limited(), changes.iter().len()), (was_limited, 5));
            assert!(
                changes.iter().all(|change| change.enters.iter().map(|id| id.0).eq(first..=last))
            );
        }
        (1..=2500).for_each(|id| world.remove_entity(EntityId(id)).unwrap());
        assert_eq!(world.tick().unwrap().leave_count(), 12_500);
    }
}

#[test]
fn past_the_limit_a_crowd_does_not_stall_a_player_elsewhere() {
    for parts in [1, 4] {
        let mut options = WorldOptions::default();
        options.max_enters = 1000;
        let mut world = row_of(5000, 0.01, 1, &options);
        (2..=1000).for_each(|id| world.add_observer(ObserverId(id), &Default::default()).unwrap());
        let (traveller, village) = (ObserverId(2), [9000.0, 0.0, 0.0]);
        world.set_foci(traveller, &[Focus::at(village)]).unwrap();
        for id in (5001..=5050).map(EntityId) {
            world.add_entity(id, village, &Default::default()).unwrap();
        }
        let changes = world.begin_tick(parts).unwrap().end().unwrap();
        assert_eq!(
            (changes.of(traveller).enters.len(), changes.of(VIEWER).enters.len()),
            (50, 500)
        );
    }
}

#[test]
fn a_split_tick_that_is_dropped_still_ends() {
    let mut world = row_of(2, 1.0, 1, &Default::default());
    assert_eq!(world.begin_tick(0).unwrap_err().kind(), ErrorKind::Invalid);
    let tick = world.begin_tick(2).unwrap();
    assert_eq!(tick.run_part(2).unwrap_err().kind(), ErrorKind::Invalid);
    drop(tick);
    assert_eq!(world.changes().of(VIEWER).enters, [EntityId(1), EntityId(2)]);
}

#[test]
fn a_radius_too_large_for_16_bits_is_still_exact() {
    let mut options = WorldOptions::default();
    (options.precision, options.radius, options.margin, options.linger) = (0, 5e8, 0.0, 2);
    let mut world = row_of(2, 0.0, 1, &options);
    world.set_carrier(EntityId(2), EntityId(1)).unwrap();
    let mut counts_at = |z: f64| {
        // A focus that is set again makes the observer scan.
        world.set_foci(VIEWER, &[Focus::at([0.0; 3])]).unwrap();
        world.set_positions([(EntityId(1), [3e8, 0.0, z])]).unwrap();
        let changes = world.tick().unwrap();
        (changes.enter_count(), changes.leave_count())
    };
    let (on_the_radius, beyond) = (4e8, 4e8 + 1.0);
    let path = [beyond, on_the_radius, on_the_radius, beyond, beyond, beyond];
    assert_eq!(path.map(&mut counts_at), [(0, 0), (2, 0), (0, 0), (0, 0), (0, 0), (0, 2)]);
}

#[test]
fn a_chain_far_deeper_than_the_stack_enters_and_leaves_in_order() {
    const DEPTH: u64 = 200_000;
    let mut world = row_of(DEPTH, 0.0, 1, &Default::default());
    (1..DEPTH).for_each(|id| world.set_carrier(EntityId(id), EntityId(id + 1)).unwrap());
    assert!(world.tick().unwrap().of(VIEWER).enters.iter().map(|id| id.0).eq((1..=DEPTH).rev()));
    assert_eq!(world.explain(VIEWER, EntityId(1)).unwrap().reason, Reason::Riding);
    world.set_positions([(EntityId(DEPTH), [1e4; 3])]).unwrap();
    assert!(world.tick().unwrap().of(VIEWER).leaves.iter().map(|id| id.0).eq(1..=DEPTH));
}

#[test]
fn an_explanation_reads_as_a_sentence() {
    let mut world = row_of(2, 100.0, 1, &Default::default());
    let words = |world: &World, id| world.explain(VIEWER, EntityId(id)).unwrap().to_string();
    assert_eq!(
        words(&world, 1),
        "Observer 1 is waiting for entity 1: it is within the enter radius. The nearest focus is 100.00 away."
    );
    world.tick().unwrap();
    world.set_carrier(EntityId(1), EntityId(2)).unwrap();
    assert_eq!(
        words(&world, 1),
        "Observer 1 is about to lose entity 1: the observer does not see its carrier. It is aboard entity 2. \
         The nearest focus is 200.00 away."
    );
}

#[test]
fn a_passenger_reads_back_at_its_root_from_the_current_origin() {
    let mut world = row_of(2, 100.0, 0, &Default::default());
    world.set_carrier(EntityId(1), EntityId(2)).unwrap();
    world.set_entity_scope(EntityId(2), 7).unwrap();
    world.set_origin([50.0, 9.0, -1.5]).unwrap();
    let info = world.entity(EntityId(1)).unwrap();
    assert_eq!((info.position, info.options.scope), ([150.0, 0.0, 1.5], 7));
    assert_eq!((info.carrier, info.root), (EntityId(2), EntityId(2)));
}
