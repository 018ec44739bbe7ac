//! Calls that change observers, and the tiers.

use nearcast::world::{self, Focus, ObserverId, Tier};
use nearcast::{EntityId, ErrorKind};

use super::{Play, real};
use crate::model::{Anchor, Observer, View};

fn focus(view: &View) -> Focus {
    let anchored = match view.anchor {
        Anchor::At(at) => Focus::at(real(at)),
        Anchor::Follows(entity) => Focus::following(EntityId(entity)),
    };
    anchored.with_radius(view.radius as f64)
}

fn converted(view: &View) -> world::View {
    let anchored = match (view.scope, view.anchor) {
        (None, _) => world::View::new(focus(view)),
        (Some(scope), Anchor::At(at)) => world::View::fixed_in(scope, real(at)),
        (Some(_), Anchor::Follows(entity)) => world::View::following_anywhere(EntityId(entity)),
    };
    let ranged = anchored.with_radius(view.radius as f64).with_limit(view.limit as f64);
    ranged.with_layers(view.layers).with_scale(view.scale as f64 / 256.0)
}

impl Play {
    pub(super) fn add_observer(&mut self, id: u64) {
        let mut observer = Observer::default();
        observer.fields = self.observer_fields();
        self.all(|world| world.add_observer(ObserverId(id), &observer.fields));
        self.model.observers.insert(id, observer);
        // Every other one shares, and every other one of those only watches.
        for _ in (0..self.game.sources).filter(|_| id.is_multiple_of(2)) {
            let source = self.random.u64(1..id);
            self.share(id, source);
        }
        if self.game.sources == 0 || !id.is_multiple_of(4) {
            self.set_views(id);
        }
        self.set_groups(id);
        self.set_cap(id);
        self.set_link(id);
    }

    pub(super) fn edit_observer(&mut self, number: u64, entity: u64) {
        let (id, new) = (ObserverId(number), self.observer_fields());
        match self.random.u32(0..22) {
            0 => {
                self.all(|world| world.remove_observer(id));
                self.model.remove_observer(number);
            }
            1 => {
                self.all(|world| world.resync(id));
                self.model.resync(number);
            }
            2 | 3 => self.set_views(number),
            4 | 5 => self.adjust_views(number),
            6 => {
                self.all(|world| world.set_observer_scope(id, new.scope));
                self.model.observer(number).fields.scope = new.scope;
            }
            7 | 8 => {
                self.all(|world| world.set_observer_layers(id, new.layers));
                self.model.observer(number).fields.layers = new.layers;
            }
            9 => {
                self.all(|world| world.set_observer_budget(id, new.budget));
                self.model.observer(number).fields.budget = new.budget;
            }
            10 => self.set_tiers(),
            11 => self.set_groups(number),
            12 | 13 => self.set_cap(number),
            14 | 15 => {
                let source = self.observer_id();
                self.share(number, source);
            }
            16 | 17 => self.unshare(number),
            _ => {
                let rule = self.rule();
                self.all(|world| world.set_override(id, EntityId(entity), rule));
                self.model.set_override(number, entity, rule);
            }
        }
    }

    pub(super) fn set_views(&mut self, id: u64) {
        let count = self.rarely(&[self.game.views, 0, 1, 2, 5]);
        if count <= world::MAX_FOCI && self.random.u32(0..3) == 0 {
            let views = Vec::from_iter((0..count).map(|_| self.focus()));
            let foci = Vec::from_iter(views.iter().map(focus));
            self.all(|world| world.set_foci(ObserverId(id), &foci));
            self.model.observer(id).views = views;
        } else {
            let views = Vec::from_iter((0..count).map(|_| self.view()));
            self.send_views(id, views);
        }
    }

    /// Nearly the same views again, as when a camera pans or zooms, or a unit dies.
    fn adjust_views(&mut self, id: u64) {
        let mut views = self.model.observers[&id].views.clone();
        for view in &mut views {
            let other = self.view();
            match (self.random.u32(0..4), &mut view.anchor) {
                (0, _) => (view.scale, view.limit) = (other.scale, other.limit),
                (1 | 2, Anchor::At(at)) => *at = self.near(*at, self.game.radius / 8 + 1),
                _ => {}
            }
        }
        if views.len() > 2 && self.random.bool() {
            views.swap_remove(0);
        }
        self.send_views(id, views);
    }

    fn send_views(&mut self, id: u64, views: Vec<View>) {
        self.all(|world| world.set_views(ObserverId(id), views.iter().map(converted)));
        self.model.observer(id).views = views;
    }

    fn set_groups(&mut self, id: u64) {
        let groups = self.pick::<&[u64]>(&[&[], &[1], &[u64::MAX, 1, 1], &[9, u64::MAX]]);
        self.all(|world| world.set_observer_groups(ObserverId(id), groups));
        self.model.observer(id).groups = groups.iter().copied().collect();
    }

    fn set_cap(&mut self, id: u64) {
        let usual = self.game.cap;
        let count = self.rarely(&[usual, 0, 1, 3, usual / 2, usual * 2]);
        let layers = self.rarely(&[u32::MAX, 0, 1, 2]);
        self.all(|world| world.set_observer_cap(ObserverId(id), count, layers));
        let observer = self.model.observer(id);
        (observer.cap, observer.cap_layers) = (count, layers);
    }

    fn share(&mut self, id: u64, source: u64) {
        let refusal = match self.model.observers.contains_key(&source) {
            true => self.model.upstream(source).contains(&id).then_some(ErrorKind::Cycle),
            false => Some(ErrorKind::UnknownId),
        };
        if self.expect(refusal, |world| world.share(ObserverId(id), ObserverId(source))) {
            self.model.observer(id).sources.insert(source);
        }
    }

    fn unshare(&mut self, id: u64) {
        let source = self.random.choice(&self.model.observers[&id].sources).copied().unwrap_or(id);
        self.all(|world| world.unshare(ObserverId(id), ObserverId(source)));
        self.model.observer(id).sources.remove(&source);
    }

    pub(super) fn set_overrides(&mut self) {
        let (ids, count) = (self.entity_ids(3), self.random.u32(0..5));
        let rows =
            Vec::from_iter((0..count).map(|_| (self.observer_id(), self.pick(&ids), self.rule())));
        let bad = rows.iter().position(|(observer, id, _)| {
            !(self.model.observers.contains_key(observer) && self.model.entities.contains_key(id))
        });
        let given = || rows.iter().map(|&(who, id, rule)| (ObserverId(who), EntityId(id), rule));
        let refusal = bad.map(|row| (ErrorKind::UnknownId, row));
        if self.expect_row(refusal, |world| world.set_overrides(given())) {
            rows.iter().for_each(|&(who, id, rule)| self.model.set_override(who, id, rule));
        }
    }

    pub(super) fn set_tiers(&mut self) {
        let count = self.pick(&[0, 1, 2, 3, 3, 8]);
        let tier = |tier: i64| {
            let (radius, period) = (self.game.radius * tier / count + tier, self.random.u64(0..5));
            (radius, self.rarely(&[period, period, 11, 65_535]))
        };
        self.model.tiers = (0..count).map(tier).collect();
        let tier = |&(radius, period): &(i64, u64)| Tier::new(radius as f64, period as u32);
        let tiers: Vec<_> = self.model.tiers.iter().map(tier).collect();
        self.all(|world| world.set_tiers(&tiers));
    }
}
