#include "workload.h"

rows homes, entity_steps, ship_steps, boardings, landings, crowd_boardings, crowd_landings, chain_links;
uint64_t values[ENTITIES];

static uint64_t scramble(uint64_t value) {
    value *= 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 32) * 0xD6E8FEB86659FD93u;
    return value ^ value >> 32;
}

uint64_t random_of(int stream, int i) {
    return scramble((uint64_t)stream << 32 | (uint32_t)i);
}

/* The region `steps` to the east of an entity's first. */
static uint64_t region_of(int entity, int steps) {
    int x = (int)(random_of(20, entity) % SIDE), z = (int)(random_of(21, entity) % SIDE);
    return nearcast_keys_pack((x + steps) % SIDE, 0, z);
}

static uint64_t next_region(int entity) { return region_of(entity, 1); }
static uint64_t own_ship(int entity) { return homes.ids[entity % SHIPS]; }
static uint64_t first_entity(int entity) { return (void)entity, homes.ids[0]; }
static uint64_t no_carrier(int entity) { return (void)entity, 0; }

static void shuffle_into(rows *batch, int first, int count, int stream, uint64_t (*target)(int)) {
    static int order[ENTITIES];
    for (int i = 0; i < count; i++) order[i] = first + i;
    for (int i = count - 1; i > 0; i--) {
        int j = (int)(random_of(stream, i) % (uint64_t)(i + 1)), moved = order[i];
        order[i] = order[j];
        order[j] = moved;
    }
    batch->count = (size_t)count;
    for (int i = 0; i < count; i++) {
        batch->ids[i] = homes.ids[order[i]];
        batch->targets[i] = target(order[i]);
    }
}

void make_workload(void) {
    homes.count = ENTITIES;
    for (int i = 0; i < ENTITIES; i++) {
        /* As a cluster hands ids out: a server's number on top, and a counter with gaps below. */
        homes.ids[i] = (random_of(8, i) % 4 + 1) << 48 | ((uint64_t)i * 3 + random_of(9, i) % 3 + 1);
        homes.targets[i] = region_of(i, 0);
        values[i] = (uint64_t)i;
    }
    shuffle_into(&entity_steps, 0, ENTITIES, 2, next_region);
    shuffle_into(&ship_steps, 0, SHIPS, 2, next_region);
    shuffle_into(&boardings, SHIPS, RIDERS, 3, own_ship);
    shuffle_into(&landings, SHIPS, RIDERS, 3, no_carrier);
    shuffle_into(&crowd_boardings, 1, CROWD, 4, first_entity);
    shuffle_into(&crowd_landings, 1, CROWD, 5, no_carrier);
    chain_links.count = CHAIN;
    memcpy(chain_links.ids, homes.ids + 1, CHAIN * sizeof(uint64_t));
    memcpy(chain_links.targets, homes.ids, CHAIN * sizeof(uint64_t));
}

void subscribe_gateways(nearcast_publisher publisher) {
    nearcast_receiver none = {0};
    for (int gateway = 0; gateway < GATEWAYS; gateway++) {
        MUST(nearcast_publisher_add_gateway(publisher, gateway, none));
        for (int cell = 0; cell < SIDE * SIDE; cell++) {
            uint64_t region = nearcast_keys_pack(cell / SIDE, 0, cell % SIDE);
            if (random_of(10 + gateway, cell) % 4 == 0) MUST(nearcast_publisher_subscribe(publisher, gateway, region));
        }
    }
}

uint64_t fingerprint(nearcast_index index) {
    static uint64_t regions[SIDE * SIDE];
    static nearcast_entry entries[ENTITIES];
    size_t region_count, count;
    uint64_t sum = 0, carrier;
    MUST(nearcast_index_regions(index, regions, SIDE * SIDE, &region_count));
    for (size_t r = 0; r < region_count; r++) {
        MUST(nearcast_index_read_bucket(index, NEARCAST_PLACEMENT_REGION, regions[r], entries, ENTITIES, &count));
        for (size_t i = 0; i < count; i++) {
            MUST(nearcast_index_carrier_of(index, entries[i].id, &carrier));
            sum += scramble(scramble(regions[r] ^ carrier) + entries[i].id) ^ entries[i].value;
        }
    }
    return sum;
}
