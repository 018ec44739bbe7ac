//! A tick's lists, and questions about the world.

use nearcast::world::Search;

use super::*;
use crate::arguments::{point, unsigned};

#[godot_api(secondary)]
impl NearcastWorld {
    /// The number of the last tick, counted from 1. Send it with updates, for [method acknowledge].
    #[func]
    fn get_tick(&self) -> i64 {
        self.world.changes().tick() as i64
    }

    /// What the last tick told the observer to forget. Apply it before the enters.
    #[func]
    pub(super) fn get_leaves(&self, observer: i64) -> PackedInt64Array {
        packed(self.world.changes().of(as_observer(observer)).leaves.iter().copied())
    }

    /// Why each of [method get_leaves] left: "removed", "far", "scope", "layers", "group", "never",
    /// "capped" or "carrier".
    #[func]
    fn get_leave_reasons(&self, observer: i64) -> PackedStringArray {
        let reasons = self.world.changes().of(as_observer(observer)).leave_reasons.iter();
        reasons.map(|reason| GString::from(&format!("{reason:?}").to_lowercase())).collect()
    }

    /// What the last tick told the observer to spawn.
    #[func]
    pub(super) fn get_enters(&self, observer: i64) -> PackedInt64Array {
        packed(self.world.changes().of(as_observer(observer)).enters.iter().copied())
    }

    /// What the observer holds as of the last tick.
    #[func]
    fn get_held(&mut self, observer: i64) -> PackedInt64Array {
        self.list("get_held", |world, found| Ok(world.held(as_observer(observer), found)?))
    }

    /// The observers that hold the entity as of the last tick. Send its one-off events to these.
    #[func]
    fn get_holders(&mut self, entity: i64) -> PackedInt64Array {
        self.list("get_holders", |world, found| Ok(world.holders(as_entity(entity), found)?))
    }

    /// A sentence that says why the observer would or would not hold the entity.
    #[func]
    fn explain(&mut self, observer: i64, entity: i64) -> GString {
        self.text("explain", |w| w.explain(as_observer(observer), as_entity(entity)))
    }

    /// The entities within `radius` of a position. With `layers`, only those that have one of them.
    /// With `most`, only the nearest so many, nearest first.
    #[func]
    fn find_entities(
        &mut self,
        position: Variant,
        radius: f64,
        #[opt(default = 0)] scope: i64,
        #[opt(default = 0)] layers: i64,
        #[opt(default = 0)] most: i64,
    ) -> PackedInt64Array {
        self.list("find_entities", |world, found| {
            let search = Search::around(point(&position)?, radius).in_scope(scope as u64);
            let search = search.with_layers(unsigned("layers", layers)?);
            Ok(world.find_entities(&search.nearest(unsigned("most", most)?), found)?)
        })
    }

    /// The observers that look from within `radius` of a position, as a sound or a chat line needs.
    #[func]
    fn find_observers(
        &mut self,
        position: Variant,
        radius: f64,
        #[opt(default = 0)] scope: i64,
    ) -> PackedInt64Array {
        self.list("find_observers", |world, found| {
            let search = Search::around(point(&position)?, radius).in_scope(scope as u64);
            Ok(world.find_observers(&search, found)?)
        })
    }
}
