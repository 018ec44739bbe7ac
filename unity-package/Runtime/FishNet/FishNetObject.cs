using System;
using System.Collections.Generic;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;

namespace Nearcast
{
    /// <summary>A spawned NetworkObject. The world holds it out to its hide distance, and so holds whatever FishNet may show.</summary>
    internal sealed class FishNetObject : TrackedObject
    {
        // The world's shortest length, and one near to its longest.
        private const float LeastRadius = 1f / 64, Unlimited = 1e7f;

        public readonly FishNetAdapter Adapter;
        public readonly NetworkObject Object;

        /// <summary>Whether FishNet must go on polling it, for a timed condition that is not ours.</summary>
        public readonly bool HasOtherTimedCondition;

        /// <summary>Clients that are between its two distances. The world does not say when they reach the nearer.</summary>
        public List<NetworkConnection> Approaching;

        /// <summary>Its observers as of the last tick, if objects are nested in its prefab.</summary>
        public List<NetworkConnection> FormerObservers;

        /// <summary>During a rebuild: for whom the world expects a change, and who the condition has just refused.</summary>
        public NetworkConnection Expected, Refused;

        /// <summary>Whether the world has been told of a client that FishNet's other conditions hide it from.</summary>
        public bool HasVetoes;

        private readonly NearcastCondition[] conditions = Array.Empty<NearcastCondition>();
        private NetworkConnection owner;
        private NetworkBehaviour runtimeParent;

        public FishNetObject(FishNetAdapter adapter, NetworkObject networkObject)
            : base(networkObject.transform)
        {
            (Adapter, Object, runtimeParent) = (adapter, networkObject, networkObject.RuntimeParentNetworkBehaviour);
            IReadOnlyList<ObserverCondition> all = networkObject.NetworkObserver.ObserverConditions;
            for (int i = 0; i < all.Count; i++)
            {
                if (all[i] is NearcastCondition ours)
                {
                    Array.Resize(ref conditions, conditions.Length + 1);
                    conditions[conditions.Length - 1] = ours;
                    ours.Item = this;
                }
                else HasOtherTimedCondition |= all[i].GetConditionType() == ObserverConditionType.Timed;
            }
            if (networkObject.InitializedNestedNetworkObjects.Count > 0) FormerObservers = new List<NetworkConnection>();
            Poll(out _);
        }

        public bool HasCondition => conditions.Length > 0;

        /// <summary>The least of its enabled conditions, as of the last poll. Infinite if it has none, and NaN if one is impossible.</summary>
        public float ShowDistance { get; private set; }

        /// <summary>As <see cref="ShowDistance"/>.</summary>
        public float HideDistance { get; private set; }

        /// <summary>Reads what FishNet changes with no event, and returns whether any of it has changed.</summary>
        public bool Poll(out bool hasNewParent)
        {
            float show = float.PositiveInfinity, hide = show;
            foreach (NearcastCondition condition in conditions)
            {
                if (!condition.GetIsEnabled()) continue;
                show = Math.Min(show, condition.MaximumDistance);
                hide = Math.Min(hide, condition.IsValid ? condition.HideDistance : float.NaN);
            }
            hasNewParent = !ReferenceEquals(runtimeParent, Object.RuntimeParentNetworkBehaviour);
            bool isSame = !hasNewParent && ReferenceEquals(owner, Object.Owner) && hide.Equals(HideDistance);
            ShowDistance = show;
            if (!isSame) (HideDistance, owner, runtimeParent) = (hide, Object.Owner, Object.RuntimeParentNetworkBehaviour);
            return !isSame;
        }

        public override void Read(ref ObjectRules rules)
        {
            if (owner.IsValid()) (rules.Owner, rules.IsViewpoint) = (owner, true);
            // A rider has no place of its own, which an object needs if it has a distance or a client looks from it.
            if (Adapter.NestedObjectsRide || (!HasCondition && rules.Owner == null)) rules.Carrier = Adapter.Find(FishNetDistance.ParentOf(Object));

            bool isNested = rules.Carrier != null || FormerObservers != null || Object.RuntimeChildNetworkBehaviours.Count > 0;
            bool isLeftToFishNet = !HasCondition && !isNested && Synced == null;
            rules.IsHidden = isLeftToFishNet || float.IsNaN(HideDistance);
            if (HideDistance < Unlimited) rules.Radius = Math.Max(HideDistance, LeastRadius);
            else rules.Reach = Reach.World;
        }

        public void Release()
        {
            foreach (NearcastCondition condition in conditions) condition.Item = null;
        }
    }
}
