// The words of the `world` suite: arguments as C takes them, and results as traces give them.
#pragma once

#include <algorithm>
#include <array>

#include "trace.hpp"

namespace trace {

inline std::string outcome(nearcast_status status) {
    switch (status) {
    case NEARCAST_ERROR_INVALID: return "invalid";
    case NEARCAST_ERROR_UNKNOWN_ID: return "unknown";
    case NEARCAST_ERROR_EXISTS: return "exists";
    case NEARCAST_ERROR_CYCLE: return "cycle";
    case NEARCAST_ERROR_CARRIED: return "carried";
    default: must(status); return "ok";
    }
}

/// The constant for a word, given the words in the order of their constants.
inline uint32_t constant(const std::string &word, const std::vector<std::string> &words) {
    auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end() && word != "bogus") malformed("`" + word + "` is no choice here");
    return static_cast<uint32_t>(found - words.begin());
}

inline uint32_t parse_reach(const std::string &word) { return constant(word, {"near", "scope", "world"}); }
inline uint32_t parse_u32(const std::string &word) { return parse_integer<uint32_t>(word); }
inline uint64_t parse_u64(const std::string &word) { return parse_integer<uint64_t>(word); }

/// A trace may give a negative count, which C cannot pass. The largest is as far out of range.
inline uint32_t parse_count(const std::string &word) {
    auto count = parse_integer<int64_t>(word);
    return count < 0 || count > UINT32_MAX ? UINT32_MAX : static_cast<uint32_t>(count);
}

inline std::pair<std::string, std::string> halves(const std::string &word, char separator) {
    auto parts = split(word, separator);
    if (parts.size() != 2) malformed("`" + word + "` needs one `" + separator + "`");
    return {parts[0], parts[1]};
}

inline std::array<double, 3> parse_point(const std::string &word) {
    auto parts = split(word, ',');
    if (parts.size() != 3) malformed("`" + word + "` is not X,Y,Z");
    return {parse_double(parts[0]), parse_double(parts[1]), parse_double(parts[2])};
}

[[noreturn]] inline void no_such_field(const std::string &name) { malformed("there is no field `" + name + "`"); }

/// `X,Y,Z` or `@ENTITY`, and then perhaps `/RADIUS`. A view has the same fields as a focus.
template <class Focus> Focus parse_focus(std::string place) {
    Focus focus{};
    if (place.find('/') != std::string::npos) {
        auto [front, radius] = halves(place, '/');
        place = front;
        focus.radius = parse_double(radius);
    }
    focus.is_fixed = place[0] != '@';
    if (focus.is_fixed) std::copy_n(parse_point(place).begin(), 3, focus.position);
    else focus.entity = parse_u64(place.substr(1));
    return focus;
}

/// The result of a batch whose rows stand alone.
inline std::string batch_outcome(nearcast_status status, const nearcast_batch_report &report) {
    if (status != NEARCAST_OK || report.skipped == 0) return outcome(status);
    return "bad=" + std::to_string(report.skipped) + " first=" + std::to_string(report.first_row) + " " +
           outcome(report.first_status);
}

inline std::string reason_word(uint32_t reason) {
    static const std::array words = {"never",  "scope",  "carrier", "claimed", "layers", "riding", "always", "near",
                                     "margin", "linger", "far",     "group",   "shared", "capped", "removed"};
    return words.at(reason);
}

/// Asks for the size of a list of ids, and then for the list.
template <class Read> std::string listed_ids(Read read, bool is_set) {
    size_t needed;
    nearcast_status status = read(static_cast<uint64_t *>(nullptr), size_t{0}, &needed);
    if (status != NEARCAST_OK && status != NEARCAST_ERROR_BUFFER_TOO_SMALL) return outcome(status);
    auto ids = read_all<uint64_t>(read);
    if (is_set) std::sort(ids.begin(), ids.end());
    return join(ids, " ", [](uint64_t id) { return std::to_string(id); }, "none");
}

/// Rows that point into one array of items, as a call with two buffers gives them.
template <class Row, class Item> struct Lists {
    std::vector<Row> rows;
    std::vector<Item> items;

    template <class Read> nearcast_status read(Read from, nearcast_world world) {
        size_t row_count = 0, item_count = 0;
        nearcast_status status = from(world, nullptr, 0, &row_count, nullptr, 0, &item_count);
        if (status != NEARCAST_ERROR_BUFFER_TOO_SMALL) return status;
        rows.resize(row_count);
        items.resize(item_count);
        return from(world, rows.data(), rows.size(), &row_count, items.data(), items.size(), &item_count);
    }
};

} // namespace trace
