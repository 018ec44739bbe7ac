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

use std::mem;

use bevy::ecs::entity_disabling::DefaultQueryFilters;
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
#[derive(Clone, Copy, Debug)]
pub struct NearcastPlugin {
    /// The radius, the margin and the rest. Unlike a world, the plug-in measures along all three axes
    /// by default. Choose [`Axes::Xy`] in 2D, or [`Axes::Xz`] to ignore height in 3D.
    pub options: WorldOptions,
}

impl Default for NearcastPlugin {
    fn default() -> Self {
        // The ground is x and y in 2D, and x and z in 3D. A wrong guess would send what is far away.
        let mut options = WorldOptions::default();
        options.axes = Axes::Xyz;
        Self { options }
    }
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
        // Replicon sends disabled entities, so our queries are made while nothing disables any.
        let filters = replace_default_filters(app, DefaultQueryFilters::empty());
        // Hiding comes first and needs no world, so that bad options leak nothing.
        add_hiding(app);
        match Nearcast::new(&self.options) {
            Ok(nearcast) => add_deciding(app, nearcast),
            Err(error) => error!("no entity will be sent to any client: {error}"),
        }
        replace_default_filters(app, filters);
    }
}

fn replace_default_filters(app: &mut App, filters: DefaultQueryFilters) -> DefaultQueryFilters {
    mem::replace(&mut app.world_mut().resource_mut(), filters)
}

fn add_hiding(app: &mut App) {
    app.register_required_components::<Replicated, entities::Tracked>()
        .init_resource::<hiding::Bit>()
        .add_observer(hiding::hide_new_entity)
        .add_observer(hiding::hide_from_new_client)
        .add_observer(hiding::release_entity);
}

fn add_deciding(app: &mut App, nearcast: Nearcast) {
    let systems = (
        initialized(app, entities::update),
        initialized(app, clients::update),
        initialized(app, hiding::apply_tick),
    );
    app.insert_resource(nearcast)
        .add_observer(entities::forget)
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
        .add_systems(PostUpdate, systems.chain_ignore_deferred().in_set(NearcastSystems));
}

/// Makes a system's queries now. A schedule would make them on its first run.
fn initialized<M, S: IntoSystem<(), (), M>>(app: &mut App, system: S) -> S::System {
    let mut system = S::into_system(system);
    system.initialize(app.world_mut());
    system
}
