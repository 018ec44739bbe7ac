using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Mirror's distance, scene, match and team systems in one. Put it beside the NetworkManager, in place of any other.</summary>
    [AddComponentMenu("Nearcast/Interest Management for Mirror"), DisallowMultipleComponent]
    public sealed class NearcastInterestManagement : InterestManagementBase
    {
        [SerializeField]
        private WorldSettings settings = new();

        [SerializeField, Tooltip("A player sees only what is in its own scene.")]
        private bool separateScenes;

        [SerializeField, Tooltip("How many objects may arrive at a client in one tick, nearest first. 0 is no limit.")]
        private uint budget;

        private MirrorAdapter adapter;
        private double nextTick;

        /// <summary>The settings, which are read when the server starts.</summary>
        public WorldSettings Settings => settings;

        /// <summary>Whether a player sees only what is in its own scene.</summary>
        public bool SeparateScenes { get => separateScenes; set => separateScenes = value; }

        /// <summary>How many objects may arrive at a client in one tick, nearest first. 0 is no limit.</summary>
        public uint Budget { get => budget; set => budget = value; }

        /// <summary>The world, for tiers, queries and stats. Null until the server has used it.</summary>
        public World World => adapter?.World;

        private MirrorAdapter Adapter => adapter ??= new MirrorAdapter(this);

        /// <summary>An object's id in <see cref="World"/>, or 0 if it is not spawned.</summary>
        public ulong EntityOf(NetworkIdentity identity) => adapter?.EntityOf(identity) ?? 0;

        /// <summary>A connection's id in <see cref="World"/>, from the first tick or spawn at which it is ready and has a player. Otherwise 0.</summary>
        public ulong ObserverOf(NetworkConnectionToClient connection) => adapter?.ObserverOf(connection) ?? 0;

        /// <summary>Ticks now, without waiting for the interval.</summary>
        public void Tick()
        {
            if (NetworkServer.active) Adapter.Update();
        }

        /// <summary>A client that joins gets its own objects at once, and the rest from the next tick on.</summary>
        public override bool OnCheckObserver(NetworkIdentity identity, NetworkConnectionToClient newObserver)
        {
            adapter?.StartAfresh(newObserver);
            return identity.connectionToClient == newObserver;
        }

        /// <summary>Shows a new object at once to all who should see it. For any other, has its components read again for the next tick.</summary>
        public override void Rebuild(NetworkIdentity identity, bool initialize)
        {
            Adapter.Track(identity);
            if (identity.connectionToClient != null) Show(identity.connectionToClient, identity);
            if (initialize) adapter?.Introduce(identity);
            NetworkConnectionToClient host = NetworkServer.localConnection;
            if (initialize && (host == null || !identity.observers.ContainsKey(host.connectionId))) SetHostVisibility(identity, false);
        }

        /// <summary>Adds an object to the world.</summary>
        public override void OnSpawned(NetworkIdentity identity)
        {
            // Mirror calls Rebuild next, for all but these.
            if (identity.visibility == Visibility.ForceShown) Adapter.Track(identity);
        }

        /// <summary>Removes an object from the world. Mirror tells its observers.</summary>
        public override void OnDestroyed(NetworkIdentity identity) => adapter?.Forget(identity);

        /// <summary>Frees the world. Mirror calls it when a server starts and stops.</summary>
        public override void ResetState()
        {
            adapter?.Dispose();
            (adapter, nextTick) = (null, 0);
        }

        // Mirror adds observers of its own accord too, and throws if one is added twice.
        internal void Show(NetworkConnectionToClient connection, NetworkIdentity identity)
        {
            if (connection.isReady && !identity.observers.ContainsKey(connection.connectionId)) AddObserver(connection, identity);
        }

        // An owner keeps its object even across scenes and matches, as with Mirror's own systems.
        internal void Hide(NetworkConnectionToClient connection, NetworkIdentity identity)
        {
            if (identity.connectionToClient == connection || identity.visibility == Visibility.ForceShown) return;
            if (identity.observers.TryGetValue(connection.connectionId, out NetworkConnectionToClient observer) && observer == connection)
                RemoveObserver(connection, identity);
        }

        private void LateUpdate()
        {
            if (Settings.IsTickDue(ref nextTick)) Tick();
        }

        private void OnDestroy() => ResetState();
    }
}
