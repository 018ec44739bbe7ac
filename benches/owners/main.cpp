// One call of owner resolution through the C ABI, with its input checks and all its building,
// beside a scan. The subjects take turns, so that a busy moment hits them alike, and each keeps its best.
#include "bench.h"

#include <algorithm>
#include <functional>

#include "scan.hpp"
#include "workload.hpp"

namespace {

struct Case {
    const char *name;
    Kind kind;
    size_t owners, definitions;
    /// The scan is timed on this many definitions, and scaled.
    size_t scanned;
    uint64_t sum_of_ids;
};

const Case cases[] = {
    {"city-100", Kind::city, 100, 100, 100, 5386},
    {"city-10000", Kind::city, 10000, 10000, 2000, 55061880},
    {"city-100000", Kind::city, 100000, 100000, 200, 5512626480},
    {"city-100000-10", Kind::city, 100000, 10, 10, 548561},
    {"roads-100", Kind::roads, 100, 100, 100, 4716},
    {"roads-10000", Kind::roads, 10000, 10000, 2000, 49924860},
    {"roads-100000", Kind::roads, 100000, 100000, 200, 5008575008},
};

constexpr int rounds = 6;
constexpr double turn_ns = 2e7;

/// The best of at least two calls, so that one has warm caches.
double best_of_turn(const std::function<void()> &call) {
    double best = INFINITY, end = now_ns() + turn_ns;
    for (int calls = 0; calls < 2 || now_ns() < end; calls++) {
        double start = now_ns();
        call();
        best = std::min(best, now_ns() - start);
    }
    return best;
}

nearcast_resolver create(uint32_t threads) {
    nearcast_resolver_options options;
    nearcast_resolver resolver;
    MUST(nearcast_resolver_options_init(&options, sizeof options));
    options.threads = threads;
    MUST(nearcast_resolver_create(&options, &resolver));
    return resolver;
}

void measure(const Case &shape) {
    const Workload work(shape.kind, shape.owners, shape.definitions);
    const Scan scan(work.owners);
    const nearcast_resolver resolvers[] = {create(1), create(2)};
    double ours_ns[] = {INFINITY, INFINITY}, scan_ns = INFINITY;
    std::vector<nearcast_owner_result> results;

    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 2; i++) {
            results.assign(shape.definitions, {});
            ours_ns[i] = std::min(ours_ns[i], best_of_turn([&] {
                MUST(nearcast_resolver_find(resolvers[i], work.owners.data(), shape.owners, work.definitions.data(),
                                            shape.definitions, results.data(), results.size(), nullptr));
            }));
            uint64_t sum = 0;
            for (const auto &result : results) sum += result.owner;
            require_result(shape.name, sum, shape.sum_of_ids);
        }
        for (Scan::Find find : Scan::variants()) {
            std::vector<uint64_t> found(shape.scanned);
            scan_ns = std::min(scan_ns, best_of_turn([&] { (scan.*find)(work.definitions.data(), found.size(), found.data()); }));
            for (size_t row = 0; row < found.size(); row++) require_result(shape.name, found[row], results[row].owner);
        }
    }

    double scale = double(shape.definitions) / double(shape.scanned);
    print_result(shape.name, "scan", 1, scan_ns * scale, scale > 1 ? "scaled up from the first definitions" : "");
    for (unsigned i = 0; i < 2; i++) {
        print_result(shape.name, "nearcast", i + 1, ours_ns[i], "");
        MUST(nearcast_resolver_destroy(resolvers[i]));
    }
}

} // namespace

int main(int argc, char **argv) {
    for (const Case &shape : cases) {
        if (is_chosen(shape.name, argc, argv)) measure(shape);
    }
}
