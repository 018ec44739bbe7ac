//! Ticks every world, and compares its lists with the model's.

use std::thread;

use nearcast::world::{Changes, World};

use super::{Play, Subject};
use crate::allocations;
use crate::model::{News, UpdateLists};

/// Without the observers of a spike.
fn news(changes: &Changes) -> Vec<News> {
    let news = changes.iter().filter(|change| change.observer.0 < 1 << 63).map(|change| {
        assert_eq!(change.leaves.len(), change.leave_reasons.len());
        let leaves = change.leaves.iter().zip(change.leave_reasons);
        News {
            observer: change.observer.0,
            leaves: leaves.map(|(id, &reason)| (id.0, reason)).collect(),
            enters: change.enters.iter().map(|id| id.0).collect(),
        }
    });
    news.collect()
}

fn update_lists(changes: &Changes) -> UpdateLists {
    let lists = UpdateLists::from_iter(changes.updates().map(|list| {
        assert_eq!(list.updates, changes.updates_of(list.observer));
        (list.observer.0, list.updates.iter().map(|it| (it.entity.0, it.fields)).collect())
    }));
    assert!(changes.updates().map(|list| list.observer.0).eq(lists.keys().copied()));
    assert_eq!(lists.values().map(|list| list.len()).sum::<usize>(), changes.update_count());
    assert_eq!(changes.updates().flat_map(|list| list.updates).count(), changes.update_count());
    lists
}

/// Some parts run out of order, some on another thread if there is one, and some not at all.
fn split_tick(world: &mut World, parts: usize, has_thread: bool) {
    let tick = world.begin_tick(parts).unwrap();
    let some = || (1..parts).rev().step_by(2).for_each(|part| tick.run_part(part).unwrap());
    thread::scope(|scope| {
        if has_thread {
            _ = scope.spawn(some)
        } else {
            some()
        }
        tick.run_part(0).unwrap();
    });
    tick.end().unwrap();
}

impl Play {
    pub(super) fn tick(&mut self, validates: bool) {
        let (now, count) = (self.model.ticks as usize, self.subjects.len());
        let (cells, mut most_freed) = (self.subjects[0].world.stats().cells, 0);
        for (index, Subject { world, parts, .. }) in self.subjects.iter_mut().enumerate() {
            // The validator costs far more than a tick, so the worlds take turns.
            #[cfg(debug_assertions)]
            world.validate_each_tick(validates && index == now % count);
            let _ = (validates, index, count);
            let bytes = allocations::bytes_held();
            match *parts {
                None => _ = world.tick().unwrap(),
                Some(parts) => split_tick(world, parts, now % 8 == 0),
            }
            most_freed = most_freed.max(bytes - allocations::bytes_held());
        }

        let first = self.subjects[0].world.changes();
        let was_limited = first.was_limited();
        self.model.tick(&news(first), was_limited);
        for (index, Subject { world, is_twin, .. }) in self.subjects.iter().enumerate() {
            let (changes, model) = (world.changes(), &self.model);
            assert_eq!((changes.tick(), changes.was_limited()), (model.ticks, was_limited));
            assert_eq!(news(changes), model.news, "tuning {index}");
            assert_eq!(update_lists(changes), model.updates, "tuning {index}");
            assert!(!is_twin || changes.updates().eq(first.updates()), "order of tuning {index}");
        }

        let reasons = self.model.news.iter().flat_map(|news| &news.leaves).take(20);
        self.reached.extend(reasons.map(|(_, reason)| format!("a leave: {reason:?}")));
        self.reach_if(!self.model.updates.is_empty(), "updates");
        self.reach_if(was_limited, "a limited tick");
        self.reach_if(most_freed > 100 * self.game.spike.max(1000) as isize, "memory given back");
        let cells_now = self.subjects[0].world.stats().cells;
        self.reach_if(now > 5 && cells_now > 2 * cells, "a grid built");
        self.reach_if(cells_now < cells * 2 / 3, "a grid dropped");
    }
}
