//! Random play, made on the model and on worlds of every tuning at once.

mod choices;
mod entities;
mod observers;
mod queries;
mod ticks;
mod updates;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use nearcast::world::{
    Axes, EntityOptions, Focus, InstructionSet, ObserverId, ObserverOptions, World, WorldOptions,
};
use nearcast::{EntityId, ErrorKind, Result};

use crate::model::{EDGE, Model, Point};

/// A world compacts itself a few ticks after this one, if the first had a spike.
const LULL: u32 = 1000;

/// No entity of a game has it.
const SPIKE_LAYER: u32 = 1 << 20;

/// The kind of game to play. Lengths are in steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Game {
    pub(crate) entity_ids: u64,
    pub(crate) observer_ids: u64,
    pub(crate) ticks: u32,
    pub(crate) radius: i64,
    /// Entities start this far from the centre at most, along each axis.
    pub(crate) extent: i64,
    pub(crate) centre: i64,
    /// The most calls between two ticks, beside moves, touches and answers.
    pub(crate) edits: u32,
    /// Batches of new carriers besides.
    pub(crate) boardings: u32,
    /// One field in this many has an unusual value.
    pub(crate) rarity: u32,
    /// On this many ticks in eight, everything moves or is touched.
    pub(crate) busy_ticks: u32,
    /// Entities that come before the game's and go after its first tick, with a tenth as many
    /// observers. Then [`LULL`] more ticks pass.
    pub(crate) spike: u64,
    /// Whether those observers hold all those entities, and not none.
    pub(crate) spike_is_held: bool,
    pub(crate) max_enters: u32,
    /// Whether nothing ever leaves scope 0.
    pub(crate) has_one_scope: bool,
    /// Whether updates are enabled: at the start, or else in the first half.
    pub(crate) has_updates: bool,
    /// The usual radius of a view, for each equal part of the game in turn.
    pub(crate) view_radii: &'static [i64],
    // The usual values for an observer.
    pub(crate) views: usize,
    pub(crate) sources: usize,
    pub(crate) budget: u32,
    pub(crate) cap: u32,
    /// About how many updates fit in a tick. 0 for all.
    pub(crate) link: u32,
    // The usual values for an entity.
    pub(crate) weight: u32,
    pub(crate) entity_radius: i64,
}

impl Game {
    /// What margins and strides are in proportion to.
    fn least_radius(&self) -> i64 {
        self.view_radii.iter().copied().filter(|&radius| radius != 0).fold(self.radius, i64::min)
    }
}

/// What games have got to, so that a test can show that they are not dull.
pub(crate) type Reached = BTreeSet<String>;

/// A world, and the parts that its ticks are split into.
struct Subject {
    world: World,
    parts: Option<usize>,
    /// Whether it differs from the first only in its instructions.
    is_twin: bool,
}

pub(crate) struct Play {
    game: Game,
    seed: u64,
    random: Rng,
    model: Model,
    subjects: Vec<Subject>,
    view_radius: i64,
    reached: Reached,
}

fn real(at: Point) -> [f64; 3] {
    at.map(|steps| steps as f64)
}

/// In a scope of their own, so that the model need not know of them.
fn add_spike(world: &mut World, count: u64, is_held: bool) -> Result<()> {
    let (mut entity, mut observer) = (EntityOptions::default(), ObserverOptions::default());
    (entity.scope, observer.scope, observer.layers) = (77, 77, 0);
    if is_held {
        (entity.layers, observer.layers) = (SPIKE_LAYER, SPIKE_LAYER);
    }
    for id in 0..count {
        let at = [if is_held { 0.0 } else { id as f64 * 10.0 }, 0.0, 0.0];
        world.add_entity(EntityId(!id), at, &entity)?;
        if id % 10 == 0 {
            world.add_observer(ObserverId(!id), &observer)?;
            world.set_foci(ObserverId(!id), &[Focus::at(at)])?;
        }
    }
    Ok(())
}

fn remove_spike(world: &mut World, count: u64) -> Result<()> {
    (0..count).try_for_each(|id| world.remove_entity(EntityId(!id)))?;
    (0..count).step_by(10).try_for_each(|id| world.remove_observer(ObserverId(!id)))
}

