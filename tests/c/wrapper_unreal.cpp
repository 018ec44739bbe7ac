// The C++ wrapper, with Unreal's axes, arrays and vectors.

// Unreal defines these for every file. The wrapper must not trip over them.
#define check(expression) check is a macro in Unreal
#define verify(expression) verify is a macro in Unreal
#define ensure(expression) ensure is a macro in Unreal
#define TEXT(text) TEXT is a macro in Unreal
#define PI PI is a macro in Unreal

#include "../../examples/c/unreal_shapes.hpp"
#include "wrapper.hpp"

using namespace nearcast;

constexpr uint64 PLAYER = 1, HERO = 10, DRONE = 11, WOLF = 12;

static bool operator==(const FVector &a, const FVector &b) {
    return a.X == b.X && a.Y == b.Y && a.Z == b.Z;
}

static World world_seen_from_the_origin() {
    World world = OK(World::create(unreal::world_options()));
    OK(world.add_observer(PLAYER));
    OK(world.set_foci(PLAYER, TArray<nearcast_focus>{fixed_at(FVector(0, 0, 0))}));
    return world;
}

static std::vector<uint64_t> held_after_a_tick(World &world) {
    std::vector<uint64_t> held;
    OK(world.tick());
    OK(world.held(PLAYER, into(held)));
    return held;
}

static void the_preset_measures_centimetres_along_the_ground() {
    World world = world_seen_from_the_origin();
    OK(world.add_entity(DRONE, FVector(0, 12000, 900000)));
    OK(world.add_entity(WOLF, FVector(0, 12001, 0)));
    CHECK(same(held_after_a_tick(world), {DRONE}));
    OK(world.set_positions({DRONE}, TArray<FVector>{{0, 13600, 0}}));
    CHECK(same(held_after_a_tick(world), {DRONE}));
    OK(world.set_positions({DRONE}, TArray<FVector>{{0, 13601, 0}}));
    CHECK(held_after_a_tick(world).empty());
    OK(world.add_entity(HERO, FVector(1e9, -1e9, 0)));
}

static void the_preset_grid_has_columns_along_z() {
    Grid grid = OK(unreal::grid());
    const FVector at(6400, 12800, 999999);
    const uint64_t key = keys::pack(1, 2, 0);
    CHECK(OK(grid.region_of(at)) == key && OK(grid.coord_of(at)).y == 2);
    CHECK(to_vector<FVector>(OK(grid.center_of(key))) == FVector(9600, 16000, 0));
    CHECK(OK(grid.sqr_distance_to_region(key, FVector(6400, 12797, -5))) == 9);
    TArray<uint64> regions = {0};
    OK(grid.region_of_batch(1, TArray<FVector>{at}, regions));
    CHECK_EQUAL(regions[0], key ^ 1);
    OK(grid.collect_box(at, FVector(6400, 19200, 0), into(regions)));
    CHECK(regions.Num() == 2 && regions[0] == key && regions[1] == keys::pack(1, 3, 0));
    OK(grid.collect_disc(FVector(9600, 16000, 5), 1, into(regions)));
    CHECK(regions.Num() == 1 && regions[0] == key);
    CHECK_EQUAL(OK(OK(Publisher::create()).wide_mask(grid, 0, at, 1)), 0);
    CHECK(is_refused(grid.set_up_axis(2), NEARCAST_ERROR_INVALID, "`up_axis`"));
    CHECK(OK(Grid::resolve(30, true, FVector(0, 64, 0), false)).edge.y == 32);
}

static void the_preset_resolver_forgives_a_difference_in_z() {
    const TArray<nearcast_owner_candidate> roads = {
        {1, 7, {0, 9, 0}, {0, 9, 0, 0}, NEARCAST_OWNER_CURVE},
        {2, 7, {0, 0, 900}, {0, 0, 900, 0}, NEARCAST_OWNER_CURVE}};
    const TArray<nearcast_owner_definition> lamps = {{0, 7, {}, {}, 0}};
    TArray<nearcast_owner_result> results = {{0, 0, 0}};
    OK(OK(Resolver::create(unreal::resolver_options())).find(roads, lamps, results));
    CHECK_EQUAL(results[0].owner, 2);
}

