use std::collections::BTreeSet;
use std::iter;

use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{
    Applied, Change, EntityMask, GatewayMask, HandoverScope, Notice, Publication, RegionPublisher,
    RegionSubscriptionReceiver, SubscribeMessage, subscription_hash,
};
use nearcast::region::RegionKey;
use nearcast::{EntityId, ErrorKind};

use crate::model::Model;
use crate::random::Dice;

/// What the gateways hold, going only by what they were sent.
#[derive(Default)]
struct Gateways(BTreeSet<(i32, EntityId)>);

impl Gateways {
    fn as_in(model: &Model) -> Self {
        let pairs = |(id, mask): (EntityId, GatewayMask)| mask.gateways().zip(iter::repeat(id));
        Self(model.holders().into_iter().flat_map(pairs).collect())
    }

    fn receive(
        &mut self,
        publication: &Publication,
        changes: &[Change<u64>],
        before: &Model,
        after: &Model,
    ) {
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
            |notice: &Notice| notice.gateways.gateways().zip(iter::repeat(notice.id));

        let held_before = self.0.clone();
        let is_removed = |&(_, id): &(i32, EntityId)| changes.contains(&Change::Remove { id });
        let mut old_objects: BTreeSet<_> = self.0.iter().copied().filter(is_removed).collect();
        for (gateway, id) in spawns.iter().flat_map(each_gateway) {
            let is_new = self.0.insert((gateway, id)) || old_objects.remove(&(gateway, id));
            assert!(is_new, "{id} is spawned twice");
            for carrier in after.carriers(id) {
                let has_arrived = self.0.contains(&(gateway, carrier))
                    && !old_objects.contains(&(gateway, carrier));
                assert!(has_arrived, "{id} arrives before {carrier}");
            }
        }
        for (gateway, id) in forgets.iter().flat_map(each_gateway) {
            assert!(self.0.remove(&(gateway, id)), "{id} is forgotten but not held");
            assert!(held_before.contains(&(gateway, id)), "{id} comes and goes in one batch");
            for carrier in before.carriers(id) {
                assert!(self.0.contains(&(gateway, carrier)), "{id} leaves after {carrier}");
            }
        }
        assert!(old_objects.is_disjoint(&self.0), "a gateway keeps an object that was removed");
        assert_eq!(self.0, Self::as_in(after).0);
    }
}

/// Sends a receiver a snapshot, which stays open unless `commit`.
fn send(receiver: &mut RegionSubscriptionReceiver, regions: &[RegionKey], commit: bool) {
    let message = SubscribeMessage {
        seq: receiver.seq() + 1 + u32::from(!commit),
        full: true,
        commit,
        add: regions,
        set_count: regions.len() as u32,
        set_hash: subscription_hash(regions.iter().copied()),
        ..SubscribeMessage::default()
    };
    let expected = if commit { Applied::Committed } else { Applied::Accepted };
    assert_eq!(receiver.apply(&message), Ok(expected));
}

/// A receiver, with a copy of its committed set.
#[derive(Default)]
struct Source {
    receiver: RegionSubscriptionReceiver,
    committed: BTreeSet<RegionKey>,
}

impl Source {
    /// Commits, resets and opens updates, from none to two times.
    fn change(&mut self, dice: &mut Dice) {
        for _ in 0..dice.rng.u8(..3) {
            let regions: BTreeSet<_> = dice.column(3, Dice::region).into_iter().collect();
            let list = Vec::from_iter(regions.clone());
            match dice.rng.u8(..6) {
                0 => {
                    self.receiver.reset();
                    self.committed.clear();
                }
                1 => send(&mut self.receiver, &list, false),
                _ => {
                    send(&mut self.receiver, &list, true);
                    self.committed = regions;
                }
            }
        }
    }
}

