// Input of hostile shapes. The `shapes` step counts each one's instructions at one size and at ten
// times it.
//
//   shapes            lists each shape, its largest size, and the power of n that its cost may be
//   shapes NAME SIZE  runs one, or `all`
#include <cmath>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "nearcast.hpp"

using namespace nearcast;
using Numbers = std::vector<uint64_t>;

static void require(bool holds, int line) {
    if (holds) return;
    printf("shapes.cpp:%d fails. The last error was: %s\n", line, last_error().c_str());
    exit(1);
}

template <class T>
static T must(Result<T> result, int line) {
    require(result.ok(), line);
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

#define REQUIRE(...) require((__VA_ARGS__), __LINE__)
#define MUST(...) must((__VA_ARGS__), __LINE__)

// Ways to name the i-th of n things.
using Naming = uint64_t (*)(uint64_t i);
static uint64_t counting(uint64_t i) { return i; }
static uint64_t same_low_bits(uint64_t i) { return i << 44 | 0xABC; }
static uint64_t same_high_bits(uint64_t i) { return ~uint64_t{0} << 20 | i; }

// Ways to join ids 1 to n into one tree under id 1.
struct Link {
    uint64_t id, carrier;
};
using Links = std::vector<Link>;
using Tree = Links (*)(uint64_t n);

static Links from_the_top(uint64_t n) {
    Links links;
    for (uint64_t id = 2; id <= n; id++) links.push_back({id, id - 1});
    return links;
}

static Links from_the_bottom(uint64_t n) {
    const Links links = from_the_top(n);
    return {links.rbegin(), links.rend()};
}

// Every link joins two chains of one length, so neither side is the small one.
static Links by_halves(uint64_t n) {
    Links links;
    for (uint64_t span = 1; span < n; span *= 2) {
        for (uint64_t id = span + 1; id <= n; id += 2 * span) links.push_back({id, id - 1});
    }
    return links;
}

static Links passengers(uint64_t n) {
    Links links;
    for (uint64_t id = 2; id <= n; id++) links.push_back({id, 1});
    return links;
}

template <Tree tree>
static void index_tree(uint64_t n) {
    Index index = MUST(Index::create());
    const Links links = tree(n);
    for (uint64_t id = 1; id <= n; id++) MUST(index.add(id, 0));
    for (Link link : links) MUST(index.set_carrier(link.id, link.carrier));
    for (uint64_t turn = 1; turn <= n; turn++) REQUIRE(MUST(index.move(1, turn)));
    for (uint64_t id = 1; id <= n; id++) REQUIRE(MUST(index.root_of(id)) == 1);
    List<nearcast_entry> entries;
    MUST(index.read_bucket(NEARCAST_PLACEMENT_REGION, n, entries));
    REQUIRE(entries.size() == n);
    for (Link link : links) MUST(index.remove(link.id));
    REQUIRE(MUST(index.get_totals()).items == 1);
}

// Everything is in one region, and then each in its own.
template <Naming name>
static void index_crowd(uint64_t n) {
    Index index = MUST(Index::create());
    for (uint64_t i = 1; i <= n; i++) MUST(index.add(name(i), 0));
    for (uint64_t i = 1; i <= n; i++) MUST(index.move(name(i), name(i)));
    REQUIRE(MUST(index.get_totals()).regions == n);
    for (uint64_t i = 1; i <= n; i++) REQUIRE(MUST(index.remove(name(i))).has_value());
}

// Gateway 0 wants region 0, where `n` entities are.
struct Worker {
    Index index = MUST(Index::create());
    Publisher publisher = MUST(Publisher::create());
    std::vector<nearcast_change> rows;

    explicit Worker(uint64_t n, Naming name = counting) {
        MUST(publisher.subscribe(0, 0));
        for (uint64_t i = 1; i <= n; i++) add(NEARCAST_CHANGE_ADD, name(i), 0);
        REQUIRE(publish().spawn_count == n);
    }

    void add(uint32_t kind, uint64_t id, uint64_t target) { rows.push_back({kind, 0, id, target, 0}); }

    nearcast_publication publish() {
        const nearcast_publication published = MUST(publisher.publish(index, {}, rows));
        REQUIRE(published.report.skipped == 0);
        rows.clear();
        return published;
    }
};

enum Pace { IN_ONE_BATCH, ONE_AT_A_TIME };

template <Tree tree, Pace pace = IN_ONE_BATCH>
static void publish_tree(uint64_t n) {
    Worker worker(n);
    for (Link link : tree(n)) {
        worker.add(NEARCAST_CHANGE_SET_CARRIER, link.id, link.carrier);
        if (pace == ONE_AT_A_TIME) worker.publish();
    }
    worker.publish();
    Transition transition = MUST(Transition::create());
    REQUIRE(MUST(transition.capture(worker.index, 1, worker.publisher)) == n);
    REQUIRE(MUST(worker.publisher.move_and_publish(worker.index, {1}, {1})).forget_count == n);
    MUST(transition.resolve(worker.index, worker.publisher, {}));
    worker.add(NEARCAST_CHANGE_MOVE, 1, 0);
    REQUIRE(worker.publish().spawn_count == n);
    for (uint64_t id = 1; id <= n; id++) worker.add(NEARCAST_CHANGE_REMOVE, id, 0);
    REQUIRE(worker.publish().forget_count == n);
}

static void publish_chain_of_arrivals(uint64_t n) {
    Worker worker(1);
    for (uint64_t id = 2; id <= n; id++) {
        worker.add(NEARCAST_CHANGE_ADD, id, 0);
        worker.add(NEARCAST_CHANGE_SET_CARRIER, id, id - 1);
        REQUIRE(worker.publish().spawn_count == 1);
    }
}

template <Naming name>
static void publish_crowd(uint64_t n) {
    Worker worker(n, name);
    for (uint64_t i = 1; i <= n; i++) {
        MUST(worker.publisher.set_entity_mask(name(i), NEARCAST_MASK_STICKY, 2));
        MUST(worker.publisher.subscribe(1, name(i)));
        REQUIRE(MUST(worker.publisher.move_and_publish(worker.index, {name(i)}, {name(i)})).forget_count == 1);
    }
    MUST(worker.publisher.build_groups(worker.index));
}

template <Naming name>
static void subscriptions(uint64_t n) {
    Sender sender = MUST(Sender::create(MUST(Grid::create(64, true)), 100));
    Receiver receiver = MUST(Receiver::create());
    Numbers regions;
    List<uint64_t> lists;
    for (uint64_t i = 1; i <= n; i++) regions.push_back(name(i));
    for (const size_t wanted : {n, n / 2}) {
        const size_t messages = MUST(sender.update({regions.data(), wanted}));
        for (size_t i = 0; i < messages; i++) MUST(receiver.apply(MUST(sender.read_message(i, lists))));
        REQUIRE(MUST(receiver.get_state()).count == wanted);
    }
}

// One rider with a sticky mask comes and goes in each call, on a ship whose riders all have one.
static void publish_sticky_passengers(uint64_t n) {
    Worker worker(n);
    for (Link link : passengers(n)) {
        worker.add(NEARCAST_CHANGE_SET_STICKY_MASK, link.id, 2);
        worker.add(NEARCAST_CHANGE_SET_CARRIER, link.id, link.carrier);
        REQUIRE(worker.publish().spawn_count == (link.id == 2 ? 2 : 1));
    }
    for (Link link : passengers(n)) {
        worker.add(NEARCAST_CHANGE_REMOVE, link.id, 0);
        REQUIRE(worker.publish().forget_count == (link.id == n ? 2 : 1));
    }
}

// 64 heartbeats for each 100 global entities, so the total is linear only if each is constant.
static void publish_heartbeats(uint64_t n) {
    Worker worker(0);
    for (uint64_t id = 1; id <= n; id++) MUST(worker.index.add_global(id));
    Sender sender = MUST(Sender::create(MUST(Grid::create(64, true)), 0));
    Receiver receiver = MUST(Receiver::create());
    Numbers regions;
    List<uint64_t> lists;
    for (uint64_t i = 1; i <= 100; i++) regions.push_back(i);
    for (uint64_t round = 0; round <= n / 100; round++) {
        MUST(sender.request_heartbeat());
        REQUIRE(MUST(sender.update(regions)) == 1);
        MUST(receiver.apply(MUST(sender.read_message(0, lists))));
        for (int32_t gateway = 0; gateway < NEARCAST_MAX_GATEWAYS; gateway++) {
            // Only the first gateway's link is published, which keeps the setup small.
            if (round == 0 && gateway > 0) MUST(worker.publisher.add_gateway(gateway, receiver));
            const auto published = MUST(worker.publisher.apply_changes_and_publish(worker.index, gateway, receiver));
            REQUIRE(published.spawn_count == (round == 0 && gateway == 0 ? n : 0));
        }
    }
}

// Eight gateways share `n` foci, one in every fourth region each way. An entity is beside each.
static void wide_masks(uint64_t n) {
    constexpr int32_t GATEWAYS = 8;
    const Grid grid = MUST(Grid::create(64, true));
    const auto side = static_cast<uint64_t>(std::sqrt(static_cast<double>(n)));
    const auto along = [side](uint64_t step) { return 256.0 * static_cast<double>(step) - 128.0 * static_cast<double>(side); };
    const auto place = [&](uint64_t i) { return Point{along(i % side), 0.0, along(i / side)}; };
    const auto gateway_of = [](uint64_t i) { return static_cast<int32_t>(i * 0x9E3779B97F4A7C15 >> 61); };
    Publisher publisher = MUST(Publisher::create());
    List<uint64_t> lists;
    for (int32_t gateway = 0; gateway < GATEWAYS; gateway++) {
        Numbers foci;
        for (uint64_t i = 0; i < n; i++) {
            if (gateway_of(i) == gateway) foci.push_back(MUST(grid.region_of(place(i))));
        }
        Sender sender = MUST(Sender::create(grid, 0));
        Receiver receiver = MUST(Receiver::create());
        MUST(sender.update({}, foci));
        MUST(receiver.apply(MUST(sender.read_message(0, lists))));
        MUST(publisher.add_gateway(gateway, receiver));
    }
    for (uint64_t i = 0; i < n; i++) REQUIRE(MUST(publisher.wide_mask(grid, 0, place(i), 150)) == Publisher::bit(gateway_of(i)));
}

// Observer 1 looks at the one point where `n` entities are.
static World plaza(uint64_t n, Naming name = counting, const EntityOptions &options = {}) {
    World world = MUST(World::create());
    MUST(world.add_observer(1));
    MUST(world.set_foci(1, {fixed_at({0, 0, 0})}));
    for (uint64_t i = 1; i <= n; i++) MUST(world.add_entity(name(i), {0, 0, 0}, options));
    return world;
}

static void move(World &world, uint64_t id, double x) {
    const double position[3] = {x, 0, 0};
    REQUIRE(MUST(world.set_positions(&id, sizeof id, position, sizeof position, 1)).skipped == 0);
}

template <Tree tree>
static void world_tree(uint64_t n) {
    World world = plaza(n);
    const Links links = tree(n);
    for (Link link : links) MUST(world.set_carrier(link.id, link.carrier));
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t turn = 0; turn < n / 100; turn++) {
        move(world, 1, static_cast<double>(turn % 2));
        REQUIRE(MUST(world.tick()).change_count == 0);
    }
    move(world, 1, 1000);
    REQUIRE(MUST(world.tick()).leave_count == n);
    for (Link link : links) MUST(world.remove_entity(link.id));
    MUST(world.tick());
}

