//! One spawner of the queue: its settings, and the rule that every empty place has one timer.

use super::dead_objects::DeadObjects;
use super::min_tree::Key;
use super::time::{Interval, RandomStream, Scale, TIME_LIMIT, check_time};
use super::timers::{Timer, Timers};
use super::{ObjectId, SpawnerId};
use crate::simd::prefetch;
use crate::{Error, ErrorKind, Result};

/// The largest cap of a spawner.
pub const MAX_CAP: u32 = 65_535;

/// Up to this many places get room for their timers at once, so that deaths there never allocate.
/// Larger spawners grow with their timers.
const PLACES_RESERVED: u32 = 64;

/// A spawner's settings, and how many of its objects are alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spawner {
    /// The host's name for it.
    pub id: SpawnerId,
    /// How many objects it keeps alive, at most [`MAX_CAP`].
    pub cap: u32,
    /// How many are alive now.
    pub live: u32,
    /// From a death to its respawn.
    pub delay: Interval,
    /// From a refusal to the next offer.
    pub check: Interval,
}

impl Spawner {
    pub(super) fn check_settings(&self) -> Result<()> {
        if self.cap > MAX_CAP {
            return Err(Error::new(ErrorKind::Limit, "cap", "must be at most 65535"));
        }
        self.delay.check("delay_min", "delay_max")?;
        self.check.check("check_min", "check_max")
    }
}

/// What the queue keeps for a spawner. Laid out so that `id` and `check` span its two cache lines.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Record {
    id: SpawnerId,
    timers: Timers,
    held_until: i64,
    stream: RandomStream,
    delay: Interval,
    check: Interval,
    cap: u16,
    live: u16,
    /// What earlier rows of the batch being checked ask of this spawner. 0 between calls.
    pub(super) pending: u16,
}

const _: () = assert!(size_of::<Record>() == 128);

impl Record {
    /// A spawner with checked settings and no timers yet.
    pub(super) fn new(seed: u64, spawner: &Spawner) -> Self {
        Self {
            id: spawner.id,
            timers: Timers::new(),
            held_until: 0,
            stream: RandomStream::new(seed, spawner.id),
            delay: spawner.delay,
            check: spawner.check,
            cap: spawner.cap as u16,
            live: spawner.live as u16,
            pending: 0,
        }
    }

    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch(&self.id);
        prefetch(&self.check);
    }

    pub(super) fn settings(&self) -> Spawner {
        let Self { id, delay, check, .. } = *self;
        Spawner { id, cap: self.cap(), live: self.live(), delay, check }
    }

    pub(super) fn id(&self) -> SpawnerId {
        self.id
    }

    pub(super) fn cap(&self) -> u32 {
        self.cap.into()
    }

    pub(super) fn live(&self) -> u32 {
        self.live.into()
    }

    pub(super) fn timers(&self) -> &Timers {
        &self.timers
    }

    pub(super) fn held_until(&self) -> i64 {
        self.held_until
    }

    /// Its place in the order: when it next has something to offer, and its id.
    #[inline]
    pub(super) fn key(&self) -> Key {
        Key::new(self.timers.earliest_deadline().max(self.held_until), self.id)
    }

    /// How many timers would start if it had this `cap` and `live`.
    pub(super) fn timers_missing(&self, cap: u32, live: u32) -> usize {
        (cap.saturating_sub(live) as usize).saturating_sub(self.timers.len())
    }

    /// Makes room for the timers that it would have with this `cap` and `live`.
    pub(super) fn reserve_timers(&mut self, cap: u32, live: u32) -> Result<()> {
        self.timers.reserve_total(cap.saturating_sub(live).max(cap.min(PLACES_RESERVED)) as usize)
    }

    /// Takes on checked settings for which room was made.
    pub(super) fn configure(&mut self, clock: i64, settings: &Spawner, dead: &mut DeadObjects) {
        (self.cap, self.delay, self.check) = (settings.cap as u16, settings.delay, settings.check);
        while self.timers.len() > self.empty_places() {
            dead.remove(self.id, self.timers.pop_latest());
        }
        self.start_missing_timers(clock);
    }

    /// Draws a timer for each empty place that has none. Room was made for them.
    pub(super) fn start_missing_timers(&mut self, clock: i64) {
        while self.timers.len() < self.empty_places() {
            self.timers.start(Timer::new(clock + self.stream.draw(self.delay), None));
        }
    }

    /// One of its objects has gone. After an error nothing has changed.
    #[inline]
    pub(super) fn despawn(
        &mut self,
        clock: i64,
        delay: Option<i64>,
        object: Option<ObjectId>,
        dead: &mut DeadObjects,
    ) -> Result<()> {
        if let Some(object) = object {
            dead.check_absent(self.id, object)?;
        }
        if self.live == 0 {
            return Err(Error::invalid("id", "has nothing alive").with_id(self.id.0));
        }
        if let Some(delay) = delay {
            check_time("delay", delay)?;
        }
        if self.live <= self.cap {
            self.timers.reserve_total(self.empty_places() + 1)?;
            if let Some(object) = object {
                dead.insert(self.id, object)?;
            }
            let delay = delay.unwrap_or_else(|| self.stream.draw(self.delay));
            self.timers.start(Timer::new(clock + delay, object));
        }
        self.live -= 1;
        Ok(())
    }

    /// Takes back `count` of its live objects, for whose timers room was made.
    pub(super) fn refuse(&mut self, clock: i64, count: u32) {
        self.live -= count as u16;
        while self.timers.len() < self.empty_places() {
            self.timers.start(Timer::new(clock, None));
        }
        self.held_until = clock + self.stream.draw(self.check);
    }

    pub(super) fn check_rescale(&self, clock: i64, scale: Scale) -> Result<()> {
        let latest = self.timers.iter().map(Timer::deadline).fold(clock, i64::max);
        if scale.apply(latest - clock) >= TIME_LIMIT {
            let cause = "has a timer whose time left would reach 2^62";
            return Err(Error::new(ErrorKind::Limit, "id", cause).with_id(self.id.0));
        }
        Ok(())
    }

    /// Applies a checked scale. Timers that are due keep their deadlines, and so their turn.
    pub(super) fn rescale(&mut self, clock: i64, scale: Scale) {
        self.timers.change_deadlines(|deadline| {
            if deadline <= clock { deadline } else { clock + scale.apply(deadline - clock) }
        });
    }

    /// Turns up to `budget` due timers into live objects, and says how many.
    #[inline]
    pub(super) fn spawn_due(&mut self, clock: i64, budget: u32, dead: &mut DeadObjects) -> u32 {
        let mut count = 0;
        while count < budget && self.timers.earliest_deadline() <= clock {
            dead.remove(self.id, self.timers.pop_earliest());
            count += 1;
        }
        self.live += count as u16;
        count
    }

    fn empty_places(&self) -> usize {
        self.cap.saturating_sub(self.live).into()
    }
}
