class_name Session
extends Suite
## A server and its clients in one tree, each on a branch with its own ENet peer on loopback.

var server: Node
var clients: Array[Node] = []
var nearcast: NearcastVisibility
## Builds the node of a name, on the server and the clients alike.
var build: Callable
## Every spawned node that has entered each client's tree.
var history := {}


## `furnish` adds what each side has from the start.
func start(furnish := func(_side): pass, has_manager := true) -> void:
	build = standard
	server = add_side("Server", furnish, has_manager)
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	server.multiplayer.multiplayer_peer = peer
	nearcast = server.get_node_or_null("Nearcast")
	set_meta("furnish", furnish)


func add_side(title: String, furnish: Callable, has_manager: bool) -> Node:
	var side := Node3D.new()
	side.name = title
	set_multiplayer(SceneMultiplayer.new(), "/root/" + title)
	if has_manager:
		Parts.manager(side)
	Parts.spawner(side, build_at)
	Parts.child(side, Fence.new(), "Fence")
	furnish.call(side)
	root.add_child(side)
	return side


## Starts to connect a client.
func dial(has_manager := true) -> Node:
	var client := add_side("Client%d" % clients.size(), get_meta("furnish"), has_manager)
	clients.append(client)
	history[client] = []
	client.get_node("Things").child_entered_tree.connect(
		func(node): history[client].append(str(node.name))
	)
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", server.multiplayer.multiplayer_peer.host.get_local_port())
	client.multiplayer.multiplayer_peer = peer
	return client


## Connects clients that the server admits with no update in between.
func join_together(count: int) -> Array:
	var joining := range(count).map(func(_number): return dial())
	while server.multiplayer.get_peers().size() < clients.size():
		for side in [server] + joining:
			side.multiplayer.poll()
		OS.delay_msec(1)
	await settle()
	return joining


## Connects a client, and spawns its player at `x` unless that is null.
func join(x = null, has_manager := true) -> Node:
	var client := dial(has_manager)
	while id(client) not in server.multiplayer.get_peers():
		await process_frame
	if x != null:
		spawn(str(id(client)), x)
	await settle()
	return client


func id(client: Node) -> int:
	return client.multiplayer.get_unique_id()


func spawn(title: String, x: float, parent := server) -> Node:
	return parent.get_node("Spawner").spawn([title, x])


func build_at(data: Array) -> Node:
	var node: Node = build.call(data[0])
	node.name = data[0]
	if node is Node3D:
		node.position.x = data[1]
	return node


func standard(title: String) -> Node:
	var node := Parts.Solid.new()
	if not title.begins_with("Rock"):
		Parts.synchronizer(node, ["position"])
	return node


func thing(side: Node, title) -> Node:
	return side.get_node("Things/%s" % title)


## What a client has, but for players.
func sees(client: Node) -> Array:
	return Parts.spawned(client).filter(func(title): return not title.is_valid_int())


## Waits until the server has updated, and for a few round trips after that.
func settle() -> void:
	await process_frame
	await process_frame
	for trip in 3:
		for client in clients:
			if id_or_zero(client) in server.multiplayer.get_peers():
				server.get_node("Fence").ask.rpc_id(id(client))
				await server.get_node("Fence").answered
				await process_frame


func id_or_zero(client: Node) -> int:
	var status := client.multiplayer.multiplayer_peer.get_connection_status()
	return 0 if status == MultiplayerPeer.CONNECTION_DISCONNECTED else id(client)


func clean_up() -> void:
	for side in [server] + clients:
		var path: NodePath = side.get_path()
		side.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
		side.free()
		set_multiplayer(null, path)
	clients.clear()
	history.clear()
	paused = false
	await process_frame


class Fence:
	extends Node
	signal answered

	@rpc("reliable")
	func ask() -> void:
		answer.rpc_id(1)

	@rpc("any_peer", "reliable")
	func answer() -> void:
		answered.emit()
