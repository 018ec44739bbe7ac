//! Shows one synchronizer or spawned node to one peer, or hides it.
//!
//! Most of this makes Godot run the game's code, so no caller may have the manager borrowed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::classes::node::InternalMode;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::network::{Peer, SERVER};
use super::place::SYNCHRONIZER;

const GATE: &str = "_NearcastGate";
/// Where a filter waits for the next manager, when its own has left the tree.
const OLD_FILTER: &str = "_nearcast_filter";

pub struct Switch {
    pub node: Gd<Node>,
    /// The node that Godot spawns or synchronizes.
    pub root: Gd<Node>,
    /// Of the root. A node must be spawned after its parent, and despawned before it.
    pub depth: usize,
    authority: Cell<Peer>,
    /// Whom it is shown to, in order.
    peers: Rc<RefCell<Vec<Peer>>>,
    kind: Kind,
}

enum Kind {
    /// A filter on a synchronizer. Godot joins it to the game's own filters and settings with "and",
    /// so that we can only ever hide more.
    Filter(Callable),
    /// A spawned node. Godot sends it to everybody unless the server has a synchronizer on it, so it
    /// may need a gate: a synchronizer that only the server has, and that is visible to nobody.
    Spawn { gate: RefCell<Option<Gd<Node>>> },
}

impl Switch {
    pub fn is_gate(synchronizer: &Gd<Node>) -> bool {
        synchronizer.get_name() == StringName::from(GATE)
    }

    /// Hides a synchronizer from all but the server.
    pub fn filter(mut node: Gd<Node>, root: Gd<Node>, depth: usize) -> Self {
        let peers: Rc<RefCell<Vec<Peer>>> = Rc::default();
        let shown = peers.clone();
        // It has no name, because the binding would format that twice in each call.
        let filter = Callable::from_fn("", move |arguments| {
            let peer: Peer = arguments[0].to();
            peer == SERVER || shown.borrow().binary_search(&peer).is_ok()
        });
        if node.has_meta(OLD_FILTER) {
            let old = node.get_meta(OLD_FILTER);
            node.call("remove_visibility_filter", &[old]);
            node.remove_meta(OLD_FILTER);
        }
        // Godot asks filters about every peer on every frame. Only the game's own need that.
        let polls = (node.is_processing_internal(), node.is_physics_processing_internal());
        node.call("add_visibility_filter", vslice![filter]);
        node.set_process_internal(polls.0);
        node.set_physics_process_internal(polls.1);
        refresh(&node, 0);
        Self {
            authority: authority_of(&node),
            node,
            root,
            depth,
            peers,
            kind: Kind::Filter(filter),
        }
    }

    pub fn spawn(node: Gd<Node>, depth: usize) -> Self {
        let kind = Kind::Spawn { gate: RefCell::new(node.get_node_or_null(GATE)) };
        let (authority, peers) = (authority_of(&node), Rc::default());
        Self { authority, root: node.clone(), node, depth, peers, kind }
    }

    pub fn is_spawn(&self) -> bool {
        matches!(self.kind, Kind::Spawn { .. })
    }

    /// Godot asks only the server's own synchronizers whether to spawn their root.
    pub fn holds_back_spawn(&self) -> bool {
        !self.is_spawn() && self.authority() == SERVER
    }

    pub fn authority(&self) -> Peer {
        self.authority.get()
    }

    pub fn read_authority(&self) {
        self.authority.set(self.node.get_multiplayer_authority());
    }

    pub fn peers(&self) -> PackedInt32Array {
        self.peers.borrow().as_slice().into()
    }

    /// Changes the answer without telling Godot. Returns whether it was another.
    pub fn record(&self, peer: Peer, is_shown: bool) -> bool {
        let mut peers = self.peers.borrow_mut();
        match (peers.binary_search(&peer), is_shown) {
            (Err(place), true) => peers.insert(place, peer),
            (Ok(place), false) => drop(peers.remove(place)),
            _ => return false,
        }
        true
    }

    pub fn set(&self, peer: Peer, is_shown: bool) {
        if !self.record(peer, is_shown) {
            return;
        }
        match (&self.kind, self.gate()) {
            (Kind::Filter(_), _) => refresh(&self.node, peer),
            (_, Some(mut gate)) if is_shown => {
                // While it is not the server's, the gate neither objects nor appears in the packet.
                gate.set_multiplayer_authority(peer);
                gate.emit_signal("visibility_changed", vslice![peer]);
                gate.set_multiplayer_authority(SERVER);
            }
            (_, Some(gate)) => refresh(&gate, peer),
            (_, None) => {}
        }
    }

    /// Adds or removes the gate. Godot may have sent the node while it had none, so a new one takes
    /// it back from those of `peers` that should not have it.
    pub fn fit_gate(&self, is_needed: bool, peers: &[Peer]) {
        if !self.place_gate(is_needed) {
            return;
        }
        for &peer in peers {
            if self.peers.borrow().binary_search(&peer).is_err() {
                self.gate().inspect(|gate| refresh(gate, peer));
            }
        }
    }

    /// Returns whether a gate has just taken effect.
    fn place_gate(&self, is_needed: bool) -> bool {
        let Kind::Spawn { gate: slot } = &self.kind else { return false };
        match (self.gate(), is_needed) {
            // A change of the node's authority reaches its children too.
            (Some(mut gate), true) if gate.get_multiplayer_authority() != SERVER => {
                gate.set_multiplayer_authority(SERVER);
            }
            (None, true) if self.node.is_instance_valid() => {
                let mut gate: Gd<Node> = ClassDb::singleton().instantiate(SYNCHRONIZER).to();
                gate.set_name(GATE);
                gate.set("public_visibility", &false.to_variant());
                slot.replace(Some(gate.clone()));
                self.node.clone().add_child_ex(&gate).internal(InternalMode::BACK).done();
            }
            (Some(gate), false) => {
                slot.replace(None);
                gate.free();
            }
            _ => return false,
        }
        is_needed
    }

    pub fn refresh_gate(&self) {
        self.gate().inspect(|gate| refresh(gate, 0));
    }

    /// Gives the node back to Godot.
    pub fn detach(&self, is_leaving_tree: bool) {
        let Kind::Filter(filter) = &self.kind else { return self.fit_gate(false, &[]) };
        let remove = self.node.callable("remove_visibility_filter").bind(vslice![filter]);
        if is_leaving_tree {
            // Now, it would put the node back on the tree's list of nodes to process.
            self.node.clone().connect_flags("tree_exited", &remove, ConnectFlags::ONE_SHOT);
        } else {
            remove.call(&[]);
        }
    }

    /// Leaves the node hidden from everybody, until another manager takes it.
    pub fn abandon(&self) {
        self.peers().as_slice().iter().for_each(|&peer| self.set(peer, false));
        if let Kind::Filter(filter) = &self.kind
            && self.node.is_instance_valid()
        {
            self.node.clone().set_meta(OLD_FILTER, &filter.to_variant());
        }
    }

    fn gate(&self) -> Option<Gd<Node>> {
        let Kind::Spawn { gate } = &self.kind else { return None };
        gate.borrow().as_ref().filter(|gate| gate.is_instance_valid()).cloned()
    }
}

fn authority_of(node: &Gd<Node>) -> Cell<Peer> {
    Cell::new(node.get_multiplayer_authority())
}

/// Has Godot ask again about one peer, or about all if `peer` is 0.
pub fn refresh(synchronizer: &Gd<Node>, peer: Peer) {
    // The game's code may have freed it since the decision.
    if synchronizer.is_instance_valid() {
        synchronizer.clone().call("update_visibility", vslice![peer]);
    }
}
