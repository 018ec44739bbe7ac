// A wolf runs up to a player, and away again.
#include <cstdlib>
#include <iostream>
#include <nearcast.hpp>
#include <vector>

constexpr uint64_t ALICE = 1, HERO = 10, WOLF = 11;

struct Unit {
    uint64_t id;
    float position[3];
};

// Stops at a refused call. A server would log the message and carry on.
template <class T>
T must(nearcast::Result<T> result) {
    if (!result.ok()) {
        std::cerr << result.message().c_str() << '\n';
        std::exit(1);
    }
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

int main() {
    nearcast::WorldOptions options;
    options.radius = 100;
    nearcast::World world = must(nearcast::World::create(options));
    std::vector<Unit> units = {{HERO, {0, 0, 0}}, {WOLF, {500, 0, 0}}};
    must(world.add_entities(units, &Unit::id, &Unit::position));
    must(world.add_observer(ALICE));
    must(world.set_foci(ALICE, {nearcast::following(HERO)}));

    nearcast::WorldChanges changes;
    for (float x : {500.f, 80.f, 110.f, 300.f}) {
        std::cout << "The wolf is at " << x << ".\n";
        units[1].position[0] = x;
        const auto report = must(world.set_positions(units, &Unit::id, &Unit::position));
        if (report.skipped > 0) std::cerr << nearcast::last_error().c_str() << '\n';
        must(world.tick());
        must(world.read_changes(changes));
        for (const nearcast::WorldChange change : changes) {
            for (uint64_t entity : change.leaves)
                std::cout << "  Tell client " << change.observer << " to despawn " << entity << ".\n";
            for (uint64_t entity : change.enters)
                std::cout << "  Tell client " << change.observer << " to spawn " << entity << ".\n";
        }
    }
    std::cout << must(world.explain_text(ALICE, WOLF)).c_str() << '\n';
}
