extends Suite
## NearcastRespawnQueue.


func test_respawns_match_a_list_of_deadlines():
	seed(1)
	var queue := NearcastRespawnQueue.new()
	for spawner in 20:
		queue.add_spawners([spawner], {"cap": 3, "delay_min": spawner + 1})
	var heard := []
	queue.respawn_due.connect(func(spawner, count): heard.append([spawner, count]))
	var deadlines := []
	for now in 200:
		var spawner := randi() % 20
		if deadlines.filter(func(timer): return timer[1] == spawner).size() < 3:
			same(queue.report_death(spawner, now), OK)
			deadlines.append([now + spawner + 1, spawner])
		var due := deadlines.filter(func(timer): return timer[0] == now + 1)
		var wanted := sorted(due.map(func(timer): return timer[1]))
		deadlines = deadlines.filter(func(timer): return timer not in due)
		same(Array(queue.advance(1)), wanted)
		same(heard, wanted.map(func(id): return [id, 1]))
		heard.clear()


func test_a_death_that_is_reported_twice_counts_once():
	var queue := NearcastRespawnQueue.new()
	queue.add_spawners([7], {"cap": 3})
	same([queue.report_death(7, 1), queue.report_death(7, 1)], [OK, ERR_ALREADY_EXISTS])
	same(Array(queue.advance(0)), [7])


func test_budgets_refusals_and_changes():
	var queue := NearcastRespawnQueue.new()
	queue.add_spawners([7, 8], {"cap": 2, "live": 0, "delay_min": 8, "check_min": 5})
	queue.remove_spawners([8])
	same([queue.has_spawner(8), Array(queue.get_spawners())], [false, [7]])
	queue.rescale([7], 1, 4)
	same(Array(queue.advance(2, 1)), [7])
	var refuse := func(spawner, count): queue.refuse(spawner, count)
	queue.respawn_due.connect(refuse)
	same(Array(queue.advance(0)), [7])
	queue.respawn_due.disconnect(refuse)
	same([queue.advance(4.5).size(), queue.advance(0.5).size()], [0, 1])
	queue.configure_spawners([7], {"cap": 3, "delay_min": 1.5})
	same(Array(queue.get_times_left(7)), [1.5])


func test_a_seed_fixes_the_delays_and_a_spawner_can_be_restored():
	var times := []
	for seed in [1, 1, 2]:
		var queue := NearcastRespawnQueue.with_seed(seed)
		queue.add_spawners([7], {"cap": 3, "live": 1, "delay_min": 30, "delay_max": 60})
		times.append(queue.get_times_left(7))
		var settings := queue.get_settings(7)
		var copy := NearcastRespawnQueue.new()
		copy.add_spawners([7], settings.merged({"live": 3}, true))
		same(copy.report_deaths([7, 7], [1, 2], times[-1]), 0)
		same([copy.get_settings(7), copy.get_times_left(7)], [settings, times[-1]])
	same([times[0] == times[1], times[0] == times[2]], [true, false])


func test_bad_input_changes_nothing_and_is_logged_once():
	var queue := NearcastRespawnQueue.new()
	queue.add_spawners([7], {"live": 0, "delay_min": 1})
	for repeat in 3:
		for delta in [NAN, -1, INF, 1e18]:
			same(queue.advance(delta).size(), 0)
		same(queue.add_spawners([8], {"delay": 1}), ERR_INVALID_PARAMETER)
		same(queue.add_spawners([8, 7], {}), ERR_ALREADY_EXISTS)
		same(queue.report_death(9, 1), ERR_DOES_NOT_EXIST)
		same(queue.report_deaths([7, 7], [1]), 2)
	logged(["`delta`", "`delay` is not an option", "row 1", "(9)", "`objects`"])
	same("`objects`" in queue.get_last_error(), true)
	same([Array(queue.get_spawners()), Array(queue.advance(1))], [[7], [7]])
