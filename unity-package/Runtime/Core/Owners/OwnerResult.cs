using System.Runtime.InteropServices;
using Nearcast.Native;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>How a part's owner was found.</summary>
    public enum OwnerMatch
    {
        /// <summary>No rule found one, and the part keeps its current owner, which may be 0.</summary>
        None = (int)NEARCAST_OWNER_MATCH_NONE,
        /// <summary>It is a transform whose seven numbers equal the definition's.</summary>
        Transform = (int)NEARCAST_OWNER_MATCH_TRANSFORM,
        /// <summary>It is a curve whose start and end equal the definition's.</summary>
        Curve = (int)NEARCAST_OWNER_MATCH_CURVE,
        /// <summary>It is the nearest curve, however far. Only for a part with no current owner.</summary>
        Nearest = (int)NEARCAST_OWNER_MATCH_NEAREST,
    }

    /// <summary>The answer to one <see cref="OwnerDefinition"/>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct OwnerResult
    {
        private readonly nearcast_owner_result row;

        /// <summary>The part's owner from now on, or 0.</summary>
        public ulong Owner => row.owner;

        /// <summary>How it was found.</summary>
        public OwnerMatch Match => (OwnerMatch)row.matched;
    }
}
