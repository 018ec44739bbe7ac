using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Why a <see cref="RegionSubscriptionReceiver"/> rejected a message. Later releases may add values.</summary>
    public enum SubscribeRejection
    {
        /// <summary>It was not rejected.</summary>
        None = (int)NEARCAST_REJECTION_NONE,
        /// <summary>The gateway uses another grid. A full update will not help.</summary>
        Grid = (int)NEARCAST_REJECTION_GRID,
        /// <summary>A delta does not build on the last commit.</summary>
        Base = (int)NEARCAST_REJECTION_BASE,
        /// <summary>The set does not have the stated count and hash.</summary>
        Checksum = (int)NEARCAST_REJECTION_CHECKSUM,
    }
}
