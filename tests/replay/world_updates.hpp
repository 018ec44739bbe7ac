// The calls that tests/traces/updates adds to the `world` suite.
#pragma once

#include "world_words.hpp"

namespace trace {

inline nearcast_status enable_updates(nearcast_world world, Words &words) {
    nearcast_update_options options;
    must(nearcast_update_options_init(&options, sizeof options));
    while (words.more()) {
        auto [name, value] = halves(words.word(), '=');
        if (name == "moved") options.moved_fields = parse_u32(value);
        else if (name == "owner") options.owner_fields = parse_u32(value);
        else if (name == "header") options.header_bytes = parse_count(value);
        else if (name == "bytes") {
            auto costs = split(value, ',');
            if (costs.size() > std::size(options.field_bytes)) malformed("`bytes` has more than 32 costs");
            std::transform(costs.begin(), costs.end(), options.field_bytes, parse_count);
        } else no_such_field(name);
    }
    return nearcast_world_enable_updates(world, &options);
}

inline std::string touch(nearcast_world world, Words &words) {
    std::vector<uint64_t> ids;
    std::vector<uint32_t> fields;
    while (words.more()) {
        auto [id, mask] = halves(words.word(), ':');
        ids.push_back(parse_u64(id));
        fields.push_back(parse_u32(mask));
    }
    nearcast_batch_report report;
    nearcast_status status = nearcast_world_touch(world, ids.data(), 8, fields.data(), 4, ids.size(), &report);
    return batch_outcome(status, report);
}

inline std::string acknowledge(nearcast_world world, Words &words) {
    std::vector<nearcast_ack> acks;
    while (words.more()) {
        std::string word = words.word();
        auto parts = split(word, ':');
        if (parts.size() != 3) malformed("`" + word + "` is not OBSERVER:TICK:ANSWER");
        acks.push_back({parse_u64(parts[0]), parse_u64(parts[1]), constant(parts[2], {"received", "lost"}), 0});
    }
    nearcast_batch_report report;
    nearcast_status status = nearcast_world_acknowledge(world, acks.data(), acks.size(), &report);
    return batch_outcome(status, report);
}

inline std::string updates(nearcast_world world) {
    Lists<nearcast_world_list, nearcast_update> lists;
    nearcast_status status = lists.read(nearcast_world_read_updates, world);
    if (status != NEARCAST_OK) return outcome(status);
    auto describe = [&](const nearcast_world_list &list) {
        std::vector<std::pair<uint64_t, uint32_t>> sorted;
        for (uint64_t i = 0; i < list.count; i++) {
            const nearcast_update &update = lists.items.at(list.first + i);
            sorted.emplace_back(update.entity, update.fields);
        }
        std::sort(sorted.begin(), sorted.end());
        std::string text = std::to_string(list.id) + ":";
        for (auto [entity, fields] : sorted) text += " " + std::to_string(entity) + "=" + std::to_string(fields);
        return text;
    };
    return join(lists.rows, " | ", describe, "none");
}

/// Nothing, if it is not one of these calls.
inline Result run_update_call(nearcast_world world, const std::string &call, Words &words) {
    if (call == "enable_updates") return outcome(enable_updates(world, words));
    if (call == "touch") return touch(world, words);
    if (call == "ack") return acknowledge(world, words);
    if (call == "updates") return updates(world);
    if (call == "weight") {
        uint64_t entity = words.u64();
        return outcome(nearcast_world_set_entity_weight(world, entity, parse_count(words.word())));
    }
    if (call == "link") {
        uint64_t observer = words.u64();
        uint32_t bytes = parse_u32(words.word());
        return outcome(nearcast_world_set_observer_link(world, observer, bytes, parse_count(words.word())));
    }
    return std::nullopt;
}

} // namespace trace
