// Positions to region keys.
#ifndef NEARCAST_REGIONS_HPP
#define NEARCAST_REGIONS_HPP

#include "points.hpp"

namespace nearcast {

/// How space is cut into regions. A plain value, which may be copied.
struct Grid : nearcast_grid {
    /// Not valid until its fields are set.
    Grid() noexcept : nearcast_grid() {}
    Grid(const nearcast_grid &fields) noexcept : nearcast_grid(fields) {}

    static Result<Grid> create(double region_edge, bool is_planar) noexcept {
        Grid grid;
        const Result<> outcome = nearcast_grid_init(&grid, region_edge, is_planar);
        return {outcome, grid};
    }
    /// Lines up with the cells in which a game streams its world.
    static Result<Grid> resolve(float cell_size, bool is_planar, Point world_cell,
                                bool cells_centred) noexcept {
        Grid grid;
        const Result<> outcome = nearcast_grid_resolve(&grid, cell_size, is_planar, world_cell.x,
                                                       world_cell.y, world_cell.z, cells_centred);
        return {outcome, grid};
    }
    static Result<double> snap_edge(double wanted, double world_cell) noexcept {
        return detail::get<double>(nearcast_grid_snap_edge, wanted, world_cell);
    }

    /// Stands a planar grid's columns along a `NEARCAST_UP_AXIS_*`. A new grid has y up.
    Result<> set_up_axis(uint32_t up_axis) noexcept {
        return nearcast_grid_set_up_axis(this, up_axis);
    }

    Result<bool> is_valid() const noexcept { return detail::ask(nearcast_grid_is_valid, this); }
    Result<bool> matches(const nearcast_grid &other,
                         double tolerance = NEARCAST_GRID_TOLERANCE) const noexcept {
        return detail::ask(nearcast_grid_matches, this, &other, tolerance);
    }
    Result<bool> equals(const nearcast_grid &other) const noexcept {
        return detail::ask(nearcast_grid_equals, this, &other);
    }

    Result<uint64_t> region_of(Point position) const noexcept {
        return detail::get<uint64_t>(nearcast_grid_region_of, this, position.x, position.y,
                                     position.z);
    }
    /// Fills `regions`, from positions that each start `stride` bytes after the last.
    Result<nearcast_batch_report> region_of_batch(uint64_t salt, const float *positions,
                                                  size_t stride,
                                                  Span<uint64_t> regions) const noexcept {
        return detail::get<nearcast_batch_report>(nearcast_grid_region_of_batch_f32, this, salt,
                                                  positions, stride, regions.size(),
                                                  regions.data());
    }
    Result<nearcast_batch_report> region_of_batch(uint64_t salt, const double *positions,
                                                  size_t stride,
                                                  Span<uint64_t> regions) const noexcept {
        return detail::get<nearcast_batch_report>(nearcast_grid_region_of_batch_f64, this, salt,
                                                  positions, stride, regions.size(),
                                                  regions.data());
    }
    /// Fills `regions`, from an array of as many positions.
    template <class Positions>
    Result<nearcast_batch_report> region_of_batch(uint64_t salt, const Positions &positions,
                                                  Span<uint64_t> regions) const noexcept {
        return detail::with_positions(positions, regions.size(), [&](auto *axes, size_t stride) {
            return region_of_batch(salt, axes, stride, regions);
        });
    }
    Result<nearcast_coord> coord_of(Point position) const noexcept {
        return detail::get<nearcast_coord>(nearcast_grid_coord_of, this, position.x, position.y,
                                           position.z);
    }
    Result<nearcast_bounds> bounds_of(uint64_t region) const noexcept {
        return detail::get<nearcast_bounds>(nearcast_grid_bounds_of, this, region);
    }
    Result<Point> center_of(uint64_t region) const noexcept {
        return detail::get<Point>(nearcast_grid_center_of, this, region);
    }
    Result<double> sqr_distance_to_region(uint64_t region, Point position) const noexcept {
        return detail::get<double>(nearcast_grid_sqr_distance_to_region, this, region, position.x,
                                   position.y, position.z);
    }
    Result<> collect_box(Point low, Point high, List<uint64_t> &regions) const noexcept {
        return detail::Reader::read(regions, nearcast_grid_collect_box, this, low.x, low.y, low.z,
                                    high.x, high.y, high.z);
    }
    Result<> collect_disc(Point center, double radius, List<uint64_t> &regions) const noexcept {
        return detail::Reader::read(regions, nearcast_grid_collect_disc, this, center.x, center.y,
                                    center.z, radius);
    }

    // The same, for an engine's vectors.

    template <class Vector, class = detail::IfVector<Vector>>
    static Result<Grid> resolve(float cell_size, bool is_planar, const Vector &world_cell,
                                bool cells_centred) noexcept {
        return resolve(cell_size, is_planar, detail::axes_of(world_cell), cells_centred);
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<uint64_t> region_of(const Vector &position) const noexcept {
        return region_of(detail::axes_of(position));
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<nearcast_coord> coord_of(const Vector &position) const noexcept {
        return coord_of(detail::axes_of(position));
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<double> sqr_distance_to_region(uint64_t region, const Vector &position) const noexcept {
        return sqr_distance_to_region(region, detail::axes_of(position));
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<> collect_box(const Vector &low, const Vector &high,
                         List<uint64_t> &regions) const noexcept {
        return collect_box(detail::axes_of(low), detail::axes_of(high), regions);
    }
    template <class Vector, class = detail::IfVector<Vector>>
    Result<> collect_disc(const Vector &center, double radius,
                          List<uint64_t> &regions) const noexcept {
        return collect_disc(detail::axes_of(center), radius, regions);
    }
};

namespace keys {

inline uint64_t pack(int32_t x, int32_t y, int32_t z) noexcept {
    return nearcast_keys_pack(x, y, z);
}
inline Result<nearcast_coord> unpack(uint64_t region) noexcept {
    return detail::get<nearcast_coord>(nearcast_keys_unpack, region);
}
inline bool is_far(uint64_t region) noexcept { return nearcast_keys_is_far(region) != 0; }
inline uint64_t salt_of(uint64_t instance, uint64_t frame_key = 0) noexcept {
    return nearcast_keys_salt_of(instance, frame_key);
}
inline uint64_t salt(uint64_t region, uint64_t instance, uint64_t frame_key = 0) noexcept {
    return nearcast_keys_salt(region, instance, frame_key);
}
inline uint64_t unsalt(uint64_t key, uint64_t instance, uint64_t frame_key = 0) noexcept {
    return nearcast_keys_unsalt(key, instance, frame_key);
}
inline uint64_t frame_key_of(uint16_t container, uint64_t net_id) noexcept {
    return nearcast_keys_frame_key_of(container, net_id);
}

}  // namespace keys

}  // namespace nearcast

#endif
