//! What a game and its players see.

use nearcast::world::{EntityOptions, Reach};
use nearcast_mesh::{Cause, ErrorKind, MAX_STATE_BYTES};

use super::support::broker::Broker;
use super::*;

/// With a lease that a busy machine does not outlast, for tests that count events.
fn patient(broker: &Broker) -> Options {
    let mut options = broker.options();
    options.lease = Duration::from_secs(6);
    options
}

#[test]
fn a_crewed_ship_changes_worker_whole() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&patient(&broker), 2);
    mesh.add_gateway(&patient(&broker), Focus::at(at(1000.0)));
    mesh.add_crewed_ship(0, 950.0);
    mesh.until_held(&[1, 2, 3]);

    mesh.place(0, SHIP, 1050.123);
    mesh.workers[0].set_states([(PARROT, &b"awake"[..])]).into_result().unwrap();
    mesh.until("it has arrived", |mesh| !mesh.gained.is_empty());
    assert_eq!((ids(&mesh.lost), ids(&mesh.gained)), (vec![3, 2, 1], vec![1, 2, 3]));
    assert!(mesh.lost.iter().chain(&mesh.gained).all(|transfer| transfer.cause == Cause::Handover));
    assert_eq!(mesh.workers[0].entities().count(), 0);
    let parrot = mesh.workers[1].entity(PARROT).unwrap();
    assert_eq!(
        (parrot.carrier, parrot.position, parrot.state),
        (SAILOR, at(1050.123), &b"awake"[..])
    );

    mesh.place(1, SHIP, 1060.0);
    mesh.until("the player sees it move", |mesh| {
        mesh.client().held.get(&1).is_some_and(|ship| ship.position == at(1060.0))
    });
    assert_eq!(mesh.client().held[&3].state, b"awake");
    mesh.until("the handover is closed", |mesh| mesh.workers[0].stats().handovers_open == 0);
    assert_eq!(mesh.new_zones, 2);
}

#[test]
fn a_sailor_boards_at_sea_and_is_hidden_with_the_ship() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&patient(&broker), 1);
    mesh.add_gateway(&patient(&broker), Focus::at(at(1000.0)));
    mesh.add_crewed_ship(0, 990.0);
    let other = EntityId(4);
    mesh.workers[0].add_entities([Entity::new(other, at(1010.0), b"")]).into_result().unwrap();
    mesh.until_held(&[1, 2, 3, 4]);

    mesh.workers[0].set_carriers([(SAILOR, other)]).into_result().unwrap();
    mesh.until("the player sees it", |mesh| {
        mesh.client().held.get(&2).is_some_and(|seen| seen.carrier == 4)
    });

    let mut cloaked = EntityOptions::default();
    cloaked.layers = 2;
    mesh.workers[0].set_options([(other, cloaked)]).into_result().unwrap();
    mesh.until_held(&[1]);
    mesh.workers[0].remove_entities([other]).into_result().unwrap();
    mesh.until_held(&[1, 2, 3]);
    assert_eq!(mesh.client().held[&2].position, at(1010.0));
    assert!(mesh.lost.is_empty() && mesh.gained.is_empty());
}

#[test]
fn the_margin_holds_across_a_border() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&patient(&broker), 1);
    mesh.add_gateway(&patient(&broker), Focus::at(at(875.0)));
    mesh.add_crewed_ship(0, 990.0);
    mesh.until_held(&[1, 2, 3]);
    mesh.until("the gateway has both zones", |mesh| {
        let stats = mesh.gateways[0].0.stats();
        (stats.zones, stats.zones_waiting) == (2, 0)
    });
    mesh.place(0, SHIP, 1010.0);
    mesh.run_for(Duration::from_millis(2500));
    assert_eq!((mesh.client().held[&1].position, mesh.client().leaves), (at(1010.0), 0));
    mesh.place(0, SHIP, 1012.0);
    mesh.until_held(&[]);
}

