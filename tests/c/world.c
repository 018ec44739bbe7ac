/* What only a C caller can do to a world: pointers, strides, buffers and split ticks. */
#include <math.h>

#include "check.h"

/* Entities 1 to 3 stand 50 apart, and observers 1 and 2 look from 0. */
static nearcast_world small_world(void) {
    nearcast_world world = {0};
    CHECK_OK(nearcast_world_create(NULL, &world));
    for (uint64_t id = 1; id <= 3; id++) CHECK_OK(nearcast_world_add_entity(world, id, 50.0 * (double)id, 0, 0, NULL));
    for (uint64_t id = 2; id >= 1; id--) {
        CHECK_OK(nearcast_world_add_observer(world, id, NULL));
        CHECK_OK(nearcast_world_set_foci(world, id, &(nearcast_focus){.is_fixed = 1}, 1));
    }
    return world;
}

static void bad_options_are_refused_by_name(void) {
    nearcast_world world = {0};
    nearcast_world_options options = {0};
    CHECK_REFUSED(nearcast_world_create(&options, &world), NEARCAST_ERROR_INVALID, "options.size");
    CHECK_OK(nearcast_world_options_init(&options, sizeof options));
    CHECK_REFUSED(nearcast_world_create(&options, NULL), NEARCAST_ERROR_NULL, "world");
    options.instruction_set = nearcast_instruction_set_available(NEARCAST_INSTRUCTION_SET_NEON)
                                  ? NEARCAST_INSTRUCTION_SET_SSE2
                                  : NEARCAST_INSTRUCTION_SET_NEON;
    CHECK_REFUSED(nearcast_world_create(&options, &world), NEARCAST_ERROR_INVALID, "instruction_set");
    options.axes = 3;
    CHECK_REFUSED(nearcast_world_create(&options, &world), NEARCAST_ERROR_INVALID, "axes");
    CHECK_EQUAL(world.bits, 0);
}

static void positions_are_read_unaligned_and_bad_rows_stand_alone(void) {
    enum { STRIDE = 23 };
    const uint64_t ids[] = {1, 9, 3};
    const float positions[][3] = {{NAN, 0, 0}, {0, 0, 0}, {7.5f, NAN, 0}};
    uint64_t storage[10];
    char *rows = (char *)storage + 1;
    for (int row = 0; row < 3; row++) {
        memcpy(rows + row * STRIDE, &ids[row], 8);
        memcpy(rows + row * STRIDE + 8, positions[row], 12);
    }
    nearcast_world world = small_world();
    nearcast_batch_report report;
    CHECK_OK(nearcast_world_set_positions_f32(world, (void *)rows, STRIDE, (void *)(rows + 8), STRIDE, 3, &report));
    CHECK(report.skipped == 2 && report.first_row == 0 && report.first_status == NEARCAST_ERROR_INVALID);
    nearcast_entity_info info;
    CHECK_OK(nearcast_world_get_entity(world, 3, &info, sizeof info));
    CHECK(info.position[0] == 7.5);

    CHECK_REFUSED(nearcast_world_set_positions_f32(world, ids, 8, *positions, 3, 3, NULL), NEARCAST_ERROR_INVALID, "`position_stride`");
    CHECK_REFUSED(nearcast_world_set_positions_f32(world, ids, 4, *positions, 12, 3, NULL), NEARCAST_ERROR_INVALID, "`id_stride`");
    CHECK_REFUSED(nearcast_world_set_positions_f32(world, NULL, 8, *positions, 12, 3, NULL), NEARCAST_ERROR_NULL, "ids");
    CHECK_OK(nearcast_world_set_positions_f64(world, NULL, 0, NULL, 0, 0, NULL));
    CHECK_OK(nearcast_world_destroy(world));
}

typedef struct newcomer {
    float position[3];
    nearcast_entity_options options;
    uint64_t id;
} newcomer;

static nearcast_status add_newcomers(nearcast_world world, const newcomer *rows, size_t options_stride) {
    return nearcast_world_add_entities_f32(world, &rows->id, sizeof *rows, rows->position, sizeof *rows, &rows->options,
                                           options_stride, 3);
}

