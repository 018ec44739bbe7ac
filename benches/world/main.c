/* Times whole ticks through the C ABI. `xtask/src/bench/ticks.rs` describes the output. */
#include "world_workload.h"

static void run(const workload_shape *shape, uint32_t threads) {
    workload w;
    workload_start(&w, shape, workload_threads(threads));
    double times[WORKLOAD_TICKS], timed_entries = 0;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        double start = now_ns();
        workload_play(&w);
        times[w.tick - 1] = now_ns() - start;
        if (w.tick >= WORKLOAD_FIRST_TIMED_TICK) timed_entries += (double)w.id_count;
        workload_tally(&w);
    }
    workload_check(&w, shape->expected);

    for (int tick = 0; tick < WORKLOAD_TICKS; tick++) printf("%.0f ", times[tick]);
    printf("bytes=%.0f entities=%u observers=%u held=%.0f entries=%.1f\n", process_bytes("VmHWM:") - w.own_bytes,
           (unsigned)shape->entities, (unsigned)shape->observers, (double)(w.sums.enters - w.sums.leaves),
           timed_entries / (WORKLOAD_TICKS + 1 - WORKLOAD_FIRST_TIMED_TICK));
    workload_finish(&w);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s THREADS WORKLOAD RUNS\n", argv[0]);
        return 1;
    }
    for (int runs = atoi(argv[3]); runs > 0; runs--) run(workload_named(argv[2]), (uint32_t)atoi(argv[1]));
    return 0;
}
