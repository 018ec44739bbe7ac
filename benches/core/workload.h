/* The entities, ships and gateways of the core benchmark: those on which Nebula was timed. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "bench.h"

enum {
    ENTITIES = 100000,
    SIDE = 100, /* the world is SIDE by SIDE regions */
    PASSENGERS = 20,
    SHIPS = ENTITIES / (PASSENGERS + 1),
    RIDERS = SHIPS * PASSENGERS,
    CROWD = 10000,
    CHAIN = 2000,
    GATEWAYS = 8,
    OBSERVERS = 2000
};

/* Two columns of a batch. */
typedef struct {
    size_t count;
    uint64_t ids[ENTITIES], targets[ENTITIES];
} rows;

/* Each entity with its first region, and the values 0, 1, 2... that are stored with them. */
extern rows homes;
extern uint64_t values[ENTITIES];
/* Every entity, and every ship, in random order, each with the region next to its home. */
extern rows entity_steps, ship_steps;
/* Riders with their carriers, in random order, and the same with carrier 0. */
extern rows boardings, landings, crowd_boardings, crowd_landings;
/* A chain, from its top down. */
extern rows chain_links;

void make_workload(void);
uint64_t random_of(int stream, int i);
/* Links the gateways, and subscribes each to a random quarter of the regions. */
void subscribe_gateways(nearcast_publisher publisher);
/* A sum over every entry's region, carrier, id and value, in which order plays no part. */
uint64_t fingerprint(nearcast_index index);

#endif
