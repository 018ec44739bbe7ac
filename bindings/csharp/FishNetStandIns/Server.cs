using System;
using System.Collections.Generic;
using System.Linq;
using FishNet.Broadcast;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;
using FishNet.Serializing;
using FishNet.Transporting;

namespace FishNet.Managing.Server
{
    public sealed class ServerManager
    {
        private readonly NetworkManager manager;
        private readonly Dictionary<Type, Delegate> handlers = new();
        private int lastObjectId;

        internal ServerManager(NetworkManager manager) => this.manager = manager;

        public ServerObjects Objects { get; } = new();

        public Dictionary<int, NetworkConnection> Clients => Objects.Clients;

        public bool Started { get; private set; }

        public List<ObserverCondition> DefaultConditions { get; } = new();

        public void StartConnection() => Started = true;

        /// <summary>It names no object as removed.</summary>
        public void StopConnection()
        {
            Started = false;
            foreach (NetworkObject item in Objects.Spawned.Values) Stop(item);
            Objects.Clear();
        }

        /// <summary>A client connects, authenticates and loads its scenes, and is then asked about every object.</summary>
        public NetworkConnection Connect(int clientId, NetworkManager client = null)
        {
            var connection = new NetworkConnection { ClientId = clientId, IsLocalClient = client == manager, Client = client?.ClientManager };
            Clients.Add(clientId, connection);
            client?.ClientManager.Start(this, connection);
            Objects.RebuildObservers(connection);
            return connection;
        }

        /// <summary>The connection loses its id, and with it its hash.</summary>
        public void Disconnect(NetworkConnection connection)
        {
            Clients.Remove(connection.ClientId);
            foreach (NetworkObject item in Objects.Spawned.Values) item.Observers.Remove(connection);
            foreach (NetworkObject item in connection.Objects.ToArray()) Despawn(item);
            connection.ClientId = -1;
            connection.Client?.Stop();
        }

        public void Spawn(NetworkObject root, NetworkConnection owner = null)
        {
            List<NetworkObject> family = root.Family();
            foreach (NetworkObject item in family)
            {
                (item.NetworkManager, item.ObjectId, item.Owner) = (manager, ++lastObjectId, owner ?? NetworkConnection.Nobody);
                item.NetworkObserver.Initialize(item, item.IsGlobal ? Array.Empty<ObserverCondition>() : item.OwnConditions ?? DefaultConditions);
                if (item.NetworkObserver.IsTimed) Objects.AddTimedNetworkObserver(item);
                owner?.Objects.Add(item);
                Objects.Add(item);
                item.IsServerInitialized = true;
                item.Behaviours.ForEach(behaviour => behaviour.OnStartServer());
            }
            foreach (NetworkConnection connection in Clients.Values.ToArray()) Objects.RebuildObservers(family, connection);
        }

        public void Despawn(NetworkObject root)
        {
            foreach (NetworkObject item in root.Family().Where(item => item.IsServerInitialized))
            {
                foreach (NetworkConnection connection in item.Observers) connection.Despawn(item);
                Stop(item);
                Objects.Remove(item);
                item.Owner.Objects.Remove(item);
            }
        }

        public void RegisterBroadcast<T>(Action<NetworkConnection, T, Channel> handler) where T : struct, IBroadcast => handlers.Add(typeof(T), handler);

        public void UnregisterBroadcast<T>(Action<NetworkConnection, T, Channel> handler) where T : struct, IBroadcast => handlers.Remove(typeof(T));

        public void Broadcast<T>(NetworkConnection connection, T message, bool requireAuthenticated = true, Channel channel = Channel.Reliable) where T : struct, IBroadcast
        {
            if (!Started || !connection.IsActive || (requireAuthenticated && !connection.IsAuthenticated)) throw new InvalidOperationException("FishNet would warn of this broadcast.");
            connection.Receive(message, channel);
        }

        internal void Receive<T>(NetworkConnection connection, T message, Channel channel) =>
            ((Action<NetworkConnection, T, Channel>)handlers[typeof(T)])(connection, message, channel);