#[test]
fn a_player_gets_what_it_owns_and_what_is_seen_from_afar() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&patient(&broker), 2);
    mesh.add_gateway(&patient(&broker), Focus::following(SAILOR));
    mesh.add_crewed_ship(0, 100.0);
    let mut far = [4, 5, 6, 7].map(|id| Entity::new(EntityId(id), at(1900.0), b""));
    far[0].options.reach = Reach::Scope;
    far[1].options.radius = 2000.0;
    (far[2].options.reach, far[2].options.scope) = (Reach::Scope, 9);
    mesh.workers[1].add_entities(far).into_result().unwrap();
    mesh.until_held(&[4]);

    let mut owned = EntityOptions::default();
    owned.owner = PLAYER;
    mesh.workers[0].set_options([(SAILOR, owned)]).into_result().unwrap();
    mesh.until_held(&[1, 2, 3, 4, 5]);
    assert_eq!(mesh.gateways[0].0.entity(EntityId(7)), None);

    mesh.place(0, SHIP, 1890.0);
    mesh.until_held(&[1, 2, 3, 4, 5, 7]);
    mesh.until("input arrives", |mesh| {
        mesh.gateways[0].0.send(PLAYER, SAILOR, b"jump").unwrap();
        !mesh.messages.is_empty()
    });
    let message = &mesh.messages[0];
    assert_eq!(
        (message.player, message.entity, &message.bytes[..]),
        (PLAYER, SAILOR, &b"jump"[..])
    );

    mesh.until("a message to a place arrives", |mesh| {
        mesh.gateways[0].0.send_at(PLAYER, at(10.0), b"join").unwrap();
        mesh.messages
            .iter()
            .any(|message| message.entity == EntityId::NONE && message.bytes == b"join")
    });
}

#[test]
fn ten_megabytes_reach_a_player_another_worker_and_the_store() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&patient(&broker), 2);
    mesh.add_gateway(&patient(&broker), Focus::at(at(1000.0)));
    mesh.add_crewed_ship(0, 950.0);
    mesh.until_held(&[1, 2, 3]);
    let cargo: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat(40_000);

    mesh.workers[0].set_states([(SHIP, &cargo[..])]).into_result().unwrap();
    mesh.until("the player has it", |mesh| mesh.client().held[&1].state == cargo);
    mesh.place(0, SHIP, 1050.0);
    let has_it = |worker: &Worker| worker.entity(SHIP).is_some_and(|ship| ship.state == cargo);
    mesh.until("the other worker has it", |mesh| has_it(&mesh.workers[1]));
    mesh.workers.remove(1).close(support::PATIENCE).unwrap();
    mesh.until("it comes back from the store", |mesh| has_it(&mesh.workers[0]));
}

#[test]
fn seventy_gateways_watch_one_zone() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&broker.options(), 1);
    mesh.add_crewed_ship(0, 500.0);
    for _ in 0..70 {
        mesh.add_gateway(&broker.options(), Focus::at(at(500.0)));
        mesh.tick();
    }
    mesh.until_held(&[1, 2, 3]);
    mesh.until("the worker can act", |mesh| {
        mesh.workers[0].remove_entities([PARROT]).skipped() == 0
    });
    mesh.until_held(&[1, 2]);
}

#[test]
fn workers_that_join_and_leave_share_the_load_and_lose_nothing() {
    let broker = Broker::start();
    let mut options = broker.options();
    (options.map.columns, options.checkpoint_interval) = (6, Duration::from_secs(3600));
    let mut mesh = Mesh::start(&options, 1);
    // Zone 0 has as many as the other five together.
    let place = |id: u64| if id <= 50 { 500.0 } else { 1500.0 + (id % 5) as f64 * 1000.0 };
    let crowd = (1..=100).map(|id| Entity::new(EntityId(id), at(place(id)), b"first"));
    mesh.workers[0].add_entities(crowd).into_result().unwrap();

    mesh.workers.push(Worker::connect(&options).unwrap());
    mesh.until("each has half", |mesh| {
        mesh.workers.iter().all(|worker| worker.entities().count() == 50)
    });
    let owned: Vec<_> =
        mesh.workers[0].entities().map(|entity| (entity.id, &b"last"[..])).collect();
    mesh.workers[0].set_states(owned).into_result().unwrap();
    mesh.workers[0].leave();
    mesh.until("one has all", |mesh| {
        mesh.workers[0].has_left() && mesh.workers[1].entities().count() == 100
    });
    assert_eq!(mesh.workers[1].entities().filter(|entity| entity.state == b"last").count(), 50);
    assert_eq!(mesh.new_zones, 6);
}

