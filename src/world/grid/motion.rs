//! Moving roots within their cells, and the list of what changed since the last tick.

use super::level::is_same_cell;
use super::{Grid, Seat};
use crate::simd::prefetch_item;
use crate::simd::proximity::Lanes;
use crate::world::steps::Point;
use crate::{Result, memory};

/// A seat whose root moved, came or went.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::world) struct Stir {
    pub(in crate::world) seat: Seat,
    /// Where the root was. Nowhere, if it came.
    pub(in crate::world) from: Point,
}

/// A list of fixed room. Once that is full, it stands for "too many to list".
#[derive(Debug, Default)]
pub(super) struct Stirred {
    room: Vec<Stir>,
    len: usize,
}

impl Stirred {
    pub(super) fn reset(&mut self, room: usize) -> Result<()> {
        self.len = 0;
        self.room.truncate(room);
        memory::grow_to(&mut self.room, room, Stir::default())
    }

    #[inline(always)]
    pub(super) fn note(&mut self, seat: Seat, from: Point) {
        if let Some(place) = self.room.get_mut(self.len) {
            *place = Stir { seat, from };
            self.len += 1;
        }
    }
}

/// All that a loop of moves writes, borrowed once so that it can stay in registers.
pub(in crate::world) struct Mover<'a> {
    planar: &'a mut [[i32; 2]],
    heights: &'a mut [i32],
    stirred: &'a mut Stirred,
}

impl Mover<'_> {
    #[inline(always)]
    pub(in crate::world) fn prefetch(&self, seat: Seat) {
        prefetch_item(self.planar, seat.index());
    }

    /// Moves a root within its cell, which is 2^`shift` wide. Refuses to move it out, and refuses
    /// a seat that does not exist. `is_listed` may be false only once the grid is not quiet.
    #[inline(always)]
    pub(in crate::world) fn nudge(
        &mut self,
        (seat, shift): (Seat, u8),
        to: Point,
        has_height: bool,
        is_listed: bool,
    ) -> bool {
        let Some(planar) = self.planar.get_mut(seat.index()) else { return false };
        let height = has_height.then(|| &mut self.heights[seat.index()]);
        let from = [planar[0], planar[1], height.as_deref().copied().unwrap_or(0)];
        if !is_same_cell(from, to, shift) {
            return false;
        }
        *planar = [to[0], to[1]];
        if let Some(height) = height {
            *height = to[2];
        }
        if is_listed && (0..3).any(|axis| from[axis] != to[axis]) {
            self.stirred.note(seat, from);
        }
        true
    }
}

impl Grid {
    #[inline(always)]
    pub(in crate::world) fn mover(&mut self) -> Mover<'_> {
        Mover {
            planar: Lanes::flatten_mut(&mut self.planar),
            heights: Lanes::flatten_mut(&mut self.heights),
            stirred: &mut self.stirred,
        }
    }

    /// Has everyone scan on this tick.
    pub(in crate::world) fn stir_everything(&mut self) {
        self.stirred.len = self.stirred.room.len();
    }

    /// The seats that changed since the last tick, while the grid is quiet. Nothing if so many did
    /// that it is quicker for every observer to scan its cells.
    #[inline]
    pub(in crate::world) fn stirred(&self) -> Option<&[Stir]> {
        let Stirred { room, len } = &self.stirred;
        (*len < room.len()).then(|| &room[..*len])
    }
}
