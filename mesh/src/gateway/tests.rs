//! What a player sees when frames come late, twice or never.

use std::sync::Arc;
use std::time::{Duration, Instant};

use nearcast::EntityId;
use nearcast::world::ObserverId;

use super::Focus;
use super::machine::Machine;
use crate::format::append;
use crate::format::record::Record;
use crate::format::wire::{Channel, Event, Frame, Message};
use crate::{Entity, Options};

const PLAYER: ObserverId = ObserverId(1);
/// Two of the zones that meet at the origin.
const WEST: u32 = 35;
const EAST: u32 = 36;
const FAREWELL: [Event; 2] = [Event::Left { id: 2, to: EAST }, Event::Left { id: 1, to: EAST }];

fn put(id: u64, carrier: u64, hops: u64, state: &[u8]) -> Event<'_> {
    Event::Put(Record { carrier, hops, ..Record::new(&Entity::new(EntityId(id), [0.0; 3], state)) })
}

fn crewed_ship(hops: u64, state: &[u8]) -> [Event<'_>; 2] {
    [put(1, 0, hops, state), put(2, 1, hops, b"")]
}

fn frame(zone: u32, term: u64, number: u64, events: &[Event]) -> Frame {
    let mut list = Vec::new();
    events.iter().for_each(|event| append(&mut list, event));
    Frame { channel: Channel::near(zone), term, number, is_snapshot: false, events: list.into() }
}

fn snapshot(zone: u32, term: u64, number: u64, events: &[Event]) -> Frame {
    Frame { is_snapshot: true, ..frame(zone, term, number, events) }
}

struct Scene {
    gateway: Machine,
    now: Instant,
    leaves: Vec<u64>,
}

impl Scene {
    /// The player holds a ship of the west's.
    fn new() -> Self {
        let options = Options::default();
        let mut gateway =
            Machine::new(1, &options, options.check().unwrap(), Arc::default()).unwrap();
        gateway.add_player(PLAYER, &Default::default()).unwrap();
        gateway.set_foci(PLAYER, &[Focus::at([0.0; 3])]).unwrap();
        let mut scene = Self { gateway, now: Instant::now(), leaves: Vec::new() };
        scene
            .wait(1)
            .play([snapshot(WEST, 1, 0, &crewed_ship(1, b"west")), snapshot(EAST, 1, 0, &[])]);
        scene
    }

    fn tick(&mut self, frame: Option<Frame>) {
        self.now += Duration::from_millis(100);
        self.gateway.tick(self.now, frame.into_iter().map(Message::Frame)).unwrap();
        self.leaves.extend(self.gateway.world().changes().of(PLAYER).leaves.iter().map(|id| id.0));
    }

    fn play(&mut self, frames: impl IntoIterator<Item = Frame>) -> &mut Self {
        frames.into_iter().for_each(|frame| self.tick(Some(frame)));
        self
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| self.tick(None));
        self
    }

    fn ship(&self) -> Option<&[u8]> {
        self.gateway.entity(EntityId(1)).map(|ship| ship.state)
    }
}

#[test]
fn a_handover_is_unseen_whichever_zone_is_heard_first() {
    let (farewell, arrival) =
        (frame(WEST, 1, 1, &FAREWELL), frame(EAST, 1, 1, &crewed_ship(2, b"east")));
    for frames in [[farewell.clone(), arrival.clone()], [arrival, farewell]] {
        let mut scene = Scene::new();
        scene.play(frames).wait(30);
        assert_eq!((scene.ship(), &scene.leaves[..]), (Some(&b"east"[..]), &[][..]));
    }
}

#[test]
fn a_ship_that_arrives_nowhere_leaves_after_its_crew() {
    let heartbeats = (1..=12).map(|number| frame(EAST, 1, number, &[]));
    assert_eq!(Scene::new().play([frame(WEST, 1, 1, &FAREWELL)]).play(heartbeats).leaves, [2, 1]);
}

#[test]
fn a_ship_that_goes_to_an_unwatched_zone_leaves_after_a_second() {
    let farewell = [2, 1].map(|id| Event::Left { id, to: 0 });
    assert_eq!(Scene::new().play([frame(WEST, 1, 1, &farewell)]).wait(10).leaves, [2, 1]);
}

#[test]
fn a_ship_handed_to_a_dead_worker_stays_through_the_takeover() {
    let mut scene = Scene::new();
    scene.play([frame(WEST, 1, 1, &FAREWELL)]).wait(35).play([snapshot(EAST, 2, 0, &[])]);
    scene.play([frame(EAST, 2, 1, &[])]).wait(4);
    scene.play([frame(EAST, 2, 2, &crewed_ship(2, b"east"))]).wait(30);
    assert_eq!((scene.ship(), &scene.leaves[..]), (Some(&b"east"[..]), &[][..]));
}

