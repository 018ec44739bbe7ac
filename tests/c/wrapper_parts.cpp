// The C++ wrapper: regions, the index, publishing, spawning and owners.
#include "wrapper.hpp"

using namespace nearcast;

constexpr uint64_t SHIP = 1, CREW = 2, PORT = 100, SEA = 200;

static Index ship_in_port() {
    Index index = OK(Index::create());
    OK(index.add_batch({SHIP, CREW}, {PORT, SEA}, {11, 22}));
    CHECK_EQUAL(OK(index.set_carrier(CREW, SHIP)), NEARCAST_LINK_LINKED);
    return index;
}

static void a_grid_keeps_its_axes_apart() {
    const Grid grid = OK(Grid::create(10, false));
    CHECK(OK(grid.is_valid()) && !OK(Grid().is_valid()) && OK(grid.equals(grid)));
    CHECK(OK(grid.matches(OK(Grid::resolve(10, false, {0, 0, 0}, false)))));
    CHECK(OK(Grid::snap_edge(30, 64)) == 32);
    const uint64_t key = keys::pack(1, 2, 3);
    CHECK(OK(grid.region_of({15, 25, 35})) == key && OK(grid.coord_of({15, 25, 35})).y == 2);
    CHECK(OK(grid.bounds_of(key)).max.z == 40 && OK(grid.center_of(key)).x == 15);
    CHECK(OK(grid.sqr_distance_to_region(key, {15, 25, 43})) == 9);
    CHECK(OK(keys::unpack(key)).z == 3 && !keys::is_far(key));
    const uint64_t frame = keys::frame_key_of(NEARCAST_CONTAINER_DYNAMIC, 5);
    CHECK_EQUAL(keys::salt(key, 4, frame), key ^ keys::salt_of(4, frame));
    CHECK_EQUAL(keys::unsalt(keys::salt(key, 4), 4), key);

    const float floats[] = {15, 25, 35};
    const double doubles[] = {15, 25, 35};
    uint64_t found[2];
    OK(grid.region_of_batch(0, floats, sizeof floats, {found, 1}));
    OK(grid.region_of_batch(1, doubles, sizeof doubles, {found + 1, 1}));
    CHECK(same(found, {key, key ^ 1}));
    List<uint64_t> regions;
    OK(grid.collect_disc({15, 25, 35}, 1, regions));
    CHECK(same(regions, {key}));
    OK(grid.collect_box({15, 25, 35}, {15, 25, 45}, regions));
    CHECK(same(regions, {key, keys::pack(1, 2, 4)}));
}

static void an_index_answers_in_values() {
    Index index = ship_in_port();
    CHECK(OK(index.contains(CREW)) && OK(index.has_carried(SHIP)) && !OK(index.move(CREW, SEA)));
    CHECK(OK(index.carrier_of(CREW)) == SHIP && OK(index.root_of(SHIP)) == SHIP);
    CHECK(OK(index.depth_of(CREW)) == 1 && OK(index.get_placement(CREW)).region == PORT);
    CHECK_EQUAL(OK(index.get_own_placement(CREW)).region, SEA);
    CHECK(OK(index.set_value(CREW, 0)) && OK(index.get_value(CREW)) == 0u);
    CHECK(!OK(index.get_value(9)));
    OK(index.add(3, SEA, 33));
    OK(index.add_wide(4, 44));
    OK(index.add_global(5));
    CHECK(OK(index.get_totals()).global == 1 && OK(index.bucket_entry_count(0, PORT)) == 2);
    CHECK_EQUAL(OK(index.bucket_entry(NEARCAST_PLACEMENT_WIDE, 0, 0)).value, 44);

    List<uint64_t> ids;
    OK(index.collect_carried(SHIP, ids));
    CHECK(same(ids, {CREW}));
    OK(index.regions(ids));
    CHECK(same(ids, {PORT, SEA}));
    List<nearcast_entry> entries;
    size_t ends[2];
    OK(index.read_regions({PORT, SEA}, entries, ends));
    CHECK(ends[0] == 2 && ends[1] == 3 && entries[2].value == 33);
    OK(index.read_bucket(NEARCAST_PLACEMENT_REGION, SEA, entries));
    CHECK_EQUAL(entries.size(), 1);

    uint32_t links[1];
    OK(index.set_carrier_batch({SHIP}, {CREW}, links));
    CHECK_EQUAL(links[0], NEARCAST_LINK_CYCLE);
    CHECK_EQUAL(OK(index.move_batch({SHIP, CREW}, {SEA, SEA})).first_row, 1);
    CHECK(OK(index.remove(3)) == 33u && OK(index.remove_batch({0, 4})) == 1);
    OK(index.clear());
    CHECK_EQUAL(OK(index.get_totals()).items, 0);
}

