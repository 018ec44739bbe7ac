extends Suite
## NearcastWorld. The library has its own tests, so these are about what GDScript gives and gets.


## Observer 1 looks from the origin, and entities 1, 2 and 3 are 10, 20 and 500 away.
func small_world(options := {"radius": 50}) -> NearcastWorld:
	var world := NearcastWorld.create(options)
	world.add_entities(
		[1, 2, 3], PackedVector2Array([Vector2(10, 0), Vector2(0, 20), Vector2(500, 0)])
	)
	world.add_observer(1)
	world.set_foci(1, [Vector2.ZERO])
	return world


func holds(world: NearcastWorld, observer := 1) -> Array:
	same(world.tick(), OK)
	return sorted(world.get_held(observer))


func test_signals_keep_a_copy_equal_to_brute_force():
	seed(1)
	for kind in ["2d", "ground", "height"]:
		var world := NearcastWorld.create(
			{"radius": 60, "margin": 0, "use_height": kind != "ground"}
		)
		var ids := PackedInt64Array(range(-100, 0) + range(1, 101))
		var copies := {}
		for observer in range(1, 6):
			world.add_observer(observer)
			world.set_foci(observer, PackedInt64Array([ids[observer]]))
			copies[observer] = {}
		world.entities_left.connect(func(who, all): Array(all).map(func(id): copies[who].erase(id)))
		world.entities_entered.connect(
			func(who, all): Array(all).map(func(id): copies[who][id] = true)
		)
		for tick in 20:
			var points = PackedVector2Array() if kind == "2d" else PackedVector3Array()
			for id in ids:
				var at := Vector3(randi() % 300, randi() % 100, randi() % 300)
				points.append(Vector2(at.x, at.z) if kind == "2d" else at)
			same(world.set_positions(ids, points) if tick else world.add_entities(ids, points), 0)
			world.tick()
			for observer in copies:
				var wanted := []
				for row in ids.size():
					var offset = points[row] - points[observer]
					if kind == "ground":
						offset.y = 0
					if offset.length_squared() <= 3600:
						wanted.append(ids[row])
				same(sorted(copies[observer].keys()), wanted)


func test_entity_fields():
	var world := small_world()
	same(holds(world), [1, 2])
	world.set_entity_scope(1, -5)
	world.set_entity_layers(2, 1 << 31)
	world.set_entity_radius(3, 600)
	same(holds(world), [3])
	same([Array(world.get_leaves(1)), Array(world.get_enters(1))], [[1, 2], [3]])
	same(Array(world.get_leave_reasons(1)), ["scope", "layers"])
	world.set_entity_reach(1, NearcastWorld.REACH_WORLD)
	world.set_entity_owner(2, 1)
	world.set_entity_group(3, 9)
	same(holds(world), [1, 2])
	world.set_observer_groups(1, [9])
	world.set_entity_reach(1, NearcastWorld.REACH_SCOPE)
	same(holds(world), [2, 3])
	world.set_entity_required_layers(3, 4)
	same(holds(world), [2])
	world.set_observer_layers(1, 5)
	same(holds(world), [2, 3])
	world.set_observer_scope(1, -5)
	same(holds(world), [1])


func test_overrides_carriers_and_removal():
	var world := small_world()
	world.set_override(1, 1, NearcastWorld.OVERRIDE_NEVER)
	world.set_entity_layers(2, 0)
	world.set_override(1, 2, NearcastWorld.OVERRIDE_ALLOW)
	world.set_override(1, 3, NearcastWorld.OVERRIDE_ALWAYS)
	same(holds(world), [2, 3])
	world.set_override(1, 3, NearcastWorld.OVERRIDE_NONE)
	same(holds(world), [2])
	world.set_carrier(3, 2)
	same(holds(world), [2, 3])
	same(world.set_carrier(2, 3), ERR_CYCLIC_LINK)
	logged(["set_carrier"])
	world.resync(1)
	world.tick()
	same([Array(world.get_enters(1)), Array(world.get_holders(3))], [[2, 3], [1]])
	world.remove_entity(3)
	world.remove_entities([1, 2])
	same([holds(world), world.has_entity(2)], [[], false])


