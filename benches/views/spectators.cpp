// Spectators share one player of `mmo`. Against `mmo` alone, whose player's lists they must get.
#include "cases.hpp"

namespace {

// The one nearest to the middle of a cluster, so that it has much to share.
uint64_t busy_player(const Game &game) {
    const int32_t middle[3] = {game.centres[0][0], 0, game.centres[0][1]};
    const auto d2 = [&](uint32_t player) { return workload_ground_d2(workload_root_position(&game, player), middle); };
    uint32_t best = 0;
    for (uint32_t player = 1; player < game.shape.observers; player++) best = d2(player) < d2(best) ? player : best;
    return best + 1;
}

Run play(const workload_shape &shape, uint32_t count, bool has_spectators) {
    Game game(shape);
    const uint64_t source = busy_player(game), first = shape.observers + 1;
    workload_make_room(&game, shape.observers + count, game.id_capacity + size_t{count} * 4000);
    nearcast_observer_options options;
    MUST(nearcast_observer_options_init(&options, sizeof options));
    options.layers = 3;
    for (uint64_t spectator = first; has_spectators && spectator < first + count; spectator++) {
        MUST(nearcast_world_add_observer(game.world, spectator, &options));
        MUST(nearcast_world_share(game.world, spectator, source));
    }
    Run run, copies;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] { workload_play(&game); });
        for (size_t n = 0; n < game.change_count; n++) {
            nearcast_world_change change = game.changes[n];
            run.tally(game, change, game.ids);
            if (has_spectators || change.observer != source) continue;
            for (change.observer = first; change.observer < first + count; change.observer++) {
                copies.tally(game, change, game.ids);
            }
        }
    }
    // The copies are not among the entries, since no time was spent on them.
    run.checksum += copies.checksum;
    return run;
}

}  // namespace

// Ten times the size is ten times the spectators, in the same world.
void spectators(const std::string &name, Size size) {
    const workload_shape &shape = *workload_named(size == Size::tiny ? "tiny" : "mmo");
    const uint32_t count = by_size(size, 10u, 1000u, 10000u);
    // The figure is the difference of two times, which needs more turns than a ratio.
    compare(name, by_size(size, 1, 4, 2), [&] { return play(shape, count, true); }, "plain",
            [&] { return play(shape, count, false); });
}
