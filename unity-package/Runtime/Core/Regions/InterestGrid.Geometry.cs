using System;
using System.Collections.Generic;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public readonly unsafe partial struct InterestGrid
    {
        /// <summary>The key of the region that holds a position. A border belongs to the higher region.</summary>
        public ulong RegionOf(double x, double y, double z)
        {
            nearcast_grid grid = ToNative();
            ulong region;
            Status.Check(nearcast_grid_region_of(&grid, x, y, z, &region));
            return region;
        }

        /// <summary>Sets each region to the key of its position, XOR the salt. A row with NaN is skipped and left as it was.</summary>
        public BatchReport RegionOfBatch(ReadOnlySpan<Float3> positions, Span<ulong> regions, ulong salt = 0)
        {
            Status.CheckColumn(regions.Length, positions.Length, nameof(regions));
            nearcast_grid grid = ToNative();
            nearcast_batch_report report;
            fixed (Float3* rows = positions.Rows())
            fixed (ulong* keys = regions)
                Status.Check(nearcast_grid_region_of_batch_f32(&grid, salt, (float*)rows, (nuint)sizeof(Float3), (nuint)positions.Length, keys, &report));
            return new BatchReport(report);
        }

        /// <inheritdoc cref="RegionOfBatch(ReadOnlySpan{Float3}, Span{ulong}, ulong)"/>
        public BatchReport RegionOfBatch(ReadOnlySpan<Double3> positions, Span<ulong> regions, ulong salt = 0)
        {
            Status.CheckColumn(regions.Length, positions.Length, nameof(regions));
            nearcast_grid grid = ToNative();
            nearcast_batch_report report;
            fixed (Double3* rows = positions.Rows())
            fixed (ulong* keys = regions)
                Status.Check(nearcast_grid_region_of_batch_f64(&grid, salt, (double*)rows, (nuint)sizeof(Double3), (nuint)positions.Length, keys, &report));
            return new BatchReport(report);
        }

        /// <summary>The cell that holds a position, clamped to the coordinates of near keys.</summary>
        public void CoordOf(double x, double y, double z, out int cx, out int cy, out int cz)
        {
            nearcast_grid grid = ToNative();
            nearcast_coord coord;
            Status.Check(nearcast_grid_coord_of(&grid, x, y, z, &coord));
            (cx, cy, cz) = (coord.x, coord.y, coord.z);
        }

        /// <summary>The box of an unsalted key. On a planar grid, height runs from minus to plus infinity.</summary>
        public void BoundsOf(ulong region, out double minX, out double minY, out double minZ, out double maxX, out double maxY, out double maxZ)
        {
            nearcast_grid grid = ToNative();
            nearcast_bounds box;
            Status.Check(nearcast_grid_bounds_of(&grid, region, &box));
            (minX, minY, minZ) = (box.min.x, box.min.y, box.min.z);
            (maxX, maxY, maxZ) = (box.max.x, box.max.y, box.max.z);
        }

        /// <summary>The middle of an unsalted key's box. On a planar grid, its height is 0.</summary>
        public void CenterOf(ulong region, out double x, out double y, out double z)
        {
            nearcast_grid grid = ToNative();
            nearcast_double3 center;
            Status.Check(nearcast_grid_center_of(&grid, region, &center));
            (x, y, z) = (center.x, center.y, center.z);
        }

        /// <summary>The squared distance from a position to an unsalted key's box: 0 inside it.</summary>
        public double SqrDistanceToRegion(ulong region, double x, double y, double z)
        {
            nearcast_grid grid = ToNative();
            double distance;
            Status.Check(nearcast_grid_sqr_distance_to_region(&grid, region, x, y, z, &distance));
            return distance;
        }

        /// <summary>Appends the regions within a radius of a position. A null list or a grid that is not valid gets none.</summary>
        /// <exception cref="ArgumentOutOfRangeException">The box around the disc touches more than 2^24 regions.</exception>
        public void CollectDisc(double x, double y, double z, double radius, List<ulong> into)
        {
            if (into == null) return;
            ulong[] regions = Buffers.Scratch;
            int count;
            while (!TryCollectDisc(x, y, z, radius, regions, out count)) Buffers.Reserve(ref regions, count);
            Buffers.Append(regions, (nuint)count, into);
        }

        /// <summary><see cref="CollectDisc"/> into a span. If that is too short, it returns false with the count needed.</summary>
        public bool TryCollectDisc(double x, double y, double z, double radius, Span<ulong> regions, out int count)
        {
            nearcast_grid grid = ToNative();
            nuint found;
            bool fitted;
            fixed (ulong* keys = regions)
                fitted = Buffers.Fitted(nearcast_grid_collect_disc(&grid, x, y, z, radius, keys, (nuint)regions.Length, &found));
            count = (int)found;
            return fitted;
        }

        /// <summary>Appends the regions that a box touches, by rising X, then Y, then Z. A null list or a grid that is not valid gets none.</summary>
        /// <exception cref="ArgumentOutOfRangeException">The box touches more than 2^24 regions.</exception>
        public void CollectBox(double minX, double minY, double minZ, double maxX, double maxY, double maxZ, List<ulong> into)
        {
            if (into == null) return;
            ulong[] regions = Buffers.Scratch;
            int count;
            while (!TryCollectBox(minX, minY, minZ, maxX, maxY, maxZ, regions, out count)) Buffers.Reserve(ref regions, count);
            Buffers.Append(regions, (nuint)count, into);
        }

        /// <summary><see cref="CollectBox"/> into a span. If that is too short, it returns false with the count needed.</summary>
        public bool TryCollectBox(double minX, double minY, double minZ, double maxX, double maxY, double maxZ, Span<ulong> regions, out int count)
        {
            nearcast_grid grid = ToNative();
            nuint found;
            bool fitted;
            fixed (ulong* keys = regions)
                fitted = Buffers.Fitted(nearcast_grid_collect_box(&grid, minX, minY, minZ, maxX, maxY, maxZ, keys, (nuint)regions.Length, &found));
            count = (int)found;
            return fitted;
        }
    }
}
