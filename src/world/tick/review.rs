//! The second step of a tick: collects each observer's doubtful pairs, for [`Judge`] to decide.
//!
//! A pair is doubtful if the scan finds it, if it was nominated, or if it lingers.
//!
//! Each stage of a review starts loading what the next one reads. Consecutive observers are in
//! different stages, so that there is other work to do meanwhile.

use std::sync::atomic::Ordering::Relaxed;

use super::Round;
use super::docket::Docket;
use super::findings::Findings;
use super::judge::{Arrival, Judge};
use super::linger::Lingerers;
use super::scan::{Crowding, Scanner};
use super::verdicts::Verdicts;
use crate::Result;
use crate::simd::{prefetch, prefetch_item, prefetch_lines};
use crate::world::grid::Outlook;
use crate::world::observers::Stale;
use crate::world::rules::Unit;
use crate::world::scene::Scene;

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
    findings: Findings,
    /// Of a calm observer.
    doubtful_lingerers: Lingerers,
    docket: Docket,
    unit: Unit,
    arrivals: Vec<Arrival>,
}

impl Part {
    /// Stops early if the tick proves to be over its limit, since it is then run again.
    pub(super) fn review_all(&mut self, round: &Round, agenda: &[u64]) -> Result<()> {
        self.verdicts.clear();
        let mut unreported = 0;
        for step in 0..agenda.len() + 2 {
            let behind = |lag| agenda.get(step.wrapping_sub(lag)).map(|&entry| entry as u32);
            round.prefetch_observers(agenda.get(step + 2..).unwrap_or_default());
            if let Some(number) = behind(2) {
                unreported += self.decide(round, number)?;
            }
            if let Some(number) = behind(1) {
                self.list_findings(round, number)?;
            }
            if let Some(number) = behind(0) {
                self.scan(round, number, agenda.get(step + 1).map(|&entry| entry as u32))?;
            }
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

    fn scan(&mut self, round: &Round, number: u32, next: Option<u32>) -> Result<()> {
        self.scanner.clear();
        let view = round.scene.view(number);
        if round.everyone_scans || view.observer.stale != Stale::Nothing {
            let crowding = match round.in_crowds.contains(number) {
                false => Crowding::None,
                true if view.observer.has_backlog || round.share.is_some() => Crowding::Unsettled,
                true => Crowding::Settled,
            };
            let next = next.filter(|_| round.everyone_scans);
            let next = next.map_or(Outlook::default(), |next| round.scene.observers[next].outlook);
            self.verdicts.blocks_scanned += self.scanner.scan(&view, crowding, &next)?;
        }
        Ok(())
    }

    #[inline]
    fn list_findings(&mut self, round: &Round, number: u32) -> Result<()> {
        let view = round.scene.view(number);
        self.findings.list(&view, &self.scanner)?;
        if round.may_exceed_limit {
            let sights = round.scene.grid.sights(&view.observer.outlook);
            for hit in self.scanner.hits() {
                self.verdicts.log(number, sights, hit.sight)?;
            }
        }
        self.doubtful_lingerers.clear();
        if view.observer.is_calm() && !view.observer.lingerers.range.is_empty() {
            let old = round.lingerers(view.observer);
            self.verdicts.lingerers.age(old, &view, &mut self.doubtful_lingerers)?;
            for lingerer in self.doubtful_lingerers.all() {
                prefetch_item(round.scene.entities.all(), lingerer.slot as usize);
            }
        }
        Ok(())
    }

    /// Returns how many entities enter.
    #[inline]
    fn decide(&mut self, round: &Round, number: u32) -> Result<usize> {
        let view = round.scene.view(number);
        let own_budget = Some(view.observer.budget).filter(|&budget| budget != 0);
        let budget = own_budget.into_iter().chain(round.share).min();
        let Self { verdicts, docket, unit, arrivals, findings, doubtful_lingerers, .. } = self;
        docket.clear();
        arrivals.clear();
        let sights = round.scene.grid.sights(&view.observer.outlook);
        let is_tentative = round.may_exceed_limit;
        let mut judge =
            Judge { view, number, sights, budget, is_tentative, verdicts, docket, unit, arrivals };
        let is_calm = view.observer.is_calm();
        judge.hear(
            findings,
            if is_calm { doubtful_lingerers.all() } else { round.lingerers(view.observer) },
        )?;
        let has_backlog = !judge.arrivals.is_empty() && judge.admit()?;
        verdicts.sum_up(number, has_backlog)
    }
}

impl Round {
    /// Starts loading the next observer's lists, and the record of the one after it.
    #[inline]
    fn prefetch_observers(&self, agenda: &[u64]) {
        let Scene { observers, grid, .. } = &self.scene;
        if let [next, after, ..] = *agenda {
            observers.prefetch(after as u32);
            let observer = &observers[next as u32];
            if self.in_crowds.contains(next as u32) {
                prefetch(&observers[after as u32].lookouts);
                grid.prefetch_watches::<2>(&observer.outlook);
            } else if self.everyone_scans || observer.stale != Stale::Nothing {
                prefetch_lines::<14, _>(grid.sights(&observer.outlook));
            }
            prefetch_lines::<6, _>(self.lingerers(observer));
        }
    }
}
