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
use crate::world::pairs::{ENTERED, Holdings, LEFT, PairState};
use crate::world::scene::Viewer;
use crate::world::updates::Planner;
use crate::{Result, memory};

/// How many observers ahead of its review each one's candidates are gathered.
const AHEAD: usize = 2;

/// One run over the observers of a level.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pass {
    pub(super) parts: usize,
    /// Only counts what would enter.
    pub(super) is_trial: bool,
    /// A budget for every observer.
    pub(super) budget: Option<usize>,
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
    /// Those of this pass that have news for their receivers.
    pub(super) sources: Vec<u32>,
    pub(super) totals: Totals,
    pub(super) planner: Planner,
    pub(super) decisions: Decisions,
    candidates: [Candidates; AHEAD + 1],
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
        // A review is a chain of cache misses, so each step starts loading what a later one reads.
        let (scene, mut locked) = (&tick.scene, [const { None }; AHEAD + 1]);
        for index in 0..observers.len() + AHEAD {
            if let Some(&later) = observers.get(index + AHEAD) {
                prefetch(&scene.store.observers[later]);
                prefetch(&scene.foci.active[later as usize]);
                scene.pairs.prefetch(later);
                work.prefetch(later);
                tick.updates.iter().for_each(|updates| updates.prefetch(later));
            }
            if let Some(&number) = observers.get(index) {
                let (viewer, holdings) = (scene.viewer(number), scene.pairs.write(number));
                let candidates = &mut self.candidates[index % (AHEAD + 1)];
                candidates::gather(&viewer, &holdings, work.hits(number), tick, candidates)?;
                evaluate::prefetch_candidates(scene, &holdings, &candidates.slots);
                locked[index % (AHEAD + 1)] = Some((viewer, holdings));
            }
            let (next, now) = ((index + AHEAD) % (AHEAD + 1), (index + 1) % (AHEAD + 1));
            if let Some((viewer, holdings)) = &locked[next] {
                evaluate::prefetch_lingerers(scene, holdings);
                if let Some(updates) = &tick.updates {
                    updates.prefetch_pairs(viewer, &holdings.table, &self.candidates[next].touched);
                }
            }
            if let Some((viewer, holdings)) = &mut locked[now] {
                self.review(tick, viewer, holdings, now, part)?;
            }
            locked[now] = None;
        }
        candidates::even_out(&mut self.candidates)
    }

    /// `turn` says which candidates are the observer's.
    #[inline(always)]
    fn review(
        &mut self,
        tick: &Tick,
        viewer: &Viewer<'_>,
        holdings: &mut Holdings,
        turn: usize,
        part: u32,
    ) -> Result<()> {
        let (candidates, decisions, pass) =
            (&self.candidates[turn].slots, &mut self.decisions, tick.pass);
        let own = Some(viewer.observer.budget as usize).filter(|&budget| budget != 0);
        let budget = own.unwrap_or(usize::MAX).min(pass.budget.unwrap_or(usize::MAX));
        decisions.clear();
        evaluate::evaluate(viewer, holdings, candidates, &tick.prepared.changed.roots, decisions)?;
        self.admission.admit(
            Turn { viewer, holdings, decisions, is_trial: pass.is_trial },
            candidates,
            budget,
        )?;
        self.walker.evaluate(viewer, &holdings.table, decisions)?;
        commit::sort(decisions, &mut self.sorter)?;
        self.totals.enters += decisions.enters.len();
        if !pass.is_trial {
            return self.commit(tick, viewer, holdings, turn, part);
        }
        let admitted =
            decisions.enters.roots.iter().filter(|root| holdings.backlog.contains(root.slot()));
        self.totals.backlogs += usize::from(admitted.count() < holdings.backlog.len());
        Ok(())
    }

    #[inline(always)]
    fn commit(
        &mut self,
        tick: &Tick,
        viewer: &Viewer<'_>,
        holdings: &mut Holdings,
        turn: usize,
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
            let Candidates { slots, touched, .. } = &mut self.candidates[turn];
            if !updates.touched.roots.is_empty() {
                let others = slots
                    .iter()
                    .copied()
                    .chain(holdings.lingerers.iter().map(|lingerer| lingerer.slot));
                let returned = self.decisions.entries.iter().map(|entry| entry & SLOT_BITS);
                let roots =
                    others.chain(returned).map(|slot| viewer.scene.store.entities.root(slot));
                memory::extend(
                    touched,
                    roots.filter(|&root| updates.touched.roots.contains(root)),
                )?;
                // Repeats do no harm, but for the cost of a large unit's members.
                if !slots.is_empty() && updates.touched.member_count() != 0 {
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
        if viewer.scene.store.shares.is_source(viewer.number) {
            self.write_news(tick, holdings, turn)?;
            memory::extend(
                &mut self.sources,
                (!holdings.news.is_empty()).then_some(viewer.number),
            )?;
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
    fn write_news(&self, tick: &Tick, holdings: &mut Holdings, turn: usize) -> Result<()> {
        let (Decisions { leaves, enters, .. }, Candidates { slots, touched, .. }) =
            (&self.decisions, &self.candidates[turn]);
        let listed = leaves
            .iter()
            .map(|leave| leave.slot() | LEFT)
            .chain(enters.iter().map(|enter| enter.slot() | ENTERED));
        let changed =
            slots.iter().copied().filter(|&slot| tick.prepared.changed.roots.contains(slot));
        holdings.news.clear();
        memory::extend(&mut holdings.news, listed.chain(changed).chain(touched.iter().copied()))?;
        holdings.news.sort_unstable();
        holdings.news.dedup();

        Ok(())
    }
}
