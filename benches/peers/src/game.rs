//! The workloads' generator: a port of `benches/support/world_workload.h`.

use anyhow::Result;

use crate::glue::{self, Entity, Player, STEPS_PER_METRE, World};
use crate::indexes::Index;
use crate::shape::{Shape, Sums, Variant};

pub const TICKS: usize = 100;
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
const INVERSE_OF_GOLDEN: u64 = 0xF1DE_83E1_9937_733D;

pub fn mix(mut value: u64) -> u64 {
    value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

struct SplitMix(u64);

impl SplitMix {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(GOLDEN);
        (mix(self.0) % limit as u64) as usize
    }

    fn around(&mut self, half: i32) -> i32 {
        self.below(2 * half as usize + 1) as i32 - half
    }
}

/// In steps.
struct Map {
    edge: i32,
    centres: Vec<[i32; 2]>,
}

impl Map {
    fn place(&self, random: &mut SplitMix) -> [i32; 3] {
        let [x, z] = if !self.centres.is_empty() && random.below(4) != 0 {
            let centre = self.centres[random.below(self.centres.len())];
            centre.map(|middle| self.clamp(middle + random.around(12800) + random.around(12800)))
        } else {
            [random.around(self.edge), random.around(self.edge)]
        };
        [x, 0, z]
    }

    fn clamp(&self, steps: i32) -> i32 {
        steps.clamp(-self.edge, self.edge)
    }
}

#[derive(Clone, Copy, Default)]
struct Actor {
    id: u64,
    scope: u32,
    layers: u32,
    at: [i32; 3],
    velocity: [i32; 3],
    home: [i32; 3],
}

struct Respawn {
    index: usize,
    old_id: u64,
    actor: Actor,
}

pub struct Game<'a> {
    shape: &'a Shape,
    map: Map,
    random: SplitMix,
    variant_random: SplitMix,
    last_id: u64,
    tick: usize,
    actors: Vec<Actor>,
    respawns: Vec<Respawn>,
    relayered: Vec<usize>,
    row_ids: Vec<u64>,
    row_positions: Vec<[f32; 3]>,
    pub sums: Sums,
}

