using System;
using System.Collections.Generic;
using FishNet.Connection;
using FishNet.Managing.Server;
using FishNet.Object;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Gathers the pairs that FishNet should ask its conditions about, and has it do so in one bundle for each client.</summary>
    /// <remarks>FishNet's rebuilds share one writer, so they run only at the end of a tick, and never inside a condition or a callback.</remarks>
    internal sealed class FishNetRebuilds
    {
        private readonly FishNetAdapter adapter;
        private readonly ServerObjects server;
        private readonly List<(NetworkConnection Connection, FishNetObject Item, bool? IsHeld)> pairs = new();
        private readonly List<NetworkObject> bundle = new();

        public FishNetRebuilds(FishNetAdapter adapter, ServerObjects server) => (this.adapter, this.server) = (adapter, server);

        /// <summary>Adds a pair. <paramref name="isHeld"/> is what the world says of it, or null if the world did not bring it up.</summary>
        public void Add(NetworkConnection connection, FishNetObject item, bool? isHeld) => pairs.Add((connection, item, isHeld));

        /// <summary>Adds the clients that have gained or lost a parent. FishNet has no event for that, and leaves what is nested in the prefab to its polling.</summary>
        public void FollowParent(FishNetObject parent)
        {
            HashSet<NetworkConnection> observers = parent.Object.Observers;
            List<NetworkConnection> former = parent.FormerObservers;
            int same = 0;
            foreach (NetworkConnection connection in observers)
                if (same < former.Count && ReferenceEquals(former[same], connection)) same++;
                else Add(connection, parent, isHeld: null);
            if (same == former.Count && same == observers.Count) return;

            for (; same < former.Count; same++)
                if (!observers.Contains(former[same])) Add(former[same], parent, isHeld: null);
            former.Clear();
            foreach (NetworkConnection connection in observers) former.Add(connection);
        }

        public void Run()
        {
            for (int first = 0, end = 0; first < pairs.Count && !adapter.IsDisposed; first = end)
            {
                NetworkConnection connection = pairs[first].Connection;
                while (end < pairs.Count && ReferenceEquals(pairs[end].Connection, connection)) end++;
                if (!connection.IsActive) continue;
                for (int i = first; i < end; i++) List(connection, pairs[i].Item, pairs[i].IsHeld);
                bool askedAll = TryRebuild(connection);
                for (int i = first; i < end; i++) Compare(connection, pairs[i].Item, askedAll ? pairs[i].IsHeld : null);
            }
            pairs.Clear();
        }

        /// <summary>FishNet keeps the list's order, and a child's answer depends on its parent's. So all that is nested follows it.</summary>
        private void List(NetworkConnection connection, FishNetObject item, bool? isHeld)
        {
            if (!item.IsTracked) return;
            item.Refused = null;
            if (isHeld != null) item.Expected = connection;
            bundle.Add(item.Object);
            for (int next = bundle.Count - 1; next < bundle.Count; next++)
            {
                NetworkObject parent = bundle[next];
                foreach (NetworkObject child in parent.InitializedNestedNetworkObjects)
                    if (child != null && child.IsServerInitialized && child.RuntimeParentNetworkBehaviour == null) bundle.Add(child);
                foreach (NetworkBehaviour child in parent.RuntimeChildNetworkBehaviours)
                    if (child != null && child.NetworkObject.IsServerInitialized) bundle.Add(child.NetworkObject);
            }
        }

        private bool TryRebuild(NetworkConnection connection)
        {
            try
            {
                server.RebuildObservers(bundle, connection);
                return true;
            }
            catch (Exception problem)
            {
                Debug.LogException(problem, adapter.Host);
                // What FishNet had written would otherwise go to the next client.
                server.RebuildObservers(Array.Empty<NetworkObject>(), connection);
                adapter.Unsettle(connection);
                return false;
            }
            finally
            {
                bundle.Clear();
            }
        }

        private void Compare(NetworkConnection connection, FishNetObject item, bool? isHeld)
        {
            item.Expected = null;
            if (adapter.IsDisposed || adapter.World == null || !item.IsTracked || isHeld == adapter.IsShown(connection, item)) return;
            // The world rounds down, and so lets go a few centimetres before the condition does.
            if (isHeld == false) adapter.Unsettle(item);
            else if (isHeld == true && item.Refused is null) adapter.Veto(item, connection);
        }
    }
}
