// Replays traces of regions, the index and publishing. tests/traces/core/README.md has the format.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "trace.hpp"

using namespace trace;
using std::string;
using std::to_string;
using Keys = std::vector<uint64_t>;

namespace {

// ---- Results as text

string decimal(uint64_t value) { return to_string(value); }
string yes_no(uint32_t value) { return value ? "true" : "false"; }

string hex(uint64_t value) {
    char digits[16];
    return "0x" + string(digits, std::to_chars(digits, digits + sizeof digits, value, 16).ptr);
}

string real(double value) {
    if (value == std::floor(value) && std::fabs(value) < 1e15) return to_string(static_cast<int64_t>(value));
    uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    string digits = hex(bits).substr(2);
    return "d:" + string(16 - digits.size(), '0') + digits;
}

string reals(nearcast_double3 axes) { return real(axes.x) + " " + real(axes.y) + " " + real(axes.z); }
string coords(nearcast_coord c) { return to_string(c.x) + " " + to_string(c.y) + " " + to_string(c.z); }
string place(uint32_t placement, uint64_t region) { return string("RWG").substr(placement, 1) + ":" + hex(region); }

Keys sorted(Keys keys) {
    std::sort(keys.begin(), keys.end());
    return keys;
}

Result shortened(Result result) {
    constexpr size_t longest = 240;
    if (!result || result->size() <= longest) return result;
    uint64_t hash = 0xcbf29ce484222325;
    for (unsigned char letter : *result) hash = (hash ^ letter) * 0x100000001b3;
    return "digest " + to_string(result->size()) + " " + hex(hash);
}

// ---- Calling the library

/// The one output of a call, which is its last argument.
template <class Output, class Call, class... Inputs> Output get(Call call, Inputs &&...inputs) {
    Output output{};
    must(call(inputs..., &output));
    return output;
}

/// The list that a call copies out through its last three arguments.
template <class Item, class Call, class... Inputs> std::vector<Item> list(Call call, Inputs &&...inputs) {
    return read_all<Item>([&](Item *items, size_t capacity, size_t *count) {
        return call(inputs..., items, capacity, count);
    });
}

/// For a call that has no result in a trace.
Result done(nearcast_status status) {
    must(status);
    return std::nullopt;
}

void expect(bool holds, const char *rule) {
    if (!holds) throw std::runtime_error(rule);
}

[[noreturn]] void unknown(const string &call) { malformed("`" + call + "` is not a call"); }

string describe(const nearcast_grid &grid) {
    return reals(grid.edge) + " " + reals(grid.offset) + " " + yes_no(grid.planar) +
           (get<uint32_t>(nearcast_grid_is_valid, &grid) ? " valid" : " invalid");
}

// ---- Reading arguments

nearcast_double3 read_point(Words &w) { return {w.real(), w.real(), w.real()}; }
nearcast_grid read_grid(Words &w) { return {read_point(w), read_point(w), w.boolean(), 0}; }

template <size_t N> std::array<uint64_t, N> read_numbers(Words &w) {
    std::array<uint64_t, N> numbers;
    for (uint64_t &number : numbers) number = w.u64();
    return numbers;
}

Keys read_keys(Words &w) {
    Keys keys;
    for (const string &item : w.items()) keys.push_back(parse_integer<uint64_t>(item));
    return keys;
}

/// Which optional arguments a capture or resolve is given.
struct With {
    bool wide = false, reach = false, handover = false;

    explicit With(Words &w) {
        for (const string &item : w.items()) {
            if (item == "wide") wide = true;
            else if (item == "reach") reach = true;
            else if (item == "handover") handover = true;
            else malformed("`" + item + "` is not `wide`, `reach` or `handover`");
        }
    }
};

class Core : public Player {
public:
    Core() { must(nearcast_grid_init(&grid, 64, 1)); }

