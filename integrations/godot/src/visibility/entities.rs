//! The managed nodes, grouped into entities, and whom each is shown to.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::prelude::*;
use indexmap::{IndexMap, IndexSet};
use nearcast::EntityId;

use super::network::{Peer, SERVER};
use super::place::{Body, Place};
use super::switch::Switch;

/// A node with a position, and the synchronizers and spawned nodes that are seen with it.
pub struct Entity {
    pub anchor: Gd<Node>,
    pub body: Body,
    /// Whether the body is in the tree.
    pub has_body: bool,
    pub switches: Vec<Rc<Switch>>,
    /// The nearest spawned entity above it, without which a client cannot have it.
    pub parent: Option<EntityId>,
    /// Whom it is shown to, in order, each with a count of reasons: the world's, and one for each
    /// entity below it.
    audience: Vec<(Peer, u32)>,
    pub radius: f64,
    pub chosen_owner: Option<Peer>,
    pub owner: Peer,
    /// Whether its owner looks from here in preference to its other nodes.
    pub is_focus: bool,
    pub is_in_world: bool,
    /// Whether its position is unusable.
    pub is_lost: bool,
}

impl Entity {
    pub fn audience(&self) -> impl Iterator<Item = Peer> {
        self.audience.iter().map(|&(peer, _)| peer)
    }

    /// Whether a spawned node needs a gate, as it does unless the server has a synchronizer on it.
    pub fn needs_gate(&self, node: &Gd<Node>) -> bool {
        let node = node.instance_id_unchecked();
        let on_node = self.switches.iter().filter(|it| it.root.instance_id_unchecked() == node);
        !on_node.inspect(|switch| switch.read_authority()).any(|switch| switch.holds_back_spawn())
    }

    /// Counts a reason in or out. Returns whether that shows or hides the entity.
    fn count(&mut self, peer: Peer, is_in: bool) -> bool {
        match (self.audience.binary_search_by_key(&peer, |&(peer, _)| peer), is_in) {
            (Err(place), true) => self.audience.insert(place, (peer, 1)),
            (Ok(place), false) if self.audience[place].1 == 1 => drop(self.audience.remove(place)),
            (Ok(place), _) => {
                let reasons = &mut self.audience[place].1;
                *reasons = if is_in { *reasons + 1 } else { *reasons - 1 };
                return false;
            }
            (Err(_), false) => return false,
        }
        true
    }
}

#[derive(Clone, Copy)]
pub struct Change {
    pub entity: EntityId,
    pub peer: Peer,
    pub is_shown: bool,
}

#[derive(Default)]
pub struct Entities {
    pub all: IndexMap<EntityId, Entity>,
    /// Those whose switches, authority or settings have changed since the last update.
    pub edited: IndexSet<EntityId>,
    /// Reasons that have ended between updates.
    pub ended: Vec<(EntityId, Peer)>,
    by_anchor: HashMap<InstanceId, EntityId>,
    /// The entities that a node is a switch or the body of.
    by_node: HashMap<InstanceId, Vec<EntityId>>,
    /// Godot has no signal for a change of authority, so each update reads these. They are apart
    /// from the switches, since reaching them through those took longer than all else together.
    authorities: IndexMap<(InstanceId, EntityId), (Gd<Node>, Peer)>,
    /// No id is used twice, so a stale one names nothing.
    last_id: u64,
}

impl Entities {
    pub fn at(&self, anchor: &Gd<Node>) -> Option<EntityId> {
        self.by_anchor.get(&anchor.instance_id_unchecked()).copied()
    }

    pub fn switches_on(&self, node: &Gd<Node>) -> impl Iterator<Item = (&Entity, &Rc<Switch>)> {
        let node = node.instance_id_unchecked();
        let entities = self.by_node.get(&node).into_iter().flatten().map(|id| &self.all[id]);
        entities
            .flat_map(|entity| entity.switches.iter().map(move |switch| (entity, switch)))
            .filter(move |(_, switch)| switch.node.instance_id_unchecked() == node)
    }

    pub fn add(&mut self, place: Place, switch: Rc<Switch>) -> &Entity {
        let id = self.at(&place.anchor).unwrap_or_else(|| self.insert(place));
        self.watch(switch.node.instance_id_unchecked(), id);
        self.edited.insert(id);
        let entity = &mut self.all[&id];
        entity.switches.push(switch);
        entity
    }

