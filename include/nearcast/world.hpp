// A whole tick: positions in, every observer's enters, leaves and updates out.
#ifndef NEARCAST_WORLD_HPP
#define NEARCAST_WORLD_HPP

#include "foci.hpp"
#include "news.hpp"
#include "object.hpp"
#include "points.hpp"

namespace nearcast {

using WorldOptions = Options<nearcast_world_options, nearcast_world_options_init>;
using EntityOptions = Options<nearcast_entity_options, nearcast_entity_options_init>;
using ObserverOptions = Options<nearcast_observer_options, nearcast_observer_options_init>;
using UpdateOptions = Options<nearcast_update_options, nearcast_update_options_init>;

inline bool instruction_set_available(uint32_t instruction_set) noexcept {
    return nearcast_instruction_set_available(instruction_set) != 0;
}

class World : public Object<nearcast_world, nearcast_world_destroy> {
public:
    using Object::Object;

    static Result<World> create(const WorldOptions &options = {}) noexcept {
        return detail::get<World, nearcast_world>(nearcast_world_create, &options);
    }

    Result<> add_entity(uint64_t entity, Point position,
                        const EntityOptions &options = {}) noexcept {
        return nearcast_world_add_entity(handle_, entity, position.x, position.y, position.z,
                                         &options);
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<> add_entity(uint64_t entity, const Vector &position,
                        const EntityOptions &options = {}) noexcept {
        return add_entity(entity, detail::axes_of(position), options);
    }
    Result<> remove_entity(uint64_t entity) noexcept {
        return nearcast_world_remove_entity(handle_, entity);
    }
    /// Reads straight from an array of your structs, as `set_positions` does. `options` has one
    /// item for each of them, or just one for all, or none for the defaults.
    template <class Units, class IdOwner, class Id, class PositionOwner, class Position>
    Result<> add_entities(const Units &units, Id IdOwner::*id, Position PositionOwner::*position,
                          Span<const EntityOptions> options = {}) noexcept {
        const auto *first = detail::data_of(units);
        const bool any = detail::size_of(units) != 0;
        const auto *axes = any ? detail::first_axis(first->*position) : nullptr;
        if (any && !axes) return detail::axes_out_of_order();
        return add_entities(any ? &(first->*id) : nullptr, sizeof *first, axes, sizeof *first,
                            detail::size_of(units), options);
    }
    /// From two arrays of the same length.
    template <class Positions>
    Result<> add_entities(Ids ids, const Positions &positions,
                          Span<const EntityOptions> options = {}) noexcept {
        return detail::with_positions(positions, ids.size(), [&](auto *axes, size_t stride) {
            return add_entities(ids.data(), sizeof(uint64_t), axes, stride, ids.size(), options);
        });
    }
    /// Strides are in bytes. A position is three floats or three doubles.
    template <class Id, class Number>
    Result<> add_entities(const Id *ids, size_t id_stride, const Number *positions,
                          size_t position_stride, size_t count,
                          Span<const EntityOptions> options = {}) noexcept {
        // The C call trusts that there is an item for each row.
        if (options.size() > 1 && options.size() != count) {
            return Result<>(NEARCAST_ERROR_INVALID,
                            "`options` must have an item for each row, or one, or none");
        }
        const auto add = [&](auto function) -> nearcast_status {
            return function(handle_, detail::as_ids(ids), id_stride, positions, position_stride,
                            options.empty() ? nullptr : options.data(),
                            options.size() > 1 ? sizeof(EntityOptions) : 0, count);
        };
        if constexpr (std::is_same_v<Number, float>) {
            return add(nearcast_world_add_entities_f32);
        } else {
            return add(nearcast_world_add_entities_f64);
        }
    }
    Result<> remove_entities(Ids entities) noexcept {
        return nearcast_world_remove_entities(handle_, entities.data(), entities.size());
    }
    Result<> set_carrier(uint64_t entity, uint64_t carrier) noexcept {
        return nearcast_world_set_carrier(handle_, entity, carrier);
    }
    Result<> set_carriers(Ids entities, Ids carriers) noexcept {
        if (carriers.size() != entities.size()) return detail::unequal_lengths();
        return nearcast_world_set_carriers(handle_, entities.data(), carriers.data(),
                                           entities.size());
    }
    Result<> set_entity_scope(uint64_t entity, uint64_t scope) noexcept {
        return nearcast_world_set_entity_scope(handle_, entity, scope);
    }
    Result<> set_entity_radius(uint64_t entity, double radius) noexcept {
        return nearcast_world_set_entity_radius(handle_, entity, radius);
    }
    Result<> set_entity_reach(uint64_t entity, uint32_t reach) noexcept {
        return nearcast_world_set_entity_reach(handle_, entity, reach);
    }
    Result<> set_entity_owner(uint64_t entity, uint64_t owner) noexcept {
        return nearcast_world_set_entity_owner(handle_, entity, owner);
    }
    Result<> set_entity_layers(uint64_t entity, uint32_t layers) noexcept {
        return nearcast_world_set_entity_layers(handle_, entity, layers);
    }
    Result<> set_entity_required_layers(uint64_t entity, uint32_t layers) noexcept {
        return nearcast_world_set_entity_required_layers(handle_, entity, layers);
    }
    Result<> set_entity_group(uint64_t entity, uint64_t group) noexcept {
        return nearcast_world_set_entity_group(handle_, entity, group);
    }
    Result<nearcast_entity_info> get_entity(uint64_t entity) const noexcept {
        return detail::get_sized<nearcast_entity_info>(nearcast_world_get_entity, handle_, entity);
    }

    /// Reads straight from an array of your structs: `set_positions(all, &Unit::id, &Unit::at)`.
    ///
    /// An id is any 64-bit integer or enum. A position is three floats or doubles side by side: an
    /// array, a `std::array`, or fields x, y, z or X, Y, Z. Fields in another order are refused.
    template <class Units, class IdOwner, class Id, class PositionOwner, class Position>
    Result<nearcast_batch_report> set_positions(const Units &units, Id IdOwner::*id,
                                                Position PositionOwner::*position) noexcept {
        const auto *first = detail::data_of(units);
        const bool any = detail::size_of(units) != 0;
        const auto *axes = any ? detail::first_axis(first->*position) : nullptr;
        if (any && !axes) return detail::axes_out_of_order();
        return set_positions(any ? &(first->*id) : nullptr, sizeof *first, axes, sizeof *first,
                             detail::size_of(units));
    }
    /// From two arrays of the same length.
    template <class Positions>
    Result<nearcast_batch_report> set_positions(Ids ids, const Positions &positions) noexcept {
        return detail::with_positions(positions, ids.size(), [&](auto *axes, size_t stride) {
            return set_positions(ids.data(), sizeof(uint64_t), axes, stride, ids.size());
        });
    }
    /// Strides are in bytes.
    template <class Id>
    Result<nearcast_batch_report> set_positions(const Id *ids, size_t id_stride,
                                                const float *positions, size_t position_stride,
                                                size_t count) noexcept {
        return detail::get<nearcast_batch_report>(nearcast_world_set_positions_f32, handle_,
                                                  detail::as_ids(ids), id_stride, positions,
                                                  position_stride, count);
    }
    template <class Id>
    Result<nearcast_batch_report> set_positions(const Id *ids, size_t id_stride,
                                                const double *positions, size_t position_stride,
                                                size_t count) noexcept {
        return detail::get<nearcast_batch_report>(nearcast_world_set_positions_f64, handle_,
                                                  detail::as_ids(ids), id_stride, positions,
                                                  position_stride, count);
    }
    Result<> set_origin(Point origin) noexcept {
        return nearcast_world_set_origin(handle_, origin.x, origin.y, origin.z);
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<> set_origin(const Vector &origin) noexcept {
        return set_origin(detail::axes_of(origin));
    }

    Result<> add_observer(uint64_t observer, const ObserverOptions &options = {}) noexcept {
        return nearcast_world_add_observer(handle_, observer, &options);
    }
    Result<> remove_observer(uint64_t observer) noexcept {
        return nearcast_world_remove_observer(handle_, observer);
    }
    Result<> resync(uint64_t observer) noexcept { return nearcast_world_resync(handle_, observer); }
    Result<> set_observer_scope(uint64_t observer, uint64_t scope) noexcept {
        return nearcast_world_set_observer_scope(handle_, observer, scope);
    }
    Result<> set_observer_layers(uint64_t observer, uint32_t layers) noexcept {
        return nearcast_world_set_observer_layers(handle_, observer, layers);
    }
    Result<> set_observer_budget(uint64_t observer, uint32_t budget) noexcept {
        return nearcast_world_set_observer_budget(handle_, observer, budget);
    }
    Result<> set_observer_groups(uint64_t observer, Ids groups) noexcept {
        return nearcast_world_set_observer_groups(handle_, observer, groups.data(), groups.size());
    }
    Result<> set_observer_cap(uint64_t observer, uint32_t count, uint32_t layers) noexcept {
        return nearcast_world_set_observer_cap(handle_, observer, count, layers);
    }
    Result<> set_foci(uint64_t observer, Span<const nearcast_focus> foci) noexcept {
        return nearcast_world_set_foci(handle_, observer, foci.data(), foci.size());
    }
    Result<> set_views(uint64_t observer, Span<const nearcast_view> views) noexcept {
        return nearcast_world_set_views(handle_, observer, views.data(), views.size());
    }
    Result<> share(uint64_t observer, uint64_t source) noexcept {
        return nearcast_world_share(handle_, observer, source);
    }
    Result<> unshare(uint64_t observer, uint64_t source) noexcept {
        return nearcast_world_unshare(handle_, observer, source);
    }
    Result<> set_override(uint64_t observer, uint64_t entity, uint32_t rule) noexcept {
        return nearcast_world_set_override(handle_, observer, entity, rule);
    }
    Result<> set_overrides(Span<const nearcast_override> overrides) noexcept {
        return nearcast_world_set_overrides(handle_, overrides.data(), overrides.size());
    }
    Result<nearcast_observer_info> get_observer(uint64_t observer) const noexcept {
        return detail::get_sized<nearcast_observer_info>(nearcast_world_get_observer, handle_,
                                                         observer);
    }

    Result<nearcast_tick_summary> tick() noexcept {
        return detail::get<nearcast_tick_summary>(nearcast_world_tick, handle_);
    }
    Result<> begin_tick(uint32_t parts) noexcept {
        return nearcast_world_begin_tick(handle_, parts);
    }
    /// Parts may run at once, in any order and on any threads.
    Result<> run_part(uint32_t part) noexcept { return nearcast_world_run_part(handle_, part); }
    Result<nearcast_tick_summary> end_tick() noexcept {
        return detail::get<nearcast_tick_summary>(nearcast_world_end_tick, handle_);
    }
    Result<> read_changes(WorldChanges &changes) const noexcept {
        return detail::Reader::read_both(changes.rows_, changes.items_,
                                         nearcast_world_read_changes, handle_);
    }
    /// This is two calls of the library, so no other thread may tick meanwhile.
    Result<> read_changes(ChangesWithReasons &changes) const noexcept {
        WorldChanges &lists = changes.changes_;
        List<uint8_t> &reasons = changes.reasons_;
        Result<> outcome = read_changes(lists);
        if (outcome) outcome = detail::Reader::read(reasons, nearcast_world_read_reasons, handle_);
        // Or `leave_reasons` could point past the end.
        if (outcome && reasons.size() != lists.items_.size()) {
            outcome = {NEARCAST_ERROR_BUSY, "another thread ticked while the changes were read"};
        }
        if (!outcome) detail::Reader::clear(lists.rows_, lists.items_, reasons);
        return outcome;
    }
    Result<nearcast_world_stats> get_stats() const noexcept {
        return detail::get_sized<nearcast_world_stats>(nearcast_world_get_stats, handle_);
    }

    Result<> enable_updates(const UpdateOptions &options = {}) noexcept {
        return nearcast_world_enable_updates(handle_, &options);
    }
    Result<> set_entity_weight(uint64_t entity, uint32_t weight) noexcept {
        return nearcast_world_set_entity_weight(handle_, entity, weight);
    }
    Result<> set_observer_link(uint64_t observer, uint32_t bytes_per_tick,
                               uint32_t ack_ticks) noexcept {
        return nearcast_world_set_observer_link(handle_, observer, bytes_per_tick, ack_ticks);
    }
    Result<nearcast_batch_report> touch(Ids entities, Span<const uint32_t> fields) noexcept {
        if (fields.size() != entities.size()) return detail::unequal_lengths();
        return touch(entities.data(), sizeof(uint64_t), fields.data(), sizeof(uint32_t),
                     entities.size());
    }
    /// Reads straight from an array of your structs: `touch(all, &Unit::id, &Unit::changed)`.
    ///
    /// An id is any 64-bit integer or enum, and fields are any 32-bit one.
    template <class Units, class IdOwner, class Id, class FieldsOwner, class Fields>
    Result<nearcast_batch_report> touch(const Units &units, Id IdOwner::*id,
                                        Fields FieldsOwner::*fields) noexcept {
        const auto *first = detail::data_of(units);
        const bool any = detail::size_of(units) != 0;
        return touch(any ? &(first->*id) : nullptr, sizeof *first,
                     any ? &(first->*fields) : nullptr, sizeof *first,
                     detail::size_of(units));
    }
    /// Strides are in bytes.
    template <class Id, class Fields>
    Result<nearcast_batch_report> touch(const Id *ids, size_t id_stride, const Fields *fields,
                                        size_t field_stride, size_t count) noexcept {
        return detail::get<nearcast_batch_report>(nearcast_world_touch, handle_,
                                                  detail::as_ids(ids), id_stride,
                                                  detail::as_fields(fields), field_stride, count);
    }
    Result<nearcast_batch_report> acknowledge(Span<const nearcast_ack> acks) noexcept {
        return detail::get<nearcast_batch_report>(nearcast_world_acknowledge, handle_, acks.data(),
                                                  acks.size());
    }
    Result<> read_updates(UpdateLists &lists) const noexcept {
        return detail::Reader::read_both(lists.rows_, lists.items_, nearcast_world_read_updates,
                                         handle_);
    }
    Result<nearcast_link_stats> get_link_stats(uint64_t observer) const noexcept {
        return detail::get_sized<nearcast_link_stats>(nearcast_world_get_link_stats, handle_,
                                                      observer);
    }

    Result<> held(uint64_t observer, List<uint64_t> &entities) const noexcept {
        return detail::Reader::read(entities, nearcast_world_held, handle_, observer);
    }
    Result<> holders(uint64_t entity, List<uint64_t> &observers) const noexcept {
        return detail::Reader::read(observers, nearcast_world_holders, handle_, entity);
    }
    Result<> holders_batch(Ids entities, Answers &answers) const noexcept {
        return answer_each(nearcast_world_holders_batch, entities, answers,
                           "no room for a row for each entity");
    }
    Result<> find_entities(Span<const nearcast_search> searches, Answers &answers) const noexcept {
        return answer_each(nearcast_world_find_entities, searches, answers,
                           "no room for a row for each search");
    }
    Result<> find_observers(Span<const nearcast_search> searches, Answers &answers) const noexcept {
        return answer_each(nearcast_world_find_observers, searches, answers,
                           "no room for a row for each search");
    }
    Result<> set_tiers(Span<const nearcast_tier> tiers) noexcept {
        return nearcast_world_set_tiers(handle_, tiers.data(), tiers.size());
    }
    Result<> due(uint64_t observer, List<uint64_t> &entities) const noexcept {
        return detail::Reader::read(entities, nearcast_world_due, handle_, observer);
    }
    Result<> due_all(Answers &answers) const noexcept {
        return detail::Reader::read_both(answers.rows_, answers.items_, nearcast_world_due_all,
                                         handle_);
    }

    Result<nearcast_explanation> explain(uint64_t observer, uint64_t entity) const noexcept {
        return detail::get_sized<nearcast_explanation>(nearcast_world_explain, handle_, observer,
                                                       entity);
    }
    Result<Text<NEARCAST_EXPLANATION_CAPACITY>> explain_text(uint64_t observer,
                                                             uint64_t entity) const noexcept {
        return pair_text(nearcast_world_explain_text, observer, entity);
    }
    Result<nearcast_update_explanation> explain_update(uint64_t observer,
                                                       uint64_t entity) const noexcept {
        return detail::get_sized<nearcast_update_explanation>(nearcast_world_explain_update,
                                                              handle_, observer, entity);
    }
    Result<Text<NEARCAST_EXPLANATION_CAPACITY>> explain_update_text(uint64_t observer,
                                                                    uint64_t entity) const noexcept {
        return pair_text(nearcast_world_explain_update_text, observer, entity);
    }

    /// Draws the world from above, as SVG text that ends with a 0 byte.
    Result<> picture(List<char> &svg, const PictureOptions &options = {}) const noexcept {
        return detail::Reader::read(svg, nearcast_world_picture, handle_, &options);
    }

private:
    template <class Function, class Question>
    Result<> answer_each(Function function, Span<const Question> questions, Answers &answers,
                         const char *without_rows) const noexcept {
        // The C call trusts that there is a row for each question.
        bool has_rows = true;
        const auto call = [&](nearcast_world_list *rows, size_t row_capacity, size_t *row_count,
                              auto... ids) -> nearcast_status {
            *row_count = questions.size();
            has_rows = row_capacity >= questions.size();
            if (!has_rows) return NEARCAST_ERROR_BUFFER_TOO_SMALL;
            return function(handle_, questions.data(), questions.size(), rows, ids...);
        };
        const Result<> outcome = detail::Reader::read_both(answers.rows_, answers.items_, call);
        return has_rows ? outcome : Result<>(outcome.status(), without_rows);
    }

    template <class Function>
    Result<Text<NEARCAST_EXPLANATION_CAPACITY>> pair_text(Function function, uint64_t observer,
                                                          uint64_t entity) const noexcept {
        Text<NEARCAST_EXPLANATION_CAPACITY> text{};
        size_t length = 0;
        const Result<> outcome =
            function(handle_, observer, entity, text.characters, sizeof text.characters, &length);
        return {outcome, text};
    }
};

}  // namespace nearcast

#endif
