//! The node that drives Godot's own replication.
//!
//! `tracking` follows the tree, and `place` says where each node is. `entities` groups their
//! `switch`es, and `sight` asks a World who sees them. `update` runs that and carries out its `plan`.

mod entities;
mod network;
mod place;
mod plan;
mod sight;
mod spawners;
mod switch;
mod tracking;
mod update;

use godot::classes::notify::NodeNotification;
use godot::classes::object::ConnectFlags;
use godot::global::{Error as Code, godot_error};
use godot::init::is_main_thread;
use godot::prelude::*;
use nearcast::EntityId;
use nearcast::world::{EntityOptions, World, WorldOptions};

use crate::arguments::unsigned;
use crate::errors::{Log, Refusal, Result};
use crate::world::options::axes;
use network::{Peer, SERVER};
use place::{BRANCH_GROUP, Branch};
use plan::Plan;
use sight::{Settings, Sight};

/// The scene tree's signals, and the methods that hear them.
const LISTENERS: [(&str, &str); 4] = [
    ("node_added", "_on_node_added"),
    ("node_removed", "_on_node_removed"),
    ("process_frame", "_on_process_frame"),
    ("physics_frame", "_on_physics_frame"),
];

/// Sends each peer only the nodes that are near it.
///
/// Add it to your level. It manages every [MultiplayerSynchronizer], and every node that a
/// [MultiplayerSpawner] spawns, below its parent, in 2D and 3D. Each is hidden from the moment it
/// enters the tree until it is found to be near a peer. Your own visibility filters and settings
/// still apply, since this node only ever hides more.
///
/// A peer owns the nodes that it has authority over, or that are named by its id. It always sees
/// those, and looks from them. If some are named by its id or in the group `nearcast_focus`, it
/// looks only from these. Nodes in the group `nearcast_always`, and nodes with no position, are
/// seen by everybody.
///
/// The server decides. Call this node's methods there, and from the main thread.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct NearcastVisibility {
    base: Base<Node>,

    /// How far a peer sees: in metres in 3D, and in pixels in 2D.
    #[export(range = (1.0, 2000.0, or_greater))]
    #[init(val = WorldOptions::default().radius)]
    radius: f64,

    /// How much farther a node must go before it is hidden again, so that one on the edge is not
    /// spawned over and over.
    #[export(range = (0.0, 200.0, or_greater))]
    #[init(val = WorldOptions::default().margin)]
    margin: f64,

    /// Whether height counts in 3D distances. If not, they are measured along the ground.
    #[export]
    use_height: bool,

    /// About how many nodes one update shows to a peer, nearest first, which spreads the cost of a
    /// join or a teleport. 0 sets no limit.
    #[export(range = (0.0, 1000.0, or_greater))]
    spawn_budget: i64,

    /// Whether a node whose name is a peer's id belongs to that peer. Turn it off if other nodes have
    /// numbers for names, and your transport gives peers small ids.
    #[export]
    #[init(val = true)]
    players_named_by_peer: bool,

    /// Whether to [method update] after each physics step and each frame, which is just before Godot
    /// sends. Turn it off only if you call that yourself after everything has moved.
    #[export]
    #[init(val = true)]
    auto_update: bool,

    /// What it manages, while it is in the tree.
    branch: Option<Branch>,
    sight: Sight,
    new_synchronizers: Vec<Gd<Node>>,
    former_spawners: spawners::FormerSpawners,
    #[init(val = Some(Plan::default()))]
    plan: Option<Plan>,
    log: Log,
}

#[godot_api]
impl INode for NearcastVisibility {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            // Before any node enters the tree, so that a manager above leaves this branch alone.
            NodeNotification::PARENTED => self.mark_branch(true),
            NodeNotification::UNPARENTED => self.mark_branch(false),
            NodeNotification::ENTER_TREE => self.unborrowed(Self::start),
            NodeNotification::EXIT_TREE => self.unborrowed(Self::stop),
            _ => {}
        }
    }
}

#[godot_api]
impl NearcastVisibility {
    /// Emitted on the server once a node has been shown to a peer, so an RPC sent now will find it.
    #[signal]
    fn node_shown(node: Gd<Node>, peer: i32);

    /// Emitted on the server once a node has been hidden from a peer. It is not emitted when the node
    /// leaves the tree, or the peer the game.
    #[signal]
    fn node_hidden(node: Gd<Node>, peer: i32);

