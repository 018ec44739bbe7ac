//! Finds one observer's enters and leaves, with stamps on the entities in place of a hash set.

use std::ops::Range;

use super::{Body, Player, RADIUS, STEPS_PER_METRE, Scene, UNBOUNDED, on_the_ground, steps};
use crate::indexes::Index;

const MARGIN: u32 = 16 * STEPS_PER_METRE as u32;
const LINGER: u32 = 10;
/// The indexes measure in floats, so they are asked for a little more. The exact test is ours.
const QUERY_RADIUS: f32 = RADIUS + 0.01;

struct Held {
    slot: u32,
    ticks_outside: u32,
}

#[derive(Default)]
pub struct Observer {
    character: u32,
    /// The character, or the ship that it rides in.
    pub root: u32,
    second_focus: Option<[i32; 3]>,
    budget: Option<usize>,
    layers: u32,
    scope: u32,
    roots: Vec<Held>,
    passengers: Vec<u32>,
    pub square: (i32, i32),
    pub leaves: Range<usize>,
    pub enters: Range<usize>,
}

impl Observer {
    pub fn follow(&mut self, player: &Player, character: u32, root: u32) {
        (self.character, self.root) = (character, root);
        self.second_focus = player.second_focus.map(|position| position.map(steps));
        (self.budget, self.layers, self.scope) = (player.budget, player.layers, player.scope);
    }

    fn crew_in_sight<'a>(&'a self, scene: &'a Scene, ship: u32) -> impl Iterator<Item = u32> + 'a {
        let is_seen = |&slot: &u32| {
            slot == self.character || scene.bodies[slot as usize].layers & self.layers != 0
        };
        scene.crews.get(&ship).into_iter().flatten().copied().filter(is_seen)
    }
}

/// What an observer sees by. The count of foci is a constant, so that one costs no loop.
struct Sight<const FOCI: usize> {
    foci: [[i32; 3]; FOCI],
    root: u32,
    layers: u32,
    scope: u32,
}

impl<const FOCI: usize> Sight<FOCI> {
    fn allows(&self, slot: u32, body: &Body) -> bool {
        body.scope == self.scope && (body.layers & self.layers != 0 || slot == self.root)
    }

    fn squared_distance(&self, body: &Body) -> u64 {
        let to = |focus: &[i32; 3]| {
            (0..3).map(|axis| i64::from(body.at[axis] - focus[axis]).pow(2) as u64).sum()
        };
        self.foci.iter().map(to).fold(u64::MAX, u64::min)
    }

    fn is_within(&self, body: &Body, radius: u32) -> bool {
        self.squared_distance(body) <= u64::from(radius).pow(2)
    }
}

#[derive(Default)]
pub struct Reviewer {
    /// All the lists of a tick, end to end.
    pub lists: Vec<u64>,
    stamp: u32,
    candidates: Vec<u32>,
    ships: Vec<u32>,
    passengers: Vec<u32>,
    departures: Vec<u32>,
    arrivals: Vec<u32>,
}

impl Reviewer {
    pub fn review(&mut self, observer: &mut Observer, scene: &mut Scene, index: &impl Index) {
        let Observer { root, layers, scope, .. } = *observer;
        let first = scene.bodies[root as usize].at;
        self.stamp += 1;
        match observer.second_focus {
            None => {
                let sight = Sight { foci: [first], root, layers, scope };
                self.decide_roots(&sight, observer, scene, index);
            }
            Some(second) => {
                let sight = Sight { foci: [first, second], root, layers, scope };
                self.decide_roots(&sight, observer, scene, index);
            }
        }
        self.write_lists(observer, scene);
    }

    fn decide_roots<const FOCI: usize>(
        &mut self,
        sight: &Sight<FOCI>,
        observer: &mut Observer,
        scene: &mut Scene,
        index: &impl Index,
    ) {
        self.ships.clear();
        self.departures.clear();
        let (bodies, stamp) = (&mut scene.bodies[..], self.stamp);
        observer.roots.retain_mut(|held| {
            let body = &mut bodies[held.slot as usize];
            body.stamp = stamp;
            let is_near = sight.is_within(body, body.radius + MARGIN);
            held.ticks_outside = if is_near { 0 } else { held.ticks_outside + 1 };
            let lingers = || {
                held.ticks_outside <= LINGER && sight.is_within(body, 2 * (body.radius + MARGIN))
            };
            let stays = (is_near || lingers()) && sight.allows(held.slot, body);
            if !stays {
                self.departures.push(held.slot);
            } else if body.is_ship {
                self.ships.push(held.slot);
            }
            stays
        });

        self.candidates.clone_from(&scene.wide);
        for focus in sight.foci {
            index.find(on_the_ground(focus), QUERY_RADIUS, &mut self.candidates);
        }
        self.arrivals.clear();
        for &slot in &self.candidates {
            let body = &mut bodies[slot as usize];
            if body.stamp != stamp && sight.is_within(body, body.radius) && sight.allows(slot, body)
            {
                body.stamp = stamp;
                self.arrivals.push(slot);
            }
        }
        if let Some(budget) = observer.budget {
            self.keep_within(budget, sight, observer, scene);
        }
        observer.roots.extend(self.arrivals.iter().map(|&slot| Held { slot, ticks_outside: 0 }));
        self.ships
            .extend(self.arrivals.iter().filter(|&&slot| scene.bodies[slot as usize].is_ship));
    }

    /// Lets in the nearest arrivals, each with its crew, and the player's own for free.
    fn keep_within<const FOCI: usize>(
        &mut self,
        budget: usize,
        sight: &Sight<FOCI>,
        observer: &Observer,
        scene: &Scene,
    ) {
        self.arrivals.sort_unstable_by_key(|&slot| {
            let body = &scene.bodies[slot as usize];
            let distance = (body.radius != UNBOUNDED).then(|| sight.squared_distance(body));
            (distance, scene.ids[slot as usize])
        });
        let mut admitted = 0;
        self.arrivals.retain(|&slot| {
            let is_paid_for = slot != observer.root && admitted < budget;
            if is_paid_for {
                admitted += 1 + observer.crew_in_sight(scene, slot).count();
            }
            is_paid_for || slot == observer.root
        });
    }

    /// Passengers leave before their ships, and enter after them.
    fn write_lists(&mut self, observer: &mut Observer, scene: &Scene) {
        self.passengers.clear();
        for &ship in &self.ships {
            self.passengers.extend(observer.crew_in_sight(scene, ship));
        }
        let has_changed = self.passengers != observer.passengers;
        let (before, after) = match has_changed {
            true => (&observer.passengers[..], &self.passengers[..]),
            false => (&[][..], &[][..]),
        };

        let start = self.lists.len();
        append(&mut self.lists, scene, before.iter().filter(|slot| !after.contains(slot)));
        append(&mut self.lists, scene, self.departures.iter());
        let middle = self.lists.len();
        append(&mut self.lists, scene, self.arrivals.iter());
        append(&mut self.lists, scene, after.iter().filter(|slot| !before.contains(slot)));
        (observer.leaves, observer.enters) = (start..middle, middle..self.lists.len());
        if has_changed {
            observer.passengers.clone_from(&self.passengers);
        }
    }
}

/// Appends the slots' ids in rising order.
fn append<'a>(lists: &mut Vec<u64>, scene: &Scene, slots: impl Iterator<Item = &'a u32>) {
    let start = lists.len();
    lists.extend(slots.map(|&slot| scene.ids[slot as usize]));
    lists[start..].sort_unstable();
}
