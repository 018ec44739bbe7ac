/* Drives the mesh's C library against the broker that the NATS_* variables name. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "nearcast_mesh.h"

/* The core's harness, on this library's messages and handles. */
#define nearcast_last_error nearcast_mesh_last_error
#define nearcast_live_handle_count nearcast_mesh_live_handle_count
#include "../../../tests/c/check.h"

enum { SHIP = 10, SAILOR = 11, BUOY = 12, PLAYER = 1, ROOM = 16 };

static nearcast_mesh_worker worker;
static nearcast_mesh_gateway gateway;
static nearcast_mesh_worker_summary news;
static nearcast_mesh_gateway_summary listing;
static nearcast_mesh_event events[ROOM];
static size_t event_count;

static nearcast_mesh_options two_zones(const char *name) {
    nearcast_mesh_options options;
    CHECK_OK(nearcast_mesh_options_init(&options, sizeof options));
    options.use_environment = 1;
    options.name = name;
    options.origin[0] = options.origin[1] = 0;
    options.columns = 2;
    options.rows = 1;
    /* Long enough for a busy machine. */
    options.lease_ms = 10000;
    return options;
}

static void tick(void) {
    const struct timespec pause = {0, 5000000};
    nanosleep(&pause, NULL);
    CHECK_OK(nearcast_mesh_worker_tick(worker, &news));
    CHECK_OK(nearcast_mesh_gateway_tick(gateway, &listing));
    CHECK_OK(nearcast_mesh_gateway_events(gateway, events, ROOM, &event_count));
}

#define TICK_UNTIL(condition)                                             \
    do {                                                                  \
        int ticks = 0;                                                    \
        do tick();                                                        \
        while (!(condition) && ++ticks < 6000 && checks_failed == 0);     \
        CHECK(condition);                                                 \
    } while (0)

static nearcast_mesh_stats stats_of_worker(void) {
    nearcast_mesh_stats stats = {0};
    CHECK_OK(nearcast_mesh_worker_get_stats(worker, &stats, sizeof stats));
    return stats;
}

static nearcast_mesh_worker_info info_of_worker(void) {
    nearcast_mesh_worker_info info = {0};
    CHECK_OK(nearcast_mesh_worker_get_info(worker, &info, sizeof info));
    return info;
}

static void connect_both(const char *name) {
    const nearcast_mesh_options options = two_zones(name);
    CHECK_OK(nearcast_mesh_worker_connect(&options, &worker));
    CHECK_OK(nearcast_mesh_gateway_connect(&options, &gateway));
}

/* Ends on the tick in which the player is told of a ship and its sailor. */
static void start_with_crewed_ship(const char *name) {
    const nearcast_focus focus = {0, 0, {100, 0, 100}, 1, 0};
    connect_both(name);
    TICK_UNTIL(stats_of_worker().zones == 2);
    CHECK_OK(nearcast_mesh_worker_add_entity(worker, SHIP, 110, 0, 100, 0, NULL, (const uint8_t *)"hull", 4));
    CHECK_OK(nearcast_mesh_worker_add_entity(worker, SAILOR, 0, 0, 0, SHIP, NULL, (const uint8_t *)"ann", 3));
    CHECK_OK(nearcast_mesh_gateway_add_player(gateway, PLAYER, 0, 1));
    CHECK_OK(nearcast_mesh_gateway_set_foci(gateway, PLAYER, &focus, 1));
    TICK_UNTIL(event_count == 2);
}

static void stop(void) {
    CHECK_OK(nearcast_mesh_worker_close(worker, 30000));
    CHECK_OK(nearcast_mesh_gateway_destroy(gateway));
}

