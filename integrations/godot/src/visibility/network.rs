//! What the multiplayer API says. The binding has no class for it, so it is called by name.

use godot::prelude::*;

pub type Peer = i32;

pub const SERVER: Peer = 1;

/// `MultiplayerPeer.CONNECTION_CONNECTED`.
const CONNECTED: i64 = 2;

pub struct Network {
    pub api: Gd<Object>,
    pub is_server: bool,
    pub peers: PackedInt32Array,
}

impl Network {
    /// `node` is in the tree.
    pub fn of(node: &mut Gd<Node>) -> Self {
        let mut api: Gd<Object> = node.call("get_multiplayer", &[]).to();
        let peer: Option<Gd<Object>> = api.call("get_multiplayer_peer", &[]).to();
        // A closed peer logs an error when it is asked for its id.
        let status = peer.map(|mut peer| peer.call("get_connection_status", &[]).to());
        if status != Some(CONNECTED) {
            return Self { api, is_server: false, peers: PackedInt32Array::new() };
        }
        let mut peers: PackedInt32Array = api.call("get_peers", &[]).to();
        peers.sort();
        Self { is_server: api.call("is_server", &[]).to(), peers, api }
    }
}
