/* The resolver's boundary: layouts, pointers, handles and bad rows. */
#include <math.h>

#include "check.h"

enum { ROAD = 7, MANY = 3000 };

static const nearcast_owner_candidate road = {11, ROAD, {0, 0, 0}, {8, 0, 0, 0}, NEARCAST_OWNER_CURVE};
static const nearcast_owner_definition lamp = {0, ROAD, {0, 1, 0}, {8, 1, 0, 0}, 0};
static const nearcast_owner_result untouched = {99, 99, 99};

static nearcast_resolver_options defaults(void) {
    nearcast_resolver_options options;
    CHECK_OK(nearcast_resolver_options_init(&options, sizeof options));
    return options;
}

static nearcast_resolver create(uint32_t threads) {
    nearcast_resolver_options options = defaults();
    nearcast_resolver resolver = {0};
    options.threads = threads;
    CHECK_OK(nearcast_resolver_create(&options, &resolver));
    return resolver;
}

static int is_untouched(nearcast_owner_result result) {
    return memcmp(&result, &untouched, sizeof result) == 0;
}

static void layouts_and_defaults_are_fixed(void) {
    nearcast_resolver_options options = defaults();
    CHECK_EQUAL(sizeof(nearcast_owner_candidate), 48);
    CHECK_EQUAL(sizeof(nearcast_owner_definition), 48);
    CHECK_EQUAL(sizeof(nearcast_owner_result), 16);
    CHECK(options.size == sizeof options && options.threads == 1 && options.y_scale == 0.001f);
}