static void a_player_is_told_of_enters_updates_and_leaves(void) {
    const uint64_t ship = SHIP;
    const float moved[3] = {120, 0, 100};
    uint64_t ids[ROOM];
    nearcast_mesh_entity rows[ROOM];
    uint8_t states[ROOM];
    size_t count, size;

    start_with_crewed_ship("c-events");
    CHECK(events[0].player == PLAYER && events[0].entity == SHIP && events[1].entity == SAILOR);
    CHECK(events[0].kind == NEARCAST_MESH_EVENT_ENTER && listing.listed_count == 2);
    CHECK_OK(nearcast_mesh_gateway_listed(gateway, ids, ROOM, &count));
    CHECK_OK(nearcast_mesh_gateway_read_entities(gateway, ids, sizeof *ids, count, rows, states, ROOM, &size));
    CHECK(size == 7 && rows[events[1].row].carrier == SHIP && rows[events[1].row].position[0] == 110);
    CHECK(memcmp(states + rows[events[1].row].state_start, "ann", 3) == 0);

    CHECK_OK(nearcast_mesh_worker_set_positions_f32(worker, &ship, sizeof ship, moved, sizeof moved, 1, NULL));
    CHECK_OK(nearcast_mesh_worker_set_states(worker, &ship, NULL, 1, (const uint8_t *)"holed", 5, NULL));
    TICK_UNTIL(event_count > 0);
    CHECK(events[0].kind == NEARCAST_MESH_EVENT_UPDATE && events[0].entity == SHIP);
    CHECK_EQUAL(events[0].fields, NEARCAST_MESH_FIELD_POSITION | NEARCAST_MESH_FIELD_STATE);

    CHECK_OK(nearcast_mesh_worker_remove_entity(worker, SAILOR));
    TICK_UNTIL(event_count > 0);
    CHECK(events[0].kind == NEARCAST_MESH_EVENT_LEAVE && events[0].entity == SAILOR);
    CHECK_EQUAL(events[0].reason, NEARCAST_REASON_REMOVED);
    CHECK_OK(nearcast_mesh_gateway_set_player_layers(gateway, PLAYER, 2));
    tick();
    CHECK(event_count == 1 && events[0].entity == SHIP && events[0].reason == NEARCAST_REASON_LAYERS);
    stop();
}

