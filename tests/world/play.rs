//! Random play, made on the model and on worlds of every tuning at once.

use std::collections::BTreeSet;
use std::thread;

use fastrand::Rng;
use nearcast::world::{
    Axes, Changes, EntityOptions, Focus, InstructionSet, ObserverId, ObserverOptions, Override,
    Reach, Tier, World, WorldOptions,
};
use nearcast::{EntityId, ErrorKind, Result};

use crate::model::{Anchor, Model, News, Observer, Point};

const EDGE: i64 = (1 << 30) - 1;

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
    /// The most calls between two ticks, beside the moves.
    pub(crate) edits: u32,
    /// One field in this many has an unusual value.
    pub(crate) rarity: u32,
    /// Entities that come before the game's and go after its first tick, with a tenth as many
    /// observers. Enough of them make a world compact itself a thousand ticks later.
    pub(crate) spike: u64,
}

/// A world, and the parts that its ticks are split into.
struct Subject {
    world: World,
    parts: Option<usize>,
}

pub(crate) struct Play {
    game: Game,
    seed: u64,
    random: Rng,
    model: Model,
    subjects: Vec<Subject>,
}

fn real(at: Point) -> [f64; 3] {
    at.map(|steps| steps as f64)
}

fn news(changes: &Changes) -> Vec<News> {
    let ids = |list: &[EntityId]| list.iter().map(|id| id.0).collect();
    changes
        .iter()
        .map(|change| (change.observer.0, ids(change.leaves), ids(change.enters)))
        .collect()
}

/// A query's answer, which must have no repeats.
fn set_of<Id: Into<u64>>(query: impl FnOnce(&mut Vec<Id>) -> Result<()>) -> BTreeSet<u64> {
    let mut ids = Vec::new();
    query(&mut ids).unwrap();
    let (count, set) = (ids.len(), ids.into_iter().map(Into::into).collect::<BTreeSet<_>>());
    assert_eq!(set.len(), count);
    set
}

