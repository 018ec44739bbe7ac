// Stand-ins for the parts of Netcode for GameObjects that the adapter touches. They keep the order of events, and the traps, of version 2.1.1.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Unity.Netcode
{
    public sealed class NetworkObject : MonoBehaviour
    {
        public bool SpawnWithObservers = true, AutoObjectParentSync = true;
        public VisibilityDelegate CheckObjectVisibility;
        public SpawnDelegate IncludeTransformWhenSpawning;

        // The adapter finds these four by name.
        internal static readonly HashSet<NetworkObject> OrphanChildren = new();
        internal readonly HashSet<ulong> Observers = new();
        internal Transform m_CachedParent;
        internal ulong? m_LatestParent;

        public delegate bool VisibilityDelegate(ulong clientId);

        public delegate bool SpawnDelegate(ulong clientId);

        public NetworkManager NetworkManager { get; set; }

        public ulong NetworkObjectId { get; internal set; }

        public ulong OwnerClientId { get; internal set; }

        public bool IsSpawned { get; internal set; }

        public bool IsPlayerObject { get; internal set; }

        public bool? IsSceneObject { get; internal set; }

        internal IEnumerable<NetworkBehaviour> Behaviours => this.Family<NetworkBehaviour>().Where(behaviour => behaviour.NetworkObject == this);

        internal ulong[] RemoteObservers => Observers.Where(id => id != NetworkManager.ServerClientId).ToArray();

        public void Spawn() => SpawnWithOwnership(NetworkManager.ServerClientId);

        public void SpawnWithOwnership(ulong clientId) => Spawn(clientId, isPlayer: false);

        public void SpawnAsPlayerObject(ulong clientId) => Spawn(clientId, isPlayer: true);

        public void Despawn() => NetworkManager.SpawnManager.Despawn(this);

        public void ChangeOwnership(ulong newOwnerClientId) => OwnerClientId = newOwnerClientId;

        public bool IsNetworkVisibleTo(ulong clientId) => Observers.Contains(clientId);

        public void NetworkShow(ulong clientId)
        {
            if (!IsSpawned || Observers.Contains(clientId)) throw new InvalidOperationException("It is not spawned, or is visible already.");
            if (CheckObjectVisibility?.Invoke(clientId) == false) return;
            Observers.Add(clientId);
            NetworkManager.SpawnManager.QueuedShows.Add((this, clientId));
        }

        public void NetworkHide(ulong clientId)
        {
            if (!IsSpawned || clientId == NetworkManager.ServerClientId) throw new InvalidOperationException("It is not spawned, or that is the server.");
            Observers.Remove(clientId);
            if (!NetworkManager.SpawnManager.QueuedShows.Remove((this, clientId))) NetworkManager.SpawnManager.SendDespawn(this, clientId);
        }

        /// <summary>Not Netcode's: an RPC to all observers.</summary>
        public void Ping()
        {
            foreach (ulong clientId in RemoteObservers) NetworkManager.Send(clientId, $"rpc {name}", _ => { });
        }

        internal void SetParent(NetworkObject parent)
        {
            (m_CachedParent, m_LatestParent) = (parent?.transform, parent?.NetworkObjectId);
            transform.SetParent(m_CachedParent);
        }

        private void Spawn(ulong ownerId, bool isPlayer)
        {
            NetworkManager.SpawnManager.SpawnLocally(this, ownerId, isPlayer);
            foreach (ulong clientId in RemoteObservers) NetworkManager.SpawnManager.SendSpawn(this, clientId);
        }

        private void OnTransformParentChanged()
        {
            if (transform.parent == m_CachedParent || !IsSpawned) return;
            if (!NetworkManager.IsServer) throw new InvalidOperationException("A client cannot change a parent.");
            m_CachedParent = transform.parent;
            (ulong id, ulong? parentId) = (NetworkObjectId, m_LatestParent = transform.parent?.GetComponent<NetworkObject>().NetworkObjectId);
            foreach (ulong clientId in RemoteObservers) NetworkManager.Send(clientId, null, client => client.SpawnManager.TakeParent(id, parentId));
        }

        private void OnDestroy()
        {
            if (!IsSpawned || NetworkManager.SpawnManager == null) return;
            if (!NetworkManager.IsServer) Debug.LogError("A client has destroyed a spawned object.", this);
            Despawn();
        }
    }

    public abstract class NetworkBehaviour : MonoBehaviour
    {
        public NetworkObject NetworkObject => GetComponentInParent<NetworkObject>();

        public NetworkManager NetworkManager => NetworkObject.NetworkManager;

        public ulong NetworkObjectId => NetworkObject.NetworkObjectId;

        public virtual void OnNetworkSpawn()
        {
        }

        public virtual void OnNetworkDespawn()
        {
        }

        public virtual void OnNetworkObjectParentChanged(NetworkObject parentNetworkObject)
        {
        }

        /// <summary>Writes if there are no bytes, and returns them.</summary>
        internal Queue<byte> Synchronize(Queue<byte> bytes)
        {
            var serializer = new BufferSerializer<IReaderWriter>(bytes ?? new Queue<byte>(), isReader: bytes != null);
            if (bytes?.Count != 0) OnSynchronize(ref serializer);
            return serializer.Bytes;
        }

        protected virtual void OnSynchronize<T>(ref BufferSerializer<T> serializer) where T : IReaderWriter
        {
        }
    }

    /// <summary>Unity's overloads for inactive objects, which the stand-ins do not have.</summary>
    public static class InactiveLookups
    {
        public static T GetComponentInParent<T>(this Component component, bool includeInactive) => component.GetComponentInParent<T>();

        public static void GetComponentsInChildren<T>(this Component component, bool includeInactive, List<T> results) => component.GetComponentsInChildren(results);

        internal static List<T> Family<T>(this Component component)
        {
            var found = new List<T>();
            component.GetComponentsInChildren(found);
            return found;
        }
    }
}
