//! The second step of a tick: collects each observer's doubtful pairs, for [`Judge`] to decide.
//!
//! A pair is doubtful if the scan finds it, if it was nominated, or if it lingers.
//!
//! Each stage of a review starts loading what the next one reads. Consecutive observers are in
//! different stages, so that there is other work to do meanwhile.

use std::sync::atomic::Ordering::Relaxed;

use super::Round;
use super::docket::{Case, Docket};
use super::judge::{Arrival, Judge, Pair};
use super::scan::{Crowding, Scanner};
use super::verdicts::{Lingerer, Verdicts};
use crate::simd::{prefetch, prefetch_lines};
use crate::storage::{NONE, Slot};
use crate::world::entities::Role;
use crate::world::grid::{Outlook, Seat, Sight, seats};
use crate::world::observers::Stale;
use crate::world::rules::{Eye, History, Unit, View, Zone};
use crate::world::scene::Scene;
use crate::{Result, memory};

/// A part adds to the tick's count of enters in steps this large, to keep off the shared counter.
const ENTERS_PER_REPORT: usize = 4096;

/// One lane of a hit.
#[derive(Clone, Copy, Debug)]
struct Finding {
    sight: u32,
    seat: Seat,
    slot: Slot,
    was_tracked: bool,
    may_be_false: bool,
}

/// Guesses which sight a block has, from the latest hits. A root's new seat is usually one.
#[derive(Debug)]
struct HitSights([u32; 256]);

impl Default for HitSights {
    fn default() -> Self {
        Self([0; _])
    }
}

impl HitSights {
    #[inline(always)]
    fn note(&mut self, block: u32, sight: u32) {
        self.0[usize::from(block as u8)] = sight;
    }

    #[inline(always)]
    fn find(&self, sights: &[Sight], seat: Seat) -> Option<usize> {
        let guess = self.0[usize::from(seat.block() as u8)] as usize;
        (sights.get(guess)?.block == seat.block()).then_some(guess)
    }
}

const CROSSINGS: usize = 0;
const DEPARTURES: usize = 1;

/// One share of a tick's observers, with all the memory that it needs. Aligned so that two threads
/// never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Part {
    /// Nothing until it has run.
    pub(super) outcome: Option<Result<()>>,
    pub(super) verdicts: Verdicts,
    scanner: Scanner,
    /// Roots that crossed a radius, and roots that gave up their seats.
    findings: [Vec<Finding>; 2],
    hit_sights: HitSights,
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
            let next = next.filter(|_| round.everyone_scans && crowding == Crowding::None);
            let next = next.map_or(Outlook::default(), |next| round.scene.observers[next].outlook);
            self.verdicts.blocks_scanned += self.scanner.scan(&view, crowding, &next)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn list_findings(&mut self, round: &Round, number: u32) -> Result<()> {
        let Scene { grid, entities, observers, settings, .. } = &round.scene;
        let (sights, positions) = (grid.sights(&observers[number].outlook), grid.positions());
        self.findings.iter_mut().for_each(Vec::clear);
        for hit in self.scanner.hits() {
            let sight = &sights[hit.sight as usize];
            self.hit_sights.note(sight.block, hit.sight);
            let (tracked, may_be_false) = (sight.tracked(), hit.sight >= self.scanner.first_rough);
            for seat in seats(sight.block, hit.lanes) {
                let (slot, was_tracked) = (*grid.tenant(seat), tracked & seat.bit() != 0);
                prefetch(&entities[slot]);
                let kind = if positions.is_occupied(seat) { CROSSINGS } else { DEPARTURES };
                let finding = Finding { sight: hit.sight, seat, slot, was_tracked, may_be_false };
                memory::push(&mut self.findings[kind], finding)?;
            }
        }
        // The oldest come first, as a rule.
        let lingerers = round.lingerers(&observers[number]).iter();
        for lingerer in lingerers.take_while(|lingerer| lingerer.ticks >= settings.linger) {
            prefetch(&entities[lingerer.slot]);
        }
        Ok(())
    }

    /// Returns how many entities enter.
    #[inline(never)]
    fn decide(&mut self, round: &Round, number: u32) -> Result<usize> {
        let view = round.scene.view(number);
        let own_budget = Some(view.observer.budget).filter(|&budget| budget != 0);
        let budget = own_budget.into_iter().chain(round.share).min();
        let Self { verdicts, docket, unit, arrivals, findings, hit_sights, .. } = self;
        docket.clear();
        arrivals.clear();
        let sights = round.scene.grid.sights(&view.observer.outlook);
        let is_tentative = round.may_exceed_limit;
        let mut judge =
            Judge { view, number, sights, budget, is_tentative, verdicts, docket, unit, arrivals };

        for nomination in round.scene.observers.nominations(view.observer) {
            judge.docket.note(nomination.slot)?.history.held |= nomination.was_held;
        }
        for departure in &findings[DEPARTURES] {
            judge.follow_departure(departure, hit_sights)?;
        }
        match *view.eyes {
            [eye] if !view.scene.grid.has_height() => {
                let eye = Eye { at: [eye.at[0], eye.at[1], 0], ..eye };
                judge.age_lingerers(round.lingerers(view.observer), &[eye], false)?;
            }
            _ => judge.age_lingerers(round.lingerers(view.observer), view.eyes, true)?,
        }
        if !judge.docket.cases().is_empty() {
            judge.hear_docket()?;
        }
        for crossing in &findings[CROSSINGS] {
            judge.decide_crossing(crossing)?;
        }
        let has_backlog = !judge.arrivals.is_empty() && judge.admit()?;
        verdicts.sum_up(number, has_backlog)
    }
}

