//! Calls that change entities.

use super::World;
use crate::storage::Slot;
use crate::world::options::{EntityOptions, ObserverId, Reach};
use crate::world::rules::Layers;
use crate::world::store::{Entities, Entity, Role, Store};
use crate::world::tick::Tick;
use crate::world::units::Point;
use crate::{EntityId, Error, ErrorKind, Result, memory};

/// An entity as it is now. Lengths and positions have been cut to whole steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityInfo {
    /// Its root's position, from the current origin. An axis that does not count is 0.
    pub position: [f64; 3],
    /// Its fields. The scope is its root's.
    pub options: EntityOptions,
    /// What it rides in, or [`EntityId::NONE`].
    pub carrier: EntityId,
    /// Its outermost carrier, or itself.
    pub root: EntityId,
    /// Its weight in updates: 1 unless it has been set.
    pub weight: u32,
}

impl World {
    /// Adds a root. An id that was removed earlier makes a new entity, which nobody holds.
    pub fn add_entity(
        &mut self,
        id: EntityId,
        position: [f64; 3],
        options: &EntityOptions,
    ) -> Result<()> {
        let (state, _) = self.edit()?;
        let (fields, at) = check_new(&state.scene.store, id, position, options)?;
        reserve(state, 1, usize::from(options.owner != ObserverId::NONE))?;
        add(state, &fields, at, position);
        Ok(())
    }

    /// [`Self::add_entity`] for each row: an id, a position and its fields.
    ///
    /// If a row is bad, or has the id of an earlier one, nothing is added. The error names the first
    /// such row.
    pub fn add_entities<I>(&mut self, rows: I) -> Result<()>
    where
        I: IntoIterator<Item = (EntityId, [f64; 3], EntityOptions)>,
        I::IntoIter: ExactSizeIterator + Clone,
    {
        let mut rows = rows.into_iter();
        self.batch(|state, scratch| {
            let mut owned = 0;
            check_distinct(
                &mut scratch.ids,
                ErrorKind::Exists,
                rows.clone().map(|(id, position, options)| {
                    owned += usize::from(options.owner != ObserverId::NONE);
                    check_new(&state.scene.store, id, position, &options).map(|_| id)
                }),
            )?;
            reserve(state, rows.len(), owned)?;
            rows.try_for_each(|(id, position, options)| {
                check_new(&state.scene.store, id, position, &options)
                    .map(|(fields, at)| add(state, &fields, at, position))
            })
        })
    }

    /// Removes an entity. Its holders hear at the next tick, and its riders get off where it is.
    pub fn remove_entity(&mut self, id: EntityId) -> Result<()> {
        let entities = &mut self.store_mut()?.entities;
        let slot = entities.find("entity", id)?;
        entities.reserve_removals(&[slot]).map(|()| entities.remove(slot))
    }

