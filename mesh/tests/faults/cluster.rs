//! The processes, and the latest that each has reported.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use std::{env, mem, thread};

use nearcast::EntityId;
use nearcast::world::{Focus, World};

use crate::game;
use crate::history::History;
use crate::node::now;
use crate::support::broker::Broker;
use crate::support::proxy::Proxy;
use crate::support::{PATIENCE, Process, wait_until};

/// The worker in this place reaches the brokers through a proxy.
pub(crate) const CUT_OFF: usize = 0;

/// With the id of the process that wrote it.
type Line = (u32, String);

pub(crate) struct Node {
    pub(crate) process: Process,
    /// False while a fault is meant to keep it from working.
    pub(crate) is_up: bool,
    /// The time and numbers of its last line with each word.
    last: BTreeMap<String, (u64, Vec<u64>)>,
}

impl Node {
    pub(crate) fn order(&mut self, order: &str) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    pub(crate) fn said(&self, word: &str, since: u64) -> Option<(u64, &[u64])> {
        self.last
            .get(word)
            .filter(|(time, _)| *time > since)
            .map(|(time, numbers)| (*time, &numbers[..]))
    }
}

pub(crate) struct Cluster {
    seed: u64,
    /// Four workers, then three gateways.
    pub(crate) nodes: Vec<Node>,
    pub(crate) brokers: [Broker; 3],
    pub(crate) proxy: Proxy,
    lines: (Sender<Line>, Receiver<Line>),
    held: BTreeMap<u64, Vec<u64>>,
    history: History,
}

impl Cluster {
    pub(crate) fn start(seed: u64) -> Self {
        let brokers = Broker::cluster();
        let proxy = Proxy::to(&brokers.each_ref().map(|broker| broker.port));
        let (lines, held, history) = (mpsc::channel(), BTreeMap::new(), History::default());
        let mut cluster = Self { seed, nodes: Vec::new(), brokers, proxy, lines, held, history };
        cluster.nodes = (0..7).map(|place| cluster.start_node(place)).collect();
        cluster
    }

