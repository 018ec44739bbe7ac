// Times whole frames with updates. `xtask/src/bench/ticks.rs` describes the output.
//
// The subject `nearcast` has the world plan the updates, and `host` plans the same lists itself.
// `plain` is the tick with no updates at all.
#include "host_planner.hpp"

#include <optional>
#include <string_view>

namespace {

struct Tally {
    uint64_t checksum = 0, timed_updates = 0;

    // The order within a list does not count.
    void add(uint32_t tick, const nearcast_world_list *lists, size_t list_count, const nearcast_update *updates) {
        for (const nearcast_world_list *list = lists; list < lists + list_count; list++) {
            const uint64_t salt = mix64(mix64(tick) + list->id);
            for (uint64_t n = list->first; n < list->first + list->count; n++) {
                checksum += mix64(mix64(salt + updates[n].entity) + updates[n].fields);
            }
            if (tick >= WORKLOAD_FIRST_TIMED_TICK) timed_updates += list->count;
        }
    }
};

void run(std::string_view subject, const workload_shape *shape, uint32_t threads) {
    workload w;
    traffic t;
    traffic_start(&t, shape);
    workload_start(&w, shape, workload_threads(threads));
    std::optional<HostPlanner> host;
    if (subject == "host") host.emplace(w);
    const bool world_plans = subject == "nearcast";
    if (world_plans) traffic_enable(&w, ACK_TICKS);

    double times[WORKLOAD_TICKS];
    Tally tally;
    while (w.tick < WORKLOAD_TICKS) {
        workload_plan(&w);
        traffic_plan(&t, &w);
        const double start = now_ns();
        if (world_plans) traffic_play(&t, &w);
        else workload_play(&w);
        if (host) host->plan(w, t);
        times[w.tick - 1] = now_ns() - start;

        workload_tally(&w);
        const nearcast_world_list *lists = host ? host->lists.data() : t.lists;
        const size_t list_count = host ? host->lists.size() : t.list_count;
        tally.add(w.tick, lists, list_count, host ? host->updates : t.updates);
        traffic_answer(&t, &w, lists, list_count);
    }
    workload_check(&w, shape->expected);
    require_result("whether there were updates", tally.timed_updates > 0, world_plans || host);

    for (double time : times) printf("%.0f ", time);
    printf("held=%" PRIu64, w.sums.enters - w.sums.leaves);
    if (tally.timed_updates > 0) {
        const uint64_t timed_ticks = WORKLOAD_TICKS + 1 - WORKLOAD_FIRST_TIMED_TICK;
        printf(" updates=%" PRIu64 " checksum=%#" PRIx64, tally.timed_updates / timed_ticks, tally.checksum);
    }
    printf("\n");
    workload_finish(&w);
    traffic_finish(&t);
}

}  // namespace

int main(int argc, char **argv) {
    const std::string_view subject = argc == 5 ? argv[1] : "";
    if (subject != "nearcast" && subject != "host" && subject != "plain") {
        fprintf(stderr, "usage: %s nearcast|host|plain THREADS WORKLOAD RUNS\n", argv[0]);
        return 1;
    }
    const uint32_t threads = static_cast<uint32_t>(atoi(argv[2]));
    for (int runs = atoi(argv[4]); runs > 0; runs--) run(subject, workload_named(argv[3]), threads);
    return 0;
}
