using System;
using System.Text;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>What a <see cref="Worker"/> and a <see cref="Gateway"/> have in common.</summary>
    /// <remarks>
    /// Any thread may call, but each list or state that a method returns is refilled by that method's next call, so threads
    /// must take turns at those.
    /// </remarks>
    public abstract unsafe class MeshNode : NativeObject
    {
        private readonly EntityTable one;

        private protected MeshNode(ulong bits, Func<ulong, int> destroy, EntityTable.ReadCall read) : base(bits, destroy) => one = new EntityTable(read);

        /// <summary>Its main counters.</summary>
        public MeshStats Stats
        {
            get
            {
                nearcast_mesh_stats stats;
                Check(CopyStats(&stats, (nuint)sizeof(nearcast_mesh_stats)));
                return new MeshStats(stats);
            }
        }

        /// <summary>All its counters in Prometheus's text format, for the game to serve.</summary>
        public string GetMetrics()
        {
            byte[] text = Array.Empty<byte>();
            nuint size;
            int status;
            do
            {
                fixed (byte* first = text) status = CopyMetrics(first, (nuint)text.Length, &size);
            }
            while (MustGrow(status, ref text, size));
            return Encoding.UTF8.GetString(text, 0, (int)size - 1);
        }

        /// <summary>Reads an entity that a worker owns, or that a gateway has a copy of. A gateway has more than its players may see.</summary>
        public bool TryGetEntity(ulong id, out MeshEntity entity)
        {
            one.Refill(this, new Span<ulong>(&id, 1));
            entity = one[0];
            return entity.Id != 0;
        }

        /// <summary>Whether a call that copies a list must be made again, with the buffer now grown. Any other error throws.</summary>
        internal bool MustGrow<T>(int status, ref T[] buffer, nuint needed)
        {
            if (Passed(status, NEARCAST_ERROR_BUFFER_TOO_SMALL)) return false;
            Buffers.Reserve(ref buffer, checked((int)needed));
            return true;
        }

        private protected abstract int CopyStats(nearcast_mesh_stats* stats, nuint size);

        private protected abstract int CopyMetrics(byte* text, nuint capacity, nuint* size);

        /// <summary>Hides the core's, which would ask the wrong library for the message.</summary>
        private protected new void Check(int status)
        {
            MeshLibrary.Check(status);
            GC.KeepAlive(this);
        }

        /// <summary>The same, for a call that has one refusal to expect.</summary>
        private protected bool Passed(int status, int expectedRefusal)
        {
            Check(status == expectedRefusal ? NEARCAST_OK : status);
            return status == NEARCAST_OK;
        }

        /// <summary>Refills a list from a call of the shape (node, items, capacity, count).</summary>
        private protected ResultList<T> Refill<T>(ResultList<T> list, Lists.CopyCall copy) where T : unmanaged
        {
            nuint count;
            int status;
            do
            {
                T[] buffer = list.Items;
                fixed (T* items = buffer) status = copy(Bits, items, (nuint)buffer.Length, &count);
            }
            while (MustGrow(status, ref list.Items, count));
            list.Refilled((int)count);
            return list;
        }
    }
}
