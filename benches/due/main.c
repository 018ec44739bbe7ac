/* Times `due` for all observers of `mmo`, for each pair that they hold. The best tick counts. */
#include "world_workload.h"

#include <math.h>

enum { TIMED_TICKS = 12 };

int main(int argc, char **argv) {
    if (!is_chosen("due/pair", argc, argv)) return 0;
    workload w;
    workload_start(&w, workload_named("mmo"), workload_threads(1));
    workload_set_tiers(&w);
    nearcast_world_list *lists = workload_allocate(w.shape.observers, sizeof *lists);
    double best = HUGE_VAL, share = 0;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        workload_play(&w);
        workload_tally(&w);
        if (w.tick <= WORKLOAD_TICKS - TIMED_TICKS) continue;
        size_t list_count, due;
        double held = (double)(w.sums.enters - w.sums.leaves), start = now_ns();
        MUST(nearcast_world_due_all(w.world, lists, w.shape.observers, &list_count, w.ids, w.id_capacity, &due));
        best = fmin(best, (now_ns() - start) / held);
        share = (double)due / held;
    }
    workload_check(&w, w.shape.expected);
    char note[64];
    snprintf(note, sizeof note, "%.0f%% of the held pairs are due", 100 * share);
    print_result("due/pair", "nearcast", 1, best, note);
    free(lists);
    workload_finish(&w);
    return 0;
}
