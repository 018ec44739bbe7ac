//! Crewed ships that cross borders all the time, and the players who watch them.

use nearcast::EntityId;
use nearcast::world::{EntityOptions, ObserverId, Reach};
use nearcast_mesh::{Entity, Focus, GainedZone, Options, Worker};

pub(crate) const ZONES: u64 = 16;
const SIDE: f64 = 800.0;
const SHIPS_PER_ZONE: u64 = 8;
const PLAYERS_PER_GATEWAY: u64 = 4;

/// The defaults, but for the map. With no margin, what a player holds does not depend on the past.
pub(crate) fn options() -> Options {
    let mut options = Options::default();
    (options.map.origin, options.map.zone_size) = ([0.0; 2], SIDE / 4.0);
    (options.map.columns, options.map.rows) = (4, 4);
    options.world.margin = 0.0;
    options
}

/// A ship's id ends in 0. Its sailor's ends in 1, and that sailor's parrot's in 2.
fn ships_of(zone: u64) -> impl Iterator<Item = u64> {
    (1..=SHIPS_PER_ZONE).map(move |ship| (zone * SHIPS_PER_ZONE + ship) * 10)
}

pub(crate) fn ids_of(zone: u64) -> impl Iterator<Item = u64> {
    ships_of(zone).flat_map(|ship| ship..ship + 3)
}

pub(crate) fn all_ids() -> impl Iterator<Item = u64> {
    (0..ZONES).flat_map(ids_of)
}

pub(crate) fn options_of(id: u64) -> EntityOptions {
    let mut options = EntityOptions::default();
    options.scope = u64::from((id / 10).is_multiple_of(5));
    if id.is_multiple_of(170) {
        options.reach = Reach::Scope;
    }
    if id.is_multiple_of(7) && id % 10 != 1 {
        options.layers = 2;
    }
    if id % 10 == 1 && id / 10 <= 3 {
        options.owner = ObserverId(id / 10 * 100);
    }
    options
}

/// Each gateway's first player follows a sailor that it owns.
pub(crate) fn players(gateway: u64, seed: u64) -> impl Iterator<Item = (ObserverId, Focus)> {
    let mut dice = fastrand::Rng::with_seed(seed + gateway);
    (0..PLAYERS_PER_GATEWAY).map(move |player| {
        let focus = match player {
            0 => Focus::following(EntityId((gateway + 1) * 10 + 1)),
            _ => Focus::at([dice.f64() * SIDE, 0.0, dice.f64() * SIDE]),
        };
        (ObserverId((gateway + 1) * 100 + player), focus)
    })
}

/// An entity's state is how many times it has been simulated.
pub(crate) fn age(state: &[u8]) -> u64 {
    u64::from_le_bytes(state.try_into().unwrap())
}

pub(crate) fn fill(worker: &mut Worker, zone: &GainedZone) {
    let mut dice = fastrand::Rng::with_seed(zone.zone.0.into());
    for ship in ships_of(zone.zone.0.into()) {
        let [x, z] = zone.bounds.min.map(|min| min + f64::from(dice.u32(0..200)));
        let unit = (ship..ship + 3).map(|id| {
            let mut entity = Entity::new(EntityId(id), [x, 0.0, z], &[0; 8]);
            entity.carrier = EntityId(if id == ship { 0 } else { id - 1 });
            entity.options = options_of(id);
            entity
        });
        worker.add_entities(unit).into_result().unwrap();
    }
}

/// Ships sail straight, and come back on the far side. Now and then a parrot changes ship.
pub(crate) fn simulate(worker: &mut Worker, seed: u64, dice: &mut fastrand::Rng) {
    let ages: Vec<_> = worker
        .entities()
        .map(|entity| (entity.id, (age(entity.state) + 1).to_le_bytes()))
        .collect();
    worker.set_states(ages.iter().map(|(id, age)| (*id, &age[..]))).into_result().unwrap();

    let sail = |ship: Entity| {
        let mut course = fastrand::Rng::with_seed(seed ^ ship.id.0);
        let mut advance =
            |from: f64| (from + f64::from(course.i32(-16..=16)) / 8.0).rem_euclid(SIDE);
        (ship.id, [advance(ship.position[0]), 0.0, advance(ship.position[2])])
    };
    let moves: Vec<_> =
        worker.entities().filter(|entity| entity.carrier.0 == 0).map(sail).collect();
    worker.set_positions(moves).into_result().unwrap();

    let mut any = |digit| {
        let ids: Vec<_> = ages.iter().map(|&(id, _)| id).filter(|id| id.0 % 10 == digit).collect();
        dice.choice(ids)
    };
    if let (Some(parrot), Some(sailor)) = (any(2), any(1))
        && dice.u32(0..8) == 0
    {
        worker.set_carriers([(parrot, sailor)]).into_result().unwrap();
    }
}
