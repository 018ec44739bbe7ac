//! The position batch, which is the only call that most entities ever see.

use std::array;

use super::entities::{Role, unknown_entity};
use super::grid::Seat;
use super::rows::Rows;
use super::scene::Scene;
use super::steps::{Coordinate, Extent, NOWHERE, Point, Scale, bad_point};
use super::{Axes, World};
use crate::bits::bits;
use crate::simd::prefetch;
use crate::simd::proximity::{Kernel, Task};
use crate::storage::{Hashed, NONE, Slot};
use crate::system::with_default_floats;
use crate::{BatchReport, EntityId, Result, memory};

/// Rows go through each step of a batch this many at a time: one for each bit of a mask.
const CHUNK: usize = 64;

/// How many rows ahead a seat is prefetched.
const LOOKAHEAD: usize = 32;

/// Roots that leave their cells are put off until there are this many.
const STRAYS: usize = 32;

impl World {
    /// Moves entities. Send all of them or only those that moved, in one batch or in several.
    /// It is fastest if the ids come in the same order on every tick.
    ///
    /// Each row stands alone: a bad one is skipped and reported, and the last good one for an id
    /// wins. A passenger's row is checked, and has no effect. Check the report, or watch
    /// [`Stats::rows_skipped`](super::Stats::rows_skipped): a skipped entity stays where it was.
    pub fn set_positions<T, I>(&mut self, rows: I) -> Result<BatchReport>
    where
        T: Coordinate,
        I: IntoIterator<Item = (EntityId, [T; 3]), IntoIter: ExactSizeIterator>,
    {
        let (scene, mut rows) = (self.scene_mut()?, rows.into_iter());
        let count = rows.len();
        memory::check_rows("ids", count)?;
        let first = scene.rows.advance(count, 2 * scene.entities.slot_count())?;

        let mut batch = Batch::new(scene, first);
        let mut raw = Raw { planar: [[T::default(); 2]; _], heights: [T::default(); _] };
        for start in (0..count).step_by(CHUNK) {
            let ids = &mut batch.chunk.ids;
            batch.chunk.len = match batch.scene.scale.axes {
                Axes::Xz => raw.gather::<2, false>(&mut rows, ids),
                Axes::Xy => raw.gather::<1, false>(&mut rows, ids),
                Axes::Xyz => raw.gather::<2, true>(&mut rows, ids),
            };
            batch.chunk.first = first + start;
            let Scene { settings, scale, rows, .. } = &*batch.scene;
            let convert = Convert { scale: *scale, rows, raw: &raw, chunk: &mut batch.chunk };
            with_default_floats(|| settings.kernel.run(convert));
            batch.move_chunk();
        }
        batch.enlist_strays();
        batch.scene.rows_skipped += batch.report.skipped() as u64;
        Ok(batch.report)
    }

    /// Sets what is added to every later position and fixed focus, for a game that shifts its
    /// origin. Moves nothing that is in the world already.
    pub fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        self.scene_mut()?.scale.set_origin(origin)
    }
}

/// A chunk's coordinates as the caller gave them, on the axes of a [`Point`].
struct Raw<T> {
    planar: [[T; 2]; CHUNK],
    heights: [T; CHUNK],
}

impl<T: Copy> Raw<T> {
    /// Takes up to a chunk of rows apart, and returns how many there were.
    #[inline(always)]
    fn gather<const SECOND: usize, const HAS_HEIGHT: bool>(
        &mut self,
        rows: &mut impl Iterator<Item = (EntityId, [T; 3])>,
        ids: &mut [EntityId; CHUNK],
    ) -> usize {
        for (index, place) in ids.iter_mut().enumerate() {
            let Some((id, position)) = rows.next() else { return index };
            (*place, self.planar[index]) = (id, [position[0], position[SECOND]]);
            if HAS_HEIGHT {
                self.heights[index] = position[1];
            }
        }
        CHUNK
    }
}

