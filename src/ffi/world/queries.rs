//! Questions about a world, and the tiers that say what is due.

use std::ffi::c_char;
use std::fmt::Display;
use std::io::{Cursor, Write};

use super::{BUSY, Hosted, TABLE, check_reserved, nearcast_world, with_world};
use crate::ffi::boundary::{Buffer, Options, Out, Outcome, array, buffer, call, out, write_sized};
use crate::ffi::library::nearcast_status;
use crate::world::{MAX_TIERS, ObserverId, Tier, World};
use crate::{EntityId, Result, memory};

/// The most update tiers that a world may have.
pub const NEARCAST_MAX_TIERS: u32 = 8;
const _: () = assert!(NEARCAST_MAX_TIERS as usize == MAX_TIERS);

/// A buffer of this many bytes holds any text of `nearcast_world_explain_text` or
/// `nearcast_world_explain_update_text`.
pub const NEARCAST_EXPLANATION_CAPACITY: u32 = 320;

/// Out: the override is `NEARCAST_OVERRIDE_NEVER`.
pub const NEARCAST_REASON_NEVER: u32 = 0;
/// Out: the entity is in a scope that the observer does not look into.
pub const NEARCAST_REASON_SCOPE: u32 = 1;
/// Out: its carrier is out.
pub const NEARCAST_REASON_CARRIER: u32 = 2;
/// In: the observer owns it or has `NEARCAST_OVERRIDE_ALWAYS` on it, or a claim passes up to it.
pub const NEARCAST_REASON_CLAIMED: u32 = 3;
/// Out: it does not pass the layers.
pub const NEARCAST_REASON_LAYERS: u32 = 4;
/// In: its carrier is in.
pub const NEARCAST_REASON_RIDING: u32 = 5;
/// In: its reach is not `NEARCAST_REACH_NEAR`.
pub const NEARCAST_REASON_REACH: u32 = 6;
/// In: it is within the enter radius.
pub const NEARCAST_REASON_NEAR: u32 = 7;
/// In: it is held, and within the leave radius.
pub const NEARCAST_REASON_MARGIN: u32 = 8;
/// In: it is held, within twice the leave radius, and has not used up its linger.
pub const NEARCAST_REASON_LINGER: u32 = 9;
/// Out: it is too far away.
pub const NEARCAST_REASON_FAR: u32 = 10;
/// Out: the observer is not in its group.
pub const NEARCAST_REASON_GROUP: u32 = 11;
/// In: one of the observer's sources holds it.
pub const NEARCAST_REASON_SHARED: u32 = 12;
/// Out: nearer ones fill the observer's cap. Only a leave has this reason.
pub const NEARCAST_REASON_CAPPED: u32 = 13;
/// Out: it was removed from the world. Only a leave has this reason.
pub const NEARCAST_REASON_REMOVED: u32 = 14;

/// How often entities up to some distance are due an update.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_tier {
    /// The tier's outer radius.
    pub radius: f64,
    /// Due every this many ticks, up to 65,535. 0 is never.
    pub period: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

/// One answer of a batch query: `count` ids or updates, from index `first` on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_world_list {
    /// The observer or entity that it is about, or the index of its search.
    pub id: u64,
    /// The index of its first item.
    pub first: u64,
    /// How many it has.
    pub count: u64,
}

/// What a tick would decide for one pair right now, leaving the budget and the cap out.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_explanation {
    /// The bytes that were written.
    pub size: u32,
    /// A `NEARCAST_REASON_*`.
    pub reason: u32,
    /// The entity's outermost carrier, or itself.
    pub root: u64,
    /// The exact square of the distance in steps from the root to the nearest active focus.
    pub squared_steps: u64,
    /// The same distance in your units.
    pub distance: f64,
    /// 0 if there is no active focus or the scopes differ. Both distances are then 0.
    pub has_distance: u32,
    /// 1 if the observer should hold the entity.
    pub is_in: u32,
    /// 1 if it does now. One that is in but not held is waiting for a tick, the budget or the cap.
    pub is_held: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_explanation {
    const FIRST_SIZE: usize = 48;

    fn defaults() -> Self {
        Self::default()
    }
}

