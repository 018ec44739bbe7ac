/*
 * Nearcast: who sees what, what respawns when, and which part belongs to which owner.
 * Licence: MIT OR Apache-2.0. Generated from src/ffi by `cargo xtask generate`; do not edit.
 *
 * LINKING
 *   `cargo build --release` writes a shared and a static library to target/release.
 *   Link either with -lnearcast. The static one also needs, on Linux, -lpthread -ldl -lm.
 *
 * CALLS
 *   Names are nearcast_<object>_<verb>. The object comes first, then inputs, then outputs.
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
 */

#ifndef NEARCAST_H
#define NEARCAST_H

#include <stddef.h>
#include <stdint.h>

/**
 * The revision of the ABI that this header describes. It rises when calls are added.
 */
#define NEARCAST_ABI_VERSION 1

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
#define NEARCAST_ERROR_UNKNOWN 2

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
 * `NEARCAST_OK`, or a `NEARCAST_ERROR_*`. Later releases may add errors.
 */
typedef int32_t nearcast_status;

/**
 * A list of the spawners that have work, of which each tick visits a slice, in exactly the order
 * of FishMMO's `ObjectSpawnerScheduler`. Their timers stay with you. Any value is a legal id.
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
  uint32_t padding;
} nearcast_respawn;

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
 * Forgets spawners and their timers. Each must be present, and no id may repeat.
 */
nearcast_status nearcast_queue_remove(struct nearcast_queue queue,
                                      const uint64_t *ids,
                                      size_t count);

/**
 * Reports one death a row, and starts its timer. An id may repeat.
 *
 * A delay is a duration, or `NEARCAST_QUEUE_DRAW_DELAY`. If `delays` is NULL, all are drawn.
 *
 * Rows stand alone. One is skipped if its spawner is unknown or has nothing alive, or if its delay
 * is out of range. Allocates only when a spawner has more than 64 timers, and more than ever.
 */
nearcast_status nearcast_queue_despawned(struct nearcast_queue queue,
                                         const uint64_t *ids,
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
 * Each entry counts as spawned at once. If `now` is before the last tick's, no time passes.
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
nearcast_status nearcast_queue_query(struct nearcast_queue queue,
                                     uint64_t id,
                                     struct nearcast_spawner *spawner,
                                     int64_t *hold_left,
                                     int64_t *times_left,
                                     size_t capacity,
                                     size_t *count);

/**
 * How many spawners there are.
 */
nearcast_status nearcast_queue_count(struct nearcast_queue queue, size_t *count);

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
 * The call is `NEARCAST_ERROR_INVALID`, and writes no result, if `result_capacity` is less than
 * `definition_count`, or if a row has an unknown flag, an owner's id of 0, or a number that is NaN
 * or beyond 2^60 in magnitude. The message names the array and the row.
 */
nearcast_status nearcast_resolver_find(struct nearcast_resolver resolver,
                                       const struct nearcast_owner_candidate *owners,
                                       size_t owner_count,
                                       const struct nearcast_owner_definition *definitions,
                                       size_t definition_count,
                                       struct nearcast_owner_result *results,
                                       size_t result_capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NEARCAST_H */
