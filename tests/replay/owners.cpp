// Replays the owners traces. The library chooses its path by the size of a batch, so each setup
// cuts or pads the batch, in a way that changes no answer, to force one.
#include <algorithm>
#include <utility>

#include "trace.hpp"

namespace {

using Owners = std::vector<nearcast_owner_candidate>;
using Definitions = std::vector<nearcast_owner_definition>;

struct Shape {
    const char *name;
    uint32_t threads;
    /// The most definitions in one call.
    size_t call_limit;
    /// Owners and definitions are each repeated to at least this many.
    size_t least_owners, least_definitions;
};

const Shape shapes[] = {
    {"as written", 1, SIZE_MAX, 0, 0},
    {"scan", 1, 7, 0, 0},
    {"index", 1, SIZE_MAX, 200, 200},
    {"index with trees", 1, SIZE_MAX, 200, 4000},
    {"index with trees, 3 threads", 3, SIZE_MAX, 200, 8000},
};

template <class Row> std::vector<Row> repeated(const std::vector<Row> &rows, size_t least) {
    std::vector<Row> copies = rows;
    while (!rows.empty() && copies.size() < least) copies.insert(copies.end(), rows.begin(), rows.end());
    return copies;
}

std::string describe(const nearcast_owner_result &result) {
    const char *how = result.matched == NEARCAST_OWNER_MATCH_TRANSFORM ? ":transform"
                      : result.matched == NEARCAST_OWNER_MATCH_CURVE   ? ":curve"
                      : result.matched == NEARCAST_OWNER_MATCH_NEAREST ? ":nearest"
                      : result.matched == NEARCAST_OWNER_MATCH_NONE    ? ":none"
                                                                       : ":unknown";
    return std::to_string(result.owner) + how;
}

/// Reads what follows the id, which is the same for owners and definitions.
template <class Row> Row read_rest(Row row, trace::Words &words, int rotation_count) {
    row.prefab = words.u64();
    uint64_t temp = words.u64();
    if (temp > 1) trace::malformed("TEMP must be 0 or 1");
    row.flags |= temp ? NEARCAST_OWNER_TEMP : 0;
    for (float &number : row.position) number = trace::parse_float(words.word());
    for (int i = 0; i < rotation_count; i++) row.rotation[i] = trace::parse_float(words.word());
    return row;
}

class Player : public trace::Player {
public:
    explicit Player(const Shape &shape) : shape_(shape) {
        trace::must(nearcast_resolver_options_init(&options_, sizeof options_));
        options_.threads = shape.threads;
        trace::must(nearcast_resolver_create(&options_, &resolver_.handle));
    }

    trace::Result run(const std::string &call, trace::Words &words) override {
        if (call == "find") return find(std::exchange(definitions_, {}));
        if (call == "scale") {
            options_.y_scale = trace::parse_float(words.word());
        } else if (call == "transform" || call == "curve") {
            nearcast_owner_candidate owner{};
            owner.entity = words.u64();
            owner.flags = call == "curve" ? NEARCAST_OWNER_CURVE : 0;
            owners_.push_back(read_rest(owner, words, call == "curve" ? 3 : 4));
        } else if (call == "sub") {
            nearcast_owner_definition definition{};
            definition.current_owner = words.u64();
            definitions_.push_back(read_rest(definition, words, 4));
        } else {
            trace::malformed("`" + call + "` is not a call");
        }
        return std::nullopt;
    }

private:
    std::string find(const Definitions &written) {
        Owners owners = repeated(owners_, shape_.least_owners);
        Definitions definitions = repeated(written, shape_.least_definitions);
        std::vector<nearcast_owner_result> results(definitions.size());

        nearcast_status status = nearcast_resolver_configure(resolver_, &options_);
        for (size_t done = 0; status == NEARCAST_OK;) {
            size_t count = std::min(shape_.call_limit, definitions.size() - done);
            status = nearcast_resolver_find(resolver_, owners.data(), owners.size(), definitions.data() + done,
                                            count, results.data() + done, count, nullptr);
            if ((done += count) == definitions.size()) break;
        }
        if (status == NEARCAST_ERROR_INVALID) return "error";
        trace::must(status);

        for (size_t i = written.size(); i < results.size(); i++) {
            if (std::memcmp(&results[i], &results[i % written.size()], sizeof results[i]) != 0) {
                throw std::runtime_error("copies of a definition got different answers");
            }
        }
        results.resize(written.size());
        return trace::join(results, " ", describe);
    }

    const Shape &shape_;
    nearcast_resolver_options options_;
    trace::Owned<nearcast_resolver, nearcast_resolver_destroy> resolver_;
    Owners owners_;
    Definitions definitions_;
};

} // namespace

int main(int argc, char **argv) {
    std::vector<trace::Setup> setups;
    for (const Shape &shape : shapes) {
        setups.push_back({shape.name, [&shape] { return std::make_unique<Player>(shape); }});
    }
    return trace::Replay(setups).main(argc, argv);
}
