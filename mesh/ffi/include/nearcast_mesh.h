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

#ifndef NEARCAST_MESH_H
#define NEARCAST_MESH_H

#include "nearcast.h"

/**
 * The revision of the ABI that this header describes. It rises when calls are added.
 */
#define NEARCAST_MESH_ABI_VERSION 1

/**
 * The worker holds no zone, so it can own nothing.
 */
#define NEARCAST_MESH_ERROR_NO_ZONE 100

/**
 * No broker could be reached, or TLS failed.
 */
#define NEARCAST_MESH_ERROR_UNREACHABLE 101

/**
 * The broker refused the credentials.
 */
#define NEARCAST_MESH_ERROR_DENIED 102

/**
 * JetStream is off, or refused the mesh's bucket or stream.
 */
#define NEARCAST_MESH_ERROR_STORAGE 103

/**
 * The mesh of that name has another map, or was stored in another format.
 */
#define NEARCAST_MESH_ERROR_MISMATCH 104

/**
 * A buffer of this many bytes holds any message of `nearcast_mesh_last_error`.
 */
#define NEARCAST_MESH_MESSAGE_CAPACITY 1024

/**
 * A buffer of this many bytes holds all that `nearcast_mesh_take_log` keeps.
 */
#define NEARCAST_MESH_LOG_CAPACITY 65536

/**
 * The most bytes of state that one entity may have, or one message to it: 16 MiB.
 */
#define NEARCAST_MESH_MAX_STATE_BYTES 16777216

/**
 * The entity crossed a border between two workers.
 */
#define NEARCAST_MESH_CAUSE_HANDOVER 1

/**
 * Its whole zone changed hands. If the last holder died, it has the state that was last stored.
 */
#define NEARCAST_MESH_CAUSE_ZONE 2

/**
 * The worker's lease ran out, or was renewed after that with nothing lost.
 */
#define NEARCAST_MESH_CAUSE_LEASE 3

/**
 * The player must forget the entity.
 */
#define NEARCAST_MESH_EVENT_LEAVE 0

/**
 * The player must be sent all of the entity.
 */
#define NEARCAST_MESH_EVENT_ENTER 1

/**
 * The player must be sent some fields of an entity that it holds.
 */
#define NEARCAST_MESH_EVENT_UPDATE 2

/**
 * The entity has moved.
 */
#define NEARCAST_MESH_FIELD_POSITION 1

/**
 * Its state has changed.
 */
#define NEARCAST_MESH_FIELD_STATE 2

/**
 * It has boarded a carrier, or got off.
 */
#define NEARCAST_MESH_FIELD_CARRIER 4

/**
 * A node's settings, fixed when it starts. Fill it with `nearcast_mesh_options_init` first.
 *
 * Strings are UTF-8, and null leaves one at its default. The first node of a mesh stores the fields
 * from `origin` to `precision`, and a node that differs in those is `NEARCAST_MESH_ERROR_MISMATCH`.
 */
