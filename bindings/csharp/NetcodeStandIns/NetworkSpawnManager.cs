using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Unity.Netcode
{
    public sealed class NetworkSpawnManager
    {
        public readonly Dictionary<ulong, NetworkObject> SpawnedObjects = new();
        public readonly HashSet<NetworkObject> SpawnedObjectsList = new();

        // It outlives a despawn.
        internal readonly List<(NetworkObject Target, ulong ClientId)> QueuedShows = new();

        /// <summary>A client's in-scene objects by name, once their scene has loaded.</summary>
        internal readonly Dictionary<string, NetworkObject> Placed = new();

        private readonly NetworkManager manager;
        private readonly List<(ulong Id, double Expiry, Action Retry)> deferred = new();
        private ulong lastId;

        internal NetworkSpawnManager(NetworkManager manager) => this.manager = manager;

        public Dictionary<ulong, Dictionary<ulong, NetworkObject>> OwnershipToObjectsTable =>
            SpawnedObjects.Values.GroupBy(target => target.OwnerClientId).ToDictionary(owned => owned.Key, owned => owned.ToDictionary(target => target.NetworkObjectId));

        internal void SpawnLocally(NetworkObject target, ulong ownerId, bool isPlayer, ulong id = 0)
        {
            (target.IsSpawned, target.OwnerClientId, target.IsPlayerObject, target.NetworkObjectId) = (true, ownerId, isPlayer, id == 0 ? ++lastId : id);
            target.IsSceneObject ??= false;
            SpawnedObjects.Add(target.NetworkObjectId, target);
            SpawnedObjectsList.Add(target);
            if (manager.IsServer && target.SpawnWithObservers)
                target.Observers.UnionWith(manager.ConnectedClientsIds.Where(clientId => target.CheckObjectVisibility?.Invoke(clientId) != false));
            foreach (NetworkBehaviour behaviour in target.Behaviours) behaviour.OnNetworkSpawn();
            if (!isPlayer || !manager.IsServer) return;

            // Players observe each other, whatever their callbacks say.
            foreach (NetworkObject other in SpawnedObjectsList.Where(other => other.IsPlayerObject && other != target))
            {
                if (other.SpawnWithObservers) other.Observers.Add(ownerId);
                if (target.SpawnWithObservers) target.Observers.Add(other.OwnerClientId);
                other.IsPlayerObject = other.OwnerClientId != ownerId;
            }
        }

        internal void Despawn(NetworkObject target)
        {
            if (manager.IsServer && manager.CustomMessagingManager != null)
            {
                foreach (NetworkObject child in target.Family<NetworkObject>().Where(child => child.transform.parent == target.transform)) child.transform.SetParent(null);
                foreach (ulong clientId in target.RemoteObservers) SendDespawn(target, clientId);
            }
            foreach (NetworkBehaviour behaviour in target.Behaviours) behaviour.OnNetworkDespawn();
            target.IsSpawned = false;
            SpawnedObjects.Remove(target.NetworkObjectId);
            SpawnedObjectsList.Remove(target);
            // A client that loses its player stops observing everything, and is not told.
            if (target.IsPlayerObject && target.OwnerClientId != manager.LocalClientId)
                foreach (NetworkObject other in SpawnedObjects.Values) other.Observers.Remove(target.OwnerClientId);
            target.IsPlayerObject = false;
            target.Observers.Clear();
        }

        internal void SendQueuedShows()
        {
            foreach ((NetworkObject target, ulong clientId) in QueuedShows.Where(show => show.Target.IsSpawned)) SendSpawn(target, clientId);
            QueuedShows.Clear();
        }

        internal void SendSpawn(NetworkObject target, ulong clientId) => manager.Send(clientId, null, WriteSpawn(target, clientId));

        /// <summary>Returns what the client does on reading it.</summary>
        internal Action<NetworkManager> WriteSpawn(NetworkObject target, ulong clientId)
        {
            manager.Send(clientId, $"spawn {target.name}", _ => { });
            target.IncludeTransformWhenSpawning?.Invoke(target.OwnerClientId);
            (string name, ulong id, ulong ownerId, bool isPlayer, bool isPlaced) = (target.name, target.NetworkObjectId, target.OwnerClientId, target.IsPlayerObject, target.IsSceneObject == true);
            ulong? parentId = target.transform.parent?.GetComponent<NetworkObject>().NetworkObjectId;
            (Type Type, Queue<byte> Bytes)[] behaviours = target.Behaviours.Select(behaviour => (behaviour.GetType(), behaviour.Synchronize(null))).ToArray();
            return client =>
            {
                NetworkSpawnManager spawns = client.SpawnManager;
                NetworkObject copy = isPlaced && client.NetworkConfig.EnableSceneManagement ? spawns.Placed[name] : client.MakeObject(name);
                copy.IsSceneObject = isPlaced;
                foreach ((Type type, Queue<byte> bytes) in behaviours)
                    ((NetworkBehaviour)typeof(GameObject).GetMethod(nameof(GameObject.AddComponent)).MakeGenericMethod(type).Invoke(copy.gameObject, null)).Synchronize(bytes);
                copy.m_LatestParent = parentId;
                if (parentId != null) NetworkObject.OrphanChildren.Add(copy);
                spawns.SpawnLocally(copy, ownerId, isPlayer, id);
                spawns.AfterSpawn(id);
            };
        }

        internal void SendDespawn(NetworkObject target, ulong clientId)
        {
            ulong id = target.NetworkObjectId;
            manager.Send(clientId, $"despawn {target.name}", client => client.SpawnManager.TakeDespawn(id));
        }

        /// <summary>If the parent is missing, it waits for the child's next spawn, and not for the parent's.</summary>
        internal void TakeParent(ulong id, ulong? parentId)
        {
            NetworkObject parent = null;
            if (SpawnedObjects.TryGetValue(id, out NetworkObject child) && (parentId == null || SpawnedObjects.TryGetValue(parentId.Value, out parent))) child.SetParent(parent);
            else Defer(id, () => TakeParent(id, parentId));
        }

        private void TakeDespawn(ulong id)
        {
            if (!SpawnedObjects.TryGetValue(id, out NetworkObject copy)) Defer(id, () => TakeDespawn(id));
            else
            {
                Despawn(copy);
                if (copy.IsSceneObject == false) UnityEngine.Object.Destroy(copy.gameObject);
            }
        }

        private void Defer(ulong id, Action retry) => deferred.Add((id, Time.unscaledTimeAsDouble + manager.NetworkConfig.SpawnTimeout, retry));

        private void AfterSpawn(ulong id)
        {
            foreach (NetworkObject child in SpawnedObjects.Values.Intersect(NetworkObject.OrphanChildren).ToArray())
            {
                NetworkObject parent = null;
                if (child.m_LatestParent is ulong parentId && !SpawnedObjects.TryGetValue(parentId, out parent)) continue;
                child.SetParent(parent);
                NetworkObject.OrphanChildren.Remove(child);
            }
            Action[] retries = deferred.Where(message => message.Id == id && message.Expiry > Time.unscaledTimeAsDouble).Select(message => message.Retry).ToArray();
            deferred.RemoveAll(message => message.Id == id);
            foreach (Action retry in retries) retry();
        }
    }
}
