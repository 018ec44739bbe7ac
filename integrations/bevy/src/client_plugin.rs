//! The client's part, for games that replicate `ChildOf`.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use bevy_replicon::shared::replication::registry::ctx::DespawnCtx;

/// Keeps a rider on the client when it gets off a carrier that leaves on the same tick. Add it after
/// `RepliconPlugins`, if the game replicates `ChildOf`.
///
/// Replicon applies despawns first, so the rider would still be a child, and go with its parent for
/// good. This replaces replicon's despawn function with one that spares replicated children. The
/// server despawns each of those itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct NearcastClientPlugin;

impl Plugin for NearcastClientPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().resource_mut::<ReplicationRegistry>().despawn = despawn_without_riders;
    }
}

fn despawn_without_riders(_: &DespawnCtx, mut entity: EntityWorldMut) {
    let children = entity.get::<Children>().into_iter().flatten().copied();
    let riders: Vec<_> =
        children.filter(|&child| entity.world().get::<Remote>(child).is_some()).collect();
    entity.detach_children(&riders);
    entity.despawn();
}
