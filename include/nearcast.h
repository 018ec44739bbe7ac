/*
 * Nearcast: who sees what, what respawns when, and which part belongs to which owner.
 * Licence: MIT OR Apache-2.0. Generated from src/ffi by `cargo xtask generate`; do not edit.
 *
 * LINKING
 *   `cargo rustc --release --lib --crate-type cdylib,staticlib` writes a shared and a static
 *   library to target/release. Link either with -lnearcast.
 *   The static one also needs, on Linux, -lpthread -ldl -lm.
 *
 * CALLS
 *   Names are nearcast_<object>_<verb>. The object comes first, then inputs, then outputs.
 *   get_* fills in one value or struct, *_count gives a number, and a plural copies a list.
 *   A call that can fail returns a nearcast_status, and nearcast_last_error names the cause.
 *   A refused call changes nothing and writes no output. Per-tick batches are the exception:
 *   they skip bad rows, and say so in a nearcast_batch_report. A yes or no is a uint32_t, 0 or 1.
 *
 * HANDLES
 *   Objects are small values, not pointers. Copy them freely, and destroy each once.
 *   A zero, destroyed or wrong-type handle is an error, never a crash.
 *
 * POINTER RULES
 *   A pointer is valid for the stated number of items until the call returns, and no output
 *   overlaps another argument. NULL is an error, except for an array of no items and where a
 *   comment allows it. Nearcast keeps none of your pointers, and gives out none of its own.
 *
 * RESULTS
 *   Lists are copied into your buffer: (items, capacity, count). *count gets the number there
 *   are. If that exceeds capacity, no item is written and the status is
 *   NEARCAST_ERROR_BUFFER_TOO_SMALL: grow the buffer and call again. Nothing is lost.
 *
 * THREADS
 *   Any thread may call anything, destroy included. Calls on one object take turns, and
 *   unrelated objects never wait for each other. Nearcast never calls back into your code.
 *
 * YOUR PROCESS
 *   A forked child may use and destroy any object that no other thread was calling at the fork.
 *   Floating-point traps and rounding modes do not affect a call, and are left as they were.
 *
 * LATER RELEASES
 *   They only add: functions, constants, and fields at the end of structs that start with `size`.
 *   Be ready for a status, reason or other constant that you do not know.
 *   An answer changes only if it was a wrong result or a leak, and CHANGELOG.md then says what to do.
 */

#ifndef NEARCAST_H
#define NEARCAST_H

#include <stddef.h>
#include <stdint.h>

/**
 * The revision of the ABI that this header describes. It rises when calls are added.
 */
#define NEARCAST_ABI_VERSION 2

/**
 * The call succeeded.
 */
#define NEARCAST_OK 0

/**
 * An argument is outside its range.
 */
#define NEARCAST_ERROR_INVALID 1

/**
 * An id that must exist does not.
 */
#define NEARCAST_ERROR_UNKNOWN_ID 2

/**
 * An id that must be new is present.
 */
#define NEARCAST_ERROR_EXISTS 3

/**
 * A carrier would ride in itself.
 */
#define NEARCAST_ERROR_CYCLE 4

/**
 * The entity rides in a carrier, which decides this for it.
 */
#define NEARCAST_ERROR_CARRIED 5

/**
 * A count or size is past its stated limit.
 */
#define NEARCAST_ERROR_LIMIT 6

/**
 * The system has no memory for the request.
 */
#define NEARCAST_ERROR_OUT_OF_MEMORY 7

/**
 * The object is in the middle of a tick.
 */
#define NEARCAST_ERROR_BUSY 8

/**
 * The call does not fit the calls before it.
 */
#define NEARCAST_ERROR_OUT_OF_ORDER 9

/**
 * A pointer that is needed is null.
 */
#define NEARCAST_ERROR_NULL 10

/**
 * A handle is zero, destroyed or of another type.
 */
#define NEARCAST_ERROR_HANDLE 11

/**
 * The result does not fit. `*count` has the size needed, and nothing is lost.
 */
#define NEARCAST_ERROR_BUFFER_TOO_SMALL 12

/**
 * Nearcast hit a fault of its own. The call's objects now refuse everything but destroy.
 */
#define NEARCAST_ERROR_PANICKED 13

/**
 * Height is y, as in Unity, Godot and Bevy.
 */
#define NEARCAST_UP_AXIS_Y 0

/**
 * Height is z, as in Unreal and Source.
 */
#define NEARCAST_UP_AXIS_Z 1

/**
 * The most rows that one input array may have: 2^26.
 */
#define NEARCAST_MAX_BATCH_ROWS 67108864

/**
 * The most threads that one object may work on, the calling thread included.
 */
#define NEARCAST_MAX_THREADS 256

/**
 * A buffer of this many bytes holds any message of `nearcast_last_error`.
 */
#define NEARCAST_MESSAGE_CAPACITY 256

/**
 * The most regions that the box of one collect call may touch: 2^24.
 */
#define NEARCAST_MAX_COLLECTED_REGIONS 16777216

/**
 * The tolerance for `nearcast_grid_matches` that allows for a trip through `float`.
 */
#define NEARCAST_GRID_TOLERANCE 0.001

/**
 * The container index that means no container.
 */
#define NEARCAST_CONTAINER_NONE 65535

/**
 * The container index of one that is carried by the entity `net_id`.
 */
#define NEARCAST_CONTAINER_DYNAMIC 65534

/**
 * The container index of one that was registered as `net_id` while the game runs.
 */
#define NEARCAST_CONTAINER_RUNTIME 65533

/**
 * In a region, where a scan of the regions near a player finds it.
 */
#define NEARCAST_PLACEMENT_REGION 0

/**
 * In the list of items that are visible from beyond the scan's radius.
 */
#define NEARCAST_PLACEMENT_WIDE 1

/**
 * In the list of items that everyone sees.
 */
#define NEARCAST_PLACEMENT_GLOBAL 2

/**
 * That was its carrier already.
 */
#define NEARCAST_LINK_UNCHANGED 0

/**
 * It is now the carrier's last rider.
 */
#define NEARCAST_LINK_LINKED 1

/**
 * It got off.
 */
#define NEARCAST_LINK_DETACHED 2

/**
 * The item is absent. The request is not remembered.
 */
#define NEARCAST_LINK_UNKNOWN_ITEM 3

/**
 * The carrier is the item itself, or rides in it. The old link stays.
 */
#define NEARCAST_LINK_CYCLE 4

/**
 * How many gateways one publisher serves.
 */
#define NEARCAST_MAX_GATEWAYS 64

/**
 * The gateways that hold an entity wherever it is, such as its owner's.
 */
#define NEARCAST_MASK_STICKY 0

/**
 * The gateways that hold an entity while it sits in the wide list.
 */
#define NEARCAST_MASK_WIDE 1

/**
 * The gateways that hold an entity while it sits in a region, besides that region's.
 */
#define NEARCAST_MASK_REACH 2

/**
 * `nearcast_index_add` of `id` to the region `target`, with `value`.
 */
#define NEARCAST_CHANGE_ADD 1

/**
 * `nearcast_index_add_wide` of `id`, with `value`.
 */
#define NEARCAST_CHANGE_ADD_WIDE 2

/**
 * `nearcast_index_add_global` of `id`, with `value`.
 */
#define NEARCAST_CHANGE_ADD_GLOBAL 3

/**
 * `nearcast_index_move` of `id` to the region `target`.
 */
#define NEARCAST_CHANGE_MOVE 4

/**
 * `nearcast_index_set_carrier` of `id` to the carrier `target`.
 */
#define NEARCAST_CHANGE_SET_CARRIER 5

/**
 * `nearcast_index_remove` of `id`. It also drops the entity's stored masks.
 */
#define NEARCAST_CHANGE_REMOVE 6

/**
 * `nearcast_publisher_subscribe` of `gateway` to the region `target`.
 */
#define NEARCAST_CHANGE_SUBSCRIBE 7

/**
 * `nearcast_publisher_unsubscribe` of `gateway` from the region `target`.
 */
#define NEARCAST_CHANGE_UNSUBSCRIBE 8

/**
 * `nearcast_publisher_add_gateway` of `gateway`, with no receiver.
 */
#define NEARCAST_CHANGE_ADD_GATEWAY 9

/**
 * `nearcast_publisher_remove_gateway` of `gateway`. It makes the batch look at every entity.
 */
#define NEARCAST_CHANGE_REMOVE_GATEWAY 10

/**
 * Sets the sticky mask of `id` to `target`.
 */
#define NEARCAST_CHANGE_SET_STICKY_MASK 11

/**
 * Sets the wide mask of `id` to `target`.
 */
#define NEARCAST_CHANGE_SET_WIDE_MASK 12

/**
 * Sets the reach mask of `id` to `target`.
 */
#define NEARCAST_CHANGE_SET_REACH_MASK 13

/**
 * The update starts from the empty set. Only its first message is asked.
 */
#define NEARCAST_SUBSCRIBE_FULL 1

/**
 * This is the update's last message.
 */
#define NEARCAST_SUBSCRIBE_COMMIT 2

/**
 * The message is part of an open update, or a harmless resend.
 */
#define NEARCAST_APPLIED_ACCEPTED 0

/**
 * The message ended an update. Pass the receiver to the publisher now.
 */
#define NEARCAST_APPLIED_COMMITTED 1

/**
 * The set is back at the last commit. The gateway should send a full update.
 */
#define NEARCAST_APPLIED_REJECTED 2

/**
 * The message was not rejected.
 */
#define NEARCAST_REJECTION_NONE 0

/**
 * The gateway uses another grid. A full update will not help.
 */
#define NEARCAST_REJECTION_GRID 1

/**
 * A delta does not build on the last commit.
 */
#define NEARCAST_REJECTION_BASE 2

/**
 * The set does not have the stated count and hash.
 */
#define NEARCAST_REJECTION_CHECKSUM 3

/**
 * The slot's mask is complete.
 */
#define NEARCAST_NEED_NOTHING 0

/**
 * The entity sits in the wide list, and only you know its audience.
 */
#define NEARCAST_NEED_WIDE 1

/**
 * The entity sits in a region, and you may add gateways that see it from afar.
 */
#define NEARCAST_NEED_REACH 2

/**
 * A tick of a scheduler visits this fraction of its list, rounded up.
 */
#define NEARCAST_FRAMES_PER_SWEEP 60

/**
 * The most spawners that one scheduler or one queue holds: 2^26.
 */
#define NEARCAST_MAX_SPAWNERS 67108864

/**
 * The largest cap of a spawner.
 */
#define NEARCAST_QUEUE_MAX_CAP 65535

/**
 * The most timers that one batch may start: 2^26.
 */
#define NEARCAST_QUEUE_MAX_NEW_TIMERS 67108864

/**
 * Every time and duration of a queue is at least 0 and below this: 2^62.
 */
#define NEARCAST_QUEUE_TIME_LIMIT 4611686018427387904

/**
 * As the budget of a tick: return everything that is due.
 */
#define NEARCAST_QUEUE_NO_BUDGET 4294967295

/**
 * As the delay of a death: draw one from the spawner's range.
 */
#define NEARCAST_QUEUE_DRAW_DELAY -1

/**
 * Flag of an owner or a definition: it belongs to a tool's preview copy. Temp rows match only
 * each other.
 */
#define NEARCAST_OWNER_TEMP 1

/**
 * Flag of an owner: it is a curve, with two ends and no transform.
 */
#define NEARCAST_OWNER_CURVE 2

/**
 * No rule found an owner, and the part keeps its current one, which may be 0.
 */
#define NEARCAST_OWNER_MATCH_NONE 0

/**
 * The owner is a transform whose seven numbers equal the definition's.
 */
#define NEARCAST_OWNER_MATCH_TRANSFORM 1

/**
 * The owner is a curve whose start and end equal the definition's.
 */
#define NEARCAST_OWNER_MATCH_CURVE 2

/**
 * The owner is the nearest curve, however far. Only for a part with no current owner.
 */
#define NEARCAST_OWNER_MATCH_NEAREST 3

/**
 * Distance is measured along x and z: the ground where y is up, as in Unity.
 */
#define NEARCAST_AXES_XZ 0

/**
 * Distance is measured along x and y: a 2D game, or the ground where z is up.
 */
#define NEARCAST_AXES_XY 1

/**
 * Distance is measured along all three axes.
 */
#define NEARCAST_AXES_XYZ 2

/**
 * The fastest instructions that the processor has.
 */
#define NEARCAST_INSTRUCTION_SET_AUTO 0

/**
 * Plain code, which runs anywhere.
 */
#define NEARCAST_INSTRUCTION_SET_PORTABLE 1

/**
 * On every x86-64 processor.
 */
#define NEARCAST_INSTRUCTION_SET_SSE2 2

/**
 * On most x86-64 processors since 2013.
 */
#define NEARCAST_INSTRUCTION_SET_AVX2 3

/**
 * On every 64-bit Arm processor.
 */
#define NEARCAST_INSTRUCTION_SET_NEON 4

/**
 * An entity is seen from within the enter radius.
 */
#define NEARCAST_REACH_NEAR 0

/**
 * An entity is seen from anywhere in its scope.
 */
#define NEARCAST_REACH_SCOPE 1

/**
 * An entity is seen from every scope.
 */
#define NEARCAST_REACH_WORLD 2

/**
 * The most foci that `nearcast_world_set_foci` takes.
 */
#define NEARCAST_MAX_FOCI 16

/**
 * No exception: the usual rules apply.
 */
#define NEARCAST_OVERRIDE_NONE 0

/**
 * The entity is held at any distance and whatever the layers, as if the observer owned it.
 */
#define NEARCAST_OVERRIDE_ALWAYS 1

/**
 * The entity passes the layers and the group, and is otherwise treated as usual.
 */
#define NEARCAST_OVERRIDE_ALLOW 2

/**
 * The entity is never held, and nor is anything that it carries.
 */
#define NEARCAST_OVERRIDE_NEVER 3

/**
 * The most views that one observer may have.
 */
#define NEARCAST_MAX_VIEWS 65536

/**
 * The most groups that one observer may be in.
 */
#define NEARCAST_MAX_GROUPS 65536

/**
 * The most sources that one observer may share.
 */
#define NEARCAST_MAX_SOURCES 65536

/**
 * The most parts that a tick may be split into.
 */
#define NEARCAST_MAX_PARTS 1024

/**
 * What `nearcast_world_read_reasons` gives for an enter.
 */
#define NEARCAST_NO_REASON 255

/**
 * The `bytes_per_tick` of a link with no limit, which is the default.
 */
