using System;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    public sealed unsafe partial class World
    {
        /// <summary>Adds an entity. An id that was removed earlier makes a new one, which nobody holds.</summary>
        public void AddEntity(ulong entity, double x, double y, double z, in EntityOptions options = default)
        {
            nearcast_entity_options fields = options.ToNative();
            Check(nearcast_world_add_entity(handle, entity, x, y, z, &fields));
        }

        /// <summary>Removes an entity. Its holders hear at the next tick, and its riders get off where it is.</summary>
        public void RemoveEntity(ulong entity) => Check(nearcast_world_remove_entity(handle, entity));

        /// <summary>Puts an entity aboard a carrier, whose root then decides its position and scope. With 0 it gets off, where that root is.</summary>
        /// <exception cref="InvalidOperationException">The carrier is the entity, or rides in it.</exception>
        public void SetCarrier(ulong entity, ulong carrier) => Check(nearcast_world_set_carrier(handle, entity, carrier));

        /// <summary>Moves a root, with all that it carries, to another scope.</summary>
        /// <exception cref="InvalidOperationException">The entity rides in a carrier.</exception>
        public void SetEntityScope(ulong entity, ulong scope) => Check(nearcast_world_set_entity_scope(handle, entity, scope));

        /// <summary>Sets <see cref="EntityOptions.Radius"/>.</summary>
        public void SetEntityRadius(ulong entity, double radius) => Check(nearcast_world_set_entity_radius(handle, entity, radius));

        /// <summary>Sets <see cref="EntityOptions.Reach"/>.</summary>
        public void SetEntityReach(ulong entity, Reach reach) => Check(nearcast_world_set_entity_reach(handle, entity, (uint)reach));

        /// <summary>Sets <see cref="EntityOptions.Owner"/>.</summary>
        public void SetEntityOwner(ulong entity, ulong owner) => Check(nearcast_world_set_entity_owner(handle, entity, owner));

        /// <summary>Sets <see cref="EntityOptions.Layers"/>.</summary>
        public void SetEntityLayers(ulong entity, uint layers) => Check(nearcast_world_set_entity_layers(handle, entity, layers));

        /// <summary>Sets <see cref="EntityOptions.RequiredLayers"/>.</summary>
        public void SetEntityRequiredLayers(ulong entity, uint layers) => Check(nearcast_world_set_entity_required_layers(handle, entity, layers));

        /// <summary>Sets <see cref="EntityOptions.Group"/>.</summary>
        public void SetEntityGroup(ulong entity, ulong group) => Check(nearcast_world_set_entity_group(handle, entity, group));

        /// <summary>Reads an entity back, and returns whether it is in the world.</summary>
        public bool TryGetEntity(ulong entity, out EntityInfo info)
        {
            nearcast_entity_info found = default;
            int status = nearcast_world_get_entity(handle, entity, &found, (nuint)sizeof(nearcast_entity_info));
            Check(status == NEARCAST_ERROR_UNKNOWN_ID ? NEARCAST_OK : status);
            info = new EntityInfo(found);
            return status == NEARCAST_OK;
        }

        /// <summary>Sets what is added to every later position and fixed focus, for a game that shifts its origin. Nothing moves.</summary>
        public void SetOrigin(double x, double y, double z) => Check(nearcast_world_set_origin(handle, x, y, z));

        /// <summary>Moves one entity. For many, a batch is several times faster.</summary>
        public void SetPosition(ulong entity, double x, double y, double z)
        {
            var position = new Double3(x, y, z);
            Status.Check((int)Move(&entity, sizeof(ulong), &position, sizeof(Double3), 1, isDouble: true).FirstStatus);
        }

        /// <summary>Moves entities: all of them, or only those that moved. It is fastest if the ids come in the same order on every tick.</summary>
        /// <remarks>A bad row is skipped and its entity stays where it was, so check the report. The last good row for an id wins, and a passenger's row counts only as a move for updates.</remarks>
        public BatchReport SetPositions(ReadOnlySpan<ulong> ids, ReadOnlySpan<Float3> positions) => Move(ids, positions, isDouble: false);

        /// <inheritdoc cref="SetPositions(ReadOnlySpan{ulong}, ReadOnlySpan{Float3})"/>
        public BatchReport SetPositions(ReadOnlySpan<ulong> ids, ReadOnlySpan<Double3> positions) => Move(ids, positions, isDouble: true);

        /// <summary>Moves entities, reading straight from an array of your own structs.</summary>
        /// <typeparam name="TRow">A struct that has the id and the position among its fields.</typeparam>
        /// <param name="rows">One for each entity to move.</param>
        /// <param name="idOffset">Where in a row its <c>ulong</c> id is, in bytes.</param>
        /// <param name="positionOffset">Where in a row its x, y and z are, side by side.</param>
        /// <param name="isDouble">Whether those are doubles, and not floats.</param>
        public BatchReport SetPositionsStrided<TRow>(ReadOnlySpan<TRow> rows, int idOffset, int positionOffset, bool isDouble = false)
            where TRow : unmanaged
        {
            CheckField(idOffset, sizeof(ulong), sizeof(TRow), nameof(idOffset));
            CheckField(positionOffset, isDouble ? sizeof(Double3) : sizeof(Float3), sizeof(TRow), nameof(positionOffset));
            fixed (TRow* first = rows.Rows())
                return Move((byte*)first + idOffset, sizeof(TRow), (byte*)first + positionOffset, sizeof(TRow), rows.Length, isDouble);
        }

        private static void CheckField(int offset, int size, int rowSize, string name)
        {
            if (offset < 0 || offset > rowSize - size)
                throw new ArgumentOutOfRangeException(name, $"{size} bytes at offset {offset} do not lie within a row of {rowSize}.");
        }

        private BatchReport Move<T>(ReadOnlySpan<ulong> ids, ReadOnlySpan<T> positions, bool isDouble) where T : unmanaged
        {
            Status.CheckColumn(positions.Length, ids.Length, nameof(positions));
            fixed (ulong* firstId = ids.Rows())
            fixed (T* firstPosition = positions.Rows())
                return Move(firstId, sizeof(ulong), firstPosition, sizeof(T), ids.Length, isDouble);
        }

        private BatchReport Move(void* ids, int idStride, void* positions, int stride, int count, bool isDouble)
        {
            nearcast_batch_report report;
            Check(isDouble
                ? nearcast_world_set_positions_f64(handle, (ulong*)ids, (nuint)idStride, (double*)positions, (nuint)stride, (nuint)count, &report)
                : nearcast_world_set_positions_f32(handle, (ulong*)ids, (nuint)idStride, (float*)positions, (nuint)stride, (nuint)count, &report));
            return new BatchReport(report);
        }
    }
}