    /// [`Self::remove_entity`] for each id, in order. A carrier and its riders may come in any order.
    ///
    /// If an id is unknown, or comes twice, nothing is removed. The error names the first such row.
    pub fn remove_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        self.batch(|state, scratch| {
            let (entities, slots) = (&mut state.scene.store.entities, &mut scratch.slots);
            memory::check_rows("ids", ids.len())?;
            slots.clear();
            memory::reserve(slots, ids.len())?;
            let rows = ids
                .iter()
                .map(|&id| entities.find("entity", id).map(|slot| slots.push(slot)).map(|()| id));
            check_distinct(&mut scratch.ids, ErrorKind::UnknownId, rows)?;
            entities
                .reserve_removals(slots)
                .map(|()| slots.iter().for_each(|&slot| entities.remove(slot)))
        })
    }

    /// Puts an entity aboard a carrier, whose root then decides its position and scope. With
    /// [`EntityId::NONE`] it gets off, where that root is. What it carries stays aboard.
    pub fn set_carrier(&mut self, id: EntityId, carrier: EntityId) -> Result<()> {
        let entities = &mut self.store_mut()?.entities;
        let link = find_link(entities, id, carrier)?;
        entities.check_carriers(&mut [link]).map(|()| entities.set_carrier(link.0, link.1))
    }

    /// [`Self::set_carrier`] for each row, in order: an entity and its carrier.
    ///
    /// If a row names an unknown entity, or would make a loop given the rows before it, nothing
    /// changes. The error names the first such row.
    pub fn set_carriers<I>(&mut self, rows: I) -> Result<()>
    where
        I: IntoIterator<Item = (EntityId, EntityId), IntoIter: ExactSizeIterator>,
    {
        let rows = rows.into_iter();
        self.batch(|state, scratch| {
            let (entities, links) = (&mut state.scene.store.entities, &mut scratch.links);
            memory::check_rows("ids", rows.len())?;
            links.clear();
            memory::reserve(links, rows.len())?;
            let found = rows.enumerate().try_for_each(|(row, (id, carrier))| {
                memory::push(
                    links,
                    find_link(entities, id, carrier).map_err(|error| error.in_row(row))?,
                )
            });
            let is_loop = |error: Error| error.kind() == ErrorKind::Cycle && error.row().is_none();
            entities
                .check_carriers(links)
                .map_err(|error| if is_loop(error) { error.in_row(0) } else { error })?;
            found.map(|()| {
                links.iter().for_each(|&(slot, carrier)| entities.set_carrier(slot, carrier))
            })
        })
    }

    /// Moves a root, with all that it carries, to another scope. Refused for a passenger.
    pub fn set_entity_scope(&mut self, id: EntityId, scope: u64) -> Result<()> {
        let entities = &self.scene()?.store.entities;
        if entities[entities.find("entity", id)?].role == Role::Passenger {
            let cause = "rides in a carrier: set the scope of its root, or let it get off first";
            return Err(Error::new(ErrorKind::Carried, "entity", cause).with_id(id.0));
        }
        self.edit_entity(id, |entity| entity.scope = scope)
    }

    /// Sets [`EntityOptions::radius`].
    pub fn set_entity_radius(&mut self, id: EntityId, radius: f64) -> Result<()> {
        let radius = self.scene()?.store.settings.scale.own_radius("radius", radius)?;
        self.edit_entity(id, |entity| entity.radius = radius)
    }

    /// Sets [`EntityOptions::reach`].
    pub fn set_entity_reach(&mut self, id: EntityId, reach: Reach) -> Result<()> {
        self.edit_entity(id, |entity| entity.reach = reach)
    }

    /// Sets [`EntityOptions::layers`].
    pub fn set_entity_layers(&mut self, id: EntityId, layers: u32) -> Result<()> {
        self.edit_entity(id, |entity| entity.layers.any = layers)
    }

    /// Sets [`EntityOptions::required_layers`].
    pub fn set_entity_required_layers(&mut self, id: EntityId, layers: u32) -> Result<()> {
        self.edit_entity(id, |entity| entity.layers.required = layers)
    }

    /// Sets [`EntityOptions::group`].
    pub fn set_entity_group(&mut self, id: EntityId, group: u64) -> Result<()> {
        self.edit_entity(id, |entity| entity.group = group)
    }

    /// Sets [`EntityOptions::owner`]. A change touches the owner's fields, if updates are enabled.
    pub fn set_entity_owner(&mut self, id: EntityId, owner: ObserverId) -> Result<()> {
        let (state, _) = self.edit()?;
        let entities = &mut state.scene.store.entities;
        let slot = entities.find("entity", id)?;
        if entities[slot].owner != owner {
            entities.reserve_owners(1)?;
            entities.edit(slot, |entity| entity.owner = owner);
            if let Some(updates) = &mut state.updates {
                updates.touches.touch(slot, updates.options.owner_fields);
            }
        }
        Ok(())
    }

    /// Reads an entity back.
    pub fn entity(&self, id: EntityId) -> Result<EntityInfo> {
        let state = self.state()?;
        let (entities, scale) = (&state.scene.store.entities, &state.scene.store.settings.scale);
        let slot = entities.find("entity", id)?;
        let (entity, root) = (&entities[slot], entities.root(slot));
        Ok(EntityInfo {
            position: scale.position(entities.positions.get(root)),
            options: EntityOptions {
                scope: entities[root].scope,
                radius: scale.units(entity.radius.into()),
                reach: entity.reach,
                owner: entity.owner,
                layers: entity.layers.any,
                required_layers: entity.layers.required,
                group: entity.group,
            },
            carrier: entities
                .forest()
                .carrier(slot)
                .map_or(EntityId::NONE, |carrier| entities[carrier].id),
            root: entities[root].id,
            weight: state.updates.as_ref().map_or(1, |updates| updates.touches.weight(slot).into()),
        })
    }

    fn edit_entity(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) -> Result<()> {
        let entities = &mut self.store_mut()?.entities;
        entities.find("entity", id).map(|slot| entities.edit(slot, change))
    }
}

