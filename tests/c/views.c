/* What only a C caller can do with views, groups, searches and batches of links and overrides. */
#include <math.h>
#include <stddef.h>

#include "check.h"

#define INVALID NEARCAST_ERROR_INVALID
#define UNKNOWN_ID NEARCAST_ERROR_UNKNOWN_ID

/* Entities 1 to 3 stand 10 apart, and observers 1 and 2 look from 0. */
static nearcast_world small_world(void) {
    nearcast_world world = {0};
    CHECK_OK(nearcast_world_create(NULL, &world));
    for (uint64_t id = 1; id <= 3; id++) CHECK_OK(nearcast_world_add_entity(world, id, 10.0 * (double)id, 0, 0, NULL));
    for (uint64_t id = 1; id <= 2; id++) {
        CHECK_OK(nearcast_world_add_observer(world, id, NULL));
        CHECK_OK(nearcast_world_set_views(world, id, &(nearcast_view){.is_fixed = 1}, 1));
    }
    return world;
}

static nearcast_observer_info observer_info(nearcast_world world, uint64_t observer) {
    nearcast_observer_info info = {0};
    CHECK_OK(nearcast_world_get_observer(world, observer, &info, sizeof info));
    return info;
}

static nearcast_entity_info entity_info(nearcast_world world, uint64_t entity) {
    nearcast_entity_info info = {0};
    CHECK_OK(nearcast_world_get_entity(world, entity, &info, sizeof info));
    return info;
}

static uint32_t reason_of(nearcast_world world, uint64_t observer, uint64_t entity) {
    nearcast_explanation found = {0};
    CHECK_OK(nearcast_world_explain(world, observer, entity, &found, sizeof found));
    return found.reason;
}

static void a_zeroed_view_acts_as_a_focus(void) {
    nearcast_world world = small_world();
    CHECK_OK(nearcast_world_set_views(world, 1, &(nearcast_view){.entity = 1, .radius = 10}, 1));
    CHECK(reason_of(world, 1, 2) == NEARCAST_REASON_NEAR && reason_of(world, 1, 3) == NEARCAST_REASON_FAR);
    CHECK_OK(nearcast_world_set_views(world, 1, NULL, 0));
    CHECK_EQUAL(observer_info(world, 1).view_count, 0);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_bad_view_is_named_with_its_row_and_changes_nothing(void) {
    const struct {
        nearcast_view view;
        const char *name;
    } faults[] = {
        {{.entity = 0}, "`entity`"},
        {{.entity = 1, .radius = -1}, "`radius`"},
        {{.is_fixed = 1, .position = {NAN, 0, 0}}, "`position`"},
        {{.entity = 1, .scale = NAN}, "`scale`"},
        {{.entity = 1, .scale = -1}, "`scale`"},
        {{.entity = 1, .limit = INFINITY}, "`limit`"},
        {{.is_fixed = 2}, "`is_fixed`"},
        {{.entity = 1, .has_own_scope = 2}, "`has_own_scope`"},
        {{.is_fixed = 1, .scope = 5}, "`scope`"},
        {{.entity = 1, .reserved = 1}, "`reserved`"},
    };
    nearcast_world world = small_world();
    nearcast_view views[2] = {{.entity = 1}, {.entity = 1}};
    CHECK_REFUSED(nearcast_world_set_views(world, 9, views, 2), UNKNOWN_ID, "observer");
    CHECK_REFUSED(nearcast_world_set_views(world, 1, NULL, 2), NEARCAST_ERROR_NULL, "views");
    CHECK_REFUSED(nearcast_world_set_views(world, 1, views, SIZE_MAX), INVALID, "65,536");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        views[1] = faults[i].view;
        CHECK_REFUSED(nearcast_world_set_views(world, 1, views, 2), INVALID, faults[i].name);
        CHECK_REFUSED(nearcast_world_set_views(world, 1, views, 2), INVALID, "row 1");
    }
    CHECK_EQUAL(observer_info(world, 1).view_count, 1);
    CHECK_OK(nearcast_world_destroy(world));
}

