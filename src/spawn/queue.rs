//! The respawn queue: deaths go in, and a tick returns what is due.

use super::spawner::{Record, Spawner};
use super::state::SpawnerState;
use super::table::{PREFETCH_ROWS, SlotHint, SpawnerTable};
use super::time::{Clock, Scale};
use super::{ObjectId, SpawnerId, check_spawner_limit};
use crate::{BatchReport, Error, ErrorKind, Result};

/// The most timers that one batch may start: 2^26, about 67 million.
pub const MAX_NEW_TIMERS: usize = 1 << 26;

/// One object that has gone from a spawner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Death {
    /// Its spawner.
    pub id: SpawnerId,
    /// The time until its respawn. `None` draws one from the spawner's delay range.
    pub delay: Option<i64>,
}

impl From<SpawnerId> for Death {
    fn from(id: SpawnerId) -> Self {
        Self { id, delay: None }
    }
}

/// Some objects at one spawner: those to spawn, or those that the host gives back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Respawn {
    /// The spawner.
    pub id: SpawnerId,
    /// How many objects, at least 1.
    pub count: u32,
}

/// Keeps a timer for every empty place of every spawner, and says each tick which are due.
///
/// Times and durations are in one unit of the caller's choice, from 0 to below [`TIME_LIMIT`](super::TIME_LIMIT).
/// Only [`tick`](Self::tick) moves the clock: every other call happens at the last tick's time.
/// A call that returns an error has changed nothing, random state included.
///
/// ```
/// use nearcast::spawn::{Interval, Respawn, RespawnQueue, Spawner, SpawnerId};
///
/// let id = SpawnerId(7);
/// let mut queue = RespawnQueue::new(1, 0)?;
/// queue.add([Spawner { id, cap: 3, live: 3, delay: Interval::exactly(30), ..Spawner::default() }])?;
///
/// queue.despawned([id, id]);
/// assert_eq!(queue.tick(29, u32::MAX)?.next(), None);
/// assert_eq!(queue.tick(30, u32::MAX)?.next(), Some(Respawn { id, count: 2 }));
/// # Ok::<(), nearcast::Error>(())
/// ```
#[derive(Debug)]
pub struct RespawnQueue {
    table: SpawnerTable,
    seed: u64,
    clock: Clock,
}

impl RespawnQueue {
    /// An empty queue. The same `seed` and calls give the same delays on every machine.
    ///
    /// # Errors
    /// `now` is out of range.
    pub fn new(seed: u64, now: i64) -> Result<Self> {
        Ok(Self { table: SpawnerTable::new(), seed, clock: Clock::new(now)? })
    }

    /// How many spawners there are.
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Whether there are no spawners.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a spawner is in the queue.
    pub fn contains(&self, id: SpawnerId) -> bool {
        self.table.get(id).is_ok()
    }