static void a_small_buffer_loses_nothing(void) {
    const uint64_t ids[2] = {SHIP, BUOY};
    nearcast_mesh_entity rows[2] = {{0}, {0}};
    nearcast_mesh_message message;
    uint8_t bytes[4];
    char *metrics;
    size_t count = 0, size = 0;

    start_with_crewed_ship("c-buffers");
    CHECK_REFUSED(nearcast_mesh_gateway_events(gateway, events, 1, &count), NEARCAST_ERROR_BUFFER_TOO_SMALL, "`events`");
    CHECK_EQUAL(count, 2);
    CHECK_OK(nearcast_mesh_gateway_events(gateway, events, 2, &count));

    rows[1].id = 99;
    CHECK_REFUSED(nearcast_mesh_worker_read_entities(worker, ids, sizeof *ids, 2, rows, bytes, 3, &size),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`states`");
    CHECK(size == 4 && rows[0].id == 0 && rows[1].id == 99);
    CHECK_OK(nearcast_mesh_worker_read_entities(worker, ids, sizeof *ids, 2, rows, bytes, 4, &size));
    CHECK(rows[0].id == SHIP && rows[1].id == 0);

    CHECK_OK(nearcast_mesh_gateway_send(gateway, PLAYER, SHIP, (const uint8_t *)"turn", 4));
    TICK_UNTIL(news.message_count == 1);
    CHECK_REFUSED(nearcast_mesh_worker_messages(worker, NULL, 0, &count, bytes, 4, &size),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "`messages`");
    CHECK(count == 1 && size == 4 && news.message_bytes == 4);
    CHECK_OK(nearcast_mesh_worker_messages(worker, &message, 1, &count, bytes, 4, &size));
    CHECK(message.player == PLAYER && message.entity == SHIP && memcmp(bytes, "turn", 4) == 0);

    CHECK_REFUSED(nearcast_mesh_worker_metrics(worker, NULL, 0, &size), NEARCAST_ERROR_BUFFER_TOO_SMALL, "`text`");
    metrics = malloc(size + 64);
    CHECK_OK(nearcast_mesh_worker_metrics(worker, metrics, size + 64, &size));
    CHECK(strlen(metrics) == size - 1 && strstr(metrics, "{mesh=\"c-buffers\",role=\"worker\"} 2\n"));
    free(metrics);
    stop();
}

static void bad_arguments_are_named_and_change_nothing(void) {
    const uint64_t ids[3] = {BUOY, SHIP, SHIP};
    const double positions[3][3] = {{1, 0, 1}, {130, 0, 100}, {NAN, 0, 0}};
    const uint32_t sizes[2] = {1, 1};
    nearcast_focus foci[NEARCAST_MAX_FOCI + 1] = {{0}};
    nearcast_entity_options options;
    nearcast_batch_report report;
    nearcast_mesh_entity ship;
    uint8_t state[4];
    size_t size;

    start_with_crewed_ship("c-arguments");
    CHECK_REFUSED(nearcast_mesh_worker_add_entity(worker, SHIP, 0, 0, 0, 0, NULL, NULL, 0), NEARCAST_ERROR_EXISTS, "10");
    CHECK_REFUSED(nearcast_mesh_worker_add_entity(worker, BUOY, 0, 0, 0, 0, NULL, NULL, 1), NEARCAST_ERROR_NULL, "`state`");
    CHECK_REFUSED(nearcast_mesh_worker_remove_entity(worker, BUOY), NEARCAST_ERROR_UNKNOWN_ID, "12");
    CHECK_REFUSED(nearcast_mesh_worker_set_carrier(worker, SHIP, SAILOR), NEARCAST_ERROR_CYCLE, "");
    CHECK_REFUSED(nearcast_mesh_worker_set_states(worker, ids, sizes, 2, state, 3, NULL), NEARCAST_ERROR_INVALID, "`states_size`");
    CHECK_REFUSED(nearcast_mesh_worker_set_states(worker, ids, NULL, 2, state, 3, NULL), NEARCAST_ERROR_INVALID, "`states_size`");
    CHECK_REFUSED(nearcast_mesh_gateway_set_foci(gateway, PLAYER, foci, NEARCAST_MAX_FOCI + 1), NEARCAST_ERROR_LIMIT, "`foci`");
    CHECK_REFUSED(nearcast_mesh_gateway_set_foci(gateway, PLAYER, foci, 1), NEARCAST_ERROR_INVALID, "`entity`");

    CHECK_OK(nearcast_mesh_entity_options_init(&options, sizeof options));
    options.reach = 3;
    CHECK_REFUSED(nearcast_mesh_worker_set_entity_options(worker, SHIP, &options), NEARCAST_ERROR_INVALID, "`reach`");

    CHECK_OK(nearcast_mesh_worker_set_positions_f64(worker, ids, sizeof *ids, *positions, sizeof *positions, 3, &report));
    CHECK(report.skipped == 2 && report.first_row == 0);
    CHECK_REFUSED(report.first_status, NEARCAST_ERROR_UNKNOWN_ID, "row 0");
    CHECK_OK(nearcast_mesh_worker_read_entities(worker, ids + 1, sizeof *ids, 1, &ship, state, 4, &size));
    CHECK(ship.position[0] == 130 && ship.carrier == 0 && memcmp(state, "hull", 4) == 0);
    stop();
}

static void a_worker_that_leaves_passes_its_zones_to_the_next(void) {
    const nearcast_mesh_options options = two_zones("c-leaving");
    nearcast_mesh_transfer transfers[2];
    nearcast_mesh_zone zones[2];
    uint32_t lost_zones[2];
    size_t count;

    start_with_crewed_ship("c-leaving");
    CHECK(info_of_worker().holds_lease && !info_of_worker().has_left);
    CHECK_OK(nearcast_mesh_worker_leave(worker));
    TICK_UNTIL(news.lost_count == 2);
    CHECK_OK(nearcast_mesh_worker_lost(worker, transfers, 2, &count));
    CHECK(transfers[0].id == SAILOR && transfers[1].cause == NEARCAST_MESH_CAUSE_ZONE);
    CHECK_OK(nearcast_mesh_worker_zones_lost(worker, lost_zones, 2, &count));
    CHECK(count > 0 && count == news.zones_lost_count && lost_zones[0] < 2);
    TICK_UNTIL(info_of_worker().has_left);
    CHECK_OK(nearcast_mesh_worker_destroy(worker));

    CHECK_OK(nearcast_mesh_worker_connect(&options, &worker));
    CHECK_REFUSED(nearcast_mesh_worker_add_entity(worker, BUOY, 0, 0, 0, 0, NULL, NULL, 0), NEARCAST_MESH_ERROR_NO_ZONE, "zone");
    TICK_UNTIL(news.gained_count == 2);
    CHECK_OK(nearcast_mesh_worker_gained(worker, transfers, 2, &count));
    CHECK(transfers[0].id == SHIP && transfers[1].id == SAILOR);
    CHECK_OK(nearcast_mesh_worker_zones_gained(worker, zones, 2, &count));
    CHECK(count > 0 && !zones[0].is_new && zones[0].term > 0);
    CHECK(zones[0].min[0] == 512.0 * zones[0].zone && zones[0].max[1] == 512);
    stop();
}

static void bad_handles_are_refused(void) {
    const nearcast_mesh_worker zero = {0};
    nearcast_mesh_worker mistaken;

    connect_both("c-handles");
    CHECK_EQUAL(nearcast_mesh_live_handle_count(), 2);
    mistaken.bits = gateway.bits;
    CHECK_REFUSED(nearcast_mesh_worker_tick(zero, NULL), NEARCAST_ERROR_HANDLE, "zero handle");
    CHECK_REFUSED(nearcast_mesh_worker_close(mistaken, 0), NEARCAST_ERROR_HANDLE, "not a handle of this type");
    stop();
    CHECK_REFUSED(nearcast_mesh_worker_destroy(worker), NEARCAST_ERROR_HANDLE, "destroyed");
    CHECK_REFUSED(nearcast_mesh_gateway_tick(gateway, NULL), NEARCAST_ERROR_HANDLE, "destroyed");
}

static void bad_options_are_named(void) {
    static char log[NEARCAST_MESH_LOG_CAPACITY];
    const nearcast_mesh_options good = two_zones("c-options");
    nearcast_mesh_options options = good;
    nearcast_mesh_worker none = {0};
    size_t size;

    connect_both("c-options");
    TICK_UNTIL(stats_of_worker().zones == 2);
#define REFUSED_WITH(field, value, status, words) \
    options = good;                               \
    options.field = value;                        \
    CHECK_REFUSED(nearcast_mesh_worker_connect(&options, &none), status, words)
    REFUSED_WITH(size, 8, NEARCAST_ERROR_INVALID, "`options.size`");
    REFUSED_WITH(name, "a b", NEARCAST_ERROR_INVALID, "`name`");
    REFUSED_WITH(user, "\xFF", NEARCAST_ERROR_INVALID, "`user` is not UTF-8");
    REFUSED_WITH(axes, 3, NEARCAST_ERROR_INVALID, "`axes`");
    REFUSED_WITH(lease_ms, 0, NEARCAST_ERROR_INVALID, "`lease`");
    REFUSED_WITH(servers, "nats://127.0.0.1:port", NEARCAST_ERROR_INVALID, "`servers`");
    REFUSED_WITH(password, "not-the-password", NEARCAST_MESH_ERROR_DENIED, "credentials");
    REFUSED_WITH(columns, 3, NEARCAST_MESH_ERROR_MISMATCH, "c-options");
    CHECK_REFUSED(nearcast_mesh_worker_connect(&good, NULL), NEARCAST_ERROR_NULL, "`worker`");
    CHECK_EQUAL(none.bits, 0);
    stop();

    CHECK_OK(nearcast_mesh_take_log(log, sizeof log, &size));
    CHECK(size > 1 && strstr(log, "INFO") && log[size - 2] == '\n');
    CHECK(!strstr(log, "not-the-password") && !strstr(log, getenv("NATS_PASSWORD")));
    CHECK_OK(nearcast_mesh_take_log(log, sizeof log, &size));
    CHECK_EQUAL(size, 1);
}

static void the_library_has_the_headers_revision(void) {
    CHECK_EQUAL(nearcast_mesh_abi_version(), NEARCAST_MESH_ABI_VERSION);
}

int main(void) {
    if (!getenv("NATS_URL") || !getenv("NATS_PASSWORD")) {
        puts("This needs a broker with a password. Run: cargo xtask test mesh-c");
        return 1;
    }
    RUN(the_library_has_the_headers_revision);
    RUN(a_player_is_told_of_enters_updates_and_leaves);
    RUN(a_small_buffer_loses_nothing);
    RUN(bad_arguments_are_named_and_change_nothing);
    RUN(a_worker_that_leaves_passes_its_zones_to_the_next);
    RUN(bad_handles_are_refused);
    RUN(bad_options_are_named);
    return finish_tests();
}
