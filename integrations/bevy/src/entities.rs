//! Tells the Nearcast world about replicated entities.
//!
//! Positions and parents are read on every tick, not watched. That costs about as much as a change
//! filter, and no way of editing the hierarchy can go unnoticed.

use bevy::ecs::resource::IsResource;
use bevy::prelude::*;
use nearcast::EntityId;
use nearcast::world::{ObserverId, Reach, World};

use crate::components::{Interest, OwnedBy};
use crate::hierarchy::{Hierarchy, Place};
use crate::problems::Problem;
use crate::state::{Nearcast, entity_id, observer_id};

const HIDDEN: &str = "is hidden from all but its owner";

/// What the world knows of an entity. It stays when `Replicated` is removed to pause replication.
#[derive(Component, Debug, Default)]
pub(crate) struct Tracked(Known);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Known {
    /// It is new, has changed or was refused, so the next tick describes it in full.
    #[default]
    Stale,
    Placed,
    /// It has no `Transform`.
    Nowhere,
    Aboard(Entity),
}

impl Tracked {
    /// Whether the world has this entity's true position.
    pub(crate) fn is_placed(&self) -> bool {
        self.0 == Known::Placed
    }
}

/// Lists that are kept between ticks for their memory.
#[derive(Default)]
pub(crate) struct Lists {
    positions: Vec<(EntityId, [f32; 3])>,
    /// The entities to describe in full, and then what the world knows of each.
    stale: Vec<(Entity, Known)>,
}

impl Lists {
    /// Replicon's sending empties the caches, so a short list that is used again is the fastest.
    const MOST_POSITIONS: usize = 512;

    #[inline]
    fn push_position(&mut self, world: &mut World, entity: Entity, position: Vec3) {
        self.positions.push((entity_id(entity), position.into()));
        if self.positions.len() == Self::MOST_POSITIONS {
            self.send_positions(world);
        }
    }

    /// Lists as stale each entity whose position is refused.
    fn send_positions(&mut self, world: &mut World) {
        let mut is_accepted = |rows: &[(EntityId, [f32; 3])]| {
            world.set_positions(rows.iter().copied()).is_ok_and(|report| report.skipped() == 0)
        };
        if !is_accepted(&self.positions) {
            // A report names only the first bad row, so the others are searched for.
            let refused = self.positions.iter().filter(|&&row| !is_accepted(&[row]));
            self.stale.extend(refused.map(|(id, _)| (Entity::from_bits(id.0), Known::Stale)));
        }
        self.positions.clear();
    }
}

type Roots<'w, 's> =
    Query<'w, 's, (Entity, &'static Tracked, Option<&'static Transform>), Without<ChildOf>>;
