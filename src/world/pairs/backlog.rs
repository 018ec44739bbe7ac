//! The roots that wait for an observer's budget, in the order in which they will arrive.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::storage::{Rehash, SLOT_BITS, Slot, SlotTable};
use crate::{EntityId, Result, memory};

/// The bit of an entry that says that it goes before all those that are ranked by distance.
const IS_FIRST: u32 = 1 << 31;

/// The least comes first: a rank, then the id.
type Turn = Reverse<(u64, EntityId, Slot)>;

/// A set, and a heap that may also have turns that are out of date. So a root that moves is simply
/// pushed again, and a backlog that stands still costs only what is taken from it.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Backlog {
    set: SlotTable<()>,
    heap: BinaryHeap<Turn>,
    /// Whether the heap has the present turn of each in the set.
    is_ranked: bool,
}

impl Backlog {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.set.len()
    }

    pub(super) fn capacity(&self) -> usize {
        self.set.capacity()
    }

    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.set.contains(slot)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.set.slots()
    }

    pub(crate) fn clear(&mut self) {
        self.set.clear();
        self.forget_ranks();
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        self.set.remove(slot);
    }

    pub(crate) fn forget_ranks(&mut self) {
        self.heap.clear();
        self.is_ranked = false;
    }

    /// `place` gives a root's id and its squared distance.
    pub(crate) fn insert(
        &mut self,
        slot: Slot,
        is_first: bool,
        place: impl Fn(Slot) -> (EntityId, Option<u64>),
        scratch: &mut Rehash<()>,
    ) -> Result<()> {
        self.set.set(slot | if is_first { IS_FIRST } else { 0 }, scratch)?;
        self.rank_again(slot, place)
    }

    /// For a root that has moved, and need not be in the backlog.
    pub(crate) fn rank_again(
        &mut self,
        slot: Slot,
        place: impl Fn(Slot) -> (EntityId, Option<u64>),
    ) -> Result<()> {
        if self.heap.len() > 2 * self.set.len() + 16 {
            self.forget_ranks();
        }
        if self.is_ranked
            && let Some(entry) = self.set.get(slot)
        {
            self.heap.try_reserve(1)?;
            self.heap.push(turn(entry, place));
        }
        Ok(())
    }

    /// Takes the next turn, and leaves its root in the set.
    pub(crate) fn next(
        &mut self,
        place: impl Fn(Slot) -> (EntityId, Option<u64>),
    ) -> Result<Option<Slot>> {
        if !self.is_ranked {
            let mut turns = std::mem::take(&mut self.heap).into_vec();
            memory::extend(&mut turns, self.set.iter().map(|(_, entry)| turn(entry, &place)))?;
            (self.heap, self.is_ranked) = (turns.into(), true);
        }
        while let Some(next @ Reverse((.., slot))) = self.heap.pop() {
            let is_current = self.set.get(slot).is_some_and(|entry| turn(entry, &place) == next);
            if is_current && self.heap.peek() != Some(&next) {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    pub(super) fn renumbered(&self, new_slot: impl Fn(Slot) -> Slot) -> Result<Self> {
        Ok(Self { set: self.set.renumbered(new_slot)?, ..Self::default() })
    }
}

#[inline]
fn turn(entry: u32, place: impl Fn(Slot) -> (EntityId, Option<u64>)) -> Turn {
    let (id, squared_distance) = place(entry & SLOT_BITS);
    let rank = if entry & IS_FIRST != 0 {
        0
    } else {
        squared_distance.map_or(u64::MAX, |squared| squared + 1)
    };
    Reverse((rank, id, entry & SLOT_BITS))
}
