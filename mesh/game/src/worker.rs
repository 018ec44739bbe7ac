//! A worker: it sails the ships that it owns.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use nearcast::EntityId;
use nearcast_mesh::{Entity, GainedZone, Worker};

use crate::clock::Clock;
use crate::report::{Holdings, Seen};
use crate::sea::{self, Sea, Ship};

type Ships = BTreeMap<EntityId, Ship>;

pub fn run(sea: &Sea, mut clock: Clock) -> Result<()> {
    let mut worker = Worker::connect(&sea.options())?;
    let mut ships = Ships::new();
    while clock.wait_for_tick() {
        worker.tick();
        take_news(&worker, &mut ships);
        for zone in worker.events().zones_gained.clone() {
            if zone.is_new {
                populate(&mut worker, sea, &zone, &mut ships)?;
            }
        }
        steer(&mut worker, &mut ships)?;
        if clock.is_running() {
            sail(&mut worker, sea, &mut ships)?;
        }
        clock.report(worker.stats(), || {
            Holdings::Worker(worker.entities().map(Seen::of).collect())
        })?;
    }
    Ok(worker.close(Duration::from_secs(5))?)
}

fn take_news(worker: &Worker, ships: &mut Ships) {
    let events = worker.events();
    for lost in &events.lost {
        ships.remove(&lost.id);
    }
    for entity in events.gained.iter().filter_map(|gained| worker.entity(gained.id)) {
        if sea::is_ship(entity.id) {
            ships
                .extend(Ship::restore(entity.position, entity.state).map(|ship| (entity.id, ship)));
        }
    }
}

fn populate(worker: &mut Worker, sea: &Sea, zone: &GainedZone, ships: &mut Ships) -> Result<()> {
    let (min, max) = (zone.bounds.min, zone.bounds.max);
    let mut random = fastrand::Rng::with_seed(zone.zone.0.into());
    for id in sea.ships_of(zone.zone.0) {
        let [x, z] = [0, 1].map(|axis| min[axis] + random.f64() * (max[axis] - min[axis] - 1.0));
        let velocity = [(); 2].map(|()| random.i32(1..=15) * if random.bool() { 1 } else { -1 });
        let ship = Ship { position: [x, 0.0, z], velocity, seconds_at_sea: 0 };
        ships.insert(id, ship);

        let state = ship.state();
        let mut hull = Entity::new(id, ship.position, state.as_flattened());
        hull.options.owner = sea.owner_of(id);
        let crew = sea.crew_of(id).map(|(rider, carrier)| {
            let mut rider = Entity::new(rider, ship.position, b"sailor");
            rider.carrier = carrier;
            rider
        });
        worker.add_entities([hull].into_iter().chain(crew)).into_result()?;
    }
    Ok(())
}

/// Any player can send to any entity that its gateway knows, so the game checks who may give orders.
fn steer(worker: &mut Worker, ships: &mut Ships) -> Result<()> {
    for order in worker.events().messages.clone() {
        let owner = worker.entity(order.entity).map(|entity| entity.options.owner);
        if owner == Some(order.player)
            && order.bytes == b"turn"
            && let Some(ship) = ships.get_mut(&order.entity)
        {
            ship.velocity = [-ship.velocity[1], ship.velocity[0]];
            worker.set_states([(order.entity, ship.state().as_flattened())]).into_result()?;
        }
    }
    Ok(())
}

fn sail(worker: &mut Worker, sea: &Sea, ships: &mut Ships) -> Result<()> {
    let tick = worker.events().tick;
    for (&id, ship) in ships.iter_mut() {
        // Ships count their seconds on different ticks, which spreads the changes.
        let is_a_second_older = (tick + id.0 / 8).is_multiple_of(sea.rate.into());
        ship.seconds_at_sea += i32::from(is_a_second_older);
        if ship.sail(sea) || is_a_second_older {
            worker.set_states([(id, ship.state().as_flattened())]).into_result()?;
        }
    }
    let positions = ships.iter().map(|(&id, ship)| (id, ship.position));
    Ok(worker.set_positions(positions).into_result()?)
}
