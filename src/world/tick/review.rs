//! Takes observers through the stages, one at a time. A review writes only what belongs to its own
//! observer, so a list of them can be cut anywhere, and give the same result on any thread.

use super::admit::{Admission, Turn};
use super::candidates::{self, Candidates};
use super::decisions::{Decisions, Listed};
use super::passengers::Walker;
use super::work_list::WorkList;
use super::{Tick, commit, evaluate};
use crate::simd::prefetch;
use crate::sort::Sorter;
use crate::storage::{Rehash, SLOT_BITS};
use crate::world::changes::{ChangeSpan, Lists, UpdateSpan};
use crate::world::pairs::{Holdings, PairState};
use crate::world::scene::Viewer;
use crate::world::updates::Planner;
use crate::{Result, memory};

/// One run over the observers of a level.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pass {
    pub(super) parts: usize,
    /// Only counts what would enter.
    pub(super) is_trial: bool,
    /// A budget for every observer.
    pub(super) share: Option<usize>,
}

/// What some reviews came to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) enters: usize,
    pub(super) leaves: usize,
    pub(super) observers: usize,
    pub(super) lingerers: usize,
    /// Observers left with roots that wait for the budget, and for that or the cap.
    pub(super) backlogs: usize,
    pub(super) waiting: usize,
}

/// One part's memory, and its results.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) lists: Lists,
    pub(super) change_spans: Vec<ChangeSpan>,
    pub(super) update_spans: Vec<UpdateSpan>,
    /// The observers that have work on the next tick.
    pub(super) awake: Vec<u32>,
    pub(super) totals: Totals,
    pub(super) planner: Planner,
    pub(super) decisions: Decisions,
    candidates: Candidates,
    admission: Admission,
    walker: Walker,
    sorter: Sorter<Listed>,
    scratch: Rehash<PairState>,
}

impl Part {
    pub(super) fn review_all(
        &mut self,
        tick: &Tick,
        work: &WorkList,
        part: u32,
        observers: &[u32],
    ) -> Result<()> {
        let scene = &tick.scene;
        for (index, &number) in observers.iter().enumerate() {
            if let Some(&later) = observers.get(index + 2) {
                prefetch(&scene.store.observers[later]);
                prefetch(&scene.foci.active[later as usize]);
                scene.pairs.prefetch(later);
                tick.updates.iter().for_each(|updates| updates.prefetch(later));
            }
            let (viewer, holdings) = (&scene.viewer(number), &mut *scene.pairs.write(number));
            candidates::gather(viewer, holdings, work.hits(number), tick, &mut self.candidates)?;
            self.decide(viewer, holdings, tick.pass)?;
            self.totals.enters += self.decisions.enters.len();
            if tick.pass.is_trial {
                let is_admitted =
                    |slot| self.decisions.enters.roots.iter().any(|root| root.slot() == slot);
                let is_left = holdings.backlog.len() > self.decisions.enters.len()
                    || !holdings.backlog.slots().all(is_admitted);
                self.totals.backlogs += usize::from(tick.pass.share.is_some() && is_left);
            } else {
                self.commit(tick, viewer, holdings, part)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn decide(&mut self, viewer: &Viewer<'_>, holdings: &mut Holdings, pass: Pass) -> Result<()> {
        let (candidates, decisions) = (&self.candidates.slots, &mut self.decisions);
        let own = Some(viewer.observer.budget as usize).filter(|&budget| budget != 0);
        let budget = own.unwrap_or(usize::MAX).min(pass.share.unwrap_or(usize::MAX));
        decisions.clear();
        evaluate::evaluate(viewer, holdings, candidates, decisions)?;
        self.admission.admit(
            Turn { viewer, holdings, decisions, is_trial: pass.is_trial },
            candidates,
            budget,
        )?;
        self.walker.evaluate(viewer, &holdings.table, decisions)?;
        commit::sort(decisions, &mut self.sorter)
    }

    #[inline(always)]
    fn commit(
        &mut self,
        tick: &Tick,
        viewer: &Viewer<'_>,
        holdings: &mut Holdings,
        part: u32,
    ) -> Result<()> {
        let (observer, now) = (viewer.observer.id, viewer.scene.ticks);
        let (leaves, enters) =
            (self.decisions.leaves.len() as u32, self.decisions.enters.len() as u32);
        if leaves + enters != 0 {
            let (first_id, first_reason) = (self.lists.ids.len(), self.lists.reasons.len());
            memory::push(
                &mut self.change_spans,
                ChangeSpan { observer, first_id, first_reason, part, leaves, enters },
            )?;
            commit::write_lists(&self.decisions, &mut self.lists)?;
        }
        commit::write_kept(viewer, &self.decisions, holdings)?;

        let mut has_updates = false;
        if let Some(updates) = &tick.updates {
            // A touch was pushed only where a bit was set, or the pair had an exception.
            let Candidates { slots, touched, .. } = &mut self.candidates;
            if !updates.touched.roots.is_empty() {
                let others = slots
                    .iter()
                    .copied()
                    .chain(holdings.lingerers.iter().map(|lingerer| lingerer.slot));
                let returned = self.decisions.entries.iter().map(|entry| entry & SLOT_BITS);
                let roots = others
                    .chain(returned)
                    .map(|slot| viewer.scene.store.entities.roots()[slot as usize]);
                memory::extend(
                    touched,
                    roots.filter(|&root| updates.touched.roots.contains(root)),
                )?;
                if updates.touched.member_count() != 0 {
                    touched.sort_unstable();
                    touched.dedup();
                }
            }
            let first = self.lists.updates.len();
            has_updates = self.planner.plan(
                updates,
                viewer,
                &mut holdings.table,
                touched,
                &mut self.lists.updates,
            )?;
            let count = (self.lists.updates.len() - first) as u32;
            memory::extend(
                &mut self.update_spans,
                (count != 0).then_some(UpdateSpan { observer, first, part, count }),
            )?;
        }
        commit::write_enters(&self.decisions, now as u32, holdings, &mut self.scratch)?;
        if viewer.scene.store.shares.receivers(viewer.number).next().is_some() {
            self.write_news(tick, holdings)?;
        }

        let totals = &mut self.totals;
        totals.observers += 1;
        totals.leaves += leaves as usize;
        totals.lingerers += holdings.lingerers.len();
        totals.waiting += usize::from(holdings.has_waiting());
        let has_work = has_updates || holdings.has_waiting() || !holdings.lingerers.is_empty();
        memory::extend(&mut self.awake, has_work.then_some(viewer.number))
    }

    /// Tells the observer's receivers what they have no other way to learn.
    fn write_news(&self, tick: &Tick, holdings: &mut Holdings) -> Result<()> {
        let (Decisions { leaves, enters, .. }, Candidates { slots, touched, .. }) =
            (&self.decisions, &self.candidates);
        let listed = leaves.iter().chain(&enters.roots).map(|listed| listed.slot());
        let changed =
            slots.iter().copied().filter(|&slot| tick.prepared.changed.roots.contains(slot));
        holdings.news.clear();
        memory::extend(&mut holdings.news, listed.chain(changed).chain(touched.iter().copied()))?;
        holdings.news.sort_unstable();
        holdings.news.dedup();
        if !holdings.news.is_empty() {
            holdings.news_tick = tick.scene.ticks;
        }
        Ok(())
    }
}
