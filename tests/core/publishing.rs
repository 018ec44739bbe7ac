use std::collections::BTreeSet;

use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{
    Applied, Change, EntityMask, GatewayMask, HandoverScope, Notice, Publication, RegionPublisher,
    RegionSubscriptionReceiver, SubscribeMessage, subscription_hash,
};
use nearcast::region::RegionKey;
use nearcast::{EntityId, ErrorKind};

use crate::model::Model;
use crate::random::{Dice, GATEWAYS};

/// What the gateways hold, going only by what they were sent.
#[derive(Default)]
struct Gateways(BTreeSet<(i32, EntityId)>);

impl Gateways {
    fn receive(&mut self, publication: &Publication, before: &Model, after: &Model) {
        let (spawns, forgets): (Vec<_>, Vec<_>) =
            (publication.spawns().collect(), publication.forgets().collect());
        assert_eq!(
            (spawns.len(), forgets.len()),
            (publication.spawn_count(), publication.forget_count())
        );
        assert!(spawns.is_sorted_by_key(|spawn| after.carriers(spawn.id).len()));
        assert!(forgets.iter().rev().is_sorted_by_key(|forget| before.carriers(forget.id).len()));
        for list in [&spawns, &forgets] {
            let ids: BTreeSet<_> = list.iter().map(|notice| notice.id).collect();
            assert_eq!(ids.len(), list.len(), "an entity is listed twice");
            assert!(list.iter().all(|notice| !notice.gateways.is_empty()));
        }
        let each_gateway =
            |notice: &Notice| notice.gateways.gateways().zip(std::iter::repeat(notice.id));

        for (gateway, id) in spawns.iter().flat_map(each_gateway) {
            assert!(self.0.insert((gateway, id)), "{id} is spawned twice");
            // A stored mask can give a gateway a passenger whose carrier it never holds.
            let is_due =
                |&carrier: &EntityId| !after.has_entity_masks() || after.holds(gateway, carrier);
            for carrier in after.carriers(id).into_iter().filter(is_due) {
                assert!(self.0.contains(&(gateway, carrier)), "{id} arrives before {carrier}");
            }
        }
        for (gateway, id) in forgets.iter().flat_map(each_gateway) {
            assert!(self.0.remove(&(gateway, id)), "{id} is forgotten but not held");
            assert!(before.holds(gateway, id), "{id} comes and goes in one batch");
            for carrier in
                before.carriers(id).into_iter().filter(|&carrier| before.holds(gateway, carrier))
            {
                assert!(self.0.contains(&(gateway, carrier)), "{id} leaves after {carrier}");
            }
        }

        let pairs = after.ids().flat_map(|id| GATEWAYS.map(|gateway| (gateway, id)));
        assert_eq!(self.0, pairs.filter(|&(gateway, id)| after.holds(gateway, id)).collect());
    }
}

/// Commits a random set of regions, and returns the same change as rows.
fn resubscribe(
    receiver: &mut RegionSubscriptionReceiver,
    gateway: i32,
    dice: &mut Dice,
) -> Vec<Change<u64>> {
    let regions: BTreeSet<_> = dice.column(3, Dice::region).into_iter().collect();
    let add: Vec<_> = regions.iter().copied().collect();
    let message = SubscribeMessage {
        seq: receiver.seq() + 1,
        full: true,
        commit: true,
        add: &add,
        set_count: add.len() as u32,
        set_hash: subscription_hash(regions),
        ..SubscribeMessage::default()
    };
    assert_eq!(receiver.apply(&message), Ok(Applied::Committed));
    let removed = receiver.removed().iter().map(|&region| Change::Unsubscribe { gateway, region });
    let added = receiver.added().iter().map(|&region| Change::Subscribe { gateway, region });
    removed.chain(added).chain([Change::AddGateway { gateway }]).collect()
}

#[test]
fn a_gateway_holds_exactly_what_it_subscribes_to_with_carriers_first_in_and_last_out() {
    let mut messages = 0;
    for seed in 0..90 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        let (mut publisher, mut gateways) = (RegionPublisher::new(), Gateways::default());
        let mut receiver = RegionSubscriptionReceiver::new();
        for _ in 0..120 {
            let (before, rows, gateway) = (model.clone(), dice.rows(), dice.gateway());
            let mut displaced = Vec::new();
            let (changes, publication): (Vec<_>, _) = match dice.rng.u8(..12) {
                0 => {
                    let changes = resubscribe(&mut receiver, gateway, &mut dice);
                    (changes, publisher.apply_changes_and_publish(&index, gateway, &receiver))
                }
                1 => {
                    let subscriptions =
                        receiver.regions().map(|region| Change::Subscribe { gateway, region });
                    let changes = subscriptions.chain([Change::AddGateway { gateway }]).collect();
                    (changes, publisher.add_gateway_and_publish(&index, gateway, Some(&receiver)))
                }
                2..6 => {
                    let (ids, regions) =
                        (dice.column(rows, Dice::id), dice.column(rows, Dice::region));
                    let changes =
                        ids.iter().zip(&regions).map(|(&id, &region)| Change::Move { id, region });
                    (changes.collect(), publisher.move_and_publish(&mut index, &ids, &regions))
                }
                _ => {
                    let changes = dice.column(rows, Dice::change);
                    let keep = |row, old| displaced.push((row, old));
                    (changes.clone(), publisher.publish(&mut index, changes, None, keep))
                }
            };
            let (publication, (skipped, expected_displaced)) =
                (publication.unwrap(), model.publish(&changes));
            assert_eq!(displaced, expected_displaced);
            assert_eq!(publication.report().skipped(), skipped.len());
            assert_eq!(
                publication.report().first_error().and_then(|error| error.row()),
                skipped.first().copied()
            );
            gateways.receive(publication, &before, &model);
            messages += publication.spawn_count() + publication.forget_count();
        }
        model.assert_matches(&index, dice.last_id);
    }
    assert!(messages > 10_000, "the random play sends too little to prove anything");
}

