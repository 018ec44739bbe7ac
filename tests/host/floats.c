/* A host with floating-point traps on, or another rounding. Every trap is on, even that for an
 * inexact result, so this file only copies floats. Needs glibc. */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>

#include "scenes.h"

static const double DOUBLES[] = {NAN, __builtin_nans(""), INFINITY, -INFINITY, 1.7e308, -1e30,
                                 5e-324, 0, -0.1, 0.1, 100.3};
static const float FLOATS[] = {NAN, __builtin_nansf(""), INFINITY, -INFINITY, 3.4e38f, -1e15f,
                               1e-45f, 0, -0.1f, 0.1f, 100.3f};
enum { VALUES = sizeof DOUBLES / sizeof *DOUBLES, ROWS = 100 };

/* A hash of every status and output so far. */
static uint64_t answers;
static char text[NEARCAST_PICTURE_CAPACITY];

static void note(const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at++) {
        answers = (answers ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3;
    }
}

#define CALL(call) note(&(nearcast_status){call}, sizeof(nearcast_status))
#define ASK(call, output) \
    (memset(&output, 0, sizeof output), CALL(call), note(&output, sizeof output))
#define ASK_TEXT(call) (text[0] = 0, CALL(call), note(text, strlen(text)))

static void use_grid(const nearcast_grid *grid, double d, float f) {
    const nearcast_grid plain = {{64, 64, 64}, {0, 0, 0}, 0, 0};
    uint64_t key, keys[64];
    uint32_t yes;
    size_t count;
    double number;
    nearcast_coord coord;
    nearcast_bounds bounds;
    nearcast_double3 center;
    ASK(nearcast_grid_is_valid(grid, &yes), yes);
    ASK(nearcast_grid_matches(grid, &plain, d, &yes), yes);
    ASK(nearcast_grid_equals(grid, &plain, &yes), yes);
    ASK(nearcast_grid_region_of(grid, d, 1, 1, &key), key);
    ASK(nearcast_grid_region_of_batch_f64(grid, 0, (double[]){d, 1, 1}, 24, 1, &key, NULL), key);
    ASK(nearcast_grid_region_of_batch_f32(grid, 0, (float[]){f, 1, 1}, 12, 1, &key, NULL), key);
    ASK(nearcast_grid_coord_of(grid, d, 1, 1, &coord), coord);
    ASK(nearcast_grid_bounds_of(grid, 12345, &bounds), bounds);
    ASK(nearcast_grid_center_of(grid, 12345, &center), center);
    ASK(nearcast_grid_sqr_distance_to_region(grid, 12345, d, 1, 1, &number), number);
    ASK(nearcast_grid_collect_box(grid, d, 0, 0, d, 0, 0, keys, 64, &count), keys);
    ASK(nearcast_grid_collect_disc(grid, d, 0, 0, 0.01, keys, 64, &count), keys);
    ASK(nearcast_grid_collect_disc(&plain, 0.1, 0, 0, d, keys, 64, &count), keys);
}

static void use_gateways(const nearcast_grid *grid, double d) {
    nearcast_index index;
    nearcast_publisher publisher;
    nearcast_receiver receiver;
    nearcast_sender sender = {0};
    nearcast_subscribe_message message = {0};
    uint64_t mask, focus = 12345;
    uint32_t applied, rejection;
    size_t count;
    CHECK_OK(nearcast_index_create(&index));
    CHECK_OK(nearcast_index_add(index, 1, focus, 0, NULL));
    CHECK_OK(nearcast_publisher_create(&publisher));
    CHECK_OK(nearcast_receiver_create(&receiver));

    message.seq = 1, message.flags = NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT;
    message.grid = *grid, message.foci_regions = &focus, message.foci_region_count = 1;
    ASK(nearcast_receiver_apply(receiver, &message, &applied, &rejection), applied);
    CALL(nearcast_receiver_set_grid(receiver, grid));
    ASK(nearcast_receiver_apply(receiver, &message, &applied, &rejection), rejection);
    CHECK_OK(nearcast_publisher_add_gateway(publisher, 0, receiver));
    ASK(nearcast_publisher_wide_mask(publisher, grid, 0, d, 0, 0, 0.1, &mask), mask);
    ASK(nearcast_publisher_wide_mask(publisher, grid, 0, 0, 0, 0, d, &mask), mask);
    ASK_TEXT(nearcast_publisher_picture(publisher, index, grid, NULL, text, sizeof text, &count));
    CALL(nearcast_sender_create(grid, 0, &sender));
    CALL(nearcast_sender_destroy(sender));

    CHECK_OK(nearcast_publisher_destroy(publisher));
    CHECK_OK(nearcast_receiver_destroy(receiver));
    CHECK_OK(nearcast_index_destroy(index));
}

