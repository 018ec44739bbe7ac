//! The second step of a tick: collects one observer's doubtful pairs, for [`Judge`] to decide.
//!
//! A pair is doubtful if the scan finds it, if it was nominated, or if it lingers.

use std::sync::atomic::Ordering::Relaxed;

use super::Round;
use super::docket::{Case, Docket};
use super::judge::{Arrival, Judge, Pair};
use super::scan::Scanner;
use super::verdicts::{Lingerer, Verdicts};
use crate::simd::prefetch;
use crate::storage::NONE;
use crate::world::entities::Role;
use crate::world::grid::{Marks, seats};
use crate::world::observers::Stale;
use crate::world::rules::{History, Unit, View, Zone};
use crate::world::scene::Scene;
use crate::{Result, memory};

/// A part adds to the tick's count of enters in steps this large, to keep off the shared counter.
const ENTERS_PER_REPORT: usize = 4096;

/// One share of a tick's observers, with all the memory that it needs. Aligned so that two threads
/// never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Part {
    /// Nothing until it has run.
    pub(super) outcome: Option<Result<()>>,
    pub(super) verdicts: Verdicts,
    scanner: Scanner,
    docket: Docket,
    /// The roots to decide, each once.
    pairs: Vec<Pair>,
    unit: Unit,
    arrivals: Vec<Arrival>,
}

impl Part {
    /// Stops early if the tick proves to be over its limit, since it is then run again.
    pub(super) fn review_all(&mut self, round: &Round, agenda: &[u64]) -> Result<()> {
        self.verdicts.clear();
        let mut unreported = 0;
        for (index, &entry) in agenda.iter().enumerate() {
            round.prefetch_observers(&agenda[index + 1..]);
            unreported += self.review(round, entry as u32)?;
            if unreported >= ENTERS_PER_REPORT {
                round.enters.fetch_add(std::mem::take(&mut unreported), Relaxed);
                if round.is_over_limit() {
                    break;
                }
            }
        }
        round.enters.fetch_add(unreported, Relaxed);
        Ok(())
    }

    /// Returns how many entities enter.
    fn review(&mut self, round: &Round, number: u32) -> Result<usize> {
        let scene = &round.scene;
        let observer = &scene.observers[number];
        let view = View { scene, observer, eyes: scene.observers.eyes(observer) };
        self.docket.clear();
        self.pairs.clear();
        for nomination in scene.observers.nominations(observer) {
            self.docket.note(nomination.slot)?.history.held |= nomination.was_held;
        }
        if observer.stale != Stale::Nothing {
            self.verdicts.blocks_scanned += self.scanner.scan(&view)?;
            self.list_hits(&view)?;
        }
        self.age_lingerers(&view, round.lingerers(observer))?;
        if self.scanner.was_coarse {
            self.drop_false_hits(&view);
        }
        if !self.docket.cases().is_empty() {
            self.merge_docket(&view)?;
        }

        let own_budget = Some(observer.budget).filter(|&budget| budget != 0);
        let budget = own_budget.into_iter().chain(round.share).min();
        let Self { verdicts, docket, unit, arrivals, pairs, .. } = self;
        verdicts.pairs_decided += pairs.len();
        let has_backlog =
            Judge { view, number, verdicts, docket, unit, arrivals }.decide_all(pairs, budget)?;
        verdicts.sum_up(number, has_backlog)
    }

