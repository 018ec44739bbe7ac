// A fixed-step server: the game's own array, its own threads, and a queue that refills the camps.
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "example.h"
#include "job_system.hpp"
#include "nearcast.hpp"

constexpr int64_t STEP_MS = 50, TICKS = 400;
constexpr uint32_t PLAYERS = 8, CAMPS = 64, WOLVES_PER_CAMP = 5, PARTS = 8;
// Fields. The first is the one that a move touches.
constexpr uint32_t POSITION = 1, HEALTH = 2;

// A server would log the message and carry on.
template <class T>
T must(nearcast::Result<T> result) {
    if (!result.ok()) {
        std::fprintf(stderr, "%s\n", result.message().c_str());
        std::exit(1);
    }
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

struct Vector {
    float x, y, z;
};

struct Unit {
    uint64_t id;
    Vector position;
    int health;
    uint64_t camp;
    uint32_t changed = 0;
};

struct Server {
    nearcast::World world;
    nearcast::Queue queue;
    nearcast::WorldChanges changes;
    nearcast::UpdateLists update_lists;
    JobSystem jobs{3};
    // The players come first, and each is the observer with its own id.
    std::vector<Unit> units;
    uint64_t last_id = 0, respawned = 0;
    // Stands in for the network: how many entities each client has been told of.
    std::array<size_t, PLAYERS + 1> known{};
    uint32_t fields_sent = 0;

    Server() {
        nearcast::WorldOptions options;
        options.radius = 150;
        world = must(nearcast::World::create(options));
        must(world.enable_updates());
        queue = must(nearcast::Queue::create(/* seed */ 1));

        units.reserve(PLAYERS + CAMPS * WOLVES_PER_CAMP);
        for (uint32_t i = 0; i < PLAYERS; i++) {
            const uint64_t player = spawn({0, 0, 100.0f * i}, 0);
            must(world.add_observer(player));
            must(world.set_foci(player, {nearcast::following(player)}));
        }
        for (uint64_t camp = 1; camp <= CAMPS; camp++) {
            nearcast_spawner spawner{};
            spawner.id = camp;
            spawner.cap = WOLVES_PER_CAMP;
            spawner.delay_min = 500;
            spawner.delay_max = 3000;
            must(queue.add({spawner}));
        }
    }

    uint64_t spawn(Vector at, uint64_t camp) {
        units.push_back({++last_id, at, 20, camp});
        must(world.add_entity(last_id, {at.x, at.y, at.z}));
        return last_id;
    }

    void refill_camps(int64_t now) {
        std::array<nearcast_respawn, 32> room;
        for (const nearcast_respawn &due : must(queue.tick(now, room)).respawns) {
            const Vector at{100.0f * (due.id % 8), 0, 100.0f * ((due.id - 1) / 8)};
            for (uint32_t i = 0; i < due.count; i++) spawn(at, due.id);
            respawned += due.count;
        }
    }

    // Players run east, and wolves near their path die.
    void simulate() {
        for (uint32_t i = 0; i < PLAYERS; i++) units[i].position.x += 1.5f;
        for (size_t i = units.size(); i-- > PLAYERS;) {
            Unit &wolf = units[i];
            if (std::fabs(wolf.position.x - units[0].position.x) > 30) continue;
            wolf.changed |= HEALTH;
            if (--wolf.health > 0) continue;
            must(world.remove_entity(wolf.id));
            must(queue.despawned_objects({wolf.camp}, {wolf.id}));
            wolf = units.back();
            units.pop_back();
        }
    }

    void replicate() {
        const auto report = must(world.set_positions(units, &Unit::id, &Unit::position));
        if (report.skipped > 0) std::puts(nearcast::last_error().c_str());
        must(world.touch(units, &Unit::id, &Unit::changed));
        for (Unit &unit : units) unit.changed = 0;

        must(world.begin_tick(PARTS));
        jobs.run(PARTS, [this](uint32_t part) { must(world.run_part(part)); });
        must(world.end_tick());

        must(world.read_changes(changes));
        for (const nearcast::WorldChange change : changes) {
            for (uint64_t entity : change.leaves) send_despawn(change.observer, entity);
            for (uint64_t entity : change.enters) send_spawn(change.observer, entity);
        }

        must(world.read_updates(update_lists));
        for (const nearcast::UpdateList list : update_lists) {
            for (const nearcast_update &update : list.updates) send_update(list.observer, update);
        }
    }

    void send_despawn(uint64_t player, uint64_t /* entity */) { known[player]--; }
    void send_spawn(uint64_t player, uint64_t /* entity */) { known[player]++; }
    void send_update(uint64_t /* player */, nearcast_update update) { fields_sent |= update.fields; }
};

// With any argument it keeps to the clock. Without, it runs as fast as it can.
int main(int argc, char **) {
    Server server;
    const auto start = std::chrono::steady_clock::now();
    for (int64_t now = 0; now < TICKS * STEP_MS; now += STEP_MS) {
        if (argc > 1) std::this_thread::sleep_until(start + std::chrono::milliseconds(now));
        server.refill_camps(now);
        server.simulate();
        server.replicate();
    }

    nearcast::List<uint64_t> held;
    for (uint64_t player = 1; player <= PLAYERS; player++) {
        must(server.world.held(player, held));
        EXPECT(held.size() > 1 && held.size() == server.known[player]);
    }
    EXPECT(server.respawned > CAMPS * WOLVES_PER_CAMP);
    EXPECT(server.fields_sent == (POSITION | HEALTH));
    std::printf("%d wolves spawned in %d ticks\n", int(server.respawned), int(TICKS));

    nearcast::PictureOptions options;
    options.observer = 1;
    nearcast::List<char> svg;
    must(server.world.picture(svg, options));
    EXPECT(svg[0] == '<');
}
