//! The position batch, which is the only call that most entities ever see.

use super::World;
use crate::bits::bits;
use crate::simd::proximity::{Kernel, Task};
use crate::storage::{Hashed, Slot};
use crate::system::with_default_floats;
use crate::world::options::Axes;
use crate::world::store::{Entities, Positions, unknown_entity};
use crate::world::tick::Tick;
use crate::world::units::{Coordinate, NOWHERE, Scale, bad_point};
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

    /// Gives the slots of the next rows, with 0 for an unknown id. Returns the rows that have one.
    #[inline(always)]
    pub(super) fn find(&mut self, ids: &[EntityId], entities: &Entities) -> (&[Slot; CHUNK], u64) {
        if self.next + CHUNK + LOOKAHEAD > self.slots.len() {
            self.rewind();
        }
        let slots: &mut [Slot; CHUNK + LOOKAHEAD] =
            self.slots[self.next..].first_chunk_mut().expect("room was reserved");
        self.next += ids.len();
        let (placed, mut missed) = (&entities.positions.placed[..], 0_u64);
        for (index, &id) in ids.iter().enumerate().take(CHUNK) {
            entities.positions.prefetch(slots[index + LOOKAHEAD]);
            if id == EntityId::NONE
                || placed.get(slots[index] as usize).is_none_or(|there| there.id != id)
            {
                missed |= 1 << index;
            }
        }
        let slots = slots.first_chunk_mut().expect("it is longer");
        let unknown = if missed == 0 { 0 } else { look_up(ids, missed, entities, slots) };
        (slots, unknown)
    }
}

