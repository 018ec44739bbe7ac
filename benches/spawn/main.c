/* Times a frame of the respawn queue and of the scheduler, through the C ABI. */
#include "workload.h"

static const workload workloads[] = {
    {"wait-10", SPAWNERS / 10, 3600000, 3600000, 600, 0, 0, 0},
    {"wait-100", SPAWNERS, 3600000, 3600000, 600, 0, 0, 0},
    {"churn-10", SPAWNERS / 10, 30000, 60000, 7200, 0, 7109, 6267},
    {"churn-100", SPAWNERS, 30000, 60000, 7200, 0, 70807, 62832},
};

/* After a pause every timer is due, and the backlog drains at 50 a frame. */
static const workload backlogs[] = {
    {"backlog-100", SPAWNERS, 30000, 60000, 0, 60000, 50 * TIMED_FRAMES, 0},
    {"backlog-100-tied", SPAWNERS, 60000, 60000, 0, 60000, 50 * TIMED_FRAMES, 0},
};

/* An idle frame of the queue is quicker than reading the clock, so those are timed in blocks. */
enum { IDLE_BLOCK_FRAMES = 60 };

/* As long as the yardstick gets, so that a busy moment does not hit only one side of a ratio. */
enum { MIN_RUNS = 5, MIN_NS = 1500000000 };

static int64_t time_of(const workload *work, int frame) { return work->pause + (int64_t)frame * 1000 / 60; }

/* Each block of frames keeps its best time of all runs, which removes noise but no slow frame. */
static void measure(const workload *work, const char *name, const subject *measured, uint64_t respawns) {
    int block_frames = respawns == 0 ? IDLE_BLOCK_FRAMES : 1, blocks = TIMED_FRAMES / block_frames;
    double best[TIMED_FRAMES], sum = 0, worst = 0, end = now_ns() + MIN_NS;
    for (int run = 0; run < MIN_RUNS || now_ns() < end; run++) {
        int frame = 0;
        uint64_t spawned = 0;
        measured->start(work);
        while (frame < work->untimed_frames) measured->frame(time_of(work, ++frame));
        for (int block = 0; block < blocks; block++) {
            double start = now_ns();
            for (int i = 0; i < block_frames; i++) spawned += measured->frame(time_of(work, ++frame));
            double elapsed = now_ns() - start;
            if (run == 0 || elapsed < best[block]) best[block] = elapsed;
        }
        measured->finish();
        require_result(work->name, spawned, respawns);
    }
    for (int block = 0; block < blocks; block++) {
        sum += best[block];
        if (best[block] > worst) worst = best[block];
    }
    char note[80];
    snprintf(note, sizeof note, respawns > 0 ? "respawns=%lu worst=%.0f" : "respawns=%lu",
             (unsigned long)respawns, worst);
    print_result(work->name, name, 1, sum / TIMED_FRAMES, note);
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        const workload *work = &workloads[i];
        if (!is_chosen(work->name, argc, argv)) continue;
        measure(work, "nearcast", &queue_subject, work->queue_respawns);
        measure(work, "scheduler", &sweep_subject, work->sweep_respawns);
    }
    for (size_t i = 0; i < sizeof backlogs / sizeof *backlogs; i++) {
        const workload *work = &backlogs[i];
        if (!is_chosen(work->name, argc, argv)) continue;
        measure(work, "nearcast", &budgeted_queue_subject, work->queue_respawns);
    }
    return 0;
}
