/*
 * The World workloads: a server that ticks interest ten times a second, for 100 ticks.
 *
 * All arithmetic is on integers, so every machine makes the same calls and gets the same checksums.
 * workload_plan draws a tick, and workload_play makes its calls: time only that. Drawing calls
 * nothing in Nearcast, so benches/plan can hand the same ticks to other subjects.
 */
#ifndef NEARCAST_WORLD_WORKLOAD_H
#define NEARCAST_WORLD_WORKLOAD_H

#include "bench.h"

#include <inttypes.h>

enum { WORKLOAD_TICKS = 100, WORKLOAD_FIRST_TIMED_TICK = 41, STEPS_PER_METRE = 64, WHOLE_SCOPE = -1 };

typedef enum workload_variant {
    PLAIN,
    /* Three axes. Everything starts up to 40 m above or below 0, and climbs or sinks. */
    IN_3D,
    /* An entity's scope is one of 1,000, by the 250 m square in which it spawns. */
    MANY_SCOPES,
    /* Each observer also looks from a fixed point, and has a budget of 32. */
    TWO_FOCI_AND_BUDGET,
    /* 2,000 entities have a radius of 2,000 m. */
    WIDE_RADII,
    /* On each tick, 1% of the entities jump to a new spawn point. */
    TELEPORTS,
    /* On each tick, 1% of the entities swap between layers 1 and 2. */
    LAYER_CHANGES,
    /* Ids are random, and the rows come in a new order on each tick. */
    SHUFFLED,
    /* The origin is shifted to where four cells meet, which is the worst place for a crowd. */
    ON_A_CORNER,
    /* Everything moves up to 3% of the radius a tick, which takes a diagonal. */
    FAST,
    /* A tick's respawns go to the world in two batches. */
    BATCHED
} workload_variant;

typedef struct workload_sums {
    uint64_t enters, enter_sum, leaves, leave_sum;
} workload_sums;

typedef struct workload_shape {
    const char *name;
    uint32_t entities, observers, half_width, clusters, ships, one_mover_in, respawns, has_extras;
    workload_variant variant;
    workload_sums expected;
} workload_shape;

static const workload_shape workload_shapes[] = {
#include "world_shapes.inc"
};

/* An entity as the game has it. Positions and velocities are in steps. */
typedef struct workload_actor {
    uint64_t id, scope;
    int32_t at[3], velocity[3], home[3];
    uint32_t layers;
} workload_actor;

/* What stays the same when an actor respawns. */
typedef struct workload_traits {
    /* In metres, or 0 for the world's, or WHOLE_SCOPE. */
    int32_t radius;
    uint32_t layers;
    /* The observer that owns it and looks from it, or 0. */
    uint32_t observer, observer_layers, budget;
} workload_traits;

typedef struct workload_respawn {
    uint32_t index;
    uint64_t old_id;
    workload_actor actor;
} workload_respawn;

/* A row of the batch that adds. */
typedef struct workload_newcomer {
    uint64_t id;
    float position[3];
    nearcast_entity_options options;
} workload_newcomer;

typedef struct workload {
    workload_shape shape;
    nearcast_world world;
    /* The variants draw from a stream of their own, so that the rest stays as in `mmo`. */
    uint64_t random, variant_random, last_id;
    uint32_t tick;
    int32_t centres[256][2];
    workload_actor *actors;
    /* What the process took before there was a world. */
    double own_bytes;

    /* The plan of this tick. */
    workload_respawn *respawns;
    workload_newcomer *newcomers;
    uint32_t *relayered;
    uint64_t *old_ids, *row_ids;
    float (*row_positions)[3];
    size_t respawn_count, relayered_count, row_count;

    /* Its result. */
    nearcast_world_change *changes;
    uint64_t *ids;
    size_t change_count, change_capacity, id_count, id_capacity;
    workload_sums sums;
} workload;

static inline void *workload_allocate(size_t count, size_t size) {
    void *items = malloc(count > 0 ? count * size : 1);
    if (!items) {
        fprintf(stderr, "there is no memory for the workload\n");
        exit(1);
    }
    /* Not zeros, or the system would map the pages only once the clock runs. */
    return memset(items, 0xFF, count * size);
}

static inline uint32_t draw_below(uint64_t *random, uint32_t limit) {
    return (uint32_t)(splitmix_next(random) % limit);
}