template <Naming name>
static void world_crowd(uint64_t n) {
    World world = plaza(n, name);
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t i = 1; i <= n; i += 2) move(world, name(i), 1000);
    REQUIRE(MUST(world.tick()).leave_count == n / 2);
    for (uint64_t i = 1; i <= n; i++) MUST(world.remove_entity(name(i)));
    REQUIRE(MUST(world.tick()).leave_count == n / 2);
}

template <Naming name>
static void world_audience(uint64_t n) {
    World world = plaza(1);
    for (uint64_t i = 2; i <= n; i++) {
        MUST(world.add_observer(name(i)));
        MUST(world.set_foci(name(i), {following(1)}));
    }
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t i = 2; i <= n; i++) MUST(world.remove_observer(name(i)));
    MUST(world.tick());
}

static void world_of_scopes(uint64_t n) {
    World world = plaza(n);
    ObserverOptions options;
    for (uint64_t id = 2; id <= n; id++) {
        options.scope = same_low_bits(id);
        MUST(world.set_entity_scope(id, options.scope));
        MUST(world.add_observer(id, options));
        MUST(world.set_foci(id, {following(id)}));
    }
    REQUIRE(MUST(world.tick()).enter_count == n);
}

static void world_with_one_owner(uint64_t n) {
    EntityOptions options;
    options.owner = 1;
    World world = plaza(n, counting, options);
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t id = 1; id <= n; id++) MUST(world.set_override(1, id, NEARCAST_OVERRIDE_NEVER));
    REQUIRE(MUST(world.tick()).leave_count == n);
    for (uint64_t id = 1; id <= n; id++) MUST(world.remove_entity(id));
    MUST(world.tick());
}

