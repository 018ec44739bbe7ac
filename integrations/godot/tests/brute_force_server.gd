extends Suite
## Plays at random, and after each round tells every client what brute force says that it holds.
##
## The model never reads the engine's positions or Nearcast's answers. Its numbers are whole.

const LEAST_ROUNDS := 400
const SESSIONS := 9

var arena := Arena.new()
var level: Node
var stamp := 0
var serial := 0
## By name: `node`, `at` from its parent, and `parent`.
var things := {}
## By peer: the names within range, before any parents are added.
var near := {}
var joined_at := {}
var sessions := 0
var leaving := 0
var pairs := 0


func test_each_client_is_told_what_brute_force_gives():
	seed(1)
	Engine.max_fps = 100
	root.add_child(arena)
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	same(peer.create_server(arena.port), OK)
	get_multiplayer().multiplayer_peer = peer
	load_level()
	while stamp < LEAST_ROUNDS or sessions < SESSIONS or near.size() < 3 or is_anyone_new():
		await any_phase()
		play_round()
		await process_frame
		send_checks()
	while not get_multiplayer().get_peers().is_empty():
		var last := get_multiplayer().get_peers()[0]
		arena.dismiss.rpc_id(last, true)
		while last in get_multiplayer().get_peers():
			await process_frame
	same(pairs > 5000, true, "%d pairs were held" % pairs)
	# Each NaN is logged once for each level's manager, however long it lasts.
	var others := errors.lines.filter(func(line): return "NaN or out of range" not in line)
	same(errors.lines.size() > others.size(), true, "no NaN was logged")
	errors.lines.assign(others)


## Nodes may move at any point of a frame.
func any_phase() -> void:
	match stamp % 4:
		1:
			await physics_frame
		2:
			await create_timer(0).timeout
		3:
			await create_tween().tween_interval(0.001).finished


func is_anyone_new() -> bool:
	return leaving != 0 or joined_at.values().any(func(since): return stamp - since < 30)


func load_level() -> void:
	if level:
		level.free()
	things.clear()
	near.clear()
	level = arena.get_node("Spawner").spawn("Level%d" % stamp)
	for number in Arena.DOORS:
		var title := "Door%d" % number
		things[title] = {node = level.get_node(title), at = Vector2(number * 30, 150), parent = ""}
	for number in 80:
		spawn_any()


func spawn(title: String, at: Vector2, parent := "") -> void:
	var holder: Node = things[parent].node if parent else level
	things[title] = {node = holder.get_node("Spawner").spawn([title, at]), at = at, parent = parent}


func spawn_any() -> void:
	serial += 1
	var ships := things.keys().filter(func(title): return title.begins_with("Ship"))
	var kind: String = ["Wolf", "Wolf", "Rock", "Ship"].pick_random()
	if ships and randf() < 0.3:
		spawn(kind + str(serial), step(40), ships.pick_random())
	else:
		spawn(kind + str(serial), anywhere())


func remove(title: String) -> void:
	things[title].node.free()
	for other in things.keys():
		if not is_instance_valid(things[other].node):
			things.erase(other)


func anywhere() -> Vector2:
	return Vector2(randi_range(0, Arena.SIZE), randi_range(0, Arena.SIZE))


func step(most: int) -> Vector2:
	return Vector2(randi_range(-most, most), randi_range(-most, most))


func play_round() -> void:
	stamp += 1
	if stamp % 150 == 0:
		load_level()
	admit_and_dismiss()
	spawn_any()
	var victim: String = things.keys().pick_random()
	if things.size() > 90 and not victim.begins_with("Door"):
		remove(victim)
	for title in things:
		var thing: Dictionary = things[title]
		var luck := randf()
		if luck < 0.002:
			thing.at = [Vector2(NAN, 0), Vector2(0, INF), Vector2(1e12, 0)].pick_random()
		elif luck < (0.02 if thing.at.length() < 1e6 else 0.2):
			thing.at = step(40) if thing.parent else anywhere()
		else:
			thing.at += step(4)
		arena.place(thing.node, thing.at)
		thing.node.stamp = stamp


func admit_and_dismiss() -> void:
	var peers := get_multiplayer().get_peers()
	for peer in joined_at.keys():
		if peer not in peers:
			joined_at.erase(peer)
			near.erase(peer)
			leaving = 0
			if things.has(str(peer)):
				remove(str(peer))
	for peer in peers:
		if not joined_at.has(peer):
			joined_at[peer] = stamp
			sessions += 1
		if not things.has(str(peer)) and randf() < 0.3:
			spawn(str(peer), anywhere())
	var oldest: int = joined_at.keys()[0] if joined_at.size() == 3 else 0
	if oldest and not leaving and sessions < SESSIONS and stamp - joined_at[oldest] > 100:
		leaving = oldest
		arena.dismiss.rpc_id(oldest, false)


func position_of(title: String) -> Vector2:
	var thing: Dictionary = things[title]
	return thing.at + (position_of(thing.parent) if thing.parent else Vector2.ZERO)


func send_checks() -> void:
	for peer in joined_at:
		var player := str(peer)
		var before: Dictionary = near.get(peer, {})
		var now := {}
		if things.has(player):
			now[player] = true
			var eye := position_of(player)
			for title in things if eye.length() < 1e6 else {}:
				var reach := Parts.RADIUS + (Parts.MARGIN if before.has(title) else 0)
				if eye.distance_squared_to(position_of(title)) <= reach * reach:
					now[title] = true
		near[peer] = now
		var held := {}
		for title in now:
			while title:
				held[title] = true
				title = things[title].parent
		pairs += held.size()
		if peer != leaving and peer in get_multiplayer().get_peers():
			arena.check.rpc_id(peer, stamp, held.keys())