const SHIP: EntityId = EntityId(1);
const CRATE: EntityId = EntityId(2);
const WEST: RegionKey = RegionKey(10);
const EAST: RegionKey = RegionKey(11);

/// A ship in the west with a global crate aboard. Gateway 0 watches the west, and 1 the east.
fn harbour() -> (InterestIndex<()>, RegionPublisher) {
    let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
    index.add(SHIP, Placement::Region(WEST), ()).unwrap();
    index.add(CRATE, Placement::Global, ()).unwrap();
    index.set_carrier(CRATE, SHIP).unwrap();
    for (gateway, region) in [(0, WEST), (1, EAST)] {
        publisher.add_gateway(gateway, None).unwrap();
        publisher.subscribe(gateway, region).unwrap();
    }
    (index, publisher)
}

fn lists(publication: &Publication) -> [Vec<(EntityId, u64)>; 2] {
    let pair = |notice: Notice| (notice.id, notice.gateways.0);
    [publication.spawns().map(pair).collect(), publication.forgets().map(pair).collect()]
}

#[test]
fn out_and_back_sends_nothing() {
    let (mut index, mut publisher) = harbour();
    let publication = publisher.move_and_publish(&mut index, &[SHIP, SHIP], &[EAST, WEST]).unwrap();
    assert_eq!(lists(publication), [[], []]);
}

#[test]
fn a_sticky_gateway_hears_of_no_move_but_does_of_a_removal() {
    let (mut index, mut publisher) = harbour();
    publisher.set_entity_mask(CRATE, EntityMask::Sticky, GatewayMask(0b01)).unwrap();
    let publication = publisher.move_and_publish(&mut index, &[SHIP], &[EAST]).unwrap();
    assert_eq!(lists(publication), [vec![(SHIP, 0b10), (CRATE, 0b10)], vec![(SHIP, 0b01)]]);

    let publication =
        publisher.publish(&mut index, [Change::Remove { id: CRATE }], None, |_, ()| {});
    assert_eq!(lists(publication.unwrap()), [vec![], vec![(CRATE, 0b11)]]);
    assert_eq!(publisher.entity_mask(CRATE, EntityMask::Sticky), GatewayMask::NONE);
}

#[test]
fn followers_of_a_handover_are_not_announced() {
    let (mut index, mut publisher) = harbour();
    let mut handover = HandoverScope::new();
    handover.collect(&index, SHIP).unwrap();
    let publication =
        publisher.publish(&mut index, [Change::Remove { id: SHIP }], Some(&handover), |_, ()| {});
    assert_eq!(lists(publication.unwrap()), [vec![], vec![(SHIP, 0b01)]]);
}

#[test]
fn a_refused_batch_changes_nothing_and_keeps_the_last_lists() {
    let (mut index, mut publisher) = harbour();
    let sent = lists(publisher.move_and_publish(&mut index, &[SHIP], &[EAST]).unwrap());
    let changes = [
        Change::Remove { id: SHIP },
        Change::Add { id: EntityId::NONE, placement: Placement::Wide, value: () },
    ];
    let error = publisher.publish(&mut index, changes, None, |_, ()| {}).unwrap_err();
    assert_eq!((error.kind(), error.row()), (ErrorKind::Invalid, Some(1)));
    assert!(index.contains(SHIP));
    assert_eq!(lists(publisher.publication()), sent);
}

#[test]
fn the_next_holder_of_a_bit_inherits_nothing() {
    let mut publisher = RegionPublisher::new();
    for region in (0..1000).map(RegionKey) {
        publisher.subscribe(5, region).unwrap();
        publisher.subscribe(if region.0 % 10 == 0 { 6 } else { -1 }, region).unwrap();
    }
    publisher.set_entity_mask(SHIP, EntityMask::Reach, GatewayMask::of(5)).unwrap();
    publisher.remove_gateway(5);
    assert_eq!(publisher.subscribed_regions(), 100);
    for region in 0..1000 {
        assert_eq!(
            publisher.mask_of(RegionKey(region)).0,
            if region % 10 == 0 { 1 << 6 } else { 0 }
        );
    }
    assert_eq!(publisher.entity_mask(SHIP, EntityMask::Reach), GatewayMask::NONE);
}
