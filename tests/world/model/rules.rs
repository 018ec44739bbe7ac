//! Whether one observer should hold an entity, and why.

use std::collections::BTreeSet;

use nearcast::world::{Axes, Override, Reach, Reason};

use super::{ActiveView, Anchor, EDGE, Entity, Model, Observer, Point, View};

/// An observer, with what all its decisions need.
pub(super) struct Viewer<'a> {
    pub(super) model: &'a Model,
    pub(super) observer: &'a Observer,
    pub(super) claims: BTreeSet<u64>,
    /// The roots that are past its cap.
    pub(super) capped: BTreeSet<u64>,
    views: Vec<ActiveView>,
    /// What distances are measured from: its own views or, with none, its sources'.
    measured_from: Vec<ActiveView>,
}

impl Model {
    pub(super) fn squared_distance(&self, a: Point, b: Point) -> u64 {
        let [x, y, z] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
        let [x, y, z] = [(x * x) as u64, (y * y) as u64, (z * z) as u64];
        match self.options.axes {
            Axes::Xz => x + z,
            Axes::Xy => x + y,
            _ => x + y + z,
        }
    }

    pub(super) fn active_views(&self, observer: u64) -> Vec<ActiveView> {
        let Observer { views, fields, .. } = &self.observers[&observer];
        let locate = |&view: &View| match view.anchor {
            Anchor::At(at) => Some((at, view.scope.unwrap_or(fields.scope), view)),
            Anchor::Follows(id) => {
                self.entities.get(&id)?;
                let root = &self.entities[&self.root(id)];
                let is_active = view.scope.is_some() || root.fields.scope == fields.scope;
                is_active.then_some((root.at, root.fields.scope, view))
            }
        };
        views.iter().filter_map(locate).collect()
    }

    pub(super) fn viewer(&self, id: u64) -> Viewer<'_> {
        let upstream = self.upstream_through(id, |id| self.active_views(id).is_empty());
        let mut viewer = Viewer {
            model: self,
            observer: &self.observers[&id],
            claims: BTreeSet::new(),
            capped: BTreeSet::new(),
            views: self.active_views(id),
            measured_from: upstream.into_iter().flat_map(|id| self.active_views(id)).collect(),
        };
        viewer.claims = viewer.find_claims(id);
        viewer
    }
}