impl Play {
    pub(crate) fn run(game: Game, seed: u64) -> Reached {
        let mut play = Self::new(game, seed);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| play.play())) {
            eprintln!("NEARCAST_SEED={seed} failed with the model at tick {}", play.model.ticks);
            resume_unwind(panic);
        }
        play.reached
    }

    fn new(game: Game, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let view_radius = game.view_radii[0];
        let mut options = WorldOptions::default();
        (options.precision, options.max_enters) = (0, game.max_enters);
        options.axes = random.choice([Axes::Xz, Axes::Xy, Axes::Xyz]).unwrap();
        options.radius = game.radius as f64;
        options.margin = (game.least_radius() * random.i64(0..3) / 6) as f64;
        options.linger = random.u32(0..4);

        use InstructionSet::*;
        let sets = [Portable, Sse2, Avx2, Neon].into_iter().filter(|set| set.is_available());
        let cells = |width: i64| width.clamp(1, EDGE) as f64;
        let tunings = sets.map(|set| (set, 0.0, 1, None)).chain([
            (Auto, cells(game.radius / 12), 1, Some(3)),
            (Auto, cells(game.radius / 2), 3, Some(7)),
            (Auto, cells(game.radius * 40), 2, None),
        ]);
        let subjects = tunings.map(|(set, cell_size, threads, parts)| {
            let mut tuned = options;
            (tuned.instruction_set, tuned.cell_size, tuned.threads) = (set, cell_size, threads);
            Subject { world: World::new(&tuned).unwrap(), parts, is_twin: cell_size == 0.0 }
        });
        let (model, subjects) = (Model::new(options), subjects.collect());
        Self { game, seed, random, model, subjects, view_radius, reached: Reached::new() }
    }

    fn play(&mut self) {
        let game = self.game;
        let updates_from = self.random.u32(0..game.ticks).saturating_sub(game.ticks / 2);
        self.all(|world| add_spike(world, game.spike, game.spike_is_held));
        if game.has_updates && updates_from == 0 {
            self.enable_updates();
        }
        (1..=game.entity_ids).for_each(|number| self.add_entity(self.nth_entity(number)));
        (1..=game.observer_ids).for_each(|id| self.add_observer(id));
        self.set_tiers();
        if game.spike != 0 {
            self.tick(false);
            self.all(|world| remove_spike(world, game.spike));
            (0..LULL).for_each(|_| self.tick(false));
        }
        for turn in 0..game.ticks {
            if game.has_updates && turn == updates_from && turn != 0 {
                self.enable_updates();
            }
            let radius =
                game.view_radii[turn as usize * game.view_radii.len() / game.ticks as usize];
            if std::mem::replace(&mut self.view_radius, radius) != radius {
                self.observer_ids().into_iter().for_each(|id| self.set_views(id));
            }
            self.turn();
        }
    }

    fn turn(&mut self) {
        // Some ticks follow no call at all, some a few, and some a change to everything.
        let mood = self.random.u32(0..8);
        if mood > 0 {
            let is_busy = mood <= self.game.busy_ticks;
            let [movers, touched] = match is_busy.then(|| self.random.u32(0..4)) {
                None => [self.random.u64(0..4), self.random.u64(0..4)],
                Some(0) => [1, self.game.entity_ids],
                Some(_) => [self.game.entity_ids, 3],
            };
            self.move_some(movers);
            self.touch_some(touched);
            (0..self.random.u32(0..=self.game.edits)).for_each(|_| self.edit());
            (0..self.game.boardings).for_each(|_| self.set_carriers());
            self.move_some(u64::from(mood % 2));
            self.answer_lists();
            self.check_queries(false);
        }
        self.tick(true);
        self.check_queries(true);
    }

    fn edit(&mut self) {
        let (entity, observer) = (self.entity_id(), self.observer_id());
        match self.random.u32(0..24) {
            0 => self.replace_in_batches(),
            1 => self.set_carriers(),
            2 => self.set_overrides(),
            _ if !self.model.entities.contains_key(&entity) => self.add_entity(entity),
            _ if !self.model.observers.contains_key(&observer) => self.add_observer(observer),
            3..13 => self.edit_entity(entity),
            13..21 => self.edit_observer(observer, entity),
            21 => self.set_weight(entity),
            _ => self.set_link(observer),
        }
    }

    /// Makes a call on every world, and checks that it is refused just when it should be.
    #[track_caller]
    fn expect(
        &mut self,
        refusal: Option<ErrorKind>,
        call: impl Fn(&mut World) -> Result<()>,
    ) -> bool {
        for subject in &mut self.subjects {
            assert_eq!(call(&mut subject.world).err().map(|error| error.kind()), refusal);
        }
        refusal.is_none()
    }

    /// The same for a batch, whose error must name the row.
    #[track_caller]
    fn expect_row(
        &mut self,
        refusal: Option<(ErrorKind, usize)>,
        call: impl Fn(&mut World) -> Result<()>,
    ) -> bool {
        for subject in &mut self.subjects {
            let error = call(&mut subject.world).err();
            assert_eq!(error.map(|error| (error.kind(), error.row().unwrap())), refusal);
        }
        refusal.is_none()
    }

    #[track_caller]
    fn all(&mut self, call: impl Fn(&mut World) -> Result<()>) {
        self.expect(None, call);
    }

    fn reach_if(&mut self, condition: bool, what: &str) {
        if condition && !self.reached.contains(what) {
            self.reached.insert(what.to_owned());
        }
    }
}