/// Some consecutive rows of a batch, in steps. A bad coordinate is [`NOWHERE`].
struct Chunk {
    /// The number of its first row.
    first: usize,
    len: usize,
    ids: [EntityId; CHUNK],
    planar: [[i32; 2]; CHUNK],
    heights: [i32; CHUNK],
    /// Where each row's entity sits, if the row has the same id as last time.
    seats: [Seat; CHUNK],
    extents: Extents,
}

/// The extent for each planar coordinate of a chunk, so that a loop need not tell the axes apart.
struct Extents {
    least: [i32; 2 * CHUNK],
    span: [u32; 2 * CHUNK],
    origin: [i32; 2 * CHUNK],
}

impl Chunk {
    #[inline(always)]
    fn point(&self, index: usize) -> Point {
        [self.planar[index][0], self.planar[index][1], self.heights[index]]
    }
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions.
struct Convert<'a, T> {
    scale: Scale,
    rows: &'a Rows,
    raw: &'a Raw<T>,
    chunk: &'a mut Chunk,
}

impl<T: Coordinate> Task for Convert<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Kernel) {
        let Self { scale, rows, raw, chunk } = self;
        let (Extents { least, span, origin }, len) = (&chunk.extents, chunk.len.min(CHUNK));
        let (steps, values) = (chunk.planar.as_flattened_mut(), raw.planar.as_flattened());
        for index in 0..2 * len {
            let extent = Extent { least: least[index], span: span[index], origin: origin[index] };
            steps[index] = scale.coordinate(extent, values[index]);
        }
        if scale.axes == Axes::Xyz {
            for (steps, &value) in chunk.heights[..len].iter_mut().zip(&raw.heights) {
                *steps = scale.coordinate(scale.extents[2], value);
            }
        }
        rows.recall(chunk.first, &chunk.ids[..chunk.len], &mut chunk.seats[..chunk.len]);
    }
}

/// A root that leaves its cell.
#[derive(Clone, Copy, Default)]
struct Stray {
    seat: Seat,
    to: Point,
    /// Its row's number.
    row: usize,
}

struct Batch<'a> {
    scene: &'a mut Scene,
    /// The number of its first row.
    first: usize,
    chunk: Chunk,
    strays: [Stray; STRAYS],
    stray_count: usize,
    report: BatchReport,
}

impl<'a> Batch<'a> {
    fn new(scene: &'a mut Scene, first: usize) -> Self {
        let extent = |index: usize| scene.scale.extents[index % 2];
        let chunk = Chunk {
            first,
            len: 0,
            ids: [EntityId::NONE; _],
            planar: [[0; 2]; _],
            heights: [0; _],
            seats: [Seat::NONE; _],
            extents: Extents {
                least: array::from_fn(|index| extent(index).least),
                span: array::from_fn(|index| extent(index).span),
                origin: array::from_fn(|index| extent(index).origin),
            },
        };
        let (strays, report) = ([Stray::default(); _], BatchReport::default());
        Self { scene, first, chunk, strays, stray_count: 0, report }
    }

    fn move_chunk(&mut self) {
        let missed = match (self.scene.grid.has_height(), self.scene.grid.stirred().is_some()) {
            (false, false) => self.move_by_seat::<false, false>(),
            (false, true) => self.move_by_seat::<false, true>(),
            (true, false) => self.move_by_seat::<true, false>(),
            (true, true) => self.move_by_seat::<true, true>(),
        };
        let mut unknown = 0;
        for index in bits(missed) {
            let (seat, to) = (self.chunk.seats[index], self.chunk.point(index));
            if seat == Seat::NONE || to.contains(&NOWHERE) {
                unknown |= 1 << index;
            } else if seat != Rows::RIDING {
                if self.stray_count == STRAYS {
                    self.enlist_strays();
                }
                prefetch(self.scene.grid.tenant(seat));
                self.strays[self.stray_count] = Stray { seat, to, row: self.chunk.first + index };
                self.stray_count += 1;
            }
        }
        if unknown != 0 {
            self.move_by_id(unknown);
        }
    }

