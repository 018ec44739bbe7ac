/* A town is laid out in one frame. Its doors and lamps know where their owners are, but no ids. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo.h"

enum { HOUSE = 1, ROAD = 2, OWNERS = 40000, PLOTS_IN_A_ROW = 200, PLOT_METRES = 50 };

/* Even rows are houses, and odd rows are roads. Each has a plot to itself. */
static nearcast_owner_candidate plan_owner(int row) {
    float x = (float)(row % PLOTS_IN_A_ROW * PLOT_METRES), z = (float)(row / PLOTS_IN_A_ROW * PLOT_METRES);
    uint64_t id = (uint64_t)row + 1;
    nearcast_owner_candidate house = {id, HOUSE, {x, 0, z}, {0, 0, 0, 1}, 0};
    nearcast_owner_candidate road = {id, ROAD, {x, 0, z}, {x, 0, z + PLOT_METRES, 0}, NEARCAST_OWNER_CURVE};
    return row % 2 ? road : house;
}

void street_lamps(void) {
    nearcast_owner_candidate *owners = allocate(OWNERS, sizeof *owners);
    nearcast_owner_definition *parts = allocate(OWNERS, sizeof *parts);
    nearcast_owner_result *results = allocate(OWNERS, sizeof *results);
    uint64_t random = 1;
    for (int row = 0; row < OWNERS; row++) {
        owners[row] = plan_owner(row);
        parts[row].prefab = owners[row].prefab;
        memcpy(parts[row].position, owners[row].position, sizeof parts[row].position);
        memcpy(parts[row].rotation, owners[row].rotation, sizeof parts[row].rotation);
        /* Most roads are then fitted to the terrain, and no longer equal their lamps' definitions. */
        if (owners[row].prefab == ROAD) owners[row].position[1] = (float)random_below(&random, 10);
    }

    nearcast_resolver_options options;
    nearcast_resolver resolver;
    must(nearcast_resolver_options_init(&options, sizeof options));
    must(nearcast_resolver_create(&options, &resolver));
    double start = milliseconds();
    must(nearcast_resolver_find(resolver, owners, OWNERS, parts, OWNERS, results, OWNERS, NULL));
    double elapsed = milliseconds() - start;

    int found[NEARCAST_OWNER_MATCH_NEAREST + 1] = {0};
    for (int row = 0; row < OWNERS; row++) {
        require(results[row].owner == owners[row].entity, "each part finds the owner that it was made for");
        found[results[row].matched]++;
    }
    printf("\nA town of %d houses and roads is built in one frame, with a door or a lamp for each.\n", OWNERS);
    printf("  One call of %.1f ms gives every part its owner:\n", elapsed);
    printf("  %d doors by their house's transform, %d lamps by their road's exact ends,\n",
           found[NEARCAST_OWNER_MATCH_TRANSFORM], found[NEARCAST_OWNER_MATCH_CURVE]);
    printf("  and %d lamps by the nearest road, since theirs was lifted onto a hill.\n",
           found[NEARCAST_OWNER_MATCH_NEAREST]);

    must(nearcast_resolver_destroy(resolver));
    free(owners);
    free(parts);
    free(results);
}
