//! Promises about updates that brute force cannot check: work, memory, words and rare scores.

use nearcast::EntityId;
use nearcast::world::{Ack, Focus, MAX_ACK_TICKS, ObserverId, Tier, World};

use crate::allocations;

const CLIENT: ObserverId = ObserverId(1);
const HEALTH: u32 = 2;

/// After one tick, in which each observer came to hold entities 1 to `entities`.
fn holding(entities: u64, observers: u64) -> World {
    let mut world = World::new(&Default::default()).unwrap();
    world.enable_updates(&Default::default()).unwrap();
    (1..=entities).for_each(|id| add(&mut world, id, 50.0));
    for id in (1..=observers).map(ObserverId) {
        world.add_observer(id, &Default::default()).unwrap();
        world.set_foci(id, &[Focus::at([0.0; 3])]).unwrap();
    }
    assert_eq!(world.tick().unwrap().enter_count() as u64, entities * observers);
    world
}

fn add(world: &mut World, id: u64, x: f64) {
    world.add_entity(EntityId(id), [x, 0.0, 0.0], &Default::default()).unwrap();
}

/// Touches some entities, ticks, and returns the ids in the client's list.
fn sent_after_touching(world: &mut World, ids: &[u64]) -> Vec<u64> {
    world.touch(ids.iter().map(|&id| (EntityId(id), HEALTH))).unwrap();
    world.tick().unwrap().updates_of(CLIENT).iter().map(|update| update.entity.0).collect()
}

#[test]
fn a_client_that_never_answers_takes_bounded_memory() {
    let mut world = holding(20, 1);
    world.set_observer_link(CLIENT, u32::MAX, MAX_ACK_TICKS).unwrap();
    let mut bytes_after = |ticks: u32| {
        for _ in 0..ticks {
            world.touch((1..21_u32).map(|id| (EntityId(id.into()), HEALTH))).unwrap();
            assert_eq!(world.tick().unwrap().update_count(), 20);
        }
        allocations::bytes_held()
    };
    assert_eq!(bytes_after(2 * MAX_ACK_TICKS), bytes_after(8 * MAX_ACK_TICKS));
    let stats = world.link_stats(CLIENT).unwrap();
    assert_eq!((stats.lists_unanswered, stats.lists_timed_out), (1024, 9 * 1024));
}

#[test]
fn forged_repeated_and_ancient_answers_take_no_memory_and_resend_nothing() {
    let mut world = holding(1, 2);
    (1..=2).for_each(|id| world.set_observer_link(ObserverId(id), u32::MAX, 100).unwrap());
    assert_eq!(sent_after_touching(&mut world, &[1]), [1]);
    world.acknowledge([Ack::delivered(CLIENT, 2)]).unwrap();
    let lies = (0..40_000).map(|row| Ack::lost(CLIENT, [1, 2, 3, u64::MAX][row % 4]));
    let lie = || assert_eq!(world.acknowledge(lies).unwrap().skipped(), 20_000);
    assert_eq!(allocations::on_this_thread(lie), 0);
    assert_eq!(world.tick().unwrap().update_count(), 0);
    assert_eq!(world.link_stats(ObserverId(2)).unwrap().lists_unanswered, 1);
}

#[test]
fn a_touch_makes_work_only_for_those_who_hold_the_entity() {
    let mut world = holding(100, 50);
    add(&mut world, 101, 5000.0);
    world.set_entity_owner(EntityId(101), CLIENT).unwrap();
    world.tick().unwrap();
    for (touched, reviewed) in [(&[][..], 0), (&[101], 1), (&[], 0)] {
        assert_eq!(sent_after_touching(&mut world, touched), touched);
        assert_eq!(world.stats().observers_reviewed, reviewed);
    }
}

#[test]
fn scores_that_are_equal_as_floats_still_rank_exactly() {
    let (near, far, last_tick) = (4, 5, 924);
    let scores: [u64; 2] = [129 * 254 * 65_535, 923 * 71 * 32_767];
    assert_eq!((scores[0] + 1, scores[0] as f32), (scores[1], scores[1] as f32));

    let mut world = World::new(&Default::default()).unwrap();
    world.enable_updates(&Default::default()).unwrap();
    world.set_tiers(&[Tier::new(10.0, 1), Tier::new(100.0, 2)]).unwrap();
    world.add_observer(CLIENT, &Default::default()).unwrap();
    world.set_foci(CLIENT, &[Focus::at([0.0; 3])]).unwrap();
    // Two claimed entities take the link's one byte on the ticks when the others start to wait.
    for (id, owner, weight) in [(1, 1, 255), (2, 1, 255), (far, 0, 71)] {
        add(&mut world, id, 50.0);
        world.set_entity_owner(EntityId(id), ObserverId(owner)).unwrap();
        world.set_entity_weight(EntityId(id), weight).unwrap();
    }
    for tick in 1..=last_tick {
        let (touched, sent): (&[u64], &[u64]) = match tick {
            2 => (&[1, 2, far], &[1]),
            796 => (&[near], &[2]),
            924 => (&[], &[far]),
            _ => (&[], &[]),
        };
        if tick == last_tick - 129 {
            add(&mut world, near, 5.0);
            world.set_entity_weight(EntityId(near), 254).unwrap();
        }
        world.set_observer_link(CLIENT, sent.len() as u32, 0).unwrap();
        assert_eq!(sent_after_touching(&mut world, touched), sent, "on tick {tick}");
    }
    let last_sent = world.explain_update(CLIENT, EntityId(near)).unwrap().last_sent;
    assert_eq!(last_sent, last_tick - 129);
}

#[test]
fn a_wait_reads_as_a_sentence() {
    let mut world = holding(2, 1);
    world.set_observer_link(CLIENT, 1, 0).unwrap();
    assert_eq!(sent_after_touching(&mut world, &[1, 2]), [1]);
    let words = |id| world.explain_update(CLIENT, EntityId(id)).unwrap().to_string();
    assert_eq!(words(1), "Observer 1 is up to date on entity 1, last sent on tick 2.");
    assert_eq!(
        words(2),
        "Observer 1 waits for fields 0x2 of entity 2: updates with higher scores used the link's \
         bytes. It was last sent on tick 1, and its period is 1."
    );
}
