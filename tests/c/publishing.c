/* What the traces do not show of publishing: batches, zero handles, lifetimes and bad input. */
#include "check.h"

enum { SHIP = 1, CRATE, WEST = 10, EAST };

static const nearcast_index no_index;
static const nearcast_publisher no_publisher;
static const nearcast_handover no_handover;
static const nearcast_receiver no_receiver;

static nearcast_index harbour;
static nearcast_publisher publisher;

/* A ship in the west with a global crate aboard. Gateway 0 watches the west, and 1 the east. */
static void open_harbour(void) {
    const nearcast_change changes[] = {
        {.kind = NEARCAST_CHANGE_ADD_GATEWAY, .gateway = 0},
        {.kind = NEARCAST_CHANGE_SUBSCRIBE, .gateway = 0, .target = WEST},
        {.kind = NEARCAST_CHANGE_SUBSCRIBE, .gateway = 1, .target = EAST},
        {.kind = NEARCAST_CHANGE_ADD_GLOBAL, .id = CRATE, .value = 22},
        {.kind = NEARCAST_CHANGE_SET_CARRIER, .id = CRATE, .target = SHIP},
        {.kind = NEARCAST_CHANGE_ADD, .id = SHIP, .target = WEST, .value = 11},
    };
    CHECK_OK(nearcast_index_create(&harbour));
    CHECK_OK(nearcast_publisher_create(&publisher));
    CHECK_OK(nearcast_publisher_publish(publisher, harbour, no_handover, changes, 6, NULL, NULL));
}

static void close_harbour(void) {
    CHECK_OK(nearcast_publisher_destroy(publisher));
    CHECK_OK(nearcast_index_destroy(harbour));
}

static void the_lists_wait_until_they_fit(void) {
    open_harbour();
    const uint64_t ship = SHIP, east = EAST;
    nearcast_publication sent;
    CHECK_OK(nearcast_publisher_move_and_publish(publisher, harbour, &ship, &east, 1, &sent));
    CHECK(sent.spawn_count == 2 && sent.forget_count == 2 && sent.report.skipped == 0);

    nearcast_notice list[2];
    size_t count;
    CHECK_REFUSED(nearcast_publisher_spawns(publisher, list, 1, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "`spawns`");
    CHECK_OK(nearcast_publisher_spawns(publisher, list, count, &count));
    CHECK(list[0].id == SHIP && list[1].id == CRATE && list[1].gateways == 2);
    CHECK_OK(nearcast_publisher_forgets(publisher, list, 2, &count));
    CHECK(list[0].id == CRATE && list[1].id == SHIP && list[1].gateways == 1);
    close_harbour();
}

/* Publishes one change, and checks the masks of its first spawn and first forget. */
static void expect_sent(nearcast_change change, uint64_t spawn, uint64_t forget) {
    nearcast_notice spawns[2] = {{0, 0}}, forgets[2] = {{0, 0}};
    size_t count;
    CHECK_OK(nearcast_publisher_publish(publisher, harbour, no_handover, &change, 1, NULL, NULL));
    CHECK_OK(nearcast_publisher_spawns(publisher, spawns, 2, &count));
    CHECK_OK(nearcast_publisher_forgets(publisher, forgets, 2, &count));
    CHECK_EQUAL(spawns[0].gateways, spawn);
    CHECK_EQUAL(forgets[0].gateways, forget);
}

static void each_kind_of_change_is_published(void) {
    open_harbour();
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_MOVE, .id = SHIP, .target = EAST}, 2, 1);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_UNSUBSCRIBE, .gateway = 1, .target = EAST}, 0, 2);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_SET_REACH_MASK, .id = SHIP, .target = 4}, 4, 0);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_SET_WIDE_MASK, .id = SHIP, .target = 8}, 0, 0);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_SET_STICKY_MASK, .id = SHIP, .target = 48}, 48, 0);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_ADD_WIDE, .id = SHIP}, 8, 4);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_REMOVE_GATEWAY, .gateway = 5}, 0, 32);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_REMOVE, .id = SHIP}, 1, 8 | 16);
    close_harbour();
}

