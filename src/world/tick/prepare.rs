//! The first step of a tick: seats, windows, and the list of observers with something to decide.

use super::Round;
use crate::simd::prefetch;
use crate::simd::proximity::LANES;
use crate::storage::{NONE, Slot};
use crate::world::Stats;
use crate::world::entities::{Pending, Role};
use crate::world::grid::{Level, Seat};
use crate::world::scene::Scene;
use crate::{Result, memory};

/// Pending entities go through each link of their chain of cache misses this many at a time.
const BATCH: usize = 16;

impl Round {
    pub(super) fn prepare(&mut self, stats: &mut Stats) -> Result<()> {
        let scene = &mut self.scene;
        scene.ticks += 1;
        self.everyone_scans = false;
        if std::mem::take(&mut scene.is_edited) || scene.grid.is_thinning_due(scene.ticks) {
            scene.evict()?;
            stats.roots_seated = scene.reseat()?;
            scene.follow_foci(&mut self.window_scratch)?;
            scene.nominate_stirred(&mut self.suspects)?;
            scene.grid.bound_crowds()?;
            self.everyone_scans = scene.grid.stirred().is_none();
        }
        self.in_crowds.grow_to(scene.observers.numbers().len())?;
        self.in_crowds.clear();
        if self.everyone_scans {
            scene.grid.crowd_watchers().for_each(|number| self.in_crowds.insert(number));
        }
        self.may_exceed_limit = scene.most_enters() > scene.settings.max_enters as usize;
        self.draw_up_agenda()?;
        stats.observers_reviewed = self.agenda.len();
        Ok(())
    }

    /// An agenda of everyone serves again, until enough of them have moved to spoil its order.
    fn draw_up_agenda(&mut self) -> Result<()> {
        let observers = &mut self.scene.observers;
        let was_complete = std::mem::replace(&mut self.is_agenda_complete, self.everyone_scans);
        if was_complete && self.everyone_scans && observers.disorder <= observers.len() / 8 {
            return Ok(());
        }
        self.agenda.clear();
        memory::reserve(&mut self.agenda, observers.len())?;
        let entry = |number: u32| u64::from(observers[number].place) << 32 | u64::from(number);
        if self.everyone_scans {
            self.agenda.extend(observers.iter().map(|(number, _)| entry(number)));
        } else {
            self.agenda.extend(observers.awake.iter().map(entry));
        }
        // Few observers share little of the cache in any order.
        if self.agenda.len() > observers.len() / 4 {
            self.agenda.sort_unstable();
        }
        observers.disorder = 0;
        Ok(())
    }
}

impl Scene {
    /// What enters is a root in sight, a claimed one, or a passenger. A claim begins with a tie.
    fn most_enters(&self) -> usize {
        let passengers = self.entities.len() - self.grid.root_count();
        let aboard = passengers.saturating_mul(self.observers.len());
        let in_sight = self.grid.sight_count().saturating_mul(LANES);
        aboard.saturating_add(in_sight).saturating_add(self.ties.len())
    }

    /// Lists the roots that must make way, for a cell to shrink or for all to change their width.
    fn evict(&mut self) -> Result<()> {
        let Self { grid, entities, .. } = self;
        if grid.levels.review(self.ticks) {
            for slot in entities.slots() {
                let seat = entities[slot].seat;
                if seat != Seat::NONE
                    && matches!(grid.block(seat.block()).level, Level::Plain { .. })
                {
                    entities.reserve_pending(1)?;
                    entities.enlist(slot, grid.position(seat));
                }
            }
        }
        grid.thin_out(self.ticks, |slot, at| {
            entities.reserve_pending(1)?;
            entities.enlist(slot, at);
            Ok(())
        })
    }

    /// Takes each pending entity's seat, and gives it a new one if it is a root. Returns how many are.
    fn reseat(&mut self) -> Result<usize> {
        let (count, mut seated) = (self.entities.pending.len(), 0);
        let newcomers = count.min(self.entities.len().saturating_sub(self.grid.root_count()));
        // It is only a guess, so the tick may do without.
        let _ = self.grid.expect_roots(newcomers);
        for start in (0..count).step_by(BATCH) {
            let batch = start..count.min(start + BATCH);
            let cells = self.open_cells(batch.clone())?;
            for (index, cell) in batch.zip(cells) {
                let Pending { slot, at } = self.entities.pending[index];
                let entity = &mut self.entities[slot];
                entity.pending = NONE;
                if entity.seat != Seat::NONE {
                    self.grid
                        .vacate(std::mem::replace(&mut entity.seat, Seat::NONE), self.ticks)?;
                }
                if let Some(cell) = cell {
                    self.grid.seat(slot, entity, at, cell)?;
                    self.rows.route(entity);
                    seated += 1;
                }
                // A passenger's root is pending too, and sees to it.
                if entity.is_disturbed && entity.role != Role::Passenger {
                    self.nominate_tied(slot)?;
                }
            }
        }
        Ok(seated)
    }

    /// Finds the cell for each root in a batch, and starts loading all that moving there will touch.
    fn open_cells(&mut self, batch: std::ops::Range<usize>) -> Result<[Option<u32>; BATCH]> {
        let Self { grid, entities, rows, .. } = self;
        let (pending, later) = entities.pending[batch.start..].split_at(batch.len());
        later.iter().take(BATCH).for_each(|pending| prefetch(&entities[pending.slot]));

        let mut keys = [None; BATCH];
        for (key, &Pending { slot, at }) in keys.iter_mut().zip(pending) {
            let entity = &entities[slot];
            *key = (entity.role == Role::Root).then(|| grid.key_for(entity, at));
            key.iter().for_each(|key| grid.prefetch_key(key));
            if entity.seat != Seat::NONE {
                prefetch(grid.block(entity.seat.block()));
                grid.positions().prefetch(entity.seat);
                rows.prefetch(entity);
            }
        }
        let mut cells = [None; BATCH];
        for ((cell, key), pending) in cells.iter_mut().zip(&keys).zip(pending) {
            *cell = key.as_ref().map(|key| grid.open_cell(key)).transpose()?;
            if entities[pending.slot].seat != Seat::NONE {
                grid.prefetch_cell(entities[pending.slot].seat);
            }
        }
        cells.iter().flatten().for_each(|&cell| grid.prefetch_open_block(cell));
        Ok(cells)
    }

    /// Nominates a unit to all who have a tie to any member, since they may not watch its cell.
    fn nominate_tied(&mut self, root: Slot) -> Result<()> {
        let Self { entities, forest, ties, observers, .. } = self;
        let mut nominate = |slot: Slot| {
            let mut tied = ties.of_entity(entities[slot].ties);
            tied.try_for_each(|(observer, _)| {
                observers
                    .get(observer)
                    .map_or(Ok(()), |number| observers.nominate(number, slot, false))
            })
        };
        if entities[root].carries {
            forest.descendants(root).try_for_each(|(rider, ())| nominate(rider.slot()))?;
        }
        nominate(root)
    }
}
