//! Which changes to send each client of a world.

use std::ffi::c_char;

use super::queries::{fill_text, nearcast_world_list};
use super::{BUSY, TABLE, nearcast_world, options_or_defaults, with_world};
use crate::EntityId;
use crate::ffi::boundary::{
    Options, array, buffer, call, init_options, optional_out, out, strided, write_sized,
};
use crate::ffi::library::{nearcast_batch_report, nearcast_status};
use crate::world::{Ack, MAX_ACK_TICKS, ObserverId, UpdateOptions};

/// The `bytes_per_tick` of a link with no limit, which is the default.
pub const NEARCAST_UNLIMITED_BYTES: u32 = 0xFFFF_FFFF;

/// The most ticks that a link may wait for an answer.
pub const NEARCAST_MAX_ACK_TICKS: u32 = 1024;
const _: () = assert!(NEARCAST_MAX_ACK_TICKS == MAX_ACK_TICKS);

/// The observer does not hold the entity.
pub const NEARCAST_WAIT_NOT_HELD: u32 = 0;
/// Nothing is pending.
pub const NEARCAST_WAIT_UP_TO_DATE: u32 = 1;
/// The link's `bytes_per_tick` is 0.
pub const NEARCAST_WAIT_PAUSED: u32 = 2;
/// The pair was last sent less than its period ago.
pub const NEARCAST_WAIT_PERIOD: u32 = 3;
/// It was eligible, but updates with higher scores used the link's bytes.
pub const NEARCAST_WAIT_BYTES: u32 = 4;

/// What fields cost and mean. An entity has 32 fields, a bit each. Fill it with
/// `nearcast_update_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct nearcast_update_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// The fields that a move touches. The default is 1, and 0 leaves that to you.
    pub moved_fields: u32,
    /// The fields that only an entity's owner is told of. The default is none.
    pub owner_fields: u32,
    /// The cost of any update, up to 65,535. The default is 1, so that a limit counts updates.
    pub header_bytes: u32,
    /// The added cost of each field, up to 65,535. The default is 0.
    pub field_bytes: [u32; 32],
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_update_options {
    const FIRST_SIZE: usize = 144;

    fn defaults() -> Self {
        let UpdateOptions { moved_fields, owner_fields, header_bytes, field_bytes } =
            UpdateOptions::default();
        Self { size: 0, moved_fields, owner_fields, header_bytes, field_bytes }
    }
}

/// Fields of one entity to send, with the values that they have now.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_update {
    /// Whose fields they are.
    pub entity: u64,
    /// A bit for each field. Never 0.
    pub fields: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

/// A client's answer to one tick's list of updates.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_ack {
    /// Whose list it was.
    pub observer: u64,
    /// The tick that listed it: `ticks` of `nearcast_world_stats`, just after that tick.
    pub tick: u64,
    /// 0 if the client has applied the list. Anything else has its fields sent again.
    pub is_lost: u32,
    /// Ignored. It makes the size the same on every platform.
    pub reserved: u32,
}

/// The updates of one pair, as the last tick left them. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_update_explanation {
    /// The bytes that were written.
    pub size: u32,
    /// A `NEARCAST_WAIT_*`.
    pub wait: u32,
    /// The tick of its last update, or else of its enter. While a change after a long rest waits
    /// for bytes, it reads as one period before that change. 0 if it is not held.
    pub last_sent: u64,
    /// The fields that wait. Touches since the last tick are not among them yet.
    pub pending_fields: u32,
    /// The fewest ticks between two of its updates, at its distance. 0 if it is not held.
    pub period: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_update_explanation {
    const FIRST_SIZE: usize = 24;

    fn defaults() -> Self {
        Self::default()
    }
}