    Result run(const string &call, Words &w) override {
        string group = call.substr(0, call.find('.'));
        if (group == "ix") return shortened(index_call(call, w));
        if (group == "pub") return shortened(publisher_call(call, w));
        if (group == "tr") return shortened(transition_call(call, w));
        if (group == "ho") return handover_call(call, w);
        if (group == "rx") return shortened(receiver_call(call, w));
        if (group == "grid") return shortened(grid_call(call, w));
        if (group == "keys") return keys_call(call, w);
        unknown(call);
    }

private:
    using Receiver = Owned<nearcast_receiver, nearcast_receiver_destroy>;
    using Entries = std::vector<nearcast_entry>;

    Owned<nearcast_index, nearcast_index_destroy> index{nearcast_index_create};
    Owned<nearcast_publisher, nearcast_publisher_destroy> publisher{nearcast_publisher_create};
    Owned<nearcast_transition, nearcast_transition_destroy> transition{nearcast_transition_create};
    Owned<nearcast_handover, nearcast_handover_destroy> handover{nearcast_handover_create};
    std::map<string, Receiver> receivers;
    std::map<uint64_t, uint64_t> wide_masks, reach_masks;
    bool captured_with_reach = false;
    nearcast_grid grid{};

    Result index_call(const string &call, Words &w) {
        if (call == "ix.add") {
            auto [id, region, value] = read_numbers<3>(w);
            return done(nearcast_index_add(index, id, region, value, nullptr));
        }
        if (call == "ix.add_wide" || call == "ix.add_global") {
            auto [id, value] = read_numbers<2>(w);
            auto add = call == "ix.add_wide" ? nearcast_index_add_wide : nearcast_index_add_global;
            return done(add(index, id, value, nullptr));
        }
        if (call == "ix.move" || call == "ix.set_value") {
            auto [id, target] = read_numbers<2>(w);
            auto change = call == "ix.move" ? nearcast_index_move : nearcast_index_set_value;
            return yes_no(get<uint32_t>(change, index, id, target));
        }
        if (call == "ix.set_carrier") {
            const char *names[] = {"Unchanged", "Linked", "Detached", "UnknownItem", "Cycle"};
            auto [id, carrier] = read_numbers<2>(w);
            return names[get<uint32_t>(nearcast_index_set_carrier, index, id, carrier)];
        }
        if (call == "ix.remove") {
            uint32_t found;
            must(nearcast_index_remove(index, w.u64(), &found, nullptr));
            return yes_no(found);
        }
        if (call == "ix.counts") {
            auto totals = get<nearcast_index_totals>(nearcast_index_get_totals, index);
            return join(Keys{totals.items, totals.regions, totals.wide, totals.global}, " ", decimal);
        }
        if (call == "ix.clear") return done(nearcast_index_clear(index));
        if (call == "ix.add_run") return add_run(w);
        if (call == "ix.link_run") return link_run(w);
        if (call == "ix.item") return item(w.u64());
        if (call == "ix.items") return join(all_ids(), " ", [&](uint64_t id) { return decimal(id) + " " + item(id); });
        if (call == "ix.carried") return join(list<uint64_t>(nearcast_index_collect_carried, index, w.u64()), " ", decimal);
        if (call == "ix.region") return describe_bucket(NEARCAST_PLACEMENT_REGION, w.u64());
        if (call == "ix.wide") return describe_bucket(NEARCAST_PLACEMENT_WIDE, 0);
        if (call == "ix.global") return describe_bucket(NEARCAST_PLACEMENT_GLOBAL, 0);
        if (call == "ix.regions") return join(sorted(list<uint64_t>(nearcast_index_regions, index)), " ", hex);
        unknown(call);
    }

    /// `count` numbers from `first`, `step` apart.
    static Keys run_of(uint64_t first, uint32_t count, int64_t step) {
        if (count > NEARCAST_MAX_BATCH_ROWS) malformed("a run has at most 2^26 rows");
        Keys numbers(count);
        for (uint64_t i = 0; i < count; i++) numbers[i] = first + i * static_cast<uint64_t>(step);
        return numbers;
    }

    Result add_run(Words &w) {
        uint64_t first = w.u64();
        auto count = w.integer<uint32_t>();
        Keys ids = run_of(first, count, 1), regions = run_of(w.u64(), count, 0), values = run_of(0, count, 1);
        return done(nearcast_index_add_batch(index, ids.data(), regions.data(), values.data(), count, nullptr));
    }

