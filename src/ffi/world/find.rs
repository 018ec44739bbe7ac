//! Finding a world's entities and observers around points.

use super::queries::{answer_each, nearcast_world_list, start_lists};
use super::{BUSY, Hosted, TABLE, nearcast_world};
use crate::Result;
use crate::ffi::boundary::{Outcome, array, buffer, call, out};
use crate::ffi::library::nearcast_status;
use crate::world::{Search, World};

/// A question about what is around a point.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_search {
    /// The scope to look in.
    pub scope: u64,
    /// The point. The origin is added to it.
    pub position: [f64; 3],
    /// How far to look.
    pub radius: f64,
    /// An entity must have one of these bits. 0 finds any. Observers are not filtered.
    pub layers: u32,
    /// Only the nearest this many entities, nearest first and then by id. 0 finds all, in no
    /// promised order. Observers are not limited.
    pub most: u32,
    /// An entity must be in this group, or in everybody's. 0 finds any. Observers are not filtered.
    pub group: u64,
}

/// Finds, for each search, the entities whose root is within its radius now. It needs no tick.
///
/// `lists` has room for `search_count` answers, which refer to `ids`. If `ids` is too small, neither
/// is written. A bad search refuses the whole call, and the message names its row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_find_entities(
    world: nearcast_world,
    searches: *const nearcast_search,
    search_count: usize,
    lists: *mut nearcast_world_list,
    ids: *mut u64,
    id_capacity: usize,
    id_count: *mut usize,
) -> nearcast_status {
    let (searches, ids) = ((searches, search_count, lists), (ids, id_capacity, id_count));
    // SAFETY: the pointer rules.
    call(|| unsafe {
        find(
            world,
            searches,
            ids,
            |it| (&it.idle, &mut it.lists, &mut it.entities),
            World::find_entities,
        )
    })
}

/// Finds, for each search, the observers that now have an active focus within its radius, looking
/// into its scope. It is for sounds, chat and explosions.
///
/// The arguments are as for `nearcast_world_find_entities`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_find_observers(
    world: nearcast_world,
    searches: *const nearcast_search,
    search_count: usize,
    lists: *mut nearcast_world_list,
    ids: *mut u64,
    id_capacity: usize,
    id_count: *mut usize,
) -> nearcast_status {
    let (searches, ids) = ((searches, search_count, lists), (ids, id_capacity, id_count));
    // SAFETY: the pointer rules.
    call(|| unsafe {
        find(
            world,
            searches,
            ids,
            |it| (&it.idle, &mut it.lists, &mut it.observers),
            World::find_observers,
        )
    })
}

type Parts<'a, Id> = (&'a Option<World>, &'a mut Vec<nearcast_world_list>, &'a mut Vec<Id>);

/// # Safety
///
/// The pointer rules.
unsafe fn find<Id: Copy + Into<u64>>(
    world: nearcast_world,
    (searches, count, lists): (*const nearcast_search, usize, *mut nearcast_world_list),
    (ids, id_capacity, id_count): (*mut u64, usize, *mut usize),
    parts: fn(&mut Hosted) -> Parts<'_, Id>,
    query: fn(&World, &Search, &mut Vec<Id>) -> Result<()>,
) -> Outcome {
    // SAFETY: passed on from our caller.
    let (searches, mut lists, ids, id_count) = unsafe {
        (
            array("searches", searches, count)?,
            buffer("lists", lists, count)?,
            buffer("ids", ids, id_capacity)?,
            out("id_count", id_count)?,
        )
    };
    let hosted = &mut *TABLE.lock("world", world.bits)?;
    let (world, answers, found) = parts(hosted);
    let world = world.as_ref().ok_or(BUSY)?;
    start_lists(answers, 0..count as u64)?;
    answer_each(answers, found, |row, _, found| {
        let nearcast_search { scope, position, radius, layers, most, group } =
            searches[row as usize];
        let search =
            Search::around(position, radius).in_scope(scope).with_layers(layers).nearest(most);
        query(world, &search.in_group(group), found).map_err(|error| error.in_row(row as usize))
    })?;
    ids.fill(found.iter().map(|&id| id.into()), id_count)?;
    lists.extend(answers.iter().copied());
    Ok(())
}
