// Where an observer looks from, and where a search looks.
#ifndef NEARCAST_FOCI_HPP
#define NEARCAST_FOCI_HPP

#include "points.hpp"

namespace nearcast {

/// A focus that follows an entity. A radius of 0 is the world's.
constexpr nearcast_focus following(uint64_t entity, double radius = 0) noexcept {
    return {entity, radius, {0, 0, 0}, 0, 0};
}

/// A focus that stays where it is.
constexpr nearcast_focus fixed_at(Point position, double radius = 0) noexcept {
    return {0, radius, {position.x, position.y, position.z}, 1, 0};
}

/// A view that acts as this focus does, until you set its `layers`, `scale` or `limit`.
constexpr nearcast_view view_of(const nearcast_focus &focus) noexcept {
    nearcast_view view{};
    view.entity = focus.entity;
    view.radius = focus.radius;
    for (size_t axis = 0; axis < 3; axis++) view.position[axis] = focus.position[axis];
    view.scale = 1;
    view.is_fixed = focus.is_fixed;
    view.reserved = focus.reserved;
    return view;
}

/// A view that follows an entity into whichever scope its root is in.
constexpr nearcast_view following_anywhere(uint64_t entity, double radius = 0) noexcept {
    nearcast_view view = view_of(following(entity, radius));
    view.has_own_scope = 1;
    return view;
}

/// A view that stays where it is, and looks into `scope` whatever the observer's is.
constexpr nearcast_view fixed_in(uint64_t scope, Point position, double radius = 0) noexcept {
    nearcast_view view = view_of(fixed_at(position, radius));
    view.scope = scope;
    view.has_own_scope = 1;
    return view;
}

/// A search for all that is within `radius`, until you set its `layers`, `most` or `group`.
constexpr nearcast_search search_around(Point position, double radius, uint64_t scope = 0) noexcept {
    return {scope, {position.x, position.y, position.z}, radius, 0, 0, 0};
}

// The same, for an engine's vectors.

template <class Vector, class = detail::IfVector<Vector>>
constexpr nearcast_focus fixed_at(const Vector &position, double radius = 0) noexcept {
    return fixed_at(detail::axes_of(position), radius);
}

template <class Vector, class = detail::IfVector<Vector>>
constexpr nearcast_view fixed_in(uint64_t scope, const Vector &position, double radius = 0) noexcept {
    return fixed_in(scope, detail::axes_of(position), radius);
}

template <class Vector, class = detail::IfVector<Vector>>
constexpr nearcast_search search_around(const Vector &position, double radius,
                                        uint64_t scope = 0) noexcept {
    return search_around(detail::axes_of(position), radius, scope);
}

}  // namespace nearcast

#endif
