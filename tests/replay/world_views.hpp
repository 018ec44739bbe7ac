// The calls that tests/traces/views adds to the `world` suite.
#pragma once

#include <limits>

#include "world_words.hpp"

namespace trace {

/// A trace's scale of 0 is out of range, but C's stands for 1. The next number up is out of range too.
inline double parse_scale(const std::string &word) {
    double scale = parse_double(word);
    return scale == 0 ? std::numeric_limits<double>::min() : scale;
}

inline nearcast_view parse_view(const std::string &word) {
    auto parts = split(word, ';');
    auto view = parse_focus<nearcast_view>(parts[0]);
    for (size_t i = 1; i < parts.size(); i++) {
        auto [name, value] = halves(parts[i], '=');
        if (name == "scope") {
            if ((value == "own") == (view.is_fixed == 1)) malformed("`scope=own` is for following views, and a number for fixed ones");
            view.has_own_scope = 1;
            if (view.is_fixed) view.scope = parse_u64(value);
        } else if (name == "layers") view.layers = parse_u32(value);
        else if (name == "scale") view.scale = parse_scale(value);
        else if (name == "limit") view.limit = parse_double(value);
        else no_such_field(name);
    }
    return view;
}

inline nearcast_status set_views(nearcast_world world, Words &words) {
    uint64_t observer = words.u64();
    std::vector<nearcast_view> views;
    while (words.more()) views.push_back(parse_view(words.word()));
    return nearcast_world_set_views(world, observer, views.data(), views.size());
}

inline nearcast_status set_groups(nearcast_world world, Words &words) {
    uint64_t observer = words.u64();
    std::vector<uint64_t> groups;
    while (words.more()) groups.push_back(words.u64());
    return nearcast_world_set_observer_groups(world, observer, groups.data(), groups.size());
}

inline std::string leave_reasons(nearcast_world world) {
    Lists<nearcast_world_change, uint64_t> changes;
    must(changes.read(nearcast_world_read_changes, world));
    auto reasons = read_all<uint8_t>([&](auto... buffer) { return nearcast_world_read_reasons(world, buffer...); });
    if (reasons.size() != changes.items.size()) throw std::runtime_error("there is not a reason for each id");
    std::vector<std::string> lists;
    for (const nearcast_world_change &change : changes.rows) {
        std::string text = std::to_string(change.observer) + ":";
        for (uint64_t i = change.first; i < change.first + change.leave_count; i++) {
            text += " " + std::to_string(changes.items.at(i)) + "=" + reason_word(reasons.at(i));
        }
        if (change.leave_count > 0) lists.push_back(text);
    }
    return join(lists, " | ", [](const std::string &text) { return text; }, "none");
}

template <class Find> std::string search(Find find, nearcast_world world, Words &words, bool has_filters) {
    nearcast_search question{};
    question.scope = words.u64();
    std::copy_n(parse_point(words.word()).begin(), 3, question.position);
    question.radius = words.real();
    if (has_filters) {
        question.layers = parse_u32(words.word());
        question.most = parse_u32(words.word());
    }
    nearcast_world_list list;
    return listed_ids([&](auto... ids) { return find(world, &question, 1, &list, ids...); }, question.most == 0);
}

/// Nothing, if it is not one of these calls.
inline Result run_view_call(nearcast_world world, const std::string &call, Words &words) {
    if (call == "views") return outcome(set_views(world, words));
    if (call == "groups") return outcome(set_groups(world, words));
    if (call == "reasons") return leave_reasons(world);
    if (call == "find") return search(nearcast_world_find_entities, world, words, true);
    if (call == "find_observers") return search(nearcast_world_find_observers, world, words, false);
    if (call == "share" || call == "unshare") {
        uint64_t pair[] = {words.u64(), words.u64()};
        return outcome((call == "share" ? nearcast_world_share : nearcast_world_unshare)(world, pair[0], pair[1]));
    }
    if (call == "cap") {
        uint64_t observer = words.u64();
        uint32_t count = parse_u32(words.word());
        return outcome(nearcast_world_set_observer_cap(world, observer, count, parse_u32(words.word())));
    }
    return std::nullopt;
}

} // namespace trace
