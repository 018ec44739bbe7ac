//! Entities, and the calls that change them.
//!
//! No call here touches the grid. It **disturbs** the entity instead, and the next tick gives it a
//! new seat, so that everyone who knew it or can see it decides afresh.

use std::ops::{Index, IndexMut};

use super::compact::Plan;
use super::grid::Seat;
use super::scene::Scene;
use super::steps::Point;
use super::ties::TieList;
use super::{EntityOptions, ObserverId, Reach, World};
use crate::storage::{FlatMap, Hashed, NONE, Recyclable, Slab, Slot};
use crate::{EntityId, Error, ErrorKind, Result, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Root,
    Passenger,
    /// Keeps its slot until the next tick has told its holders.
    Removed,
}

/// One life of an id, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Entity {
    pub(super) id: EntityId,
    pub(super) scope: u64,
    pub(super) owner: ObserverId,
    pub(super) radius: u32,
    pub(super) layers: u32,
    pub(super) required_layers: u32,
    pub(super) reach: Reach,
    pub(super) role: Role,
    pub(super) carries: bool,
    /// Whether more than its position has changed since the last tick.
    pub(super) is_disturbed: bool,
    pub(super) ties: TieList,
    /// As of the last tick.
    pub(super) seat: Seat,
    /// Its seat's cell is 2^this steps wide.
    pub(super) cell_shift: u8,
    /// As of the last tick.
    pub(super) depth: u32,
    /// Its index in [`Entities::pending`], or `NONE`.
    pub(super) pending: u32,
    /// The row of the position batch that remembers it, or `NONE`.
    pub(super) row: u32,
}

impl Recyclable for Entity {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.depth
    }
}

/// An entity whose seat the next tick must take back, give, or both.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub(super) slot: Slot,
    /// Its position meanwhile, if it is a root.
    pub(super) at: Point,
}

#[derive(Default)]
pub(super) struct Entities {
    slots: Slab<Entity>,
    living: FlatMap<Slot>,
    /// The first life of each id to end since the last tick. Nobody can hold a later one.
    departed: FlatMap<Slot>,
    pub(super) pending: Vec<Pending>,
}

impl Entities {
    pub(super) fn len(&self) -> usize {
        self.living.len()
    }

    /// By slot, the free ones included.
    #[inline]
    pub(super) fn all(&self) -> &[Entity] {
        self.slots.all()
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.all().len()
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        0..self.slot_count() as Slot
    }

    #[inline]
    pub(super) fn get(&self, id: EntityId) -> Option<Slot> {
        self.living.get(id.0)
    }

    #[inline]
    pub(super) fn prefetch_id(&self, id: EntityId) -> Hashed {
        self.living.prefetch(id.0)
    }

    #[inline]
    pub(super) fn get_hashed(&self, id: Hashed) -> Option<Slot> {
        self.living.get_hashed(id)
    }

    pub(super) fn find(&self, argument: &'static str, id: EntityId) -> Result<Slot> {
        self.get(id).ok_or(unknown_entity(argument, id))
    }

    /// The life of an id that observers may hold.
    pub(super) fn as_of_last_tick(&self, id: EntityId) -> Option<Slot> {
        self.departed.get(id.0).or_else(|| self.get(id))
    }

    /// Lists an entity for the next tick, if it is not listed yet. Room must have been reserved.
    pub(super) fn enlist(&mut self, slot: Slot, at: Point) -> &mut Pending {
        let index = &mut self.slots[slot].pending;
        if *index == NONE {
            *index = self.pending.len() as u32;
            self.pending.push(Pending { slot, at });
        }
        &mut self.pending[*index as usize]
    }

    pub(super) fn reserve_pending(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.pending, count)
    }

    /// For between ticks, when these are empty.
    pub(super) fn drop_scratch(&mut self) {
        (self.departed, self.pending) = Default::default();
    }

    /// Their ties are still those of the old scene.
    pub(super) fn compacted(&self, plan: &Plan) -> Result<Self> {
        let mut new = Self::default();
        new.slots.reserve(plan.slots.old.len())?;
        new.living.reserve(plan.slots.old.len())?;
        for old in plan.slots.old.iter().map(|&slot| &self.slots[slot]) {
            let slot = new.slots.insert(Entity { seat: plan.seat(old.seat), row: NONE, ..*old });
            new.living.set(old.id.0, slot);
        }
        Ok(new)
    }

    /// Frees the slot of a removed entity.
    pub(super) fn bury(&mut self, slot: Slot) {
        self.departed.remove(self.slots[slot].id.0);
        self.slots.remove(slot);
    }
}

impl Index<Slot> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, slot: Slot) -> &Entity {
        &self.slots[slot]
    }
}

impl IndexMut<Slot> for Entities {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Entity {
        &mut self.slots[slot]
    }
}

pub(super) const fn unknown_entity(argument: &'static str, id: EntityId) -> Error {
    Error::new(ErrorKind::UnknownId, argument, "is not an entity of this world").with_id(id.0)
}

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
}