#[test]
fn a_gateway_holds_exactly_what_it_subscribes_to_with_carriers_first_in_and_last_out() {
    let mut messages = 0;
    for seed in 0..90 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        let (mut publisher, mut gateways) = (RegionPublisher::new(), Gateways::default());
        let mut sources = [Source::default(), Source::default()];
        let mut from_receivers: [BTreeSet<RegionKey>; 64] = [const { BTreeSet::new() }; _];
        for _ in 0..120 {
            let (before, rows, gateway) = (model.clone(), dice.rows(), dice.gateway());
            let mut displaced = Vec::new();
            let source = &mut sources[usize::from(dice.rng.u8(..8) == 0)];
            let taken = &mut from_receivers[gateway as usize];
            let subscribe = |&region| Change::Subscribe { gateway, region };
            let (changes, publication): (Vec<_>, _) = match dice.rng.u8(..14) {
                0..3 => {
                    source.change(&mut dice);
                    let Source { receiver, committed } = source;
                    let mut changes = vec![Change::AddGateway { gateway }];
                    let unsubscribe = |&region| Change::Unsubscribe { gateway, region };
                    changes.extend(taken.difference(committed).map(unsubscribe));
                    changes.extend(committed.difference(taken).map(subscribe));
                    taken.clone_from(committed);
                    (changes, publisher.apply_changes_and_publish(&index, gateway, receiver))
                }
                3 => {
                    let Source { receiver, committed } = source;
                    let subscriptions = committed.iter().map(subscribe);
                    let changes = subscriptions.chain([Change::AddGateway { gateway }]).collect();
                    taken.extend(committed.iter());
                    (changes, publisher.add_gateway_and_publish(&index, gateway, Some(receiver)))
                }
                4..8 => {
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
            for change in &changes {
                if let &Change::RemoveGateway { gateway } = change {
                    from_receivers[gateway as usize].clear();
                }
            }
            assert_eq!(displaced, expected_displaced);
            assert_eq!(publication.report().skipped(), skipped.len());
            assert_eq!(
                publication.report().first_error().and_then(|error| error.row()),
                skipped.first().copied()
            );
            gateways.receive(publication, &changes, &before, &model);
            messages += publication.spawn_count() + publication.forget_count();
        }
        model.assert_matches(&index, dice.last_id);
    }
    assert!(messages > 10_000, "the random play sends too little to prove anything");
}

/// Large ships are not walked, so this play keeps them large, and gives few riders each gateway.
#[test]
fn a_large_ship_is_held_whole_while_riders_with_masks_come_and_go() {
    const SHIPS: u64 = 3;
    const LAST_ID: u64 = 140;
    let mut whole_ships_sent = 0;
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
        let (mut model, mut gateways) = (Model::default(), Gateways::default());
        let add = |id, placement| Change::Add { id, placement, value: 0 };
        let board = |id, ship| Change::SetCarrier { id, carrier: EntityId(ship) };
        let mut changes = vec![Change::Subscribe { gateway: 0, region: WEST }];
        for id in (1..=LAST_ID).map(EntityId) {
            changes.push(add(id, Placement::Region(WEST)));
            changes.extend((id.0 > SHIPS).then(|| board(id, 1 + id.0 % SHIPS)));
        }
        for _ in 0..250 {
            let before = model.clone();
            model.publish(&changes);
            let publication =
                publisher.publish(&mut index, changes.clone(), None, |_, _| {}).unwrap();
            gateways.receive(publication, &changes, &before, &model);
            whole_ships_sent += usize::from(publication.spawn_count() > 32);

            changes.clear();
            for _ in 0..rng.u8(1..4) {
                let (id, ship) = (EntityId(rng.u64(1..=LAST_ID)), rng.u64(1..=SHIPS));
                let which =
                    rng.choice([EntityMask::Sticky, EntityMask::Wide, EntityMask::Reach]).unwrap();
                let mask = GatewayMask::of(rng.i32(-1..24));
                let place = rng
                    .choice([Placement::Region(WEST), Placement::Region(EAST), Placement::Wide])
                    .unwrap();
                match rng.u8(..32) {
                    0..12 => changes.push(Change::SetEntityMask { id, which, mask }),
                    12..19 => changes.push(board(id, ship)),
                    19..22 => changes.push(board(id, rng.u64(..=LAST_ID))),
                    22..25 => {
                        changes.extend([Change::Remove { id }, add(id, place), board(id, ship)])
                    }
                    25 => changes.extend([board(EntityId(ship), 0), add(EntityId(ship), place)]),
                    26 => changes.push(Change::Remove { id }),
                    27 => changes.push(Change::RemoveGateway { gateway: rng.i32(1..24) }),
                    // The plain calls publish nothing, and the next batch must see what they did.
                    plain => {
                        let change = match plain {
                            28 => index.set_carrier(id, EntityId(ship)).map(|_| board(id, ship)),
                            29 => index.add(id, place, 0).map(|_| add(id, place)),
                            30 => {
                                let gateway = rng.i32(1..24);
                                publisher.remove_gateway(gateway);
                                Ok(Change::RemoveGateway { gateway })
                            }
                            _ => (publisher.set_entity_mask(id, which, mask))
                                .map(|()| Change::SetEntityMask { id, which, mask }),
                        };
                        model.publish(&[change.unwrap()]);
                        gateways = Gateways::as_in(&model);
                    }
                }
            }
        }
    }
    assert!(whole_ships_sent > 300, "the random play sends too little to prove anything");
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
    assert_eq!(lists(publication), [vec![(SHIP, 0b10), (CRATE, 0b10)], vec![]]);

    let publication =
        publisher.publish(&mut index, [Change::Remove { id: CRATE }], None, |_, ()| {});
    assert_eq!(lists(publication.unwrap()), [vec![], vec![(CRATE, 0b11), (SHIP, 0b01)]]);
    assert_eq!(publisher.entity_mask(CRATE, EntityMask::Sticky), GatewayMask::NONE);
}

