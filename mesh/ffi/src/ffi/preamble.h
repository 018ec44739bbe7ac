/*
 * Nearcast's mesh: one game world on many servers, which survives losing one.
 * Licence: MIT OR Apache-2.0. Generated from mesh/ffi/src/ffi; do not edit.
 *
 * The map is cut into zones. A worker simulates the entities of the zones that it holds, and a
 * gateway says what to send to its players. They find each other through a NATS broker with
 * JetStream. docs/mesh.md is the manual.
 *
 * LINKING
 *   Link with -lnearcast_mesh. This header takes statuses, constants and three structs from
 *   nearcast.h, but the library does not need that one's.
 *
 * RULES
 *   Those of nearcast.h hold here too: for calls, handles, pointers, results, threads and later
 *   releases. This library keeps its own messages, so ask nearcast_mesh_last_error.
 *   Only connect and close wait for the network. Each node has a thread for it, so a forked child
 *   must not use its parent's nodes.
 */
