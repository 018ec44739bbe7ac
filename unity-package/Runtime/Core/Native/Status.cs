using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Nearcast.Native
{
    /// <summary>Turns the library's statuses into exceptions.</summary>
    internal static class Status
    {
        private const string DataKey = "Nearcast.Status";

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Check(int status)
        {
            if (status != NativeMethods.NEARCAST_OK) Throw(status);
        }

        /// <summary>The library is told one length for all columns of a batch, so it cannot check this.</summary>
        public static void CheckColumn(int length, int rows, string name)
        {
            if (length != rows) throw new ArgumentException($"There must be one for each of the {rows} rows, but there are {length}.", name);
        }

        /// <summary>The library would take a negative number for a huge one, and name the wrong cause.</summary>
        public static uint Unsigned(int value, string name) =>
            value >= 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, value, "It must not be negative.");

        public static NearcastStatus? Of(Exception exception) => exception?.Data[DataKey] as NearcastStatus?;

        private static void Throw(int status)
        {
            Exception refusal = ToException((NearcastStatus)status, NearcastLibrary.LastError);
            refusal.Data[DataKey] = (NearcastStatus)status;
            throw refusal;
        }

        internal static Exception ToException(NearcastStatus status, string message) => status switch
        {
            NearcastStatus.Invalid or NearcastStatus.Exists or NearcastStatus.BufferTooSmall => new ArgumentException(message),
            NearcastStatus.UnknownId => new KeyNotFoundException(message),
            NearcastStatus.Limit => new ArgumentOutOfRangeException(null, message),
            NearcastStatus.OutOfMemory => new InsufficientMemoryException(message),
            NearcastStatus.Null => new ArgumentNullException(null, message),
            NearcastStatus.Handle => new ObjectDisposedException(null, message),
            _ => new InvalidOperationException(message),
        };
    }
}