    /// Decides now who sees what.
    ///
    /// Call it after you spawn a node and before you send that node an RPC. Call it too after a
    /// teleport in an RPC or an input handler, since Godot may send positions straight after those.
    #[func(gd_self)]
    fn update(mut this: Gd<Self>) {
        if is_main_thread() {
            update::run(&mut this);
        } else {
            this.bind_mut().log.report("update", wrong_thread());
        }
    }

    /// Sets from how far a node is seen, in place of [member radius]. 0 takes that back, and so does
    /// the node's leaving the tree.
    #[func]
    fn set_node_radius(&mut self, node: Option<Gd<Node>>, radius: f64) -> Code {
        let outcome = self.find(node).and_then(|id| {
            // The node may not be in the world yet, so a world of its own tries the number.
            let mut options = EntityOptions::default();
            options.radius = radius;
            World::new(&WorldOptions::default())?.add_entity(id, [0.0; 3], &options)?;
            self.sight.entities.all[&id].radius = radius;
            self.sight.entities.edited.insert(id);
            Ok(())
        });
        self.log.code("set_node_radius", outcome)
    }

    /// Says which peer owns a node, whatever its name and authority. 1 gives it to the server, and 0
    /// takes the choice back, as does the node's leaving the tree.
    #[func]
    fn set_node_owner(&mut self, node: Option<Gd<Node>>, peer: i64) -> Code {
        let outcome = self.find(node).and_then(|id| {
            let owner = (peer != 0).then(|| as_peer(peer)).transpose()?;
            self.sight.entities.all[&id].chosen_owner = owner;
            self.sight.entities.edited.insert(id);
            Ok(())
        });
        self.log.code("set_node_owner", outcome)
    }

    /// Has a peer look from this node and not from its own, as a spectator does. That ends with
    /// `null`, or when the node leaves the tree.
    #[func]
    fn set_peer_focus(&mut self, peer: i64, node: Option<Gd<Node>>) -> Code {
        let outcome = as_peer(peer).and_then(|peer| {
            on_main_thread()?;
            let entity = node.map(|node| self.find(Some(node))).transpose()?;
            self.sight.watch(peer, entity);
            Ok(())
        });
        self.log.code("set_peer_focus", outcome)
    }

    /// The clients that a node is shown to, as of the last update.
    #[func]
    fn get_peers(&mut self, node: Option<Gd<Node>>) -> PackedInt32Array {
        let peers = self.find(node).map(|id| self.sight.entities.all[&id].audience().collect());
        self.log.answer("get_peers", peers)
    }

    /// A sentence that says why a peer does or does not see a node, as of the last update.
    #[func]
    fn explain(&mut self, node: Option<Gd<Node>>, peer: i64) -> GString {
        let text = self.find(node).and_then(|id| self.sight.explain(id, as_peer(peer)?));
        (&self.log.answer("explain", text)).into()
    }

    #[func(gd_self)]
    fn _on_node_added(mut this: Gd<Self>, node: Gd<Node>) {
        tracking::node_added(&mut this, node);
    }

    #[func(gd_self)]
    fn _on_node_ready(mut this: Gd<Self>, node: Gd<Node>) {
        tracking::node_ready(&mut this, node);
    }

    #[func(gd_self)]
    fn _on_node_removed(mut this: Gd<Self>, node: Gd<Node>) {
        tracking::node_removed(&mut this, &node);
    }

    #[func(gd_self)]
    fn _on_peer_joining(mut this: Gd<Self>, _peer: i64) {
        update::before_join(&mut this);
    }

    #[func]
    fn _on_peer_disconnected(&mut self, peer: Peer) {
        self.log.code("update", self.sight.remove_peer(peer));
    }

    #[func]
    fn _on_process_frame(&self) {
        self.update_last(false);
    }

    #[func]
    fn _on_physics_frame(&self) {
        self.update_last(true);
    }

    #[func(gd_self)]
    fn _set_audience(mut this: Gd<Self>, path: NodePath, peers: PackedInt32Array) {
        update::set_audience(&mut this, &path, &peers);
    }
}

impl NearcastVisibility {
    fn unborrowed(&mut self, work: fn(&mut Gd<Self>)) {
        let mut this = self.to_gd();
        let _lets_the_engine_call_back = self.base_mut();
        work(&mut this);
    }

    fn mark_branch(&self, is_child: bool) {
        let Some(mut parent) = self.base().get_parent() else { return };
        if is_child {
            parent.add_to_group(BRANCH_GROUP);
        } else if self.rival().is_none() {
            parent.remove_from_group(BRANCH_GROUP);
        }
    }

