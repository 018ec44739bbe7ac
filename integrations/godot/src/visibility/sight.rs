//! Keeps a World in step with the entities and the peers, and turns its lists into changes.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use godot::prelude::*;
use indexmap::IndexSet;
use nearcast::EntityId;
use nearcast::world::{
    EntityOptions, Focus, MAX_VIEWS, ObserverId, ObserverOptions, Reach, View, World, WorldOptions,
};

use super::entities::{Change, Entities, Entity};
use super::network::{Peer, SERVER};
use super::place::{Branch, FOCUS_GROUP, spawner_of};
use super::switch::Switch;
use crate::errors::{Log, Refusal, Result};

/// Where an entity with no usable position is kept. No peer looks there, or from there.
const LOST_SCOPE: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub world: WorldOptions,
    pub budget: u32,
    pub players_named_by_peer: bool,
}

impl Settings {
    /// Stands in for settings that are refused. A peer sees what it owns, and one step around it.
    pub fn closed() -> Self {
        let mut world = WorldOptions::default();
        (world.radius, world.margin) = (2f64.powi(-world.precision), 0.0);
        Self { world, budget: 0, players_named_by_peer: true }
    }
}

pub struct Sight {
    pub entities: Entities,
    world: World,
    settings: Settings,
    /// In order.
    peers: Vec<Peer>,
    owned: HashMap<Peer, IndexSet<EntityId>>,
    /// What peers look from by the game's choice.
    watched: HashMap<Peer, EntityId>,
    stale_foci: IndexSet<Peer>,
    /// Peers whose budget is lifted for one tick, so that a new world takes in all that they hold.
    unbudgeted: Vec<Peer>,
    rows: Vec<(EntityId, [f32; 3])>,
}

impl Default for Sight {
    fn default() -> Self {
        let settings = Settings::closed();
        Self {
            entities: Entities::default(),
            world: World::new(&settings.world).expect("a radius may be one step"),
            settings,
            peers: Vec::new(),
            owned: HashMap::new(),
            watched: HashMap::new(),
            stale_foci: IndexSet::new(),
            unbudgeted: Vec::new(),
            rows: Vec::new(),
        }
    }
}