impl Judge<'_> {
    /// A root that has only changed cell takes its marks along, and needs no decision.
    #[inline(always)]
    fn follow_departure(
        &mut self,
        &Finding { sight, seat, slot, .. }: &Finding,
        hit_sights: &HitSights,
    ) -> Result<()> {
        let View { scene: Scene { grid, entities, .. }, observer, .. } = self.view;
        let was_held = self.sights[sight as usize].held() & seat.bit() != 0;
        self.mark(sight, seat, false, false)?;
        let entity = &entities[slot];
        if entity.role == Role::Removed {
            return if was_held {
                self.verdicts.leaves.push(entity.depth, entity.id)
            } else {
                Ok(())
            };
        }
        if !entity.is_disturbed
            && self.view.zone(entity, grid.position(entity.seat)) != Zone::Outside
            && let Some(sight) = hit_sights
                .find(self.sights, entity.seat)
                .or_else(|| grid.find_scanned(&observer.outlook, entity.seat))
        {
            return self.mark(sight as u32, entity.seat, true, was_held);
        }
        self.docket.note(slot)?.history.held |= was_held;
        Ok(())
    }

    /// Those that merely stay away for another tick skip the docket, unless it may list them anyway.
    #[inline(always)]
    fn age_lingerers(
        &mut self,
        lingerers: &[Lingerer],
        eyes: &[Eye],
        has_height: bool,
    ) -> Result<()> {
        let View { scene, observer, .. } = self.view;
        let (positions, margin) = (scene.grid.positions().flat(has_height), scene.settings.margin);
        let is_calm = !observer.has_nominations() && observer.stale != Stale::Everything;
        for lingerer in lingerers {
            let is_away = |at| Zone::of(at, lingerer.radius, eyes, margin) == Zone::Outside;
            let stays_away = is_calm && positions.if_occupied(lingerer.seat).is_some_and(is_away);
            if stays_away && self.view.may_linger(lingerer.ticks) {
                let older = Lingerer { ticks: lingerer.ticks + 1, ..*lingerer };
                memory::push(&mut self.verdicts.lingerers, older)?;
            } else {
                self.decide_lingerer(lingerer, stays_away)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn decide_lingerer(&mut self, lingerer: &Lingerer, stays_away: bool) -> Result<()> {
        let (slot, history) = (lingerer.slot, History { held: true, lingered: lingerer.ticks });
        if stays_away {
            return self.decide(&Pair { slot, sight: NONE, zone: Zone::Outside, history });
        }
        prefetch(&self.view.scene.entities[slot]);
        self.docket.note(slot)?.history = history;
        Ok(())
    }

    #[inline(never)]
    fn hear_docket(&mut self) -> Result<()> {
        let View { scene: Scene { grid, entities, forest, .. }, observer, .. } = self.view;
        for index in 0..self.docket.cases().len() {
            let slot = self.docket.cases()[index].slot;
            // A passenger is decided with its unit.
            if entities[slot].role == Role::Passenger {
                self.docket.note(forest.root(slot))?;
            }
        }
        for index in 0..self.docket.cases().len() {
            let Case { slot, mut history } = self.docket.cases()[index];
            let entity = &entities[slot];
            match entity.role {
                Role::Root => {
                    let zone = self.view.zone(entity, grid.position(entity.seat));
                    // What is held otherwise has no marks, and outside it gets none.
                    let may_have_marks = !history.held || zone != Zone::Outside;
                    let sight = may_have_marks
                        .then(|| grid.find_scanned(&observer.outlook, entity.seat))
                        .flatten();
                    history.held |= sight
                        .is_some_and(|sight| self.sights[sight].held() & entity.seat.bit() != 0);
                    let sight = sight.map_or(NONE, |sight| sight as u32);
                    self.decide(&Pair { slot, sight, zone, history })?;
                }
                Role::Removed if history.held || self.view.tie(slot, entity).kept => {
                    self.verdicts.leaves.push(entity.depth, entity.id)?;
                }
                Role::Removed | Role::Passenger => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn decide_crossing(&mut self, crossing: &Finding) -> Result<()> {
        let &Finding { sight, seat, slot, was_tracked, may_be_false } = crossing;
        let marks = self.sights[sight as usize].marks();
        // Its marks have changed if it has been dealt with since the scan.
        if (marks.tracked & seat.bit() != 0) != was_tracked {
            return Ok(());
        }
        let (scene, zone) =
            (self.view.scene, if was_tracked { Zone::Outside } else { Zone::Inside });
        if may_be_false && self.view.zone(&scene.entities[slot], scene.grid.position(seat)) != zone
        {
            return Ok(());
        }
        let history = History { held: marks.held & seat.bit() != 0, lingered: 0 };
        self.decide(&Pair { slot, sight, zone, history })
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
            if self.everyone_scans && !self.in_crowds.contains(next as u32) {
                prefetch_lines(grid.sights(&observer.outlook), 16);
            }
            prefetch_lines(self.lingerers(observer), 8);
        }
    }
}