static void only_the_results_asked_for_are_written(void) {
    nearcast_resolver resolver = create(1);
    nearcast_owner_result results[2] = {untouched, untouched};
    size_t count = 0;
    CHECK_OK(nearcast_resolver_find(resolver, &road, 1, &lamp, 1, results, 2, &count));
    CHECK_EQUAL(count, 1);
    CHECK(results[0].owner == 11 && results[0].matched == NEARCAST_OWNER_MATCH_NEAREST);
    CHECK(results[0].reserved == 0 && is_untouched(results[1]));
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void only_empty_arrays_may_be_null(void) {
    nearcast_resolver resolver = create(1);
    nearcast_resolver_options options = defaults();
    nearcast_owner_result result = untouched;
    const nearcast_status null = NEARCAST_ERROR_NULL;
    CHECK_REFUSED(nearcast_resolver_options_init(NULL, sizeof options), null, "`options`");
    nearcast_resolver with_defaults;
    CHECK_OK(nearcast_resolver_create(NULL, &with_defaults));
    CHECK_OK(nearcast_resolver_destroy(with_defaults));
    CHECK_REFUSED(nearcast_resolver_create(&options, NULL), null, "`resolver`");
    CHECK_REFUSED(nearcast_resolver_configure(resolver, NULL), null, "`options`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, NULL, 1, &lamp, 1, &result, 1, NULL), null, "`owners`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, 1, NULL, 1, &result, 1, NULL), null, "`definitions`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, 1, &lamp, 1, NULL, 1, NULL), null, "`results`");
    CHECK_OK(nearcast_resolver_find(resolver, NULL, 0, NULL, 0, NULL, 0, NULL));
    CHECK(is_untouched(result));
    CHECK_OK(nearcast_resolver_find(resolver, NULL, 0, &lamp, 1, &result, 1, NULL));
    CHECK(result.owner == 0 && result.matched == NEARCAST_OWNER_MATCH_NONE);
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void impossible_counts_are_refused_before_a_row_is_read(void) {
    nearcast_resolver resolver = create(1);
    nearcast_owner_result result = untouched;
    size_t needed = 0;
    const size_t too_many = (size_t)NEARCAST_MAX_BATCH_ROWS + 1;
    const nearcast_status limit = NEARCAST_ERROR_LIMIT;
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, too_many, &lamp, 1, &result, 1, NULL), limit, "`owners`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, 1, &lamp, SIZE_MAX, &result, 1, NULL), limit, "`definitions`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, 1, &lamp, 1, &result, SIZE_MAX, NULL), limit, "`results`");
    CHECK_REFUSED(nearcast_resolver_find(resolver, &road, 1, &lamp, 1, &result, 0, &needed),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`results`");
    CHECK_EQUAL(needed, 1);
    CHECK(is_untouched(result));
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void a_bad_row_is_named_and_the_resolver_lives_on(void) {
    static nearcast_owner_candidate owners[MANY];
    static nearcast_owner_definition parts[MANY];
    static nearcast_owner_result results[MANY];
    nearcast_resolver resolver = create(2);
    for (int i = 0; i < MANY; i++) {
        owners[i] = road, parts[i] = lamp, results[i] = untouched;
        owners[i].entity = (uint64_t)i + 1;
        owners[i].position[0] = parts[i].position[0] = (float)i;
    }
#define FIND nearcast_resolver_find(resolver, owners, MANY, parts, MANY, results, MANY, NULL)
    owners[2999].rotation[2] = NAN;
    CHECK_REFUSED(FIND, NEARCAST_ERROR_INVALID, "row 2999: `owners` has a position or rotation");
    owners[2999].rotation[2] = 0;
    owners[5].entity = 0;
    CHECK_REFUSED(FIND, NEARCAST_ERROR_INVALID, "row 5: `owners` has an entity id of 0");
    owners[5].entity = 6;
    parts[8].flags = NEARCAST_OWNER_CURVE;
    CHECK_REFUSED(FIND, NEARCAST_ERROR_INVALID, "row 8: `definitions` has an unknown flag");
    parts[8].flags = 0;
    for (int i = 0; i < MANY; i++) CHECK(is_untouched(results[i]));
    CHECK_OK(FIND);
    for (int i = 0; i < MANY; i++) CHECK_EQUAL(results[i].owner, i + 1);
#undef FIND
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void check_options_refused(nearcast_resolver_options options, nearcast_status status, const char *words) {
    nearcast_resolver resolver = create(1), other = {0};
    CHECK_REFUSED(nearcast_resolver_create(&options, &other), status, words);
    CHECK_EQUAL(other.bits, 0);
    CHECK_REFUSED(nearcast_resolver_configure(resolver, &options), status, words);
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static void options_out_of_range_are_refused(void) {
    const uint32_t size = sizeof(nearcast_resolver_options);
    const nearcast_status invalid = NEARCAST_ERROR_INVALID;
    check_options_refused((nearcast_resolver_options){0, 1, 1, 0}, invalid, "`options.size`");
    check_options_refused((nearcast_resolver_options){size, 1, NAN, 0}, invalid, "`y_scale`");
    check_options_refused((nearcast_resolver_options){size, 1, 1.5f, 0}, invalid, "`y_scale`");
    check_options_refused((nearcast_resolver_options){size, 0, 1, 0}, invalid, "`threads`");
    check_options_refused((nearcast_resolver_options){size, 1, 1, 2}, invalid, "`up_axis`");
    check_options_refused((nearcast_resolver_options){size, NEARCAST_MAX_THREADS + 1, 1, 0}, NEARCAST_ERROR_LIMIT,
                          "`threads`");
}

static void dead_handles_are_refused(void) {
    nearcast_resolver_options options = defaults();
    nearcast_resolver dead[3] = {{0}, {12345}, {0}}, successor;
    nearcast_owner_result result = untouched;
    dead[2] = create(3);
    CHECK_OK(nearcast_resolver_destroy(dead[2]));
    successor = create(1);
    for (int i = 0; i < 3; i++) {
        const nearcast_status status = NEARCAST_ERROR_HANDLE;
        CHECK_REFUSED(nearcast_resolver_find(dead[i], &road, 1, &lamp, 1, &result, 1, NULL), status, "`resolver`");
        CHECK_REFUSED(nearcast_resolver_configure(dead[i], &options), status, "`resolver`");
        CHECK_REFUSED(nearcast_resolver_destroy(dead[i]), status, "`resolver`");
    }
    CHECK(is_untouched(result));
    CHECK_OK(nearcast_resolver_destroy(successor));
}

static void height_is_z_only_if_the_options_are_long_enough_to_say_so(void) {
    const nearcast_owner_candidate roads[] = {{1, ROAD, {0, 9, 0}, {8, 9, 0, 0}, NEARCAST_OWNER_CURVE},
                                              {2, ROAD, {0, 0, 9}, {8, 0, 9, 0}, NEARCAST_OWNER_CURVE}};
    nearcast_resolver resolver = create(1);
    nearcast_resolver_options options = defaults();
    nearcast_owner_result result = untouched;
    options.up_axis = NEARCAST_UP_AXIS_Z;
    CHECK_OK(nearcast_resolver_configure(resolver, &options));
    CHECK_OK(nearcast_resolver_find(resolver, roads, 2, &lamp, 1, &result, 1, NULL));
    CHECK_EQUAL(result.owner, 2);
    options.size = offsetof(nearcast_resolver_options, up_axis);
    CHECK_OK(nearcast_resolver_configure(resolver, &options));
    CHECK_OK(nearcast_resolver_find(resolver, roads, 2, &lamp, 1, &result, 1, NULL));
    CHECK_EQUAL(result.owner, 1);
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

int main(void) {
    RUN(layouts_and_defaults_are_fixed);
    RUN(only_the_results_asked_for_are_written);
    RUN(only_empty_arrays_may_be_null);
    RUN(impossible_counts_are_refused_before_a_row_is_read);
    RUN(a_bad_row_is_named_and_the_resolver_lives_on);
    RUN(options_out_of_range_are_refused);
    RUN(height_is_z_only_if_the_options_are_long_enough_to_say_so);
    RUN(dead_handles_are_refused);
    return finish_tests();
}
