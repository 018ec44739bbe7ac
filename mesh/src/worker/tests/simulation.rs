//! Three workers and a gateway, with a store that takes a round's writes one at a time and in any
//! order, and a network that loses, repeats and reorders.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use fastrand::Rng;
use nearcast::EntityId;
use nearcast::world::{self, EntityOptions, ObserverId, Reach, World};

use crate::format::items;
use crate::format::record::Record;
use crate::format::stored::{self, Checkpoint};
use crate::format::wire::{Address, Message};
use crate::layout::Layout;
use crate::worker::fuzzing::options;
use crate::worker::link::{Notice, Round};
use crate::worker::machine::Machine;
use crate::{Entity, Focus, gateway};

/// These are made with their zone, and never removed.
const PER_ZONE: u64 = 8;
/// From here up, ids are of entities that come and go.
const FIRST_BRIEF: u64 = 1000;
const FOCI: [[f64; 3]; 2] = [[200.0, 0.0, 200.0], [20.0, 0.0, 20.0]];

#[derive(Default)]
struct StoredZone {
    term: u64,
    holder: Option<usize>,
    checkpoint: Option<Bytes>,
    journal: Bytes,
}

struct Node {
    machine: Machine,
    round: Option<Round>,
    has_lease: bool,
    /// What its events have told the game.
    owned: BTreeSet<u64>,
}

pub(super) struct Simulation {
    dice: Rng,
    now: Instant,
    layout: Layout,
    zones: [StoredZone; 4],
    nodes: Vec<Node>,
    gateway: gateway::machine::Machine,
    network: Vec<(Address, Message)>,
    next_brief: u64,
    pub(super) traffic: Vec<Message>,
}

impl Simulation {
    pub(super) fn new(seed: u64) -> Self {
        let layout = options().check().unwrap();
        let mut gateway =
            gateway::machine::Machine::new(1, &options(), layout, Arc::default()).unwrap();
        for (player, position) in (1..).map(ObserverId).zip(FOCI) {
            gateway.add_player(player, &Default::default()).unwrap();
            gateway.set_foci(player, &[Focus::at(position)]).unwrap();
        }
        let mut simulation = Self {
            dice: Rng::with_seed(seed),
            now: Instant::now(),
            layout,
            zones: Default::default(),
            nodes: Vec::new(),
            gateway,
            network: Vec::new(),
            next_brief: FIRST_BRIEF,
            traffic: Vec::new(),
        };
        simulation.nodes = (0..3).map(|_| simulation.new_node()).collect();
        simulation
    }

    fn new_node(&self) -> Node {
        let machine = Machine::new(
            self.layout,
            Duration::from_millis(600),
            1500,
            1 << 20,
            Arc::default(),
            self.now,
        );
        Node { machine, round: None, has_lease: true, owned: BTreeSet::new() }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.dice.u32(0..count) == 0
    }

    pub(super) fn checkpoints(&self) -> impl Iterator<Item = Vec<u8>> {
        self.zones.iter().filter_map(|zone| Some(zone.checkpoint.as_ref()?.to_vec()))
    }

    /// Without `is_wild` there are no faults, and the game stands still.
    pub(super) fn step(&mut self, is_wild: bool) {
        self.now += Duration::from_millis(33);
        let mut arrivals = Vec::new();
        for message in mem::take(&mut self.network) {
            let fate = if is_wild { self.dice.u32(0..30) } else { 30 };
            self.network.extend((fate < 2).then(|| message.clone()));
            arrivals.extend((fate % 2 == 0 || fate > 3).then_some(message));
        }
        for number in 0..self.nodes.len() {
            if is_wild {
                self.misbehave(number);
            } else {
                self.nodes[number].has_lease = true;
            }
            self.store_some(number);
            self.tick(number, &arrivals, is_wild);
        }
        let zone = self.dice.usize(0..4);
        self.claim(zone);
        let mut owned = BTreeSet::new();
        assert!(
            self.nodes.iter().flat_map(|node| &node.owned).all(|id| owned.insert(id)),
            "two owners"
        );

        let for_gateway = arrivals.into_iter().filter(|(to, _)| !matches!(to, Address::Zone(_)));
        self.gateway.tick(self.now, for_gateway.map(|(_, message)| message)).unwrap();
        self.network.append(&mut self.gateway.outbox.messages);
        self.traffic.extend(self.network.iter().map(|(_, message)| message.clone()));
        self.check_riders();
    }