static void an_unknown_kind_refuses_the_batch_and_a_cycle_only_its_row(void) {
    open_harbour();
    nearcast_change changes[] = {{.kind = NEARCAST_CHANGE_SET_CARRIER, .id = SHIP, .target = CRATE},
                                 {.kind = NEARCAST_CHANGE_REMOVE, .id = CRATE},
                                 {.kind = 0}};
    nearcast_publication sent;
    uint64_t old[3] = {0}, mask;
    CHECK_REFUSED(nearcast_publisher_publish(publisher, harbour, no_handover, changes, 3, &sent, old),
                  NEARCAST_ERROR_INVALID, "row 2: `kind`");
    CHECK_OK(nearcast_publisher_publish(publisher, harbour, no_handover, changes, 2, &sent, old));
    CHECK_REFUSED(sent.report.first_status, NEARCAST_ERROR_CYCLE, "row 0");
    CHECK(sent.forget_count == 1 && old[0] == 0 && old[1] == 22);

    CHECK_REFUSED(nearcast_publisher_set_entity_mask(publisher, SHIP, 3, 1), NEARCAST_ERROR_INVALID, "`which`");
    CHECK_OK(nearcast_publisher_set_entity_mask(publisher, SHIP, NEARCAST_MASK_WIDE, 6));
    CHECK_OK(nearcast_publisher_get_entity_mask(publisher, SHIP, NEARCAST_MASK_WIDE, &mask));
    CHECK_EQUAL(mask, 6);
    close_harbour();
}

/* Checks that the last call spawned just the ship and then the crate, at these gateways. */
static void expect_ship_then_crate(uint64_t gateways) {
    nearcast_notice list[2];
    size_t count;
    CHECK_OK(nearcast_publisher_spawns(publisher, list, 2, &count));
    CHECK(count == 2 && list[0].id == SHIP && list[1].id == CRATE);
    CHECK(list[0].gateways == gateways && list[1].gateways == gateways);
}

static void a_stored_mask_counts_for_the_whole_ship(void) {
    open_harbour();
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_SET_STICKY_MASK, .id = CRATE, .target = 4}, 4, 0);
    expect_ship_then_crate(4);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_ADD_WIDE, .id = SHIP}, 0, 1);
    expect_sent((nearcast_change){.kind = NEARCAST_CHANGE_SET_WIDE_MASK, .id = SHIP, .target = 8}, 8, 0);
    expect_ship_then_crate(8);
    close_harbour();
}

static void an_id_that_comes_back_in_one_batch_is_spawned_again(void) {
    open_harbour();
    const nearcast_change changes[] = {{.kind = NEARCAST_CHANGE_REMOVE, .id = SHIP},
                                       {.kind = NEARCAST_CHANGE_ADD, .id = SHIP, .target = WEST}};
    nearcast_publication sent;
    nearcast_notice spawn;
    size_t count;
    CHECK_OK(nearcast_publisher_publish(publisher, harbour, no_handover, changes, 2, &sent, NULL));
    CHECK_OK(nearcast_publisher_spawns(publisher, &spawn, 1, &count));
    CHECK(count == 1 && spawn.id == SHIP && spawn.gateways == 1 && sent.forget_count == 0);
    close_harbour();
}

static void gateway_64_is_refused_by_the_calls_that_publish(void) {
    open_harbour();
    for (uint32_t kind = NEARCAST_CHANGE_SUBSCRIBE; kind <= NEARCAST_CHANGE_REMOVE_GATEWAY; kind++) {
        const nearcast_change change = {.kind = kind, .gateway = 64};
        CHECK_REFUSED(nearcast_publisher_publish(publisher, harbour, no_handover, &change, 1, NULL, NULL),
                      NEARCAST_ERROR_INVALID, "row 0: `gateway` (64)");
    }
    CHECK_REFUSED(nearcast_publisher_add_gateway_and_publish(publisher, harbour, 64, no_receiver, NULL),
                  NEARCAST_ERROR_INVALID, "`gateway` (64)");
    close_harbour();
}

static void commit(nearcast_receiver receiver, uint32_t seq, const uint64_t *regions, uint32_t count) {
    nearcast_subscribe_message message = {.seq = seq, .flags = NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT,
                                          .set_count = count, .add = regions, .add_count = count};
    uint32_t applied;
    CHECK_OK(nearcast_subscription_hash(regions, count, &message.set_hash));
    CHECK_OK(nearcast_receiver_apply(receiver, &message, &applied, NULL));
    CHECK_EQUAL(applied, NEARCAST_APPLIED_COMMITTED);
}

static void one_apply_catches_up_with_several_commits_or_a_reset(void) {
    const uint64_t regions[] = {1, 2, 3};
    for (int is_reset = 0; is_reset < 2; is_reset++) {
        open_harbour();
        nearcast_receiver receiver;
        CHECK_OK(nearcast_receiver_create(&receiver));
        commit(receiver, 1, regions, 1);
        CHECK_OK(nearcast_publisher_apply_changes_and_publish(publisher, harbour, 2, receiver, NULL));
        commit(receiver, 2, regions + 1, 1);
        if (is_reset) CHECK_OK(nearcast_receiver_reset(receiver));
        commit(receiver, 3, regions + 1, 2);
        CHECK_OK(nearcast_publisher_apply_changes_and_publish(publisher, harbour, 2, receiver, NULL));
        for (uint64_t region = 1, mask; region <= 3; region++) {
            CHECK_OK(nearcast_publisher_mask_of(publisher, region, &mask));
            CHECK_EQUAL(mask, region == 1 ? 0 : 4);
        }
        CHECK_OK(nearcast_receiver_destroy(receiver));
        close_harbour();
    }
}