#define NEARCAST_UNLIMITED_BYTES 4294967295

/**
 * The most ticks that a link may wait for an answer.
 */
#define NEARCAST_MAX_ACK_TICKS 1024

/**
 * The observer does not hold the entity.
 */
#define NEARCAST_WAIT_NOT_HELD 0

/**
 * Nothing is pending.
 */
#define NEARCAST_WAIT_UP_TO_DATE 1

/**
 * The link's `bytes_per_tick` is 0.
 */
#define NEARCAST_WAIT_PAUSED 2

/**
 * The pair was last sent less than its period ago.
 */
#define NEARCAST_WAIT_PERIOD 3

/**
 * It was eligible, but updates with higher scores used the link's bytes.
 */
#define NEARCAST_WAIT_BYTES 4

/**
 * The most update tiers that a world may have.
 */
#define NEARCAST_MAX_TIERS 8

/**
 * A buffer of this many bytes holds any text of `nearcast_world_explain_text` or
 * `nearcast_world_explain_update_text`.
 */
#define NEARCAST_EXPLANATION_CAPACITY 320

/**
 * Out: the override is `NEARCAST_OVERRIDE_NEVER`.
 */
#define NEARCAST_REASON_NEVER 0

/**
 * Out: the entity is in a scope that the observer does not look into.
 */
#define NEARCAST_REASON_SCOPE 1

/**
 * Out: its carrier is out.
 */
#define NEARCAST_REASON_CARRIER 2

/**
 * In: the observer owns it or has `NEARCAST_OVERRIDE_ALWAYS` on it, or a claim passes up to it.
 */
#define NEARCAST_REASON_CLAIMED 3

/**
 * Out: it does not pass the layers.
 */
#define NEARCAST_REASON_LAYERS 4

/**
 * In: its carrier is in.
 */
#define NEARCAST_REASON_RIDING 5

/**
 * In: its reach is not `NEARCAST_REACH_NEAR`.
 */
#define NEARCAST_REASON_REACH 6

/**
 * In: it is within the enter radius.
 */
#define NEARCAST_REASON_NEAR 7

/**
 * In: it is held, and within the leave radius.
 */
#define NEARCAST_REASON_MARGIN 8

/**
 * In: it is held, within twice the leave radius, and has not used up its linger.
 */
#define NEARCAST_REASON_LINGER 9

/**
 * Out: it is too far away.
 */
#define NEARCAST_REASON_FAR 10

/**
 * Out: the observer is not in its group.
 */
#define NEARCAST_REASON_GROUP 11

/**
 * In: one of the observer's sources holds it.
 */
#define NEARCAST_REASON_SHARED 12

/**
 * Out: nearer ones fill the observer's cap. Only a leave has this reason.
 */
#define NEARCAST_REASON_CAPPED 13

/**
 * Out: it was removed from the world. Only a leave has this reason.
 */
#define NEARCAST_REASON_REMOVED 14

/**
 * A buffer of this many bytes holds any picture.
 */
#define NEARCAST_PICTURE_CAPACITY 1048576

/**
 * `NEARCAST_OK`, or a `NEARCAST_ERROR_*`. Later releases may add errors.
 */
typedef int32_t nearcast_status;

/**
 * A point or a size.
 */
typedef struct nearcast_double3 {
  /**
   * The first axis.
   */
  double x;
  /**
   * The second axis.
   */
  double y;
  /**
   * The third axis.
   */
  double z;
} nearcast_double3;

/**
 * How space is cut into regions. Fill it in yourself, or call `nearcast_grid_init`.
 *
 * Keys and geometry give `NEARCAST_ERROR_INVALID` on a grid that is not valid, and for NaN on an
 * axis in use. An infinite position is clamped to the outermost region on its side.
 */
typedef struct nearcast_grid {
  /**
   * A region's size.
   */
  struct nearcast_double3 edge;
  /**
   * Where region 0 starts.
   */
  struct nearcast_double3 offset;
  /**
   * 1 if regions are columns of endless height, and no height is ever read. Otherwise 0. Height
   * is y, or z if `edge.z` is infinite: see `nearcast_grid_set_up_axis`.
   */
  uint32_t planar;
  /**
   * Padding, never read.
   */
  uint32_t reserved;
} nearcast_grid;

/**
 * The rows that a per-tick batch skipped. Its rows stand alone, so the others took effect.
 *
 * If any was skipped, `nearcast_last_error` describes the first.
 */
typedef struct nearcast_batch_report {
  /**
   * How many rows were skipped.
   */
  uint32_t skipped;
  /**
   * The first of them, counted from 0. It is 0 if there was none.
   */
  uint32_t first_row;
  /**
   * Why it was skipped, or `NEARCAST_OK`.
   */
  nearcast_status first_status;
} nearcast_batch_report;

/**
 * A region's coordinates.
 */
typedef struct nearcast_coord {
  /**
   * From -2^20 to 2^20 - 1.
   */
  int32_t x;
  /**
   * Likewise. It is 0 on a planar grid where y is up.
   */
  int32_t y;
  /**
   * Likewise.
   */
  int32_t z;
} nearcast_coord;

/**
 * A region's box. It includes `min` and not `max`.
 */
typedef struct nearcast_bounds {
  /**
   * The lowest corner.
   */
  struct nearcast_double3 min;
  /**
   * The highest corner.
   */
  struct nearcast_double3 max;
} nearcast_bounds;

/**
 * Items by region, with carriers that move as one unit.
 *
 * An item has a non-zero id, a 64-bit value of yours, the placement it asked for, and perhaps a
 * link to a carrier. The carrier may be absent; such a link is pending. After every call, each item
 * sits at the own placement of its outermost present carrier, its root.
 */
typedef struct nearcast_index {
  /**
   * Opaque. 0 is no index.
   */
  uint64_t bits;
} nearcast_index;

/**
 * An index's totals. They go by where items sit, not by their own placement.
 */
typedef struct nearcast_index_totals {
  /**
   * All items.
   */
  uint32_t items;
  /**
   * The regions that hold at least one.
   */
  uint32_t regions;
  /**
   * The items in the wide list.
   */
  uint32_t wide;
  /**
   * The items in the global list.
   */
  uint32_t global;
} nearcast_index_totals;

/**
 * Where an item is. For an absent item, all fields are 0.
 */
typedef struct nearcast_place {
  /**
   * 1 if the item is present.
   */
  uint32_t found;
  /**
   * A `NEARCAST_PLACEMENT_*`.
   */
  uint32_t placement;
  /**
   * Its region, or 0 in the wide and global lists.
   */
  uint64_t region;
} nearcast_place;

/**
 * An item, as a bucket lists it.
 */
typedef struct nearcast_entry {
  /**
   * Its id.
   */
  uint64_t id;
  /**
   * The value stored with it.
   */
  uint64_t value;
} nearcast_entry;

/**
 * The messages that a change of mask calls for.
 */
typedef struct nearcast_rebucket {
  /**
   * The gateways that gain the entity.
   */
  uint64_t spawn;
  /**
   * The gateways that lose it.
   */
  uint64_t forget;
} nearcast_rebucket;

/**
 * Knows which gateways want each region. It does not record what a gateway has been sent.
 *
 * Gateways are numbered from 0 to 63, and a mask has a bit for each. A call does nothing for -1,
 * which hosts pass for a gateway that has no bit. The calls that publish refuse any other number
 * with `NEARCAST_ERROR_INVALID`; the rest ignore it, as Nebula's do.
 */
typedef struct nearcast_publisher {
  /**
   * Opaque. 0 is no publisher.
   */
  uint64_t bits;
} nearcast_publisher;

/**
 * The worker's copy of what one gateway wants, kept from its snapshots and deltas.
 */
typedef struct nearcast_receiver {
  /**
   * Opaque. 0 is no receiver.
   */
  uint64_t bits;
} nearcast_receiver;

/**
 * A publisher's totals.
 */
typedef struct nearcast_publisher_totals {
  /**
   * The linked gateways: the audience of a global entity.
   */
  uint64_t linked_mask;
  /**
   * How many regions some gateway wants.
   */
  uint64_t subscribed_regions;
  /**
   * How many items sat in regions at the last `nearcast_publisher_build_groups`.
   */
  uint64_t total_entities;
  /**
   * How many of those sat in regions that some gateway wants.
   */
  uint64_t filtered_entities;
} nearcast_publisher_totals;

/**
 * The occupied regions that one set of gateways wants.
 */
typedef struct nearcast_group {
  /**
   * The gateways. It is never 0.
   */
  uint64_t mask;
  /**
   * How many regions it has in `nearcast_publisher_group_regions`.
   */
  uint32_t region_count;
  /**
   * How many items sit in them.
   */
  uint32_t entity_count;
} nearcast_group;

/**
 * What a call published. The lists wait in the publisher until the next such call.
 *
 * Each entity's net change is listed once: who held it before the call, against who holds it
 * after. Send all of `nearcast_publisher_spawns`, then all of `nearcast_publisher_forgets`.
 */
typedef struct nearcast_publication {
  /**
   * The length of the spawn list.
   */
  uint32_t spawn_count;
  /**
   * The length of the forget list.
   */
  uint32_t forget_count;
  /**
   * The rows that were skipped.
   */
  struct nearcast_batch_report report;
} nearcast_publication;

/**
 * Lists the followers of a handover: the riders that leave this worker with their ship.
 *
 * Nothing is published about them, though they look like orphans once the ship is removed.
 */
typedef struct nearcast_handover {
  /**
   * Opaque. 0 is no scope.
   */
  uint64_t bits;
} nearcast_handover;

/**
 * One row of `nearcast_publisher_publish`. Fields that its kind does not name are not read.
 */
typedef struct nearcast_change {
  /**
   * A `NEARCAST_CHANGE_*`.
   */
  uint32_t kind;
  /**
   * The gateway.
   */
  int32_t gateway;
  /**
   * The entity.
   */
  uint64_t id;
  /**
   * A region, a carrier or a mask.
   */
  uint64_t target;
  /**
   * The value to store with a new entity.
   */
  uint64_t value;
} nearcast_change;

/**
 * One entity, and the gateways to tell about it.
 */
typedef struct nearcast_notice {
  /**
   * The entity.
   */
  uint64_t id;
  /**
   * The gateways' mask. It is never 0.
   */
  uint64_t gateways;
} nearcast_notice;

/**
 * One message of an update. All of an update's messages have the same `seq`.
 */
typedef struct nearcast_subscribe_message {
  /**
   * The update's number.
   */
  uint32_t seq;
  /**
   * The update that a delta builds on.
   */
  uint32_t base_seq;
  /**
   * `NEARCAST_SUBSCRIBE_*` bits.
   */
  uint32_t flags;
  /**
   * How many regions the set must have after the commit.
   */
  uint32_t set_count;
  /**
   * The `nearcast_subscription_hash` that it must have then.
   */
  uint64_t set_hash;
  /**
   * The gateway's grid. It is read as the wire carries it, rounded to `float`.
   */
  struct nearcast_grid grid;
  /**
   * Regions to put in, after `remove`.
   */
  const uint64_t *add;
  /**
   * The length of `add`.
   */
  size_t add_count;
  /**
   * Regions to take out.
   */
  const uint64_t *remove;
  /**
   * The length of `remove`.
   */
  size_t remove_count;
  /**
   * The regions that the gateway's players look from. Only a commit's are kept.
   */
  const uint64_t *foci_regions;
  /**
   * The length of `foci_regions`.
   */
  size_t foci_region_count;
  /**
   * The entities that the gateway asks for by name. Only a commit's are kept.
   */
  const uint64_t *entities;
  /**
   * The length of `entities`.
   */
  size_t entity_count;
} nearcast_subscribe_message;

/**
 * A receiver's state. While an update is open, the set shows the changes so far.
 */
typedef struct nearcast_receiver_state {
  /**
   * The grid that messages must match. One that is not valid matches all.
   */
  struct nearcast_grid grid;
  /**
   * The `nearcast_subscription_hash` of the set.
   */
  uint64_t hash;
  /**
   * How many regions the set has.
   */
  uint64_t count;
  /**
   * The number of the last committed update.
   */
  uint32_t seq;
  /**
   * 1 if an update is open.
   */
  uint32_t is_staging;
} nearcast_receiver_state;

/**
 * Turns what a gateway wants from one worker into the snapshots and deltas that a receiver follows.
 */
typedef struct nearcast_sender {
  /**
   * Opaque. 0 is no sender.
   */
  uint64_t bits;
} nearcast_sender;

/**
 * A handover scope's totals.
 */
typedef struct nearcast_handover_totals {
  /**
   * How many handovers are open.
   */
  uint64_t depth;
  /**
   * How many followers there are.
   */
  uint64_t followers;
} nearcast_handover_totals;

/**
 * Publishes one change at a time. One object is reused for every change.
 *
 * Capture the item, change the index, and resolve. Then send spawns from the first slot to the
 * last, and forgets from the last to the first, each by `nearcast_publisher_rebucket_bits`.
 */
typedef struct nearcast_transition {
  /**
   * Opaque. 0 is no transition.
   */
  uint64_t bits;
} nearcast_transition;

/**
 * One entity of a transition. Until the resolve, `to`, `to_region` and `after` are 0.
 */
typedef struct nearcast_slot {
  /**
   * The entity.
   */
  uint64_t id;
  /**
   * Its region at the capture, or 0 if it sat in none.
   */
  uint64_t from_region;
  /**
   * Its region now, or `from_region` if it sits in none or is gone.
   */
  uint64_t to_region;
  /**
   * Its mask at the capture.
   */
  uint64_t before;
  /**
   * Its mask now, or `before` if it is gone or follows a handover.
   */
  uint64_t after;
  /**
   * Where it sat at the capture: a `NEARCAST_PLACEMENT_*`.
   */
  uint16_t from;
  /**
   * Where it sits now, or `from` if it is gone.
   */
  uint16_t to;
  /**
   * A `NEARCAST_NEED_*`: what `nearcast_transition_supply_masks` may add.
   */
  uint32_t need;
} nearcast_slot;

/**
 * A list of the spawners that have work, of which each tick visits a slice, in the order
 * of FishMMO's `ObjectSpawnerScheduler`. Their timers stay with you. Any value is a legal id.
 *
 * That order can pass a member over for ever. So one that has gone 600 ticks without a visit gets
 * an extra visit at the start of a tick, and none waits more than 1,200.
 *
 * New code is better served by `nearcast_queue`, whose ticks cost only what is due.
 */
