using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The axes along which distance is measured. One that is left out is not even checked.</summary>
    public enum WorldAxes
    {
        /// <summary>The ground where y is up, as in Unity.</summary>
        XZ = (int)NEARCAST_AXES_XZ,
        /// <summary>A 2D game, or the ground where z is up.</summary>
        XY = (int)NEARCAST_AXES_XY,
        /// <summary>All three.</summary>
        XYZ = (int)NEARCAST_AXES_XYZ,
    }
}
