using System;
using System.Collections.Generic;

namespace Nearcast.Native
{
    /// <summary>Arrays that the library copies into. They only grow, so a steady state allocates nothing.</summary>
    internal static class Buffers
    {
        private const int SmallestLength = 16;
        private const int LargestScratchKept = 1 << 20;

        [ThreadStatic]
        private static ulong[] scratch;

        /// <summary>This thread's buffer for ids or keys on their way to <see cref="Append"/>.</summary>
        public static ulong[] Scratch => scratch ??= new ulong[256];

        /// <summary>Makes room for <paramref name="length"/> items, and keeps the contents.</summary>
        public static void Reserve<T>(ref T[] buffer, int length)
        {
            if (length > buffer.Length) Array.Resize(ref buffer, Math.Max(length, Math.Max(SmallestLength, 2 * buffer.Length)));
        }

        /// <summary>Whether a list fitted its buffer. Any other error throws.</summary>
        public static bool Fitted(int status)
        {
            if (status == NativeMethods.NEARCAST_ERROR_BUFFER_TOO_SMALL) return false;
            Status.Check(status);
            return true;
        }

        /// <summary>Whether a call must be made again, with the buffer now grown. Any other error throws.</summary>
        public static bool MustRetry<T>(int status, ref T[] buffer, nuint needed)
        {
            if (Fitted(status)) return false;
            Reserve(ref buffer, checked((int)needed));
            return true;
        }

        /// <summary>Copies a list to the buffer's next free place, and returns that place.</summary>
        public static int Pack(List<ulong> list, ulong[] buffer, ref int used, out nuint count)
        {
            int start = used, length = list?.Count ?? 0;
            list?.CopyTo(0, buffer, start, length);
            used += length;
            count = (nuint)length;
            return start;
        }

        /// <summary>Appends the start of a buffer that was taken from <see cref="Scratch"/>, and returns the count.</summary>
        public static int Append(ulong[] buffer, nuint count, List<ulong> into)
        {
            for (int i = 0; i < (int)count; i++) into.Add(buffer[i]);
            KeepScratch(buffer);
            return (int)count;
        }

        /// <summary>Keeps a scratch buffer that may have grown, unless it is huge.</summary>
        public static void KeepScratch(ulong[] buffer)
        {
            if (buffer.Length <= LargestScratchKept) scratch = buffer;
        }
    }
}
