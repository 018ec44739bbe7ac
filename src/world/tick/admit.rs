//! Holds back the arrivals that an observer's cap or budget has no room for.
//!
//! They wait in the observer's holdings, and are decided again only when their turn comes. Nothing
//! else is written, and a trial may be repeated.

use super::cap::Capper;
use super::decisions::{self, Decisions, Listed};
use super::passengers::Walker;
use crate::storage::{Rehash, Slot};
use crate::world::options::Reach;
use crate::world::pairs::{CLAIMED, COUNTED, Holdings};
use crate::world::rules::Reason;
use crate::world::scene::{History, Viewer};
use crate::world::units::Zone;
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(super) struct Admission {
    arrivals: Vec<Listed>,
    capper: Capper,
    walker: Walker,
    unit: Decisions,
    scratch: Rehash<()>,
}

/// One observer's turn at being admitted to.
pub(super) struct Turn<'a> {
    pub(super) viewer: &'a Viewer<'a>,
    pub(super) holdings: &'a mut Holdings,
    pub(super) decisions: &'a mut Decisions,
    /// If so, the decisions will be counted and thrown away.
    pub(super) is_trial: bool,
}

impl Turn<'_> {
    /// Decides a root as if it were not held, and returns its reason if it is in. If not, it stops
    /// waiting.
    pub(super) fn confirm(&mut self, slot: Slot) -> Result<Option<Reason>> {
        let entity = &self.viewer.scene.store.entities[slot];
        let (reason, zone) = self.viewer.decide_root(
            slot,
            entity,
            &self.viewer.pair(slot, entity),
            History::default(),
            self.holdings,
        );
        self.decisions.pairs_decided += 1;
        if !reason.is_in() && !self.is_trial {
            self.holdings.stop_waiting(slot);
            memory::extend(
                &mut self.decisions.margins,
                (zone == Zone::Margin).then_some((slot, false)),
            )?;
        }
        Ok(reason.is_in().then_some(reason))
    }
}

impl Admission {
    /// Takes roots out of the enters, and puts in those whose turn has come.
    #[inline(always)]
    pub(super) fn admit(
        &mut self,
        turn: Turn<'_>,
        candidates: &[Slot],
        budget: usize,
    ) -> Result<()> {
        let (entities, enters) = (&turn.viewer.scene.store.entities, &turn.decisions.enters.roots);
        let all_fit = || {
            budget == usize::MAX
                || enters.len() <= budget
                    && !enters.iter().any(|root| entities.carries(root.slot()))
        };
        if turn.viewer.observer.cap.count == 0 && !turn.holdings.has_waiting() && all_fit() {
            return Ok(());
        }
        self.ration(turn, candidates, budget)
    }

    #[inline(never)]
    fn ration(&mut self, mut turn: Turn<'_>, candidates: &[Slot], budget: usize) -> Result<()> {
        let (viewer, entities) = (turn.viewer, &turn.viewer.scene.store.entities);
        let place = |slot| (entities.positions.id(slot), viewer.nearest(slot));
        let backlog = &mut turn.holdings.backlog;
        match entities.positions.moved.list() {
            Some(moved) if moved.len() < backlog.len() && !viewer.has_moved() => {
                moved.iter().try_for_each(|&slot| backlog.rank_again(slot, place))?;
            }
            _ => backlog.forget_ranks(),
        }
        if turn.holdings.has_waiting() {
            candidates.iter().for_each(|&slot| turn.holdings.stop_waiting(slot));
        }
        turn.decisions.boarded.sort_unstable();

        self.arrivals.clear();
        std::mem::swap(&mut self.arrivals, &mut turn.decisions.enters.roots);
        for index in 0..self.arrivals.len() {
            match self.arrivals[index] {
                root if root.entry & COUNTED != 0 => {
                    turn.holdings.capped.set(root.slot(), &mut self.scratch)?
                }
                root if root.entry & CLAIMED != 0 => {
                    memory::push(&mut turn.decisions.enters.roots, root)?
                }
                root => self.queue(&mut turn, root)?,
            }
        }
        self.arrivals.clear();
        if viewer.observer.cap.count != 0 {
            self.capper.choose(&mut turn, candidates, &mut self.arrivals, &mut self.scratch)?;
            self.arrivals.sort_unstable_by_key(|root| root.slot());
            (0..self.arrivals.len())
                .try_for_each(|index| self.queue(&mut turn, self.arrivals[index]))?;
        }

        let mut spent = 0;
        while spent < budget
            && let Some(slot) = turn.holdings.backlog.next(place)?
        {
            let Some(reason) = turn.confirm(slot)? else { continue };
            let entity = &entities[slot];
            let entry = decisions::entry(viewer, slot, entity, reason);
            if entry & COUNTED != 0
                && self.arrivals.binary_search_by_key(&slot, |root| root.slot()).is_err()
            {
                turn.holdings.backlog.remove(slot);
                continue;
            }
            memory::push(
                &mut turn.decisions.enters.roots,
                Listed { id: entity.id, depth: 0, entry },
            )?;
            turn.decisions.waiting_carriers.retain(|&root| root != slot);
            spent += if entity.carries { self.unit_size(&turn, slot)?.unwrap_or(0) } else { 1 };
        }
        if turn.is_trial {
            turn.holdings.backlog.forget_ranks();
        }
        Ok(())
    }

    fn unit_size(&mut self, turn: &Turn<'_>, root: Slot) -> Result<Option<usize>> {
        self.walker.arrivals(turn.viewer, &turn.holdings.table, root, &mut self.unit)
    }

    /// Has a root wait its turn, unless the observer holds one of its members.
    fn queue(&mut self, turn: &mut Turn<'_>, root: Listed) -> Result<()> {
        let (viewer, slot, entities) =
            (turn.viewer, root.slot(), &turn.viewer.scene.store.entities);
        if turn.decisions.boarded.binary_search(&slot).is_ok() {
            if self.unit_size(turn, slot)?.is_none() {
                turn.holdings.backlog.remove(slot);
                return memory::push(&mut turn.decisions.enters.roots, root);
            }
            memory::push(&mut turn.decisions.waiting_carriers, slot)?;
        }
        let is_first =
            entities[slot].reach != Reach::Near && turn.confirm(slot)? == Some(Reason::Reach);
        let place = |slot| (entities.positions.id(slot), viewer.nearest(slot));
        turn.holdings.backlog.insert(slot, is_first, place, &mut self.scratch)
    }
}