/// Answers a query with one list of ids, collected in the scratch vector that `scratch` picks.
///
/// # Safety
///
/// The pointer rules.
unsafe fn list<Id: Copy + Into<u64>>(
    world: nearcast_world,
    (ids, capacity, count): (*mut u64, usize, *mut usize),
    scratch: fn(&mut Hosted) -> (Option<&World>, &mut Vec<Id>),
    query: impl FnOnce(&World, &mut Vec<Id>) -> Result<()>,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let (ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
    let mut hosted = TABLE.lock("world", world.bits)?;
    let (world, found) = scratch(&mut hosted);
    found.clear();
    query(world.ok_or(BUSY)?, found)?;
    ids.fill(found.iter().map(|&id| id.into()), count)
}

fn entity_scratch(hosted: &mut Hosted) -> (Option<&World>, &mut Vec<EntityId>) {
    (hosted.idle.as_ref(), &mut hosted.entities)
}

fn observer_scratch(hosted: &mut Hosted) -> (Option<&World>, &mut Vec<ObserverId>) {
    (hosted.idle.as_ref(), &mut hosted.observers)
}

/// Runs a query for each list's id, and notes where its answer is.
/// The query is also told how many will follow it.
pub(super) fn answer_each<Id>(
    lists: &mut [nearcast_world_list],
    found: &mut Vec<Id>,
    query: impl Fn(u64, usize, &mut Vec<Id>) -> Result<()>,
) -> Result<()> {
    found.clear();
    for (more, list) in (0..lists.len()).rev().zip(lists) {
        list.first = found.len() as u64;
        query(list.id, more, found)?;
        list.count = found.len() as u64 - list.first;
    }
    Ok(())
}

pub(super) fn start_lists(
    lists: &mut Vec<nearcast_world_list>,
    mut ids: impl Iterator<Item = u64>,
) -> Result<()> {
    lists.clear();
    ids.try_for_each(|id| memory::push(lists, nearcast_world_list { id, first: 0, count: 0 }))
}

/// Copies the entities that an observer holds as of the last tick, in no promised order.
///
/// That includes entities removed since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_held(
    world: nearcast_world,
    observer: u64,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let query = |world: &World, found: &mut _| world.held(ObserverId(observer), found);
    // SAFETY: the pointer rules.
    call(|| unsafe { list(world, (ids, capacity, count), entity_scratch, query) })
}

/// Copies the observers that hold an id as of the last tick, in no promised order.
///
/// An unknown id has none. Send one-off changes to these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_holders(
    world: nearcast_world,
    entity: u64,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let query = |world: &World, found: &mut _| world.holders(EntityId(entity), found);
    // SAFETY: the pointer rules.
    call(|| unsafe { list(world, (ids, capacity, count), observer_scratch, query) })
}

/// `nearcast_world_holders` for many entities. `lists` gets one item for each of them.
///
/// If `ids` is too small, `lists` is not written either.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_holders_batch(
    world: nearcast_world,
    entities: *const u64,
    entity_count: usize,
    lists: *mut nearcast_world_list,
    ids: *mut u64,
    id_capacity: usize,
    id_count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (entities, mut lists, ids, id_count) = unsafe {
            (
                array("entities", entities, entity_count)?,
                buffer("lists", lists, entity_count)?,
                buffer("ids", ids, id_capacity)?,
                out("id_count", id_count)?,
            )
        };
        let hosted = &mut *TABLE.lock("world", world.bits)?;
        let world = hosted.idle.as_ref().ok_or(BUSY)?;
        start_lists(&mut hosted.lists, entities.iter().copied())?;
        answer_each(&mut hosted.lists, &mut hosted.observers, |id, more, found| {
            world.holders_before(EntityId(id), more, found)
        })?;
        ids.fill(hosted.observers.iter().map(|id| id.0), id_count)?;
        lists.extend(hosted.lists.iter().copied());
        Ok(())
    })
}

