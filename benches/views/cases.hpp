// What the cases about views share.
#pragma once

#include "world_workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

enum class Size { tiny, usual, ten_times };

template <class T>
T by_size(Size size, T tiny, T usual, T ten_times) {
    return size == Size::tiny ? tiny : size == Size::usual ? usual : ten_times;
}

// The workloads' settings, as a peer needs them.
constexpr int32_t MARGIN_STEPS = 16 * STEPS_PER_METRE;
constexpr uint32_t LINGER_TICKS = 10;

// Fewer than a World workload's, so that the large sizes take seconds. The last ones are timed.
constexpr uint32_t TICKS = 30, TIMED_TICKS = 10;

// A workload that frees itself. Everyone joins on its first tick, at any size.
struct Game : workload {
    explicit Game(const workload_shape &of) {
        nearcast_world_options options = workload_threads(1);
        options.max_enters = UINT32_MAX;
        workload_start(this, &of, options);
    }
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;
    ~Game() { workload_finish(this); }
};

// One play of a case by one subject.
struct Run {
    std::array<double, TICKS> times{};
    uint64_t checksum = 0, timed_entries = 0, timed_blocks = 0;

    template <class Work>
    void time(const Game &game, Work work) {
        const double start = now_ns();
        work();
        times[game.tick - 1] = now_ns() - start;
        nearcast_world_stats stats;
        MUST(nearcast_world_get_stats(game.world, &stats, sizeof stats));
        if (is_timed(game)) timed_blocks += stats.blocks_scanned;
    }

    // Adds the entries that `counts(observer, id)` accepts to the checksum.
    template <class Filter>
    void tally(const Game &game, const nearcast_world_change &change, const uint64_t *ids, Filter counts) {
        const uint64_t salt = mix64(mix64(game.tick) + change.observer);
        for (uint32_t n = 0; n < change.leave_count + change.enter_count; n++) {
            const uint64_t id = ids[change.first + n];
            if (!counts(change.observer, id)) continue;
            checksum += mix64(mix64(salt + id) + (n < change.leave_count));
            timed_entries += is_timed(game);
        }
    }

    void tally(const Game &game, const nearcast_world_change &change, const uint64_t *ids) {
        tally(game, change, ids, [](uint64_t, uint64_t) { return true; });
    }

    static bool is_timed(const Game &game) { return game.tick > TICKS - TIMED_TICKS; }
};

// Keeps each tick's best time. A run with another checksum ends the program.
inline void keep_best(Run &best, const Run &run, const std::string &name) {
    if (best.times[0] == 0) best = run;
    require_result(name.c_str(), run.checksum, best.checksum);
    for (uint32_t tick = 0; tick < TICKS; tick++) best.times[tick] = std::min(best.times[tick], run.times[tick]);
}

inline void print_run(const std::string &name, const char *subject, const Run &run) {
    double total = 0;
    for (uint32_t tick = TICKS - TIMED_TICKS; tick < TICKS; tick++) total += run.times[tick];
    char note[128];
    snprintf(note, sizeof note, "entries=%.1f blocks=%.1f checksum=%#" PRIx64,
             static_cast<double>(run.timed_entries) / TIMED_TICKS, static_cast<double>(run.timed_blocks) / TIMED_TICKS,
             run.checksum);
    print_result(name.c_str(), subject, 1, total / TIMED_TICKS, note);
}

// Nearcast and its peer take turns, and are printed only if their lists agree.
template <class Ours, class Peer>
void compare(const std::string &name, int turns, Ours play_ours, const char *peer_name, Peer play_peer) {
    Run ours, peer;
    for (int turn = 0; turn < turns; turn++) {
        keep_best(ours, play_ours(), name);
        keep_best(peer, play_peer(), name);
    }
    require_result(name.c_str(), ours.checksum, peer.checksum);
    require_result("whether there were lists", ours.timed_entries > 0, 1);
    print_run(name, "nearcast", ours);
    print_run(name, peer_name, peer);
}

// Enter and leave lists that a peer makes, laid out as the world's are.
struct Lists {
    std::vector<nearcast_world_change> changes;
    std::vector<uint64_t> ids;

    void clear() {
        changes.clear();
        ids.clear();
    }

    void add(uint64_t observer, const std::vector<uint64_t> &leaves, const std::vector<uint64_t> &enters) {
        changes.push_back(
            {observer, ids.size(), static_cast<uint32_t>(leaves.size()), static_cast<uint32_t>(enters.size())});
        ids.insert(ids.end(), leaves.begin(), leaves.end());
        ids.insert(ids.end(), enters.begin(), enters.end());
    }
};

void rts(const std::string &name, Size size);
void spectators(const std::string &name, Size size);
void groups(const std::string &name, Size size);
void cap(const std::string &name, Size size);
void search_within(const std::string &name, Size size);
void search_nearest(const std::string &name, Size size);
