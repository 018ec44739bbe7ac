//! Entities, as both kinds of node give them out.

use mesh::Entity;
use nearcast::EntityId;

use super::boundary::{Buffer, Out, buffer, init_options, out, strided};
use super::entity_options::nearcast_entity_options;
use super::library::nearcast_status;
use super::status::{Outcome, call};

/// The most bytes of state that one entity may have, or one message to it: 16 MiB.
pub const NEARCAST_MESH_MAX_STATE_BYTES: u32 = 16777216;
const _: () = assert!(NEARCAST_MESH_MAX_STATE_BYTES as usize == mesh::MAX_STATE_BYTES);

/// An entity that has been read from a node. All fields are 0 if the node does not have it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nearcast_mesh_entity {
    /// Its name in the whole mesh.
    pub id: u64,
    /// What it rides in, or 0.
    pub carrier: u64,
    /// Where it is. A rider has its outermost carrier's position.
    pub position: [f64; 3],
    /// Its scope.
    pub scope: u64,
    /// The player that owns it, or 0.
    pub owner: u64,
    /// Where its state starts in `states`.
    pub state_start: u64,
    /// How many bytes of state it has.
    pub state_size: u64,
}

/// The caller's side of a call that reads entities.
pub(super) struct Request<'a, Ids> {
    ids: Ids,
    entities: Buffer<'a, nearcast_mesh_entity>,
    states: Buffer<'a, u8>,
    size: Out<'a, usize>,
}

/// # Safety
///
/// The arguments must follow the pointer rules, and the result must not outlive the export.
pub(super) unsafe fn request<'a>(
    (ids, id_stride, count): (*const u64, usize, usize),
    entities: *mut nearcast_mesh_entity,
    (states, capacity, size): (*mut u8, usize, *mut usize),
) -> Outcome<Request<'a, impl Iterator<Item = EntityId> + Clone>> {
    // SAFETY: passed on from our caller.
    unsafe {
        Ok(Request {
            ids: strided("ids", ids, ("id_stride", id_stride), count)?.map(EntityId),
            entities: buffer("entities", entities, count)?,
            states: buffer("states", states, capacity)?,
            size: out("size", size)?,
        })
    }
}

impl<Ids: Iterator<Item = EntityId> + Clone> Request<'_, Ids> {
    pub(super) fn answer<'n>(mut self, find: impl Fn(EntityId) -> Option<Entity<'n>>) -> Outcome {
        let sizes = self.ids.clone().filter_map(&find).map(|entity| entity.state.len());
        self.states.require(sizes.fold(0, usize::saturating_add), self.size)?;
        for id in self.ids {
            self.entities.push(find(id).map_or_else(Default::default, |entity| {
                let state_start = self.states.len() as u64;
                self.states.extend(entity.state.iter().copied());
                nearcast_mesh_entity {
                    id: id.0,
                    carrier: entity.carrier.0,
                    position: entity.position,
                    scope: entity.options.scope,
                    owner: entity.options.owner.0,
                    state_start,
                    state_size: entity.state.len() as u64,
                }
            }));
        }
        Ok(())
    }
}

/// The same as `nearcast_entity_options_init`, for a program that links only this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_entity_options_init(
    options: *mut nearcast_entity_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| Ok(unsafe { init_options(options, size) }?))
}
