//! Where entities are, and which of them have moved since the last tick.

use crate::bits::Marks;
use crate::simd::prefetch_item;
use crate::storage::Slot;
use crate::world::units::{NOWHERE, Point};
use crate::{EntityId, Result, memory};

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
    /// [`EntityId::NONE`] where there is no entity.
    pub(crate) ids: Vec<EntityId>,
    /// As [`Self::pack`] gives them. Where there is no entity it is nowhere, so that no row of a batch
    /// matches, not even one with the id 0.
    pub(crate) planar: Vec<u64>,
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
        memory::grow_to(&mut self.ids, end, EntityId::NONE)?;
        memory::grow_to(&mut self.planar, end, Self::pack([NOWHERE; 2]))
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
        let [first, second] = Self::unpack(self.planar[slot as usize]);
        [first, second, self.heights.get(slot as usize).copied().unwrap_or(0)]
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.planar.len()
    }

    #[inline(always)]
    pub(crate) fn id(&self, slot: Slot) -> EntityId {
        self.ids[slot as usize]
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_item(&self.planar, slot as usize);
    }

    #[inline(always)]
    pub(crate) fn prefetch_with_id(&self, slot: Slot) {
        prefetch_item(&self.ids, slot as usize);
        self.prefetch(slot);
    }

    /// For an entity that is also marked as changed.
    pub(super) fn put(&mut self, slot: Slot, [first, second, height]: Point) {
        self.planar[slot as usize] = Self::pack([first, second]);
        if self.has_height {
            self.heights[slot as usize] = height;
        }
    }
}
