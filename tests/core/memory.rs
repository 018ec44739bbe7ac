use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{
    CarriedTransition, Change, EntityMask, GatewayMask, HandoverScope, RegionPublisher,
    RegionSubscriptionReceiver, SubscribeMessage, subscription_hash,
};
use nearcast::region::{InterestGrid, RegionKey, Salt};
use nearcast::{EntityId, ErrorKind};

use crate::allocations;
use crate::model::Model;
use crate::random::Dice;

const ENTITIES: usize = 5000;
const SHIPS: usize = 50;
const SIDE: f32 = 2000.0;

/// A server whose entities wander, board, get off, die and are replaced under ids never used before.
struct Server {
    rng: fastrand::Rng,
    grid: InterestGrid,
    index: InterestIndex<u32>,
    publisher: RegionPublisher,
    receiver: RegionSubscriptionReceiver,
    transition: CarriedTransition,
    handover: HandoverScope,
    ids: Vec<EntityId>,
    last_id: u64,
    positions: Vec<[f32; 3]>,
    regions: Vec<RegionKey>,
    changes: Vec<Change<u32>>,
    nearby: Vec<RegionKey>,
    entries: Vec<nearcast::index::Entry<u32>>,
}

impl Server {
    fn new() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut index = InterestIndex::new();
        let ids: Vec<_> = (1..=ENTITIES as u64).map(EntityId).collect();
        index.add_batch(&ids, &[RegionKey(0); ENTITIES], &[0; ENTITIES], |_, _| {}).unwrap();
        Self {
            positions: ids.iter().map(|_| [rng.f32() * SIDE, 0.0, rng.f32() * SIDE]).collect(),
            rng,
            grid: InterestGrid::new(64.0, true),
            index,
            publisher: RegionPublisher::new(),
            receiver: RegionSubscriptionReceiver::new(),
            transition: CarriedTransition::new(),
            handover: HandoverScope::new(),
            ids,
            last_id: ENTITIES as u64,
            regions: vec![RegionKey(0); ENTITIES],
            changes: Vec::with_capacity(1000),
            nearby: Vec::with_capacity(1000),
            entries: Vec::with_capacity(ENTITIES),
        }
    }

    /// Returns how many spawns it sent.
    fn tick(&mut self) -> usize {
        self.follow_a_player();
        self.replace_and_board();
        for position in &mut self.positions {
            *position = position.map(|axis| (axis + self.rng.f32() * 40.0 - 20.0).rem_euclid(SIDE));
        }
        self.grid.region_of_batch(&self.positions, Salt::NONE, &mut self.regions).unwrap();

        let ship = self.ids[self.rng.usize(..SHIPS)];
        self.handover.begin().unwrap();
        self.handover.collect(&self.index, ship).unwrap();
        self.transition.capture(&self.index, ship, Some(&self.publisher)).unwrap();
        self.index.move_to(ship, self.nearby[0]).unwrap();
        self.transition.resolve(&self.index, Some(&self.publisher), Some(&self.handover));
        self.handover.end();

        self.publisher.build_groups(&self.index).unwrap();
        self.publisher
            .move_and_publish(&mut self.index, &self.ids, &self.regions)
            .unwrap()
            .spawns()
            .count()
    }

    fn follow_a_player(&mut self) {
        self.nearby.clear();
        self.entries.clear();
        self.grid.collect_disc(self.positions[0].map(f64::from), 400.0, &mut self.nearby).unwrap();
        self.index.read_regions(&self.nearby, &mut self.entries).unwrap();
        let message = SubscribeMessage {
            seq: self.receiver.seq() + 1,
            full: true,
            commit: true,
            add: &self.nearby,
            foci_regions: &self.nearby[..1],
            entities: &self.ids[..3],
            set_count: self.nearby.len() as u32,
            set_hash: subscription_hash(self.nearby.iter().copied()),
            ..SubscribeMessage::default()
        };
        let _ = self.receiver.apply(&message).unwrap();
        self.publisher.apply_changes_and_publish(&self.index, 0, &self.receiver).unwrap();
    }

    fn replace_and_board(&mut self) {
        self.changes.clear();
        for _ in 0..50 {
            let row = self.rng.usize(SHIPS..ENTITIES);
            self.last_id += 1;
            let id = EntityId(self.last_id);
            let carrier =
                if row < ENTITIES / 5 { self.ids[self.rng.usize(..SHIPS)] } else { EntityId::NONE };
            self.changes.extend([
                Change::Remove { id: std::mem::replace(&mut self.ids[row], id) },
                Change::Add { id, placement: Placement::Region(self.regions[row]), value: 0 },
                Change::SetCarrier { id, carrier },
                Change::SetEntityMask {
                    id,
                    which: EntityMask::Sticky,
                    mask: GatewayMask(row as u64 % 2 * 2),
                },
            ]);
        }
        self.publisher
            .publish(&mut self.index, self.changes.iter().copied(), None, |_, _| {})
            .unwrap();
    }
}