static void use_regions(double d, float f) {
    const nearcast_grid grids[] = {{{6.4, 6.4, 6.4}, {0.1, 0, 0}, 1, 0},
                                   {{d, 64, 64}, {0, 0, 0}, 0, 0},
                                   {{64, 64, 64}, {d, 0, 0}, 1, 0}};
    nearcast_grid grid;
    double edge;
    ASK(nearcast_grid_init(&grid, d, 1), grid);
    ASK(nearcast_grid_resolve(&grid, f, 1, 100, 100, 100, 1), grid);
    ASK(nearcast_grid_resolve(&grid, 30, 1, d, 100, 100, 1), grid);
    nearcast_grid z_up = {{64, 64, d}, {0, 0, 0}, 1, 0};
    use_grid(&z_up, d, f);
    CALL(nearcast_grid_set_up_axis(&z_up, NEARCAST_UP_AXIS_Z));
    use_grid(&z_up, d, f);
    ASK(nearcast_grid_snap_edge(d, 100, &edge), edge);
    ASK(nearcast_grid_snap_edge(30, d, &edge), edge);
    for (int at = 0; at < 3; at++) use_grid(&grids[at], d, f), use_gateways(&grids[at], d);
}

static void use_world_options(double d) {
    for (int field = 0; field < 3; field++) {
        nearcast_world_options options;
        nearcast_world world = {0};
        CHECK_OK(nearcast_world_options_init(&options, sizeof options));
        *(field == 0 ? &options.radius : field == 1 ? &options.margin : &options.cell_size) = d;
        CALL(nearcast_world_create(&options, &world));
        CALL(nearcast_world_destroy(world));
    }
}

static void use_world(double d, float f) {
    nearcast_world world;
    nearcast_entity_options options;
    nearcast_picture_options picture;
    nearcast_batch_report report;
    nearcast_tick_summary summary;
    nearcast_entity_info info;
    nearcast_explanation why;
    uint64_t ids[ROWS], due[ROWS];
    double doubles[ROWS][3] = {{0}};
    float floats[ROWS][3] = {{0}};
    size_t count;
    CHECK_OK(nearcast_world_create(NULL, &world));
    for (int row = 0; row < ROWS; row++) {
        ids[row] = row + 1, doubles[row][0] = d, floats[row][2] = f;
        CHECK_OK(nearcast_world_add_entity(world, ids[row], 0.7, 0, row, NULL));
    }
    CHECK_OK(nearcast_world_add_observer(world, 1, NULL));
    CHECK_OK(nearcast_world_set_foci(world, 1, &(nearcast_focus){.entity = 1}, 1));
    CHECK_OK(nearcast_entity_options_init(&options, sizeof options));
    options.radius = d;

    CALL(nearcast_world_add_entity(world, 201, d, 0, 0, NULL));
    CALL(nearcast_world_add_entity(world, 202, 0, 0, 0, &options));
    CALL(nearcast_world_set_entity_radius(world, 2, d));
    CALL(nearcast_world_set_foci(world, 1, &(nearcast_focus){.entity = 1, .radius = d}, 1));
    CALL(nearcast_world_set_foci(world, 1, &(nearcast_focus){.position = {d}, .is_fixed = 1}, 1));
    CALL(nearcast_world_set_tiers(world, &(nearcast_tier){.radius = d, .period = 1}, 1));
    ASK(nearcast_world_set_positions_f64(world, ids, 8, *doubles, 24, ROWS, &report), report);
    ASK(nearcast_world_tick(world, &summary), summary);
    ASK(nearcast_world_set_positions_f32(world, ids + 1, 8, *floats, 12, ROWS - 1, &report), report);
    CALL(nearcast_world_set_origin(world, d, 0, 0));
    ASK(nearcast_world_tick(world, &summary), summary);

    ASK(nearcast_world_due(world, 1, due, ROWS, &count), due);
    ASK(nearcast_world_get_entity(world, 2, &info, sizeof info), info);
    ASK(nearcast_world_explain(world, 1, 3, &why, sizeof why), why);
    ASK_TEXT(nearcast_world_explain_text(world, 1, 3, text, sizeof text, &count));
    CHECK_OK(nearcast_picture_options_init(&picture, sizeof picture));
    picture.observer = 1, picture.span = d;
    ASK_TEXT(nearcast_world_picture(world, &picture, text, sizeof text, &count));
    picture.span = 500, picture.center[0] = d;
    ASK_TEXT(nearcast_world_picture(world, &picture, text, sizeof text, &count));
    CHECK_OK(nearcast_world_destroy(world));
}

