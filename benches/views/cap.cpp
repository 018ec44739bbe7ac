// Everyone in `crowd` has a cap. Against a host that selects the nearest from what an uncapped world holds.
#include "cases.hpp"

namespace {

// It finds an id by indexing an array, and packs a rank into one word, which is in its favour.
class HostCap {
public:
    Lists lists;

    HostCap(const Game &game, uint32_t count)
        : most(count), places(workload_id_limit(&game.shape)), shown(game.shape.observers), held(game.shape.entities) {}

    void tick(const Game &game) {
        for (const workload_actor *actor = game.actors; actor < game.actors + game.shape.entities; actor++) {
            places[actor->id] = {actor->at[0], actor->at[2], 0};
        }
        lists.clear();
        for (uint32_t player = 0; player < shown.size(); player++) select(game, player);
    }

private:
    struct Place {
        int32_t x, z;
        // By the player at hand.
        uint32_t is_shown;
    };

    uint32_t most;
    std::vector<Place> places;
    std::vector<std::vector<uint64_t>> shown;
    std::vector<uint64_t> held, chosen, leaves, enters;

    void select(const Game &game, uint32_t player) {
        size_t count;
        MUST(nearcast_world_held(game.world, player + 1, held.data(), held.size(), &count));
        const uint64_t character = game.actors[player].id;
        const Place focus = places[character];
        std::vector<uint64_t> &before = shown[player];
        for (uint64_t id : before) places[id].is_shown = 1;
        // Each id gets its rank above it. A player's own character comes first, and takes no place.
        for (size_t n = 0; n < count; n++) {
            const Place &place = places[held[n]];
            const double x = place.x - focus.x, z = place.z - focus.z;
            const int64_t is_new = 1 - place.is_shown, distance = static_cast<int64_t>(std::sqrt(x * x + z * z));
            const int64_t rank = 2 * (1 + distance + is_new * MARGIN_STEPS) + is_new;
            held[n] |= static_cast<uint64_t>(rank * (held[n] != character)) << 32;
        }
        const auto cut = held.begin() + static_cast<ptrdiff_t>(std::min<size_t>(count, most + 1));
        std::nth_element(held.begin(), cut, held.begin() + static_cast<ptrdiff_t>(count));

        chosen.clear();
        enters.clear();
        for (auto rank = held.begin(); rank < cut; ++rank) {
            const uint64_t id = static_cast<uint32_t>(*rank);
            if (!std::exchange(places[id].is_shown, 0)) enters.push_back(id);
            chosen.push_back(id);
        }
        leaves.clear();
        for (uint64_t id : before) {
            if (std::exchange(places[id].is_shown, 0)) leaves.push_back(id);
        }
        before.swap(chosen);
        std::sort(leaves.begin(), leaves.end());
        std::sort(enters.begin(), enters.end());
        lists.add(player + 1, leaves, enters);
    }
};

Run play_nearcast(const workload_shape &shape, uint32_t most) {
    Game game(shape);
    for (uint64_t observer = 1; observer <= shape.observers; observer++) {
        MUST(nearcast_world_set_observer_cap(game.world, observer, most, 1));
    }
    Run run;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] { workload_play(&game); });
        for (size_t n = 0; n < game.change_count; n++) run.tally(game, game.changes[n], game.ids);
    }
    return run;
}

Run play_host(const workload_shape &shape, uint32_t most) {
    Game game(shape);
    HostCap host(game, most);
    Run run;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] {
            workload_send(&game);
            // It has no use for the world's own lists.
            MUST(nearcast_world_tick(game.world, nullptr));
            host.tick(game);
        });
        for (const auto &change : host.lists.changes) run.tally(game, change, host.lists.ids.data());
    }
    return run;
}

}  // namespace

// Ten times the size is ten times the pairs.
void cap(const std::string &name, Size size) {
    workload_shape shape = *workload_named("crowd");
    shape.entities = shape.observers = by_size(size, 100u, 2000u, 6325u);
    const uint32_t most = size == Size::tiny ? 10 : 100;
    compare(name, by_size(size, 1, 2, 1), [&] { return play_nearcast(shape, most); }, "host",
            [&] { return play_host(shape, most); });
}
