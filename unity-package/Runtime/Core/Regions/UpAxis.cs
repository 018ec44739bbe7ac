using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The axis that measures height. Positions are always given as the engine has them: X, Y, Z.</summary>
    public enum UpAxis
    {
        /// <summary>As in Unity, Godot and Bevy.</summary>
        Y = (int)NEARCAST_UP_AXIS_Y,
        /// <summary>As in Unreal and Source.</summary>
        Z = (int)NEARCAST_UP_AXIS_Z,
    }
}
