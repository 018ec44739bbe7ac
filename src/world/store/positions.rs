//! Where entities are, and which of them have moved since the last tick.

use crate::bits::Marks;
use crate::simd::prefetch_item;
use crate::storage::Slot;
use crate::world::units::{NOWHERE, Point};
use crate::{EntityId, Result, memory};

/// A position beside its id, so that a batch checks a row and writes it in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Placed {
    /// [`EntityId::NONE`] once it is removed.
    pub(crate) id: EntityId,
    /// As [`Positions::pack`] gives it.
    pub(crate) planar: u64,
}

impl Placed {
    /// No row of a batch matches it, not even one with the id 0.
    pub(super) const NOBODY: Self =
        Self { id: EntityId::NONE, planar: Positions::pack([NOWHERE; 2]) };
}

const _: () = assert!(size_of::<Placed>() == 16);

/// The slots to which something has happened, with repeats, until that is too many to be worth
/// listing.
#[derive(Debug, Default)]
pub(crate) struct ChangeLog {
    slots: Vec<Slot>,
    most: usize,
    has_overflowed: bool,
}

impl ChangeLog {
    /// Following a change costs about sixteen times what passing over an entity does.
    pub(crate) fn fit(&mut self, slot_count: usize) -> Result<()> {
        let most = slot_count / 16 + 16;
        memory::reserve_total(&mut self.slots, most)?;
        self.most = most;
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, slot: Slot) {
        if self.slots.len() < self.most {
            self.slots.push(slot);
        } else {
            self.has_overflowed = true;
        }
    }

    /// Nothing if anything may have changed.
    #[inline]
    pub(crate) fn list(&self) -> Option<&[Slot]> {
        (!self.has_overflowed).then_some(&self.slots)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.has_overflowed = false;
    }
}

/// By slot. A passenger's own position is never read.
#[derive(Debug, Default)]
pub(crate) struct Positions {
    pub(crate) placed: Vec<Placed>,
    /// Empty in a planar world.
    pub(crate) heights: Vec<i32>,
    pub(crate) moved: ChangeLog,
    /// Those that may have left their cell.
    pub(crate) strays: Marks,
    has_height: bool,
}

impl Positions {
    pub(super) fn new(has_height: bool) -> Self {
        Self { has_height, ..Self::default() }
    }

    pub(super) fn grow_to(&mut self, end: usize) -> Result<()> {
        memory::grow_to(&mut self.heights, if self.has_height { end } else { 0 }, 0)?;
        self.moved.fit(end)?;
        self.strays.grow_to(end)?;
        memory::grow_to(&mut self.placed, end, Placed::NOBODY)
    }

    #[inline(always)]
    pub(crate) const fn pack([first, second]: [i32; 2]) -> u64 {
        (second as u32 as u64) << 32 | first as u32 as u64
    }

    #[inline(always)]
    pub(crate) const fn unpack(both: u64) -> [i32; 2] {
        [both as i32, (both >> 32) as i32]
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot) -> Point {
        let [first, second] = Self::unpack(self.placed[slot as usize].planar);
        [first, second, self.heights.get(slot as usize).copied().unwrap_or(0)]
    }

    #[inline(always)]
    pub(crate) fn id(&self, slot: Slot) -> EntityId {
        self.placed[slot as usize].id
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_item(&self.placed, slot as usize);
    }

    /// For an entity that is also marked as changed.
    pub(super) fn put(&mut self, slot: Slot, [first, second, height]: Point) {
        self.placed[slot as usize].planar = Self::pack([first, second]);
        if self.has_height {
            self.heights[slot as usize] = height;
        }
    }
}
