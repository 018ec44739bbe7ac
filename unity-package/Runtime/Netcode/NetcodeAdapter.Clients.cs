using System.Collections.Generic;
using Unity.Netcode;

namespace Nearcast
{
    // Follows clients as they join, load scenes and leave.
    internal sealed partial class NetcodeAdapter
    {
        private readonly Dictionary<ulong, NetcodePeer> peers = new();
        private int sceneLoads;

        /// <summary>Null unless that client is connected.</summary>
        public NetcodePeer PeerOf(ulong clientId)
        {
            if (!peers.TryGetValue(clientId, out NetcodePeer peer) && manager.ConnectedClients.ContainsKey(clientId)) peers.Add(clientId, peer = new NetcodePeer(clientId));
            return peer;
        }

        /// <summary>A client has taken its first batch, so the shows that were held for it can go.</summary>
        public void OnReady(ulong clientId)
        {
            if (PeerOf(clientId) is not { Stage: not JoinStage.Ready } peer) return;
            peer.Stage = JoinStage.Ready;
            CatchUp(peer);
        }

        public void OnDisconnected(ulong clientId)
        {
            if (peers.Remove(clientId, out NetcodePeer peer)) ForgetClient(peer);
        }

        /// <summary>An object's CheckObjectVisibility. Netcode asks it in NetworkShow, and for the first batch of a client that joins.</summary>
        public bool Answer(NetcodeObject item, ulong clientId)
        {
            if (isShowing || clientId == NetworkManager.ServerClientId) return true;
            if (IsDisposed || PeerOf(clientId) is not NetcodePeer peer) return false;
            if (peer.Stage != JoinStage.Approving) return CanTake(peer, item) && Sees(peer, item);

            // The batch may be about to write this spawn, which would pass for its first sending.
            if (item.IsUnsent) QueueUnsent(item);
            if (item.Joiner != peer) ChooseFirstBatch(peer, item);
            // Without scene management Netcode asks twice, and the second time only if this flag is on.
            item.Target.SpawnWithObservers = item.IsInFirstBatch && !manager.NetworkConfig.EnableSceneManagement && !item.Target.SpawnWithObservers;
            return item.IsInFirstBatch;
        }

        /// <summary>Netcode adds to the batch all that is nested in an object, hidden or not. So a family with a hidden member waits, and is shown later.</summary>
        private void ChooseFirstBatch(NetcodePeer peer, TrackedObject item)
        {
            while (item.Carrier != null) item = item.Carrier;
            outermostFirst.Add(item);
            AddRiders();
            bool isAllSeen = true;
            foreach (TrackedObject member in outermostFirst) isAllSeen &= Sees(peer, member, isJoining: true);
            foreach (NetcodeObject member in outermostFirst) (member.Joiner, member.IsInFirstBatch) = (peer, isAllSeen);
            outermostFirst.Clear();
        }

        private void OnFirstBatchSent(ulong clientId)
        {
            if (PeerOf(clientId) is NetcodePeer peer) peer.Stage = JoinStage.Synchronizing;
        }

        private void OnLoadComplete(ulong clientId)
        {
            if (PeerOf(clientId) is { Stage: JoinStage.Ready } peer) CatchUp(peer);
        }

        private void CatchUp(NetcodePeer peer)
        {
            peer.SceneLoads = sceneLoads;
            Unsettle(peer);
            Tick();
        }
    }
}