    fn insert(&mut self, Place { anchor, body }: Place) -> EntityId {
        self.last_id += 1;
        let id = EntityId(self.last_id);
        self.by_anchor.insert(anchor.instance_id_unchecked(), id);
        self.watch(body.id(), id);
        let entity = Entity {
            anchor,
            has_body: body.is_inside_tree(),
            body,
            switches: Vec::new(),
            parent: None,
            audience: Vec::new(),
            radius: 0.0,
            chosen_owner: None,
            owner: SERVER,
            is_focus: false,
            is_in_world: false,
            is_lost: false,
        };
        self.all.insert(id, entity);
        id
    }

    fn watch(&mut self, node: InstanceId, id: EntityId) {
        let entities = self.by_node.entry(node).or_default();
        if !entities.contains(&id) {
            entities.push(id);
        }
    }

    fn unwatch(&mut self, node: InstanceId, id: EntityId) {
        let Some(entities) = self.by_node.get_mut(&node) else { return };
        entities.retain(|&other| other != id);
        if entities.is_empty() {
            self.by_node.remove(&node);
        }
    }

    /// Notes that a node, which may be a body, is in the tree or out of it.
    pub fn set_present(&mut self, node: InstanceId, is_present: bool) {
        for id in self.by_node.get(&node).into_iter().flatten() {
            let entity = &mut self.all[id];
            if entity.body.id() == node {
                entity.has_body = is_present;
            }
        }
    }

    /// Takes out a node's switches, and hands `on_removed` each entity that has none left.
    pub fn remove(
        &mut self,
        node: InstanceId,
        mut on_removed: impl FnMut(EntityId, &Entity),
    ) -> Vec<Rc<Switch>> {
        let mut removed = Vec::new();
        for id in self.by_node.get(&node).cloned().unwrap_or_default() {
            let entity = &mut self.all[&id];
            let is_its = |switch: &mut Rc<Switch>| switch.node.instance_id_unchecked() == node;
            removed.extend(entity.switches.extract_if(.., is_its));
            let (body, is_empty) = (entity.body.id(), entity.switches.is_empty());
            if body != node {
                self.unwatch(node, id);
            }
            self.authorities.swap_remove(&(node, id));
            self.edited.insert(id);
            if is_empty && let Some(entity) = self.all.swap_remove(&id) {
                self.edited.swap_remove(&id);
                self.unwatch(body, id);
                self.by_anchor.remove(&entity.anchor.instance_id_unchecked());
                if let Some(parent) = entity.parent {
                    self.ended.extend(entity.audience().map(|peer| (parent, peer)));
                }
                on_removed(id, &entity);
            }
        }
        removed
    }

    /// Finds changes of authority, and returns the spawned nodes of all edited entities, each with
    /// whether it needs a gate.
    pub fn review_gates(&mut self) -> Vec<(Rc<Switch>, bool)> {
        for (&(_, id), (node, authority)) in &self.authorities {
            if node.get_multiplayer_authority() != *authority {
                self.edited.insert(id);
            }
        }
        let mut gates = Vec::new();
        for &id in &self.edited {
            let switches = &self.all[&id].switches;
            switches.iter().for_each(|switch| switch.read_authority());
            let held_back = switches.iter().filter(|switch| switch.holds_back_spawn());
            let held_back: HashSet<_> =
                held_back.map(|switch| switch.root.instance_id_unchecked()).collect();
            for switch in switches {
                let key = (switch.node.instance_id_unchecked(), id);
                let needs_gate = !held_back.contains(&key.0);
                if switch.is_spawn() {
                    gates.push((switch.clone(), needs_gate));
                }
                // Without a gate, a synchronizer speaks for a spawned node.
                if !switch.is_spawn() || needs_gate || self.authorities.contains_key(&key) {
                    self.authorities.insert(key, (switch.node.clone(), switch.authority()));
                }
            }
        }
        gates
    }

    /// Counts a reason for a peer to have an entity in or out, and so for the entities above it.
    pub fn count(&mut self, id: EntityId, peer: Peer, is_in: bool, changes: &mut Vec<Change>) {
        let mut next = Some(id);
        while let Some(id) = next
            && let Some(entity) = self.all.get_mut(&id)
            && entity.count(peer, is_in)
        {
            changes.push(Change { entity: id, peer, is_shown: is_in });
            next = entity.parent;
        }
    }

    /// Godot has already forgotten a peer that has left, so it is not told.
    pub fn forget_peer(&mut self, peer: Peer) {
        self.ended.retain(|&(_, other)| other != peer);
        for entity in self.all.values_mut() {
            entity.audience.retain(|&(other, _)| other != peer);
            for switch in &entity.switches {
                switch.record(peer, false);
            }
        }
    }
}