typedef struct nearcast_scheduler {
  /**
   * Opaque. 0 is no scheduler.
   */
  uint64_t bits;
} nearcast_scheduler;

/**
 * Keeps a timer for every empty place of every spawner, and says each tick which are due.
 *
 * Times and durations are in one unit of your choice. Only a tick moves the queue's clock: every
 * other call happens at the last tick's time.
 */
typedef struct nearcast_queue {
  /**
   * Opaque. 0 is no queue.
   */
  uint64_t bits;
} nearcast_queue;

/**
 * A spawner's settings, and how many of its objects are alive. Ranges include both ends.
 */
typedef struct nearcast_spawner {
  /**
   * Your name for it. Any value is legal, 0 included.
   */
  uint64_t id;
  /**
   * How many objects it keeps alive, at most `NEARCAST_QUEUE_MAX_CAP`.
   */
  uint32_t cap;
  /**
   * How many are alive now.
   */
  uint32_t live;
  /**
   * The shortest time from a death to its respawn.
   */
  int64_t delay_min;
  /**
   * The longest time from a death to its respawn.
   */
  int64_t delay_max;
  /**
   * The shortest time from a refusal to the next offer.
   */
  int64_t check_min;
  /**
   * The longest time from a refusal to the next offer.
   */
  int64_t check_max;
} nearcast_spawner;

/**
 * Some objects at one spawner: those to spawn, or those that you give back.
 */
typedef struct nearcast_respawn {
  /**
   * The spawner.
   */
  uint64_t id;
  /**
   * How many objects, at least 1.
   */
  uint32_t count;
  /**
   * Keeps the size the same on every platform. Written as 0, and never read.
   */
  uint32_t reserved;
} nearcast_respawn;

/**
 * One timer of a spawner.
 */
typedef struct nearcast_timer {
  /**
   * The time until it is due, never below 0.
   */
  int64_t time_left;
  /**
   * The object whose death started it, or 0 if `has_object` is 0.
   */
  uint64_t object;
  /**
   * 1 if `nearcast_queue_despawned_objects` started it, else 0.
   */
  uint32_t has_object;
  /**
   * Keeps the size the same on every platform. Written as 0.
   */
  uint32_t reserved;
} nearcast_timer;

/**
 * A resolver's settings. Fill it with `nearcast_resolver_options_init` first.
 */
typedef struct nearcast_resolver_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * How many threads work on a large batch, the caller's included: 1 to `NEARCAST_MAX_THREADS`.
   * The default, 1, starts none. Never changes an answer.
   */
  uint32_t threads;
  /**
   * What a difference in height is multiplied by in a distance: 0 to 1, by default 0.001.
   */
  float y_scale;
  /**
   * The `NEARCAST_UP_AXIS_*` that `y_scale` applies to, by default Y.
   */
  uint32_t up_axis;
} nearcast_resolver_options;

/**
 * Matches parts to their owners. It holds only options, scratch memory and threads.
 */
typedef struct nearcast_resolver {
  /**
   * Opaque. 0 is no resolver.
   */
  uint64_t bits;
} nearcast_resolver;

/**
 * Something that can own parts: a transform, such as a building, or a curve, such as a road.
 */
typedef struct nearcast_owner_candidate {
  /**
   * Its id, which is not 0. Ids are not checked for repeats.
   */
  uint64_t entity;
  /**
   * Its prefab: any value.
   */
  uint64_t prefab;
  /**
   * Its position, or a curve's start.
   */
  float position[3];
  /**
   * Its quaternion as x, y, z, w. A curve has its end in x, y and z, and its w is ignored.
   */
  float rotation[4];
  /**
   * Any of `NEARCAST_OWNER_TEMP` and `NEARCAST_OWNER_CURVE`.
   */
  uint32_t flags;
} nearcast_owner_candidate;

/**
 * A part's description of its owner.
 */
typedef struct nearcast_owner_definition {
  /**
   * The owner that the part has now, or 0. Only an exact match replaces one.
   */
  uint64_t current_owner;
  /**
   * The prefab wanted.
   */
  uint64_t prefab;
  /**
   * The position wanted, or the curve's start.
   */
  float position[3];
  /**
   * The rotation wanted, or the curve's end in x, y and z. All four must be valid numbers.
   */
  float rotation[4];
  /**
   * 0 or `NEARCAST_OWNER_TEMP`.
   */
  uint32_t flags;
} nearcast_owner_definition;

/**
 * The answer to one definition.
 */
typedef struct nearcast_owner_result {
  /**
   * The part's owner from now on, or 0.
   */
  uint64_t owner;
  /**
   * How it was found: a `NEARCAST_OWNER_MATCH_*`.
   */
  uint32_t matched;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_owner_result;

/**
 * A world's settings, fixed at creation. Fill it with `nearcast_world_options_init` first.
 */
typedef struct nearcast_world_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * A `NEARCAST_AXES_*`, by default XZ. An axis that is left out is not even checked.
   */
  uint32_t axes;
  /**
   * The world measures in whole steps of 2^-precision units, and reaches 2^30 steps each way.
   * From -16 to 16. The default, 6, makes a step 1.6 cm if the unit is a metre.
   */
  int32_t precision;
  /**
   * For how many ticks an entity is kept beyond the margin: up to 65,535, by default 0. Past
   * twice the leave radius, which is the enter radius plus the margin, it leaves at once.
   */
  uint32_t linger;
  /**
   * The enter radius where neither entity nor focus has one. The default is 120.
   */
  double radius;
  /**
   * How far beyond the enter radius a held entity is kept. The default is 16.
   */
  double margin;
  /**
   * The width of the grid's cells. The default, 0, follows the radii of the foci. Never changes
   * a result.
   */
  double cell_size;
  /**
   * How many threads work on a tick, the caller's included: 1 to `NEARCAST_MAX_THREADS`. The
   * default, 1, starts none. Never changes a result.
   */
  uint32_t threads;
  /**
   * A `NEARCAST_INSTRUCTION_SET_*` that the processor has, by default AUTO. Never changes a result.
   */
  uint32_t instruction_set;
  /**
   * A tick that would list more enters than this shares them between the observers that have
   * arrivals instead, as a budget. Claims and whole ships can exceed it. The default is 2^25.
   */
  uint32_t max_enters;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_world_options;

/**
 * Entities, observers, and who holds what.
 *
 * Change it with any number of calls, then call `nearcast_world_tick` and
 * `nearcast_world_read_changes`, which tell each observer what to forget and what to spawn. An
 * observer *holds* an entity from its enter to its leave. Ids are any numbers but 0, and entities
 * and observers have separate ones.
 */
typedef struct nearcast_world {
  /**
   * Opaque. 0 is no world.
   */
  uint64_t bits;
} nearcast_world;

/**
 * The fields of a new entity. Fill it with `nearcast_entity_options_init` first.
 */
typedef struct nearcast_entity_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * A `NEARCAST_REACH_*`, by default NEAR.
   */
  uint32_t reach;
  /**
   * The scene, match or instance that it is in. The default is 0.
   */
  uint64_t scope;
  /**
   * An observer that holds it at any distance, and need not exist yet. The default, 0, is none.
   */
  uint64_t owner;
  /**
   * Its own enter radius, which beats the focus's and the world's. The default, 0, is none.
   */
  double radius;
  /**
   * An observer must have one of these bits. The default is 1, and 0 makes it owner-only.
   */
  uint32_t layers;
  /**
   * An observer must have all of these bits. The default is 0.
   */
  uint32_t required_layers;
  /**
   * An observer must be in this group. The default, 0, is everybody's.
   */
  uint64_t group;
} nearcast_entity_options;

/**
 * An entity as it is now. Lengths and positions have been cut to whole steps.
 *
 * Later releases may append fields.
 */
