// Fog of war as an RTS would write it: a counting sort of all units by cell on every tick, and a
// bit for each team on each unit. It has the world's margin and linger, and checks no input.
#pragma once

#include "cases.hpp"

constexpr uint32_t TEAMS = 8, PLAYERS_IN_A_TEAM = 4, LEAST_SIGHT = 15, MOST_SIGHT = 60;

inline uint32_t team_of(uint32_t unit) { return unit % TEAMS; }

// In metres.
inline uint32_t sight_of(uint32_t unit) { return LEAST_SIGHT + unit / TEAMS % (MOST_SIGHT + 1 - LEAST_SIGHT); }

inline uint64_t player_id(uint32_t team, uint32_t nth) { return 1 + team * PLAYERS_IN_A_TEAM + nth; }

class TeamGrid {
public:
    Lists lists;

    // Cells are 2^shift steps wide.
    TeamGrid(const Game &game, int shift)
        : cell_shift(shift), edge(workload_edge(&game)), columns(static_cast<uint32_t>(2 * edge >> shift) + 1),
          starts(columns * columns + 1), cells(game.shape.entities), sorted(game.shape.entities),
          in_sight(game.shape.entities), units(game.shape.entities) {}

    void tick(const Game &game) {
        sort_by_cell(game);
        std::fill(in_sight.begin(), in_sight.end(), 0u);
        for (const Entry viewer : sorted) {
            const int32_t outer = viewer.sight + MARGIN_STEPS;
            const uint32_t near_bit = 1u << team_of(viewer.unit), margin_bit = near_bit << TEAMS;
            visit(viewer, outer, [&](uint32_t place, int32_t d2) {
                in_sight[place] |= (d2 <= viewer.sight * viewer.sight) * near_bit | (d2 <= outer * outer) * margin_bit;
            });
        }
        for (uint32_t place = 0; place < sorted.size(); place++) decide(sorted[place], in_sight[place]);
        make_lists(game);
    }

private:
    struct Entry {
        int32_t x, z, sight;
        uint32_t unit;
    };
    struct Unit {
        // A bit for each team.
        uint8_t held = 0, changed = 0, lingering = 0;
        std::array<uint8_t, TEAMS> lingered{};
    };

    int cell_shift;
    int32_t edge;
    uint32_t columns;
    std::vector<uint32_t> starts, cells;
    std::vector<Entry> sorted;
    // Beside `sorted`: the teams within the enter radius, and above them those within the leave radius.
    std::vector<uint32_t> in_sight;
    std::vector<Unit> units;
    std::array<std::vector<uint64_t>, TEAMS> leaves, enters;

    uint32_t line(int32_t steps) const {
        return static_cast<uint32_t>(std::clamp(steps, -edge, edge) + edge) >> cell_shift;
    }

    void sort_by_cell(const Game &game) {
        std::fill(starts.begin(), starts.end(), 0u);
        for (uint32_t unit = 0; unit < units.size(); unit++) {
            cells[unit] = line(game.actors[unit].at[2]) * columns + line(game.actors[unit].at[0]);
            starts[cells[unit]]++;
        }
        // Each cell's end, which becomes its start as the cell is filled from the back.
        for (size_t cell = 1; cell < starts.size(); cell++) starts[cell] += starts[cell - 1];
        for (uint32_t unit = 0; unit < units.size(); unit++) {
            const int32_t *at = game.actors[unit].at;
            const int32_t sight = static_cast<int32_t>(sight_of(unit) * STEPS_PER_METRE);
            sorted[--starts[cells[unit]]] = {at[0], at[2], sight, unit};
        }
    }

    template <class Visitor>
    void visit(const Entry centre, int32_t reach, Visitor visitor) const {
        const uint32_t left = line(centre.x - reach), right = line(centre.x + reach), bottom = line(centre.z + reach);
        for (uint32_t row = line(centre.z - reach); row <= bottom; row++) {
            const uint32_t end = starts[row * columns + right + 1];
            for (uint32_t place = starts[row * columns + left]; place < end; place++) {
                const int32_t x = sorted[place].x - centre.x, z = sorted[place].z - centre.z;
                visitor(place, x * x + z * z);
            }
        }
    }

    void decide(const Entry &entry, uint32_t sight) {
        Unit &unit = units[entry.unit];
        const uint8_t seen = static_cast<uint8_t>(sight | (unit.held & sight >> TEAMS));
        uint8_t lingering = unit.held & ~seen;
        if (lingering != 0) {
            lingering &= teams_within_twice_the_leave_radius(entry);
            for (uint32_t team = 0; team < TEAMS; team++) {
                if (!(unit.lingering >> team & 1)) unit.lingered[team] = 0;
                if (unit.lingered[team]++ == LINGER_TICKS) lingering &= ~(1u << team);
            }
        }
        unit.lingering = lingering;
        unit.changed = unit.held ^ (seen | lingering);
        unit.held = seen | lingering;
    }

    uint32_t teams_within_twice_the_leave_radius(const Entry &entry) const {
        uint32_t teams = 0;
        visit(entry, 2 * (MOST_SIGHT * STEPS_PER_METRE + MARGIN_STEPS), [&](uint32_t place, int32_t d2) {
            const int32_t reach = 2 * (sorted[place].sight + MARGIN_STEPS);
            teams |= uint32_t{d2 <= reach * reach} << team_of(sorted[place].unit);
        });
        return teams;
    }

    // Units are by ascending id, so the lists are too.
    void make_lists(const Game &game) {
        for (uint32_t unit = 0; unit < units.size(); unit++) {
            for (uint32_t team = 0; units[unit].changed >> team != 0; team++) {
                if (!(units[unit].changed >> team & 1)) continue;
                (units[unit].held >> team & 1 ? enters : leaves)[team].push_back(game.actors[unit].id);
            }
        }
        lists.clear();
        for (uint32_t team = 0; team < TEAMS; team++) {
            for (uint32_t nth = 0; nth < PLAYERS_IN_A_TEAM; nth++) {
                lists.add(player_id(team, nth), leaves[team], enters[team]);
            }
            leaves[team].clear();
            enters[team].clear();
        }
    }
};
