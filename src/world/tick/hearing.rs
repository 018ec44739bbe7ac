//! Turns each kind of doubt about one observer's pairs into a question for the rules.

use super::docket::Case;
use super::findings::{Finding, Findings, Kind};
use super::judge::{Judge, Pair};
use super::linger::Lingerer;
use crate::Result;
use crate::storage::NONE;
use crate::world::entities::Role;
use crate::world::grid::Seat;
use crate::world::rules::{History, View, Zone};
use crate::world::scene::Scene;

impl Judge<'_> {
    /// A pair may be in doubt for several reasons. Those that can coincide go through the docket,
    /// which comes before what the scan found.
    #[inline(always)]
    pub(super) fn hear(&mut self, findings: &mut Findings, lingerers: &[Lingerer]) -> Result<()> {
        for nomination in self.view.scene.observers.nominations(self.view.observer) {
            self.docket.note(nomination.slot)?.history.held |= nomination.was_held;
        }
        if !findings.of(Kind::Departure).is_empty() {
            self.follow_departures(findings)?;
        }
        if !lingerers.is_empty() {
            self.hear_lingerers(lingerers)?;
        }
        if !self.docket.cases().is_empty() {
            self.hear_docket()?;
            findings.drop_settled(Kind::Retreat, self.sights);
        }
        findings.drop_settled(Kind::Approach, self.sights);
        self.hear_crossings(findings)
    }

    /// A root that has only changed cell takes its marks along, and needs no decision.
    #[inline(never)]
    fn follow_departures(&mut self, findings: &Findings) -> Result<()> {
        let (View { scene: Scene { grid, entities, .. }, .. }, sights) = (self.view, self.sights);
        for &Finding { sight, seat, slot } in findings.of(Kind::Departure) {
            let was_held = sights[sight as usize].held() & seat.bit() != 0;
            sights[sight as usize].mark(seat, false, false);
            let entity = &entities[slot];
            if entity.role == Role::Removed {
                if was_held {
                    self.verdicts.leaves.push(entity.depth, entity.id)?;
                }
            } else if !entity.is_disturbed
                && self.view.zone(entity, grid.position(entity.seat)) != Zone::Outside
                && let Some(sight) =
                    self.open_sight(entity.seat, findings.guess_sight(sights, entity.seat))?
            {
                sights[sight].mark(entity.seat, true, was_held);
            } else {
                self.docket.note(slot)?.history.held |= was_held;
            }
        }
        Ok(())
    }

    /// Those whose time is up skip the docket, unless it may list them anyway.
    #[inline(never)]
    fn hear_lingerers(&mut self, lingerers: &[Lingerer]) -> Result<()> {
        for lingerer in lingerers {
            let (slot, history) = (lingerer.slot, History { held: true, lingered: lingerer.ticks });
            if self.view.observer.is_calm() && lingerer.is_away(&self.view) {
                self.decide(&Pair { slot, sight: NONE, zone: Zone::Outside, history })?;
            } else {
                self.docket.note(slot)?.history = history;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn hear_docket(&mut self) -> Result<()> {
        let Scene { grid, entities, forest, .. } = self.view.scene;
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
                    let sight =
                        if may_have_marks { self.open_sight(entity.seat, None)? } else { None };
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

    #[inline(never)]
    fn hear_crossings(&mut self, findings: &Findings) -> Result<()> {
        for &Finding { sight, slot, .. } in findings.of(Kind::Approach) {
            self.decide(&Pair { slot, sight, zone: Zone::Inside, history: History::default() })?;
        }
        for &Finding { sight, seat, slot } in findings.of(Kind::Retreat) {
            let held = self.sights[sight as usize].held() & seat.bit() != 0;
            let history = History { held, lingered: 0 };
            self.decide(&Pair { slot, sight, zone: Zone::Outside, history })?;
        }
        Ok(())
    }

    /// The sight for a seat that no hit may have had, ready to be marked.
    #[inline(always)]
    fn open_sight(&mut self, seat: Seat, guess: Option<usize>) -> Result<Option<usize>> {
        let View { scene, observer, .. } = self.view;
        let sight = guess.or_else(|| scene.grid.find_scanned(&observer.outlook, seat));
        if let Some(sight) = sight.filter(|_| self.is_tentative) {
            self.verdicts.log(self.number, self.sights, sight as u32)?;
        }
        Ok(sight)
    }
}
