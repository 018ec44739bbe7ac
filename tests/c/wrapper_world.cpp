// The C++ wrapper: ownership, results, lists, and World.
#include "wrapper.hpp"

using namespace nearcast;

static_assert(!std::is_copy_constructible_v<World> && std::is_nothrow_move_assignable_v<World>);
static_assert(sizeof(World) == sizeof(nearcast_world));

constexpr uint64_t VIEWER = 1, HERO = 10, SHIP = 11, CREW = 12;

static World harbour() {
    World world = OK(World::create());
    OK(world.add_entity(HERO, {0, 0, 0}));
    OK(world.add_entity(SHIP, {30, 0, 40}));
    OK(world.add_entity(CREW, {0, 0, 0}));
    OK(world.set_carrier(CREW, SHIP));
    OK(world.add_observer(VIEWER));
    OK(world.set_foci(VIEWER, {following(HERO)}));
    CHECK_EQUAL(OK(world.tick()).enter_count, 3);
    return world;
}

static void a_handle_has_one_owner() {
    CHECK(is_compatible());
    World first = harbour(), second = OK(World::create());
    CHECK_EQUAL(live_handle_count(), 2);
    second = std::move(first);
    CHECK_EQUAL(live_handle_count(), 1);
    CHECK(is_refused(first.tick(), NEARCAST_ERROR_HANDLE, "world"));
    World &itself = second;
    second = std::move(itself);
    CHECK_OK(nearcast_world_resync(second, VIEWER));
    const World adopted(second.release());
    CHECK_EQUAL(OK(adopted.get_stats()).entities, 3);
}

static void a_refusal_has_a_message_and_an_empty_value() {
    WorldOptions options;
    options.radius = -1;
    Result<World> made = World::create(options);
    CHECK(is_refused(made, NEARCAST_ERROR_INVALID, "radius"));
    CHECK_EQUAL(made->tick().status(), NEARCAST_ERROR_HANDLE);
    CHECK_EQUAL(World::create().message().c_str()[0], 0);

    World world = harbour();
    List<uint64_t> ids;
    OK(world.held(VIEWER, ids));
    CHECK(is_refused(world.held(99, ids), NEARCAST_ERROR_UNKNOWN_ID, "99") && ids.empty());
}

static void a_list_that_fits_keeps_its_memory() {
    World world = harbour();
    List<uint64_t> ids;
    WorldChanges changes;
    OK(world.held(VIEWER, ids));
    OK(world.read_changes(changes));
    const uint64_t *const held = ids.data(), *const enters = changes[0].enters.data();
    for (int tick = 0; tick < 4; tick++) {
        OK(world.holders(99, ids));
        OK(world.resync(VIEWER));
        OK(world.tick());
        OK(world.held(VIEWER, ids));
        OK(world.read_changes(changes));
        CHECK(ids.data() == held && changes[0].enters.data() == enters);
    }
    const List<uint64_t> moved = std::move(ids);
    CHECK(moved.data() == held && same(moved, {HERO, SHIP, CREW}) && ids.empty());
}

static void a_list_in_your_memory_never_grows() {
    World world = harbour();
    uint64_t two[2], three[3];
    List<uint64_t> tight(two), roomy(three);
    CHECK(is_refused(world.held(VIEWER, tight), NEARCAST_ERROR_BUFFER_TOO_SMALL, "too small"));
    OK(world.held(VIEWER, roomy));
    CHECK(tight.empty() && same(three, {HERO, SHIP, CREW}));

    nearcast_world_list row[1];
    Answers answers(row, three);
    CHECK(is_refused(world.holders_batch({HERO, SHIP}, answers), NEARCAST_ERROR_BUFFER_TOO_SMALL,
                     "a row for each"));
}

template <class Id = uint64_t, class Position>
static void check_positions_in(Position position) {
    struct Unit {
        char tag;
        Position at;
        Id id;
    };
    World world = harbour();
    std::vector<Unit> units;
    OK(world.set_positions(units, &Unit::id, &Unit::at));
    units = {{0, position, Id{99}}, {0, position, Id{SHIP}}};
    CHECK_EQUAL(OK(world.set_positions(units, &Unit::id, &Unit::at)).skipped, 1);
    const nearcast_entity_info crew = OK(world.get_entity(CREW));
    CHECK(crew.position[0] == 500 && crew.position[2] == 7);
}