impl<'a> Game<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        let (mut random, edge) = (SplitMix(1), STEPS_PER_METRE * shape.half_width);
        let centres = (0..shape.clusters).map(|_| [random.around(edge), random.around(edge)]);
        let rows = shape.entities.div_ceil(shape.one_mover_in);
        let mut game = Self {
            shape,
            map: Map { edge, centres: centres.collect() },
            random,
            variant_random: SplitMix(2),
            last_id: 0,
            tick: 0,
            actors: vec![Actor::default(); shape.entities],
            respawns: Vec::new(),
            relayered: Vec::new(),
            // Not zeros, or the system would map these pages later, and they would count as the world's.
            row_ids: vec![1; rows],
            row_positions: vec![[1.0; 3]; rows],
            sums: Sums::default(),
        };
        (0..shape.entities).for_each(|index| game.spawn(index));
        game
    }

    pub fn fill(&mut self, world: &mut World<impl Index>) {
        for (index, actor) in self.actors.iter().enumerate() {
            world.add(actor.id, self.entity(index, actor));
        }
        for index in 0..self.shape.entities {
            let Some(ship) = self.shape.carrier(index) else { continue };
            world.board(self.actors[index].id, self.actors[ship].id);
            self.actors[index].scope = self.actors[ship].scope;
        }
        for index in 0..self.shape.observers {
            world.set_player(index, self.player(index, &self.actors[index]));
        }
    }

    pub fn plan(&mut self) {
        self.tick += 1;
        self.respawns.clear();
        for _ in 0..self.shape.respawns {
            let index = self.random.below(self.shape.entities);
            if !self.shape.is_ship(index) && self.shape.carrier(index).is_none() {
                let old_id = self.actors[index].id;
                self.spawn(index);
                self.respawns.push(Respawn { index, old_id, actor: self.actors[index] });
            }
        }
        self.plan_variant();

        for (mut row, index) in
            (0..self.shape.entities).step_by(self.shape.one_mover_in).enumerate()
        {
            if (self.tick + row).is_multiple_of(32) {
                self.steer(index);
            }
            if self.is(Variant::Shuffled) && row > 0 {
                let other = self.variant_random.below(row);
                self.row_ids[row] = self.row_ids[other];
                self.row_positions[row] = self.row_positions[other];
                row = other;
            }
            let actor = &mut self.actors[index];
            actor.at = [0, 1, 2].map(|axis| self.map.clamp(actor.at[axis] + actor.velocity[axis]));
            self.row_ids[row] = actor.id;
            self.row_positions[row] = metres(actor.at);
        }
    }

    /// All that is timed.
    pub fn play(&self, world: &mut World<impl Index>) -> Result<()> {
        for Respawn { index, old_id, actor } in &self.respawns {
            world.remove(*old_id);
            world.add(actor.id, self.entity(*index, actor));
            if *index < self.shape.observers {
                world.set_player(*index, self.player(*index, actor));
            }
        }
        for &index in &self.relayered {
            world.set_layers(self.actors[index].id, self.actors[index].layers);
        }
        world.set_positions(&self.row_ids, &self.row_positions);
        world.tick()
    }

    pub fn tally(&mut self, world: &World<impl Index>) {
        let unscatter = if self.is(Variant::Shuffled) { INVERSE_OF_GOLDEN } else { 1 };
        for (observer, (leaves, enters)) in (1..).zip(world.changes()) {
            let salt = mix(mix(self.tick as u64).wrapping_add(observer));
            for (ids, total) in [(leaves, &mut self.sums.leaves), (enters, &mut self.sums.enters)] {
                let entries =
                    ids.iter().map(|id| mix(salt.wrapping_add(id.wrapping_mul(unscatter))));
                total.sum = entries.fold(total.sum, u64::wrapping_add);
                total.count += ids.len() as u64;
            }
        }
    }

    /// Where each actor is for the world, in steps on the ground. A passenger is where its ship is.
    pub fn root_positions(&self) -> Vec<[i32; 2]> {
        let at = |index| self.actors[self.shape.carrier(index).unwrap_or(index)].at;
        (0..self.shape.entities).map(at).map(|[x, _, z]| [x, z]).collect()
    }

    fn is(&self, variant: Variant) -> bool {
        self.shape.variant == variant
    }

    fn plan_variant(&mut self) {
        self.relayered.clear();
        if !self.is(Variant::Teleports) && !self.is(Variant::LayerChanges) {
            return;
        }
        for _ in 0..self.shape.entities / 100 {
            let index = self.variant_random.below(self.shape.entities);
            if self.is(Variant::Teleports) {
                self.actors[index].at = self.map.place(&mut self.variant_random);
            } else {
                self.actors[index].layers ^= 3;
                self.relayered.push(index);
            }
        }
    }

    fn steer(&mut self, index: usize) {
        let usual = if self.shape.is_ship(index) { 192 } else { 48 };
        let speed = if self.is(Variant::Fast) { 162 } else { usual };
        let (x, z) = (self.random.around(speed), self.random.around(speed));
        let y = if self.is(Variant::In3d) { self.variant_random.around(speed / 4) } else { 0 };
        self.actors[index].velocity = [x, y, z];
    }

    fn spawn(&mut self, index: usize) {
        self.actors[index].at = self.map.place(&mut self.random);
        self.steer(index);
        self.last_id += 1;
        let scatter = if self.is(Variant::Shuffled) { GOLDEN } else { 1 };
        let (_, layers) = self.radius_and_layers(index);
        let actor = &mut self.actors[index];
        (actor.id, actor.layers) = (self.last_id.wrapping_mul(scatter), layers);
        match self.shape.variant {
            Variant::In3d => actor.at[1] = self.variant_random.around(40 * STEPS_PER_METRE),
            Variant::TwoFociAndBudget => actor.home = self.map.place(&mut self.variant_random),
            Variant::ManyScopes => {
                let [column, _, row] =
                    actor.at.map(|v| (v + self.map.edge) / (250 * STEPS_PER_METRE));
                actor.scope = (32 * row + column) as u32 % 1000;
            }
            _ => {}
        }
    }

    fn radius_and_layers(&self, index: usize) -> (f32, u32) {
        let Shape { entities, observers, ships, has_extras, .. } = *self.shape;
        let first_extra = observers + 10 * ships;
        match index {
            _ if !has_extras || index < first_extra => (glue::RADIUS, 1),
            _ if index >= entities - 4 => (f32::INFINITY, 1),
            _ if index >= entities - 20 => (500.0, 1),
            _ if self.is(Variant::WideRadii) && index < first_extra + 2000 => (2000.0, 1),
            _ if index % 8 == 1 => (40.0, 1),
            _ if index % 64 == 4 => (glue::RADIUS, 2),
            _ => (glue::RADIUS, 1),
        }
    }

    fn entity(&self, index: usize, actor: &Actor) -> Entity {
        let (radius, layers) = self.radius_and_layers(index);
        Entity { position: metres(actor.at), radius, layers, scope: actor.scope }
    }

    fn player(&self, index: usize, actor: &Actor) -> Player {
        let has_more = self.is(Variant::TwoFociAndBudget);
        Player {
            character: actor.id,
            second_focus: has_more.then(|| metres(actor.home)),
            budget: has_more.then_some(32),
            layers: if index.is_multiple_of(4) { 3 } else { 1 },
            scope: actor.scope,
        }
    }
}

fn metres(steps: [i32; 3]) -> [f32; 3] {
    steps.map(|steps| steps as f32 / STEPS_PER_METRE as f32)
}
