// Eight teams see through their units, and four players share each team. Against a plain grid.
#include "team_grid.hpp"

namespace {

constexpr uint64_t FIRST_TEAM = 1000;

Run play_nearcast(const workload_shape &shape) {
    Game game(shape);
    const size_t observers = TEAMS * (1 + PLAYERS_IN_A_TEAM);
    workload_make_room(&game, observers, observers * shape.entities);
    for (uint32_t team = 0; team < TEAMS; team++) {
        std::vector<nearcast_view> views;
        for (uint32_t unit = 0; unit < shape.entities; unit++) {
            if (team_of(unit) != team) continue;
            views.emplace_back().entity = game.actors[unit].id;
            views.back().radius = sight_of(unit);
        }
        MUST(nearcast_world_add_observer(game.world, FIRST_TEAM + team, nullptr));
        MUST(nearcast_world_set_views(game.world, FIRST_TEAM + team, views.data(), views.size()));
        for (uint32_t nth = 0; nth < PLAYERS_IN_A_TEAM; nth++) {
            MUST(nearcast_world_add_observer(game.world, player_id(team, nth), nullptr));
            MUST(nearcast_world_share(game.world, player_id(team, nth), FIRST_TEAM + team));
        }
    }
    Run run;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] { workload_play(&game); });
        for (size_t n = 0; n < game.change_count; n++) {
            if (game.changes[n].observer < FIRST_TEAM) run.tally(game, game.changes[n], game.ids);
        }
    }
    return run;
}

Run play_grid(const workload_shape &shape, int cell_shift) {
    Game game(shape);
    TeamGrid grid(game, cell_shift);
    Run run;
    while (game.tick < TICKS) {
        workload_plan(&game);
        run.time(game, [&] { grid.tick(game); });
        for (const auto &change : grid.lists.changes) run.tally(game, change, grid.lists.ids.data());
    }
    return run;
}

}  // namespace

void rts(const std::string &name, Size size) {
    const uint32_t units = TEAMS * by_size(size, 100u, 2000u, 20000u), half_width = by_size(size, 447u, 2000u, 6325u);
    const workload_shape shape = {"rts", units, 0, half_width, 0, 0, 1, 0, 0, PLAIN, {}};
    // The grid gets the best of cells of 32, 64 and 128 m.
    const auto play_best_grid = [&] {
        Run best;
        for (int cell_shift : {11, 12, 13}) keep_best(best, play_grid(shape, cell_shift), name);
        return best;
    };
    compare(name, by_size(size, 1, 3, 1), [&] { return play_nearcast(shape); }, "grid", play_best_grid);
}
