// Which spawners are due.
#ifndef NEARCAST_SPAWNING_HPP
#define NEARCAST_SPAWNING_HPP

#include "object.hpp"

namespace nearcast {

/// Keeps a timer for every empty place of every spawner, and says each tick which are due.
class Queue : public Object<nearcast_queue, nearcast_queue_destroy> {
public:
    struct Due {
        /// The part of your array that was filled.
        Span<const nearcast_respawn> respawns;
        /// Whether anything is still due, within the budget or not.
        bool more = false;
    };

    struct SpawnerState {
        nearcast_spawner spawner;
        int64_t hold_left;
    };

    using Object::Object;

    static Result<Queue> create(uint64_t seed, int64_t now = 0) noexcept {
        return detail::get<Queue, nearcast_queue>(nearcast_queue_create, seed, now);
    }
    Result<> add(Span<const nearcast_spawner> spawners) noexcept {
        return nearcast_queue_add(handle_, spawners.data(), spawners.size());
    }
    Result<> configure(Span<const nearcast_spawner> spawners) noexcept {
        return nearcast_queue_configure(handle_, spawners.data(), spawners.size());
    }
    /// Multiplies the time left on their running timers by `numerator / denominator`.
    Result<> rescale(Ids spawners, uint32_t numerator, uint32_t denominator) noexcept {
        return nearcast_queue_rescale(handle_, spawners.data(), spawners.size(), numerator,
                                      denominator);
    }
    Result<> remove(Ids spawners) noexcept {
        return nearcast_queue_remove(handle_, spawners.data(), spawners.size());
    }
    /// Without `delays`, all are drawn.
    Result<nearcast_batch_report> despawned(Ids spawners,
                                            Span<const int64_t> delays = {}) noexcept {
        if (!detail::is_absent_or(spawners.size(), delays)) return detail::unequal_lengths();
        return detail::get<nearcast_batch_report>(nearcast_queue_despawned, handle_,
                                                  spawners.data(), detail::or_null(delays),
                                                  spawners.size());
    }
    /// Names the object of each death, and skips a repeat while that object's timer runs.
    Result<nearcast_batch_report> despawned_objects(Ids spawners, Ids objects,
                                                    Span<const int64_t> delays = {}) noexcept {
        if (objects.size() != spawners.size() || !detail::is_absent_or(spawners.size(), delays))
            return detail::unequal_lengths();
        return detail::get<nearcast_batch_report>(nearcast_queue_despawned_objects, handle_,
                                                  spawners.data(), objects.data(),
                                                  detail::or_null(delays), spawners.size());
    }
    Result<> refuse(Span<const nearcast_respawn> refusals) noexcept {
        return nearcast_queue_refuse(handle_, refusals.data(), refusals.size());
    }
    /// Stops at `budget` objects, or when `room` is full. The rest stays due.
    Result<Due> tick(int64_t now, Span<nearcast_respawn> room,
                     uint32_t budget = NEARCAST_QUEUE_NO_BUDGET) noexcept {
        size_t written = 0;
        uint32_t more = 0;
        const Result<> outcome =
            nearcast_queue_tick(handle_, now, budget, room.data(), room.size(), &written, &more);
        return {outcome, Due{{room.data(), written}, more != 0}};
    }

    Result<SpawnerState> get_spawner(uint64_t id) const noexcept {
        SpawnerState state{};
        const Result<> outcome = nearcast_queue_get_spawner(
            handle_, id, &state.spawner, &state.hold_left, nullptr, 0, nullptr);
        return {outcome, state};
    }
    Result<SpawnerState> get_spawner(uint64_t id, List<int64_t> &times_left) const noexcept {
        SpawnerState state{};
        const Result<> outcome = detail::Reader::read(
            times_left, nearcast_queue_get_spawner, handle_, id, &state.spawner, &state.hold_left);
        return {outcome, state};
    }
    Result<> get_timers(uint64_t id, List<nearcast_timer> &timers) const noexcept {
        return detail::Reader::read(timers, nearcast_queue_get_timers, handle_, id);
    }
    Result<size_t> spawner_count() const noexcept {
        return detail::get<size_t>(nearcast_queue_spawner_count, handle_);
    }
    Result<bool> contains(uint64_t id) const noexcept {
        return detail::ask(nearcast_queue_contains, handle_, id);
    }
    Result<> ids(List<uint64_t> &spawners) const noexcept {
        return detail::Reader::read(spawners, nearcast_queue_ids, handle_);
    }
};

/// Visits a slice of the spawners that have work on each tick, in FishMMO's order.
class Scheduler : public Object<nearcast_scheduler, nearcast_scheduler_destroy> {
public:
    using Object::Object;

    static Result<Scheduler> create() noexcept {
        return detail::get<Scheduler, nearcast_scheduler>(nearcast_scheduler_create);
    }
    Result<> clear() noexcept { return nearcast_scheduler_clear(handle_); }
    Result<> refresh(Ids ids, Span<const uint32_t> has_work) noexcept {
        if (has_work.size() != ids.size()) return detail::unequal_lengths();
        return nearcast_scheduler_refresh(handle_, ids.data(), has_work.data(), ids.size());
    }
    Result<> unregister(Ids ids) noexcept {
        return nearcast_scheduler_unregister(handle_, ids.data(), ids.size());
    }
    /// Opens a tick, and gives the length of its first plan. 0 means that the tick is closed.
    Result<size_t> tick(Span<uint64_t> plan) noexcept {
        return detail::get<size_t>(nearcast_scheduler_tick, handle_, plan.data(), plan.size());
    }
    /// Reports `made` visits, and gives the length of the next plan.
    Result<size_t> resume(size_t made, bool has_work, Span<uint64_t> plan) noexcept {
        return detail::get<size_t>(nearcast_scheduler_resume, handle_, made, has_work, plan.data(),
                                   plan.size());
    }

    Result<size_t> active_count() const noexcept {
        return detail::get<size_t>(nearcast_scheduler_active_count, handle_);
    }
    Result<bool> contains(uint64_t id) const noexcept {
        return detail::ask(nearcast_scheduler_contains, handle_, id);
    }
};

}  // namespace nearcast

#endif