#[test]
fn a_ship_handed_to_a_zone_that_stays_silent_leaves_in_the_end() {
    let wide = |frame| Frame { channel: Channel { zone: WEST, is_wide: true }, ..frame };
    let far_farewell = [2, 1].map(|id| Event::Left { id, to: 0 });
    let from_wide = vec![
        wide(snapshot(WEST, 1, 0, &crewed_ship(2, b"wide"))),
        frame(WEST, 1, 1, &FAREWELL),
        wide(frame(WEST, 1, 1, &far_farewell)),
    ];
    for frames in [vec![frame(WEST, 1, 1, &FAREWELL)], from_wide] {
        let mut scene = Scene::new();
        assert!(scene.play(frames).wait(140).leaves.is_empty());
        assert_eq!(scene.wait(20).leaves, [2, 1]);
    }
}

#[test]
fn a_handover_that_a_death_undid_is_undone_for_players() {
    let mut scene = Scene::new();
    scene.play([frame(EAST, 1, 1, &crewed_ship(2, b"east")), snapshot(EAST, 2, 0, &[])]).wait(30);
    assert_eq!((scene.ship(), &scene.leaves[..]), (Some(&b"west"[..]), &[][..]));
}

#[test]
fn an_earlier_term_is_ignored() {
    let mut scene = Scene::new();
    scene.play([snapshot(WEST, 2, 0, &crewed_ship(1, b"new"))]);
    scene
        .play([frame(WEST, 1, 1, &FAREWELL), snapshot(WEST, 1, 9, &crewed_ship(5, b"old"))])
        .wait(30);
    assert_eq!(scene.ship(), Some(&b"new"[..]));
}

#[test]
fn frames_after_a_gap_wait_for_the_snapshot() {
    let mut scene = Scene::new();
    scene.gateway.outbox.messages.clear();
    scene.play([frame(WEST, 1, 3, &[Event::State { id: 1, state: b"third" }])]).wait(3);
    assert_eq!(scene.ship(), Some(&b"west"[..]));
    let request = Message::Resync { channel: Channel::near(WEST), gateway: 1 };
    assert!(scene.gateway.outbox.messages.iter().any(|(_, message)| *message == request));
    scene.play([snapshot(WEST, 1, 2, &crewed_ship(1, b"second"))]);
    assert_eq!(scene.ship(), Some(&b"third"[..]));
}

#[test]
fn a_zone_that_stays_silent_leaves_no_ghosts() {
    let mut scene = Scene::new();
    assert!(scene.wait(100).leaves.is_empty());
    assert_eq!(scene.wait(60).leaves, [2, 1]);
}

#[test]
fn a_rider_is_not_set_down_in_sight_when_its_hidden_carrier_goes() {
    let mut scene = Scene::new();
    let mut cloaked = Entity::new(EntityId(1), [0.0; 3], b"");
    cloaked.options.layers = 2;
    scene.play([frame(WEST, 1, 1, &[Event::Put(Record::new(&cloaked))])]);
    scene.play([frame(WEST, 1, 2, &[Event::Left { id: 2, to: EAST }, Event::Removed { id: 1 }])]);
    assert_eq!(scene.gateway.world().observer(PLAYER).unwrap().held_count, 0);
}

#[test]
fn a_mesh_that_was_wiped_is_heard_afresh() {
    let mut scene = Scene::new();
    scene.play([snapshot(WEST, 1, 9000, &crewed_ship(1, b"old"))]);
    scene.play((0..200).map(|number| snapshot(WEST, 1, number, &crewed_ship(1, b"new"))));
    assert_eq!(scene.ship(), Some(&b"new"[..]));
}

#[test]
fn a_removed_ship_is_not_replaced_by_an_older_copy() {
    let mut scene = Scene::new();
    let sinking = [2, 1].map(|id| Event::Removed { id });
    scene.play([frame(EAST, 1, 1, &crewed_ship(2, b"east")), frame(EAST, 1, 2, &sinking)]);
    assert_eq!((scene.ship(), &scene.leaves[..]), (None, &[2, 1][..]));
    scene.play([frame(WEST, 1, 1, &crewed_ship(1, b"late"))]);
    assert_eq!(scene.ship(), None);
    scene.play([snapshot(WEST, 1, 1, &crewed_ship(1, b"recovered"))]);
    assert_eq!(scene.ship(), Some(&b"recovered"[..]));
}

#[test]
fn the_riders_of_a_discarded_copy_go_with_it() {
    let mut scene = Scene::new();
    scene.play([frame(EAST, 1, 1, &[put(1, 0, 2, b"east"), Event::Removed { id: 1 }])]);
    assert_eq!(scene.gateway.world().observer(PLAYER).unwrap().held_count, 0);
}
