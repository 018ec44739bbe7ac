//! Stands in for a player's machine. It knows only what it is told, and refuses news out of order.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use nearcast::EntityId;
use nearcast_mesh::{CARRIER_FIELD, Entity, POSITION_FIELD, STATE_FIELD};

use crate::report::Seen;

#[derive(Default)]
pub struct Client {
    held: HashMap<u64, Seen>,
}

impl Client {
    pub fn spawn(&mut self, entity: Entity) -> Result<()> {
        let (id, carrier) = (entity.id.0, entity.carrier.0);
        ensure!(carrier == 0 || self.held.contains_key(&carrier), "{id} came before its carrier");
        ensure!(self.held.insert(id, Seen::of(entity)).is_none(), "{id} came twice");
        Ok(())
    }

    pub fn forget(&mut self, EntityId(id): EntityId) -> Result<()> {
        ensure!(self.held.remove(&id).is_some(), "{id} left, but was not held");
        ensure!(self.held.values().all(|rider| rider.carrier != id), "{id} left before its riders");
        Ok(())
    }

    pub fn update(&mut self, entity: Entity, fields: u32) -> Result<()> {
        let id = entity.id.0;
        let seen =
            self.held.get_mut(&id).with_context(|| format!("{id} changed, but is not held"))?;
        if fields & POSITION_FIELD != 0 {
            seen.position = entity.position;
        }
        if fields & STATE_FIELD != 0 {
            entity.state.clone_into(&mut seen.state);
        }
        if fields & CARRIER_FIELD != 0 {
            seen.carrier = entity.carrier.0;
        }
        Ok(())
    }

    pub fn held(&self) -> Vec<Seen> {
        self.held.values().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wrong_news_is_caught() {
        let ship = Entity::new(EntityId(8), [0.0; 3], b"");
        let mut rider = Entity::new(EntityId(9), [0.0; 3], b"");
        rider.carrier = ship.id;
        let says = |outcome: Result<()>, words| outcome.unwrap_err().to_string().contains(words);

        let mut client = Client::default();
        assert!(says(client.spawn(rider), "before its carrier"));
        assert!(says(client.forget(ship.id), "not held"));
        assert!(says(client.update(ship, POSITION_FIELD), "not held"));
        client.spawn(ship).and(client.spawn(rider)).unwrap();
        assert!(says(client.spawn(ship), "twice"));
        assert!(says(client.forget(ship.id), "before its riders"));
    }
}