    /// Moves the roots that are in the same row and cell as last time. Returns the other rows.
    #[inline(never)]
    fn move_by_seat<const HAS_HEIGHT: bool, const IS_QUIET: bool>(&mut self) -> u64 {
        let (chunk, Scene { rows, grid, .. }) = (&self.chunk, &mut *self.scene);
        let (shifts, ahead) = rows.window::<CHUNK>(chunk.first, LOOKAHEAD);
        let (mut mover, mut missed) = (grid.mover(), 0);
        for index in 0..chunk.len.min(CHUNK) {
            mover.prefetch(ahead[index]);
            let [first, second] = chunk.planar[index];
            let to = [first, second, if HAS_HEIGHT { chunk.heights[index] } else { 0 }];
            if !mover.nudge((chunk.seats[index], shifts[index]), to, HAS_HEIGHT, IS_QUIET) {
                missed |= 1 << index;
            }
        }
        missed
    }

    #[inline(never)]
    fn enlist_strays(&mut self) {
        let strays = &self.strays[..std::mem::take(&mut self.stray_count)];
        let Scene { entities, grid, rows, .. } = &mut *self.scene;
        strays.iter().for_each(|stray| prefetch(&entities[*grid.tenant(stray.seat)]));
        for &Stray { seat, to, row } in strays {
            match entities.reserve_pending(1) {
                Ok(()) => {
                    entities.enlist(*grid.tenant(seat), to);
                    rows.unseat(row);
                }
                Err(error) => self.report.skip(row - self.first, error),
            }
        }
    }

    /// For rows that are new or bad. Each waits for a chain of cache misses, so all of them take
    /// each link of it together.
    #[inline(never)]
    fn move_by_id(&mut self, unknown: u64) {
        let (mut hashes, mut slots) = ([Hashed::default(); CHUNK], [NONE; CHUNK]);
        for index in bits(unknown) {
            hashes[index] = self.scene.entities.prefetch_id(self.chunk.ids[index]);
        }
        // One of these rows may name a stray again.
        self.enlist_strays();
        let (chunk, scene) = (&self.chunk, &mut *self.scene);
        for index in bits(unknown) {
            if let Some(slot) = scene.entities.get_hashed(hashes[index]) {
                prefetch(&scene.entities[slot]);
                slots[index] = slot;
            }
        }
        for slot in bits(unknown).map(|index| slots[index]).filter(|&slot| slot != NONE) {
            scene.grid.positions().prefetch(scene.entities[slot].seat);
        }
        for index in bits(unknown) {
            let (id, to) = (chunk.ids[index], chunk.point(index));
            let outcome = match slots[index] {
                _ if to.contains(&NOWHERE) => Err(bad_point("position")),
                NONE => Err(unknown_entity("id", id)),
                slot => {
                    // A later row of this chunk may have moved it already, and the last row wins.
                    let usual = (scene.entities[slot].row as usize).wrapping_sub(chunk.first);
                    if (index..chunk.len).contains(&usual)
                        && unknown >> usual & 1 == 0
                        && chunk.ids[usual] == id
                    {
                        continue;
                    }
                    scene.move_entity(slot, chunk.first + index, to)
                }
            };
            if let Err(error) = outcome {
                self.report.skip(chunk.first + index - self.first, error);
            }
        }
    }
}

impl Scene {
    #[inline]
    fn move_entity(&mut self, slot: Slot, row: usize, to: Point) -> Result<()> {
        let entity = &mut self.entities[slot];
        let is_usual = self.rows.note(row, entity);
        let has_height = self.grid.has_height();
        if entity.role == Role::Passenger
            || entity.pending == NONE
                && self.grid.mover().nudge((entity.seat, entity.cell_shift), to, has_height, true)
        {
            if is_usual {
                self.rows.route(entity);
            }
        } else {
            self.entities.reserve_pending(1)?;
            self.entities.enlist(slot, to).at = to;
            self.rows.detour(&self.entities[slot]);
        }
        Ok(())
    }
}
