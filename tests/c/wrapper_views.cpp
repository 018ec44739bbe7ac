// The C++ wrapper: views, sharing, groups, caps, leave reasons and searches.
#include "wrapper.hpp"

using namespace nearcast;

constexpr uint64_t VIEWER = 1, SPECTATOR = 2, HERO = 10, WOLF = 11, BEAR = 12, CELLAR = 7;

static_assert(view_of(fixed_at({1, 2, 3}, 4)).position[2] == 3 && view_of(following(HERO)).scale == 1);

// They stand 20 apart.
static World meadow() {
    World world = OK(World::create());
    for (uint64_t id : {HERO, WOLF, BEAR}) OK(world.add_entity(id, {20.0 * static_cast<double>(id - HERO), 0, 0}));
    for (uint64_t id : {VIEWER, SPECTATOR}) OK(world.add_observer(id));
    OK(world.set_foci(VIEWER, {following(HERO)}));
    return world;
}

static bool holds_after_a_tick(World &world, uint64_t observer, Ids expected) {
    List<uint64_t> held;
    OK(world.resync(observer));
    OK(world.tick());
    OK(world.held(observer, held));
    return same(held, expected);
}

static void each_kind_of_view_looks_where_it_says() {
    World world = meadow();
    nearcast_view zoomed = view_of(following(HERO, 10));
    zoomed.scale = 2;
    OK(world.set_views(VIEWER, {zoomed}));
    CHECK(holds_after_a_tick(world, VIEWER, {HERO, WOLF}));
    OK(world.set_entity_scope(BEAR, CELLAR));
    OK(world.set_views(VIEWER, {view_of(following(BEAR)), view_of(fixed_at({21, 0, 0}, 5))}));
    CHECK(holds_after_a_tick(world, VIEWER, {WOLF}));
    for (const nearcast_view &view : {following_anywhere(BEAR, 5), fixed_in(CELLAR, {41, 0, 0}, 5)}) {
        OK(world.set_views(VIEWER, {view}));
        CHECK(holds_after_a_tick(world, VIEWER, {BEAR}));
    }
    CHECK(is_refused(world.set_views(VIEWER, {zoomed, following_anywhere(0)}), NEARCAST_ERROR_INVALID, "row 1"));
}

static void shares_groups_and_caps_reach_their_observer() {
    World world = meadow();
    OK(world.share(SPECTATOR, VIEWER));
    CHECK(is_refused(world.share(VIEWER, SPECTATOR), NEARCAST_ERROR_CYCLE, "source"));
    OK(world.set_entity_group(HERO, 5));
    OK(world.set_observer_groups(VIEWER, {5, 6, 7}));
    OK(world.set_observer_cap(VIEWER, 2, 1));
    CHECK(holds_after_a_tick(world, SPECTATOR, {WOLF}));
    const nearcast_observer_info viewer = OK(world.get_observer(VIEWER));
    CHECK(viewer.group_count == 3 && viewer.cap == 2 && viewer.cap_layers == 1 && viewer.held_count == 2);
    OK(world.unshare(SPECTATOR, VIEWER));
    CHECK(holds_after_a_tick(world, SPECTATOR, {}));
    CHECK(is_refused(world.get_observer(99), NEARCAST_ERROR_UNKNOWN_ID, "99"));
}

static void each_change_has_the_reasons_of_its_own_leaves() {
    World world = meadow();
    OK(world.share(SPECTATOR, VIEWER));
    ChangesWithReasons changes;
    OK(world.read_changes(changes));
    CHECK(changes.empty());
    OK(world.tick());
    OK(world.add_entity(13, {0, 0, 0}));
    OK(world.remove_entity(WOLF));
    OK(world.set_overrides({{SPECTATOR, BEAR, NEARCAST_OVERRIDE_NEVER, 0}}));
    OK(world.tick());
    OK(world.read_changes(changes));
    CHECK(changes.size() == 2 && same(changes[0].leaves, {WOLF}) && same(changes[1].leaves, {WOLF, BEAR}));
    for (const WorldChange change : changes) {
        const Span<const uint8_t> reasons = changes.leave_reasons(change);
        CHECK(reasons.size() == change.leaves.size() && same(change.enters, {13}));
        for (size_t i = 0; i < reasons.size(); i++) {
            CHECK_EQUAL(reasons[i], change.leaves[i] == WOLF ? NEARCAST_REASON_REMOVED : NEARCAST_REASON_NEVER);
        }
    }

    nearcast_world_change rows[2];
    uint64_t ids[5];
    uint8_t room[5];
    ChangesWithReasons roomy(rows, ids, room), tight(rows, ids, {room, 4});
    CHECK(is_refused(world.read_changes(tight), NEARCAST_ERROR_BUFFER_TOO_SMALL, "reasons") && tight.empty());
    OK(world.read_changes(roomy));
    CHECK(roomy.leave_reasons(roomy[1]).data() == room + 2);
}

static void searches_are_answered_by_their_index() {
    World world = meadow();
    nearcast_search nearest = search_around({39, 0, 0}, 100);
    nearest.most = 1;
    const nearcast_search searches[] = {nearest, search_around({0, 0, 0}, 99, CELLAR), search_around({30, 0, 0}, 10)};
    Answers answers;
    OK(world.find_entities(searches, answers));
    CHECK(answers.size() == 3 && same(answers[0].ids, {BEAR}) && answers[1].ids.empty());
    CHECK(answers[2].id == 2 && same(answers[2].ids, {WOLF, BEAR}));
    OK(world.find_observers(searches, answers));
    CHECK(answers.size() == 3 && same(answers[0].ids, {VIEWER}) && answers[2].ids.empty());
    CHECK(is_refused(world.find_entities({search_around({0, 0, 0}, -1)}, answers), NEARCAST_ERROR_INVALID, "radius"));
    CHECK(answers.empty());

    nearcast_world_list rows[2];
    uint64_t ids[3];
    Answers tight(rows, ids);
    CHECK(is_refused(world.find_entities(searches, tight), NEARCAST_ERROR_BUFFER_TOO_SMALL, "each search"));
}

static void carriers_are_set_in_batches() {
    World world = meadow();
    CHECK(is_refused(world.set_carriers({HERO, WOLF}, {BEAR}), NEARCAST_ERROR_INVALID, "same length"));
    OK(world.set_carriers({HERO, WOLF}, {WOLF, BEAR}));
    const nearcast_entity_info hero = OK(world.get_entity(HERO));
    CHECK(hero.carrier == WOLF && hero.root == BEAR);
}

int main() {
    RUN(each_kind_of_view_looks_where_it_says);
    RUN(shares_groups_and_caps_reach_their_observer);
    RUN(each_change_has_the_reasons_of_its_own_leaves);
    RUN(searches_are_answered_by_their_index);
    RUN(carriers_are_set_in_batches);
    return finish_tests();
}
