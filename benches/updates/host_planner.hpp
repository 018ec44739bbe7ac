// The same update lists, planned in the host from the world's enters and leaves: a dense array of
// pairs for each observer, one pass over it, and a partial sort.
//
// It does only what the workloads need, which is in its favour. It checks no input, has no weights
// or owner fields, finds an id by indexing an array, and packs a score and an id into one word.
#pragma once

#include "update_traffic.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

class HostPlanner {
public:
    // The lists of the last frame. They are by ascending observer.
    std::vector<nearcast_world_list> lists;
    const nearcast_update *updates = nullptr;

    explicit HostPlanner(const workload &w)
        : slots(workload_id_limit(&w.shape)), bodies(w.shape.entities), last_given(w.shape.entities),
          marks(w.shape.entities), observers(w.shape.observers), visits(w.shape.observers) {
        for (uint32_t slot = 0; slot < w.shape.entities; slot++) add(slot, w.actors[slot]);
        for (auto &frame : frames) frame.resize(size_t{w.shape.observers} * MOST_UPDATES_IN_A_LIST);
        std::iota(visits.begin(), visits.end(), 0u);
        for (uint32_t fields = 0; fields < costs.size(); fields++) {
            costs[fields] = HEADER_BYTES;
            for (uint32_t bit = 0; bit < FIELD_COUNT; bit++) {
                costs[fields] += (fields >> bit & 1) * traffic_field_bytes[bit];
            }
        }
    }

    // Call it after the world's tick.
    void plan(const workload &w, const traffic &t) {
        tick = w.tick;
        const uint32_t arriving = tick % ROUND_TRIP_TICKS;
        for (size_t n = 0; n < t.ack_counts[arriving]; n++) {
            const nearcast_ack &ack = t.acks[arriving][n];
            observers[ack.observer - 1].unanswered[ack.tick % KEPT_FRAMES].count = 0;
        }
        note_changes(w, t);
        for (size_t n = 0; n < w.change_count; n++) observers[w.changes[n].observer - 1].change = w.changes[n];
        if (tick % TICKS_BETWEEN_SORTS == 1) sort_visits();

        updates = frames[tick % KEPT_FRAMES].data();
        update_count = 0;
        for (uint32_t number : visits) plan_observer(w, number);
        lists.clear();
        for (uint32_t number = 0; number < observers.size(); number++) {
            const Span list = observers[number].unanswered[tick % KEPT_FRAMES];
            if (list.count > 0) lists.push_back({number + 1, list.first, list.count});
        }
        std::fill(marks.begin(), marks.end(), uint8_t{0});
    }

private:
    static constexpr uint32_t KEPT_FRAMES = ACK_TICKS + 1, TICKS_BETWEEN_SORTS = 16, FULL_RATE = 65535;
    static constexpr uint8_t LEAVING = 0x80;
    static_assert(uint64_t{WORKLOAD_TICKS + 4} * 16 * FULL_RATE >> 32 == 0, "a score must fit in half a word");

    struct Body {
        int32_t x, z;
        uint32_t id;
    };
    struct Pair {
        uint32_t slot;
        int32_t sent;
        uint32_t pending;
    };
    struct Span {
        uint32_t first, count;
    };
    struct Observer {
        std::vector<Pair> pairs;
        // Places in `frames`, so that remembering a list copies nothing.
        std::array<Span, KEPT_FRAMES> unanswered{};
        nearcast_world_change change{};
    };
    struct Candidate {
        // The lowest goes first.
        uint64_t rank;
        uint32_t pair, bytes;
    };
    struct Mark {
        uint32_t slot;
        uint8_t before;
    };

    // An entity's slot is the index of its actor.
    std::vector<uint32_t> slots;
    // Each at its root's position.
    std::vector<Body> bodies;
    std::vector<std::array<int32_t, 2>> last_given;
    // This tick's touched fields. While an observer is planned, also what it lost and what leaves it.
    // At a byte each they stay in the cache, and a pair with nothing pending reads nothing else.
    std::vector<uint8_t> marks;
    std::vector<Mark> marks_to_undo;
    std::vector<Observer> observers;
    std::vector<uint32_t> visits;
    std::vector<Candidate> candidates;
    std::array<std::vector<nearcast_update>, KEPT_FRAMES> frames;
    std::array<uint32_t, 1 << FIELD_COUNT> costs{};
    uint32_t tick = 0, update_count = 0;

    void add(uint32_t slot, const workload_actor &actor) {
        slots[actor.id] = slot;
        bodies[slot] = {actor.at[0], actor.at[2], static_cast<uint32_t>(actor.id)};
        last_given[slot] = {actor.at[0], actor.at[2]};
    }

    void note_changes(const workload &w, const traffic &t) {
        for (size_t n = 0; n < w.respawn_count; n++) add(w.respawns[n].index, w.respawns[n].actor);
        for (uint32_t slot = 0; slot < w.shape.entities; slot += w.shape.one_mover_in) {
            const int32_t x = w.actors[slot].at[0], z = w.actors[slot].at[2];
            marks[slot] = x != last_given[slot][0] || z != last_given[slot][1] ? POSITION_FIELD : 0;
            last_given[slot] = {x, z};
            bodies[slot].x = x;
            bodies[slot].z = z;
        }
        for (uint32_t slot = 0; slot < w.shape.observers + 10 * w.shape.ships; slot++) {
            const uint32_t ship = workload_carrier(&w, slot);
            if (ship != 0) bodies[slot] = {bodies[ship].x, bodies[ship].z, bodies[slot].id};
        }
        for (size_t n = 0; n < t.touch_count; n++) marks[t.touches[n].actor] |= t.touches[n].fields;
    }