static void arrays_of_unequal_length_are_refused() {
    Index index = ship_in_port();
    Publisher publisher = OK(Publisher::create());
    const nearcast_change changes[2] = {};
    uint64_t one[1] = {};
    size_t end[1];
    List<nearcast_entry> entries;
    for (const Result<> &result : std::initializer_list<Result<>>{
             index.add_batch({3, 4}, one, {0, 0}), index.add_batch({3, 4}, {0, 0}, one),
             index.add_batch({3, 4}, {0, 0}, {0, 0}, one), index.move_batch({1, 2}, one),
             index.set_carrier_batch({1, 2}, one), index.remove_batch({1, 2}, one),
             index.read_regions({1, 2}, entries, end), publisher.publish(index, {}, changes, one),
             publisher.move_and_publish(index, {1, 2}, one), Queue().despawned({1, 2}, {5}),
             Queue().despawned_objects({1, 2}, {5}), Queue().despawned_objects({1, 2}, {5, 6}, {5}),
             Scheduler().refresh({1, 2}, {1})}) {
        CHECK(is_refused(result, NEARCAST_ERROR_INVALID, "same length"));
    }
    CHECK_EQUAL(OK(index.get_totals()).items, 2);
}

static void a_commit_reaches_the_gateway() {
    Index index = ship_in_port();
    Publisher publisher = OK(Publisher::create());
    Receiver receiver = OK(Receiver::create());
    const Grid grid = OK(Grid::create(64, true));
    OK(receiver.set_grid(grid));
    OK(publisher.add_gateway_and_publish(index, 3, receiver));
    const nearcast_subscribe_message message{
        1, 0, NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT, 1, OK(subscription_hash({PORT})),
        grid, &PORT, 1, nullptr, 0, &SEA, 1, &CREW, 1};
    CHECK_EQUAL(OK(receiver.apply(message)), NEARCAST_APPLIED_COMMITTED);
    CHECK(OK(receiver.contains(PORT)) && OK(receiver.get_state()).seq == 1);
    List<uint64_t> ids;
    CHECK(receiver.regions(ids) && same(ids, {PORT}) && receiver.removed(ids) && ids.empty());
    CHECK(receiver.added(ids) && same(ids, {PORT}) && receiver.entities(ids) && same(ids, {CREW}));
    CHECK(receiver.foci_regions(ids) && same(ids, {SEA}));

    List<nearcast_notice> notices;
    CHECK_EQUAL(OK(publisher.apply_changes_and_publish(index, 3, receiver)).spawn_count, 2);
    CHECK(publisher.spawns(notices) && notices[0].id == SHIP);
    CHECK(OK(publisher.mask_of(PORT)) == Publisher::bit(3) && OK(publisher.explicit_mask(CREW)) == 8);
    CHECK_EQUAL(OK(publisher.wide_mask(grid, 0, OK(grid.center_of(SEA)), 1)), 8);
    CHECK_EQUAL(OK(publisher.rebucket(PORT, SEA)).forget, 8);
    List<nearcast_group> groups;
    OK(publisher.build_groups(index));
    CHECK(publisher.groups(groups) && groups[0].entity_count == 2);
    CHECK(publisher.group_regions(ids) && same(ids, {PORT}));
    List<char> svg;
    CHECK(publisher.picture(index, grid, svg) && strstr(svg.data(), "2 entities in 1 region"));

    OK(publisher.move_and_publish(index, {SHIP}, {SEA}));
    CHECK(publisher.forgets(notices) && notices[0].id == CREW);
    CHECK_EQUAL(OK(publisher.publish(index, {}, {{NEARCAST_CHANGE_MOVE, 0, SHIP, PORT, 0}})).spawn_count, 2);
    OK(publisher.set_entity_mask(SHIP, NEARCAST_MASK_REACH, 5));
    CHECK_EQUAL(OK(publisher.get_entity_mask(SHIP, NEARCAST_MASK_REACH)), 5);
    OK(publisher.remove_gateway(3));
    OK(receiver.reset());
    CHECK(OK(publisher.get_totals()).linked_mask == 0 && !OK(receiver.contains(PORT)));
}

static void a_transition_leaves_out_followers() {
    Index index = ship_in_port();
    Publisher publisher = OK(Publisher::create());
    Transition transition = OK(Transition::create());
    Handover handover = OK(Handover::create());
    OK(publisher.add_gateway(0));
    OK(publisher.subscribe(0, PORT));
    CHECK(OK(handover.begin()) && OK(handover.collect(index, SHIP)) == 1 && OK(handover.add(9)));
    CHECK(OK(handover.follows(CREW)) && OK(handover.get_totals()).followers == 2);
    CHECK_EQUAL(OK(transition.capture(index, SHIP, publisher)), 2);
    OK(transition.supply_masks({0, 0}));
    OK(index.move(SHIP, SEA));
    OK(transition.resolve(index, publisher, handover));
    List<nearcast_slot> slots;
    OK(transition.read_slots(slots));
    CHECK_EQUAL(OK(Publisher::rebucket_bits(slots[0].before, slots[0].after)).forget, 1);
    CHECK_EQUAL(slots[1].after, 1);
    CHECK(handover.end() && !OK(handover.follows(CREW)));
    CHECK(publisher.unsubscribe(0, PORT) && OK(publisher.mask_of(PORT)) == 0);
}

