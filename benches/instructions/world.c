#include "cases.h"

#include "world_workload.h"

/* Callgrind is too slow for the whole hundred ticks of a large world. */
enum { UNCOUNTED_TICKS = 8, COUNTED_TICKS = 4, GUARD_TICKS = 24 };

static void play(workload *w, int ticks) {
    while (ticks-- > 0) {
        workload_plan(w);
        workload_play(w);
    }
}

void count_workload(const char *name) {
    workload w;
    workload_start(&w, workload_named(name), workload_threads(1));
    play(&w, UNCOUNTED_TICKS);
    start_count();
    for (int tick = 0; tick < COUNTED_TICKS; tick++) {
        play(&w, 1);
        report_count(name);
    }
    CALLGRIND_STOP_INSTRUMENTATION;
    workload_finish(&w);
}

static const workload_shape shapes[] = {
    {"world-moving", 2000, 40, 560, 1, 4, 1, 2, 1, PLAIN, {0}},
    {"world-crowd", 200, 200, 40, 0, 0, 1, 1, 0, PLAIN, {0}},
    {"world-idle", 4000, 80, 800, 1, 8, 100, 1, 1, PLAIN, {0}},
    {"world-3d", 1000, 20, 400, 1, 2, 1, 1, 1, IN_3D, {0}},
    {"world-scopes", 1000, 20, 400, 1, 2, 1, 1, 1, MANY_SCOPES, {0}},
    {"world-foci-budget", 1000, 20, 400, 1, 2, 1, 1, 1, TWO_FOCI_AND_BUDGET, {0}},
    {"world-teleports", 1000, 20, 400, 1, 2, 1, 1, 1, TELEPORTS, {0}},
    {"world-layers", 1000, 20, 400, 1, 2, 1, 1, 1, LAYER_CHANGES, {0}},
    {"world-shuffled", 1000, 20, 400, 1, 2, 1, 1, 1, SHUFFLED, {0}},
};

static void count_due(workload *w) {
    nearcast_world_list *lists = workload_allocate(w->shape.observers, sizeof *lists);
    size_t list_count, due;
    workload_set_tiers(w);
    MUST(nearcast_world_due_all(w->world, lists, w->shape.observers, &list_count, w->ids, w->id_capacity, &due));
    report_count("world-due");
    free(lists);
}

void count_worlds(void) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        workload w;
        start_count();
        workload_start(&w, &shapes[i], workload_threads(1));
        play(&w, 1);
        if (i == 0) report_count("world-join");
        start_count();
        play(&w, GUARD_TICKS);
        report_count(shapes[i].name);
        if (i == 0) count_due(&w);
        workload_finish(&w);
    }
}
