namespace Nearcast.Native
{
    /// <summary>Reads the lists that wait in a native object.</summary>
    internal static unsafe class Lists
    {
        /// <summary>A call of the shape (object, items, capacity, count).</summary>
        public delegate int CopyCall(ulong bits, void* items, nuint capacity, nuint* count);

        /// <summary>Refills a list. The caller keeps the object alive.</summary>
        public static void Read<T>(ResultList<T> list, ulong bits, CopyCall copy) where T : unmanaged
        {
            nuint count;
            int status;
            do
            {
                T[] buffer = list.Items;
                fixed (T* items = buffer) status = copy(bits, items, (nuint)buffer.Length, &count);
            }
            while (Buffers.MustRetry(status, ref list.Items, count));
            list.Refilled((int)count);
        }
    }
}