#[inline]
fn check_new(
    store: &Store,
    id: EntityId,
    position: [f64; 3],
    options: &EntityOptions,
) -> Result<(Entity, Point)> {
    if id == EntityId::NONE {
        return Err(Error::invalid("entity", "must not be 0"));
    }
    let hashed = store.entities.prefetch_id(id);
    let at = store.settings.scale.point("position", position)?;
    let mut fields = Entity::default();
    fields.radius = store.settings.scale.own_radius("radius", options.radius)?;
    if store.entities.get_hashed(hashed).is_some() {
        return Err(
            Error::new(ErrorKind::Exists, "entity", "is in this world already").with_id(id.0)
        );
    }
    let EntityOptions {
        scope, reach, owner, group, layers: any, required_layers: required, ..
    } = *options;
    (fields.id, fields.scope, fields.reach, fields.owner) = (id, scope, reach, owner);
    (fields.group, fields.layers) = (group, Layers { any, required });
    Ok((fields, at))
}

#[inline]
fn reserve(state: &mut Tick, count: usize, owned: usize) -> Result<()> {
    let entities = &mut state.scene.store.entities;
    // Updates first, so that a failure never leaves them with fewer slots than the store.
    let end = entities.slot_count_with(count);
    state.updates.iter_mut().try_for_each(|updates| updates.touches.grow_to(end))?;
    entities.reserve(count, owned)
}

#[inline]
fn add(state: &mut Tick, fields: &Entity, at: Point, position: [f64; 3]) {
    let store = &mut state.scene.store;
    let slot = store.entities.add(fields, at);
    if let Some(updates) = &mut state.updates {
        updates.touches.add(slot, fields.id, store.settings.scale.with_ignored_axis(at, position));
    }
}

fn find_link(entities: &Entities, id: EntityId, carrier: EntityId) -> Result<(Slot, Option<Slot>)> {
    let slot = entities.find("entity", id)?;
    Ok((slot, (carrier != EntityId::NONE).then(|| entities.find("carrier", carrier)).transpose()?))
}

/// Fails with the earlier of the first bad row and the first repeat. A repeat's error is of the
/// `kind` that a second single call would get.
fn check_distinct(
    ids: &mut Vec<(u64, u32)>,
    kind: ErrorKind,
    rows: impl ExactSizeIterator<Item = Result<EntityId>>,
) -> Result<()> {
    memory::check_rows("ids", rows.len())?;
    ids.clear();
    memory::reserve(ids, rows.len())?;
    let checked = rows.zip(0..).try_for_each(|(id, row)| {
        memory::push(ids, (id.map_err(|error| error.in_row(row as usize))?.0, row))
    });
    // Unlike a hash set, this costs a small batch nothing for the room that a large one left.
    ids.sort_unstable();
    let repeats = ids.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]);
    match repeats.min_by_key(|&(_, row)| row) {
        Some((id, row)) => Err(Error::new(kind, "entity", "is in an earlier row too")
            .with_id(id)
            .in_row(row as usize)),
        None => checked,
    }
}
