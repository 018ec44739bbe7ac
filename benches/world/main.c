/* Times whole ticks through the C ABI: respawns, the position batch, the tick and the read-out. */
#include "world_workload.h"

/* Each tick keeps its best time over the runs. That drops the machine's noise, and keeps the cost of
 * ticks that really are slow. */
enum { FEWEST_RUNS = 2, MOST_RUNS = 12 };
static const double NS_PER_CASE = 2e9;

typedef struct timing {
    double ticks[WORKLOAD_TICKS + 1];
    double timed_entries, megabytes;
} timing;

static nearcast_world_options with_threads(uint32_t threads) {
    nearcast_world_options options;
    MUST(nearcast_world_options_init(&options, sizeof options));
    options.threads = threads;
    return options;
}

/* A figure of the process in megabytes, or 0 where the system does not say. */
static double process_megabytes(const char *field) {
    char line[256];
    double kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, field, strlen(field)) == 0) kilobytes = atof(line + strlen(field));
    }
    if (status) fclose(status);
    return kilobytes / 1000;
}

static void run_once(const workload_shape *shape, uint32_t threads, timing *best) {
    workload w;
    workload_start(&w, shape, with_threads(threads));
    best->timed_entries = 0;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        double start = now_ns();
        workload_play(&w);
        double ns = now_ns() - start;
        if (best->ticks[w.tick] == 0 || ns < best->ticks[w.tick]) best->ticks[w.tick] = ns;
        if (w.tick >= WORKLOAD_FIRST_TIMED_TICK) best->timed_entries += (double)w.id_count;
        workload_tally(&w);
    }
    workload_check(&w, shape->expected);
    if (best->megabytes == 0) best->megabytes = process_megabytes("VmHWM:");
    workload_finish(&w);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_case(const workload_shape *shape, const char *suffix, uint32_t threads, double ns, const char *note) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", shape->name, suffix);
    print_result(name, "nearcast", threads, ns, note);
}

static void measure(const workload_shape *shape, uint32_t threads) {
    timing best;
    memset(&best, 0, sizeof best);
    double start = now_ns();
    for (int run = 0; run < FEWEST_RUNS || (run < MOST_RUNS && now_ns() - start < NS_PER_CASE); run++) {
        run_once(shape, threads, &best);
    }

    double *timed = best.ticks + WORKLOAD_FIRST_TIMED_TICK, total = 0;
    int count = WORKLOAD_TICKS + 1 - WORKLOAD_FIRST_TIMED_TICK;
    for (int i = 0; i < count; i++) total += timed[i];
    double mean = total / count, *later = best.ticks + 2;
    qsort(later, WORKLOAD_TICKS - 1, sizeof *later, ascending);

    char note[200];
    int length = snprintf(note, sizeof note, "%.0f entries; tick 1 is %.0f ticks; the worst after it is %.1f medians",
                          best.timed_entries / count, best.ticks[1] / mean,
                          later[WORKLOAD_TICKS - 2] / later[WORKLOAD_TICKS / 2 - 1]);
    /* The peak is the whole process's, so it speaks only for the largest case. */
    if (shape == workload_named("huge") && threads == 1 && best.megabytes > 0) {
        snprintf(note + length, sizeof note - (size_t)length, "; %.0f MB with the game's own", best.megabytes);
    }
    print_case(shape, "", threads, mean, note);
    if (threads == 1 && strncmp(shape->name, "mmo", 3) == 0) {
        print_case(shape, "/entry", threads, total / best.timed_entries, "");
    }
}

/* Times `due` for all observers of `mmo`, for each pair that they hold. */
static void measure_due(void) {
    const nearcast_tier tiers[] = {{30, 1, 0}, {60, 2, 0}, {120, 4, 0}};
    workload w;
    workload_start(&w, workload_named("mmo"), with_threads(1));
    MUST(nearcast_world_set_tiers(w.world, tiers, 3));
    nearcast_world_list *lists = workload_allocate(w.shape.observers, sizeof *lists);
    double best = 0, share = 0;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        workload_play(&w);
        workload_tally(&w);
        if (w.tick < WORKLOAD_FIRST_TIMED_TICK) continue;
        size_t list_count, due;
        double start = now_ns();
        MUST(nearcast_world_due_all(w.world, lists, w.shape.observers, &list_count, w.ids, w.id_capacity, &due));
        double held = (double)(w.sums.enters - w.sums.leaves), ns = (now_ns() - start) / held;
        if (best == 0 || ns < best) best = ns;
        share = (double)due / held;
    }
    workload_check(&w, w.shape.expected);
    char note[64];
    snprintf(note, sizeof note, "%.0f%% of the held pairs are due", 100 * share);
    print_result("due/pair", "nearcast", 1, best, note);
    free(lists);
    workload_finish(&w);
}

/* An argument that is a case's whole name chooses it alone, or `mmo` could never run by itself. */
static int is_wanted(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "mmo") == 0 ? strcmp(name, "mmo") == 0 : strstr(name, argv[i]) != NULL) return 1;
    }
    return argc < 2;
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < sizeof workload_shapes / sizeof *workload_shapes; i++) {
        const workload_shape *shape = &workload_shapes[i];
        if (!is_wanted(shape->name, argc, argv)) continue;
        measure(shape, 1);
        if (shape->variant == PLAIN) measure(shape, 2);
    }
    if (is_wanted("due/pair", argc, argv)) measure_due();
    return 0;
}
