//! The node that serves players.

pub(crate) mod machine;
mod replica;
mod stream;
#[cfg(test)]
mod tests;

use std::time::Instant;

use bytes::Bytes;
use nearcast::EntityId;
use nearcast::world::{Changes, ObserverId, ObserverOptions, World};

use crate::entity::check_size;
use crate::format::wire::{Address, Message};
use crate::net::{Network, random_id};
use crate::{Entity, Error, ErrorKind, Options, Result, Stats};
use machine::Machine;

/// The bit of an update that says that the entity has moved.
pub const POSITION_FIELD: u32 = 1;
/// The bit of an update that says that its state has changed.
pub const STATE_FIELD: u32 = 2;
/// The bit of an update that says that it has boarded a carrier, or got off.
pub const CARRIER_FIELD: u32 = 4;

/// A place that a player looks from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Focus {
    /// The entity to follow, or [`EntityId::NONE`] to stay at `position`.
    pub entity: EntityId,
    /// The point, if it follows nothing.
    pub position: [f64; 3],
    /// An enter radius, which beats the world's. 0 means none.
    pub radius: f64,
}

impl Focus {
    /// A fixed point.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { entity: EntityId::NONE, position, radius: 0.0 }
    }

    /// Wherever the entity is. The gateway finds what its players own anywhere on the map. It can
    /// follow any other entity once that has come near a focus.
    pub const fn following(entity: EntityId) -> Self {
        Self { entity, position: [0.0; 3], radius: 0.0 }
    }
}

/// Copies the zones near its players into a [`World`], which says what to send each of them.
#[derive(Debug)]
pub struct Gateway {
    machine: Machine,
    inbox: Vec<Message>,
    network: Network,
}

impl Gateway {
    /// Connects, and creates the mesh if it is new. This waits for the broker, up to the connection's
    /// timeout.
    pub fn connect(options: &Options) -> Result<Self> {
        let layout = options.check()?;
        let network = Network::start(options, layout, "gateway", async |_| {})?;
        let machine = Machine::new(random_id(), options, layout, network.metrics.clone())?;
        Ok(Self { machine, inbox: Vec::new(), network })
    }

    /// Adds a player that holds nothing and has no foci. Its id is the one that entities name as owner.
    pub fn add_player(&mut self, id: ObserverId, options: &ObserverOptions) -> Result<()> {
        self.machine.add_player(id, options)
    }

    /// Removes a player. It gets no leave list.
    pub fn remove_player(&mut self, id: ObserverId) -> Result<()> {
        self.machine.remove_player(id)
    }

    /// Replaces the places that a player looks from, with up to [`MAX_FOCI`](nearcast::world::MAX_FOCI).
    pub fn set_foci(&mut self, id: ObserverId, foci: &[Focus]) -> Result<()> {
        self.machine.set_foci(id, foci)
    }

    /// Applies what the workers have sent, and returns each player's leaves, enters and updates. Read
    /// what to send for them with [`entity`](Self::entity).
    ///
    /// # Errors
    ///
    /// Only if the system runs out of memory.
    pub fn tick(&mut self) -> Result<&Changes> {
        self.network.bus.receive(&mut self.inbox);
        self.machine.tick(Instant::now(), self.inbox.drain(..))?;
        self.network.bus.send(&mut self.machine.outbox);
        self.network.metrics.ticks.add(1);
        Ok(self.world().changes())
    }

    /// The gateway's copy of an entity, as of the last tick. It has more than its players may see.
    pub fn entity(&self, id: EntityId) -> Option<Entity<'_>> {
        self.machine.entity(id)
    }

    /// Sends a player's bytes, such as input, to the worker that owns an entity of which the gateway
    /// has a copy. They arrive at most once, and may be lost around a handover or a fault.
    pub fn send(&mut self, player: ObserverId, entity: EntityId, bytes: &[u8]) -> Result<()> {
        let zone = self.machine.replica.zone_of(entity.0).ok_or_else(|| {
            Error::new(ErrorKind::UnknownId, format!("this gateway has no copy of entity {entity}"))
        })?;
        self.send_input(zone, player, entity, bytes)
    }

    /// The same, to the worker that holds a place, as when a player who has no entity yet joins. The
    /// message names [`EntityId::NONE`]. Repeat it until it has had its effect.
    pub fn send_at(&mut self, player: ObserverId, position: [f64; 3], bytes: &[u8]) -> Result<()> {
        self.machine.layout.check_position(position)?;
        self.send_input(self.machine.layout.zone_of(position), player, EntityId::NONE, bytes)
    }

    fn send_input(
        &mut self,
        zone: u32,
        player: ObserverId,
        entity: EntityId,
        bytes: &[u8],
    ) -> Result<()> {
        self.world().observer(player)?;
        check_size(bytes)?;
        let input = Message::Input {
            player: player.0,
            entity: entity.0,
            bytes: Bytes::copy_from_slice(bytes),
        };
        self.machine.outbox.send(Address::Zone(zone), input);
        self.network.bus.send(&mut self.machine.outbox);
        Ok(())
    }

    /// The world, for the last tick's changes and for queries such as `held` and `explain`.
    pub fn world(&self) -> &World {
        self.machine.world()
    }

    /// The world, to set tiers, and a player's scope, layers, groups, budget or link. Leave its entities,
    /// foci, origin and ticks to the gateway. Hide things with layers and groups, not overrides: an
    /// override ends whenever the gateway's copy of its entity does.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.machine.replica.world
    }

    /// Its counters.
    pub fn stats(&self) -> Stats {
        self.network.metrics.read()
    }

    /// Its counters in Prometheus's text format, for the game to serve.
    pub fn metrics(&self) -> String {
        self.network.prometheus()
    }
}
