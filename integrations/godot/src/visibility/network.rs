//! What the multiplayer API says. The binding has no class for it, so it is called by name.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

pub type Peer = i32;

pub const SERVER: Peer = 1;

/// `MultiplayerPeer.CONNECTION_CONNECTED`.
const CONNECTED: i64 = 2;

pub struct Network {
    pub api: Gd<Object>,
    /// The `MultiplayerPeer`, while it is connected.
    pub transport: Option<Gd<Object>>,
    pub is_server: bool,
    pub peers: PackedInt32Array,
}

impl Network {
    /// `node` is in the tree.
    pub fn of(node: &mut Gd<Node>) -> Self {
        let mut api: Gd<Object> = node.call("get_multiplayer", &[]).to();
        let mut transport: Option<Gd<Object>> = api.call("get_multiplayer_peer", &[]).to();
        // A closed peer logs an error when it is asked for its id.
        let status = transport.as_mut().map(|peer| peer.call("get_connection_status", &[]).to());
        if status != Some(CONNECTED) {
            return Self { api, transport: None, is_server: false, peers: PackedInt32Array::new() };
        }
        let mut peers: PackedInt32Array = api.call("get_peers", &[]).to();
        peers.sort();
        Self { is_server: api.call("is_server", &[]).to(), peers, api, transport }
    }
}

/// Godot calls listeners in the order of connection, so the others are connected again.
pub fn connect_first(mut source: Gd<Object>, signal: &str, ours: &Callable, flags: ConnectFlags) {
    let earlier = source.get_signal_connection_list(signal);
    source.connect_flags(signal, ours, flags);
    for connection in earlier.iter_shared() {
        let listener: Callable = connection.at("callable").to();
        source.disconnect(signal, &listener);
        source.connect_flags(
            signal,
            &listener,
            ConnectFlags::from_ord(connection.at("flags").to()),
        );
    }
}
