//! Memory comes back after a spike, and is not given back only to be taken again.

use nearcast::EntityId;
use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{
    Applied, CarriedTransition, Change, EntityMask, GatewayMask, HandoverScope, RegionPublisher,
    RegionSubscriptionReceiver, RegionSubscriptionSender,
};
use nearcast::region::{InterestGrid, RegionKey};

use crate::allocations::{self, bytes_held};
use crate::model::Model;
use crate::random::Dice;

const CALM: u64 = 20;
const SPIKE: u64 = 20_000;
const TICKS_TO_WAIT: usize = 1024;

/// `call` uses an object at the size that it is given. It takes `calls_to_wait` calm calls for the
/// memory to come back, and four times as many once the spike has been seen to return.
fn assert_comes_back(calls_to_wait: usize, mut call: impl FnMut(u64)) {
    (0..20).for_each(|_| call(CALM));
    let calm = bytes_held();
    for wait in [calls_to_wait, 4 * calls_to_wait] {
        call(SPIKE);
        let spike = bytes_held() - calm;
        (0..wait / 3).for_each(|_| call(CALM));
        assert!(bytes_held() - calm > spike / 2, "it came back too soon");
        (0..wait).for_each(|_| call(CALM));
        assert!(
            bytes_held() - calm < spike / 50,
            "{} of {spike} bytes are kept",
            bytes_held() - calm
        );
        assert_eq!(allocations::on_this_thread(|| (0..100).for_each(|_| call(CALM))), 0);
    }
}

/// Ids that are never used twice.
struct Crowd {
    ids: Vec<EntityId>,
    regions: Vec<RegionKey>,
    last: u64,
}

impl Crowd {
    fn new() -> Self {
        let room = SPIKE as usize;
        Self { ids: Vec::with_capacity(room), regions: Vec::with_capacity(room), last: 0 }
    }

    fn renew(&mut self, size: u64) {
        let numbers = self.last + 1..=self.last + size;
        self.last += size;
        self.ids.splice(.., numbers.clone().map(EntityId));
        self.regions.splice(.., numbers.map(RegionKey));
    }
}

fn ship_with(riders: u64) -> InterestIndex<()> {
    let mut index = InterestIndex::new();
    for id in 1..=riders + 2 {
        index.add(EntityId(id), Placement::Global, ()).unwrap();
        index.set_carrier(EntityId(id), EntityId(if id > 2 { 1 } else { 0 })).unwrap();
    }
    index
}

#[test]
fn an_index_gives_memory_back_after_single_changes() {
    let (mut index, mut crowd) = (InterestIndex::new(), Crowd::new());
    // A call is 3 * 20 changes, and a quarter of the spike's removals count towards the wait.
    assert_comes_back(SPIKE as usize / 60, |size| {
        crowd.renew(size);
        for (&id, &region) in crowd.ids.iter().zip(&crowd.regions) {
            index.add(id, Placement::Region(region), ()).unwrap();
            index.set_carrier(id, EntityId(id.0 + 1 + (id.0 % 2) * SPIKE)).unwrap();
        }
        crowd.ids.iter().for_each(|&id| _ = index.remove(id).unwrap());
    });
}

#[test]
fn an_index_gives_memory_back_after_batches() {
    let (mut index, mut crowd) = (InterestIndex::new(), Crowd::new());
    assert_comes_back(TICKS_TO_WAIT / 4, |size| {
        crowd.renew(size);
        let Crowd { ids, regions, .. } = &crowd;
        index.add_batch(ids, regions, regions, |_, _| {}).unwrap();
        index.move_batch(&ids[1..], &regions[..regions.len() - 1]).unwrap();
        index.set_carrier_batch(&ids[1..], &ids[..ids.len() - 1], |_, _| {}).unwrap();
        index.remove_batch(ids, |_, _| {}).unwrap();
    });
}

#[test]
fn a_publisher_and_its_index_give_memory_back() {
    let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
    let mut crowd = Crowd::new();
    assert_comes_back(TICKS_TO_WAIT / 2, |size| {
        crowd.renew(size);
        let rows = crowd.ids.iter().copied().zip(crowd.regions.iter().copied());
        let arrivals = rows.clone().flat_map(|(id, region)| {
            [
                Change::Add { id, placement: Placement::Region(RegionKey(0)), value: () },
                Change::SetEntityMask { id, which: EntityMask::Sticky, mask: GatewayMask(2) },
                Change::Subscribe { gateway: 0, region },
            ]
        });
        publisher.publish(&mut index, arrivals, None, |_, ()| {}).unwrap();
        let moved = publisher.move_and_publish(&mut index, &crowd.ids, &crowd.regions).unwrap();
        assert_eq!(moved.spawns().count(), size as usize);
        assert_eq!(publisher.build_groups(&index).unwrap().filtered_entities(), size as usize);
        let departures = rows.flat_map(|(id, region)| {
            [Change::Remove { id }, Change::Unsubscribe { gateway: 0, region }]
        });
        let left = publisher.publish(&mut index, departures, None, |_, ()| {}).unwrap();
        assert_eq!(left.forgets().count(), size as usize);
    });
}