static void a_batch_has_options_for_each_row_or_for_all(void) {
    nearcast_world world = small_world();
    newcomer rows[3] = {{.id = 7}, {.id = 8}, {.id = 9, .position = {5, 0, 6}}};
    const uint64_t ids[] = {7, 8, 9};
    nearcast_entity_info info;
    for (int row = 0; row < 3; row++) {
        CHECK_OK(nearcast_entity_options_init(&rows[row].options, sizeof rows[row].options));
        rows[row].options.scope = 100 + (uint64_t)row;
    }
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        CHECK_OK(add_newcomers(world, rows, is_shared ? 0 : sizeof *rows));
        CHECK_OK(nearcast_world_get_entity(world, 9, &info, sizeof info));
        CHECK(info.scope == (is_shared ? 100u : 102u) && info.position[0] == 5 && info.position[2] == 6);
        CHECK_OK(nearcast_world_remove_entities(world, ids, 3));
    }
    CHECK_OK(nearcast_world_add_entities_f64(world, ids, 8, (double[9]){[6] = 0.5}, 24, NULL, 0, 3));
    CHECK_OK(nearcast_world_get_entity(world, 9, &info, sizeof info));
    CHECK(info.scope == 0 && info.layers == 1 && info.position[0] == 0.5);
    CHECK_OK(nearcast_world_add_entities_f32(world, NULL, 0, NULL, 0, NULL, 0, 0));
    CHECK_OK(nearcast_world_remove_entities(world, NULL, 0));
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_batch_with_a_bad_row_changes_nothing_and_names_it(void) {
    nearcast_world world = small_world();
    newcomer rows[3] = {{.id = 7}, {.id = 8}, {.id = 7}};
    for (int row = 0; row < 2; row++) CHECK_OK(nearcast_entity_options_init(&rows[row].options, sizeof rows->options));
    CHECK_REFUSED(add_newcomers(world, rows, sizeof *rows), NEARCAST_ERROR_INVALID, "row 2: `options.size`");
    CHECK_REFUSED(add_newcomers(world, rows, 8), NEARCAST_ERROR_INVALID, "`options_stride`");
    CHECK_REFUSED(add_newcomers(world, rows, SIZE_MAX / 2), NEARCAST_ERROR_INVALID, "`options_stride`");
    CHECK_REFUSED(add_newcomers(world, rows, 0), NEARCAST_ERROR_EXISTS, "row 2: `entity` (7)");
    rows[1].position[0] = NAN;
    CHECK_REFUSED(add_newcomers(world, rows, 0), NEARCAST_ERROR_INVALID, "row 1: `position`");
    rows[1].options.reach = 3;
    CHECK_REFUSED(add_newcomers(world, rows, sizeof *rows), NEARCAST_ERROR_INVALID, "row 1: `reach`");
    CHECK_REFUSED(nearcast_world_remove_entities(world, (uint64_t[]){1, 9}, 2), NEARCAST_ERROR_UNKNOWN_ID, "row 1");
    CHECK_REFUSED(nearcast_world_remove_entities(world, NULL, 2), NEARCAST_ERROR_NULL, "ids");
    nearcast_world_stats stats;
    CHECK_OK(nearcast_world_get_stats(world, &stats, sizeof stats));
    CHECK_EQUAL(stats.entities, 3);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_short_buffer_loses_no_change(void) {
    nearcast_world world = small_world();
    nearcast_world_change changes[2] = {{0}};
    uint64_t ids[4];
    size_t change_count, id_count;
    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK_REFUSED(nearcast_world_read_changes(world, changes, 2, &change_count, ids, 3, &id_count),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "ids");
    CHECK(change_count == 2 && id_count == 4 && changes[0].observer == 0);
    CHECK_OK(nearcast_world_read_changes(world, changes, 2, &change_count, ids, 4, &id_count));
    CHECK(changes[1].observer == 2 && changes[1].first == 2 && changes[1].enter_count == 2 && ids[3] == 2);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_split_tick_makes_other_calls_busy_and_can_be_abandoned(void) {
    nearcast_world world = small_world();
    nearcast_tick_summary summary;
    CHECK_REFUSED(nearcast_world_run_part(world, 0), NEARCAST_ERROR_OUT_OF_ORDER, "begin_tick");
    CHECK_REFUSED(nearcast_world_end_tick(world, NULL), NEARCAST_ERROR_OUT_OF_ORDER, "begin_tick");
    CHECK_REFUSED(nearcast_world_begin_tick(world, 0), NEARCAST_ERROR_INVALID, "parts");
    CHECK_OK(nearcast_world_begin_tick(world, 2));
    CHECK_REFUSED(nearcast_world_remove_entity(world, 1), NEARCAST_ERROR_BUSY, "end_tick");
    CHECK_REFUSED(nearcast_world_begin_tick(world, 2), NEARCAST_ERROR_BUSY, "end_tick");
    CHECK_REFUSED(nearcast_world_run_part(world, 2), NEARCAST_ERROR_INVALID, "part");
    for (int twice = 0; twice < 2; twice++) CHECK_OK(nearcast_world_run_part(world, 1));
    CHECK_OK(nearcast_world_end_tick(world, &summary));
    CHECK_EQUAL(summary.enter_count, 4);

    nearcast_world_stats stats;
    CHECK_OK(nearcast_world_get_stats(world, &stats, sizeof stats));
    CHECK(stats.ticks == 1 && stats.parts == 2 && stats.entities == 3 && stats.observers_reviewed == 2);
    CHECK_OK(nearcast_world_begin_tick(world, 2));
    CHECK_OK(nearcast_world_destroy(world));
    CHECK_REFUSED(nearcast_world_run_part(world, 0), NEARCAST_ERROR_HANDLE, "destroyed");
}

static void batch_queries_give_a_list_for_each_id(void) {
    nearcast_world world = small_world();
    const uint64_t entities[] = {3, 99, 1};
    nearcast_world_list lists[3];
    uint64_t ids[4];
    size_t list_count, id_count;
    CHECK_OK(nearcast_world_set_override(world, 2, 3, NEARCAST_OVERRIDE_ALWAYS));
    CHECK_OK(nearcast_world_set_tiers(world, (nearcast_tier[]){{60, 1, 0}, {120, 0, 0}}, 2));
    CHECK_OK(nearcast_world_tick(world, NULL));
    CHECK_OK(nearcast_world_holders_batch(world, entities, 3, lists, ids, 4, &id_count));
    CHECK(lists[0].count == 1 && ids[0] == 2 && lists[1].count == 0 && lists[2].first == 1 && lists[2].count == 2);
    CHECK_OK(nearcast_world_due_all(world, lists, 3, &list_count, ids, 4, &id_count));
    CHECK(list_count == 2 && lists[0].id == 1 && lists[0].count == 1 && ids[0] == 1 && lists[1].count == 2);
    CHECK_OK(nearcast_world_destroy(world));
}

static void the_longest_explanation_fits_the_stated_capacity(void) {
    nearcast_world world = {0};
    nearcast_world_options options;
    const uint64_t big = UINT64_MAX;
    char text[NEARCAST_EXPLANATION_CAPACITY];
    size_t count;
    CHECK_OK(nearcast_world_options_init(&options, sizeof options));
    options.precision = -16;
    options.radius = 65536;
    CHECK_OK(nearcast_world_create(&options, &world));
    for (uint64_t i = 0; i < 2; i++) CHECK_OK(nearcast_world_add_entity(world, big - i, 7e13, 0, 7e13, NULL));
    CHECK_OK(nearcast_world_set_carrier(world, big, big - 1));
    CHECK_OK(nearcast_world_add_observer(world, big, NULL));
    CHECK_OK(nearcast_world_set_foci(world, big, &(nearcast_focus){.is_fixed = 1, .position = {-7e13, 0, -7e13}}, 1));
    CHECK_OK(nearcast_world_set_entity_owner(world, big, big));
    CHECK_OK(nearcast_world_explain_text(world, big, big, text, sizeof text, &count));
    CHECK(count == strlen(text) + 1 && strstr(text, "is waiting for") && strstr(text, "away."));
    CHECK_OK(nearcast_world_destroy(world));
}

int main(void) {
    RUN(bad_options_are_refused_by_name);
    RUN(positions_are_read_unaligned_and_bad_rows_stand_alone);
    RUN(a_batch_has_options_for_each_row_or_for_all);
    RUN(a_batch_with_a_bad_row_changes_nothing_and_names_it);
    RUN(a_short_buffer_loses_no_change);
    RUN(a_split_tick_makes_other_calls_busy_and_can_be_abandoned);
    RUN(batch_queries_give_a_list_for_each_id);
    RUN(the_longest_explanation_fits_the_stated_capacity);
    return finish_tests();
}