/// Each lookup waits for two cache misses in a row, so all of them take each together.
#[inline(never)]
fn look_up(ids: &[EntityId], missed: u64, entities: &Entities, slots: &mut [Slot; CHUNK]) -> u64 {
    let mut hashes = [Hashed::default(); CHUNK];
    bits(missed).for_each(|index| hashes[index] = entities.prefetch_id(ids[index]));
    bits(missed).fold(0, |unknown, index| {
        slots[index] = entities.get_hashed(hashes[index]).unwrap_or(0);
        entities.positions.prefetch(slots[index]);
        unknown | u64::from(slots[index] == 0) << index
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

        let mut chunk = Chunk { len: 0, ids: [EntityId::NONE; _], raw: [[T::default(); _]; 3] };
        let mut report = BatchReport::default();
        for first in (0..count).step_by(CHUNK) {
            match (settings.scale.axes, state.updates.is_some()) {
                (Axes::Xz, false) => chunk.gather::<2, false>(&mut rows),
                (Axes::Xy, false) => chunk.gather::<1, false>(&mut rows),
                (Axes::Xy, true) => chunk.gather::<1, true>(&mut rows),
                (Axes::Xyz, _) | (Axes::Xz, true) => chunk.gather::<2, true>(&mut rows),
            }
            let moves = Moves {
                state,
                rows: &mut scratch.position_rows,
                chunk: &chunk,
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
    raw: [[T; CHUNK]; 3],
}

impl<T: Coordinate> Chunk<T> {
    #[inline(always)]
    fn gather<const SECOND: usize, const HAS_THIRD: bool>(
        &mut self,
        rows: &mut impl Iterator<Item = (EntityId, [T; 3])>,
    ) {
        self.len = 0;
        for (index, (id, position)) in (0..CHUNK).zip(rows) {
            (self.ids[index], self.raw[0][index], self.raw[1][index]) =
                (id, position[0], position[SECOND]);
            if HAS_THIRD {
                self.raw[2][index] = position[3 - SECOND];
            }
            self.len = index + 1;
        }
    }

    /// Converts one axis. Returns whether any row, used or not, is bad.
    #[inline(always)]
    fn convert(&self, scale: &Scale, axis: usize, steps: &mut [i32; CHUNK]) -> bool {
        let (extent, mut is_bad) = (scale.extents[axis], false);
        for (steps, &value) in steps.iter_mut().zip(&self.raw[axis]) {
            *steps = scale.coordinate(extent, value);
            is_bad |= *steps == NOWHERE;
        }
        is_bad
    }
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions.
struct Moves<'a, T> {
    state: &'a mut Tick,
    rows: &'a mut Rows,
    chunk: &'a Chunk<T>,
    /// The number of the chunk's first row.
    first: usize,
    report: &'a mut BatchReport,
}

impl<T: Coordinate> Task for Moves<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Kernel) {
        let Self { state: Tick { scene, updates, .. }, rows, chunk, first, report } = self;
        let (scale, has_height) = (&scene.store.settings.scale, scene.store.settings.has_height());
        let (len, mut steps) = (chunk.len.min(CHUNK), [[0; CHUNK]; 3]);
        let mut is_bad =
            chunk.convert(scale, 0, &mut steps[0]) | chunk.convert(scale, 1, &mut steps[1]);
        if has_height {
            is_bad |= chunk.convert(scale, 2, &mut steps[2]);
        } else if updates.is_some() {
            steps[2]
                .iter_mut()
                .zip(&chunk.raw[2])
                .for_each(|(steps, &value)| *steps = scale.ignored_axis(value));
        }

        let (mut slots, unknown) = rows.find(&chunk.ids[..len], &scene.store.entities);
        let mut good_slots;
        if is_bad || unknown != 0 {
            good_slots = *slots;
            for index in 0..len {
                if steps.iter().any(|axis| axis[index] == NOWHERE) {
                    report.skip(first + index, bad_point("position"));
                    good_slots[index] = 0;
                } else if slots[index] == 0 {
                    report.skip(first + index, unknown_entity("id", chunk.ids[index]));
                }
            }
            slots = &good_slots;
        }

        let (positions, shifts, slots) =
            (&mut scene.store.entities.positions, scene.spatial.shifts(), &slots[..len]);
        match (has_height, positions.moved.list().is_some()) {
            (false, false) => write::<false, false>(positions, shifts, slots, &steps),
            (false, true) => write::<false, true>(positions, shifts, slots, &steps),
            (true, false) => write::<true, false>(positions, shifts, slots, &steps),
            (true, true) => write::<true, true>(positions, shifts, slots, &steps),
        }
        if let Some(updates) = updates {
            for (index, &slot) in slots.iter().enumerate().filter(|&(_, &slot)| slot != 0) {
                let given = [steps[0][index], steps[1][index], steps[2][index]];
                updates.touches.give_position(slot, given, updates.options.moved_fields);
            }
        }
    }
}

#[inline(always)]
fn write<const HEIGHT: bool, const LOGS: bool>(
    positions: &mut Positions,
    shifts: &[u8],
    slots: &[Slot],
    steps: &[[i32; CHUNK]; 3],
) {
    let Positions { placed, heights, moved, strays, .. } = positions;
    let (placed, heights, mut strayed) = (&mut placed[..], &mut heights[..], 0_u64);
    for (index, &slot) in slots.iter().enumerate().take(CHUNK) {
        if slot == 0 {
            continue;
        }
        let to = [steps[0][index], steps[1][index]];
        let from = std::mem::replace(&mut placed[slot as usize].planar, to);
        let mut flipped = (from[0] ^ to[0]) | (from[1] ^ to[1]);
        if HEIGHT {
            flipped |=
                std::mem::replace(&mut heights[slot as usize], steps[2][index]) ^ steps[2][index];
        }
        if LOGS && flipped != 0 {
            moved.push(slot);
        }
        if let Some(&shift) = shifts.get(slot as usize) {
            strayed |=
                u64::from(u64::from(flipped as u32).wrapping_shr(shift.into()) != 0) << index;
        }
    }
    bits(strayed).for_each(|index| _ = strays.insert(slots[index]));
}
