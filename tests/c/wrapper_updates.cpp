// The C++ wrapper: a world's updates.
#include "wrapper.hpp"

using namespace nearcast;

constexpr uint64_t VIEWER = 1, OTHER = 2, WOLF = 10, BEAR = 11;
constexpr uint32_t HEALTH = 2, AMMO = 4;

static World forest(const UpdateOptions &options = {}) {
    World world = OK(World::create());
    CHECK(is_refused(world.touch({WOLF}, {HEALTH}), NEARCAST_ERROR_INVALID, "enable_updates"));
    OK(world.enable_updates(options));
    for (uint64_t id : {WOLF, BEAR}) OK(world.add_entity(id, {0, 0, 0}));
    for (uint64_t id : {VIEWER, OTHER}) {
        OK(world.add_observer(id));
        OK(world.set_foci(id, {following(WOLF)}));
    }
    CHECK_EQUAL(OK(world.tick()).enter_count, 4);
    return world;
}

static uint32_t fields_of(const UpdateList &list, uint64_t entity) {
    const auto is_it = [&](const nearcast_update &update) { return update.entity == entity; };
    const auto found = std::find_if(list.updates.begin(), list.updates.end(), is_it);
    return found == list.updates.end() ? 0 : found->fields;
}

template <class Id, class Fields>
static void check_touches_in() {
    struct Unit {
        char tag;
        Fields changed;
        Id id;
    };
    World world = forest();
    std::vector<Unit> units;
    CHECK_EQUAL(OK(world.touch(units, &Unit::id, &Unit::changed)).skipped, 0);
    units = {{0, Fields{HEALTH}, Id{WOLF}}, {0, Fields{HEALTH}, Id{99}}, {0, Fields{AMMO}, Id{BEAR}}};
    CHECK_EQUAL(OK(world.touch(units, &Unit::id, &Unit::changed)).first_row, 1);
    OK(world.tick());
    UpdateLists lists;
    OK(world.read_updates(lists));
    CHECK(lists.size() == 2 && lists[0].observer == VIEWER && lists[1].observer == OTHER);
    for (const UpdateList list : lists) {
        CHECK(list.updates.size() == 2 && fields_of(list, WOLF) == HEALTH && fields_of(list, BEAR) == AMMO);
    }
}

static void touches_are_read_from_any_id_and_mask_type() {
    enum class NetId : uint64_t {};
    enum class Changed : uint32_t {};
    check_touches_in<uint64_t, uint32_t>();
    check_touches_in<unsigned long long, int32_t>();
    check_touches_in<NetId, Changed>();
    CHECK(is_refused(forest().touch({WOLF, BEAR}, {HEALTH}), NEARCAST_ERROR_INVALID, "same length"));
}

static void update_lists_keep_their_memory_or_use_yours() {
    World world = forest();
    UpdateLists kept;
    const nearcast_update *first = nullptr;
    for (int tick = 0; tick < 3; tick++) {
        OK(world.touch({WOLF, BEAR}, {HEALTH, AMMO}));
        OK(world.tick());
        OK(world.read_updates(kept));
        if (tick == 0) first = kept[0].updates.data();
        CHECK(kept[0].updates.data() == first);
    }
    nearcast_world_list rows[2];
    nearcast_update room[4];
    UpdateLists roomy(rows, room), tight(rows, {room, 3});
    CHECK(is_refused(world.read_updates(tight), NEARCAST_ERROR_BUFFER_TOO_SMALL, "updates") && tight.empty());
    OK(world.read_updates(roomy));
    CHECK(roomy[1].updates.data() == room + 2);
}

static void a_lost_list_is_sent_again_within_the_links_bytes() {
    UpdateOptions options;
    options.field_bytes[1] = 9;
    World world = forest(options);
    OK(world.set_observer_link(VIEWER, 15, 5));
    OK(world.set_entity_weight(BEAR, 7));
    CHECK_EQUAL(OK(world.get_entity(BEAR)).weight, 7);
    OK(world.touch({WOLF, BEAR}, {HEALTH, HEALTH}));
    OK(world.tick());
    const nearcast_update_explanation wolf = OK(world.explain_update(VIEWER, WOLF));
    CHECK(wolf.wait == NEARCAST_WAIT_BYTES && wolf.pending_fields == HEALTH);
    CHECK(strstr(OK(world.explain_update_text(VIEWER, BEAR)).c_str(), "up to date"));

    const uint64_t tick = OK(world.get_stats()).ticks;
    CHECK_EQUAL(OK(world.acknowledge({{VIEWER, tick, 1, 0}, {VIEWER, tick + 1, 0, 0}})).skipped, 1);
    OK(world.tick());
    UpdateLists lists;
    OK(world.read_updates(lists));
    CHECK(lists.size() == 1 && lists[0].updates.size() == 1 && fields_of(lists[0], BEAR) == HEALTH);
    const nearcast_link_stats link = OK(world.get_link_stats(VIEWER));
    CHECK(link.bytes_per_tick == 15 && link.ack_ticks == 5 && link.bytes_used == 10 && link.lists_lost == 1);

    CHECK(is_refused(world.set_entity_weight(BEAR, 0), NEARCAST_ERROR_INVALID, "weight"));
    CHECK(is_refused(world.get_link_stats(99), NEARCAST_ERROR_UNKNOWN_ID, "99"));
    CHECK_EQUAL(world.explain_update_text(VIEWER, 99).value().c_str()[0], 0);
}

int main() {
    RUN(touches_are_read_from_any_id_and_mask_type);
    RUN(update_lists_keep_their_memory_or_use_yours);
    RUN(a_lost_list_is_sent_again_within_the_links_bytes);
    return finish_tests();
}
