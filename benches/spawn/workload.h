/* 100,000 spawners with one place each, at 60 frames a second. Times are in milliseconds. */
#ifndef NEARCAST_SPAWN_WORKLOAD_H
#define NEARCAST_SPAWN_WORKLOAD_H

#include "bench.h"

enum { SPAWNERS = 100000, TIMED_FRAMES = 1800, SEED = 1, CHECK_MIN = 3000, CHECK_MAX = 6000 };

typedef struct workload {
    const char *name;
    /* How many spawners lose their object at time 0. Whatever spawns later dies right after. */
    size_t active;
    int64_t delay_min, delay_max;
    int untimed_frames;
    /* How far the clock jumps before the first frame. */
    int64_t pause;
    /* The respawns in the timed frames. A sweep is late, so it makes fewer. */
    uint64_t queue_respawns, sweep_respawns;
} workload;

/* One way to run a workload. `frame` returns how many objects it spawned. */
typedef struct subject {
    void (*start)(const workload *);
    size_t (*frame)(int64_t now);
    void (*finish)(void);
} subject;

extern const subject queue_subject, budgeted_queue_subject, sweep_subject;

static inline uint64_t nth_to_die(size_t n) { return n * 7919 % SPAWNERS; }

#endif