    Result link_run(Words &w) {
        uint64_t first = w.u64();
        auto count = w.integer<uint32_t>();
        uint64_t carrier = w.u64();
        Keys ids = run_of(first, count, 1), carriers = run_of(carrier, count, w.integer<int64_t>());
        std::vector<uint32_t> links(count);
        must(nearcast_index_set_carrier_batch(index, ids.data(), carriers.data(), count, links.data()));
        Keys answers(NEARCAST_LINK_CYCLE + 1);
        for (uint32_t link : links) answers.at(link)++;
        return join(answers, " ", decimal);
    }

    string item(uint64_t id) {
        uint32_t has_value, present = get<uint32_t>(nearcast_index_contains, index, id);
        uint64_t value;
        must(nearcast_index_get_value(index, id, &has_value, &value));
        auto at = get<nearcast_place>(nearcast_index_get_placement, index, id);
        auto own = get<nearcast_place>(nearcast_index_get_own_placement, index, id);
        expect(has_value == present && at.found == present && own.found == present, "the queries disagree");
        expect(present || !(value | at.placement | at.region | own.placement | own.region), "an absent item must give zeros");

        string head = "value=" + decimal(value) + " at=" + place(at.placement, at.region) +
                      " own=" + place(own.placement, own.region);
        return (present ? head : "absent") +
               " carrier=" + decimal(get<uint64_t>(nearcast_index_carrier_of, index, id)) +
               " root=" + decimal(get<uint64_t>(nearcast_index_root_of, index, id)) +
               " depth=" + decimal(get<uint32_t>(nearcast_index_depth_of, index, id)) +
               " carries=" + yes_no(get<uint32_t>(nearcast_index_has_carried, index, id));
    }

    Entries read_bucket(uint32_t placement, uint64_t region) {
        Entries entries = list<nearcast_entry>(nearcast_index_read_bucket, index, placement, region);
        expect(entries.size() == get<size_t>(nearcast_index_bucket_entry_count, index, placement, region), "the count disagrees");
        for (size_t i = 0; i < entries.size(); i += 1 + entries.size() / 32) {
            auto entry = get<nearcast_entry>(nearcast_index_bucket_entry, index, placement, region, i);
            expect(entry.id == entries[i].id && entry.value == entries[i].value, "the indexer disagrees");
        }
        return entries;
    }

    string describe_bucket(uint32_t placement, uint64_t region) {
        Entries entries = read_bucket(placement, region);
        std::sort(entries.begin(), entries.end(), [](auto &a, auto &b) { return a.id < b.id; });
        return join(entries, " ", [](auto &entry) { return decimal(entry.id) + ":" + decimal(entry.value); });
    }

    Keys all_ids() {
        Keys ids, regions = list<uint64_t>(nearcast_index_regions, index);
        Entries in_regions = list<nearcast_entry>(nearcast_index_read_regions, index, regions.data(), regions.size(), nullptr);
        for (auto &entries : {in_regions, read_bucket(NEARCAST_PLACEMENT_WIDE, 0), read_bucket(NEARCAST_PLACEMENT_GLOBAL, 0)}) {
            for (auto &entry : entries) ids.push_back(entry.id);
        }
        return sorted(ids);
    }

