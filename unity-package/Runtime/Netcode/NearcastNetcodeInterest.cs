using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Interest management for Netcode for GameObjects. Put it beside the NetworkManager, and each client gets only what is near its player.</summary>
    /// <remarks>It governs every object that spawns, so prefabs need nothing added.</remarks>
    [AddComponentMenu("Nearcast/Interest Management for Netcode"), DisallowMultipleComponent, RequireComponent(typeof(NetworkManager))]
    public sealed class NearcastNetcodeInterest : MonoBehaviour, INetworkUpdateSystem
    {
        [SerializeField]
        private WorldSettings settings = new() { Margin = 0, Linger = 0 };

        [SerializeField, Tooltip("A player sees only what is in its own scene.")]
        private bool separateScenes;

        [SerializeField, Tooltip("How many objects may arrive at a client in one tick, nearest first. 0 is no limit.")]
        private uint budget;

        [SerializeField]
        private TransformSettings transforms = new();

        private NetworkManager manager;
        private NetcodeAdapter server;
        private NetcodeClient client;

        /// <summary>The settings, which are read when the server starts.</summary>
        public WorldSettings Settings => settings;

        /// <summary>Whether a player sees only what is in its own scene. It is read when the server starts.</summary>
        public bool SeparateScenes { get => separateScenes; set => separateScenes = value; }

        /// <summary>How many objects may arrive at a client in one tick, nearest first. 0 is no limit.</summary>
        public uint Budget { get => budget; set => budget = value; }

        /// <summary>The bandwidth of <see cref="NearcastNetcodeTransform"/> components.</summary>
        public TransformSettings Transforms => transforms;

        /// <summary>The world, for overrides, queries and stats. Null unless the server has started, or if it could not be made.</summary>
        public World World => server?.World;

        internal TransformReceiver Receiver => client?.Receiver;

        /// <summary>An object's id in <see cref="World"/>, or 0 if it is not spawned.</summary>
        public ulong EntityOf(NetworkObject target) => server?.Find(target)?.Entity ?? 0;

        /// <summary>A client's id in <see cref="World"/>, from the moment that it is connected. Otherwise 0.</summary>
        public ulong ObserverOf(ulong clientId) => server?.ObserverOf(server.PeerOf(clientId)) ?? 0;

        /// <summary>Shows and hides an object now, as after a teleport. For a player, it also updates what its client sees.</summary>
        public void Refresh(NetworkObject target)
        {
            if (server?.Find(target) is NetcodeObject item) server.Apply(item);
        }

        /// <summary>Ticks now, without waiting for the interval.</summary>
        public void Tick() => server?.Tick();

        void INetworkUpdateSystem.NetworkUpdate(NetworkUpdateStage updateStage)
        {
            if (server != null) server.Budget = budget;
            if (updateStage == NetworkUpdateStage.PostLateUpdate) server?.FinishSpawns();
            else
            {
                server?.BeforeNetworkTick();
                client?.Update();
            }
        }

        private void Awake()
        {
            manager = GetComponent<NetworkManager>();
            manager.OnServerStarted += StartSession;
            manager.OnClientStarted += StartSession;
            manager.OnServerStopped += OnStopped;
            manager.OnClientStopped += OnStopped;
            manager.OnClientConnectedCallback += OnConnected;
            manager.OnClientDisconnectCallback += OnDisconnected;
            // The manager registers only when a session starts, so this comes before it in each stage.
            this.RegisterNetworkUpdate(NetworkUpdateStage.PreUpdate);
            this.RegisterNetworkUpdate(NetworkUpdateStage.PostLateUpdate);
            if (manager.IsListening) StartSession();
        }

        private void OnDestroy()
        {
            this.UnregisterAllNetworkUpdates();
            manager.OnServerStarted -= StartSession;
            manager.OnClientStarted -= StartSession;
            manager.OnServerStopped -= OnStopped;
            manager.OnClientStopped -= OnStopped;
            manager.OnClientConnectedCallback -= OnConnected;
            manager.OnClientDisconnectCallback -= OnDisconnected;
            // Objects stay in its hold, so a server that goes on without it shows nothing new.
            EndSession();
        }

        private void StartSession()
        {
            if (server != null || client != null || manager.ShutdownInProgress) return;
            if (manager.DistributedAuthorityMode) Refuse("It needs the client-server topology, and the NetworkManager is set to distributed authority.");
            else if (!NetcodeInternals.AreKnown) Refuse("It does not know this version of Netcode for GameObjects.");
            else if (manager.IsServer) server = new NetcodeAdapter(this, manager);
            else client = new NetcodeClient(manager);
        }

        private void Refuse(string reason)
        {
            Debug.LogError($"Nearcast has stopped the session, since it could hide nothing. {reason}", this);
            manager.Shutdown(discardMessageQueue: true);
        }

        private void OnStopped(bool wasHost)
        {
            server?.ReleaseAll();
            EndSession();
        }

        private void EndSession()
        {
            server?.Dispose();
            client?.Dispose();
            (server, client) = (null, null);
        }

        private void OnConnected(ulong clientId) => server?.OnReady(clientId);

        private void OnDisconnected(ulong clientId) => server?.OnDisconnected(clientId);
    }
}