impl World {
    /// Adds a root. An id that was removed earlier makes a new entity, which nobody holds.
    pub fn add_entity(
        &mut self,
        id: EntityId,
        position: [f64; 3],
        options: &EntityOptions,
    ) -> Result<()> {
        let (at, radius) = self.check_new_entity(id, position, options)?;
        self.reserve_additions(1, 0)?;
        let scene = self.scene_mut()?;
        let slot = scene.entities.slots.insert(Entity {
            id,
            scope: options.scope,
            owner: ObserverId::NONE,
            radius,
            layers: options.layers,
            required_layers: options.required_layers,
            reach: options.reach,
            role: Role::Root,
            carries: false,
            is_disturbed: true,
            ties: TieList::EMPTY,
            seat: Seat::NONE,
            cell_shift: 0,
            depth: 0,
            pending: NONE,
            row: NONE,
        });
        if slot as usize == scene.forest.slot_count() {
            scene.forest.push_slot();
        }
        scene.entities.living.set(id.0, slot);
        scene.entities.enlist(slot, at);
        scene.set_owner(slot, options.owner);
        Ok(())
    }

    /// Returns its position and its radius, in steps.
    #[inline]
    pub(super) fn check_new_entity(
        &self,
        id: EntityId,
        position: [f64; 3],
        options: &EntityOptions,
    ) -> Result<(Point, u32)> {
        let scene = self.scene()?;
        if id == EntityId::NONE {
            return Err(Error::invalid("entity", "must not be 0"));
        }
        let at = scene.scale.point("position", position)?;
        let radius = scene.scale.own_radius("radius", options.radius)?;
        if scene.entities.get(id).is_some() {
            return Err(
                Error::new(ErrorKind::Exists, "entity", "is in this world already").with_id(id.0)
            );
        }
        Ok((at, radius))
    }

    /// After this, adding `count` entities of which `owned` have an owner needs no more memory.
    #[inline]
    pub(super) fn reserve_additions(&mut self, count: usize, owned: usize) -> Result<()> {
        let scene = self.scene_mut()?;
        scene.entities.slots.reserve(count)?;
        scene.entities.living.reserve(count)?;
        scene.entities.reserve_pending(count)?;
        scene.forest.reserve_slots(count)?;
        // Each addition asks for room for one, whether or not it uses it.
        scene.ties.reserve_many(owned + 1)
    }

    /// After this, removing these entities needs no more memory.
    #[inline]
    pub(super) fn reserve_removals(&mut self, ids: &[EntityId]) -> Result<()> {
        let (scene, mut links) = (self.scene_mut()?, 0);
        for &id in ids {
            let slot = scene.entities.find("entity", id)?;
            let Entity { role, carries, .. } = scene.entities[slot];
            links += usize::from(role == Role::Passenger)
                + if carries { scene.forest.rider_count(slot) } else { 0 };
        }
        scene.entities.reserve_pending(links + 2 * ids.len())?;
        scene.entities.departed.reserve(ids.len())?;
        scene.forest.reserve_cuts(links)
    }

    /// Removes an entity. Its holders hear at the next tick, and its riders get off where it is.
    pub fn remove_entity(&mut self, id: EntityId) -> Result<()> {
        self.reserve_removals(&[id])?;
        let scene = self.scene_mut()?;
        let slot = scene.entities.find("entity", id)?;
        let carries = scene.entities[slot].carries;
        scene.disturb(slot);
        scene.get_off(slot);
        while carries && let Some(rider) = scene.forest.last_rider(slot) {
            scene.get_off(rider);
        }
        scene.entities[slot].role = Role::Removed;
        scene.entities.living.remove(id.0);
        if scene.entities.departed.get(id.0).is_none() {
            scene.entities.departed.set(id.0, slot);
        }
        Ok(())
    }

    /// Puts an entity aboard a carrier, whose root then decides its position and scope. With
    /// [`EntityId::NONE`] it gets off, where that root is. What it carries stays aboard.
    pub fn set_carrier(&mut self, id: EntityId, carrier: EntityId) -> Result<()> {
        let scene = self.scene_mut()?;
        let slot = scene.entities.find("entity", id)?;
        let carrier = (carrier != EntityId::NONE)
            .then(|| scene.entities.find("carrier", carrier))
            .transpose()?;
        let former = scene.forest.carrier(slot);
        if carrier == former {
            return Ok(());
        }
        if carrier.is_some_and(|carrier| scene.forest.would_cycle(slot, carrier)) {
            return Err(Error::new(
                ErrorKind::Cycle,
                "carrier",
                "is the entity itself, or rides in it",
            ));
        }
        scene.entities.reserve_pending(4)?;
        scene.forest.reserve_links(1)?;

        let Some(carrier) = carrier else {
            scene.get_off(slot);
            return Ok(());
        };
        scene.disturb(slot);
        scene.disturb(carrier);
        if let Some(former) = former {
            scene.forest.relink(slot, carrier);
            scene.entities[former].carries = scene.forest.has_riders(former);
        } else {
            scene.forest.link(slot, carrier, ());
        }
        scene.entities[slot].role = Role::Passenger;
        scene.entities[carrier].carries = true;
        Ok(())
    }

