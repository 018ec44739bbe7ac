//! A player's client, which knows only what its lists say, and checks their order.

use std::collections::BTreeMap;

use nearcast::EntityId;
use nearcast::world::ObserverId;
use nearcast_mesh::{CARRIER_FIELD, Gateway, POSITION_FIELD, STATE_FIELD};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Seen {
    /// Meaningless for a rider.
    pub(crate) position: [f64; 3],
    pub(crate) carrier: u64,
    pub(crate) state: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct Client {
    pub(crate) held: BTreeMap<u64, Seen>,
    pub(crate) leaves: usize,
}

impl Client {
    /// Applies the gateway's last tick.
    pub(crate) fn follow(&mut self, gateway: &Gateway, player: ObserverId) {
        let changes = gateway.world().changes();
        let read = |id: EntityId| {
            let entity = gateway.entity(id).expect("what is listed can be read");
            Seen {
                position: entity.position,
                carrier: entity.carrier.0,
                state: entity.state.to_vec(),
            }
        };
        for id in changes.of(player).leaves {
            assert!(self.held.remove(&id.0).is_some(), "{id} left, but was not held");
            self.leaves += 1;
        }
        for &id in changes.of(player).enters {
            let seen = read(id);
            assert!(
                seen.carrier == 0 || self.held.contains_key(&seen.carrier),
                "{id} came before its carrier"
            );
            assert!(self.held.insert(id.0, seen).is_none(), "{id} entered twice");
        }
        for update in changes.updates_of(player) {
            let (now, seen) = (read(update.entity), self.held.get_mut(&update.entity.0).unwrap());
            if update.fields & (POSITION_FIELD | CARRIER_FIELD) != 0 {
                seen.position = now.position;
            }
            if update.fields & CARRIER_FIELD != 0 {
                seen.carrier = now.carrier;
            }
            if update.fields & STATE_FIELD != 0 {
                seen.state = now.state;
            }
        }
        for (id, seen) in &self.held {
            assert!(
                seen.carrier == 0 || self.held.contains_key(&seen.carrier),
                "{id} outlived its carrier"
            );
        }
    }

    pub(crate) fn ids(&self) -> Vec<u64> {
        self.held.keys().copied().collect()
    }
}
