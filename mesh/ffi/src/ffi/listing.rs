//! A gateway's changes as one flat list, in which an entity that many players see is copied once.

use nearcast::EntityId;
use nearcast::world::{Changes, ObserverId};

use crate::memory::{self, OrderedSet};
use crate::{Error, Result};

/// The player must forget the entity.
pub const NEARCAST_MESH_EVENT_LEAVE: u32 = 0;
/// The player must be sent all of the entity.
pub const NEARCAST_MESH_EVENT_ENTER: u32 = 1;
/// The player must be sent some fields of an entity that it holds.
pub const NEARCAST_MESH_EVENT_UPDATE: u32 = 2;

/// The entity has moved.
pub const NEARCAST_MESH_FIELD_POSITION: u32 = 1;
/// Its state has changed.
pub const NEARCAST_MESH_FIELD_STATE: u32 = 2;
/// It has boarded a carrier, or got off.
pub const NEARCAST_MESH_FIELD_CARRIER: u32 = 4;
const _: () = assert!(
    NEARCAST_MESH_FIELD_POSITION == mesh::POSITION_FIELD
        && NEARCAST_MESH_FIELD_STATE == mesh::STATE_FIELD
        && NEARCAST_MESH_FIELD_CARRIER == mesh::CARRIER_FIELD
);

/// One thing to tell one player.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nearcast_mesh_event {
    /// Whom to tell.
    pub player: u64,
    /// What it is about.
    pub entity: u64,
    /// A `NEARCAST_MESH_EVENT_*`.
    pub kind: u32,
    /// For an enter or an update, the entity's index in `nearcast_mesh_gateway_listed`.
    pub row: u32,
    /// For an update, the `NEARCAST_MESH_FIELD_*` bits to send.
    pub fields: u32,
    /// For a leave, its `NEARCAST_REASON_*`.
    pub reason: u32,
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) events: Vec<nearcast_mesh_event>,
    pub(super) entities: OrderedSet<EntityId>,
}

impl Listing {
    pub(super) fn refill(&mut self, changes: &Changes) -> Result<()> {
        self.events.clear();
        self.entities.clear();
        let total = changes.leave_count() + changes.enter_count() + changes.update_count();
        memory::reserve(&mut self.events, total)?;

        // Both lists are by ascending player, and either may lack one.
        let mut updated = changes.updates().map(|list| list.observer).peekable();
        for player in changes.iter().map(|change| change.observer) {
            while let Some(earlier) = updated.next_if(|&other| other <= player) {
                if earlier != player {
                    self.list(changes, earlier)?;
                }
            }
            self.list(changes, player)?;
        }
        updated.try_for_each(|player| self.list(changes, player))
    }

    fn list(&mut self, changes: &Changes, player: ObserverId) -> Result<()> {
        let (change, updates) = (changes.of(player), changes.updates_of(player));
        let event = |kind, entity: EntityId| nearcast_mesh_event {
            player: player.0,
            entity: entity.0,
            kind,
            ..Default::default()
        };
        self.events.extend(change.leaves.iter().zip(change.leave_reasons).map(|(&id, &reason)| {
            nearcast_mesh_event { reason: reason as u32, ..event(NEARCAST_MESH_EVENT_LEAVE, id) }
        }));

        let most = change.enters.len() + updates.len();
        self.entities.try_reserve(most).map_err(|_| Error::out_of_memory())?;
        let enters = change.enters.iter().map(|&id| (NEARCAST_MESH_EVENT_ENTER, id, 0));
        let updates = updates.iter().map(|it| (NEARCAST_MESH_EVENT_UPDATE, it.entity, it.fields));
        self.events.extend(enters.chain(updates).map(|(kind, id, fields)| {
            let row = self.entities.insert_full(id).0 as u32;
            nearcast_mesh_event { row, fields, ..event(kind, id) }
        }));
        Ok(())
    }
}
