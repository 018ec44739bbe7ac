/* 100,000 moving entities and 8 gateways, checked against a recount that does not use Nearcast. */
#include <stdio.h>
#include <stdlib.h>

#include "demo.h"

enum { ENTITIES = 100000, GATEWAYS = 8, TICKS = 100, SIDE = 100, EDGE = 64 };
/* The first entities are ships, and the last ones ride in them. */
enum { SHIPS = 500, PASSENGERS = 10 * SHIPS, MOVERS = ENTITIES - PASSENGERS };

typedef struct {
    float position[3], velocity[3];
} body;

typedef struct {
    nearcast_grid grid;
    nearcast_index index;
    nearcast_publisher publisher;
    body *bodies;
    uint64_t *ids, *regions;
    nearcast_notice *spawns, *forgets;
    size_t spawn_count, forget_count;
    /* The gateways' side: which of them want each cell, and which hold each entity. */
    uint8_t wanted[SIDE][SIDE], *held;
} server;

static int root_of(int entity) {
    return entity < MOVERS ? entity : entity % SHIPS;
}

static void read_lists(server *s) {
    must(nearcast_publisher_spawns(s->publisher, s->spawns, ENTITIES, &s->spawn_count));
    must(nearcast_publisher_forgets(s->publisher, s->forgets, ENTITIES, &s->forget_count));
}

/* Plays the gateways, which know only what they are sent. */
static void deliver(server *s) {
    for (size_t i = 0; i < s->spawn_count; i++) {
        int entity = (int)s->spawns[i].id - 1;
        uint8_t gateways = (uint8_t)s->spawns[i].gateways;
        require(!(s->held[entity] & gateways), "nothing is spawned twice");
        s->held[entity] |= gateways;
        require(!(gateways & ~s->held[root_of(entity)]), "a ship arrives before its passengers");
    }
    for (size_t i = 0; i < s->forget_count; i++) {
        int entity = (int)s->forgets[i].id - 1;
        uint8_t gateways = (uint8_t)s->forgets[i].gateways;
        require(!(gateways & ~s->held[entity]), "only what is held is forgotten");
        require(!(gateways & ~s->held[root_of(entity)]), "a ship leaves after its passengers");
        s->held[entity] &= (uint8_t)~gateways;
    }
}

static void recount(const server *s) {
    for (int entity = 0; entity < ENTITIES; entity++) {
        const float *at = s->bodies[root_of(entity)].position;
        require(s->held[entity] == s->wanted[(int)at[0] / EDGE][(int)at[2] / EDGE],
                "each gateway holds exactly what it subscribes to");
    }
}

static void find_regions(server *s) {
    must(nearcast_grid_region_of_batch_f32(&s->grid, 0, s->bodies[0].position, sizeof(body), MOVERS,
                                           s->regions, NULL));
}

static void subscribe(server *s, uint64_t *random) {
    for (int gateway = 0; gateway < GATEWAYS; gateway++) {
        for (int cell = 0; cell < SIDE * SIDE; cell++) {
            if (random_below(random, 4) != 0) continue;
            int x = cell / SIDE, z = cell % SIDE;
            s->wanted[x][z] |= (uint8_t)(1 << gateway);
            must(nearcast_publisher_subscribe(s->publisher, gateway, nearcast_keys_pack(x, 0, z)));
        }
    }
}

static void populate(server *s, uint64_t *random) {
    for (int i = 0; i < MOVERS; i++) {
        for (int axis = 0; axis < 3; axis += 2) {
            s->bodies[i].position[axis] = (float)random_below(random, SIDE * EDGE);
            s->bodies[i].velocity[axis] = (float)random_below(random, 49) / 8 - 3;
        }
    }
    find_regions(s);

    nearcast_change *changes = allocate(ENTITIES + PASSENGERS, sizeof *changes), *next = changes;
    for (int i = 0; i < ENTITIES; i++) {
        uint64_t id = s->ids[i] = (uint64_t)i + 1;
        *next++ = (nearcast_change){.kind = NEARCAST_CHANGE_ADD, .id = id, .target = s->regions[i]};
        if (root_of(i) == i) continue;
        uint64_t ship = s->ids[root_of(i)];
        *next++ = (nearcast_change){.kind = NEARCAST_CHANGE_SET_CARRIER, .id = id, .target = ship};
    }
    nearcast_handover none = {0};
    must(nearcast_publisher_publish(s->publisher, s->index, none, changes, ENTITIES + PASSENGERS,
                                    NULL, NULL));
    free(changes);
    read_lists(s);
    deliver(s);
}

static void simulate(server *s) {
    for (body *b = s->bodies; b < s->bodies + MOVERS; b++) {
        for (int axis = 0; axis < 3; axis += 2) {
            float next = b->position[axis] + b->velocity[axis];
            if (next >= 0 && next < SIDE * EDGE) b->position[axis] = next;
            else b->velocity[axis] = -b->velocity[axis];
        }
    }
}

void gateway_crowd(void) {
    printf("\n%d entities, %d of them aboard %d ships, and %d gateways\n\n", ENTITIES, PASSENGERS,
           SHIPS, GATEWAYS);
    server s = {.bodies = allocate(MOVERS, sizeof(body)),
                .ids = allocate(ENTITIES, sizeof(uint64_t)),
                .regions = allocate(ENTITIES, sizeof(uint64_t)),
                .spawns = allocate(ENTITIES, sizeof(nearcast_notice)),
                .forgets = allocate(ENTITIES, sizeof(nearcast_notice)),
                .held = allocate(ENTITIES, 1)};
    uint64_t random = 1;
    must(nearcast_grid_init(&s.grid, EDGE, 1));
    must(nearcast_index_create(&s.index));
    must(nearcast_publisher_create(&s.publisher));
    subscribe(&s, &random);
    populate(&s, &random);

    double spent = 0;
    size_t spawns = 0, forgets = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        simulate(&s);

        double start = milliseconds();
        find_regions(&s);
        must(nearcast_publisher_move_and_publish(s.publisher, s.index, s.ids, s.regions, MOVERS, NULL));
        read_lists(&s);
        spent += milliseconds() - start;

        spawns += s.spawn_count;
        forgets += s.forget_count;
        deliver(&s);
        recount(&s);
    }
    printf("  Everything moved for %d ticks, with %zu spawns and %zu forgets a tick.\n", TICKS,
           spawns / TICKS, forgets / TICKS);
    printf("  After each tick, what the gateways held matched a recount.\n");
    printf("  %.2f ms per tick, from positions to both lists.\n", spent / TICKS);

    must(nearcast_publisher_destroy(s.publisher));
    must(nearcast_index_destroy(s.index));
    void *arrays[] = {s.bodies, s.ids, s.regions, s.spawns, s.forgets, s.held};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}
