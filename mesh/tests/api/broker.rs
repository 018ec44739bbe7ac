//! A broker that goes silent, restarts or delivers rubbish, and a gateway that falls behind.

use nearcast_mesh::Cause;
use rustix::time::{ClockId, clock_gettime};

use super::support::broker::Broker;
use super::support::proxy::Proxy;
use super::*;

/// How long a call computes, and how often it waits. Other programs on the machine change neither.
fn cost(call: impl FnOnce()) -> (Duration, u64) {
    let read = || {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        let waits = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
        waits.unwrap().trim().parse::<u64>().unwrap()
    };
    let clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let (waits, began) = (read(), clock());
    call();
    (clock() - began, read() - waits)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads a thread's waits from /proc")]
fn a_silent_broker_holds_up_no_tick() {
    let broker = Broker::start();
    let mut options = broker.options();
    options.queue_bytes = 4 << 20;
    let mut mesh = Mesh::start(&options, 1);
    mesh.add_gateway(&options, Focus::at(at(500.0)));
    let crowd = (1..=2000).map(|id| Entity::new(EntityId(id), [300.0, 0.0, id as f64 / 2.0], b""));
    mesh.workers[0].add_entities(crowd).into_result().unwrap();
    mesh.until("the gateway has all", |mesh| mesh.gateways[0].0.stats().entities == 2000);

    let mut step = 0_u32;
    let mut run = |mesh: &mut Mesh, is_done: &dyn Fn(&Mesh, usize) -> bool| {
        let (mut times, mut waiting_ticks) = (Vec::new(), 0);
        wait_until("enough ticks have run", || {
            step += 1;
            let state = [step as u8; 200];
            let (time, waits) = cost(|| {
                let worker = &mut mesh.workers[0];
                if worker.zones().count() > 0 {
                    worker.set_states((1..=2000).map(|id| (EntityId(id), &state[..])));
                }
                mesh.tick();
            });
            times.push(time);
            waiting_ticks += usize::from(waits > 0);
            is_done(mesh, times.len())
        });
        times.sort();
        (times, waiting_ticks)
    };
    let (usual, _) = run(&mut mesh, &|_, ticks| ticks == 60);
    broker.process.pause();
    let (silent, waiting_ticks) = run(&mut mesh, &|mesh, ticks| {
        let stats = mesh.workers[0].stats();
        ticks >= 100 && stats.lease_lapses > 0 && stats.connected == 0
    });
    let (median, longest) = (usual[usual.len() / 2], usual[usual.len() - 1]);
    let worst = silent[silent.len() - 1];
    println!(
        "ticks took {median:?}, and at most {longest:?}; with the broker silent, at most {worst:?}"
    );
    assert!(worst < longest * 2, "{worst:?} against {longest:?}");
    // A tick can meet the network thread at a lock, now and then.
    assert!(waiting_ticks <= silent.len() / 20, "{waiting_ticks} ticks waited");
    assert!(mesh.workers[0].stats().messages_dropped > 0, "the queue never filled");
    assert!(mesh.lost.len() >= 2000 && mesh.lost.iter().all(|lost| lost.cause == Cause::Lease));

    broker.process.resume();
    mesh.until("the worker acts again", |mesh| mesh.workers[0].entities().count() == 2000);
    assert!(mesh.gained.iter().all(|gained| gained.cause == Cause::Lease));
    mesh.until("the gateway is up to date", |mesh| {
        let last = EntityId(2000);
        mesh.gateways[0]
            .0
            .entity(last)
            .is_some_and(|copy| Some(copy) == mesh.workers[0].entity(last))
    });
}

#[test]
fn a_restart_of_the_only_broker_loses_nothing() {
    let mut broker = Broker::start();
    let mut mesh = Mesh::start(&broker.options(), 2);
    mesh.add_gateway(&broker.options(), Focus::at(at(1000.0)));
    mesh.add_crewed_ship(0, 950.0);
    mesh.until_held(&[1, 2, 3]);
    broker.process.kill();
    mesh.place(0, SHIP, 1050.0);
    mesh.until("the leases have run out", |mesh| {
        mesh.workers.iter().all(|worker| !worker.holds_lease())
    });
    broker.restart();
    mesh.until("the ship has arrived", |mesh| {
        mesh.workers.iter().flat_map(Worker::entities).count() == 3
    });
    mesh.until("the player sees it", |mesh| {
        mesh.client().held.get(&1).is_some_and(|ship| ship.position == at(1050.0))
    });
}

#[test]
fn nodes_leave_a_server_that_answers_but_cannot_reach_jetstream() {
    let (mut broker, isolated) = (Broker::start(), Broker::with_config(""));
    let proxy = Proxy::to(&[broker.port]);
    let mut options = broker.options();
    options.connection.servers = proxy.urls();
    let mut mesh = Mesh::start(&options, 1);
    mesh.add_gateway(&options, Focus::at(at(500.0)));

    proxy.redirect(isolated.port);
    broker.restart();
    mesh.until("both are on the isolated server", |mesh| {
        let stats = [mesh.workers[0].stats(), mesh.gateways[0].0.stats()];
        stats.iter().all(|stats| {
            stats.connected == 1 && stats.storage_errors > 1 && stats.zones <= stats.zones_waiting
        })
    });
    proxy.redirect(broker.port);
    mesh.until_shared(2);
    mesh.add_crewed_ship(0, 500.0);
    mesh.until_held(&[1, 2, 3]);
}

#[test]
fn rubbish_is_counted_and_dropped() {
    let broker = Broker::start();
    let mut mesh = Mesh::start(&broker.options(), 1);
    mesh.add_gateway(&broker.options(), Focus::at(at(500.0)));
    mesh.add_crewed_ship(0, 500.0);
    mesh.until_held(&[1, 2, 3]);
    let (wrong_version, unknown_kind) =
        (b"NW\x02\x01\x01\x02\x00\x02\x02\x00", b"NW\x01\x01\x01\x01\x00\x01\x7f");
    let oversized = b"NW\x01\x01\x01\xff\xff\xff\xff\x7f\x00\x01\x00";
    broker.with_client(async |client, _| {
        for subject in ["nearcast.nearcast.zone.0", "nearcast.nearcast.near.0"] {
            for payload in [&b""[..], b"hello", wrong_version, unknown_kind, oversized] {
                client.publish(subject, payload.into()).await.unwrap();
            }
        }
        client.flush().await.unwrap();
    });
    mesh.until("each has counted five", |mesh| {
        [mesh.workers[0].stats(), mesh.gateways[0].0.stats()].map(|stats| stats.messages_malformed)
            == [5, 5]
    });
    mesh.until("the worker can act", |mesh| {
        mesh.workers[0].remove_entities([PARROT]).skipped() == 0
    });
    mesh.until_held(&[1, 2]);
}

#[test]
fn a_gateway_that_falls_behind_drops_frames_alone_and_catches_up() {
    let broker = Broker::start();
    let mut options = broker.options();
    let mut mesh = Mesh::start(&options, 1);
    mesh.add_gateway(&options, Focus::at(at(500.0)));
    options.queue_bytes = 1 << 20;
    mesh.add_gateway(&options, Focus::at(at(500.0)));
    mesh.add_crewed_ship(0, 500.0);
    mesh.until_held(&[1, 2, 3]);

    let slow = mesh.gateways.pop().unwrap();
    let mut state = vec![0_u8; 100_000];
    mesh.until("its queue is full", |mesh| {
        state[0] = state[0].wrapping_add(1);
        mesh.workers[0].set_states([(SHIP, &state[..])]);
        slow.0.stats().messages_dropped > 3
    });
    mesh.gateways.push(slow);
    mesh.until("both have the last state", |mesh| {
        let ship = mesh.workers[0].entity(SHIP).map(|ship| ship.state);
        mesh.gateways.iter().all(|(_, client)| Some(&client.held[&1].state[..]) == ship)
    });
    assert_eq!(mesh.gateways[0].0.stats().messages_dropped, 0);
}
