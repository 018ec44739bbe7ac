extends Node3D

const CREATURE: PackedScene = preload("res://creature.tscn")


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	var port := int(arguments[1]) if arguments.size() > 1 else 7777
	var peer := ENetMultiplayerPeer.new()
	if "server" in arguments:
		peer.set_bind_ip("127.0.0.1")
		peer.create_server(port)
		multiplayer.multiplayer_peer = peer
		multiplayer.peer_connected.connect(func(id: int) -> void: spawn(str(id), 0))
		multiplayer.peer_disconnected.connect(remove_player)
		for number in 1000:
			spawn("Wolf%d" % number, number * 40)
	else:
		set_physics_process(false)
		peer.create_client("127.0.0.1", port)
		multiplayer.multiplayer_peer = peer
		$Creatures.child_entered_tree.connect(func(it: Node) -> void: print("+ ", it.name))
		$Creatures.child_exiting_tree.connect(func(it: Node) -> void: print("- ", it.name))


func _physics_process(delta: float) -> void:
	for id in multiplayer.get_peers():
		$Creatures.get_node(str(id)).position.x += 40 * delta


func spawn(title: String, x: float) -> void:
	var creature: Node3D = CREATURE.instantiate()
	creature.name = title
	creature.position.x = x
	$Creatures.add_child(creature)


func remove_player(id: int) -> void:
	$Creatures.get_node(str(id)).queue_free()
