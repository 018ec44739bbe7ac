//! Links to carriers that have not arrived.

use crate::memory::HashMap;
use crate::storage::{Member, Roster, Rosters, Row, Slot};
use crate::{EntityId, Result};

#[derive(Default)]
pub(super) struct PendingLinks {
    /// For each absent carrier, the slots that wait for it, in the order in which they linked.
    waiting: HashMap<EntityId, Roster>,
    links: HashMap<Slot, (EntityId, Row)>,
    rosters: Rosters<()>,
}

impl PendingLinks {
    pub(super) fn reserve_one(&mut self) -> Result<()> {
        self.waiting.try_reserve(1)?;
        self.links.try_reserve(1)?;
        self.rosters.reserve(1, 1)
    }

    pub(super) fn clear(&mut self) {
        self.waiting.clear();
        self.links.clear();
        self.rosters.clear();
    }

    /// The absent carrier that `slot` waits for. An empty map answers without hashing.
    #[inline]
    pub(super) fn carrier_of(&self, slot: Slot) -> Option<EntityId> {
        self.links.get(&slot).map(|&(carrier, _)| carrier)
    }

    #[inline]
    pub(super) fn count_waiting_for(&self, carrier: EntityId) -> usize {
        self.rosters.len(self.roster(carrier))
    }

    pub(super) fn waiting_for(&self, carrier: EntityId) -> impl Iterator<Item = Slot> {
        self.rosters.iter(self.roster(carrier)).map(|(member, ())| member.slot())
    }

    pub(super) fn link(&mut self, slot: Slot, carrier: EntityId) {
        let roster = self.waiting.entry(carrier).or_insert(Roster::EMPTY);
        let row = self.rosters.push(roster, Member::new(slot, false), ());
        self.links.insert(slot, (carrier, row));
    }

    /// Drops the pending link of `slot`, if it has one.
    #[inline]
    pub(super) fn unlink(&mut self, slot: Slot) {
        if self.links.is_empty() {
            return;
        }
        let Some((carrier, row)) = self.links.remove(&slot) else { return };
        let roster = self.waiting.get_mut(&carrier).expect("each link is in a roster");
        self.rosters.remove(roster, row, |moved, row| {
            self.links.get_mut(&moved).expect("each member has a link").1 = row;
        });
        if *roster == Roster::EMPTY {
            self.waiting.remove(&carrier);
        }
    }

    #[inline]
    fn roster(&self, carrier: EntityId) -> Roster {
        self.waiting.get(&carrier).copied().unwrap_or(Roster::EMPTY)
    }
}
