using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Unity.Netcode
{
    public sealed class NetworkConfig
    {
        public uint TickRate = 30;
        public float SpawnTimeout = 10;
        public int LoadSceneTimeOut = 120;
        public bool EnableSceneManagement = true;
    }

    public sealed class NetworkManager : MonoBehaviour, INetworkUpdateSystem
    {
        public const ulong ServerClientId = 0;

        private readonly Dictionary<ulong, NetworkManager> peers = new();
        private readonly Queue<Action<NetworkManager>> inbox = new();

        public event Action OnServerStarted, OnClientStarted;

        public event Action<bool> OnServerStopped, OnClientStopped;

        public event Action<ulong> OnClientConnectedCallback, OnClientDisconnectCallback;

        public NetworkConfig NetworkConfig { get; } = new();

        public NetworkSpawnManager SpawnManager { get; private set; }

        public NetworkSceneManager SceneManager { get; private set; }

        public CustomMessagingManager CustomMessagingManager { get; private set; }

        public NetworkTickSystem NetworkTickSystem { get; private set; }

        public NetworkTime LocalTime { get; private set; }

        public IReadOnlyDictionary<ulong, NetworkManager> ConnectedClients => peers;

        public IReadOnlyList<ulong> ConnectedClientsIds => Ids;

        public ulong LocalClientId { get; private set; }

        public bool IsListening => SpawnManager != null;

        public bool IsServer => IsListening && LocalClientId == ServerClientId;

        public bool IsHost => Ids.Contains(ServerClientId);

        public bool IsConnectedClient { get; internal set; }

        public bool ShutdownInProgress { get; private set; }

        public bool DistributedAuthorityMode { get; set; }

        /// <summary>Not Netcode's: the spawns, despawns and RPCs that the server has sent this client.</summary>
        public List<string> Messages { get; } = new();

        private List<ulong> Ids { get; } = new();

        /// <summary>Not Netcode's: an unspawned object of this peer's, with a renderer.</summary>
        public NetworkObject MakeObject(string objectName)
        {
            NetworkObject made = new GameObject(objectName).AddComponent<NetworkObject>();
            made.gameObject.AddComponent<Renderer>();
            made.NetworkManager = this;
            return made;
        }

        public void StartServer(NetworkObject hostPlayer = null)
        {
            Initialize();
            if (hostPlayer != null)
            {
                AddClient(this);
                SpawnManager.SpawnLocally(hostPlayer, ServerClientId, isPlayer: true);
            }
            OnServerStarted?.Invoke();
            if (IsHost) OnClientStarted?.Invoke();
        }

        /// <summary>Not Netcode's: starts a client, and approves it as the server does on its request.</summary>
        public void Approve(NetworkManager client, ulong clientId, NetworkObject player)
        {
            (client.LocalClientId, client.NetworkConfig.EnableSceneManagement) = (clientId, NetworkConfig.EnableSceneManagement);
            client.peers[ServerClientId] = this;
            client.Initialize();
            client.OnClientStarted?.Invoke();
            AddClient(client);
            if (player != null) SpawnManager.SpawnLocally(player, clientId, isPlayer: true);

            foreach (NetworkObject target in SpawnManager.SpawnedObjectsList.Where(target => target.CheckObjectVisibility != null))
                _ = target.CheckObjectVisibility(clientId) ? target.Observers.Add(clientId) : target.Observers.Remove(clientId);
            if (NetworkConfig.EnableSceneManagement) SceneManager.Synchronize(clientId);
            else
            {
                foreach (NetworkObject target in SpawnManager.SpawnedObjectsList)
                    if (target.SpawnWithObservers && target.CheckObjectVisibility?.Invoke(clientId) != false) SpawnManager.SendSpawn(target, clientId);
                RaiseConnected(clientId);
            }
            foreach (ulong other in player?.RemoteObservers.Where(id => id != clientId) ?? Array.Empty<ulong>()) SpawnManager.SendSpawn(player, other);
        }

        public void DisconnectClient(ulong clientId)
        {
            foreach (NetworkObject owned in SpawnManager.SpawnedObjectsList.Where(target => target.OwnerClientId == clientId).ToArray()) Destroy(owned.gameObject);
            foreach (NetworkObject target in SpawnManager.SpawnedObjectsList) target.Observers.Remove(clientId);
            peers[clientId].Shutdown();
            peers.Remove(clientId);
            Ids.Remove(clientId);
            OnClientDisconnectCallback?.Invoke(clientId);
        }

        public void Shutdown(bool discardMessageQueue = false) => ShutdownInProgress = IsListening;

        public void NetworkUpdate(NetworkUpdateStage updateStage)
        {
            if (updateStage == NetworkUpdateStage.EarlyUpdate)
                while (!ShutdownInProgress && inbox.TryDequeue(out Action<NetworkManager> handle)) handle(this);
            if (updateStage == NetworkUpdateStage.PostLateUpdate && NetworkObject.OrphanChildren.RemoveWhere(child => !child.IsSpawned) > 0) Debug.Log("A child has no parent.");
            if (updateStage == NetworkUpdateStage.PostLateUpdate && ShutdownInProgress) OnDestroy();
            if (updateStage != NetworkUpdateStage.PreUpdate || !IsServer) return;
            int former = LocalTime.Tick;
            LocalTime = new NetworkTime(NetworkConfig.TickRate, LocalTime.Time + Time.unscaledDeltaTime);
            if (LocalTime.Tick != former) NetworkTickSystem.Raise();
        }

        internal void Send(ulong clientId, string message, Action<NetworkManager> handle)
        {
            if (!peers.TryGetValue(clientId, out NetworkManager peer)) return;
            if (message != null) peer.Messages.Add(message);
            peer.inbox.Enqueue(handle);
        }

        internal void RaiseConnected(ulong clientId) => OnClientConnectedCallback?.Invoke(clientId);

        private void Initialize()
        {
            (SpawnManager, SceneManager, CustomMessagingManager) = (new NetworkSpawnManager(this), new NetworkSceneManager(this), new CustomMessagingManager(this));
            (NetworkTickSystem, LocalTime) = (new NetworkTickSystem(), default);
            NetworkTickSystem.Tick += SpawnManager.SendQueuedShows;
            foreach (NetworkUpdateStage stage in NetworkUpdateLoop.Stages) this.RegisterNetworkUpdate(stage);
        }

        /// <summary>It observes at once whatever spawns with observers, and no callback is asked.</summary>
        private void AddClient(NetworkManager client)
        {
            peers.Add(client.LocalClientId, client);
            Ids.Add(client.LocalClientId);
            foreach (NetworkObject target in SpawnManager.SpawnedObjectsList.Where(target => target.SpawnWithObservers)) target.Observers.Add(client.LocalClientId);
        }

        private void OnDestroy()
        {
            if (!IsListening) return;
            this.UnregisterAllNetworkUpdates();
            CustomMessagingManager = null;
            foreach (NetworkObject target in SpawnManager.SpawnedObjectsList.ToArray().Where(target => target.IsSpawned)) SpawnManager.Despawn(target);
            (SpawnManager, ShutdownInProgress) = (null, false);
            peers.Clear();
            Ids.Clear();
            inbox.Clear();
            (LocalClientId == ServerClientId ? OnServerStopped : OnClientStopped)?.Invoke(false);
        }
    }
}
