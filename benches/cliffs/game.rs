//! A map of walkers, of which the first are players: the scene that most cases start from.

use fastrand::Rng;
use nearcast::world::{Axes, EntityOptions, Focus, ObserverId, World, WorldOptions};
use nearcast::{EntityId, Result};

use crate::allocations;
use crate::figure::{median, scaled, time};

/// Metres a tick, along each axis.
const TOP_SPEED: f32 = 0.75;
const CLUSTER_RADIUS: f32 = 400.0;
const WARM_UP_TICKS: usize = 12;
const TIMED_TICKS: usize = 15;

#[derive(Clone, Copy)]
pub(crate) struct Map {
    pub(crate) entities: usize,
    pub(crate) players: usize,
    /// In metres.
    pub(crate) half_width: f32,
    /// Three in four entities start in one, if there are any.
    pub(crate) clusters: usize,
}

impl Map {
    pub(crate) const MMO: Self =
        Self { entities: 100_000, players: 2000, half_width: 4000.0, clusters: 16 };

    /// At the same density, on the ground.
    pub(crate) fn scaled(self, scale: f64) -> Self {
        Self {
            entities: scaled(self.entities, scale),
            players: scaled(self.players, scale),
            half_width: self.half_width * scale.sqrt() as f32,
            clusters: (self.clusters as f64 * scale).ceil() as usize,
        }
    }
}

pub(crate) struct Walker {
    pub(crate) id: EntityId,
    pub(crate) at: [f32; 3],
    pub(crate) velocity: [f32; 3],
}

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) map: Map,
    /// Those that move. Ids rise from 1, and each player owns and follows the one with its own id.
    pub(crate) walkers: Vec<Walker>,
    bytes_before_world: isize,
}

impl Game {
    /// It has not ticked yet.
    pub(crate) fn new(map: Map, options: &WorldOptions) -> Result<Self> {
        let mut random = Rng::with_seed(1);
        let height = if options.axes == Axes::Xyz { 1.0 } else { 0.0 };
        let around = |random: &mut Rng, half: f32| {
            [1.0, height, 1.0].map(|axis| axis * half * (2.0 * random.f32() - 1.0))
        };
        let centres: Vec<_> =
            (0..map.clusters).map(|_| around(&mut random, map.half_width)).collect();
        let walker = |id| {
            let at = match random.choice(&centres).filter(|_| random.u8(..4) != 0) {
                Some(centre) => {
                    let [a, b] = [(); 2].map(|()| around(&mut random, CLUSTER_RADIUS / 2.0));
                    [0, 1, 2].map(|axis| centre[axis] + a[axis] + b[axis])
                }
                None => around(&mut random, map.half_width),
            };
            Walker { id: EntityId(id), at, velocity: around(&mut random, TOP_SPEED) }
        };
        let walkers: Vec<_> = (1..=map.entities as u64).map(walker).collect();

        let bytes_before_world = allocations::bytes_held();
        let mut game = Self { world: World::new(options)?, map, walkers, bytes_before_world };
        for Walker { id, at, .. } in &game.walkers {
            let owner = if id.0 <= map.players as u64 { id.0 } else { 0 };
            game.world.add_entity(*id, at.map(f64::from), &owned_by(ObserverId(owner)))?;
        }
        game.players().try_for_each(|id| game.world.add_observer(id, &Default::default()))?;
        game.set_radii(|_| 0.0)?;
        Ok(game)
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = ObserverId> + use<> {
        (1..=self.map.players as u64).map(ObserverId)
    }

    /// Gives each player one focus, on its character.
    pub(crate) fn set_radii(&mut self, radius: impl Fn(ObserverId) -> f64) -> Result<()> {
        self.players().try_for_each(|id| {
            self.world.set_foci(id, &[Focus::following(EntityId(id.0)).with_radius(radius(id))])
        })
    }

    /// What the world has on the heap, provided that nothing else made since is still there.
    pub(crate) fn bytes(&self) -> f64 {
        (allocations::bytes_held() - self.bytes_before_world) as f64
    }

    /// Moves the walkers, and times the position batch and the tick.
    pub(crate) fn step(&mut self) -> Result<f64> {
        for Walker { at, velocity, .. } in &mut self.walkers {
            *at = [0, 1, 2].map(|axis| at[axis] + velocity[axis]);
        }
        time(|| {
            let rows = self.walkers.iter().map(|walker| (walker.id, walker.at));
            self.world.set_positions(rows)?.first_error().map_or(Ok(()), Err)?;
            self.world.tick().map(drop)
        })
    }

    /// The time of a step, once everyone has joined.
    pub(crate) fn steady_step(&mut self) -> Result<f64> {
        (0..WARM_UP_TICKS).try_for_each(|_| self.step().map(drop))?;
        median(TIMED_TICKS, || self.step())
    }

    /// How many pairs are held. Two ways to play one game must agree on it.
    pub(crate) fn held_pairs(&self) -> Result<usize> {
        let (mut held, mut pairs) = (Vec::new(), 0);
        for id in self.players() {
            held.clear();
            self.world.held(id, &mut held)?;
            pairs += held.len();
        }
        Ok(pairs)
    }
}

/// The defaults, but no limit on enters, so that everyone joins on the first tick at any scale.
pub(crate) fn options() -> WorldOptions {
    let mut options = WorldOptions::default();
    options.max_enters = u32::MAX;
    options
}

pub(crate) fn owned_by(owner: ObserverId) -> EntityOptions {
    let mut options = EntityOptions::default();
    options.owner = owner;
    options
}
