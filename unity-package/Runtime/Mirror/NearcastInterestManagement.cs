using System;
using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Stands in for any of Mirror's interest managers, or for several at once. Put it beside the NetworkManager, in place of any other.</summary>
    [AddComponentMenu("Nearcast/Interest Management for Mirror"), DisallowMultipleComponent]
    public sealed class NearcastInterestManagement : InterestManagementBase
    {
        [SerializeField, Tooltip("Which of Mirror's managers it stands in for. Combined applies distance, match and team rules at once.")]
        private MirrorManager replaces;

        [SerializeField]
        private WorldSettings settings = new() { Margin = 0, Linger = 0 };

        [SerializeField, Tooltip("A player sees only what is in its own scene, whichever manager is replaced.")]
        private bool separateScenes;

        [SerializeField, Tooltip("How many objects may arrive at a client in one tick, nearest first. 0 is no limit.")]
        private uint budget;

        [SerializeField]
        private TransformSettings transforms = new();

        private MirrorAdapter adapter;
        private TransformReceiver receiver;
        private NetworkConnection receivingFrom;
        private InterestManagementBase rival;
        private int framesWithRival;

        /// <summary>Which of Mirror's managers it stands in for. It is read when the server starts.</summary>
        public MirrorManager Replaces { get => replaces; set => replaces = value; }

        /// <summary>The settings, which are read when the server starts.</summary>
        public WorldSettings Settings => settings;

        /// <summary>Whether a player sees only what is in its own scene, whichever manager is replaced. It is read when the server starts.</summary>
        public bool SeparateScenes { get => separateScenes; set => separateScenes = value; }

        /// <summary>How many objects may arrive at a client in one tick, nearest first. 0 is no limit.</summary>
        public uint Budget { get => budget; set => budget = value; }

        /// <summary>The bandwidth of <see cref="NearcastMirrorTransform"/> components.</summary>
        public TransformSettings Transforms => transforms;

        /// <summary>The world, for tiers, queries and stats. Null until the server has used it, or if it could not be made.</summary>
        public World World => adapter?.World;

        /// <summary>Null unless this process is a client of another.</summary>
        internal TransformReceiver Receiver
        {
            get
            {
                NetworkConnection connection = NetworkClient.active && !NetworkServer.active ? NetworkClient.connection : null;
                if (connection == receivingFrom) return receiver;
                (receivingFrom, receiver) = (connection, connection == null ? null : new TransformReceiver());
                if (receiver != null) NetworkClient.ReplaceHandler<TransformPacket>(Receive);
                return receiver;
            }
        }

        // A second NetworkManager, as a loaded scene may bring, destroys itself within a frame.
        private bool HasRival => framesWithRival > 1;

        private MirrorAdapter Adapter
        {
            get
            {
                adapter ??= new MirrorAdapter(this, new MirrorRules(this), HasRival ? $"'{rival.name}' has a second interest manager. Remove one of them." : null);
                adapter.Budget = budget;
                return adapter;
            }
        }

        /// <summary>An object's id in <see cref="World"/>, or 0 if it is not spawned.</summary>
        public ulong EntityOf(NetworkIdentity identity) => Find(identity)?.Entity ?? 0;

        /// <summary>A connection's id in <see cref="World"/>, from the first tick, join or spawn at which it is ready. Otherwise 0.</summary>
        public ulong ObserverOf(NetworkConnectionToClient connection) => adapter?.ObserverOf(connection) ?? 0;

        /// <summary>Ticks now, without waiting for the interval.</summary>
        public void Tick()
        {
            if (NetworkServer.active) Adapter.Tick();
        }

        /// <summary>Whether a client that joins gets an object in its first batch.</summary>
        public override bool OnCheckObserver(NetworkIdentity identity, NetworkConnectionToClient newObserver) => Adapter.SeesAtJoin(newObserver, identity);

        /// <summary>Shows and hides an object at once, and looks for its components again.</summary>
        public override void Rebuild(NetworkIdentity identity, bool initialize)
        {
            if (!NetworkServer.spawned.ContainsKey(identity.netId)) return;
            Adapter.Refresh(adapter.Track(identity));
            NetworkConnectionToClient host = NetworkServer.localConnection;
            if (initialize && (host == null || !host.observing.Contains(identity))) SetHostVisibility(identity, false);
        }

        /// <summary>Adds an object to the world.</summary>
        public override void OnSpawned(NetworkIdentity identity)
        {
            // Mirror calls Rebuild next, for all but these.
            if (identity.visibility == Visibility.ForceShown) Adapter.Track(identity);
        }

        /// <summary>Removes an object from the world. Mirror tells its observers.</summary>
        public override void OnDestroyed(NetworkIdentity identity) => adapter?.Forget(Find(identity));

        /// <summary>Frees the world. Mirror calls it when a server starts and stops.</summary>
        public override void ResetState()
        {
            adapter?.Dispose();
            adapter = null;
        }

        internal MirrorObject Find(NetworkIdentity identity) => adapter?.Find(identity);

        internal ArraySegment<byte> WriteSpawn(NetworkIdentity identity) => Adapter.Transforms?.WriteSpawn(Find(identity)) ?? Array.Empty<byte>();

        internal void Show(NetworkConnectionToClient connection, NetworkIdentity identity) => AddObserver(connection, identity);

        internal void Hide(NetworkConnectionToClient connection, NetworkIdentity identity) => RemoveObserver(connection, identity);

        /// <summary>Makes it Mirror's interest manager, unless another of its kind is.</summary>
        protected override void OnEnable()
        {
            InterestManagementBase current = NetworkServer.aoi;
            if (current is NearcastInterestManagement first && IsRival(first)) first.rival = this;
            else
            {
                if (IsRival(current)) rival = current;
                // It has not heard of what was spawned meanwhile.
                if (!ReferenceEquals(current, this)) adapter?.Rescan();
                base.OnEnable();
            }
        }

        private bool IsRival(InterestManagementBase other) => other != null && other != this && other.isActiveAndEnabled;

        private void Receive(TransformPacket packet) => receiver?.Receive(packet.Bytes);

        private void Update()
        {
            if (!ReferenceEquals(NetworkClient.aoi, this)) return;
            ArraySegment<byte> answer = Receiver?.Update() ?? default;
            if (answer.Count > 0) NetworkClient.Send(new TransformAnswer { Bytes = answer }, Channels.Unreliable);
        }

        private void LateUpdate()
        {
            // Mirror takes whichever manager was enabled last, and has none once that is destroyed.
            if (!ReferenceEquals(NetworkServer.aoi, this)) OnEnable();
            if (!ReferenceEquals(NetworkServer.aoi, this)) return;
            bool hadRival = HasRival;
            framesWithRival = IsRival(rival) ? Math.Min(framesWithRival + 1, 2) : 0;
            if (HasRival != hadRival) ResetState();
            if (NetworkServer.active) Adapter.Update();
        }

        private void OnDestroy() => ResetState();
    }
}
