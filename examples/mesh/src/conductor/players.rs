//! Plays every player's client, and checks all that it is told.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use nearcast::EntityId;
use nearcast::world::{Focus, ObserverId, ObserverOptions, World};

use crate::control::PlayerNews;
use crate::scenario::{self, Body, entity_options, position};

struct Facts {
    scope: u64,
    carrier: Option<u64>,
    riders: Vec<u64>,
}

struct Client {
    gateway: u32,
    body: Body,
    held: BTreeSet<u64>,
}

pub struct Players {
    facts: HashMap<u64, Facts>,
    clients: BTreeMap<u64, Client>,
}

impl Players {
    pub fn new(gateways: u32) -> Self {
        let mut facts = HashMap::new();
        for ship in scenario::ships() {
            let new = |carrier| Facts { scope: ship.body.scope, carrier, riders: Vec::new() };
            facts.insert(ship.id, new(None));
            for rider in &ship.riders {
                facts.insert(rider.id, new(Some(rider.carrier)));
                facts.entry(rider.carrier).and_modify(|carrier| carrier.riders.push(rider.id));
            }
        }
        let clients = (0..gateways).flat_map(|gateway| {
            let client = move |body| Client { gateway, body, held: BTreeSet::new() };
            scenario::players(gateway).map(move |player| (player.id, client(player.body)))
        });
        Self { facts, clients: clients.collect() }
    }

    pub fn count(&self) -> usize {
        self.clients.len()
    }

    /// A client whose gateway has died starts again with nothing.
    pub fn disconnect(&mut self, gateway: u32) {
        let cut_off = self.clients.values_mut().filter(|client| client.gateway == gateway);
        cut_off.for_each(|client| client.held.clear());
    }

    pub fn hear(&mut self, news: &PlayerNews) -> Result<()> {
        let player = news.player;
        let Client { body, held, .. } = self.clients.get_mut(&player).context("no such player")?;
        let facts = |id| self.facts.get(id).with_context(|| format!("{id} does not exist"));
        for id in &news.leaves {
            ensure!(held.remove(id), "player {player} lost {id}, which it did not hold");
            let is_empty = !facts(id)?.riders.iter().any(|rider| held.contains(rider));
            ensure!(is_empty, "player {player} lost {id} before its riders");
        }
        for id in &news.enters {
            let Facts { scope, carrier, .. } = facts(id)?;
            ensure!(*scope == body.scope, "player {player} got {id} from another scope");
            let has_carrier = carrier.is_none_or(|carrier| held.contains(&carrier));
            ensure!(has_carrier, "player {player} got {id} before its carrier");
            ensure!(held.insert(*id), "player {player} got {id} twice");
        }
        Ok(())
    }

    /// Returns how many entities the players hold in all.
    pub fn compare_with_one_world(&mut self, time: u32) -> Result<usize> {
        let mut world = whole_world(time)?;
        for (&player, Client { body, .. }) in &mut self.clients {
            body.advance(time);
            let mut options = ObserverOptions::default();
            options.scope = body.scope;
            world.add_observer(ObserverId(player), &options)?;
            world.set_foci(ObserverId(player), &[Focus::at(position(body.point))])?;
        }
        let changes = world.tick()?;
        for (&player, Client { held, .. }) in &self.clients {
            let due: BTreeSet<_> =
                changes.of(ObserverId(player)).enters.iter().map(|id| id.0).collect();
            let (missing, extra) = (&due - held, held - &due);
            ensure!(due == *held, "player {player} lacks {missing:?}, and should lack {extra:?}");
        }
        Ok(changes.enter_count())
    }
}

fn whole_world(time: u32) -> Result<World> {
    let mut world = World::new(&scenario::world_options())?;
    for mut ship in scenario::ships() {
        ship.body.advance(time);
        let Body { scope, point, .. } = ship.body;
        let options = entity_options(scope, ship.is_always_relevant);
        world.add_entity(EntityId(ship.id), position(point), &options)?;
        for rider in ship.riders {
            let options = entity_options(scope, rider.is_always_relevant);
            world.add_entity(EntityId(rider.id), position(point), &options)?;
            world.set_carrier(EntityId(rider.id), EntityId(rider.carrier))?;
        }
    }
    Ok(world)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wrong_news_is_caught() {
        let crewed_ship = |scope| {
            let fits = |ship: &scenario::Ship| ship.body.scope == scope && !ship.riders.is_empty();
            scenario::ships().find(fits).map(|ship| (ship.id, ship.riders[0].id)).unwrap()
        };
        let ((ship, rider), (foreigner, _)) = (crewed_ship(0), crewed_ship(1));
        let complaint = |enters: &[u64], leaves: &[u64]| {
            let mut players = Players::new(1);
            let first = PlayerNews { player: 1, leaves: Vec::new(), enters: enters.to_vec() };
            let second = PlayerNews { player: 1, leaves: leaves.to_vec(), enters: Vec::new() };
            let heard = [first, second].iter().try_for_each(|news| players.hear(news));
            heard.and_then(|()| players.compare_with_one_world(0)).unwrap_err().to_string()
        };
        assert!(complaint(&[rider, ship], &[]).contains("before its carrier"));
        assert!(complaint(&[ship, rider], &[ship]).contains("before its riders"));
        assert!(complaint(&[foreigner], &[]).contains("another scope"));
        assert!(complaint(&[ship, ship], &[]).contains("twice"));
        assert!(complaint(&[], &[ship]).contains("did not hold"));
        assert!(complaint(&[], &[]).contains("lacks"));
    }
}
