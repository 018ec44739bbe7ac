//! Tells the Nearcast world about clients, and where they look from.

use bevy::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use nearcast::world::{Focus, MAX_VIEWS, ObserverId, View, World};

use crate::components::{Foci, Viewer};
use crate::entities::Tracked;
use crate::hierarchy::{Hierarchy, Place};
use crate::problems::Problem;
use crate::state::{Nearcast, entity_id, observer_id};

const BLIND: &str = "has a focus that sees nothing";

type Client = (Entity, Option<&'static Viewer>, Option<&'static Foci>);

pub(crate) fn update(
    mut nearcast: ResMut<Nearcast>,
    clients: Query<Client, With<ClientVisibility>>,
    tracked: Query<&Tracked>,
    hierarchy: Hierarchy,
    mut views: Local<Vec<View>>,
) {
    let Nearcast { world, problems, .. } = &mut *nearcast;
    let usual = Viewer::default();
    for (client, viewer, foci) in &clients {
        let (id, viewer) = (observer_id(client), viewer.unwrap_or(&usual));
        views.clear();
        for &entity in foci.map_or(&[][..], |foci| foci) {
            match focus_on(entity, world, &tracked, &hierarchy) {
                Ok(focus) => views.extend(focus.map(|it| View::new(it.with_radius(viewer.radius)))),
                Err(problem) => problems.report(client, BLIND, problem),
            }
        }
        // This fails only if the world has failed, which the tick reports.
        let _ = describe(world, id, viewer);
        if let Err(error) = world.set_observer_groups(id, &viewer.groups) {
            problems.report(client, "is in no group", error.into());
            let _ = world.set_observer_groups(id, &[]);
        }
        if let Err(error) = world.set_views(id, views.iter().copied()) {
            problems.report(client, BLIND, error.into());
            views.retain(|&view| world.set_views(id, [view]).is_ok());
            let _ = world.set_views(id, views.iter().copied().take(MAX_VIEWS));
        }
    }
}

/// None for a replicated entity whose position the world does not have.
fn focus_on(
    entity: Entity,
    world: &World,
    tracked: &Query<&Tracked>,
    hierarchy: &Hierarchy,
) -> Result<Option<Focus>, Problem> {
    let Ok(known) = tracked.get(entity) else {
        return Ok(match hierarchy.climb(entity, |_| false)? {
            Place::At(position) => Some(Focus::at(position.as_dvec3().into())),
            Place::Aboard(_) => None,
        });
    };
    let id = entity_id(entity);
    let is_placed = known.is_placed()
        || tracked.get(Entity::from_bits(world.entity(id)?.root.0)).is_ok_and(Tracked::is_placed);
    Ok(is_placed.then_some(Focus::following(id)))
}

/// A field that is set to the value it has costs the tick nothing.
fn describe(world: &mut World, id: ObserverId, viewer: &Viewer) -> nearcast::Result<()> {
    if world.set_observer_scope(id, viewer.scope).is_err() {
        world.add_observer(id, &default())?;
        world.set_observer_scope(id, viewer.scope)?;
    }
    world.set_observer_layers(id, viewer.layers)?;
    world.set_observer_budget(id, viewer.budget)
}

/// Also when the component is replaced, since the new one has had everything hidden.
pub(crate) fn forget(removed: On<Discard, ClientVisibility>, mut nearcast: If<ResMut<Nearcast>>) {
    nearcast.problems.forget(removed.entity);
    // It is unknown if no tick has seen it.
    let _ = nearcast.world.remove_observer(observer_id(removed.entity));
}
