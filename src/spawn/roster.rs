//! The queue's spawners, found by id or by who is due next.

use super::agenda::Agenda;
use super::dead_objects::DeadObjects;
use super::spawner::Record;
use super::time::NEVER;
use super::{SpawnerId, is_mostly_empty};
use crate::storage::{FlatMap, Hashed};
use crate::{Error, ErrorKind, Result, memory};

/// How many rows are fetched into the cache together, before any of them is used.
pub(super) const PREFETCH_ROWS: usize = 32;

/// The slot where a record probably is. A wrong guess costs only time.
#[derive(Clone, Copy)]
pub(super) struct Guess(u32);

impl Guess {
    pub(super) const NONE: Self = Self(u32::MAX);
}

/// Keeps the records, their slots by id, the agenda and the dead objects in step.
#[derive(Debug)]
pub(super) struct Roster {
    /// Dense: removal moves the last record into the hole.
    records: Vec<Record>,
    slots: FlatMap<u32>,
    agenda: Agenda,
    dead: DeadObjects,
}

impl Roster {
    pub(super) fn new() -> Self {
        Self {
            records: Vec::new(),
            slots: FlatMap::default(),
            agenda: Agenda::new(),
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

    /// Guesses the slots of up to [`PREFETCH_ROWS`] ids, and starts loading them. Each step has a
    /// short loop of its own, so that the processor waits for many cache misses at once.
    #[inline]
    pub(super) fn look_ahead(&self, ids: impl Iterator<Item = SpawnerId>, guesses: &mut [Guess]) {
        let mut hashed = [Hashed::default(); PREFETCH_ROWS];
        for (hashed, id) in hashed.iter_mut().zip(ids) {
            *hashed = self.slots.prefetch(id.0);
        }
        for (guess, &id) in guesses.iter_mut().zip(&hashed) {
            *guess = self.slots.get_hashed(id).map_or(Guess::NONE, |slot| {
                self.records[slot as usize].prefetch();
                self.agenda.prefetch(slot as usize);
                Guess(slot)
            });
        }
    }

    #[inline]
    pub(super) fn change(
        &mut self,
        id: SpawnerId,
        Guess(slot): Guess,
        change: impl FnOnce(&mut Record, &mut DeadObjects) -> Result<()>,
    ) -> Result<()> {
        let slot = match self.records.get(slot as usize) {
            Some(record) if record.id() == id => slot as usize,
            _ => self.find(id).ok_or_else(|| unknown(id))?,
        };
        let record = &mut self.records[slot];
        let old_wake = record.wake();
        change(record, &mut self.dead)?;
        if record.wake() != old_wake {
            self.agenda.set(slot, record.wake());
        }
        Ok(())
    }

    pub(super) fn make_room(&mut self, additional: usize) -> Result<()> {
        memory::reserve(&mut self.records, additional)?;
        self.slots.reserve(additional)?;
        self.agenda.make_room(self.len() + additional)
    }

    /// Appends a record with a new id, for which room was made.
    pub(super) fn push(&mut self, record: Record) {
        let slot = self.len();
        self.slots.set(record.id().0, slot as u32);
        self.agenda.set(slot, record.wake());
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
        let last = self.records.len();
        self.agenda.set(last, NEVER);
        if let Some(moved) = self.records.get(hole as usize) {
            self.slots.set(moved.id().0, hole);
            self.agenda.set(hole as usize, moved.wake());
        }
    }

    /// Moves to smaller tables, if there is memory for them.
    pub(super) fn give_back_memory(&mut self) {
        let room = self.records.capacity();
        if is_mostly_empty(self.len(), room) {
            let mut smaller = Self::new();
            if smaller.make_room(self.len()).is_ok() {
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
        self.agenda.has_due(clock)
    }

    /// Spawns up to `budget` objects at the spawner that is next. Says where, and how many.
    #[inline]
    pub(super) fn spawn_next(&mut self, clock: i64, budget: u32) -> Option<(SpawnerId, u32)> {
        let slot = self.agenda.pop(clock, budget, &self.records)?;
        let record = &mut self.records[slot];
        let count = record.spawn_due(clock, budget, &mut self.dead);
        if record.wake() != NEVER {
            self.agenda.put_back(slot, record.wake());
        }
        Some((record.id(), count))
    }
}

#[cold]
fn unknown(id: SpawnerId) -> Error {
    Error::new(ErrorKind::UnknownId, "id", "is not a spawner of this queue").with_id(id.0)
}
