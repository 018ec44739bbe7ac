//! A world's tick, whole or split, and its results.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, PoisonError};

use super::{BUSY, INSTRUCTION_SETS, TABLE, constant_of, nearcast_world, with_world};
use crate::ffi::boundary::{Options, buffer, call, optional_out, out, write_sized};
use crate::ffi::library::nearcast_status;
use crate::world::{Changes, MAX_PARTS};
use crate::{Error, ErrorKind};

/// The most parts that a tick may be split into.
pub const NEARCAST_MAX_PARTS: u32 = 1024;
const _: () = assert!(NEARCAST_MAX_PARTS as usize == MAX_PARTS);

/// What `nearcast_world_read_reasons` gives for an enter.
pub const NEARCAST_NO_REASON: u8 = 255;

const NOT_BEGUN: Error = Error::new(
    ErrorKind::OutOfOrder,
    "world",
    "is not in a split tick: call nearcast_world_begin_tick first",
);

/// The size of a tick's result.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_tick_summary {
    /// The length of all leave lists together.
    pub leave_count: u64,
    /// The length of all enter lists together.
    pub enter_count: u64,
    /// How many observers have news.
    pub change_count: u32,
    /// 1 if the tick passed the world's `max_enters`, so that arrivals may be waiting.
    pub was_limited: u32,
}

impl From<&Changes> for nearcast_tick_summary {
    fn from(changes: &Changes) -> Self {
        Self {
            leave_count: changes.leave_count() as u64,
            enter_count: changes.enter_count() as u64,
            change_count: changes.iter().len() as u32,
            was_limited: changes.was_limited().into(),
        }
    }
}

/// One observer's news: from `ids[first]` on, its leaves and then its enters.
///
/// Apply them in that order, since an id that was removed and added again is in both.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_world_change {
    /// Whose news it is.
    pub observer: u64,
    /// The index of its first id.
    pub first: u64,
    /// How many to forget: deepest first, so riders go before their carrier, then by ascending id.
    pub leave_count: u32,
    /// How many to spawn: shallowest first, so a carrier precedes its riders, then by ascending id.
    pub enter_count: u32,
}

/// A world's size now, and the work of its last tick. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_world_stats {
    /// The bytes that were written.
    pub size: u32,
    /// The `NEARCAST_INSTRUCTION_SET_*` in use. Never AUTO.
    pub instruction_set: u32,
    /// Threads that can work on a tick: the caller's, and the workers that the system granted.
    pub threads: u32,
    /// Parts that the tick was run in.
    pub parts: u32,
    /// Ticks so far, which is the last one's number.
    pub ticks: u64,
    /// Entities now.
    pub entities: u64,
    /// Observers now.
    pub observers: u64,
    /// Cells of the grid that have roots or subscribers.
    pub cells: u64,
    /// Roots that were new, changed cell, or changed in more than position.
    pub roots_seated: u64,
    /// Observers that the tick had a reason to look at.
    pub observers_reviewed: u64,
    /// Tests of a block of up to 32 roots against a focus.
    pub blocks_scanned: u64,
    /// Pairs of observer and entity that went through the rules.
    pub pairs_decided: u64,
    /// Pairs that are held beyond the leave radius.
    pub pairs_lingering: u64,
    /// Nanoseconds on one thread, bringing the grid up to date.
    pub prepare_ns: u64,
    /// Nanoseconds in the parts. In a split tick, it is all the time from the beginning to the end.
    pub review_ns: u64,
    /// Nanoseconds on one thread, collecting the parts' lists.
    pub commit_ns: u64,
    /// Rows that position batches have skipped since the world was made.
    pub rows_skipped: u64,
    /// Updates that the tick listed.
    pub updates: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_world_stats {
    const FIRST_SIZE: usize = 112;

    fn defaults() -> Self {
        Self::default()
    }
}

/// Decides every pair from the state at this moment. `summary` may be null.
///
/// It fails only if the system runs out of memory, and the world must then be destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_tick(
    world: nearcast_world,
    summary: *mut nearcast_tick_summary,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let summary = unsafe { optional_out("summary", summary)? };
        let hosted = &mut *TABLE.lock("world", world.bits)?;
        summary.set(hosted.idle.as_mut().ok_or(BUSY)?.tick()?.into());
        hosted.shrink_with_world();
        Ok(())
    })
}

/// Begins a tick of 1 to `NEARCAST_MAX_PARTS` parts, for your own job system to run.
///
/// A few parts for each thread even out the load. Until `nearcast_world_end_tick`, every call on
/// the world but that, `nearcast_world_run_part` and destroy is `NEARCAST_ERROR_BUSY`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_begin_tick(world: nearcast_world, parts: u32) -> nearcast_status {
    call(|| {
        let hosted = &mut *TABLE.lock("world", world.bits)?;
        hosted.idle.as_mut().ok_or(BUSY)?.begin(Some(parts as usize))?;
        *hosted.split.write().unwrap_or_else(PoisonError::into_inner) = hosted.idle.take();
        Ok(())
    })
}

