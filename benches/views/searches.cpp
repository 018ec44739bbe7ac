// A batch of searches around every tenth entity of `mmo`. It comes right after a tick, so whatever it
// must build first is timed. `benches/peers/src/searches.rs` asks the same, and gives the same checksum.
#include "cases.hpp"

namespace {

constexpr uint32_t SEARCH_TICKS = 3, ENTITIES_FOR_EACH_SEARCH = 10, MOST_FOUND_ON_AVERAGE = 100;
// A prime, so that one search is nowhere near the last.
constexpr size_t STRIDE = 7919;

void search(const std::string &name, Size size, double radius, uint32_t most) {
    Game game(*workload_named(by_size(size, "tiny", "mmo", "mmo-x10")));
    std::vector<nearcast_search> searches(game.shape.entities / ENTITIES_FOR_EACH_SEARCH);
    std::vector<nearcast_world_list> lists(searches.size());
    std::vector<uint64_t> ids(searches.size() * MOST_FOUND_ON_AVERAGE);
    std::vector<uint32_t> actor_of(workload_id_limit(&game.shape));
    const auto centre = [&](size_t n) {
        return workload_root_position(&game, static_cast<uint32_t>(n * STRIDE % game.shape.entities));
    };

    double best = HUGE_VAL;
    uint64_t checksum = 0;
    size_t found = 0;
    while (game.tick < SEARCH_TICKS) {
        workload_plan(&game);
        workload_play(&game);
        for (size_t n = 0; n < searches.size(); n++) {
            searches[n] = {0, {workload_metres(centre(n)[0]), 0, workload_metres(centre(n)[2])}, radius, 0, most, 0};
        }
        const double start = now_ns();
        MUST(nearcast_world_find_entities(game.world, searches.data(), searches.size(), lists.data(), ids.data(),
                                          ids.size(), &found));
        best = std::min(best, now_ns() - start);

        for (uint32_t index = 0; index < game.shape.entities; index++) actor_of[game.actors[index].id] = index;
        for (size_t n = 0; n < searches.size(); n++) {
            for (uint64_t place = 0; place < lists[n].count; place++) {
                const uint32_t actor = actor_of[ids[lists[n].first + place]];
                const int64_t d2 = workload_ground_d2(workload_root_position(&game, actor), centre(n));
                // The peers break ties in their own way, so the nearest count by place and distance.
                checksum += mix64(mix64(mix64(n) + (most > 0 ? place : actor)) + static_cast<uint64_t>(d2));
            }
        }
    }
    char note[128];
    snprintf(note, sizeof note, "entries=%zu checksum=%#" PRIx64, found, checksum);
    print_result(name.c_str(), "nearcast", 1, best, note);
}

}  // namespace

void search_within(const std::string &name, Size size) { search(name, size, 30, 0); }

void search_nearest(const std::string &name, Size size) { search(name, size, 120, 8); }
