using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The kinds of place that an item of an index can have.</summary>
    public enum InterestPlacement : byte
    {
        /// <summary>In a region, where a scan of the regions near a player finds it.</summary>
        Region = (byte)NEARCAST_PLACEMENT_REGION,
        /// <summary>In the list of items that are visible from beyond the scan's radius.</summary>
        Wide = (byte)NEARCAST_PLACEMENT_WIDE,
        /// <summary>In the list of items that everyone sees.</summary>
        Global = (byte)NEARCAST_PLACEMENT_GLOBAL,
    }
}
