// Positions, alone and inside your own structs.
#ifndef NEARCAST_POINTS_HPP
#define NEARCAST_POINTS_HPP

#include <array>

#include "arrays.hpp"

namespace nearcast {

/// Wherever a Point goes in, so does an engine's vector with fields x, y, z or X, Y, Z.
using Point = nearcast_double3;

namespace detail {

template <class Number, size_t Axes, class = std::enable_if_t<(Axes >= 3)>>
const Number *first_axis(const Number (&position)[Axes]) noexcept {
    return position;
}

template <class Number, size_t Axes, class = std::enable_if_t<(Axes >= 3)>>
const Number *first_axis(const std::array<Number, Axes> &position) noexcept {
    return position.data();
}

/// Null unless the three lie side by side, in this order.
template <class Number>
const Number *if_side_by_side(const Number &x, const Number &y, const Number &z) noexcept {
    const auto address = [](const Number &axis) { return reinterpret_cast<uintptr_t>(&axis); };
    return address(y) - address(x) == sizeof x && address(z) - address(y) == sizeof x ? &x : nullptr;
}

template <class Vector>
auto first_axis(const Vector &position) noexcept -> decltype((void)position.z, &position.x) {
    return if_side_by_side(position.x, position.y, position.z);
}

template <class Vector>
auto first_axis(const Vector &position) noexcept -> decltype((void)position.Z, &position.X) {
    return if_side_by_side(position.X, position.Y, position.Z);
}

inline Result<> axes_out_of_order() noexcept {
    return {NEARCAST_ERROR_INVALID, "`position` must have x, y and z side by side, in that order"};
}

template <class Vector>
constexpr auto axes_of(const Vector &vector) noexcept -> decltype((void)vector.z, Point()) {
    return {static_cast<double>(vector.x), static_cast<double>(vector.y),
            static_cast<double>(vector.z)};
}

template <class Vector>
constexpr auto axes_of(const Vector &vector) noexcept -> decltype((void)vector.Z, Point()) {
    return {static_cast<double>(vector.X), static_cast<double>(vector.Y),
            static_cast<double>(vector.Z)};
}

/// Admits an engine's vector, with fields x, y, z or X, Y, Z. One that converts itself is left to.
template <class Vector>
using IfVector = std::enable_if_t<!std::is_convertible_v<const Vector &, Point>,
                                  decltype(detail::axes_of(std::declval<const Vector &>()))>;

/// Calls `call(first_axis, stride)` for a container of positions.
template <class Positions, class Call>
auto with_positions(const Positions &positions, size_t count, Call call) noexcept {
    const auto *first = detail::data_of(positions);
    const auto *axes = detail::size_of(positions) != 0 ? detail::first_axis(*first) : nullptr;
    using Outcome = decltype(call(axes, sizeof *first));
    if (detail::size_of(positions) != count) return Outcome(unequal_lengths());
    if (count != 0 && !axes) return Outcome(axes_out_of_order());
    return call(axes, sizeof *first);
}

/// An id of any 64-bit integer or enum type. Only the library reads through the result.
template <class Id>
const uint64_t *as_ids(const Id *ids) noexcept {
    static_assert((std::is_integral_v<Id> || std::is_enum_v<Id>) && sizeof(Id) == sizeof(uint64_t),
                  "an id must be a 64-bit integer or enum");
    return as<const uint64_t>(ids);
}

/// A mask of any 32-bit integer or enum type. Only the library reads through the result.
template <class Fields>
const uint32_t *as_fields(const Fields *fields) noexcept {
    static_assert((std::is_integral_v<Fields> || std::is_enum_v<Fields>) &&
                      sizeof(Fields) == sizeof(uint32_t),
                  "fields must be a 32-bit integer or enum");
    return as<const uint32_t>(fields);
}

}  // namespace detail

/// A point that the library gave, as your engine's vector: `to_vector<FVector>(center)`.
template <class Vector>
constexpr Vector to_vector(Point point) noexcept {
    using Number = std::decay_t<decltype(*detail::first_axis(std::declval<Vector>()))>;
    return Vector{static_cast<Number>(point.x), static_cast<Number>(point.y),
                  static_cast<Number>(point.z)};
}

template <class Vector>
constexpr Vector to_vector(const double (&position)[3]) noexcept {
    return to_vector<Vector>(Point{position[0], position[1], position[2]});
}

}  // namespace nearcast

#endif
