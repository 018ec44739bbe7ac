using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Overloads of <see cref="World"/> for Unity's vectors.</summary>
    public static class WorldExtensions
    {
        /// <inheritdoc cref="World.AddEntity"/>
        public static void AddEntity(this World world, ulong entity, Vector3 position, in EntityOptions options = default) =>
            world.AddEntity(entity, position.x, position.y, position.z, options);

        /// <inheritdoc cref="World.AddEntities(ReadOnlySpan{ulong}, ReadOnlySpan{Float3}, in EntityOptions)"/>
        public static void AddEntities(this World world, ReadOnlySpan<ulong> ids, ReadOnlySpan<Vector3> positions, in EntityOptions options = default) =>
            world.AddEntities(ids, MemoryMarshal.Cast<Vector3, Float3>(positions), options);

        /// <inheritdoc cref="World.AddEntities(ReadOnlySpan{ulong}, ReadOnlySpan{Float3}, ReadOnlySpan{EntityOptions})"/>
        public static void AddEntities(this World world, ReadOnlySpan<ulong> ids, ReadOnlySpan<Vector3> positions, ReadOnlySpan<EntityOptions> options) =>
            world.AddEntities(ids, MemoryMarshal.Cast<Vector3, Float3>(positions), options);

        /// <inheritdoc cref="World.SetPosition"/>
        public static void SetPosition(this World world, ulong entity, Vector3 position) => world.SetPosition(entity, position.x, position.y, position.z);

        /// <inheritdoc cref="World.SetPositions(ReadOnlySpan{ulong}, ReadOnlySpan{Float3})"/>
        public static BatchReport SetPositions(this World world, ReadOnlySpan<ulong> ids, ReadOnlySpan<Vector3> positions) =>
            world.SetPositions(ids, MemoryMarshal.Cast<Vector3, Float3>(positions));

        /// <inheritdoc cref="World.SetOrigin"/>
        public static void SetOrigin(this World world, Vector3 origin) => world.SetOrigin(origin.x, origin.y, origin.z);

        /// <summary>Makes an observer look from one fixed point. A radius of 0 is the world's.</summary>
        public static void SetFocus(this World world, ulong observer, Vector3 point, double radius = 0) =>
            world.SetFocus(observer, Focus.At(point.x, point.y, point.z, radius));

        /// <summary><see cref="World.FindEntities"/> around a point. <see cref="WorldSearch"/> describes the arguments.</summary>
        public static ResultList<ulong> FindEntities(this World world, Vector3 point, double radius, ulong scope = 0, uint layers = 0, int most = 0) =>
            world.FindEntities(new WorldSearch(new Double3(point.x, point.y, point.z), radius, scope, layers, most));

        /// <summary><see cref="World.FindObservers"/> around a point.</summary>
        public static ResultList<ulong> FindObservers(this World world, Vector3 point, double radius, ulong scope = 0) =>
            world.FindObservers(new WorldSearch(new Double3(point.x, point.y, point.z), radius, scope));
    }
}
