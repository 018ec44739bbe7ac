//! A busy town that repeats itself, and so has a steady state.

use nearcast::EntityId;
use nearcast::world::{EntityOptions, Focus, ObserverId, Override, Tier, World, WorldOptions};

/// After this many ticks everything is back where it started, under new ids.
pub(crate) const PERIOD: u64 = 40;

const WALKERS: u64 = 3000;
const SHIPS: u64 = 20;

pub(crate) struct Town {
    pub(crate) world: World,
    players: u64,
    /// Each walker's id and home.
    walkers: Vec<(EntityId, [f64; 2])>,
    ticks: u64,
    entities: Vec<EntityId>,
    observers: Vec<ObserverId>,
}

impl Town {
    pub(crate) fn new(players: u64, threads: usize) -> Self {
        let mut options = WorldOptions::default();
        (options.linger, options.threads) = (3, threads);
        let mut world = World::new(&options).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let walkers: Vec<_> = (1..=WALKERS)
            .map(|id| (EntityId(id), [(); 2].map(|()| random.f64() * 1500.0)))
            .collect();
        for &(id, [x, z]) in &walkers {
            let mut fields = EntityOptions::default();
            fields.owner = ObserverId(if id.0 <= players { id.0 } else { 0 });
            fields.radius = if id.0 % 7 == 0 { 300.0 } else { 0.0 };
            world.add_entity(id, [x, 0.0, z], &fields).unwrap();
        }
        for id in 1..=players {
            world.add_observer(ObserverId(id), &Default::default()).unwrap();
            world.set_foci(ObserverId(id), &[Focus::following(EntityId(id))]).unwrap();
            world.set_observer_budget(ObserverId(id), id as u32 % 2 * 30).unwrap();
        }
        world.set_tiers(&[Tier::new(40.0, 1), Tier::new(120.0, 4)]).unwrap();
        Self { world, players, walkers, ticks: 0, entities: Vec::new(), observers: Vec::new() }
    }

    /// Makes every kind of per-tick call. Returns how many list entries the tick had.
    pub(crate) fn tick(&mut self) -> usize {
        let (world, phase) = (&mut self.world, self.ticks % PERIOD);
        self.ticks += 1;
        let (mortal, [x, z]) = &mut self.walkers[(WALKERS - 1 - phase) as usize];
        world.remove_entity(*mortal).unwrap();
        *mortal = EntityId(WALKERS + self.ticks);
        world.add_entity(*mortal, [*x, 0.0, *z], &Default::default()).unwrap();

        let (player, ship) = (1 + phase % SHIPS, EntityId(self.players + 1 + phase % SHIPS));
        let is_first_half = phase < SHIPS;
        world
            .set_carrier(EntityId(player), if is_first_half { ship } else { EntityId::NONE })
            .unwrap();
        world.set_override(ObserverId(1), ship, is_first_half.then_some(Override::Never)).unwrap();
        world.set_entity_layers(ship, if is_first_half { 2 } else { 1 }).unwrap();
        world.set_foci(ObserverId(player), &[Focus::following(EntityId(player))]).unwrap();

        let angle = phase as f64 / PERIOD as f64 * std::f64::consts::TAU;
        let rows = self.walkers.iter().map(|&(id, [x, z])| {
            (id, [x + 40.0 * (angle + z).cos(), 0.0, z + 40.0 * (angle + x).sin()])
        });
        world.set_positions(rows).unwrap();
        let changes = world.tick().unwrap();
        let entries = changes.enter_count() + changes.leave_count();

        self.entities.clear();
        self.observers.clear();
        world.held(ObserverId(player), &mut self.entities).unwrap();
        world.due(ObserverId(player), &mut self.entities).unwrap();
        world.holders(ship, &mut self.observers).unwrap();
        world.explain(ObserverId(player), ship).unwrap();
        entries
    }

    pub(crate) fn run(&mut self, periods: u64) -> usize {
        (0..periods * PERIOD).map(|_| self.tick()).sum()
    }
}