static void positions_are_read_from_any_vector_type() {
    struct Lower {
        float x, y, z;
    };
    struct Upper {
        double X, Y, Z;
    };
    check_positions_in(Lower{500, 0, 7});
    check_positions_in<unsigned long long>(Upper{500, 0, 7});
    enum class NetId : uint64_t {};
    check_positions_in<NetId>(std::array<float, 3>{500, 0, 7});

    struct Plain {
        uint64_t id;
        float at[3];
    } units[] = {{SHIP, {500, 0, 7}}};
    World world = harbour();
    OK(world.set_positions(units, &Plain::id, &Plain::at));
    OK(world.add_entity(13, {1, 0, 1}));
    OK(world.begin_tick(2));
    OK(world.run_part(1));
    CHECK_EQUAL(OK(world.end_tick()).change_count, 1);
    WorldChanges changes;
    OK(world.read_changes(changes));
    CHECK_EQUAL(changes.size(), 1);
    for (const WorldChange change : changes) {
        CHECK(change.observer == VIEWER && same(change.enters, {13}));
        CHECK(same(change.leaves, {CREW, SHIP}) && change.leaves[0] == CREW);
    }
}

static void axes_that_are_not_side_by_side_are_refused() {
    struct Swapped {
        float x, z, y;
    };
    struct Padded {
        double X, Y, unused, Z;
    };
    struct Unit {
        uint64_t id;
        Swapped swapped;
        Padded padded;
    } units[] = {{SHIP, {1, 2, 3}, {1, 2, 3, 4}}};
    World world = harbour();
    const nearcast_status invalid = NEARCAST_ERROR_INVALID;
    CHECK(is_refused(world.set_positions(units, &Unit::id, &Unit::swapped), invalid, "in that order"));
    CHECK(is_refused(world.set_positions(units, &Unit::id, &Unit::padded), invalid, "side by side"));
    CHECK_EQUAL(OK(world.get_entity(SHIP)).position[0], 30);
}

static void entities_come_and_go_in_batches() {
    struct Unit {
        float rough[3];
        uint64_t id;
        std::array<double, 3> exact;
    };
    const std::vector<Unit> units = {{{1, 0, 0}, 20, {2, 0, 0}}, {{3, 0, 0}, 21, {4, 0, 0}}};
    EntityOptions each[3];
    each[0].scope = 5;
    each[1].scope = 6;
    World world = harbour();
    const auto take_last = [&] {
        const nearcast_entity_info last = OK(world.get_entity(21));
        OK(world.remove_entities({21, 20}));
        return std::pair(last.position[0], static_cast<int>(last.scope));
    };
    OK(world.add_entities(units, &Unit::id, &Unit::rough));
    CHECK(take_last() == std::pair(3.0, 0));
    OK(world.add_entities(units, &Unit::id, &Unit::exact, {each[0]}));
    CHECK(take_last() == std::pair(4.0, 5));
    OK(world.add_entities(units, &Unit::id, &Unit::exact, {each, 2}));
    CHECK(take_last() == std::pair(4.0, 6));
    OK(world.add_entities(std::vector<Unit>(), &Unit::id, &Unit::rough));

    const nearcast_status invalid = NEARCAST_ERROR_INVALID;
    CHECK(is_refused(world.add_entities(units, &Unit::id, &Unit::exact, each), invalid, "each row"));
    each[1].radius = -1;
    CHECK(is_refused(world.add_entities(units, &Unit::id, &Unit::exact, {each, 2}), invalid, "row 1"));
    CHECK(is_refused(world.remove_entities({SHIP, 20}), NEARCAST_ERROR_UNKNOWN_ID, "row 1"));
    CHECK_EQUAL(OK(world.tick()).change_count, 0);
}

static void a_result_keeps_its_own_message() {
    World world = harbour();
    Result<> kept = world.resync(VIEWER);
    const Result<nearcast_entity_info> first = world.get_entity(98);
    kept = world.remove_observer(99);
    CHECK(!world.add_observer(0));
    CHECK(is_refused(first, NEARCAST_ERROR_UNKNOWN_ID, "(98)"));
    CHECK(is_refused(kept, NEARCAST_ERROR_UNKNOWN_ID, "(99)"));
    kept = world.resync(VIEWER);
    CHECK(kept.ok() && kept.message().c_str()[0] == 0);
}