    pub(crate) fn start_node(&self, place: usize) -> Node {
        let role = if place < 4 { "worker".to_owned() } else { format!("gateway {}", place - 4) };
        let direct = self.brokers.each_ref().map(Broker::url).join(",");
        let mut process = Process::start(
            Command::new(env::current_exe().unwrap())
                .args(["--ignored", "--nocapture"])
                .env("MESH_NODE", role)
                .env("MESH_SEED", self.seed.to_string())
                .env("MESH_SERVERS", if place == CUT_OFF { self.proxy.urls() } else { direct })
                .stdin(Stdio::piped())
                .stdout(Stdio::piped()),
        );
        let (id, output, lines) =
            (process.0.id(), process.0.stdout.take().unwrap(), self.lines.0.clone());
        thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), String::new());
            // A line that a kill cut short is left out.
            while output.read_line(&mut line).is_ok() && line.ends_with('\n') {
                _ = lines.send((id, mem::take(&mut line)));
            }
        });
        Node { process, is_up: true, last: BTreeMap::new() }
    }

    fn read_reports(&mut self) {
        for (id, line) in self.lines.1.try_iter() {
            let Some((word, rest)) = line.strip_prefix('@').and_then(|line| line.split_once(' '))
            else {
                continue;
            };
            let mut numbers: Vec<u64> =
                rest.split_whitespace().map(|number| number.parse().unwrap()).collect();
            let time = numbers.remove(0);
            self.history.note(id, word, time, &numbers);
            match (word, &numbers[..]) {
                ("worker", &[.., duplicates]) => {
                    assert_eq!(duplicates, 0, "an entity arrived twice")
                }
                ("gateway", &[.., malformed]) => assert_eq!(malformed, 0, "a frame did not fit"),
                ("held", [player, rows @ ..]) => _ = self.held.insert(*player, rows.to_vec()),
                _ => {}
            }
            if let Some(node) = self.nodes.iter_mut().find(|node| node.process.0.id() == id) {
                node.last.insert(word.to_owned(), (time, numbers));
            }
        }
        for (place, node) in self.nodes.iter_mut().enumerate() {
            assert!(!(node.is_up && node.process.has_ended()), "node {place} has crashed");
        }
    }

    /// Returns the time at which it was met.
    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut is_met: impl FnMut(&Self) -> bool) -> u64 {
        let began = Instant::now();
        wait_until(what, || {
            self.read_reports();
            if began.elapsed() > PATIENCE.mul_f64(0.999) {
                println!("{:?}", self.said_by_all(0..4, "worker", 0));
                println!("{:?}", self.said_by_all(4..7, "gateway", 0));
            }
            is_met(self)
        });
        now()
    }

    fn said_by_all(
        &self,
        places: std::ops::Range<usize>,
        word: &str,
        since: u64,
    ) -> Option<Vec<&[u64]>> {
        let up = self.nodes[places].iter().filter(|node| node.is_up);
        up.map(|node| node.said(word, since).map(|(_, numbers)| numbers)).collect()
    }

    pub(crate) fn has_every_zone(&self, since: u64) -> bool {
        self.said_by_all(0..4, "worker", since).is_some_and(|workers| {
            workers.iter().fold(0, |zones, worker| zones | worker[0]) == (1 << game::ZONES) - 1
        })
    }

    /// Whether each worker that is up has stored a tick from after that time.
    pub(crate) fn has_stored(&self, since: u64) -> bool {
        self.said_by_all(0..4, "stored", since)
            .is_some_and(|all| all.iter().all(|stored| stored[0] > since))
    }

    /// Until every zone has a worker that is up, and then every gateway that is up has current copies.
    pub(crate) fn wait_until_served(&mut self, since: u64) -> u64 {
        let held_at = self.until("every zone is held", |cluster| cluster.has_every_zone(since));
        tracing::warn!("every zone is held");
        self.until("every gateway is current", |cluster| {
            let gateways = cluster.said_by_all(4..7, "gateway", held_at);
            gateways.is_some_and(|all| all.iter().all(|gateway| gateway[0] > 0 && gateway[1] == 0))
        })
    }

    /// Until every worker has a fair part of the entities, and has stored them.
    pub(crate) fn wait_until_even(&mut self) {
        let (since, total) = (now(), game::all_ids().count() as u64);
        let even_at = self.until("the load is shared", |cluster| {
            let workers = cluster.said_by_all(0..4, "worker", since);
            cluster.has_every_zone(since)
                && workers.is_some_and(|all| all.iter().all(|worker| worker[1] > total / 8))
        });
        self.until("each has stored its zones", |cluster| cluster.has_stored(even_at));
        self.wait_until_served(even_at);
    }

    /// Stops the ships, and compares what is owned and held with one `World`.
    pub(crate) fn check_at_rest(mut self) {
        self.nodes[..4].iter_mut().for_each(|node| node.order("rest"));
        let resting_at =
            self.until("all rest", |cluster| cluster.said_by_all(0..4, "owned", 0).is_some());
        let mut owned = Vec::new();
        self.until("every entity has exactly one owner", |cluster| {
            let lists = cluster.said_by_all(0..4, "owned", resting_at).unwrap_or_default();
            owned = lists.concat().as_chunks::<5>().0.to_vec();
            owned.sort_unstable();
            let workers = cluster.said_by_all(0..4, "worker", resting_at);
            workers.is_some_and(|all| all.iter().all(|worker| worker[2] == 0))
                && owned.iter().map(|row| row[0]).eq(game::all_ids())
        });

        let mut world = World::new(&game::options().world).unwrap();
        for &[id, _, x, z, _] in &owned {
            let position = [f64::from_bits(x), 0.0, f64::from_bits(z)];
            world.add_entity(EntityId(id), position, &game::options_of(id)).unwrap();
        }
        world.set_carriers(owned.iter().map(|row| (EntityId(row[0]), EntityId(row[1])))).unwrap();
        for (player, focus) in (0..3).flat_map(|gateway| game::players(gateway, self.seed)) {
            let focus = if focus.entity.0 == 0 {
                Focus::at(focus.position)
            } else {
                Focus::following(focus.entity)
            };
            world.add_observer(player, &Default::default()).unwrap();
            world.set_foci(player, &[focus]).unwrap();
        }
        let mut expected = BTreeMap::new();
        for change in world.tick().unwrap().iter() {
            let rows = owned.iter().filter(|row| change.enters.contains(&EntityId(row[0])));
            expected.insert(change.observer.0, rows.flatten().copied().collect::<Vec<_>>());
        }
        assert_eq!(expected.len(), 12, "every player sees something");
        self.until("every player holds what one world gives", |cluster| cluster.held == expected);
        let pairs = expected.values().map(|rows| rows.len() / 5).sum::<usize>();
        println!(
            "{} entities have one owner each, and players hold the right {pairs}",
            owned.len()
        );
        mem::take(&mut self.history).check();
    }
}
