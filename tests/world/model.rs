//! The rules, by brute force: every pair is decided from scratch on every tick.
//!
//! Coordinates are whole steps, so it goes with a world of precision 0.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use nearcast::world::{
    Axes, EntityOptions, ObserverOptions, Override, Reach, Reason, WorldOptions,
};

pub(crate) type Point = [i64; 3];

/// An observer, its leaves and its enters.
pub(crate) type News = (u64, Vec<u64>, Vec<u64>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    At(Point),
    Follows(u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    /// Tells the lives of one id apart.
    life: u64,
    pub(crate) at: Point,
    pub(crate) fields: EntityOptions,
    pub(crate) carrier: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Hold {
    id: u64,
    depth: usize,
    lingered: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Observer {
    pub(crate) fields: ObserverOptions,
    pub(crate) foci: Vec<(Anchor, i64)>,
    overrides: BTreeMap<u64, Override>,
    /// By life.
    held: BTreeMap<u64, Hold>,
    /// The scope and the active foci of the last tick that had any.
    last_foci: (u64, Vec<(Point, i64)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    options: WorldOptions,
    pub(crate) entities: BTreeMap<u64, Entity>,
    pub(crate) observers: BTreeMap<u64, Observer>,
    pub(crate) tiers: Vec<(i64, u64)>,
    lives: u64,
    ticks: u64,
}

impl Model {
    pub(crate) fn new(options: WorldOptions) -> Self {
        let (entities, observers) = Default::default();
        Self { options, entities, observers, tiers: Vec::new(), lives: 0, ticks: 0 }
    }

    pub(crate) fn add(&mut self, id: u64, at: Point, fields: EntityOptions) {
        self.lives += 1;
        self.entities.insert(id, Entity { life: self.lives, at, fields, carrier: None });
    }

    pub(crate) fn remove(&mut self, id: u64) {
        let riders = self.entities.iter().filter(|(_, entity)| entity.carrier == Some(id));
        for rider in riders.map(|(&rider, _)| rider).collect::<Vec<_>>() {
            self.get_off(rider);
        }
        self.entities.remove(&id);
    }

    pub(crate) fn entity(&mut self, id: u64) -> &mut Entity {
        self.entities.get_mut(&id).unwrap()
    }

    pub(crate) fn observer(&mut self, id: u64) -> &mut Observer {
        self.observers.get_mut(&id).unwrap()
    }

    pub(crate) fn get_off(&mut self, id: u64) {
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

    pub(crate) fn resync(&mut self, observer: u64) {
        self.observer(observer).held.clear();
    }

    /// The entity, then its carriers out to the root.
    pub(crate) fn chain(&self, id: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(id), |id| self.entities[id].carrier)
    }

    pub(crate) fn root(&self, id: u64) -> u64 {
        self.chain(id).last().unwrap()
    }

    fn rule(&self, observer: u64, id: u64) -> Option<Override> {
        self.observers[&observer].overrides.get(&self.entities[&id].life).copied()
    }

    fn passes_layers(&self, observer: u64, id: u64) -> bool {
        let (fields, sees) = (&self.entities[&id].fields, self.observers[&observer].fields.layers);
        fields.layers & sees != 0 && fields.required_layers & sees == fields.required_layers
            || self.rule(observer, id) == Some(Override::Allow)
    }

    fn claims(&self, observer: u64) -> BTreeSet<u64> {
        let is_direct = |id: &&u64| {
            self.entities[id].fields.owner.0 == observer
                || self.rule(observer, **id) == Some(Override::Always)
        };
        let followed = self.observers[&observer].foci.iter().filter_map(|focus| match focus.0 {
            Anchor::Follows(id) if self.entities.contains_key(&id) => Some(id),
            _ => None,
        });
        let ridden: &BTreeSet<u64> = &followed.flat_map(|id| self.chain(id)).collect();
        let upward = |&id| {
            self.chain(id).take_while(move |&link| {
                self.rule(observer, link) != Some(Override::Never)
                    && (link == id || ridden.contains(&link) || self.passes_layers(observer, link))
            })
        };
        self.entities.keys().filter(is_direct).flat_map(upward).collect()
    }

    /// The place and the radius of each.
    fn active_foci(&self, observer: u64) -> impl Iterator<Item = (Point, i64)> {
        let observer = &self.observers[&observer];
        observer.foci.iter().filter_map(|&(anchor, radius)| match anchor {
            Anchor::At(at) => Some((at, radius)),
            Anchor::Follows(id) => {
                self.entities.get(&id)?;
                let followed = &self.entities[&self.root(id)];
                (followed.fields.scope == observer.fields.scope).then_some((followed.at, radius))
            }
        })
    }

    /// The squared distance from a root to a focus, and the enter radius between them.
    fn measure(&self, root: &Entity, (at, focus_radius): (Point, i64)) -> (i128, i128) {
        let axes: &[usize] = match self.options.axes {
            Axes::Xz => &[0, 2],
            Axes::Xy => &[0, 1],
            _ => &[0, 1, 2],
        };
        let radii = [root.fields.radius as i64, focus_radius, self.options.radius as i64];
        let radius = radii.into_iter().find(|&radius| radius != 0).unwrap();
        let squared = axes.iter().map(|&axis| i128::from(at[axis] - root.at[axis]).pow(2)).sum();
        (squared, radius.into())
    }

    fn distances(&self, observer: u64, root: &Entity) -> impl Iterator<Item = (i128, i128)> {
        self.active_foci(observer).map(|focus| self.measure(root, focus))
    }

    fn is_in_linger_range(&self, observer: u64, root: &Entity) -> bool {
        let (last_scope, last_foci) = &self.observers[&observer].last_foci;
        let mut foci = Vec::from_iter(self.active_foci(observer));
        if foci.is_empty() && *last_scope == root.fields.scope {
            foci.clone_from(last_foci);
        }
        foci.into_iter()
            .map(|focus| self.measure(root, focus))
            .any(|(squared, radius)| squared <= (2 * (radius + self.options.margin as i128)).pow(2))
    }

    pub(crate) fn nearest(&self, observer: u64, id: u64) -> Option<u64> {
        let root = &self.entities[&self.root(id)];
        let nearest = self.distances(observer, root).map(|(squared, _)| squared as u64).min();
        nearest.filter(|_| root.fields.scope == self.observers[&observer].fields.scope)
    }

    pub(crate) fn explain(&self, observer: u64, id: u64) -> Reason {
        self.reason(observer, id, &self.claims(observer))
    }

    fn reason(&self, observer_id: u64, id: u64, claims: &BTreeSet<u64>) -> Reason {
        let (observer, entity) = (&self.observers[&observer_id], &self.entities[&id]);
        let (fields, rule) = (&entity.fields, self.rule(observer_id, id));
        let is_within = |margin: f64| {
            self.distances(observer_id, entity)
                .any(|(squared, radius)| squared <= (radius + margin as i128).pow(2))
        };
        let is_elsewhere = fields.scope != observer.fields.scope && fields.reach != Reach::World;
        match (entity.carrier, observer.held.get(&entity.life)) {
            _ if rule == Some(Override::Never) => Reason::Never,
            (Some(carrier), _) if !self.reason(observer_id, carrier, claims).is_in() => {
                Reason::Carrier
            }
            (None, _) if is_elsewhere => Reason::Scope,
            _ if claims.contains(&id) => Reason::Claimed,
            _ if !self.passes_layers(observer_id, id) => Reason::Layers,
            (Some(_), _) => Reason::Riding,
            _ if fields.reach != Reach::Near => Reason::Reach,
            _ if is_within(0.0) => Reason::Near,
            (_, Some(_)) if is_within(self.options.margin) => Reason::Margin,
            (_, Some(hold))
                if hold.lingered < self.options.linger
                    && self.is_in_linger_range(observer_id, entity) =>
            {
                Reason::Linger
            }
            _ => Reason::Far,
        }
    }

    /// What an observer would hold after a tick with this budget.
    fn holdings(&self, observer: u64, budget: u32) -> BTreeMap<u64, Hold> {
        let (claims, before) = (self.claims(observer), &self.observers[&observer].held);
        let mut units = BTreeMap::<u64, Vec<(u64, Hold)>>::new();
        for (&id, entity) in &self.entities {
            let reason = self.reason(observer, id, &claims);
            if reason.is_in() {
                let lingered =
                    if reason == Reason::Linger { before[&entity.life].lingered + 1 } else { 0 };
                let hold = Hold { id, depth: self.chain(id).count() - 1, lingered };
                units.entry(self.root(id)).or_default().push((entity.life, hold));
            }
        }
        let (mut arriving, mut admitted): (Vec<_>, Vec<_>) =
            units.into_iter().partition(|(root, members)| {
                !claims.contains(root) && !members.iter().any(|(life, _)| before.contains_key(life))
            });
        arriving.sort_by_cached_key(|&(root, _)| {
            (
                self.nearest(observer, root)
                    .filter(|_| self.entities[&root].fields.reach == Reach::Near),
                root,
            )
        });
        let mut spent = 0;
        admitted.extend(arriving.into_iter().take_while(|(_, members)| {
            spent += members.len();
            budget == 0 || spent - members.len() < budget as usize
        }));
        admitted.into_iter().flat_map(|(_, members)| members).collect()
    }

    pub(crate) fn tick(&mut self) -> Vec<News> {
        self.ticks += 1;
        let mut news = Vec::new();
        for id in self.observers.keys().copied().collect::<Vec<_>>() {
            let foci = Vec::from_iter(self.active_foci(id));
            if !foci.is_empty() {
                self.observer(id).last_foci = (self.observers[&id].fields.scope, foci);
            }
            let after = self.holdings(id, self.observers[&id].fields.budget);
            let before = std::mem::replace(&mut self.observer(id).held, after.clone());
            let only_in =
                |these: &BTreeMap<u64, Hold>, others: &BTreeMap<u64, Hold>| -> Vec<Hold> {
                    these
                        .iter()
                        .filter(|(life, _)| !others.contains_key(life))
                        .map(|(_, &hold)| hold)
                        .collect()
                };
            let (mut leaves, mut enters) = (only_in(&before, &after), only_in(&after, &before));
            leaves.sort_by_key(|hold| (Reverse(hold.depth), hold.id));
            enters.sort_by_key(|hold| (hold.depth, hold.id));
            if leaves.len() + enters.len() > 0 {
                let ids = |holds: Vec<Hold>| holds.iter().map(|hold| hold.id).collect();
                news.push((id, ids(leaves), ids(enters)));
            }
        }
        news
    }

    pub(crate) fn held(&self, observer: u64) -> BTreeSet<u64> {
        self.observers[&observer].held.values().map(|hold| hold.id).collect()
    }

    /// Whether this life of the id is held, and not an earlier one.
    pub(crate) fn is_held(&self, observer: u64, id: u64) -> bool {
        self.observers[&observer].held.contains_key(&self.entities[&id].life)
    }

    pub(crate) fn holders(&self, id: u64) -> BTreeSet<u64> {
        self.observers
            .keys()
            .copied()
            .filter(|&observer| self.held(observer).contains(&id))
            .collect()
    }

    pub(crate) fn due(&self, observer: u64) -> BTreeSet<u64> {
        let claims = self.claims(observer);
        let is_due = |id: &u64| {
            let nearest = self.nearest(observer, *id).unwrap_or(u64::MAX);
            let tier = self
                .tiers
                .iter()
                .find(|tier| nearest <= tier.0.pow(2) as u64)
                .or(self.tiers.last());
            let period = tier.filter(|_| !claims.contains(id)).map_or(1, |tier| tier.1);
            period != 0 && (self.ticks + (mix(self.root(*id)) >> 32)).is_multiple_of(period)
        };
        let held = self.entities.keys().copied().filter(|&id| self.is_held(observer, id));
        held.filter(is_due).collect()
    }
}

fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}
