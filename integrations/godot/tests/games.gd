extends Session
## What games do with their nodes.


func test_a_node_that_stands_still_is_where_its_physics_body_is():
	start()
	build = func(title):
		var node := Node3D.new()
		Parts.child(node, CharacterBody3D.new(), "Body")
		Parts.child(node, Marker3D.new(), "Aim")
		var own := ["position"] if title == "Crane" else []
		Parts.synchronizer(node, ["Aim:position", "Body:position"] + own)
		return node
	var client := await join(0)
	spawn("Roamer", 0).get_node("Body").position.x = 500
	spawn("Sniper", 0).get_node("Aim").position.x = 500
	spawn("Crane", 0).get_node("Body").position.x = 500
	await settle()
	same(sorted(history[client].slice(1)), ["Crane", "Sniper"])
	thing(server, id(client)).get_node("Body").position.x = 500
	await settle()
	same(sees(client), ["Roamer"])


func test_a_new_radius_respawns_nothing_under_a_budget():
	start()
	nearcast.spawn_budget = 1
	var client := await join(0)
	for number in 4:
		spawn("Wolf%d" % number, number)
	await settle()
	nearcast.radius = 60
	await settle()
	same(history[client].slice(1), ["Wolf0", "Wolf1", "Wolf2", "Wolf3"])
	nearcast.auto_update = false
	await settle()
	spawn("Rock1", 1)
	spawn("Rock2", 2)
	nearcast.update()
	await settle()
	same(history[client].slice(5), ["Rock1"])


func test_a_pooled_node_is_judged_afresh():
	start()
	var near := await join(0)
	var far := await join(500)
	var things := server.get_node("Things")
	for side in [server, near, far]:
		for scene in ["res://tests/rock.tscn", "res://creature.tscn"]:
			side.get_node("Spawner").add_spawnable_scene(scene)
	var pool := [
		load("res://creature.tscn").instantiate(), load("res://tests/rock.tscn").instantiate()
	]
	for x in [0, 500, 0]:
		for node in pool:
			node.position.x = x
			node.request_ready()
			things.add_child(node)
		await settle()
		same(sees(far if x else near), ["Creature", "Rock"])
		pool.map(things.remove_child)
	await settle()
	same([history[near].size(), history[far].size()], [5, 3])
	same([sees(near), sees(far)], [[], []])
	pool.map(func(node): node.free())


func test_a_host_plays_and_gives_clients_nothing():
	start()
	var host := spawn("1", 500)
	var wolf := spawn("Wolf", 500)
	var client := await join(0)
	same(history[client], [str(id(client))])
	host.position.x = 0
	await settle()
	same(sorted(history[client]), ["1", str(id(client))])
	same(wolf.is_inside_tree(), true)


func test_a_large_inventory_goes_with_its_holder():
	start()
	build = func(title):
		if title.begins_with("Item"):
			return Node.new()
		var node := standard(title)
		Parts.spawner(node, build_at)
		return node
	var client := await join(0)
	var chest := spawn("Chest", 500)
	for number in 1500:
		spawn("Item%d" % number, 0, chest)
	await settle()
	same(sees(client), [])
	chest.position.x = 0
	await settle()
	same(sees(client).size(), 1501)


func test_a_client_may_reconnect_to_a_2d_game():
	start()
	build = func(title):
		var node := Node2D.new()
		Parts.child(node, CharacterBody2D.new(), "Body").position.y = 500 if title == "Far" else 0
		Parts.synchronizer(node, ["Body:position"])
		return node
	spawn("Near", 0)
	spawn("Far", 0)
	var client := await join(0)
	var old := id(client)
	client.multiplayer.multiplayer_peer.close()
	while old in server.multiplayer.get_peers():
		await process_frame
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", server.multiplayer.multiplayer_peer.host.get_local_port())
	client.multiplayer.multiplayer_peer = peer
	await server.multiplayer.peer_connected
	await settle()
	same(Parts.spawned(client), [])
	nearcast.set_node_owner(thing(server, old), id(client))
	await settle()
	same([Parts.spawned(client), "Far" in history[client]], [[str(old), "Near"], false])


func test_a_ship_that_leaves_and_returns_within_one_frame_of_a_client_brings_its_crew():
	start()
	build = func(title):
		var node := standard(title)
		if title == "Ship":
			Parts.spawner(node, build_at)
		return node
	var client := await join(0)
	var ship := spawn("Ship", 0)
	await settle()
	var sailor := spawn("Sailor", 1, ship)
	await settle()
	for x in [500, 0]:
		ship.position.x = x
		sailor.position.x = x
		nearcast.update()
	await settle()
	same(sees(client), ["Sailor", "Ship"])