static void answers_work_with_standard_algorithms() {
    static_assert(!std::is_convertible_v<std::vector<uint32_t> &, Ids>);
    static_assert(!std::is_convertible_v<const std::vector<unsigned long long> &, Span<uint64_t>>);
    const std::vector<unsigned long long> asked = {99, SHIP, CREW};
    const World world = harbour();
    Answers answers;
    OK(world.holders_batch(asked, answers));
    const auto is_held = [](const Answer &answer) { return !answer.ids.empty(); };
    CHECK_EQUAL(std::count_if(answers.begin(), answers.end(), is_held), 2);
    auto found = std::find_if(answers.begin(), answers.end(), is_held);
    CHECK((*found++).id == SHIP && (*found).id == CREW);
    CHECK_EQUAL(std::vector<Answer>(answers.begin(), answers.end()).size(), 3);
}

static void each_setter_reaches_its_own_field() {
    World world = harbour();
    OK(world.set_entity_scope(SHIP, 2));
    OK(world.set_entity_radius(SHIP, 3));
    OK(world.set_entity_owner(SHIP, 4));
    OK(world.set_entity_layers(SHIP, 5));
    OK(world.set_entity_required_layers(SHIP, 6));
    OK(world.set_entity_reach(SHIP, NEARCAST_REACH_SCOPE));
    OK(world.set_origin({10, 0, 20}));
    const nearcast_entity_info ship = OK(world.get_entity(SHIP));
    CHECK(ship.scope == 2 && ship.radius == 3 && ship.owner == 4 && ship.layers == 5);
    CHECK(ship.required_layers == 6 && ship.reach == NEARCAST_REACH_SCOPE);
    CHECK(ship.position[0] == 20 && ship.position[2] == 20);

    OK(world.set_observer_scope(VIEWER, 2));
    OK(world.set_observer_layers(VIEWER, 1));
    OK(world.set_observer_budget(VIEWER, 1));
    OK(world.set_foci(VIEWER, {fixed_at({17, 0, 16})}));
    const nearcast_explanation why = OK(world.explain(VIEWER, SHIP));
    CHECK(why.reason == NEARCAST_REASON_LAYERS && why.distance == 5);
    OK(world.set_override(VIEWER, SHIP, NEARCAST_OVERRIDE_NEVER));
    CHECK(strstr(OK(world.explain_text(VIEWER, SHIP)).c_str(), "never"));
    OK(world.remove_entity(HERO));
    OK(world.remove_observer(VIEWER));
    const nearcast_world_stats stats = OK(world.get_stats());
    CHECK(stats.entities == 2 && stats.observers == 0);
    CHECK(instruction_set_available(NEARCAST_INSTRUCTION_SET_PORTABLE));
}

static void batch_queries_answer_row_by_row() {
    World world = harbour();
    Answers answers;
    OK(world.holders_batch({99, CREW}, answers));
    CHECK(answers.size() == 2 && answers[0].ids.empty() && same(answers[1].ids, {VIEWER}));
    OK(world.set_tiers({{10, 1, 0}, {100, 0, 0}}));
    OK(world.due_all(answers));
    CHECK(answers.size() == 1 && answers[0].id == VIEWER && same(answers[0].ids, {HERO}));
    List<uint64_t> due;
    OK(world.due(VIEWER, due));
    CHECK(same(due, {HERO}));
}

static void a_picture_is_a_c_string() {
    World world = harbour();
    List<char> svg;
    PictureOptions options;
    options.observer = VIEWER;
    OK(world.picture(svg, options));
    CHECK(strlen(svg.data()) + 1 == svg.size() && strstr(svg.data(), "holds 3 entities"));
    size_t size = 0;
    CHECK_REFUSED(nearcast_world_picture(world, nullptr, nullptr, 0, &size),
                  NEARCAST_ERROR_BUFFER_TOO_SMALL, "svg");
    CHECK(size > 0 && size < svg.size());
}

int main() {
    RUN(a_handle_has_one_owner);
    RUN(a_refusal_has_a_message_and_an_empty_value);
    RUN(a_list_that_fits_keeps_its_memory);
    RUN(a_list_in_your_memory_never_grows);
    RUN(positions_are_read_from_any_vector_type);
    RUN(axes_that_are_not_side_by_side_are_refused);
    RUN(entities_come_and_go_in_batches);
    RUN(a_result_keeps_its_own_message);
    RUN(answers_work_with_standard_algorithms);
    RUN(each_setter_reaches_its_own_field);
    RUN(batch_queries_answer_row_by_row);
    RUN(a_picture_is_a_c_string);
    return finish_tests();
}
