/* What a world must not give away, and what it must not keep quiet about. */
#include <stddef.h>

#include "check.h"

enum { VIEWER = 1, HERO = 1, OTHER = 2, SHIP = 3, DART = 4, STEALTH = 2, GAME_MASTER = 4 };

static nearcast_tick_summary tick(nearcast_world world) {
    nearcast_tick_summary summary = {0};
    CHECK_OK(nearcast_world_tick(world, &summary));
    return summary;
}

static void place(nearcast_world world, uint64_t id, double x) {
    CHECK_OK(nearcast_world_set_positions_f64(world, &id, 8, (double[]){x, 0, 0}, 24, 1, NULL));
}

/* The viewer owns and follows the hero, and holds another player. */
static nearcast_world two_players(void) {
    nearcast_world world = {0};
    nearcast_world_options options;
    CHECK_OK(nearcast_world_options_init(&options, sizeof options));
    options.linger = 10;
    CHECK_OK(nearcast_world_create(&options, &world));
    CHECK_OK(nearcast_world_add_entity(world, HERO, 0, 0, 0, NULL));
    CHECK_OK(nearcast_world_set_entity_owner(world, HERO, VIEWER));
    CHECK_OK(nearcast_world_add_entity(world, OTHER, 100, 0, 0, NULL));
    CHECK_OK(nearcast_world_add_observer(world, VIEWER, NULL));
    CHECK_OK(nearcast_world_set_foci(world, VIEWER, &(nearcast_focus){.entity = HERO}, 1));
    CHECK_EQUAL(tick(world).enter_count, 2);
    return world;
}

static void a_player_lingers_nearby_but_leaves_at_once_on_a_teleport(void) {
    nearcast_world world = two_players();
    place(world, OTHER, 272);
    CHECK_EQUAL(tick(world).leave_count, 0);
    place(world, OTHER, 5000);
    CHECK_EQUAL(tick(world).leave_count, 1);
    uint64_t due[2];
    size_t count;
    CHECK_OK(nearcast_world_due(world, VIEWER, due, 2, &count));
    CHECK(count == 1 && due[0] == HERO);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_default_observer_sees_no_layer_that_it_was_not_granted(void) {
    nearcast_observer_options defaults;
    CHECK_OK(nearcast_observer_options_init(&defaults, sizeof defaults));
    CHECK_EQUAL(defaults.layers, 1);
    nearcast_world world = two_players();
    for (uint64_t id = 8; id <= 9; id++) CHECK_OK(nearcast_world_add_entity(world, id, 0, 0, 0, NULL));
    CHECK_OK(nearcast_world_set_entity_layers(world, 8, STEALTH));
    CHECK_OK(nearcast_world_set_entity_required_layers(world, 9, GAME_MASTER));
    CHECK_EQUAL(tick(world).enter_count, 0);
    CHECK_OK(nearcast_world_set_observer_layers(world, VIEWER, 1 | STEALTH | GAME_MASTER));
    CHECK_EQUAL(tick(world).enter_count, 2);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_dart_gives_no_cloaked_ship_away_but_a_character_aboard_pulls_it_in(void) {
    nearcast_world world = two_players();
    CHECK_OK(nearcast_world_add_entity(world, SHIP, 50000, 0, 0, NULL));
    CHECK_OK(nearcast_world_set_entity_layers(world, SHIP, STEALTH));
    for (uint64_t id = DART; id <= DART + 20; id++) {
        CHECK_OK(nearcast_world_add_entity(world, id, 0, 0, 0, NULL));
        CHECK_OK(nearcast_world_set_carrier(world, id, SHIP));
    }
    CHECK_OK(nearcast_world_set_entity_owner(world, DART, VIEWER));
    CHECK_EQUAL(tick(world).enter_count, 0);
    CHECK_OK(nearcast_world_set_carrier(world, HERO, SHIP));
    CHECK_EQUAL(tick(world).enter_count, 22);
    CHECK_OK(nearcast_world_destroy(world));
}

static void a_position_out_of_range_is_counted_even_without_a_report(void) {
    nearcast_world world = two_players();
    nearcast_world_stats stats;
    for (uint64_t total = 1; total <= 2; total++) {
        place(world, OTHER, 2e7);
        tick(world);
        CHECK_OK(nearcast_world_get_stats(world, &stats, sizeof stats));
        CHECK_EQUAL(stats.rows_skipped, total);
    }
    CHECK_OK(nearcast_world_destroy(world));
}

static void stats_of_an_older_header_are_not_written_past_their_end(void) {
    nearcast_world world = two_players();
    nearcast_world_stats stats = {.rows_skipped = 77};
    CHECK_OK(nearcast_world_get_stats(world, &stats, offsetof(nearcast_world_stats, rows_skipped)));
    CHECK(stats.size == 112 && stats.entities == 2 && stats.rows_skipped == 77);
    CHECK_OK(nearcast_world_destroy(world));
}

int main(void) {
    RUN(a_player_lingers_nearby_but_leaves_at_once_on_a_teleport);
    RUN(a_default_observer_sees_no_layer_that_it_was_not_granted);
    RUN(a_dart_gives_no_cloaked_ship_away_but_a_character_aboard_pulls_it_in);
    RUN(a_position_out_of_range_is_counted_even_without_a_report);
    RUN(stats_of_an_older_header_are_not_written_past_their_end);
    return finish_tests();
}
