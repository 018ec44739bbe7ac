using System;
using System.Collections.Generic;
using System.Reflection;
using FishNet.Broadcast;
using FishNet.Connection;
using FishNet.Managing.Client;
using FishNet.Managing.Server;
using FishNet.Managing.Timing;
using FishNet.Object;
using FishNet.Serializing;
using FishNet.Transporting;
using UnityEngine;

namespace FishNet.Broadcast
{
    public interface IBroadcast
    {
    }
}

namespace FishNet.Transporting
{
    public enum Channel { Reliable, Unreliable }

    public enum LocalConnectionState { Stopped, Started }

    public struct ClientConnectionStateArgs
    {
        public LocalConnectionState ConnectionState;
    }
}

namespace FishNet.Connection
{
    public static class NetworkConnectionExtensions
    {
        public static bool IsValid(this NetworkConnection connection) => connection is { ClientId: >= 0 };
    }

    /// <summary>It delivers at once, and keeps a record.</summary>
    public sealed class NetworkConnection
    {
        internal static readonly NetworkConnection Nobody = new() { ClientId = -1 };

        public int ClientId { get; internal set; }

        public bool IsActive => ClientId >= 0;

        public bool IsAuthenticated => true;

        public bool IsLocalClient { get; internal set; }

        public HashSet<NetworkObject> Objects { get; } = new();

        /// <summary>"+name" is a spawn, and "-name" a despawn.</summary>
        public List<string> Messages { get; } = new();

        public int Bundles { get; set; }

        /// <summary>The bytes in the broadcasts that it was sent.</summary>
        public int Bytes { get; set; }

        public bool LosesUnreliable { get; set; }

        internal ClientManager Client { get; set; }

        public override bool Equals(object obj) => obj is NetworkConnection other && IsActive && other.ClientId == ClientId;

        public override int GetHashCode() => ClientId;

        internal void Spawn(NetworkObject item, Reader payload)
        {
            Messages.Add("+" + item.name);
            Client?.Spawn(item, payload);
        }

        internal void Despawn(NetworkObject item)
        {
            Messages.Add("-" + item.name);
            Client?.Despawn(item);
        }

        /// <summary>As FishNet's serializers do, it turns the server's objects into the client's.</summary>
        internal void Receive<T>(T message, Channel channel)
        {
            object copy = message;
            foreach (FieldInfo field in typeof(T).GetFields())
            {
                object value = field.GetValue(copy);
                if (value is ArraySegment<byte> bytes) Bytes += bytes.Count;
                else if (value is NetworkObject item) field.SetValue(copy, Client?.CopyOf(item));
                else if (value is NetworkBehaviour behaviour) field.SetValue(copy, Client?.CopyOf(behaviour.NetworkObject)?.Behaviours[0]);
            }
            if (channel == Channel.Reliable || !LosesUnreliable) Client?.Receive((T)copy, channel);
        }
    }
}

namespace FishNet.Managing
{
    public sealed class NetworkManager : MonoBehaviour
    {
        public NetworkManager() => (ServerManager, ClientManager) = (new ServerManager(this), new ClientManager(this));

        public bool Initialized => true;

        public bool IsServerStarted => ServerManager.Started;

        public ServerManager ServerManager { get; }

        public ClientManager ClientManager { get; }

        public TimeManager TimeManager { get; } = new();

        /// <summary>Here each frame holds one tick, and polls all timed conditions.</summary>
        private void Update()
        {
            ServerManager.Objects.Poll();
            TimeManager.Tick();
        }
    }
}

namespace FishNet.Managing.Timing
{
    public sealed class TimeManager
    {
        public event Action OnPostTick;

        internal void Tick() => OnPostTick?.Invoke();
    }
}

namespace FishNet.Managing.Client
{
    public sealed class ClientManager
    {
        private readonly NetworkManager manager;
        private readonly Dictionary<Type, Delegate> handlers = new();
        private readonly Dictionary<int, NetworkObject> copies = new();
        private ServerManager server;
        private NetworkConnection connection;

        internal ClientManager(NetworkManager manager) => this.manager = manager;

        public event Action<ClientConnectionStateArgs> OnClientConnectionState;

        /// <summary>Makes a client's copy of a server's object, as its prefab would.</summary>
        public Func<NetworkObject, NetworkObject> Instantiate { get; set; }

        public NetworkObject CopyOf(NetworkObject item) => copies.GetValueOrDefault(item.ObjectId);

        public void RegisterBroadcast<T>(Action<T, Channel> handler) where T : struct, IBroadcast => handlers.Add(typeof(T), handler);

        public void UnregisterBroadcast<T>(Action<T, Channel> handler) where T : struct, IBroadcast => handlers.Remove(typeof(T));

        public void Broadcast<T>(T message, Channel channel = Channel.Reliable) where T : struct, IBroadcast => server.Receive(connection, message, channel);

        internal void Start(ServerManager to, NetworkConnection through) => (server, connection) = (to, through);

        internal void Stop()
        {
            copies.Clear();
            OnClientConnectionState?.Invoke(default);
        }

        internal void Receive<T>(T message, Channel channel) => (handlers.GetValueOrDefault(typeof(T)) as Action<T, Channel>)?.Invoke(message, channel);

        /// <summary>A host's copy is the server's own object.</summary>
        internal void Spawn(NetworkObject item, Reader payload)
        {
            NetworkObject copy = copies[item.ObjectId] = connection.IsLocalClient ? item : Instantiate(item);
            (copy.NetworkManager, copy.ObjectId) = (manager, item.ObjectId);
            copy.Behaviours.ForEach(behaviour => behaviour.ReadPayload(connection, payload));
        }

        internal void Despawn(NetworkObject item)
        {
            if (copies.Remove(item.ObjectId, out NetworkObject copy)) copy.Behaviours.ForEach(behaviour => behaviour.OnStopClient());
        }
    }
}
