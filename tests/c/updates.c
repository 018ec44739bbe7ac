/* What only a C caller can do with updates: pointers, strides, buffers and struct sizes. */
#include "check.h"

enum { POSITION = 1, HEALTH = 2, AMMO = 4 };

/* Observers 1 and 2 hold entities 1 to 3, as of tick 1. */
static nearcast_world held_world(void) {
    nearcast_world world = {0};
    CHECK_OK(nearcast_world_create(NULL, &world));
    for (uint64_t id = 1; id <= 3; id++) CHECK_OK(nearcast_world_add_entity(world, id, (double)id, 0, 0, NULL));
    for (uint64_t id = 2; id >= 1; id--) {
        CHECK_OK(nearcast_world_add_observer(world, id, NULL));
        CHECK_OK(nearcast_world_set_foci(world, id, &(nearcast_focus){.is_fixed = 1}, 1));
    }
    CHECK_OK(nearcast_world_tick(world, NULL));
    return world;
}

static nearcast_world updating_world(void) {
    nearcast_world world = held_world();
    CHECK_OK(nearcast_world_enable_updates(world, NULL));
    return world;
}

static void touch(nearcast_world world, uint64_t entity, uint32_t fields) {
    CHECK_OK(nearcast_world_touch(world, &entity, 8, &fields, 4, 1, NULL));
}

static nearcast_update_explanation explained(nearcast_world world, uint64_t observer, uint64_t entity) {
    nearcast_update_explanation found = {0};
    CHECK_OK(nearcast_world_explain_update(world, observer, entity, &found, sizeof found));
    return found;
}

static void check_every_call_is_refused(nearcast_world world, nearcast_status status, const char *words) {
    nearcast_update_explanation explanation;
    nearcast_link_stats stats;
    char text[NEARCAST_EXPLANATION_CAPACITY];
    size_t lists, count;
    CHECK_REFUSED(nearcast_world_set_entity_weight(world, 1, 1), status, words);
    CHECK_REFUSED(nearcast_world_set_observer_link(world, 1, 1, 1), status, words);
    CHECK_REFUSED(nearcast_world_touch(world, NULL, 8, NULL, 4, 0, NULL), status, words);
    CHECK_REFUSED(nearcast_world_acknowledge(world, NULL, 0, NULL), status, words);
    CHECK_REFUSED(nearcast_world_read_updates(world, NULL, 0, &lists, NULL, 0, &count), status, words);
    CHECK_REFUSED(nearcast_world_explain_update(world, 1, 1, &explanation, sizeof explanation), status, words);
    CHECK_REFUSED(nearcast_world_explain_update_text(world, 1, 1, text, sizeof text, &count), status, words);
    CHECK_REFUSED(nearcast_world_get_link_stats(world, 1, &stats, sizeof stats), status, words);
}

static void the_calls_need_an_idle_world_with_updates(void) {
    nearcast_world world = held_world();
    check_every_call_is_refused(world, NEARCAST_ERROR_INVALID, "enable_updates");
    CHECK_OK(nearcast_world_enable_updates(world, NULL));
    CHECK_REFUSED(nearcast_world_enable_updates(world, NULL), NEARCAST_ERROR_INVALID, "already");
    CHECK_OK(nearcast_world_begin_tick(world, 2));
    check_every_call_is_refused(world, NEARCAST_ERROR_BUSY, "world");
    CHECK_OK(nearcast_world_destroy(world));
    check_every_call_is_refused(world, NEARCAST_ERROR_HANDLE, "world");
}

static void bad_options_are_refused_by_name_and_enable_nothing(void) {
    nearcast_world world = held_world();
    nearcast_update_options options = {0};
    CHECK_REFUSED(nearcast_world_enable_updates(world, &options), NEARCAST_ERROR_INVALID, "options.size");
    CHECK_REFUSED(nearcast_update_options_init(&options, sizeof options - 4), NEARCAST_ERROR_INVALID, "too small");
    CHECK_REFUSED(nearcast_update_options_init(NULL, sizeof options), NEARCAST_ERROR_NULL, "options");
    CHECK_OK(nearcast_update_options_init(&options, sizeof options));
    CHECK(options.moved_fields == 1 && options.owner_fields == 0 && options.header_bytes == 1);
    options.field_bytes[31] = 65536;
    CHECK_REFUSED(nearcast_world_enable_updates(world, &options), NEARCAST_ERROR_INVALID, "field_bytes");
    options.field_bytes[31] = 0;
    options.size += 4;
    CHECK_REFUSED(nearcast_world_enable_updates(world, &options), NEARCAST_ERROR_INVALID, "too large");
    options.size -= 4;
    CHECK_OK(nearcast_world_enable_updates(world, &options));
    CHECK_OK(nearcast_world_destroy(world));
}