    /// A sibling that is already at work.
    fn rival(&self) -> Option<Gd<Self>> {
        let (siblings, this) = (self.base().get_parent()?.get_children(), self.to_gd());
        let mut managers = siblings.iter_shared().filter_map(|node| node.try_cast::<Self>().ok());
        managers.find(|other| *other != this && other.bind().branch.is_some())
    }

    fn start(this: &mut Gd<Self>) {
        let (Some(mut tree), Some(parent)) = (this.get_tree(), this.get_parent()) else { return };
        if let Some(rival) = this.bind().rival() {
            return godot_error!(
                "Nearcast: {} does nothing beside {}",
                this.get_path(),
                rival.get_path()
            );
        }
        // `MultiplayerAPI.RPC_MODE_AUTHORITY`, and `MultiplayerPeer.TRANSFER_MODE_RELIABLE`.
        this.rpc_config(
            "_set_audience",
            &vdict! { "rpc_mode": 2, "transfer_mode": 2 }.to_variant(),
        );
        let branch = Branch(parent);
        this.bind_mut().branch = Some(branch.clone());
        for (signal, method) in LISTENERS {
            tree.connect(signal, &this.callable(method));
        }
        branch.nodes().into_iter().for_each(|node| tracking::node_added(this, node));
        // This frame's signals have gone by, and so may its timers.
        this.bind().update_last(true);
        this.bind().update_last(false);
        if this.bind().auto_update {
            this.call_deferred("update", &[]);
        }
    }

    fn stop(this: &mut Gd<Self>) {
        let was_started = this.bind_mut().branch.take().is_some();
        let Some(mut tree) = this.get_tree().filter(|_| was_started) else { return };
        for (signal, method) in LISTENERS {
            tree.disconnect(signal, &this.callable(method));
        }
        this.bind_mut().new_synchronizers.clear();
        update::shut_down(this);
    }

    /// Godot sends at the start of a frame, so an update must follow all that can move a node. What
    /// a timer defers runs after scripts, timers and tweens alike, even while the game is paused.
    fn update_last(&self, is_physics: bool) {
        let Some(mut tree) = self.base().get_tree().filter(|_| self.auto_update) else { return };
        let mut timer: Gd<Object> = tree.call("create_timer", vslice![0.0, true, is_physics]).to();
        timer.connect_flags("timeout", &self.base().callable("update"), ConnectFlags::DEFERRED);
    }

    fn apply_settings(&mut self) {
        let outcome = unsigned("spawn_budget", self.spawn_budget).and_then(|budget| {
            let mut world = WorldOptions::default();
            (world.radius, world.margin, world.axes) =
                (self.radius, self.margin, axes(self.use_height));
            let players_named_by_peer = self.players_named_by_peer;
            self.sight.configure(Settings { world, budget, players_named_by_peer })
        });
        if self.log.code("NearcastVisibility", outcome) != Code::OK {
            let players_named_by_peer = self.players_named_by_peer;
            let closed = Settings { players_named_by_peer, ..Settings::closed() };
            self.log.code("NearcastVisibility", self.sight.configure(closed));
        }
    }

    /// The entity that a node is, or is part of.
    fn find(&self, node: Option<Gd<Node>>) -> Result<EntityId> {
        on_main_thread()?;
        let node = node.ok_or_else(|| Refusal::invalid("`node` is null, or has been freed"))?;
        let place = self.branch.as_ref().and_then(|branch| branch.place_of(&node));
        place.and_then(|place| self.sight.entities.at(&place.anchor)).ok_or_else(|| {
            let cause =
                "is not a synchronized or spawned node with a position, below this node's parent";
            Refusal::new(Code::ERR_DOES_NOT_EXIST, format!("{} {cause}", node.get_name()))
        })
    }
}

fn as_peer(peer: i64) -> Result<Peer> {
    let peer = Peer::try_from(peer).ok().filter(|&peer| peer >= SERVER);
    peer.ok_or_else(|| Refusal::invalid("`peer` is not a peer's id"))
}

fn on_main_thread() -> Result<()> {
    if is_main_thread() { Ok(()) } else { Err(wrong_thread()) }
}

fn wrong_thread() -> Refusal {
    Refusal::new(Code::ERR_UNAVAILABLE, "only the main thread may call this: use call_deferred")
}
