//! The position batch, which is the only call that most entities ever see.

use super::World;
use super::entities::{Entity, Role, unknown_entity};
use super::grid::Seat;
use super::scene::Scene;
use super::steps::{NOWHERE, Point, Scale, bad_point};
use crate::bits::bits;
use crate::simd::prefetch;
use crate::simd::proximity::{Kernel, Task};
use crate::storage::{NONE, Slot};
use crate::{BatchReport, EntityId, Error, Result, memory};

/// Rows go through each step of a batch this many at a time: one for each bit of a mask.
const CHUNK: usize = 64;

/// How many rows ahead a seat is prefetched.
const LOOKAHEAD: usize = 24;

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

    pub(super) fn direct(&mut self, entity: &Entity) {
        self.reroute(entity, Route::Seat { seat: entity.seat, shift: entity.cell_shift });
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
        T: Copy + Default + Into<f64>,
        I: IntoIterator<Item = (EntityId, [T; 3]), IntoIter: ExactSizeIterator>,
    {
        let (scene, mut rows) = (self.scene_mut()?, rows.into_iter());
        let count = rows.len();
        memory::check_rows("ids", count)?;
        let first = scene.rows.advance(count, 2 * scene.entities.slot_count())?;

        let mut report = BatchReport::default();
        let mut chunk = Chunk { first, len: 0, ids: [EntityId::NONE; _], steps: [[0; _]; 3] };
        let mut positions = [[T::default(); CHUNK]; 3];
        for start in (0..count).step_by(CHUNK) {
            (chunk.first, chunk.len) =
                (first + start, gather(&mut rows, &mut chunk.ids, &mut positions));
            scene.settings.kernel.run(Convert {
                scale: scene.scale,
                positions: &positions,
                chunk: &mut chunk,
            });
            let missed = match scene.grid.has_height() {
                false => scene.move_by_seat::<false>(&chunk),
                true => scene.move_by_seat::<true>(&chunk),
            };
            if missed != 0 {
                scene.move_by_entity(&chunk, missed, |index, error| {
                    report.skip(start + index, error)
                });
            }
        }
        Ok(report)
    }

    /// Sets what is added to every later position and fixed focus, for a game that shifts its
    /// origin. Moves nothing that is in the world already.
    pub fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        self.scene_mut()?.scale.set_origin(origin)
    }
}

/// Some consecutive rows of a batch, in steps.
struct Chunk {
    /// The number of its first row.
    first: usize,
    len: usize,
    ids: [EntityId; CHUNK],
    /// By axis. [`NOWHERE`] for a bad coordinate.
    steps: [[i32; CHUNK]; 3],
}

/// Takes up to a chunk of rows apart into columns, and returns how many there were.
#[inline(never)]
fn gather<T>(
    rows: &mut impl Iterator<Item = (EntityId, [T; 3])>,
    ids: &mut [EntityId; CHUNK],
    [xs, ys, zs]: &mut [[T; CHUNK]; 3],
) -> usize {
    for index in 0..CHUNK {
        let Some(row) = rows.next() else { return index };
        (ids[index], [xs[index], ys[index], zs[index]]) = row;
    }
    CHUNK
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions.
struct Convert<'a, T> {
    scale: Scale,
    positions: &'a [[T; CHUNK]; 3],
    chunk: &'a mut Chunk,
}

impl<T: Copy + Into<f64>> Task for Convert<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Kernel) {
        for (axis, &source) in self.scale.axes.sources().iter().enumerate() {
            let values = &self.positions[source][..self.chunk.len];
            for (steps, &value) in self.chunk.steps[axis].iter_mut().zip(values) {
                *steps = self.scale.coordinate(axis, value.into());
            }
        }
    }
}

impl Scene {
    /// Moves the roots that are in the same row and cell as last time. Returns the other rows.
    #[inline(never)]
    fn move_by_seat<const HAS_HEIGHT: bool>(&mut self, chunk: &Chunk) -> u64 {
        let rows = self.rows.rows.get(chunk.first..).unwrap_or_default();
        let known = rows.len().min(chunk.len).min(CHUNK);
        let mut missed = (known..chunk.len).fold(0, |missed, index| missed | 1 << index);
        let mut mover = self.grid.mover();
        for (index, row) in rows[..known].iter().enumerate() {
            if let Some(&Row { route: Route::Seat { seat, .. }, .. }) = rows.get(index + LOOKAHEAD)
            {
                mover.prefetch(seat);
            }
            let height = if HAS_HEIGHT { chunk.steps[2][index] } else { 0 };
            let to = [chunk.steps[0][index], chunk.steps[1][index], height];
            if let Route::Seat { seat, shift } = row.route
                && row.id == chunk.ids[index]
                && mover.nudge(seat, shift, to, HAS_HEIGHT)
            {
                continue;
            }
            missed |= 1 << index;
        }
        missed
    }

    /// For rows that are new or bad, name a passenger, or leave their cell. Each waits for a chain
    /// of cache misses, so all of them take each link of it together.
    #[inline(never)]
    fn move_by_entity(&mut self, chunk: &Chunk, missed: u64, mut skip: impl FnMut(usize, Error)) {
        let mut slots = [NONE; CHUNK];
        for index in bits(missed) {
            let known =
                self.rows.rows.get(chunk.first + index).filter(|row| row.id == chunk.ids[index]);
            slots[index] = match known.map_or(Route::Unknown, |row| row.route) {
                Route::Seat { seat, .. } => self.grid.tenant(seat),
                Route::Slot(slot) => slot,
                Route::Unknown => self.entities.get(chunk.ids[index]).unwrap_or(NONE),
            };
        }
        for slot in bits(missed).map(|index| slots[index]).filter(|&slot| slot != NONE) {
            let entity = &self.entities[slot];
            self.grid.prefetch_position(entity.seat);
            self.rows.rows.get(entity.row as usize).map(prefetch);
        }
        for index in bits(missed) {
            let to = chunk.steps.each_ref().map(|steps| steps[index]);
            let outcome = match slots[index] {
                _ if to.contains(&NOWHERE) => Err(bad_point("position")),
                NONE => Err(unknown_entity("id", chunk.ids[index])),
                slot => {
                    // A later row of this chunk may have moved it by its seat, and the last row wins.
                    let remembered = (self.entities[slot].row as usize).wrapping_sub(chunk.first);
                    if (index..chunk.len).contains(&remembered)
                        && missed >> remembered & 1 == 0
                        && chunk.ids[remembered] == chunk.ids[index]
                    {
                        continue;
                    }
                    self.move_entity(slot, chunk.first + index, to)
                }
            };
            outcome.unwrap_or_else(|error| skip(index, error));
        }
    }

    #[inline]
    fn move_entity(&mut self, slot: Slot, number: usize, to: Point) -> Result<()> {
        let entity = &mut self.entities[slot];
        self.rows.forget(entity);
        if let Some(row) = self.rows.rows.get_mut(number) {
            (*row, entity.row) = (Row { id: entity.id, route: Route::Slot(slot) }, number as u32);
        }
        if entity.role == Role::Passenger {
            return Ok(());
        }
        let has_height = self.grid.has_height();
        if entity.pending == NONE
            && self.grid.mover().nudge(entity.seat, entity.cell_shift, to, has_height)
        {
            self.rows.direct(entity);
        } else {
            self.entities.reserve_pending(1)?;
            self.entities.enlist(slot, to).at = to;
        }
        Ok(())
    }
}