    Result publisher_call(const string &call, Words &w) {
        if (call == "pub.add_gateway" || call == "pub.apply_changes") {
            auto link = call == "pub.add_gateway" ? nearcast_publisher_add_gateway : nearcast_publisher_apply_changes;
            auto gateway = w.integer<int32_t>();
            return done(link(publisher, gateway, receiver_named(w.word())));
        }
        if (call == "pub.subscribe" || call == "pub.unsubscribe") {
            auto change = call == "pub.subscribe" ? nearcast_publisher_subscribe : nearcast_publisher_unsubscribe;
            auto gateway = w.integer<int32_t>();
            return done(change(publisher, gateway, w.u64()));
        }
        if (call == "pub.spawn_bits" || call == "pub.forget_bits") {
            auto [from, to] = read_numbers<2>(w);
            auto bits = get<nearcast_rebucket>(nearcast_publisher_rebucket, publisher, from, to);
            return hex(call == "pub.spawn_bits" ? bits.spawn : bits.forget);
        }
        if (call == "pub.rebucket_bits") {
            auto [from, to, sticky] = read_numbers<3>(w);
            auto bits = get<nearcast_rebucket>(nearcast_publisher_rebucket_bits, from, to, sticky);
            return hex(bits.spawn) + " " + hex(bits.forget);
        }
        if (call == "pub.counts") {
            auto totals = get<nearcast_publisher_totals>(nearcast_publisher_get_totals, publisher);
            Keys counts{totals.subscribed_regions, totals.filtered_entities, totals.total_entities};
            return hex(totals.linked_mask) + " " + join(counts, " ", decimal);
        }
        if (call == "pub.remove_gateway") return done(nearcast_publisher_remove_gateway(publisher, w.integer<int32_t>()));
        if (call == "pub.build_groups") return done(nearcast_publisher_build_groups(publisher, index));
        if (call == "pub.clear") return done(nearcast_publisher_clear(publisher));
        if (call == "pub.bit") return hex(nearcast_publisher_bit(w.integer<int32_t>()));
        if (call == "pub.mask_of") return hex(get<uint64_t>(nearcast_publisher_mask_of, publisher, w.u64()));
        if (call == "pub.explicit_mask") return hex(get<uint64_t>(nearcast_publisher_explicit_mask, publisher, w.u64()));
        if (call == "pub.wide_mask") return wide_mask(0, w);
        if (call == "pub.wide_mask_in") return wide_mask(nearcast_keys_salt_of(w.u64(), 0), w);
        if (call == "pub.wide_mask_salted") return wide_mask(w.u64(), w);
        if (call == "pub.groups") return groups();
        unknown(call);
    }

    string wide_mask(uint64_t salt, Words &w) {
        auto [x, y, z] = read_point(w);
        return hex(get<uint64_t>(nearcast_publisher_wide_mask, publisher, &grid, salt, x, y, z, w.real()));
    }

    string groups() {
        Keys regions = list<uint64_t>(nearcast_publisher_group_regions, publisher);
        auto next = regions.begin();
        std::multimap<uint64_t, string> by_mask;
        for (auto &group : list<nearcast_group>(nearcast_publisher_groups, publisher)) {
            string keys = join(sorted(Keys(next, next + group.region_count)), ",", hex);
            by_mask.emplace(group.mask, hex(group.mask) + ":" + decimal(group.entity_count) + ":" + keys);
            next += group.region_count;
        }
        return join(by_mask, " ", [](auto &group) { return group.second; });
    }

    Result transition_call(const string &call, Words &w) {
        if (call == "tr.wide_mask" || call == "tr.reach_mask") {
            auto [id, mask] = read_numbers<2>(w);
            (call == "tr.wide_mask" ? wide_masks : reach_masks)[id] = mask;
            return std::nullopt;
        }
        if (call == "tr.capture") {
            uint64_t root = w.u64();
            With with(w);
            captured_with_reach = with.reach;
            must(nearcast_transition_capture(transition, index, root, publisher, nullptr));
            return supply_masks(with.wide);
        }
        if (call == "tr.resolve") {
            With with(w);
            nearcast_handover scope = with.handover ? handover.handle : nearcast_handover{};
            must(nearcast_transition_resolve(transition, index, publisher, scope, nullptr, 0, nullptr));
            return supply_masks(with.wide);
        }
        if (call == "tr.slots") {
            return join(list<nearcast_slot>(nearcast_transition_read_slots, transition), " ", [](auto &slot) {
                return decimal(slot.id) + "," + place(slot.from, slot.from_region) + "," +
                       place(slot.to, slot.to_region) + "," + hex(slot.before) + "," + hex(slot.after);
            });
        }
        if (call == "tr.clear") return done(nearcast_transition_clear(transition));
        unknown(call);
    }

