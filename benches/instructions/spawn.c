#include "cases.h"

#include <stdlib.h>

enum { SPAWNERS = 2000, FRAMES = 600, FRAME_MS = 16, LEAST_DELAY_MS = 10000, ROWS = 64 };

static uint64_t ids[SPAWNERS];

/* Whatever spawns dies at once. */
static void run_frames(nearcast_queue queue, int64_t *now) {
    for (int frame = 0; frame < FRAMES; frame++) {
        nearcast_respawn due[ROWS];
        uint64_t dead[ROWS];
        size_t count;
        uint32_t more;
        MUST(nearcast_queue_tick(queue, *now += FRAME_MS, NEARCAST_QUEUE_NO_BUDGET, due, ROWS, &count, &more));
        for (size_t i = 0; i < count; i++) dead[i] = due[i].id;
        if (count > 0) MUST(nearcast_queue_despawned(queue, dead, NULL, count, NULL));
    }
}

static void count_queue(void) {
    nearcast_queue queue;
    int64_t now = 0;
    MUST(nearcast_queue_create(1, now, &queue));
    for (int i = 0; i < SPAWNERS; i++) {
        nearcast_spawner spawner = {ids[i], 1, 1, LEAST_DELAY_MS, 2 * LEAST_DELAY_MS, 3000, 6000};
        MUST(nearcast_queue_add(queue, &spawner, 1));
    }
    MUST(nearcast_queue_despawned(queue, ids, NULL, SPAWNERS, NULL));
    start_count();
    run_frames(queue, &now);
    report_count("queue-wait");
    run_frames(queue, &now);
    report_count("queue-churn");
    MUST(nearcast_queue_destroy(queue));
}

/* The first tick of a backlog, which must cost little more for ten times the timers or for one deadline. */
static void count_backlog(const char *name, size_t timers, int64_t delay_spread) {
    CALLGRIND_STOP_INSTRUMENTATION;
    nearcast_spawner *spawners = malloc(timers * sizeof *spawners);
    if (spawners == NULL) abort();
    for (size_t i = 0; i < timers; i++)
        spawners[i] = (nearcast_spawner){i * 7919 % timers, 1, 0, LEAST_DELAY_MS - delay_spread, LEAST_DELAY_MS, 0, 0};
    nearcast_queue queue;
    MUST(nearcast_queue_create(1, 0, &queue));
    MUST(nearcast_queue_add(queue, spawners, timers));
    free(spawners);

    nearcast_respawn due[ROWS];
    size_t count;
    start_count();
    MUST(nearcast_queue_tick(queue, LEAST_DELAY_MS, ROWS, due, ROWS, &count, NULL));
    report_count(name);
    require_result(name, count, ROWS);
    CALLGRIND_STOP_INSTRUMENTATION;
    MUST(nearcast_queue_destroy(queue));
}

static void count_scheduler(void) {
    nearcast_scheduler scheduler;
    const uint32_t has_work = 1;
    MUST(nearcast_scheduler_create(&scheduler));
    start_count();
    for (int i = 0; i < SPAWNERS; i++) MUST(nearcast_scheduler_refresh(scheduler, &ids[i], &has_work, 1));
    report_count("scheduler-refresh");
    for (int frame = 0; frame < FRAMES; frame++) {
        uint64_t plan[ROWS];
        size_t length;
        MUST(nearcast_scheduler_tick(scheduler, plan, ROWS, &length));
        while (length > 0) MUST(nearcast_scheduler_resume(scheduler, length, has_work, plan, ROWS, &length));
    }
    report_count("scheduler-sweep");
    MUST(nearcast_scheduler_destroy(scheduler));
}

void count_spawning(void) {
    for (uint64_t i = 0; i < SPAWNERS; i++) ids[i] = i;
    count_queue();
    count_backlog("queue-backlog-100k", 100000, LEAST_DELAY_MS);
    count_backlog("queue-backlog-100k-tied", 100000, 0);
    count_backlog("queue-backlog-1m-tied", 1000000, 0);
    count_scheduler();
}
