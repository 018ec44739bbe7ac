//! The server's frame: from the world's lists to each client's messages. Start reading here.

use std::collections::BTreeMap;
use std::mem;

use anyhow::{Result, bail};
use fastrand::Rng;
use nearcast::EntityId;
use nearcast::world::{Ack, Focus, ObserverOptions, Tier, UpdateOptions, World};

use crate::game::{Game, entity, observer};
use crate::protocol::{Event, Message};
use crate::state::{Id, Patch};

const TIERS: [Tier; 3] = [Tier::new(30.0, 1), Tier::new(60.0, 2), Tier::new(120.0, 4)];

pub struct Server {
    pub world: World,
    pub game: Game,
    /// For each client, the tick of the latest events sent to it.
    latest_events: BTreeMap<Id, u32>,
}

impl Server {
    pub fn new(players: Id, updates: &UpdateOptions, random: Rng) -> Result<Self> {
        let mut world = World::new(&Default::default())?;
        world.enable_updates(updates)?;
        world.set_tiers(&TIERS)?;
        let game = Game::new(&mut world, players, random)?;
        Ok(Self { world, game, latest_events: BTreeMap::new() })
    }

    pub fn join(&mut self, client: Id, bytes_per_tick: u32, ack_ticks: u32) -> Result<()> {
        // The link's limit covers updates only, so a budget spreads the first enters.
        let mut options = ObserverOptions::default();
        options.budget = 32;
        self.world.add_observer(observer(client), &options)?;
        self.world.set_foci(observer(client), &[Focus::following(entity(client))])?;
        self.world.set_observer_link(observer(client), bytes_per_tick, ack_ticks)?;
        self.latest_events.insert(client, 0);
        Ok(())
    }

    pub fn disconnect(&mut self, client: Id) -> Result<()> {
        self.latest_events.remove(&client);
        Ok(self.world.remove_observer(observer(client))?)
    }

    /// An error is this client's fault, and has harmed no other.
    pub fn receive(&mut self, client: Id, message: Message) -> Result<()> {
        let Message::Input { heading, acks } = message else { bail!("the message is no input") };
        self.game.actor_mut(client).heading = heading;
        // The observer comes from the connection, so a client can only answer for itself.
        let acks = acks.iter().map(|&tick| Ack::delivered(observer(client), tick.into()));
        self.world.acknowledge(acks)?.first_error().map_or(Ok(()), |bad| Err(bad.into()))
    }

    /// Ticks the world, and gives what to send to whom.
    pub fn tick(&mut self) -> Result<Vec<(Id, Message)>> {
        let mut messages = Vec::new();
        for (client, events) in self.tick_into_events()? {
            self.latest_events.insert(client, self.now());
            messages.push((client, Message::Events { tick: self.now(), events }));
        }
        for list in self.world.changes().updates() {
            let client = list.observer.0 as Id;
            let patches =
                list.updates.iter().map(|update| self.patch(update.entity, update.fields));
            let (tick, after) = (self.now(), self.latest_events[&client]);
            messages.push((client, Message::Updates { tick, after, patches: patches.collect() }));
        }
        Ok(messages)
    }

    /// In this order a client never has a rider without its carrier, nor one id twice.
    fn tick_into_events(&mut self) -> Result<BTreeMap<Id, Vec<Event>>> {
        let mut events = BTreeMap::<Id, Vec<Event>>::new();
        let mut send = |client: Id, event| events.entry(client).or_default().push(event);
        let changed_carrier = mem::take(&mut self.game.changed_carrier);

        // 1. Riders get off, for those who held them before this tick.
        for &id in &changed_carrier {
            self.holders(id)?.for_each(|client| send(client, Event::GetOff(id)));
        }
        self.world.tick()?;
        for change in self.world.changes().iter() {
            let client = change.observer.0 as Id;
            // 2. Leaves, riders first.
            change.leaves.iter().for_each(|left| send(client, Event::Leave(left.0 as Id)));
            // 3. Enters, carriers first, with every field that this client may know.
            for &entered in change.enters {
                let (id, actor) = (entered.0 as Id, self.game.actor(entered.0 as Id));
                send(client, Event::Enter(self.patch(entered, actor.state.fields_for(client))));
                if actor.carrier != 0 && !changed_carrier.contains(&id) {
                    send(client, Event::Board { id, carrier: actor.carrier });
                }
            }
        }
        // 4. Riders board, for those who hold them now.
        for &id in &changed_carrier {
            let carrier = self.game.actor(id).carrier;
            if carrier != 0 {
                self.holders(id)?.for_each(|client| send(client, Event::Board { id, carrier }));
            }
        }
        Ok(events)
    }

    pub fn now(&self) -> u32 {
        self.world.changes().tick() as u32
    }

    pub fn patch(&self, entity: EntityId, fields: u32) -> Patch {
        let id = entity.0 as Id;
        Patch { id, fields, state: self.game.actor(id).state }
    }

    fn holders(&self, id: Id) -> Result<impl Iterator<Item = Id> + use<>> {
        let mut holders = Vec::new();
        self.world.holders(entity(id), &mut holders)?;
        Ok(holders.into_iter().map(|holder| holder.0 as Id))
    }
}