static void use_resolver(float f) {
    const nearcast_resolver resolver = make_resolver(1);
    const nearcast_resolver_options options = {sizeof options, 1, f, NEARCAST_UP_AXIS_Y};
    const nearcast_owner_candidate owners[] = {{1, 1, {0.1f}, {1}, NEARCAST_OWNER_CURVE},
                                               {2, 1, {f}, {1}, NEARCAST_OWNER_CURVE}};
    const nearcast_owner_definition parts[] = {{0, 1, {0.2f, 0.3f}, {1}, 0}, {0, 1, {f}, {f}, 0}};
    nearcast_owner_result results[2];
    size_t count;
    CALL(nearcast_resolver_configure(resolver, &options));
    ASK(nearcast_resolver_find(resolver, owners, 2, parts, 1, results, 2, &count), results);
    ASK(nearcast_resolver_find(resolver, owners, 1, parts, 2, results, 2, &count), results);
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

static uint64_t answers_to_odd_numbers(void) {
    answers = 0;
    for (int at = 0; at < VALUES; at++) {
        use_regions(DOUBLES[at], FLOATS[at]);
        use_world_options(DOUBLES[at]);
        use_world(DOUBLES[at], FLOATS[at]);
        use_resolver(FLOATS[at]);
    }
    return answers;
}

static void turn_traps_on(void) {
    feclearexcept(FE_ALL_EXCEPT);
    const int refused = feenableexcept(FE_ALL_EXCEPT) == -1;
#ifdef __x86_64__
    CHECK(!refused);
#else
    if (refused) puts("this processor has no traps, so only rounding is tested");
#endif
}

static void float_traps_and_rounding_change_no_answer(void) {
    const uint64_t expected = answers_to_odd_numbers();
    femode_t before = {0}, after = {0};
    CHECK_EQUAL(fesetround(FE_UPWARD), 0);
    CHECK_EQUAL(answers_to_odd_numbers(), expected);
    turn_traps_on();
    fegetmode(&before);
    CHECK_EQUAL(answers_to_odd_numbers(), expected);
    fegetmode(&after);
    fesetenv(FE_DFL_ENV);
    CHECK(memcmp(&before, &after, sizeof before) == 0);
}

static void a_nan_is_an_error_with_traps_on(void) {
    const nearcast_world world = make_town(1);
    turn_traps_on();
    CHECK_REFUSED(nearcast_world_add_entity(world, PLAYERS + 1, DOUBLES[0], 0, 0, NULL),
                  NEARCAST_ERROR_INVALID, "must be finite");
    fesetenv(FE_DFL_ENV);
    CHECK_OK(nearcast_world_destroy(world));
}

static void workers_that_start_with_traps_on_do_not_trap(void) {
    nearcast_tick_summary summary;
    turn_traps_on();
    const nearcast_world world = make_town(3);
    const nearcast_resolver resolver = make_resolver(3);
    CHECK_OK(nearcast_world_tick(world, &summary));
    CHECK(summary.enter_count > PLAYERS);
    check_parts_find_their_curves(resolver);
    fesetenv(FE_DFL_ENV);
    CHECK_OK(nearcast_world_destroy(world));
    CHECK_OK(nearcast_resolver_destroy(resolver));
}

int main(void) {
    RUN(a_nan_is_an_error_with_traps_on);
    RUN(float_traps_and_rounding_change_no_answer);
    RUN(workers_that_start_with_traps_on_do_not_trap);
    return finish_tests();
}
