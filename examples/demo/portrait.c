/* Draws a crowded world: towns, the roads between them, and wagons with people aboard. */
#include <stdio.h>
#include <stdlib.h>

#include "demo.h"

enum { ENTITIES = 100000, PLAYERS = 300, WAGONS = 48, TOWNS = 7, CHOSEN = 1, TICKS = 30 };

static const double TOWN[TOWNS][3] = { /* x, z and how far it spreads */
    {0, 0, 520},         {-1900, 1300, 380}, {1700, 1600, 330}, {2100, -900, 420},
    {-1500, -1700, 300}, {300, -2100, 220},  {-200, 2150, 200}};

/* A bell curve around 0, which ends at twice `width`. */
static double scatter(uint64_t *random, double width) {
    double sum = 0;
    for (int i = 0; i < 4; i++) sum += (double)random_below(random, 2001) - 1000;
    return sum / 2000 * width;
}

/* Each road leads from the first town to another. */
static void place_on_road(uint64_t *random, double at[3]) {
    const double *end = TOWN[1 + random_below(random, TOWNS - 1)];
    double along = (double)random_below(random, 1000) / 1000;
    at[0] = end[0] * along + scatter(random, 70);
    at[2] = end[1] * along + scatter(random, 70);
}

static void place_anywhere(uint64_t *random, double at[3]) {
    uint64_t kind = random_below(random, 100);
    if (kind < 14) {
        place_on_road(random, at);
    } else if (kind < 36) {
        at[0] = (double)random_below(random, 5600) - 2800;
        at[2] = (double)random_below(random, 5600) - 2800;
    } else {
        const double *town = TOWN[random_below(random, TOWNS + 1) % TOWNS];
        double spread = town[2] * (double)(50 + random_below(random, 100)) / 100;
        at[0] = town[0] + scatter(random, spread);
        at[2] = town[1] + scatter(random, spread);
    }
}

static void populate(nearcast_world world) {
    uint64_t random = 7, id = 0;
    double at[3] = {0, 0, 0};
    while (id < PLAYERS) {
        nearcast_focus focus = {.entity = ++id};
        place_anywhere(&random, at);
        must(nearcast_world_add_entity(world, id, at[0], 0, at[2], NULL));
        must(nearcast_world_add_observer(world, id, NULL));
        must(nearcast_world_set_foci(world, id, &focus, 1));
    }
    for (int i = 0; i < WAGONS; i++) {
        uint64_t wagon = ++id;
        place_on_road(&random, at);
        if (i < 3) { /* A caravan passes the chosen player. */
            at[0] = 1130 + 95 * i;
            at[2] = -505 - 38 * i;
        }
        must(nearcast_world_add_entity(world, wagon, at[0], 0, at[2], NULL));
        for (uint64_t riders = 2 + random_below(&random, 11); riders > 0; riders--) {
            must(nearcast_world_add_entity(world, ++id, 0, 0, 0, NULL));
            must(nearcast_world_set_carrier(world, id, wagon));
        }
    }
    while (id < ENTITIES) {
        place_anywhere(&random, at);
        must(nearcast_world_add_entity(world, ++id, at[0], 0, at[2], NULL));
    }
}

void portrait(const char *path) {
    nearcast_world world = {0};
    must(nearcast_world_create(NULL, &world));
    populate(world);

    /* The player walks east, so what it holds trails behind it, out to the leave radius. */
    for (int tick = 0; tick < TICKS; tick++) {
        const uint64_t id = CHOSEN;
        const double at[3] = {1100 + 3 * tick, 0, -520};
        nearcast_batch_report report;
        must(nearcast_world_set_positions_f64(world, &id, sizeof id, at, sizeof at, 1, &report));
        must(report.first_status);
        must(nearcast_world_tick(world, NULL));
    }

    char *svg = allocate(NEARCAST_PICTURE_CAPACITY, 1);
    size_t size;
    nearcast_picture_options options;
    must(nearcast_picture_options_init(&options, sizeof options));
    options.observer = CHOSEN;
    must(nearcast_world_picture(world, &options, svg, NEARCAST_PICTURE_CAPACITY, &size));

    FILE *file = fopen(path, "wb");
    require(file && fputs(svg, file) >= 0 && fclose(file) == 0, "the picture can be written");
    printf("\nA picture of %d entities, in %d kB: %s\n", ENTITIES, (int)(size / 1000), path);
    free(svg);
    must(nearcast_world_destroy(world));
}
