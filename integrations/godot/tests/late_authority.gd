extends Node3D


func _ready() -> void:
	set_multiplayer_authority(12345)
