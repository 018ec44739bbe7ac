//! Puts one observer's pairs through the rules and the budget, and writes down what follows.

use super::docket::Docket;
use super::verdicts::{Lingerer, TieEdit, Verdicts};
use crate::storage::{NONE, Slot};
use crate::world::Reason;
use crate::world::entities::Entity;
use crate::world::grid::Marks;
use crate::world::rules::{History, Member, Unit, View, Zone};
use crate::{EntityId, Result, memory};

/// A root, and all that the grid knows of it for one observer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) slot: Slot,
    /// The index of the marks for its seat. May be `NONE` if it is outside, and has no marks.
    pub(super) marks_at: u32,
    /// Only its own lane.
    pub(super) marks: Marks,
    pub(super) zone: Zone,
    /// Leaves out what its tie says.
    pub(super) history: History,
}

/// A unit that must wait for its turn in the budget. Sorts in the order of admission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arrival {
    /// Nothing, which sorts first, for a reach that does not depend on distance.
    squared_distance: Option<u64>,
    id: EntityId,
    size: u32,
    pair: u32,
}

pub(super) struct Judge<'a> {
    pub(super) view: View<'a>,
    /// The observer's.
    pub(super) number: u32,
    pub(super) verdicts: &'a mut Verdicts,
    /// Knows which passengers were held as roots until now.
    pub(super) docket: &'a Docket,
    pub(super) unit: &'a mut Unit,
    pub(super) arrivals: &'a mut Vec<Arrival>,
}

impl Judge<'_> {
    /// Returns whether the budget leaves any arrival waiting.
    #[inline(never)]
    pub(super) fn decide_all(&mut self, pairs: &[Pair], budget: Option<u32>) -> Result<bool> {
        self.arrivals.clear();
        for (index, pair) in pairs.iter().enumerate() {
            let root = &self.view.scene.entities[pair.slot];
            // Nearly every pair takes the first branch, which is compiled without the rest.
            if !root.carries && budget.is_none() {
                self.decide(pair, root, false, None)?;
            } else {
                self.decide_any(pair, budget.map(|_| index))?;
            }
        }
        budget.map_or(Ok(false), |budget| self.admit(pairs, budget as usize))
    }

    /// Admits arrivals in order until the budget is spent. Returns whether any are left.
    fn admit(&mut self, pairs: &[Pair], budget: usize) -> Result<bool> {
        let candidates = self.arrivals.len().min(budget);
        if candidates < self.arrivals.len() {
            self.arrivals.select_nth_unstable(candidates);
        }
        self.arrivals[..candidates].sort_unstable();
        let (mut admitted, mut spent) = (0, 0);
        while admitted < candidates && spent < budget {
            let arrival = self.arrivals[admitted];
            self.decide_any(&pairs[arrival.pair as usize], None)?;
            (admitted, spent) = (admitted + 1, spent + arrival.size as usize);
        }
        Ok(admitted < self.arrivals.len())
    }

    #[inline(never)]
    fn decide_any(&mut self, pair: &Pair, queue_as: Option<usize>) -> Result<()> {
        let root = &self.view.scene.entities[pair.slot];
        self.decide(pair, root, root.carries, queue_as)
    }

    /// With an index to `queue_as`, a unit that would arrive is queued, and nothing of it is held.
    #[inline(always)]
    fn decide(
        &mut self,
        pair: &Pair,
        root: &Entity,
        carries: bool,
        queue_as: Option<usize>,
    ) -> Result<()> {
        let (view, &Pair { slot, zone, mut history, .. }) = (&self.view, pair);
        let mut member = if carries {
            self.unit.gather(view, slot)?;
            self.unit.root()
        } else {
            Member::alone(slot, view.tie(slot, root))
        };
        history.held |= member.tie.kept;
        member.reason = view.root_reason(root, &member, zone, history);
        if carries {
            self.unit.decide(view, member.reason);
        }
        let passengers = if carries { self.unit.passengers() } else { &[] };
        let was_held = |member: &Member| member.tie.kept || self.docket.was_held(member.slot);

        let is_arriving = || {
            member.reason.is_in()
                && !member.claimed
                && !history.held
                && !passengers.iter().any(was_held)
        };
        if let Some(index) = queue_as.filter(|_| is_arriving()) {
            let nearest = view.nearest(root.scope, view.scene.grid.position(root.seat));
            let arrival = Arrival {
                squared_distance: nearest.filter(|_| member.reason != Reason::Always),
                id: root.id,
                size: 1 + passengers.iter().filter(|member| member.reason.is_in()).count() as u32,
                pair: index as u32,
            };
            memory::push(self.arrivals, arrival)?;
            return self.verdicts.mark(pair, root, Reason::Far);
        }

        self.verdicts.record(self.number, &member, root, history.held)?;
        for member in passengers {
            self.verdicts.record(
                self.number,
                member,
                &view.scene.entities[member.slot],
                was_held(member),
            )?;
        }
        if member.reason == Reason::Linger {
            let lingerer = Lingerer {
                slot,
                ticks: history.lingered + 1,
                seat: root.seat,
                radius: root.radius,
            };
            memory::push(&mut self.verdicts.lingerers, lingerer)?;
        }
        self.verdicts.mark(pair, root, member.reason)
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

    /// Gives a root the marks that go with its reason.
    #[inline(always)]
    fn mark(&mut self, pair: &Pair, root: &Entity, reason: Reason) -> Result<()> {
        let held = matches!(reason, Reason::Near | Reason::Margin | Reason::Always);
        // A root that is out only for its distance stays untracked, so that a scan sees it come near.
        let tracked = pair.zone != Zone::Outside && reason != Reason::Far;
        let lane = root.seat.bit();
        let marks = Marks { tracked: u32::from(tracked) * lane, held: u32::from(held) * lane };
        if marks == pair.marks || pair.marks_at == NONE {
            Ok(())
        } else {
            self.edit_marks(pair.marks_at, lane, marks)
        }
    }
}
