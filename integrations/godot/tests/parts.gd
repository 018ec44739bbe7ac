class_name Parts
## Builds networked nodes.

const RADIUS := 50
const MARGIN := 10


class Solid:
	extends Node3D
	signal poked
	var stamp := 0
	var secret := 0

	@rpc("any_peer", "reliable")
	func poke() -> void:
		secret += 1
		poked.emit()


class Flat:
	extends Node2D
	var stamp := 0


static func child(parent: Node, node: Node, title: String) -> Node:
	node.name = title
	parent.add_child(node)
	return node


static func synchronizer(parent: Node, properties: Array, title := "Sync") -> Node:
	var config := SceneReplicationConfig.new()
	for property in properties:
		config.add_property(property if ":" in property else ".:" + property)
	var node := MultiplayerSynchronizer.new()
	node.replication_config = config
	return child(parent, node, title)


static func spawner(parent: Node, build: Callable) -> MultiplayerSpawner:
	child(parent, Node.new(), "Things")
	var node := MultiplayerSpawner.new()
	node.spawn_path = "../Things"
	node.spawn_function = build
	return child(parent, node, "Spawner")


static func manager(parent: Node) -> Node:
	var node := NearcastVisibility.new()
	node.radius = RADIUS
	node.margin = MARGIN
	return child(parent, node, "Nearcast")


## The sorted names of the spawned nodes below `node`.
static func spawned(node: Node) -> Array:
	var names := []
	for holder in node.find_children("Things", "", true, false):
		for thing in holder.get_children():
			names.append(str(thing.name))
	names.sort()
	return names
