//! Writes replicon's visibility. Replicon starts every pair visible, so each is hidden the moment
//! that it exists, and only a tick shows it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use nearcast::world::Reason;

use crate::entities::Tracked;
use crate::state::Nearcast;

/// Ours, among the bits with which replicon hides an entity.
#[derive(Resource)]
pub(crate) struct Bit(FilterBit);

impl FromWorld for Bit {
    fn from_world(world: &mut World) -> Self {
        world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                let lifetime = ScopeLifetime::WhileVisible;
                Self(filters.register_scope::<Entity>(world, &mut registry, lifetime))
            })
        })
    }
}

#[derive(SystemParam)]
pub(crate) struct Pairs<'w, 's> {
    bit: Res<'w, Bit>,
    clients: Query<'w, 's, &'static mut ClientVisibility>,
    entities: Query<'w, 's, Entity, With<Tracked>>,
}

impl Pairs<'_, '_> {
    fn set_for_all(&mut self, entity: Entity, is_visible: bool) {
        self.clients.iter_mut().for_each(|mut client| client.set(entity, self.bit.0, is_visible));
    }

    fn hide_all_from(&mut self, client: Entity) {
        let Ok(mut client) = self.clients.get_mut(client) else { return };
        self.entities.iter().for_each(|entity| client.set(entity, self.bit.0, false));
    }
}

pub(crate) fn hide_new_entity(added: On<Add, Tracked>, mut pairs: Pairs) {
    pairs.set_for_all(added.entity, false);
}

pub(crate) fn hide_from_new_client(inserted: On<Insert, ClientVisibility>, mut pairs: Pairs) {
    pairs.hide_all_from(inserted.entity);
}

/// Replicon drops the despawn of a hidden entity, even for a client that has yet to hear that it is
/// hidden. Showing it leaks nothing, since it is no longer replicated.
pub(crate) fn release_entity(removed: On<Remove, Tracked>, mut pairs: Pairs) {
    pairs.set_for_all(removed.entity, true);
}

pub(crate) fn apply_tick(mut nearcast: ResMut<Nearcast>, mut pairs: Pairs, mut commands: Commands) {
    let changes = match nearcast.world.tick() {
        Ok(changes) => changes,
        Err(error) => {
            error!("no entity will be sent to any client: {error}");
            commands.remove_resource::<Nearcast>();
            let clients = nearcast.world.observers();
            return clients.for_each(|client| pairs.hide_all_from(Entity::from_bits(client.0)));
        }
    };
    let bit = pairs.bit.0;
    for change in changes.iter() {
        let Ok(mut client) = pairs.clients.get_mut(Entity::from_bits(change.observer.0)) else {
            continue;
        };
        for (id, &reason) in change.leaves.iter().zip(change.leave_reasons) {
            // What was removed has been released, and must stay so.
            if reason != Reason::Removed {
                client.set(Entity::from_bits(id.0), bit, false);
            }
        }
        for id in change.enters {
            client.set(Entity::from_bits(id.0), bit, true);
        }
    }
}
