//! Seeded random calls, good and bad, on the queue and on its naive model.

use fastrand::Rng;
use nearcast::spawn::{
    Death, Interval, ObjectId, Respawn, RespawnQueue, Spawner, SpawnerId, TIME_LIMIT,
};

use crate::queue_model::Model;

#[derive(Clone, Copy)]
struct Shape {
    ids: u64,
    largest_cap: u32,
    longest_delay: i64,
    largest_batch: usize,
}

struct Trial {
    queue: RespawnQueue,
    model: Model,
    random: Rng,
    shape: Shape,
    now: i64,
    respawned: usize,
}

impl Trial {
    fn new(seed: u64, shape: Shape) -> Self {
        let queue = RespawnQueue::new(seed, 1000).unwrap();
        let (model, random) = (Model::new(seed, 1000), Rng::with_seed(seed));
        Self { queue, model, random, shape, now: 1000, respawned: 0 }
    }

    /// Spreads the ids over all 64 bits.
    fn nth_id(index: u64) -> SpawnerId {
        SpawnerId(index.wrapping_mul(0xD1B5_4A32_D192_ED03))
    }

    fn id(&mut self) -> SpawnerId {
        Self::nth_id(self.random.u64(..self.shape.ids))
    }

    fn is_careless(&mut self) -> bool {
        self.random.u8(..8) == 0
    }

    fn duration(&mut self, careless: bool) -> i64 {
        if careless && self.random.u8(..8) == 0 {
            let extremes = [i64::MIN, -1, TIME_LIMIT - 1, TIME_LIMIT, i64::MAX];
            return self.random.choice(extremes).unwrap();
        }
        self.random.i64(0..=self.shape.longest_delay)
    }

    fn interval(&mut self, careless: bool) -> Interval {
        let (a, b) = (self.duration(careless), self.duration(careless));
        if careless { Interval::new(a, b) } else { Interval::new(a.min(b), a.max(b)) }
    }

    fn spawner(&mut self, id: SpawnerId, careless: bool) -> Spawner {
        let cap = self.random.u32(..=self.shape.largest_cap);
        let careless = careless && self.random.u8(..4) == 0;
        let live = self.random.u32(..=cap + u32::from(careless));
        Spawner { id, cap, live, delay: self.interval(careless), check: self.interval(careless) }
    }

    /// Unless careless, distinct ids that are all present, or all absent.
    fn ids(&mut self, present: bool, careless: bool) -> Vec<SpawnerId> {
        let mut ids = Vec::new();
        for _ in 0..self.random.usize(..=self.shape.largest_batch) {
            let id = self.id();
            let fits = self.queue.contains(id) == present && !ids.contains(&id);
            if fits || (careless && self.random.u8(..4) == 0) {
                ids.push(id);
            }
        }
        ids
    }

    fn spawners(&mut self, present: bool, careless: bool) -> Vec<Spawner> {
        self.ids(present, careless).into_iter().map(|id| self.spawner(id, careless)).collect()
    }

    fn step(&mut self) {
        let careless = self.is_careless();
        match self.random.u8(..17) {
            0..2 => {
                let rows = self.spawners(false, careless);
                assert_eq!(self.queue.add(rows.clone()).is_ok(), self.model.add(&rows));
            }
            2..4 => {
                let rows = self.spawners(true, careless);
                assert_eq!(self.queue.configure(rows.clone()).is_ok(), self.model.configure(&rows));
            }
            4 => {
                let ids = self.ids(true, careless);
                assert_eq!(self.queue.remove(ids.clone()).is_ok(), self.model.remove(&ids));
            }
            5..9 => self.report_deaths(careless),
            9..11 => self.refuse(),
            11 => self.rescale(careless),
            _ => self.tick(careless),
        }
    }

    fn report_deaths(&mut self, careless: bool) {
        let rows = self.random.usize(..=self.shape.largest_batch * 4);
        let deaths: Vec<_> = (0..rows)
            .map(|_| Death {
                id: self.id(),
                delay: self.random.bool().then(|| self.duration(careless)),
            })
            .collect();
        let (are_named, names) = (self.random.bool(), 2 * u64::from(self.shape.largest_cap));
        let objects: Vec<_> = (0..rows).map(|_| ObjectId(self.random.u64(..names))).collect();
        let report = match are_named {
            true => self.queue.despawned_objects(deaths.iter().copied().zip(objects.clone())),
            false => self.queue.despawned(deaths.iter().copied()),
        };
        let skipped: Vec<_> = (0..rows)
            .filter(|&row| !self.model.despawned(deaths[row], are_named.then_some(objects[row])))
            .collect();
        assert_eq!(report.skipped(), skipped.len());
        assert_eq!(report.first_error().and_then(|error| error.row()), skipped.first().copied());
    }

    fn rescale(&mut self, careless: bool) {
        let ids = self.ids(true, careless);
        let extremes = [(1, 0), (u32::MAX, 1), (1, u32::MAX), (u32::MAX, u32::MAX - 1)];
        let usual = (self.random.u32(..4), self.random.u32(1..9));
        let (numerator, denominator) =
            if careless { self.random.choice(extremes).unwrap() } else { usual };
        let outcome = self.queue.rescale(ids.clone(), numerator, denominator);
        assert_eq!(outcome.is_ok(), self.model.rescale(&ids, numerator, denominator));
    }

