//! Reads the scene tree: which nodes are managed, and where in the world each one is.

use std::iter;

use godot::prelude::*;

use crate::arguments::from_2d;

pub const SPAWNER: &str = "MultiplayerSpawner";
pub const SYNCHRONIZER: &str = "MultiplayerSynchronizer";
const PHYSICS_BODIES: [&str; 2] = ["PhysicsBody3D", "PhysicsBody2D"];
/// Nodes that are seen at any distance.
pub const ALWAYS_GROUP: &str = "nearcast_always";
/// Nodes that their owner looks from.
pub const FOCUS_GROUP: &str = "nearcast_focus";
/// The parents of managers. What is below one belongs to its own manager.
pub const BRANCH_GROUP: &str = "_nearcast_branch";

/// The node whose position counts.
#[derive(Clone)]
pub enum Body {
    Flat(Gd<Node2D>),
    Solid(Gd<Node3D>),
}

impl Body {
    fn of(node: Gd<Node>) -> Option<Self> {
        node.try_cast().map(Self::Solid).or_else(|node| node.try_cast().map(Self::Flat)).ok()
    }

    pub fn id(&self) -> InstanceId {
        match self {
            Self::Flat(node) => node.instance_id_unchecked(),
            Self::Solid(node) => node.instance_id_unchecked(),
        }
    }

    pub fn is_inside_tree(&self) -> bool {
        match self {
            Self::Flat(node) => node.is_inside_tree(),
            Self::Solid(node) => node.is_inside_tree(),
        }
    }

    pub fn position(&self) -> [f32; 3] {
        match self {
            Self::Flat(node) => from_2d(node.get_global_position()),
            Self::Solid(node) => node.get_global_position().to_array(),
        }
    }
}

/// The node that stands for an entity, and its body, which is nearly always the same node.
pub struct Place {
    pub anchor: Gd<Node>,
    pub body: Body,
}

/// The nodes below a manager's parent.
#[derive(Clone)]
pub struct Branch(pub Gd<Node>);

impl Branch {
    pub fn contains(&self, node: &Gd<Node>) -> bool {
        let mut above = iter::successors(node.get_parent(), |node| node.get_parent());
        above.find(|node| node.is_in_group(BRANCH_GROUP)).as_ref() == Some(&self.0)
    }

    /// `node` and its ancestors in the branch, nearest first.
    pub fn climb(&self, node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
        iter::successors(Some(node.clone()), |node| node.get_parent())
            .take_while(|node| *node != self.0)
    }

    /// The entity that a networked node is, or is part of. One that has none is left to Godot.
    pub fn place_of(&self, node: &Gd<Node>) -> Option<Place> {
        if !self.contains(node) {
            return None;
        }
        let (mut is_always, mut is_loose) = (false, false);
        for anchor in self.climb(node) {
            // Clients cannot tell what was spawned, but they agree on what was added at run time.
            let was_added = anchor.get_owner().is_none();
            if anchor.is_in_group(ALWAYS_GROUP) {
                is_always = true;
                continue;
            }
            // Neither is placed by a mere container, but neither can exist without a spawned parent.
            if is_always && spawner_of(&anchor).is_none() || is_loose && !was_added {
                continue;
            }
            let is_networked = was_added || anchor == *node;
            let moved = is_networked.then(|| moved_body(&anchor)).flatten();
            let body = moved.or_else(|| Body::of(anchor.clone()));
            if let Some(body) = body {
                return Some(Place { anchor, body });
            }
            is_loose |= was_added;
        }
        None
    }

    /// Everything in the branch that is in the tree, parents first.
    pub fn nodes(&self) -> Vec<Gd<Node>> {
        let (mut nodes, mut next) = (vec![self.0.clone()], 0);
        while let Some(node) = nodes.get(next) {
            let children = node.get_children_ex().include_internal(true).done();
            nodes.extend(children.iter_shared().filter(|child| child.is_inside_tree()));
            next += 1;
        }
        nodes
    }
}

/// The node whose position a node's synchronizers send in place of its own. One that has a position
/// yields only to a physics body, since any other child may be a mere cursor or target.
fn moved_body(node: &Gd<Node>) -> Option<Body> {
    let children = node.get_children();
    let synchronizers = children.iter_shared().filter(|child| child.is_class(SYNCHRONIZER));
    let own = synchronizers.filter(|synchronizer| root_of(synchronizer).as_ref() == Some(node));
    let moved: Vec<_> = own.flat_map(|synchronizer| moved_by(&synchronizer, node)).collect();
    if moved.contains(node) {
        return None;
    }
    let is_plain = Body::of(node.clone()).is_none();
    let counts = |it: &Gd<Node>| is_plain || PHYSICS_BODIES.iter().any(|class| it.is_class(*class));
    moved.into_iter().filter(counts).find_map(Body::of)
}

/// The nodes whose position a synchronizer sends.
fn moved_by(synchronizer: &Gd<Node>, root: &Gd<Node>) -> Vec<Gd<Node>> {
    let Ok(mut config) = synchronizer.get("replication_config").try_to::<Gd<Object>>() else {
        return Vec::new();
    };
    let properties: Array<NodePath> = config.call("get_properties", &[]).to();
    let is_place = |path: &NodePath| {
        let property = path.get_concatenated_subnames().to_string();
        let property = property.trim_start_matches("global_");
        matches!(property.split(':').next(), Some("position" | "transform"))
    };
    let places = properties.iter_shared().filter(is_place);
    places.filter_map(|path| root.get_node_or_null(&path)).collect()
}

pub fn root_of(synchronizer: &Gd<Node>) -> Option<Gd<Node>> {
    synchronizer.get_node_or_null(&synchronizer.get("root_path").to::<NodePath>())
}

/// A spawner cannot be asked what it has spawned, but it listens for each such node's exit.
pub fn spawner_of(node: &Gd<Node>) -> Option<Gd<Node>> {
    if !node.has_connections("tree_exiting") {
        return None;
    }
    let listeners = node.get_signal_connection_list("tree_exiting");
    let spawner = listeners
        .iter_shared()
        .filter_map(|connection| connection.at("callable").to::<Callable>().object())
        .find(|listener| listener.is_class(SPAWNER));
    spawner.map(Gd::cast)
}