func test_budgets_caps_shares_and_searches():
	var world := small_world()
	world.set_observer_budget(1, 1)
	same([holds(world), holds(world)], [[1], [1, 2]])
	world.add_observer(2)
	world.share(2, 1)
	world.set_observer_cap(1, 1, 1)
	same(holds(world, 2), [1])
	world.unshare(2, 1)
	same(holds(world, 2), [])
	world.set_foci(2, [Vector3(400, 0, 0)], 100)
	same(holds(world, 2), [3])
	same(Array(world.find_entities(Vector2(0, 19), 100, 0, 0, 1)), [2])
	same(Array(world.find_observers(Vector2(390, 0), 20)), [2])
	world.set_origin(Vector2(500, 0))
	same(Array(world.find_entities(Vector2.ZERO, 5)), [3])
	same(world.explain(1, 3).is_empty(), false)
	world.remove_observer(2)
	same(world.has_observer(2), false)


func test_updates_fit_the_link_and_are_sent_again_when_lost():
	var world := small_world()
	world.enable_updates({"header_bytes": 4, "field_bytes": [12, 2], "owner_fields": 4})
	world.set_observer_link(1, 6, 100)
	world.set_entity_weight(2, 9)
	var sent := []
	world.entities_updated.connect(func(_who, ids, fields): sent.append([ids[0], fields[0]]))
	world.tick()
	same(world.touch([1, 2], 2 | 4), 0)
	world.tick()
	var lost := world.get_tick()
	same([Array(world.get_updated_entities(1)), Array(world.get_updated_fields(1))], [[2], [2]])
	same([world.get_link_stats(1).bytes_used, world.get_link_stats(1).pairs_waiting], [6, 1])
	same(world.explain_update(1, 1).is_empty(), false)
	world.tick()
	same(world.acknowledge(1, [world.get_tick()]) + world.acknowledge(1, [lost], true), 0)
	world.tick()
	world.tick()
	same(sent, [[2, 2], [1, 2], [2, 2]])


func test_tiers_say_what_is_due():
	var world := small_world()
	same(world.set_tiers([15, 50], [1, 4]), OK)
	var due := []
	for tick in 8:
		world.tick()
		due.append_array(world.get_due(1))
	same([due.count(1), due.count(2)], [8, 2])


func test_a_handler_may_change_the_world_but_not_tick_it():
	var world := small_world()
	world.add_observer(2)
	world.set_foci(2, [1])
	var codes := []
	var handler := func(_who, _ids): codes.append([world.remove_observer(2), world.tick()])
	world.entities_entered.connect(handler)
	same(holds(world), [1, 2])
	same(codes, [[OK, ERR_BUSY]])
	logged(["may not tick"])
	world.entities_entered.disconnect(handler)


func test_a_world_may_run_on_another_thread():
	var thread := Thread.new()
	thread.start(func(): return holds(small_world({"radius": 50, "threads": 2})))
	same(thread.wait_to_finish(), [1, 2])


func test_bad_input_changes_nothing_and_is_logged_once():
	var world := small_world()
	for repeat in 3:
		var points := PackedVector2Array([Vector2(NAN, 0), Vector2(30, 0)])
		same(world.set_positions([1, 3], points), 1)
		same(world.set_positions([1, 2, 3], points), 3)
		same(world.add_entities([8, 9], points), ERR_INVALID_PARAMETER)
		same(world.add_entity(8, "here"), ERR_INVALID_PARAMETER)
		same(world.add_entity(1, Vector2.ZERO), ERR_ALREADY_EXISTS)
		same(world.set_entity_layers(1, -1), ERR_INVALID_PARAMETER)
		same(world.set_entity_reach(1, 7), ERR_INVALID_PARAMETER)
		same(world.set_foci(1, 5), ERR_INVALID_PARAMETER)
		same(world.set_foci(1, [null]), ERR_INVALID_PARAMETER)
		same(world.get_held(50 + repeat).size(), 0)
	var causes := ["row 0", "2 rows", "row 0", "Vector2", "(1)", "`layers`", "REACH_"]
	logged(causes + ["`foci`", "Vector2", "(50)"])
	same("(52)" in world.get_last_error(), true)
	same(holds(world), [1, 2, 3])
	for options in [{"raduis": 5}, {"radius": "far"}, {"radius": -1}, {"precision": 1 << 40}]:
		same(NearcastWorld.create(options), null)
	logged(["`raduis` is not an option", "`radius` has the wrong type", "`radius`", "`precision`"])
	same(NearcastWorld.create({radius = 5, linger = 2.0}) != null, true)
