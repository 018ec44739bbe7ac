using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The masks that a publisher stores for an entity. Only the calls that publish read them; transitions do not.</summary>
    /// <remarks>A gateway holds a ship whole, so each mask also counts for the entity's root and all aboard that.</remarks>
    public enum EntityMask
    {
        /// <summary>The gateways that hold it wherever it is, such as its owner's.</summary>
        Sticky = (int)NEARCAST_MASK_STICKY,
        /// <summary>The gateways that hold it while it sits in the wide list.</summary>
        Wide = (int)NEARCAST_MASK_WIDE,
        /// <summary>The gateways that hold it while it sits in a region, besides that region's.</summary>
        Reach = (int)NEARCAST_MASK_REACH,
    }
}
