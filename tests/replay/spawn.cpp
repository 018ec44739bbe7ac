// Replays the traces of the scheduler and the respawn queue, with roomy buffers and with buffers of 1.
#include <map>
#include <set>

#include "trace.hpp"

namespace {

using trace::must;
using trace::Result;
using trace::Words;

template <class Number> std::string commas(const std::vector<Number> &numbers) {
    return trace::join(numbers, ",", [](Number number) { return std::to_string(number); });
}

/// A comma list with inclusive ranges, such as `1..5,9`.
std::vector<uint64_t> parse_ids(Words &arguments) {
    constexpr uint64_t longest_range = 1 << 24;
    std::vector<uint64_t> ids;
    for (const std::string &item : arguments.items()) {
        size_t dots = item.find("..");
        auto first = trace::parse_integer<uint64_t>(item.substr(0, dots));
        auto last = dots == std::string::npos ? first : trace::parse_integer<uint64_t>(item.substr(dots + 2));
        if (last < first || last - first >= longest_range) {
            trace::malformed("`" + item + "` is not a rising range of at most 2^24 ids");
        }
        for (uint64_t offset = 0; offset <= last - first; offset++) ids.push_back(first + offset);
    }
    return ids;
}

/// Reads all remaining words as rows, whose fields are joined by colons.
template <class ReadRow> auto parse_rows(Words &arguments, ReadRow read_row) {
    std::vector<decltype(read_row(arguments))> rows;
    while (arguments.more()) {
        Words fields(trace::split(arguments.word(), ':'));
        rows.push_back(read_row(fields));
        if (fields.more()) trace::malformed("a row has too many fields");
    }
    return rows;
}

/// The loop that a binding runs around the scheduler, over spawners whose visits are scripted.
class ScriptedSweep {
public:
    explicit ScriptedSweep(size_t capacity) : capacity_(capacity) {}

    Result run(const std::string &call, Words &arguments) {
        if (call == "once" || call == "always") {
            std::vector<uint64_t> ids = parse_ids(arguments);
            Script script;
            while (arguments.more()) script.push_back(arguments.word());
            for (uint64_t id : ids) (call == "once" ? once_ : always_)[id] = script;
            return std::nullopt;
        }
        if (call == "member") {
            uint32_t found = 0;
            must(nearcast_scheduler_contains(scheduler_, arguments.u64(), &found));
            return std::to_string(found);
        }
        if (call == "tick") {
            std::vector<std::string> ticks(arguments.integer<uint16_t>());
            for (std::string &visits : ticks) visits = tick();
            return trace::join(ticks, " ", [](const std::string &visits) { return visits; });
        }
        if (call == "clear") clear();
        else if (call != "count") act(call, parse_ids(arguments));
        if (call == "busy" || call == "idle") return std::nullopt;
        size_t count = 0;
        must(nearcast_scheduler_active_count(scheduler_, &count));
        return std::to_string(count);
    }

private:
    using Script = std::vector<std::string>;

    void clear() {
        must(nearcast_scheduler_clear(scheduler_));
        list_touched_ = true;
    }

    void act(const std::string &verb, const std::vector<uint64_t> &ids) {
        if (verb == "busy" || verb == "join") {
            busy_.insert(ids.begin(), ids.end());
        } else if (verb == "idle" || verb == "leave") {
            for (uint64_t id : ids) busy_.erase(id);
        } else if (verb != "refresh" && verb != "unregister") {
            trace::malformed("`" + verb + "` is not a call");
        }
        if (verb == "busy" || verb == "idle") return;

        std::vector<uint32_t> has_work;
        for (uint64_t id : ids) has_work.push_back(has_work_now(id));
        must(verb == "unregister"
                 ? nearcast_scheduler_unregister(scheduler_, ids.data(), ids.size())
                 : nearcast_scheduler_refresh(scheduler_, ids.data(), has_work.data(), ids.size()));
        list_touched_ = true;
    }

    uint32_t has_work_now(uint64_t id) const { return busy_.count(id) != 0; }

    std::string tick() {
        std::vector<uint64_t> plan(capacity_), visited;
        size_t length = 0;
        must(nearcast_scheduler_tick(scheduler_, plan.data(), plan.size(), &length));
        while (length > 0) {
            size_t made = 0;
            list_touched_ = false;
            do {
                visited.push_back(plan[made++]);
                if (!visit(visited.back())) {
                    must(nearcast_scheduler_resume(scheduler_, made, 1, nullptr, 0, &length));
                    return commas(visited) + "!";
                }
            } while (made < length && !list_touched_ && has_work_now(visited.back()));
            must(nearcast_scheduler_resume(scheduler_, made, has_work_now(visited.back()), plan.data(),
                                           plan.size(), &length));
        }
        return commas(visited);
    }

    /// Returns false where a C# spawner would throw.
    bool visit(uint64_t id) {
        auto once = once_.extract(id);
        for (const std::string &action : once && !once.mapped().empty() ? once.mapped() : always_[id]) {
            if (action == "throw") return false;
            if (action == "tick") {
                uint64_t first = 0;
                size_t length = 0;
                if (nearcast_scheduler_tick(scheduler_, &first, 1, &length) == NEARCAST_ERROR_BUSY) return false;
                throw std::runtime_error("a tick inside a visit was not refused as busy");
            }
            Words parts(trace::split(action, ':'));
            std::string verb = parts.word();
            if (verb == "clear") clear();
            else act(verb, {parts.more() ? parts.u64() : id});
        }
        return true;
    }