typedef struct nearcast_mesh_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * 1 to take the strings that are null from `NATS_URL`, `NATS_USER`, `NATS_PASSWORD`,
   * `NATS_CREDS`, `NATS_NKEY`, `NATS_CA`, `NATS_CERT` and `NATS_KEY`. The default is 0.
   */
  uint32_t use_environment;
  /**
   * The lowest corner of zone 0, on the ground. The default is -2,048 on both axes.
   */
  double origin[2];
  /**
   * The edge of a zone. The default is 512.
   */
  double zone_size;
  /**
   * How many zones there are along x. The default is 8.
   */
  uint32_t columns;
  /**
   * How many there are along the ground's other axis. The default is 8.
   */
  uint32_t rows;
  /**
   * As in `nearcast_world_options`. The ground is x and y with `NEARCAST_AXES_XY`, else x and z.
   */
  uint32_t axes;
  /**
   * As in `nearcast_world_options`. Positions reach gateways in whole steps.
   */
  int32_t precision;
  /**
   * As in `nearcast_world_options`, for each gateway's world.
   */
  double radius;
  /**
   * As in `nearcast_world_options`.
   */
  double margin;
  /**
   * As in `nearcast_world_options`.
   */
  uint32_t linger;
  /**
   * As in `nearcast_world_options`: the threads that work on a gateway's tick.
   */
  uint32_t threads;
  /**
   * How long a worker may act without an answer from the broker, and go without a tick. Its zones
   * pass to others a little later. From 200 to an hour; the default is 2,500.
   */
  uint32_t lease_ms;
  /**
   * How often a zone that has changed is stored, and so how much a worker's death can undo. From
   * 10 to an hour; the default is 1,000.
   */
  uint32_t checkpoint_interval_ms;
  /**
   * How long starting the node may take. The default is 20,000.
   */
  uint32_t timeout_ms;
  /**
   * On how many servers JetStream keeps the mesh, if this node creates it: up to 5. The default,
   * 0, means 3 in a cluster and 1 otherwise.
   */
  uint32_t replicas;
  /**
   * The most MiB that wait to be sent, and the most that wait for a tick. More is dropped, and
   * repaired as a loss is. A whole zone must fit. The default is 256.
   */
  uint32_t queue_mib;
  /**
   * 1 if the server expects the TLS handshake before its greeting. The default is 0.
   */
  uint32_t tls_first;
  /**
   * Keeps meshes on one broker apart: 1 to 64 letters, digits, `-` and `_`. The default is
   * `nearcast`.
   */
  const char *name;
  /**
   * URLs with commas between them. Only these are dialled, so list every server of a cluster. The
   * default is port 4222 of 127.0.0.1.
   */
  const char *servers;
  /**
   * A user's name or, with no password, a token.
   */
  const char *user;
  /**
   * The user's password.
   */
  const char *password;
  /**
   * A `.creds` file, with a user's JWT and seed.
   */
  const char *credentials_file;
  /**
   * A file with an NKey seed.
   */
  const char *nkey_file;
  /**
   * A PEM file of the authorities to trust in place of the system's. It makes TLS required.
   */
  const char *tls_ca_file;
  /**
   * A PEM file with this node's certificate. It makes TLS required.
   */
  const char *tls_certificate_file;
  /**
   * A PEM file with that certificate's key.
   */
  const char *tls_key_file;
} nearcast_mesh_options;

/**
 * Holds some zones, and owns the entities in them.
 *
 * On each step of the game, call `nearcast_mesh_worker_tick`, apply its lists, simulate, and pass on
 * what changed.
 */
typedef struct nearcast_mesh_worker {
  /**
   * Opaque. 0 is no worker.
   */
  uint64_t bits;
} nearcast_mesh_worker;

/**
 * A worker's standing in the mesh. Later releases may append fields.
 */