static void world_with_a_claimed_chain(uint64_t n) {
    EntityOptions options;
    options.owner = 1;
    World world = plaza(n, counting, options);
    for (Link link : from_the_top(n)) MUST(world.set_carrier(link.id, link.carrier));
    REQUIRE(MUST(world.tick()).enter_count == n);
}

static void world_with_a_backlog(uint64_t n) {
    World world = plaza(n);
    MUST(world.set_observer_budget(1, 100));
    for (uint64_t turn = 0; turn < n / 100; turn++) REQUIRE(MUST(world.tick()).enter_count == 100);
}

static void world_changing_one_passenger(uint64_t n) {
    World world = plaza(n);
    for (Link link : passengers(n)) MUST(world.set_carrier(link.id, link.carrier));
    MUST(world.tick());
    for (uint64_t id = 2; id < n; id += 100) {
        MUST(world.set_entity_layers(id, 0));
        REQUIRE(MUST(world.tick()).leave_count == 1);
    }
}

// Each observer shares the one that would be its carrier, so all hold what observer 1 sees.
static World shared_view(const Links &links, uint64_t n) {
    World world = plaza(1);
    for (uint64_t id = 2; id <= n; id++) MUST(world.add_observer(id));
    for (Link link : links) MUST(world.share(link.id, link.carrier));
    REQUIRE(MUST(world.tick()).enter_count == n);
    return world;
}

