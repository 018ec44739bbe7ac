//! Entities, as both kinds of node give them out.

use mesh::Entity;
use nearcast::EntityId;
use nearcast::world::{EntityOptions, ObserverId, Reach};

use super::boundary::{Buffer, Options, Out, buffer, init_options, out, strided};
use super::library::{choose, constant_of, nearcast_status};
use super::status::{Outcome, call};

/// The most bytes of state that one entity may have, or one message to it: 16 MiB.
pub const NEARCAST_MESH_MAX_STATE_BYTES: u32 = 16777216;
const _: () = assert!(NEARCAST_MESH_MAX_STATE_BYTES as usize == mesh::MAX_STATE_BYTES);

/// In the order of their constants.
const REACHES: [Reach; 3] = [Reach::Near, Reach::Scope, Reach::World];

/// Who may see an entity, as in `nearcast_entity_options`. Fill it with
/// `nearcast_mesh_entity_options_init` first.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nearcast_mesh_entity_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// A `NEARCAST_REACH_*`, by default NEAR.
    pub reach: u32,
    /// Its scope. A rider has its outermost carrier's. The default is 0.
    pub scope: u64,
    /// A player that holds it at any distance, on whichever gateway. The default, 0, is none.
    pub owner: u64,
    /// Its own enter radius. The default, 0, is none.
    pub radius: f64,
    /// A player must have one of these bits. The default is 1.
    pub layers: u32,
    /// A player must have all of these bits. The default is 0.
    pub required_layers: u32,
    /// A player must be in this group. The default, 0, is everybody's.
    pub group: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_mesh_entity_options {
    const FIRST_SIZE: usize = 40;

    fn defaults() -> Self {
        EntityOptions::default().into()
    }
}

impl From<EntityOptions> for nearcast_mesh_entity_options {
    fn from(options: EntityOptions) -> Self {
        let EntityOptions { scope, radius, layers, required_layers, group, .. } = options;
        let (reach, owner) = (constant_of(&REACHES, options.reach), options.owner.0);
        Self { size: 0, reach, scope, owner, radius, layers, required_layers, group }
    }
}

impl nearcast_mesh_entity_options {
    pub(super) fn checked(self) -> Outcome<EntityOptions> {
        let mut options = EntityOptions::default();
        options.reach = choose("reach", &REACHES, self.reach)?;
        (options.scope, options.owner) = (self.scope, ObserverId(self.owner));
        (options.radius, options.group) = (self.radius, self.group);
        (options.layers, options.required_layers) = (self.layers, self.required_layers);
        Ok(options)
    }
}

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

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_entity_options_init(
    options: *mut nearcast_mesh_entity_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| Ok(unsafe { init_options(options, size) }?))
}
