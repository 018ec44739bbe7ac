//! Ids, places and fields: mostly those of a plausible game, and often just on a boundary.

use nearcast::ffi::world::entities::*;
use nearcast::ffi::world::entity_options::nearcast_entity_options;

use super::Trial;
use super::model::{Anchor, EDGE, Point, View};
use crate::host::*;

/// The kind of game. Lengths are in steps.
#[derive(Clone, Copy)]
pub(super) struct Game {
    pub(super) ids: Pool,
    pub(super) radius: i64,
    pub(super) margin: i64,
    /// Most places are at most this far from the centre, along each axis.
    pub(super) extent: i64,
    pub(super) centre: i64,
    /// One field in this many has an unusual value.
    pub(super) rarity: usize,
}

fn near(host: &mut Host, centre: Point, spread: i64) -> Point {
    centre.map(|steps| (steps + host.within(spread)).clamp(-EDGE, EDGE))
}

impl Trial {
    /// Usually one that exists. Otherwise it may be gone, yet to come, or 0.
    pub(super) fn entity(&self, host: &mut Host) -> u64 {
        let existing = host.among(self.model.entities.keys()).filter(|_| !host.one_in(12));
        existing.copied().unwrap_or_else(|| self.game.ids.nth(host.below(self.entity_ids + 2)))
    }

    pub(super) fn observer(&self, host: &mut Host) -> u64 {
        let existing = host.among(self.model.observers.keys()).filter(|_| !host.one_in(12));
        existing.copied().unwrap_or_else(|| self.game.ids.nth(host.below(self.observer_ids + 2)))
    }

    /// Where an entity's root is, or else the centre.
    pub(super) fn place_of(&self, entity: u64) -> Point {
        match self.model.entities.contains_key(&entity) {
            true => self.model.entities[&self.model.root(entity)].at,
            false => [self.game.centre; 3],
        }
    }

    pub(super) fn anywhere(&self, host: &mut Host) -> Point {
        let extent = host.rarely(self.game.rarity * 4, self.game.extent, &[2 * EDGE]);
        near(host, [self.game.centre; 3], extent)
    }

    /// A step or a stride from `from`, or a teleport.
    pub(super) fn onward(&self, host: &mut Host, from: Point, stride: i64) -> Point {
        if !host.one_in(self.game.rarity) {
            return near(host, from, stride);
        }
        match host.below(6) {
            0 => from,
            1 => self.anywhere(host),
            2 => {
                // Beside the border of a cell, whatever its size.
                let shift = host.below(31);
                near(host, from.map(|steps| steps >> shift << shift), 1)
            }
            3 => {
                // A jump that 16 bits would miss.
                let (axis, mut to) = (host.below(3), from);
                to[axis] += host.pick(&[1 << 15, 1 << 16, -1 << 15, -1 << 16]);
                near(host, to, 1)
            }
            _ => self.on_a_radius(host),
        }
    }

    /// Within a step of some focus's enter radius, leave radius or bound on linger.
    fn on_a_radius(&self, host: &mut Host) -> Point {
        let observer = host.among(self.model.observers.values());
        let Some(&View { anchor, radius, scale, .. }) =
            observer.and_then(|found| host.among(found.views.iter()))
        else {
            return self.anywhere(host);
        };
        let mut at = match anchor {
            Anchor::At(at) => at,
            Anchor::Follows(entity) => self.place_of(entity),
        };
        let radius = (if radius == 0 { self.game.radius } else { radius } * scale / 256).min(EDGE);
        let leave_radius = radius + self.game.margin;
        let distance = host.pick(&[radius, leave_radius, (2 * leave_radius).min(2 * EDGE)]);
        let (axis, across) = (host.below(3), host.within(distance) * host.pick(&[0, 1]));
        let along = (distance.pow(2) - across.pow(2)).isqrt() + host.within(1);
        at[axis] += along * host.pick(&[1, -1]);
        at[(axis + 1 + host.below(2)) % 3] += across;
        near(host, at, 0)
    }

    /// A point in the caller's units, now and then between steps or no number at all.
    pub(super) fn position(&self, host: &mut Host, point: Point) -> [f64; 3] {
        let mut position = self.scale.position(point);
        if host.one_in(24) {
            let (axis, step) = (host.below(3), self.scale.units(1));
            let (value, edge) = (position[axis], self.scale.units(EDGE + 1));
            let odd = [value + step / 2.0, value.next_down(), edge, -edge, edge.next_down()];
            position[axis] = if host.one_in(2) { host.extreme_f64() } else { host.pick(&odd) };
        }
        position
    }

    pub(super) fn length(&self, host: &mut Host, steps: i64) -> f64 {
        let length = self.scale.units(steps.min(EDGE));
        if !host.one_in(40) {
            return length;
        }
        let odd = [self.scale.units(1) / 2.0, length.next_down(), self.scale.units(EDGE + 1)];
        if host.one_in(2) { host.extreme_f64() } else { host.pick(&odd) }
    }

    pub(super) fn own_radius(&self, host: &mut Host) -> f64 {
        let radius = self.game.radius;
        let unusual = [1, radius / 3 + 1, radius + 1, radius * 3 / 2, radius * 20, 32_767, EDGE];
        let steps = host.rarely(self.game.rarity, 0, &unusual);
        self.length(host, steps)
    }

    pub(super) fn scope(&self, host: &mut Host, rarity: usize) -> u64 {
        host.rarely(rarity, 0, &[1, 1, u64::MAX])
    }

    pub(super) fn entity_options(&self, host: &mut Host, rarity: usize) -> nearcast_entity_options {
        nearcast_entity_options {
            size: 0,
            reach: host.rarely(2 * rarity, NEARCAST_REACH_NEAR, &[1, 2, 1, 2, 1, 2, 3, u32::MAX]),
            scope: self.scope(host, rarity),
            owner: if host.one_in(rarity) { self.observer(host) } else { 0 },
            radius: self.own_radius(host),
            layers: host.rarely(rarity, 1, &[0, 2, 3, 1 << 31]),
            required_layers: host.rarely(rarity, 0, &[2, 4, 6, 1 << 31]),
            group: host.rarely(rarity, 0, &[1, 2, u64::MAX]),
        }
    }
}
