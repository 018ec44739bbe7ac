//! Who holds what, and all the state of a pair. It knows none of the rules.
//!
//! A pair is held if, and only if, it is in its observer's table. Each observer's state has a lock
//! of its own, so that threads can decide different observers. Nobody ever waits for one.

mod backlog;

pub(crate) use backlog::Backlog;

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::simd::prefetch_address;
pub(crate) use crate::simd::scoring::{CLAIMED, OWNED, PairState};
use crate::storage::{SLOT_BITS, Slot, SlotTable};
use crate::{Result, memory};

/// The bit of an entry that says that the root counts against the observer's cap.
pub(crate) const COUNTED: u32 = 1 << 29;

/// The bit that says that it is among the observer's lingerers.
pub(crate) const LINGERING: u32 = 1 << 28;

const _: () = assert!(CLAIMED | OWNED | COUNTED | LINGERING == !SLOT_BITS);

/// The bits of an item of news.
pub(crate) const ENTERED: u32 = 1 << 31;
pub(crate) const LEFT: u32 = 1 << 30;

/// Up to this many sources are simply asked whether they hold a root.
pub(crate) const FEW_SOURCES: usize = 4;

/// A root that is held beyond the leave radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lingerer {
    pub(crate) slot: Slot,
    /// Its own, so that a tick need not read the entity.
    pub(crate) radius: u32,
    /// The first tick on which it lingered, wrapping.
    pub(crate) since: u32,
}

/// One observer's pairs.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Holdings {
    /// Has values only once updates are enabled.
    pub(crate) table: SlotTable<PairState>,
    pub(crate) lingerers: Vec<Lingerer>,
    /// Roots that may be in, but have been past the cap.
    pub(crate) capped: SlotTable<()>,
    /// Roots that may be in, but have waited for the budget.
    pub(crate) backlog: Backlog,
    /// With many sources: how many of them hold each entity.
    pub(crate) shared: SlotTable<u32>,
    /// For a source: what its receivers must decide again, each with [`ENTERED`], [`LEFT`] or neither.
    pub(crate) news: Vec<u32>,
}

impl Holdings {
    #[inline(always)]
    pub(crate) fn has_waiting(&self) -> bool {
        !(self.backlog.is_empty() && self.capped.is_empty())
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = Slot> {
        self.backlog.slots().chain(self.capped.slots())
    }

    pub(crate) fn stop_waiting(&mut self, slot: Slot) {
        self.backlog.remove(slot);
        self.capped.remove(slot);
    }

    /// A copy that just fits.
    fn renumbered(&self, new_slot: impl Fn(Slot) -> Slot + Copy) -> Result<Self> {
        let mut lingerers = Vec::new();
        let renumber = |&old: &Lingerer| Lingerer { slot: new_slot(old.slot), ..old };
        memory::extend(&mut lingerers, self.lingerers.iter().map(renumber))?;
        Ok(Self {
            table: self.table.renumbered(new_slot)?,
            lingerers,
            backlog: self.backlog.renumbered(new_slot)?,
            capped: self.capped.renumbered(new_slot)?,
            shared: self.shared.renumbered(new_slot)?,
            ..Self::default()
        })
    }
}

#[derive(Debug)]
#[repr(align(64))]
struct Locked(RwLock<Holdings>);

/// By observer's number.
#[derive(Debug, Default)]
pub(crate) struct Pairs {
    all: Vec<Locked>,
    has_states: bool,
    /// How many are held.
    pub(crate) count: usize,
}

// A panic disables the whole world, so a poisoned lock has nothing to add.
impl Pairs {
    pub(crate) fn grow_to(&mut self, end: usize) -> Result<()> {
        let table = if self.has_states { SlotTable::default } else { SlotTable::without_values };
        let blank = || Locked(RwLock::new(Holdings { table: table(), ..Holdings::default() }));
        memory::grow_with(&mut self.all, end, blank)
    }

    #[inline]
    pub(crate) fn read(&self, observer: u32) -> RwLockReadGuard<'_, Holdings> {
        self.all[observer as usize].0.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn write(&self, observer: u32) -> RwLockWriteGuard<'_, Holdings> {
        self.all[observer as usize].0.write().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, observer: u32) -> &mut Holdings {
        self.all[observer as usize].0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, observer: u32) {
        let start = self.all.as_ptr().wrapping_add(observer as usize).cast::<[u8; 64]>();
        // The rest is seldom read.
        (0..3).for_each(|line| prefetch_address(start.wrapping_add(line)));
    }

    /// Drops all that an observer holds or waits for, and keeps the memory.
    pub(crate) fn clear(&mut self, observer: u32) {
        self.count -= self.get_mut(observer).table.len();
        let holdings = self.get_mut(observer);
        holdings.table.clear();
        holdings.lingerers.clear();
        holdings.backlog.clear();
        holdings.capped.clear();
        holdings.shared.clear();
    }

    /// Gives back the memory that an observer does not use, unless there is none for the copy.
    /// Returns about how many pairs it had room for.
    pub(crate) fn shrink(&mut self, observer: u32) -> usize {
        let holdings = self.get_mut(observer);
        let capacity =
            holdings.table.capacity() + holdings.capped.capacity() + holdings.backlog.capacity();
        if let Ok(smaller) = holdings.renumbered(|slot| slot) {
            *holdings = smaller;
        }
        capacity
    }

    /// Gives every pair, from now on, a state.
    pub(crate) fn add_states(&mut self, state: PairState) -> Result<()> {
        let numbers = 0..self.all.len() as u32;
        numbers.clone().try_for_each(|number| self.get_mut(number).table.reserve_values())?;
        numbers.for_each(|number| self.get_mut(number).table.add_values(state));
        self.has_states = true;
        Ok(())
    }

    /// `observers` lists the old numbers in their new order, and `slots` has each slot's new one.
    pub(crate) fn renumbered(&self, observers: &[u32], slots: &[Slot]) -> Result<Self> {
        let mut new = Self { all: Vec::new(), ..*self };
        new.grow_to(observers.len())?;
        for (number, &old) in (0..).zip(observers) {
            *new.get_mut(number) = self.read(old).renumbered(|slot| slots[slot as usize])?;
        }
        Ok(new)
    }
}
