using UnityEngine;

namespace Nearcast
{
    /// <summary>Optional settings for one of Mirror's objects. A change counts from the next tick, or at once with <c>NetworkServer.RebuildObservers</c>.</summary>
    [AddComponentMenu("Nearcast/Network Object for Mirror"), DisallowMultipleComponent]
    public sealed class NearcastNetworkObject : MonoBehaviour
    {
        [SerializeField, Tooltip("It never moves, so its position and scene are not read again.")]
        private bool isStatic;

        [SerializeField, Min(0), Tooltip("From how far it is seen. 0 leaves that to the manager, and is the only value for Spatial Hashing.")]
        private float radius;

        [SerializeField, Tooltip("Near: by distance. Scope: from its whole scene and match. World: from everywhere.")]
        private Reach reach;

        /// <summary>Whether it never moves, so that its position and scene are not read again.</summary>
        public bool IsStatic { get => isStatic; set => isStatic = value; }

        /// <summary>From how far it is seen. 0 leaves that to the manager, and is the only value for spatial hashing.</summary>
        public float Radius { get => radius; set => radius = value; }

        /// <summary>Whether it is seen by distance, from its whole scene and match, or from everywhere.</summary>
        public Reach Reach { get => reach; set => reach = value; }
    }
}