/// One observer's link, and how it has been doing. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_link_stats {
    /// The bytes that were written.
    pub size: u32,
    /// As it was set.
    pub bytes_per_tick: u32,
    /// As it was set.
    pub ack_ticks: u32,
    /// The length of the last tick's list.
    pub updates: u32,
    /// The cost of the last tick's list.
    pub bytes_used: u64,
    /// Pairs that have fields pending.
    pub pairs_waiting: u32,
    /// The most ticks since one of those was sent. Far above the longest period, it means that the
    /// link has too few bytes.
    pub oldest_wait: u32,
    /// Lists that have had no answer yet.
    pub lists_unanswered: u64,
    /// Lists that were reported lost, since the observer was added.
    pub lists_lost: u64,
    /// Lists that got no answer in time, since it was added. Many of these mean that `ack_ticks` is
    /// below the round trip.
    pub lists_timed_out: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_link_stats {
    const FIRST_SIZE: usize = 56;

    fn defaults() -> Self {
        Self::default()
    }
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_update_options_init(
    options: *mut nearcast_update_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Has every tick also list, for each observer, which changed fields to send it. `options` may be
/// null, for the defaults.
///
/// Call it once, at any time. Until then the other calls about updates are `NEARCAST_ERROR_INVALID`,
/// and updates cost nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_enable_updates(
    world: nearcast_world,
    options: *const nearcast_update_options,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let nearcast_update_options {
            moved_fields, owner_fields, header_bytes, field_bytes, ..
        } = unsafe { options_or_defaults(options)? };
        let options = UpdateOptions { moved_fields, owner_fields, header_bytes, field_bytes };
        with_world(world, |world| world.enable_updates(&options))
    })
}

/// Sets how much an entity's updates matter where bytes are short, from 1, the default, to 255.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_entity_weight(
    world: nearcast_world,
    entity: u64,
    weight: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_entity_weight(EntityId(entity), weight)))
}

/// Sets what an observer's link can carry. It may change on any tick.
///
/// `bytes_per_tick` is `NEARCAST_UNLIMITED_BYTES` by default. 0 pauses the link: nothing is listed,
/// and changes wait. That also suits an observer that is no client. A list passes the limit only if
/// its one update does.
///
/// `ack_ticks` is 0 by default, for a reliable channel. Otherwise it is how long a list may go
/// unanswered before it counts as lost, up to `NEARCAST_MAX_ACK_TICKS`. It must be above the round
/// trip, or every list is sent again.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_observer_link(
    world: nearcast_world,
    observer: u64,
    bytes_per_tick: u32,
    ack_ticks: u32,
) -> nearcast_status {
    call(|| {
        with_world(world, |world| {
            world.set_observer_link(ObserverId(observer), bytes_per_tick, ack_ticks)
        })
    })
}

/// Marks fields of `count` entities as changed, for all who hold them after the next tick.
///
/// Row `i` has its id `i * id_stride` bytes after `ids`, and its fields `i * field_stride` bytes
/// after `fields`. For packed arrays, the strides are 8 and 4.
///
/// A row with an unknown id is skipped, and the call still returns `NEARCAST_OK`. Check `report`,
/// which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_touch(
    world: nearcast_world,
    ids: *const u64,
    id_stride: usize,
    fields: *const u32,
    field_stride: usize,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, fields, report) = unsafe {
            (
                strided("ids", ids.cast::<EntityId>(), ("id_stride", id_stride), count)?,
                strided("fields", fields, ("field_stride", field_stride), count)?,
                optional_out("report", report)?,
            )
        };
        let skipped = with_world(world, |world| world.touch(ids.zip(fields)))?;
        report.set(nearcast_batch_report::announce(skipped));
        Ok(())
    })
}

