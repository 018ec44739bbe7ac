class_name Arena
extends Node
## What the server and the clients of the brute-force test share.

signal checked(stamp: int, names: Array)
signal dismissed(is_final: bool)
signal state_received(title: String, stamp: int)

const DOORS := 10
const SIZE := 300

var is_flat := "2d" in OS.get_cmdline_user_args()
var port := int(OS.get_cmdline_user_args()[0])


func _init() -> void:
	name = "Arena"
	Parts.spawner(self, build_level)


@rpc("reliable")
func check(stamp: int, names: Array) -> void:
	checked.emit(stamp, names)


@rpc("reliable")
func dismiss(is_final: bool) -> void:
	dismissed.emit(is_final)


## The manager comes last, so it must find the doors that entered the tree before it.
func build_level(title: String) -> Node:
	var level := Node.new()
	level.name = title
	Parts.spawner(level, build)
	for number in DOORS:
		level.add_child(build(["Door%d" % number, Vector2(number * 30, 150)]))
	Parts.manager(level)
	return level


## A rock has no synchronizer, and a ship spawns its crew.
func build(data: Array) -> Node:
	var node: Node = Parts.Flat.new() if is_flat else Parts.Solid.new()
	var title: String = data[0]
	node.name = title
	place(node, data[1])
	if not title.begins_with("Rock"):
		var synchronizer := Parts.synchronizer(node, ["position", "stamp"])
		synchronizer.synchronized.connect(func(): state_received.emit(title, node.stamp))
	if title.begins_with("Ship"):
		var spawner := MultiplayerSpawner.new()
		spawner.spawn_path = "../Things"
		spawner.spawn_function = build
		# In the other order, Godot itself despawns a freed ship's boat before the boat's crew.
		Parts.child(node, spawner, "Spawner")
		Parts.child(node, Node2D.new() if is_flat else Node3D.new(), "Things")
	return node


func place(node: Node, at: Vector2) -> void:
	if is_flat:
		node.position = at
	else:
		node.position = Vector3(at.x, randi_range(-500, 500), at.y)