/// In a scope of their own, and blind, so that the model need not know of them.
fn add_spike(world: &mut World, count: u64) -> Result<()> {
    let (mut entity, mut observer) = (EntityOptions::default(), ObserverOptions::default());
    (entity.scope, observer.scope, observer.layers) = (77, 77, 0);
    for id in 0..count {
        let at = [id as f64, 0.0, 0.0];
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
    /// Plays a whole game, and returns how many list entries it had.
    pub(crate) fn run(game: Game, seed: u64) -> usize {
        let mut play = Self::new(game, seed);
        play.all(|world| add_spike(world, game.spike));
        (1..=game.entity_ids).for_each(|id| play.add_entity(id));
        (1..=game.observer_ids).for_each(|id| play.add_observer(id));
        let first = play.turn();
        play.all(|world| remove_spike(world, game.spike));
        first + (1..game.ticks).map(|_| play.turn()).sum::<usize>()
    }

    fn new(game: Game, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut options = WorldOptions::default();
        options.precision = 0;
        options.axes = random.choice([Axes::Xz, Axes::Xy, Axes::Xyz]).unwrap();
        options.radius = game.radius as f64;
        options.margin = (game.radius * random.i64(0..3) / 6) as f64;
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
            let mut world = World::new(&tuned).unwrap();
            #[cfg(debug_assertions)]
            world.validate_each_tick(game.spike == 0 || cell_size == 0.0);
            Subject { world, parts }
        });
        Self { game, seed, random, model: Model::new(options), subjects: subjects.collect() }
    }

    fn turn(&mut self) -> usize {
        // Some ticks follow no call at all, some a few, and some a move of everything.
        let mood = self.random.u32(0..8);
        if mood > 0 {
            let movers = if mood > 4 { self.game.entity_ids } else { self.random.u64(0..4) };
            self.move_some(movers);
            (0..self.random.u32(0..=self.game.edits)).for_each(|_| self.edit());
            self.move_some(mood as u64 % 2);
            self.check_queries();
        }
        let expected = self.model.tick();
        for (index, Subject { world, parts }) in self.subjects.iter_mut().enumerate() {
            let changes = match *parts {
                None => world.tick(),
                Some(parts) => {
                    let tick = world.begin_tick(parts).unwrap();
                    thread::scope(|scope| {
                        scope.spawn(|| {
                            (1..parts)
                                .rev()
                                .step_by(2)
                                .for_each(|part| tick.run_part(part).unwrap())
                        });
                        tick.run_part(0).unwrap();
                    });
                    tick.end()
                }
            };
            assert_eq!(news(changes.unwrap()), expected, "seed {}, tuning {index}", self.seed);
        }
        self.check_queries();
        expected.iter().map(|(_, leaves, enters)| leaves.len() + enters.len()).sum()
    }

    fn check_queries(&mut self) {
        let (observer, entity, model) = (self.observer_id(), self.entity_id(), &self.model);
        let holders = model.holders(entity);
        let lists = model
            .observers
            .contains_key(&observer)
            .then(|| (model.held(observer), model.due(observer)));
        let explained = (lists.is_some() && model.entities.contains_key(&entity)).then(|| {
            (model.explain(observer, entity), model.root(entity), model.nearest(observer, entity))
        });

        let (observer, entity, seed) = (ObserverId(observer), EntityId(entity), self.seed);
        for Subject { world, .. } in &self.subjects {
            assert_eq!(set_of(|ids| world.holders(entity, ids)), holders, "seed {seed}");
            if let Some((held, due)) = &lists {
                assert_eq!(&set_of(|ids| world.held(observer, ids)), held, "seed {seed}");
                assert_eq!(&set_of(|ids| world.due(observer, ids)), due, "seed {seed}");
            }
            let found = world.explain(observer, entity).ok();
            assert_eq!(
                found.map(|found| (found.reason, found.root.0, found.squared_steps)),
                explained,
                "seed {seed}"
            );
        }
    }

    /// Makes a call on every world, and checks that it is refused just when it should be.
    fn expect(
        &mut self,
        refusal: Option<ErrorKind>,
        call: impl Fn(&mut World) -> Result<()>,
    ) -> bool {
        for subject in &mut self.subjects {
            assert_eq!(
                call(&mut subject.world).err().map(|error| error.kind()),
                refusal,
                "seed {}",
                self.seed
            );
        }
        refusal.is_none()
    }

    fn all(&mut self, call: impl Fn(&mut World) -> Result<()>) {
        self.expect(None, call);
    }

    fn entity_id(&mut self) -> u64 {
        self.random.u64(1..=self.game.entity_ids)
    }

    fn observer_id(&mut self) -> u64 {
        self.random.u64(1..=self.game.observer_ids)
    }

    /// Usually the first value, and rarely any.
    fn rarely<T: Copy>(&mut self, values: &[T]) -> T {
        let is_unusual = self.random.u32(0..self.game.rarity) == 0;
        values[if is_unusual { self.random.usize(..values.len()) } else { 0 }]
    }

    fn near(&mut self, centre: Point, spread: i64) -> Point {
        centre.map(|steps| (steps + self.random.i64(-spread..=spread)).clamp(-EDGE, EDGE))
    }

    fn place(&mut self) -> Point {
        self.near([self.game.centre; 3], self.game.extent)
    }

    fn own_radius(&mut self) -> i64 {
        let radius = self.game.radius;
        self.rarely(&[0, 1, radius / 3 + 1, radius * 3 / 2, radius * 20, EDGE]).min(EDGE)
    }

    fn entity_fields(&mut self) -> EntityOptions {
        let (mut fields, owner) = (EntityOptions::default(), self.observer_id());
        fields.scope = self.rarely(&[0, 1, u64::MAX]);
        fields.radius = self.own_radius() as f64;
        fields.reach = self.rarely(&[Reach::Near, Reach::Near, Reach::Scope, Reach::World]);
        fields.owner = ObserverId(self.rarely(&[0, owner]));
        fields.layers = self.rarely(&[1, 0, 2, 3]);
        fields.required_layers = self.rarely(&[0, 2, 4]);
        fields
    }

    fn observer_fields(&mut self) -> ObserverOptions {
        let mut fields = ObserverOptions::default();
        fields.scope = self.rarely(&[0, 1]);
        fields.layers = self.rarely(&[3, 1, 2, 7]);
        fields.budget = self.rarely(&[0, 1, 3, 20]);
        fields
    }

    fn add_entity(&mut self, id: u64) {
        let (at, fields) = (self.place(), self.entity_fields());
        self.all(|world| world.add_entity(EntityId(id), real(at), &fields));
        self.model.add(id, at, fields);
    }

    /// Removes those of a few ids that exist, and adds most of the ids again.
    fn replace_in_batches(&mut self, last: u64) {
        let mut ids = Vec::from_iter((1..=last).rev().take(4).map(EntityId));
        self.random.shuffle(&mut ids);
        let present = ids.iter().copied().filter(|id| self.model.entities.contains_key(&id.0));
        let present: Vec<_> = present.collect();
        self.all(|world| world.remove_entities(&present));
        present.iter().for_each(|id| self.model.remove(id.0));

        let rows =
            Vec::from_iter(ids[1..].iter().map(|&id| (id, self.place(), self.entity_fields())));
        self.all(|world| world.add_entities(rows.iter().map(|&(id, at, it)| (id, real(at), it))));
        rows.into_iter().for_each(|(id, at, fields)| self.model.add(id.0, at, fields));
    }

    fn add_observer(&mut self, id: u64) {
        let mut observer = Observer::default();
        observer.fields = self.observer_fields();
        self.all(|world| world.add_observer(ObserverId(id), &observer.fields));
        self.model.observers.insert(id, observer);
        self.set_foci(id);
    }

    fn set_foci(&mut self, id: u64) {
        let (mut foci, count) = (Vec::new(), self.rarely(&[1, 0, 2, 5]));
        for _ in 0..count {
            let anchor = if self.random.bool() {
                Anchor::At(self.place())
            } else {
                Anchor::Follows(self.entity_id())
            };
            foci.push((anchor, self.own_radius()));
        }
        let convert = |&(anchor, radius): &(Anchor, i64)| match anchor {
            Anchor::At(at) => Focus::at(real(at)).with_radius(radius as f64),
            Anchor::Follows(entity) => {
                Focus::following(EntityId(entity)).with_radius(radius as f64)
            }
        };
        self.all(|world| {
            world.set_foci(ObserverId(id), &foci.iter().map(convert).collect::<Vec<_>>())
        });
        self.model.observer(id).foci = foci;
    }

    /// Moves mostly consecutive ids. Some may not exist, and some come twice.
    fn move_some(&mut self, count: u64) {
        let first = self.random.u64(1..=self.game.entity_ids + 1 - count);
        let (mut rows, mut unknown) = (Vec::new(), 0);
        for usual in first..first + count {
            let id = if self.random.u32(0..10) == 0 { self.entity_id() } else { usual };
            let from = self.model.entities.get(&id).map(|entity| entity.at);
            let stride = self.rarely(&[self.game.radius / 5 + 1, 0, self.game.extent]);
            let to = self.near(from.unwrap_or_default(), stride);
            rows.push((EntityId(id), real(to)));
            match self.model.entities.get_mut(&id) {
                Some(entity) => entity.at = to,
                None => unknown += 1,
            }
        }
        for subject in &mut self.subjects {
            assert_eq!(
                subject.world.set_positions(rows.iter().copied()).unwrap().skipped(),
                unknown
            );
        }
    }

    fn edit(&mut self) {
        let (entity, observer) = (self.entity_id(), self.observer_id());
        if self.random.u32(0..20) == 0 {
            self.replace_in_batches(entity);
        } else if !self.model.entities.contains_key(&entity) {
            self.add_entity(entity);
        } else if !self.model.observers.contains_key(&observer) {
            self.add_observer(observer);
        } else if self.random.u32(0..3) > 0 {
            self.edit_entity(entity);
        } else {
            self.edit_observer(observer, entity);
        }
    }

    fn edit_entity(&mut self, number: u64) {
        let (id, new, mut fields) =
            (EntityId(number), self.entity_fields(), self.model.entities[&number].fields);
        match self.random.u32(0..13) {
            0 => fields.radius = new.radius,
            1 => fields.reach = new.reach,
            2 => fields.owner = new.owner,
            3 => (fields.layers, fields.required_layers) = (new.layers, new.required_layers),
            4 => {
                let refusal = self.model.entities[&number].carrier.map(|_| ErrorKind::Carried);
                if self.expect(refusal, |world| world.set_entity_scope(id, new.scope)) {
                    fields.scope = new.scope;
                }
            }
            5..=7 => return self.board(number),
            8..=10 => {
                self.all(|world| world.set_carrier(id, EntityId::NONE));
                return self.model.get_off(number);
            }
            choice => {
                self.all(|world| world.remove_entity(id));
                self.model.remove(number);
                return if choice == 11 {
                    self.add_entity(number)
                };
            }
        }
        self.model.entity(number).fields = fields;
        self.all(|world| {
            world.set_entity_radius(id, fields.radius)?;
            world.set_entity_reach(id, fields.reach)?;
            world.set_entity_owner(id, fields.owner)?;
            world.set_entity_layers(id, fields.layers)?;
            world.set_entity_required_layers(id, fields.required_layers)
        });
    }

    fn board(&mut self, id: u64) {
        let carrier = self.entity_id();
        let refusal = match self.model.entities.contains_key(&carrier) {
            true => self.model.chain(carrier).any(|link| link == id).then_some(ErrorKind::Cycle),
            false => Some(ErrorKind::UnknownId),
        };
        if self.expect(refusal, |world| world.set_carrier(EntityId(id), EntityId(carrier))) {
            self.model.entity(id).carrier = Some(carrier);
        }
    }

    fn edit_observer(&mut self, number: u64, entity: u64) {
        let id = ObserverId(number);
        match self.random.u32(0..12) {
            0 => {
                self.all(|world| world.remove_observer(id));
                self.model.observers.remove(&number);
            }
            1 => {
                self.all(|world| world.resync(id));
                self.model.resync(number);
            }
            2 | 3 => self.set_foci(number),
            4 | 5 => {
                let fields = self.observer_fields();
                self.all(|world| world.set_observer_scope(id, fields.scope));
                self.all(|world| world.set_observer_layers(id, fields.layers));
                self.all(|world| world.set_observer_budget(id, fields.budget));
                self.model.observer(number).fields = fields;
            }
            6 => {
                let radii =
                    (0..self.random.i64(0..4)).map(|tier| self.game.radius * tier / 3 + tier);
                self.model.tiers = radii.map(|radius| (radius, self.random.u64(0..4))).collect();
                let tier = |&(radius, period): &(i64, u64)| Tier::new(radius as f64, period as u32);
                let tiers: Vec<_> = self.model.tiers.iter().map(tier).collect();
                self.all(|world| world.set_tiers(&tiers));
            }
            _ => {
                let rules =
                    [None, Some(Override::Always), Some(Override::Allow), Some(Override::Never)];
                let rule = self.random.choice(rules).unwrap();
                self.all(|world| world.set_override(id, EntityId(entity), rule));
                self.model.set_override(number, entity, rule);
            }
        }
    }
}