    fn misbehave(&mut self, number: usize) {
        let zone = self.dice.u32(0..4);
        match self.dice.u32(0..200) {
            0 | 1 => self.nodes[number] = self.new_node(),
            2 => {
                self.nodes[number].round = None;
                self.nodes[number].machine.notices.push_back(Notice::Revoked);
            }
            3 => return self.nodes[number].has_lease = false,
            4..20 => return self.nodes[number].has_lease = true,
            20..28 => {
                return self.nodes[number].machine.notices.push_back(Notice::Release { zone });
            }
            _ => return,
        }
        self.zones.iter_mut().for_each(|zone| _ = zone.holder.take_if(|holder| *holder == number));
    }

    fn recover(&self, zone: usize) -> Option<Checkpoint> {
        let StoredZone { checkpoint, journal, .. } = &self.zones[zone];
        Some(Checkpoint::recover(zone as u32, checkpoint.as_ref()?, journal, &self.layout).unwrap())
    }

    fn claim(&mut self, zone: usize) {
        if self.zones[zone].holder.is_none() {
            let (number, checkpoint) = (self.dice.usize(0..3), self.recover(zone));
            let stored = &mut self.zones[zone];
            (stored.holder, stored.term) = (Some(number), stored.term + 1);
            let notice = Notice::Gained { zone: zone as u32, term: stored.term, checkpoint };
            self.nodes[number].machine.notices.push_back(notice);
        }
    }

    fn store_some(&mut self, number: usize) {
        while !self.one_in(3)
            && let Some(round) = &mut self.nodes[number].round
        {
            if round.writes.is_empty() {
                round.released.iter().for_each(|&zone| self.zones[zone as usize].holder = None);
                self.nodes[number].round = None;
                return self.nodes[number].machine.notices.push_back(Notice::Stored);
            }
            let write = round.writes.swap_remove(self.dice.usize(..round.writes.len()));
            let zone = &mut self.zones[write.zone as usize];
            assert_eq!(zone.holder, Some(number));
            zone.journal = write.journal;
            if let Some(checkpoint) = write.checkpoint {
                zone.checkpoint = Some(stored::encode(&checkpoint));
            }
            self.check_store();
        }
    }

    /// Were all workers to die now, each entity would come back exactly once.
    fn check_store(&self) {
        let zones: Vec<_> = (0..4).map(|zone| self.recover(zone)).collect();
        let mut ids = Vec::new();
        for zone in zones.iter().flatten() {
            let untaken = zone.outbox.iter().filter(|handover| {
                let target = zones[handover.to as usize].as_ref();
                target
                    .and_then(|target| target.taken.get(&handover.from))
                    .is_none_or(|&taken| taken < handover.number)
            });
            for list in untaken.map(|handover| &handover.records).chain([&zone.records]) {
                ids.extend(items::<Record>(list).map(|record| record.id));
            }
        }
        ids.sort_unstable();
        assert!(ids.is_sorted_by(|a, b| a < b), "an id is stored twice: {ids:?}");
        ids.retain(|&id| id < FIRST_BRIEF);
        let filled = (0..4).filter(|&zone| zones[zone as usize].is_some());
        assert_eq!(ids, filled.flat_map(first_ids).collect::<Vec<_>>());
    }

    fn tick(&mut self, number: usize, arrivals: &[(Address, Message)], is_wild: bool) {
        let Node { machine, round, has_lease, owned } = &mut self.nodes[number];
        let is_ours =
            |to: &Address| matches!(to, Address::Zone(zone) if machine.zones.contains_key(zone));
        let inbox: Vec<_> = arrivals
            .iter()
            .filter(|(to, _)| is_ours(to))
            .map(|(_, message)| message.clone())
            .collect();
        if let Some(next) = machine.tick(self.now, *has_lease, inbox.into_iter()) {
            assert!(round.replace(next).is_none(), "two rounds at once");
        }
        self.network.append(&mut machine.outbox.messages);
        assert_eq!(machine.metrics.read().duplicate_ids, 0);

        machine.events.lost.iter().for_each(|lost| assert!(owned.remove(&lost.id.0)));
        for gained in &machine.events.gained {
            let carrier = machine.scene.record(gained.id.0).unwrap().carrier;
            assert!((carrier == 0 || owned.contains(&carrier)) && owned.insert(gained.id.0));
        }
        for zone in machine.events.zones_gained.iter().filter(|zone| zone.is_new) {
            for id in first_ids(zone.zone.0.into()) {
                let [x, z] = zone.bounds.min.map(|min| min + f64::from(self.dice.u32(0..200)));
                machine
                    .scene
                    .add(&Record::new(&Entity::new(EntityId(id), [x, 0.0, z], b"")), 0)
                    .unwrap();
                owned.insert(id);
            }
        }
        if machine.is_suspended {
            return assert!(owned.is_empty());
        }
        assert_eq!(*owned, machine.scene.entities.keys().copied().collect());
        if is_wild {
            (0..4).for_each(|_| self.play(number));
        }
    }