    fn refuse(&mut self) {
        let rows: Vec<_> = (0..self.random.usize(1..4))
            .map(|_| Respawn { id: self.id(), count: self.random.u32(..12).div_ceil(8) })
            .collect();
        assert_eq!(self.queue.refuse(rows.clone()).is_ok(), self.model.refuse(&rows));
    }

    fn tick(&mut self, careless: bool) {
        let step = self.random.i64(0..=self.shape.longest_delay / 8 + 1);
        self.now = match self.random.u8(..32) {
            0 => (self.now - 3 * step).max(0),
            1 => self.now + 16 * step,
            _ => self.now + step,
        };
        let now = if careless && self.random.u8(..4) == 0 { -self.now } else { self.now };
        let budget = if self.random.bool() { u32::MAX } else { self.random.u32(..8) };
        let entries = if self.random.bool() { usize::MAX } else { self.random.usize(..4) };
        self.compare_tick(now, budget, entries);
    }

    fn compare_tick(&mut self, now: i64, budget: u32, entries: usize) {
        let outcome = self.queue.tick(now, budget).ok();
        let outcome = outcome.map(|mut due| (due.by_ref().take(entries).collect(), due.has_more()));
        assert_eq!(outcome, self.model.tick(now, budget, entries));
        self.respawned += outcome.map_or(0, |(respawns, _)| respawns.len());
    }

    fn compare_spawners(&self) {
        let mut ids: Vec<_> = self.queue.ids().collect();
        ids.sort();
        assert_eq!(self.queue.len(), ids.len());
        assert_eq!(ids, self.model.ids());
        for id in (0..self.shape.ids).map(Self::nth_id) {
            let state = self.queue.spawner(id).ok();
            let state = state.map(|state| (state.settings(), state.hold_left(), state.timers()));
            assert_eq!(state, self.model.query(id));
        }
    }

    fn run(&mut self, steps: usize) {
        for step in 1..=steps {
            self.step();
            if step % 8 == 0 {
                self.compare_spawners();
            }
        }
    }
}

fn agrees_with_model(seeds: u64, steps: usize, shape: Shape) {
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut trial = Trial::new(seed, shape);
        trial.run(steps);
        assert!(trial.respawned > 0);
    }
}

#[test]
fn few_spawners_with_many_ties_agree_with_the_model() {
    agrees_with_model(
        100,
        600,
        Shape { ids: 12, largest_cap: 4, longest_delay: 6, largest_batch: 4 },
    );
}

#[test]
fn many_spawners_agree_with_the_model() {
    let shape = Shape { ids: 1500, largest_cap: 2, longest_delay: 500, largest_batch: 150 };
    agrees_with_model(4, 600, shape);
}

#[test]
fn large_caps_agree_with_the_model() {
    let shape = Shape { ids: 4, largest_cap: 300, longest_delay: 200, largest_batch: 12 };
    agrees_with_model(20, 600, shape);
}

#[test]
fn fine_time_units_agree_with_the_model() {
    let shape = Shape { ids: 100, largest_cap: 3, longest_delay: 1 << 54, largest_batch: 20 };
    agrees_with_model(10, 600, shape);
}

#[test]
fn a_long_backlog_agrees_with_the_model() {
    for (seed, longest_delay) in [(0, 0), (1, 3), (2, 100), (3, 1 << 40)] {
        let shape = Shape { ids: 8000, largest_cap: 3, longest_delay, largest_batch: 20 };
        let mut trial = Trial::new(seed, shape);
        let rows: Vec<_> = (0..shape.ids).map(|n| trial.spawner(Trial::nth_id(n), false)).collect();
        assert!(trial.queue.add(rows.clone()).is_ok() && trial.model.add(&rows));
        trial.now += longest_delay;
        for _ in 0..80 {
            let budget = trial.random.u32(1..200);
            trial.compare_tick(trial.now, budget, usize::MAX);
            trial.report_deaths(false);
        }
        trial.compare_spawners();
        assert!(trial.respawned > 2000);
    }
}

#[test]
fn spawners_that_outlive_a_spike_agree_with_the_model() {
    let shape = Shape { ids: 200, largest_cap: 3, longest_delay: 500, largest_batch: 40 };
    let mut trial = Trial::new(1, shape);
    trial.run(200);

    let spike: Vec<_> = (1000..11_000).map(|id| trial.spawner(SpawnerId(id), false)).collect();
    assert!(trial.queue.add(spike.clone()).is_ok() && trial.model.add(&spike));
    trial.run(16);
    // Leave a backlog, so that the survivors include some that were found due.
    trial.now += 250;
    trial.compare_tick(trial.now, 1, 1);
    let ids: Vec<_> = spike.iter().map(|spawner| spawner.id).collect();
    assert!(trial.queue.remove(ids.clone()).is_ok() && trial.model.remove(&ids));
    trial.run(400);
}