static void touches_are_read_unaligned_and_bad_rows_stand_alone(void) {
    enum { STRIDE = 13 };
    const uint64_t ids[] = {1, 9, 3, 0};
    const uint32_t fields[] = {HEALTH, HEALTH, 0x80000000u, HEALTH};
    uint64_t storage[8];
    char *rows = (char *)storage + 1;
    for (int row = 0; row < 4; row++) {
        memcpy(rows + row * STRIDE, &ids[row], 8);
        memcpy(rows + row * STRIDE + 8, &fields[row], 4);
    }
    nearcast_world world = updating_world();
    nearcast_batch_report report;
    CHECK_OK(nearcast_world_set_observer_link(world, 1, 0, 0));
    CHECK_OK(nearcast_world_touch(world, (void *)rows, STRIDE, (void *)(rows + 8), STRIDE, 4, &report));
    CHECK(report.skipped == 2 && report.first_row == 1 && report.first_status == NEARCAST_ERROR_UNKNOWN_ID);

    CHECK_REFUSED(nearcast_world_touch(world, ids, 4, fields, 4, 3, NULL), NEARCAST_ERROR_INVALID, "`id_stride`");
    CHECK_REFUSED(nearcast_world_touch(world, ids, 8, fields, 0, 3, NULL), NEARCAST_ERROR_INVALID, "`field_stride`");
    CHECK_REFUSED(nearcast_world_touch(world, NULL, 8, fields, 4, 3, NULL), NEARCAST_ERROR_NULL, "ids");
    CHECK_REFUSED(nearcast_world_touch(world, ids, 8, NULL, 4, 3, NULL), NEARCAST_ERROR_NULL, "fields");
    CHECK_REFUSED(nearcast_world_touch(world, ids, 8, fields, 4, SIZE_MAX, NULL), NEARCAST_ERROR_LIMIT, "ids");

    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK_EQUAL(explained(world, 1, 1).pending_fields, HEALTH);
    CHECK_EQUAL(explained(world, 1, 2).pending_fields, 0);
    CHECK_EQUAL(explained(world, 1, 3).pending_fields, 0x80000000u);
    CHECK_OK(nearcast_world_destroy(world));
}

