//! A worker or a gateway on the public API. It takes orders on its input, and reports on its output
//! in lines of a word, the time, and numbers. It ends when its input does.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};
use std::{env, process, thread};

use nearcast_mesh::{Cause, Gateway, Options, Worker};
use rustix::process::{Signal, getpid, kill_process};

use crate::game;
use crate::support::client::Client;

const TICK: Duration = Duration::from_millis(33);

/// In microseconds, on a clock that all the processes share.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() as u64
}

fn report(word: &str, time: u64, numbers: impl IntoIterator<Item = u64>) {
    let numbers: String = numbers.into_iter().map(|number| format!(" {number}")).collect();
    io::stdout().write_all(format!("\n@{word} {time}{numbers}\n").as_bytes()).unwrap();
}

pub(crate) fn run(role: &str) {
    let (order, orders) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| order.send(line).unwrap());
        process::exit(0);
    });
    let seed = env::var("MESH_SEED").unwrap().parse().unwrap();
    let mut options = game::options();
    options.connection.servers = env::var("MESH_SERVERS").unwrap();
    options.connection.timeout = crate::support::PATIENCE;
    match role.strip_prefix("gateway ") {
        Some(number) => serve(&options, number.parse().unwrap(), seed),
        None => work(&options, seed, &orders),
    }
}

fn work(options: &Options, seed: u64, orders: &Receiver<String>) {
    let mut worker = Worker::connect(options).unwrap();
    let mut dice = fastrand::Rng::with_seed(seed);
    let (mut is_resting, mut trap) = (false, None);
    let mut unstored = VecDeque::new();
    while !worker.has_left() {
        for order in orders.try_iter() {
            match order.split(' ').collect::<Vec<_>>()[..] {
                ["rest"] => is_resting = true,
                ["leave"] => worker.leave(),
                [act, side, delay] => {
                    let signal = if act == "kill" { Signal::KILL } else { Signal::STOP };
                    trap = Some((signal, side == "giving", delay.parse::<u64>().unwrap()));
                }
                _ => panic!("unknown order: {order}"),
            }
        }
        let ages: Vec<_> =
            worker.entities().map(|entity| (entity.id, game::age(entity.state))).collect();
        let before = now();
        worker.tick();
        let (after, events) = (now(), worker.events());
        report("lost", before, events.lost.iter().map(|lost| lost.id.0));
        let age_of = |id| game::age(worker.entity(id).unwrap().state);
        report(
            "gained",
            after,
            events.gained.iter().flat_map(|gained| [gained.id.0, age_of(gained.id)]),
        );

        // What the worker says is stored, of the entities that it has owned ever since.
        unstored.push_back((events.tick, before, ages));
        for (_, _, ages) in unstored.iter_mut().filter(|_| !events.lost.is_empty()) {
            ages.retain(|(id, _)| events.lost.iter().all(|lost| lost.id != *id));
        }
        let stored = unstored.iter().take_while(|(tick, ..)| *tick <= worker.stored_tick()).count();
        if let Some((_, time, ages)) = unstored.drain(..stored).next_back() {
            report(
                "stored",
                after,
                [time].into_iter().chain(ages.iter().flat_map(|&(id, age)| [id.0, age])),
            );
        }

        let springs = |&mut (_, is_giving, _): &mut _| {
            let transfers = if is_giving { &events.lost } else { &events.gained };
            transfers.iter().any(|transfer| transfer.cause == Cause::Handover)
        };
        if let Some((signal, _, delay)) = trap.take_if(springs) {
            thread::spawn(move || {
                thread::sleep(Duration::from_micros(delay));
                report("struck", now(), []);
                kill_process(getpid(), signal).unwrap();
            });
        }
        for zone in events.zones_gained.clone().iter().filter(|zone| zone.is_new) {
            game::fill(&mut worker, zone);
            report("gained", now(), game::ids_of(zone.zone.0.into()).flat_map(|id| [id, 0]));
        }
        if !is_resting {
            game::simulate(&mut worker, seed, &mut dice);
        }

        let stats = worker.stats();
        let zones = worker.zones().map(|zone| 1 << zone.0).sum();
        report(
            "worker",
            before,
            [
                zones,
                stats.entities,
                stats.handovers_open,
                stats.handovers_sent,
                stats.duplicate_ids,
            ],
        );
        if is_resting && worker.events().tick.is_multiple_of(10) {
            let rows = worker.entities().flat_map(|entity| {
                row(entity.id.0, entity.carrier.0, entity.position, entity.state)
            });
            report("owned", before, rows);
        }
        thread::sleep(TICK);
    }
    report("left", now(), []);
}

fn row(id: u64, carrier: u64, position: [f64; 3], state: &[u8]) -> [u64; 5] {
    let [x, _, z] = if carrier == 0 { position } else { [0.0; 3] };
    [id, carrier, x.to_bits(), z.to_bits(), game::age(state)]
}

fn serve(options: &Options, number: u64, seed: u64) {
    let mut gateway = Gateway::connect(options).unwrap();
    let mut clients = BTreeMap::new();
    for (player, focus) in game::players(number, seed) {
        gateway.add_player(player, &Default::default()).unwrap();
        gateway.set_foci(player, &[focus]).unwrap();
        clients.insert(player, Client::default());
    }
    loop {
        let time = now();
        let is_report_due = gateway.tick().unwrap().tick().is_multiple_of(10);
        for (&player, client) in &mut clients {
            client.follow(&gateway, player);
            if is_report_due {
                let rows = client
                    .held
                    .iter()
                    .flat_map(|(&id, seen)| row(id, seen.carrier, seen.position, &seen.state));
                report("held", time, [player.0].into_iter().chain(rows));
            }
        }
        let stats = gateway.stats();
        report("gateway", time, [stats.zones, stats.zones_waiting, stats.messages_malformed]);
        thread::sleep(TICK);
    }
}
