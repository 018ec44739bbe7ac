//! The sweep scheduler.

use super::boundary::{Kind, Table, array, buffer, call, flag, out};
use super::library::nearcast_status;
use crate::Error;
use crate::spawn::{FRAMES_PER_SWEEP, MAX_SPAWNERS, Scheduler, SpawnerId};

static TABLE: Table<Scheduler> = Table::new(Kind::Scheduler);

/// A tick of a scheduler visits this fraction of its list, rounded up.
pub const NEARCAST_FRAMES_PER_SWEEP: u32 = 60;
const _: () = assert!(NEARCAST_FRAMES_PER_SWEEP as usize == FRAMES_PER_SWEEP);

/// The most spawners that one scheduler or one queue holds: 2^26.
pub const NEARCAST_MAX_SPAWNERS: u32 = 67108864;
const _: () = assert!(NEARCAST_MAX_SPAWNERS as usize == MAX_SPAWNERS);

/// A list of the spawners that have work, of which each tick visits a slice, in the order
/// of FishMMO's `ObjectSpawnerScheduler`. Their timers stay with you. Any value is a legal id.
///
/// That order can pass a member over for ever. So one that has gone 600 ticks without a visit gets
/// an extra visit at the start of a tick, and none waits more than 1,200.
///
/// New code is better served by `nearcast_queue`, whose ticks cost only what is due.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_scheduler {
    /// Opaque. 0 is no scheduler.
    pub bits: u64,
}

/// Creates an empty scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_create(
    scheduler: *mut nearcast_scheduler,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let scheduler = unsafe { out("scheduler", scheduler)? };
        scheduler.set(nearcast_scheduler { bits: TABLE.create(|| Ok(Scheduler::new()))? });
        Ok(())
    })
}

/// Destroys a scheduler, even in the middle of a tick.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_scheduler_destroy(scheduler: nearcast_scheduler) -> nearcast_status {
    call(|| TABLE.destroy("scheduler", scheduler.bits))
}

/// Says, row by row, whether spawners have work. Allowed during a tick.
///
/// One with work joins the end of the list unless it is on it. One without leaves, and the last
/// entry moves into its place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_refresh(
    scheduler: nearcast_scheduler,
    ids: *const u64,
    has_work: *const u32,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, has_work) =
            unsafe { (array("ids", ids, count)?, array("has_work", has_work, count)?) };
        if let Some(row) = has_work.iter().position(|&value| value > 1) {
            return Err(Error::invalid("has_work", "must be 0 or 1").in_row(row).into());
        }
        let rows = ids.iter().zip(has_work).map(|(&id, &value)| (SpawnerId(id), value == 1));
        Ok(TABLE.lock("scheduler", scheduler.bits)?.refresh(rows)?)
    })
}

/// Takes spawners off the list, in order, and ignores those not on it. Allowed during a tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_unregister(
    scheduler: nearcast_scheduler,
    ids: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let ids = unsafe { array("ids", ids, count)? };
        TABLE.lock("scheduler", scheduler.bits)?.unregister(ids.iter().copied().map(SpawnerId));
        Ok(())
    })
}

/// Empties the list and starts the sweep afresh. Allowed during a tick, which stays open.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_scheduler_clear(scheduler: nearcast_scheduler) -> nearcast_status {
    call(|| {
        TABLE.lock("scheduler", scheduler.bits)?.clear();
        Ok(())
    })
}

/// How many spawners are on the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_active_count(
    scheduler: nearcast_scheduler,
    count: *mut usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { TABLE.ask("scheduler", scheduler.bits, ("count", count), Scheduler::active_count) }
}

/// Whether a spawner is on the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_contains(
    scheduler: nearcast_scheduler,
    id: u64,
    found: *mut u32,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe {
        TABLE.ask("scheduler", scheduler.bits, ("found", found), |scheduler| {
            scheduler.contains(SpawnerId(id)).into()
        })
    }
}

/// Opens a tick, and writes its first plan: the ids to visit, in order, if nothing happens.
///
/// Call `nearcast_scheduler_resume` at the plan's end, or straight after a visit that left its
/// spawner without work or changed the list. A `*count` of 0 means that the tick is closed.
///
/// The plan is cut to `capacity`, which must be at least 1. Any capacity gives the same visits;
/// about 64 is fastest. While a tick is open this gives `NEARCAST_ERROR_BUSY`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_tick(
    scheduler: nearcast_scheduler,
    plan: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (plan, count) = unsafe { (buffer("plan", plan, capacity)?, out("count", count)?) };
        let mut scheduler = TABLE.lock("scheduler", scheduler.bits)?;
        scheduler.tick(capacity)?;
        plan.fill(scheduler.plan().iter().map(|id| id.0), count)
    })
}

/// Reports that the first `made` visits of the plan were made, and writes the next plan.
///
/// `made` is from 1 to the plan's length, and `has_work` is about the last of those spawners. Until
/// this call, give that spawner's id to no other, even if it has left the list.
///
/// A `*count` of 0 means that the tick is closed. A `capacity` of 0 closes it early: do that, with
/// `has_work` 1, when a visit fails. With no tick open this gives `NEARCAST_ERROR_OUT_OF_ORDER`.
/// Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_scheduler_resume(
    scheduler: nearcast_scheduler,
    made: usize,
    has_work: u32,
    plan: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (plan, count) = unsafe { (buffer("plan", plan, capacity)?, out("count", count)?) };
        let mut scheduler = TABLE.lock("scheduler", scheduler.bits)?;
        scheduler.resume(made, flag("has_work", has_work)?, capacity)?;
        plan.fill(scheduler.plan().iter().map(|id| id.0), count)
    })
}
