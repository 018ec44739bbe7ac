/*
 * The heap that updates add to a world, for each entity and for each held pair.
 *
 * Links are reliable here, so no list waits for an answer. The entities' share is what updates add to
 * a world of as many entities that holds next to nothing. All the rest counts for the pairs.
 */
#include "update_traffic.h"

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
#include <malloc.h>

enum { CAN_MEASURE = 1 };

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}
#else
enum { CAN_MEASURE = 0 };

static double heap_bytes(void) { return 0; }
#endif

typedef struct outcome {
    double bytes;
    workload_sums sums;
} outcome;

/* The generator's buffers are the same with and without updates, so they cancel. */
static outcome play(const workload_shape *shape, int has_updates, int is_blind) {
    workload w;
    traffic t;
    traffic_start(&t, shape);
    double before = heap_bytes();
    workload_start(&w, shape, workload_threads(1));
    if (is_blind) MUST(nearcast_world_set_observer_layers(w.world, 1, 0));
    if (has_updates) traffic_enable(&w, 0);
    while (w.tick < WORKLOAD_FIRST_TIMED_TICK) {
        workload_plan(&w);
        traffic_plan(&t, &w);
        if (has_updates) traffic_play(&t, &w);
        else workload_play(&w);
        workload_tally(&w);
    }
    outcome result = {heap_bytes() - before, w.sums};
    workload_finish(&w);
    traffic_finish(&t);
    return result;
}

static outcome added_by_updates(const workload_shape *shape, int is_blind) {
    outcome without = play(shape, 0, is_blind), with = play(shape, 1, is_blind);
    require_result(shape->name, with.sums.enter_sum, without.sums.enter_sum);
    require_result(shape->name, with.sums.leave_sum, without.sums.leave_sum);
    with.bytes -= without.bytes;
    return with;
}

int main(int argc, char **argv) {
    static const char *const workloads[] = {"tiny", "town", "mmo", "crowd", "idle", "highway", "shooter"};
    if (!CAN_MEASURE) {
        fprintf(stderr, "  the memory of updates is not measured, since that needs glibc 2.33\n");
        return 0;
    }
    for (size_t n = 0; n < sizeof workloads / sizeof *workloads; n++) {
        char name[64], note[128];
        snprintf(name, sizeof name, "memory/%s", workloads[n]);
        if (!is_chosen_at_its_size(name, argc, argv)) continue;
        workload_shape shape = *workload_named(workloads[n]), lone = shape;
        lone.observers = 1;
        lone.ships = 0;
        outcome all = added_by_updates(&shape, 0);
        double for_entities = added_by_updates(&lone, 1).bytes, held = (double)(all.sums.enters - all.sums.leaves);
        snprintf(note, sizeof note, "added=%.0f each-pair=%.2f each-entity=%.2f", all.bytes,
                 (all.bytes - for_entities) / held, for_entities / shape.entities);
        /* It has no time. */
        print_result(name, "nearcast", 1, 0, note);
    }
    return 0;
}
