using System;
using System.Runtime.InteropServices;

namespace Nearcast.Native
{
    internal static class Spans
    {
        /// <summary>The same rows, only to be read or pinned. On Mono 6, a read-only span can be neither indexed nor pinned.</summary>
        public static Span<T> Rows<T>(this ReadOnlySpan<T> span) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(span), span.Length);
    }
}
