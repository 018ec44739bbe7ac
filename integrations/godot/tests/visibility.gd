extends Session
## The node's rules, one at a time.


func test_a_peer_with_no_node_sees_nothing_until_it_watches_one():
	start()
	var wolf := spawn("Wolf", 0)
	spawn("Rock", 10)
	var client := await join()
	same(history[client], [])
	var peer := id(client)
	same(
		nearcast.explain(wolf, peer),
		"Hidden from peer %d: the peer has no node to look from." % peer
	)
	same(nearcast.set_peer_focus(peer, wolf), OK)
	await settle()
	same(sees(client), ["Rock", "Wolf"])
	nearcast.set_peer_focus(peer, null)
	await settle()
	same(sees(client), [])


func test_a_client_needs_no_manager():
	start()
	spawn("Rock", 10)
	spawn("RockFar", 500)
	spawn("Wolf", 10)
	same(sees(await join(0, false)), ["Rock", "Wolf"])


func test_scenes_that_are_added_as_children_are_hidden_from_the_start():
	var scenes := ["res://tests/rock.tscn", "res://creature.tscn"]
	start(func(side): scenes.map(side.get_node("Spawner").add_spawnable_scene))
	var client := await join(0)
	for scene in scenes:
		for x in [10, 500]:
			var node: Node3D = load(scene).instantiate()
			Parts.child(server.get_node("Things"), node, node.name + str(x))
			node.position.x = x
	await settle()
	same(sorted(history[client].slice(1)), ["Creature10", "Rock10"])
	same(thing(client, "Creature10").position.x, 10.0)
	same(thing(server, "Rock10").get_child_count(), 0)


func test_a_child_that_was_not_spawned_keeps_its_rpcs():
	start(func(side): Parts.child(side.get_node("Things"), Parts.Solid.new(), "Chat"))
	var client := await join()
	thing(server, "Chat").poke.rpc()
	await settle()
	same(thing(client, "Chat").secret, 1)


func test_private_synchronizers_and_filters_still_hide():
	start()
	build = func(title):
		var node := standard(title)
		var private := Parts.synchronizer(node, ["secret"], "Private")
		private.replication_config.property_set_spawn(".:secret", false)
		node.ready.connect(func(): private.public_visibility = false)
		return node
	var owner := await join(0)
	var other := await join(5)
	var wolf := spawn("Wolf", 0)
	wolf.secret = 42
	wolf.get_node("Private").set_visibility_for(id(owner), true)
	await settle()
	same([thing(owner, "Wolf").secret, thing(other, "Wolf").secret], [42, 0])

	var cloak := {is_on = false}
	wolf.get_node("Sync").add_visibility_filter(func(_peer): return not cloak.is_on)
	await settle()
	same(sees(other), ["Wolf"])
	cloak.is_on = true
	await settle()
	same(sees(other), [])


func test_always_and_placeless_nodes_are_seen_by_everybody():
	start()
	build = func(title):
		var node: Node = Node.new() if title == "Score" else Parts.Solid.new()
		Parts.synchronizer(node, ["process_priority"])
		if title == "Boss":
			node.add_to_group("nearcast_always")
		return node
	for title in ["Boss", "Score", "Wolf"]:
		spawn(title, 900)
	same(sees(await join()), ["Boss", "Score"])


func test_a_plain_node_is_where_the_body_that_it_moves_is():
	start()
	build = func(title):
		var node := Node.new()
		Parts.child(node, Node3D.new(), "Body").position.x = 500 if title == "Far" else 0
		Parts.synchronizer(node, ["Body:position"])
		return node
	spawn("Far", 0)
	var near := spawn("Near", 0)
	var client := await join(0)
	same(sees(client), ["Near"])
	same("Far" in history[client], false)
	near.get_node("Sync").replication_config = SceneReplicationConfig.new()
	near.get_node("Body").free()
	await settle()
	same(sees(client), [])


func test_a_synchronizer_may_be_given_its_root_after_it_is_added():
	start(
		func(side):
			Parts.child(side, Parts.Solid.new(), "Chest").position.x = 500
			side.ready.connect(func(): Parts.synchronizer(side, ["secret"]).root_path = "../Chest")
	)
	server.get_node("Chest").secret = 42
	var client := await join(0)
	same(client.get_node("Chest").secret, 0)
	thing(server, id(client)).position.x = 490
	await settle()
	same(client.get_node("Chest").secret, 42)


func test_a_spawned_level_is_kept_for_what_is_in_it_and_gives_nothing_away():
	start()
	build = func(title):
		if title != "Level":
			return standard(title)
		var level := Node3D.new()
		Parts.spawner(level, build_at)
		return level
	var level := spawn("Level", 0)
	spawn("Near", 1010, level)
	spawn("Origin", 0, level)
	var client := await join()
	spawn(str(id(client)), 1000, level)
	await settle()
	same(sees(client), ["Level", "Near"])
	same("sees a node below it" in nearcast.explain(level, id(client)), true)


