/* What the traces do not show of grids and the index: batches, buffers and bad input. */
#include <math.h>

#include "check.h"

enum { UNTOUCHED = 999 };

/* Items 1 to 3 in regions 10, 10 and 11, with the values 100 to 102. */
static nearcast_index three_items(void) {
    nearcast_index index;
    const uint64_t ids[] = {1, 2, 3}, regions[] = {10, 10, 11}, values[] = {100, 101, 102};
    CHECK_OK(nearcast_index_create(&index));
    CHECK_OK(nearcast_index_add_batch(index, ids, regions, values, 3, NULL));
    return index;
}

static void a_displaced_value_is_handed_back(void) {
    nearcast_index index = three_items();
    const uint64_t ids[] = {4, 2}, others[] = {7, 7};
    uint64_t old[] = {UNTOUCHED, UNTOUCHED};
    CHECK_OK(nearcast_index_add_batch(index, ids, others, others, 2, old));
    CHECK(old[0] == UNTOUCHED && old[1] == 101);
    CHECK_OK(nearcast_index_add_wide(index, 1, 0, old));
    CHECK_EQUAL(old[0], 100);

    const uint64_t twice[] = {3, 3};
    size_t removed;
    CHECK_OK(nearcast_index_remove_batch(index, twice, 2, &removed, old));
    CHECK(removed == 1 && old[0] == 102 && old[1] == 101);
    CHECK_OK(nearcast_index_destroy(index));
}

static void id_zero_cannot_be_added_and_is_otherwise_absent(void) {
    nearcast_index index = three_items();
    const uint64_t ids[] = {5, 0};
    uint32_t answer;
    CHECK_REFUSED(nearcast_index_add_global(index, 0, 0, NULL), NEARCAST_ERROR_INVALID, "`id` must not be 0");
    CHECK_REFUSED(nearcast_index_add_batch(index, ids, ids, ids, 2, NULL), NEARCAST_ERROR_INVALID, "row 1: `ids`");
    CHECK_OK(nearcast_index_contains(index, 5, &answer));
    CHECK_EQUAL(answer, 0);
    CHECK_OK(nearcast_index_set_carrier(index, 0, 1, &answer));
    CHECK_EQUAL(answer, NEARCAST_LINK_UNKNOWN_ITEM);
    CHECK_OK(nearcast_index_destroy(index));
}

static void a_bad_move_is_reported_and_the_others_happen(void) {
    nearcast_index index = three_items();
    CHECK_OK(nearcast_index_set_carrier(index, 2, 1, NULL));
    const uint64_t ids[] = {3, 2, 9, 1}, regions[] = {20, 20, 20, 20};
    nearcast_batch_report report;
    CHECK_OK(nearcast_index_move_batch(index, ids, regions, 4, &report));
    CHECK(report.skipped == 2 && report.first_row == 1);
    CHECK_REFUSED(report.first_status, NEARCAST_ERROR_CARRIED, "row 1: `ids` (2) has a carrier");

    size_t count;
    CHECK_OK(nearcast_index_bucket_entry_count(index, NEARCAST_PLACEMENT_REGION, 20, &count));
    CHECK_EQUAL(count, 3);
    CHECK_OK(nearcast_index_destroy(index));
}

