using System;
using System.Runtime.CompilerServices;

namespace Nearcast.Native
{
    /// <summary>Managed values, which native code knows by their position here.</summary>
    internal struct SlotTable<T>
    {
        /// <summary>Marks an output that the library has not written.</summary>
        public const ulong None = ulong.MaxValue;

        public T[] Values;
        private int[] vacant;
        private int vacantCount, used;

        public static SlotTable<T> Empty => new() { Values = Array.Empty<T>(), vacant = Array.Empty<int>() };

        /// <summary>Makes sure that this many calls of <see cref="Take"/> cannot fail.</summary>
        public void Reserve(int count) => Buffers.Reserve(ref Values, used + count - vacantCount);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int Take(in T value)
        {
            if (used == Values.Length) Reserve(1);
            int slot = vacantCount > 0 ? vacant[--vacantCount] : used++;
            Values[slot] = value;
            return slot;
        }

        public void Release(int slot)
        {
            Values[slot] = default;
            if (vacantCount == vacant.Length) Buffers.Reserve(ref vacant, vacantCount + 1);
            vacant[vacantCount++] = slot;
        }

        public void Clear()
        {
            Array.Clear(Values, 0, used);
            used = vacantCount = 0;
        }
    }
}
