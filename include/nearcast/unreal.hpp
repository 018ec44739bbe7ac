// The defaults, for Unreal's coordinates: z is up, and the unit is a centimetre.
#ifndef NEARCAST_UNREAL_HPP
#define NEARCAST_UNREAL_HPP

#include "owners.hpp"
#include "regions.hpp"
#include "world.hpp"

namespace nearcast {

namespace unreal {

constexpr double UNITS_PER_METRE = 100;

/// Measures along the ground, in steps of 1 cm, with the default radius and margin in centimetres.
inline WorldOptions world_options() noexcept {
    WorldOptions options;
    options.axes = NEARCAST_AXES_XY;
    options.precision = 0;
    options.radius *= UNITS_PER_METRE;
    options.margin *= UNITS_PER_METRE;
    return options;
}

inline ResolverOptions resolver_options() noexcept {
    ResolverOptions options;
    options.up_axis = NEARCAST_UP_AXIS_Z;
    return options;
}

/// Columns that stand along z. `region_edge` is in centimetres.
inline Result<Grid> grid(double region_edge = 64 * UNITS_PER_METRE) noexcept {
    Result<Grid> made = Grid::create(region_edge, true);
    if (!made) return made;
    const Result<> outcome = made->set_up_axis(NEARCAST_UP_AXIS_Z);
    return {outcome, made.value()};
}

}  // namespace unreal

}  // namespace nearcast

#endif
