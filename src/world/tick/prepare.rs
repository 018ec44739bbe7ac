//! Brings the scene up to date with the store, and lists the pairs that this may have changed.

use super::claims;
use super::follow::{self, Follower};
use crate::storage::Slot;
use crate::world::options::{Override, Reach};
use crate::world::scene::{ByRoot, Scene};
use crate::world::spatial::{Hit, Shape};
use crate::world::store::{Role, Store};
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(super) struct Prepared {
    /// Pairs to decide, each with its observer as the user.
    pub(super) hits: Vec<Hit>,
    /// The changed entities, under the roots of the last tick whose holders they concern.
    pub(super) changed: ByRoot,
    /// The layers that some entity has or requires. No other can change an answer.
    pub(super) layers_in_use: u32,
    claims: Vec<(u32, Slot)>,
    follower: Follower,
}

pub(super) fn prepare(scene: &mut Scene, prepared: &mut Prepared) -> Result<()> {
    let Prepared { hits, changed, layers_in_use, claims, follower } = prepared;
    let slot_count = scene.store.entities.slot_count();
    scene.spatial.grow_to(slot_count)?;
    scene.audience.grow_to(slot_count, scene.store.observers.number_count())?;
    hits.clear();

    tell_of_changes(scene, changed, hits)?;
    scene.largest_unit = scene.largest_unit.max(scene.store.entities.update_depths());
    update_entities(scene, hits)?;
    scene.spatial.move_strays(&scene.store.entities.positions, hits)?;
    let has_vantage_changed = follow::update_foci(scene, follower, claims, hits)?;
    scene.spatial.place_windows(scene.ticks, &scene.store.entities.positions, hits)?;
    update_observers(scene)?;
    claims::update(scene, claims, hits)?;

    if std::mem::take(&mut scene.store.shares.has_changed)
        || has_vantage_changed && !scene.store.shares.is_empty()
    {
        scene.levels.rebuild(&scene.store, &scene.foci)?;
    }
    if !scene.store.observers.changed().is_empty() {
        *layers_in_use = scene.store.entities.layers_in_use();
    }
    Ok(())
}

/// Comes first, while the scene still says who may hold what.
fn tell_of_changes(scene: &Scene, changed: &mut ByRoot, hits: &mut Vec<Hit>) -> Result<()> {
    let entities = &scene.store.entities;
    changed.reset(entities.slot_count())?;
    for &slot in entities.changed().list() {
        // Those who hold it or its carrier know each by the last tick's root. Nobody holds what is new.
        for known in [Some(slot), entities.forest().carrier(slot)].into_iter().flatten() {
            match entities.roots()[known as usize] {
                0 => {}
                root => changed.add(root, slot)?,
            }
        }
    }
    changed.sort();
    scene.tell_watchers(changed.roots.list(), 0, hits)
}

/// The proxy that an entity should have.
pub(super) fn shape(store: &Store, slot: Slot) -> Option<Shape> {
    let entity = &store.entities[slot];
    // With no layers, only an override can make its distance matter.
    let is_allowed = || {
        store.exceptions.of_entity(slot).any(|exception| exception.rule == Some(Override::Allow))
    };
    let is_watched = entity.layers.any != 0 || entity.reach == Reach::Near && is_allowed();
    (entity.role == Role::Root).then_some(Shape {
        scope: entity.scope,
        radius: entity.radius,
        is_watched,
    })
}

fn update_entities(scene: &mut Scene, hits: &mut Vec<Hit>) -> Result<()> {
    let Scene { store, spatial, audience, .. } = scene;
    let entities = &store.entities;
    for &slot in entities.changed().list() {
        let entity = &entities[slot];
        spatial.set_proxy(slot, shape(store, slot), &entities.positions, hits)?;
        audience.set_channel(slot, entity)?;
        audience.set_owner(slot, store.observers.get(entity.owner).unwrap_or(0));
        audience
            .of(slot)
            .try_for_each(|observer| memory::push(hits, Hit::single(observer, slot)))?;
    }
    for (_, slot) in store.exceptions.changed().filter(|&(_, slot)| entities[slot].layers.any == 0)
    {
        spatial.set_proxy(slot, shape(store, slot), &entities.positions, hits)?;
    }
    Ok(())
}

fn update_observers(scene: &mut Scene) -> Result<()> {
    let Scene { store, audience, pairs, .. } = scene;
    for &number in store.observers.changed().list() {
        let observer = &store.observers[number];
        if store.shares.source_count(number) == 0 {
            pairs.get_mut(number).shared.clear();
        }
        if observer.edits.groups {
            audience.set_groups(number, &observer.groups)?;
        }
        if observer.edits.is_new {
            store.entities.owned_by(observer.id).for_each(|slot| audience.set_owner(slot, number));
        }
    }
    Ok(())
}
