// In `mmo`, every fourth entity is in one of many groups, and each player in 100 of them. Against
// `mmo` with no groups, whose lists must be the same once those of other groups are struck out.
#include "cases.hpp"

namespace {

struct Guilds {
    uint32_t count, for_each_player;

    // Players, ships and crews are everybody's, or a group would hide more than its own members.
    uint64_t of_actor(const workload_shape &shape, uint32_t index, uint64_t id) const {
        return index >= shape.observers + 10 * shape.ships && index % 4 == 2 ? 1 + mix64(id) % count : 0;
    }

    uint64_t of_player(uint64_t observer, uint32_t nth) const { return 1 + (mix64(observer) % count + nth) % count; }

    bool admits(uint64_t observer, uint64_t group) const {
        return group == 0 || (group + count - of_player(observer, 0)) % count < for_each_player;
    }
};

Run play(const workload_shape &shape, Guilds guilds, bool has_groups) {
    Game game(shape);
    std::vector<uint64_t> group_of(workload_id_limit(&shape)), own(guilds.for_each_player);
    const auto enrol = [&](uint32_t index) {
        const uint64_t id = game.actors[index].id, group = group_of[id] = guilds.of_actor(shape, index, id);
        if (has_groups && group != 0) MUST(nearcast_world_set_entity_group(game.world, id, group));
    };
    for (uint32_t index = 0; index < shape.entities; index++) enrol(index);
    for (uint64_t observer = 1; has_groups && observer <= shape.observers; observer++) {
        for (uint32_t nth = 0; nth < own.size(); nth++) own[nth] = guilds.of_player(observer, nth);
        MUST(nearcast_world_set_observer_groups(game.world, observer, own.data(), own.size()));
    }
    const auto counts = [&](uint64_t observer, uint64_t id) {
        return has_groups || guilds.admits(observer, group_of[id]);
    };
    Run run;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] {
            workload_send(&game);
            for (size_t n = 0; n < game.respawn_count; n++) enrol(game.respawns[n].index);
            workload_tick(&game);
        });
        for (size_t n = 0; n < game.change_count; n++) run.tally(game, game.changes[n], game.ids, counts);
    }
    return run;
}

}  // namespace

void groups(const std::string &name, Size size) {
    const workload_shape &shape = *workload_named(by_size(size, "tiny", "mmo", "mmo-x10"));
    const Guilds guilds = by_size<Guilds>(size, {100, 10}, {10000, 100}, {100000, 100});
    compare(name, by_size(size, 1, 3, 1), [&] { return play(shape, guilds, true); }, "plain",
            [&] { return play(shape, guilds, false); });
}
