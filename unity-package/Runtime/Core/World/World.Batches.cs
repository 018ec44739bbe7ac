using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        private const int MostOptionRowsKept = 1 << 18;

        // For each thread, since any may call.
        [ThreadStatic]
        private static nearcast_entity_options[] optionRows;

        /// <summary>Adds many entities, all with the same options.</summary>
        /// <exception cref="ArgumentException">A row is bad, or has the id of an earlier one. The message names it, and nothing is added.</exception>
        public void AddEntities(ReadOnlySpan<ulong> ids, ReadOnlySpan<Float3> positions, in EntityOptions options = default) =>
            AddAlike(ids, positions, options, isDouble: false);

        /// <inheritdoc cref="AddEntities(ReadOnlySpan{ulong}, ReadOnlySpan{Float3}, in EntityOptions)"/>
        public void AddEntities(ReadOnlySpan<ulong> ids, ReadOnlySpan<Double3> positions, in EntityOptions options = default) =>
            AddAlike(ids, positions, options, isDouble: true);

        /// <summary>Adds many entities, each with options of its own.</summary>
        /// <exception cref="ArgumentException">A row is bad, or has the id of an earlier one. The message names it, and nothing is added.</exception>
        public void AddEntities(ReadOnlySpan<ulong> ids, ReadOnlySpan<Float3> positions, ReadOnlySpan<EntityOptions> options) =>
            AddEach(ids, positions, options, isDouble: false);

        /// <inheritdoc cref="AddEntities(ReadOnlySpan{ulong}, ReadOnlySpan{Float3}, ReadOnlySpan{EntityOptions})"/>
        public void AddEntities(ReadOnlySpan<ulong> ids, ReadOnlySpan<Double3> positions, ReadOnlySpan<EntityOptions> options) =>
            AddEach(ids, positions, options, isDouble: true);

        /// <summary>Removes many entities. A carrier and its riders may come in any order.</summary>
        /// <exception cref="System.Collections.Generic.KeyNotFoundException">An id is unknown, or comes twice. The message names its row, and nothing is removed.</exception>
        public void RemoveEntities(ReadOnlySpan<ulong> ids)
        {
            fixed (ulong* first = ids.Rows()) Check(nearcast_world_remove_entities(handle, first, (nuint)ids.Length));
        }

        /// <summary><see cref="SetCarrier"/> for each row, in order. If one is refused, the message names it and nothing changes.</summary>
        /// <exception cref="InvalidOperationException">A row would make a loop, given those before it.</exception>
        public void SetCarriers(ReadOnlySpan<ulong> entities, ReadOnlySpan<ulong> carriers)
        {
            Status.CheckColumn(carriers.Length, entities.Length, nameof(carriers));
            fixed (ulong* firstEntity = entities.Rows(), firstCarrier = carriers.Rows())
                Check(nearcast_world_set_carriers(handle, firstEntity, firstCarrier, (nuint)entities.Length));
        }

        /// <summary><see cref="SetOverride"/> for each row, in order. If one is refused, the message names it and nothing changes.</summary>
        public void SetOverrides(ReadOnlySpan<PairOverride> overrides)
        {
            fixed (PairOverride* first = overrides.Rows()) Check(nearcast_world_set_overrides(handle, (nearcast_override*)first, (nuint)overrides.Length));
        }

        private void AddAlike<T>(ReadOnlySpan<ulong> ids, ReadOnlySpan<T> positions, in EntityOptions options, bool isDouble) where T : unmanaged
        {
            nearcast_entity_options fields = options.ToNative();
            Add(ids, positions, &fields, 0, isDouble);
        }

        private void AddEach<T>(ReadOnlySpan<ulong> ids, ReadOnlySpan<T> positions, ReadOnlySpan<EntityOptions> options, bool isDouble) where T : unmanaged
        {
            Status.CheckColumn(options.Length, ids.Length, nameof(options));
            nearcast_entity_options[] rows = optionRows ?? Array.Empty<nearcast_entity_options>();
            Buffers.Reserve(ref rows, options.Length);
            if (rows.Length <= MostOptionRowsKept) optionRows = rows;
            nearcast_entity_options defaults = default(EntityOptions).ToNative();
            Span<EntityOptions> given = options.Rows();
            for (int i = 0; i < given.Length; i++) rows[i] = given[i].Over(defaults);
            fixed (nearcast_entity_options* first = rows) Add(ids, positions, first, sizeof(nearcast_entity_options), isDouble);
        }

        private void Add<T>(ReadOnlySpan<ulong> ids, ReadOnlySpan<T> positions, nearcast_entity_options* options, int optionsStride, bool isDouble)
            where T : unmanaged
        {
            Status.CheckColumn(positions.Length, ids.Length, nameof(positions));
            (nuint stride, nuint count) = ((nuint)sizeof(T), (nuint)ids.Length);
            fixed (ulong* firstId = ids.Rows())
            fixed (T* first = positions.Rows())
                Check(isDouble
                    ? nearcast_world_add_entities_f64(handle, firstId, sizeof(ulong), (double*)first, stride, options, (nuint)optionsStride, count)
                    : nearcast_world_add_entities_f32(handle, firstId, sizeof(ulong), (float*)first, stride, options, (nuint)optionsStride, count));
        }
    }
}
