//! Ids, places and fields.

use nearcast::world::{EntityOptions, ObserverId, ObserverOptions, Override, Reach};

use super::Play;
use crate::model::{Anchor, EDGE, Point, View};

impl Play {
    /// Ids are consecutive, scattered, or in runs that lie far apart, since ties go by id.
    pub(super) fn nth_entity(&self, number: u64) -> u64 {
        match self.seed % 3 {
            0 => number,
            1 => number.wrapping_mul(0xD1B5_4A32_D192_ED03),
            _ => number + ((number % 3) << 62),
        }
    }

    pub(super) fn entity_id(&mut self) -> u64 {
        let number = self.random.u64(1..=self.game.entity_ids);
        self.nth_entity(number)
    }

    /// Mostly consecutive entities. Some may not exist, and some come twice.
    pub(super) fn entity_ids(&mut self, count: u64) -> Vec<u64> {
        let first = self.random.u64(1..=self.game.entity_ids + 1 - count);
        let id =
            |n| if self.random.u32(0..10) == 0 { self.entity_id() } else { self.nth_entity(n) };
        (first..first + count).map(id).collect()
    }

    pub(super) fn observer_id(&mut self) -> u64 {
        self.random.u64(1..=self.game.observer_ids)
    }

    pub(super) fn observer_ids(&self) -> Vec<u64> {
        self.model.observers.keys().copied().collect()
    }

    pub(super) fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.random.usize(..values.len())]
    }

    /// Usually the first value, and rarely any.
    pub(super) fn rarely<T: Copy>(&mut self, values: &[T]) -> T {
        if self.random.u32(0..self.game.rarity) == 0 { self.pick(values) } else { values[0] }
    }

    fn scope<T: Copy>(&mut self, scopes: &[T]) -> T {
        if self.game.has_one_scope { scopes[0] } else { self.rarely(scopes) }
    }

    pub(super) fn near(&mut self, centre: Point, spread: i64) -> Point {
        centre.map(|steps| (steps + self.random.i64(-spread..=spread)).clamp(-EDGE, EDGE))
    }

    pub(super) fn place(&mut self) -> Point {
        self.near([self.game.centre; 3], self.game.extent)
    }

    fn own_radius(&mut self, usual: i64) -> i64 {
        let radius = self.game.radius;
        self.rarely(&[usual, 1, radius / 3 + 1, radius * 3 / 2, radius * 20, EDGE]).min(EDGE)
    }

    pub(super) fn rule(&mut self) -> Option<Override> {
        self.pick(&[None, Some(Override::Always), Some(Override::Allow), Some(Override::Never)])
    }

    pub(super) fn entity_fields(&mut self) -> EntityOptions {
        let (mut fields, owner) = (EntityOptions::default(), self.observer_id());
        fields.scope = self.scope(&[0, 1, u64::MAX]);
        fields.radius = self.own_radius(self.game.entity_radius) as f64;
        fields.reach = self.rarely(&[Reach::Near, Reach::Near, Reach::Scope, Reach::World]);
        fields.owner = ObserverId(self.rarely(&[0, owner]));
        fields.layers = self.rarely(&[1, 0, 2, 3, 4]);
        fields.required_layers = self.rarely(&[0, 0, 2, 4]);
        fields.group = self.rarely(&[0, 0, 1, u64::MAX]);
        fields
    }

    pub(super) fn observer_fields(&mut self) -> ObserverOptions {
        let mut fields = ObserverOptions::default();
        fields.scope = self.scope(&[0, 1]);
        fields.layers = self.rarely(&[3, 1, 2, 7]);
        fields.budget = self.rarely(&[self.game.budget, 0, 1, 3, 20]);
        fields
    }

    pub(super) fn focus(&mut self) -> View {
        let anchors = [Anchor::At(self.place()), Anchor::Follows(self.entity_id())];
        View::focus(self.pick(&anchors), self.own_radius(self.view_radius))
    }

    pub(super) fn view(&mut self) -> View {
        View {
            scope: self.scope(&[None, Some(0), Some(1), Some(u64::MAX)]),
            layers: self.rarely(&[0, 1, 4, 6]),
            scale: self.rarely(&[256, 1, 100, 257, 700, 65_536]),
            limit: self.own_radius(0),
            ..self.focus()
        }
    }
}
