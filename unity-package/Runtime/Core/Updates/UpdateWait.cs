using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Why a pair's changes have not been sent. Later releases may add values.</summary>
    public enum UpdateWait
    {
        /// <summary>The observer does not hold the entity.</summary>
        NotHeld = (int)NEARCAST_WAIT_NOT_HELD,
        /// <summary>Nothing is pending.</summary>
        UpToDate = (int)NEARCAST_WAIT_UP_TO_DATE,
        /// <summary>The link has 0 bytes a tick.</summary>
        Paused = (int)NEARCAST_WAIT_PAUSED,
        /// <summary>The pair was last sent less than its period ago.</summary>
        Period = (int)NEARCAST_WAIT_PERIOD,
        /// <summary>Updates with higher scores used the link's bytes.</summary>
        Bytes = (int)NEARCAST_WAIT_BYTES,
    }
}
