//! A gateway: it tells each of its players what is near the player's ship, and passes on orders.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use nearcast::world::{ObserverId, ObserverOptions};
use nearcast_mesh::{Focus, Gateway};

use crate::client::Client;
use crate::clock::Clock;
use crate::report::Holdings;
use crate::sea::Sea;

type Clients = BTreeMap<ObserverId, Client>;

pub fn run(sea: &Sea, players: Range<u32>, mut clock: Clock) -> Result<()> {
    let mut gateway = Gateway::connect(&sea.options())?;
    let mut clients = Clients::new();
    for number in players.clone() {
        let player = ObserverId(number.into());
        gateway.add_player(player, &ObserverOptions::default())?;
        gateway.set_foci(player, &[Focus::following(sea.ship_of(number))])?;
        clients.insert(player, Client::default());
    }

    while clock.wait_for_tick() {
        gateway.tick()?;
        tell_clients(&gateway, &mut clients)?;
        for number in players.clone() {
            let (player, ship) = (ObserverId(number.into()), sea.ship_of(number));
            let wants_to_turn = clock.is_running() && fastrand::u32(..5 * sea.rate) == 0;
            if wants_to_turn && gateway.entity(ship).is_some() {
                gateway.send(player, ship, b"turn")?;
            }
        }
        let held = || clients.iter().map(|(player, client)| (player.0, client.held())).collect();
        clock.report(gateway.stats(), || Holdings::Gateway(held()))?;
    }
    Ok(())
}

/// A real game writes a packet where this calls a client.
fn tell_clients(gateway: &Gateway, clients: &mut Clients) -> Result<()> {
    let changes = gateway.world().changes();
    let entity = |id| gateway.entity(id).context("the gateway lists what it does not have");
    for (&player, client) in clients {
        let change = changes.of(player);
        for &id in change.leaves {
            client.forget(id)?;
        }
        for &id in change.enters {
            client.spawn(entity(id)?)?;
        }
        for update in changes.updates_of(player) {
            client.update(entity(update.entity)?, update.fields)?;
        }
    }
    Ok(())
}