    /// The ids of all spawners, in an order that depends only on the calls made.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = SpawnerId> {
        self.table.records().iter().map(Record::id)
    }

    /// Adds spawners, and starts a timer for each of their empty places.
    ///
    /// # Errors
    /// An id is present or repeated, a value is out of range, or a limit would be passed.
    pub fn add(
        &mut self,
        spawners: impl IntoIterator<Item = Spawner, IntoIter: Clone>,
    ) -> Result<()> {
        let spawners = spawners.into_iter();
        let (mut rows, mut new_timers) = (0, NewTimers::default());
        each_row(spawners.clone(), |spawner| {
            spawner.check_settings()?;
            let empty_places = spawner.cap.checked_sub(spawner.live);
            let too_many = Error::invalid("live", "must not be above `cap`");
            rows += 1;
            new_timers.count(empty_places.ok_or(too_many)? as usize)
        })?;
        let before = self.len();
        check_spawner_limit("spawners", before, rows)?;
        self.table.reserve(rows)?;
        each_row(spawners, |spawner| {
            if self.contains(spawner.id) {
                let cause = "is in the queue already, or in the batch twice";
                return Err(Error::new(ErrorKind::Exists, "id", cause).with_id(spawner.id.0));
            }
            let mut record = Record::new(self.seed, &spawner);
            record.reserve_timers(spawner.cap, spawner.live)?;
            record.start_missing_timers(self.clock.elapsed());
            self.table.push(record);
            Ok(())
        })
        .inspect_err(|_| self.table.truncate(before))
    }

    /// Changes the caps and ranges of spawners, and ignores `live`. Timers, holds and random state
    /// stay. A higher cap starts timers from the new delay range, and a lower one drops the latest.
    /// While more are alive than the cap allows, a death starts no timer.
    ///
    /// # Errors
    /// An id is unknown or repeated, a value is out of range, or a limit would be passed.
    pub fn configure(
        &mut self,
        spawners: impl IntoIterator<Item = Spawner, IntoIter: Clone>,
    ) -> Result<()> {
        let spawners = spawners.into_iter();
        let mut new_timers = NewTimers::default();
        self.check_rows(spawners.clone().map(|row| (row.id, row)), |record, spawner| {
            spawner.check_settings()?;
            check_not_repeated(record)?;
            new_timers.count(record.timers_missing(spawner.cap, record.live()))
        })?;
        each_row(spawners.clone(), |spawner| {
            let record = self.table.get_mut(spawner.id)?;
            record.reserve_timers(spawner.cap, record.live())
        })?;
        each_row(spawners, |spawner| {
            self.table.change(spawner.id, SlotHint::NONE, |record, dead| {
                record.configure(self.clock.elapsed(), &spawner, dead);
                Ok(())
            })
        })
    }

    /// Multiplies the time left on these spawners' running timers by `numerator / denominator`,
    /// rounding up. With 1 and 4, a timer with 200 left is due in 50. Never allocates.
    ///
    /// Timers that are due, holds, ranges and random state stay. To change the delays of later deaths
    /// too, use [`configure`](Self::configure).
    ///
    /// # Errors
    /// An id is unknown or repeated, `denominator` is 0, or a time left would reach 2^62.
    pub fn rescale(
        &mut self,
        ids: impl IntoIterator<Item = SpawnerId, IntoIter: Clone>,
        numerator: u32,
        denominator: u32,
    ) -> Result<()> {
        let (ids, clock) = (ids.into_iter(), self.clock.elapsed());
        let scale = Scale::new(numerator, denominator)?;
        self.check_rows(ids.clone().map(|id| (id, ())), |record, ()| {
            check_not_repeated(record)?;
            record.check_rescale(clock, scale)
        })?;
        each_row(ids, |id| {
            self.table.change(id, SlotHint::NONE, |record, _| {
                record.rescale(clock, scale);
                Ok(())
            })
        })
    }

    /// Forgets spawners and their timers.
    ///
    /// # Errors
    /// An id is unknown or repeated.
    pub fn remove(
        &mut self,
        ids: impl IntoIterator<Item = SpawnerId, IntoIter: Clone>,
    ) -> Result<()> {
        let ids = ids.into_iter();
        self.check_rows(ids.clone().map(|id| (id, ())), |record, ()| check_not_repeated(record))?;
        ids.for_each(|id| self.table.remove(id));
        self.table.shrink_if_mostly_empty();
        Ok(())
    }

    /// Reports deaths, each of which starts a timer. An id may repeat.
    ///
    /// Rows stand alone, so that a late death from an unloaded dungeon costs no other camp its
    /// respawn. A row is skipped if its spawner is unknown or has nothing alive, or if its delay is
    /// out of range. Every other row counts: if one death could be reported twice, use
    /// [`despawned_objects`](Self::despawned_objects).
    pub fn despawned(&mut self, deaths: impl IntoIterator<Item: Into<Death>>) -> BatchReport {
        self.apply_deaths(deaths.into_iter().map(|death| (death.into(), None)))
    }

    /// Like [`despawned`](Self::despawned), but each death names its object. While the timer that
    /// it starts is running, another death of that object at that spawner is skipped, with
    /// [`ErrorKind::Exists`].
    pub fn despawned_objects(
        &mut self,
        deaths: impl IntoIterator<Item = (impl Into<Death>, ObjectId)>,
    ) -> BatchReport {
        self.apply_deaths(deaths.into_iter().map(|(death, object)| (death.into(), Some(object))))
    }

    /// Gives back objects that the host did not spawn. They are offered again after one draw from
    /// their spawner's check range, and until then that spawner offers nothing. An id may repeat.
    ///
    /// # Errors
    /// An id is unknown, a count is 0, or the rows give back more than a spawner has alive.
    pub fn refuse(
        &mut self,
        refusals: impl IntoIterator<Item = Respawn, IntoIter: Clone>,
    ) -> Result<()> {
        let refusals = refusals.into_iter();
        let mut new_timers = NewTimers::default();
        self.check_rows(refusals.clone().map(|row| (row.id, row.count)), |record, count| {
            if count == 0 {
                return Err(Error::invalid("count", "must be at least 1"));
            }
            let too_many = Error::invalid("count", "is more than its spawner has alive");
            let remaining = record.live() - u32::from(record.pending);
            let live = remaining.checked_sub(count).ok_or(too_many)?;
            record.pending += count as u16;
            new_timers.count(count as usize)?;
            record.reserve_timers(record.cap(), live)
        })?;
        each_row(refusals, |Respawn { id, count }| {
            self.table.change(id, SlotHint::NONE, |record, _| {
                record.refuse(self.clock.elapsed(), count);
                Ok(())
            })
        })
    }

    /// Moves the clock, and returns what is due, up to `budget` objects in all. [`u32::MAX`] serves
    /// as no budget. Never allocates.
    ///
    /// If `now` is before the last tick's, no time passes. Once it is back at the highest reading so
    /// far, time counts from that reading, so one low reading fires no timer.
    ///
    /// # Errors
    /// `now` is out of range, or the time that has passed in all would reach 2^62.
    #[inline]
    pub fn tick(&mut self, now: i64, budget: u32) -> Result<Due<'_>> {
        self.clock.advance(now)?;
        Ok(Due { table: &mut self.table, clock: self.clock.elapsed(), budget })
    }

    /// A spawner's state, for saving it or showing it.
    ///
    /// # Errors
    /// The id is unknown.
    pub fn spawner(&self, id: SpawnerId) -> Result<SpawnerState<'_>> {
        Ok(SpawnerState { record: self.table.get(id)?, clock: self.clock.elapsed() })
    }

    fn apply_deaths(
        &mut self,
        mut deaths: impl Iterator<Item = (Death, Option<ObjectId>)>,
    ) -> BatchReport {
        let (clock, mut report) = (self.clock.elapsed(), BatchReport::default());
        let mut chunk = [(Death::from(SpawnerId(0)), None); PREFETCH_ROWS];
        let mut hints = [SlotHint::NONE; PREFETCH_ROWS];
        for first_row in (0..).step_by(PREFETCH_ROWS) {
            let mut rows = 0;
            for (place, death) in chunk.iter_mut().zip(&mut deaths) {
                *place = death;
                rows += 1;
            }
            let (chunk, hints) = (&chunk[..rows], &mut hints[..rows]);
            self.table.prefetch(chunk.iter().map(|(death, _)| death.id), hints);
            for (row, (&(death, object), &hint)) in (first_row..).zip(chunk.iter().zip(&*hints)) {
                let outcome = self.table.change(death.id, hint, |record, dead| {
                    record.despawn(clock, death.delay, object, dead)
                });
                if let Err(error) = outcome {
                    report.skip(row, error);
                }
            }
            if rows < PREFETCH_ROWS {
                break;
            }
        }
        report
    }

    /// Checks each row against its spawner, and clears the `pending` counts that `check` leaves on them.
    fn check_rows<Row>(
        &mut self,
        rows: impl Iterator<Item = (SpawnerId, Row)> + Clone,
        mut check: impl FnMut(&mut Record, Row) -> Result<()>,
    ) -> Result<()> {
        let mut reached = 0;
        let outcome = each_row(rows.clone(), |(id, row)| {
            let record = self.table.get_mut(id)?;
            reached += 1;
            check(record, row)
        });
        each_row(rows.take(reached), |(id, _)| {
            self.table.get_mut(id).map(|record| record.pending = 0)
        })?;
        outcome
    }
}

