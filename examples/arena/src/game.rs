//! The game: players and monsters roam, ride carts, get hurt and die. It tells the world of each change.

use std::collections::BTreeSet;

use anyhow::Result;
use fastrand::Rng;
use nearcast::EntityId;
use nearcast::world::{EntityOptions, ObserverId, Search, World};

use crate::state::{GOLD, HEALTH, Id, OWNER, State};

pub const TICKS_PER_SECOND: u32 = 30;
/// Players have the first ids, carts the last, and monsters the rest.
pub const ENTITIES: Id = 2000;
const FIRST_CART: Id = 1901;
const CART_LAYER: u32 = 1 << 1;
/// In metres. What walks off one side comes back on the other.
const WIDTH: f32 = 600.0;
/// In metres a tick, for each unit of a heading: at most 6 m/s along an axis.
const SPEED: f32 = 6.0 / 128.0 / TICKS_PER_SECOND as f32;

#[derive(Clone, Copy, Default)]
pub struct Actor {
    pub state: State,
    /// While it rides, its position is not used and does not change.
    pub carrier: Id,
    pub heading: [i8; 2],
}

pub struct Game {
    /// By id, so the first is not used.
    actors: Vec<Actor>,
    players: Id,
    random: Rng,
    /// Those whose carrier has changed since the last tick. The world's lists do not say.
    pub changed_carrier: BTreeSet<Id>,
}

impl Game {
    pub fn new(world: &mut World, players: Id, random: Rng) -> Result<Self> {
        let actors = vec![Actor::default(); usize::from(ENTITIES) + 1];
        let mut game = Self { actors, players, random, changed_carrier: BTreeSet::new() };
        for id in 1..=ENTITIES {
            let position = [game.random.f32() * WIDTH, game.random.f32() * WIDTH];
            game.spawn(world, id, position)?;
        }
        Ok(game)
    }

    pub fn actor(&self, id: Id) -> &Actor {
        &self.actors[usize::from(id)]
    }

    pub fn actor_mut(&mut self, id: Id) -> &mut Actor {
        &mut self.actors[usize::from(id)]
    }

    /// Where it is, or where its cart is.
    pub fn place(&self, id: Id) -> [f32; 2] {
        let Actor { state, carrier, .. } = *self.actor(id);
        if carrier == 0 { state.position } else { self.place(carrier) }
    }

    pub fn play(&mut self, world: &mut World) -> Result<()> {
        let mut touches = Vec::new();
        for id in 1..=ENTITIES {
            let is_monster = id > self.players && id < FIRST_CART;
            match self.random.u16(..1000) {
                0..10 => {
                    self.actor_mut(id).state.health = self.random.u16(1..=100);
                    touches.push((entity(id), HEALTH));
                }
                10..20 => {
                    self.actor_mut(id).state.gold += self.random.u32(1..=10);
                    touches.push((entity(id), GOLD));
                }
                20..25 if id < FIRST_CART => self.board_or_get_off(world, id)?,
                25..27 if id > self.players => self.respawn(world, id)?,
                27 if is_monster => {
                    let tamer = self.random.u16(1..=self.players);
                    self.actor_mut(id).state.owner = tamer;
                    world.set_entity_owner(entity(id), observer(tamer))?;
                    touches.push((entity(id), OWNER));
                }
                _ => {}
            }
        }
        for actor in self.actors.iter_mut().filter(|actor| actor.carrier == 0) {
            for (value, heading) in actor.state.position.iter_mut().zip(actor.heading) {
                *value = (*value + f32::from(heading) * SPEED).rem_euclid(WIDTH);
            }
        }
        let positions = (1..=ENTITIES).map(|id| (entity(id), point(self.actor(id).state.position)));
        let reports = [world.set_positions(positions)?, world.touch(touches)?];
        reports.iter().find_map(|report| report.first_error()).map_or(Ok(()), |bad| Err(bad.into()))
    }

    fn spawn(&mut self, world: &mut World, id: Id, position: [f32; 2]) -> Result<()> {
        let owner = if id <= self.players { id } else { 0 };
        let state = State { position, health: 100, owner, gold: self.random.u32(1..=100) };
        let heading = [self.random.i8(..), self.random.i8(..)];
        *self.actor_mut(id) = Actor { state, carrier: 0, heading };
        let mut options = EntityOptions::default();
        options.owner = observer(owner);
        options.layers |= if id >= FIRST_CART { CART_LAYER } else { 0 };
        world.add_entity(entity(id), point(position), &options)?;
        // Where bytes are short, other players matter more than monsters.
        Ok(world.set_entity_weight(entity(id), if owner == 0 { 1 } else { 2 })?)
    }

    /// The new entity has the old one's id and place, which is the hardest case for a client.
    fn respawn(&mut self, world: &mut World, id: Id) -> Result<()> {
        for other in 1..=ENTITIES {
            let carrier = self.actor(other).carrier;
            if carrier == id || other == id && carrier != 0 {
                self.set_carrier(world, other, 0)?;
            }
        }
        world.remove_entity(entity(id))?;
        self.spawn(world, id, self.place(id))
    }

    fn board_or_get_off(&mut self, world: &mut World, id: Id) -> Result<()> {
        if self.actor(id).carrier != 0 {
            return self.set_carrier(world, id, 0);
        }
        let search = Search::around(point(self.place(id)), 20.0).with_layers(CART_LAYER).nearest(1);
        let mut carts = Vec::new();
        world.find_entities(&search, &mut carts)?;
        carts.first().map_or(Ok(()), |cart| self.set_carrier(world, id, cart.0 as Id))
    }

    fn set_carrier(&mut self, world: &mut World, id: Id, carrier: Id) -> Result<()> {
        self.actor_mut(id).state.position = self.place(id);
        self.actor_mut(id).carrier = carrier;
        self.changed_carrier.insert(id);
        Ok(world.set_carrier(entity(id), entity(carrier))?)
    }
}

pub fn entity(id: Id) -> EntityId {
    EntityId(id.into())
}

pub fn observer(client: Id) -> ObserverId {
    ObserverId(client.into())
}

fn point([x, z]: [f32; 2]) -> [f64; 3] {
    [x.into(), 0.0, z.into()]
}