/// Runs one part of a split tick, counted from 0, unless it has run.
///
/// Parts may run at once, in any order and on any threads.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_run_part(world: nearcast_world, part: u32) -> nearcast_status {
    call(|| {
        let split = Arc::clone(&TABLE.lock("world", world.bits)?.split);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let split = split.read().unwrap_or_else(PoisonError::into_inner);
            split.as_ref().ok_or(NOT_BEGUN)?.run_part(part as usize)
        }));
        Ok(outcome.unwrap_or_else(|panic| {
            // A panic disables an object only if it unwinds through the handle's lock.
            let _locked = TABLE.lock("world", world.bits);
            resume_unwind(panic)
        })?)
    })
}

/// Ends a split tick: waits for parts that are running, and runs any that have not. `summary` may
/// be null. The result is the same as that of `nearcast_world_tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_end_tick(
    world: nearcast_world,
    summary: *mut nearcast_tick_summary,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let summary = unsafe { optional_out("summary", summary)? };
        let hosted = &mut *TABLE.lock("world", world.bits)?;
        let begun = hosted.take_split().ok_or(NOT_BEGUN)?;
        summary.set(hosted.idle.insert(begun).end()?.into());
        hosted.shrink_with_world();
        Ok(())
    })
}

/// Copies the last tick's result: a change for each observer with news, by ascending observer id,
/// and the entity ids that they refer to.
///
/// Both counts are always set. If either buffer is too small, neither is written. The result can be
/// read again until the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_read_changes(
    world: nearcast_world,
    changes: *mut nearcast_world_change,
    change_capacity: usize,
    change_count: *mut usize,
    ids: *mut u64,
    id_capacity: usize,
    id_count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut changes, change_count, mut ids, id_count) = unsafe {
            (
                buffer("changes", changes, change_capacity)?,
                out("change_count", change_count)?,
                buffer("ids", ids, id_capacity)?,
                out("id_count", id_count)?,
            )
        };
        let hosted = TABLE.lock("world", world.bits)?;
        let result = hosted.idle.as_ref().ok_or(BUSY)?.changes();
        let ids_fit = ids.require(result.leave_count() + result.enter_count(), id_count);
        changes.require(result.iter().len(), change_count).and(ids_fit)?;
        for change in result.iter() {
            changes.push(nearcast_world_change {
                observer: change.observer.0,
                first: ids.written().len() as u64,
                leave_count: change.leaves.len() as u32,
                enter_count: change.enters.len() as u32,
            });
            for list in [change.leaves, change.enters] {
                ids.extend(list.iter().map(|id| id.0));
            }
        }
        Ok(())
    })
}

/// Copies why each leave of the last tick left: `reasons[i]` is the `NEARCAST_REASON_*` for `ids[i]`
/// of `nearcast_world_read_changes`, or `NEARCAST_NO_REASON` if that is an enter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_read_reasons(
    world: nearcast_world,
    reasons: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut reasons, count) =
            unsafe { (buffer("reasons", reasons, capacity)?, out("count", count)?) };
        let hosted = TABLE.lock("world", world.bits)?;
        let result = hosted.idle.as_ref().ok_or(BUSY)?.changes();
        reasons.require(result.leave_count() + result.enter_count(), count)?;
        for change in result.iter() {
            reasons.extend(change.leave_reasons.iter().map(|&reason| reason as u8));
            reasons.extend(change.enters.iter().map(|_| NEARCAST_NO_REASON));
        }
        Ok(())
    })
}

/// Copies the world's counters and timings. `size` is the `sizeof` of `stats`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_get_stats(
    world: nearcast_world,
    stats: *mut nearcast_world_stats,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_world(world, |world| Ok(world.stats()))?;
        let converted = nearcast_world_stats {
            size: 0,
            instruction_set: constant_of(&INSTRUCTION_SETS, found.instruction_set),
            threads: found.threads as u32,
            parts: found.parts as u32,
            ticks: found.ticks,
            entities: found.entities as u64,
            observers: found.observers as u64,
            cells: found.cells as u64,
            roots_seated: found.roots_seated as u64,
            observers_reviewed: found.observers_reviewed as u64,
            blocks_scanned: found.blocks_scanned as u64,
            pairs_decided: found.pairs_decided as u64,
            pairs_lingering: found.pairs_lingering as u64,
            prepare_ns: found.prepare_time.as_nanos() as u64,
            review_ns: found.review_time.as_nanos() as u64,
            commit_ns: found.commit_time.as_nanos() as u64,
            rows_skipped: found.rows_skipped,
            updates: found.updates as u64,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("stats", stats, size, converted) }
    })
}
