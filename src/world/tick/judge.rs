//! Puts one observer's pairs through the rules and the budget, and writes down what follows.

use super::docket::Docket;
use super::linger::Lingerer;
use super::verdicts::{TieEdit, Verdicts};
use crate::storage::Slot;
use crate::world::Reason;
use crate::world::entities::Entity;
use crate::world::grid::{Seat, Sight};
use crate::world::rules::{History, Member, Unit, View, Zone};
use crate::world::ties::Tie;
use crate::{EntityId, Result, memory};

/// A root, and all that the grid knows of it for one observer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) slot: Slot,
    /// The index of the sight for its seat. May be `NONE` if it is outside, and has no marks.
    pub(super) sight: u32,
    pub(super) zone: Zone,
    /// Leaves out what its tie says.
    pub(super) history: History,
}

/// A unit that must wait for its turn in the budget.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    /// Sorts in the order of admission: 0 for a reach that does not depend on distance, or else one
    /// more than the squared distance; then the id.
    rank: (u64, EntityId),
    size: u32,
    seat: Seat,
    /// Whether something aboard is held and out, and so leaves even if the unit must wait.
    has_leavers: bool,
    pair: Pair,
}

/// Where a unit stands with the budget, if it turns out to be arriving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Turn {
    Admitted,
    Unknown,
    Refused,
}

pub(super) struct Judge<'a> {
    pub(super) view: View<'a>,
    // The observer's.
    pub(super) number: u32,
    pub(super) sights: &'a [Sight],
    pub(super) budget: Option<u32>,
    /// Whether the tick may have to undo its marks.
    pub(super) is_tentative: bool,

    pub(super) verdicts: &'a mut Verdicts,
    /// Knows which passengers were held as roots until now.
    pub(super) docket: &'a mut Docket,
    pub(super) unit: &'a mut Unit,
    pub(super) arrivals: &'a mut Vec<Arrival>,
}

impl Judge<'_> {
    #[inline(always)]
    pub(super) fn decide(&mut self, pair: &Pair) -> Result<()> {
        let root = &self.view.scene.entities[pair.slot];
        self.verdicts.pairs_decided += 1;
        // Nearly every pair takes the first branch, which is compiled without the rest.
        if !root.carries
            && self.budget.is_none()
            && self.view.scene.ties.is_surely_untied(self.view.observer.id, root.ties)
        {
            self.decide_unit(pair, root, Tie::default(), false, Turn::Admitted)
        } else {
            self.decide_any(
                *pair,
                if self.budget.is_some() { Turn::Unknown } else { Turn::Admitted },
            )
        }
    }

    /// Admits arrivals in order until the budget is spent. Returns whether any are left.
    pub(super) fn admit(&mut self) -> Result<bool> {
        let budget = self.budget.map_or(usize::MAX, |budget| budget as usize);
        let candidates = self.arrivals.len().min(budget);
        if candidates < self.arrivals.len() {
            self.arrivals.select_nth_unstable_by_key(candidates, |arrival| arrival.rank);
        }
        self.arrivals[..candidates].sort_unstable_by_key(|arrival| arrival.rank);
        let (mut spent, mut is_any_left) = (0, false);
        for index in 0..self.arrivals.len() {
            let Arrival { size, seat, has_leavers, pair, .. } = self.arrivals[index];
            is_any_left = spent >= budget;
            if !is_any_left {
                self.decide_any(pair, Turn::Admitted)?;
                spent += size as usize;
            } else if has_leavers {
                self.decide_any(pair, Turn::Refused)?;
            } else {
                // It stays untracked, so that the next scan finds it again.
                self.mark(pair.sight, seat, false, false);
            }
        }
        Ok(is_any_left)
    }

    #[inline(always)]
    fn mark(&self, sight: u32, seat: Seat, is_tracked: bool, is_held: bool) {
        if let Some(sight) = self.sights.get(sight as usize) {
            sight.mark(seat, is_tracked, is_held);
        }
    }

    #[inline(never)]
    fn decide_any(&mut self, pair: Pair, turn: Turn) -> Result<()> {
        let root = &self.view.scene.entities[pair.slot];
        self.decide_unit(&pair, root, self.view.tie(pair.slot, root), root.carries, turn)
    }

    /// While its turn is unknown, a unit that would arrive joins the arrivals, and nothing is listed.
    #[inline(always)]
    fn decide_unit(
        &mut self,
        pair: &Pair,
        root: &Entity,
        tie: Tie,
        carries: bool,
        turn: Turn,
    ) -> Result<()> {
        let (view, &Pair { slot, zone, mut history, .. }) = (&self.view, pair);
        let mut member = if carries {
            self.unit.gather(view, slot)?;
            self.unit.root()
        } else {
            Member::alone(slot, tie)
        };
        history.held |= member.tie.kept;
        member.reason = match turn {
            Turn::Refused => Reason::Far,
            Turn::Admitted | Turn::Unknown => view.root_reason(root, &member, zone, history),
        };
        if carries {
            self.unit.decide(view, member.reason);
        }
        let passengers = if carries { self.unit.passengers() } else { &[] };
        let was_held = |member: &Member| member.tie.kept || self.docket.was_held(member.slot);

        if turn == Turn::Unknown
            && member.reason.is_in()
            && !member.claimed
            && !history.held
            && !passengers.iter().any(|member| member.reason.is_in() && was_held(member))
        {
            let nearest = view.nearest(root.scope, view.scene.grid.position(root.seat));
            let distance = nearest.filter(|_| member.reason != Reason::Reach);
            let arrival = Arrival {
                rank: (distance.map_or(0, |squared| squared + 1), root.id),
                size: 1 + passengers.iter().filter(|member| member.reason.is_in()).count() as u32,
                seat: root.seat,
                has_leavers: passengers.iter().any(was_held),
                pair: *pair,
            };
            memory::push(self.arrivals, arrival)?;
            // Tracked for now, which says that it has been dealt with.
            self.mark(pair.sight, root.seat, true, false);
            return Ok(());
        }

        self.verdicts.record(self.number, &member, root, history.held)?;
        for member in passengers {
            let entity = &view.scene.entities[member.slot];
            self.verdicts.record(self.number, member, entity, was_held(member))?;
        }
        if member.reason == Reason::Linger {
            let (ticks, seat, radius) = (history.lingered + 1, root.seat, root.radius);
            self.verdicts.lingerers.push(Lingerer { slot, ticks, seat, radius })?;
        }
        let is_held = matches!(member.reason, Reason::Near | Reason::Margin | Reason::Reach);
        // A root that is out only for its distance stays untracked, so that a scan sees it come near.
        let is_tracked = zone != Zone::Outside && member.reason != Reason::Far;
        self.mark(pair.sight, root.seat, is_tracked, is_held);
        Ok(())
    }
}

impl Verdicts {
    /// Lists a member that enters or leaves, and keeps its tie true.
    #[inline(always)]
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