static void an_array_of_structs_is_read_in_place() {
    struct Actor {
        uint64 id;
        FVector location;
        uint32_t changed;
    };
    TArray<Actor> actors = {{HERO, {1, 2, 3}, 1}, {WOLF, {0, 50000, 0}, 1}};
    World world = world_seen_from_the_origin();
    OK(world.enable_updates());
    OK(world.add_entities(actors, &Actor::id, &Actor::location));
    CHECK(same(held_after_a_tick(world), {HERO}));
    actors[1].location.Y = 500;
    OK(world.set_positions(actors, &Actor::id, &Actor::location));
    CHECK_EQUAL(OK(world.touch(actors, &Actor::id, &Actor::changed)).skipped, 0);
    CHECK(same(held_after_a_tick(world), {HERO, WOLF}));
    OK(world.set_origin(FVector(0, 100, 0)));
    CHECK(to_vector<FVector>(OK(world.get_entity(WOLF)).position) == FVector(0, 400, 0));
    CHECK(search_around(FVector(1, 2, 3), 4).position[2] == 3);
    CHECK(fixed_in(5, FVector(1, 2, 3)).position[1] == 2);
}

static void two_arrays_must_agree() {
    struct Backwards {
        double Z, Y, X;
    };
    World world = world_seen_from_the_origin();
    const nearcast_status invalid = NEARCAST_ERROR_INVALID;
    OK(world.add_entities(TArray<uint64>(), TArray<FVector>()));
    CHECK(is_refused(world.add_entities({HERO}, TArray<FVector>()), invalid, "same length"));
    CHECK(is_refused(world.set_positions({}, TArray<FVector>{{0, 0, 0}}), invalid, "same length"));
    CHECK(is_refused(world.set_positions({HERO}, TArray<Backwards>{{0, 0, 0}}), invalid, "order"));
}

static void a_vector_that_converts_itself_still_does() {
    struct Swapping {
        double x, y, z;
        operator Point() const { return {x, z, y}; }
    };
    CHECK(fixed_at(Swapping{1, 2, 3}).position[1] == 3);
}

template <class Container>
static void a_container_is_fitted_and_keeps_its_memory() {
    const Grid grid = OK(unreal::grid(1));
    Container regions;
    const void *memory = nullptr;
    for (const int count : {3, 100, 100, 1, 90, 100, 100}) {
        const bool is_steady = Ids(regions).size() == 100 && count == 100;
        OK(grid.collect_box({0, 0, 0}, {0, count - 1.0, 0}, into(regions)));
        const Ids found = regions;
        CHECK_EQUAL(found.size(), count);
        for (int y = 0; y < count; y++) CHECK_EQUAL(regions[y], keys::pack(0, y, 0));
        if (memory) CHECK(found.data() == memory);
        if (is_steady) memory = found.data();
    }
    CHECK(is_refused(grid.collect_disc({0, 0, 0}, 1e9, into(regions)), NEARCAST_ERROR_LIMIT, ""));
    CHECK(Ids(regions).empty());
}

int main() {
    RUN(the_preset_measures_centimetres_along_the_ground);
    RUN(the_preset_grid_has_columns_along_z);
    RUN(the_preset_resolver_forgives_a_difference_in_z);
    RUN(an_array_of_structs_is_read_in_place);
    RUN(two_arrays_must_agree);
    RUN(a_vector_that_converts_itself_still_does);
    RUN(a_container_is_fitted_and_keeps_its_memory<TArray<uint64>>);
    RUN(a_container_is_fitted_and_keeps_its_memory<std::vector<uint64_t>>);
    return finish_tests();
}
