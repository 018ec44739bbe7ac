// Which gateways gain and lose each entity. Pass an object for a handle, or {} for none.
#ifndef NEARCAST_PUBLISHING_HPP
#define NEARCAST_PUBLISHING_HPP

#include "object.hpp"
#include "points.hpp"

namespace nearcast {

inline Result<uint64_t> subscription_hash(Ids regions) noexcept {
    return detail::get<uint64_t>(nearcast_subscription_hash, regions.data(), regions.size());
}

/// The worker's copy of what one gateway wants.
class Receiver : public Object<nearcast_receiver, nearcast_receiver_destroy> {
public:
    using Object::Object;

    static Result<Receiver> create() noexcept {
        return detail::get<Receiver, nearcast_receiver>(nearcast_receiver_create);
    }
    Result<> reset() noexcept { return nearcast_receiver_reset(handle_); }
    Result<> set_grid(const nearcast_grid &grid) noexcept {
        return nearcast_receiver_set_grid(handle_, &grid);
    }
    /// Gives a `NEARCAST_APPLIED_*`. `rejection` gets a `NEARCAST_REJECTION_*`.
    Result<uint32_t> apply(const nearcast_subscribe_message &message,
                           uint32_t *rejection = nullptr) noexcept {
        uint32_t applied = 0;
        const Result<> outcome = nearcast_receiver_apply(handle_, &message, &applied, rejection);
        return {outcome, applied};
    }

    Result<nearcast_receiver_state> get_state() const noexcept {
        return detail::get<nearcast_receiver_state>(nearcast_receiver_get_state, handle_);
    }
    Result<bool> contains(uint64_t region) const noexcept {
        return detail::ask(nearcast_receiver_contains, handle_, region);
    }
    Result<> regions(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_receiver_regions, handle_);
    }
    Result<> added(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_receiver_added, handle_);
    }
    Result<> removed(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_receiver_removed, handle_);
    }
    Result<> foci_regions(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_receiver_foci_regions, handle_);
    }
    Result<> entities(List<uint64_t> &ids) const noexcept {
        return detail::Reader::read(ids, nearcast_receiver_entities, handle_);
    }
};

/// Turns what a gateway wants from one worker into the messages that a Receiver follows.
class Sender : public Object<nearcast_sender, nearcast_sender_destroy> {
public:
    using Object::Object;

    static Result<Sender> create(const nearcast_grid &grid,
                                 size_t max_regions_per_message = 0) noexcept {
        return detail::get<Sender, nearcast_sender>(nearcast_sender_create, &grid,
                                                    max_regions_per_message);
    }
    /// Gives the number of messages to read and send.
    Result<size_t> update(Ids regions, Ids foci_regions = {}, Ids entities = {}) noexcept {
        return detail::get<size_t>(nearcast_sender_update, handle_, regions.data(), regions.size(),
                                   foci_regions.data(), foci_regions.size(), entities.data(),
                                   entities.size());
    }
    /// The message points into `lists`, so it lasts until that is refilled.
    Result<nearcast_subscribe_message> read_message(size_t index,
                                                    List<uint64_t> &lists) const noexcept {
        nearcast_subscribe_message message{};
        const Result<> outcome =
            detail::Reader::read(lists, nearcast_sender_read_message, handle_, index, &message);
        return {outcome, message};
    }

    Result<> request_heartbeat() noexcept { return nearcast_sender_request_heartbeat(handle_); }
    Result<> request_snapshot() noexcept { return nearcast_sender_request_snapshot(handle_); }
    Result<> handle_rejection(uint32_t seq) noexcept {
        return nearcast_sender_handle_rejection(handle_, seq);
    }
};

/// Knows which gateways want each region.
class Publisher : public Object<nearcast_publisher, nearcast_publisher_destroy> {
public:
    using Object::Object;

