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
 * A buffer of this many bytes holds any message of `nearcast_last_error`.
 */
#define NEARCAST_MESSAGE_CAPACITY 256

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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NEARCAST_H */
