//! The position batch, which is the only call that most entities ever see.

use std::array;

use super::World;
use crate::bits::bits;
use crate::simd::prefetch_item;
use crate::simd::proximity::{Kernel, Task};
use crate::storage::{Hashed, Slot};
use crate::system::with_default_floats;
use crate::world::options::Axes;
use crate::world::spatial::Spatial;
use crate::world::store::{Entities, Positions, unknown_entity};
use crate::world::tick::Tick;
use crate::world::units::{Coordinate, Extent, NOWHERE, Point, Scale, bad_point};
use crate::{BatchReport, EntityId, Result, memory};

/// Rows go through each step of a batch this many at a time: one for each bit of a mask.
pub(super) const CHUNK: usize = 64;

/// How many rows ahead a position is prefetched.
const LOOKAHEAD: usize = 48;

/// The slot that each row of a batch named last time, counted across all the batches of a tick.
///
/// Hashing every id would cost as much as the rest of the tick, and most callers keep their order.
/// A slot is checked against the row's id before it is used, so nothing has to keep it up to date.
#[derive(Debug, Default)]
pub(super) struct Rows {
    slots: Vec<Slot>,
    next: usize,
}

impl Rows {
    pub(super) fn rewind(&mut self) {
        self.next = 0;
    }

    /// Makes room for a batch. Rows beyond about twice the entities start again from the first.
    pub(super) fn reserve(&mut self, count: usize, entities: &Entities) -> Result<()> {
        memory::check_rows("ids", count)?;
        let rows = (self.next + count).min(2 * entities.slot_count());
        memory::grow_to(&mut self.slots, rows + CHUNK + LOOKAHEAD, 0)
    }

    /// The slots that the next `count` rows had, and some after them.
    #[inline(always)]
    pub(super) fn next(&mut self, count: usize) -> &mut [Slot; CHUNK + LOOKAHEAD] {
        if self.next + CHUNK + LOOKAHEAD > self.slots.len() {
            self.rewind();
        }
        self.next += count;
        self.slots[self.next - count..].first_chunk_mut().expect("room was reserved")
    }
}

/// Puts the slots from `start` on right, with 0 for an unknown id. Returns whether there is one.
///
/// A lookup waits for two cache misses in a row, so all of them take each together.
#[inline(never)]
pub(super) fn look_up(
    ids: &[EntityId],
    start: usize,
    entities: &Entities,
    slots: &mut [Slot],
) -> bool {
    let (mut hashes, mut missed) = ([Hashed::default(); CHUNK], 0_u64);
    for index in start..ids.len() {
        let there = entities.positions.ids.get(slots[index] as usize);
        if ids[index] == EntityId::NONE || there != Some(&ids[index]) {
            hashes[index] = entities.prefetch_id(ids[index]);
            missed |= 1 << index;
        }
    }
    bits(missed).fold(false, |has_unknown, index| {
        slots[index] = entities.get_hashed(hashes[index]).unwrap_or(0);
        entities.positions.prefetch_with_id(slots[index]);
        has_unknown | (slots[index] == 0)
    })
}

impl World {
    /// Moves entities. Send all of them or only those that moved, in one batch or in several.
    /// It is fastest if the ids come in the same order on every tick.
    ///
    /// Each row stands alone: a bad one is skipped and reported, and the last good one for an id
    /// wins. A passenger's row does not move it, but counts as a move for updates. Check the report,
    /// or watch [`Stats::rows_skipped`](crate::world::Stats::rows_skipped): a skipped entity stays
    /// where it was.
    pub fn set_positions<T, I>(&mut self, rows: I) -> Result<BatchReport>
    where
        T: Coordinate,
        I: IntoIterator<Item = (EntityId, [T; 3]), IntoIter: ExactSizeIterator>,
    {
        let ((state, scratch), mut rows) = (self.edit()?, rows.into_iter());
        let (count, settings) = (rows.len(), state.scene.store.settings);
        scratch.position_rows.reserve(count, &state.scene.store.entities)?;

        let mut chunk = Chunk {
            len: 0,
            ids: [EntityId::NONE; _],
            planar: [[T::default(); 2]; _],
            third: [T::default(); _],
        };
        let steps = &mut Steps::new(&settings.scale, &state.scene.spatial);
        let mut report = BatchReport::default();
        for first in (0..count).step_by(CHUNK) {
            chunk.len = match (settings.scale.axes, state.updates.is_some()) {
                (Axes::Xz, false) => chunk.gather::<2, false>(&mut rows),
                (Axes::Xy, false) => chunk.gather::<1, false>(&mut rows),
                (Axes::Xy, true) => chunk.gather::<1, true>(&mut rows),
                (Axes::Xyz, _) | (Axes::Xz, true) => chunk.gather::<2, true>(&mut rows),
            };
            let moves = Moves {
                state,
                rows: &mut scratch.position_rows,
                chunk: &chunk,
                steps,
                first,
                report: &mut report,
            };
            with_default_floats(|| settings.kernel.run(moves));
        }
        self.rows_skipped += report.skipped() as u64;
        Ok(report)
    }

