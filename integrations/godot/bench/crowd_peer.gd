extends MultiplayerPeerExtension
## Stands in for many clients. It drops each packet, and sums the spawns and despawns.

const COMMAND_MASK := 7
const SPAWN := 4
const DESPAWN := 5

var spawns := 0
var checksum := 0
var _target := 0


func _put_packet_script(packet: PackedByteArray) -> Error:
	var command := packet[0] & COMMAND_MASK
	if command == SPAWN:
		spawns += 1
		# It ends with the node's position.
		checksum += hash(packet.slice(-12)) * _target
	elif command == DESPAWN:
		checksum -= _target
	return OK


func _set_target_peer(peer: int) -> void:
	_target = peer


func _get_connection_status() -> ConnectionStatus:
	return CONNECTION_CONNECTED


func _get_unique_id() -> int:
	return 1


func _get_available_packet_count() -> int:
	return 0


func _is_server_relay_supported() -> bool:
	return false


func _set_transfer_channel(_channel: int) -> void:
	pass


func _set_transfer_mode(_mode: TransferMode) -> void:
	pass


func _poll() -> void:
	pass


func _close() -> void:
	pass