    static Result<Publisher> create() noexcept {
        return detail::get<Publisher, nearcast_publisher>(nearcast_publisher_create);
    }
    static uint64_t bit(int32_t gateway) noexcept { return nearcast_publisher_bit(gateway); }
    static Result<nearcast_rebucket> rebucket_bits(uint64_t from_mask, uint64_t to_mask,
                                                   uint64_t sticky_mask = 0) noexcept {
        return detail::get<nearcast_rebucket>(nearcast_publisher_rebucket_bits, from_mask, to_mask,
                                              sticky_mask);
    }

    Result<> clear() noexcept { return nearcast_publisher_clear(handle_); }
    Result<> add_gateway(int32_t gateway, nearcast_receiver receiver = {}) noexcept {
        return nearcast_publisher_add_gateway(handle_, gateway, receiver);
    }
    Result<> apply_changes(int32_t gateway, nearcast_receiver receiver) noexcept {
        return nearcast_publisher_apply_changes(handle_, gateway, receiver);
    }
    Result<> remove_gateway(int32_t gateway) noexcept {
        return nearcast_publisher_remove_gateway(handle_, gateway);
    }
    Result<> subscribe(int32_t gateway, uint64_t region) noexcept {
        return nearcast_publisher_subscribe(handle_, gateway, region);
    }
    Result<> unsubscribe(int32_t gateway, uint64_t region) noexcept {
        return nearcast_publisher_unsubscribe(handle_, gateway, region);
    }
    /// `which` is a `NEARCAST_MASK_*`.
    Result<> set_entity_mask(uint64_t id, uint32_t which, uint64_t mask) noexcept {
        return nearcast_publisher_set_entity_mask(handle_, id, which, mask);
    }

    Result<nearcast_publisher_totals> get_totals() const noexcept {
        return detail::get<nearcast_publisher_totals>(nearcast_publisher_get_totals, handle_);
    }
    Result<uint64_t> mask_of(uint64_t region) const noexcept {
        return detail::get<uint64_t>(nearcast_publisher_mask_of, handle_, region);
    }
    Result<nearcast_rebucket> rebucket(uint64_t from_region, uint64_t to_region) const noexcept {
        return detail::get<nearcast_rebucket>(nearcast_publisher_rebucket, handle_, from_region,
                                              to_region);
    }
    Result<uint64_t> wide_mask(const nearcast_grid &grid, uint64_t salt, Point position,
                               double radius) const noexcept {
        return detail::get<uint64_t>(nearcast_publisher_wide_mask, handle_, &grid, salt, position.x,
                                     position.y, position.z, radius);
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<uint64_t> wide_mask(const nearcast_grid &grid, uint64_t salt, const Vector &position,
                               double radius) const noexcept {
        return wide_mask(grid, salt, detail::axes_of(position), radius);
    }
    Result<uint64_t> explicit_mask(uint64_t id) const noexcept {
        return detail::get<uint64_t>(nearcast_publisher_explicit_mask, handle_, id);
    }
    Result<uint64_t> get_entity_mask(uint64_t id, uint32_t which) const noexcept {
        return detail::get<uint64_t>(nearcast_publisher_get_entity_mask, handle_, id, which);
    }

    Result<> build_groups(nearcast_index index) noexcept {
        return nearcast_publisher_build_groups(handle_, index);
    }
    Result<> groups(List<nearcast_group> &list) const noexcept {
        return detail::Reader::read(list, nearcast_publisher_groups, handle_);
    }
    Result<> group_regions(List<uint64_t> &keys) const noexcept {
        return detail::Reader::read(keys, nearcast_publisher_group_regions, handle_);
    }

    Result<nearcast_publication> move_and_publish(nearcast_index index, Ids ids,
                                                  Ids regions) noexcept {
        if (regions.size() != ids.size()) return detail::unequal_lengths();
        return detail::get<nearcast_publication>(nearcast_publisher_move_and_publish, handle_,
                                                 index, ids.data(), regions.data(), ids.size());
    }
    Result<nearcast_publication> publish(nearcast_index index, nearcast_handover handover,
                                         Span<const nearcast_change> changes,
                                         Span<uint64_t> old_values = {}) noexcept {
        if (!detail::is_absent_or(changes.size(), old_values)) return detail::unequal_lengths();
        nearcast_publication publication{};
        const Result<> outcome =
            nearcast_publisher_publish(handle_, index, handover, changes.data(), changes.size(),
                                       &publication, detail::or_null(old_values));
        return {outcome, publication};
    }
    Result<nearcast_publication> add_gateway_and_publish(nearcast_index index, int32_t gateway,
        nearcast_receiver receiver = {}) noexcept {
        return detail::get<nearcast_publication>(nearcast_publisher_add_gateway_and_publish,
                                                 handle_, index, gateway, receiver);
    }
    Result<nearcast_publication> apply_changes_and_publish(nearcast_index index, int32_t gateway,
        nearcast_receiver receiver) noexcept {
        return detail::get<nearcast_publication>(nearcast_publisher_apply_changes_and_publish,
                                                 handle_, index, gateway, receiver);
    }
    Result<> spawns(List<nearcast_notice> &notices) const noexcept {
        return detail::Reader::read(notices, nearcast_publisher_spawns, handle_);
    }
    Result<> forgets(List<nearcast_notice> &notices) const noexcept {
        return detail::Reader::read(notices, nearcast_publisher_forgets, handle_);
    }

    /// Draws an index and who wants its regions, as SVG text that ends with a 0 byte.
    Result<> picture(nearcast_index index, const nearcast_grid &grid, List<char> &svg,
                     const PictureOptions &options = {}) const noexcept {
        return detail::Reader::read(svg, nearcast_publisher_picture, handle_, index, &grid,
                                    &options);
    }
};

/// Lists the riders that leave this worker with their ship.
class Handover : public Object<nearcast_handover, nearcast_handover_destroy> {
public:
    using Object::Object;

