// Positions, alone and inside your own structs.
#ifndef NEARCAST_POINTS_HPP
#define NEARCAST_POINTS_HPP

#include <array>

#include "arrays.hpp"

namespace nearcast {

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

}  // namespace nearcast

#endif