#[test]
fn a_publisher_gives_memory_back_after_subscriptions_alone() {
    let (mut publisher, mut crowd) = (RegionPublisher::new(), Crowd::new());
    // A call is 2 * 20 changes, and a quarter of the spike's removals count towards the wait.
    assert_comes_back(SPIKE as usize / 40, |size| {
        crowd.renew(size);
        crowd.regions.iter().for_each(|&region| publisher.subscribe(0, region).unwrap());
        crowd.regions.iter().for_each(|&region| publisher.unsubscribe(0, region));
    });
}

#[test]
fn a_publisher_gives_memory_back_after_a_long_batch_alone() {
    let (mut index, mut publisher) = (InterestIndex::<()>::new(), RegionPublisher::new());
    let mut crowd = Crowd::new();
    assert_comes_back(TICKS_TO_WAIT, |size| {
        crowd.renew(size);
        let moved = publisher.move_and_publish(&mut index, &crowd.ids, &crowd.regions).unwrap();
        assert_eq!(moved.report().skipped(), size as usize);
    });
}

#[test]
fn a_sender_and_a_receiver_give_memory_back() {
    let mut sender = RegionSubscriptionSender::new(InterestGrid::new(64.0, true), 0).unwrap();
    let (mut receiver, mut crowd) = (RegionSubscriptionReceiver::new(), Crowd::new());
    assert_comes_back(TICKS_TO_WAIT, |size| {
        crowd.renew(size);
        sender.update(&crowd.regions, &crowd.regions, &crowd.ids).unwrap();
        for message in sender.messages() {
            assert_eq!(receiver.apply(&message), Ok(Applied::Committed));
        }
        assert_eq!((receiver.added(), receiver.entities()), (&crowd.regions[..], &crowd.ids[..]));
    });
}

#[test]
fn a_transition_gives_memory_back() {
    let (index, mut transition) = (ship_with(SPIKE), CarriedTransition::new());
    assert_comes_back(SPIKE as usize, |size| {
        let (root, slots) = if size == SPIKE { (1, SPIKE + 1) } else { (2, 1) };
        transition.capture(&index, EntityId(root), None).unwrap();
        assert_eq!(transition.slots().len(), slots as usize);
    });
}

#[test]
fn a_handover_gives_memory_back() {
    let mut handover = HandoverScope::new();
    assert_comes_back(TICKS_TO_WAIT, |size| {
        handover.begin().unwrap();
        (1..=size).for_each(|id| assert_eq!(handover.add(EntityId(id)), Ok(true)));
        handover.end();
    });
}

#[test]
fn an_index_that_fills_and_empties_again_and_again_allocates_nothing() {
    let (mut index, mut crowd) = (InterestIndex::new(), Crowd::new());
    let mut wave = || {
        crowd.renew(SPIKE);
        for (&id, &region) in crowd.ids.iter().zip(&crowd.regions) {
            index.add(id, Placement::Region(region), ()).unwrap();
        }
        crowd.ids.iter().for_each(|&id| _ = index.remove(id).unwrap());
    };
    wave();
    assert_eq!(allocations::on_this_thread(|| (0..4).for_each(|_| wave())), 0);
}

#[test]
fn an_index_that_gives_memory_back_keeps_all_that_it_holds() {
    for seed in 0..12 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        let mut publisher = RegionPublisher::new();
        let spike: Vec<_> = (1000..3000).map(EntityId).collect();
        index.add_batch(&spike, &[RegionKey(0); 2000], &[0; 2000], |_, _| {}).unwrap();
        index.remove_batch(&spike, |_, _| {}).unwrap();
        let changes = dice.column(400, Dice::change);
        publisher.publish(&mut index, changes.iter().copied(), None, |_, _| {}).unwrap();
        model.publish(&changes);

        let (id, before) = (EntityId(999), bytes_held());
        for _ in 0..TICKS_TO_WAIT / 2 {
            index.add_batch(&[id], &[RegionKey(0)], &[0], |_, _| {}).unwrap();
            index.remove_batch(&[id], |_, _| {}).unwrap();
        }
        assert!(bytes_held() < before - 50_000);
        model.assert_matches(&index, dice.last_id);
    }
}

/// A refused batch counts as a peak, and the copy of an index that is exactly full is larger.
#[test]
fn an_index_is_not_rebuilt_in_the_middle_of_a_published_batch() {
    let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
    let ids: Vec<_> = (1..=SPIKE).map(EntityId).collect();
    let (present, regions) = (&ids[..100], vec![RegionKey(0); ids.len()]);
    for &id in present {
        index.add(id, Placement::Region(RegionKey(0)), RegionKey(0)).unwrap();
    }
    let add_all = || index.add_batch(&ids, &regions, &regions, |_, _| {});
    allocations::with_spare_memory(0, add_all).unwrap_err();
    publisher.subscribe(0, RegionKey(0)).unwrap();
    for turn in 1..=TICKS_TO_WAIT as u64 + 2 {
        let moves = present.iter().map(|&id| Change::Move { id, region: RegionKey(turn % 2) });
        let publication = publisher.publish(&mut index, moves, None, |_, _| {}).unwrap();
        assert_eq!(publication.spawn_count() + publication.forget_count(), present.len());
    }
}
