/* What the respawn queue's C calls do with bad input, small buffers and optional arguments. */
#include "check.h"

static const nearcast_spawner camp = {7, 3, 3, 100, 100, 30, 30};

/* Spawners 1, 2 and 3, each with two timers that are due at 10. */
static nearcast_queue queue_with_timers(void) {
    const nearcast_spawner spawners[] = {
        {1, 2, 0, 10, 10, 0, 0}, {2, 2, 0, 10, 10, 0, 0}, {3, 2, 0, 10, 10, 0, 0}};
    nearcast_queue queue = {0};
    CHECK_OK(nearcast_queue_create(1, 0, &queue));
    CHECK_OK(nearcast_queue_add(queue, spawners, 3));
    return queue;
}

static void check_every_call_refuses(nearcast_queue bad, const char *words) {
    nearcast_respawn respawn = {7, 1, 0};
    nearcast_batch_report report;
    uint64_t id = 7;
    uint32_t found = 0;
    size_t count = 0;
    CHECK_REFUSED(nearcast_queue_add(bad, &camp, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_configure(bad, &camp, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_rescale(bad, &id, 1, 1, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_remove(bad, &id, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_despawned(bad, &id, NULL, 1, &report), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_despawned_objects(bad, &id, &id, NULL, 1, &report), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_get_timers(bad, id, NULL, 0, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_refuse(bad, &respawn, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_tick(bad, 0, 1, &respawn, 1, &count, NULL), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_get_spawner(bad, id, NULL, NULL, NULL, 0, NULL), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_spawner_count(bad, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_contains(bad, id, &found), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_ids(bad, &id, 1, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_queue_destroy(bad), NEARCAST_ERROR_HANDLE, words);
}

static void every_call_refuses_a_bad_handle(void) {
    nearcast_queue queue = queue_with_timers(), zero = {0}, garbage = {12345};
    CHECK_OK(nearcast_queue_destroy(queue));
    check_every_call_refuses(queue, "destroyed");
    check_every_call_refuses(zero, "zero handle");
    check_every_call_refuses(garbage, "not a handle of this type");
}

static void a_null_pointer_is_refused_and_loses_no_respawn(void) {
    nearcast_queue queue = queue_with_timers();
    nearcast_respawn due[4];
    nearcast_batch_report report;
    size_t count = 0;
    CHECK_REFUSED(nearcast_queue_create(0, 0, NULL), NEARCAST_ERROR_NULL, "`queue`");
    CHECK_REFUSED(nearcast_queue_add(queue, NULL, 1), NEARCAST_ERROR_NULL, "`spawners`");
    CHECK_REFUSED(nearcast_queue_configure(queue, NULL, 1), NEARCAST_ERROR_NULL, "`spawners`");
    CHECK_REFUSED(nearcast_queue_rescale(queue, NULL, 1, 1, 1), NEARCAST_ERROR_NULL, "`ids`");
    CHECK_REFUSED(nearcast_queue_remove(queue, NULL, 1), NEARCAST_ERROR_NULL, "`ids`");
    CHECK_REFUSED(nearcast_queue_despawned(queue, NULL, NULL, 1, &report), NEARCAST_ERROR_NULL, "`ids`");
    CHECK_OK(nearcast_queue_despawned(queue, NULL, NULL, 0, NULL));
    CHECK_REFUSED(nearcast_queue_despawned_objects(queue, &camp.id, NULL, NULL, 1, &report), NEARCAST_ERROR_NULL, "`objects`");
    CHECK_REFUSED(nearcast_queue_get_timers(queue, 1, NULL, 2, &count), NEARCAST_ERROR_NULL, "`timers`");
    CHECK_REFUSED(nearcast_queue_refuse(queue, NULL, 1), NEARCAST_ERROR_NULL, "`refusals`");
    CHECK_REFUSED(nearcast_queue_tick(queue, 10, 9, NULL, 4, &count, NULL), NEARCAST_ERROR_NULL, "`respawns`");
    CHECK_REFUSED(nearcast_queue_tick(queue, 10, 9, due, 4, NULL, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK_REFUSED(nearcast_queue_get_spawner(queue, 1, NULL, NULL, NULL, 2, &count), NEARCAST_ERROR_NULL, "`times_left`");
    CHECK_REFUSED(nearcast_queue_spawner_count(queue, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK_REFUSED(nearcast_queue_contains(queue, 1, NULL), NEARCAST_ERROR_NULL, "`found`");
    CHECK_REFUSED(nearcast_queue_ids(queue, NULL, 3, &count), NEARCAST_ERROR_NULL, "`ids`");

    CHECK_OK(nearcast_queue_tick(queue, 10, 9, due, 4, &count, NULL));
    CHECK_EQUAL(count, 3);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void each_refusal_has_its_status_and_names_its_cause(void) {
    nearcast_queue queue = queue_with_timers(), unmade = {0};
    const nearcast_spawner twice[] = {{7, 1, 1, 0, 0, 0, 0}, {7, 1, 1, 0, 0, 0, 0}};
    const nearcast_spawner crowded = {7, 1, 2, 0, 0, 0, 0}, vast = {7, 65536, 0, 0, 0, 0, 0};
    const nearcast_spawner inverted = {1, 1, 1, 5, 4, 0, 0}, negative = {1, 1, 1, 0, 0, 0, -1};
    const nearcast_respawn none = {1, 0, 0}, unspawned = {1, 1, 0};
    size_t count = 0;
    CHECK_REFUSED(nearcast_queue_create(0, -1, &unmade), NEARCAST_ERROR_INVALID, "`now`");
    CHECK_EQUAL(unmade.bits, 0);
    CHECK_REFUSED(nearcast_queue_add(queue, twice, 2), NEARCAST_ERROR_EXISTS, "row 1: `id` (7)");
    CHECK_REFUSED(nearcast_queue_add(queue, &crowded, 1), NEARCAST_ERROR_INVALID, "`live`");
    CHECK_REFUSED(nearcast_queue_add(queue, &vast, 1), NEARCAST_ERROR_LIMIT, "`cap`");
    CHECK_REFUSED(nearcast_queue_add(queue, twice, SIZE_MAX), NEARCAST_ERROR_LIMIT, "`spawners`");
    CHECK_REFUSED(nearcast_queue_configure(queue, &inverted, 1), NEARCAST_ERROR_INVALID, "`delay_min`");
    CHECK_REFUSED(nearcast_queue_configure(queue, &negative, 1), NEARCAST_ERROR_INVALID, "`check_max`");
    CHECK_REFUSED(nearcast_queue_configure(queue, &camp, 1), NEARCAST_ERROR_UNKNOWN_ID, "(7)");
    CHECK_REFUSED(nearcast_queue_remove(queue, &camp.id, 1), NEARCAST_ERROR_UNKNOWN_ID, "(7)");
    CHECK_REFUSED(nearcast_queue_refuse(queue, &none, 1), NEARCAST_ERROR_INVALID, "at least 1");
    CHECK_REFUSED(nearcast_queue_refuse(queue, &unspawned, 1), NEARCAST_ERROR_INVALID, "has alive");
    CHECK_REFUSED(nearcast_queue_get_spawner(queue, 7, NULL, NULL, NULL, 0, NULL), NEARCAST_ERROR_UNKNOWN_ID, "(7)");
    CHECK_REFUSED(nearcast_queue_tick(queue, INT64_MIN, 0, NULL, 0, &count, NULL), NEARCAST_ERROR_INVALID, "`now`");
    CHECK_REFUSED(nearcast_queue_tick(queue, NEARCAST_QUEUE_TIME_LIMIT, 0, NULL, 0, &count, NULL),
                  NEARCAST_ERROR_INVALID, "`now`");

    CHECK_OK(nearcast_queue_spawner_count(queue, &count));
    CHECK_EQUAL(count, 3);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void a_bad_death_is_reported_and_the_others_count(void) {
    nearcast_queue queue = queue_with_timers();
    nearcast_batch_report report;
    nearcast_spawner spawner;
    const uint64_t ids[] = {7, 99, 1, 7};
    CHECK_OK(nearcast_queue_add(queue, &camp, 1));
    CHECK_OK(nearcast_queue_despawned(queue, ids, NULL, 4, &report));
    CHECK(report.skipped == 2 && report.first_row == 1);
    CHECK_REFUSED(report.first_status, NEARCAST_ERROR_UNKNOWN_ID, "row 1: `id` (99)");
    CHECK_OK(nearcast_queue_get_spawner(queue, 7, &spawner, NULL, NULL, 0, NULL));
    CHECK_EQUAL(spawner.live, 1);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void one_bad_clock_reading_fires_no_timer(void) {
    const int64_t hour = 3600000, start = 500000 * hour;
    const nearcast_spawner dragon = {1, 1, 0, 12 * hour, 12 * hour, 0, 0};
    const int64_t readings[] = {0, start + 16, start + 12 * hour - 1, start + 12 * hour};
    nearcast_queue queue = {0};
    CHECK_OK(nearcast_queue_create(1, start, &queue));
    CHECK_OK(nearcast_queue_add(queue, &dragon, 1));
    for (size_t i = 0; i < 4; i++) {
        nearcast_respawn due;
        size_t count = 9;
        CHECK_OK(nearcast_queue_tick(queue, readings[i], 1, &due, 1, &count, NULL));
        CHECK_EQUAL(count, i / 3);
    }
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void a_death_told_twice_respawns_once(void) {
    nearcast_queue queue = {0};
    nearcast_batch_report report;
    nearcast_respawn due;
    nearcast_timer timers[2];
    const uint64_t ids[] = {7, 7}, objects[] = {41, 41};
    const int64_t late = 500;
    size_t count = 0;
    CHECK_OK(nearcast_queue_create(1, 0, &queue));
    CHECK_OK(nearcast_queue_add(queue, &camp, 1));
    CHECK_OK(nearcast_queue_despawned(queue, ids, &late, 1, NULL));
    CHECK_OK(nearcast_queue_despawned_objects(queue, ids, objects, NULL, 2, &report));
    CHECK(report.skipped == 1 && report.first_row == 1);
    CHECK_REFUSED(report.first_status, NEARCAST_ERROR_EXISTS, "row 1: `object` (41) has died already");

    CHECK_REFUSED(nearcast_queue_get_timers(queue, 7, timers, 1, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "`timers`");
    CHECK_OK(nearcast_queue_get_timers(queue, 7, timers, count, &count));
    CHECK(count == 2 && timers[0].time_left == 100 && timers[0].has_object == 1 && timers[0].object == 41);
    CHECK(timers[1].time_left == late && timers[1].has_object == 0);

    CHECK_OK(nearcast_queue_tick(queue, 100, NEARCAST_QUEUE_NO_BUDGET, &due, 1, &count, NULL));
    CHECK(count == 1 && due.count == 1);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void rescaling_changes_only_the_spawners_named(void) {
    nearcast_queue queue = queue_with_timers();
    nearcast_respawn due[3];
    const uint64_t ids[] = {2, 99};
    size_t count = 0;
    CHECK_REFUSED(nearcast_queue_rescale(queue, ids, 1, 1, 0), NEARCAST_ERROR_INVALID, "`denominator`");
    CHECK_REFUSED(nearcast_queue_rescale(queue, ids, 2, 1, 4), NEARCAST_ERROR_UNKNOWN_ID, "row 1: `id` (99)");
    CHECK_OK(nearcast_queue_rescale(queue, ids, 1, 1, 4));
    CHECK_OK(nearcast_queue_tick(queue, 2, NEARCAST_QUEUE_NO_BUDGET, due, 3, &count, NULL));
    CHECK_EQUAL(count, 0);
    CHECK_OK(nearcast_queue_tick(queue, 3, NEARCAST_QUEUE_NO_BUDGET, due, 3, &count, NULL));
    CHECK(count == 1 && due[0].id == 2 && due[0].count == 2);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void a_full_buffer_or_a_spent_budget_leaves_the_rest_due(void) {
    nearcast_queue queue = queue_with_timers();
    nearcast_respawn due[2];
    size_t count = 9;
    uint32_t more = 0;
    CHECK_OK(nearcast_queue_tick(queue, 10, NEARCAST_QUEUE_NO_BUDGET, NULL, 0, &count, &more));
    CHECK(count == 0 && more == 1);
    CHECK_OK(nearcast_queue_tick(queue, 10, 1, due, 2, &count, &more));
    CHECK(count == 1 && more == 1 && due[0].id == 1 && due[0].count == 1);
    CHECK_OK(nearcast_queue_tick(queue, 10, NEARCAST_QUEUE_NO_BUDGET, due, 2, &count, &more));
    CHECK(count == 2 && more == 1 && due[0].id == 1 && due[0].count == 1 && due[1].id == 2);
    CHECK_OK(nearcast_queue_tick(queue, 10, NEARCAST_QUEUE_NO_BUDGET, due, 1, &count, &more));
    CHECK(count == 1 && more == 0 && due[0].id == 3 && due[0].count == 2);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void a_read_into_a_small_buffer_gives_only_the_size(void) {
    nearcast_queue queue = queue_with_timers();
    int64_t hold_left = -5, time_left = -5;
    uint64_t ids[3] = {0};
    size_t count = 0;
    CHECK_REFUSED(nearcast_queue_get_spawner(queue, 1, NULL, &hold_left, &time_left, 1, &count),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`times_left`");
    CHECK(count == 2 && hold_left == -5 && time_left == -5);
    CHECK_REFUSED(nearcast_queue_ids(queue, ids, 2, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "`ids`");
    CHECK(count == 3 && ids[0] == 0);
    CHECK_OK(nearcast_queue_ids(queue, ids, 3, &count));
    CHECK(ids[0] == 1 && ids[1] == 2 && ids[2] == 3);
    CHECK_OK(nearcast_queue_destroy(queue));
}

static void a_spawner_reads_back_as_it_was_added(void) {
    nearcast_queue queue = queue_with_timers();
    nearcast_spawner added = {UINT64_MAX, 6, 5, 1, 2, 3, 4}, read;
    uint32_t found = 9;
    CHECK_OK(nearcast_queue_contains(queue, added.id, &found));
    CHECK_EQUAL(found, 0);
    CHECK_OK(nearcast_queue_add(queue, &added, 1));
    CHECK_OK(nearcast_queue_contains(queue, added.id, &found));
    CHECK_EQUAL(found, 1);
    CHECK_OK(nearcast_queue_get_spawner(queue, added.id, &read, NULL, NULL, 0, NULL));
    CHECK(memcmp(&read, &added, sizeof added) == 0);
    CHECK(sizeof(nearcast_spawner) == 48 && sizeof(nearcast_respawn) == 16);
    CHECK_OK(nearcast_queue_destroy(queue));
}

int main(void) {
    RUN(every_call_refuses_a_bad_handle);
    RUN(a_null_pointer_is_refused_and_loses_no_respawn);
    RUN(each_refusal_has_its_status_and_names_its_cause);
    RUN(a_bad_death_is_reported_and_the_others_count);
    RUN(one_bad_clock_reading_fires_no_timer);
    RUN(a_death_told_twice_respawns_once);
    RUN(rescaling_changes_only_the_spawners_named);
    RUN(a_full_buffer_or_a_spent_budget_leaves_the_rest_due);
    RUN(a_read_into_a_small_buffer_gives_only_the_size);
    RUN(a_spawner_reads_back_as_it_was_added);
    return finish_tests();
}
