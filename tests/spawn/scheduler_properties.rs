//! Plans of any size give the visits of a sweep that calls its spawners directly.

use fastrand::Rng;
use nearcast::spawn::{Scheduler, SpawnerId};

use crate::scheduler_model::DirectSweep;

trait List {
    fn refresh(&mut self, id: SpawnerId, has_work: bool);
    fn unregister(&mut self, id: SpawnerId);
    fn clear(&mut self);
}

/// Spawners whose visits run arbitrary game code. Two with one seed behave alike while they are
/// visited alike.
struct Game {
    random: Rng,
    has_work: Vec<bool>,
    /// One visit in this many does something.
    event_odds: u32,
    visits: Vec<SpawnerId>,
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let spawners = random.choice([3, 50, 400, 3000]).unwrap();
        let event_odds = random.choice([1, 3, 40]).unwrap();
        Self { random, has_work: vec![false; spawners], event_odds, visits: Vec::new() }
    }

    fn anyone(&mut self) -> SpawnerId {
        SpawnerId(self.random.usize(..self.has_work.len()) as u64)
    }

    fn has_work(&self, id: SpawnerId) -> bool {
        self.has_work[id.0 as usize]
    }

    fn between_ticks(&mut self, list: &mut impl List) {
        for _ in 0..self.random.usize(..=self.has_work.len() / 20 + 1) {
            let id = self.anyone();
            self.has_work[id.0 as usize] = true;
            list.refresh(id, true);
        }
    }

    /// Returns whether the visit touched the list.
    fn visit(&mut self, visited: SpawnerId, list: &mut impl List) -> bool {
        self.visits.push(visited);
        if self.random.u32(..self.event_odds) != 0 {
            return false;
        }
        let mut touched = false;
        for _ in 0..self.random.u8(1..4) {
            let id = if self.random.bool() { visited } else { self.anyone() };
            self.has_work[id.0 as usize] = self.random.bool();
            match self.random.usize(..self.has_work.len() + 40) {
                0 => list.clear(),
                action if action % 4 == 1 => list.unregister(id),
                action if action % 4 == 2 => continue,
                _ => list.refresh(id, self.has_work(id)),
            }
            touched = true;
        }
        touched
    }
}

impl List for DirectSweep {
    fn refresh(&mut self, id: SpawnerId, has_work: bool) {
        self.refresh(id, has_work);
    }

    fn unregister(&mut self, id: SpawnerId) {
        self.unregister(id);
    }

    fn clear(&mut self) {
        self.clear();
    }
}

fn tick_directly(sweep: &mut DirectSweep, game: &mut Game) {
    sweep.begin_tick();
    while let Some(id) = sweep.begin_visit() {
        game.visit(id, sweep);
        sweep.end_visit(id, game.has_work(id));
    }
}

impl List for Scheduler {
    fn refresh(&mut self, id: SpawnerId, has_work: bool) {
        self.refresh([(id, has_work)]).unwrap();
    }

    fn unregister(&mut self, id: SpawnerId) {
        self.unregister([id]);
    }

    fn clear(&mut self) {
        self.clear();
    }
}

fn tick_by_plans(scheduler: &mut Scheduler, game: &mut Game, capacity: usize) {
    scheduler.tick(capacity).unwrap();
    while !scheduler.plan().is_empty() {
        let plan = scheduler.plan().to_vec();
        let eventful = plan.iter().position(|&id| game.visit(id, scheduler) || !game.has_work(id));
        let last = eventful.unwrap_or(plan.len() - 1);
        scheduler.resume(last + 1, game.has_work(plan[last]), capacity).unwrap();
    }
}

#[test]
fn plans_of_any_size_give_the_visits_of_a_direct_sweep() {
    for seed in 0..120 {
        let capacity = [1, 2, 7, 64, usize::MAX][seed as usize % 5];
        let (mut direct, mut direct_game) = (DirectSweep::default(), Game::new(seed));
        let (mut scheduler, mut game) = (Scheduler::new(), Game::new(seed));
        for _ in 0..150 {
            direct_game.between_ticks(&mut direct);
            tick_directly(&mut direct, &mut direct_game);
            game.between_ticks(&mut scheduler);
            tick_by_plans(&mut scheduler, &mut game, capacity);
            assert_eq!(scheduler.active_count(), direct.members.len(), "seed {seed}");
        }
        assert!(!game.visits.is_empty());
        assert_eq!(game.visits, direct_game.visits, "seed {seed}");
        assert!(direct.members.iter().all(|&id| scheduler.contains(id)), "seed {seed}");
    }
}
