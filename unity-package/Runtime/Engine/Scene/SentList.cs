using System;
using System.Runtime.InteropServices;

namespace Nearcast
{
    /// <summary>A list that is written afresh at every tick, and knows whether it differs from the last one.</summary>
    internal sealed class SentList<T> where T : unmanaged
    {
        private T[] items = Array.Empty<T>(), former = Array.Empty<T>();
        private int count, formerCount;

        public Span<T> Items => items.AsSpan(0, count);

        public Span<T> Former => former.AsSpan(0, formerCount);

        /// <summary>By their bytes, so that a NaN equals itself.</summary>
        public bool HasChanged => count != formerCount || (count > 0 && !MemoryMarshal.AsBytes(Items).SequenceEqual(MemoryMarshal.AsBytes(Former)));

        public void Restart() => (former, formerCount, items, count) = (items, count, former, 0);

        public void Add(in T item)
        {
            // Most observers have one view and few groups, so these start smaller than other buffers.
            if (count == items.Length) Array.Resize(ref items, Math.Max(1, 2 * count));
            items[count++] = item;
        }
    }
}
