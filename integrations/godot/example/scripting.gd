extends SceneTree
## World and the respawn queue. Run it with `godot --headless --script scripting.gd`.

const PLAYER := 1
const HERO := 10
const WOLF := 11
const CAMP := 7
const POSITION := 1
const HEALTH := 2


func _initialize() -> void:
	var world := NearcastWorld.create({"radius": 50})
	world.add_entities([HERO, WOLF], PackedVector3Array([Vector3.ZERO, Vector3(200, 0, 0)]))
	world.add_observer(PLAYER)
	world.set_foci(PLAYER, [HERO])
	world.entities_left.connect(despawn)
	world.entities_entered.connect(spawn)
	world.tick()

	world.set_positions([WOLF], PackedVector3Array([Vector3(30, 0, 0)]))
	world.tick()

	world.enable_updates({"moved_fields": POSITION, "header_bytes": 4, "field_bytes": [12, 2]})
	world.set_observer_link(PLAYER, 1200)
	world.entities_updated.connect(send_fields)
	world.touch([WOLF], HEALTH)
	world.tick()

	var queue := NearcastRespawnQueue.new()
	queue.add_spawners([CAMP], {"cap": 3, "delay_min": 30, "delay_max": 60})
	queue.report_death(CAMP, WOLF)
	for spawner in queue.advance(60.0):
		print("respawn at ", spawner)
	quit()


func despawn(observer: int, entities: PackedInt64Array) -> void:
	print(observer, " forgets ", entities)


func spawn(observer: int, entities: PackedInt64Array) -> void:
	print(observer, " spawns ", entities)


func send_fields(observer: int, entities: PackedInt64Array, fields: PackedInt64Array) -> void:
	print(observer, " is sent fields ", fields, " of ", entities)