    Result supply_masks(bool with_wide) {
        Keys masks;
        for (auto &slot : list<nearcast_slot>(nearcast_transition_read_slots, transition)) {
            if (slot.need == NEARCAST_NEED_WIDE && with_wide) masks.push_back(wide_masks[slot.id]);
            else if (slot.need == NEARCAST_NEED_REACH && captured_with_reach) masks.push_back(reach_masks[slot.id]);
            else masks.push_back(0);
        }
        return done(nearcast_transition_supply_masks(transition, masks.data(), masks.size()));
    }

    Result handover_call(const string &call, Words &w) {
        if (call == "ho.begin") return yes_no(get<uint32_t>(nearcast_handover_begin, handover));
        if (call == "ho.end") return done(nearcast_handover_end(handover));
        if (call == "ho.clear") return done(nearcast_handover_clear(handover));
        if (call == "ho.add") return yes_no(get<uint32_t>(nearcast_handover_add, handover, w.u64()));
        if (call == "ho.follows") return yes_no(get<uint32_t>(nearcast_handover_follows, handover, w.u64()));
        if (call == "ho.collect") return decimal(get<size_t>(nearcast_handover_collect, handover, index, w.u64()));
        if (call != "ho.counts") unknown(call);
        auto totals = get<nearcast_handover_totals>(nearcast_handover_get_totals, handover);
        return decimal(totals.depth) + " " + decimal(totals.followers);
    }

    nearcast_receiver receiver_named(const string &name) {
        if (name == "-") return {};
        return receivers.try_emplace(name, nearcast_receiver_create).first->second;
    }

    Result receiver_call(const string &call, Words &w) {
        if (call == "rx.hash") {
            Keys regions = read_keys(w);
            return hex(get<uint64_t>(nearcast_subscription_hash, regions.data(), regions.size()));
        }
        nearcast_receiver receiver = receiver_named(w.word());
        if (call == "rx.set_grid") return done(nearcast_receiver_set_grid(receiver, &grid));
        if (call == "rx.reset") return done(nearcast_receiver_reset(receiver));
        if (call == "rx.apply") return apply(receiver, w);

        auto state = get<nearcast_receiver_state>(nearcast_receiver_get_state, receiver);
        if (call == "rx.grid") return describe(state.grid);
        if (call != "rx.state") unknown(call);
        Keys set = list<uint64_t>(nearcast_receiver_regions, receiver);
        expect(set.size() == state.count, "the count disagrees");
        for (uint64_t region : set) expect(get<uint32_t>(nearcast_receiver_contains, receiver, region), "contains disagrees");
        return "seq=" + decimal(state.seq) + " staging=" + yes_no(state.is_staging) + " hash=" + hex(state.hash) +
               " set=" + join(sorted(set), ",", hex) +
               " added=" + join(sorted(list<uint64_t>(nearcast_receiver_added, receiver)), ",", hex) +
               " removed=" + join(sorted(list<uint64_t>(nearcast_receiver_removed, receiver)), ",", hex) +
               " foci=" + join(list<uint64_t>(nearcast_receiver_foci_regions, receiver), ",", hex) +
               " entities=" + join(list<uint64_t>(nearcast_receiver_entities, receiver), ",", decimal);
    }

    string apply(nearcast_receiver receiver, Words &w) {
        uint32_t numbers[4];
        for (uint32_t &number : numbers) number = w.integer<uint32_t>();
        auto [seq, base_seq, flags, set_count] = numbers;
        uint64_t set_hash = w.u64();
        Keys add = read_keys(w), remove = read_keys(w), foci = read_keys(w), entities = read_keys(w);
        nearcast_subscribe_message message{seq, base_seq, flags, set_count, set_hash, grid,
                                           add.data(), add.size(), remove.data(), remove.size(),
                                           foci.data(), foci.size(), entities.data(), entities.size()};
        const char *names[] = {"accepted", "committed", "rejected"};
        uint32_t applied = 0;
        must(nearcast_receiver_apply(receiver, &message, &applied, nullptr));
        return names[applied];
    }

