using System;
using System.Collections.Generic;
using Mirror;

namespace Nearcast
{
    /// <summary>Translates between Mirror's server and the rules that all adapters share.</summary>
    internal sealed class MirrorAdapter : NetworkInterest
    {
        private readonly NearcastInterestManagement host;
        private readonly MirrorRules rules;
        private readonly MirrorObjects objects = new();
        private readonly List<MirrorObject> changed = new();

        public MirrorAdapter(NearcastInterestManagement host, MirrorRules rules, string problem)
            : base(host, host.Settings, host.Transforms, rules.Distance, problem ?? rules.Problem)
        {
            (this.host, this.rules) = (host, rules);
            NetworkServer.ReplaceHandler<TransformAnswer>((connection, message) => Transforms?.Acknowledge(connection, message.Bytes));
            Rescan();
        }

        /// <summary>Catches up with what was spawned, unspawned and shown while Mirror called another manager.</summary>
        public void Rescan()
        {
            for (int i = Objects.Count - 1; i >= 0; i--)
            {
                TrackedObject item = Objects[i];
                uint netId = IdentityOf(item).netId;
                if (!NetworkServer.spawned.ContainsKey(netId) || (item.Synced != null && item.Synced.NetworkId != netId)) Forget(item);
            }
            foreach (NetworkIdentity identity in NetworkServer.spawned.Values)
                if (identity != null) Track(identity);
            foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values) Unsettle(connection);
        }

        public MirrorObject Find(NetworkIdentity identity) => objects.Find(identity);

        /// <summary>Adds an object, or looks for its components again.</summary>
        public MirrorObject Track(NetworkIdentity identity, NetworkConnectionToClient playerOf = null)
        {
            MirrorObject item = objects.Find(identity);
            if (item == null) objects.Add(item = new MirrorObject(identity, rules, objects));
            item.PlayerOf = playerOf ?? item.PlayerOf;
            item.FindComponents();
            Track(item);
            if (identity.netId != 0 && identity.TryGetComponent(out NearcastMirrorTransform synced)) Transforms?.Add(item, identity.netId, synced.Weight);
            return item;
        }

        /// <summary>Mirror asks what a client sees before it spawns that client's player, and says nothing when it makes a player of a spawned object.</summary>
        public void TrackPlayer(NetworkConnectionToClient connection)
        {
            NetworkIdentity player = connection.identity;
            if (player == null || ReferenceEquals(Find(player)?.Viewer, connection)) return;
            // A destroyed player stays the connection's until the frame ends.
            if (player.netId != 0 && !NetworkServer.spawned.ContainsKey(player.netId)) return;
            if (player.connectionToClient == connection || (player.connectionToClient == null && rules.LooksFromAnyPlayer)) Track(player, connection);
        }

        public bool SeesAtJoin(NetworkConnectionToClient connection, NetworkIdentity identity)
        {
            // It may have the id of one that has only just left.
            if (ObserverOf(connection) == 0) SyncClients();
            TrackPlayer(connection);
            return Sees(connection, Find(identity), isJoining: true);
        }

        public override void Forget(TrackedObject item)
        {
            if (item is not { IsTracked: true }) return;
            base.Forget(item);
            objects.Remove((MirrorObject)item);
        }

        public override bool IsShown(object connection, TrackedObject item) => ((NetworkConnectionToClient)connection).observing.Contains(IdentityOf(item));

        public override bool IsLocal(object connection) => connection == NetworkServer.localConnection;

        public override void SendTransforms(object connection, ArraySegment<byte> packet) =>
            ((NetworkConnectionToClient)connection).Send(new TransformPacket { Bytes = packet }, Channels.Unreliable);

        protected override void ListClients(List<object> connections)
        {
            foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values)
                if (connection.isReady) connections.Add(connection);
        }

        protected override void Poll(bool isTick)
        {
            objects.FindChanged(isTick, changed);
            foreach (MirrorObject item in changed)
            {
                Track(item);
                if (item.Identity.netId == 0 && item.Viewer == null) Forget(item);
            }
            changed.Clear();
            if (!isTick) return;
            foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values)
            {
                if (!connection.isReady) continue;
                TrackPlayer(connection);
                if (HasLostItsOwn(connection)) Unsettle(connection);
            }
        }

        protected override void Show(object connection, TrackedObject item)
        {
            var client = (NetworkConnectionToClient)connection;
            NetworkIdentity identity = IdentityOf(item);
            // Mirror sends these at a join. A client with no player has not prepared its scene objects, and would drop one for good.
            bool isLeftToMirror = identity.visibility == Visibility.ForceShown && identity.connectionToClient != client
                && (client.identity == null || !identity.gameObject.activeSelf);
            if (client.isReady && identity.netId != 0 && !isLeftToMirror) host.Show(client, identity);
        }

        /// <summary>A game that keeps a body for a reconnect skips the call that would do this.</summary>
        protected override void OnDropped(object connection)
        {
            var client = (NetworkConnectionToClient)connection;
            foreach (NetworkIdentity identity in client.observing)
                if (identity.observers.TryGetValue(client.connectionId, out NetworkConnectionToClient observer) && observer == client) identity.observers.Remove(client.connectionId);
            client.observing.Clear();
        }

        protected override void Hide(object connection, TrackedObject item)
        {
            // Mirror never hides these, even from a client that has lost its player.
            if (IdentityOf(item).visibility != Visibility.ForceShown) host.Hide((NetworkConnectionToClient)connection, IdentityOf(item));
        }

        /// <summary>SetClientNotReady empties what a client observes and calls no hook, and the client may be ready again within the frame.</summary>
        private static bool HasLostItsOwn(NetworkConnectionToClient connection)
        {
            using HashSet<NetworkIdentity>.Enumerator owned = connection.owned.GetEnumerator();
            return owned.MoveNext() && !connection.observing.Contains(owned.Current);
        }

        private static NetworkIdentity IdentityOf(TrackedObject item) => ((MirrorObject)item).Identity;
    }
}
