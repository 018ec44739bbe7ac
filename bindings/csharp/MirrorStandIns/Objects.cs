// Stand-ins for the parts of Mirror that the adapter touches. They model what a server does, and send nothing.
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Mirror
{
    public enum Visibility { Default, ForceHidden, ForceShown }

    public sealed class NetworkIdentity : MonoBehaviour
    {
        public readonly Dictionary<int, NetworkConnectionToClient> observers = new();
        public Visibility visibility;

        public uint netId { get; internal set; }

        public NetworkConnectionToClient connectionToClient { get; set; }

        /// <summary>Not Mirror's: whether a host would draw it.</summary>
        public bool IsDrawn { get; internal set; } = true;
    }

    public sealed class NetworkConnectionToClient
    {
        public readonly HashSet<NetworkIdentity> observing = new(), owned = new();
        public readonly int connectionId;
        public bool isReady;

        public NetworkConnectionToClient(int networkConnectionId) => connectionId = networkConnectionId;

        public NetworkIdentity identity { get; internal set; }

        /// <summary>Not Mirror's: the messages that the client would get.</summary>
        public List<(string Kind, NetworkIdentity Identity)> Messages { get; } = new();

        internal void Gain(NetworkIdentity target)
        {
            Messages.Add(("spawn", target));
            target.observers.Add(connectionId, this);
            observing.Add(target);
            if (this == NetworkServer.localConnection) NetworkServer.aoi.SetHostVisibility(target, true);
        }

        internal void Lose(NetworkIdentity target, string message)
        {
            if (message != null) Messages.Add((message, target));
            target.observers.Remove(connectionId);
            observing.Remove(target);
            if (message == "hide" && this == NetworkServer.localConnection) NetworkServer.aoi.SetHostVisibility(target, false);
        }
    }

    public abstract class InterestManagementBase : MonoBehaviour
    {
        public abstract bool OnCheckObserver(NetworkIdentity identity, NetworkConnectionToClient newObserver);

        public abstract void Rebuild(NetworkIdentity identity, bool initialize);

        public abstract void OnSpawned(NetworkIdentity identity);

        public abstract void OnDestroyed(NetworkIdentity identity);

        public abstract void ResetState();

        public virtual void SetHostVisibility(NetworkIdentity identity, bool visible) => identity.IsDrawn = visible;

        protected virtual void OnEnable() => NetworkServer.aoi = this;

        /// <summary>A second call for one pair sends a second spawn, and then throws.</summary>
        protected void AddObserver(NetworkConnectionToClient connection, NetworkIdentity identity) => connection.Gain(identity);

        protected void RemoveObserver(NetworkConnectionToClient connection, NetworkIdentity identity) => connection.Lose(identity, "hide");
    }

    public sealed class NetworkMatch : MonoBehaviour
    {
        public Guid matchId { get; set; }
    }

    public sealed class NetworkTeam : MonoBehaviour
    {
        public bool forceShown;

        public string teamId { get; set; }
    }

    public sealed class DistanceInterestManagementCustomRange : MonoBehaviour
    {
        public int visRange;
    }
}