    static Result<Handover> create() noexcept {
        return detail::get<Handover, nearcast_handover>(nearcast_handover_create);
    }
    Result<> clear() noexcept { return nearcast_handover_clear(handle_); }
    /// True for the outermost one.
    Result<bool> begin() noexcept { return detail::ask(nearcast_handover_begin, handle_); }
    Result<> end() noexcept { return nearcast_handover_end(handle_); }
    /// True if the follower is new.
    Result<bool> add(uint64_t id) noexcept {
        return detail::ask(nearcast_handover_add, handle_, id);
    }
    /// Gives the number of new followers.
    Result<size_t> collect(nearcast_index index, uint64_t carrier) noexcept {
        return detail::get<size_t>(nearcast_handover_collect, handle_, index, carrier);
    }

    Result<bool> follows(uint64_t id) const noexcept {
        return detail::ask(nearcast_handover_follows, handle_, id);
    }
    Result<nearcast_handover_totals> get_totals() const noexcept {
        return detail::get<nearcast_handover_totals>(nearcast_handover_get_totals, handle_);
    }
};

/// Publishes one change at a time: capture, change the index, resolve.
class Transition : public Object<nearcast_transition, nearcast_transition_destroy> {
public:
    using Object::Object;

    static Result<Transition> create() noexcept {
        return detail::get<Transition, nearcast_transition>(nearcast_transition_create);
    }
    Result<> clear() noexcept { return nearcast_transition_clear(handle_); }
    /// Gives the number of slots.
    Result<size_t> capture(nearcast_index index, uint64_t root,
                           nearcast_publisher publisher) noexcept {
        return detail::get<size_t>(nearcast_transition_capture, handle_, index, root, publisher);
    }
    Result<> resolve(nearcast_index index, nearcast_publisher publisher,
                     nearcast_handover handover = {}) noexcept {
        return nearcast_transition_resolve(handle_, index, publisher, handover, nullptr, 0,
                                           nullptr);
    }
    Result<> supply_masks(Ids masks) noexcept {
        return nearcast_transition_supply_masks(handle_, masks.data(), masks.size());
    }
    Result<> read_slots(List<nearcast_slot> &list) const noexcept {
        return detail::Reader::read(list, nearcast_transition_read_slots, handle_);
    }
};

}  // namespace nearcast

#endif
