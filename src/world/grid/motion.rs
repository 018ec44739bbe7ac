//! Moving roots within their cells, and the list of what changed since the last tick.

use super::level::is_same_cell;
use super::{Grid, Seat};
use crate::simd::prefetch;
use crate::simd::proximity::Lanes;
use crate::world::steps::{NOWHERE, Point};
use crate::{Result, memory};

/// A seat whose root moved, came or went.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::world) struct Stir {
    pub(in crate::world) seat: Seat,
    /// Where it moved from. [`NOWHERE`] if it came or went.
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

    pub(super) fn came_or_went(&mut self, seat: Seat) {
        if let Some(place) = self.room.get_mut(self.len) {
            *place = Stir { seat, from: [NOWHERE; 3] };
            self.len += 1;
        }
    }
}

/// All that a loop of moves writes, borrowed once so that it can stay in registers.
pub(in crate::world) struct Mover<'a> {
    planar: &'a mut [Lanes<[i32; 2]>],
    heights: &'a mut [Lanes<i32>],
    room: std::slice::IterMut<'a, Stir>,
    stirred: &'a mut usize,
}

impl Mover<'_> {
    #[inline(always)]
    pub(in crate::world) fn prefetch(&self, seat: Seat) {
        prefetch(&self.planar[seat.block() as usize].0[seat.lane()]);
    }

    /// Moves a root within its cell, which is 2^`shift` wide. Refuses to move it out.
    #[inline(always)]
    pub(in crate::world) fn nudge(
        &mut self,
        seat: Seat,
        shift: u8,
        to: Point,
        has_height: bool,
    ) -> bool {
        let (block, lane) = (seat.block() as usize, seat.lane());
        let planar = &mut self.planar[block].0[lane];
        let height = has_height.then(|| &mut self.heights[block].0[lane]);
        let from = [planar[0], planar[1], height.as_deref().copied().unwrap_or(0)];
        if !is_same_cell(from, to, shift) {
            return false;
        }
        *planar = [to[0], to[1]];
        if let Some(height) = height {
            *height = to[2];
        }
        if self.room.len() != 0
            && (0..3).any(|axis| from[axis] != to[axis])
            && let Some(place) = self.room.next()
        {
            *place = Stir { seat, from };
            *self.stirred += 1;
        }
        true
    }
}

impl Grid {
    #[inline(always)]
    pub(in crate::world) fn mover(&mut self) -> Mover<'_> {
        let Stirred { room, len } = &mut self.stirred;
        Mover {
            planar: &mut self.planar,
            heights: &mut self.heights,
            room: room[*len..].iter_mut(),
            stirred: len,
        }
    }

    /// The seats that changed since the last tick. Nothing if so many did that it is quicker for
    /// every observer to scan its cells.
    pub(in crate::world) fn stirred(&self) -> Option<&[Stir]> {
        let Stirred { room, len } = &self.stirred;
        (*len < room.len()).then(|| &room[..*len])
    }
}