#[test]
fn a_steady_state_tick_allocates_nothing() {
    let mut server = Server::new();
    (0..1500).for_each(|_| _ = server.tick());
    let mut spawns = 0;
    assert_eq!(allocations::on_this_thread(|| (0..300).for_each(|_| spawns += server.tick())), 0);
    assert!(spawns > 1000);
}

#[test]
fn a_million_lone_entities_take_at_most_100_bytes_each() {
    let mut rng = fastrand::Rng::with_seed(2);
    let ids: Vec<_> = (1..=1_000_000).map(EntityId).collect();
    let regions: Vec<_> = ids.iter().map(|_| RegionKey(rng.u64(..10_000))).collect();
    let values = vec![0_u64; ids.len()];
    for rows_a_call in [1, ids.len()] {
        let (before, mut index) = (allocations::bytes_held(), InterestIndex::new());
        for (ids, regions) in ids.chunks(rows_a_call).zip(regions.chunks(rows_a_call)) {
            index.add_batch(ids, regions, &values[..rows_a_call], |_, _| {}).unwrap();
        }
        let bytes_each = (allocations::bytes_held() - before) as f64 / ids.len() as f64;
        println!("{bytes_each:.1} bytes an entity, added {rows_a_call} at a time");
        assert!(bytes_each <= 100.0);
    }
}

#[test]
fn a_change_that_finds_no_memory_changes_nothing() {
    let mut refusals = 0;
    for seed in 0..60 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        let mut publisher = RegionPublisher::new();
        for _ in 0..400 {
            let change = dice.change();
            let spare_bytes = [0, 100, 1 << 20][dice.rng.usize(..3)];
            let error = allocations::with_spare_memory(spare_bytes, || {
                let published = publisher.publish(&mut index, [change], None, |_, _| {});
                published.map_or_else(Some, |publication| publication.report().first_error())
            });
            if error.is_some_and(|error| error.kind() == ErrorKind::OutOfMemory) {
                refusals += 1;
                model.assert_matches(&index, dice.last_id);
            } else {
                model.publish(&[change]);
            }
        }
        model.assert_matches(&index, dice.last_id);
    }
    assert!(refusals > 500);
}

