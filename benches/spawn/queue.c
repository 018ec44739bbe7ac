/* The workloads on a respawn queue. */
#include "workload.h"

enum { BUDGET = 50, BUFFER_ROWS = 256 };

static nearcast_queue queue;

static void report_deaths(const uint64_t *ids, size_t count) {
    nearcast_batch_report report;
    MUST(nearcast_queue_despawned(queue, ids, NULL, count, &report));
    MUST(report.first_status);
}

static void start(const workload *work) {
    static nearcast_spawner spawners[SPAWNERS];
    static uint64_t dead[SPAWNERS];
    for (size_t i = 0; i < SPAWNERS; i++) {
        spawners[i] = (nearcast_spawner){i, 1, 1, work->delay_min, work->delay_max, CHECK_MIN, CHECK_MAX};
        dead[i] = nth_to_die(i);
    }
    MUST(nearcast_queue_create(SEED, 0, &queue));
    MUST(nearcast_queue_add(queue, spawners, SPAWNERS));
    report_deaths(dead, work->active);
}

static size_t spawn_and_kill(int64_t now, uint32_t budget) {
    nearcast_respawn due[BUFFER_ROWS];
    uint64_t dead[BUFFER_ROWS];
    uint32_t spawned = 0, more = 0;
    do {
        size_t count = 0;
        MUST(nearcast_queue_tick(queue, now, budget - spawned, due, BUFFER_ROWS, &count, &more));
        for (size_t i = 0; i < count; i++) {
            dead[i] = due[i].id;
            spawned += due[i].count;
        }
        if (count > 0) report_deaths(dead, count);
    } while (more && spawned < budget);
    return spawned;
}

static size_t frame(int64_t now) { return spawn_and_kill(now, NEARCAST_QUEUE_NO_BUDGET); }

static size_t budgeted_frame(int64_t now) { return spawn_and_kill(now, BUDGET); }

static void finish(void) { MUST(nearcast_queue_destroy(queue)); }

const subject queue_subject = {start, frame, finish};
const subject budgeted_queue_subject = {start, budgeted_frame, finish};
