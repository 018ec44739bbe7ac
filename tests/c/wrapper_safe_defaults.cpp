// The C++ wrapper: what a world must not give away, and what it must not keep quiet about.
#include "wrapper.hpp"

using namespace nearcast;

constexpr uint64_t VIEWER = 1, HERO = 1, OTHER = 2, SHIP = 3, DART = 4;
constexpr uint32_t STEALTH = 2, GAME_MASTER = 4;

// The viewer owns and follows the hero, and holds another player.
static World two_players() {
    WorldOptions options;
    options.linger = 10;
    World world = OK(World::create(options));
    OK(world.add_entity(HERO, {0, 0, 0}));
    OK(world.set_entity_owner(HERO, VIEWER));
    OK(world.add_entity(OTHER, {100, 0, 0}));
    OK(world.add_observer(VIEWER));
    OK(world.set_foci(VIEWER, {following(HERO)}));
    CHECK_EQUAL(OK(world.tick()).enter_count, 2);
    return world;
}

static nearcast_batch_report place(World &world, uint64_t id, double x) {
    const double at[3] = {x, 0, 0};
    return OK(world.set_positions(&id, sizeof id, at, sizeof at, 1));
}

static void a_player_lingers_nearby_but_leaves_at_once_on_a_teleport() {
    World world = two_players();
    place(world, OTHER, 272);
    CHECK_EQUAL(OK(world.tick()).leave_count, 0);
    place(world, OTHER, 5000);
    CHECK_EQUAL(OK(world.tick()).leave_count, 1);
    List<uint64_t> due;
    OK(world.due(VIEWER, due));
    CHECK(same(due, {HERO}));
}

static void a_default_observer_sees_no_layer_that_it_was_not_granted() {
    World world = two_players();
    EntityOptions cloaked, for_masters;
    cloaked.layers = STEALTH;
    for_masters.required_layers = GAME_MASTER;
    OK(world.add_entity(8, {0, 0, 0}, cloaked));
    OK(world.add_entity(9, {0, 0, 0}, for_masters));
    CHECK_EQUAL(OK(world.tick()).enter_count, 0);
    OK(world.set_observer_layers(VIEWER, 1 | STEALTH | GAME_MASTER));
    CHECK_EQUAL(OK(world.tick()).enter_count, 2);
}

static void a_dart_gives_no_cloaked_ship_away_but_a_character_aboard_pulls_it_in() {
    World world = two_players();
    OK(world.add_entity(SHIP, {50000, 0, 0}));
    OK(world.set_entity_layers(SHIP, STEALTH));
    for (uint64_t id = DART; id <= DART + 20; id++) {
        OK(world.add_entity(id, {0, 0, 0}));
        OK(world.set_carrier(id, SHIP));
    }
    OK(world.set_entity_owner(DART, VIEWER));
    CHECK_EQUAL(OK(world.tick()).enter_count, 0);
    OK(world.set_carrier(HERO, SHIP));
    CHECK_EQUAL(OK(world.tick()).enter_count, 22);
}

static void a_position_out_of_range_is_reported_and_counted() {
    World world = two_players();
    CHECK_EQUAL(place(world, OTHER, 2e7).first_status, NEARCAST_ERROR_INVALID);
    OK(world.tick());
    CHECK_EQUAL(OK(world.get_stats()).rows_skipped, 1);
}

int main() {
    RUN(a_player_lingers_nearby_but_leaves_at_once_on_a_teleport);
    RUN(a_default_observer_sees_no_layer_that_it_was_not_granted);
    RUN(a_dart_gives_no_cloaked_ship_away_but_a_character_aboard_pulls_it_in);
    RUN(a_position_out_of_range_is_reported_and_counted);
    return finish_tests();
}
