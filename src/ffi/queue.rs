//! The respawn queue.

use super::boundary::{Kind, Table, array, buffer, call, optional_out, out};
use super::library::{nearcast_batch_report, nearcast_status};
use crate::spawn::{
    Death, Interval, MAX_CAP, MAX_NEW_TIMERS, ObjectId, Respawn, RespawnQueue, Spawner, SpawnerId,
    TIME_LIMIT,
};

static TABLE: Table<RespawnQueue> = Table::new(Kind::Queue);

/// The largest cap of a spawner.
pub const NEARCAST_QUEUE_MAX_CAP: u32 = 65535;
const _: () = assert!(NEARCAST_QUEUE_MAX_CAP == MAX_CAP);

/// The most timers that one batch may start: 2^26.
pub const NEARCAST_QUEUE_MAX_NEW_TIMERS: u32 = 67108864;
const _: () = assert!(NEARCAST_QUEUE_MAX_NEW_TIMERS as usize == MAX_NEW_TIMERS);

/// Every time and duration of a queue is at least 0 and below this: 2^62.
pub const NEARCAST_QUEUE_TIME_LIMIT: i64 = 4611686018427387904;
const _: () = assert!(NEARCAST_QUEUE_TIME_LIMIT == TIME_LIMIT);

/// As the budget of a tick: return everything that is due.
pub const NEARCAST_QUEUE_NO_BUDGET: u32 = 4294967295;

/// As the delay of a death: draw one from the spawner's range.
pub const NEARCAST_QUEUE_DRAW_DELAY: i64 = -1;

/// Keeps a timer for every empty place of every spawner, and says each tick which are due.
///
/// Times and durations are in one unit of your choice. Only a tick moves the queue's clock: every
/// other call happens at the last tick's time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_queue {
    /// Opaque. 0 is no queue.
    pub bits: u64,
}

/// A spawner's settings, and how many of its objects are alive. Ranges include both ends.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_spawner {
    /// Your name for it. Any value is legal, 0 included.
    pub id: u64,
    /// How many objects it keeps alive, at most `NEARCAST_QUEUE_MAX_CAP`.
    pub cap: u32,
    /// How many are alive now.
    pub live: u32,
    /// The shortest time from a death to its respawn.
    pub delay_min: i64,
    /// The longest time from a death to its respawn.
    pub delay_max: i64,
    /// The shortest time from a refusal to the next offer.
    pub check_min: i64,
    /// The longest time from a refusal to the next offer.
    pub check_max: i64,
}

impl nearcast_spawner {
    fn read(&self) -> Spawner {
        Spawner {
            id: SpawnerId(self.id),
            cap: self.cap,
            live: self.live,
            delay: Interval::new(self.delay_min, self.delay_max),
            check: Interval::new(self.check_min, self.check_max),
        }
    }

    fn describing(Spawner { id, cap, live, delay, check }: Spawner) -> Self {
        let (delay_min, delay_max) = (delay.min, delay.max);
        Self {
            id: id.0,
            cap,
            live,
            delay_min,
            delay_max,
            check_min: check.min,
            check_max: check.max,
        }
    }
}

/// Some objects at one spawner: those to spawn, or those that you give back.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_respawn {
    /// The spawner.
    pub id: u64,
    /// How many objects, at least 1.
    pub count: u32,
    /// Keeps the size the same on every platform. Written as 0, and never read.
    pub reserved: u32,
}

/// One timer of a spawner.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_timer {
    /// The time until it is due, never below 0.
    pub time_left: i64,
    /// The object whose death started it, or 0 if `has_object` is 0.
    pub object: u64,
    /// 1 if `nearcast_queue_despawned_objects` started it, else 0.
    pub has_object: u32,
    /// Keeps the size the same on every platform. Written as 0.
    pub reserved: u32,
}

/// The rows of a batch of deaths. `delays` is empty if all are drawn.
fn deaths(ids: &[u64], delays: &[i64]) -> impl Iterator<Item = Death> {
    ids.iter().enumerate().map(|(row, &id)| Death {
        id: SpawnerId(id),
        delay: delays.get(row).copied().filter(|&delay| delay != NEARCAST_QUEUE_DRAW_DELAY),
    })
}

/// Creates an empty queue at time `now`. The same `seed` and calls give the same delays everywhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_create(
    seed: u64,
    now: i64,
    queue: *mut nearcast_queue,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let queue = unsafe { out("queue", queue)? };
        queue.set(nearcast_queue { bits: TABLE.create(|| RespawnQueue::new(seed, now))? });
        Ok(())
    })
}

