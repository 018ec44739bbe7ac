using System;
using System.Collections.Generic;
using System.Linq;
using FishNet.Connection;
using FishNet.Managing;
using FishNet.Managing.Server;
using FishNet.Observing;
using FishNet.Serializing;
using UnityEngine;

namespace FishNet.Object
{
    public sealed class NetworkObject : MonoBehaviour
    {
        public int ObjectId { get; internal set; }

        public bool IsGlobal { get; set; }

        public bool IsServerInitialized { get; internal set; }

        public NetworkManager NetworkManager { get; internal set; }

        public ServerManager ServerManager => NetworkManager.ServerManager;

        public NetworkConnection Owner { get; internal set; } = NetworkConnection.Nobody;

        public NetworkObserver NetworkObserver { get; } = new();

        public HashSet<NetworkConnection> Observers { get; } = new();

        /// <summary>Those of its prefab, which replace the manager's. Null takes the manager's.</summary>
        public IEnumerable<ObserverCondition> OwnConditions { get; set; }

        public NetworkBehaviour InitializedParentNetworkBehaviour { get; private set; }

        public List<NetworkObject> InitializedNestedNetworkObjects { get; } = new();

        public NetworkBehaviour RuntimeParentNetworkBehaviour { get; private set; }

        public List<NetworkBehaviour> RuntimeChildNetworkBehaviours { get; } = new();

        public NetworkObject Parent => (RuntimeParentNetworkBehaviour ?? InitializedParentNetworkBehaviour)?.NetworkObject;

        internal List<NetworkBehaviour> Behaviours { get; } = new();

        /// <summary>As nesting it in the parent's prefab does.</summary>
        public void NestIn(NetworkObject parent)
        {
            InitializedParentNetworkBehaviour = parent.Behaviours[0];
            parent.InitializedNestedNetworkObjects.Add(this);
            transform.SetParent(parent.transform);
        }

        /// <summary>Clients that have the object already are not told.</summary>
        public void SetParent(NetworkBehaviour parent)
        {
            RuntimeParentNetworkBehaviour?.NetworkObject.RuntimeChildNetworkBehaviours.Remove(Behaviours[0]);
            RuntimeParentNetworkBehaviour = parent;
            parent?.NetworkObject.RuntimeChildNetworkBehaviours.Add(Behaviours[0]);
            Vector3 place = transform.position;
            transform.SetParent(parent?.transform);
            transform.position = place;
            if (IsServerInitialized) ServerManager.Objects.RebuildObservers(this);
        }

        public void UnsetParent() => SetParent(null);

        /// <summary>The new owner is asked about this object alone, and the former about all.</summary>
        public void GiveOwnership(NetworkConnection newOwner)
        {
            NetworkConnection former = Owner;
            former.Objects.Remove(this);
            Owner = newOwner ?? NetworkConnection.Nobody;
            newOwner?.Objects.Add(this);
            if (newOwner != null) ServerManager.Objects.RebuildObservers(new[] { this }, newOwner);
            if (former.IsActive) ServerManager.Objects.RebuildObservers(former);
        }

        internal List<NetworkObject> Family()
        {
            var family = new List<NetworkObject> { this };
            for (int i = 0; i < family.Count; i++)
                family.AddRange(family[i].InitializedNestedNetworkObjects.Concat(family[i].RuntimeChildNetworkBehaviours.Select(child => child.NetworkObject)));
            return family;
        }

        private void Awake() => gameObject.AddComponent<NetworkBehaviour>();
    }

    public class NetworkBehaviour : MonoBehaviour
    {
        public NetworkObject NetworkObject { get; private set; }

        public NetworkManager NetworkManager => NetworkObject.NetworkManager;

        public ServerManager ServerManager => NetworkObject.ServerManager;

        public NetworkObserver NetworkObserver => NetworkObject.NetworkObserver;

        public int ObjectId => NetworkObject.ObjectId;

        public virtual void OnStartServer()
        {
        }

        public virtual void OnStopServer()
        {
        }

        public virtual void OnSpawnServer(NetworkConnection connection)
        {
        }

        public virtual void OnDespawnServer(NetworkConnection connection)
        {
        }

        public virtual void OnStopClient()
        {
        }

        public virtual void WritePayload(NetworkConnection connection, Writer writer)
        {
        }

        public virtual void ReadPayload(NetworkConnection connection, Reader reader)
        {
        }

        protected void Awake() => (NetworkObject = GetComponent<NetworkObject>()).Behaviours.Add(this);
    }
}

namespace FishNet.Serializing
{
    /// <summary>All of an object's behaviours share one payload.</summary>
    public sealed class Writer
    {
        internal Queue<byte[]> Parts { get; } = new();

        public void WriteArraySegmentAndSize(ArraySegment<byte> value) => Parts.Enqueue(value.ToArray());
    }

    public sealed class Reader
    {
        private readonly Writer written;

        internal Reader(Writer written) => this.written = written;

        public ArraySegment<byte> ReadArraySegmentAndSize() => written.Parts.Dequeue();
    }
}