fn publish(
    publisher: &mut RegionPublisher,
    index: &mut InterestIndex<()>,
    changes: &[Change<()>],
) -> [Vec<(EntityId, u64)>; 2] {
    lists(publisher.publish(index, changes.iter().copied(), None, |_, ()| {}).unwrap())
}

#[test]
fn a_passengers_mask_brings_its_ship_and_a_ships_mask_its_passengers() {
    let (mut index, mut publisher) = harbour();
    let set = |id, which, mask| Change::SetEntityMask { id, which, mask: GatewayMask(mask) };
    assert_eq!(
        publish(&mut publisher, &mut index, &[set(CRATE, EntityMask::Sticky, 4)]),
        [vec![(SHIP, 4), (CRATE, 4)], vec![]]
    );
    let go_wide = Change::Add { id: SHIP, placement: Placement::Wide, value: () };
    assert_eq!(
        publish(&mut publisher, &mut index, &[go_wide, set(SHIP, EntityMask::Wide, 8)]),
        [vec![(SHIP, 8), (CRATE, 8)], vec![(CRATE, 1), (SHIP, 1)]]
    );
}

#[test]
fn an_id_that_is_removed_and_added_again_is_a_new_object() {
    let (mut index, mut publisher) = harbour();
    publisher.set_entity_mask(CRATE, EntityMask::Sticky, GatewayMask(4)).unwrap();
    let again = Change::Add { id: CRATE, placement: Placement::Global, value: () };
    assert_eq!(
        publish(&mut publisher, &mut index, &[Change::Remove { id: CRATE }, again]),
        [vec![(CRATE, 0b11)], vec![(CRATE, 4), (SHIP, 4)]]
    );
    assert_eq!(publish(&mut publisher, &mut index, &[again]), [[], []]);
}

#[test]
fn one_apply_catches_up_with_several_commits_or_a_reset() {
    for is_reset in [false, true] {
        let (index, mut publisher) = harbour();
        let mut receiver = RegionSubscriptionReceiver::new();
        let [second, third, own] = [2, 3, 4].map(RegionKey);
        publisher.subscribe(2, own).unwrap();
        send(&mut receiver, &[WEST], true);
        publisher.apply_changes_and_publish(&index, 2, &receiver).unwrap();
        if is_reset {
            receiver.reset()
        } else {
            send(&mut receiver, &[second], true)
        }
        send(&mut receiver, &[second, third], true);
        let publication = publisher.apply_changes_and_publish(&index, 2, &receiver).unwrap();
        assert_eq!(lists(publication), [vec![], vec![(CRATE, 4), (SHIP, 4)]]);
        assert_eq!(
            [WEST, second, third, own].map(|region| publisher.mask_of(region).0),
            [1, 4, 4, 4]
        );
    }
}

#[test]
fn a_call_that_publishes_refuses_a_gateway_past_the_last() {
    let (mut index, mut publisher) = harbour();
    let receiver = RegionSubscriptionReceiver::new();
    let rows = |gateway| {
        [
            Change::AddGateway { gateway },
            Change::RemoveGateway { gateway },
            Change::Subscribe { gateway, region: WEST },
            Change::Unsubscribe { gateway, region: WEST },
        ]
    };
    for (gateway, words) in [(64, "`gateway` (64) must be"), (-2, "`gateway` must be")] {
        let mut errors = vec![
            publisher.add_gateway_and_publish(&index, gateway, None).unwrap_err(),
            publisher.apply_changes_and_publish(&index, gateway, &receiver).unwrap_err(),
        ];
        for row in rows(gateway) {
            let changes = [Change::Remove { id: SHIP }, row];
            errors.push(publisher.publish(&mut index, changes, None, |_, ()| {}).unwrap_err());
        }
        for error in errors {
            assert!(
                error.kind() == ErrorKind::Invalid && error.to_string().contains(words),
                "{error}"
            );
        }
    }
    assert!(index.contains(SHIP));
    assert_eq!(publish(&mut publisher, &mut index, &rows(-1)), [[], []]);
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
