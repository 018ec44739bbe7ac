using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Why a batch skipped a row, or why a call threw: see <see cref="NearcastLibrary.StatusOf"/>. Later releases may add values.</summary>
    public enum NearcastStatus
    {
        /// <summary>Nothing is wrong.</summary>
        Ok = NEARCAST_OK,
        /// <summary>An argument is outside its range.</summary>
        Invalid = NEARCAST_ERROR_INVALID,
        /// <summary>An id that must exist does not.</summary>
        UnknownId = NEARCAST_ERROR_UNKNOWN_ID,
        /// <summary>An id that must be new is present.</summary>
        Exists = NEARCAST_ERROR_EXISTS,
        /// <summary>A carrier would ride in itself, or an observer would be its own source.</summary>
        Cycle = NEARCAST_ERROR_CYCLE,
        /// <summary>The entity rides in a carrier, which decides this for it.</summary>
        Carried = NEARCAST_ERROR_CARRIED,
        /// <summary>A count or size is past its stated limit.</summary>
        Limit = NEARCAST_ERROR_LIMIT,
        /// <summary>The system has no memory for the request.</summary>
        OutOfMemory = NEARCAST_ERROR_OUT_OF_MEMORY,
        /// <summary>The object is in the middle of a tick.</summary>
        Busy = NEARCAST_ERROR_BUSY,
        /// <summary>The call does not fit the calls before it.</summary>
        OutOfOrder = NEARCAST_ERROR_OUT_OF_ORDER,
        /// <summary>Something that is needed is null.</summary>
        Null = NEARCAST_ERROR_NULL,
        /// <summary>The object has been disposed.</summary>
        Handle = NEARCAST_ERROR_HANDLE,
        /// <summary>The result does not fit its buffer.</summary>
        BufferTooSmall = NEARCAST_ERROR_BUFFER_TOO_SMALL,
        /// <summary>Nearcast hit a fault of its own. The object can only be disposed.</summary>
        Panicked = NEARCAST_ERROR_PANICKED,
    }
}