    fn play(&mut self, number: usize) {
        let (Node { machine, owned, .. }, dice) = (&mut self.nodes[number], &mut self.dice);
        let mut any = || dice.choice(&*owned).copied();
        let (Some(id), Some(other)) = (any(), any()) else { return };
        let anywhere = [dice.u32(0..400).into(), 0.0, dice.u32(0..400).into()];
        let scene = &mut machine.scene;
        match dice.u32(0..20) {
            0..7 => scene.set_position(id, anywhere).unwrap(),
            7..10 => scene.set_state(id, &[dice.u8(..)]).unwrap(),
            10..12 => _ = scene.set_carrier(id, other),
            12..15 => scene.set_carrier(id, 0).unwrap(),
            15..17 => {
                let mut options = EntityOptions::default();
                options.scope = u64::from(dice.u32(0..6) == 0);
                options.layers = if dice.u32(0..6) == 0 { 2 } else { 1 };
                options.reach = if dice.u32(0..4) == 0 { Reach::Scope } else { Reach::Near };
                options.owner = ObserverId(dice.u64(0..8));
                scene.set_rules(id, options.into()).unwrap();
            }
            17 => {
                let mut entity = Entity::new(EntityId(self.next_brief), anywhere, b"brief");
                entity.carrier = EntityId(if dice.bool() { other } else { 0 });
                scene.add(&Record::new(&entity), *machine.zones.keys().next().unwrap()).unwrap();
                owned.insert(self.next_brief);
                self.next_brief += 1;
            }
            _ if id >= FIRST_BRIEF => {
                scene.remove(id).unwrap();
                owned.remove(&id);
            }
            _ => {}
        }
    }

    /// A rider is never shown without the carrier that might hide it.
    fn check_riders(&self) {
        let mut held = Vec::new();
        self.gateway.world().held(ObserverId(1), &mut held).unwrap();
        for &id in &held {
            let carrier = self.gateway.entity(id).unwrap().carrier;
            assert!(
                carrier == EntityId::NONE || held.contains(&carrier),
                "{id} is held without {carrier}"
            );
        }
    }

    pub(super) fn check_at_rest(&self) {
        let mut entities = BTreeMap::new();
        for (number, Node { machine, owned, .. }) in self.nodes.iter().enumerate() {
            assert!(machine.zones.values().all(|zone| zone.ledger.open_entities() == 0));
            assert!(machine.zones.is_empty() || machine.stored_tick() == machine.events.tick);
            for entity in owned.iter().map(|&id| machine.scene.record(id).unwrap().entity()) {
                assert_eq!(
                    self.zones[self.layout.zone_of(entity.position) as usize].holder,
                    Some(number)
                );
                entities.insert(entity.id, entity);
            }
        }
        let lasting = entities.keys().map(|id| id.0).filter(|&id| id < FIRST_BRIEF);
        assert!(lasting.eq((0..4).flat_map(first_ids)));

        let mut world = World::new(&options().world).unwrap();
        entities.values().for_each(|entity| {
            world.add_entity(entity.id, entity.position, &entity.options).unwrap()
        });
        world.set_carriers(entities.values().map(|entity| (entity.id, entity.carrier))).unwrap();
        for (player, position) in (1..).map(ObserverId).zip(FOCI) {
            world.add_observer(player, &Default::default()).unwrap();
            world.set_foci(player, &[world::Focus::at(position)]).unwrap();
            world.tick().unwrap();
            let [expected, held] = [&world, self.gateway.world()].map(|world| {
                let mut held = Vec::new();
                world.held(player, &mut held).unwrap();
                BTreeSet::from_iter(held)
            });
            assert_eq!(held, expected);
            held.iter().for_each(|id| assert_eq!(self.gateway.entity(*id), Some(entities[id])));
        }
    }
}

fn first_ids(zone: u64) -> impl Iterator<Item = u64> {
    zone * PER_ZONE + 1..=(zone + 1) * PER_ZONE
}
