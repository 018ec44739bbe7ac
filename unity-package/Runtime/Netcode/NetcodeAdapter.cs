using System;
using System.Collections.Generic;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Translates between Netcode's server and the rules that all adapters share. This part shows, hides and ticks.</summary>
    internal sealed partial class NetcodeAdapter : NetworkInterest
    {
        private readonly NetworkManager manager;
        private readonly TransformChannel channel;
        private readonly ParentRepairs repairs;

        // The shows whose spawns wait for Netcode's next tick.
        private readonly HashSet<(NetworkObject Target, ulong ClientId)> queuedShows = new();
        private readonly List<NetcodeObject> changed = new();
        private int lastNetworkTick;
        private bool isShowing, isTickWanted, hasReportedRival;

        public NetcodeAdapter(NearcastNetcodeInterest host, NetworkManager manager) : base(host, host.Settings, host.Transforms, default)
        {
            (this.manager, SeparatesScenes, Budget) = (manager, host.SeparateScenes, host.Budget);
            channel = new TransformChannel(manager, (clientId, answer) => Transforms?.Acknowledge(PeerOf(clientId), answer));
            repairs = new ParentRepairs(manager);
            manager.NetworkTickSystem.Tick += AfterNetworkTick;
            manager.SceneManager.OnSynchronize += OnFirstBatchSent;
            manager.SceneManager.OnSynchronizeComplete += OnReady;
            manager.SceneManager.OnLoad += (_, _, _, _) => sceneLoads++;
            manager.SceneManager.OnLoadComplete += (clientId, _, _) => OnLoadComplete(clientId);
            foreach (ulong clientId in manager.ConnectedClientsIds) PeerOf(clientId).Stage = JoinStage.Ready;
            AdoptSpawned();
            Tick();
        }

        public bool SeparatesScenes { get; }

        // Netcode drops its messaging before it despawns what is left.
        private bool IsStopping => IsDisposed || manager.CustomMessagingManager == null;

        /// <summary>Call it just before Netcode advances its clock. Shows then go out in the same frame, with no game code in between.</summary>
        public void BeforeNetworkTick()
        {
            FinishSpawns();
            int networkTick = new NetworkTime(manager.NetworkConfig.TickRate, manager.LocalTime.Time + Time.unscaledDeltaTime).Tick;
            if (networkTick == lastNetworkTick) return;
            lastNetworkTick = networkTick;
            if (!isTickWanted) Update();
            if (isTickWanted) Tick();
            isTickWanted = false;
        }

        /// <summary>Acts at once on an object's rules and position, and on what they mean for its owner's sight.</summary>
        public void Apply(NetcodeObject item)
        {
            if (IsStopping) return;
            ObjectRules former = item.Rules;
            item.FindSettings();
            Refresh(item);
            bool hasOtherMembers = item.Rules.Match != former.Match || item.Rules.Team != former.Team || item.Rules.Scene != former.Scene;
            if (item.Rules.IsViewpoint || (item.Owner != null && hasOtherMembers)) Tick();
        }

        public override bool IsShown(object connection, TrackedObject item)
        {
            var peer = (NetcodePeer)connection;
            return peer.IsHost ? ((NetcodeObject)item).IsDrawn : ((NetcodeObject)item).Observers.Contains(peer.Id);
        }

        public override bool IsLocal(object connection) => ((NetcodePeer)connection).IsHost;

        public override void SendTransforms(object connection, ArraySegment<byte> packet) => channel.Send(((NetcodePeer)connection).Id, packet);

        protected override void ListClients(List<object> connections)
        {
            IReadOnlyList<ulong> ids = manager.ConnectedClientsIds;
            for (int i = 0; i < ids.Count; i++) connections.Add(PeerOf(ids[i]));
        }

        protected override void Poll(bool isTick)
        {
            if (isTick || SeparatesScenes) ListChanged();
            else ListNewOwners();
            foreach (NetcodeObject item in changed) Read(item);
            isTickWanted |= !isTick && changed.Count > 0;
            changed.Clear();
        }

        protected override void Show(object connection, TrackedObject tracked)
        {
            (var peer, var item) = ((NetcodePeer)connection, (NetcodeObject)tracked);
            if (item.IsLeftToGame || !CanTake(peer, item)) return;
            if (peer.IsHost) item.Draw(true);
            else if (item.IsUnsent) item.Observers.Add(peer.Id);
            else QueueShow(peer, item);
        }

        protected override void Hide(object connection, TrackedObject tracked)
        {
            (var peer, var item) = ((NetcodePeer)connection, (NetcodeObject)tracked);
            if (item.IsLeftToGame) return;
            if (peer.IsHost) item.Draw(false);
            else if (item.IsUnsent) item.Observers.Remove(peer.Id);
            else
            {
                item.Target.NetworkHide(peer.Id);
                if (queuedShows.Count > 0) queuedShows.Remove((item.Target, peer.Id));
            }
        }

        private void ListChanged()
        {
            IReadOnlyList<TrackedObject> all = Objects;
            for (int i = 0, count = all.Count; i < count; i++)
            {
                var item = (NetcodeObject)all[i];
                if (item.HasChanged || (SeparatesScenes && !item.Rules.IsStatic && item.Scene != item.Rules.Scene)) changed.Add(item);
            }
        }

        /// <summary>Most objects stay the server's, so this looks only at what clients owned and what they own now.</summary>
        private void ListNewOwners()
        {
            for (int i = 0; i < Clients.Count; i++)
            {
                var peer = (NetcodePeer)Clients[i].Connection;
                foreach (NetcodeObject item in Clients[i].Owned)
                    if (item.HasChanged) changed.Add(item);
                if (peer.IsHost || !manager.SpawnManager.OwnershipToObjectsTable.TryGetValue(peer.Id, out Dictionary<ulong, NetworkObject> owned)) continue;
                foreach (NetworkObject target in owned.Values)
                    if (Find(target) is { HasChanged: true } item) changed.Add(item);
            }
        }

        /// <summary>A client drops for good an in-scene object that comes before its scene has loaded.</summary>
        private bool CanTake(NetcodePeer peer, NetcodeObject item)
        {
            if (peer.IsHost) return true;
            // Netcode sends a scene's new objects along with the order to load it.
            return peer.Stage == JoinStage.Ready && !item.IsHeldBack && (item.SceneLoad <= peer.SceneLoads || item.IsUnsent)
                && (item.Carrier == null || IsShown(peer, item.Carrier));
        }

        private void QueueShow(NetcodePeer peer, NetcodeObject item)
        {
            isShowing = true;
            try
            {
                item.Target.NetworkShow(peer.Id);
                queuedShows.Add((item.Target, peer.Id));
                repairs.OnShown(peer, item);
            }
            finally
            {
                isShowing = false;
            }
        }

        private void AfterNetworkTick()
        {
            queuedShows.Clear();
            if (!IsStopping) repairs.SendDue();
        }

        private void Read(NetcodeObject item)
        {
            if (item.TakeCallback() && !hasReportedRival)
            {
                hasReportedRival = true;
                Debug.LogError($"'{item.Target.name}' has a CheckObjectVisibility of its own, so Nearcast shows it, and any like it, only to its owner. "
                    + "Remove the callback, or turn off Spawn With Observers to show the object by hand.", item.Target);
            }
            item.NoteOwner();
            Track(item);
        }
    }
}