    /// A root that crossed a radius is a pair at once. One that gave up its seat goes on the docket.
    fn list_hits(&mut self, view: &View<'_>) -> Result<()> {
        let (grid, entities) = (&view.scene.grid, &view.scene.entities);
        for hit in &self.scanner.hits {
            let all_marks = grid.marks()[hit.marks_at as usize];
            for seat in seats(hit.column.block, hit.lanes) {
                let (slot, marks) = (grid.tenant(seat), all_marks.only(seat.bit()));
                prefetch(&entities[slot]);
                if hit.column.occupied & seat.bit() == 0 {
                    self.docket.note(slot)?.history.held |= marks.held != 0;
                    self.verdicts.edit_marks(hit.marks_at, seat.bit(), Marks::default())?;
                } else {
                    let zone = if marks.tracked == 0 { Zone::Inside } else { Zone::Outside };
                    let history = History { held: marks.held != 0, lingered: 0 };
                    memory::push(
                        &mut self.pairs,
                        Pair { slot, marks_at: hit.marks_at, marks, zone, history },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn drop_false_hits(&mut self, view: &View<'_>) {
        self.pairs.retain(|pair| {
            let root = &view.scene.entities[pair.slot];
            view.zone(root, view.scene.grid.position(root.seat)) == pair.zone
        });
    }

    /// Those that merely stay away for another tick skip the docket, unless it may list them anyway.
    fn age_lingerers(&mut self, view: &View<'_>, lingerers: &[Lingerer]) -> Result<()> {
        let (positions, margin) = (view.scene.grid.positions(), view.scene.settings.margin);
        let is_calm = !view.observer.has_nominations() && view.observer.stale != Stale::Everything;
        memory::reserve(&mut self.verdicts.lingerers, lingerers.len())?;
        for lingerer in lingerers {
            let is_away = |at| Zone::of(at, lingerer.radius, view.eyes, margin) == Zone::Outside;
            if !is_calm || !positions.if_occupied(lingerer.seat).is_some_and(is_away) {
                prefetch(&view.scene.entities[lingerer.slot]);
                self.docket.note(lingerer.slot)?.history =
                    History { held: true, lingered: lingerer.ticks };
            } else if view.may_linger(lingerer.ticks) {
                self.verdicts.lingerers.push(Lingerer { ticks: lingerer.ticks + 1, ..*lingerer });
            } else {
                prefetch(&view.scene.entities[lingerer.slot]);
                let history = History { held: true, lingered: lingerer.ticks };
                let (slot, marks) = (lingerer.slot, Marks::default());
                memory::push(
                    &mut self.pairs,
                    Pair { slot, marks_at: NONE, marks, zone: Zone::Outside, history },
                )?;
            }
        }
        Ok(())
    }

    /// Turns the docket's roots into pairs, in place of any that list them already.
    fn merge_docket(&mut self, view: &View<'_>) -> Result<()> {
        let (grid, entities) = (&view.scene.grid, &view.scene.entities);
        for index in 0..self.docket.cases().len() {
            let Case { slot, history, .. } = self.docket.cases()[index];
            let entity = &entities[slot];
            match entity.role {
                Role::Root => {}
                // A passenger is decided with its unit.
                Role::Passenger => _ = self.docket.note(view.scene.forest.root(slot))?,
                Role::Removed if history.held || view.tie(slot, entity).kept => {
                    self.verdicts.leaves.push(entity.depth, entity.id)?;
                }
                Role::Removed => {}
            }
        }
        self.pairs.retain(|pair| {
            self.docket.get_mut(pair.slot).map(|case| case.marks_at = pair.marks_at).is_none()
        });

        for &Case { slot, marks_at, mut history } in self.docket.cases() {
            let root = &entities[slot];
            if root.role != Role::Root {
                continue;
            }
            let marks_at = match marks_at {
                NONE => {
                    grid.find_marks(view.observer.watches, root.seat).map_or(NONE, |at| at as u32)
                }
                known => known,
            };
            let marks = grid
                .marks()
                .get(marks_at as usize)
                .map_or(Marks::default(), |marks| marks.only(root.seat.bit()));
            history.held |= marks.held != 0;
            let zone = view.zone(root, grid.position(root.seat));
            memory::push(&mut self.pairs, Pair { slot, marks_at, marks, zone, history })?;
        }
        Ok(())
    }
}

impl Round {
    /// Starts loading the next observer's lists, and the record of the one after it.
    #[inline]
    fn prefetch_observers(&self, agenda: &[u64]) {
        let Scene { observers, grid, .. } = &self.scene;
        if let [next, after, ..] = *agenda {
            prefetch(&observers[after as u32].id);
            prefetch(&observers[after as u32].lingerers);
            let next = &observers[next as u32];
            observers.eyes(next).first().map(prefetch);
            grid.watches(next.watches).iter().step_by(8).take(3).for_each(prefetch);
            self.lingerers(next).iter().step_by(4).take(6).for_each(prefetch);
        }
    }
}
