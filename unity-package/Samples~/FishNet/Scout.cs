using FishNet.Object;
using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>A unit that can sneak and blink. It needs a NearcastFishNetTransform, and a NearcastCondition from its prefab or the ObserverManager.</summary>
    [RequireComponent(typeof(NearcastFishNetTransform))]
    public sealed class Scout : NetworkBehaviour
    {
        /// <summary>On the server: a sneaking scout is seen only from 10 metres.</summary>
        public void Sneak(bool isSneaking)
        {
            var condition = (NearcastCondition)NetworkObserver.GetObserverCondition<NearcastCondition>();
            condition.MaximumDistance = isSneaking ? 10 : 100;
            // The next tick would hide it too, but an RPC sent before then would give it away.
            ServerManager.Objects.RebuildObservers(NetworkObject);
        }

        /// <summary>On the server: clients see it jump, or just vanish if it lands out of their range.</summary>
        public void Blink(Vector3 destination) => GetComponent<NearcastFishNetTransform>().Teleport(destination);
    }
}
