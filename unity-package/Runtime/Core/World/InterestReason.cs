using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>The rule that decides whether an observer should hold an entity. Later releases may add values.</summary>
    public enum InterestReason
    {
        /// <summary>Out: the override is <see cref="OverrideRule.Never"/>.</summary>
        Never = (int)NEARCAST_REASON_NEVER,
        /// <summary>Out: the entity is in a scope that the observer does not look into.</summary>
        Scope = (int)NEARCAST_REASON_SCOPE,
        /// <summary>Out: its carrier is out.</summary>
        Carrier = (int)NEARCAST_REASON_CARRIER,
        /// <summary>In: the observer owns it or has <see cref="OverrideRule.Always"/> on it, or a claim passes up to it.</summary>
        Claimed = (int)NEARCAST_REASON_CLAIMED,
        /// <summary>Out: it does not pass the layers.</summary>
        Layers = (int)NEARCAST_REASON_LAYERS,
        /// <summary>In: its carrier is in.</summary>
        Riding = (int)NEARCAST_REASON_RIDING,
        /// <summary>In: its reach is not <see cref="Reach.Near"/>.</summary>
        Reach = (int)NEARCAST_REASON_REACH,
        /// <summary>In: it is within the enter radius.</summary>
        Near = (int)NEARCAST_REASON_NEAR,
        /// <summary>In: it is held, and within the leave radius.</summary>
        Margin = (int)NEARCAST_REASON_MARGIN,
        /// <summary>In: it is held, within twice the leave radius, and has not used up its linger.</summary>
        Linger = (int)NEARCAST_REASON_LINGER,
        /// <summary>Out: it is too far away.</summary>
        Far = (int)NEARCAST_REASON_FAR,
        /// <summary>Out: the observer is not in its group.</summary>
        Group = (int)NEARCAST_REASON_GROUP,
        /// <summary>In: one of the observer's sources holds it.</summary>
        Shared = (int)NEARCAST_REASON_SHARED,
        /// <summary>Out: nearer ones fill the observer's cap. Only a leave has this reason.</summary>
        Capped = (int)NEARCAST_REASON_CAPPED,
        /// <summary>Out: it was removed from the world. Only a leave has this reason.</summary>
        Removed = (int)NEARCAST_REASON_REMOVED,
    }
}
