using System;
using FishNet.Connection;
using FishNet.Managing;
using FishNet.Object;
using FishNet.Transporting;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Runs the <see cref="NearcastCondition"/>s and <see cref="NearcastFishNetTransform"/>s of the NetworkManager that it is beside.</summary>
    /// <remarks>They add one if there is none, so it is needed in a scene only to change its settings.</remarks>
    [AddComponentMenu("Nearcast/Observer Manager for FishNet"), DisallowMultipleComponent]
    public sealed class NearcastObserverManager : MonoBehaviour
    {
        [SerializeField, Min(0), Tooltip("Seconds between ticks. 0 is every tick of FishNet's.")]
        private float interval = 0.1f;

        [SerializeField, Tooltip("A nested object is shown wherever its parent is, whatever its own distance, and costs almost nothing.")]
        private bool nestedObjectsRide;

        [SerializeField, Range(1, 16), Tooltip("How many threads work on a tick, the main one included.")]
        private int threadCount = 1;

        [SerializeField]
        private TransformSettings transforms = new();

        private readonly WorldSettings settings = new() { Margin = 0, Linger = 0 };
        private NetworkManager manager;
        private TransformReceiver receiver;

        /// <summary>Seconds between ticks. 0 is every tick of FishNet's. Like all but the transforms' bytes, it is read when the server starts.</summary>
        public float Interval { get => interval; set => interval = value; }

        /// <summary>Whether a nested object is shown wherever its parent is, whatever its own distance.</summary>
        public bool NestedObjectsRide { get => nestedObjectsRide; set => nestedObjectsRide = value; }

        /// <summary>How many threads work on a tick, the main one included.</summary>
        public int ThreadCount { get => threadCount; set => threadCount = value; }

        /// <summary>The bandwidth of <see cref="NearcastFishNetTransform"/> components.</summary>
        public TransformSettings Transforms => transforms;

        /// <summary>The world, for tiers, searches and stats. Null until the server has spawned or ticked, or if it could not be made.</summary>
        public World World => Adapter?.World;

        internal FishNetAdapter Adapter { get; private set; }

        internal TransformReceiver Receiver => receiver ??= new TransformReceiver();

        /// <summary>An object's id in <see cref="World"/>, or 0 if it is not spawned.</summary>
        public ulong EntityOf(NetworkObject spawned) => Adapter?.Find(spawned)?.Entity ?? 0;

        /// <summary>A connection's id in <see cref="World"/>, from the first tick at which it is authenticated. Otherwise 0.</summary>
        public ulong ObserverOf(NetworkConnection connection) => Adapter?.ObserverOf(connection) ?? 0;

        /// <summary>Ticks now, without waiting for the interval. As with <c>RebuildObservers</c>, do not call it from a condition or <c>OnDespawnServer</c>.</summary>
        public void Tick() => Started()?.Tick();

        internal static NearcastObserverManager Of(NetworkManager manager) =>
            manager.TryGetComponent(out NearcastObserverManager found) ? found : manager.gameObject.AddComponent<NearcastObserverManager>();

        /// <summary>The adapter, made if need be, or null if the server is not running.</summary>
        internal FishNetAdapter Started()
        {
            if (Adapter != null || manager == null || !manager.IsServerStarted) return Adapter;
            (settings.Interval, settings.ThreadCount) = (interval, threadCount);
            return Adapter = new FishNetAdapter(this, manager.ServerManager, settings);
        }

        private void Awake()
        {
            if (!TryGetComponent(out NetworkManager beside) || Of(beside) != this)
            {
                Debug.LogError($"The Nearcast Observer Manager on '{name}' does nothing. There must be just one, beside the NetworkManager.", this);
                return;
            }
            // One that failed to start has said why, and has none of its parts.
            if (!beside.Initialized) return;
            manager = beside;
            manager.TimeManager.OnPostTick += OnPostTick;
            manager.ServerManager.Objects.OnSpawnedAdd += OnSpawned;
            manager.ServerManager.Objects.OnSpawnedRemove += OnDespawned;
            manager.ServerManager.Objects.OnSpawnedClear += Stop;
            manager.ServerManager.RegisterBroadcast<FishNetTransformAnswer>(OnAnswer);
            manager.ClientManager.OnClientConnectionState += OnClientState;
            manager.ClientManager.RegisterBroadcast<FishNetTransformPacket>(OnPacket);
            manager.ClientManager.RegisterBroadcast<FishNetParentChange>(OnParentChange);
        }

        private void OnDestroy()
        {
            Stop();
            if (manager is null) return;
            manager.TimeManager.OnPostTick -= OnPostTick;
            manager.ServerManager.Objects.OnSpawnedAdd -= OnSpawned;
            manager.ServerManager.Objects.OnSpawnedRemove -= OnDespawned;
            manager.ServerManager.Objects.OnSpawnedClear -= Stop;
            manager.ServerManager.UnregisterBroadcast<FishNetTransformAnswer>(OnAnswer);
            manager.ClientManager.OnClientConnectionState -= OnClientState;
            manager.ClientManager.UnregisterBroadcast<FishNetTransformPacket>(OnPacket);
            manager.ClientManager.UnregisterBroadcast<FishNetParentChange>(OnParentChange);
        }

        private void Update()
        {
            ArraySegment<byte> answer = receiver?.Update() ?? default;
            if (answer.Count > 0) manager.ClientManager.Broadcast(new FishNetTransformAnswer { Bytes = answer }, Channel.Unreliable);
        }

        private void Stop()
        {
            Adapter?.HandBack();
            Adapter = null;
        }

        private void OnPostTick() => Started()?.Update();

        private void OnSpawned(int objectId, NetworkObject spawned)
        {
            // A new adapter adds all that is spawned.
            if (Adapter == null) Started();
            else Adapter.Add(spawned);
        }

        private void OnDespawned(int objectId, NetworkObject spawned) => Adapter?.Remove(spawned);

        private void OnAnswer(NetworkConnection connection, FishNetTransformAnswer answer, Channel channel) => Adapter?.Transforms?.Acknowledge(connection, answer.Bytes);

        private void OnClientState(ClientConnectionStateArgs state)
        {
            if (state.ConnectionState != LocalConnectionState.Started) receiver = null;
        }

        private void OnPacket(FishNetTransformPacket packet, Channel channel) => Receiver.Receive(packet.Bytes);

        private void OnParentChange(FishNetParentChange change, Channel channel)
        {
            if (change.Child == null) return;
            if (change.Parent != null) change.Child.SetParent(change.Parent);
            else if (change.Child.RuntimeParentNetworkBehaviour != null) change.Child.UnsetParent();
        }
    }
}