static void a_queue_fills_your_array() {
    Queue queue = OK(Queue::create(1, 100));
    OK(queue.add({{7, 3, 3, 10, 10, 4, 4}}));
    OK(queue.despawned({7}));
    OK(queue.despawned({7}, {5}));
    List<int64_t> times;
    CHECK_EQUAL(OK(queue.get_spawner(7, times)).spawner.live, 1);
    CHECK(times.size() == 2 && times[0] == 5 && times[1] == 10);
    nearcast_respawn room[4];
    const Queue::Due due = OK(queue.tick(110, room, 1));
    CHECK(due.more && due.respawns.size() == 1 && due.respawns[0].id == 7);
    OK(queue.refuse(due.respawns));
    OK(queue.configure({{7, 5, 0, 10, 10, 4, 4}}));
    CHECK(OK(queue.get_spawner(7)).hold_left == 4 && OK(queue.get_spawner(7)).spawner.cap == 5);
    List<uint64_t> ids;
    CHECK(OK(queue.contains(7)) && queue.ids(ids) && queue.remove(ids) && OK(queue.spawner_count()) == 0);
}

static void a_queue_skips_a_repeated_death_and_a_bad_clock_reading() {
    Queue queue = OK(Queue::create(1, 1000));
    OK(queue.add({{7, 3, 3, 10, 10, 4, 4}}));
    CHECK_EQUAL(OK(queue.despawned_objects({7, 7}, {41, 41})).skipped, 1);
    List<nearcast_timer> timers;
    CHECK(queue.get_timers(7, timers) && timers.size() == 1 && timers[0].object == 41);
    nearcast_respawn room[1];
    CHECK(OK(queue.tick(0, room)).respawns.empty() && OK(queue.tick(1009, room)).respawns.empty());
    CHECK(OK(queue.tick(1010, room)).respawns.size() == 1 && room[0].count == 1);
}

static void a_queue_rescales_its_timers() {
    Queue queue = OK(Queue::create(1));
    OK(queue.add({{7, 1, 0, 200, 200, 0, 0}}));
    OK(queue.rescale({7}, 1, 4));
    List<int64_t> times;
    CHECK(queue.get_spawner(7, times).ok() && times.size() == 1 && times[0] == 50);
}

static void a_scheduler_starves_nobody() {
    Scheduler scheduler = OK(Scheduler::create());
    OK(scheduler.refresh({0}, {1}));
    uint64_t plan[1], last_visit = 0;
    for (uint64_t frame = 1; frame <= 2000; frame++) {
        OK(scheduler.refresh({frame}, {1}));
        for (size_t length = OK(scheduler.tick(plan)); length > 0; length = OK(scheduler.resume(1, plan[0] == 0, plan)))
            if (plan[0] == 0) last_visit = frame;
    }
    CHECK(last_visit >= 800);
}

static void a_scheduler_drops_a_spawner_without_work() {
    Scheduler scheduler = OK(Scheduler::create());
    OK(scheduler.refresh({0, 5, 6}, {1, 1, 1}));
    OK(scheduler.unregister({0, 6}));
    uint64_t plan[8];
    CHECK(OK(scheduler.tick(plan)) == 1 && plan[0] == 5 && OK(scheduler.contains(5)));
    CHECK(OK(scheduler.resume(1, false, plan)) == 0 && OK(scheduler.active_count()) == 0);
}

static void a_resolver_fills_your_results() {
    Resolver resolver = OK(Resolver::create());
    nearcast_owner_result results[1];
    OK(resolver.find({{4, 9, {1, 2, 3}, {0, 0, 0, 1}, 0}}, {{0, 9, {1, 2, 3}, {0, 0, 0, 1}, 0}},
                     results));
    CHECK_EQUAL(results[0].owner, 4);
    ResolverOptions options;
    options.y_scale = 2;
    CHECK(is_refused(resolver.configure(options), NEARCAST_ERROR_INVALID, "y_scale"));
}

int main() {
    RUN(a_grid_keeps_its_axes_apart);
    RUN(an_index_answers_in_values);
    RUN(arrays_of_unequal_length_are_refused);
    RUN(a_commit_reaches_the_gateway);
    RUN(a_transition_leaves_out_followers);
    RUN(a_queue_fills_your_array);
    RUN(a_queue_skips_a_repeated_death_and_a_bad_clock_reading);
    RUN(a_queue_rescales_its_timers);
    RUN(a_scheduler_starves_nobody);
    RUN(a_scheduler_drops_a_spawner_without_work);
    RUN(a_resolver_fills_your_results);
    return finish_tests();
}
