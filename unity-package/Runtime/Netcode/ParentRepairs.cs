using System.Collections.Generic;
using Unity.Collections;
using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Tells a client an object's true parent, where Netcode's own message may have gone wrong.</summary>
    /// <remarks>
    /// A client that lacks the new parent does not apply that message when the parent comes. It keeps it for the child's next spawn, and
    /// applies it then, however stale. So such a client is told when it has the parent, and again after each later show of the child.
    /// </remarks>
    internal sealed class ParentRepairs
    {
        private const string Name = "Nearcast.Parent";
        private const int Bytes = 2 * sizeof(ulong) + 10 * sizeof(float);
        private const ulong NoParent = ulong.MaxValue;

        private readonly NetworkManager manager;
        private readonly List<(NetcodePeer Peer, NetcodeObject Item)> due = new();

        public ParentRepairs(NetworkManager manager) => this.manager = manager;

        public static void Listen(NetworkManager client) =>
            client.CustomMessagingManager.RegisterNamedMessageHandler(Name, (_, reader) => Apply(client.SpawnManager.SpawnedObjects, reader));

        /// <summary>Netcode has just sent a change of parent that the client may be unable to apply.</summary>
        public void Doubt(NetcodePeer peer, NetcodeObject item)
        {
            (item.Doubters ??= new HashSet<NetcodePeer>()).Add(peer);
            due.Add((peer, item));
            // It must leave its old parent now, or be destroyed if that is hidden.
            Send(peer, item);
        }

        public void OnShown(NetcodePeer peer, NetcodeObject item)
        {
            if (item.Doubters?.Contains(peer) == true) due.Add((peer, item));
        }

        /// <summary>Call it after Netcode has sent the spawns of its queued shows.</summary>
        public void SendDue()
        {
            int kept = 0;
            for (int i = 0; i < due.Count; i++)
            {
                (NetcodePeer peer, NetcodeObject item) = due[i];
                if (!item.IsTracked || !item.Observers.Contains(peer.Id)) continue;
                if (peer.Stage == JoinStage.Ready && (item.Carrier == null || item.Server.IsShown(peer, item.Carrier))) Send(peer, item);
                else due[kept++] = due[i];
            }
            due.RemoveRange(kept, due.Count - kept);
        }

        private static void Apply(Dictionary<ulong, NetworkObject> spawned, FastBufferReader reader)
        {
            reader.ReadValueSafe(out ulong childId);
            reader.ReadValueSafe(out ulong parentId);
            reader.ReadValueSafe(out Vector3 position);
            reader.ReadValueSafe(out Quaternion rotation);
            reader.ReadValueSafe(out Vector3 scale);
            if (!spawned.TryGetValue(childId, out NetworkObject child)) return;
            Transform transform = child.transform, former = transform.parent;
            bool hasParent = spawned.TryGetValue(parentId, out NetworkObject parent);
            NetcodeInternals.SetParent(child, parent);
            if (transform.parent == former) return;

            if (hasParent || parentId == NoParent) (transform.localPosition, transform.localRotation, transform.localScale) = (position, rotation, scale);
            var behaviours = new List<NetworkBehaviour>();
            child.GetComponentsInChildren(true, behaviours);
            foreach (NetworkBehaviour behaviour in behaviours)
                if (behaviour.NetworkObject == child) behaviour.OnNetworkObjectParentChanged(parent);
        }

        private void Send(NetcodePeer peer, NetcodeObject item)
        {
            if (!item.Observers.Contains(peer.Id)) return;
            using var writer = new FastBufferWriter(Bytes, Allocator.Temp);
            writer.WriteValueSafe(item.Target.NetworkObjectId);
            writer.WriteValueSafe(item.Carrier is NetcodeObject carrier ? carrier.Target.NetworkObjectId : NoParent);
            writer.WriteValueSafe(item.Transform.localPosition);
            writer.WriteValueSafe(item.Transform.localRotation);
            writer.WriteValueSafe(item.Transform.localScale);
            manager.CustomMessagingManager.SendNamedMessage(Name, peer.Id, writer, NetworkDelivery.ReliableFragmentedSequenced);
        }
    }
}