/// Replaces the update tiers, with up to `NEARCAST_MAX_TIERS` whose radii rise.
///
/// They affect only what is due, and never enters or leaves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_tiers(
    world: nearcast_world,
    tiers: *const nearcast_tier,
    count: usize,
) -> nearcast_status {
    call(|| {
        // One too many is enough for the world to refuse them.
        let mut converted = [Tier { radius: 0.0, period: 0 }; MAX_TIERS + 1];
        let converted = &mut converted[..count.min(MAX_TIERS + 1)];
        // SAFETY: the pointer rules.
        let tiers = unsafe { array("tiers", tiers, converted.len())? };
        for (place, &nearcast_tier { radius, period, reserved }) in converted.iter_mut().zip(tiers)
        {
            check_reserved(reserved)?;
            *place = Tier { radius, period };
        }
        with_world(world, |world| world.set_tiers(converted))
    })
}

/// Copies the held entities that are due a state update, in no promised order.
///
/// Call it right after a tick. What the observer claims is due on every tick, and so is everything
/// if there are no tiers. The rest takes the period of the first tier that it is within, or else of
/// the last. A carrier is due together with its riders, and a crowd is spread over the ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_due(
    world: nearcast_world,
    observer: u64,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let query = |world: &World, found: &mut _| world.due(ObserverId(observer), found);
    // SAFETY: the pointer rules.
    call(|| unsafe { list(world, (ids, capacity, count), entity_scratch, query) })
}

/// `nearcast_world_due` for all observers. `lists` gets one item for each, by ascending id.
///
/// Both counts are always set. If either buffer is too small, neither is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_due_all(
    world: nearcast_world,
    lists: *mut nearcast_world_list,
    list_capacity: usize,
    list_count: *mut usize,
    ids: *mut u64,
    id_capacity: usize,
    id_count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut lists, list_count, mut ids, id_count) = unsafe {
            (
                buffer("lists", lists, list_capacity)?,
                out("list_count", list_count)?,
                buffer("ids", ids, id_capacity)?,
                out("id_count", id_count)?,
            )
        };
        let hosted = &mut *TABLE.lock("world", world.bits)?;
        let world = hosted.idle.as_ref().ok_or(BUSY)?;
        start_lists(&mut hosted.lists, world.observers().map(|id| id.0))?;

        answer_each(&mut hosted.lists, &mut hosted.entities, |id, _, found| {
            world.due(ObserverId(id), found)
        })?;
        hosted.lists.sort_unstable_by_key(|list| list.id);
        let ids_fit = ids.require(hosted.entities.len(), id_count);
        lists.require(hosted.lists.len(), list_count).and(ids_fit)?;
        lists.extend(hosted.lists.iter().copied());
        ids.extend(hosted.entities.iter().map(|id| id.0));
        Ok(())
    })
}

/// Says what a tick would decide for one pair right now, and why. `size` is the `sizeof` of
/// `explanation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_explain(
    world: nearcast_world,
    observer: u64,
    entity: u64,
    explanation: *mut nearcast_explanation,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found =
            with_world(world, |world| world.explain(ObserverId(observer), EntityId(entity)))?;
        let converted = nearcast_explanation {
            size: 0,
            root: found.root.0,
            squared_steps: found.squared_steps.unwrap_or(0),
            distance: found.distance.unwrap_or(0.0),
            has_distance: found.distance.is_some().into(),
            reason: found.reason as u32,
            is_in: found.reason.is_in().into(),
            is_held: found.is_held.into(),
            reserved: 0,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("explanation", explanation, size, converted) }
    })
}

/// `nearcast_world_explain` in English, for a person. The wording may change between releases.
///
/// The text is UTF-8 and ends with a 0 byte, which `*count` includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_explain_text(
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
        let found =
            with_world(world, |world| world.explain(ObserverId(observer), EntityId(entity)))?;
        fill_text(text, count, found)
    })
}

pub(super) fn fill_text(
    text: Buffer<'_, c_char>,
    count: Out<'_, usize>,
    explanation: impl Display,
) -> Outcome {
    let mut bytes = Cursor::new([0; NEARCAST_EXPLANATION_CAPACITY as usize]);
    write!(bytes, "{explanation}\0").expect("the longest explanation fits");
    let written = &bytes.get_ref()[..bytes.position() as usize];
    text.fill(written.iter().map(|&byte| byte as c_char), count)
}
