/* A worker's tick: positions in, and for each gateway what to spawn and forget. */
#include "example.h"

enum { SHIP = 1, CRATE, WEST_GATEWAY = 0, EAST_GATEWAY };

static void print_notices(const char *verb, const nearcast_notice *notices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("%s %u at gateways %#x\n", verb, (unsigned)notices[i].id, (unsigned)notices[i].gateways);
    }
}

static void one_change_at_a_time(nearcast_index index, nearcast_publisher publisher, uint64_t region) {
    nearcast_transition transition;
    nearcast_handover no_handover = {0};
    MUST(nearcast_transition_create(&transition));

    nearcast_slot slots[16];
    size_t count;
    MUST(nearcast_transition_capture(transition, index, SHIP, publisher, NULL));
    MUST(nearcast_index_move(index, SHIP, region, NULL));
    MUST(nearcast_transition_resolve(transition, index, publisher, no_handover, slots, 16, &count));
    for (size_t i = 0; i < count; i++) {
        uint64_t spawn = slots[i].after & ~slots[i].before;
        if (spawn) printf("spawn %u at gateways %#x\n", (unsigned)slots[i].id, (unsigned)spawn);
    }
    for (size_t i = count; i-- > 0;) {
        uint64_t forget = slots[i].before & ~slots[i].after;
        if (forget) printf("forget %u at gateways %#x\n", (unsigned)slots[i].id, (unsigned)forget);
    }

    EXPECT(count == 2 && slots[1].id == CRATE && slots[1].after == 1 << WEST_GATEWAY);
    MUST(nearcast_transition_destroy(transition));
}

static void read_a_list_of_unknown_length(nearcast_index index) {
    uint64_t *ids = NULL;
    size_t capacity = 0, count;
    nearcast_status status;
    while ((status = nearcast_index_collect_carried(index, SHIP, ids, capacity, &count)) ==
           NEARCAST_ERROR_BUFFER_TOO_SMALL) {
        free(ids);
        ids = malloc((capacity = count) * sizeof *ids);
    }

    EXPECT(status == NEARCAST_OK && count == 1 && ids[0] == CRATE);
    free(ids);
}

static void report_an_error(nearcast_index index) {
    char message[NEARCAST_MESSAGE_CAPACITY] = "";
    if (nearcast_index_add(index, 0, 0, 0, NULL) != NEARCAST_OK) {
        nearcast_last_error(message, sizeof message);
        puts(message); /* `id` must not be 0, which means "no entity" */
    }
    EXPECT(message[0] == '`');
}

int main(void) {
    nearcast_grid grid;
    nearcast_index index;
    nearcast_publisher publisher;
    MUST(nearcast_grid_init(&grid, 64.0, 1));
    MUST(nearcast_index_create(&index));
    MUST(nearcast_publisher_create(&publisher));

    uint64_t west = nearcast_keys_pack(0, 0, 0), east = nearcast_keys_pack(1, 0, 0);
    nearcast_change changes[] = {
        {.kind = NEARCAST_CHANGE_SUBSCRIBE, .gateway = WEST_GATEWAY, .target = west},
        {.kind = NEARCAST_CHANGE_SUBSCRIBE, .gateway = EAST_GATEWAY, .target = east},
        {.kind = NEARCAST_CHANGE_ADD, .id = SHIP, .target = west},
        {.kind = NEARCAST_CHANGE_ADD_GLOBAL, .id = CRATE},
        {.kind = NEARCAST_CHANGE_SET_CARRIER, .id = CRATE, .target = SHIP},
    };
    nearcast_handover no_handover = {0};
    nearcast_publication sent;
    MUST(nearcast_publisher_publish(publisher, index, no_handover, changes, 5, &sent, NULL));
    EXPECT(sent.spawn_count == 2 && sent.forget_count == 0);

    uint64_t ids[] = {SHIP}, regions[1];
    float positions[][3] = {{70.0f, 0.0f, 10.0f}};
    nearcast_batch_report report;
    MUST(nearcast_grid_region_of_batch_f32(&grid, 0, *positions, sizeof *positions, 1, regions, &report));
    MUST(report.first_status); /* a NaN position gets no region */
    MUST(nearcast_publisher_move_and_publish(publisher, index, ids, regions, 1, &sent));

    nearcast_notice notices[16];
    size_t count;
    MUST(nearcast_publisher_spawns(publisher, notices, 16, &count));
    print_notices("spawn", notices, count); /* the ship, then the crate, in the east */
    MUST(nearcast_publisher_forgets(publisher, notices, 16, &count));
    print_notices("forget", notices, count); /* the crate, then the ship, in the west */
    EXPECT(count == 2 && notices[0].id == CRATE && notices[0].gateways == 1 << WEST_GATEWAY);

    one_change_at_a_time(index, publisher, west);
    read_a_list_of_unknown_length(index);
    report_an_error(index);
    MUST(nearcast_publisher_destroy(publisher));
    MUST(nearcast_index_destroy(index));
    return 0;
}
