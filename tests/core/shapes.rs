//! Shapes at which a quadratic or recursive implementation would never finish.

use nearcast::EntityId;
use nearcast::index::{CarrierLink, InterestIndex, Placement};
use nearcast::publish::{Change, RegionPublisher, RegionSubscriptionReceiver, SubscribeMessage};
use nearcast::region::RegionKey;

const COUNT: u64 = 300_000;
const HERE: RegionKey = RegionKey(0);

fn crowd() -> InterestIndex<()> {
    let mut index = InterestIndex::new();
    for id in 1..=COUNT {
        index.add(EntityId(id), Placement::Region(HERE), ()).unwrap();
    }
    index
}

fn link(index: &mut InterestIndex<()>, id: u64, carrier: u64) -> CarrierLink {
    index.set_carrier(EntityId(id), EntityId(carrier)).unwrap()
}

#[test]
fn a_chain_is_built_and_taken_apart_from_either_end() {
    let downwards: Vec<u64> = (2..=COUNT).collect();
    let upwards: Vec<u64> = (2..=COUNT).rev().collect();
    let mut index = crowd();
    for (build, take_apart) in [(&downwards, &upwards), (&upwards, &downwards)] {
        build.iter().for_each(|&id| assert_eq!(link(&mut index, id, id - 1), CarrierLink::Linked));
        assert_eq!(index.depth_of(EntityId(COUNT)), COUNT as usize - 1);
        assert_eq!(link(&mut index, 2, COUNT), CarrierLink::Cycle);
        assert_eq!(index.bucket(Placement::Region(HERE)).iter().count(), COUNT as usize);
        take_apart
            .iter()
            .for_each(|&id| assert_eq!(link(&mut index, id, 0), CarrierLink::Detached));
    }
}

#[test]
fn a_small_load_relinks_deep_in_a_chain_without_climbing_it() {
    let mut index = crowd();
    (2..=COUNT).for_each(|id| _ = link(&mut index, id, id - 1));
    for turn in 0..COUNT {
        assert_eq!(link(&mut index, COUNT - 1, COUNT - 3 + turn % 2), CarrierLink::Linked);
    }
}

#[test]
fn a_loaded_ferry_moves_and_updates_without_touching_its_load() {
    let mut index = crowd();
    (2..=COUNT).for_each(|id| _ = link(&mut index, id, 1));
    for turn in 1..=COUNT {
        assert_eq!(index.move_to(EntityId(1), RegionKey(turn)), Ok(true));
        index.add(EntityId(1), Placement::Region(HERE), ()).unwrap();
    }
    // Riders keep their order while most of them leave.
    (2..=COUNT).filter(|id| id % 1000 != 0).for_each(|id| _ = link(&mut index, id, 0));
    let mut left = Vec::new();
    index.collect_carried(EntityId(1), &mut left).unwrap();
    assert!(left.into_iter().eq((1..=COUNT / 1000).map(|n| EntityId(n * 1000))));
}

#[test]
fn a_crowd_waits_for_a_carrier_and_is_set_down_when_it_goes() {
    let (mut index, ferry) = (crowd(), EntityId(COUNT + 1));
    (1..=COUNT).for_each(|id| _ = link(&mut index, id, ferry.0));
    index.add(ferry, Placement::Region(RegionKey(1)), ()).unwrap();
    index.remove(ferry).unwrap();
    assert_eq!(
        (index.region_count(), index.bucket(Placement::Region(RegionKey(1))).len()),
        (1, COUNT as usize)
    );
}

#[test]
fn a_bucket_is_drained_by_position_from_either_end() {
    let mut index = crowd();
    for left in (0..COUNT as usize).rev() {
        let position = if left % 2 == 0 { 0 } else { left };
        let entry = index.bucket(Placement::Region(HERE)).get(position).unwrap();
        assert_eq!(index.remove(entry.id), Ok(Some(())));
    }
    assert!(index.is_empty());
}

#[test]
fn a_batch_that_names_every_link_of_a_chain_looks_at_each_once() {
    let (mut index, mut publisher) = (crowd(), RegionPublisher::new());
    (2..=COUNT).for_each(|id| _ = link(&mut index, id, id - 1));
    let rows = (1..=COUNT).rev().flat_map(|id| {
        let again = Change::Add { id: EntityId(id), placement: Placement::Region(HERE), value: () };
        [again, Change::Subscribe { gateway: 0, region: HERE }]
    });
    let publication = publisher.publish(&mut index, rows, None, |_, ()| {}).unwrap();
    assert!(publication.spawns().map(|spawn| spawn.id.0).eq(1..=COUNT));
}

#[test]
fn a_published_link_within_one_region_does_not_walk_the_load() {
    let (mut index, mut publisher) = (crowd(), RegionPublisher::new());
    publisher.subscribe(0, HERE).unwrap();
    let upwards = (2..=COUNT / 3).rev().map(|id| (id, id - 1));
    for (id, carrier) in upwards.chain((2..=COUNT / 3).map(|id| (id, 0))) {
        let link = Change::SetCarrier { id: EntityId(id), carrier: EntityId(carrier) };
        let publication = publisher.publish(&mut index, [link], None, |_, ()| {}).unwrap();
        assert_eq!((publication.spawn_count(), publication.forget_count()), (0, 0));
        assert_eq!(index.carrier_of(EntityId(id)).unwrap_or_default().0, carrier);
    }
}

#[test]
fn a_full_update_replaces_a_large_set() {
    let mut receiver = RegionSubscriptionReceiver::new();
    for seq in 1..=2 {
        let add: Vec<_> = (0..COUNT).map(|n| RegionKey(n + u64::from(seq))).collect();
        let set_hash = nearcast::publish::subscription_hash(add.iter().copied());
        let message = SubscribeMessage {
            seq,
            full: true,
            commit: true,
            add: &add,
            set_count: COUNT as u32,
            set_hash,
            ..Default::default()
        };
        let _ = receiver.apply(&message).unwrap();
    }
    assert_eq!(
        (receiver.added(), receiver.removed()),
        (&[RegionKey(COUNT + 1)][..], &[RegionKey(1)][..])
    );
}