template <Tree tree>
static void world_sources(uint64_t n) {
    const Links links = tree(n);
    World world = shared_view(links, n);
    REQUIRE(world.share(1, n).status() == NEARCAST_ERROR_CYCLE);
    move(world, 1, 1000);
    REQUIRE(MUST(world.tick()).leave_count == n);
    for (Link link : links) MUST(world.remove_observer(link.id));
    MUST(world.tick());
}

static void world_with_idle_spectators(uint64_t n) {
    World world = shared_view(passengers(n), n);
    for (uint64_t turn = 0; turn < n / 100; turn++) {
        move(world, 1, static_cast<double>(turn % 2));
        REQUIRE(MUST(world.tick()).change_count == 0);
    }
}

// One spectator has a budget, and one has two sources. Both join once the source holds everything.
static void world_with_late_spectators(uint64_t n) {
    World world = plaza(n);
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t id = 2; id <= 4; id++) MUST(world.add_observer(id));
    MUST(world.set_observer_budget(2, 10));
    MUST(world.share(2, 1));
    MUST(world.share(3, 1));
    MUST(world.share(3, 4));
    REQUIRE(MUST(world.tick()).enter_count == n + 10);
}

static void world_with_an_override_on_all_that_is_held(uint64_t n) {
    World world = plaza(n);
    REQUIRE(MUST(world.tick()).enter_count == n);
    List<uint64_t> held;
    MUST(world.held(1, held));
    for (uint64_t id : held) MUST(world.set_override(1, id, NEARCAST_OVERRIDE_NEVER));
    REQUIRE(MUST(world.tick()).leave_count == n);
}

