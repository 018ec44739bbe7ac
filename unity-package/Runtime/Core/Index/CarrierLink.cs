using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The answer of <see cref="InterestIndex{T}.SetCarrier"/>.</summary>
    public enum CarrierLink : byte
    {
        /// <summary>That was its carrier already.</summary>
        Unchanged = (byte)NEARCAST_LINK_UNCHANGED,
        /// <summary>It is now the carrier's last rider.</summary>
        Linked = (byte)NEARCAST_LINK_LINKED,
        /// <summary>It got off.</summary>
        Detached = (byte)NEARCAST_LINK_DETACHED,
        /// <summary>The item is absent. The request is not remembered.</summary>
        UnknownItem = (byte)NEARCAST_LINK_UNKNOWN_ITEM,
        /// <summary>The carrier is the item itself, or rides in it. The old link stays.</summary>
        Cycle = (byte)NEARCAST_LINK_CYCLE,
    }
}
