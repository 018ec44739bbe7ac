#include "cases.h"

#include "update_traffic.h"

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

static void count_updates(const char *name, const workload_shape *shape) {
    workload w;
    traffic t;
    traffic_start(&t, shape);
    workload_start(&w, shape, workload_threads(1));
    traffic_enable(&w, ACK_TICKS);
    while (w.tick <= GUARD_TICKS) {
        /* The first tick, on which everyone joins, is left out. */
        if (w.tick == 1) start_count();
        workload_plan(&w);
        traffic_plan(&t, &w);
        traffic_play(&t, &w);
        traffic_answer(&t, &w, t.lists, t.list_count);
    }
    report_count(name);
    workload_finish(&w);
    traffic_finish(&t);
}

/* Two teams see through 100 units each, and their players share that. Others have groups or a cap. */
static void count_views(void) {
    enum { TEAMS = 2, UNITS = 100, FIRST_UNIT = 100, FIRST_TEAM = 1000, FIRST_GROUPED = 1000, GROUPS = 16 };
    workload w;
    workload_start(&w, &shapes[0], workload_threads(1));
    workload_make_room(&w, w.shape.observers + TEAMS, 2 * w.id_capacity);
    for (uint32_t team = 0; team < TEAMS; team++) {
        nearcast_view views[UNITS];
        memset(views, 0, sizeof views);
        for (uint32_t unit = 0; unit < UNITS; unit++) {
            views[unit].entity = w.actors[FIRST_UNIT + team * UNITS + unit].id;
            views[unit].radius = 15 + unit % 46;
        }
        MUST(nearcast_world_add_observer(w.world, FIRST_TEAM + team, NULL));
        MUST(nearcast_world_set_views(w.world, FIRST_TEAM + team, views, UNITS));
    }
    for (uint32_t i = FIRST_GROUPED; i < w.shape.entities; i += 4) {
        MUST(nearcast_world_set_entity_group(w.world, w.actors[i].id, 1 + i / 4 % GROUPS));
    }
    for (uint64_t player = 1; player <= w.shape.observers; player++) {
        uint64_t group = 1 + player % GROUPS;
        if (player <= 4 * TEAMS) MUST(nearcast_world_share(w.world, player, FIRST_TEAM + player % TEAMS));
        else if (player % 2) MUST(nearcast_world_set_observer_groups(w.world, player, &group, 1));
        else MUST(nearcast_world_set_observer_cap(w.world, player, 50, 1));
    }
    play(&w, 1);
    start_count();
    play(&w, GUARD_TICKS);
    report_count("world-views");
    workload_finish(&w);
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
    count_updates("world-updates", &shapes[0]);
    count_updates("world-updates-idle", &shapes[2]);
    count_views();
}
