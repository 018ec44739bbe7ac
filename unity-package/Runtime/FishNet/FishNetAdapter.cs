using System;
using System.Collections.Generic;
using FishNet.Component.Observing;
using FishNet.Connection;
using FishNet.Managing.Server;
using FishNet.Object;
using FishNet.Observing;
using FishNet.Transporting;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Translates between FishNet's server and the rules that all adapters share.</summary>
    /// <remarks>FishNet's conditions have the last word on every pair. The world finds the pairs that are worth asking about again.</remarks>
    internal sealed class FishNetAdapter : NetworkInterest
    {
        // More than the world's rounding can add to a distance.
        private const float Slack = 0.1f;

        private readonly ServerManager server;
        private readonly FishNetRebuilds rebuilds;
        private readonly Dictionary<NetworkObject, FishNetObject> objects = new();
        private readonly List<FishNetObject> approached = new();
        private readonly HashSet<string> reported = new();
        private bool hasMetCondition, hasMetLocalObject;

        public FishNetAdapter(NearcastObserverManager host, ServerManager server, WorldSettings settings)
            : base(host, settings, host.Transforms, new DistanceRule { Axes = WorldAxes.XYZ, IsStrict = true })
        {
            (this.server, NestedObjectsRide) = (server, host.NestedObjectsRide);
            rebuilds = new FishNetRebuilds(this, server.Objects);
            foreach (NetworkObject spawned in server.Objects.Spawned.Values) Add(spawned);
        }

        public bool NestedObjectsRide { get; }

        public FishNetObject Find(NetworkObject spawned) => spawned is not null && objects.TryGetValue(spawned, out FishNetObject item) ? item : null;

        public void Add(NetworkObject spawned)
        {
            Remove(spawned);
            var item = new FishNetObject(this, spawned);
            objects.Add(spawned, item);
            Track(item);
            if (item.HasCondition && !item.HasOtherTimedCondition) server.Objects.RemoveTimedNetworkObserver(spawned);
            hasMetCondition |= item.HasCondition;
            hasMetLocalObject |= !spawned.IsGlobal;
            Check(item);
        }

        /// <summary>Starts to send an object's transform.</summary>
        public FishNetObject Sync(NetworkObject spawned, int weight)
        {
            FishNetObject item = objects[spawned];
            Transforms?.Add(item, (uint)spawned.ObjectId, weight);
            Track(item);
            return item;
        }

        public void Remove(NetworkObject spawned)
        {
            if (!objects.Remove(spawned, out FishNetObject item)) return;
            // If the client gets a new player before the tick, the world sees no gap, though FishNet may have been refused in it.
            if (item.Owner?.Viewpoints.Count == 1) Unsettle(item.Owner.Connection);
            item.Release();
            Forget(item);
        }

        /// <summary>Frees the world, and has FishNet poll what is still spawned.</summary>
        public void HandBack()
        {
            foreach (FishNetObject item in objects.Values)
            {
                item.Release();
                if (item.HasCondition && !item.HasOtherTimedCondition && item.Object.IsServerInitialized) server.Objects.AddTimedNetworkObserver(item.Object);
            }
            Dispose();
        }

        /// <summary>Answers for a condition, and notes the pair if the world would not bring it up again.</summary>
        public bool Answer(FishNetObject item, NetworkConnection connection, bool isShown, float limit)
        {
            if (World == null) return false;
            LiftVeto(item, connection);
            float square = float.PositiveInfinity, hide = item.HideDistance + Slack;
            bool isMet = NestedObjectsRide && FishNetDistance.ParentOf(item.Object) is not null
                ? !float.IsNaN(limit)
                : FishNetDistance.IsWithin(item.Transform.position, connection, limit, NestedObjectsRide, out square);
            if (!isMet) item.Refused = connection;
            if (!isMet && square <= hide * hide) NoteApproach(item, connection);
            if (isMet != isShown && !ReferenceEquals(item.Expected, connection)) Unsettle(item);
            return isMet;
        }

        /// <summary>Another condition hides the pair, so its updates must not use up the client's bytes.</summary>
        public void Veto(FishNetObject item, NetworkConnection connection)
        {
            if (item.Synced == null) return;
            item.HasVetoes = true;
            SetOverride(item, connection, OverrideRule.Never);
        }

        /// <summary>FishNet asks normal conditions first, so those have passed a pair that it asks ours about, or shows.</summary>
        public void LiftVeto(FishNetObject item, NetworkConnection connection)
        {
            if (item.HasVetoes) SetOverride(item, connection, OverrideRule.None);
        }

        public override bool IsShown(object connection, TrackedObject item) => ((FishNetObject)item).Object.Observers.Contains((NetworkConnection)connection);

        public override bool IsLocal(object connection) => ((NetworkConnection)connection).IsLocalClient;

        public override void SendTransforms(object connection, ArraySegment<byte> packet) =>
            server.Broadcast((NetworkConnection)connection, new FishNetTransformPacket { Bytes = packet }, true, Channel.Unreliable);

        protected override void ListClients(List<object> connections)
        {
            foreach (NetworkConnection connection in server.Clients.Values)
                if (connection.IsAuthenticated && connection.IsActive) connections.Add(connection);
        }

        protected override void Poll(bool isTick)
        {
            if (!isTick) return;
            foreach (FishNetObject item in objects.Values)
            {
                if (item.FormerObservers != null) rebuilds.FollowParent(item);
                if (!item.Poll(out bool hasNewParent)) continue;
                Track(item);
                Check(item);
                if (hasNewParent && item.Synced != null) SendParent(item.Object);
            }
            if (hasMetCondition || !hasMetLocalObject || Clients.Count == 0) return;
            hasMetCondition = true;
            Debug.LogWarning("No object so far has a Nearcast Condition, so Nearcast hides nothing. Add one to the ObserverManager's Default Conditions.", Host);
        }

        /// <summary>FishNet chooses when to show what has no condition of ours. It may be waiting for the client to load a scene.</summary>
        protected override void Show(object connection, TrackedObject item)
        {
            var spawned = (FishNetObject)item;
            if (spawned.HasCondition) rebuilds.Add((NetworkConnection)connection, spawned, isHeld: true);
            else Veto(spawned, (NetworkConnection)connection);
        }

        protected override void Hide(object connection, TrackedObject item)
        {
            if (item is FishNetObject { HasCondition: true } spawned) rebuilds.Add((NetworkConnection)connection, spawned, isHeld: false);
        }

        protected override void Flush()
        {
            int kept = 0;
            for (int i = 0; i < approached.Count; i++)
                if (PollApproaches(approached[i])) approached[kept++] = approached[i];
            approached.RemoveRange(kept, approached.Count - kept);
            rebuilds.Run();
        }

        private void NoteApproach(FishNetObject item, NetworkConnection connection)
        {
            List<NetworkConnection> approaching = item.Approaching ??= new List<NetworkConnection>();
            if (approaching.Count == 0) approached.Add(item);
            foreach (NetworkConnection known in approaching)
                if (ReferenceEquals(known, connection)) return;
            approaching.Add(connection);
        }

        /// <summary>Returns whether any client is still between the two distances.</summary>
        private bool PollApproaches(FishNetObject item)
        {
            if (!item.IsTracked) return false;
            Vector3 place = item.Transform.position;
            float hide = item.HideDistance + Slack;
            bool? isHeld = item.Carrier == null && item.ShowDistance <= item.HideDistance - Slack ? true : null;
            List<NetworkConnection> approaching = item.Approaching;
            for (int i = approaching.Count - 1; i >= 0; i--)
            {
                float square = 0;
                // One that has become a rider has no distance to wait for.
                bool hasArrived = item.Carrier != null || FishNetDistance.IsWithin(place, approaching[i], item.ShowDistance, NestedObjectsRide, out square);
                if (hasArrived) rebuilds.Add(approaching[i], item, isHeld);
                else if (square <= hide * hide && approaching[i].IsActive) continue;
                approaching.RemoveAt(i);
            }
            return approaching.Count > 0;
        }

        private void SetOverride(FishNetObject item, NetworkConnection connection, OverrideRule rule)
        {
            ulong observer = ObserverOf(connection);
            if (observer != 0 && item.IsTracked && !IsDisposed) World.SetOverride(observer, item.Entity, rule);
        }

        private void SendParent(NetworkObject child)
        {
            foreach (NetworkConnection connection in child.Observers)
                if (!connection.IsLocalClient) server.Broadcast(connection, new FishNetParentChange { Child = child, Parent = child.RuntimeParentNetworkBehaviour });
        }

        private void Check(FishNetObject item)
        {
            if (float.IsNaN(item.HideDistance))
                Report(item, "is hidden from all but its owner. Its Nearcast Condition needs a Maximum Distance of 0 or more, and a Hide Distance Percent from 0 to 1.");
            if (!item.HasCondition || !item.HasOtherTimedCondition) return;
            NetworkObserver observer = item.Object.NetworkObserver;
            if (observer.GetObserverCondition<DistanceCondition>() != null || observer.GetObserverCondition<GridCondition>() != null)
                Report(item, "has a Distance or Grid Condition beside its Nearcast Condition, so either hides it and FishNet still polls both. Remove FishNet's.");
        }

        /// <summary>One asset may serve thousands of objects, so only the first with each problem is named.</summary>
        private void Report(FishNetObject item, string problem)
        {
            if (reported.Add(problem)) Debug.LogError($"'{item.Object.name}' {problem}", item.Object);
        }
    }
}