#[test]
fn a_batch_too_large_for_memory_is_refused_whole() {
    let ids: Vec<_> = (1..=100_000).map(EntityId).collect();
    let (regions, mut index) = (vec![RegionKey(0); ids.len()], InterestIndex::new());
    let added = allocations::with_spare_memory(1 << 20, || {
        index.add_batch(&ids, &regions, &regions, |_, _| {})
    });
    assert_eq!(added.unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert!(index.is_empty());
}

#[test]
fn a_batch_that_finds_no_memory_changes_nothing() {
    let mut refusals = [0; 3];
    for seed in 0..120 {
        let (mut dice, mut model, mut index) =
            (Dice::new(seed), Model::default(), InterestIndex::new());
        for _ in 0..30 {
            // Single calls leave little to spare, so that a batch has to grow.
            match dice.change() {
                Change::SetCarrier { id, carrier } => {
                    assert_eq!(index.set_carrier(id, carrier), Ok(model.set_carrier(id, carrier)));
                }
                _ => {
                    let (id, placement) = (dice.id(), dice.placement());
                    assert_eq!(index.add(id, placement, 0), Ok(model.add(id, placement, 0)));
                }
            }
        }
        for _ in 0..4 {
            let (kind, rows) =
                (dice.rng.usize(..3), if seed % 40 == 0 { 2000 } else { dice.rng.usize(..60) });
            let (ids, regions) = (dice.column(rows, Dice::id), dice.column(rows, Dice::region));
            let (carriers, values) = (dice.column(rows, Dice::carrier), vec![1; rows]);
            // The first amount that is enough leaves the least for any row that needs more.
            for spare_bytes in (0..).map(|step| step * step * 20) {
                let outcome = allocations::with_spare_memory(spare_bytes, || match kind {
                    0 => index.add_batch(&ids, &regions, &values, |_, _| {}),
                    1 => index.set_carrier_batch(&ids, &carriers, |_, _| {}),
                    _ => index.remove_batch(&ids, |_, _| {}),
                });
                let Err(error) = outcome else { break };
                assert_eq!((error.kind(), error.row()), (ErrorKind::OutOfMemory, None));
                model.assert_matches(&index, dice.last_id);
                refusals[kind] += 1;
            }
            for row in 0..rows {
                match kind {
                    0 => _ = model.add(ids[row], Placement::Region(regions[row]), 1),
                    1 => _ = model.set_carrier(ids[row], carriers[row]),
                    _ => _ = model.remove(ids[row]),
                }
            }
            model.assert_matches(&index, dice.last_id);
        }
    }
    assert!(refusals.iter().all(|&count| count > 20), "{refusals:?}");
}

/// Ship 1 carries 2, which carries all the others. Gateway 0 watches region 1.
fn load_a_ship(index: &mut InterestIndex<u64>, publisher: &mut RegionPublisher, items: u64) {
    for id in 1..=items {
        index.add(EntityId(id), Placement::Region(RegionKey(0)), 0).unwrap();
        index.set_carrier(EntityId(id), EntityId((id - 1).min(2))).unwrap();
    }
    publisher.subscribe(0, RegionKey(1)).unwrap();
}

#[test]
fn carriers_that_come_and_go_leave_nothing_behind() {
    let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
    let mut voyage = |is_cleared: bool| {
        load_a_ship(&mut index, &mut publisher, 5);
        publisher.move_and_publish(&mut index, &[EntityId(1)], &[RegionKey(1)]).unwrap();
        match is_cleared {
            true => index.clear(),
            false => (1..=5).for_each(|id| _ = index.remove(EntityId(id)).unwrap()),
        }
    };
    for is_cleared in [false, true] {
        (0..3).for_each(|_| voyage(is_cleared));
        assert_eq!(allocations::on_this_thread(|| (0..50).for_each(|_| voyage(is_cleared))), 0);
    }
}

/// A list that grew without having been reserved would abort here.
#[test]
fn a_ship_is_published_whole_or_not_at_all_however_little_memory_there_is() {
    for (reach, crossings) in [(0, 1), (2, 1), (0, 21)] {
        let ids = vec![EntityId(1); crossings];
        let regions: Vec<_> = (1..=crossings as u64).map(|turn| RegionKey(turn % 2)).collect();
        // Each try starts afresh, so that the first with enough has nothing to spare.
        let spawns = (0..).step_by(16).find_map(|spare_bytes| {
            let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
            load_a_ship(&mut index, &mut publisher, 20);
            publisher.set_entity_mask(EntityId(3), EntityMask::Reach, GatewayMask(reach)).unwrap();
            assert_eq!(publisher.entity_mask(EntityId(3), EntityMask::Reach), GatewayMask(reach));
            let spawns = allocations::with_spare_memory(spare_bytes, || {
                let sent = publisher.move_and_publish(&mut index, &ids, &regions).ok()?;
                (sent.report().skipped() < crossings).then(|| sent.spawn_count())
            });
            let region = RegionKey(spawns.is_some().into());
            assert_eq!(index.placement(EntityId(20)), Some(Placement::Region(region)));
            spawns
        });
        assert_eq!(spawns, Some(20));
    }
}

#[test]
fn a_message_that_finds_no_memory_changes_nothing() {
    let mut receiver = RegionSubscriptionReceiver::new();
    for (seq, count) in [(1, 30), (2, 90), (3, 1)] {
        let add: Vec<_> = (0..count).map(|n| RegionKey(u64::from(100 * seq + n))).collect();
        let set_hash = subscription_hash(add.iter().copied());
        let message = SubscribeMessage {
            seq,
            full: true,
            commit: true,
            add: &add,
            set_count: count,
            set_hash,
            ..SubscribeMessage::default()
        };
        let before = (receiver.seq(), receiver.hash());
        for spare_bytes in (0..).step_by(16) {
            if allocations::with_spare_memory(spare_bytes, || receiver.apply(&message)).is_ok() {
                break;
            }
            assert_eq!((receiver.seq(), receiver.hash()), before);
        }
        assert_eq!((receiver.seq(), receiver.hash()), (seq, set_hash));
    }
}

#[test]
fn a_publish_reserves_for_a_spawn_and_a_forget_of_every_entity() {
    let (west, east) = (RegionKey(1), RegionKey(2));
    for refused in 0.. {
        let (mut index, mut publisher) = (InterestIndex::new(), RegionPublisher::new());
        publisher.subscribe(0, west).unwrap();
        publisher.subscribe(1, east).unwrap();
        let ids = (1..=100).map(EntityId);
        ids.clone().for_each(|id| _ = index.add(id, Placement::Region(west), ()).unwrap());
        let moves = ids.map(|id| Change::Move { id, region: east });
        let (listed, was_refused) = allocations::refusing(refused..usize::MAX, || {
            let publication = publisher.publish(&mut index, moves, None, |_, ()| {}).ok()?;
            Some((publication.spawns().count(), publication.forgets().count()))
        });
        if !was_refused {
            return assert_eq!(listed, Some((100, 100)));
        }
    }
}

#[test]
fn a_publish_of_too_many_rows_is_refused() {
    let (mut index, mut publisher) = (InterestIndex::<()>::new(), RegionPublisher::new());
    let endless = std::iter::repeat(Change::AddGateway { gateway: 0 });
    let error = publisher.publish(&mut index, endless, None, |_, ()| {}).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