#[test]
fn a_game_that_hangs_loses_its_zones() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&broker.options(), 2);
    mesh.add_crewed_ship(0, 500.0);
    mesh.until_stored();
    let mut hung = mesh.workers.remove(0);
    mesh.until("the other has the ship", |mesh| mesh.workers[0].entity(PARROT).is_some());

    assert!(!hung.holds_lease());
    assert_eq!(ids(&hung.tick().lost), [3, 2, 1]);
    let report = hung.set_positions([(SHIP, at(0.0))]);
    assert_eq!(report.first_error().unwrap().kind(), ErrorKind::UnknownId);
    mesh.workers.push(hung);
    mesh.until_shared(2);
    assert_eq!(mesh.workers.iter().flat_map(Worker::entities).count(), 3);
}

#[test]
fn bad_rows_are_skipped_with_their_cause() {
    let broker = Broker::start();
    let ship = Entity::new(SHIP, at(0.0), b"");
    let kind = |report: nearcast_mesh::BatchReport| report.into_result().unwrap_err().kind();
    let mut zoneless = Worker::connect(&broker.options()).unwrap();
    assert_eq!(kind(zoneless.add_entities([ship])), ErrorKind::NoZone);

    let mut mesh = Mesh::start(&broker.options(), 1);
    mesh.add_crewed_ship(0, 500.0);
    let worker = &mut mesh.workers[0];
    assert_eq!(kind(worker.add_entities([ship])), ErrorKind::Exists);
    assert_eq!(
        kind(worker.add_entities([Entity::new(EntityId(0), at(0.0), b"")])),
        ErrorKind::Invalid
    );
    assert_eq!(kind(worker.set_carriers([(SHIP, PARROT)])), ErrorKind::Cycle);
    assert_eq!(kind(worker.set_carriers([(SHIP, EntityId(9))])), ErrorKind::UnknownId);
    assert_eq!(
        kind(worker.set_states([(SHIP, &vec![0; MAX_STATE_BYTES + 1][..])])),
        ErrorKind::Limit
    );
    let mut options = EntityOptions::default();
    options.radius = f64::NAN;
    assert_eq!(kind(worker.set_options([(SHIP, options)])), ErrorKind::Invalid);

    let report = worker.set_positions([(SHIP, at(1.0)), (SHIP, at(f64::NAN)), (SHIP, at(1e30))]);
    assert_eq!((report.skipped(), report.first_error().unwrap().row()), (2, Some(1)));
    assert_eq!(worker.entity(PARROT).unwrap().position, at(1.0));
}

#[test]
fn metrics_are_in_prometheus_format() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&broker.options(), 1);
    mesh.add_crewed_ship(0, 500.0);
    mesh.until("they are counted", |mesh| mesh.workers[0].stats().entities == 3);
    let text = mesh.workers[0].metrics();
    let gauge = "# TYPE nearcast_mesh_entities gauge\nnearcast_mesh_entities{mesh=\"nearcast\",role=\"worker\"} 3\n";
    assert!(text.contains(gauge), "{text}");
    assert!(text.contains(
        "# HELP nearcast_mesh_ticks_total Ticks.\n# TYPE nearcast_mesh_ticks_total counter\n"
    ));
}

#[test]
fn a_unit_too_large_for_the_queue_stays_and_blocks_nobody() {
    let (broker, logs) = (Broker::start(), Recording::start());
    let mut options = broker.options();
    options.queue_bytes = 1 << 20;
    let mut mesh = Mesh::start(&options, 2);
    let (cargo, raft) = (vec![0; 600 << 10], EntityId(4));
    mesh.add_crewed_ship(0, 900.0);
    mesh.workers[0].set_states([(SHIP, &cargo[..]), (SAILOR, &cargo[..])]).into_result().unwrap();
    mesh.place(0, SHIP, 1500.0);
    mesh.until_stored();
    mesh.workers[0].add_entities([Entity::new(raft, at(1500.0), b"")]).into_result().unwrap();
    mesh.until("the raft has crossed", |mesh| mesh.workers[1].entity(raft).is_some());
    assert_eq!(mesh.workers[0].entities().count(), 3);
    assert_eq!(logs.lines_with(&["cannot be handed over", "`queue_bytes`"]).len(), 1);

    mesh.workers[0].set_states([(SAILOR, &b"light"[..])]).into_result().unwrap();
    mesh.until("the lighter ship has crossed", |mesh| mesh.workers[1].entity(PARROT).is_some());
}
