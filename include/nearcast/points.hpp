// Positions, alone and inside your own structs.
#ifndef NEARCAST_POINTS_HPP
#define NEARCAST_POINTS_HPP

#include "arrays.hpp"

namespace nearcast {

using Point = nearcast_double3;

namespace detail {

template <class Number, size_t Axes, class = std::enable_if_t<(Axes >= 3)>>
const Number *first_axis(const Number (&position)[Axes]) noexcept {
    return position;
}

template <class Vector>
auto first_axis(const Vector &position) noexcept -> decltype((void)position.z, &position.x) {
    return &position.x;
}

template <class Vector>
auto first_axis(const Vector &position) noexcept -> decltype((void)position.Z, &position.X) {
    return &position.X;
}

}  // namespace detail

}  // namespace nearcast

#endif
