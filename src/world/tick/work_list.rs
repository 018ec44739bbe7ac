//! Which observers a tick must review, and the hits of each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::candidates::{self, Candidates};
use super::{Tick, lock, shared};
use crate::bits::Marks;
use crate::simd::prefetch_item;
use crate::storage::Rehash;
use crate::world::scene::Scene;
use crate::world::spatial::Hit;
use crate::world::updates::{TOUCH, Updates};
use crate::{Result, memory};

type Later = BinaryHeap<Reverse<(u32, u32, u32)>>;

fn wake(later: &mut Later, scene: &Scene, receiver: u32, source: u32) -> Result<()> {
    later.try_reserve(1)?;
    later.push(Reverse((scene.levels.of(receiver), receiver, source)));
    Ok(())
}

#[derive(Debug, Default)]
pub(super) struct WorkList {
    /// The observers to review next. None is a source of another.
    pub(super) level: Vec<u32>,
    /// Whether they may list more enters than the tick has left, and so must be counted first.
    pub(super) may_pass_limit: bool,
    /// Of all levels.
    awake: Marks,
    /// By observer's number.
    spans: Vec<Range<usize>>,
    hits: Vec<Hit>,
    /// At least how many pairs the hits name.
    hit_pairs: usize,
    /// Work above level 0: a level, a receiver, and a source with news or 0.
    later: Later,
    candidates: Candidates,
    scratch: Rehash<u32>,
}

impl WorkList {
    #[inline(always)]
    pub(super) fn hits(&self, observer: u32) -> &[Hit] {
        &self.hits[self.spans[observer as usize].clone()]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, observer: u32) {
        prefetch_item(&self.hits, self.spans[observer as usize].start);
    }

    /// Sorts the hits by observer, and lists level 0.
    pub(super) fn build(&mut self, tick: &Tick) -> Result<()> {
        let store = &tick.scene.store;
        self.awake.list().iter().for_each(|&number| self.spans[number as usize] = 0..0);
        self.awake.clear();
        self.awake.grow_to(store.observers.number_count())?;
        memory::grow_to(&mut self.spans, store.observers.number_count(), 0..0)?;

        let for_all = |visit: &mut dyn FnMut(&[Hit])| {
            tick.scans[..tick.scan_count].iter().for_each(|scan| visit(&lock(scan).state.hits));
            visit(&tick.prepared.hits);
        };
        self.hit_pairs = 0;
        for_all(&mut |hits| {
            for hit in hits {
                self.awake.insert(hit.user & !TOUCH);
                self.spans[(hit.user & !TOUCH) as usize].end += 1;
                self.hit_pairs += hit.most();
            }
        });
        let mut total = 0;
        for &number in self.awake.list() {
            total += std::mem::replace(&mut self.spans[number as usize], total..total).end;
        }
        self.hits.truncate(total);
        memory::grow_to(&mut self.hits, total, Hit::default())?;
        for_all(&mut |hits| {
            for hit in hits {
                let span = &mut self.spans[(hit.user & !TOUCH) as usize];
                self.hits[span.end] = *hit;
                span.end += 1;
            }
        });

        let everyone = tick.updates.as_ref().is_some_and(Updates::scans_everyone);
        let everyone = 0..if everyone { store.observers.number_count() as u32 } else { 0 };
        for number in
            tick.awake.iter().chain(store.observers.changed().list()).copied().chain(everyone)
        {
            self.awake.insert(number);
        }
        self.level.clear();
        let is_first = |&number: &u32| {
            store.observers.exists(number) && store.shares.source_count(number) == 0
        };
        if 4 * self.awake.list().len() > store.observers.len() {
            let in_order = tick.scene.order.numbers().filter(|&number| self.awake.contains(number));
            memory::extend(&mut self.level, in_order.filter(is_first))?;
        } else {
            memory::extend(&mut self.level, self.awake.list().iter().copied().filter(is_first))?;
        }

        for &number in
            self.awake.list().iter().filter(|&&number| store.shares.source_count(number) != 0)
        {
            wake(&mut self.later, &tick.scene, number, 0)?;
        }

        // Nearly always, a rough bound is far below the limit.
        let unbounded = tick.waiting_observers + store.observers.changed().list().len();
        let pairs = self
            .hit_pairs
            .saturating_add(self.level.len().saturating_mul(tick.prepared.changed.member_count()));
        let rough = pairs
            .saturating_mul(tick.scene.largest_unit)
            .saturating_add(unbounded.saturating_mul(store.entities.len()));
        let limit = store.settings.max_enters as usize;
        self.may_pass_limit = rough > limit && self.most_enters(tick)? > limit;
        Ok(())
    }

    /// Lists the lowest level that has work left, or nobody.
    pub(super) fn list_next_level(&mut self, tick: &Tick, limit: usize) -> Result<()> {
        let scene = &tick.scene;
        self.level.clear();
        let level = self.later.peek().map(|next| next.0.0);
        while let Some(&Reverse((_, receiver, source))) =
            self.later.peek().filter(|next| Some(next.0.0) == level)
        {
            self.later.pop();
            let (viewer, mut holdings) = (scene.viewer(receiver), scene.pairs.write(receiver));
            if self.level.last() != Some(&receiver) {
                // Its hits move to the end, where its sources' news can follow them.
                memory::push(&mut self.level, receiver)?;
                self.awake.insert(receiver);
                let (own, start) = (self.spans[receiver as usize].clone(), self.hits.len());
                memory::reserve(&mut self.hits, own.len())?;
                self.hits.extend_from_within(own);
                self.spans[receiver as usize].start = start;
                shared::begin(&viewer, &mut holdings, &mut self.scratch)?;
            }
            if source != 0 {
                shared::read_news(
                    &viewer,
                    &mut holdings,
                    source,
                    &mut self.hits,
                    &mut self.scratch,
                )?;
            }
            self.spans[receiver as usize].end = self.hits.len();
        }
        self.may_pass_limit = self.level.len().saturating_mul(scene.store.entities.len()) > limit
            && self.most_enters(tick)? > limit;
        Ok(())
    }

    /// Gives a source's receivers work on their levels.
    pub(super) fn wake_receivers(&mut self, scene: &Scene, source: u32) -> Result<()> {
        scene
            .store
            .shares
            .receivers(source)
            .try_for_each(|receiver| wake(&mut self.later, scene, receiver, source))
    }

    fn most_enters(&mut self, tick: &Tick) -> Result<usize> {
        let (entities, mut most) = (&tick.scene.store.entities, 0_usize);
        let size = |slot| {
            if entities.carries(slot) { entities.forest().tree_size(slot) as usize } else { 1 }
        };
        for &number in &self.level {
            let (viewer, holdings) = (tick.scene.viewer(number), tick.scene.pairs.read(number));
            let hits = &self.hits[self.spans[number as usize].clone()];
            candidates::gather(&viewer, &holdings, hits, tick, &mut self.candidates)?;
            let waiting = (holdings.backlog.len() + holdings.capped.len())
                .saturating_mul(tick.scene.largest_unit);
            let named = self
                .candidates
                .slots
                .iter()
                .fold(waiting, |sum, &slot| sum.saturating_add(size(slot)));
            most = most.saturating_add(named.min(entities.len()));
        }
        Ok(most)
    }
}
