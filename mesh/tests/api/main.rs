//! The public API on a real broker, with all nodes in this process.

mod broker;
mod connecting;
mod play;
mod storage;
#[path = "../support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use nearcast::EntityId;
use nearcast::world::ObserverId;
use nearcast_mesh::{Entity, Focus, Gateway, Message, Options, Transfer, Worker, ZoneId};
use support::client::Client;
use support::logs::Recording;
use support::wait_until;

const PLAYER: ObserverId = ObserverId(7);
const SHIP: EntityId = EntityId(1);
const SAILOR: EntityId = EntityId(2);
const PARROT: EntityId = EntityId(3);

fn at(x: f64) -> [f64; 3] {
    [x, 0.0, 500.0]
}

/// Workers, and gateways that each serve [`PLAYER`].
#[derive(Default)]
struct Mesh {
    workers: Vec<Worker>,
    gateways: Vec<(Gateway, Client)>,
    gained: Vec<Transfer>,
    lost: Vec<Transfer>,
    new_zones: usize,
    messages: Vec<Message>,
}

impl Mesh {
    /// Returns once the zones are shared evenly, with the holder of zone 0 first.
    fn start(options: &Options, workers: usize) -> Self {
        let workers = (0..workers).map(|_| Worker::connect(options).unwrap()).collect();
        let mut mesh = Self { workers, ..Self::default() };
        mesh.until_shared((options.map.columns * options.map.rows) as usize);
        mesh.workers.sort_by_key(|worker| worker.zones().all(|zone| zone != ZoneId(0)));
        mesh
    }

    fn until_shared(&mut self, zones: usize) {
        self.until("the zones are shared", |mesh| {
            mesh.workers.iter().all(|worker| worker.zones().count() == zones / mesh.workers.len())
        });
    }

    fn add_gateway(&mut self, options: &Options, focus: Focus) {
        let mut gateway = Gateway::connect(options).unwrap();
        gateway.add_player(PLAYER, &Default::default()).unwrap();
        gateway.set_foci(PLAYER, &[focus]).unwrap();
        self.gateways.push((gateway, Client::default()));
    }

    fn add_crewed_ship(&mut self, worker: usize, x: f64) {
        let aboard = |id, carrier, state| {
            let mut entity = Entity::new(id, at(x), state);
            entity.carrier = carrier;
            entity
        };
        let unit = [
            Entity::new(SHIP, at(x), b"ship"),
            aboard(SAILOR, SHIP, b"sailor"),
            aboard(PARROT, SAILOR, b"parrot"),
        ];
        self.workers[worker].add_entities(unit).into_result().unwrap();
    }

    fn place(&mut self, worker: usize, id: EntityId, x: f64) {
        self.workers[worker].set_positions([(id, at(x))]).into_result().unwrap();
    }

    fn client(&self) -> &Client {
        &self.gateways[0].1
    }

    fn tick(&mut self) {
        for worker in &mut self.workers {
            let events = worker.tick();
            self.gained.extend(&events.gained);
            self.lost.extend(&events.lost);
            self.new_zones += events.zones_gained.iter().filter(|zone| zone.is_new).count();
            self.messages.extend_from_slice(&events.messages);
        }
        for (gateway, client) in &mut self.gateways {
            gateway.tick().unwrap();
            client.follow(gateway, PLAYER);
        }
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut is_met: impl FnMut(&mut Self) -> bool) {
        wait_until(what, || {
            self.tick();
            is_met(self)
        });
    }

    #[track_caller]
    fn until_held(&mut self, ids: &[u64]) {
        self.until("each player holds just those", |mesh| {
            mesh.gateways.iter().all(|(_, client)| client.ids() == ids)
        });
    }

    fn until_stored(&mut self) {
        let ticks: Vec<_> = self.workers.iter().map(|worker| worker.events().tick).collect();
        self.until("all is stored", |mesh| {
            mesh.workers.iter().zip(&ticks).all(|(worker, &tick)| worker.stored_tick() > tick)
        });
    }

    /// For showing that something does not happen.
    fn run_for(&mut self, duration: Duration) {
        let began = Instant::now();
        self.until("the time has passed", |_| began.elapsed() > duration);
    }
}

fn ids(transfers: &[Transfer]) -> Vec<u64> {
    transfers.iter().map(|transfer| transfer.id.0).collect()
}
