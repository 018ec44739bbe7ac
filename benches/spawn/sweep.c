/* The workloads on a scheduler, over C spawners that keep their own timers as FishMMO's do. */
#include "workload.h"

enum { PLAN_ROWS = 64 };

typedef struct spawner {
    uint64_t delay_stream, check_stream;
    int64_t deadline;
    float next_check;
} spawner;

static nearcast_scheduler scheduler;
static const workload *work;
static spawner spawners[SPAWNERS];

/* The high half of a 128-bit product, which 64 bits can hold in parts as the range is small. */
static int64_t draw(uint64_t *stream, int64_t min, int64_t max) {
    uint64_t bits = splitmix_next(stream), choices = (uint64_t)(max - min + 1);
    return min + (int64_t)(((bits >> 32) * choices + ((bits & UINT32_MAX) * choices >> 32)) >> 32);
}

static void refresh(uint64_t id, uint32_t has_work) {
    MUST(nearcast_scheduler_refresh(scheduler, &id, &has_work, 1));
}

static void die(uint64_t id, int64_t now) {
    spawners[id].deadline = now + draw(&spawners[id].delay_stream, work->delay_min, work->delay_max);
    refresh(id, 1);
}

static void start(const workload *chosen) {
    work = chosen;
    MUST(nearcast_scheduler_create(&scheduler));
    for (uint64_t id = 0; id < SPAWNERS; id++) {
        spawners[id].delay_stream = mix64(SEED ^ mix64(id));
        spawners[id].check_stream = mix64((SEED + 1) ^ mix64(id));
        spawners[id].next_check = (float)draw(&spawners[id].check_stream, 0, CHECK_MAX) / 1000.0f;
    }
    for (size_t n = 0; n < work->active; n++) die(nth_to_die(n), 0);
}

/* Returns whether it spawned, which leaves it without work. */
static int visit(spawner *visited, int64_t now, float seconds) {
    if (seconds < visited->next_check) return 0;
    visited->next_check = seconds + (float)draw(&visited->check_stream, CHECK_MIN, CHECK_MAX) / 1000.0f;
    return visited->deadline <= now;
}

static size_t frame(int64_t now) {
    static uint64_t spawned[SPAWNERS];
    uint64_t plan[PLAN_ROWS];
    size_t length = 0, count = 0;
    float seconds = (float)now / 1000.0f;
    MUST(nearcast_scheduler_tick(scheduler, plan, PLAN_ROWS, &length));
    while (length > 0) {
        size_t made = 0;
        int has_spawned = 0;
        while (made < length && !has_spawned) has_spawned = visit(&spawners[plan[made++]], now, seconds);
        if (has_spawned) {
            spawned[count++] = plan[made - 1];
            refresh(plan[made - 1], 0);
        }
        MUST(nearcast_scheduler_resume(scheduler, made, !has_spawned, plan, PLAN_ROWS, &length));
    }
    for (size_t i = 0; i < count; i++) die(spawned[i], now);
    return count;
}

static void finish(void) { MUST(nearcast_scheduler_destroy(scheduler)); }

const subject sweep_subject = {start, frame, finish};
