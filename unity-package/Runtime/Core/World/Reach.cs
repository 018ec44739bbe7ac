using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>From how far an entity is seen.</summary>
    public enum Reach
    {
        /// <summary>From within the enter radius.</summary>
        Near = (int)NEARCAST_REACH_NEAR,
        /// <summary>From anywhere in its scope.</summary>
        Scope = (int)NEARCAST_REACH_SCOPE,
        /// <summary>From every scope.</summary>
        World = (int)NEARCAST_REACH_WORLD,
    }
}
