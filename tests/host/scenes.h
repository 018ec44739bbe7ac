/* A world and a batch of owners that are large enough to be shared between threads. */
#ifndef NEARCAST_SCENES_H
#define NEARCAST_SCENES_H

#include "../c/check.h"

enum { PLAYERS = 3000, CURVES = 20000 };

/* Players in a row, each watching around itself. */
static inline nearcast_world make_town(uint32_t threads) {
    nearcast_world_options options;
    nearcast_world world = {0};
    CHECK_OK(nearcast_world_options_init(&options, sizeof options));
    options.threads = threads;
    CHECK_OK(nearcast_world_create(&options, &world));
    for (int id = 1; id <= PLAYERS; id++) {
        CHECK_OK(nearcast_world_add_entity(world, id, 10 * id, 0, 0, NULL));
        CHECK_OK(nearcast_world_add_observer(world, id, NULL));
        CHECK_OK(nearcast_world_set_foci(world, id, &(nearcast_focus){.entity = id}, 1));
    }
    return world;
}

static inline nearcast_resolver make_resolver(uint32_t threads) {
    nearcast_resolver_options options;
    nearcast_resolver resolver = {0};
    CHECK_OK(nearcast_resolver_options_init(&options, sizeof options));
    options.threads = threads;
    CHECK_OK(nearcast_resolver_create(&options, &resolver));
    return resolver;
}

/* Each part lies just above a curve of its own, so it is found by distance. */
static inline void check_parts_find_their_curves(nearcast_resolver resolver) {
    static nearcast_owner_candidate owners[CURVES];
    static nearcast_owner_definition parts[CURVES];
    static nearcast_owner_result results[CURVES];
    for (int row = 0; row < CURVES; row++) {
        const float x = (float)(7 * row), end = (float)(7 * row + 5);
        owners[row] = (nearcast_owner_candidate){
            row + 1, 1, {x, 0, 0}, {end, 0, 0, 0}, NEARCAST_OWNER_CURVE};
        parts[row] = (nearcast_owner_definition){0, 1, {x, 0.3f, 0.1f}, {end, 0, 0, 0}, 0};
    }
    size_t count = 0, right = 0;
    CHECK_OK(nearcast_resolver_find(resolver, owners, CURVES, parts, CURVES, results, CURVES, &count));
    for (size_t row = 0; row < count; row++) right += results[row].owner == row + 1;
    CHECK_EQUAL(right, CURVES);
}

#endif
