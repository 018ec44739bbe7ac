//! The rules, by brute force: every pair is decided from scratch on every tick.
//!
//! Coordinates are whole steps, so it goes with a world of precision 0. This file has the state and
//! the calls that change it.

mod queries;
mod rules;
mod tick;
mod updates;

use std::collections::{BTreeMap, BTreeSet};

use nearcast::ErrorKind;
use nearcast::world::{EntityOptions, ObserverOptions, Override, UpdateOptions, WorldOptions};

pub(crate) use tick::News;
use updates::Link;
pub(crate) use updates::UpdateLists;

/// On all three axes, whichever of them count.
pub(crate) type Point = [i64; 3];

pub(crate) const EDGE: i64 = (1 << 30) - 1;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    At(Point),
    Follows(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) anchor: Anchor,
    pub(crate) radius: i64,
    /// If it has its own. One that follows ignores the number.
    pub(crate) scope: Option<u64>,
    pub(crate) layers: u32,
    /// In 256ths.
    pub(crate) scale: i64,
    pub(crate) limit: i64,
}

impl View {
    pub(crate) fn focus(anchor: Anchor, radius: i64) -> Self {
        Self { anchor, radius, scope: None, layers: 0, scale: 256, limit: 0 }
    }
}

/// A view that is active, with where it is and the scope that it looks into.
type ActiveView = (Point, u64, View);

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    /// Tells the lives of one id apart.
    life: u64,
    pub(crate) at: Point,
    pub(crate) fields: EntityOptions,
    pub(crate) carrier: Option<u64>,
    pub(crate) weight: u32,
    pub(crate) touched: u32,
    /// The last position given since updates were enabled.
    given: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Hold {
    id: u64,
    depth: usize,
    lingered: u32,
    sent: u64,
    pending: u32,
    is_waiting: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Observer {
    pub(crate) fields: ObserverOptions,
    pub(crate) views: Vec<View>,
    pub(crate) groups: BTreeSet<u64>,
    pub(crate) sources: BTreeSet<u64>,
    pub(crate) cap: u32,
    pub(crate) cap_layers: u32,
    pub(crate) link: Link,
    /// Both by life.
    overrides: BTreeMap<u64, Override>,
    held: BTreeMap<u64, Hold>,
    /// Those of the last tick that had any.
    last_views: Vec<ActiveView>,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) options: WorldOptions,
    pub(crate) entities: BTreeMap<u64, Entity>,
    pub(crate) observers: BTreeMap<u64, Observer>,
    pub(crate) tiers: Vec<(i64, u64)>,
    pub(crate) update_options: Option<UpdateOptions>,
    pub(crate) ticks: u64,
    /// The last tick's.
    pub(crate) news: Vec<News>,
    pub(crate) updates: UpdateLists,
    lives: u64,
}

impl Model {
    pub(crate) fn new(options: WorldOptions) -> Self {
        let (entities, observers, tiers, news, updates) = Default::default();
        let (update_options, ticks, lives) = (None, 0, 0);
        Self { options, entities, observers, tiers, update_options, ticks, news, updates, lives }
    }

    pub(crate) fn entity(&mut self, id: u64) -> &mut Entity {
        self.entities.get_mut(&id).unwrap()
    }

    pub(crate) fn observer(&mut self, id: u64) -> &mut Observer {
        self.observers.get_mut(&id).unwrap()
    }

    pub(crate) fn add(&mut self, id: u64, at: Point, fields: EntityOptions) {
        self.lives += 1;
        let (life, given) = (self.lives, self.update_options.map(|_| at));
        let entity = Entity { life, at, fields, carrier: None, weight: 1, touched: 0, given };
        self.entities.insert(id, entity);
    }

    pub(crate) fn remove(&mut self, id: u64) {
        let riders = self.entities.iter().filter(|(_, entity)| entity.carrier == Some(id));
        for rider in riders.map(|(&rider, _)| rider).collect::<Vec<_>>() {
            self.get_off(rider);
        }
        self.entities.remove(&id);
    }

    /// Where a passenger is does not matter, since getting off overwrites it.
    pub(crate) fn set_position(&mut self, id: u64, to: Point) {
        let (options, entity) = (self.update_options, self.entity(id));
        entity.at = to;
        if let Some(options) = options
            && entity.given.replace(to) != Some(to)
        {
            entity.touched |= options.moved_fields;
        }
    }

    pub(crate) fn set_fields(&mut self, id: u64, fields: EntityOptions) {
        let (options, entity) = (self.update_options, self.entity(id));
        if let Some(options) = options.filter(|_| entity.fields.owner != fields.owner) {
            entity.touched |= options.owner_fields;
        }
        entity.fields = fields;
    }

    /// The first row of entity and carrier that is bad, given those before it.
    pub(crate) fn check_carriers(&self, rows: &[(u64, u64)]) -> Option<(ErrorKind, usize)> {
        let mut changed = BTreeMap::new();
        for (row, &(id, carrier)) in rows.iter().enumerate() {
            let carrier = Some(carrier).filter(|&carrier| carrier != 0);
            if !carrier.iter().chain([&id]).all(|id| self.entities.contains_key(id)) {
                return Some((ErrorKind::UnknownId, row));
            }
            let above = |id: &u64| changed.get(id).copied().unwrap_or(self.entities[id].carrier);
            if std::iter::successors(carrier, above).any(|link| link == id) {
                return Some((ErrorKind::Cycle, row));
            }
            changed.insert(id, carrier);
        }
        None
    }

    pub(crate) fn set_carrier(&mut self, id: u64, carrier: u64) {
        if carrier == 0 { self.get_off(id) } else { self.entity(id).carrier = Some(carrier) }
    }

    fn get_off(&mut self, id: u64) {
        let root = self.entities[&self.root(id)].clone();
        let entity = self.entity(id);
        (entity.at, entity.fields.scope, entity.carrier) = (root.at, root.fields.scope, None);
    }

    pub(crate) fn set_override(&mut self, observer: u64, id: u64, rule: Option<Override>) {
        let life = self.entities[&id].life;
        let overrides = &mut self.observer(observer).overrides;
        overrides.remove(&life);
        overrides.extend(rule.map(|rule| (life, rule)));
    }

    pub(crate) fn remove_observer(&mut self, id: u64) {
        self.observers.remove(&id);
        self.observers.values_mut().for_each(|observer| _ = observer.sources.remove(&id));
    }

    pub(crate) fn resync(&mut self, id: u64) {
        self.observer(id).held.clear();
        self.observer(id).link.forget_lists();
    }

    /// The entity, then its carriers out to the root.
    pub(crate) fn chain(&self, id: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(id), |id| self.entities[id].carrier)
    }

    pub(crate) fn root(&self, id: u64) -> u64 {
        self.chain(id).last().unwrap()
    }

    /// The observer, its sources, theirs, and so on.
    pub(crate) fn upstream(&self, id: u64) -> BTreeSet<u64> {
        self.upstream_through(id, |_| true)
    }

    fn upstream_through(&self, id: u64, passes: impl Fn(u64) -> bool) -> BTreeSet<u64> {
        let (mut found, mut next) = (BTreeSet::new(), vec![id]);
        while let Some(id) = next.pop() {
            if found.insert(id) && passes(id) {
                next.extend(&self.observers[&id].sources);
            }
        }
        found
    }
}
