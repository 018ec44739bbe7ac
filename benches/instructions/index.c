#include "cases.h"

enum { ENTITIES = 2100, SHIPS = 100, RIDERS = ENTITIES - SHIPS, SIDE = 16, GATEWAYS = 8 };

static nearcast_index entities;
static nearcast_publisher publisher;
static uint64_t random_state, ids[ENTITIES], regions[ENTITIES];

static void draw_regions(void) {
    for (int i = 0; i < ENTITIES; i++) {
        int32_t cell = (int32_t)(splitmix_next(&random_state) % (SIDE * SIDE));
        regions[i] = nearcast_keys_pack(cell % SIDE, 0, cell / SIDE);
    }
}

static void subscribe_gateways(void) {
    nearcast_receiver none = {0};
    for (int gateway = 0; gateway < GATEWAYS; gateway++) {
        MUST(nearcast_publisher_add_gateway(publisher, gateway, none));
        for (int cell = 0; cell < SIDE * SIDE; cell++) {
            uint64_t region = nearcast_keys_pack(cell % SIDE, 0, cell / SIDE);
            if (splitmix_next(&random_state) % 4 == 0) MUST(nearcast_publisher_subscribe(publisher, gateway, region));
        }
    }
}

static void count_publishing(const char *singly, const char *batched, size_t movers) {
    static nearcast_notice notices[ENTITIES];
    static nearcast_slot slots[ENTITIES];
    nearcast_handover none = {0};
    nearcast_transition transition;
    size_t count;
    MUST(nearcast_transition_create(&transition));
    draw_regions();
    start_count();
    for (size_t i = 0; i < movers; i++) {
        MUST(nearcast_transition_capture(transition, entities, ids[i], publisher, NULL));
        MUST(nearcast_index_move(entities, ids[i], regions[i], NULL));
        MUST(nearcast_transition_resolve(transition, entities, publisher, none, slots, ENTITIES, &count));
    }
    report_count(singly);

    draw_regions();
    start_count();
    MUST(nearcast_publisher_move_and_publish(publisher, entities, ids, regions, movers, NULL));
    MUST(nearcast_publisher_spawns(publisher, notices, ENTITIES, &count));
    MUST(nearcast_publisher_forgets(publisher, notices, ENTITIES, &count));
    report_count(batched);
    MUST(nearcast_transition_destroy(transition));
}

static void count_lone_entities(void) {
    static nearcast_entry entries[ENTITIES];
    size_t count;
    draw_regions();
    start_count();
    for (int i = 0; i < ENTITIES; i++) MUST(nearcast_index_add(entities, ids[i], regions[i], ids[i], NULL));
    report_count("add");

    draw_regions();
    start_count();
    for (int i = 0; i < ENTITIES; i++) MUST(nearcast_index_move(entities, ids[i], regions[i], NULL));
    report_count("move");

    draw_regions();
    start_count();
    MUST(nearcast_index_move_batch(entities, ids, regions, ENTITIES, NULL));
    report_count("move-batch");

    for (int i = 0; i + 20 <= ENTITIES; i += 20) {
        MUST(nearcast_index_read_regions(entities, regions + i, 20, NULL, entries, ENTITIES, &count));
    }
    report_count("region-scan-batch");
}

void count_index(void) {
    for (int i = 0; i < ENTITIES; i++) ids[i] = splitmix_next(&random_state);
    MUST(nearcast_index_create(&entities));
    MUST(nearcast_publisher_create(&publisher));
    subscribe_gateways();
    count_lone_entities();
    count_publishing("transition-flat", "transition-flat-batch", ENTITIES);

    start_count();
    for (int i = 0; i < RIDERS; i++) {
        uint32_t link;
        MUST(nearcast_index_set_carrier(entities, ids[SHIPS + i], ids[i % SHIPS], &link));
    }
    report_count("set-carrier");
    count_publishing("transition-ship", "transition-ship-batch", SHIPS);
    MUST(nearcast_publisher_destroy(publisher));
    MUST(nearcast_index_destroy(entities));
}
