//! What a game must write around a spatial index to get ordered enter and leave lists.
//!
//! It does only what the workloads need, and checks no input: ids are never used again, ships do not
//! nest, and neither they nor their passengers are removed.

mod review;

use ahash::AHashMap;
use anyhow::Result;

use crate::indexes::{Index, Point};
use review::{Observer, Reviewer};

pub const STEPS_PER_METRE: i32 = 64;
/// The usual enter radius, in metres.
pub const RADIUS: f32 = 120.0;
/// The radius in steps of what its whole scope sees.
const UNBOUNDED: u32 = i32::MAX as u32;
/// The scope of a removed entity, until its holders have been told.
const NOWHERE: u32 = u32::MAX;
/// Observers are visited by squares of 2^13 steps, so that neighbours find each other's data cached.
const VISIT_SHIFT: u32 = 13;

pub struct Entity {
    pub position: [f32; 3],
    pub radius: f32,
    pub layers: u32,
    pub scope: u32,
}

/// An observer, who owns a character and looks from it.
pub struct Player {
    pub character: u64,
    pub second_focus: Option<[f32; 3]>,
    pub budget: Option<usize>,
    pub layers: u32,
    pub scope: u32,
}

/// All that deciding a pair reads, in half a cache line. Lengths are in steps.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Body {
    at: [i32; 3],
    radius: u32,
    layers: u32,
    scope: u32,
    /// The last review that met it.
    stamp: u32,
    is_ship: bool,
    is_indexed: bool,
}

impl Body {
    fn point(&self) -> Point {
        on_the_ground(self.at)
    }
}

/// The entities, by slot.
#[derive(Default)]
struct Scene {
    bodies: Vec<Body>,
    ids: Vec<u64>,
    crews: AHashMap<u32, Vec<u32>>,
    /// The few with a large radius, which every observer tests, so that queries stay small.
    wide: Vec<u32>,
}

pub struct World<I> {
    index: I,
    scene: Scene,
    slots: AHashMap<u64, u32>,
    carriers: AHashMap<u32, u32>,
    removed: Vec<u32>,
    free: Vec<u32>,
    /// The slot that each row of the last batch named, which saves a lookup while the order holds.
    row_slots: Vec<u32>,
    observers: Vec<Observer>,
    visits: Vec<u32>,
    reviewer: Reviewer,
}

impl<I: Index> World<I> {
    pub fn new(index: I) -> Self {
        Self {
            index,
            scene: Scene::default(),
            slots: AHashMap::new(),
            carriers: AHashMap::new(),
            removed: Vec::new(),
            free: Vec::new(),
            row_slots: Vec::new(),
            observers: Vec::new(),
            visits: Vec::new(),
            reviewer: Reviewer::default(),
        }
    }

    pub fn add(&mut self, id: u64, Entity { position, radius, layers, scope }: Entity) {
        let scene = &mut self.scene;
        let slot = self.free.pop().unwrap_or_else(|| {
            scene.bodies.push(Body::default());
            scene.ids.push(0);
            scene.ids.len() as u32 - 1
        });
        let is_indexed = radius <= RADIUS;
        let (at, radius) = (position.map(steps), steps(radius) as u32);
        let body = Body { at, radius, layers, scope, is_indexed, ..Body::default() };
        (scene.bodies[slot as usize], scene.ids[slot as usize]) = (body, id);
        self.slots.insert(id, slot);
        if is_indexed {
            self.index.insert(slot, body.point());
        } else {
            scene.wide.push(slot);
        }
    }

    pub fn remove(&mut self, id: u64) {
        let Some(slot) = self.slots.remove(&id) else { return };
        self.unlist(slot);
        self.scene.bodies[slot as usize].scope = NOWHERE;
        self.removed.push(slot);
    }

    pub fn board(&mut self, passenger: u64, ship: u64) {
        let (passenger, ship) = (self.slots[&passenger], self.slots[&ship]);
        self.unlist(passenger);
        self.carriers.insert(passenger, ship);
        self.scene.crews.entry(ship).or_default().push(passenger);
        self.scene.bodies[ship as usize].is_ship = true;
    }

    pub fn set_layers(&mut self, id: u64, layers: u32) {
        self.scene.bodies[self.slots[&id] as usize].layers = layers;
    }

    /// Players are numbered from 0, and the next number adds one.
    pub fn set_player(&mut self, number: usize, player: Player) {
        if number == self.observers.len() {
            self.observers.push(Observer::default());
            self.visits.push(number as u32);
        }
        let character = self.slots[&player.character];
        let root = self.carriers.get(&character).copied().unwrap_or(character);
        self.observers[number].follow(&player, character, root);
    }

    pub fn set_positions(&mut self, ids: &[u64], positions: &[[f32; 3]]) {
        self.row_slots.resize(ids.len(), 0);
        for ((id, position), slot) in ids.iter().zip(positions).zip(&mut self.row_slots) {
            if self.scene.ids[*slot as usize] != *id {
                *slot = self.slots[id];
            }
            let body = &mut self.scene.bodies[*slot as usize];
            body.at = position.map(steps);
            if body.is_indexed {
                self.index.set_position(*slot, [position[0], position[2]]);
            }
        }
    }

    pub fn tick(&mut self) -> Result<()> {
        self.index.commit()?;
        for observer in &mut self.observers {
            let [x, _, z] = self.scene.bodies[observer.root as usize].at;
            observer.square = (z >> VISIT_SHIFT, x >> VISIT_SHIFT);
        }
        self.visits.sort_by_key(|&number| self.observers[number as usize].square);
        self.reviewer.lists.clear();
        for &number in &self.visits {
            self.reviewer.review(
                &mut self.observers[number as usize],
                &mut self.scene,
                &self.index,
            );
        }
        self.free.append(&mut self.removed);
        Ok(())
    }

    /// Each player's leaves and enters.
    pub fn changes(&self) -> impl Iterator<Item = (&[u64], &[u64])> {
        let lists = &self.reviewer.lists;
        self.observers.iter().map(|one| (&lists[one.leaves.clone()], &lists[one.enters.clone()]))
    }

    fn unlist(&mut self, slot: u32) {
        if std::mem::take(&mut self.scene.bodies[slot as usize].is_indexed) {
            self.index.remove(slot);
        } else {
            self.scene.wide.retain(|&other| other != slot);
        }
    }
}

/// Infinity becomes [`UNBOUNDED`].
pub fn steps(metres: f32) -> i32 {
    (metres * STEPS_PER_METRE as f32) as i32
}

fn on_the_ground([x, _, z]: [i32; 3]) -> Point {
    [x, z].map(|steps| steps as f32 / STEPS_PER_METRE as f32)
}