static inline int32_t draw_around(uint64_t *random, int32_t half) {
    return (int32_t)draw_below(random, 2 * (uint32_t)half + 1) - half;
}

static inline int32_t workload_edge(const workload *w) { return STEPS_PER_METRE * (int32_t)w->shape.half_width; }

static inline int32_t workload_clamp(const workload *w, int32_t steps) {
    return steps < -workload_edge(w) ? -workload_edge(w) : steps > workload_edge(w) ? workload_edge(w) : steps;
}

static inline int workload_is_ship(const workload *w, uint32_t i) {
    return i >= w->shape.observers && i < w->shape.observers + w->shape.ships;
}

/* The index of the ship that `i` rides in, or 0. Each has a player and nine more passengers. */
static inline uint32_t workload_carrier(const workload *w, uint32_t i) {
    uint32_t players = w->shape.observers, ships = w->shape.ships;
    if (i < ships) return players + i;
    return i >= players + ships && i < players + 10 * ships ? players + (i - players) % ships : 0;
}

/* Where `i` is for the world, which for a passenger is where its ship is. */
static inline const int32_t *workload_root_position(const workload *w, uint32_t i) {
    uint32_t ship = workload_carrier(w, i);
    return w->actors[ship ? ship : i].at;
}

static inline int64_t workload_ground_d2(const int32_t *a, const int32_t *b) {
    int64_t x = a[0] - b[0], z = a[2] - b[2];
    return x * x + z * z;
}

/* An odd multiplier scatters ids one to one, and its inverse brings them back for the checksums. */
static inline uint64_t workload_scatter(const workload *w, uint64_t serial) {
    return w->shape.variant == SHUFFLED ? serial * 0x9E3779B97F4A7C15u : serial;
}

static inline uint64_t workload_serial(const workload *w, uint64_t id) {
    return w->shape.variant == SHUFFLED ? id * 0xF1DE83E19937733Du : id;
}

static inline void workload_steer(workload *w, uint32_t i) {
    int32_t speed = w->shape.variant == FAST ? 162 : workload_is_ship(w, i) ? 192 : 48;
    int32_t *velocity = w->actors[i].velocity;
    velocity[0] = draw_around(&w->random, speed);
    velocity[2] = draw_around(&w->random, speed);
    velocity[1] = w->shape.variant == IN_3D ? draw_around(&w->variant_random, speed / 4) : 0;
}

/* Three in four are in a cluster, if there are any. */
static inline void workload_place(const workload *w, uint64_t *random, int32_t at[3]) {
    if (w->shape.clusters > 0 && draw_below(random, 4) != 0) {
        const int32_t *centre = w->centres[draw_below(random, w->shape.clusters)];
        for (int axis = 0; axis < 2; axis++) {
            int32_t first = draw_around(random, 12800);
            at[2 * axis] = workload_clamp(w, centre[axis] + first + draw_around(random, 12800));
        }
    } else {
        at[0] = draw_around(random, workload_edge(w));
        at[2] = draw_around(random, workload_edge(w));
    }
    at[1] = 0;
}

static inline workload_traits workload_traits_of(const workload *w, uint32_t i) {
    const workload_shape *shape = &w->shape;
    uint32_t first_extra = shape->observers + 10 * shape->ships;
    workload_traits traits = {0, 1, 0, 0, 0};
    if (i < shape->observers) {
        traits.observer = i + 1;
        traits.observer_layers = i % 4 == 0 ? 3 : 1;
        traits.budget = shape->variant == TWO_FOCI_AND_BUDGET ? 32 : 0;
    }
    if (!shape->has_extras || i < first_extra) return traits;

    if (i >= shape->entities - 4) traits.radius = WHOLE_SCOPE;
    else if (i >= shape->entities - 20) traits.radius = 500;
    else if (shape->variant == WIDE_RADII && i < first_extra + 2000) traits.radius = 2000;
    else if (i % 8 == 1) traits.radius = 40;
    else if (i % 64 == 4) traits.layers = 2;
    return traits;
}

static inline nearcast_entity_options workload_options(const workload *w, uint32_t i) {
    workload_traits traits = workload_traits_of(w, i);
    nearcast_entity_options options;
    MUST(nearcast_entity_options_init(&options, sizeof options));
    options.owner = traits.observer;
    options.layers = traits.layers;
    if (traits.radius == WHOLE_SCOPE) options.reach = NEARCAST_REACH_SCOPE;
    else options.radius = traits.radius;
    return options;
}

