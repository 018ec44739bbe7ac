// A whole tick: positions in, every observer's enter and leave lists out.
#ifndef NEARCAST_WORLD_HPP
#define NEARCAST_WORLD_HPP

#include "news.hpp"
#include "object.hpp"
#include "points.hpp"

namespace nearcast {

using WorldOptions = Options<nearcast_world_options, nearcast_world_options_init>;
using EntityOptions = Options<nearcast_entity_options, nearcast_entity_options_init>;
using ObserverOptions = Options<nearcast_observer_options, nearcast_observer_options_init>;

inline bool instruction_set_available(uint32_t instruction_set) noexcept {
    return nearcast_instruction_set_available(instruction_set) != 0;
}

/// A focus that follows an entity. A radius of 0 is the world's.
constexpr nearcast_focus following(uint64_t entity, double radius = 0) noexcept {
    return {entity, radius, {0, 0, 0}, 0, 0};
}

/// A focus that stays where it is.
constexpr nearcast_focus fixed_at(Point position, double radius = 0) noexcept {
    return {0, radius, {position.x, position.y, position.z}, 1, 0};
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
    Result<> remove_entity(uint64_t entity) noexcept {
        return nearcast_world_remove_entity(handle_, entity);
    }
    /// Reads straight from an array of your structs, as `set_positions` does. `options` has one
    /// item for each of them, or just one for all, or none for the defaults.
    template <class Units, class IdOwner, class Id, class PositionOwner, class Position>
    Result<> add_entities(const Units &units, Id IdOwner::*id, Position PositionOwner::*position,
                          Span<const EntityOptions> options = {}) noexcept {
        const auto *first = std::data(units);
        const bool any = std::size(units) != 0;
        const auto *axes = any ? detail::first_axis(first->*position) : nullptr;
        if (any && !axes) return detail::axes_out_of_order();
        return add_entities(any ? &(first->*id) : nullptr, sizeof *first, axes, sizeof *first,
                            static_cast<size_t>(std::size(units)), options);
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
        const auto *first = std::data(units);
        const bool any = std::size(units) != 0;
        const auto *axes = any ? detail::first_axis(first->*position) : nullptr;
        if (any && !axes) return detail::axes_out_of_order();
        return set_positions(any ? &(first->*id) : nullptr, sizeof *first, axes, sizeof *first,
                             static_cast<size_t>(std::size(units)));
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
    Result<> set_foci(uint64_t observer, Span<const nearcast_focus> foci) noexcept {
        return nearcast_world_set_foci(handle_, observer, foci.data(), foci.size());
    }
    Result<> set_override(uint64_t observer, uint64_t entity, uint32_t rule) noexcept {
        return nearcast_world_set_override(handle_, observer, entity, rule);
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
        return detail::Reader::read_both(changes.rows_, changes.ids_, nearcast_world_read_changes,
                                         handle_);
    }
    Result<nearcast_world_stats> get_stats() const noexcept {
        return detail::get_sized<nearcast_world_stats>(nearcast_world_get_stats, handle_);
    }

    Result<> held(uint64_t observer, List<uint64_t> &entities) const noexcept {
        return detail::Reader::read(entities, nearcast_world_held, handle_, observer);
    }
    Result<> holders(uint64_t entity, List<uint64_t> &observers) const noexcept {
        return detail::Reader::read(observers, nearcast_world_holders, handle_, entity);
    }
    Result<> holders_batch(Ids entities, Answers &answers) const noexcept {
        // The C call trusts that there is a row for each entity.
        bool has_rows = true;
        const auto call = [&](nearcast_world_list *rows, size_t row_capacity, size_t *row_count,
                              auto... ids) -> nearcast_status {
            *row_count = entities.size();
            has_rows = row_capacity >= entities.size();
            if (!has_rows) return NEARCAST_ERROR_BUFFER_TOO_SMALL;
            return nearcast_world_holders_batch(handle_, entities.data(), entities.size(), rows,
                                                ids...);
        };
        const Result<> outcome = detail::Reader::read_both(answers.rows_, answers.ids_, call);
        return has_rows ? outcome : Result<>(outcome.status(), "no room for a row for each entity");
    }
    Result<> set_tiers(Span<const nearcast_tier> tiers) noexcept {
        return nearcast_world_set_tiers(handle_, tiers.data(), tiers.size());
    }
    Result<> due(uint64_t observer, List<uint64_t> &entities) const noexcept {
        return detail::Reader::read(entities, nearcast_world_due, handle_, observer);
    }
    Result<> due_all(Answers &answers) const noexcept {
        return detail::Reader::read_both(answers.rows_, answers.ids_, nearcast_world_due_all,
                                         handle_);
    }

    Result<nearcast_explanation> explain(uint64_t observer, uint64_t entity) const noexcept {
        return detail::get_sized<nearcast_explanation>(nearcast_world_explain, handle_, observer,
                                                       entity);
    }
    Result<Text<NEARCAST_EXPLANATION_CAPACITY>> explain_text(uint64_t observer,
                                                             uint64_t entity) const noexcept {
        Text<NEARCAST_EXPLANATION_CAPACITY> text{};
        size_t length = 0;
        const Result<> outcome = nearcast_world_explain_text(
            handle_, observer, entity, text.characters, sizeof text.characters, &length);
        return {outcome, text};
    }

    /// Draws the world from above, as SVG text that ends with a 0 byte.
    Result<> picture(List<char> &svg, const PictureOptions &options = {}) const noexcept {
        return detail::Reader::read(svg, nearcast_world_picture, handle_, &options);
    }
};

}  // namespace nearcast

#endif