typedef struct nearcast_entity_info {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * A `NEARCAST_REACH_*`.
   */
  uint32_t reach;
  /**
   * Its root's position, from the current origin. An axis that does not count is 0.
   */
  double position[3];
  /**
   * What it rides in, or 0.
   */
  uint64_t carrier;
  /**
   * Its outermost carrier, or itself.
   */
  uint64_t root;
  /**
   * Its root's scope.
   */
  uint64_t scope;
  /**
   * Its owner, or 0.
   */
  uint64_t owner;
  /**
   * Its own enter radius, or 0.
   */
  double radius;
  /**
   * Its layers.
   */
  uint32_t layers;
  /**
   * The layers that it requires.
   */
  uint32_t required_layers;
  /**
   * Its group, or 0.
   */
  uint64_t group;
  /**
   * Its weight in updates: 1 unless it has been set.
   */
  uint32_t weight;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_entity_info;

/**
 * The fields of a new observer. Fill it with `nearcast_observer_options_init` first.
 */
typedef struct nearcast_observer_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * The layers that it can see. The default is 1, so any other is hidden until it is granted.
   */
  uint32_t layers;
  /**
   * The scene, match or instance that it looks into. The default is 0.
   */
  uint64_t scope;
  /**
   * See `nearcast_world_set_observer_budget`. The default, 0, is no limit.
   */
  uint32_t budget;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_observer_options;

/**
 * A place that an observer looks from. Zero it first: `{.entity = id}` follows an entity.
 *
 * A following focus is inactive while the id does not exist, or is in another scope than the
 * observer.
 */
typedef struct nearcast_focus {
  /**
   * The entity to follow, unless it is fixed.
   */
  uint64_t entity;
  /**
   * Its enter radius, which beats the world's. 0 is none.
   */
  double radius;
  /**
   * Where it is, if it is fixed.
   */
  double position[3];
  /**
   * 1 for a fixed point, and 0 to follow `entity`.
   */
  uint32_t is_fixed;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_focus;

/**
 * An override for one pair.
 */
typedef struct nearcast_override {
  /**
   * Whose override it is.
   */
  uint64_t observer;
  /**
   * What it is on.
   */
  uint64_t entity;
  /**
   * A `NEARCAST_OVERRIDE_*`.
   */
  uint32_t rule;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_override;

/**
 * An observer as it is now. Later releases may append fields.
 */
typedef struct nearcast_observer_info {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * The layers that it can see.
   */
  uint32_t layers;
  /**
   * Its scope.
   */
  uint64_t scope;
  /**
   * Its budget, or 0.
   */
  uint32_t budget;
  /**
   * How many roots its cap allows, or 0 if it has none.
   */
  uint32_t cap;
  /**
   * The layers that count against the cap.
   */
  uint32_t cap_layers;
  /**
   * How many foci or views it has, active or not.
   */
  uint32_t view_count;
  /**
   * How many groups it is in.
   */
  uint32_t group_count;
  /**
   * How many observers it shares.
   */
  uint32_t source_count;
  /**
   * How many entities it holds, as of the last tick.
   */
  uint64_t held_count;
} nearcast_observer_info;

/**
 * A focus that may look into another scope, see other layers, or see nearer or farther. Zero it
 * first: `{.entity = id}` then acts as the same `nearcast_focus` does.
 */
typedef struct nearcast_view {
  /**
   * The entity to follow, unless it is fixed.
   */
  uint64_t entity;
  /**
   * Its enter radius, which beats the world's. 0 is none.
   */
  double radius;
  /**
   * Where it is, if it is fixed.
   */
  double position[3];
  /**
   * The scope that it looks into, if it is fixed and has its own. Otherwise it must be 0.
   */
  uint64_t scope;
  /**
   * Multiplies every enter radius, an entity's own included. From 1/256 to 256, and cut to whole
   * 256ths. 0 stands for 1.
   */
  double scale;
  /**
   * The largest enter radius, such as a player's draw distance. 0 is none.
   */
  double limit;
  /**
   * The layers that it sees in place of the observer's, as a detector does. 0 is the observer's.
   * What only this view can see gets no margin and no linger.
   */
  uint32_t layers;
  /**
   * 1 for a fixed point, and 0 to follow `entity`.
   */
  uint32_t is_fixed;
  /**
   * 0 to look into the observer's scope. With 1, a fixed view looks into `scope`, and a following
   * one into whichever its root is in.
   */
  uint32_t has_own_scope;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_view;

/**
 * The size of a tick's result.
 */
typedef struct nearcast_tick_summary {
  /**
   * The length of all leave lists together.
   */
  uint64_t leave_count;
  /**
   * The length of all enter lists together.
   */
  uint64_t enter_count;
  /**
   * How many observers have news.
   */
  uint32_t change_count;
  /**
   * 1 if the tick passed the world's `max_enters`, so that arrivals may be waiting.
   */
  uint32_t was_limited;
} nearcast_tick_summary;

/**
 * One observer's news: from `ids[first]` on, its leaves and then its enters.
 *
 * Apply them in that order, since an id that was removed and added again is in both.
 */
typedef struct nearcast_world_change {
  /**
   * Whose news it is.
   */
  uint64_t observer;
  /**
   * The index of its first id.
   */
  uint64_t first;
  /**
   * How many to forget: deepest first, so riders go before their carrier, then by ascending id.
   */
  uint32_t leave_count;
  /**
   * How many to spawn: shallowest first, so a carrier precedes its riders, then by ascending id.
   */
  uint32_t enter_count;
} nearcast_world_change;

/**
 * A world's size now, and the work of its last tick. Later releases may append fields.
 */
typedef struct nearcast_world_stats {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * The `NEARCAST_INSTRUCTION_SET_*` in use. Never AUTO.
   */
  uint32_t instruction_set;
  /**
   * Threads that can work on a tick: the caller's, and the workers that the system granted.
   */
  uint32_t threads;
  /**
   * Parts that the tick was run in.
   */
  uint32_t parts;
  /**
   * Ticks so far, which is the last one's number.
   */
  uint64_t ticks;
  /**
   * Entities now.
   */
  uint64_t entities;
  /**
   * Observers now.
   */
  uint64_t observers;
  /**
   * Cells of the grid that have roots or subscribers.
   */
  uint64_t cells;
  /**
   * Roots that were new, changed cell, or changed in more than position.
   */
  uint64_t roots_seated;
  /**
   * Observers that the tick had a reason to look at.
   */
  uint64_t observers_reviewed;
  /**
   * Tests of a block of up to 32 roots against a focus.
   */
  uint64_t blocks_scanned;
  /**
   * Pairs of observer and entity that went through the rules.
   */
  uint64_t pairs_decided;
  /**
   * Pairs that are held beyond the leave radius.
   */
  uint64_t pairs_lingering;
  /**
   * Nanoseconds on one thread, bringing the grid up to date.
   */
  uint64_t prepare_ns;
  /**
   * Nanoseconds in the parts. In a split tick, it is all the time from the beginning to the end.
   */
  uint64_t review_ns;
  /**
   * Nanoseconds on one thread, collecting the parts' lists.
   */
  uint64_t commit_ns;
  /**
   * Rows that position batches have skipped since the world was made.
   */
  uint64_t rows_skipped;
  /**
   * Updates that the tick listed.
   */
  uint64_t updates;
} nearcast_world_stats;

/**
 * What fields cost and mean. An entity has 32 fields, a bit each. Fill it with
 * `nearcast_update_options_init` first.
 */
typedef struct nearcast_update_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * The fields that a move touches. The default is 1, and 0 leaves that to you.
   */
  uint32_t moved_fields;
  /**
   * The fields that only an entity's owner is told of. The default is none.
   */
  uint32_t owner_fields;
  /**
   * The cost of any update, up to 65,535. The default is 1, so that a limit counts updates.
   */
  uint32_t header_bytes;
  /**
   * The added cost of each field, up to 65,535. The default is 0.
   */
  uint32_t field_bytes[32];
} nearcast_update_options;

/**
 * A client's answer to one tick's list of updates.
 */
typedef struct nearcast_ack {
  /**
   * Whose list it was.
   */
  uint64_t observer;
  /**
   * The tick that listed it: `ticks` of `nearcast_world_stats`, just after that tick.
   */
  uint64_t tick;
  /**
   * 0 if the client has applied the list. Anything else has its fields sent again.
   */
  uint32_t is_lost;
  /**
   * Ignored. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_ack;

/**
 * One answer of a batch query: `count` ids or updates, from index `first` on.
 */
typedef struct nearcast_world_list {
  /**
   * The observer or entity that it is about, or the index of its search.
   */
  uint64_t id;
  /**
   * The index of its first item.
   */
  uint64_t first;
  /**
   * How many it has.
   */
  uint64_t count;
} nearcast_world_list;

/**
 * Fields of one entity to send, with the values that they have now.
 */
typedef struct nearcast_update {
  /**
   * Whose fields they are.
   */
  uint64_t entity;
  /**
   * A bit for each field. Never 0.
   */
  uint32_t fields;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_update;

/**
 * The updates of one pair, as the last tick left them. Later releases may append fields.
 */
typedef struct nearcast_update_explanation {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * A `NEARCAST_WAIT_*`.
   */
  uint32_t wait;
  /**
   * The tick of its last update, or else of its enter. While a change after a long rest waits
   * for bytes, it reads as one period before that change. 0 if it is not held.
   */
  uint64_t last_sent;
  /**
   * The fields that wait. Touches since the last tick are not among them yet.
   */
  uint32_t pending_fields;
  /**
   * The fewest ticks between two of its updates, at its distance. 0 if it is not held.
   */
  uint32_t period;
} nearcast_update_explanation;

/**
 * One observer's link, and how it has been doing. Later releases may append fields.
 */
typedef struct nearcast_link_stats {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * As it was set.
   */
  uint32_t bytes_per_tick;
  /**
   * As it was set.
   */
  uint32_t ack_ticks;
  /**
   * The length of the last tick's list.
   */
  uint32_t updates;
  /**
   * The cost of the last tick's list.
   */
  uint64_t bytes_used;
  /**
   * Pairs that have fields pending.
   */
  uint32_t pairs_waiting;
  /**
   * The most ticks since one of those was sent. Far above the longest period, it means that the
   * link has too few bytes.
   */
  uint32_t oldest_wait;
  /**
   * Lists that have had no answer yet.
   */
  uint64_t lists_unanswered;
  /**
   * Lists that were reported lost, since the observer was added.
   */
  uint64_t lists_lost;
  /**
   * Lists that got no answer in time, since it was added. Many of these mean that `ack_ticks` is
   * below the round trip.
   */
  uint64_t lists_timed_out;
} nearcast_link_stats;

/**
 * How often entities up to some distance are due an update.
 */
typedef struct nearcast_tier {
  /**
   * The tier's outer radius.
   */
  double radius;
  /**
   * Due every this many ticks, up to 65,535. 0 is never.
   */
  uint32_t period;
  /**
   * Leave it 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_tier;

/**
 * What a tick would decide for one pair right now, leaving the budget and the cap out.
 */
typedef struct nearcast_explanation {
  /**
   * The bytes that were written.
   */
  uint32_t size;
  /**
   * A `NEARCAST_REASON_*`.
   */
  uint32_t reason;
  /**
   * The entity's outermost carrier, or itself.
   */
  uint64_t root;
  /**
   * The exact square of the distance in steps from the root to the nearest active focus.
   */
  uint64_t squared_steps;
  /**
   * The same distance in your units.
   */
  double distance;
  /**
   * 0 if there is no active focus or the scopes differ. Both distances are then 0.
   */
  uint32_t has_distance;
  /**
   * 1 if the observer should hold the entity.
   */
  uint32_t is_in;
  /**
   * 1 if it does now. One that is in but not held is waiting for a tick, the budget or the cap.
   */
  uint32_t is_held;
  /**
   * Set to 0. It makes the size the same on every platform.
   */
  uint32_t reserved;
} nearcast_explanation;

/**
 * A question about what is around a point.
 */
typedef struct nearcast_search {
  /**
   * The scope to look in.
   */
  uint64_t scope;
  /**
   * The point. The origin is added to it.
   */
  double position[3];
  /**
   * How far to look.
   */
  double radius;
  /**
   * An entity must have one of these bits. 0 finds any. Observers are not filtered.
   */
  uint32_t layers;
  /**
   * Only the nearest this many entities, nearest first and then by id. 0 finds all, in no
   * promised order. Observers are not limited.
   */
  uint32_t most;
  /**
   * An entity must be in this group, or in everybody's. 0 finds any. Observers are not filtered.
   */
  uint64_t group;
} nearcast_search;

/**
 * What a picture shows. Fill it with `nearcast_picture_options_init` first.
 */
typedef struct nearcast_picture_options {
  /**
   * The size of this struct in bytes.
   */
  uint32_t size;
  /**
   * For an index: the gateway to show close up. The default, -1, is none.
   */
  int32_t gateway;
  /**
   * For an index: the salt of the scope to show. The default, 0, is the public world's.
   */
  uint64_t salt;
  /**
   * For a world: the observer to show close up. The default, 0, is none.
   */
  uint64_t observer;
  /**
   * For a world: the scope to show, by default 0. A chosen observer's own scope beats it.
   */
  uint64_t scope;
  /**
   * The middle of the overview, as x and z (or y, where the ground is x and y). Needs a `span`.
   */
  double center[2];
  /**
   * The overview's width. The default, 0, fits everything but far outliers.
   */
  double span;
} nearcast_picture_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's ABI revision. It serves a program built with any `NEARCAST_ABI_VERSION` up to this.
 */
uint32_t nearcast_abi_version(void);

/**
 * How many objects of all types are alive in the process. Meant for leak tests.
 */
size_t nearcast_live_handle_count(void);

/**
 * Copies the message of this thread's latest failure, and returns its full length in bytes.
 *
 * The text is UTF-8, cut to fit `capacity` and ended with a 0 byte. `message` may be null, to ask
 * for the length alone. Calls that succeed leave the message as it is, unless they say otherwise.
 */
size_t nearcast_last_error(char *message, size_t capacity);

/**
 * Makes a grid with one edge for all axes, and region 0 at the origin.
 */
nearcast_status nearcast_grid_init(struct nearcast_grid *grid, double edge, uint32_t planar);

/**
 * Makes a grid that lines up with the cells in which a game streams its world.
 *
 * `cell_size` is the edge wanted, or 64 if it is not above 0. A world cell of 0 or less leaves that
 * axis at the edge wanted. With `cells_centred`, cell 0 has its middle at the origin.
 */
nearcast_status nearcast_grid_resolve(struct nearcast_grid *grid,
                                      float cell_size,
                                      uint32_t planar,
                                      double world_cell_x,
                                      double world_cell_y,
                                      double world_cell_z,
                                      uint32_t cells_centred);

/**
 * Stands a planar grid's columns along a `NEARCAST_UP_AXIS_*`. A new grid has y up. One that is not
 * planar treats all axes alike, and does not change.
 *
 * A grid says that z is up by an infinite `edge.z`, so whatever carries its fields carries its up
 * axis too. When y becomes up again, z takes the edge of y.
 */
nearcast_status nearcast_grid_set_up_axis(struct nearcast_grid *grid, uint32_t up_axis);

/**
 * The edge near `wanted` that divides `world_cell` evenly, or `wanted` if the cell is 0 or less.
 */
nearcast_status nearcast_grid_snap_edge(double wanted, double world_cell, double *edge);

/**
 * Whether, on each axis in use, the edge is finite and above 0 and the offset is finite.
 */
nearcast_status nearcast_grid_is_valid(const struct nearcast_grid *grid, uint32_t *valid);

/**
 * Whether two machines use the same grid, to within `tolerance`. NaN matches nothing.
 */
nearcast_status nearcast_grid_matches(const struct nearcast_grid *grid,
                                      const struct nearcast_grid *other,
                                      double tolerance,
                                      uint32_t *matches);

/**
 * Whether all edges, all offsets and `planar` are equal.
 */
nearcast_status nearcast_grid_equals(const struct nearcast_grid *grid,
                                     const struct nearcast_grid *other,
                                     uint32_t *equal);

/**
 * The key of the region that holds a position. A border belongs to the higher region.
 */
nearcast_status nearcast_grid_region_of(const struct nearcast_grid *grid,
                                        double x,
                                        double y,
                                        double z,
                                        uint64_t *region);

/**
 * Sets `regions[i]` to the key of position i, XORed with `salt`.
 *
 * A position is three doubles, and each starts `stride` bytes after the last, so they can lie in
 * your own structs. A row with NaN is skipped, and its region left as it was. `report` may be null.
 */
nearcast_status nearcast_grid_region_of_batch_f64(const struct nearcast_grid *grid,
                                                  uint64_t salt,
                                                  const double *positions,
                                                  size_t stride,
                                                  size_t count,
                                                  uint64_t *regions,
                                                  struct nearcast_batch_report *report);

/**
 * `nearcast_grid_region_of_batch_f64`, for positions that are three floats.
 */
nearcast_status nearcast_grid_region_of_batch_f32(const struct nearcast_grid *grid,
                                                  uint64_t salt,
                                                  const float *positions,
                                                  size_t stride,
                                                  size_t count,
                                                  uint64_t *regions,
                                                  struct nearcast_batch_report *report);

/**
 * The cell that holds a position, clamped to the coordinates of near keys.
 */
nearcast_status nearcast_grid_coord_of(const struct nearcast_grid *grid,
                                       double x,
                                       double y,
                                       double z,
                                       struct nearcast_coord *coord);

/**
 * The box of an unsalted key. On a planar grid, height runs from minus to plus infinity.
 */
nearcast_status nearcast_grid_bounds_of(const struct nearcast_grid *grid,
                                        uint64_t region,
                                        struct nearcast_bounds *bounds);

/**
 * The middle of an unsalted key's box. On a planar grid, its height is 0.
 */
nearcast_status nearcast_grid_center_of(const struct nearcast_grid *grid,
                                        uint64_t region,
                                        struct nearcast_double3 *center);

/**
 * The squared distance from a position to an unsalted key's box: 0 inside it.
 */
nearcast_status nearcast_grid_sqr_distance_to_region(const struct nearcast_grid *grid,
                                                     uint64_t region,
                                                     double x,
                                                     double y,
                                                     double z,
                                                     double *sqr_distance);

/**
 * Copies the keys of the regions that the box between two corners touches.
 *
 * Near regions come first, by rising x, then y, then z; then far ones likewise. A grid that is not
 * valid gives none. A box past `NEARCAST_MAX_COLLECTED_REGIONS` is `NEARCAST_ERROR_LIMIT`.
 */
nearcast_status nearcast_grid_collect_box(const struct nearcast_grid *grid,
                                          double min_x,
                                          double min_y,
                                          double min_z,
                                          double max_x,
                                          double max_y,
                                          double max_z,
                                          uint64_t *regions,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the keys of those regions of the box around a position that are within `radius` of it.
 *
 * The order and the limit are those of `nearcast_grid_collect_box`. A negative radius gives none.
 */
nearcast_status nearcast_grid_collect_disc(const struct nearcast_grid *grid,
                                           double x,
                                           double y,
                                           double z,
                                           double radius,
                                           uint64_t *regions,
                                           size_t capacity,
                                           size_t *count);

/**
 * The near key with these coordinates. One that is out of range wraps.
 */
uint64_t nearcast_keys_pack(int32_t x, int32_t y, int32_t z);

/**
 * The coordinates of an unsalted key. Those of a far key count blocks of 32 cells.
 */
nearcast_status nearcast_keys_unpack(uint64_t region, struct nearcast_coord *coord);

/**
 * Whether an unsalted key is a far one: beyond the cells that a near key can count.
 */
uint32_t nearcast_keys_is_far(uint64_t region);

/**
 * The salt that keeps a scope's regions apart from others at the same coordinates.
 *
 * Instance 0 is the public world, and frame key 0 means no frame. Together they give salt 0.
 */
uint64_t nearcast_keys_salt_of(uint64_t instance, uint64_t frame_key);

/**
 * A region's key inside a scope and frame: the key XOR their salt.
 */
uint64_t nearcast_keys_salt(uint64_t region, uint64_t instance, uint64_t frame_key);

/**
 * Undoes `nearcast_keys_salt`, as all geometry needs.
 */
uint64_t nearcast_keys_unsalt(uint64_t key, uint64_t instance, uint64_t frame_key);

/**
 * The frame key of a container, such as a turning planet.
 *
 * `container` is a `NEARCAST_CONTAINER_*`, or the number of a static one, which ignores `net_id`.
 */
uint64_t nearcast_keys_frame_key_of(uint16_t container, uint64_t net_id);

/**
 * Creates an empty index. It holds up to 2^28 items.
 */
nearcast_status nearcast_index_create(struct nearcast_index *index);

/**
 * Destroys an index.
 */
nearcast_status nearcast_index_destroy(struct nearcast_index index);

/**
 * Drops all items and links, and keeps the memory for reuse.
 */
nearcast_status nearcast_index_clear(struct nearcast_index index);

/**
 * Inserts an item into a region, or sets the value and own placement of one that is present.
 *
 * A present item keeps its link and its riders, and `*old_value` gets the value it had. For a new
 * item `*old_value` is left alone; it gains the riders that were waiting for it. `old_value` may be
 * null. Id 0 is `NEARCAST_ERROR_INVALID`.
 */
nearcast_status nearcast_index_add(struct nearcast_index index,
                                   uint64_t id,
                                   uint64_t region,
                                   uint64_t value,
                                   uint64_t *old_value);

/**
 * `nearcast_index_add`, into the wide list.
 */
nearcast_status nearcast_index_add_wide(struct nearcast_index index,
                                        uint64_t id,
                                        uint64_t value,
                                        uint64_t *old_value);

/**
 * `nearcast_index_add`, into the global list.
 */
nearcast_status nearcast_index_add_global(struct nearcast_index index,
                                          uint64_t id,
                                          uint64_t value,
                                          uint64_t *old_value);

/**
 * Moves an item, with all that it carries, at a cost that ignores the load.
 *
 * `*moved` is 0, and nothing changes, if the item is absent, has a link, or is wide or global.
 * `moved` may be null.
 */
nearcast_status nearcast_index_move(struct nearcast_index index,
                                    uint64_t id,
                                    uint64_t region,
                                    uint32_t *moved);

/**
 * Replaces an item's value. `*found` is 0 if the item is absent. `found` may be null.
 */
nearcast_status nearcast_index_set_value(struct nearcast_index index,
                                         uint64_t id,
                                         uint64_t value,
                                         uint32_t *found);

/**
 * Puts an item in a carrier, which need not be present yet. Carrier 0 lets it off.
 *
 * A region item that gets off in a region stays in that region. Any other goes to its own
 * placement. `*link` gets a `NEARCAST_LINK_*`; a cycle is such an answer, not an error. `link` may
 * be null.
 */
nearcast_status nearcast_index_set_carrier(struct nearcast_index index,
                                           uint64_t id,
                                           uint64_t carrier,
                                           uint32_t *link);

/**
 * Removes an item. Its riders get off, and do not board again if the id comes back.
 *
 * `*found` is 0 if the item is absent. Otherwise `*old_value` gets its value. Both may be null.
 */
nearcast_status nearcast_index_remove(struct nearcast_index index,
                                      uint64_t id,
                                      uint32_t *found,
                                      uint64_t *old_value);

/**
 * `nearcast_index_add` for each row.
 *
 * An id of 0 refuses the whole batch. `old_values[i]` is written only if row i replaced a value;
 * `old_values` may be null. There must be room for every row to be a new item.
 */
nearcast_status nearcast_index_add_batch(struct nearcast_index index,
                                         const uint64_t *ids,
                                         const uint64_t *regions,
                                         const uint64_t *values,
                                         size_t count,
                                         uint64_t *old_values);

/**
 * `nearcast_index_move` for each row.
 *
 * Rows stand alone. One whose item cannot move is skipped, and reported as
 * `NEARCAST_ERROR_UNKNOWN_ID` (absent), `_CARRIED` (linked) or `_INVALID` (wide or global).
 * `report` may be null.
 */
nearcast_status nearcast_index_move_batch(struct nearcast_index index,
                                          const uint64_t *ids,
                                          const uint64_t *regions,
                                          size_t count,
                                          struct nearcast_batch_report *report);

/**
 * `nearcast_index_set_carrier` for each row. `links[i]` gets row i's answer; `links` may be null.
 *
 * It first sets aside the most that the rows could need, so a lack of memory changes nothing.
 */
nearcast_status nearcast_index_set_carrier_batch(struct nearcast_index index,
                                                 const uint64_t *ids,
                                                 const uint64_t *carriers,
                                                 size_t count,
                                                 uint32_t *links);

/**
 * `nearcast_index_remove` for each row.
 *
 * `*removed` gets the number that were present, and `old_values[i]` is written only for those.
 * Both may be null. A lack of memory for their riders to get off changes nothing.
 */
nearcast_status nearcast_index_remove_batch(struct nearcast_index index,
                                            const uint64_t *ids,
                                            size_t count,
                                            size_t *removed,
                                            uint64_t *old_values);

/**
 * The index's totals, in constant time.
 */
nearcast_status nearcast_index_get_totals(struct nearcast_index index,
                                          struct nearcast_index_totals *totals);

/**
 * Whether an item is present.
 */
nearcast_status nearcast_index_contains(struct nearcast_index index, uint64_t id, uint32_t *found);

/**
 * An item's value. For an absent item, `*found` and `*value` are 0.
 */
nearcast_status nearcast_index_get_value(struct nearcast_index index,
                                         uint64_t id,
                                         uint32_t *found,
                                         uint64_t *value);

/**
 * Where an item sits: at its root's own placement.
 */
nearcast_status nearcast_index_get_placement(struct nearcast_index index,
                                             uint64_t id,
                                             struct nearcast_place *place);

/**
 * The placement that an item asked for.
 */
nearcast_status nearcast_index_get_own_placement(struct nearcast_index index,
                                                 uint64_t id,
                                                 struct nearcast_place *place);

/**
 * An item's link, pending or not. It is 0 without one, and for an absent item.
 */
nearcast_status nearcast_index_carrier_of(struct nearcast_index index,
                                          uint64_t id,
                                          uint64_t *carrier);

/**
 * An item's outermost present carrier. Without one, and for an absent item, it is `id`.
 */
nearcast_status nearcast_index_root_of(struct nearcast_index index, uint64_t id, uint64_t *root);

/**
 * How many present carriers are above an item. The cost is that number.
 */
nearcast_status nearcast_index_depth_of(struct nearcast_index index, uint64_t id, uint32_t *depth);

/**
 * Whether any item links to this id, which may be absent.
 */
nearcast_status nearcast_index_has_carried(struct nearcast_index index,
                                           uint64_t id,
                                           uint32_t *carries);

/**
 * Copies the ids of everything aboard an item, or waiting for an absent one.
 *
 * The order is breadth first, with each carrier's riders in the order in which they linked.
 */
nearcast_status nearcast_index_collect_carried(struct nearcast_index index,
                                               uint64_t id,
                                               uint64_t *ids,
                                               size_t capacity,
                                               size_t *count);

/**
 * Copies the keys of the regions that hold at least one item. Any change may reorder them.
 */
nearcast_status nearcast_index_regions(struct nearcast_index index,
                                       uint64_t *regions,
                                       size_t capacity,
                                       size_t *count);

/**
 * How many items sit in a bucket, in constant time.
 *
 * A bucket is a `NEARCAST_PLACEMENT_*` and, only for `NEARCAST_PLACEMENT_REGION`, a region key.
 */
nearcast_status nearcast_index_bucket_entry_count(struct nearcast_index index,
                                                  uint32_t placement,
                                                  uint64_t region,
                                                  size_t *count);

/**
 * The entry at `position` in a bucket. It can cost up to that position: to walk, read the bucket.
 */
nearcast_status nearcast_index_bucket_entry(struct nearcast_index index,
                                            uint32_t placement,
                                            uint64_t region,
                                            size_t position,
                                            struct nearcast_entry *entry);

/**
 * Copies everything that sits in a bucket, riders included. Any change may reorder it.
 */
nearcast_status nearcast_index_read_bucket(struct nearcast_index index,
                                           uint32_t placement,
                                           uint64_t region,
                                           struct nearcast_entry *entries,
                                           size_t capacity,
                                           size_t *count);

/**
 * Copies the entries of many regions, one region after another.
 *
 * `ends[i]` gets the position just past the entries of `regions[i]`. `ends` may be null.
 */
nearcast_status nearcast_index_read_regions(struct nearcast_index index,
                                            const uint64_t *regions,
                                            size_t region_count,
                                            size_t *ends,
                                            struct nearcast_entry *entries,
                                            size_t capacity,
                                            size_t *count);

/**
 * One gateway's bit, or 0 for a number outside 0 to 63.
 */
uint64_t nearcast_publisher_bit(int32_t gateway);

/**
 * Turns two masks into messages. Gateways in `sticky_mask` need neither.
 */
nearcast_status nearcast_publisher_rebucket_bits(uint64_t from_mask,
                                                 uint64_t to_mask,
                                                 uint64_t sticky_mask,
                                                 struct nearcast_rebucket *rebucket);

/**
 * Creates a publisher with no gateways.
 */
nearcast_status nearcast_publisher_create(struct nearcast_publisher *publisher);

/**
 * Destroys a publisher.
 */
nearcast_status nearcast_publisher_destroy(struct nearcast_publisher publisher);

/**
 * Goes back to the state of a new publisher. Receivers are untouched.
 */
nearcast_status nearcast_publisher_clear(struct nearcast_publisher publisher);

/**
 * Links a gateway and subscribes it to the receiver's regions. Earlier subscriptions stay.
 *
 * `receiver` may be the zero handle. If it is destroyed later, the link keeps its last state.
 */
nearcast_status nearcast_publisher_add_gateway(struct nearcast_publisher publisher,
                                               int32_t gateway,
                                               struct nearcast_receiver receiver);

/**
 * Links a gateway to a receiver, and applies the receiver's last commit to its subscriptions.
 *
 * Like Nebula's, it must follow every commit; `nearcast_publisher_apply_changes_and_publish` need
 * not. With the zero handle for `receiver`, it does nothing.
 */
nearcast_status nearcast_publisher_apply_changes(struct nearcast_publisher publisher,
                                                 int32_t gateway,
                                                 struct nearcast_receiver receiver);

/**
 * Unlinks a gateway and clears its bit everywhere, so that its next holder inherits nothing.
 */
nearcast_status nearcast_publisher_remove_gateway(struct nearcast_publisher publisher,
                                                  int32_t gateway);

/**
 * Sets a gateway's bit in a region's mask. Calls are not counted, and need no link.
 */
nearcast_status nearcast_publisher_subscribe(struct nearcast_publisher publisher,
                                             int32_t gateway,
                                             uint64_t region);

/**
 * Clears a gateway's bit in a region's mask.
 */
nearcast_status nearcast_publisher_unsubscribe(struct nearcast_publisher publisher,
                                               int32_t gateway,
                                               uint64_t region);

/**
 * The publisher's totals.
 */
nearcast_status nearcast_publisher_get_totals(struct nearcast_publisher publisher,
                                              struct nearcast_publisher_totals *totals);

/**
 * The gateways that want a region.
 */
nearcast_status nearcast_publisher_mask_of(struct nearcast_publisher publisher,
                                           uint64_t region,
                                           uint64_t *mask);

/**
 * Who gains and who loses an entity that goes from one region to another.
 */
nearcast_status nearcast_publisher_rebucket(struct nearcast_publisher publisher,
                                            uint64_t from_region,
                                            uint64_t to_region,
                                            struct nearcast_rebucket *rebucket);

/**
 * The gateways whose receiver has a focus region within `radius` of a position.
 *
 * `salt` is that of the position's scope: `nearcast_keys_salt_of`, or 0 for the public world.
 * A NaN position, and a negative or NaN radius, are `NEARCAST_ERROR_INVALID`.
 */
nearcast_status nearcast_publisher_wide_mask(struct nearcast_publisher publisher,
                                             const struct nearcast_grid *grid,
                                             uint64_t salt,
                                             double x,
                                             double y,
                                             double z,
                                             double radius,
                                             uint64_t *mask);

/**
 * The gateways whose receiver names this entity.
 */
nearcast_status nearcast_publisher_explicit_mask(struct nearcast_publisher publisher,
                                                 uint64_t id,
                                                 uint64_t *mask);

/**
 * Stores one of an entity's masks, a `NEARCAST_MASK_*`, and publishes nothing.
 *
 * Only the calls that publish read it; transitions do not. A gateway holds a ship whole, so the mask
 * also counts for the entity's root and all aboard that. It stays until it is set to 0, or the
 * entity's removal is published.
 */
nearcast_status nearcast_publisher_set_entity_mask(struct nearcast_publisher publisher,
                                                   uint64_t id,
                                                   uint32_t which,
                                                   uint64_t mask);

/**
 * One of the masks stored for an entity, or 0.
 */
nearcast_status nearcast_publisher_get_entity_mask(struct nearcast_publisher publisher,
                                                   uint64_t id,
                                                   uint32_t which,
                                                   uint64_t *mask);

/**
 * Groups the index's occupied regions by their mask, so that each group can share one packet.
 *
 * The result waits in the publisher. The zero handle for `index` gives no groups.
 */
nearcast_status nearcast_publisher_build_groups(struct nearcast_publisher publisher,
                                                struct nearcast_index index);

/**
 * Copies the groups of the last `nearcast_publisher_build_groups`.
 */
nearcast_status nearcast_publisher_groups(struct nearcast_publisher publisher,
                                          struct nearcast_group *groups,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the regions of those groups, one group after another.
 */
nearcast_status nearcast_publisher_group_regions(struct nearcast_publisher publisher,
                                                 uint64_t *regions,
                                                 size_t capacity,
                                                 size_t *count);

/**
 * Moves each id to its region, as `nearcast_index_move_batch` does, and publishes the result.
 *
 * An entity that goes out and comes back sends nothing. Stored sticky and reach masks count, each
 * for the whole ship. `publication` may be null. Once the lists have grown to the load, this does
 * not allocate.
 */
nearcast_status nearcast_publisher_move_and_publish(struct nearcast_publisher publisher,
                                                    struct nearcast_index index,
                                                    const uint64_t *ids,
                                                    const uint64_t *regions,
                                                    size_t count,
                                                    struct nearcast_publication *publication);

/**
 * Applies any mix of changes in order, and publishes the result.
 *
 * A root and all aboard it are held by the gateways of its place and of all their stored masks. So a
 * new entity is spawned at all of those, sticky ones included, and a removed one is forgotten by
 * all. An id that is removed and added again is a new object: all that hold it afterwards get a
 * spawn, which replaces the old one. Nothing is listed about the followers of `handover`, which may
 * be the zero handle.
 *
 * An unknown kind, adding id 0, or a gateway outside -1 to 63 refuses the whole batch. A move or
 * link that the index declines is skipped and reported. `old_values[i]` is written only if row i
 * replaced or removed a value.
 * `publication` and `old_values` may be null.
 */
nearcast_status nearcast_publisher_publish(struct nearcast_publisher publisher,
                                           struct nearcast_index index,
                                           struct nearcast_handover handover,
                                           const struct nearcast_change *changes,
                                           size_t count,
                                           struct nearcast_publication *publication,
                                           uint64_t *old_values);

/**
 * Links a gateway, subscribes it to the receiver's committed set, and publishes the result.
 *
 * Earlier subscriptions stay. `receiver` may be the zero handle, and `publication` may be null.
 */
nearcast_status nearcast_publisher_add_gateway_and_publish(struct nearcast_publisher publisher,
                                                           struct nearcast_index index,
                                                           int32_t gateway,
                                                           struct nearcast_receiver receiver,
                                                           struct nearcast_publication *publication);

/**
 * Links a gateway, brings it up to the receiver's committed set, and publishes the result.
 *
 * Any number of commits and resets may have come since the last call. Regions that came from a
 * receiver and are not in that set are dropped; those from `nearcast_publisher_subscribe` stay. It
 * needs a receiver. `publication` may be null.
 */
nearcast_status nearcast_publisher_apply_changes_and_publish(struct nearcast_publisher publisher,
                                                             struct nearcast_index index,
                                                             int32_t gateway,
                                                             struct nearcast_receiver receiver,
                                                             struct nearcast_publication *publication);

/**
 * Copies the last spawn list. It is by rising depth, so a carrier arrives before its contents.
 */
nearcast_status nearcast_publisher_spawns(struct nearcast_publisher publisher,
                                          struct nearcast_notice *spawns,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the last forget list. It is by falling depth, so contents leave before their carrier.
 */
nearcast_status nearcast_publisher_forgets(struct nearcast_publisher publisher,
                                           struct nearcast_notice *forgets,
                                           size_t capacity,
                                           size_t *count);

/**
 * The hash by which both ends check a set of regions: the XOR of each one's SplitMix64.
 */
nearcast_status nearcast_subscription_hash(const uint64_t *regions, size_t count, uint64_t *hash);

/**
 * Creates an empty receiver, which adopts the first valid grid that it is sent.
 */
nearcast_status nearcast_receiver_create(struct nearcast_receiver *receiver);

/**
 * Destroys a receiver. A publisher's link to it keeps its last state.
 */
nearcast_status nearcast_receiver_destroy(struct nearcast_receiver receiver);

/**
 * Empties the set and the lists, closes any update and sets `seq` to 0. The grid stays.
 */
nearcast_status nearcast_receiver_reset(struct nearcast_receiver receiver);

/**
 * Sets the grid that messages must match.
 */
nearcast_status nearcast_receiver_set_grid(struct nearcast_receiver receiver,
                                           const struct nearcast_grid *grid);

/**
 * Takes in one message. `*applied` gets a `NEARCAST_APPLIED_*`.
 *
 * A rejection is an answer, not an error. `*rejection` gets its `NEARCAST_REJECTION_*`, and
 * `nearcast_last_error` has the same in words. `rejection` may be null. An unknown bit in the
 * message's `flags` is `NEARCAST_ERROR_INVALID`.
 */
nearcast_status nearcast_receiver_apply(struct nearcast_receiver receiver,
                                        const struct nearcast_subscribe_message *message,
                                        uint32_t *applied,
                                        uint32_t *rejection);

/**
 * The receiver's state.
 */
nearcast_status nearcast_receiver_get_state(struct nearcast_receiver receiver,
                                            struct nearcast_receiver_state *state);

/**
 * Whether the set has a region.
 */
nearcast_status nearcast_receiver_contains(struct nearcast_receiver receiver,
                                           uint64_t region,
                                           uint32_t *found);

/**
 * Copies the set.
 */
nearcast_status nearcast_receiver_regions(struct nearcast_receiver receiver,
                                          uint64_t *regions,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the regions that the last commit added, net.
 */
nearcast_status nearcast_receiver_added(struct nearcast_receiver receiver,
                                        uint64_t *regions,
                                        size_t capacity,
                                        size_t *count);

/**
 * Copies the regions that the last commit removed, net.
 */
nearcast_status nearcast_receiver_removed(struct nearcast_receiver receiver,
                                          uint64_t *regions,
                                          size_t capacity,
                                          size_t *count);

/**
 * Copies the focus regions of the last commit, in its order.
 */
nearcast_status nearcast_receiver_foci_regions(struct nearcast_receiver receiver,
                                               uint64_t *regions,
                                               size_t capacity,
                                               size_t *count);

/**
 * Copies the named entities of the last commit, in its order.
 */
nearcast_status nearcast_receiver_entities(struct nearcast_receiver receiver,
                                           uint64_t *ids,
                                           size_t capacity,
                                           size_t *count);

/**
 * Creates a sender whose first update is a snapshot. The grid must be valid when rounded to `float`.
 *
 * An update is split so that no message adds and removes more than `max_regions_per_message`
 * regions in all; 0 means no limit. Foci and named entities go whole in its last message.
 */
nearcast_status nearcast_sender_create(const struct nearcast_grid *grid,
                                       size_t max_regions_per_message,
                                       struct nearcast_sender *sender);

/**
 * Destroys a sender.
 */
nearcast_status nearcast_sender_destroy(struct nearcast_sender sender);

/**
 * States all that the gateway wants now. `*message_count` gets how many messages say so.
 *
 * `regions` may be in any order and have repeats. If nothing has changed, there is no message.
 * Read each with `nearcast_sender_read_message`, and send them in order.
 */
nearcast_status nearcast_sender_update(struct nearcast_sender sender,
                                       const uint64_t *regions,
                                       size_t region_count,
                                       const uint64_t *foci_regions,
                                       size_t foci_region_count,
                                       const uint64_t *entities,
                                       size_t entity_count,
                                       size_t *message_count);

/**
 * Copies one message of the last update, counted from 0.
 *
 * Its four lists are copied into `lists`, one after another, and `*message` points at them there.
 * `*count` gets their length in all.
 */
nearcast_status nearcast_sender_read_message(struct nearcast_sender sender,
                                             size_t index,
                                             struct nearcast_subscribe_message *message,
                                             uint64_t *lists,
                                             size_t capacity,
                                             size_t *count);

/**
 * Makes the next update send a message even if nothing has changed.
 *
 * Call it now and then over a link that may lose messages: only a later one shows the loss.
 */
nearcast_status nearcast_sender_request_heartbeat(struct nearcast_sender sender);

/**
 * Makes the next update a snapshot, as a new connection or a new receiver needs.
 */
nearcast_status nearcast_sender_request_snapshot(struct nearcast_sender sender);

/**
 * Takes the news that the receiver rejected a message of update `seq`, and requests a snapshot.
 *
 * Updates older than the last snapshot are ignored, so one loss costs one snapshot.
 */
nearcast_status nearcast_sender_handle_rejection(struct nearcast_sender sender, uint32_t seq);

/**
 * Creates a scope at depth 0, with no followers.
 */
nearcast_status nearcast_handover_create(struct nearcast_handover *handover);

/**
 * Destroys a scope.
 */
nearcast_status nearcast_handover_destroy(struct nearcast_handover handover);

/**
 * Closes all handovers and drops the followers.
 */
nearcast_status nearcast_handover_clear(struct nearcast_handover handover);

/**
 * Opens a handover. They nest, and `*outermost` is 1 for the first. `outermost` may be null.
 */
nearcast_status nearcast_handover_begin(struct nearcast_handover handover, uint32_t *outermost);

/**
 * Closes a handover. If none is then open, the followers are dropped. With none to close, that is
 * all that it does.
 */
nearcast_status nearcast_handover_end(struct nearcast_handover handover);

/**
 * Records a follower. `*added` is 1 if it was new. `added` may be null.
 */
nearcast_status nearcast_handover_add(struct nearcast_handover handover,
                                      uint64_t id,
                                      uint32_t *added);

/**
 * Records all that `carrier` carries, but not `carrier`. `*added` gets how many were new.
 *
 * `added` may be null. The zero handle for `index` records nothing.
 */
nearcast_status nearcast_handover_collect(struct nearcast_handover handover,
                                          struct nearcast_index index,
                                          uint64_t carrier,
                                          size_t *added);

/**
 * Whether an id is a follower.
 */
nearcast_status nearcast_handover_follows(struct nearcast_handover handover,
                                          uint64_t id,
                                          uint32_t *follows);

/**
 * The scope's totals.
 */
nearcast_status nearcast_handover_get_totals(struct nearcast_handover handover,
                                             struct nearcast_handover_totals *totals);

/**
 * Creates a transition with no slots.
 */
nearcast_status nearcast_transition_create(struct nearcast_transition *transition);

/**
 * Destroys a transition.
 */
nearcast_status nearcast_transition_destroy(struct nearcast_transition transition);

/**
 * Drops the slots.
 */
nearcast_status nearcast_transition_clear(struct nearcast_transition transition);

/**
 * Replaces the slots with `root`, if it is present, and all that it carries or that waits for it.
 *
 * The order is that of `nearcast_index_collect_carried`. `*count` gets the number of slots; `count`
 * may be null. The zero handle for `index` leaves no slots, and for `publisher` makes each mask 0.
 */
nearcast_status nearcast_transition_capture(struct nearcast_transition transition,
                                            struct nearcast_index index,
                                            uint64_t root,
                                            struct nearcast_publisher publisher,
                                            size_t *count);

/**
 * Fills in each slot from the index and publisher as they are now, and copies the slots.
 *
 * It may be called again, and starts from the captured values each time. If the slots do not fit,
 * nothing is resolved. `slots` may be null, to resolve without copying, and so may `count`.
 * `publisher` and `handover` may be the zero handle. So may `index`, which resolves nothing.
 */
nearcast_status nearcast_transition_resolve(struct nearcast_transition transition,
                                            struct nearcast_index index,
                                            struct nearcast_publisher publisher,
                                            struct nearcast_handover handover,
                                            struct nearcast_slot *slots,
                                            size_t capacity,
                                            size_t *count);

/**
 * Adds your wide and reach masks to those of the last capture or resolve.
 *
 * `masks` has one mask for each slot. It is ORed into a slot that has a `need`, which is then
 * cleared, and ignored for the others. Skip this call if you have no such masks.
 */
nearcast_status nearcast_transition_supply_masks(struct nearcast_transition transition,
                                                 const uint64_t *masks,
                                                 size_t count);

/**
 * Copies the slots, each carrier before its contents.
 */
nearcast_status nearcast_transition_read_slots(struct nearcast_transition transition,
                                               struct nearcast_slot *slots,
                                               size_t capacity,
                                               size_t *count);

/**
 * Creates an empty scheduler.
 */
nearcast_status nearcast_scheduler_create(struct nearcast_scheduler *scheduler);

/**
 * Destroys a scheduler, even in the middle of a tick.
 */
nearcast_status nearcast_scheduler_destroy(struct nearcast_scheduler scheduler);

/**
 * Says, row by row, whether spawners have work. Allowed during a tick.
 *
 * One with work joins the end of the list unless it is on it. One without leaves, and the last
 * entry moves into its place.
 */
nearcast_status nearcast_scheduler_refresh(struct nearcast_scheduler scheduler,
                                           const uint64_t *ids,
                                           const uint32_t *has_work,
                                           size_t count);

/**
 * Takes spawners off the list, in order, and ignores those not on it. Allowed during a tick.
 */
nearcast_status nearcast_scheduler_unregister(struct nearcast_scheduler scheduler,
                                              const uint64_t *ids,
                                              size_t count);

/**
 * Empties the list and starts the sweep afresh. Allowed during a tick, which stays open.
 */
nearcast_status nearcast_scheduler_clear(struct nearcast_scheduler scheduler);

/**
 * How many spawners are on the list.
 */
nearcast_status nearcast_scheduler_active_count(struct nearcast_scheduler scheduler, size_t *count);

/**
 * Whether a spawner is on the list.
 */
nearcast_status nearcast_scheduler_contains(struct nearcast_scheduler scheduler,
                                            uint64_t id,
                                            uint32_t *found);

/**
 * Opens a tick, and writes its first plan: the ids to visit, in order, if nothing happens.
 *
 * Call `nearcast_scheduler_resume` at the plan's end, or straight after a visit that left its
 * spawner without work or changed the list. A `*count` of 0 means that the tick is closed.
 *
 * The plan is cut to `capacity`, which must be at least 1. Any capacity gives the same visits;
 * about 64 is fastest. While a tick is open this gives `NEARCAST_ERROR_BUSY`. Never allocates.
 */
nearcast_status nearcast_scheduler_tick(struct nearcast_scheduler scheduler,
                                        uint64_t *plan,
                                        size_t capacity,
                                        size_t *count);

/**
 * Reports that the first `made` visits of the plan were made, and writes the next plan.
 *
 * `made` is from 1 to the plan's length, and `has_work` is about the last of those spawners. Until
 * this call, give that spawner's id to no other, even if it has left the list.
 *
 * A `*count` of 0 means that the tick is closed. A `capacity` of 0 closes it early: do that, with
 * `has_work` 1, when a visit fails. With no tick open this gives `NEARCAST_ERROR_OUT_OF_ORDER`.
 * Never allocates.
 */
nearcast_status nearcast_scheduler_resume(struct nearcast_scheduler scheduler,
                                          size_t made,
                                          uint32_t has_work,
                                          uint64_t *plan,
                                          size_t capacity,
                                          size_t *count);

/**
 * Creates an empty queue at time `now`. The same `seed` and calls give the same delays everywhere.
 */
nearcast_status nearcast_queue_create(uint64_t seed, int64_t now, struct nearcast_queue *queue);

/**
 * Destroys a queue and its timers.
 */
nearcast_status nearcast_queue_destroy(struct nearcast_queue queue);

/**
 * Adds spawners, and starts a timer for each empty place, drawn from the delay range.
 *
 * Each id must be new, and `live` at most `cap`.
 */
nearcast_status nearcast_queue_add(struct nearcast_queue queue,
                                   const struct nearcast_spawner *spawners,
                                   size_t count);

/**
 * Changes the caps and ranges of spawners. `live` is ignored, and no id may repeat.
 *
 * Timers, holds and random state stay. A higher cap starts timers from the new delay range, and a
 * lower one drops the latest. While more are alive than the cap allows, a death starts no timer.
 */
nearcast_status nearcast_queue_configure(struct nearcast_queue queue,
                                         const struct nearcast_spawner *spawners,
                                         size_t count);

/**
 * Multiplies the time left on these spawners' running timers by `numerator / denominator`, rounding
 * up. With 1 and 4, a timer with 200 left is due in 50. Each id must be present, and none may repeat.
 *
 * Timers that are due, holds, ranges and random state stay. To change the delays of later deaths too,
 * use `nearcast_queue_configure`. `denominator` is at least 1, and no time left may reach
 * `NEARCAST_QUEUE_TIME_LIMIT`. Never allocates.
 */
nearcast_status nearcast_queue_rescale(struct nearcast_queue queue,
                                       const uint64_t *ids,
                                       size_t count,
                                       uint32_t numerator,
                                       uint32_t denominator);

/**
 * Forgets spawners and their timers. Each must be present, and no id may repeat.
 */
nearcast_status nearcast_queue_remove(struct nearcast_queue queue,
                                      const uint64_t *ids,
                                      size_t count);

/**
 * Reports one death a row, and starts its timer. An id may repeat.
 *
 * A delay is a duration, or `NEARCAST_QUEUE_DRAW_DELAY`. If `delays` is NULL, all are drawn.
 * `report` may be null.
 *
 * Rows stand alone. One is skipped if its spawner is unknown or has nothing alive, or if its delay
 * is out of range. Every other row counts: if one death could be reported twice, use
 * `nearcast_queue_despawned_objects`.
 *
 * Allocates only to give one spawner more than 64 timers, and more than it ever had.
 */
nearcast_status nearcast_queue_despawned(struct nearcast_queue queue,
                                         const uint64_t *ids,
                                         const int64_t *delays,
                                         size_t count,
                                         struct nearcast_batch_report *report);

/**
 * Like `nearcast_queue_despawned`, but each row names the object that died. Any value is a legal name.
 *
 * While the timer that a death starts is running, another death of that object at that spawner is
 * skipped, with `NEARCAST_ERROR_EXISTS`. So give an object a new name each time that it spawns.
 *
 * Also allocates when more such timers are running than ever before.
 */
nearcast_status nearcast_queue_despawned_objects(struct nearcast_queue queue,
                                                 const uint64_t *ids,
                                                 const uint64_t *objects,
                                                 const int64_t *delays,
                                                 size_t count,
                                                 struct nearcast_batch_report *report);

/**
 * Gives back objects that a tick returned and you did not spawn. An id may repeat.
 *
 * They are offered again after one draw from their spawner's check range, and until then that
 * spawner offers nothing. The rows may not give back more than a spawner has alive.
 */
nearcast_status nearcast_queue_refuse(struct nearcast_queue queue,
                                      const struct nearcast_respawn *refusals,
                                      size_t count);

/**
 * Moves the clock to `now`, and writes what to spawn: longest overdue first, then by rising id.
 *
 * Each entry counts as spawned at once. If `now` is before the last tick's, no time passes. Once it
 * is back at the highest reading so far, time counts from that reading, so one low reading fires no
 * timer.
 *
 * The tick stops at `budget` objects or `capacity` entries. Neither is an error: `*count` gets the
 * number of entries written, and the rest stays due. `*more` says whether anything is still due,
 * within the budget or not; it may be NULL. Calling again with the same `now` and what is left of
 * the budget continues the same list. Never allocates.
 */
nearcast_status nearcast_queue_tick(struct nearcast_queue queue,
                                    int64_t now,
                                    uint32_t budget,
                                    struct nearcast_respawn *respawns,
                                    size_t capacity,
                                    size_t *count,
                                    uint32_t *more);

/**
 * Reads a spawner as of the last tick: its settings and live count, the time left on the hold that
 * a refusal set, and the time left on each of its timers, ascending. No time left is below 0.
 *
 * It has one timer for each empty place. `spawner` and `hold_left` may be NULL. So may `count`, to
 * leave the timers out.
 */
nearcast_status nearcast_queue_get_spawner(struct nearcast_queue queue,
                                           uint64_t id,
                                           struct nearcast_spawner *spawner,
                                           int64_t *hold_left,
                                           int64_t *times_left,
                                           size_t capacity,
                                           size_t *count);

/**
 * Copies a spawner's timers as of the last tick, by rising time left and then object. It has one
 * for each empty place. Unlike `nearcast_queue_get_spawner`, this says whose death started each.
 */
nearcast_status nearcast_queue_get_timers(struct nearcast_queue queue,
                                          uint64_t id,
                                          struct nearcast_timer *timers,
                                          size_t capacity,
                                          size_t *count);

/**
 * How many spawners there are.
 */
nearcast_status nearcast_queue_spawner_count(struct nearcast_queue queue, size_t *count);

/**
 * Whether a spawner is in the queue.
 */
nearcast_status nearcast_queue_contains(struct nearcast_queue queue, uint64_t id, uint32_t *found);

/**
 * Copies the ids of all spawners, in an order that depends only on the calls made.
 */
nearcast_status nearcast_queue_ids(struct nearcast_queue queue,
                                   uint64_t *ids,
                                   size_t capacity,
                                   size_t *count);

/**
 * Fills `options` with the defaults. Pass `sizeof *options` as `size`.
 */
nearcast_status nearcast_resolver_options_init(struct nearcast_resolver_options *options,
                                               size_t size);

/**
 * Makes a resolver, and starts its threads. If the system refuses a thread, it works with fewer.
 *
 * `options` may be null, for the defaults.
 */
nearcast_status nearcast_resolver_create(const struct nearcast_resolver_options *options,
                                         struct nearcast_resolver *resolver);

/**
 * Frees a resolver, and joins its threads. Waits for a call that is in progress on it.
 */
nearcast_status nearcast_resolver_destroy(struct nearcast_resolver resolver);

/**
 * Replaces a resolver's options. Threads are started or joined only if their count changes.
 */
nearcast_status nearcast_resolver_configure(struct nearcast_resolver resolver,
                                            const struct nearcast_resolver_options *options);

/**
 * Answers `definitions[i]` in `results[i]`. No answer depends on an earlier call.
 *
 * The candidates are the owners with the definition's prefab and temp flag. An equal transform
 * wins, then an equal curve, then, for a part with no current owner, the nearest curve. Ties go
 * to the first in `owners`.
 *
 * There is one result for each definition, so `count` may be null. The call is
 * `NEARCAST_ERROR_INVALID`, and writes no result, if a row has an unknown flag, an owner's id of 0,
 * or a number that is NaN or beyond 2^60 in magnitude. The message names the array and the row.
 */
nearcast_status nearcast_resolver_find(struct nearcast_resolver resolver,
                                       const struct nearcast_owner_candidate *owners,
                                       size_t owner_count,
                                       const struct nearcast_owner_definition *definitions,
                                       size_t definition_count,
                                       struct nearcast_owner_result *results,
                                       size_t capacity,
                                       size_t *count);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_world_options_init(struct nearcast_world_options *options, size_t size);

/**
 * Makes an empty world. `options` may be null, for the defaults.
 */
nearcast_status nearcast_world_create(const struct nearcast_world_options *options,
                                      struct nearcast_world *world);

/**
 * Frees a world and joins its threads. In a split tick, it waits only for parts that are running.
 */
nearcast_status nearcast_world_destroy(struct nearcast_world world);

/**
 * Returns 1 if this processor has a `NEARCAST_INSTRUCTION_SET_*`, and otherwise 0.
 */
uint32_t nearcast_instruction_set_available(uint32_t instruction_set);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_entity_options_init(struct nearcast_entity_options *options, size_t size);

/**
 * Adds a root. `options` may be null, for the defaults.
 *
 * An id that was removed earlier makes a new entity, which nobody holds.
 */
nearcast_status nearcast_world_add_entity(struct nearcast_world world,
                                          uint64_t entity,
                                          double x,
                                          double y,
                                          double z,
                                          const struct nearcast_entity_options *options);

/**
 * Removes an entity. Its holders hear at the next tick, and its riders get off where it is.
 */
nearcast_status nearcast_world_remove_entity(struct nearcast_world world, uint64_t entity);

/**
 * Puts an entity aboard `carrier`, whose root then decides its position and scope.
 *
 * With a `carrier` of 0 it gets off, where that root is. What it carries stays aboard.
 */
nearcast_status nearcast_world_set_carrier(struct nearcast_world world,
                                           uint64_t entity,
                                           uint64_t carrier);

/**
 * `nearcast_world_set_carrier` for each of `count` rows, in order: `entities[i]` and `carriers[i]`.
 *
 * If a row names an unknown entity, or would make a loop given the rows before it, nothing changes,
 * and the message names the row.
 */
nearcast_status nearcast_world_set_carriers(struct nearcast_world world,
                                            const uint64_t *entities,
                                            const uint64_t *carriers,
                                            size_t count);

/**
 * Moves a root, with all that it carries, to another scope. A passenger is `NEARCAST_ERROR_CARRIED`.
 */
nearcast_status nearcast_world_set_entity_scope(struct nearcast_world world,
                                                uint64_t entity,
                                                uint64_t scope);

/**
 * Sets an entity's own enter radius. 0 is none.
 */
nearcast_status nearcast_world_set_entity_radius(struct nearcast_world world,
                                                 uint64_t entity,
                                                 double radius);

/**
 * Sets from how far an entity is seen, to a `NEARCAST_REACH_*`.
 */
nearcast_status nearcast_world_set_entity_reach(struct nearcast_world world,
                                                uint64_t entity,
                                                uint32_t reach);

/**
 * Sets the observer that holds an entity at any distance. It need not exist yet, and 0 is none.
 */
nearcast_status nearcast_world_set_entity_owner(struct nearcast_world world,
                                                uint64_t entity,
                                                uint64_t owner);

/**
 * Sets the bits of which an observer must have one to see an entity.
 */
nearcast_status nearcast_world_set_entity_layers(struct nearcast_world world,
                                                 uint64_t entity,
                                                 uint32_t layers);

/**
 * Sets the bits of which an observer must have all to see an entity.
 */
nearcast_status nearcast_world_set_entity_required_layers(struct nearcast_world world,
                                                          uint64_t entity,
                                                          uint32_t layers);

/**
 * Sets the group that an observer must be in to see an entity. 0 is everybody's.
 */
nearcast_status nearcast_world_set_entity_group(struct nearcast_world world,
                                                uint64_t entity,
                                                uint64_t group);

/**
 * Reads an entity back. `size` is the `sizeof` of `info`.
 *
 * An id that is not in the world is `NEARCAST_ERROR_UNKNOWN_ID`.
 */
nearcast_status nearcast_world_get_entity(struct nearcast_world world,
                                          uint64_t entity,
                                          struct nearcast_entity_info *info,
                                          size_t size);

/**
 * Moves `count` entities, reading straight from your own arrays.
 *
 * Row `i` has its id `i * id_stride` bytes after `ids`, and its x, y and z side by side
 * `i * position_stride` bytes after `positions`. For packed arrays, the strides are 8 and 12. A stride
 * may not be shorter than its item. Neither pointer needs to be aligned.
 *
 * Send all entities or only those that moved, in one batch or in several. It is fastest if the
 * ids come in the same order on every tick. The last good row for an id wins. A passenger's row does
 * not move it, but counts as a move for updates.
 *
 * A bad row is skipped, so its entity stays where it was, and the call still returns `NEARCAST_OK`.
 * Check `report`. If you pass null, watch `rows_skipped` in `nearcast_world_stats`.
 */
nearcast_status nearcast_world_set_positions_f32(struct nearcast_world world,
                                                 const uint64_t *ids,
                                                 size_t id_stride,
                                                 const float *positions,
                                                 size_t position_stride,
                                                 size_t count,
                                                 struct nearcast_batch_report *report);

/**
 * Like `nearcast_world_set_positions_f32`, for positions in doubles.
 */
nearcast_status nearcast_world_set_positions_f64(struct nearcast_world world,
                                                 const uint64_t *ids,
                                                 size_t id_stride,
                                                 const double *positions,
                                                 size_t position_stride,
                                                 size_t count,
                                                 struct nearcast_batch_report *report);

/**
 * Sets what is added to every later position and fixed focus, for a game that shifts its origin.
 *
 * Moves nothing that is in the world already.
 */
nearcast_status nearcast_world_set_origin(struct nearcast_world world,
                                          double x,
                                          double y,
                                          double z);

/**
 * Adds `count` roots, reading straight from your own arrays.
 *
 * `ids` and `positions` are laid out as for `nearcast_world_set_positions_f32`. Row `i` has its
 * options `i * options_stride` bytes after `options`, so a stride of 0 gives all rows the same.
 * `options` may be null, for the defaults.
 *
 * If a row is bad, or has the id of an earlier one, nothing is added, and the message names the row.
 */
nearcast_status nearcast_world_add_entities_f32(struct nearcast_world world,
                                                const uint64_t *ids,
                                                size_t id_stride,
                                                const float *positions,
                                                size_t position_stride,
                                                const struct nearcast_entity_options *options,
                                                size_t options_stride,
                                                size_t count);

/**
 * Like `nearcast_world_add_entities_f32`, for positions in doubles.
 */
nearcast_status nearcast_world_add_entities_f64(struct nearcast_world world,
                                                const uint64_t *ids,
                                                size_t id_stride,
                                                const double *positions,
                                                size_t position_stride,
                                                const struct nearcast_entity_options *options,
                                                size_t options_stride,
                                                size_t count);

/**
 * Removes `count` entities. A carrier and its riders may come in any order.
 *
 * If an id is unknown, or comes twice, nothing is removed, and the message names the row.
 */
nearcast_status nearcast_world_remove_entities(struct nearcast_world world,
                                               const uint64_t *ids,
                                               size_t count);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_observer_options_init(struct nearcast_observer_options *options,
                                               size_t size);

/**
 * Adds an observer that holds nothing and has no foci. `options` may be null, for the defaults.
 */
nearcast_status nearcast_world_add_observer(struct nearcast_world world,
                                            uint64_t observer,
                                            const struct nearcast_observer_options *options);

/**
 * Removes an observer, its overrides and its shares. It gets no leave list, and entities keep their owner.
 */
nearcast_status nearcast_world_remove_observer(struct nearcast_world world,
                                               uint64_t observer);

/**
 * For a client that reconnects: drops what it holds, with no leave list, and the updates that it
 * has not answered. It keeps the rest.
 */
nearcast_status nearcast_world_resync(struct nearcast_world world, uint64_t observer);

/**
 * Sets the scene, match or instance that an observer looks into.
 */
nearcast_status nearcast_world_set_observer_scope(struct nearcast_world world,
                                                  uint64_t observer,
                                                  uint64_t scope);

/**
 * Sets the layers that an observer can see.
 */
nearcast_status nearcast_world_set_observer_layers(struct nearcast_world world,
                                                   uint64_t observer,
                                                   uint32_t layers);

/**
 * Sets after how many entities a tick stops admitting arrivals, nearest first. 0 is no limit.
 *
 * A tick can list more enters than this. The last carrier admitted arrives with all its riders.
 * What the observer claims does not count, and nor does a carrier or rider that joins what it holds.
 */
nearcast_status nearcast_world_set_observer_budget(struct nearcast_world world,
                                                   uint64_t observer,
                                                   uint32_t budget);

/**
 * Replaces the places that an observer looks from, with up to `NEARCAST_MAX_FOCI`.
 */
nearcast_status nearcast_world_set_foci(struct nearcast_world world,
                                        uint64_t observer,
                                        const struct nearcast_focus *foci,
                                        size_t count);

/**
 * Sets a `NEARCAST_OVERRIDE_*` for one pair. It ends when either of them is removed.
 */
nearcast_status nearcast_world_set_override(struct nearcast_world world,
                                            uint64_t observer,
                                            uint64_t entity,
                                            uint32_t rule);

/**
 * `nearcast_world_set_override` for each of `count` rows, in order.
 *
 * If a row is bad, nothing changes, and the message names the row.
 */
nearcast_status nearcast_world_set_overrides(struct nearcast_world world,
                                             const struct nearcast_override *overrides,
                                             size_t count);

/**
 * Reads an observer back. `size` is the `sizeof` of `info`.
 *
 * An id that is not in the world is `NEARCAST_ERROR_UNKNOWN_ID`.
 */
nearcast_status nearcast_world_get_observer(struct nearcast_world world,
                                            uint64_t observer,
                                            struct nearcast_observer_info *info,
                                            size_t size);

/**
 * Replaces the same list as `nearcast_world_set_foci`, with up to `NEARCAST_MAX_VIEWS` views.
 */
nearcast_status nearcast_world_set_views(struct nearcast_world world,
                                         uint64_t observer,
                                         const struct nearcast_view *views,
                                         size_t count);

/**
 * Has `observer` hold the roots that `source` holds, as far as its own `never` overrides, groups
 * and layers allow. The source is any other observer, such as a team's or a spectator's target.
 *
 * A loop is `NEARCAST_ERROR_CYCLE`. Sharing twice changes nothing.
 */
nearcast_status nearcast_world_share(struct nearcast_world world,
                                     uint64_t observer,
                                     uint64_t source);

/**
 * Ends a share, if there is one. Both observers must exist.
 */
nearcast_status nearcast_world_unshare(struct nearcast_world world,
                                       uint64_t observer,
                                       uint64_t source);

/**
 * Replaces the groups that an observer is in, with up to `NEARCAST_MAX_GROUPS`.
 *
 * Repeats count once. Everyone is in group 0, so that is refused.
 */
nearcast_status nearcast_world_set_observer_groups(struct nearcast_world world,
                                                   uint64_t observer,
                                                   const uint64_t *groups,
                                                   size_t count);

/**
 * Has an observer hold only the nearest `count` of the roots that have one of `layers`. 0 is no cap.
 *
 * Claims and reach do not count. A newcomer must be nearer by more than the margin to take a place.
 * Pass `UINT32_MAX` as `layers` to count every root: with 0, none counts.
 */
nearcast_status nearcast_world_set_observer_cap(struct nearcast_world world,
                                                uint64_t observer,
                                                uint32_t count,
                                                uint32_t layers);

/**
 * Decides every pair from the state at this moment. `summary` may be null.
 *
 * It fails only if the system runs out of memory, and the world must then be destroyed.
 */
nearcast_status nearcast_world_tick(struct nearcast_world world,
                                    struct nearcast_tick_summary *summary);

/**
 * Begins a tick of 1 to `NEARCAST_MAX_PARTS` parts, for your own job system to run.
 *
 * A few parts for each thread even out the load. Until `nearcast_world_end_tick`, every call on
 * the world but that, `nearcast_world_run_part` and destroy is `NEARCAST_ERROR_BUSY`.
 */
nearcast_status nearcast_world_begin_tick(struct nearcast_world world, uint32_t parts);

/**
 * Runs one part of a split tick, counted from 0, unless it has run.
 *
 * Parts may run at once, in any order and on any threads.
 */
nearcast_status nearcast_world_run_part(struct nearcast_world world, uint32_t part);

/**
 * Ends a split tick: waits for parts that are running, and runs any that have not. `summary` may
 * be null. The result is the same as that of `nearcast_world_tick`.
 */
nearcast_status nearcast_world_end_tick(struct nearcast_world world,
                                        struct nearcast_tick_summary *summary);

/**
 * Copies the last tick's result: a change for each observer with news, by ascending observer id,
 * and the entity ids that they refer to.
 *
 * Both counts are always set. If either buffer is too small, neither is written. The result can be
 * read again until the next tick.
 */
nearcast_status nearcast_world_read_changes(struct nearcast_world world,
                                            struct nearcast_world_change *changes,
                                            size_t change_capacity,
                                            size_t *change_count,
                                            uint64_t *ids,
                                            size_t id_capacity,
                                            size_t *id_count);

/**
 * Copies why each leave of the last tick left: `reasons[i]` is the `NEARCAST_REASON_*` for `ids[i]`
 * of `nearcast_world_read_changes`, or `NEARCAST_NO_REASON` if that is an enter.
 */
nearcast_status nearcast_world_read_reasons(struct nearcast_world world,
                                            uint8_t *reasons,
                                            size_t capacity,
                                            size_t *count);

/**
 * Copies the world's counters and timings. `size` is the `sizeof` of `stats`.
 */
nearcast_status nearcast_world_get_stats(struct nearcast_world world,
                                         struct nearcast_world_stats *stats,
                                         size_t size);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_update_options_init(struct nearcast_update_options *options, size_t size);

/**
 * Has every tick also list, for each observer, which changed fields to send it. `options` may be
 * null, for the defaults.
 *
 * Call it once, at any time. Until then the other calls about updates are `NEARCAST_ERROR_INVALID`,
 * and updates cost nothing.
 */
nearcast_status nearcast_world_enable_updates(struct nearcast_world world,
                                              const struct nearcast_update_options *options);

/**
 * Sets how much an entity's updates matter where bytes are short, from 1, the default, to 255.
 */
nearcast_status nearcast_world_set_entity_weight(struct nearcast_world world,
                                                 uint64_t entity,
                                                 uint32_t weight);

/**
 * Sets what an observer's link can carry. It may change on any tick.
 *
 * `bytes_per_tick` is `NEARCAST_UNLIMITED_BYTES` by default. 0 pauses the link: nothing is listed,
 * and changes wait. That also suits an observer that is no client. A list passes the limit only if
 * its one update does.
 *
 * `ack_ticks` is 0 by default, for a reliable channel. Otherwise it is how long a list may go
 * unanswered before it counts as lost, up to `NEARCAST_MAX_ACK_TICKS`. It must be above the round
 * trip, or every list is sent again.
 */
nearcast_status nearcast_world_set_observer_link(struct nearcast_world world,
                                                 uint64_t observer,
                                                 uint32_t bytes_per_tick,
                                                 uint32_t ack_ticks);

/**
 * Marks fields of `count` entities as changed, for all who hold them after the next tick.
 *
 * Row `i` has its id `i * id_stride` bytes after `ids`, and its fields `i * field_stride` bytes
 * after `fields`. For packed arrays, the strides are 8 and 4.
 *
 * A row with an unknown id is skipped, and the call still returns `NEARCAST_OK`. Check `report`,
 * which may be null.
 */
nearcast_status nearcast_world_touch(struct nearcast_world world,
                                     const uint64_t *ids,
                                     size_t id_stride,
                                     const uint32_t *fields,
                                     size_t field_stride,
                                     size_t count,
                                     struct nearcast_batch_report *report);

/**
 * Passes on what your transport has learnt of earlier lists. The fields of a lost one are pending
 * again at the next tick.
 *
 * Only the first answer for a list counts, and one for a tick with no remembered list does nothing.
 * A row with an unknown observer, or a tick that is 0 or yet to come, is skipped, and the call still
 * returns `NEARCAST_OK`. So a client's lies harm nobody else. `report` may be null.
 */
nearcast_status nearcast_world_acknowledge(struct nearcast_world world,
                                           const struct nearcast_ack *acks,
                                           size_t count,
                                           struct nearcast_batch_report *report);

/**
 * Copies the last tick's updates: a list for each observer that has any, by ascending observer id,
 * and the updates that they refer to. Within a list they are in no promised order.
 *
 * Both counts are always set. If either buffer is too small, neither is written. The result can be
 * read again until the next tick.
 */
nearcast_status nearcast_world_read_updates(struct nearcast_world world,
                                            struct nearcast_world_list *lists,
                                            size_t list_capacity,
                                            size_t *list_count,
                                            struct nearcast_update *updates,
                                            size_t update_capacity,
                                            size_t *update_count);

/**
 * Says what is pending for one pair, when it was last sent, and why it waits. `size` is the
 * `sizeof` of `explanation`.
 */
nearcast_status nearcast_world_explain_update(struct nearcast_world world,
                                              uint64_t observer,
                                              uint64_t entity,
                                              struct nearcast_update_explanation *explanation,
                                              size_t size);

/**
 * `nearcast_world_explain_update` in English, for a person. The wording may change between releases.
 *
 * The text is UTF-8 and ends with a 0 byte, which `*count` includes.
 */
nearcast_status nearcast_world_explain_update_text(struct nearcast_world world,
                                                   uint64_t observer,
                                                   uint64_t entity,
                                                   char *text,
                                                   size_t capacity,
                                                   size_t *count);

/**
 * Copies what is needed to tune an observer's link. `size` is the `sizeof` of `stats`.
 *
 * It reads all that the observer holds.
 */
nearcast_status nearcast_world_get_link_stats(struct nearcast_world world,
                                              uint64_t observer,
                                              struct nearcast_link_stats *stats,
                                              size_t size);

/**
 * Copies the entities that an observer holds as of the last tick, in no promised order.
 *
 * That includes entities removed since.
 */
nearcast_status nearcast_world_held(struct nearcast_world world,
                                    uint64_t observer,
                                    uint64_t *ids,
                                    size_t capacity,
                                    size_t *count);

/**
 * Copies the observers that hold an id as of the last tick, in no promised order.
 *
 * An unknown id has none. Send one-off changes to these.
 */
nearcast_status nearcast_world_holders(struct nearcast_world world,
                                       uint64_t entity,
                                       uint64_t *ids,
                                       size_t capacity,
                                       size_t *count);

/**
 * `nearcast_world_holders` for many entities. `lists` gets one item for each of them.
 *
 * If `ids` is too small, `lists` is not written either.
 */
nearcast_status nearcast_world_holders_batch(struct nearcast_world world,
                                             const uint64_t *entities,
                                             size_t entity_count,
                                             struct nearcast_world_list *lists,
                                             uint64_t *ids,
                                             size_t id_capacity,
                                             size_t *id_count);

/**
 * Replaces the update tiers, with up to `NEARCAST_MAX_TIERS` whose radii rise.
 *
 * They affect only what is due, and never enters or leaves.
 */
nearcast_status nearcast_world_set_tiers(struct nearcast_world world,
                                         const struct nearcast_tier *tiers,
                                         size_t count);

/**
 * Copies the held entities that are due a state update, in no promised order.
 *
 * Call it right after a tick. What the observer claims is due on every tick, and so is everything
 * if there are no tiers. The rest takes the period of the first tier that it is within, or else of
 * the last. A carrier is due together with its riders, and a crowd is spread over the ticks.
 */
nearcast_status nearcast_world_due(struct nearcast_world world,
                                   uint64_t observer,
                                   uint64_t *ids,
                                   size_t capacity,
                                   size_t *count);

/**
 * `nearcast_world_due` for all observers. `lists` gets one item for each, by ascending id.
 *
 * Both counts are always set. If either buffer is too small, neither is written.
 */
nearcast_status nearcast_world_due_all(struct nearcast_world world,
                                       struct nearcast_world_list *lists,
                                       size_t list_capacity,
                                       size_t *list_count,
                                       uint64_t *ids,
                                       size_t id_capacity,
                                       size_t *id_count);

/**
 * Says what a tick would decide for one pair right now, and why. `size` is the `sizeof` of
 * `explanation`.
 */
nearcast_status nearcast_world_explain(struct nearcast_world world,
                                       uint64_t observer,
                                       uint64_t entity,
                                       struct nearcast_explanation *explanation,
                                       size_t size);

/**
 * `nearcast_world_explain` in English, for a person. The wording may change between releases.
 *
 * The text is UTF-8 and ends with a 0 byte, which `*count` includes.
 */
nearcast_status nearcast_world_explain_text(struct nearcast_world world,
                                            uint64_t observer,
                                            uint64_t entity,
                                            char *text,
                                            size_t capacity,
                                            size_t *count);

/**
 * Finds, for each search, the entities whose root is within its radius now. It needs no tick.
 *
 * `lists` has room for `search_count` answers, which refer to `ids`. If `ids` is too small, neither
 * is written. A bad search refuses the whole call, and the message names its row.
 */
nearcast_status nearcast_world_find_entities(struct nearcast_world world,
                                             const struct nearcast_search *searches,
                                             size_t search_count,
                                             struct nearcast_world_list *lists,
                                             uint64_t *ids,
                                             size_t id_capacity,
                                             size_t *id_count);

/**
 * Finds, for each search, the observers that now have an active focus within its radius, looking
 * into its scope. It is for sounds, chat and explosions.
 *
 * The arguments are as for `nearcast_world_find_entities`.
 */
nearcast_status nearcast_world_find_observers(struct nearcast_world world,
                                              const struct nearcast_search *searches,
                                              size_t search_count,
                                              struct nearcast_world_list *lists,
                                              uint64_t *ids,
                                              size_t id_capacity,
                                              size_t *id_count);

/**
 * Fills `options` with the defaults. `size` is its `sizeof`.
 */
nearcast_status nearcast_picture_options_init(struct nearcast_picture_options *options,
                                              size_t size);

/**
 * Draws one scope from above: its load, carriers and observers, and what one observer holds.
 *
 * The SVG is UTF-8 and ends with a 0 byte, which `*count` includes. Its look may change between
 * releases. `options` may be null, for the defaults. This reads every entity, and allocates.
 */
nearcast_status nearcast_world_picture(struct nearcast_world world,
                                       const struct nearcast_picture_options *options,
                                       char *svg,
                                       size_t capacity,
                                       size_t *count);

/**
 * Like `nearcast_world_picture`, for an index's regions and the gateways that want them.
 *
 * On a grid that is not planar, other scopes' regions show as noise: set a `span` to avoid it.
 */
nearcast_status nearcast_publisher_picture(struct nearcast_publisher publisher,
                                           struct nearcast_index index,
                                           const struct nearcast_grid *grid,
                                           const struct nearcast_picture_options *options,
                                           char *svg,
                                           size_t capacity,
                                           size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NEARCAST_H */
