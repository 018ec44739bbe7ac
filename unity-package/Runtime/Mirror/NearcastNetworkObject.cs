using UnityEngine;

namespace Nearcast
{
    /// <summary>Optional settings for one of Mirror's objects. After changing them at run time, call <c>NetworkServer.RebuildObservers</c>.</summary>
    [AddComponentMenu("Nearcast/Network Object for Mirror"), DisallowMultipleComponent]
    public sealed class NearcastNetworkObject : MonoBehaviour
    {
        /// <summary>Whether it never moves, so that its position and scene are not read again.</summary>
        [Tooltip("It never moves, so its position and scene are not read again.")]
        public bool IsStatic;

        /// <summary>From how far it is seen. 0 is the world's radius.</summary>
        [Min(0), Tooltip("From how far it is seen. 0 is the world's radius.")]
        public float Radius;

        /// <summary>Whether it is seen by distance, from its whole scene and match, or from everywhere.</summary>
        [Tooltip("Near: by distance. Scope: from its whole scene and match. World: from everywhere.")]
        public Reach Reach;
    }
}
