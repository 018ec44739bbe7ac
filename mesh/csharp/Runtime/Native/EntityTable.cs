using System;

namespace Nearcast.Native
{
    /// <summary>Entities and their states, copied from a node in one call.</summary>
    internal sealed unsafe class EntityTable
    {
        private readonly ReadCall read;
        private nearcast_mesh_entity[] rows = Array.Empty<nearcast_mesh_entity>();
        private byte[] states = Array.Empty<byte>();

        public EntityTable(ReadCall read) => this.read = read;

        public delegate int ReadCall(ulong bits, ulong* ids, nuint idStride, nuint count, nearcast_mesh_entity* rows, byte* states, nuint capacity, nuint* size);

        public MeshEntity this[int row] => new(rows[row], states);

        /// <summary>Replaces the rows with those for <paramref name="keys"/>, which each start with an id.</summary>
        public void Refill<T>(MeshNode node, Span<T> keys) where T : unmanaged
        {
            Buffers.Reserve(ref rows, keys.Length);
            nuint size;
            int status;
            do
            {
                byte[] buffer = states;
                fixed (T* firstKey = keys)
                fixed (nearcast_mesh_entity* firstRow = rows)
                fixed (byte* firstByte = buffer)
                    status = read(node.Bits, (ulong*)firstKey, (nuint)sizeof(T), (nuint)keys.Length, firstRow, firstByte, (nuint)buffer.Length, &size);
            }
            while (node.MustGrow(status, ref states, size));
        }
    }
}