// Entities 1 to n, each too far from the next to be seen from it.
static World countryside(uint64_t n) {
    World world = plaza(0);
    for (uint64_t id = 1; id <= n; id++) {
        MUST(world.add_entity(id, {static_cast<double>(id % 300) * 300, 0, static_cast<double>(id / 300 + 1) * 300}));
    }
    return world;
}

// These take half of n, to stay within an observer's limits.
static void world_with_many_sources(uint64_t n) {
    World world = countryside(n / 2);
    for (uint64_t id = 1; id <= n / 2; id++) {
        MUST(world.add_observer(id + 1));
        MUST(world.set_foci(id + 1, {following(id)}));
        MUST(world.share(1, id + 1));
    }
    REQUIRE(MUST(world.tick()).enter_count == n);
    for (uint64_t id = 1; id <= n / 2; id++) MUST(world.unshare(1, id + 1));
    REQUIRE(MUST(world.tick()).leave_count == n / 2);
}

static void world_with_many_views(uint64_t n) {
    World world = countryside(n / 2);
    std::vector<nearcast_view> views;
    for (uint64_t id = 1; id <= n / 2; id++) views.push_back(view_of(following(id)));
    MUST(world.set_views(1, views));
    REQUIRE(MUST(world.tick()).enter_count == n / 2);
    for (uint64_t id = 1; id <= n / 2; id++) move(world, id, static_cast<double>(id) * 300);
    REQUIRE(MUST(world.tick()).change_count == 0);
    MUST(world.set_views(1, {views.data(), n / 4}));
    REQUIRE(MUST(world.tick()).leave_count == n / 4);
}

static void world_with_many_groups(uint64_t n) {
    World world = plaza(n);
    Numbers groups;
    for (uint64_t id = 1; id <= n; id++) MUST(world.set_entity_group(id, same_low_bits(id)));
    for (uint64_t id = 1; id <= n / 2; id++) groups.push_back(same_low_bits(id));
    MUST(world.set_observer_groups(1, groups));
    REQUIRE(MUST(world.tick()).enter_count == n / 2);
    MUST(world.set_observer_groups(1, {}));
    REQUIRE(MUST(world.tick()).leave_count == n / 2);
}

// Plays `n` ticks, each of which lists one update. The link waits 100 ticks for an answer.
static World unanswered_lists(uint64_t n) {
    World world = plaza(1);
    MUST(world.enable_updates());
    MUST(world.set_observer_link(1, NEARCAST_UNLIMITED_BYTES, 100));
    MUST(world.tick());
    for (uint64_t turn = 0; turn < n; turn++) {
        MUST(world.touch({1}, {1}));
        MUST(world.tick());
    }
    return world;
}

static void world_with_a_client_that_never_answers(uint64_t n) {
    const nearcast_link_stats link = MUST(unanswered_lists(n).get_link_stats(1));
    REQUIRE(link.lists_unanswered == 100 && link.lists_timed_out == n - 100);
}

static void world_with_a_client_that_answers_everything_twice(uint64_t n) {
    World world = unanswered_lists(n);
    for (uint64_t turn = 0; turn < 2 * n; turn++) REQUIRE(MUST(world.acknowledge({{1, turn % n + 2, 1, 0}})).skipped == 0);
    const nearcast_link_stats link = MUST(world.get_link_stats(1));
    REQUIRE(link.lists_unanswered == 0 && link.lists_lost == 100);
}