    Result grid_call(const string &call, Words &w) {
        if (call == "grid.new") return describe(grid = read_grid(w));
        if (call == "grid.uniform") {
            double edge = w.real();
            must(nearcast_grid_init(&grid, edge, w.boolean()));
            return describe(grid);
        }
        if (call == "grid.resolve" || call == "grid.resolve_uniform") {
            auto cell_size = static_cast<float>(w.real());
            bool planar = w.boolean(), is_uniform = call == "grid.resolve_uniform";
            double x = w.real(), y = is_uniform ? x : w.real(), z = is_uniform ? x : w.real();
            must(nearcast_grid_resolve(&grid, cell_size, planar, x, y, z, w.boolean()));
            return describe(grid);
        }
        if (call == "grid.snap_edge") {
            double wanted = w.real();
            return real(get<double>(nearcast_grid_snap_edge, wanted, w.real()));
        }
        if (call == "grid.pack") {
            nearcast_coord c{w.integer<int32_t>(), w.integer<int32_t>(), w.integer<int32_t>()};
            return hex(nearcast_keys_pack(c.x, c.y, c.z));
        }
        if (call == "grid.unpack") {
            uint64_t key = w.u64();
            return coords(get<nearcast_coord>(nearcast_keys_unpack, key)) + (nearcast_keys_is_far(key) ? " far" : " near");
        }
        if (call == "grid.equals" || call == "grid.matches") {
            nearcast_grid other = read_grid(w);
            if (call == "grid.equals") return yes_no(get<uint32_t>(nearcast_grid_equals, &grid, &other));
            return yes_no(get<uint32_t>(nearcast_grid_matches, &grid, &other, w.more() ? w.real() : NEARCAST_GRID_TOLERANCE));
        }
        return geometry_call(call, w);
    }

    Result geometry_call(const string &call, Words &w) {
        if (call == "grid.center_of") return reals(get<nearcast_double3>(nearcast_grid_center_of, &grid, w.u64()));
        if (call == "grid.bounds_of") {
            auto bounds = get<nearcast_bounds>(nearcast_grid_bounds_of, &grid, w.u64());
            return reals(bounds.min) + " " + reals(bounds.max);
        }
        if (call == "grid.sqr_distance") {
            uint64_t key = w.u64();
            auto [x, y, z] = read_point(w);
            return real(get<double>(nearcast_grid_sqr_distance_to_region, &grid, key, x, y, z));
        }
        if (call != "grid.region_of" && call != "grid.coord_of" && call != "grid.disc" && call != "grid.box") unknown(call);

        auto [x, y, z] = read_point(w);
        if (call == "grid.region_of") return hex(get<uint64_t>(nearcast_grid_region_of, &grid, x, y, z));
        if (call == "grid.coord_of") return coords(get<nearcast_coord>(nearcast_grid_coord_of, &grid, x, y, z));
        if (call == "grid.disc") return join(list<uint64_t>(nearcast_grid_collect_disc, &grid, x, y, z, w.real()), " ", hex);
        nearcast_double3 to = read_point(w);
        return join(list<uint64_t>(nearcast_grid_collect_box, &grid, x, y, z, to.x, to.y, to.z), " ", hex);
    }

    static Result keys_call(const string &call, Words &w) {
        if (call == "keys.frame_key") {
            auto container = w.integer<uint16_t>();
            return hex(nearcast_keys_frame_key_of(container, w.u64()));
        }
        if (call != "keys.salt_of" && call != "keys.salt" && call != "keys.unsalt") unknown(call);
        uint64_t key = call == "keys.salt_of" ? 0 : w.u64();
        uint64_t instance = w.u64(), frame = w.more() ? w.u64() : 0;
        if (call == "keys.salt_of") return hex(nearcast_keys_salt_of(instance, frame));
        return hex((call == "keys.salt" ? nearcast_keys_salt : nearcast_keys_unsalt)(key, instance, frame));
    }
};

} // namespace

int main(int argc, char **argv) {
    return Replay({{"", [] { return std::make_unique<Core>(); }}}).main(argc, argv);
}
