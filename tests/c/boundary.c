/* The rules that every call follows: handles, pointers, buffers and messages. */
#include "check.h"

static void the_library_matches_its_header(void) {
    CHECK_EQUAL(nearcast_abi_version(), NEARCAST_ABI_VERSION);
}

static void a_zero_dead_or_foreign_handle_is_an_error(void) {
    nearcast_index zero = {0}, dead, reborn;
    nearcast_publisher publisher;
    CHECK_REFUSED(nearcast_index_clear(zero), NEARCAST_ERROR_HANDLE, "`index` is the zero handle");
    CHECK_REFUSED(nearcast_index_destroy(zero), NEARCAST_ERROR_HANDLE, "zero handle");

    CHECK_OK(nearcast_index_create(&dead));
    CHECK_OK(nearcast_index_destroy(dead));
    CHECK_OK(nearcast_index_create(&reborn));
    CHECK_REFUSED(nearcast_index_add(dead, 1, 0, 0, NULL), NEARCAST_ERROR_HANDLE, "destroyed");
    CHECK_REFUSED(nearcast_index_destroy(dead), NEARCAST_ERROR_HANDLE, "destroyed");

    CHECK_OK(nearcast_publisher_create(&publisher));
    nearcast_index foreign = {publisher.bits};
    CHECK_REFUSED(nearcast_index_destroy(foreign), NEARCAST_ERROR_HANDLE, "not a handle of this type");
    /* Where the zero handle means "none", a dead one is still an error. */
    CHECK_REFUSED(nearcast_publisher_build_groups(publisher, dead), NEARCAST_ERROR_HANDLE, "`index`");

    for (int bit = 0; bit < 64; bit++) {
        nearcast_index damaged = {reborn.bits ^ (uint64_t)1 << bit};
        CHECK_REFUSED(nearcast_index_clear(damaged), NEARCAST_ERROR_HANDLE, "`index`");
    }
    CHECK_OK(nearcast_publisher_destroy(publisher));
    CHECK_OK(nearcast_index_destroy(reborn));
}

static void thousands_of_objects_stay_apart(void) {
    enum { COUNT = 3000 };
    static nearcast_handover scopes[COUNT];
    size_t before = nearcast_live_handle_count();
    for (uint64_t i = 0; i < COUNT; i++) {
        CHECK_OK(nearcast_handover_create(&scopes[i]));
        CHECK_OK(nearcast_handover_add(scopes[i], i, NULL));
    }
    CHECK_EQUAL(nearcast_live_handle_count(), before + COUNT);
    for (uint64_t i = 0; i < COUNT; i++) {
        uint32_t follows = 0;
        CHECK_OK(nearcast_handover_follows(scopes[i], i, &follows));
        CHECK(follows);
        CHECK_OK(nearcast_handover_destroy(scopes[i]));
    }
}

static void a_bad_pointer_or_count_is_named_and_changes_nothing(void) {
    nearcast_index index;
    uint64_t rows[2] = {1, 2};
    size_t count;
    CHECK_REFUSED(nearcast_index_create(NULL), NEARCAST_ERROR_NULL, "`index` must not be null");
    CHECK_OK(nearcast_index_create(&index));

    CHECK_OK(nearcast_index_add_batch(index, NULL, NULL, NULL, 0, NULL));
    CHECK_REFUSED(nearcast_index_add_batch(index, rows, rows, NULL, 2, NULL), NEARCAST_ERROR_NULL, "`values`");
    CHECK_REFUSED(nearcast_index_add_batch(index, rows, rows, rows, NEARCAST_MAX_BATCH_ROWS + 1, NULL),
                  NEARCAST_ERROR_LIMIT, "`ids` has more than");
    CHECK_REFUSED(nearcast_index_move_batch(index, rows, rows, SIZE_MAX, NULL), NEARCAST_ERROR_LIMIT, "`ids`");
    CHECK_REFUSED(nearcast_index_add(index, 1, 0, 0, (uint64_t *)((uintptr_t)rows + 1)), NEARCAST_ERROR_INVALID,
                  "`old_value` is not aligned");
    CHECK_REFUSED(nearcast_index_regions(index, NULL, 4, &count), NEARCAST_ERROR_NULL, "`regions`");
    CHECK_REFUSED(nearcast_index_regions(index, rows, 2, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK_REFUSED(nearcast_index_regions(index, rows, SIZE_MAX, &count), NEARCAST_ERROR_LIMIT, "capacity");

    nearcast_index_totals totals;
    CHECK_OK(nearcast_index_get_totals(index, &totals));
    CHECK_EQUAL(totals.items, 0);
    CHECK_OK(nearcast_index_destroy(index));
}

static void a_message_is_cut_to_fit_and_outlasts_a_success(void) {
    char text[8];
    CHECK_EQUAL(nearcast_index_create(NULL), NEARCAST_ERROR_NULL);
    nearcast_grid grid;
    CHECK_OK(nearcast_grid_init(&grid, 1, 1));
    CHECK_EQUAL(nearcast_last_error(NULL, 0), strlen("`index` must not be null"));
    CHECK_EQUAL(nearcast_last_error(text, sizeof text), nearcast_last_error(NULL, 100));
    CHECK(strcmp(text, "`index`") == 0);
}

int main(void) {
    RUN(the_library_matches_its_header);
    RUN(a_zero_dead_or_foreign_handle_is_an_error);
    RUN(thousands_of_objects_stay_apart);
    RUN(a_bad_pointer_or_count_is_named_and_changes_nothing);
    RUN(a_message_is_cut_to_fit_and_outlasts_a_success);
    return finish_tests();
}
