//! What a review has decided for one observer, and has not yet written.

use crate::storage::{SLOT_BITS, Slot};
use crate::world::pairs::{CLAIMED, COUNTED, Lingerer, OWNED};
use crate::world::rules::Reason;
use crate::world::scene::Viewer;
use crate::world::store::Entity;
use crate::{EntityId, Result, memory};

/// An entry of an enter or a leave list.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Listed {
    pub(super) id: EntityId,
    pub(super) depth: u32,
    /// An enter's entry in the table, or a leave's slot with its reason above it.
    pub(super) entry: u32,
}

impl Listed {
    #[inline(always)]
    pub(super) fn slot(self) -> Slot {
        self.entry & SLOT_BITS
    }

    #[inline(always)]
    pub(super) fn reason(self) -> Reason {
        Reason::ALL[(self.entry >> SLOT_BITS.count_ones()) as usize]
    }
}

/// In no order, and with repeats. Most are at depth 0, and those sort by id alone.
#[derive(Debug, Default)]
pub(super) struct List {
    pub(super) roots: Vec<Listed>,
    pub(super) passengers: Vec<Listed>,
}

impl List {
    #[inline(always)]
    fn push(&mut self, listed: Listed) -> Result<()> {
        memory::push(if listed.depth == 0 { &mut self.roots } else { &mut self.passengers }, listed)
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.roots.len() + self.passengers.len()
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &Listed> {
        self.roots.iter().chain(&self.passengers)
    }
}

#[derive(Debug, Default)]
pub(super) struct Decisions {
    pub(super) leaves: List,
    pub(super) enters: List,
    /// New entries for pairs that stay held.
    pub(super) entries: Vec<u32>,
    /// The indices of the lingerers that were decided afresh, rising, and all that now linger.
    pub(super) reviewed_lingerers: Vec<u32>,
    pub(super) lingerers: Vec<Lingerer>,
    /// Roots in a margin, each with whether it is held.
    pub(super) margins: Vec<(Slot, bool)>,

    // For the stages after `evaluate`.
    /// The candidates that are passengers, each after its depth.
    pub(super) passengers: Vec<(u32, Slot)>,
    /// The roots of those of them that are held.
    pub(super) boarded: Vec<Slot>,
    /// Roots that leave, and have riders.
    pub(super) leaving_carriers: Vec<Slot>,
    /// Those among `boarded` that are in, but must wait for the budget.
    pub(super) waiting_carriers: Vec<Slot>,
    /// The held candidates that count against the cap.
    pub(super) counted: Vec<Slot>,
    pub(super) pairs_decided: usize,
}

impl Decisions {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        for list in [&mut self.leaves, &mut self.enters] {
            list.roots.clear();
            list.passengers.clear();
        }
        self.entries.clear();
        self.reviewed_lingerers.clear();
        self.lingerers.clear();
        self.margins.clear();
        self.passengers.clear();
        self.boarded.clear();
        self.leaving_carriers.clear();
        self.waiting_carriers.clear();
        self.counted.clear();
    }

    /// Notes a pair's reason. `held` is its entry in the table. Returns whether it enters or leaves.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        viewer: &Viewer<'_>,
        slot: Slot,
        entity: &Entity,
        held: Option<u32>,
        reason: Reason,
    ) -> Result<bool> {
        if !reason.is_in() {
            if held.is_some() {
                self.leave(slot, entity, reason)?;
            }
            return Ok(held.is_some());
        }
        let entry = entry(viewer, slot, entity, reason);
        match held {
            None => self.enters.push(Listed { id: entity.id, depth: entity.depth, entry })?,
            Some(old) if old != entry => memory::push(&mut self.entries, entry)?,
            Some(_) => {}
        }
        if entry & COUNTED != 0 && held.is_some() {
            memory::push(&mut self.counted, slot)?;
        }
        Ok(held.is_none())
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, slot: Slot, entity: &Entity, reason: Reason) -> Result<()> {
        let entry = slot | (reason as u32) << SLOT_BITS.count_ones();
        self.leaves.push(Listed { id: entity.id, depth: entity.last_depth, entry })?;
        if entity.carries && entity.depth == 0 {
            memory::push(&mut self.leaving_carriers, slot)
        } else {
            Ok(())
        }
    }
}

/// The table's entry for a pair that is in, but for whether it lingers.
#[inline(always)]
pub(super) fn entry(viewer: &Viewer<'_>, slot: Slot, entity: &Entity, reason: Reason) -> u32 {
    let (observer, flag) =
        (viewer.observer, |is_set: bool, flag: u32| if is_set { flag } else { 0 });
    let is_counted = observer.cap.count != 0
        && reason.is_cappable()
        && entity.layers.any & observer.cap.layers != 0;
    slot | flag(reason == Reason::Claimed, CLAIMED)
        | flag(entity.owner == observer.id, OWNED)
        | flag(is_counted, COUNTED)
}
