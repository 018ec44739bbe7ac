//! Pairs that have an override, or that a claim passes through: a sparse matrix.
//!
//! Each observer has a table of its own, so that no call waits for one huge table to grow.

use crate::bits::BitSet;
use crate::storage::{LinkedLists, NONE, Rehash, Slot, SlotTable};
use crate::world::options::Override;
use crate::{Result, memory};

/// The fraction of √2. Callers set overrides in the order of `held`, which is that of a table with
/// the usual multiplier.
const ROOT_TWO: u64 = 0x6A09_E667_F3BC_C909;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exception {
    pub(crate) observer: u32,
    pub(crate) rule: Option<Override>,
    // The rest is as of the last tick, or of the one under way.
    pub(crate) is_claimed: bool,
    /// Whether it is in [`Exceptions::changed`].
    is_listed: bool,
    /// How many of the entity's riders the observer claims.
    pub(crate) claimed_riders: u32,
    /// The carrier that counts it among those.
    pub(crate) counted_by: Option<Slot>,
}

#[derive(Debug, Default)]
pub(crate) struct Exceptions {
    lists: LinkedLists<Exception>,
    /// Each entity's list.
    heads: Vec<u32>,
    /// The entities whose list is not empty.
    listed: BitSet,
    /// Each observer's nodes.
    tables: Vec<SlotTable<u32, ROOT_TWO>>,
    /// The pairs whose override has changed, in one list.
    changed: LinkedLists<(u32, Slot)>,
    last_changed: Option<u32>,
    scratch: Rehash<u32>,
}

impl Exceptions {
    pub(crate) fn len(&self) -> usize {
        self.lists.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, observer: u32, slot: Slot) -> Option<&Exception> {
        self.node(observer, slot).map(|node| &self.lists[node])
    }

    #[inline]
    pub(crate) fn of_entity(&self, slot: Slot) -> impl Iterator<Item = &Exception> {
        self.lists.iter(if self.listed.contains(slot) { self.heads[slot as usize] } else { NONE })
    }

    pub(crate) fn of_observer(&self, observer: u32) -> impl Iterator<Item = (Slot, &Exception)> {
        self.tables.get(observer as usize).into_iter().flat_map(move |table| {
            table.iter().map(move |(place, slot)| (slot, &self.lists[table.value(place)]))
        })
    }

    pub(crate) fn changed(&self) -> impl Iterator<Item = (u32, Slot)> {
        self.changed.iter(self.last_changed.unwrap_or(NONE)).copied()
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.changed.len() != 0
    }

    /// Makes room for `count` more in all. Each observer's share needs [`Self::reserve_for`] too.
    pub(crate) fn reserve(&mut self, count: usize, slot_count: usize) -> Result<()> {
        self.lists.reserve(count)?;
        self.listed.grow_to(slot_count)?;
        memory::grow_to(&mut self.heads, slot_count, NONE)?;
        self.changed.reserve(count)
    }

    pub(crate) fn reserve_for(&mut self, observer: u32, count: usize) -> Result<()> {
        memory::grow_with(&mut self.tables, observer as usize + 1, SlotTable::default)?;
        self.tables[observer as usize].reserve(count, &mut self.scratch)
    }

    /// A cleared override keeps its record until the next tick, since the pair may be held by it.
    pub(crate) fn set_override(&mut self, observer: u32, slot: Slot, rule: Option<Override>) {
        if self.get(observer, slot).and_then(|exception| exception.rule) == rule {
            return;
        }
        let exception = self.entry(observer, slot);
        exception.rule = rule;
        if !std::mem::replace(&mut exception.is_listed, true) {
            self.changed.push(self.last_changed.get_or_insert(NONE), (observer, slot));
        }
    }

    /// Finds or makes a record. Room must have been reserved.
    pub(crate) fn entry(&mut self, observer: u32, slot: Slot) -> &mut Exception {
        let node = self.node(observer, slot).unwrap_or_else(|| {
            let blank = Exception { observer, ..Exception::default() };
            let node = self.lists.push(&mut self.heads[slot as usize], blank);
            self.tables[observer as usize].insert(slot, node);
            self.listed.insert(slot);
            node
        });
        &mut self.lists[node]
    }

    pub(crate) fn remove(&mut self, observer: u32, slot: Slot) {
        let Some(node) = self.node(observer, slot) else { return };
        self.tables[observer as usize].remove(slot);
        self.lists.remove(&mut self.heads[slot as usize], node);
        self.listed.set(slot, self.heads[slot as usize] != NONE);
    }

    pub(crate) fn end_tick(&mut self) {
        while let Some(head) = self.last_changed.as_mut().filter(|head| **head != NONE) {
            let (observer, slot) = self.changed[*head];
            self.changed.remove(head, *head);
            if let Some(node) = self.node(observer, slot) {
                self.lists[node].is_listed = false;
            }
        }
    }

    #[inline(always)]
    fn node(&self, observer: u32, slot: Slot) -> Option<u32> {
        if !self.listed.contains(slot) {
            return None;
        }
        let table = self.tables.get(observer as usize)?;
        table.find(slot).map(|place| table.value(place))
    }
}