        private void Stop(NetworkObject item)
        {
            Objects.RemoveTimedNetworkObserver(item);
            item.Behaviours.ForEach(behaviour => behaviour.OnStopServer());
            item.IsServerInitialized = false;
            item.Observers.Clear();
        }
    }

    public sealed class ServerObjects
    {
        private readonly Dictionary<int, NetworkObject> spawned = new();

        /// <summary>All rebuilds share it, and what an exception leaves in it goes to the next client.</summary>
        private readonly List<Action<NetworkConnection>> writer = new();
        private bool isWriting;

        public event Action<int, NetworkObject> OnSpawnedAdd, OnSpawnedRemove;

        public event Action OnSpawnedClear;

        public IReadOnlyDictionary<int, NetworkObject> Spawned => spawned;

        /// <summary>The objects that FishNet polls.</summary>
        public List<NetworkObject> Timed { get; } = new();

        /// <summary>How many pairs have been decided.</summary>
        public int Questions { get; private set; }

        internal Dictionary<int, NetworkConnection> Clients { get; } = new();

        public void AddTimedNetworkObserver(NetworkObject item) => Timed.Add(item);

        public void RemoveTimedNetworkObserver(NetworkObject item) => Timed.Remove(item);

        public void RebuildObservers(NetworkObject item)
        {
            foreach (NetworkConnection connection in Clients.Values.ToArray()) RebuildObservers(new[] { item }, connection);
        }

        public void RebuildObservers(NetworkConnection connection) =>
            RebuildObservers(spawned.Values.Where(item => item.Parent == null).SelectMany(item => item.Family()).ToList(), connection);

        /// <summary>It keeps the list's order, and follows only children that were attached at run time.</summary>
        public void RebuildObservers(IList<NetworkObject> items, NetworkConnection connection, bool timedOnly = false)
        {
            if (isWriting) throw new InvalidOperationException("A rebuild inside another would corrupt FishNet's writer.");
            var added = new List<NetworkObject>();
            isWriting = true;
            try
            {
                foreach (NetworkObject item in items) Decide(item, connection, timedOnly, added);
            }
            finally
            {
                isWriting = false;
            }
            if (writer.Count > 0) connection.Bundles++;
            writer.ForEach(send => send(connection));
            writer.Clear();
            foreach (NetworkBehaviour behaviour in added.SelectMany(item => item.Behaviours)) behaviour.OnSpawnServer(connection);
        }

        internal void Poll()
        {
            foreach (NetworkConnection connection in Clients.Values.ToArray()) RebuildObservers(Timed.ToArray(), connection, timedOnly: true);
        }

        internal void Add(NetworkObject item)
        {
            spawned.Add(item.ObjectId, item);
            OnSpawnedAdd?.Invoke(item.ObjectId, item);
        }

        internal void Remove(NetworkObject item)
        {
            spawned.Remove(item.ObjectId);
            OnSpawnedRemove?.Invoke(item.ObjectId, item);
        }

        internal void Clear()
        {
            spawned.Clear();
            OnSpawnedClear?.Invoke();
            Clients.Clear();
        }

        private void Decide(NetworkObject item, NetworkConnection connection, bool timedOnly, List<NetworkObject> added)
        {
            if (!item.IsServerInitialized || !connection.IsActive) return;
            Questions++;
            bool passes = item.NetworkObserver.Passes(item, connection, timedOnly);
            if (!(passes ? item.Observers.Add(connection) : item.Observers.Remove(connection))) return;
            if (passes)
            {
                var payload = new Writer();
                item.Behaviours.ForEach(behaviour => behaviour.WritePayload(connection, payload));
                writer.Add(receiver => receiver.Spawn(item, new Reader(payload)));
                added.Add(item);
            }
            else
            {
                item.Behaviours.ForEach(behaviour => behaviour.OnDespawnServer(connection));
                writer.Add(receiver => receiver.Despawn(item));
            }
            foreach (NetworkBehaviour child in item.RuntimeChildNetworkBehaviours) Decide(child.NetworkObject, connection, timedOnly, added);
        }
    }
}
