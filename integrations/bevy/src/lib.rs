//! Decides which entities [`bevy_replicon`] sends to each client, by distance, with [`nearcast`].
//!
//! Add [`NearcastPlugin`] after `RepliconPlugins`, and put [`FocusOf`] on each player's character.
//! From then on every `Replicated` entity is hidden from every client until a rule shows it:
//!
//! | an entity | is sent to |
//! |---|---|
//! | with a `Transform` | the clients that have a focus within the radius |
//! | under a `Replicated` ancestor | the clients that are sent that ancestor |
//! | with [`OwnedBy`] | that client, at any distance |
//! | with [`Interest`] | those that its reach, scope, layers and group allow |
//!
//! Replicon's own visibility filters still apply: an entity must pass them too.

#[cfg(feature = "client")]
mod client_plugin;
mod clients;
mod components;
mod entities;
mod hiding;
mod hierarchy;
mod problems;
mod state;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;

#[cfg(feature = "client")]
pub use client_plugin::NearcastClientPlugin;
pub use components::{Foci, FocusOf, Interest, OwnedBy, Viewer};
pub use nearcast;
pub use nearcast::world::{Axes, Reach, WorldOptions};
pub use state::Nearcast;

/// Sets each client's visibility on every server tick. It does nothing while no server runs.
///
/// # Panics
///
/// If it is added before `RepliconPlugins`, or after a replicated entity or resource exists.
#[derive(Clone, Copy, Debug, Default)]
pub struct NearcastPlugin {
    /// The radius, the margin and the rest. The default axes suit a 3D game: use [`Axes::Xy`] in 2D.
    pub options: WorldOptions,
}

/// The systems that decide visibility. They run in `PostUpdate`, after transforms are propagated and
/// before replicon sends.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NearcastSystems;

impl Plugin for NearcastPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<ServerPlugin>(),
            "add NearcastPlugin after RepliconPlugins, with its ServerPlugin"
        );
        // Hiding comes first and needs no world, so that bad options leak nothing.
        app.register_required_components::<Replicated, entities::Tracked>()
            .init_resource::<hiding::Bit>()
            .add_observer(hiding::hide_new_entity)
            .add_observer(hiding::hide_from_new_client)
            .add_observer(hiding::release_entity);
        match Nearcast::new(&self.options) {
            Ok(nearcast) => app.insert_resource(nearcast),
            Err(error) => return error!("no entity will be sent to any client: {error}"),
        };
        app.add_observer(entities::forget)
            .add_observer(entities::reset_options)
            .add_observer(clients::forget)
            .configure_sets(
                PostUpdate,
                NearcastSystems
                    .after(TransformSystems::Propagate)
                    .after(ServerSystems::IncrementTick)
                    .before(ServerSystems::Send)
                    .run_if(resource_changed::<ServerTick>)
                    .run_if(in_state(ServerState::Running))
                    .run_if(resource_exists::<Nearcast>),
            )
            .add_systems(
                PostUpdate,
                (entities::update, clients::update, hiding::apply_tick)
                    .chain_ignore_deferred()
                    .in_set(NearcastSystems),
            );
    }
}
