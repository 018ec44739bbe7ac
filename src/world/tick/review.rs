//! The second step of a tick: one observer's doubtful pairs go through the rules.

use std::sync::atomic::Ordering::Relaxed;

use super::Round;
use super::docket::{Case, Docket};
use super::scan::Scanner;
use super::verdicts::{Lingerer, TieEdit, Verdicts};
use crate::simd::prefetch;
use crate::storage::NONE;
use crate::world::Reason;
use crate::world::entities::{Entity, Role};
use crate::world::grid::{Marks, seats};
use crate::world::observers::Stale;
use crate::world::rules::{History, Member, Unit, View, Zone};
use crate::{EntityId, Result, memory};

/// A part adds to the tick's count of enters in steps this large, to keep off the shared counter.
const ENTERS_PER_REPORT: usize = 4096;

/// A unit that must wait for its turn in the budget. Sorts in the order of admission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    /// Nothing, which sorts first, for a reach that does not depend on distance.
    squared_distance: Option<u64>,
    id: EntityId,
    size: u32,
    case: u32,
}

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
    unit: Unit,
    arrivals: Vec<Arrival>,
}

impl Part {
    /// Stops early if the tick proves to be over its limit, since it is then run again.
    pub(super) fn review_all(&mut self, round: &Round, agenda: &[u64]) -> Result<()> {
        self.verdicts.clear();
        let mut unreported = 0;
        for &entry in agenda {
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
        self.fill_docket(&view, round.lingerers(observer))?;

        let own_budget = Some(observer.budget).filter(|&budget| budget != 0);
        let budget = own_budget.into_iter().chain(round.share).min();
        self.arrivals.clear();
        for case in 0..self.docket.cases().len() {
            self.decide(&view, number, case, budget.is_none())?;
        }
        self.verdicts.pairs_decided += self.docket.cases().len();
        let has_backlog = budget.map_or(Ok(false), |budget| self.admit(&view, number, budget))?;
        self.verdicts.sum_up(number, has_backlog)
    }

    fn fill_docket(&mut self, view: &View<'_>, lingerers: &[Lingerer]) -> Result<()> {
        let (scene, observer) = (view.scene, view.observer);
        self.docket.clear();
        for nomination in scene.observers.nominations(observer) {
            self.docket.note(nomination.slot)?.history.held |= nomination.was_held;
        }
        if observer.stale == Stale::Nothing {
            self.age_lingerers(view, lingerers)?;
            return self.note_roots_of_passengers(view);
        }
        // The scan goes first, since it brings the lingerers' blocks into the cache.
        self.verdicts.blocks_scanned += self.scanner.scan(view)?;
        self.age_lingerers(view, lingerers)?;
        self.note_vacated_seats(view)?;
        self.note_roots_of_passengers(view)?;
        self.note_crossings(view)
    }

    /// Those that merely stay away for another tick skip the docket, unless it may list them anyway.
    fn age_lingerers(&mut self, view: &View<'_>, lingerers: &[Lingerer]) -> Result<()> {
        let (grid, margin) = (&view.scene.grid, view.scene.settings.margin);
        let is_calm = !view.observer.has_nominations() && view.observer.stale != Stale::Everything;
        memory::reserve(&mut self.verdicts.lingerers, lingerers.len())?;
        for &lingerer in lingerers {
            let is_away = |at| Zone::of(at, lingerer.radius, view.eyes, margin) == Zone::Outside;
            if is_calm
                && view.may_linger(lingerer.ticks)
                && grid.position_if_occupied(lingerer.seat).is_some_and(is_away)
            {
                self.verdicts.lingerers.push(Lingerer { ticks: lingerer.ticks + 1, ..lingerer });
            } else {
                prefetch(&view.scene.entities[lingerer.slot]);
                self.docket.note(lingerer.slot)?.history =
                    History { held: true, lingered: lingerer.ticks };
            }
        }
        Ok(())
    }

    fn note_vacated_seats(&mut self, view: &View<'_>) -> Result<()> {
        let grid = &view.scene.grid;
        for hit in self.scanner.hits() {
            let vacated = hit.lanes & !hit.column.occupied;
            if vacated != 0 {
                let held = grid.marks()[hit.marks_at as usize].held;
                for seat in seats(hit.column.block, vacated) {
                    self.docket.note(grid.tenant(seat))?.history.held |= held & seat.bit() != 0;
                }
                self.verdicts.edit_marks(hit.marks_at, vacated, Marks::default())?;
            }
        }
        Ok(())
    }

    /// A passenger is decided with its unit.
    fn note_roots_of_passengers(&mut self, view: &View<'_>) -> Result<()> {
        for index in 0..self.docket.cases().len() {
            let slot = self.docket.cases()[index].slot;
            let root = view.scene.root(slot);
            if root != slot {
                self.docket.note(root)?;
            }
        }
        Ok(())
    }

    fn note_crossings(&mut self, view: &View<'_>) -> Result<()> {
        let grid = &view.scene.grid;
        for hit in self.scanner.hits() {
            for seat in seats(hit.column.block, hit.lanes & hit.column.occupied) {
                let slot = grid.tenant(seat);
                let root = &view.scene.entities[slot];
                prefetch(root);
                if self.scanner.was_coarse {
                    let is_tracked = grid.marks()[hit.marks_at as usize].tracked & seat.bit() != 0;
                    if !view.zone(root, grid.position(seat)).contradicts(is_tracked) {
                        continue;
                    }
                }
                self.docket.note_last(slot, hit.marks_at)?;
            }
        }
        Ok(())
    }

    /// Admits arrivals in order until the budget is spent. Returns whether any are left.
    fn admit(&mut self, view: &View<'_>, number: u32, budget: u32) -> Result<bool> {
        let candidates = self.arrivals.len().min(budget as usize);
        if candidates < self.arrivals.len() {
            self.arrivals.select_nth_unstable(candidates);
        }
        self.arrivals[..candidates].sort_unstable();
        let (mut admitted, mut spent) = (0, 0);
        while admitted < candidates && spent < budget as usize {
            let arrival = self.arrivals[admitted];
            self.decide(view, number, arrival.case as usize, true)?;
            (admitted, spent) = (admitted + 1, spent + arrival.size as usize);
        }
        Ok(admitted < self.arrivals.len())
    }

    #[inline]
    fn decide(
        &mut self,
        view: &View<'_>,
        number: u32,
        index: usize,
        may_arrive: bool,
    ) -> Result<()> {
        let case = self.docket.cases()[index];
        let entity = &view.scene.entities[case.slot];
        match entity.role {
            Role::Root => self.decide_unit(view, number, index, entity, may_arrive),
            Role::Removed if case.history.held || view.tie(case.slot, entity).kept => {
                self.verdicts.leaves.push(entity.depth, entity.id)
            }
            Role::Removed | Role::Passenger => Ok(()),
        }
    }

    /// If the unit would arrive but may not yet, it is queued instead, and nothing of it is held.
    #[inline]
    fn decide_unit(
        &mut self,
        view: &View<'_>,
        number: u32,
        index: usize,
        root: &Entity,
        may_arrive: bool,
    ) -> Result<()> {
        let grid = &view.scene.grid;
        let Case { slot, marks_at, mut history } = self.docket.cases()[index];
        let marks_at = match marks_at {
            NONE => grid.find_marks(view.observer.watches, root.seat),
            known => Some(known as usize),
        };
        let old_marks =
            marks_at.map_or(Marks::default(), |at| grid.marks()[at].only(root.seat.bit()));
        let mut member = if root.carries {
            self.unit.gather(view, slot)?;
            self.unit.root()
        } else {
            Member::alone(slot, view.tie(slot, root))
        };
        history.held |= old_marks.held != 0 || member.tie.kept;

        let at = grid.position(root.seat);
        let zone = view.zone(root, at);
        let mut reason = view.root_reason(root, &member, zone, history);
        if root.carries {
            self.unit.decide(view, reason);
        }
        let passengers = if root.carries { self.unit.passengers() } else { &[] };
        let was_held = |member: &Member| member.tie.kept || self.docket.was_held(member.slot);

        let must_wait = !may_arrive
            && reason.is_in()
            && reason != Reason::Claimed
            && !history.held
            && !passengers.iter().any(was_held);
        if must_wait {
            let arrival = Arrival {
                squared_distance: view.nearest(root.scope, at).filter(|_| reason != Reason::Always),
                id: root.id,
                size: 1 + passengers.iter().filter(|member| member.reason.is_in()).count() as u32,
                case: index as u32,
            };
            memory::push(&mut self.arrivals, arrival)?;
            reason = Reason::Far;
        } else {
            member.reason = reason;
            self.verdicts.record(number, &member, root, history.held)?;
            for member in passengers {
                self.verdicts.record(
                    number,
                    member,
                    &view.scene.entities[member.slot],
                    was_held(member),
                )?;
            }
        }

        if reason == Reason::Linger {
            let lingerer = Lingerer {
                slot,
                ticks: history.lingered + 1,
                seat: root.seat,
                radius: root.radius,
            };
            memory::push(&mut self.verdicts.lingerers, lingerer)?;
        }
        let marks = marks_for(reason, zone).only(root.seat.bit());
        match marks_at {
            Some(at) if marks != old_marks => {
                self.verdicts.edit_marks(at as u32, root.seat.bit(), marks)
            }
            _ => Ok(()),
        }
    }
}

impl Verdicts {
    /// Lists a member that enters or leaves, and keeps its tie true.
    #[inline]
    fn record(
        &mut self,
        observer: u32,
        member: &Member,
        entity: &Entity,
        was_held: bool,
    ) -> Result<()> {
        match (was_held, member.reason.is_in()) {
            (false, true) => self.enters.push(member.depth, entity.id)?,
            (true, false) => self.leaves.push(entity.depth, entity.id)?,
            _ => {}
        }
        let kept = matches!(member.reason, Reason::Claimed | Reason::Riding);
        if kept != member.tie.kept {
            memory::push(&mut self.tie_edits, TieEdit { observer, slot: member.slot, kept })?;
        }
        Ok(())
    }
}

/// The marks of a decided root, in every lane.
#[inline]
fn marks_for(reason: Reason, zone: Zone) -> Marks {
    let held = matches!(reason, Reason::Near | Reason::Margin | Reason::Always);
    // A root that is out only for its distance stays untracked, so that a scan sees it come near.
    let tracked = zone != Zone::Outside && reason != Reason::Far;
    Marks { tracked: u32::from(tracked).wrapping_neg(), held: u32::from(held).wrapping_neg() }
}