/// Destroys a queue and its timers.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_queue_destroy(queue: nearcast_queue) -> nearcast_status {
    call(|| TABLE.destroy("queue", queue.bits))
}

/// Adds spawners, and starts a timer for each empty place, drawn from the delay range.
///
/// Each id must be new, and `live` at most `cap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_add(
    queue: nearcast_queue,
    spawners: *const nearcast_spawner,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let spawners = unsafe { array("spawners", spawners, count)? };
        Ok(TABLE.lock("queue", queue.bits)?.add(spawners.iter().map(nearcast_spawner::read))?)
    })
}

/// Changes the caps and ranges of spawners. `live` is ignored, and no id may repeat.
///
/// Timers, holds and random state stay. A higher cap starts timers from the new delay range, and a
/// lower one drops the latest. While more are alive than the cap allows, a death starts no timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_configure(
    queue: nearcast_queue,
    spawners: *const nearcast_spawner,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let spawners = unsafe { array("spawners", spawners, count)? };
        let spawners = spawners.iter().map(nearcast_spawner::read);
        Ok(TABLE.lock("queue", queue.bits)?.configure(spawners)?)
    })
}

/// Multiplies the time left on these spawners' running timers by `numerator / denominator`, rounding
/// up. With 1 and 4, a timer with 200 left is due in 50. Each id must be present, and none may repeat.
///
/// Timers that are due, holds, ranges and random state stay. To change the delays of later deaths too,
/// use `nearcast_queue_configure`. `denominator` is at least 1, and no time left may reach
/// `NEARCAST_QUEUE_TIME_LIMIT`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_rescale(
    queue: nearcast_queue,
    ids: *const u64,
    count: usize,
    numerator: u32,
    denominator: u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let ids = unsafe { array("ids", ids, count)? }.iter().copied().map(SpawnerId);
        Ok(TABLE.lock("queue", queue.bits)?.rescale(ids, numerator, denominator)?)
    })
}

/// Forgets spawners and their timers. Each must be present, and no id may repeat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_remove(
    queue: nearcast_queue,
    ids: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let ids = unsafe { array("ids", ids, count)? };
        Ok(TABLE.lock("queue", queue.bits)?.remove(ids.iter().copied().map(SpawnerId))?)
    })
}

/// Reports one death a row, and starts its timer. An id may repeat.
///
/// A delay is a duration, or `NEARCAST_QUEUE_DRAW_DELAY`. If `delays` is NULL, all are drawn.
/// `report` may be null.
///
/// Rows stand alone. One is skipped if its spawner is unknown or has nothing alive, or if its delay
/// is out of range. Every other row counts: if one death could be reported twice, use
/// `nearcast_queue_despawned_objects`.
///
/// Allocates only to give one spawner more than 64 timers, and more than it ever had.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_despawned(
    queue: nearcast_queue,
    ids: *const u64,
    delays: *const i64,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        let delay_count = if delays.is_null() { 0 } else { count };
        // SAFETY: the pointer rules.
        let (ids, delays, report) = unsafe {
            (
                array("ids", ids, count)?,
                array("delays", delays, delay_count)?,
                optional_out("report", report)?,
            )
        };
        let skipped = TABLE.lock("queue", queue.bits)?.despawned(deaths(ids, delays));
        report.set(nearcast_batch_report::announce(skipped));
        Ok(())
    })
}

/// Like `nearcast_queue_despawned`, but each row names the object that died. Any value is a legal name.
///
/// While the timer that a death starts is running, another death of that object at that spawner is
/// skipped, with `NEARCAST_ERROR_EXISTS`. So give an object a new name each time that it spawns.
///
/// Also allocates when more such timers are running than ever before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_despawned_objects(
    queue: nearcast_queue,
    ids: *const u64,
    objects: *const u64,
    delays: *const i64,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        let delay_count = if delays.is_null() { 0 } else { count };
        // SAFETY: the pointer rules.
        let (ids, objects, delays, report) = unsafe {
            (
                array("ids", ids, count)?,
                array("objects", objects, count)?,
                array("delays", delays, delay_count)?,
                optional_out("report", report)?,
            )
        };
        let rows = deaths(ids, delays).zip(objects.iter().copied().map(ObjectId));
        let skipped = TABLE.lock("queue", queue.bits)?.despawned_objects(rows);
        report.set(nearcast_batch_report::announce(skipped));
        Ok(())
    })
}

