//! Takes charge of nodes as they enter the tree, before Godot can send them, and lets go as they leave.

use std::mem;
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::NearcastVisibility;
use super::network::{SERVER, connect_first};
use super::place::{Branch, SYNCHRONIZER, root_of, spawner_of};
use super::switch::{self, Switch};

type Manager = Gd<NearcastVisibility>;

pub fn node_added(manager: &mut Manager, node: Gd<Node>) {
    let Some(branch) = manager.bind().branch.clone() else { return };
    manager.bind_mut().sight.entities.set_present(node.instance_id(), true);
    let replaced = manager.bind_mut().former_spawners.replaced_by(&node);
    if let Some(spawner) = replaced {
        spawner.free();
    }
    if node.is_class(SYNCHRONIZER) && !Switch::is_gate(&node) {
        manager.bind_mut().new_synchronizers.push(node.clone());
        add_synchronizer(manager, &branch, node.clone());
    }
    let is_spawned = spawner_of(&node).is_some();
    // A spawner that watches the parent hears of the node only after we do.
    let is_watched =
        || node.get_parent().is_some_and(|it| it.has_connections("child_entered_tree"));
    if (is_spawned || is_watched()) && branch.contains(&node) {
        match node.is_node_ready() {
            true => node_ready(manager, node),
            false => hear_ready_first(manager, node, is_spawned),
        }
    }
}

/// Godot sends a spawned node on its `ready` signal. Only then is it known who has authority over it.
fn hear_ready_first(manager: &Manager, mut node: Gd<Node>, is_spawned: bool) {
    let ours = manager.callable("_on_node_ready").bind(vslice![node]);
    if node.is_connected("ready", &ours) {
        return;
    }
    if is_spawned {
        connect_first(node.upcast(), "ready", &ours, ConnectFlags::ONE_SHOT);
    } else {
        node.connect_flags("ready", &ours, ConnectFlags::ONE_SHOT);
    }
}

pub fn node_ready(manager: &mut Manager, node: Gd<Node>) {
    let Some(branch) = manager.bind().branch.clone() else { return };
    let is_ours = spawner_of(&node).is_some_and(|it| it.get_multiplayer_authority() == SERVER);
    let Some(place) = is_ours.then(|| branch.place_of(&node)).flatten() else { return };
    let switch = Rc::new(Switch::spawn(node.clone(), branch.climb(&node).count()));
    let needs_gate = manager.bind_mut().sight.entities.add(place, switch.clone()).needs_gate(&node);
    switch.fit_gate(needs_gate, &[]);
    // A manager that arrives late finds the node already sent.
    switch.refresh_gate();
}

fn add_synchronizer(manager: &mut Manager, branch: &Branch, synchronizer: Gd<Node>) {
    let Some(root) = root_of(&synchronizer) else { return };
    let Some(place) = branch.place_of(&root) else { return };
    let depth = branch.climb(&root).count();
    let switch = Switch::filter(synchronizer, root, depth);
    manager.bind_mut().sight.entities.add(place, Rc::new(switch));
}

/// A script may set a synchronizer's root and properties after adding it, so each gets a second look.
pub fn review_new_synchronizers(manager: &mut Manager, branch: &Branch) {
    let new = mem::take(&mut manager.bind_mut().new_synchronizers);
    for synchronizer in new {
        if !synchronizer.is_instance_valid() || !synchronizer.is_inside_tree() {
            continue;
        }
        let root = root_of(&synchronizer);
        let anchor = root.as_ref().and_then(|root| branch.place_of(root)).map(|place| place.anchor);
        let id = Gd::<Node>::instance_id_unchecked;
        let is = root.as_ref().map(id).zip(anchor.as_ref().map(id));
        let was = (manager.bind().sight.entities.switches_on(&synchronizer))
            .find(|(_, switch)| !switch.is_spawn())
            .map(|(entity, switch)| (id(&switch.root), id(&entity.anchor)));
        if is != was {
            release(manager, &synchronizer, false);
            add_synchronizer(manager, branch, synchronizer.clone());
            switch::refresh(&synchronizer, 0);
        }
    }
}

pub fn node_removed(manager: &mut Manager, node: &Gd<Node>) {
    manager.bind_mut().sight.entities.set_present(node.instance_id(), false);
    manager.bind_mut().former_spawners.note(node);
    release(manager, node, true);
}

fn release(manager: &mut Manager, node: &Gd<Node>, is_leaving_tree: bool) {
    let switches = manager.bind_mut().sight.remove_node(node.instance_id());
    switches.iter().for_each(|switch| switch.detach(is_leaving_tree));
}
