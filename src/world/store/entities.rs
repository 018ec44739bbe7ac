//! Entities, and who rides in whom.

use std::ops::Index;

use super::Positions;
use crate::bits::{BitSet, Marks, bits};
use crate::forest::Forest;
use crate::simd::prefetch_item;
use crate::storage::{FlatMap, Hashed, Multimap, NONE, Recyclable, Slab, Slot};
use crate::world::options::{ObserverId, Reach};
use crate::world::rules::Layers;
use crate::world::units::{NOWHERE, Point};
use crate::{EntityId, Error, ErrorKind, Result, memory};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    Root,
    Passenger,
    /// Keeps its slot until the next tick has told its holders. A free slot has this role too.
    #[default]
    Removed,
}

/// One life of an id, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Entity {
    pub(crate) id: EntityId,
    /// Counts only for a root.
    pub(crate) scope: u64,
    pub(crate) owner: ObserverId,
    pub(crate) group: u64,
    pub(crate) layers: Layers,
    /// 0 if it has none.
    pub(crate) radius: u32,
    pub(crate) reach: Reach,
    pub(crate) role: Role,
    pub(crate) carries: bool,
    /// As of the last tick, or of the one under way.
    pub(crate) depth: u32,
    /// As of the last tick that has ended.
    pub(crate) last_depth: u32,
    /// Its node in [`Entities::owned`].
    owner_node: u32,
}

const _: () = assert!(size_of::<Entity>() == 64);

impl Recyclable for Entity {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.owner_node
    }
}

/// By slot. Slot 0 is nobody's, so that tables can use it for an empty place.
pub(crate) struct Entities {
    slots: Slab<Entity>,
    living: FlatMap<Slot>,
    /// The first life of each id to end since the last tick. Nobody can hold a later one.
    departed: FlatMap<Slot>,
    forest: Forest<()>,
    /// As `Entity::depth` is. 0 until its first tick.
    roots: Vec<Slot>,
    /// Those that have riders, and those that ride, for loops that do not read the entity.
    carriers: BitSet,
    passengers: BitSet,
    owned: Multimap<ObserverId>,
    /// How many entities have or require each layer.
    layer_uses: [u32; 32],
    /// Those of which more than the position has changed.
    changed: Marks,
    /// Those whose carrier has changed and, once the tick has begun, all aboard them.
    relinked: Marks,
    pub(crate) positions: Positions,
}

impl Entities {
    pub(super) fn new(has_height: bool) -> Result<Self> {
        let mut new = Self {
            slots: Slab::default(),
            living: FlatMap::default(),
            departed: FlatMap::default(),
            forest: Forest::default(),
            roots: Vec::new(),
            carriers: BitSet::default(),
            passengers: BitSet::default(),
            owned: Multimap::default(),
            layer_uses: [0; _],
            changed: Marks::default(),
            relinked: Marks::default(),
            positions: Positions::new(has_height),
        };
        new.reserve(1, 0)?;
        new.slots.insert(Entity::default());
        new.forest.push_slot();
        Ok(new)
    }

    pub(crate) fn len(&self) -> usize {
        self.living.len()
    }