static void an_observer_reads_back_as_its_good_calls_left_it(void) {
    nearcast_world world = small_world();
    const uint64_t groups[] = {7, 8, 7, 9, 0};
    CHECK_OK(nearcast_world_set_observer_groups(world, 1, groups, 4));
    CHECK_OK(nearcast_world_set_observer_layers(world, 1, 11));
    CHECK_OK(nearcast_world_set_observer_budget(world, 1, 12));
    CHECK_OK(nearcast_world_set_observer_cap(world, 1, 2, 13));
    CHECK_OK(nearcast_world_set_observer_scope(world, 1, 14));
    CHECK_OK(nearcast_world_share(world, 1, 2));
    CHECK_OK(nearcast_world_tick(world, NULL));

    CHECK_REFUSED(nearcast_world_set_observer_groups(world, 1, groups + 3, 2), INVALID, "row 1");
    CHECK_REFUSED(nearcast_world_set_observer_groups(world, 1, NULL, 1), NEARCAST_ERROR_NULL, "groups");
    CHECK_REFUSED(nearcast_world_set_observer_groups(world, 1, groups, SIZE_MAX), NEARCAST_ERROR_LIMIT, "groups");
    CHECK_REFUSED(nearcast_world_share(world, 2, 1), NEARCAST_ERROR_CYCLE, "source");
    CHECK_REFUSED(nearcast_world_share(world, 1, 9), UNKNOWN_ID, "source");
    CHECK_REFUSED(nearcast_world_unshare(world, 9, 2), UNKNOWN_ID, "observer");
    CHECK_REFUSED(nearcast_world_set_observer_cap(world, 9, 1, 1), UNKNOWN_ID, "observer");

    nearcast_observer_info info = observer_info(world, 1);
    CHECK(info.size == sizeof info && info.layers == 11 && info.budget == 12 && info.scope == 14);
    CHECK(info.cap == 2 && info.cap_layers == 13 && info.held_count == 2);
    CHECK(info.view_count == 1 && info.group_count == 3 && info.source_count == 1);
    CHECK_REFUSED(nearcast_world_get_observer(world, 9, &info, sizeof info), UNKNOWN_ID, "observer");
    CHECK_REFUSED(nearcast_world_get_observer(world, 1, &info, sizeof info - 8), INVALID, "size");
    CHECK_REFUSED(nearcast_world_get_observer(world, 1, NULL, sizeof info), NEARCAST_ERROR_NULL, "info");
    CHECK_OK(nearcast_world_destroy(world));
}

/* The first release's structs end where these fields begin. */
static void structs_of_older_sizes_are_read_and_written_no_further(void) {
    nearcast_world world = small_world();
    nearcast_entity_options options = {.group = 5};
    CHECK_OK(nearcast_entity_options_init(&options, offsetof(nearcast_entity_options, group)));
    CHECK(options.size == 40 && options.group == 5);
    CHECK_OK(nearcast_world_add_entity(world, 4, 0, 0, 0, &options));
    options.size = sizeof options;
    CHECK_OK(nearcast_world_add_entity(world, 5, 0, 0, 0, &options));
    CHECK(entity_info(world, 4).group == 0 && entity_info(world, 5).group == 5);
    CHECK_EQUAL(entity_info(world, 5).weight, 1);

    uint64_t packed[10];
    for (size_t row = 0; row < 2; row++) {
        CHECK_OK(nearcast_entity_options_init(&options, 40));
        options.scope = 20 + row;
        memcpy(packed + 5 * row, &options, 40);
    }
    CHECK_OK(nearcast_world_add_entities_f64(world, (uint64_t[]){6, 7}, 8, (double[6]){0}, 24, (void *)packed, 40, 2));
    CHECK(entity_info(world, 6).group == 0 && entity_info(world, 7).scope == 21);

    nearcast_entity_info info = {.group = 99, .weight = 99};
    CHECK_OK(nearcast_world_get_entity(world, 5, &info, offsetof(nearcast_entity_info, group)));
    CHECK(info.size == 80 && info.root == 5 && info.group == 99 && info.weight == 99);
    nearcast_world_stats stats = {.rows_skipped = 99, .updates = 99};
    CHECK_OK(nearcast_world_get_stats(world, &stats, offsetof(nearcast_world_stats, rows_skipped)));
    CHECK(stats.size == 112 && stats.entities == 7 && stats.rows_skipped == 99 && stats.updates == 99);
    CHECK_OK(nearcast_world_destroy(world));
}

