extends Session
## Nodes that a client has authority over.

const LATE_PACKET := ["Node not found", "Failed to get cached node", "for missing node"]


func player(title: String) -> Node:
	var node := standard(title)
	node.tree_entered.connect(func(): node.set_multiplayer_authority(int(title.trim_prefix("P"))))
	return node


func test_a_client_sends_its_player_only_to_those_who_see_it():
	start()
	build = player
	var mover := await join()
	var watcher := await join()
	var title := "P%d" % id(mover)
	spawn(title, 0)
	var eye := spawn("P%d" % id(watcher), 500)
	await settle()
	same(title in history[watcher], false)
	for visit in 2:
		thing(mover, title).position.x = 490 + visit
		await settle()
		await settle()
		same(thing(watcher, title).position.x, 490.0 + visit)
		thing(mover, title).position.x = 0
		await settle()
		same(sees(watcher), [str(eye.name)])
		# Packets that were on their way when it was despawned find no node.
		errors.lines.assign(errors.lines.filter(is_not_late_packet))
		await settle()
		same(errors.lines, [])


func is_not_late_packet(line: String) -> bool:
	return not LATE_PACKET.any(func(phrase): return phrase in line)


func test_an_input_synchronizer_names_the_owner():
	start()
	build = func(title):
		var node := standard(title)
		if title.begins_with("P"):
			var input := Parts.synchronizer(node, ["process_priority"], "Input")
			input.root_path = "."
			input.set_multiplayer_authority(int(title.trim_prefix("P")))
		return node
	var client := await join()
	var far := await join()
	var title := "P%d" % id(client)
	var node := spawn(title, 0)
	spawn("Wolf", 10)
	await settle()
	thing(client, title).get_node("Input").process_priority = 7
	await settle()
	same(node.get_node("Input").process_priority, 7)
	same([sees(client), history[far]], [[title, "Wolf"], []])


func test_authority_that_is_given_in_ready_leaks_nothing():
	start()
	var far := await join(500)
	build = func(title):
		var node := standard(title)
		node.set_script(load("res://tests/late_authority.gd"))
		return node
	spawn("Late", 0)
	await settle()
	same(history[far], [str(id(far))])


func test_a_node_that_changes_hands_stays_hidden_from_newcomers():
	start()
	var driver := await join()
	for title in ["Car", "Rock"]:
		spawn(title, 0)
	await settle()
	build = func(title):
		var node := standard(title)
		node.set_multiplayer_authority(id(driver))
		return node
	for title in ["Car", "Rock"]:
		thing(server, title).set_multiplayer_authority(id(driver))
	await settle()
	same(sees(driver), ["Car", "Rock"])
	same(history[await join()], [])
	thing(server, "Rock").set_multiplayer_authority(1)
	await settle()
	same(Array(nearcast.get_peers(thing(server, "Rock"))), [id(driver)])
	same(nearcast.explain(thing(server, "Rock"), id(driver)).ends_with("0.0 away."), true)


func test_a_player_that_is_handed_over_as_its_peer_joins_is_not_sent_to_the_next_to_join():
	start()
	await settle()
	var welcome := func(peer):
		var node := spawn("P%d" % peer, 500 * server.multiplayer.get_peers().size())
		node.set_multiplayer_authority(peer)
	server.multiplayer.peer_connected.connect(welcome)
	build = func(title):
		var is_on_server := not server.has_node("Things/" + title)
		return standard(title) if is_on_server else player(title)
	for client in await join_together(3):
		same(history[client], ["P%d" % id(client)])


func test_a_node_that_is_sent_as_it_changes_hands_is_taken_back():
	start()
	var driver := await join()
	var rock := spawn("Rock", 0)
	await settle()
	# Godot admits a peer that it has authenticated with no warning.
	var api: SceneMultiplayer = server.multiplayer
	var waiting := []
	api.auth_callback = func(peer, _data): waiting.append(peer)
	var late := dial()
	late.multiplayer.auth_callback = func(_peer, _data): pass
	late.multiplayer.peer_authenticating.connect(
		func(peer):
			late.multiplayer.send_auth(peer, [1])
			late.multiplayer.complete_auth(peer)
	)
	while waiting.is_empty():
		await process_frame
	await settle()
	rock.set_multiplayer_authority(id(driver))
	api.complete_auth(waiting[0])
	await settle()
	same([sees(driver), sees(late)], [["Rock"], []])
