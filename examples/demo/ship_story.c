/* A ship, a sailor and a crate, and what three gateways are told about them. */
#include <stdio.h>

#include "demo.h"

enum { SHIP = 1, SAILOR, CRATE };
enum { WEST, EAST, INLAND, GATEWAYS };

static const char *const entity_names[] = {"", "ship", "sailor", "crate"};
static const char *const gateway_names[] = {"west", "east", "inland"};

typedef nearcast_status (*read_list)(nearcast_publisher, nearcast_notice *, size_t, size_t *);

static size_t tell(nearcast_publisher publisher, read_list read, const char *verb) {
    nearcast_notice notices[CRATE];
    size_t count;
    must(read(publisher, notices, CRATE, &count));
    for (size_t i = 0; i < count; i++) {
        printf("    %-6s the %-6s at", verb, entity_names[notices[i].id]);
        const char *joiner = " ";
        for (int gateway = 0; gateway < GATEWAYS; gateway++) {
            if (!(notices[i].gateways >> gateway & 1)) continue;
            printf("%s%s", joiner, gateway_names[gateway]);
            joiner = ", ";
        }
        printf("\n");
    }
    return count;
}

static void report(nearcast_publisher publisher, const char *event) {
    printf("  %s\n", event);
    size_t messages = tell(publisher, nearcast_publisher_spawns, "spawn");
    messages += tell(publisher, nearcast_publisher_forgets, "forget");
    if (messages == 0) printf("    (nothing to send)\n");
}

static void happen(nearcast_publisher publisher, nearcast_index index, const char *event,
                   nearcast_change change) {
    nearcast_handover none = {0};
    must(nearcast_publisher_publish(publisher, index, none, &change, 1, NULL, NULL));
    report(publisher, event);
}

void ship_story(void) {
    printf("A ship crosses a border\n\n");
    printf("  Three gateways serve players. One watches the west sea, one the east sea,\n"
           "  and one is far inland.\n\n");

    nearcast_grid grid;
    uint64_t west_sea, east_sea;
    must(nearcast_grid_init(&grid, 64.0, 1));
    must(nearcast_grid_region_of(&grid, 60.0, 0.0, 10.0, &west_sea));
    must(nearcast_grid_region_of(&grid, 70.0, 0.0, 10.0, &east_sea));

    nearcast_index index;
    nearcast_publisher publisher;
    nearcast_receiver no_receiver = {0};
    must(nearcast_index_create(&index));
    must(nearcast_publisher_create(&publisher));
    for (int gateway = 0; gateway < GATEWAYS; gateway++) {
        must(nearcast_publisher_add_gateway(publisher, gateway, no_receiver));
    }
    must(nearcast_publisher_subscribe(publisher, WEST, west_sea));
    must(nearcast_publisher_subscribe(publisher, EAST, east_sea));

    happen(publisher, index, "A ship is launched in the west sea.",
           (nearcast_change){.kind = NEARCAST_CHANGE_ADD, .id = SHIP, .target = west_sea});
    happen(publisher, index, "A sailor appears beside it.",
           (nearcast_change){.kind = NEARCAST_CHANGE_ADD, .id = SAILOR, .target = west_sea});
    happen(publisher, index, "The sailor boards.",
           (nearcast_change){.kind = NEARCAST_CHANGE_SET_CARRIER, .id = SAILOR, .target = SHIP});
    happen(publisher, index, "A crate appears. It is always relevant, so everyone sees it.",
           (nearcast_change){.kind = NEARCAST_CHANGE_ADD_GLOBAL, .id = CRATE});
    happen(publisher, index, "The crate is loaded. Now it is seen only where the ship is.",
           (nearcast_change){.kind = NEARCAST_CHANGE_SET_CARRIER, .id = CRATE, .target = SHIP});

    uint64_t ships[] = {SHIP, SHIP}, there_and_back[] = {west_sea, east_sea};
    must(nearcast_publisher_move_and_publish(publisher, index, ships, &east_sea, 1, NULL));
    report(publisher, "The ship sails east. It arrives before its load, and leaves after it.");
    must(nearcast_publisher_move_and_publish(publisher, index, ships, there_and_back, 2, NULL));
    report(publisher, "It drifts west and back within one tick.");

    happen(publisher, index, "The ship sinks. The sailor swims, and the crate is global again.",
           (nearcast_change){.kind = NEARCAST_CHANGE_REMOVE, .id = SHIP});

    must(nearcast_publisher_destroy(publisher));
    must(nearcast_index_destroy(index));
}