impl Viewer<'_> {
    fn rule(&self, entity: &Entity) -> Option<Override> {
        self.observer.overrides.get(&entity.life).copied()
    }

    /// With the layers of a view, where 0 stands for the observer's.
    fn passes_layers(&self, entity: &Entity, layers: u32) -> bool {
        let (fields, own) = (&entity.fields, self.observer.fields.layers);
        let sees = if layers == 0 { own } else { layers };
        fields.layers & sees != 0 && fields.required_layers & sees == fields.required_layers
            || self.rule(entity) == Some(Override::Allow)
    }

    fn passes_group(&self, entity: &Entity) -> bool {
        entity.fields.group == 0
            || self.observer.groups.contains(&entity.fields.group)
            || self.rule(entity) == Some(Override::Allow)
    }

    fn find_claims(&self, observer: u64) -> BTreeSet<u64> {
        let model = self.model;
        let followed = self.observer.views.iter().filter_map(|view| match view.anchor {
            Anchor::Follows(id) if model.entities.contains_key(&id) => Some(id),
            _ => None,
        });
        let ridden: &BTreeSet<u64> = &followed.flat_map(|id| model.chain(id)).collect();
        let is_direct = |(_, entity): &(&u64, &Entity)| {
            entity.fields.owner.0 == observer || self.rule(entity) == Some(Override::Always)
        };
        let upward = |(&id, _)| {
            model.chain(id).take_while(move |&link| {
                let entity = &model.entities[&link];
                let is_visible = self.passes_layers(entity, 0) && self.passes_group(entity);
                self.rule(entity) != Some(Override::Never)
                    && (link == id || ridden.contains(&link) || is_visible)
            })
        };
        model.entities.iter().filter(is_direct).flat_map(upward).collect()
    }

    /// The squared distance from an entity's root.
    pub(super) fn nearest(&self, id: u64) -> Option<u64> {
        let root = &self.model.entities[&self.model.root(id)];
        let in_scope = self.measured_from.iter().filter(|view| view.1 == root.fields.scope);
        in_scope.map(|view| self.model.squared_distance(view.0, root.at)).min()
    }

    /// The period of an entity's tier, or 1 if it is claimed.
    pub(super) fn period(&self, id: u64) -> u64 {
        let (tiers, nearest) = (&self.model.tiers, self.nearest(id).unwrap_or(u64::MAX));
        let tier = tiers.iter().find(|tier| nearest <= tier.0.pow(2) as u64).or(tiers.last());
        tier.filter(|_| !self.claims.contains(&id)).map_or(1, |tier| tier.1)
    }

    pub(super) fn reason(&self, id: u64) -> Reason {
        let entity = &self.model.entities[&id];
        match entity.carrier {
            _ if self.rule(entity) == Some(Override::Never) => Reason::Never,
            None => self.reason_of_root(id, entity),
            Some(carrier) if !self.reason(carrier).is_in() => Reason::Carrier,
            _ if self.claims.contains(&id) => Reason::Claimed,
            _ if !self.passes_group(entity) => Reason::Group,
            _ if !self.passes_layers(entity, 0) => Reason::Layers,
            _ => Reason::Riding,
        }
    }

    fn reason_of_root(&self, id: u64, root: &Entity) -> Reason {
        let (Self { model, observer, .. }, fields) = (self, &root.fields);
        let in_scope = |view: &&ActiveView| view.1 == fields.scope;
        let looking = || self.views.iter().filter(in_scope);
        let seeing = || looking().filter(|view| self.passes_layers(root, view.2.layers));
        let is_within = |&(at, _, view): &ActiveView, margin: f64, times: u64| {
            let radii = [fields.radius as i64, view.radius, model.options.radius as i64];
            let radius = radii.into_iter().find(|&radius| radius != 0).unwrap();
            let limit = if view.limit == 0 { EDGE } else { view.limit };
            let reach = (radius * view.scale / 256).min(limit) + margin as i64;
            model.squared_distance(at, root.at) <= (times * reach as u64).pow(2)
        };
        let margin = model.options.margin;
        let is_in_linger_range = || match self.views.is_empty() {
            true => observer.last_views.iter().filter(in_scope).any(|it| is_within(it, margin, 2)),
            false => seeing().any(|view| is_within(view, margin, 2)),
        };
        let holds = |source: &u64| model.observers[source].held.contains_key(&root.life);
        let (is_shared, passes) = (observer.sources.iter().any(holds), self.passes_layers(root, 0));
        let is_reachable = fields.scope == observer.fields.scope
            || looking().next().is_some()
            || fields.reach == Reach::World
            || is_shared;
        match observer.held.get(&root.life).filter(|_| passes) {
            _ if self.capped.contains(&id) => Reason::Capped,
            _ if !is_reachable => Reason::Scope,
            _ if self.claims.contains(&id) => Reason::Claimed,
            _ if !self.passes_group(root) => Reason::Group,
            _ if !passes && seeing().next().is_none() => Reason::Layers,
            _ if passes && fields.reach != Reach::Near => Reason::Reach,
            _ if passes && is_shared => Reason::Shared,
            _ if seeing().any(|view| is_within(view, 0.0, 1)) => Reason::Near,
            Some(_) if seeing().any(|view| is_within(view, margin, 1)) => Reason::Margin,
            Some(hold) if hold.lingered < model.options.linger && is_in_linger_range() => {
                Reason::Linger
            }
            _ => Reason::Far,
        }
    }
}