static void updates_wait_until_both_buffers_fit(void) {
    nearcast_world world = updating_world();
    touch(world, 2, HEALTH | AMMO);
    CHECK_OK(nearcast_world_tick(world, NULL));
    nearcast_world_stats stats;
    CHECK_OK(nearcast_world_get_stats(world, &stats, sizeof stats));
    CHECK(stats.ticks == 2 && stats.updates == 2);

    nearcast_world_list lists[2] = {{0}};
    nearcast_update updates[2] = {{.reserved = 7}, {.reserved = 7}};
    for (size_t room = 1; room <= 2; room++) {
        size_t list_count = 0, update_count = 0;
        CHECK_REFUSED(nearcast_world_read_updates(world, lists, room, &list_count, updates, 3 - room, &update_count),
                      NEARCAST_ERROR_BUFFER_TOO_SMALL, room == 1 ? "lists" : "updates");
        CHECK(list_count == 2 && update_count == 2 && lists[0].id == 0 && updates[0].entity == 0);
    }
    size_t list_count, update_count;
    CHECK_REFUSED(nearcast_world_read_updates(world, lists, 2, NULL, updates, 2, &update_count), NEARCAST_ERROR_NULL, "list_count");
    CHECK_REFUSED(nearcast_world_read_updates(world, lists, 2, &list_count, NULL, 2, &update_count), NEARCAST_ERROR_NULL, "updates");

    /* Changes since the tick do not reach its lists. */
    CHECK_OK(nearcast_world_remove_entity(world, 2));
    CHECK_OK(nearcast_world_remove_observer(world, 1));
    CHECK_OK(nearcast_world_read_updates(world, lists, 2, &list_count, updates, 2, &update_count));
    for (size_t row = 0; row < 2; row++) {
        CHECK(lists[row].id == row + 1 && lists[row].first == row && lists[row].count == 1);
        CHECK(updates[row].entity == 2 && updates[row].fields == (HEALTH | AMMO) && updates[row].reserved == 0);
    }
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_bad_ack_is_skipped_and_the_rest_count(void) {
    nearcast_world world = updating_world();
    for (uint64_t id = 1; id <= 2; id++) CHECK_OK(nearcast_world_set_observer_link(world, id, 100, 9));
    touch(world, 1, HEALTH);
    CHECK_OK(nearcast_world_tick(world, NULL));

    const nearcast_ack acks[] = {{2, 2, 0, 0}, {1, 3, 0, 0}, {1, 0, 0, 0}, {9, 2, 0, 0}, {1, 2, 77, 77}, {1, 2, 0, 0}};
    nearcast_batch_report report;
    CHECK_REFUSED(nearcast_world_acknowledge(world, NULL, 1, &report), NEARCAST_ERROR_NULL, "acks");
    CHECK_REFUSED(nearcast_world_acknowledge(world, acks, SIZE_MAX, &report), NEARCAST_ERROR_LIMIT, "acks");
    CHECK_REFUSED(nearcast_world_acknowledge(world, acks, 6, &report), NEARCAST_OK, "`tick`");
    CHECK(report.skipped == 3 && report.first_row == 1 && report.first_status == NEARCAST_ERROR_INVALID);

    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK(explained(world, 1, 1).last_sent == 3 && explained(world, 2, 1).last_sent == 2);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_pair_says_why_it_waits_and_a_link_how_it_is_doing(void) {
    nearcast_world world = updating_world();
    CHECK_OK(nearcast_world_add_entity(world, 4, 9000, 0, 0, NULL));
    CHECK_OK(nearcast_world_set_observer_link(world, 1, 1, 1));
    CHECK_OK(nearcast_world_set_observer_link(world, 2, 0, 0));
    CHECK_OK(nearcast_world_set_entity_weight(world, 2, 9));
    touch(world, 1, AMMO);
    touch(world, 2, HEALTH);
    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK_EQUAL(explained(world, 1, 4).wait, NEARCAST_WAIT_NOT_HELD);
    CHECK_EQUAL(explained(world, 1, 2).wait, NEARCAST_WAIT_UP_TO_DATE);
    CHECK_EQUAL(explained(world, 2, 2).wait, NEARCAST_WAIT_PAUSED);
    const nearcast_update_explanation beaten = explained(world, 1, 1);
    CHECK(beaten.size == sizeof beaten && beaten.wait == NEARCAST_WAIT_BYTES && beaten.pending_fields == AMMO);
    CHECK(beaten.last_sent == 1 && beaten.period == 1);

    nearcast_link_stats link;
    CHECK_OK(nearcast_world_get_link_stats(world, 1, &link, sizeof link));
    CHECK(link.size == sizeof link && link.bytes_per_tick == 1 && link.ack_ticks == 1);
    CHECK(link.updates == 1 && link.bytes_used == 1 && link.pairs_waiting == 1 && link.oldest_wait == 1);
    CHECK(link.lists_unanswered == 1 && link.lists_lost == 0 && link.lists_timed_out == 0);

    CHECK_OK(nearcast_world_set_tiers(world, &(nearcast_tier){.radius = 50, .period = 9}, 1));
    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK(explained(world, 1, 2).wait == NEARCAST_WAIT_PERIOD && explained(world, 1, 2).period == 9);
    CHECK_OK(nearcast_world_get_link_stats(world, 1, &link, sizeof link));
    CHECK(link.updates == 0 && link.lists_unanswered == 0 && link.lists_timed_out == 1);

    nearcast_update_explanation unused;
    CHECK_REFUSED(nearcast_world_get_link_stats(world, 9, &link, sizeof link), NEARCAST_ERROR_UNKNOWN_ID, "observer");
    CHECK_REFUSED(nearcast_world_get_link_stats(world, 1, &link, sizeof link - 8), NEARCAST_ERROR_INVALID, "size");
    CHECK_REFUSED(nearcast_world_explain_update(world, 1, 9, &unused, sizeof unused), NEARCAST_ERROR_UNKNOWN_ID, "entity");
    CHECK_REFUSED(nearcast_world_explain_update(world, 1, 1, NULL, sizeof unused), NEARCAST_ERROR_NULL, "explanation");
    CHECK_OK(nearcast_world_destroy(world));
}

static void the_text_for_the_largest_ids_fits(void) {
    const uint64_t last = UINT64_MAX;
    nearcast_world world = updating_world();
    CHECK_OK(nearcast_world_add_entity(world, last, 0, 0, 0, NULL));
    CHECK_OK(nearcast_world_add_observer(world, last, NULL));
    CHECK_OK(nearcast_world_set_foci(world, last, &(nearcast_focus){.is_fixed = 1}, 1));
    CHECK_OK(nearcast_world_set_observer_link(world, last, 1, 0));
    CHECK_OK(nearcast_world_tick(world, NULL));
    touch(world, 1, POSITION);
    touch(world, last, UINT32_MAX);
    CHECK_OK(nearcast_world_tick(world, NULL));

    char text[NEARCAST_EXPLANATION_CAPACITY] = "";
    size_t count = 0;
    CHECK_REFUSED(nearcast_world_explain_update_text(world, last, last, text, 9, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "text");
    CHECK_EQUAL(text[0], 0);
    CHECK_OK(nearcast_world_explain_update_text(world, last, last, text, count, &count));
    CHECK(strlen(text) + 1 == count && strstr(text, "0xffffffff") && strstr(text, "bytes"));
    CHECK_OK(nearcast_world_destroy(world));
}

int main(void) {
    RUN(the_calls_need_an_idle_world_with_updates);
    RUN(bad_options_are_refused_by_name_and_enable_nothing);
    RUN(touches_are_read_unaligned_and_bad_rows_stand_alone);
    RUN(updates_wait_until_both_buffers_fit);
    RUN(a_bad_ack_is_skipped_and_the_rest_count);
    RUN(a_pair_says_why_it_waits_and_a_link_how_it_is_doing);
    RUN(the_text_for_the_largest_ids_fits);
    return finish_tests();
}
