// The `world` suite. Every file is replayed with each instruction set, and with several cell sizes,
// thread counts and splits.
#include <cmath>

#include "world_updates.hpp"
#include "world_views.hpp"

namespace {

using namespace trace;

/// The hints that must never change a result.
struct Tuning {
    uint32_t instruction_set = NEARCAST_INSTRUCTION_SET_AUTO;
    /// In steps, so that it is valid at every precision. 0 lets the world choose.
    double cell_steps = 0;
    uint32_t threads = 1;
    /// 0 is a whole tick.
    uint32_t parts = 0;
};

class WorldPlayer : public Player {
public:
    explicit WorldPlayer(Tuning tuning) : tuning_(tuning) {
        Words none({});
        must(create(none));
    }

    Result run(const std::string &call, Words &words) override {
        if (call == "tick") return tick();
        if (call == "move") return move(words);
        if (call == "explain") return explain(words);
        if (call == "held") return query(nearcast_world_held, words.u64());
        if (call == "holders") return query(nearcast_world_holders, words.u64());
        if (call == "due") return query(nearcast_world_due, words.u64());
        if (Result result = run_update_call(world_, call, words)) return result;
        if (Result result = run_view_call(world_, call, words)) return result;
        return outcome(change(call, words));
    }

private:
    nearcast_status change(const std::string &call, Words &words) {
        if (call == "world") return create(words);
        if (call == "add") return add_entity(words);
        if (call == "set") return set_entity(words);
        if (call == "remove") return nearcast_world_remove_entity(world_, words.u64());
        if (call == "observer") return add_observer(words);
        if (call == "observer_set") return set_observer(words);
        if (call == "observer_remove") return nearcast_world_remove_observer(world_, words.u64());
        if (call == "resync") return nearcast_world_resync(world_, words.u64());
        if (call == "foci") return set_foci(words);
        if (call == "tiers") return set_tiers(words);
        if (call == "carrier") {
            uint64_t entity = words.u64();
            return nearcast_world_set_carrier(world_, entity, words.u64());
        }
        if (call == "origin") {
            double at[] = {words.real(), words.real(), words.real()};
            return nearcast_world_set_origin(world_, at[0], at[1], at[2]);
        }
        if (call == "override") {
            uint64_t pair[] = {words.u64(), words.u64()};
            uint32_t rule = constant(words.word(), {"none", "always", "allow", "never"});
            return nearcast_world_set_override(world_, pair[0], pair[1], rule);
        }
        malformed("`" + call + "` is not a call of this suite");
    }

    nearcast_status create(Words &words) {
        nearcast_world_options options;
        must(nearcast_world_options_init(&options, sizeof options));
        while (words.more()) {
            auto [name, value] = halves(words.word(), '=');
            if (name == "axes") options.axes = constant(value, {"xz", "xy", "xyz"});
            else if (name == "precision") options.precision = parse_integer<int32_t>(value);
            else if (name == "radius") options.radius = parse_double(value);
            else if (name == "margin") options.margin = parse_double(value);
            else if (name == "linger") options.linger = parse_count(value);
            else no_such_field(name);
        }
        options.instruction_set = tuning_.instruction_set;
        options.cell_size = tuning_.cell_steps / std::exp2(options.precision);
        options.threads = tuning_.threads;
        nearcast_world created;
        nearcast_status status = nearcast_world_create(&options, &created);
        if (status == NEARCAST_OK) world_.replace(created);
        return status;
    }

    nearcast_status add_entity(Words &words) {
        uint64_t entity = words.u64();
        double at[] = {words.real(), words.real(), words.real()};
        nearcast_entity_options options;
        must(nearcast_entity_options_init(&options, sizeof options));
        while (words.more()) {
            auto [name, value] = halves(words.word(), '=');
            if (name == "scope") options.scope = parse_u64(value);
            else if (name == "radius") options.radius = parse_double(value);
            else if (name == "reach") options.reach = parse_reach(value);
            else if (name == "owner") options.owner = parse_u64(value);
            else if (name == "layers") options.layers = parse_u32(value);
            else if (name == "requires") options.required_layers = parse_u32(value);
            else if (name == "group") options.group = parse_u64(value);
            else no_such_field(name);
        }
        return nearcast_world_add_entity(world_, entity, at[0], at[1], at[2], &options);
    }

    nearcast_status set_entity(Words &words) {
        uint64_t id = words.u64();
        auto [name, value] = halves(words.word(), '=');
        if (name == "scope") return nearcast_world_set_entity_scope(world_, id, parse_u64(value));
        if (name == "radius") return nearcast_world_set_entity_radius(world_, id, parse_double(value));
        if (name == "reach") return nearcast_world_set_entity_reach(world_, id, parse_reach(value));
        if (name == "owner") return nearcast_world_set_entity_owner(world_, id, parse_u64(value));
        if (name == "layers") return nearcast_world_set_entity_layers(world_, id, parse_u32(value));
        if (name == "requires") return nearcast_world_set_entity_required_layers(world_, id, parse_u32(value));
        if (name == "group") return nearcast_world_set_entity_group(world_, id, parse_u64(value));
        no_such_field(name);
    }

