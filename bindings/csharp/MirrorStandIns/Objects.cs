// Stand-ins for the parts of Mirror that the adapter touches. They act in the order that Mirror 96.11 did when it was run.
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
        private NetworkConnectionToClient owner;

        public uint netId { get; internal set; }

        public NetworkConnectionToClient connectionToClient
        {
            get => owner;
            set
            {
                owner?.owned.Remove(this);
                (owner = value)?.owned.Add(this);
            }
        }

        /// <summary>Not Mirror's: whether a host would draw it.</summary>
        public bool IsDrawn { get; internal set; } = true;
    }

    public abstract class NetworkBehaviour : MonoBehaviour
    {
        public NetworkIdentity netIdentity => GetComponent<NetworkIdentity>();

        public uint netId => netIdentity.netId;

        public abstract void OnStartServer();

        public abstract void OnStopClient();

        public abstract void OnSerialize(NetworkWriter writer, bool initialState);

        public abstract void OnDeserialize(NetworkReader reader, bool initialState);
    }

    public sealed class NetworkConnectionToClient : NetworkConnection
    {
        public readonly HashSet<NetworkIdentity> observing = new(), owned = new();
        public readonly int connectionId;
        public bool isReady;

        public NetworkConnectionToClient(int networkConnectionId) => connectionId = networkConnectionId;

        public NetworkIdentity identity { get; internal set; }

        /// <summary>Not Mirror's: the messages that the client would get.</summary>
        public List<(string Kind, NetworkIdentity Identity)> Messages { get; } = new();

        public override string ToString() => $"connection({connectionId})";

        /// <summary>Not Mirror's: what the latest spawn of each object carried.</summary>
        public Dictionary<NetworkIdentity, NetworkWriter> Spawns { get; } = new();

        internal void Gain(NetworkIdentity target)
        {
            Messages.Add(("spawn", target));
            if (target.TryGetComponent(out NetworkBehaviour behaviour)) behaviour.OnSerialize(Spawns[target] = new NetworkWriter(), initialState: true);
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

        protected virtual void OnEnable() => NetworkServer.aoi = NetworkClient.aoi = this;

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
