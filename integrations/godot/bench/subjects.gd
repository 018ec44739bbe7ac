## Three ways to decide who sees what. None has a margin, which would only slow the scripts.

const RADIUS := 120.0
const FIRST_PEER := 2


class Subject:
	extends Node

	var objects: Array[Node3D] = []
	var synchronizers: Array[MultiplayerSynchronizer] = []
	## The first objects are the players.
	var peer_count := 0

	## Called for each object before it enters the tree.
	func prepare(_object: Node3D, _synchronizer: MultiplayerSynchronizer) -> void:
		pass

	func decide() -> void:
		pass

	## From now on it decides by itself, as it would in a game.
	func automate() -> void:
		pass


class Nearcast:
	extends Subject

	var _node := NearcastVisibility.new()

	func _ready() -> void:
		_node.radius = RADIUS
		_node.margin = 0
		_node.auto_update = false
		add_sibling(_node)

	func decide() -> void:
		_node.update()

	func automate() -> void:
		_node.auto_update = true


## One typed loop over packed arrays, which calls the engine only for pairs that change.
class Loop:
	extends Subject

	var _points := PackedVector3Array()
	var _shown := PackedByteArray()

	func _ready() -> void:
		set_process(false)

	func prepare(_object: Node3D, synchronizer: MultiplayerSynchronizer) -> void:
		synchronizer.public_visibility = false

	func decide() -> void:
		var count := objects.size()
		_points.resize(count)
		_shown.resize(count * peer_count)
		var points := _points
		var shown := _shown
		for number in count:
			points[number] = objects[number].global_position
		for player in peer_count:
			var eye := points[player]
			var pair := player * count
			for point in points:
				if eye.distance_squared_to(point) <= RADIUS * RADIUS:
					if shown[pair] == 0:
						shown[pair] = 1
						synchronizers[pair % count].set_visibility_for(FIRST_PEER + player, true)
				elif shown[pair] == 1:
					shown[pair] = 0
					synchronizers[pair % count].set_visibility_for(FIRST_PEER + player, false)
				pair += 1

	func automate() -> void:
		set_process(true)

	func _process(_delta: float) -> void:
		decide()


## Godot's own way: a filter on each synchronizer, which the engine calls for each peer.
class Filters:
	extends Subject

	func prepare(object: Node3D, synchronizer: MultiplayerSynchronizer) -> void:
		synchronizer.visibility_update_mode = MultiplayerSynchronizer.VISIBILITY_PROCESS_NONE
		synchronizer.add_visibility_filter(_is_near.bind(object))

	func _is_near(peer: int, object: Node3D) -> bool:
		if peer < FIRST_PEER:
			return false
		var eye := objects[peer - FIRST_PEER].position
		return eye.distance_squared_to(object.position) <= RADIUS * RADIUS

	func decide() -> void:
		for synchronizer in synchronizers:
			synchronizer.update_visibility()

	func automate() -> void:
		for synchronizer in synchronizers:
			synchronizer.visibility_update_mode = MultiplayerSynchronizer.VISIBILITY_PROCESS_IDLE