    trace::Owned<nearcast_scheduler, nearcast_scheduler_destroy> scheduler_{nearcast_scheduler_create};
    size_t capacity_;
    std::set<uint64_t> busy_;
    std::map<uint64_t, Script> once_, always_;
    bool list_touched_ = false;
};

class Queue {
public:
    explicit Queue(size_t capacity) : capacity_(capacity) { must(create(0, 0)); }

    std::string run(const std::string &call, Words &arguments) {
        if (call == "q.new") {
            uint64_t seed = arguments.u64();
            return verdict(create(seed, arguments.integer<int64_t>()));
        }
        if (call == "q.add" || call == "q.configure") {
            auto rows = parse_rows(arguments, [](Words &row) {
                return nearcast_spawner{row.u64(), row.integer<uint32_t>(), row.integer<uint32_t>(),
                                        row.integer<int64_t>(), row.integer<int64_t>(),
                                        row.integer<int64_t>(), row.integer<int64_t>()};
            });
            auto apply = call == "q.add" ? nearcast_queue_add : nearcast_queue_configure;
            return verdict(apply(queue_, rows.data(), rows.size()));
        }
        if (call == "q.remove") {
            auto ids = parse_rows(arguments, [](Words &row) { return row.u64(); });
            return verdict(nearcast_queue_remove(queue_, ids.data(), ids.size()));
        }
        if (call == "q.refuse") {
            auto rows = parse_rows(arguments, [](Words &row) {
                return nearcast_respawn{row.u64(), row.more() ? row.integer<uint32_t>() : 1, 0};
            });
            return verdict(nearcast_queue_refuse(queue_, rows.data(), rows.size()));
        }
        if (call == "q.despawned") return despawned(arguments);
        if (call == "q.tick") return tick(arguments);
        if (call == "q.query") return query(arguments.u64());
        trace::malformed("`" + call + "` is not a call");
    }

private:
    /// Only a refusal of the input is an `error`. Any other failure fails the line.
    static std::string verdict(nearcast_status status) {
        for (nearcast_status refusal :
             {NEARCAST_ERROR_INVALID, NEARCAST_ERROR_UNKNOWN_ID, NEARCAST_ERROR_EXISTS, NEARCAST_ERROR_LIMIT}) {
            if (status == refusal) return "error";
        }
        must(status);
        return "ok";
    }

    nearcast_status create(uint64_t seed, int64_t now) {
        nearcast_queue created{};
        nearcast_status status = nearcast_queue_create(seed, now, &created);
        if (status == NEARCAST_OK) queue_.replace(created);
        return status;
    }

    std::string despawned(Words &arguments) {
        std::vector<int64_t> delays;
        auto ids = parse_rows(arguments, [&](Words &row) {
            uint64_t id = row.u64();
            delays.push_back(row.more() ? row.integer<int64_t>() : NEARCAST_QUEUE_DRAW_DELAY);
            return id;
        });
        nearcast_batch_report report{};
        must(nearcast_queue_despawned(queue_, ids.data(), delays.data(), ids.size(), &report));
        if (report.skipped == 0) return "ok";
        return "bad=" + std::to_string(report.skipped) + " first=" + std::to_string(report.first_row);
    }

    std::string tick(Words &arguments) {
        auto now = arguments.integer<int64_t>();
        uint32_t budget = arguments.more() ? arguments.integer<uint32_t>() : NEARCAST_QUEUE_NO_BUDGET;
        std::vector<nearcast_respawn> buffer(capacity_), due;
        uint32_t more = 0;
        do {
            size_t count = 0;
            nearcast_status status =
                nearcast_queue_tick(queue_, now, budget, buffer.data(), buffer.size(), &count, &more);
            if (status != NEARCAST_OK) return verdict(status);
            if (count == 0 && more && budget > 0) throw std::runtime_error("more is due, but none came");
            for (size_t i = 0; i < count; i++) {
                due.push_back(buffer[i]);
                budget -= buffer[i].count;
            }
        } while (more && budget > 0);
        return trace::join(due, " ", [](nearcast_respawn entry) {
            return std::to_string(entry.id) + ":" + std::to_string(entry.count);
        });
    }

    std::string query(uint64_t id) {
        nearcast_spawner spawner{};
        int64_t hold_left = 0;
        nearcast_status status = nearcast_queue_get_spawner(queue_, id, &spawner, &hold_left, nullptr, 0, nullptr);
        if (status != NEARCAST_OK) return verdict(status);
        auto times_left = trace::read_all<int64_t>([&](int64_t *times, size_t capacity, size_t *count) {
            return nearcast_queue_get_spawner(queue_, id, nullptr, nullptr, times, capacity, count);
        });
        return std::to_string(spawner.live) + " " + std::to_string(hold_left) + " " + commas(times_left);
    }

    trace::Owned<nearcast_queue, nearcast_queue_destroy> queue_;
    size_t capacity_;
};

struct SpawnPlayer : trace::Player {
    ScriptedSweep sweep;
    Queue queue;

    explicit SpawnPlayer(size_t capacity) : sweep(capacity), queue(capacity) {}

    Result run(const std::string &call, Words &arguments) override {
        return call.compare(0, 2, "q.") == 0 ? queue.run(call, arguments) : sweep.run(call, arguments);
    }
};

trace::Setup with_buffers_of(size_t capacity) {
    return {"buffers of " + std::to_string(capacity), [=] { return std::make_unique<SpawnPlayer>(capacity); }};
}

} // namespace

int main(int argc, char **argv) {
    return trace::Replay({with_buffers_of(64), with_buffers_of(1)}).main(argc, argv);
}
