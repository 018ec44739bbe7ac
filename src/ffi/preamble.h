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
