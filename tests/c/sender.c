#include "check.h"

static nearcast_sender new_sender(size_t max_regions_per_message) {
    nearcast_grid grid;
    nearcast_sender sender = {0};
    CHECK_OK(nearcast_grid_init(&grid, 64.0, 1));
    CHECK_OK(nearcast_sender_create(&grid, max_regions_per_message, &sender));
    return sender;
}

/* Updates the sender, passes its one message on, and returns the receiver's answer. */
static uint32_t deliver(nearcast_sender sender, uint64_t region, nearcast_receiver receiver) {
    nearcast_subscribe_message message;
    uint64_t lists[2];
    size_t count = 0;
    uint32_t applied = 0;
    CHECK_OK(nearcast_sender_update(sender, &region, 1, NULL, 0, NULL, 0, &count));
    CHECK_EQUAL(count, 1);
    CHECK_OK(nearcast_sender_read_message(sender, 0, &message, lists, 2, &count));
    CHECK_OK(nearcast_receiver_apply(receiver, &message, &applied, NULL));
    return applied;
}

static void a_receiver_that_forgot_is_repaired(void) {
    nearcast_sender sender = new_sender(0);
    nearcast_receiver receiver;
    CHECK_OK(nearcast_receiver_create(&receiver));
    CHECK_EQUAL(deliver(sender, 7, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK_EQUAL(deliver(sender, 8, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK_OK(nearcast_receiver_reset(receiver));
    CHECK_OK(nearcast_sender_request_heartbeat(sender));
    CHECK_EQUAL(deliver(sender, 8, receiver), NEARCAST_APPLIED_REJECTED);
    CHECK_OK(nearcast_sender_handle_rejection(sender, 3));
    CHECK_EQUAL(deliver(sender, 8, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK_OK(nearcast_receiver_reset(receiver));
    CHECK_OK(nearcast_sender_request_snapshot(sender));
    CHECK_EQUAL(deliver(sender, 8, receiver), NEARCAST_APPLIED_COMMITTED);
    CHECK_OK(nearcast_receiver_destroy(receiver));
    CHECK_OK(nearcast_sender_destroy(sender));
}

static void a_message_points_into_the_callers_buffer(void) {
    nearcast_sender sender = new_sender(2);
    nearcast_subscribe_message message;
    uint64_t regions[] = {1, 2, 3}, focus = 2, entity = 9, lists[3];
    size_t count;
    CHECK_OK(nearcast_sender_update(sender, regions, 3, &focus, 1, &entity, 1, &count));
    CHECK_EQUAL(count, 2);
    CHECK_REFUSED(nearcast_sender_read_message(sender, 2, &message, lists, 3, &count),
                  NEARCAST_ERROR_INVALID, "index");
    CHECK_REFUSED(nearcast_sender_read_message(sender, 1, &message, NULL, 0, &count),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "lists");
    CHECK_EQUAL(count, 3);
    CHECK_OK(nearcast_sender_read_message(sender, 1, &message, lists, 3, &count));
    CHECK(message.add == lists && message.add_count == 1 && message.remove_count == 0);
    CHECK(*message.add == 3 && *message.foci_regions == focus && *message.entities == entity);
    CHECK_EQUAL(message.flags, NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT);
    CHECK_OK(nearcast_sender_destroy(sender));
}

int main(void) {
    RUN(a_receiver_that_forgot_is_repaired);
    RUN(a_message_points_into_the_callers_buffer);
    return finish_tests();
}