typedef struct nearcast_mesh_worker_info {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * 1 if its lease holds at this moment. Ask before an act that others cannot ignore, such as a
   * payment: the process may have been paused since the last tick.
   */
  uint32_t holds_lease;
  /**
   * The latest tick whose earlier changes are stored. A wait for it is void once the entity has been
   * lost or, for a removal, once its zone has.
   */
  uint64_t stored_tick;
  /**
   * 1 once it has finished leaving, so that destroying it loses nothing.
   */
  uint32_t has_left;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_mesh_worker_info;

/**
 * What a node holds now, and what it has done since it started. What is not its job stays 0.
 *
 * Its metrics have more counters. Later releases may append fields.
 */
typedef struct nearcast_mesh_stats {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * 1 while the node is connected to the broker.
   */
  uint32_t connected;
  /**
   * Entities that a worker owns, or that a gateway has a copy of.
   */
  uint64_t entities;
  /**
   * Zones that a worker holds, or that a gateway watches.
   */
  uint64_t zones;
  /**
   * Watched zones of which a gateway has no current copy.
   */
  uint64_t zones_waiting;
  /**
   * Entities handed to another worker.
   */
  uint64_t handovers_sent;
  /**
   * Entities taken from another worker.
   */
  uint64_t handovers_received;
  /**
   * Bytes sent to other nodes.
   */
  uint64_t bytes_sent;
  /**
   * Bytes received from other nodes.
   */
  uint64_t bytes_received;
  /**
   * Bytes of checkpoints and handovers written to JetStream.
   */
  uint64_t bytes_stored;
} nearcast_mesh_stats;

/**
 * An entity that has been read from a node. All fields are 0 if the node does not have it.
 */
typedef struct nearcast_mesh_entity {
  /**
   * Its name in the whole mesh.
   */
  uint64_t id;
  /**
   * What it rides in, or 0.
   */
  uint64_t carrier;
  /**
   * Where it is. A rider has its outermost carrier's position.
   */
  double position[3];
  /**
   * Its scope.
   */
  uint64_t scope;
  /**
   * The player that owns it, or 0.
   */
  uint64_t owner;
  /**
   * Where its state starts in `states`.
   */
  uint64_t state_start;
  /**
   * How many bytes of state it has.
   */
  uint64_t state_size;
} nearcast_mesh_entity;

/**
 * The size of a worker's news. Apply the lists in this order, since an id may be lost and gained.
 */
typedef struct nearcast_mesh_worker_summary {
  /**
   * The tick's number, counted from 1.
   */
  uint64_t tick;
  /**
   * For `nearcast_mesh_worker_lost`.
   */
  uint64_t lost_count;
  /**
   * For `nearcast_mesh_worker_zones_lost`.
   */
  uint64_t zones_lost_count;
  /**
   * For `nearcast_mesh_worker_zones_gained`.
   */
  uint64_t zones_gained_count;
  /**
   * For `nearcast_mesh_worker_gained`.
   */
  uint64_t gained_count;
  /**
   * For `nearcast_mesh_worker_messages`.
   */
  uint64_t message_count;
  /**
   * The bytes of all those messages.
   */
  uint64_t message_bytes;
} nearcast_mesh_worker_summary;

/**
 * An entity that the worker now owns, or no longer owns.
 */
typedef struct nearcast_mesh_transfer {
  /**
   * The entity.
   */
  uint64_t id;
  /**
   * A `NEARCAST_MESH_CAUSE_*`.
   */
  uint32_t cause;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_mesh_transfer;

/**
 * A zone that the worker now holds.
 */
typedef struct nearcast_mesh_zone {
  /**
   * Its row times the map's columns, plus its column.
   */
  uint32_t zone;
  /**
   * 1 if it has never been stored. If so, add its first entities before the next tick, within its
   * square. They then exist exactly once, whoever dies.
   */
  uint32_t is_new;
  /**
   * Higher than any earlier holder's. A database of the game's can refuse writes from lower terms.
   */
  uint64_t term;
  /**
   * The lowest corner of its square on the ground, which it includes.
   */
  double min[2];
  /**
   * The highest corner, which it does not.
   */
  double max[2];
} nearcast_mesh_zone;

/**
 * What a player sent with `nearcast_mesh_gateway_send`.
 */
typedef struct nearcast_mesh_message {
  /**
   * The sender.
   */
  uint64_t player;
  /**
   * An entity that this worker owns, or 0 if it was sent to a place.
   */
  uint64_t entity;
  /**
   * Where it starts in `bytes`.
   */
  uint64_t start;
  /**
   * How many bytes it has.
   */
  uint64_t size;
} nearcast_mesh_message;

/**
 * Serves players: it copies the zones near them, and says what to send to each.
 */
typedef struct nearcast_mesh_gateway {
  /**
   * Opaque. 0 is no gateway.
   */
  uint64_t bits;
} nearcast_mesh_gateway;

/**
 * The size of a gateway's news.
 */
typedef struct nearcast_mesh_gateway_summary {
  /**
   * The tick's number, counted from 1.
   */
  uint64_t tick;
  /**
   * For `nearcast_mesh_gateway_events`.
   */
  uint64_t event_count;
  /**
   * For `nearcast_mesh_gateway_listed`.
   */
  uint64_t listed_count;
} nearcast_mesh_gateway_summary;

/**
 * One thing to tell one player.
 */
typedef struct nearcast_mesh_event {
  /**
   * Whom to tell.
   */
  uint64_t player;
  /**
   * What it is about.
   */
  uint64_t entity;
  /**
   * A `NEARCAST_MESH_EVENT_*`.
   */
  uint32_t kind;
  /**
   * For an enter or an update, the entity's index in `nearcast_mesh_gateway_listed`.
   */
  uint32_t row;
  /**
   * For an update, the `NEARCAST_MESH_FIELD_*` bits to send.
   */
  uint32_t fields;
  /**
   * For a leave, its `NEARCAST_REASON_*`.
   */
  uint32_t reason;
} nearcast_mesh_event;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's ABI revision. It serves a program built with any `NEARCAST_MESH_ABI_VERSION` up to
 * this.
 */
uint32_t nearcast_mesh_abi_version(void);

/**
 * How many workers and gateways are alive in the process. Meant for leak tests.
 */
size_t nearcast_mesh_live_handle_count(void);

/**
 * As `nearcast_last_error`, for the calls of this library.
 */
size_t nearcast_mesh_last_error(char *message, size_t capacity);

/**
 * Moves the lines that all nodes have logged since the last call into `text`.
 *
 * Each has a time, a level and a newline. `*size` counts the 0 byte after the last, so it is 1 if
 * there are none. When the log is full, its oldest lines are dropped.
 */
nearcast_status nearcast_mesh_take_log(char *text, size_t capacity, size_t *size);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_mesh_options_init(struct nearcast_mesh_options *options, size_t size);

/**
 * The same as `nearcast_entity_options_init`, for a program that links only this library.
 */
nearcast_status nearcast_mesh_entity_options_init(nearcast_entity_options *options, size_t size);

/**
 * Connects, and creates the mesh if it is new. `options` may be null, for the defaults.
 *
 * This waits for the broker, up to `timeout_ms`. Zones come in later ticks.
 */
nearcast_status nearcast_mesh_worker_connect(const struct nearcast_mesh_options *options,
                                             struct nearcast_mesh_worker *worker);

/**
 * Stores the worker's zones, gives them up, waits for that, and destroys it.
 *
 * If the broker takes longer than `timeout_ms`, it fails and the zones go back to what was last
 * stored. The handle is destroyed either way.
 */
nearcast_status nearcast_mesh_worker_close(struct nearcast_mesh_worker worker, uint32_t timeout_ms);

/**
 * Frees a worker and joins its thread. To the mesh it has died, unless it has left first.
 */
nearcast_status nearcast_mesh_worker_destroy(struct nearcast_mesh_worker worker);

/**
 * Begins to store its zones and give them up, without waiting. Keep ticking until `has_left`.
 */
nearcast_status nearcast_mesh_worker_leave(struct nearcast_mesh_worker worker);

/**
 * Reads its standing. `size` is the `sizeof` of `info`.
 */
nearcast_status nearcast_mesh_worker_get_info(struct nearcast_mesh_worker worker,
                                              struct nearcast_mesh_worker_info *info,
                                              size_t size);

/**
 * Reads its counters. `size` is the `sizeof` of `stats`.
 */
nearcast_status nearcast_mesh_worker_get_stats(struct nearcast_mesh_worker worker,
                                               struct nearcast_mesh_stats *stats,
                                               size_t size);

/**
 * Copies its counters in Prometheus's text format. `*size` counts the 0 byte at the end.
 */
nearcast_status nearcast_mesh_worker_metrics(struct nearcast_mesh_worker worker,
                                             char *text,
                                             size_t capacity,
                                             size_t *size);

/**
 * Adds an entity, with an id that no worker has. `options` may be null, for the defaults.
 *
 * `carrier` is 0, or an entity that this worker owns. `state` goes to the entity's next worker, into
 * checkpoints, and to gateways. An entity that is outside this worker's zones is handed over.
 */
nearcast_status nearcast_mesh_worker_add_entity(struct nearcast_mesh_worker worker,
                                                uint64_t entity,
                                                double x,
                                                double y,
                                                double z,
                                                uint64_t carrier,
                                                const nearcast_entity_options *options,
                                                const uint8_t *state,
                                                size_t state_size);

/**
 * Removes an entity from the game. Its riders get off where they are.
 */
nearcast_status nearcast_mesh_worker_remove_entity(struct nearcast_mesh_worker worker,
                                                   uint64_t entity);

/**
 * Puts an entity aboard a carrier that this worker owns too. With a `carrier` of 0 it gets off.
 */
nearcast_status nearcast_mesh_worker_set_carrier(struct nearcast_mesh_worker worker,
                                                 uint64_t entity,
                                                 uint64_t carrier);

/**
 * Replaces an entity's options.
 */
nearcast_status nearcast_mesh_worker_set_entity_options(struct nearcast_mesh_worker worker,
                                                        uint64_t entity,
                                                        const nearcast_entity_options *options);

/**
 * Reads an entity's options. `size` is the `sizeof` of `options`.
 */
nearcast_status nearcast_mesh_worker_get_entity_options(struct nearcast_mesh_worker worker,
                                                        uint64_t entity,
                                                        nearcast_entity_options *options,
                                                        size_t size);

/**
 * Moves entities. Each position is x, y and z, and a stride is the distance in bytes between rows.
 *
 * A rider's row has no effect. Bad rows are skipped and reported. `report` may be null.
 */
nearcast_status nearcast_mesh_worker_set_positions_f64(struct nearcast_mesh_worker worker,
                                                       const uint64_t *ids,
                                                       size_t id_stride,
                                                       const double *positions,
                                                       size_t position_stride,
                                                       size_t count,
                                                       nearcast_batch_report *report);

/**
 * The same, for floats.
 */
nearcast_status nearcast_mesh_worker_set_positions_f32(struct nearcast_mesh_worker worker,
                                                       const uint64_t *ids,
                                                       size_t id_stride,
                                                       const float *positions,
                                                       size_t position_stride,
                                                       size_t count,
                                                       nearcast_batch_report *report);

/**
 * Replaces the state of `count` entities. Bytes that have not changed are not sent again.
 *
 * `states` has them end to end, `states_size` bytes in all and at most 64 MiB. `sizes` has the size
 * of each, or is null if they are all alike. Bad rows are skipped and reported. `report` may be null.
 */
nearcast_status nearcast_mesh_worker_set_states(struct nearcast_mesh_worker worker,
                                                const uint64_t *ids,
                                                const uint32_t *sizes,
                                                size_t count,
                                                const uint8_t *states,
                                                size_t states_size,
                                                nearcast_batch_report *report);

/**
 * Reads `count` entities into `entities`, and their states into `states`, end to end.
 *
 * `id_stride` is the distance in bytes between ids. `*size` gets the bytes of all the states. If that
 * exceeds `capacity`, nothing else is written: grow the buffer and call again.
 */
nearcast_status nearcast_mesh_worker_read_entities(struct nearcast_mesh_worker worker,
                                                   const uint64_t *ids,
                                                   size_t id_stride,
                                                   size_t count,
                                                   struct nearcast_mesh_entity *entities,
                                                   uint8_t *states,
                                                   size_t capacity,
                                                   size_t *size);

/**
 * Copies the ids of all that it owns, in no promised order.
 */
nearcast_status nearcast_mesh_worker_entities(struct nearcast_mesh_worker worker,
                                              uint64_t *ids,
                                              size_t capacity,
                                              size_t *count);

/**
 * Sends what has changed since the last tick, and finds what the worker has gained and lost.
 *
 * It never waits for the network. `summary` may be null.
 */
nearcast_status nearcast_mesh_worker_tick(struct nearcast_mesh_worker worker,
                                          struct nearcast_mesh_worker_summary *summary);

/**
 * Copies the entities to stop simulating, riders before their carriers.
 */
nearcast_status nearcast_mesh_worker_lost(struct nearcast_mesh_worker worker,
                                          struct nearcast_mesh_transfer *transfers,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the zones that it no longer holds.
 */
nearcast_status nearcast_mesh_worker_zones_lost(struct nearcast_mesh_worker worker,
                                                uint32_t *zones,
                                                size_t capacity,
                                                size_t *count);

/**
 * Copies the zones that it now holds.
 */
nearcast_status nearcast_mesh_worker_zones_gained(struct nearcast_mesh_worker worker,
                                                  struct nearcast_mesh_zone *zones,
                                                  size_t capacity,
                                                  size_t *count);

/**
 * Copies the entities to simulate, carriers before their riders.
 *
 * To read them, give `&transfers->id` and `sizeof *transfers` to `nearcast_mesh_worker_read_entities`.
 */
nearcast_status nearcast_mesh_worker_gained(struct nearcast_mesh_worker worker,
                                            struct nearcast_mesh_transfer *transfers,
                                            size_t capacity,
                                            size_t *count);

/**
 * Copies the messages from players, and their bytes end to end.
 *
 * Both `*count` and `*size` are set, even if a buffer is too small.
 */
nearcast_status nearcast_mesh_worker_messages(struct nearcast_mesh_worker worker,
                                              struct nearcast_mesh_message *messages,
                                              size_t capacity,
                                              size_t *count,
                                              uint8_t *bytes,
                                              size_t byte_capacity,
                                              size_t *size);

/**
 * Connects, and creates the mesh if it is new. `options` may be null, for the defaults.
 *
 * This waits for the broker, up to `timeout_ms`.
 */
nearcast_status nearcast_mesh_gateway_connect(const struct nearcast_mesh_options *options,
                                              struct nearcast_mesh_gateway *gateway);

/**
 * Frees a gateway and joins its threads.
 */
nearcast_status nearcast_mesh_gateway_destroy(struct nearcast_mesh_gateway gateway);

/**
 * Reads its counters. `size` is the `sizeof` of `stats`.
 */
nearcast_status nearcast_mesh_gateway_get_stats(struct nearcast_mesh_gateway gateway,
                                                struct nearcast_mesh_stats *stats,
                                                size_t size);

/**
 * Copies its counters in Prometheus's text format. `*size` counts the 0 byte at the end.
 */
nearcast_status nearcast_mesh_gateway_metrics(struct nearcast_mesh_gateway gateway,
                                              char *text,
                                              size_t capacity,
                                              size_t *size);

/**
 * Adds a player that holds nothing and has no foci. Its id is the one that entities name as owner.
 *
 * It looks into `scope`, and can see the `layers`. Entities have scope 0 and layers 1 by default.
 */
nearcast_status nearcast_mesh_gateway_add_player(struct nearcast_mesh_gateway gateway,
                                                 uint64_t player,
                                                 uint64_t scope,
                                                 uint32_t layers);

/**
 * Removes a player. It gets no leaves.
 */
nearcast_status nearcast_mesh_gateway_remove_player(struct nearcast_mesh_gateway gateway,
                                                    uint64_t player);

/**
 * Replaces the places that a player looks from, with up to `NEARCAST_MAX_FOCI`.
 *
 * The gateway finds what its players own anywhere on the map. It can follow any other entity once
 * that has come near a focus.
 */
nearcast_status nearcast_mesh_gateway_set_foci(struct nearcast_mesh_gateway gateway,
                                               uint64_t player,
                                               const nearcast_focus *foci,
                                               size_t count);

/**
 * Sends a player's bytes, such as input, to the worker that owns an entity.
 *
 * The gateway must have a copy of the entity. The bytes arrive at most once, and may be lost around
 * a handover or a fault.
 */
nearcast_status nearcast_mesh_gateway_send(struct nearcast_mesh_gateway gateway,
                                           uint64_t player,
                                           uint64_t entity,
                                           const uint8_t *bytes,
                                           size_t size);

/**
 * The same, to the worker that holds a place, as when a player who has no entity yet joins.
 *
 * The message names entity 0. Repeat it until it has had its effect.
 */
nearcast_status nearcast_mesh_gateway_send_at(struct nearcast_mesh_gateway gateway,
                                              uint64_t player,
                                              double x,
                                              double y,
                                              double z,
                                              const uint8_t *bytes,
                                              size_t size);

/**
 * As `nearcast_world_resync`: for a client that reconnects, and must be sent everything again.
 */
nearcast_status nearcast_mesh_gateway_resync(struct nearcast_mesh_gateway gateway, uint64_t player);

/**
 * As `nearcast_world_set_observer_scope`.
 */
nearcast_status nearcast_mesh_gateway_set_player_scope(struct nearcast_mesh_gateway gateway,
                                                       uint64_t player,
                                                       uint64_t scope);

/**
 * As `nearcast_world_set_observer_layers`.
 */
nearcast_status nearcast_mesh_gateway_set_player_layers(struct nearcast_mesh_gateway gateway,
                                                        uint64_t player,
                                                        uint32_t layers);

/**
 * As `nearcast_world_set_observer_budget`.
 */
nearcast_status nearcast_mesh_gateway_set_player_budget(struct nearcast_mesh_gateway gateway,
                                                        uint64_t player,
                                                        uint32_t budget);

/**
 * As `nearcast_world_set_observer_groups`.
 */
nearcast_status nearcast_mesh_gateway_set_player_groups(struct nearcast_mesh_gateway gateway,
                                                        uint64_t player,
                                                        const uint64_t *groups,
                                                        size_t count);

/**
 * As `nearcast_world_set_observer_link`, where each update costs 1.
 */
nearcast_status nearcast_mesh_gateway_set_player_link(struct nearcast_mesh_gateway gateway,
                                                      uint64_t player,
                                                      uint32_t updates_per_tick,
                                                      uint32_t ack_ticks);

/**
 * Says whether a player got the updates of a tick. If `is_lost` is 1, they are listed again.
 */
nearcast_status nearcast_mesh_gateway_acknowledge(struct nearcast_mesh_gateway gateway,
                                                  uint64_t player,
                                                  uint64_t tick,
                                                  uint32_t is_lost);

/**
 * As `nearcast_world_set_tiers`: how often what is far away is updated.
 */
nearcast_status nearcast_mesh_gateway_set_tiers(struct nearcast_mesh_gateway gateway,
                                                const nearcast_tier *tiers,
                                                size_t count);

/**
 * Copies the ids that a player holds as of the last tick.
 */
nearcast_status nearcast_mesh_gateway_held(struct nearcast_mesh_gateway gateway,
                                           uint64_t player,
                                           uint64_t *ids,
                                           size_t capacity,
                                           size_t *count);

/**
 * Applies what the workers have sent, and finds each player's leaves, enters and updates.
 *
 * It never waits for the network. It fails only if the system runs out of memory, and the gateway
 * must then be destroyed. `summary` may be null.
 */
nearcast_status nearcast_mesh_gateway_tick(struct nearcast_mesh_gateway gateway,
                                           struct nearcast_mesh_gateway_summary *summary);

/**
 * Copies the last tick's events: by ascending player, its leaves, then its enters, then its updates.
 *
 * A rider leaves before its carrier, and enters after it.
 */
nearcast_status nearcast_mesh_gateway_events(struct nearcast_mesh_gateway gateway,
                                             struct nearcast_mesh_event *events,
                                             size_t capacity,
                                             size_t *count);

/**
 * Copies the ids that the last tick's enters and updates name, each once.
 *
 * Give them to `nearcast_mesh_gateway_read_entities`, and each event's `row` finds its entity.
 */
nearcast_status nearcast_mesh_gateway_listed(struct nearcast_mesh_gateway gateway,
                                             uint64_t *ids,
                                             size_t capacity,
                                             size_t *count);

/**
 * As `nearcast_mesh_worker_read_entities`, for the gateway's copies as of the last tick.
 *
 * It has more than its players may see, so send a player only what its events name.
 */
nearcast_status nearcast_mesh_gateway_read_entities(struct nearcast_mesh_gateway gateway,
                                                    const uint64_t *ids,
                                                    size_t id_stride,
                                                    size_t count,
                                                    struct nearcast_mesh_entity *entities,
                                                    uint8_t *states,
                                                    size_t capacity,
                                                    size_t *size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NEARCAST_MESH_H */
