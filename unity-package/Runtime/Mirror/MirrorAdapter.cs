using System;
using System.Collections.Generic;
using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Keeps a world in step with Mirror's server: scenes and matches become scopes, and teams become overrides.</summary>
    internal sealed class MirrorAdapter : WorldAdapter<TrackedObject, NetworkConnectionToClient>
    {
        private readonly NearcastInterestManagement host;
        private readonly bool separateScenes;
        private readonly Dictionary<NetworkIdentity, TrackedObject> tracked = new();
        private readonly List<TrackedObject> rows = new();
        private readonly Dictionary<NetworkConnectionToClient, Viewer> viewers = new();
        private readonly ScopeTable<(int Scene, Guid Match)> scopes = new();
        private readonly TeamTable<string> teams;

        // Mirror may show these pairs without the world's say, so they are compared after the next tick.
        private readonly HashSet<TrackedObject> unsettledObjects = new();
        private readonly List<(NetworkConnectionToClient Connection, NetworkIdentity Identity)> suspects = new();
        private readonly List<NetworkConnectionToClient> departed = new();

        public MirrorAdapter(NearcastInterestManagement host) : base(host.Settings.ToOptions())
        {
            (this.host, separateScenes, teams) = (host, host.SeparateScenes, new TeamTable<string>(World));
            foreach (NetworkIdentity identity in NetworkServer.spawned.Values) Track(identity);
        }

        public ulong EntityOf(NetworkIdentity identity) => identity is not null && tracked.TryGetValue(identity, out TrackedObject item) ? item.Entity : 0;

        /// <summary>Adds an object, or reads its components again.</summary>
        public void Track(NetworkIdentity identity)
        {
            if (identity == null || !NetworkServer.spawned.ContainsKey(identity.netId)) return;
            if (!tracked.TryGetValue(identity, out TrackedObject item))
            {
                item = new TrackedObject(identity) { Row = rows.Count };
                item.Entity = AddObject(item);
                tracked.Add(identity, item);
                rows.Add(item);
            }
            double radius = item.ReadComponents();
            ApplyRules(item);
            try
            {
                SetMoving(item, !item.IsStatic);
                World.SetEntityRadius(item.Entity, radius);
            }
            catch (ArgumentException problem)
            {
                Report(problem, item);
            }
        }

        public void Forget(NetworkIdentity identity)
        {
            if (!tracked.Remove(identity, out TrackedObject item)) return;
            teams.SetEntityTeam(item.Entity, null);
            scopes.Release(item.Scope);
            unsettledObjects.Remove(item);
            RemoveObject(item);
            TrackedObject last = rows[rows.Count - 1];
            (rows[item.Row], last.Row) = (last, item.Row);
            rows.RemoveAt(rows.Count - 1);
        }

        /// <summary>Mirror is sending a client the scene again, perhaps after an unready spell that no tick saw.</summary>
        public void StartAfresh(NetworkConnectionToClient connection)
        {
            if (viewers.TryGetValue(connection, out Viewer viewer)) viewer.IsFresh = true;
        }

        public void Update()
        {
            foreach (TrackedObject item in rows)
                if (item.HasChanged(separateScenes)) ApplyRules(item);
            DropDepartedViewers();
            foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values)
                if (connection.isReady) Watch(connection);

            foreach (TrackedObject item in unsettledObjects)
            {
                if (item.Owner != null) suspects.Add((item.Owner, item.Identity));
                foreach (NetworkConnectionToClient connection in item.Identity.observers.Values) suspects.Add((connection, item.Identity));
            }
            unsettledObjects.Clear();
            Tick();
            SettleSuspects();
        }

        protected override Float3 PositionOf(TrackedObject item) => item.Transform.position.ToFloat3();

        protected override void Show(NetworkConnectionToClient client, TrackedObject item) => host.Show(client, item.Identity);

        protected override void Hide(NetworkConnectionToClient client, TrackedObject item, bool wasRemoved)
        {
            if (!wasRemoved) host.Hide(client, item.Identity);
        }

        protected override void Report(Exception problem, TrackedObject item) => Debug.LogException(problem, item.Identity);

        private static string NamedTeam(TrackedObject item) => string.IsNullOrWhiteSpace(item.TeamId) ? null : item.TeamId;

        private void ApplyRules(TrackedObject item)
        {
            item.ReadRules(separateScenes);
            ulong formerScope = item.Scope;
            item.Scope = scopes.Acquire((item.Scene, item.MatchId));
            scopes.Release(formerScope);

            bool isShown = item.Visibility == Visibility.ForceShown, isHidden = item.Visibility == Visibility.ForceHidden;
            bool isPublic = isShown || (!isHidden && item.IsForAllTeams);
            World.SetEntityScope(item.Entity, item.Scope);
            World.SetEntityOwner(item.Entity, ObserverOf(item.Owner));
            World.SetEntityReach(item.Entity, isShown ? Reach.World : item.Reach);
            World.SetEntityLayers(item.Entity, isPublic ? 1u : 0u);
            teams.SetEntityTeam(item.Entity, isPublic || isHidden ? null : NamedTeam(item));
            unsettledObjects.Add(item);
        }

        private void DropDepartedViewers()
        {
            foreach (NetworkConnectionToClient connection in viewers.Keys)
            {
                bool isConnected = NetworkServer.connections.TryGetValue(connection.connectionId, out NetworkConnectionToClient current) && current == connection;
                if (!isConnected || !connection.isReady) departed.Add(connection);
            }
            foreach (NetworkConnectionToClient connection in departed)
            {
                teams.SetObserverTeam(ObserverOf(connection), null);
                viewers.Remove(connection);
                RemoveClient(connection);
            }
            departed.Clear();
        }

        private void Watch(NetworkConnectionToClient connection)
        {
            TrackedObject player = null;
            bool hasPlayer = connection.identity is not null && tracked.TryGetValue(connection.identity, out player);
            if (!viewers.TryGetValue(connection, out Viewer viewer))
            {
                // Until it has a player, a client has not prepared its scene objects.
                if (!hasPlayer) return;
                viewers.Add(connection, viewer = new Viewer { Id = AddClient(connection), IsFresh = true });
            }
            if (viewer.IsFresh || (hasPlayer && !connection.observing.Contains(player.Identity))) Restart(connection, viewer);
            if (viewer.Budget != host.Budget) World.SetObserverBudget(viewer.Id, viewer.Budget = host.Budget);
            if (!hasPlayer) return;
            if (viewer.Player != player.Entity) World.SetFocus(viewer.Id, Focus.Following(viewer.Player = player.Entity));
            if (viewer.Scope != player.Scope) World.SetObserverScope(viewer.Id, viewer.Scope = player.Scope);
            teams.SetObserverTeam(viewer.Id, NamedTeam(player));
        }

        private void Restart(NetworkConnectionToClient connection, Viewer viewer)
        {
            viewer.IsFresh = false;
            World.Resync(viewer.Id);
            foreach (NetworkIdentity identity in connection.observing) suspects.Add((connection, identity));
            foreach (NetworkIdentity identity in connection.owned)
                if (tracked.TryGetValue(identity, out TrackedObject item)) ApplyRules(item);
        }

        private void SettleSuspects()
        {
            foreach ((NetworkConnectionToClient connection, NetworkIdentity identity) in suspects)
            {
                (ulong observer, ulong entity) = (ObserverOf(connection), EntityOf(identity));
                if (entity == 0 || World.IsDisposed) continue;
                if (identity.connectionToClient == connection) host.Show(connection, identity);
                else if (observer == 0 || !World.Explain(observer, entity).IsIn) host.Hide(connection, identity);
                // One that waits for the budget may yet go out of range without a leave.
                else if (!World.Explain(observer, entity).IsHeld) unsettledObjects.Add(tracked[identity]);
            }
            suspects.Clear();
        }

        /// <summary>What the world was last told about a connection.</summary>
        private sealed class Viewer
        {
            public ulong Id, Player, Scope;
            public uint Budget;
            public bool IsFresh;
        }
    }
}
