using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>An exception for one observer and one entity.</summary>
    public enum OverrideRule
    {
        /// <summary>The usual rules apply.</summary>
        None = (int)NEARCAST_OVERRIDE_NONE,
        /// <summary>The entity is held at any distance and whatever the layers, as if the observer owned it.</summary>
        Always = (int)NEARCAST_OVERRIDE_ALWAYS,
        /// <summary>The entity passes the layers and the group, and is otherwise treated as usual.</summary>
        Allow = (int)NEARCAST_OVERRIDE_ALLOW,
        /// <summary>The entity is never held, and nor is anything that it carries.</summary>
        Never = (int)NEARCAST_OVERRIDE_NEVER,
    }
}