/// Gives back objects that a tick returned and you did not spawn. An id may repeat.
///
/// They are offered again after one draw from their spawner's check range, and until then that
/// spawner offers nothing. The rows may not give back more than a spawner has alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_refuse(
    queue: nearcast_queue,
    refusals: *const nearcast_respawn,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let refusals = unsafe { array("refusals", refusals, count)? };
        let rows = refusals.iter().map(|row| Respawn { id: SpawnerId(row.id), count: row.count });
        Ok(TABLE.lock("queue", queue.bits)?.refuse(rows)?)
    })
}

/// Moves the clock to `now`, and writes what to spawn: longest overdue first, then by rising id.
///
/// Each entry counts as spawned at once. If `now` is before the last tick's, no time passes. Once it
/// is back at the highest reading so far, time counts from that reading, so one low reading fires no
/// timer.
///
/// The tick stops at `budget` objects or `capacity` entries. Neither is an error: `*count` gets the
/// number of entries written, and the rest stays due. `*more` says whether anything is still due,
/// within the budget or not; it may be NULL. Calling again with the same `now` and what is left of
/// the budget continues the same list. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_tick(
    queue: nearcast_queue,
    now: i64,
    budget: u32,
    respawns: *mut nearcast_respawn,
    capacity: usize,
    count: *mut usize,
    more: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut respawns, count, more) = unsafe {
            (
                buffer("respawns", respawns, capacity)?,
                out("count", count)?,
                optional_out("more", more)?,
            )
        };
        let mut queue = TABLE.lock("queue", queue.bits)?;
        let mut due = queue.tick(now, budget)?;
        for Respawn { id, count } in due.by_ref().take(capacity) {
            respawns.push(nearcast_respawn { id: id.0, count, reserved: 0 });
        }
        count.set(respawns.written().len());
        more.set(due.has_more().into());
        Ok(())
    })
}

/// Reads a spawner as of the last tick: its settings and live count, the time left on the hold that
/// a refusal set, and the time left on each of its timers, ascending. No time left is below 0.
///
/// It has one timer for each empty place. `spawner` and `hold_left` may be NULL. So may `count`, to
/// leave the timers out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_get_spawner(
    queue: nearcast_queue,
    id: u64,
    spawner: *mut nearcast_spawner,
    hold_left: *mut i64,
    times_left: *mut i64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        let wants_timers = !count.is_null();
        // SAFETY: the pointer rules.
        let (spawner, hold_left, mut times_left, count) = unsafe {
            (
                optional_out("spawner", spawner)?,
                optional_out("hold_left", hold_left)?,
                buffer("times_left", times_left, capacity)?,
                optional_out("count", count)?,
            )
        };
        let queue = TABLE.lock("queue", queue.bits)?;
        let state = queue.spawner(SpawnerId(id))?;
        if wants_timers {
            times_left.require(state.timer_count(), count)?;
            times_left.extend(state.unsorted_timers().map(|timer| timer.time_left));
            times_left.written().sort_unstable();
        }
        spawner.set(nearcast_spawner::describing(state.settings()));
        hold_left.set(state.hold_left());
        Ok(())
    })
}

/// Copies a spawner's timers as of the last tick, by rising time left and then object. It has one
/// for each empty place. Unlike `nearcast_queue_get_spawner`, this says whose death started each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_get_timers(
    queue: nearcast_queue,
    id: u64,
    timers: *mut nearcast_timer,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut timers, count) =
            unsafe { (buffer("timers", timers, capacity)?, out("count", count)?) };
        let queue = TABLE.lock("queue", queue.bits)?;
        let state = queue.spawner(SpawnerId(id))?;
        timers.require(state.timer_count(), count)?;
        timers.extend(state.unsorted_timers().map(|timer| nearcast_timer {
            time_left: timer.time_left,
            object: timer.object.unwrap_or_default().0,
            has_object: timer.object.is_some().into(),
            reserved: 0,
        }));
        timers.written().sort_unstable_by_key(|row| (row.time_left, row.has_object, row.object));
        Ok(())
    })
}

/// How many spawners there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_spawner_count(
    queue: nearcast_queue,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { TABLE.ask("queue", queue.bits, ("count", count), RespawnQueue::len) }
}

/// Whether a spawner is in the queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_contains(
    queue: nearcast_queue,
    id: u64,
    found: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        TABLE.ask("queue", queue.bits, ("found", found), |queue| {
            queue.contains(SpawnerId(id)).into()
        })
    }
}

/// Copies the ids of all spawners, in an order that depends only on the calls made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_queue_ids(
    queue: nearcast_queue,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
        ids.fill(TABLE.lock("queue", queue.bits)?.ids().map(|id| id.0), count)
    })
}
