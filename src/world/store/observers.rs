//! Observers, with their views and groups.

use std::ops::Index;

use crate::bits::{BitSet, Marks};
use crate::memory::{self, HashMap};
use crate::storage::{MAX_SLOTS, SpareCapacity, TOO_MANY_SLOTS};
use crate::world::options::{ObserverId, ObserverOptions};
use crate::world::units::{Point, Range};
use crate::{EntityId, Error, ErrorKind, Result};

/// A view, checked and in steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StoredView {
    /// [`EntityId::NONE`] for a fixed point.
    pub(crate) follows: EntityId,
    pub(crate) at: Point,
    pub(crate) range: Range,
    /// 0 for the observer's.
    pub(crate) layers: u32,
    /// Nothing for the observer's. A following view ignores the number.
    pub(crate) scope: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cap {
    /// 0 for no cap.
    pub(crate) count: u32,
    pub(crate) layers: u32,
}

/// What has changed about an observer since the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edits {
    /// The bits that have flipped.
    pub(crate) layers: u32,
    pub(crate) views: bool,
    pub(crate) groups: bool,
    /// Something that can change any of its pairs.
    pub(crate) everything: bool,
    pub(crate) is_new: bool,
}

/// What every decision reads comes first.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Observer {
    /// [`ObserverId::NONE`] once it is removed.
    pub(crate) id: ObserverId,
    pub(crate) scope: u64,
    pub(crate) layers: u32,
    pub(crate) budget: u32,
    pub(crate) cap: Cap,
    /// Sorted.
    pub(crate) groups: Vec<u64>,
    pub(crate) edits: Edits,
    pub(crate) views: Vec<StoredView>,
}

const _: () = assert!(size_of::<Observer>() <= 128);

impl Observer {
    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.id != ObserverId::NONE
    }
}

/// By number. Number 0 is nobody's, and a removed observer's is reused after the next tick, with
/// all the memory that goes by that number.
#[derive(Debug, Default)]
pub(crate) struct Observers {
    all: Vec<Observer>,
    free: Vec<u32>,
    living: SpareCapacity<HashMap<ObserverId, u32>>,
    changed: Marks,
    /// The numbers in use, for loops that do not read the observer.
    used: BitSet,
}

impl Observers {
    pub(super) fn new() -> Result<Self> {
        let mut new = Self::default();
        memory::push(&mut new.all, Observer::default())?;
        Ok(new)
    }

    pub(crate) fn len(&self) -> usize {
        self.living.len()
    }

    /// Above every number in use.
    #[inline]
    pub(crate) fn number_count(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &Observer)> {
        (0..).zip(&self.all).filter(|(_, observer)| observer.exists())
    }

    #[inline]
    pub(crate) fn exists(&self, number: u32) -> bool {
        self.used.contains(number)
    }

    #[inline]
    pub(crate) fn get(&self, id: ObserverId) -> Option<u32> {
        self.living.get(&id).copied()
    }

    #[inline]
    pub(crate) fn find(&self, argument: &'static str, id: ObserverId) -> Result<u32> {
        let unknown =
            Error::new(ErrorKind::UnknownId, argument, "is not an observer of this world");
        self.get(id).ok_or(unknown.with_id(id.0))
    }

    #[inline]
    pub(crate) fn changed(&self) -> &Marks {
        &self.changed
    }

    pub(crate) fn add(&mut self, id: ObserverId, options: &ObserverOptions) -> Result<u32> {
        self.living.reserve(1)?;
        if self.free.is_empty() {
            if self.all.len() == MAX_SLOTS {
                return Err(TOO_MANY_SLOTS);
            }
            memory::reserve_total(&mut self.free, self.all.len())?;
            self.changed.grow_to(self.all.len() + 1)?;
            self.used.grow_to(self.all.len() + 1)?;
            memory::push(&mut self.all, Observer::default())?;
            self.free.push(self.all.len() as u32 - 1);
        }
        let number = self.free.pop().expect("one was just freed");
        self.living.insert(id, number);
        self.used.insert(number);
        let observer = self.edit(number);
        let ObserverOptions { scope, layers, budget } = *options;
        (observer.id, observer.scope, observer.layers, observer.budget) =
            (id, scope, layers, budget);
        observer.edits =
            Edits { layers: 0, views: true, groups: true, everything: true, is_new: true };
        Ok(number)
    }

    pub(crate) fn remove(&mut self, number: u32) {
        let observer = self.edit(number);
        let id = std::mem::take(&mut observer.id);
        observer.cap = Cap::default();
        observer.groups.clear();
        observer.views.clear();
        (observer.edits.views, observer.edits.groups) = (true, true);
        self.living.remove(&id);
        self.used.remove(number);
    }

    /// Has the next tick look at the observer. The caller says what it changes in `edits`.
    pub(crate) fn edit(&mut self, number: u32) -> &mut Observer {
        self.changed.insert(number);
        &mut self.all[number as usize]
    }

    pub(crate) fn end_tick(&mut self) {
        for &number in self.changed.list() {
            self.all[number as usize].edits = Edits::default();
            if !self.all[number as usize].exists() {
                self.free.push(number);
            }
        }
        self.changed.clear();
    }
}

impl Index<u32> for Observers {
    type Output = Observer;

    #[inline(always)]
    fn index(&self, number: u32) -> &Observer {
        &self.all[number as usize]
    }
}
