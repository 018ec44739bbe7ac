extends SceneTree
## Opens each class's page in the editor's help. Run it with `--editor`.

const PHRASES := {
	"NearcastVisibility": ["Sends each peer only", "How far a peer sees", "Decides now who sees"],
	"NearcastWorld": ["Takes positions", "The usual rules apply", "what an observer must spawn"],
	"NearcastRespawnQueue": ["Says which spawners are due", "Gives back objects"],
}


func _initialize() -> void:
	await create_timer(1).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await process_frame
	var failed := 0
	for title in PHRASES:
		var page := await read_page(title)
		var missing: Array = PHRASES[title].filter(func(phrase): return phrase not in page)
		if missing or "There is currently no description" in page or "[method" in page:
			failed += 1
			print("FAILED ", title, " lacks ", missing, " or another description:\n", page)
	print("%d passed, %d failed" % [PHRASES.size() - failed, failed])
	quit(failed)


## The editor writes its pages on another thread, and has no signal for when that is done.
func read_page(title: String) -> String:
	var editor := EditorInterface.get_script_editor()
	for attempt in 120:
		editor.goto_help("class_name:" + title)
		await create_timer(0.5).timeout
		for help in editor.find_children(title, "EditorHelp", true, false):
			var labels := help.find_children("", "RichTextLabel", false, false)
			if labels[0].get_parsed_text():
				return labels[0].get_parsed_text()
	return ""
