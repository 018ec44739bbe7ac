//! The position batch, which is the only call that most entities ever see.

use super::entities::{Entity, Role, unknown_entity};
use super::grid::Seat;
use super::scene::Scene;
use super::steps::{Point, bad_point};
use super::{Axes, World};
use crate::storage::{NONE, Slot};
use crate::{BatchReport, EntityId, Result, memory};

/// How many rows ahead a seat is prefetched.
const LOOKAHEAD: usize = 16;

/// Where a row's position goes.
#[derive(Clone, Copy, Debug)]
enum Route {
    Unknown,
    /// Straight to the grid, in a cell that is 2^`shift` wide.
    Seat {
        seat: Seat,
        shift: u8,
    },
    /// By way of the entity, which rides or is pending.
    Slot(Slot),
}

#[derive(Clone, Copy, Debug)]
struct Row {
    id: EntityId,
    route: Route,
}

/// What each row named last time, counted across all the batches of a tick.
///
/// Hashing every id would cost as much as the rest of the tick, and most callers keep their order.
#[derive(Debug, Default)]
pub(super) struct Rows {
    rows: Vec<Row>,
    next: usize,
}

impl Rows {
    pub(super) fn rewind(&mut self) {
        self.next = 0;
    }

    pub(super) fn direct(&mut self, entity: &Entity, shift: u8) {
        self.reroute(entity, Route::Seat { seat: entity.seat, shift });
    }

    pub(super) fn detour(&mut self, slot: Slot, entity: &Entity) {
        self.reroute(entity, Route::Slot(slot));
    }

    pub(super) fn forget(&mut self, entity: &mut Entity) {
        self.reroute(entity, Route::Unknown);
        entity.row = NONE;
    }

    /// The row may have been taken over by another entity since.
    #[inline]
    fn reroute(&mut self, entity: &Entity, route: Route) {
        if let Some(row) = self.rows.get_mut(entity.row as usize).filter(|row| row.id == entity.id)
        {
            row.route = route;
        }
    }

    /// Numbers a batch's rows, and returns the first number. Remembers at most `most` rows.
    fn advance(&mut self, count: usize, most: usize) -> Result<usize> {
        let first = if self.next < most { self.next } else { 0 };
        let unknown = Row { id: EntityId::NONE, route: Route::Unknown };
        memory::grow_to(&mut self.rows, (first + count).min(most), unknown)?;
        self.next = first + count;
        Ok(first)
    }
}

impl World {
    /// Moves entities. Send all of them or only those that moved, in one batch or in several.
    /// It is fastest if the ids come in the same order on every tick.
    ///
    /// Each row stands alone: a bad one is skipped and reported, and the last good one for an id
    /// wins. A passenger's row is checked, and has no effect.
    pub fn set_positions<T, I>(&mut self, rows: I) -> Result<BatchReport>
    where
        T: Into<f64>,
        I: IntoIterator<Item = (EntityId, [T; 3]), IntoIter: ExactSizeIterator>,
    {
        let scene = self.scene_mut()?;
        let rows = rows.into_iter().map(|(id, position)| (id, position.map(T::into)));
        memory::check_rows("ids", rows.len())?;
        let first = scene.rows.advance(rows.len(), 2 * scene.entities.slot_count())?;
        Ok(match scene.scale.axes {
            Axes::Xz => scene.move_all(rows, first, Axes::Xz),
            Axes::Xy => scene.move_all(rows, first, Axes::Xy),
            Axes::Xyz => scene.move_all(rows, first, Axes::Xyz),
        })
    }

    /// Sets what is added to every later position and fixed focus, for a game that shifts its
    /// origin. Moves nothing that is in the world already.
    pub fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        self.scene_mut()?.scale.set_origin(origin)
    }
}

impl Scene {
    #[inline(always)]
    fn move_all(
        &mut self,
        rows: impl Iterator<Item = (EntityId, [f64; 3])>,
        first: usize,
        axes: Axes,
    ) -> BatchReport {
        let scale = self.scale.with_axes(axes);
        let mut report = BatchReport::default();
        for (number, (id, position)) in (first..).zip(rows) {
            if let Some(&Row { route: Route::Seat { seat, .. }, .. }) =
                self.rows.rows.get(number + LOOKAHEAD)
            {
                self.grid.prefetch_position(seat);
            }
            let Some(to) = scale.try_point(position) else {
                report.skip(number - first, bad_point("position"));
                continue;
            };
            if let Some(&Row { id: known, route: Route::Seat { seat, shift } }) =
                self.rows.rows.get(number)
                && known == id
                && self.grid.nudge(seat, shift, to, axes == Axes::Xyz)
            {
                continue;
            }
            if let Err(error) = self.move_by_entity(number, id, to) {
                report.skip(number - first, error);
            }
        }
        report
    }

    /// For a row that is new, names a passenger, or leaves its cell.
    #[inline(never)]
    fn move_by_entity(&mut self, number: usize, id: EntityId, to: Point) -> Result<()> {
        let known = self.rows.rows.get(number).filter(|row| row.id == id);
        let slot = match known.map_or(Route::Unknown, |row| row.route) {
            Route::Seat { seat, .. } => self.grid.tenant(seat),
            Route::Slot(slot) => slot,
            Route::Unknown => {
                let slot = self.entities.get(id).ok_or(unknown_entity("id", id))?;
                self.rows.forget(&mut self.entities[slot]);
                if let Some(row) = self.rows.rows.get_mut(number) {
                    *row = Row { id, route: Route::Slot(slot) };
                    self.entities[slot].row = number as u32;
                }
                slot
            }
        };
        let entity = &self.entities[slot];
        if entity.role == Role::Passenger {
            return Ok(());
        }
        if entity.pending == NONE {
            let shift = self.grid.level_of(entity.seat).shift();
            if self.grid.nudge(entity.seat, shift, to, self.grid.has_height()) {
                self.rows.direct(entity, shift);
                return Ok(());
            }
        }
        self.entities.reserve_pending(1)?;
        self.entities.enlist(slot, to).at = to;
        self.rows.detour(slot, &self.entities[slot]);
        Ok(())
    }
}