/// Passes on what your transport has learnt of earlier lists. The fields of a lost one are pending
/// again at the next tick.
///
/// Only the first answer for a list counts, and one for a tick with no remembered list does nothing.
/// A row with an unknown observer, or a tick that is 0 or yet to come, is skipped, and the call still
/// returns `NEARCAST_OK`. So a client's lies harm nobody else. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_acknowledge(
    world: nearcast_world,
    acks: *const nearcast_ack,
    count: usize,
    report: *mut nearcast_batch_report,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (acks, report) =
            unsafe { (array("acks", acks, count)?, optional_out("report", report)?) };
        let acks = acks.iter().map(|ack| Ack {
            observer: ObserverId(ack.observer),
            tick: ack.tick,
            is_lost: ack.is_lost != 0,
        });
        let skipped = with_world(world, |world| world.acknowledge(acks))?;
        report.set(nearcast_batch_report::announce(skipped));
        Ok(())
    })
}

/// Copies the last tick's updates: a list for each observer that has any, by ascending observer id,
/// and the updates that they refer to. Within a list they are in no promised order.
///
/// Both counts are always set. If either buffer is too small, neither is written. The result can be
/// read again until the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_read_updates(
    world: nearcast_world,
    lists: *mut nearcast_world_list,
    list_capacity: usize,
    list_count: *mut usize,
    updates: *mut nearcast_update,
    update_capacity: usize,
    update_count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut lists, list_count, mut updates, update_count) = unsafe {
            (
                buffer("lists", lists, list_capacity)?,
                out("list_count", list_count)?,
                buffer("updates", updates, update_capacity)?,
                out("update_count", update_count)?,
            )
        };
        let hosted = TABLE.lock("world", world.bits)?;
        let world = hosted.idle.as_ref().ok_or(BUSY)?;
        world.check_updates()?;
        let updates_fit = updates.require(world.changes().update_count(), update_count);
        lists.require(world.changes().updates().len(), list_count).and(updates_fit)?;
        for list in world.changes().updates() {
            let (first, count) = (updates.len() as u64, list.updates.len() as u64);
            lists.push(nearcast_world_list { id: list.observer.0, first, count });
            updates.extend(list.updates.iter().map(|update| nearcast_update {
                entity: update.entity.0,
                fields: update.fields,
                reserved: 0,
            }));
        }
        Ok(())
    })
}

/// Says what is pending for one pair, when it was last sent, and why it waits. `size` is the
/// `sizeof` of `explanation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_explain_update(
    world: nearcast_world,
    observer: u64,
    entity: u64,
    explanation: *mut nearcast_update_explanation,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_world(world, |world| {
            world.explain_update(ObserverId(observer), EntityId(entity))
        })?;
        let converted = nearcast_update_explanation {
            size: 0,
            wait: found.wait as u32,
            last_sent: found.last_sent,
            pending_fields: found.pending_fields,
            period: found.period,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("explanation", explanation, size, converted) }
    })
}

/// `nearcast_world_explain_update` in English, for a person. The wording may change between releases.
///
/// The text is UTF-8 and ends with a 0 byte, which `*count` includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_explain_update_text(
    world: nearcast_world,
    observer: u64,
    entity: u64,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (text, count) = unsafe { (buffer("text", text, capacity)?, out("count", count)?) };
        let found = with_world(world, |world| {
            world.explain_update(ObserverId(observer), EntityId(entity))
        })?;
        fill_text(text, count, found)
    })
}

/// Copies what is needed to tune an observer's link. `size` is the `sizeof` of `stats`.
///
/// It reads all that the observer holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_get_link_stats(
    world: nearcast_world,
    observer: u64,
    stats: *mut nearcast_link_stats,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_world(world, |world| world.link_stats(ObserverId(observer)))?;
        let converted = nearcast_link_stats {
            size: 0,
            bytes_per_tick: found.bytes_per_tick,
            ack_ticks: found.ack_ticks,
            updates: found.updates as u32,
            bytes_used: found.bytes_used,
            pairs_waiting: found.pairs_waiting as u32,
            oldest_wait: found.oldest_wait,
            lists_unanswered: found.lists_unanswered as u64,
            lists_lost: found.lists_lost,
            lists_timed_out: found.lists_timed_out,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("stats", stats, size, converted) }
    })
}