static inline void workload_spawn(workload *w, uint32_t i) {
    workload_actor *actor = &w->actors[i];
    workload_place(w, &w->random, actor->at);
    workload_steer(w, i);
    actor->id = workload_scatter(w, ++w->last_id);
    actor->layers = workload_traits_of(w, i).layers;
    actor->scope = 0;
    if (w->shape.variant == IN_3D) actor->at[1] = draw_around(&w->variant_random, 40 * STEPS_PER_METRE);
    if (w->shape.variant == TWO_FOCI_AND_BUDGET) workload_place(w, &w->variant_random, actor->home);
    if (w->shape.variant == MANY_SCOPES) {
        int32_t column = (actor->at[0] + workload_edge(w)) / (250 * STEPS_PER_METRE);
        int32_t row = (actor->at[2] + workload_edge(w)) / (250 * STEPS_PER_METRE);
        actor->scope = (uint64_t)(32 * row + column) % 1000;
    }
}

static inline float workload_metres(int32_t steps) { return (float)steps / STEPS_PER_METRE; }

static inline void workload_add(const workload *w, uint32_t i, const workload_actor *actor) {
    nearcast_entity_options options = workload_options(w, i);
    options.scope = actor->scope;
    MUST(nearcast_world_add_entity(w->world, actor->id, workload_metres(actor->at[0]),
                                   workload_metres(actor->at[1]), workload_metres(actor->at[2]), &options));
}

static inline void workload_focus(const workload *w, uint32_t player, const workload_actor *actor) {
    nearcast_focus foci[2];
    memset(foci, 0, sizeof foci);
    foci[0].entity = actor->id;
    int has_two = w->shape.variant == TWO_FOCI_AND_BUDGET;
    foci[1].is_fixed = 1;
    for (int axis = 0; has_two && axis < 3; axis++) foci[1].position[axis] = workload_metres(actor->home[axis]);
    MUST(nearcast_world_set_foci(w->world, player + 1, foci, has_two ? 2 : 1));
    if (w->shape.variant == MANY_SCOPES) MUST(nearcast_world_set_observer_scope(w->world, player + 1, actor->scope));
}

static inline const workload_shape *workload_named(const char *name) {
    for (size_t i = 0; i < sizeof workload_shapes / sizeof *workload_shapes; i++) {
        if (strcmp(workload_shapes[i].name, name) == 0) return &workload_shapes[i];
    }
    fprintf(stderr, "`%s` is not a workload\n", name);
    exit(1);
}

static inline nearcast_world_options workload_threads(uint32_t threads) {
    nearcast_world_options options;
    MUST(nearcast_world_options_init(&options, sizeof options));
    options.threads = threads;
    return options;
}

static inline void workload_set_tiers(const workload *w) {
    const nearcast_tier tiers[] = {{30, 1, 0}, {60, 2, 0}, {120, 4, 0}};
    MUST(nearcast_world_set_tiers(w->world, tiers, 3));
}

/* The period of those tiers at a squared distance in steps. */
static inline uint32_t workload_period(int64_t d2) {
    const int64_t first = 30 * STEPS_PER_METRE, second = 60 * STEPS_PER_METRE;
    return 1u << ((d2 > first * first) + (d2 > second * second));
}

/* Ids rise from 1, except in SHUFFLED, and stay below this. */
static inline size_t workload_id_limit(const workload_shape *shape) {
    return 1 + shape->entities + (size_t)WORKLOAD_TICKS * shape->respawns;
}

/* Sizes the buffers that a tick's lists are read into. */
static inline void workload_make_room(workload *w, size_t observers, size_t ids) {
    free(w->changes);
    free(w->ids);
    w->changes = (nearcast_world_change *)workload_allocate(w->change_capacity = observers, sizeof *w->changes);
    w->ids = (uint64_t *)workload_allocate(w->id_capacity = ids, sizeof *w->ids);
}

