//! Roots that are held beyond the leave radius. They have no marks, and are looked at on every tick.

use crate::storage::{Shrink, Slot};
use crate::world::grid::Seat;
use crate::world::rules::{Eye, View, Zone, is_in_linger_range};
use crate::world::steps::NOWHERE;
use crate::{Result, memory};

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(in crate::world) struct Lingerer {
    pub(in crate::world) slot: Slot,
    /// With these two, a lingerer that has not changed needs no look at its entity.
    pub(in crate::world) seat: Seat,
    pub(super) radius: u32,
    pub(in crate::world) ticks: u16,
}

impl Lingerer {
    /// Whether it is still in its seat, and outside.
    #[inline(always)]
    pub(super) fn is_away(&self, view: &View<'_>) -> bool {
        let at = view.scene.grid.position(self.seat);
        at[0] != NOWHERE && Zone::is_outside(at, self.radius, view.eyes, view.scene.settings.margin)
    }
}

/// A list that keeps the room beyond its end, so that it can be appended to without a branch.
#[derive(Debug, Default)]
pub(in crate::world) struct Lingerers {
    room: Vec<Lingerer>,
    len: usize,
}

impl Lingerers {
    #[inline(always)]
    pub(in crate::world) fn all(&self) -> &[Lingerer] {
        &self.room[..self.len]
    }

    pub(super) fn all_mut(&mut self) -> &mut [Lingerer] {
        &mut self.room[..self.len]
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, lingerer: Lingerer) -> Result<()> {
        self.spare(1)?[0] = lingerer;
        self.len += 1;
        Ok(())
    }

    /// Appends those of `old` that merely stay away for another tick, and lists the others.
    #[inline(never)]
    pub(super) fn age(
        &mut self,
        old: &[Lingerer],
        view: &View<'_>,
        others: &mut Self,
    ) -> Result<()> {
        let (kept, rest) = (self.spare(old.len())?, others.spare(old.len())?);
        let count = match *view.eyes {
            [Eye { at: [first, second, _], radius }] if !view.scene.grid.has_height() => {
                partition(old, view, &[Eye { at: [first, second, 0], radius }], false, [kept, rest])
            }
            _ => partition(old, view, view.eyes, true, [kept, rest]),
        };
        self.len += count;
        others.len += old.len() - count;
        Ok(())
    }

    #[inline(always)]
    fn spare(&mut self, count: usize) -> Result<&mut [Lingerer]> {
        if self.room.len() < self.len + count {
            self.grow(count)?;
        }
        Ok(&mut self.room[self.len..][..count])
    }

    #[cold]
    fn grow(&mut self, count: usize) -> Result<()> {
        memory::grow_to(&mut self.room, self.len + count.max(64), Lingerer::default())
    }
}

impl Shrink for Lingerers {
    fn shrink(&mut self) {
        self.room.truncate(self.len);
        self.room.shrink();
    }
}

/// Returns how many are kept. Which are cannot be predicted, so this does not branch on it.
#[inline(always)]
fn partition(
    old: &[Lingerer],
    view: &View<'_>,
    eyes: &[Eye],
    has_height: bool,
    [kept, rest]: [&mut [Lingerer]; 2],
) -> usize {
    let (positions, settings) = (view.scene.grid.positions().flat(has_height), view.scene.settings);
    let mut count = 0;
    for (index, lingerer) in old.iter().enumerate() {
        let at = positions.at(lingerer.seat);
        let is_outside = Zone::is_outside(at, lingerer.radius, eyes, settings.margin);
        let is_in_range = is_in_linger_range(at, lingerer.radius, eyes, settings.margin);
        let stays =
            (at[0] != NOWHERE) & is_outside & is_in_range & settings.may_linger(lingerer.ticks);
        (kept[count], rest[index - count]) = (*lingerer, *lingerer);
        kept[count].ticks = lingerer.ticks.wrapping_add(1);
        count += usize::from(stays);
    }
    count
}