// Owners 1 to n are given by `owner`, and definition i must find `owner_of(i)`.
template <class Owner, class Definition, class Answer>
static void resolve(uint64_t n, Owner owner, Definition definition, Answer owner_of) {
    std::vector<nearcast_owner_candidate> owners;
    std::vector<nearcast_owner_definition> definitions;
    std::vector<nearcast_owner_result> results(n);
    for (uint64_t i = 1; i <= n; i++) {
        owners.push_back(owner(i, static_cast<float>(i)));
        definitions.push_back(definition(i, static_cast<float>(i)));
    }
    MUST(MUST(Resolver::create()).find(owners, definitions, results));
    for (uint64_t i = 1; i <= n; i++) REQUIRE(owner_of(i, results[i - 1].owner));
}

using Candidate = nearcast_owner_candidate;
using Definition = nearcast_owner_definition;
constexpr uint32_t CURVE = NEARCAST_OWNER_CURVE;

static void owners_at_one_point(uint64_t n) {
    resolve(
        n, [](uint64_t i, float) { return Candidate{i, 1, {}, {}, i % 2 ? CURVE : 0}; },
        [](uint64_t i, float x) { return Definition{0, 1, {i % 2 ? x : 0, 0, 0}, {}, 0}; },
        [](uint64_t i, uint64_t owner) { return owner == 2 - i % 2; });
}

static void owners_that_start_at_one_point(uint64_t n) {
    resolve(
        n, [](uint64_t i, float x) { return Candidate{i, 1, {}, {x, 0, 0, 0}, CURVE}; },
        [](uint64_t, float x) { return Definition{0, 1, {}, {x, 0, 0.25f, 0}, 0}; },
        std::equal_to<>());
}

template <Naming name>
static void owners_of_prefabs(uint64_t n) {
    resolve(
        n, [](uint64_t i, float) { return Candidate{i, name(i), {}, {}, CURVE}; },
        [](uint64_t i, float) { return Definition{0, name(i), {1, 0, 0}, {}, 0}; },
        std::equal_to<>());
}

static void owners_in_a_ring(uint64_t n) {
    resolve(
        n,
        [](uint64_t i, float x) {
            return Candidate{i, 1, {}, {900 * std::cos(x), 0, 900 * std::sin(x), 0}, CURVE};
        },
        [](uint64_t, float x) { return Definition{0, 1, {}, {x * 1e-9f, 0, 0, 0}, 0}; },
        [](uint64_t, uint64_t owner) { return owner != 0; });
}

// All come due at one time, and are spawned a few at a time.
template <Naming name>
static void spawners(uint64_t n) {
    Queue queue = MUST(Queue::create(1));
    Scheduler scheduler = MUST(Scheduler::create());
    nearcast_respawn respawns[10];
    for (uint64_t i = n; i > 0; i--) {
        MUST(queue.add({{name(i), 1, 0, 5, 5, 1, 1}}));
        MUST(scheduler.refresh({name(i)}, {1u}));
    }
    for (uint64_t i = 0; i < n; i += 10) REQUIRE(MUST(queue.tick(5, respawns)).respawns.size() == 10);
    for (uint64_t i = 1; i <= n; i++) {
        MUST(queue.remove({name(i)}));
        MUST(scheduler.unregister({name(i)}));
    }
}

constexpr uint64_t MILLION = 1000000;

