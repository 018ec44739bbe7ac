using System;
using System.Runtime.InteropServices;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    public sealed unsafe partial class Worker
    {
        /// <summary>The most bytes of state that one entity may have, or one message to it.</summary>
        public const int MaxStateBytes = (int)NEARCAST_MESH_MAX_STATE_BYTES;

        private readonly ResultList<ulong> owned = new();

        /// <summary>Adds an entity. One that is outside this worker's zones is handed over.</summary>
        /// <param name="entity">An id that no worker has.</param>
        /// <param name="position">Where it is.</param>
        /// <param name="state">The game's bytes. They go to its next worker, into checkpoints, and to gateways.</param>
        /// <param name="options">Who may see it.</param>
        /// <param name="carrier">An entity that this worker owns, for it to ride in.</param>
        /// <exception cref="MeshException">The worker holds no zone.</exception>
        public void AddEntity(ulong entity, Double3 position, ReadOnlySpan<byte> state = default, in EntityOptions options = default, ulong carrier = 0)
        {
            nearcast_entity_options fields = ToNative(options);
            fixed (byte* first = state.Rows())
                Check(nearcast_mesh_worker_add_entity(handle, entity, position.X, position.Y, position.Z, carrier, &fields, first, (nuint)state.Length));
        }

        /// <summary>Removes an entity from the game. Its riders get off where they are.</summary>
        public void RemoveEntity(ulong entity) => Check(nearcast_mesh_worker_remove_entity(handle, entity));

        /// <summary>Puts an entity aboard a carrier that this worker owns too. With 0 it gets off.</summary>
        public void SetCarrier(ulong entity, ulong carrier) => Check(nearcast_mesh_worker_set_carrier(handle, entity, carrier));

        /// <summary>Replaces an entity's options.</summary>
        public void SetEntityOptions(ulong entity, in EntityOptions options)
        {
            nearcast_entity_options fields = ToNative(options);
            Check(nearcast_mesh_worker_set_entity_options(handle, entity, &fields));
        }

        /// <summary>Reads an entity's options.</summary>
        public EntityOptions GetEntityOptions(ulong entity)
        {
            nearcast_entity_options found;
            Check(nearcast_mesh_worker_get_entity_options(handle, entity, &found, (nuint)sizeof(nearcast_entity_options)));
            return new EntityOptions
            {
                Scope = found.scope,
                Radius = found.radius,
                Reach = (Reach)found.reach,
                Owner = found.owner,
                Layers = found.layers,
                RequiredLayers = found.required_layers,
                Group = found.group,
            };
        }

        /// <summary>Moves entities. A rider's row has no effect. Bad rows are skipped, and <see cref="MeshLibrary.LastError"/> describes the first.</summary>
        public BatchReport SetPositions(ReadOnlySpan<ulong> ids, ReadOnlySpan<Double3> positions)
        {
            Status.CheckColumn(positions.Length, ids.Length, nameof(positions));
            nearcast_batch_report report;
            fixed (ulong* firstId = ids.Rows())
            fixed (Double3* first = positions.Rows())
                Check(nearcast_mesh_worker_set_positions_f64(handle, firstId, sizeof(ulong), &first->X, (nuint)sizeof(Double3), (nuint)ids.Length, &report));
            return new BatchReport(report);
        }

        /// <inheritdoc cref="SetPositions(ReadOnlySpan{ulong}, ReadOnlySpan{Double3})"/>
        public BatchReport SetPositions(ReadOnlySpan<ulong> ids, ReadOnlySpan<Float3> positions)
        {
            Status.CheckColumn(positions.Length, ids.Length, nameof(positions));
            nearcast_batch_report report;
            fixed (ulong* firstId = ids.Rows())
            fixed (Float3* first = positions.Rows())
                Check(nearcast_mesh_worker_set_positions_f32(handle, firstId, sizeof(ulong), &first->X, (nuint)sizeof(Float3), (nuint)ids.Length, &report));
            return new BatchReport(report);
        }

        /// <summary>Replaces the state of entities, each with the bytes of one struct. Those that have not changed are not sent again.</summary>
        public BatchReport SetStates<T>(ReadOnlySpan<ulong> ids, ReadOnlySpan<T> states) where T : unmanaged
        {
            Status.CheckColumn(states.Length, ids.Length, nameof(states));
            return SetStates(ids, MemoryMarshal.AsBytes(states.Rows()), (uint*)null);
        }

        /// <summary>Replaces the state of entities. <paramref name="states"/> has them end to end, and <paramref name="sizes"/> the size of each.</summary>
        public BatchReport SetStates(ReadOnlySpan<ulong> ids, ReadOnlySpan<byte> states, ReadOnlySpan<int> sizes)
        {
            Status.CheckColumn(sizes.Length, ids.Length, nameof(sizes));
            fixed (int* first = sizes.Rows()) return SetStates(ids, states.Rows(), (uint*)first);
        }

        /// <summary>Replaces the state of one entity, and returns whether the worker owns it.</summary>
        public bool SetState(ulong entity, ReadOnlySpan<byte> state) =>
            Passed((int)SetStates(new ReadOnlySpan<ulong>(&entity, 1), state.Rows(), (uint*)null).FirstStatus, NativeMethods.NEARCAST_ERROR_UNKNOWN_ID);

        /// <summary>The ids of all that it owns, in no promised order.</summary>
        public ResultList<ulong> GetEntities() =>
            Refill(owned, (bits, items, capacity, count) => nearcast_mesh_worker_entities(Handle(bits), (ulong*)items, capacity, count));

        private static nearcast_entity_options ToNative(in EntityOptions options)
        {
            nearcast_entity_options fields;
            MeshLibrary.Check(nearcast_mesh_entity_options_init(&fields, (nuint)sizeof(nearcast_entity_options)));
            return options.Over(fields);
        }

        private BatchReport SetStates(ReadOnlySpan<ulong> ids, Span<byte> states, uint* sizes)
        {
            nearcast_batch_report report;
            fixed (ulong* firstId = ids.Rows())
            fixed (byte* first = states)
                Check(nearcast_mesh_worker_set_states(handle, firstId, sizes, (nuint)ids.Length, first, (nuint)states.Length, &report));
            return new BatchReport(report);
        }
    }
}
