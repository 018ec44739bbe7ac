// Stand-ins for the parts of FishNet 4.7 that the adapter touches. They behave as its real server did, awkward habits included.
using System;
using System.Collections.Generic;
using System.Linq;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;
using UnityEngine;

namespace FishNet.Observing
{
    public enum ObserverConditionType { Normal, Timed }

    public abstract class ObserverCondition : ScriptableObject
    {
        private bool isEnabled = true;

        public NetworkObject NetworkObject { get; private set; }

        public bool GetIsEnabled() => isEnabled;

        public void SetIsEnabled(bool value)
        {
            isEnabled = value;
            NetworkObject.ServerManager.Objects.RebuildObservers(NetworkObject);
        }

        public virtual void Initialize(NetworkObject networkObject) => NetworkObject = networkObject;

        public abstract bool ConditionMet(NetworkConnection connection, bool currentlyAdded, out bool notProcessed);

        public abstract ObserverConditionType GetConditionType();

        internal ObserverCondition Copy() => (ObserverCondition)MemberwiseClone();
    }

    public sealed class NetworkObserver
    {
        private readonly HashSet<NetworkConnection> passedNormal = new();
        private List<ObserverCondition> conditions;
        private bool isReused;

        public IReadOnlyList<ObserverCondition> ObserverConditions => conditions;

        internal bool IsTimed => conditions.Any(IsPolled);

        public ObserverCondition GetObserverCondition<T>() where T : ObserverCondition => conditions.OfType<T>().FirstOrDefault();

        /// <summary>Each object gets its own copies, the normal ones first, and keeps them in a pool.</summary>
        internal void Initialize(NetworkObject item, IEnumerable<ObserverCondition> assets)
        {
            isReused = conditions != null;
            conditions ??= assets.Where(asset => !IsPolled(asset)).Concat(assets.Where(IsPolled)).Select(asset => asset.Copy()).ToList();
            passedNormal.Clear();
            conditions.ForEach(condition => condition.Initialize(item));
        }

        internal bool Passes(NetworkObject item, NetworkConnection connection, bool timedOnly)
        {
            if (item.Owner == connection) return true;
            if (item.Parent != null && !item.Parent.Observers.Contains(connection)) return false;
            if (!timedOnly)
            {
                passedNormal.Remove(connection);
                if (!conditions.Where(condition => !IsPolled(condition)).All(IsMet)) return false;
                passedNormal.Add(connection);
            }
            // Polling forgets the normal conditions of an object that has come from a pool.
            else if (!isReused && !conditions.All(IsPolled) && !passedNormal.Contains(connection)) return false;
            return conditions.Where(IsPolled).All(IsMet);

            bool IsMet(ObserverCondition condition) => !condition.GetIsEnabled() || condition.ConditionMet(connection, item.Observers.Contains(connection), out _);
        }

        private static bool IsPolled(ObserverCondition condition) => condition.GetConditionType() == ObserverConditionType.Timed;
    }

    /// <summary>Stands for a scene or match condition, or for one of the game's own.</summary>
    public class TestCondition : ObserverCondition
    {
        public Func<NetworkObject, NetworkConnection, bool> Rule { get; set; } = (_, _) => true;

        public ObserverConditionType Kind { get; set; }

        public override bool ConditionMet(NetworkConnection connection, bool currentlyAdded, out bool notProcessed)
        {
            notProcessed = false;
            return Rule(NetworkObject, connection);
        }

        public override ObserverConditionType GetConditionType() => Kind;
    }
}

namespace FishNet.Component.Observing
{
    /// <summary>The adapter only looks for these two.</summary>
    public sealed class DistanceCondition : TestCondition
    {
        public DistanceCondition() => Kind = ObserverConditionType.Timed;
    }

    public sealed class GridCondition : TestCondition
    {
        public GridCondition() => Kind = ObserverConditionType.Timed;
    }
}