    /// Above every slot in use, and every one that is reserved.
    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        self.roots.len()
    }

    /// What that will be with room for `count` more. It grows in steps, so that few calls do.
    #[inline]
    pub(crate) fn slot_count_with(&self, count: usize) -> usize {
        (self.slots.len() + count).next_multiple_of(64).max(self.slot_count())
    }

    /// Those that exist now.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Slot, &Entity)> {
        (0..).zip(self.slots.all()).filter(|(_, entity)| entity.role != Role::Removed)
    }

    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<Slot> {
        self.living.get(id.0)
    }

    #[inline]
    pub(crate) fn prefetch_id(&self, id: EntityId) -> Hashed {
        self.living.prefetch(id.0)
    }

    #[inline]
    pub(crate) fn get_hashed(&self, id: Hashed) -> Option<Slot> {
        self.living.get_hashed(id)
    }

    pub(crate) fn find(&self, argument: &'static str, id: EntityId) -> Result<Slot> {
        self.get(id).ok_or(unknown_entity(argument, id))
    }

    /// The life of an id that observers may hold.
    pub(crate) fn as_of_last_tick(&self, id: EntityId) -> Option<Slot> {
        self.departed.get(id.0).or_else(|| self.get(id))
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_item(self.slots.all(), slot as usize);
        self.positions.prefetch(slot);
    }

    #[inline]
    pub(crate) fn forest(&self) -> &Forest<()> {
        &self.forest
    }

    /// Its root now.
    #[inline(always)]
    pub(crate) fn root(&self, slot: Slot) -> Slot {
        if self.passengers.contains(slot) { self.forest.root(slot) } else { slot }
    }

    /// Each slot's root as of the last tick, or of the one under way. 0 if it was not there.
    #[inline(always)]
    pub(crate) fn roots(&self) -> &[Slot] {
        &self.roots
    }

    #[inline(always)]
    pub(crate) fn carries(&self, slot: Slot) -> bool {
        self.carriers.contains(slot)
    }

    pub(crate) fn riders(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.forest.riders(slot).map(|(rider, ())| rider.slot())
    }

    /// All aboard, each carrier before its riders.
    pub(crate) fn descendants(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.forest.descendants(slot).map(|(rider, ())| rider.slot())
    }

    pub(crate) fn owned_by(&self, owner: ObserverId) -> impl Iterator<Item = Slot> {
        self.owned.get(owner)
    }

    /// The layers that some entity has or requires.
    pub(crate) fn layers_in_use(&self) -> u32 {
        (0..32).fold(0, |used, layer| used | u32::from(self.layer_uses[layer] != 0) << layer)
    }

    #[inline]
    pub(crate) fn changed(&self) -> &Marks {
        &self.changed
    }

    #[inline]
    pub(crate) fn relinked(&self) -> &Marks {
        &self.relinked
    }

    /// Makes room for `count` new entities, of which `owned` have an owner.
    pub(crate) fn reserve(&mut self, count: usize, owned: usize) -> Result<()> {
        self.slots.reserve(count)?;
        self.living.reserve(count)?;
        self.reserve_owners(owned)?;
        let end = self.slot_count_with(count);
        if end > self.slot_count() {
            self.forest.reserve_slots(end - self.forest.slot_count())?;
            self.carriers.grow_to(end)?;
            self.passengers.grow_to(end)?;
            self.changed.grow_to(end)?;
            self.relinked.grow_to(end)?;
            self.positions.grow_to(end)?;
            memory::grow_to(&mut self.roots, end, 0)?;
        }
        Ok(())
    }

    pub(crate) fn reserve_owners(&mut self, count: usize) -> Result<()> {
        if count == 0 { Ok(()) } else { self.owned.reserve(count) }
    }

    /// Adds a root with the caller's fields of `fields`. Needs [`Self::reserve`] first.
    pub(crate) fn add(&mut self, fields: &Entity, at: Point) -> Slot {
        let Entity { id, scope, group, radius, reach, .. } = *fields;
        let blank = Entity { role: Role::Root, owner_node: NONE, ..Entity::default() };
        let slot = self.slots.insert(Entity { id, scope, group, radius, reach, ..blank });
        if slot as usize == self.forest.slot_count() {
            self.forest.push_slot();
        }
        self.living.set(id.0, slot);
        self.roots[slot as usize] = 0;
        self.positions.ids[slot as usize] = id;
        self.positions.put(slot, at);
        self.changed.insert(slot);
        self.edit(slot, |entity| (entity.layers, entity.owner) = (fields.layers, fields.owner));
        slot
    }

    /// Changes the caller's fields. A change of owner needs [`Self::reserve_owners`] first.
    pub(crate) fn edit(&mut self, slot: Slot, change: impl FnOnce(&mut Entity)) {
        let entity = &mut self.slots[slot];
        let old = *entity;
        change(entity);
        if entity.owner != old.owner {
            self.owned.remove(&mut entity.owner_node);
            if entity.owner != ObserverId::NONE {
                entity.owner_node = self.owned.insert(entity.owner, slot);
            }
        }
        bits(old.layers.bits().into()).for_each(|layer| self.layer_uses[layer] -= 1);
        bits(entity.layers.bits().into()).for_each(|layer| self.layer_uses[layer] += 1);
        let decisive = |e: &Entity| (e.scope, e.owner, e.group, e.layers, e.radius, e.reach);
        if decisive(entity) != decisive(&old) {
            self.changed.insert(slot);
        }
    }

    /// Makes room to remove all of these.
    pub(crate) fn reserve_removals(&mut self, slots: &[Slot]) -> Result<()> {
        let links = |&slot: &Slot| match self[slot] {
            Entity { carries: true, .. } => 1 + self.forest.rider_count(slot),
            Entity { role, .. } => usize::from(role == Role::Passenger),
        };
        self.forest.reserve_cuts(slots.iter().map(links).sum())?;
        self.departed.reserve(slots.len())
    }

    /// Its riders get off where it is. Needs [`Self::reserve_removals`] first.
    pub(crate) fn remove(&mut self, slot: Slot) {
        self.set_carrier(slot, None);
        while self[slot].carries
            && let Some(rider) = self.forest.last_rider(slot)
        {
            self.set_carrier(rider, None);
        }
        self.edit(slot, |entity| {
            (entity.layers, entity.owner, entity.role) = Default::default();
        });
        self.changed.insert(slot);
        self.positions.put(slot, [NOWHERE; 3]);
        let id = std::mem::take(&mut self.positions.ids[slot as usize]);
        self.living.remove(id.0);
        if self.departed.get(id.0).is_none() {
            self.departed.set(id.0, slot);
        }
    }

    /// Refuses the first of some new carriers that would make a loop, given those before it. Makes
    /// room for them all.
    pub(crate) fn check_carriers(&mut self, links: &mut [(Slot, Option<Slot>)]) -> Result<()> {
        let cycle = Error::new(ErrorKind::Cycle, "carrier", "is the entity itself, or rides in it");
        let would_cycle = |forest: &Forest<()>, (slot, carrier): (Slot, Option<Slot>)| {
            carrier.is_some_and(|carrier| forest.would_cycle(slot, carrier))
        };
        if let [only] = *links {
            return if would_cycle(&self.forest, only) {
                Err(cycle)
            } else {
                self.forest.reserve_links(1)
            };
        }
        // They are tried on the forest alone, and then taken back. Each row holds the former
        // carrier meanwhile.
        self.forest.reserve_links(3 * links.len())?;
        let mut tried = 0;
        while tried < links.len() && !would_cycle(&self.forest, links[tried]) {
            links[tried].1 = self.link(links[tried].0, links[tried].1);
            tried += 1;
        }
        for (slot, carrier) in links[..tried].iter_mut().rev() {
            *carrier = self.link(*slot, *carrier);
        }
        if tried == links.len() { Ok(()) } else { Err(cycle.in_row(tried)) }
    }

    /// With no carrier, it gets off where its root is. Needs [`Self::check_carriers`] first.
    pub(crate) fn set_carrier(&mut self, slot: Slot, carrier: Option<Slot>) {
        if self[slot].role == Role::Root && carrier.is_none() {
            return;
        }
        let root = self.root(slot);
        let former = self.link(slot, carrier);
        if former == carrier {
            return;
        }
        for carrier in [former, carrier].into_iter().flatten() {
            self.slots[carrier].carries = self.forest.has_riders(carrier);
            self.carriers.set(carrier, self.slots[carrier].carries);
        }
        self.slots[slot].role = if carrier.is_some() { Role::Passenger } else { Role::Root };
        self.passengers.set(slot, carrier.is_some());
        self.slots[slot].scope = self[root].scope;
        self.positions.put(slot, self.positions.get(root));
        self.changed.insert(slot);
        self.relinked.insert(slot);
    }

    /// Changes only the forest. Returns the former carrier.
    fn link(&mut self, slot: Slot, carrier: Option<Slot>) -> Option<Slot> {
        let former = self.forest.carrier(slot);
        match (former, carrier) {
            _ if former == carrier => {}
            (None, Some(carrier)) => self.forest.link(slot, carrier, ()),
            (Some(_), Some(carrier)) => self.forest.relink(slot, carrier),
            (_, None) => self.forest.cut(slot),
        }
        former
    }

    /// For the start of a tick: gives all that has changed carrier its new depth and root. Returns
    /// the size of the largest unit among them.
    pub(crate) fn update_depths(&mut self) -> usize {
        for &slot in self.changed.list() {
            if self.roots[slot as usize] == 0 {
                self.roots[slot as usize] = slot;
            }
        }
        let (direct, mut next, mut largest) = (self.relinked.list().len(), 0, 1);
        while let Some(&slot) = self.relinked.list().get(next) {
            for (rider, ()) in self.forest.riders(slot) {
                self.relinked.insert(rider.slot());
            }
            next += 1;
        }
        for &top in &self.relinked.list()[..direct] {
            if self.forest.carrier(top).is_some_and(|carrier| self.relinked.contains(carrier)) {
                continue;
            }
            let (root, aboard) = (self.forest.root(top), self.forest.descendants(top));
            for slot in std::iter::once(top).chain(aboard.map(|(rider, ())| rider.slot())) {
                let carrier = self.forest.carrier(slot);
                self.slots[slot].depth = carrier.map_or(0, |carrier| self.slots[carrier].depth + 1);
                self.roots[slot as usize] = root;
            }
            largest = largest.max(self.forest.tree_size(top) as usize);
        }
        largest
    }

    /// Forgets what has changed, and frees the slots of the removed.
    pub(crate) fn end_tick(&mut self) {
        for &slot in self.relinked.list() {
            self.slots[slot].last_depth = self.slots[slot].depth;
        }
        for &slot in self.changed.list() {
            if self.slots[slot].role == Role::Removed {
                self.departed.remove(self.slots[slot].id.0);
                self.slots.remove(slot);
            }
        }
        self.changed.clear();
        self.relinked.clear();
        self.positions.moved.clear();
        self.positions.strays.clear();
    }
}

impl Index<Slot> for Entities {
    type Output = Entity;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Entity {
        &self.slots[slot]
    }
}

pub(crate) const fn unknown_entity(argument: &'static str, id: EntityId) -> Error {
    Error::new(ErrorKind::UnknownId, argument, "is not an entity of this world").with_id(id.0)
}
