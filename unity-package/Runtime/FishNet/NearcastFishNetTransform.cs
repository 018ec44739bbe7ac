using System;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Serializing;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Sends the server's position, rotation, scale and parent of this object within each client's bytes, and interpolates them on the client.</summary>
    /// <remarks>Use it in place of a NetworkTransform, on the object that has the NetworkObject.</remarks>
    [AddComponentMenu("Nearcast/Transform for FishNet"), DisallowMultipleComponent, RequireComponent(typeof(NetworkObject))]
    public sealed class NearcastFishNetTransform : NetworkBehaviour
    {
        [SerializeField, Range(1, 255), Tooltip("How much its updates matter where bytes are short.")]
        private int weight = 1;

        private FishNetObject item;
        private TransformReceiver receiver;
        private uint spawnedAs;

        /// <summary>How much its updates matter where bytes are short, from 1 to 255. It is read at the spawn.</summary>
        public int Weight { get => weight; set => weight = value; }

        /// <summary>Moves it on the server, and has clients jump there without passing through what lies between.</summary>
        public void Teleport(Vector3 position)
        {
            transform.position = position;
            if (item?.Synced != null) item.Synced.Teleports++;
        }

        /// <summary>Starts to sync it.</summary>
        public override void OnStartServer() => item = NearcastObserverManager.Of(NetworkManager).Started().Sync(NetworkObject, weight);

        /// <summary>Stops syncing it.</summary>
        public override void OnStopServer() => item = null;

        /// <summary>A spawn carries the transform and its date.</summary>
        public override void WritePayload(NetworkConnection connection, Writer writer)
        {
            // All of an object's behaviours share one payload, so each must write and read its part, even if that is empty.
            writer.WriteArraySegmentAndSize(item?.Adapter.Transforms?.WriteSpawn(item) ?? Array.Empty<byte>());
            item?.Adapter.LiftVeto(item, connection);
        }

        /// <summary>Starts to move it, unless this is the server's own copy.</summary>
        public override void ReadPayload(NetworkConnection connection, Reader reader)
        {
            ArraySegment<byte> payload = reader.ReadArraySegmentAndSize();
            if (NetworkManager.IsServerStarted) return;
            receiver = NearcastObserverManager.Of(NetworkManager).Receiver;
            receiver.Spawn(spawnedAs = (uint)ObjectId, transform, payload);
        }

        /// <summary>If a scene or match condition has hidden it, its updates stop using that client's bytes.</summary>
        public override void OnDespawnServer(NetworkConnection connection)
        {
            if (item != null && !ReferenceEquals(item.Expected, connection)) item.Adapter.Unsettle(item);
        }

        /// <summary>Stops moving it, so that a pool or a hidden scene object is left alone.</summary>
        public override void OnStopClient()
        {
            receiver?.Despawn(spawnedAs, transform);
            receiver = null;
        }
    }
}
