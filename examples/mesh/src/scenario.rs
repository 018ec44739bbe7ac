//! The game: a square sea in two scopes, with ships and players that bounce off its edges.

use nearcast::region::{InterestGrid, RegionKey, Salt};
use nearcast::world::{EntityOptions, Reach, WorldOptions};
use serde::{Deserialize, Serialize};

pub const COLUMNS: u32 = 32;
const REGION_EDGE: i32 = 64;
const SIDE: i32 = COLUMNS as i32 * REGION_EDGE;
pub const GRID: InterestGrid = InterestGrid::new(REGION_EDGE as f64, true);
pub const VIEW_RADIUS: f64 = 120.0;

const SCOPES: u64 = 2;
const SHIPS: u64 = 2000;
const LIGHTSHIPS: u64 = 8;
const PLAYERS_PER_GATEWAY: u64 = 16;
/// A ship's id is a multiple of this, and its riders have the ids after it.
const IDS_PER_SHIP: u64 = 8;

/// x and z in whole metres, so that every process computes the same path.
pub type Point = [i32; 2];

pub fn position([x, z]: Point) -> [f64; 3] {
    [x.into(), 0.0, z.into()]
}

/// With a margin, what a player holds would depend on its past, and so on each message's delay.
/// A game wants one. This one is checked against a single `World`, so it has none.
pub fn world_options() -> WorldOptions {
    let mut options = WorldOptions::default();
    (options.radius, options.margin) = (VIEW_RADIUS, 0.0);
    options
}

pub fn entity_options(scope: u64, is_always_relevant: bool) -> EntityOptions {
    let mut options = EntityOptions::default();
    options.scope = scope;
    options.reach = if is_always_relevant { Reach::Scope } else { Reach::Near };
    options
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Body {
    pub scope: u64,
    pub point: Point,
    velocity: [i32; 2],
    time: u32,
}

impl Body {
    fn random(rng: &mut fastrand::Rng, scope: u64, top_speed: i32) -> Self {
        let point = [(); 2].map(|()| rng.i32(0..SIDE));
        Self { scope, point, velocity: [(); 2].map(|()| rng.i32(-top_speed..=top_speed)), time: 0 }
    }

    /// Steps up to `time`, and returns whether that moved it.
    pub fn advance(&mut self, time: u32) -> bool {
        let start = self.point;
        while self.time < time {
            for (at, speed) in self.point.iter_mut().zip(&mut self.velocity) {
                if !(0..SIDE).contains(&(*at + *speed)) {
                    *speed = -*speed;
                }
                *at += *speed;
            }
            self.time += 1;
        }
        self.point != start
    }

    pub fn region(&self) -> nearcast::Result<RegionKey> {
        Ok(GRID.region_of(position(self.point))?.salted(Salt::of_scope(self.scope)))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rider {
    pub id: u64,
    pub carrier: u64,
    pub is_always_relevant: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ship {
    pub id: u64,
    /// How often it has been handed over. Of two workers that claim it, the higher term is right.
    pub term: u32,
    pub body: Body,
    /// A lightship lies at anchor, and is seen from all of its scope.
    pub is_always_relevant: bool,
    /// Each comes after its carrier.
    pub riders: Vec<Rider>,
}

pub struct Player {
    pub id: u64,
    pub body: Body,
}

/// Every fourth ship has a sailor, a crate, and a boat whose rower holds another crate.
pub fn ships() -> impl Iterator<Item = Ship> {
    const CARRIER_AND_IS_CRATE: [(u64, bool); 5] =
        [(0, false), (0, true), (0, false), (3, false), (4, true)];
    let mut rng = fastrand::Rng::with_seed(1);
    (1..=SHIPS).map(move |number| {
        let (id, is_lightship) = (number * IDS_PER_SHIP, number <= LIGHTSHIPS);
        let scope = rng.u64(0..SCOPES);
        let crew = if number % 4 == 0 { &CARRIER_AND_IS_CRATE[..] } else { &[] };
        let riders = crew.iter().zip(id + 1..).map(|(&(carrier, is_crate), rider)| Rider {
            id: rider,
            carrier: id + carrier,
            is_always_relevant: is_crate,
        });
        let body = Body::random(&mut rng, scope, if is_lightship { 0 } else { 6 });
        Ship { id, term: 0, body, is_always_relevant: is_lightship, riders: riders.collect() }
    })
}

/// Gateway 0 serves scope 0, gateway 1 scope 1, gateway 2 both, and so on in turn.
pub fn players(gateway: u32) -> impl Iterator<Item = Player> {
    let gateway = u64::from(gateway);
    let mut rng = fastrand::Rng::with_seed(100 + gateway);
    (1..=PLAYERS_PER_GATEWAY).map(move |seat| {
        let scope = match gateway % (SCOPES + 1) {
            SCOPES => seat % SCOPES,
            only => only,
        };
        Player { id: gateway * PLAYERS_PER_GATEWAY + seat, body: Body::random(&mut rng, scope, 3) }
    })
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scenario {
    pub workers: u32,
    pub gateways: u32,
}

impl Scenario {
    /// Strips are whole columns of regions, so each region has one worker.
    pub fn worker_of_column(&self, column: i32) -> u32 {
        column.clamp(0, COLUMNS as i32 - 1) as u32 * self.workers / COLUMNS
    }

    pub fn worker_of(&self, body: &Body) -> u32 {
        self.worker_of_column(body.point[0] / REGION_EDGE)
    }
}
