//! One update: read the network and the tree, decide, and tell Godot.
//!
//! Telling Godot runs the game's filters, getters and handlers, which may free nodes or call the
//! manager. So it is borrowed only to decide.

use std::mem;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::network::{Network, connect_first};
use super::place::Branch;
use super::plan::Plan;
use super::{NearcastVisibility, tracking};
use crate::errors::Result;

type Manager = Gd<NearcastVisibility>;

pub fn run(manager: &mut Manager) {
    let Some(branch) = manager.bind().branch.clone() else { return };
    // The plan is away while an update runs, so one that a handler asks for is left to the next.
    let Some(mut plan) = manager.bind_mut().plan.take() else { return };
    tracking::review_new_synchronizers(manager, &branch);
    if read_network(manager) {
        fit_gates(manager);
        let outcome = decide(&mut manager.bind_mut(), &branch, &mut plan);
        manager.bind_mut().log.code("update", outcome);
        for step in &plan.steps {
            // An earlier step may have dropped the peer, or taken the manager out of the tree.
            if manager.is_instance_valid() && manager.bind().sight.has_peer(step.peer) {
                step.switch.set(step.peer, step.is_shown);
            }
        }
        tell_clients(manager, &plan);
        announce(manager, &plan);
        plan.clear();
    }
    if manager.is_instance_valid() {
        manager.bind_mut().plan = Some(plan);
    }
}

/// Brings the peers up to date, and returns whether this is the server.
pub fn read_network(manager: &mut Manager) -> bool {
    let mut network = Network::of(&mut manager.clone().upcast());
    // The list alone would miss a peer that left and came back, with the same id, between updates.
    let on_left = manager.callable("_on_peer_disconnected");
    if !network.api.is_connected("peer_disconnected", &on_left) {
        network.api.connect("peer_disconnected", &on_left);
    }
    let on_joining = manager.callable("_on_peer_joining");
    if let Some(transport) = network.transport.filter(|_| network.is_server)
        && !transport.is_connected("peer_connected", &on_joining)
    {
        connect_first(transport, "peer_connected", &on_joining, ConnectFlags::from_ord(0));
    }
    let manager = &mut *manager.bind_mut();
    manager.log.code("update", manager.sight.set_peers(network.peers.as_slice()));
    network.is_server
}

/// Godot is about to send a new peer all that nothing holds back, and a node may have changed hands
/// since the last update, as when the game has just welcomed another peer.
pub fn before_join(manager: &mut Manager) {
    if manager.bind().branch.is_some() && read_network(manager) {
        fit_gates(manager);
    }
}

fn fit_gates(manager: &mut Manager) {
    let gates = manager.bind_mut().sight.entities.review_gates();
    if !gates.is_empty() {
        let peers = manager.bind().sight.peers().to_vec();
        gates.into_iter().for_each(|(switch, is_needed)| switch.fit_gate(is_needed, &peers));
    }
}

fn decide(manager: &mut NearcastVisibility, branch: &Branch, plan: &mut Plan) -> Result<()> {
    manager.apply_settings();
    manager.sight.decide(branch, &mut manager.log, &mut plan.changes, &mut plan.edited)?;
    plan.list_steps(&manager.sight.entities);
    Ok(())
}

/// The server relays a client's packets unread, so that client must know whom to send to.
fn tell_clients(manager: &mut Manager, plan: &Plan) {
    for switch in &plan.relayed {
        let (peers, authority) = (switch.peers(), switch.authority());
        let is_in_tree = |node: &Gd<Node>| node.is_instance_valid() && node.is_inside_tree();
        if !manager.is_instance_valid() || !manager.is_inside_tree() {
            return;
        }
        if peers.contains(authority) && is_in_tree(&switch.node) {
            let path = manager.get_path_to(&switch.node);
            manager.rpc_id(authority.into(), "_set_audience", vslice![path, peers]);
        }
    }
}

/// On a client: what the server has said of one of its synchronizers.
pub fn set_audience(manager: &mut Manager, path: &NodePath, peers: &PackedInt32Array) {
    let Some(synchronizer) = manager.get_node_or_null(path) else { return };
    if read_network(manager) {
        return;
    }
    let switches: Vec<_> = manager
        .bind()
        .sight
        .entities
        .switches_on(&synchronizer)
        .map(|(_, it)| it.clone())
        .collect();
    for switch in switches {
        for &peer in switch.peers().as_slice().iter().chain(peers.as_slice()) {
            if manager.bind().sight.has_peer(peer) {
                switch.set(peer, peers.contains(peer));
            }
        }
    }
}

fn announce(manager: &mut Manager, plan: &Plan) {
    for (signal, is_shown) in [("node_hidden", false), ("node_shown", true)] {
        if !manager.is_instance_valid() || !manager.has_connections(signal) {
            continue;
        }
        for change in plan.changes.iter().filter(|change| change.is_shown == is_shown) {
            // An earlier handler may have freed the node or the manager, or dropped the peer.
            if !manager.is_instance_valid() || !manager.is_inside_tree() {
                return;
            }
            let anchor = {
                let sight = &manager.bind().sight;
                let entity = sight.entities.all.get(&change.entity);
                let anchor = entity.map(|entity| &entity.anchor);
                anchor.filter(|it| it.is_instance_valid() && sight.has_peer(change.peer)).cloned()
            };
            if let Some(anchor) = anchor {
                manager.emit_signal(signal, vslice![anchor, change.peer]);
            }
        }
    }
}

/// Hides everything, since nothing will keep it up to date.
pub fn shut_down(manager: &mut Manager) {
    read_network(manager);
    let sight = mem::take(&mut manager.bind_mut().sight);
    let entities = sight.entities.all.values();
    let mut switches: Vec<_> = entities.flat_map(|entity| &entity.switches).collect();
    switches.sort_by_key(|switch| switch.depth);
    switches.iter().rev().for_each(|switch| switch.abandon());
}
