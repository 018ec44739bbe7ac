class_name Suite
extends SceneTree
## Runs each `test_` method. An error in the engine's log fails the test, unless it expects it.


class Errors:
	extends Logger
	var lines: Array[String] = []

	func _log_error(_function, _file, _line, code, rationale, _notify, _type, _traces) -> void:
		lines.append(code + rationale)


var errors := Errors.new()
var failures: Array[String] = []
var checks := 0


func _initialize() -> void:
	OS.add_logger(errors)
	await process_frame
	var results := [0, 0]
	for method in get_script().get_script_method_list():
		if not method.name.begins_with("test_"):
			continue
		await call(method.name)
		await clean_up()
		failures.append_array(errors.lines)
		if checks == 0:
			failures.append("checked nothing")
		for failure in failures.slice(0, 10):
			print("FAILED ", method.name, ": ", failure)
		results[int(not failures.is_empty())] += 1
		failures.clear()
		errors.lines.clear()
		checks = 0
	print("%d passed, %d failed" % results)
	OS.remove_logger(errors)
	quit(results[1])


func clean_up() -> void:
	await process_frame


func same(found, wanted, what := "") -> void:
	checks += 1
	if found != wanted:
		var line = get_stack()[1].line if get_stack().size() > 1 else 0
		failures.append("line %d %s: found %s, wanted %s" % [line, what, found, wanted])


## The log has exactly one error for each of these phrases, in order.
func logged(phrases: Array) -> void:
	same(errors.lines.size(), phrases.size(), str(errors.lines))
	for number in mini(phrases.size(), errors.lines.size()):
		same(phrases[number] in errors.lines[number], true, errors.lines[number])
	errors.lines.clear()


static func sorted(values) -> Array:
	var array := Array(values).duplicate()
	array.sort()
	return array
