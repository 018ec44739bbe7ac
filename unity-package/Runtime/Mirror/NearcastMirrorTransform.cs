using System;
using Mirror;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Sends the server's position, rotation and scale of this object within each client's bytes, and interpolates them on the client.</summary>
    /// <remarks>Use it in place of a NetworkTransform, on the object that has the NetworkIdentity. It needs a <see cref="NearcastInterestManagement"/>.</remarks>
    [AddComponentMenu("Nearcast/Transform for Mirror"), DisallowMultipleComponent, RequireComponent(typeof(NetworkIdentity))]
    public sealed class NearcastMirrorTransform : NetworkBehaviour
    {
        [SerializeField, Range(1, 255), Tooltip("How much its updates matter where bytes are short.")]
        private int weight = 1;

        private uint spawnedAs;

        /// <summary>How much its updates matter where bytes are short, from 1 to 255. It is read at the spawn, and by <c>RebuildObservers</c>.</summary>
        public int Weight { get => weight; set => weight = value; }

        /// <summary>Moves it on the server, and has clients jump there without passing through what lies between.</summary>
        public void Teleport(Vector3 position)
        {
            transform.position = position;
            if (NetworkServer.aoi is NearcastInterestManagement interest && interest.Find(netIdentity)?.Synced is SyncedTransform synced) synced.Teleports++;
        }

        /// <summary>Says so if nothing will sync it.</summary>
        public override void OnStartServer()
        {
            if (NetworkServer.aoi is not NearcastInterestManagement) Debug.LogError($"'{name}' will not move on clients, since Nearcast is not the interest manager.", this);
        }

        /// <summary>Only a spawn carries anything.</summary>
        public override void OnSerialize(NetworkWriter writer, bool initialState)
        {
            if (initialState) writer.WriteArraySegmentAndSize(NetworkServer.aoi is NearcastInterestManagement interest ? interest.WriteSpawn(netIdentity) : Array.Empty<byte>());
        }

        /// <summary>Only a spawn carries anything.</summary>
        public override void OnDeserialize(NetworkReader reader, bool initialState)
        {
            if (!initialState) return;
            ArraySegment<byte> payload = reader.ReadArraySegmentAndSize();
            if (!NetworkServer.active && NetworkClient.aoi is NearcastInterestManagement interest) interest.Receiver?.Spawn(spawnedAs = netId, transform, payload);
        }

        /// <summary>Stops moving it, so that a pool or a hidden scene object is left alone.</summary>
        public override void OnStopClient()
        {
            if (NetworkClient.aoi is NearcastInterestManagement interest) interest.Receiver?.Despawn(spawnedAs, transform);
        }
    }
}