/// The respawns of one tick, longest overdue first, and among those by rising id.
///
/// An entry counts as spawned once it is yielded. What is not yielded stays due.
#[derive(Debug)]
pub struct Due<'q> {
    table: &'q mut SpawnerTable,
    clock: i64,
    budget: u32,
}

impl Due<'_> {
    /// Whether anything is still due, within the budget or beyond it.
    #[inline]
    pub fn has_more(&self) -> bool {
        self.table.has_due(self.clock)
    }
}

impl Iterator for Due<'_> {
    type Item = Respawn;

    #[inline]
    fn next(&mut self) -> Option<Respawn> {
        if self.budget == 0 || !self.has_more() {
            return None;
        }
        let (id, count) = self.table.spawn_next(self.clock, self.budget)?;
        self.budget -= count;
        Some(Respawn { id, count })
    }
}

/// Counts the timers that a batch would start, since a short batch can ask for gigabytes of them.
#[derive(Default)]
struct NewTimers(usize);

impl NewTimers {
    fn count(&mut self, timers: usize) -> Result<()> {
        self.0 += timers;
        if self.0 > MAX_NEW_TIMERS {
            return Err(Error::new(ErrorKind::Limit, "", "the batch starts more than 2^26 timers"));
        }
        Ok(())
    }
}

/// Stops at the first error, and names its row.
fn each_row<Row>(
    rows: impl Iterator<Item = Row>,
    mut apply: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    rows.enumerate().try_for_each(|(index, row)| apply(row).map_err(|error| error.in_row(index)))
}

fn check_not_repeated(record: &mut Record) -> Result<()> {
    if std::mem::replace(&mut record.pending, 1) != 0 {
        return Err(Error::invalid("id", "is in the batch twice").with_id(record.id().0));
    }
    Ok(())
}