type Children<'w, 's> = Query<'w, 's, (Entity, &'static Tracked), With<ChildOf>>;
type AllTracked<'w, 's> = Query<'w, 's, &'static mut Tracked>;
type Edited = Or<(Changed<Interest>, Changed<OwnedBy>)>;
type Options = (Option<&'static Interest>, Option<&'static OwnedBy>, Has<IsResource>);

pub(crate) fn update(
    mut nearcast: ResMut<Nearcast>,
    mut tracked: ParamSet<(AllTracked, Roots, Children)>,
    edited: Query<Entity, Edited>,
    options: Query<Options>,
    hierarchy: Hierarchy,
    mut lists: Local<Lists>,
) {
    let Nearcast { world, problems, unloaded } = &mut *nearcast;
    let lists = &mut *lists;
    for entity in &edited {
        mark_stale(&mut tracked.p0(), entity);
    }
    if !unloaded.is_empty() {
        for mut tracked in &mut tracked.p0() {
            if matches!(tracked.0, Known::Aboard(carrier) if unloaded.contains(&carrier)) {
                tracked.0 = Known::Stale;
            }
        }
        unloaded.clear();
    }

    tracked.p1().iter().for_each(|(entity, tracked, transform)| match (tracked.0, transform) {
        (Known::Placed, Some(at)) => lists.push_position(world, entity, at.translation),
        (Known::Nowhere, None) => {}
        _ => lists.stale.push((entity, Known::Stale)),
    });
    for (entity, tracked) in &tracked.p2() {
        match (tracked.0, hierarchy.place_of(entity)) {
            (Known::Placed, Ok(Place::At(at))) => lists.push_position(world, entity, at),
            (Known::Aboard(known), Ok(Place::Aboard(carrier))) if known == carrier => {}
            (Known::Nowhere, Err(Problem::NoTransform)) => {}
            _ => lists.stale.push((entity, Known::Stale)),
        }
    }
    lists.send_positions(world);

    let stale = &mut lists.stale;
    // All get off before any boards, or two that swap places would form a loop for a moment.
    for &(entity, _) in stale.iter() {
        // An error means that the world has failed, which the tick reports.
        let _ = add_or_unload(world, entity_id(entity));
    }
    for (entity, known) in stale.iter_mut() {
        let (interest, owner, is_resource) = options.get(*entity).unwrap_or_default();
        // A replicated resource is an entity too, and is meant for everyone.
        let reach = if is_resource { Reach::World } else { Reach::Near };
        let interest = interest.copied().unwrap_or(Interest { reach, ..default() });
        let id = entity_id(*entity);
        let outcome = describe(world, id, &interest, owner, hierarchy.place_of(*entity));
        *known = outcome.unwrap_or_else(|problem| {
            problems.report(*entity, HIDDEN, problem);
            let _ = world.set_entity_layers(id, 0);
            Known::Stale
        });
    }
    let mut all = tracked.p0();
    for (entity, known) in stale.drain(..) {
        if let Ok(mut tracked) = all.get_mut(entity) {
            tracked.0 = known;
        }
    }
}

fn add_or_unload(world: &mut World, id: EntityId) -> nearcast::Result<()> {
    world.set_carrier(id, EntityId::NONE).or_else(|_| world.add_entity(id, [0.0; 3], &default()))
}

/// Sets every field of an entity that rides in nothing.
fn describe(
    world: &mut World,
    id: EntityId,
    interest: &Interest,
    owner: Option<&OwnedBy>,
    place: Result<Place, Problem>,
) -> Result<Known, Problem> {
    world.set_entity_owner(id, owner.map_or(ObserverId::NONE, |owner| observer_id(owner.0)))?;
    world.set_entity_scope(id, interest.scope)?;
    world.set_entity_reach(id, interest.reach)?;
    world.set_entity_layers(id, interest.layers)?;
    world.set_entity_required_layers(id, interest.required_layers)?;
    world.set_entity_group(id, interest.group)?;
    world.set_entity_radius(id, interest.radius)?;
    match place {
        Ok(Place::At(position)) => {
            let report = world.set_positions([(id, position.to_array())])?;
            report.first_error().map_or(Ok(Known::Placed), |error| Err(error.into()))
        }
        Ok(Place::Aboard(carrier)) => {
            world.set_carrier(id, entity_id(carrier))?;
            Ok(Known::Aboard(carrier))
        }
        Err(Problem::NoTransform) if interest.reach != Reach::Near => Ok(Known::Nowhere),
        Err(Problem::NoTransform) if owner.is_some() || interest.layers == 0 => {
            world.set_entity_layers(id, 0)?;
            Ok(Known::Nowhere)
        }
        Err(problem) => Err(problem),
    }
}

fn mark_stale(all: &mut AllTracked, entity: Entity) {
    if let Ok(mut tracked) = all.get_mut(entity) {
        tracked.0 = Known::Stale;
    }
}

pub(crate) fn reset_options(removed: On<Remove, (Interest, OwnedBy)>, mut all: AllTracked) {
    mark_stale(&mut all, removed.entity);
}

pub(crate) fn forget(removed: On<Remove, Tracked>, mut nearcast: If<ResMut<Nearcast>>) {
    nearcast.problems.forget(removed.entity);
    // It is unknown if no tick has seen it.
    let was_known = nearcast.world.remove_entity(entity_id(removed.entity)).is_ok();
    // Its riders have got off. If it lives on, it may be their carrier again by the next tick.
    if was_known && removed.trigger().new_archetype.is_some() {
        nearcast.unloaded.insert(removed.entity);
    }
}
