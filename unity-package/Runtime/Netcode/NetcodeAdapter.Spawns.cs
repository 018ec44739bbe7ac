using System.Collections.Generic;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    // Follows spawns, despawns and changes of parent.
    internal sealed partial class NetcodeAdapter
    {
        private readonly Dictionary<NetworkObject, NetcodeObject> byTarget = new();
        private readonly List<NetcodeObject> newlySpawned = new();
        private readonly List<NetworkObject> family = new();
        private readonly List<NetcodePeer> misled = new();
        private readonly List<TrackedObject> outermostFirst = new();

        public NetcodeObject Find(NetworkObject target) => target is not null && byTarget.TryGetValue(target, out NetcodeObject item) ? item : null;

        public void OnParentChanged(NetcodeObject item)
        {
            if (IsStopping || !item.FindParent()) return;
            // Netcode has told the observers that it had before the change.
            foreach (NetcodePeer peer in peers.Values)
                if (item.Target.AutoObjectParentSync && !peer.IsHost && IsShown(peer, item) && !(HasArrived(peer, item) && HasArrived(peer, item.Parent))) misled.Add(peer);
            Refresh(item);
            foreach (NetcodePeer peer in misled) repairs.Doubt(peer, item);
            misled.Clear();
        }

        /// <summary>Call it where no spawn can be under way. Observers that came too late for a spawn are then shown the object.</summary>
        public void FinishSpawns()
        {
            foreach (NetcodeObject item in newlySpawned)
            {
                if (!item.IsTracked || IsStopping) continue;
                bool isStale = item.IsHeldBack || item.HasNewRival;
                item.IsHeldBack = false;
                if (isStale) Read(item);
                if (item.IsUnsent) QueueUnsent(item);
                if (isStale) Refresh(item);
            }
            newlySpawned.Clear();
        }

        public override void Forget(TrackedObject tracked)
        {
            var item = (NetcodeObject)tracked;
            base.Forget(item);
            byTarget.Remove(item.Target);
            item.Release();
        }

        /// <summary>For a server that has stopped, since Netcode despawns only the objects that are active.</summary>
        public void ReleaseAll()
        {
            foreach (NetcodeObject item in byTarget.Values) item.Release();
        }

        /// <summary>Whether a message sent now would find the object on that client.</summary>
        private bool HasArrived(NetcodePeer peer, NetcodeObject item) =>
            item == null || (peer.Stage == JoinStage.Ready && IsShown(peer, item) && !item.IsUnsent && !queuedShows.Contains((item.Target, peer.Id)));

        private void AdoptSpawned()
        {
            foreach (NetworkObject target in manager.SpawnManager.SpawnedObjectsList) Add(new NetcodeObject(target, this));
            // Some children came before their parents.
            foreach (NetcodeObject item in byTarget.Values) Track(item);
            NetcodeInternals.WatchSpawns(manager.SpawnManager, OnSpawnOrDespawn);
        }

        private void OnSpawnOrDespawn(NetworkObject target)
        {
            NetcodeObject item = Find(target);
            if (target.IsSpawned && item == null) OnSpawn(new NetcodeObject(target, this));
            else if (!target.IsSpawned && item != null) OnDespawn(item);
        }

        private void OnSpawn(NetcodeObject item)
        {
            NetworkObject target = item.Target;
            if (item.WasSpawnedBefore) CancelQueuedShows(target);
            if (target.IsSceneObject == true) item.SceneLoad = sceneLoads;
            item.IsHeldBack = target.IsPlayerObject && PeerOf(target.OwnerClientId) is { Stage: JoinStage.Approving };
            if (!item.IsLeftToGame && !IsStopping)
            {
                item.AwaitFirstSend();
                newlySpawned.Add(item);
                // A host runs its client's RPCs only on objects that it observes.
                if (manager.IsHost) item.Observers.Add(NetworkManager.ServerClientId);
            }
            Add(item);
            if (IsStopping) return;
            if (target.IsSceneObject == true) TrackChildren(target);
            Refresh(item);
            if (item.Rules.IsViewpoint && !item.IsHeldBack) Tick();
        }

        private void Add(NetcodeObject item)
        {
            NetworkObject target = item.Target;
            byTarget.Add(target, item);
            item.FindSettings();
            item.FindParent();
            if (target.IsPlayerObject && PeerOf(target.OwnerClientId) is NetcodePeer owner)
            {
                NetcodeObject former = owner.Player;
                owner.Player = item;
                if (former is { IsTracked: true }) Track(former);
            }
            Read(item);
            if (!target.TryGetComponent(out NearcastNetcodeTransform synced)) return;
            if (item.IsLeftToGame) Debug.LogError($"'{target.name}' will not move on clients, since Spawn With Observers is off.", target);
            else Transforms?.Add(item, unchecked((uint)target.NetworkObjectId), synced.Weight);
        }

        private void TrackChildren(NetworkObject parent)
        {
            parent.GetComponentsInChildren(true, family);
            foreach (NetworkObject member in family)
                if (Find(member) is NetcodeObject child) Track(child);
            family.Clear();
        }

        private void OnDespawn(NetcodeObject item)
        {
            Forget(item);
            if (item.Target.IsPlayerObject && !IsStopping && PeerOf(item.Target.OwnerClientId) is { IsHost: false } owner) HideAll(owner);
        }

        /// <summary>When a player despawns, Netcode takes its client off every object's observers and tells it nothing.</summary>
        private void HideAll(NetcodePeer peer)
        {
            foreach (TrackedObject item in Objects)
                if (item.Carrier == null) outermostFirst.Add(item);
            AddRiders();
            for (int i = outermostFirst.Count - 1; i >= 0; i--)
                if (IsShown(peer, outermostFirst[i])) Hide(peer, outermostFirst[i]);
            outermostFirst.Clear();
            Unsettle(peer);
            isTickWanted = true;
        }

        private void AddRiders()
        {
            for (int i = 0; i < outermostFirst.Count; i++)
                if (outermostFirst[i].Riders != null) outermostFirst.AddRange(outermostFirst[i].Riders);
        }

        private void QueueUnsent(NetcodeObject item)
        {
            item.StopAwaiting();
            foreach (NetcodePeer peer in peers.Values)
                if (!peer.IsHost && item.Observers.Remove(peer.Id)) Show(peer, item);
        }

        /// <summary>Netcode keeps a queued show over a despawn, and would send a pooled object's next life to the wrong client.</summary>
        private void CancelQueuedShows(NetworkObject target)
        {
            if (queuedShows.Count == 0) return;
            foreach (ulong clientId in peers.Keys)
                if (queuedShows.Remove((target, clientId))) target.NetworkHide(clientId);
        }
    }
}
