using Unity.Netcode;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Sends the server's position, rotation and scale of this object within each client's bytes, and interpolates them on the client.</summary>
    /// <remarks>Use it in place of a NetworkTransform, on the object that has the NetworkObject. It needs a <see cref="NearcastNetcodeInterest"/>.</remarks>
    [AddComponentMenu("Nearcast/Transform for Netcode"), DisallowMultipleComponent, RequireComponent(typeof(NetworkObject))]
    public sealed class NearcastNetcodeTransform : NetworkBehaviour
    {
        [SerializeField, Range(1, 255), Tooltip("How much its updates matter where bytes are short.")]
        private int weight = 1;

        // A client reads a spawn's payload before the object has its id.
        private byte[] payload;
        private TransformReceiver receiver;

        /// <summary>How much its updates matter where bytes are short, from 1 to 255. It is read at the spawn.</summary>
        public int Weight { get => weight; set => weight = value; }

        private uint ShortId => unchecked((uint)NetworkObjectId);

        /// <summary>Moves it on the server, shows and hides it at once, and has clients jump there without passing through what lies between.</summary>
        public void Teleport(Vector3 position)
        {
            transform.position = position;
            if (NetcodeLink.ItemOf(this) is not NetcodeObject item) return;
            if (item.Synced != null) item.Synced.Teleports++;
            item.Server.Apply(item);
        }

        /// <summary>Starts to move it on a client, or says that nothing will.</summary>
        public override void OnNetworkSpawn()
        {
            if (!NetworkManager.TryGetComponent(out NearcastNetcodeInterest interest))
                Debug.LogError($"'{name}' will not move on clients, since the NetworkManager has no NearcastNetcodeInterest beside it.", this);
            else if (payload != null) (receiver = interest.Receiver)?.Spawn(ShortId, transform, payload);
        }

        /// <summary>Stops moving it, so that a pool or a hidden in-scene object is left alone.</summary>
        public override void OnNetworkDespawn()
        {
            receiver?.Despawn(ShortId, transform);
            (receiver, payload) = (null, null);
        }

        /// <summary>Only a spawn carries anything. Netcode calls no reader if nothing was written.</summary>
        protected override void OnSynchronize<T>(ref BufferSerializer<T> serializer)
        {
            if (serializer.IsReader)
            {
                payload = new byte[Wire.SpawnBytes];
                serializer.GetFastBufferReader().ReadBytesSafe(ref payload, payload.Length);
            }
            else if (NetcodeLink.ItemOf(this) is NetcodeObject item && item.Server.Transforms?.WriteSpawn(item) is { Count: > 0 } bytes)
                serializer.GetFastBufferWriter().WriteBytesSafe(bytes.Array, bytes.Count, bytes.Offset);
        }
    }
}