    /// Sets what is added to every later position and fixed focus, for a game that shifts its
    /// origin. Moves nothing that is in the world already.
    pub fn set_origin(&mut self, origin: [f64; 3]) -> Result<()> {
        self.store_mut()?.settings.scale.set_origin(origin)
    }
}

/// Some consecutive rows of a batch as the caller gave them, on the axes of a point.
struct Chunk<T> {
    len: usize,
    ids: [EntityId; CHUNK],
    planar: [[T; 2]; CHUNK],
    third: [T; CHUNK],
}

impl<T: Coordinate> Chunk<T> {
    #[inline(always)]
    fn gather<const SECOND: usize, const HAS_THIRD: bool>(
        &mut self,
        rows: &mut impl Iterator<Item = (EntityId, [T; 3])>,
    ) -> usize {
        for index in 0..CHUNK {
            let Some((id, position)) = rows.next() else { return index };
            (self.ids[index], self.planar[index]) = (id, [position[0], position[SECOND]]);
            if HAS_THIRD {
                self.third[index] = position[3 - SECOND];
            }
        }
        CHUNK
    }
}

/// The same rows in steps.
struct Steps {
    planar: [[i32; 2]; CHUNK],
    third: [i32; CHUNK],
    packed: [u64; CHUNK],
    /// The bits of those that a move must change to leave any cell.
    cell_bits: u64,
    /// The extent of each planar coordinate, so that a loop need not tell the axes apart.
    least: [i32; 2 * CHUNK],
    span: [u32; 2 * CHUNK],
    origin: [i32; 2 * CHUNK],
}

impl Steps {
    fn new(scale: &Scale, spatial: &Spatial) -> Self {
        let extent = |index: usize| scale.extents[index % 2];
        Self {
            planar: [[0; 2]; _],
            third: [0; _],
            packed: [0; _],
            cell_bits: Positions::pack([-1 << spatial.least_cell_shift(); 2]),
            least: array::from_fn(|index| extent(index).least),
            span: array::from_fn(|index| extent(index).span),
            origin: array::from_fn(|index| extent(index).origin),
        }
    }

    /// Returns whether any row is bad.
    #[inline(always)]
    fn convert<T: Coordinate>(
        &mut self,
        chunk: &Chunk<T>,
        scale: &Scale,
        has_updates: bool,
    ) -> bool {
        let (len, mut least) = (chunk.len.min(CHUNK), 0);
        let (steps, values) = (self.planar.as_flattened_mut(), chunk.planar.as_flattened());
        for index in 0..2 * len {
            let extent = Extent {
                least: self.least[index],
                span: self.span[index],
                origin: self.origin[index],
            };
            steps[index] = scale.coordinate(extent, values[index]);
            least = least.min(steps[index]);
        }
        self.packed
            .iter_mut()
            .zip(&self.planar)
            .for_each(|(packed, &both)| *packed = Positions::pack(both));
        let thirds = self.third[..len].iter_mut().zip(&chunk.third);
        if scale.axes == Axes::Xyz {
            for (steps, &value) in thirds {
                *steps = scale.coordinate(scale.extents[2], value);
                least = least.min(*steps);
            }
        } else if has_updates {
            thirds.for_each(|(steps, &value)| *steps = scale.ignored_axis(value));
        }
        least == NOWHERE
    }

