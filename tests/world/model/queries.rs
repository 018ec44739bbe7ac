//! Questions that change nothing.

use std::collections::BTreeSet;

use nearcast::world::Reason;

use super::{Model, Point};

impl Model {
    /// The reason, and the squared distance.
    pub(crate) fn explain(&self, observer: u64, id: u64) -> (Reason, Option<u64>) {
        let viewer = self.viewer(observer);
        (viewer.reason(id), viewer.nearest(id))
    }

    pub(crate) fn held(&self, observer: u64) -> BTreeSet<u64> {
        self.observers[&observer].held.values().map(|hold| hold.id).collect()
    }

    /// Whether this life of the id is held, and not an earlier one.
    pub(crate) fn is_held(&self, observer: u64, id: u64) -> bool {
        self.observers[&observer].held.contains_key(&self.entities[&id].life)
    }

    pub(crate) fn holders(&self, id: u64) -> BTreeSet<u64> {
        let holds = |observer: &u64| self.observers[observer].held.values().any(|it| it.id == id);
        self.observers.keys().copied().filter(holds).collect()
    }

    pub(crate) fn due(&self, observer: u64) -> BTreeSet<u64> {
        let viewer = self.viewer(observer);
        let is_due = |&id: &u64| {
            let period = viewer.period(id);
            period != 0 && (self.ticks + (mix(self.root(id)) >> 32)).is_multiple_of(period)
        };
        let held = self.entities.keys().copied().filter(|&id| self.is_held(observer, id));
        held.filter(is_due).collect()
    }

    /// Nearest first, or by id if `most` is 0.
    pub(crate) fn find_entities(
        &self,
        (scope, at, radius): (u64, Point, i64),
        (layers, group): (u32, u64),
        most: u32,
    ) -> Vec<u64> {
        let mut found = Vec::new();
        for (&id, entity) in &self.entities {
            let root = &self.entities[&self.root(id)];
            let squared = self.squared_distance(root.at, at);
            if root.fields.scope == scope
                && squared <= radius.pow(2) as u64
                && (layers == 0 || entity.fields.layers & layers != 0)
                && (group == 0 || entity.fields.group == 0 || entity.fields.group == group)
            {
                found.push((squared, id));
            }
        }
        if most != 0 {
            found.sort();
            found.truncate(most as usize);
        }
        found.into_iter().map(|(_, id)| id).collect()
    }

    pub(crate) fn find_observers(&self, (scope, at, radius): (u64, Point, i64)) -> Vec<u64> {
        let is_near = |&id: &u64| {
            let mut views = self.active_views(id).into_iter().filter(|view| view.1 == scope);
            views.any(|view| self.squared_distance(view.0, at) <= radius.pow(2) as u64)
        };
        self.observers.keys().copied().filter(is_near).collect()
    }
}

fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}
