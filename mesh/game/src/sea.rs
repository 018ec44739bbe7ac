//! The rules of the game, which every node shares.

use std::ops::Range;
use std::time::Duration;

use nearcast::EntityId;
use nearcast::world::ObserverId;
use nearcast_mesh::{Connection, Options};

const ZONE_SIZE: f64 = 512.0;
/// A ship's id is a multiple of this, and its riders have the ids after it.
const IDS_PER_SHIP: u64 = 8;

#[derive(Clone)]
pub struct Sea {
    pub name: String,
    pub columns: u32,
    pub rows: u32,
    /// How many start in each zone.
    pub ships: u32,
    /// How many ride on every fourth ship.
    pub crew: u32,
    pub players: u32,
    /// Ticks a second.
    pub rate: u32,
}

impl Sea {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.connection = Connection::from_env();
        options.name.clone_from(&self.name);
        (options.map.origin, options.map.zone_size) = ([0.0, 0.0], ZONE_SIZE);
        (options.map.columns, options.map.rows) = (self.columns, self.rows);
        options
    }

    pub fn tick(&self) -> Duration {
        Duration::from_secs(1) / self.rate
    }

    pub fn zones(&self) -> u32 {
        self.columns * self.rows
    }

    /// The ships that start in a zone. An id says where it was made, so no two workers give the same.
    pub fn ships_of(&self, zone: u32) -> impl Iterator<Item = EntityId> + use<> {
        (zone * self.ships..(zone + 1) * self.ships).map(ship)
    }

    /// Each rider with its carrier: two on deck, and the rest each in the arms of the one before.
    pub fn crew_of(&self, ship: EntityId) -> impl Iterator<Item = (EntityId, EntityId)> + use<> {
        let crew = if ship.0.is_multiple_of(4 * IDS_PER_SHIP) { self.crew.into() } else { 0 };
        let carrier = move |seat| if seat <= 2 { ship } else { EntityId(ship.0 + seat - 1) };
        (1..=crew).map(move |seat| (EntityId(ship.0 + seat), carrier(seat)))
    }

    /// Players whose numbers are close start close together, so each gateway gets a run of them.
    pub fn players_of(&self, gateway: u32, gateways: u32) -> Range<u32> {
        1 + gateway * self.players / gateways..1 + (gateway + 1) * self.players / gateways
    }

    /// Players, counted from 1, are spread evenly over the ships.
    pub fn ship_of(&self, player: u32) -> EntityId {
        ship((player - 1) * self.ships_per_player())
    }

    /// The inverse of [`Self::ship_of`]. Most ships have nobody, which is 0.
    pub fn owner_of(&self, ship: EntityId) -> ObserverId {
        let player = (ship.0 / IDS_PER_SHIP - 1) as u32 / self.ships_per_player() + 1;
        let owns = player <= self.players && self.ship_of(player) == ship;
        ObserverId(if owns { player.into() } else { 0 })
    }

    fn ships_per_player(&self) -> u32 {
        (self.zones() * self.ships / self.players.max(1)).max(1)
    }
}

fn ship(number: u32) -> EntityId {
    EntityId(u64::from(number + 1) * IDS_PER_SHIP)
}

pub fn is_ship(id: EntityId) -> bool {
    id.0.is_multiple_of(IDS_PER_SHIP)
}

#[derive(Clone, Copy)]
pub struct Ship {
    pub position: [f64; 3],
    /// Metres a second, along x and z.
    pub velocity: [i32; 2],
    pub seconds_at_sea: i32,
}

impl Ship {
    /// All that another worker needs to sail it on, but for its position: three little-endian `i32`.
    pub fn state(&self) -> [[u8; 4]; 3] {
        [self.velocity[0], self.velocity[1], self.seconds_at_sea].map(i32::to_le_bytes)
    }

    pub fn restore(position: [f64; 3], state: &[u8]) -> Option<Self> {
        let words: [[u8; 4]; 3] = state.as_chunks().0.try_into().ok()?;
        let [x, z, seconds_at_sea] = words.map(i32::from_le_bytes);
        Some(Self { position, velocity: [x, z], seconds_at_sea })
    }

    /// Moves it by one tick, and returns whether it has bounced off the shore.
    pub fn sail(&mut self, sea: &Sea) -> bool {
        let before = self.velocity;
        let [x, _, z] = &mut self.position;
        for ((at, zones), speed) in
            [(x, sea.columns), (z, sea.rows)].into_iter().zip(&mut self.velocity)
        {
            let next = *at + f64::from(*speed) / f64::from(sea.rate);
            if (0.0..f64::from(zones) * ZONE_SIZE).contains(&next) {
                *at = next;
            } else {
                *speed = -*speed;
            }
        }
        self.velocity != before
    }
}