func test_a_branch_belongs_to_its_own_manager():
	start(
		func(side):
			var arena := Parts.child(side, Node.new(), "Arena")
			Parts.spawner(arena, build_at)
			Parts.manager(arena).radius = 300
	)
	var client := await join(0)
	spawn("Inside", 200, server.get_node("Arena"))
	spawn("Outside", 10)
	await settle()
	same(sees(client), ["Outside"])
	thing(server, id(client)).free()
	spawn(str(id(client)), 0, server.get_node("Arena"))
	await settle()
	same(sees(client), ["Inside"])


func test_a_peer_looks_from_its_player_and_not_from_all_that_it_owns():
	start()
	var client := await join(0)
	var dart := spawn("Dart", 500)
	spawn("Guard", 510)
	same(nearcast.set_node_owner(dart, id(client)), OK)
	await settle()
	same(sees(client), ["Dart"])
	nearcast.players_named_by_peer = false
	await settle()
	same(Parts.spawned(client), ["Dart", "Guard"])
	nearcast.set_node_owner(dart, 0)
	await settle()
	same(Parts.spawned(client), [])


func test_a_node_in_the_focus_group_is_looked_from_too():
	start()
	var client := await join(0)
	var drone := spawn("Drone", 500)
	drone.add_to_group("nearcast_focus")
	nearcast.set_node_owner(drone, id(client))
	spawn("Guard", 510)
	spawn("Wolf", 10)
	await settle()
	same(sees(client), ["Drone", "Guard", "Wolf"])


func test_settings_may_change_without_respawning_what_stays():
	start()
	var client := await join(0)
	spawn("Near", 10)
	spawn("Far", 100)
	spawn("Bird", 0).position.y = 900
	var tower := spawn("Tower", 400)
	nearcast.set_node_radius(tower, 450)
	await settle()
	same(sees(client), ["Bird", "Near", "Tower"])
	nearcast.radius = 150
	nearcast.use_height = true
	await settle()
	same(sees(client), ["Far", "Near", "Tower"])
	same(history[client].count("Near"), 1)
	same(nearcast.explain(tower, id(client)), "Shown to peer %d: it is 400.0 away." % id(client))


func test_the_budget_admits_the_nearest_first():
	start()
	nearcast.spawn_budget = 1
	var client := await join(0)
	nearcast.auto_update = false
	await settle()
	for x in [30, 10, 20]:
		spawn("Wolf%d" % x, x)
	nearcast.update()
	await settle()
	same(sees(client), ["Wolf10"])
	nearcast.auto_update = true
	await settle()
	same(history[client].slice(1), ["Wolf10", "Wolf20", "Wolf30"])


func test_signals_and_rpcs_follow_what_is_shown():
	start()
	var near := await join(0)
	var far := await join(500)
	var events := []
	nearcast.node_shown.connect(func(node, peer): events.append(["+", str(node.name), peer]))
	nearcast.node_hidden.connect(func(node, peer): events.append(["-", str(node.name), peer]))
	for title in ["Wolf", "Rock"]:
		var node := spawn(title, 0)
		nearcast.update()
		same(Array(nearcast.get_peers(node)), [id(near)])
		node.poke.rpc()
		await settle()
		same(thing(near, title).secret, 1)
		thing(near, title).poke.rpc_id(1)
		await settle()
		same(node.secret, 1)
		node.position.x = 500
		await settle()
		same(events, [["+", title, id(near)], ["-", title, id(near)], ["+", title, id(far)]])
		events.clear()


func test_an_update_in_an_rpc_keeps_a_teleport_secret():
	start()
	var client := await join(0)
	var wolf := spawn("Wolf", 0)
	wolf.poked.connect(
		func():
			wolf.position.x = 900
			nearcast.update()
	)
	await settle()
	var copy := thing(client, "Wolf")
	var last := []
	copy.tree_exiting.connect(func(): last.append(copy.position.x))
	copy.poke.rpc_id(1)
	await settle()
	same([last, sees(client)], [[0.0], []])


func test_it_works_while_the_game_is_paused():
	start()
	var client := await join(0)
	paused = true
	spawn("Wolf", 0)
	await settle()
	same(sees(client), ["Wolf"])


func test_a_scene_may_be_instantiated_on_another_thread():
	start()
	var scene: PackedScene = load("res://level.tscn")
	var thread := Thread.new()
	thread.start(scene.instantiate)
	var level: Node = thread.wait_to_finish()
	same(level.get_node("NearcastVisibility").radius, 50.0)
	level.free()


func test_a_node_may_move_to_another_parent_or_out_of_the_branch():
	start(
		func(side):
			Parts.synchronizer(Parts.child(side, Parts.Solid.new(), "Chest"), ["secret"])
			Parts.child(side, Node3D.new(), "Cave").position.x = 500
	)
	var client := await join(0)
	var chest := server.get_node("Chest")
	same(Array(nearcast.get_peers(chest)), [id(client)])
	chest.reparent(server.get_node("Cave"), false)
	await settle()
	same(Array(nearcast.get_peers(chest)), [])
	chest.reparent(server, false)
	await settle()
	chest.secret = 42
	await settle()
	same(client.get_node("Chest").secret, 42)
	same(chest.get_node("Sync").is_processing_internal(), false, "Godot polls the filter")
	chest.reparent(root)
	same(chest.get_node("Sync").is_processing_internal(), false, "it still has a filter")
	chest.free()