    /// Moves a root, with all that it carries, to another scope. Refused for a passenger.
    pub fn set_entity_scope(&mut self, id: EntityId, scope: u64) -> Result<()> {
        let scene = self.scene_mut()?;
        if scene.entities[scene.entities.find("entity", id)?].role == Role::Passenger {
            let cause = "rides in a carrier: set the scope of its root, or let it get off first";
            return Err(Error::new(ErrorKind::Carried, "entity", cause).with_id(id.0));
        }
        scene.set_field(id, scope, |entity| &mut entity.scope)
    }

    /// Sets [`EntityOptions::radius`].
    pub fn set_entity_radius(&mut self, id: EntityId, radius: f64) -> Result<()> {
        let scene = self.scene_mut()?;
        scene.set_field(id, scene.scale.own_radius("radius", radius)?, |entity| &mut entity.radius)
    }

    /// Sets [`EntityOptions::reach`].
    pub fn set_entity_reach(&mut self, id: EntityId, reach: Reach) -> Result<()> {
        self.scene_mut()?.set_field(id, reach, |entity| &mut entity.reach)
    }

    /// Sets [`EntityOptions::layers`].
    pub fn set_entity_layers(&mut self, id: EntityId, layers: u32) -> Result<()> {
        self.scene_mut()?.set_field(id, layers, |entity| &mut entity.layers)
    }

    /// Sets [`EntityOptions::required_layers`].
    pub fn set_entity_required_layers(&mut self, id: EntityId, layers: u32) -> Result<()> {
        self.scene_mut()?.set_field(id, layers, |entity| &mut entity.required_layers)
    }

    /// Sets [`EntityOptions::owner`].
    pub fn set_entity_owner(&mut self, id: EntityId, owner: ObserverId) -> Result<()> {
        let scene = self.scene_mut()?;
        let slot = scene.entities.find("entity", id)?;
        if scene.entities[slot].owner != owner {
            scene.entities.reserve_pending(2)?;
            scene.ties.reserve()?;
            scene.disturb(slot);
            scene.set_owner(slot, owner);
        }
        Ok(())
    }

    /// Reads an entity back.
    pub fn entity(&self, id: EntityId) -> Result<EntityInfo> {
        let scene = self.scene()?;
        let slot = scene.entities.find("entity", id)?;
        let (entity, root) = (&scene.entities[slot], scene.root(slot));
        Ok(EntityInfo {
            position: scene.scale.position(scene.position(root)),
            options: EntityOptions {
                scope: scene.entities[root].scope,
                radius: scene.scale.units(entity.radius.into()),
                reach: entity.reach,
                owner: entity.owner,
                layers: entity.layers,
                required_layers: entity.required_layers,
            },
            carrier: scene
                .forest
                .carrier(slot)
                .map_or(EntityId::NONE, |carrier| scene.entities[carrier].id),
            root: scene.entities[root].id,
        })
    }
}

impl Scene {
    /// Has the next tick decide an entity's whole unit afresh. Needs room for two pending entities.
    fn disturb(&mut self, slot: Slot) {
        let root = self.root(slot);
        let at = self.position(root);
        for slot in [root, slot] {
            self.entities.enlist(slot, at);
            self.entities[slot].is_disturbed = true;
            self.rows.detour(&self.entities[slot]);
        }
    }

    /// Setting the value that a field has already costs nothing more.
    fn set_field<T: PartialEq>(
        &mut self,
        id: EntityId,
        value: T,
        field: fn(&mut Entity) -> &mut T,
    ) -> Result<()> {
        let slot = self.entities.find("entity", id)?;
        if *field(&mut self.entities[slot]) != value {
            self.entities.reserve_pending(2)?;
            self.disturb(slot);
            *field(&mut self.entities[slot]) = value;
        }
        Ok(())
    }

    fn set_owner(&mut self, slot: Slot, owner: ObserverId) {
        let entity = &mut self.entities[slot];
        let former = std::mem::replace(&mut entity.owner, owner);
        for (observer, owns) in [(former, false), (owner, true)] {
            if observer != ObserverId::NONE {
                self.ties.edit(observer, slot, &mut entity.ties, |tie| tie.owns = owns);
            }
        }
    }

    /// Makes a passenger a root, where its root is. Does nothing to a root.
    fn get_off(&mut self, slot: Slot) {
        if self.entities[slot].role != Role::Passenger {
            return;
        }
        self.disturb(slot);
        let (root, carrier) = (self.forest.root(slot), self.forest.carrier(slot));
        let (at, scope) = (self.position(root), self.entities[root].scope);
        self.forest.cut(slot);
        if let Some(carrier) = carrier {
            self.entities[carrier].carries = self.forest.has_riders(carrier);
        }
        self.entities.enlist(slot, at).at = at;
        (self.entities[slot].role, self.entities[slot].scope) = (Role::Root, scope);
    }
}