static void the_zero_handle_stands_for_null(void) {
    open_harbour();
    nearcast_transition transition;
    nearcast_slot slots[2];
    size_t count;
    CHECK_OK(nearcast_transition_create(&transition));
    CHECK_OK(nearcast_transition_capture(transition, harbour, SHIP, no_publisher, &count));
    CHECK_OK(nearcast_transition_resolve(transition, no_index, publisher, no_handover, slots, 2, &count));
    CHECK(count == 2 && slots[1].before == 0 && slots[1].need == NEARCAST_NEED_NOTHING);
    CHECK(slots[1].from_region == WEST && slots[1].to_region == 0);

    CHECK_REFUSED(nearcast_transition_resolve(transition, harbour, publisher, no_handover, slots, 1, &count),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`slots`");
    CHECK_REFUSED(nearcast_transition_supply_masks(transition, &slots->id, 1), NEARCAST_ERROR_INVALID, "`count`");
    CHECK_OK(nearcast_transition_capture(transition, no_index, SHIP, publisher, &count));
    CHECK_EQUAL(count, 0);
    CHECK_OK(nearcast_transition_destroy(transition));

    CHECK_OK(nearcast_publisher_build_groups(publisher, harbour));
    CHECK_OK(nearcast_publisher_build_groups(publisher, no_index));
    CHECK_OK(nearcast_publisher_groups(publisher, NULL, 0, &count));
    CHECK_OK(nearcast_publisher_apply_changes(publisher, 7, no_receiver));
    nearcast_publisher_totals totals;
    CHECK_OK(nearcast_publisher_get_totals(publisher, &totals));
    CHECK(totals.linked_mask == 1 && totals.total_entities == 0);
    close_harbour();
}

static void a_link_keeps_the_last_state_of_a_destroyed_receiver(void) {
    open_harbour();
    const uint64_t west = WEST, ship = SHIP;
    nearcast_subscribe_message message = {.seq = 1, .flags = 4, .set_count = 1, .add = &west, .add_count = 1,
                                          .entities = &ship, .entity_count = 1};
    nearcast_receiver receiver;
    uint32_t applied, rejection;
    CHECK_OK(nearcast_receiver_create(&receiver));
    CHECK_REFUSED(nearcast_receiver_apply(receiver, &message, &applied, &rejection), NEARCAST_ERROR_INVALID, "`message.flags`");
    message.flags = NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT;
    CHECK_REFUSED(nearcast_receiver_apply(receiver, &message, &applied, &rejection), NEARCAST_OK, "count and hash");
    CHECK_EQUAL(applied, NEARCAST_APPLIED_REJECTED);
    CHECK_EQUAL(rejection, NEARCAST_REJECTION_CHECKSUM);
    CHECK_OK(nearcast_subscription_hash(&west, 1, &message.set_hash));
    CHECK_OK(nearcast_receiver_apply(receiver, &message, &applied, &rejection));
    CHECK_EQUAL(rejection, NEARCAST_REJECTION_NONE);

    nearcast_publication first, second;
    CHECK_OK(nearcast_publisher_apply_changes_and_publish(publisher, harbour, 2, receiver, &first));
    CHECK_OK(nearcast_publisher_add_gateway_and_publish(publisher, harbour, 3, receiver, &second));
    CHECK(first.spawn_count == 2 && second.spawn_count == 2);

    uint64_t mask;
    CHECK_OK(nearcast_receiver_destroy(receiver));
    CHECK_OK(nearcast_publisher_explicit_mask(publisher, SHIP, &mask));
    CHECK_EQUAL(mask, 4 | 8);
    close_harbour();
}

int main(void) {
    RUN(the_lists_wait_until_they_fit);
    RUN(each_kind_of_change_is_published);
    RUN(an_unknown_kind_refuses_the_batch_and_a_cycle_only_its_row);
    RUN(a_stored_mask_counts_for_the_whole_ship);
    RUN(an_id_that_comes_back_in_one_batch_is_spawned_again);
    RUN(gateway_64_is_refused_by_the_calls_that_publish);
    RUN(one_apply_catches_up_with_several_commits_or_a_reset);
    RUN(the_zero_handle_stands_for_null);
    RUN(a_link_keeps_the_last_state_of_a_destroyed_receiver);
    return finish_tests();
}
