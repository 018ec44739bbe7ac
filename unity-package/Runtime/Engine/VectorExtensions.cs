using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Overloads for Unity's vectors. Positions are absolute: with a floating origin, use the overloads that take doubles.</summary>
    public static class VectorExtensions
    {
        /// <summary>The same three floats.</summary>
        public static Float3 ToFloat3(this Vector3 vector) => new(vector.x, vector.y, vector.z);

        /// <summary>The same four floats.</summary>
        public static Float4 ToFloat4(this Quaternion rotation) => new(rotation.x, rotation.y, rotation.z, rotation.w);

        /// <inheritdoc cref="InterestGrid.RegionOf"/>
        public static ulong RegionOf(this in InterestGrid grid, Vector3 position) => grid.RegionOf(position.x, position.y, position.z);

        /// <inheritdoc cref="InterestGrid.RegionOfBatch(ReadOnlySpan{Float3}, Span{ulong}, ulong)"/>
        public static BatchReport RegionOfBatch(this in InterestGrid grid, ReadOnlySpan<Vector3> positions, Span<ulong> regions, ulong salt = 0) =>
            grid.RegionOfBatch(MemoryMarshal.Cast<Vector3, Float3>(positions), regions, salt);

        /// <inheritdoc cref="InterestGrid.CenterOf"/>
        public static Vector3 CenterOf(this in InterestGrid grid, ulong region)
        {
            grid.CenterOf(region, out double x, out double y, out double z);
            return new Vector3((float)x, (float)y, (float)z);
        }

        /// <inheritdoc cref="InterestGrid.SqrDistanceToRegion"/>
        public static double SqrDistanceToRegion(this in InterestGrid grid, ulong region, Vector3 position) =>
            grid.SqrDistanceToRegion(region, position.x, position.y, position.z);

        /// <inheritdoc cref="InterestGrid.CollectDisc"/>
        public static void CollectDisc(this in InterestGrid grid, Vector3 center, double radius, List<ulong> into) =>
            grid.CollectDisc(center.x, center.y, center.z, radius, into);

        /// <inheritdoc cref="InterestGrid.CollectBox"/>
        public static void CollectBox(this in InterestGrid grid, Vector3 min, Vector3 max, List<ulong> into) =>
            grid.CollectBox(min.x, min.y, min.z, max.x, max.y, max.z, into);

        /// <summary>The gateways whose receiver has a focus within a radius of a position in a scope. Instance 0 is the public world.</summary>
        public static ulong WideMask(this RegionPublisher publisher, in InterestGrid grid, Vector3 position, double radius, ulong instanceId = 0) =>
            publisher.WideMask(grid, instanceId, position.x, position.y, position.z, radius);
    }
}
