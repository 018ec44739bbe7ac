//! Holds a mesh that stands still against one `World` with all its entities.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use nearcast::EntityId;
use nearcast::world::{EntityOptions, Focus, ObserverId, ObserverOptions, World};

use crate::report::{Holdings, Seen};
use crate::sea::Sea;

/// Two steps of the default precision, to which positions are cut on their way to a gateway.
const TOLERANCE: f64 = 2.0 / 64.0;

/// Returns how many entities there are, and how many the players hold in all.
pub fn check(sea: &Sea, holdings: impl Iterator<Item = Holdings>) -> Result<(usize, usize)> {
    let (mut owned, mut players) = (BTreeMap::new(), BTreeMap::new());
    for node in holdings {
        match node {
            Holdings::Gateway(clients) => players.extend(clients),
            Holdings::Worker(entities) => {
                for entity in entities {
                    let id = entity.id;
                    ensure!(owned.insert(id, entity).is_none(), "{id} has two owners");
                }
            }
        }
    }
    let mut count = 0;
    for ship in (0..sea.zones()).flat_map(|zone| sea.ships_of(zone)) {
        for (id, carrier) in sea.crew_of(ship).chain([(ship, EntityId::NONE)]) {
            let entity = owned.get(&id.0).with_context(|| format!("{} has no owner", id.0))?;
            ensure!(entity.carrier == carrier.0, "{} has changed its carrier", id.0);
            count += 1;
        }
    }
    ensure!(owned.len() == count, "workers own {} entities, not {count}", owned.len());

    // In the margin, what a player holds depends on its past.
    let options = sea.options().world;
    let must_hold = within(sea, &owned, options.radius - TOLERANCE)?;
    let may_hold = within(sea, &owned, options.radius + options.margin + TOLERANCE)?;
    for (player, (must, may)) in (1..).zip(must_hold.iter().zip(&may_hold)) {
        let seen = players.get(&player).with_context(|| format!("player {player} is missing"))?;
        let held: BTreeSet<u64> = seen.iter().map(|entity| entity.id).collect();
        ensure!(must.is_subset(&held), "player {player} lacks {:?}", must - &held);
        ensure!(held.is_subset(may), "player {player} should not hold {:?}", &held - may);
        for copy in seen {
            let real = &owned[&copy.id];
            ensure!(is_current(copy, real), "player {player} has {copy:?} for {real:?}");
        }
    }
    Ok((count, players.values().map(Vec::len).sum()))
}

fn is_current(copy: &Seen, real: &Seen) -> bool {
    let is_near = (0..3).all(|axis| (copy.position[axis] - real.position[axis]).abs() <= TOLERANCE);
    (is_near || real.carrier != 0) && (copy.carrier, &copy.state) == (real.carrier, &real.state)
}

/// What each player sees in a world of that radius.
fn within(sea: &Sea, owned: &BTreeMap<u64, Seen>, radius: f64) -> Result<Vec<BTreeSet<u64>>> {
    let mut options = sea.options().world;
    options.radius = radius;
    let mut world = World::new(&options)?;
    // A carrier's id is lower than its riders'.
    for entity in owned.values() {
        world.add_entity(EntityId(entity.id), entity.position, &EntityOptions::default())?;
        world.set_carrier(EntityId(entity.id), EntityId(entity.carrier))?;
    }
    for number in 1..=sea.players {
        world.add_observer(ObserverId(number.into()), &ObserverOptions::default())?;
        world.set_foci(ObserverId(number.into()), &[Focus::following(sea.ship_of(number))])?;
    }
    Ok(world.tick()?.iter().map(|change| change.enters.iter().map(|id| id.0).collect()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wrong_holding_is_caught() {
        let sea = Sea {
            name: String::new(),
            columns: 1,
            rows: 1,
            ships: 2,
            crew: 0,
            players: 1,
            rate: 20,
        };
        let at = |id, x| Seen { id, carrier: 0, position: [x, 0.0, 0.0], state: vec![1] };
        let (own, far) = (at(8, 0.0), at(16, 400.0));
        let verdict = |owned: &[&Seen], held: &[&Seen]| {
            let [owned, held] = [owned, held].map(|list| list.iter().copied().cloned().collect());
            let holdings = [Holdings::Worker(owned), Holdings::Gateway(vec![(1, held)])];
            check(&sea, holdings.into_iter())
                .map_or_else(|error| error.to_string(), |_| "ok".into())
        };
        assert_eq!(verdict(&[&own, &far], &[&own]), "ok");
        assert!(verdict(&[&own, &far, &far], &[&own]).contains("two owners"));
        assert!(verdict(&[&own], &[&own]).contains("no owner"));
        assert!(verdict(&[&own, &far], &[]).contains("lacks"));
        assert!(verdict(&[&own, &far], &[&own, &far]).contains("should not hold"));
        assert!(verdict(&[&own, &far], &[&at(8, 1.0)]).contains("has Seen"));
        let outdated = Seen { state: vec![0], ..own.clone() };
        assert!(verdict(&[&own, &far], &[&outdated]).contains("has Seen"));
    }
}
