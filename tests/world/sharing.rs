//! Promises about sharing that brute force cannot check: work, limits and hostile shapes.

use nearcast::world::{Focus, MAX_SOURCES, ObserverId, Reason, World};
use nearcast::{EntityId, ErrorKind};

const PLAYER: ObserverId = ObserverId(1);
const WOLF: EntityId = EntityId(1);

/// Observers 1 to `count`, of which only the player has a focus, beside the wolf.
fn observers(count: u64) -> World {
    let mut world = World::new(&Default::default()).unwrap();
    (1..=count).for_each(|id| world.add_observer(ObserverId(id), &Default::default()).unwrap());
    world.set_foci(PLAYER, &[Focus::at([0.0; 3])]).unwrap();
    world.add_entity(WOLF, [10.0, 0.0, 0.0], &Default::default()).unwrap();
    world
}

#[test]
fn a_chain_far_deeper_than_the_stack_shares_within_one_tick_and_refuses_a_loop() {
    const DEPTH: u64 = 100_000;
    let (mut world, last) = (observers(DEPTH), ObserverId(DEPTH));
    // From both ends, since a search for a loop in only one direction would make one of them slow.
    for id in (2..DEPTH / 2).chain((DEPTH / 2..=DEPTH).rev()) {
        world.share(ObserverId(id), ObserverId(id - 1)).unwrap();
    }
    assert_eq!(world.share(PLAYER, last).unwrap_err().kind(), ErrorKind::Cycle);
    world.enable_updates(&Default::default()).unwrap();
    assert_eq!(world.tick().unwrap().enter_count() as u64, DEPTH);

    world.set_positions([(WOLF, [20.0, 0.0, 0.0])]).unwrap();
    let found = world.explain(last, WOLF).unwrap();
    assert_eq!((found.reason, found.distance), (Reason::Shared, Some(20.0)));
    assert_eq!(world.tick().unwrap().update_count() as u64, DEPTH);
    let mut holders = Vec::new();
    world.holders(WOLF, &mut holders).unwrap();
    assert_eq!(holders.len() as u64, DEPTH);

    world.remove_observer(PLAYER).unwrap();
    assert_eq!(world.tick().unwrap().leave_count() as u64, DEPTH - 1);
}

#[test]
fn a_ladder_with_countless_paths_is_walked_once() {
    let mut world = observers(400);
    // Each pair shares both of the pair before it.
    for id in 3..=400 {
        let before = (id - 1) / 2 * 2;
        world.share(ObserverId(id), ObserverId(before)).unwrap();
        world.share(ObserverId(id), ObserverId(before - 1)).unwrap();
    }
    assert_eq!(world.share(PLAYER, ObserverId(400)).unwrap_err().kind(), ErrorKind::Cycle);
    assert_eq!(world.explain(ObserverId(400), WOLF).unwrap().distance, Some(10.0));
    assert_eq!(world.tick().unwrap().enter_count(), 399);
}

#[test]
fn an_observers_sources_stop_at_their_limit() {
    let most = MAX_SOURCES as u64;
    let (mut world, team) = (observers(most + 2), ObserverId(most + 2));
    (1..=most).for_each(|id| world.share(team, ObserverId(id)).unwrap());
    assert_eq!(world.share(team, ObserverId(most + 1)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(world.share(team, PLAYER), Ok(()));
    assert_eq!(world.observer(team).unwrap().source_count, MAX_SOURCES);
    assert_eq!(world.tick().unwrap().of(team).enters, [WOLF]);
}

#[test]
fn spectators_have_work_only_when_their_source_has_news() {
    let mut world = observers(100);
    (2..=100).for_each(|id| world.share(ObserverId(id), PLAYER).unwrap());
    assert_eq!(world.tick().unwrap().enter_count(), 100);
    for (x, leaves) in [(20.0, 0), (500.0, 100)] {
        world.set_positions([(WOLF, [x, 0.0, 0.0])]).unwrap();
        assert_eq!(world.tick().unwrap().leave_count(), leaves);
        assert_eq!(
            (world.stats().observers_reviewed, world.stats().pairs_decided),
            (leaves, leaves)
        );
    }
}