    #[inline(always)]
    fn point(&self, index: usize) -> Point {
        [self.planar[index][0], self.planar[index][1], self.third[index]]
    }
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions.
struct Moves<'a, T> {
    state: &'a mut Tick,
    rows: &'a mut Rows,
    chunk: &'a Chunk<T>,
    steps: &'a mut Steps,
    /// The number of the chunk's first row.
    first: usize,
    report: &'a mut BatchReport,
}

impl<T: Coordinate> Task for Moves<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Kernel) {
        let Self { state: Tick { scene, updates, .. }, rows, chunk, steps, first, report } = self;
        let is_bad = steps.convert(chunk, &scene.store.settings.scale, updates.is_some());
        let (ids, entities) = (&chunk.ids[..chunk.len.min(CHUNK)], &mut scene.store.entities);
        let (slots, spatial) = (rows.next(ids.len()), &scene.spatial);

        // Rows take effect in order, so the first that needs more care ends the quick pass.

        let mut done = if !is_bad {
            write(&mut entities.positions, spatial, (ids, slots, steps), 0)
        } else {
            0
        };
        if done < ids.len() && (look_up(ids, done, entities, slots) | is_bad) {
            for index in done..ids.len() {
                if steps.point(index).contains(&NOWHERE) {
                    report.skip(first + index, bad_point("position"));
                    slots[index] = 0;
                } else if slots[index] == 0 {
                    report.skip(first + index, unknown_entity("id", ids[index]));
                }
            }
        }
        while done < ids.len() {
            let end = slots[done..ids.len()]
                .iter()
                .position(|&slot| slot == 0)
                .map_or(ids.len(), |good| done + good);
            done = write(&mut entities.positions, spatial, (&ids[..end], slots, steps), done) + 1;
        }
        if let Some(updates) = updates {
            for (index, &slot) in
                slots[..ids.len()].iter().enumerate().filter(|&(_, &slot)| slot != 0)
            {
                updates.touches.give_position(
                    slot,
                    steps.point(index),
                    updates.options.moved_fields,
                );
            }
        }
    }
}

type Columns<'a> = (&'a [EntityId], &'a [Slot; CHUNK + LOOKAHEAD], &'a Steps);

/// Moves the rows from `start` on, up to the first whose slot has another id. Returns where it stopped.
#[inline(always)]
fn write(
    positions: &mut Positions,
    spatial: &Spatial,
    columns: Columns<'_>,
    start: usize,
) -> usize {
    match (positions.heights.is_empty(), positions.moved.list().is_some()) {
        (true, false) => write_rows::<false, false>(positions, spatial, columns, start),
        (true, true) => write_rows::<false, true>(positions, spatial, columns, start),
        (false, false) => write_rows::<true, false>(positions, spatial, columns, start),
        (false, true) => write_rows::<true, true>(positions, spatial, columns, start),
    }
}

#[inline(never)]
fn write_rows<const HEIGHT: bool, const LOGS: bool>(
    positions: &mut Positions,
    spatial: &Spatial,
    (ids, slots, steps): Columns<'_>,
    start: usize,
) -> usize {
    let Positions { ids: known, planar, heights, moved, strays, .. } = positions;
    let (planar, heights, end) = (&mut planar[..], &mut heights[..], ids.len().min(CHUNK));
    let (known, cell_bits) = (&known[..planar.len()], steps.cell_bits);
    for index in start..end {
        prefetch_item(known, slots[index + LOOKAHEAD] as usize);
        prefetch_item(planar, slots[index + LOOKAHEAD] as usize);
        let (slot, to) = (slots[index] as usize, steps.packed[index]);
        let Some(there) = planar.get_mut(slot) else { return index };
        let mut flipped = *there ^ to;
        if HEIGHT {
            flipped |= u64::from((heights[slot] ^ steps.third[index]) as u32);
        }
        if known[slot] != ids[index] {
            return index;
        }
        if flipped & cell_bits != 0 {
            if ids[index] == EntityId::NONE {
                return index;
            }
            if spatial.may_stray(slot as Slot, (flipped | flipped >> 32) as u32) {
                strays.insert(slot as Slot);
            }
        }
        *there = to;
        if HEIGHT {
            heights[slot] = steps.third[index];
        }
        if LOGS && flipped != 0 {
            moved.push(slot as Slot);
        }
    }
    end
}