static void reasons_lie_beside_the_ids(void) {
    nearcast_world world = small_world();
    size_t count = 9;
    CHECK_OK(nearcast_world_read_reasons(world, NULL, 0, &count));
    CHECK_EQUAL(count, 0);
    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK_OK(nearcast_world_remove_entity(world, 1));
    CHECK_OK(nearcast_world_add_entity(world, 4, 0, 0, 0, NULL));
    CHECK_OK(nearcast_world_set_observer_cap(world, 2, 2, 1));
    CHECK_OK(nearcast_world_tick(world, NULL));

    uint8_t reasons[5] = {0};
    CHECK_REFUSED(nearcast_world_read_reasons(world, reasons, 4, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "reasons");
    CHECK(count == 5 && reasons[0] == 0);
    CHECK_REFUSED(nearcast_world_read_reasons(world, reasons, 5, NULL), NEARCAST_ERROR_NULL, "count");
    CHECK_OK(nearcast_world_read_reasons(world, reasons, 5, &count));
    nearcast_world_change changes[2];
    uint64_t ids[5];
    size_t change_count;
    CHECK_OK(nearcast_world_read_changes(world, changes, 2, &change_count, ids, 5, &count));
    const uint8_t by_id[] = {0, NEARCAST_REASON_REMOVED, 0, NEARCAST_REASON_CAPPED, NEARCAST_NO_REASON};
    for (size_t i = 0; i < 5; i++) CHECK_EQUAL(reasons[i], by_id[ids[i]]);
    CHECK_OK(nearcast_world_destroy(world));
}

static void searches_answer_row_by_row_or_not_at_all(void) {
    nearcast_world world = small_world();
    nearcast_search searches[] = {{.position = {29, 0, 0}, .radius = 50, .most = 2}, {.scope = 7, .radius = 50}, {.radius = 10}};
    nearcast_world_list lists[3] = {{0}};
    uint64_t ids[4] = {0};
    size_t count = 0;
    CHECK_REFUSED(nearcast_world_find_entities(world, searches, 3, lists, ids, 2, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "ids");
    CHECK(count == 3 && ids[0] == 0 && lists[0].count == 0);
    CHECK_OK(nearcast_world_find_entities(world, searches, 3, lists, ids, 3, &count));
    CHECK(ids[0] == 3 && ids[1] == 2 && ids[2] == 1);
    CHECK(lists[0].count == 2 && lists[1].count == 0 && lists[2].id == 2 && lists[2].first == 2 && lists[2].count == 1);
    CHECK_OK(nearcast_world_find_observers(world, searches, 3, lists, ids, 4, &count));
    CHECK(count == 4 && lists[1].count == 0 && lists[2].first == 2 && ids[2] + ids[3] == 3);
    CHECK_OK(nearcast_world_find_entities(world, NULL, 0, NULL, NULL, 0, &count));
    CHECK_EQUAL(count, 0);

    CHECK_REFUSED(nearcast_world_find_entities(world, NULL, 3, lists, ids, 4, &count), NEARCAST_ERROR_NULL, "searches");
    CHECK_REFUSED(nearcast_world_find_entities(world, searches, 3, NULL, ids, 4, &count), NEARCAST_ERROR_NULL, "lists");
    CHECK_REFUSED(nearcast_world_find_entities(world, searches, SIZE_MAX, lists, ids, 4, &count), NEARCAST_ERROR_LIMIT, "searches");
    searches[2].radius = NAN;
    CHECK_REFUSED(nearcast_world_find_entities(world, searches, 3, lists, ids, 4, &count), INVALID, "row 2");
    searches[1].position[0] = INFINITY;
    CHECK_REFUSED(nearcast_world_find_observers(world, searches, 3, lists, ids, 4, &count), INVALID, "row 1");
    CHECK_OK(nearcast_world_begin_tick(world, 1));
    CHECK_REFUSED(nearcast_world_find_entities(world, searches, 1, lists, ids, 4, &count), NEARCAST_ERROR_BUSY, "world");
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_batch_of_carriers_is_whole_or_nothing(void) {
    nearcast_world world = small_world();
    const uint64_t ids[] = {1, 2, 3};
    CHECK_REFUSED(nearcast_world_set_carriers(world, ids, (uint64_t[]){2, 3, 1}, 3), NEARCAST_ERROR_CYCLE, "row 2");
    CHECK_REFUSED(nearcast_world_set_carriers(world, ids, (uint64_t[]){2, 9}, 2), UNKNOWN_ID, "row 1");
    CHECK_REFUSED(nearcast_world_set_carriers(world, ids, NULL, 2), NEARCAST_ERROR_NULL, "carriers");
    CHECK(entity_info(world, 1).carrier == 0 && entity_info(world, 1).position[0] == 10);
    CHECK_OK(nearcast_world_set_carriers(world, NULL, NULL, 0));
    CHECK_OK(nearcast_world_set_carriers(world, ids, (uint64_t[]){2, 3}, 2));
    CHECK_EQUAL(entity_info(world, 1).root, 3);
    /* No loop, since the first row has ended the link that would close one. */
    CHECK_OK(nearcast_world_set_carriers(world, ids + 1, (uint64_t[]){0, 1}, 2));
    CHECK_EQUAL(entity_info(world, 3).root, 2);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_batch_of_overrides_is_whole_or_nothing(void) {
    const uint32_t never = NEARCAST_OVERRIDE_NEVER;
    const nearcast_override faults[] = {{9, 1, never, 0}, {1, 9, never, 0}, {1, 1, 4, 0}, {1, 1, never, 1}};
    nearcast_override rows[] = {{1, 1, never, 0}, {2, 2, never, 0}, {2, 2, NEARCAST_OVERRIDE_ALWAYS, 0}};
    nearcast_world world = small_world();
    for (size_t i = 0; i < 4; i++) {
        const nearcast_override with_fault[] = {rows[0], faults[i]};
        CHECK_REFUSED(nearcast_world_set_overrides(world, with_fault, 2), i < 2 ? UNKNOWN_ID : INVALID, "row 1");
    }
    CHECK_REFUSED(nearcast_world_set_overrides(world, NULL, 1), NEARCAST_ERROR_NULL, "overrides");
    CHECK_EQUAL(reason_of(world, 1, 1), NEARCAST_REASON_NEAR);
    CHECK_OK(nearcast_world_set_overrides(world, rows, 3));
    CHECK(reason_of(world, 1, 1) == NEARCAST_REASON_NEVER && reason_of(world, 2, 2) == NEARCAST_REASON_CLAIMED);
    CHECK_OK(nearcast_world_destroy(world));
}

int main(void) {
    RUN(a_zeroed_view_acts_as_a_focus);
    RUN(a_bad_view_is_named_with_its_row_and_changes_nothing);
    RUN(an_observer_reads_back_as_its_good_calls_left_it);
    RUN(structs_of_older_sizes_are_read_and_written_no_further);
    RUN(reasons_lie_beside_the_ids);
    RUN(searches_answer_row_by_row_or_not_at_all);
    RUN(a_batch_of_carriers_is_whole_or_nothing);
    RUN(a_batch_of_overrides_is_whole_or_nothing);
    return finish_tests();
}