    nearcast_status add_observer(Words &words) {
        uint64_t observer = words.u64();
        nearcast_observer_options options;
        must(nearcast_observer_options_init(&options, sizeof options));
        while (words.more()) {
            auto [name, value] = halves(words.word(), '=');
            if (name == "scope") options.scope = parse_u64(value);
            else if (name == "layers") options.layers = parse_u32(value);
            else if (name == "budget") options.budget = parse_u32(value);
            else no_such_field(name);
        }
        return nearcast_world_add_observer(world_, observer, &options);
    }

    nearcast_status set_observer(Words &words) {
        uint64_t id = words.u64();
        auto [name, value] = halves(words.word(), '=');
        if (name == "scope") return nearcast_world_set_observer_scope(world_, id, parse_u64(value));
        if (name == "layers") return nearcast_world_set_observer_layers(world_, id, parse_u32(value));
        if (name == "budget") return nearcast_world_set_observer_budget(world_, id, parse_u32(value));
        no_such_field(name);
    }

    nearcast_status set_foci(Words &words) {
        uint64_t observer = words.u64();
        std::vector<nearcast_focus> foci;
        while (words.more()) foci.push_back(parse_focus<nearcast_focus>(words.word()));
        return nearcast_world_set_foci(world_, observer, foci.data(), foci.size());
    }

    nearcast_status set_tiers(Words &words) {
        std::vector<nearcast_tier> tiers;
        while (words.more()) {
            auto [radius, period] = halves(words.word(), ':');
            tiers.push_back({parse_double(radius), parse_count(period), 0});
        }
        return nearcast_world_set_tiers(world_, tiers.data(), tiers.size());
    }

    std::string move(Words &words) {
        struct Row {
            uint64_t id;
            std::array<double, 3> at;
        };
        std::vector<Row> rows;
        while (words.more()) {
            auto [id, at] = halves(words.word(), ':');
            rows.push_back({parse_u64(id), parse_point(at)});
        }
        size_t count = rows.size();
        rows.emplace_back(); // so that an empty batch has an address too
        nearcast_batch_report report;
        must(nearcast_world_set_positions_f64(world_, &rows[0].id, sizeof(Row), rows[0].at.data(), sizeof(Row),
                                              count, &report));
        return batch_outcome(NEARCAST_OK, report);
    }

    std::string tick() {
        nearcast_tick_summary summary;
        if (tuning_.parts == 0) {
            must(nearcast_world_tick(world_, &summary));
        } else {
            // Backwards, and leaving half of them to the end.
            must(nearcast_world_begin_tick(world_, tuning_.parts));
            for (uint32_t part = tuning_.parts; part-- > tuning_.parts / 2;) must(nearcast_world_run_part(world_, part));
            must(nearcast_world_end_tick(world_, &summary));
        }
        std::vector<nearcast_world_change> changes(summary.change_count);
        std::vector<uint64_t> ids(summary.leave_count + summary.enter_count);
        size_t change_count, id_count;
        must(nearcast_world_read_changes(world_, changes.data(), changes.size(), &change_count, ids.data(),
                                         ids.size(), &id_count));
        auto describe = [&](const nearcast_world_change &change) {
            std::string text = std::to_string(change.observer) + ":";
            for (uint32_t i = 0; i < change.leave_count + change.enter_count; i++) {
                text += (i < change.leave_count ? " -" : " +") + std::to_string(ids.at(change.first + i));
            }
            return text;
        };
        return join(changes, " | ", describe, "none");
    }

    template <class Query> std::string query(Query ask, uint64_t id) {
        return listed_ids([&](auto... ids) { return ask(world_, id, ids...); }, true);
    }

    std::string explain(Words &words) {
        uint64_t pair[] = {words.u64(), words.u64()};
        nearcast_explanation found;
        nearcast_status status = nearcast_world_explain(world_, pair[0], pair[1], &found, sizeof found);
        if (status != NEARCAST_OK) return outcome(status);
        return std::string(found.is_in ? "in " : "out ") + reason_word(found.reason) +
               " root=" + std::to_string(found.root) +
               " d2=" + (found.has_distance ? std::to_string(found.squared_steps) : "none");
    }

    Tuning tuning_;
    Owned<nearcast_world, nearcast_world_destroy> world_;
};

} // namespace

int main(int argc, char **argv) {
    const std::pair<const char *, Tuning> tunings[] = {
        {"", {}},
        {"portable", {NEARCAST_INSTRUCTION_SET_PORTABLE}},
        {"SSE2", {NEARCAST_INSTRUCTION_SET_SSE2}},
        {"AVX2", {NEARCAST_INSTRUCTION_SET_AVX2}},
        {"NEON", {NEARCAST_INSTRUCTION_SET_NEON}},
        {"cells of one step", {NEARCAST_INSTRUCTION_SET_AUTO, 1}},
        {"small cells, 3 parts", {NEARCAST_INSTRUCTION_SET_AUTO, 2000, 1, 3}},
        {"3 threads", {NEARCAST_INSTRUCTION_SET_AUTO, 0, 3}},
        {"huge cells, 2 threads, 8 parts", {NEARCAST_INSTRUCTION_SET_AUTO, 1e9, 2, 8}},
    };
    std::vector<Setup> setups;
    for (const auto &[name, tuning] : tunings) {
        if (!nearcast_instruction_set_available(tuning.instruction_set)) continue;
        setups.push_back({name, [chosen = tuning] { return std::make_unique<WorldPlayer>(chosen); }});
    }
    return Replay(setups, "ok").main(argc, argv);
}
