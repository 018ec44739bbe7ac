extends Session
## Nothing here may crash the engine, leak a node or fill the log.


func test_a_nan_hides_the_node_and_blinds_its_owner_and_is_logged_once():
	start()
	var client := await join(0)
	var wolf := spawn("Wolf", 10)
	spawn("Rock", 10)
	await settle()
	for repeat in 2:
		wolf.position.x = NAN
		await settle()
		same(sees(client), ["Rock"])
		wolf.position.x = 10
		await settle()
		same(sees(client), ["Rock", "Wolf"])
	logged(["Things/Wolf is hidden"])
	thing(server, id(client)).position.z = INF
	await settle()
	same(Parts.spawned(client), [str(id(client))])
	logged(["NaN or out of range"])


func test_a_handler_may_free_nodes_and_drop_peers_in_an_update():
	start()
	var stays := await join(0)
	var dropped := await join(0)
	var wolves := [spawn("Wolf1", 0), spawn("Wolf2", 0), spawn("Wolf3", 0)]
	var gone := id(dropped)
	var peers := []
	nearcast.node_shown.connect(
		func(_node, peer):
			peers.append(peer)
			if peers.size() == 1:
				server.multiplayer.disconnect_peer(gone)
				wolves[1].free()
				nearcast.update()
	)
	await settle()
	same(sees(stays), ["Wolf1", "Wolf3"])
	same(Array(nearcast.get_peers(wolves[0])), [id(stays)])


func test_a_node_may_be_freed_and_a_peer_dropped_while_godot_is_being_told():
	start()
	var stays := await join(0)
	var dropped := await join(0)
	var wolves := [spawn("Wolf1", 0), spawn("Wolf2", 0), spawn("Wolf3", 0)]
	var gone := id(dropped)
	var strike := func(_peer):
		wolves[1].free()
		server.multiplayer.disconnect_peer(gone)
	wolves[0].get_node("Sync").visibility_changed.connect(strike, CONNECT_ONE_SHOT)
	await settle()
	same(sees(stays), ["Wolf1", "Wolf3"])
	# Godot says nothing of a peer that is dropped in this way, and then objects to its id.
	errors.lines.assign(errors.lines.filter(func(line): return "peers_info.has" not in line))


func test_the_manager_may_leave_while_godot_is_being_told():
	start()
	var client := await join(0)
	var wolves := [spawn("Wolf1", 0), spawn("Wolf2", 0)]
	var strike := func(_peer): server.remove_child(nearcast)
	wolves[0].get_node("Sync").visibility_changed.connect(strike, CONNECT_ONE_SHOT)
	await settle()
	same(Parts.spawned(client), [])
	server.add_child(nearcast)
	await settle()
	same(sees(client), ["Wolf1", "Wolf2"])


func test_a_node_that_loses_its_synchronizer_stays_hidden():
	start()
	var wolf := spawn("Wolf", 500)
	await settle()
	wolf.get_node("Sync").free()
	await settle()
	same(sees(await join(0)), [])


func test_without_its_manager_a_branch_is_hidden_until_another_comes():
	start()
	var client := await join(0)
	spawn("Wolf", 10)
	spawn("Rock", 10)
	spawn("RockFar", 500)
	await settle()
	nearcast.free()
	await settle()
	same(Parts.spawned(client), [])
	same(history[await join()], [])
	Parts.manager(server)
	await settle()
	same(sees(client), ["Rock", "Wolf"])
	same("RockFar" in history[client], false)


func test_a_manager_that_comes_late_takes_back_what_is_far():
	start(func(_side): pass, false)
	var client := await join(0)
	for title in ["Wolf", "Rock"]:
		spawn(title, 10)
		spawn(title + "Far", 500)
	await settle()
	same(sees(client).size(), 4)
	Parts.manager(server)
	await settle()
	same(sees(client), ["Rock", "Wolf"])


func test_the_current_scene_may_be_reloaded():
	start()
	for reload in 3:
		if reload == 0:
			change_scene_to_file("res://tests/reloaded.tscn")
		else:
			reload_current_scene()
		await scene_changed
		await settle()
		var manager: NearcastVisibility = current_scene.get_node("NearcastVisibility")
		var why := manager.explain(current_scene.get_node("Creature"), 5)
		same(why, "Hidden from peer 5: that is not a connected client.")
	unload_current_scene()


func test_the_server_may_close_and_open_again():
	start()
	spawn("Wolf", 0)
	var first := await join(0)
	server.multiplayer.multiplayer_peer.close()
	while id_or_zero(first) != 0:
		await process_frame
	await settle()
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	server.multiplayer.multiplayer_peer = peer
	same(sees(await join(500)), [])
	same(sees(await join(0)), ["Wolf"])


func test_a_bad_setting_shows_peers_only_their_own_nodes():
	start()
	var client := await join(0)
	spawn("Wolf", 10)
	nearcast.radius = NAN
	await settle()
	same(history[client], [str(id(client))])
	logged(["`radius`"])
	nearcast.radius = 50
	await settle()
	same(sees(client), ["Wolf"])


func test_bad_calls_are_refused_and_logged_once():
	start()
	var wolf := spawn("Wolf", 0)
	for repeat in 3:
		same(nearcast.set_node_radius(wolf, -1), ERR_INVALID_PARAMETER)
		same(nearcast.set_node_radius(null, 1), ERR_INVALID_PARAMETER)
		same(nearcast.set_node_owner(wolf, 1 << 40), ERR_INVALID_PARAMETER)
		same(nearcast.set_peer_focus(5, server.get_node("Fence")), ERR_DOES_NOT_EXIST)
		var thread := Thread.new()
		thread.start(nearcast.update)
		thread.wait_to_finish()
	logged(["`radius`", "null", "`peer`", "Fence is not", "main thread"])


func test_a_second_manager_on_one_branch_says_that_it_does_nothing():
	start()
	var second := NearcastVisibility.new()
	server.add_child(second)
	logged(["does nothing"])
	second.free()
	spawn("Wolf", 10)
	spawn("Far", 100)
	same(sees(await join(0)), ["Wolf"])


func test_a_synchronizer_may_outlive_its_root():
	start(
		func(side):
			Parts.child(side, Parts.Solid.new(), "Chest")
			Parts.synchronizer(side, []).root_path = "../Chest"
	)
	var client := await join(0)
	var hidden := []
	nearcast.node_hidden.connect(func(node, _peer): hidden.append(node))
	server.get_node("Chest").free()
	await process_frame
	await process_frame
	server.get_node("Sync").free()
	spawn("Wolf", 0)
	await settle()
	same([sees(client), hidden], [["Wolf"], []])
	# Godot itself complains of such a synchronizer, up to the end of the session.
	await clean_up()
	errors.lines.assign(errors.lines.filter(func(line): return "panic" in line))
	start()