/* Draws the actors as they are before the first tick. */
static inline void workload_populate(workload *w, const workload_shape *shape) {
    memset(w, 0, sizeof *w);
    w->shape = *shape;
    w->random = 1;
    w->variant_random = 2;
    w->actors = (workload_actor *)workload_allocate(shape->entities, sizeof *w->actors);
    w->respawns = (workload_respawn *)workload_allocate(shape->respawns, sizeof *w->respawns);
    w->newcomers = (workload_newcomer *)workload_allocate(shape->respawns, sizeof *w->newcomers);
    w->old_ids = (uint64_t *)workload_allocate(shape->respawns, sizeof *w->old_ids);
    w->relayered = (uint32_t *)workload_allocate(shape->entities / 100, sizeof *w->relayered);
    w->row_ids = (uint64_t *)workload_allocate(shape->entities, sizeof *w->row_ids);
    w->row_positions = (float(*)[3])workload_allocate(shape->entities, sizeof *w->row_positions);
    for (uint32_t cluster = 0; cluster < shape->clusters; cluster++) {
        for (int axis = 0; axis < 2; axis++) w->centres[cluster][axis] = draw_around(&w->random, workload_edge(w));
    }
    for (uint32_t i = 0; i < shape->entities; i++) workload_spawn(w, i);
}

/* Makes the world and fills it. `options` supplies the tuning. */
static inline void workload_start(workload *w, const workload_shape *shape, nearcast_world_options options) {
    workload_populate(w, shape);
    workload_make_room(w, shape->observers, (size_t)shape->observers * (shape->clusters > 0 ? 1000 : 2000));
    w->own_bytes = process_bytes("VmRSS:");

    options.axes = shape->variant == IN_3D ? NEARCAST_AXES_XYZ : NEARCAST_AXES_XZ;
    options.linger = 10;
    MUST(nearcast_world_create(&options, &w->world));
    if (shape->variant == ON_A_CORNER) MUST(nearcast_world_set_origin(w->world, 128.0 / 3, 0, 128.0 / 3));
    for (uint32_t i = 0; i < shape->entities; i++) workload_add(w, i, &w->actors[i]);
    for (uint32_t i = 0; i < shape->entities; i++) {
        uint32_t ship = workload_carrier(w, i);
        if (ship == 0) continue;
        MUST(nearcast_world_set_carrier(w->world, w->actors[i].id, w->actors[ship].id));
        w->actors[i].scope = w->actors[ship].scope;
    }
    nearcast_observer_options observer;
    MUST(nearcast_observer_options_init(&observer, sizeof observer));
    for (uint32_t i = 0; i < shape->observers; i++) {
        observer.layers = workload_traits_of(w, i).observer_layers;
        observer.budget = workload_traits_of(w, i).budget;
        MUST(nearcast_world_add_observer(w->world, i + 1, &observer));
        workload_focus(w, i, &w->actors[i]);
    }
}

static inline void workload_plan_variant(workload *w) {
    int teleports = w->shape.variant == TELEPORTS, relayers = w->shape.variant == LAYER_CHANGES;
    w->relayered_count = 0;
    for (uint32_t n = 0; (teleports || relayers) && n < w->shape.entities / 100; n++) {
        uint32_t i = draw_below(&w->variant_random, w->shape.entities);
        if (teleports) {
            workload_place(w, &w->variant_random, w->actors[i].at);
        } else {
            w->actors[i].layers ^= 3;
            w->relayered[w->relayered_count++] = i;
        }
    }
}

static inline void workload_plan(workload *w) {
    w->tick++;
    w->respawn_count = w->row_count = 0;
    for (uint32_t n = 0; n < w->shape.respawns; n++) {
        uint32_t i = draw_below(&w->random, w->shape.entities);
        if (workload_is_ship(w, i) || workload_carrier(w, i) != 0) continue;
        workload_respawn *respawn = &w->respawns[w->respawn_count++];
        respawn->index = i;
        respawn->old_id = w->actors[i].id;
        workload_spawn(w, i);
        respawn->actor = w->actors[i];
    }
    workload_plan_variant(w);

    for (uint32_t i = 0; i < w->shape.entities; i += w->shape.one_mover_in) {
        size_t row = w->row_count++;
        if ((w->tick + row) % 32 == 0) workload_steer(w, i);
        if (w->shape.variant == SHUFFLED && row > 0) {
            size_t other = draw_below(&w->variant_random, (uint32_t)row);
            w->row_ids[row] = w->row_ids[other];
            memcpy(w->row_positions[row], w->row_positions[other], sizeof *w->row_positions);
            row = other;
        }
        workload_actor *actor = &w->actors[i];
        w->row_ids[row] = actor->id;
        for (int axis = 0; axis < 3; axis++) {
            actor->at[axis] = workload_clamp(w, actor->at[axis] + actor->velocity[axis]);
            w->row_positions[row][axis] = workload_metres(actor->at[axis]);
        }
    }
}

