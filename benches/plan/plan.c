/*
 * Hands the World workloads to the subjects that are written in Rust and C#. It calls nothing in
 * Nearcast. The structs are repeated in benches/peers/src/plan.rs and benches/csharp/world/Plan.cs.
 */
#include "world_workload.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

/* An entity to add, in place of `old_id` unless that is 0. */
typedef struct plan_spawn {
    uint64_t id, old_id;
    /* The id of the ship that it rides in, or 0. */
    uint64_t carrier;
    float position[3];
    /* Where its observer also looks from, if that has a budget. */
    float second_focus[3];
    uint32_t scope;
    workload_traits traits;
} plan_spawn;

typedef struct plan_layers {
    uint64_t id, layers;
} plan_layers;

/* What to do before a tick, in this order. It lasts until the next tick is drawn. */
typedef struct plan_tick {
    plan_spawn *spawns;
    plan_layers *layers;
    uint64_t *ids;
    float (*positions)[3];
    size_t spawn_count, layers_count, row_count;
} plan_tick;

typedef struct plan {
    workload w;
    plan_tick tick;
} plan;

static plan_spawn describe(const workload *w, uint32_t i, const workload_actor *actor, uint64_t old_id) {
    uint32_t ship = workload_carrier(w, i);
    plan_spawn spawn = {actor->id, old_id, ship ? w->actors[ship].id : 0, {0}, {0}, 0, workload_traits_of(w, i)};
    spawn.scope = (uint32_t)(ship ? w->actors[ship].scope : actor->scope);
    for (int axis = 0; axis < 3; axis++) {
        spawn.position[axis] = workload_metres(actor->at[axis]);
        spawn.second_focus[axis] = workload_metres(actor->home[axis]);
    }
    return spawn;
}

/* Starts a workload. `start` gets every entity as a spawn. Ships come after some of their passengers. */
EXPORT plan *plan_open(const char *name, plan_tick *start) {
    plan *p = workload_allocate(1, sizeof *p);
    workload *w = &p->w;
    workload_populate(w, workload_named(name));
    p->tick = (plan_tick){workload_allocate(w->shape.entities, sizeof(plan_spawn)),
                          workload_allocate(w->shape.entities / 100, sizeof(plan_layers)),
                          w->row_ids, w->row_positions, w->shape.entities, 0, 0};
    for (uint32_t i = 0; i < w->shape.entities; i++) p->tick.spawns[i] = describe(w, i, &w->actors[i], 0);
    *start = p->tick;
    return p;
}

/* Draws the next tick. After the last it returns 0, or ends the program if the checksums are wrong. */
EXPORT int plan_next(plan *p, plan_tick *tick) {
    workload *w = &p->w;
    if (w->tick == WORKLOAD_TICKS) {
        workload_check(w, w->shape.expected);
        return 0;
    }
    workload_plan(w);
    for (size_t n = 0; n < w->respawn_count; n++) {
        const workload_respawn *respawn = &w->respawns[n];
        p->tick.spawns[n] = describe(w, respawn->index, &respawn->actor, respawn->old_id);
    }
    for (size_t n = 0; n < w->relayered_count; n++) {
        const workload_actor *actor = &w->actors[w->relayered[n]];
        p->tick.layers[n] = (plan_layers){actor->id, actor->layers};
    }
    p->tick.spawn_count = w->respawn_count;
    p->tick.layers_count = w->relayered_count;
    p->tick.row_count = w->row_count;
    *tick = p->tick;
    return 1;
}

/* Takes one observer's enters or leaves of this tick, whole or in parts. */
EXPORT void plan_tally(plan *p, uint64_t observer, const uint64_t *ids, size_t count, int are_leaves) {
    workload_tally_list(&p->w, observer, ids, count, are_leaves);
}

EXPORT void plan_close(plan *p) {
    workload_free(&p->w);
    free(p->tick.spawns);
    free(p->tick.layers);
    free(p);
}