static void many_regions_are_read_whole_or_not_at_all(void) {
    nearcast_index index = three_items();
    const uint64_t regions[] = {11, 12, 10};
    nearcast_entry entries[3] = {{UNTOUCHED, 0}};
    size_t ends[3], count;
    CHECK_REFUSED(nearcast_index_read_regions(index, regions, 3, ends, entries, 2, &count),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`entries`");
    CHECK(count == 3 && entries[0].id == UNTOUCHED);
    CHECK_OK(nearcast_index_read_regions(index, regions, 3, ends, entries, 3, &count));
    CHECK(ends[0] == 1 && ends[1] == 1 && ends[2] == 3 && entries[0].value == 102);
    CHECK_OK(nearcast_index_destroy(index));
}

static void a_bucket_has_a_kind_and_an_end(void) {
    nearcast_index index = three_items();
    nearcast_entry entry;
    size_t count;
    CHECK_REFUSED(nearcast_index_bucket_entry_count(index, 3, 0, &count), NEARCAST_ERROR_INVALID, "`placement`");
    CHECK_REFUSED(nearcast_index_bucket_entry(index, 0, 10, 2, &entry), NEARCAST_ERROR_INVALID, "`position`");
    CHECK_REFUSED(nearcast_index_bucket_entry(index, 0, 77, 0, &entry), NEARCAST_ERROR_INVALID, "`position`");
    CHECK_OK(nearcast_index_destroy(index));
}

static void positions_are_read_from_the_callers_structs(void) {
    struct {
        char tag;
        double at[3];
    } bodies[] = {{'a', {65, 0, -1}}, {'b', {NAN, 0, 0}}, {'c', {0, NAN, 0}}};
    uint64_t regions[] = {UNTOUCHED, UNTOUCHED, UNTOUCHED};
    nearcast_batch_report report;
    nearcast_grid grid;
    CHECK_OK(nearcast_grid_init(&grid, 64, 1));
    CHECK_OK(nearcast_grid_region_of_batch_f64(&grid, 5, bodies->at, sizeof *bodies, 3, regions, &report));
    CHECK(regions[0] == (nearcast_keys_pack(1, 0, -1) ^ 5) && regions[1] == UNTOUCHED && regions[2] == 5);
    CHECK_REFUSED(report.first_status, NEARCAST_ERROR_INVALID, "row 1: `positions`");

    CHECK_REFUSED(nearcast_grid_region_of_batch_f64(&grid, 0, bodies->at, 3, 3, regions, NULL), NEARCAST_ERROR_INVALID, "`stride`");
    CHECK_REFUSED(nearcast_grid_region_of_batch_f64(&grid, 0, bodies->at, SIZE_MAX, 3, regions, NULL), NEARCAST_ERROR_INVALID, "`stride`");
    CHECK_REFUSED(nearcast_grid_region_of_batch_f32(&grid, 0, NULL, 12, 3, regions, NULL), NEARCAST_ERROR_NULL, "`positions`");
}

static void a_disc_fits_a_buffer_smaller_than_its_box(void) {
    nearcast_grid grid;
    uint64_t regions[3];
    size_t count;
    CHECK_OK(nearcast_grid_init(&grid, 64, 1));
    CHECK_OK(nearcast_grid_collect_disc(&grid, 32, 0, 32, 32, regions, 3, &count));
    CHECK(count == 3 && regions[2] == nearcast_keys_pack(1, 0, 0));
    CHECK_REFUSED(nearcast_grid_collect_disc(&grid, 0, 0, 0, 1e9, regions, 3, &count), NEARCAST_ERROR_LIMIT, "`radius`");

    CHECK_OK(nearcast_grid_init(&grid, 64, 1));
    CHECK_OK(nearcast_grid_set_up_axis(&grid, NEARCAST_UP_AXIS_Z));
    CHECK_REFUSED(nearcast_grid_set_up_axis(&grid, 2), NEARCAST_ERROR_INVALID, "`up_axis`");
    grid.reserved = 0xDEAD; /* Programs that fill a grid in themselves may leave anything here. */
    CHECK_OK(nearcast_grid_region_of(&grid, 64, 128, 999, regions));
    CHECK_EQUAL(regions[0], nearcast_keys_pack(1, 2, 0));

    grid.planar = 2;
    CHECK_REFUSED(nearcast_grid_region_of(&grid, 0, 0, 0, regions), NEARCAST_ERROR_INVALID, "`planar` must be 0 or 1");
    CHECK_REFUSED(nearcast_grid_region_of(NULL, 0, 0, 0, regions), NEARCAST_ERROR_NULL, "`grid`");
}

int main(void) {
    RUN(a_displaced_value_is_handed_back);
    RUN(id_zero_cannot_be_added_and_is_otherwise_absent);
    RUN(a_bad_move_is_reported_and_the_others_happen);
    RUN(many_regions_are_read_whole_or_not_at_all);
    RUN(a_bucket_has_a_kind_and_an_end);
    RUN(positions_are_read_from_the_callers_structs);
    RUN(a_disc_fits_a_buffer_smaller_than_its_box);
    return finish_tests();
}
