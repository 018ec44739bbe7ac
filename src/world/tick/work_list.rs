//! Which observers a tick must review, and the hits of each.

use std::ops::Range;

use super::candidates::{self, Candidates};
use super::{Tick, lock};
use crate::bits::Marks;
use crate::world::spatial::Hit;
use crate::world::updates::{TOUCH, Updates};
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(super) struct WorkList {
    /// The observers to review next. None is a source of another.
    pub(super) level: Vec<u32>,
    /// Whether they may list more enters than the tick has left, and so must be counted first.
    pub(super) may_pass_limit: bool,
    /// Of all levels. Those with hits come in the order of the cells, which puts neighbours together.
    awake: Marks,
    /// By observer's number.
    spans: Vec<Range<usize>>,
    hits: Vec<Hit>,
    /// How many pairs the hits name.
    hit_pairs: usize,
    candidates: Candidates,
}

impl WorkList {
    #[inline(always)]
    pub(super) fn hits(&self, observer: u32) -> &[Hit] {
        &self.hits[self.spans[observer as usize].clone()]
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
                self.hit_pairs += hit.len();
            }
        });
        let mut total = 0;
        for &number in self.awake.list() {
            total += std::mem::replace(&mut self.spans[number as usize], total..total).end;
        }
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
            store.observers[number].exists() && store.shares.source_count(number) == 0
        };
        memory::extend(&mut self.level, self.awake.list().iter().copied().filter(is_first))?;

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

    /// Lists those of some receivers that have work.
    pub(super) fn list_level(
        &mut self,
        tick: &Tick,
        receivers: &[(u32, u32)],
        limit: usize,
    ) -> Result<()> {
        let scene = &tick.scene;
        let has_news = |source| scene.pairs.read(source).news_tick == scene.ticks;
        let has_work = |&number: &u32| {
            self.awake.contains(number) || scene.store.shares.sources(number).any(has_news)
        };
        self.level.clear();
        memory::extend(
            &mut self.level,
            receivers.iter().map(|receiver| receiver.1).filter(has_work),
        )?;
        self.may_pass_limit = self.level.len().saturating_mul(scene.store.entities.len()) > limit
            && self.most_enters(tick)? > limit;
        Ok(())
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
