//! The queue's spawners, found by id or by who is due next.

use super::dead_objects::DeadObjects;
use super::min_tree::Key;
use super::spawner::Record;
use super::wake_queue::WakeQueue;
use super::{SpawnerId, is_mostly_empty};
use crate::storage::{FlatMap, Hashed};
use crate::{Error, ErrorKind, Result, memory};

/// How many rows are fetched into the cache together, before any of them is used.
pub(super) const PREFETCH_ROWS: usize = 32;

/// The slot where a record probably is. A wrong hint costs only time.
#[derive(Clone, Copy)]
pub(super) struct SlotHint(u32);

impl SlotHint {
    pub(super) const NONE: Self = Self(u32::MAX);
}

/// Keeps the records, their slots by id, the wake queue and the dead objects in step.
#[derive(Debug)]
pub(super) struct SpawnerTable {
    /// Dense: removal moves the last record into the hole.
    records: Vec<Record>,
    slots: FlatMap<u32>,
    wakes: WakeQueue,
    dead: DeadObjects,
}

impl SpawnerTable {
    pub(super) fn new() -> Self {
        Self {
            records: Vec::new(),
            slots: FlatMap::default(),
            wakes: WakeQueue::new(),
            dead: DeadObjects::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn records(&self) -> &[Record] {
        &self.records
    }

    #[inline]
    fn find(&self, id: SpawnerId) -> Option<usize> {
        self.slots.get(id.0).map(|slot| slot as usize)
    }

    pub(super) fn get(&self, id: SpawnerId) -> Result<&Record> {
        self.find(id).map(|slot| &self.records[slot]).ok_or_else(|| unknown(id))
    }

    /// For changes that leave the record's wake alone.
    pub(super) fn get_mut(&mut self, id: SpawnerId) -> Result<&mut Record> {
        self.find(id).map(|slot| &mut self.records[slot]).ok_or_else(|| unknown(id))
    }

    /// Finds the slots of up to [`PREFETCH_ROWS`] ids, and starts loading them. Each step has a
    /// short loop of its own, so that the processor waits for many cache misses at once.
    #[inline]
    pub(super) fn prefetch(&self, ids: impl Iterator<Item = SpawnerId>, hints: &mut [SlotHint]) {
        let mut hashed = [Hashed::default(); PREFETCH_ROWS];
        for (hashed, id) in hashed.iter_mut().zip(ids) {
            *hashed = self.slots.prefetch(id.0);
        }
        for (hint, &id) in hints.iter_mut().zip(&hashed) {
            *hint = self.slots.get_hashed(id).map_or(SlotHint::NONE, |slot| {
                self.records[slot as usize].prefetch();
                self.wakes.prefetch(slot as usize);
                SlotHint(slot)
            });
        }
    }

    #[inline]
    pub(super) fn change(
        &mut self,
        id: SpawnerId,
        SlotHint(slot): SlotHint,
        change: impl FnOnce(&mut Record, &mut DeadObjects) -> Result<()>,
    ) -> Result<()> {
        let slot = match self.records.get(slot as usize) {
            Some(record) if record.id() == id => slot as usize,
            _ => self.find(id).ok_or_else(|| unknown(id))?,
        };
        let record = &mut self.records[slot];
        let old_key = record.key();
        change(record, &mut self.dead)?;
        if record.key() != old_key {
            self.wakes.update(slot, old_key, record.key());
        }
        Ok(())
    }

    pub(super) fn reserve(&mut self, additional: usize) -> Result<()> {
        memory::reserve(&mut self.records, additional)?;
        self.slots.reserve(additional)?;
        self.wakes.reserve_total(self.len() + additional)
    }

    /// Appends a record with a new id, for which room was made.
    pub(super) fn push(&mut self, record: Record) {
        let slot = self.len();
        self.slots.set(record.id().0, slot as u32);
        self.wakes.update(slot, Key::IDLE, record.key());
        self.records.push(record);
    }

    /// Undoes the pushes that took it past `length`.
    pub(super) fn truncate(&mut self, length: usize) {
        while let Some(last) = self.records[length..].last() {
            self.remove(last.id());
        }
    }

    pub(super) fn remove(&mut self, id: SpawnerId) {
        let Some(hole) = self.slots.get(id.0) else { return };
        self.slots.remove(id.0);
        let removed = self.records.swap_remove(hole as usize);
        removed.timers().iter().for_each(|timer| self.dead.remove(id, timer));
        self.wakes.update(hole as usize, removed.key(), Key::IDLE);
        if let Some(moved) = self.records.get(hole as usize) {
            self.slots.set(moved.id().0, hole);
            self.wakes.update(self.records.len(), moved.key(), Key::IDLE);
            self.wakes.update(hole as usize, Key::IDLE, moved.key());
        }
    }

    /// Moves to smaller tables, if there is memory for them.
    pub(super) fn shrink_if_mostly_empty(&mut self) {
        let room = self.records.capacity();
        if is_mostly_empty(self.len(), room) {
            let mut smaller = Self::new();
            if smaller.reserve(self.len()).is_ok() {
                self.records.drain(..).for_each(|record| smaller.push(record));
                std::mem::swap(&mut smaller.dead, &mut self.dead);
                *self = smaller;
                crate::system::release_pages_of(room);
            }
        }
        self.dead.shrink_if_mostly_empty();
    }

    #[inline]
    pub(super) fn has_due(&self, clock: i64) -> bool {
        self.wakes.has_due(clock)
    }

    /// Spawns up to `budget` objects at the spawner that is next. Says where, and how many.
    #[inline]
    pub(super) fn spawn_next(&mut self, clock: i64, budget: u32) -> Option<(SpawnerId, u32)> {
        let slot = self.wakes.pop(clock, |slot| self.records[slot].prefetch())?;
        let record = &mut self.records[slot];
        let count = record.spawn_due(clock, budget, &mut self.dead);
        if record.key() != Key::IDLE {
            self.wakes.update(slot, Key::IDLE, record.key());
        }
        Some((record.id(), count))
    }
}

#[cold]
fn unknown(id: SpawnerId) -> Error {
    Error::new(ErrorKind::UnknownId, "id", "is not a spawner of this queue").with_id(id.0)
}
