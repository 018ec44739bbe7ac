using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Takes the place of FishNet's DistanceCondition, and gives the same answers. FishNet is told when to ask it, and does not poll it.</summary>
    /// <remarks>It adds a <see cref="NearcastObserverManager"/> to a NetworkManager that has none.</remarks>
    [CreateAssetMenu(menuName = "Nearcast/Condition for FishNet", fileName = "Nearcast Condition")]
    public sealed class NearcastCondition : ObserverCondition
    {
        [SerializeField, Min(0), Tooltip("How near an object must come to something that a client owns, for that client to see it.")]
        private float maximumDistance = 100;

        [SerializeField, Range(0, 1), Tooltip("How far beyond that a seen object is kept, as a share of the distance.")]
        private float hideDistancePercent = 0.1f;

        /// <summary>How near an object must come to something that a client owns, for that client to see it.</summary>
        public float MaximumDistance { get => maximumDistance; set => maximumDistance = value; }

        /// <summary>How far beyond <see cref="MaximumDistance"/> a seen object is kept, as a share of that from 0 to 1.</summary>
        public float HideDistancePercent { get => hideDistancePercent; set => hideDistancePercent = value; }

        internal float HideDistance => maximumDistance * (1 + hideDistancePercent);

        internal bool IsValid => maximumDistance >= 0 && hideDistancePercent is >= 0 and <= 1;

        /// <summary>Null unless an adapter tracks its object.</summary>
        internal FishNetObject Item { get; set; }

        /// <summary>FishNet calls it on each object's own copy.</summary>
        public override void Initialize(NetworkObject networkObject)
        {
            base.Initialize(networkObject);
            NearcastObserverManager.Of(networkObject.NetworkManager);
        }

        /// <summary>Answers from the positions as they are now.</summary>
        public override bool ConditionMet(NetworkConnection connection, bool currentlyAdded, out bool notProcessed)
        {
            notProcessed = false;
            float limit = !IsValid ? float.NaN : currentlyAdded ? HideDistance : maximumDistance;
            if (Item != null) return Item.Adapter.Answer(Item, connection, currentlyAdded, limit);
            return FishNetDistance.IsWithin(NetworkObject.transform.position, connection, limit, fromRoots: false, out _);
        }

        /// <summary>Timed, since FishNet's polling skips the normal conditions of an object that has come from a pool.</summary>
        public override ObserverConditionType GetConditionType() => ObserverConditionType.Timed;
    }
}
