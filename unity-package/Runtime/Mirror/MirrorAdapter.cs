using System;
using System.Collections.Generic;
using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Keeps a world in step with Mirror's server: scenes and matches become scopes, and teams become layers.</summary>
    /// <remarks>Its objects are transforms, so that gathering positions reads nothing else.</remarks>
    internal sealed class MirrorAdapter : WorldAdapter<Transform, NetworkConnectionToClient>
    {
        private const uint CommonLayer = 1;

        private readonly NearcastInterestManagement host;
        private readonly bool separateScenes;
        private readonly TrackedObjects tracked = new();
        private readonly Dictionary<Transform, NetworkIdentity> identities = new();
        private readonly List<TrackedObject> changed = new();
        private readonly Dictionary<NetworkConnectionToClient, Viewer> viewers = new();
        private readonly ScopeTable<(int Scene, Guid Match)> scopes = new();
        private readonly TeamTable<string> teams = new();

        // Mirror may show these pairs without the world's say, so they are compared after the next tick.
        private readonly HashSet<TrackedObject> unsettledObjects = new();
        private readonly List<(NetworkConnectionToClient Connection, NetworkIdentity Identity)> suspects = new();
        private readonly List<NetworkConnectionToClient> departed = new();

        public MirrorAdapter(NearcastInterestManagement host) : base(host.Settings.ToOptions())
        {
            (this.host, separateScenes) = (host, host.SeparateScenes);
            foreach (NetworkIdentity identity in NetworkServer.spawned.Values) Track(identity);
        }

        public ulong EntityOf(NetworkIdentity identity) => tracked.Find(identity)?.Entity ?? 0;

        /// <summary>Adds an object, or reads its components again.</summary>
        public void Track(NetworkIdentity identity)
        {
            if (identity == null || !NetworkServer.spawned.ContainsKey(identity.netId)) return;
            TrackedObject item = tracked.Find(identity);
            if (item == null)
            {
                item = new TrackedObject(identity, separateScenes);
                item.Entity = AddObject(item.Transform);
                tracked.Add(item);
                identities.Add(item.Transform, identity);
            }
            double radius = item.ReadComponents();
            ApplyRules(item);
            try
            {
                SetMoving(item.Transform, !item.IsStatic);
                World.SetEntityRadius(item.Entity, radius);
            }
            catch (ArgumentException problem)
            {
                Report(problem, item.Transform);
            }
        }

        public void Forget(NetworkIdentity identity)
        {
            if (tracked.Find(identity) is not TrackedObject item) return;
            teams.Release(item.Team);
            scopes.Release(item.Scope);
            unsettledObjects.Remove(item);
            RemoveObject(item.Transform);
            identities.Remove(item.Transform);
            tracked.Remove(item);
        }

        /// <summary>Mirror is sending a client the scene again, perhaps after an unready spell that no tick saw.</summary>
        public void StartAfresh(NetworkConnectionToClient connection)
        {
            if (viewers.TryGetValue(connection, out Viewer viewer)) viewer.IsFresh = true;
        }

        /// <summary>Shows a new object to all who should see it, without waiting for a tick, so that its first RPC reaches them.</summary>
        public void Introduce(NetworkIdentity identity)
        {
            ulong entity = EntityOf(identity);
            if (entity == 0) return;
            foreach (NetworkConnectionToClient connection in NetworkServer.connections.Values)
            {
                if (!connection.isReady) continue;
                Watch(connection);
                ulong observer = ObserverOf(connection);
                if (observer != 0 && World.Explain(observer, entity).IsIn) host.Show(connection, identity);
                // Showing runs the game's own code.
                if (EntityOf(identity) != entity || World.IsDisposed) return;
            }
        }

        public void Update()
        {
            tracked.FindChanged(changed);
            foreach (TrackedObject item in changed) ApplyRules(item);
            changed.Clear();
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

        protected override Float3 PositionOf(Transform item) => item.position.ToFloat3();

        protected override void ReadPositions(Transform[] items, Float3[] positions, int count)
        {
            for (int i = 0; i < count; i++)
            {
                // Field by field, since Mono copies a struct at every step of a conversion.
                Vector3 position = items[i].position;
                ref Float3 row = ref positions[i];
                row.X = position.x;
                row.Y = position.y;
                row.Z = position.z;
            }
        }

        protected override void Show(NetworkConnectionToClient client, Transform item) => host.Show(client, identities[item]);

        protected override void Hide(NetworkConnectionToClient client, Transform item, bool wasRemoved)
        {
            if (!wasRemoved) host.Hide(client, identities[item]);
        }

        protected override void Report(Exception problem, Transform item) => Debug.LogException(problem, item);

        /// <summary>Trades one use of a team's layers for one of the object's team, or for 0 if it has none.</summary>
        private uint ChangeTeam(uint former, TrackedObject item)
        {
            uint team = string.IsNullOrWhiteSpace(item.TeamId) ? 0 : teams.Acquire(item.TeamId);
            teams.Release(former);
            return team;
        }

        private void ApplyRules(TrackedObject item)
        {
            tracked.ReadRules(item);
            ulong formerScope = item.Scope;
            item.Scope = scopes.Acquire((item.Scene, item.MatchId));
            scopes.Release(formerScope);
            item.Team = ChangeTeam(item.Team, item);

            bool isShown = item.Visibility == Visibility.ForceShown, isHidden = item.Visibility == Visibility.ForceHidden;
            bool isPublic = isShown || (!isHidden && item.IsForAllTeams);
            World.SetEntityScope(item.Entity, item.Scope);
            World.SetEntityOwner(item.Entity, ObserverOf(item.Owner));
            World.SetEntityReach(item.Entity, isShown ? Reach.World : item.Reach);
            World.SetEntityLayers(item.Entity, isPublic || (!isHidden && item.Team != 0) ? CommonLayer : 0);
            World.SetEntityRequiredLayers(item.Entity, isPublic ? 0 : item.Team);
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
                teams.Release(viewers[connection].Team);
                viewers.Remove(connection);
                RemoveClient(connection);
            }
            departed.Clear();
        }

        private void Watch(NetworkConnectionToClient connection)
        {
            TrackedObject player = tracked.Find(connection.identity);
            bool hasPlayer = player != null;
            if (hasPlayer && player.HasChanged()) ApplyRules(player);
            if (!viewers.TryGetValue(connection, out Viewer viewer))
            {
                // Until it has a player, a client has not prepared its scene objects.
                if (!hasPlayer) return;
                viewers.Add(connection, viewer = new Viewer { Id = AddClient(connection, new ObserverOptions { Layers = CommonLayer }), IsFresh = true });
            }
            if (viewer.IsFresh || (hasPlayer && !connection.observing.Contains(player.Identity))) Restart(connection, viewer);
            if (viewer.Budget != host.Budget) World.SetObserverBudget(viewer.Id, viewer.Budget = host.Budget);
            if (!hasPlayer) return;
            if (viewer.Player != player.Entity) World.SetFocus(viewer.Id, Focus.Following(viewer.Player = player.Entity));
            if (viewer.Scope != player.Scope) World.SetObserverScope(viewer.Id, viewer.Scope = player.Scope);
            if (viewer.Team != player.Team) World.SetObserverLayers(viewer.Id, CommonLayer | (viewer.Team = ChangeTeam(viewer.Team, player)));
        }

        private void Restart(NetworkConnectionToClient connection, Viewer viewer)
        {
            viewer.IsFresh = false;
            World.Resync(viewer.Id);
            foreach (NetworkIdentity identity in connection.observing) suspects.Add((connection, identity));
            foreach (NetworkIdentity identity in connection.owned)
                if (tracked.Find(identity) is TrackedObject item) ApplyRules(item);
        }

        private void SettleSuspects()
        {
            // Showing may spawn an object, which may add suspects.
            for (int i = 0; i < suspects.Count; i++)
            {
                (NetworkConnectionToClient connection, NetworkIdentity identity) = suspects[i];
                (ulong observer, ulong entity) = (ObserverOf(connection), EntityOf(identity));
                if (entity == 0 || World.IsDisposed) continue;
                if (identity.connectionToClient == connection) host.Show(connection, identity);
                else if (observer == 0 || !World.Explain(observer, entity).IsIn) host.Hide(connection, identity);
                // One that waits for the budget may yet go out of range without a leave.
                else if (!World.Explain(observer, entity).IsHeld) unsettledObjects.Add(tracked.Find(identity));
            }
            suspects.Clear();
        }

        /// <summary>What the world was last told about a connection.</summary>
        private sealed class Viewer
        {
            public ulong Id, Player, Scope;
            public uint Budget, Team;
            public bool IsFresh;
        }
    }
}
