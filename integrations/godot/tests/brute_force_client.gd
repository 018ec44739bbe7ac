extends Suite
## Joins until the server has had enough, and holds its tree to what the server's model says.
##
## Checks travel behind the spawns on one reliable channel, so each describes an exact moment. Every
## node that entered between two of them, and every state that arrived, must be accounted for.

var arena := Arena.new()
var entered: Array[String] = []
var states := []
var held_at := {}
var rounds := 0
var state_count := 0


func test_the_tree_holds_exactly_what_brute_force_gives():
	Engine.max_fps = 100
	root.add_child(arena)
	node_added.connect(on_node_added)
	arena.checked.connect(on_checked)
	arena.state_received.connect(func(title, stamp): states.append([title, stamp]))
	var is_final := false
	while not is_final:
		var peer := ENetMultiplayerPeer.new()
		same(peer.create_client("127.0.0.1", arena.port), OK)
		get_multiplayer().multiplayer_peer = peer
		is_final = await arena.dismissed
		get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()
		peer.close()
		await create_timer(0.1).timeout
		same(Parts.spawned(arena), [])
		entered.clear()
		states.clear()
		held_at.clear()
	same(rounds > 100 and state_count > 100, true, "%d rounds, %d states" % [rounds, state_count])


func on_node_added(node: Node) -> void:
	if node.get_parent().name == "Things" and not node.name.begins_with("Level"):
		entered.append(str(node.name))


func on_checked(stamp: int, names: Array) -> void:
	rounds += 1
	held_at[stamp] = names
	var level := arena.get_node("Things").get_child(0)
	var wanted := names.filter(func(title): return not title.begins_with("Door"))
	same(Parts.spawned(level), sorted(wanted), "the tree in round %d" % stamp)
	for title in entered:
		same(title in names, true, "%s came and went in round %d" % [title, stamp])
	entered.clear()
	for state in states:
		if state[1] <= stamp:
			state_count += 1
			same(state[0] in held_at.get(state[1], []), true, "the state %s" % [state])
	states = states.filter(func(state): return state[1] > stamp)