    // Neighbours are planned together, so that they find each other's entities cached.
    void sort_visits() {
        const auto square = [&](uint32_t number) { return std::pair{bodies[number].z >> 14, bodies[number].x >> 14}; };
        std::sort(visits.begin(), visits.end(), [&](uint32_t a, uint32_t b) { return square(a) < square(b); });
    }

    void mark(uint32_t slot, uint32_t bits) {
        marks_to_undo.push_back({slot, marks[slot]});
        marks[slot] |= bits;
    }

    void plan_observer(const workload &w, uint32_t number) {
        Observer &observer = observers[number];
        const nearcast_world_change change = std::exchange(observer.change, {});
        const uint64_t *leaves = w.ids + change.first, *enters = leaves + change.leave_count;
        for (const uint64_t *id = leaves; id < enters; id++) mark(slots[*id], LEAVING);

        const uint32_t timed_out = (tick + KEPT_FRAMES - ACK_TICKS) % KEPT_FRAMES;
        const Span lost = observer.unanswered[timed_out];
        for (uint32_t n = lost.first; n < lost.first + lost.count; n++) {
            const nearcast_update &update = frames[timed_out][n];
            const uint32_t slot = slots[update.entity];
            if (bodies[slot].id == update.entity) mark(slot, update.fields);
        }

        const uint32_t ship = workload_carrier(&w, number);
        const size_t taken = choose(gather(observer.pairs, number, ship != 0 ? ship : number));
        observer.unanswered[tick % KEPT_FRAMES] = {update_count, static_cast<uint32_t>(taken)};
        nearcast_update *list = frames[tick % KEPT_FRAMES].data() + update_count;
        for (size_t n = 0; n < taken; n++) {
            Pair &pair = observer.pairs[candidates[n].pair];
            list[n] = {static_cast<uint32_t>(candidates[n].rank), std::exchange(pair.pending, 0), 0};
            pair.sent = static_cast<int32_t>(tick);
        }
        update_count += static_cast<uint32_t>(taken);

        for (; !marks_to_undo.empty(); marks_to_undo.pop_back()) {
            marks[marks_to_undo.back().slot] = marks_to_undo.back().before;
        }
        for (uint32_t n = 0; n < change.enter_count; n++) {
            observer.pairs.push_back({slots[enters[n]], static_cast<int32_t>(tick), 0});
        }
    }

    // Drops the pairs that leave, and makes candidates of the eligible ones. Returns how many.
    size_t gather(std::vector<Pair> &held, uint32_t character, uint32_t root) {
        if (candidates.size() < held.size()) candidates.resize(held.size());
        const Body focus = bodies[character], *const places = bodies.data();
        const uint8_t *const marked = marks.data();
        const int32_t now = static_cast<int32_t>(tick);
        Pair *const pairs = held.data();
        Candidate *next = candidates.data();
        uint32_t count = static_cast<uint32_t>(held.size());
        for (uint32_t index = 0; index < count; index++) {
            Pair &pair = pairs[index];
            const uint32_t pending = pair.pending | marked[pair.slot];
            if (pending == 0) continue;
            if (pending & LEAVING) {
                pair = pairs[--count];
                index--;
                continue;
            }
            // No branches from here on, since the processor could not predict them.
            const Body &body = places[pair.slot];
            const int64_t x = body.x - focus.x, z = body.z - focus.z;
            const uint32_t period = workload_period(x * x + z * z);
            const bool is_claimed = (pair.slot == character) | (pair.slot == root);
            const uint32_t rate = FULL_RATE >> (period >> 1) << (4 * is_claimed);
            const int32_t earliest = (now - static_cast<int32_t>(period)) * (pair.pending == 0);
            pair.sent = std::max(pair.sent, earliest);
            pair.pending = pending;
            const uint32_t age = static_cast<uint32_t>(now - pair.sent);
            *next = {uint64_t{~(age * rate)} << 32 | body.id, index, costs[pending]};
            next += age >= period;
        }
        held.resize(count);
        return static_cast<size_t>(next - candidates.data());
    }

    // Moves the best candidates that fit to the front, and returns how many.
    size_t choose(size_t count) {
        const auto by_rank = [](const Candidate &a, const Candidate &b) { return a.rank < b.rank; };
        Candidate *const first = candidates.data(), *const last = first + count;
        // Most updates are a position alone, so the cut is at that many or close by.
        Candidate *cut = first + std::min<size_t>(count, LINK_BYTES / costs[POSITION_FIELD]);
        std::nth_element(first, cut, last, by_rank);
        uint32_t bytes = 0;
        for (const Candidate *taken = first; taken < cut; taken++) bytes += taken->bytes;

        if (bytes > LINK_BYTES) {
            std::make_heap(first, cut, by_rank);
            for (; bytes > LINK_BYTES; bytes -= cut->bytes) std::pop_heap(first, cut--, by_rank);
        } else {
            while (cut < last && (bytes += cut->bytes) <= LINK_BYTES) {
                if (++cut < last) std::iter_swap(cut, std::min_element(cut, last, by_rank));
            }
        }
        return static_cast<size_t>(cut - first);
    }
};
