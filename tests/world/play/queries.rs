//! Asks every world some questions, and compares its answers with the model's.

use std::collections::BTreeSet;

use nearcast::world::{ObserverId, Search, World};
use nearcast::{EntityId, Result};

use super::{Play, real};
use crate::model::EDGE;

fn list_of<Id: Into<u64>>(query: impl FnOnce(&mut Vec<Id>) -> Result<()>) -> Vec<u64> {
    let mut ids = Vec::new();
    query(&mut ids).unwrap();
    ids.into_iter().map(Into::into).collect()
}

/// For an answer in no promised order. Repeats are kept, so that they show.
fn sorted<Id: Into<u64>>(query: impl FnOnce(&mut Vec<Id>) -> Result<()>) -> Vec<u64> {
    let mut ids = list_of(query);
    ids.sort_unstable();
    ids
}

impl Play {
    pub(super) fn check_queries(&mut self, has_just_ticked: bool) {
        // Many questions of one kind make a world build an index for them.
        let count = if self.random.u32(0..24) == 0 { 40 } else { 1 };
        for _ in 0..count {
            self.check_holders();
            self.check_search();
        }
        let (observer, entity) = (self.observer_id(), self.entity_id());
        if !self.model.observers.contains_key(&observer) {
            return;
        }
        let held = self.model.held(observer);
        self.check_observer(observer, &held);
        for entity in [entity].iter().chain(self.random.choice(&held)) {
            if self.model.entities.contains_key(entity) {
                self.check_pair(observer, *entity, has_just_ticked);
            }
        }
    }

    #[track_caller]
    fn agree<T: PartialEq + std::fmt::Debug>(&self, expected: T, query: impl Fn(&World) -> T) {
        for (index, subject) in self.subjects.iter().enumerate() {
            assert_eq!(query(&subject.world), expected, "tuning {index}");
        }
    }

    fn check_holders(&mut self) {
        let id = self.entity_id();
        let holders = Vec::from_iter(self.model.holders(id));
        self.agree(holders, |world| sorted(|ids| world.holders(EntityId(id), ids)));
    }

    fn check_search(&mut self) {
        let (scope, at, usual) = (self.pick(&[0, 0, 0, 1]), self.place(), self.game.radius);
        let radius = self.pick(&[usual, usual / 4, usual * 3, 0, EDGE]).min(EDGE);
        let (layers, most) = (self.pick(&[0, 0, 1, 6]), self.pick(&[0, 0, 1, 8, u32::MAX]));
        let search = Search::around(real(at), radius as f64).in_scope(scope);
        let group = self.pick(&[0, 0, 1, 2]);
        let search = &search.with_layers(layers).nearest(most).in_group(group);
        self.agree(self.model.find_entities((scope, at, radius), (layers, group), most), |world| {
            let query = |ids: &mut _| world.find_entities(search, ids);
            if most == 0 { sorted(query) } else { list_of(query) }
        });
        self.agree(self.model.find_observers((scope, at, radius)), |world| {
            sorted(|ids| world.find_observers(search, ids))
        });
    }

    fn check_observer(&mut self, number: u64, held: &BTreeSet<u64>) {
        let (id, model, it) = (ObserverId(number), &self.model, &self.model.observers[&number]);
        self.agree(held.iter().copied().collect(), |world| sorted(|ids| world.held(id, ids)));
        self.agree(Vec::from_iter(model.due(number)), |world| sorted(|ids| world.due(id, ids)));
        let counts = [it.views.len(), it.groups.len(), it.sources.len(), held.len()];
        self.agree((it.fields, it.cap, it.cap_layers, counts), |world| {
            let it = world.observer(id).unwrap();
            (
                it.options,
                it.cap,
                it.cap_layers,
                [it.view_count, it.group_count, it.source_count, it.held_count],
            )
        });
        let stats = model.link_stats(number);
        self.agree(model.update_options.map(|_| stats), |world| world.link_stats(id).ok());
        self.reach_if(stats.lists_lost != 0, "a lost list");
        self.reach_if(stats.lists_timed_out != 0, "a timeout");
    }

    fn check_pair(&mut self, observer: u64, entity: u64, has_just_ticked: bool) {
        let (model, who, id) = (&self.model, ObserverId(observer), EntityId(entity));
        let (reason, nearest) = model.explain(observer, entity);
        let is_held = model.is_held(observer, entity);
        self.agree((reason, nearest, model.root(entity), is_held), |world| {
            let found = world.explain(who, id).unwrap();
            (found.reason, found.squared_steps, found.root.0, found.is_held)
        });
        let record = &model.entities[&entity];
        self.agree((record.fields.group, record.weight), |world| {
            world.entity(id).map(|found| (found.options.group, found.weight)).unwrap()
        });
        if model.update_options.is_some() {
            let wait = has_just_ticked.then(|| model.wait(observer, entity));
            self.agree((model.pending(observer, entity), wait), |world| {
                let found = world.explain_update(who, id).unwrap();
                (
                    (found.pending_fields, found.last_sent),
                    wait.and(Some((found.wait, found.period))),
                )
            });
            self.reached.extend(wait.map(|(wait, _)| format!("a wait: {wait:?}")));
        }
        self.reached.insert(format!("{reason:?}"));
        self.reach_if(has_just_ticked && reason.is_in() && !is_held, "a backlog");
    }
}