static const struct {
    const char *name;
    void (*run)(uint64_t n);
    uint64_t largest = MILLION / 10;
    // 2 marks the costs that docs/limits.md admits.
    int power = 1;
} SHAPES[] = {
    {"index_chain_from_the_top", index_tree<from_the_top>, MILLION},
    {"index_chain_from_the_bottom", index_tree<from_the_bottom>, MILLION},
    {"index_chain_by_halves", index_tree<by_halves>},
    {"index_passengers", index_tree<passengers>, MILLION},
    {"index_one_region_same_low_bits", index_crowd<same_low_bits>, MILLION},
    {"index_one_region_same_high_bits", index_crowd<same_high_bits>},
    {"publish_chain_from_the_top", publish_tree<from_the_top>, MILLION},
    {"publish_chain_from_the_bottom", publish_tree<from_the_bottom>, MILLION},
    {"publish_chain_of_arrivals", publish_chain_of_arrivals, 3000, 2},
    {"publish_chain_from_the_top_one_at_a_time", publish_tree<from_the_top, ONE_AT_A_TIME>},
    {"publish_chain_from_the_bottom_one_at_a_time", publish_tree<from_the_bottom, ONE_AT_A_TIME>},
    {"publish_passengers_one_at_a_time", publish_tree<passengers, ONE_AT_A_TIME>, MILLION},
    {"publish_one_region_same_low_bits", publish_crowd<same_low_bits>},
    {"publish_one_region_same_high_bits", publish_crowd<same_high_bits>},
    {"publish_sticky_passengers", publish_sticky_passengers},
    {"publish_heartbeats", publish_heartbeats},
    {"wide_masks", wide_masks},
    {"subscriptions_same_low_bits", subscriptions<same_low_bits>},
    {"world_chain_from_the_top", world_tree<from_the_top>, MILLION},
    {"world_chain_from_the_bottom", world_tree<from_the_bottom>, MILLION},
    {"world_chain_by_halves", world_tree<by_halves>},
    {"world_passengers", world_tree<passengers>, MILLION},
    {"world_one_cell_same_low_bits", world_crowd<same_low_bits>, MILLION},
    {"world_one_cell_same_high_bits", world_crowd<same_high_bits>},
    {"world_observers_at_one_point", world_audience<same_low_bits>},
    {"world_of_scopes", world_of_scopes},
    {"world_with_one_owner", world_with_one_owner},
    {"world_with_a_claimed_chain", world_with_a_claimed_chain},
    {"world_with_a_backlog", world_with_a_backlog},
    {"world_changing_one_passenger", world_changing_one_passenger},
    {"world_sources_from_the_top", world_sources<from_the_top>},
    {"world_sources_from_the_bottom", world_sources<from_the_bottom>},
    {"world_sources_by_halves", world_sources<by_halves>},
    {"world_spectators", world_sources<passengers>},
    {"world_with_late_spectators", world_with_late_spectators},
    {"world_with_an_override_on_all_that_is_held", world_with_an_override_on_all_that_is_held},
    {"world_with_many_sources", world_with_many_sources},
    {"world_with_idle_spectators", world_with_idle_spectators},
    {"world_with_many_views", world_with_many_views},
    {"world_with_many_groups", world_with_many_groups},
    {"world_with_a_client_that_never_answers", world_with_a_client_that_never_answers},
    {"world_with_a_client_that_answers_everything_twice", world_with_a_client_that_answers_everything_twice},
    {"owners_at_one_point", owners_at_one_point, MILLION},
    {"owners_that_start_at_one_point", owners_that_start_at_one_point},
    {"owners_same_low_bits", owners_of_prefabs<same_low_bits>},
    {"owners_same_high_bits", owners_of_prefabs<same_high_bits>},
    {"owners_in_a_ring", owners_in_a_ring, 3000, 2},
    {"spawners_one_deadline_same_low_bits", spawners<same_low_bits>},
    {"spawners_one_deadline_same_high_bits", spawners<same_high_bits>},
};

int main(int count, char **words) {
    const std::string wanted = count == 3 ? words[1] : "";
    bool has_run = false;
    for (const auto &shape : SHAPES) {
        if (count == 1) {
            printf("%s %llu %d\n", shape.name, static_cast<unsigned long long>(shape.largest), shape.power);
        } else if (wanted == shape.name || wanted == "all") {
            shape.run(strtoull(words[2], nullptr, 10));
            has_run = true;
        }
    }
    return count > 1 && !has_run;
}
