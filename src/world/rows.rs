//! What each row of the position batch named last time, counted across all the batches of a tick.
//!
//! Hashing every id would cost as much as the rest of the tick, and most callers keep their order.
//! Each entity has at most one row that leads to it: its `row`.

use super::entities::{Entity, Role};
use super::grid::Seat;
use crate::simd::prefetch_item;
use crate::storage::NONE;
use crate::{EntityId, Result, memory};

/// Rows past the last, so that a [`Rows::window`] needs no care for the end.
const PADDING: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Rows {
    ids: Vec<EntityId>,
    /// [`Seat::NONE`] if the entity must be looked up.
    seats: Vec<Seat>,
    /// The seat's cell is 2^this steps wide.
    shifts: Vec<u8>,
    next: usize,
}

impl Rows {
    /// Stands for the seat of a passenger, whose row has no effect.
    pub(super) const RIDING: Seat = Seat(Seat::NONE.0 - 1);

    pub(super) fn rewind(&mut self) {
        self.next = 0;
    }

    /// Numbers a batch's rows, and returns the first number. Remembers at most `most` rows.
    pub(super) fn advance(&mut self, count: usize, most: usize) -> Result<usize> {
        let first = if self.next < most { self.next } else { 0 };
        let len = (first + count).min(most);
        memory::grow_to(&mut self.seats, len + PADDING, Seat::NONE)?;
        memory::grow_to(&mut self.shifts, len + PADDING, 0)?;
        memory::grow_to(&mut self.ids, len, EntityId::NONE)?;
        self.next = first + count;
        Ok(first)
    }

    /// Gives the seat for each of some rows that has the same id as last time.
    #[inline(always)]
    pub(super) fn recall(&self, first: usize, ids: &[EntityId], seats: &mut [Seat]) {
        let first = first.min(self.ids.len());
        let (known, others) = seats.split_at_mut(seats.len().min(self.ids.len() - first));
        let remembered = self.ids[first..].iter().zip(&self.seats[first..]);
        for ((place, id), (last_id, &seat)) in known.iter_mut().zip(ids).zip(remembered) {
            *place = if id == last_id { seat } else { Seat::NONE };
        }
        others.fill(Seat::NONE);
    }

    /// The shifts of `N` rows, and the seats of those that are `lookahead` further on.
    #[inline(always)]
    pub(super) fn window<const N: usize>(
        &self,
        first: usize,
        lookahead: usize,
    ) -> (&[u8; N], &[Seat; N]) {
        let first = first.min(self.ids.len());
        let window =
            self.shifts[first..].first_chunk().zip(self.seats[first + lookahead..].first_chunk());
        window.expect("the padding has room for a window")
    }

    /// Notes that a row names an entity, and returns whether that is now the entity's own row.
    /// One that has another moves only when it comes here twice running, so that rows in no
    /// order cost no upkeep.
    #[inline]
    pub(super) fn note(&mut self, row: usize, entity: &mut Entity) -> bool {
        let Some(id) = self.ids.get_mut(row) else { return false };
        let is_usual = std::mem::replace(id, entity.id) == entity.id || entity.row == NONE;
        self.seats[row] = Seat::NONE;
        if is_usual {
            self.detour(entity);
            entity.row = row as u32;
        }
        is_usual
    }

    /// Lets the row of a passenger, or of a root that is not pending, do without the entity.
    #[inline]
    pub(super) fn route(&mut self, entity: &Entity) {
        if let Some(row) = self.row_of(entity) {
            self.seats[row] =
                if entity.role == Role::Passenger { Self::RIDING } else { entity.seat };
            self.shifts[row] = entity.cell_shift;
        }
    }

    /// Has an entity's row look it up again.
    #[inline]
    pub(super) fn detour(&mut self, entity: &Entity) {
        if let Some(row) = self.row_of(entity) {
            self.unseat(row);
        }
    }

    #[inline]
    pub(super) fn unseat(&mut self, row: usize) {
        self.seats[row] = Seat::NONE;
    }

    #[inline]
    pub(super) fn prefetch(&self, entity: &Entity) {
        let row = entity.row as usize;
        prefetch_item(&self.ids, row);
        prefetch_item(&self.seats, row);
        prefetch_item(&self.shifts, row);
    }

    /// The row may have been taken over by another entity since.
    #[inline]
    fn row_of(&self, entity: &Entity) -> Option<usize> {
        let row = entity.row as usize;
        (self.ids.get(row) == Some(&entity.id)).then_some(row)
    }
}