impl Sight {
    /// A world's options are fixed, so new settings need a new world. What the old one held ends
    /// only after the new one's enters are counted, so that nothing in both is respawned.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        if settings == self.settings {
            return Ok(());
        }
        let old = mem::replace(&mut self.world, World::new(&settings.world)?);
        self.settings = settings;
        let mut held = Vec::new();
        for peer in mem::take(&mut self.peers) {
            old.held(observer(peer), &mut held)?;
            self.add_peer(peer)?;
            if !held.is_empty() {
                self.world.set_observer_budget(observer(peer), 0)?;
                self.unbudgeted.push(peer);
            }
            self.entities.ended.extend(held.drain(..).map(|id| (id, peer)));
        }
        for (&id, entity) in &mut self.entities.all {
            (entity.is_in_world, entity.is_lost) = (false, false);
            self.entities.edited.insert(id);
        }
        Ok(())
    }

    /// `peers` are in order.
    pub fn set_peers(&mut self, peers: &[Peer]) -> Result<()> {
        while let Some(&gone) = self.peers.iter().find(|old| peers.binary_search(old).is_err()) {
            self.remove_peer(gone)?;
        }
        peers.iter().try_for_each(|&peer| self.add_peer(peer))
    }

    fn add_peer(&mut self, peer: Peer) -> Result<()> {
        let Err(place) = self.peers.binary_search(&peer) else { return Ok(()) };
        let mut options = ObserverOptions::default();
        options.budget = self.settings.budget;
        self.world.add_observer(observer(peer), &options)?;
        self.peers.insert(place, peer);
        self.stale_foci.insert(peer);
        Ok(())
    }

    pub fn remove_peer(&mut self, peer: Peer) -> Result<()> {
        let Ok(place) = self.peers.binary_search(&peer) else { return Ok(()) };
        self.peers.remove(place);
        self.watched.remove(&peer);
        self.stale_foci.swap_remove(&peer);
        self.entities.forget_peer(peer);
        Ok(self.world.remove_observer(observer(peer))?)
    }

    pub fn peers(&self) -> &[Peer] {
        &self.peers
    }

    pub fn has_peer(&self, peer: Peer) -> bool {
        self.peers.binary_search(&peer).is_ok()
    }

    pub fn watch(&mut self, peer: Peer, entity: Option<EntityId>) {
        match entity {
            Some(entity) => self.watched.insert(peer, entity),
            None => self.watched.remove(&peer),
        };
        self.stale_foci.insert(peer);
    }

    /// Forgets a node's switches, and returns them.
    pub fn remove_node(&mut self, node: InstanceId) -> Vec<Rc<Switch>> {
        self.entities.remove(node, |id, entity| {
            if entity.is_in_world {
                self.world.remove_entity(id).expect("it is in the world");
            }
            disown(&mut self.owned, &mut self.stale_foci, id, entity.owner);
            let watchers = self.watched.extract_if(|_, watched| *watched == id);
            self.stale_foci.extend(watchers.map(|(peer, _)| peer));
        })
    }

    pub fn explain(&self, id: EntityId, peer: Peer) -> Result<String> {
        let entity = &self.entities.all[&id];
        let is_shown = entity.audience().any(|other| other == peer);
        let cause = if !self.has_peer(peer) {
            "that is not a connected client".to_owned()
        } else if !entity.is_in_world {
            "there has been no update since it entered the tree".to_owned()
        } else {
            let answer = self.world.explain(observer(peer), id)?;
            match answer.distance {
                _ if entity.owner == peer => "the peer owns it".to_owned(),
                _ if is_shown && !answer.is_held => "the peer sees a node below it".to_owned(),
                _ if entity.is_lost => "it has no usable position".to_owned(),
                None => "the peer has no node to look from".to_owned(),
                Some(_) if answer.reason.is_in() && !is_shown => {
                    "it waits for the budget".to_owned()
                }
                Some(distance) => format!("it is {distance:.1} away"),
            }
        };
        Ok(format!("{} peer {peer}: {cause}.", if is_shown { "Shown to" } else { "Hidden from" }))
    }

    /// Ticks the world. `changes` gets what that shows and hides, and `edited` the entities whose
    /// switches may not be in step with their audience.
    pub fn decide(
        &mut self,
        branch: &Branch,
        log: &mut Log,
        changes: &mut Vec<Change>,
        edited: &mut Vec<EntityId>,
    ) -> Result<()> {
        edited.extend(self.entities.edited.drain(..));
        edited.iter().try_for_each(|&id| self.enter_edits(id, branch))?;
        while let Some(peer) = self.stale_foci.pop() {
            self.enter_foci(peer)?;
        }
        self.enter_positions(log)?;

        // Enters come first, so that a parent stays when one child leaves as another arrives.
        let lists = self.world.tick()?;
        for is_in in [true, false] {
            for list in lists.iter() {
                for &id in if is_in { list.enters } else { list.leaves } {
                    self.entities.count(id, list.observer.0 as Peer, is_in, changes);
                }
            }
        }
        while let Some((id, peer)) = self.entities.ended.pop() {
            self.entities.count(id, peer, false, changes);
        }
        for peer in self.unbudgeted.drain(..) {
            self.world.set_observer_budget(observer(peer), self.settings.budget)?;
        }
        Ok(())
    }

    fn enter_edits(&mut self, id: EntityId, branch: &Branch) -> Result<()> {
        let entity = &self.entities.all[&id];
        if !entity.anchor.is_instance_valid() {
            return Ok(());
        }
        if !entity.is_in_world {
            // Until the nodes above it are ready, it is not known which of them are spawned.
            if !branch.climb(&entity.anchor).all(|node| node.is_node_ready()) {
                self.entities.edited.insert(id);
                return Ok(());
            }
            let parent = self.parent_of(entity, branch);
            self.world.add_entity(id, [0.0; 3], &EntityOptions::default())?;
            let entity = &mut self.entities.all[&id];
            // A parent's count of reasons holds only while its children stay the same.
            if entity.audience().next().is_none() {
                entity.parent = parent;
            }
            entity.is_in_world = true;
        }

        let entity = &mut self.entities.all[&id];
        let named = self.settings.players_named_by_peer.then(|| named_peer(entity)).flatten();
        let owner = entity.chosen_owner.or_else(|| client_authority(entity)).or(named);
        disown(&mut self.owned, &mut self.stale_foci, id, entity.owner);
        entity.owner = owner.unwrap_or(SERVER);
        entity.is_focus = named == owner || entity.anchor.is_in_group(FOCUS_GROUP);
        if entity.owner != SERVER {
            self.owned.entry(entity.owner).or_default().insert(id);
            self.stale_foci.insert(entity.owner);
        }
        self.world.set_entity_owner(id, observer(entity.owner))?;
        Ok(self.world.set_entity_radius(id, entity.radius)?)
    }

    fn parent_of(&self, entity: &Entity, branch: &Branch) -> Option<EntityId> {
        let mut above = branch.climb(&entity.anchor).skip(1);
        let spawned = above.find(|node| spawner_of(node).is_some())?;
        self.entities.at(&branch.place_of(&spawned)?.anchor)
    }

    fn enter_foci(&mut self, peer: Peer) -> Result<()> {
        if !self.has_peer(peer) {
            return Ok(());
        }
        let owned = self.owned.get(&peer).into_iter().flatten().copied();
        let mut foci: Vec<_> = match self.watched.get(&peer) {
            Some(&watched) => vec![watched],
            None => owned.clone().filter(|id| self.entities.all[id].is_focus).collect(),
        };
        if foci.is_empty() {
            foci.extend(owned);
        }
        let views = foci.into_iter().take(MAX_VIEWS).map(|id| View::new(Focus::following(id)));
        Ok(self.world.set_views(observer(peer), views)?)
    }

    fn enter_positions(&mut self, log: &mut Log) -> Result<()> {
        self.rows.clear();
        let mut any_is_lost = false;
        for (&id, entity) in self.entities.all.iter().filter(|(_, entity)| entity.is_in_world) {
            any_is_lost |= entity.is_lost;
            self.rows
                .push((id, if entity.has_body { entity.body.position() } else { [f32::NAN; 3] }));
        }
        if self.world.set_positions(self.rows.iter().copied())?.skipped() == 0 && !any_is_lost {
            return Ok(());
        }

        // A skipped row would leave its entity with the peers around its last good position.
        let entities = self.entities.all.values_mut().filter(|entity| entity.is_in_world);
        for (&row, entity) in self.rows.iter().zip(entities) {
            let is_lost = self.world.set_positions([row])?.skipped() > 0;
            if mem::replace(&mut entity.is_lost, is_lost) == is_lost {
                continue;
            }
            let (scope, reach, layers) =
                if is_lost { (LOST_SCOPE, Reach::World, 0) } else { (0, Reach::Near, 1) };
            self.world.set_entity_scope(row.0, scope)?;
            self.world.set_entity_reach(row.0, reach)?;
            self.world.set_entity_layers(row.0, layers)?;
            if is_lost && entity.has_body {
                let path = entity.anchor.get_path();
                let cause =
                    "is hidden from all but its owner while its position is NaN or out of range";
                log.report("update", Refusal::invalid(format!("{path} {cause}")));
            }
        }
        Ok(())
    }
}

fn observer(peer: Peer) -> ObserverId {
    ObserverId(peer as u64)
}

/// Godot's games name a player's node by its peer's id.
fn named_peer(entity: &Entity) -> Option<Peer> {
    entity.anchor.get_name().to_string().parse().ok().filter(|&peer| peer > SERVER)
}

fn client_authority(entity: &Entity) -> Option<Peer> {
    let of_switches = entity.switches.iter().filter(|switch| !switch.is_spawn());
    let of_switches = of_switches.map(|switch| switch.authority());
    let mut authorities =
        [entity.anchor.get_multiplayer_authority()].into_iter().chain(of_switches);
    authorities.find(|&peer| peer > SERVER)
}

fn disown(
    owned: &mut HashMap<Peer, IndexSet<EntityId>>,
    stale_foci: &mut IndexSet<Peer>,
    id: EntityId,
    owner: Peer,
) {
    let Some(entities) = owned.get_mut(&owner) else { return };
    entities.swap_remove(&id);
    stale_foci.insert(owner);
    if entities.is_empty() {
        owned.remove(&owner);
    }
}
