extends SceneTree
## Times each subject on the same crowd. Run it with `--fixed-fps 60`, so that no frame sleeps.

const Subjects := preload("subjects.gd")
const CrowdPeer := preload("crowd_peer.gd")

const OBJECTS := 10_000
const PEERS := 100
const SIZE := 2000
const FRAMES := 11
const TARGET := 20.0


class Result:
	var deciding := 0.0
	var frame := 0.0
	var spawns := 0
	var checksum := 0


var _subject: Subjects.Subject
var _velocities := PackedVector3Array()


func _initialize() -> void:
	await process_frame
	var ours := await _measure(Subjects.Nearcast.new())
	var results: Dictionary[String, Result] = {"NearcastVisibility": ours}
	results["a GDScript loop"] = await _measure(Subjects.Loop.new())
	results["GDScript filters"] = await _measure(Subjects.Filters.new())

	print("%d moving objects and %d peers; medians of %d frames" % [OBJECTS, PEERS, FRAMES])
	print("%-20s %12s %8s %15s %8s" % ["", "deciding, ms", "ratio", "whole frame, ms", "ratio"])
	for title in results:
		var it := results[title]
		var row := [
			title, it.deciding, it.deciding / ours.deciding, it.frame, it.frame / ours.frame
		]
		print("%-20s %12.2f %7.1fx %15.2f %7.1fx" % row)
		if it.checksum != ours.checksum or it.spawns != ours.spawns or it.spawns == 0:
			printerr("%s sent other spawns and despawns than Nearcast" % title)
			quit(1)
			return
	var ratio := results["a GDScript loop"].deciding / ours.deciding
	print("Each sent the same %d spawns, and as many despawns to each peer." % ours.spawns)
	print("The target of %.0fx is %s." % [TARGET, "met" if ratio >= TARGET else "MISSED"])
	quit()


func _measure(subject: Subjects.Subject) -> Result:
	var peer := CrowdPeer.new()
	get_multiplayer().multiplayer_peer = peer
	var level := _build_level(subject)
	for number in PEERS:
		peer.peer_connected.emit(Subjects.FIRST_PEER + number)
	subject.decide()
	await process_frame

	var result := Result.new()
	var times := PackedFloat64Array()
	for frame in FRAMES:
		_move()
		var start := Time.get_ticks_usec()
		subject.decide()
		times.append(Time.get_ticks_usec() - start)
		await process_frame
	result.deciding = _median(times)

	subject.automate()
	await process_frame
	times.clear()
	for frame in FRAMES:
		var start := Time.get_ticks_usec()
		_move()
		await process_frame
		times.append(Time.get_ticks_usec() - start)
	result.frame = _median(times)

	result.spawns = peer.spawns
	result.checksum = peer.checksum
	get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()
	level.free()
	return result


## Positions are whole 16ths of a metre, in which Nearcast and floats agree on every distance.
func _build_level(subject: Subjects.Subject) -> Node:
	seed(1)
	_subject = subject
	_velocities.clear()
	var level := Node3D.new()
	root.add_child(level)
	level.add_child(subject)
	subject.peer_count = PEERS
	var spawner := MultiplayerSpawner.new()
	level.add_child(spawner)
	spawner.spawn_path = ".."
	spawner.add_spawnable_scene("res://creature.tscn")
	var scene: PackedScene = load("res://creature.tscn")
	for number in OBJECTS:
		var object: Node3D = scene.instantiate()
		object.name = str(Subjects.FIRST_PEER + number) if number < PEERS else "Wolf%d" % number
		object.position = Vector3(randi() % SIZE, 0, randi() % SIZE)
		_velocities.append(Vector3(randi_range(-2, 2), 0, [-2, -1, 1, 2].pick_random()) / 16)
		var synchronizer: MultiplayerSynchronizer = object.get_child(0)
		subject.objects.append(object)
		subject.synchronizers.append(synchronizer)
		subject.prepare(object, synchronizer)
		level.add_child(object)
	return level


func _move() -> void:
	var objects := _subject.objects
	for number in OBJECTS:
		objects[number].position += _velocities[number]


func _median(microseconds: PackedFloat64Array) -> float:
	microseconds.sort()
	return microseconds[FRAMES >> 1] / 1000