static inline void workload_respawn_in_batches(workload *w) {
    for (size_t n = 0; n < w->respawn_count; n++) {
        const workload_respawn *respawn = &w->respawns[n];
        workload_newcomer *row = &w->newcomers[n];
        w->old_ids[n] = respawn->old_id;
        row->id = respawn->actor.id;
        row->options = workload_options(w, respawn->index);
        for (int axis = 0; axis < 3; axis++) row->position[axis] = workload_metres(respawn->actor.at[axis]);
    }
    /* Adding comes first, since one that respawns twice in a tick is in both batches. */
    const workload_newcomer *rows = w->newcomers;
    MUST(nearcast_world_add_entities_f32(w->world, &rows->id, sizeof *rows, rows->position, sizeof *rows, &rows->options,
                                         sizeof *rows, w->respawn_count));
    MUST(nearcast_world_remove_entities(w->world, w->old_ids, w->respawn_count));
}

/* The calls that come before the tick. */
static inline void workload_send(workload *w) {
    if (w->shape.variant == BATCHED) workload_respawn_in_batches(w);
    for (size_t n = 0; n < w->respawn_count; n++) {
        const workload_respawn *respawn = &w->respawns[n];
        if (w->shape.variant != BATCHED) {
            MUST(nearcast_world_remove_entity(w->world, respawn->old_id));
            workload_add(w, respawn->index, &respawn->actor);
        }
        if (respawn->index < w->shape.observers) workload_focus(w, respawn->index, &respawn->actor);
    }
    for (size_t n = 0; n < w->relayered_count; n++) {
        const workload_actor *actor = &w->actors[w->relayered[n]];
        MUST(nearcast_world_set_entity_layers(w->world, actor->id, actor->layers));
    }
    MUST(nearcast_world_set_positions_f32(w->world, w->row_ids, sizeof *w->row_ids, *w->row_positions,
                                          sizeof *w->row_positions, w->row_count, NULL));
}

static inline void workload_tick(workload *w) {
    MUST(nearcast_world_tick(w->world, NULL));
    MUST(nearcast_world_read_changes(w->world, w->changes, w->change_capacity, &w->change_count, w->ids,
                                     w->id_capacity, &w->id_count));
}

/* All that a host asks of the world in one tick, until it has the lists in its own memory. */
static inline void workload_play(workload *w) {
    workload_send(w);
    workload_tick(w);
}

/* Adds one list of this tick to the checksums, in which order does not count. */
static inline void workload_tally_list(workload *w, uint64_t observer, const uint64_t *ids, size_t count, int are_leaves) {
    uint64_t salt = mix64(mix64(w->tick) + observer), sum = 0;
    for (size_t i = 0; i < count; i++) sum += mix64(salt + workload_serial(w, ids[i]));
    *(are_leaves ? &w->sums.leave_sum : &w->sums.enter_sum) += sum;
    *(are_leaves ? &w->sums.leaves : &w->sums.enters) += count;
}

static inline void workload_tally(workload *w) {
    for (size_t n = 0; n < w->change_count; n++) {
        const nearcast_world_change *change = &w->changes[n];
        const uint64_t *leaves = &w->ids[change->first];
        workload_tally_list(w, change->observer, leaves, change->leave_count, 1);
        workload_tally_list(w, change->observer, leaves + change->leave_count, change->enter_count, 0);
    }
}

static inline void workload_free(workload *w) {
    void *buffers[] = {w->actors, w->respawns, w->newcomers, w->old_ids, w->relayered,
                       w->row_ids, w->row_positions, w->changes, w->ids};
    for (size_t n = 0; n < sizeof buffers / sizeof *buffers; n++) free(buffers[n]);
}

static inline void workload_finish(workload *w) {
    MUST(nearcast_world_destroy(w->world));
    workload_free(w);
}

/* Ends the program unless the checksums of all the ticks are the `expected` ones. */
static inline void workload_check(const workload *w, workload_sums expected) {
    if (memcmp(&w->sums, &expected, sizeof expected) == 0) return;
    fprintf(stderr, "%s: the checksums are {%" PRIu64 ", 0x%016" PRIx64 ", %" PRIu64 ", 0x%016" PRIx64 "}, not those of its row\n",
            w->shape.name, w->sums.enters, w->sums.enter_sum, w->sums.leaves, w->sums.leave_sum);
    exit(1);
}

#endif
