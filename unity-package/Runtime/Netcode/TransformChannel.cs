using System;
using Unity.Collections;
using Unity.Netcode;

namespace Nearcast
{
    /// <summary>Carries the transforms' packets one way and their answers the other, as an unreliable named message.</summary>
    internal sealed class TransformChannel
    {
        private const string Name = "Nearcast";

        private readonly NetworkManager manager;
        private readonly Action<ulong, ArraySegment<byte>> deliver;
        private byte[] received = new byte[Wire.LargestPacket];

        public TransformChannel(NetworkManager manager, Action<ulong, ArraySegment<byte>> deliver)
        {
            (this.manager, this.deliver) = (manager, deliver);
            manager.CustomMessagingManager.RegisterNamedMessageHandler(Name, Receive);
        }

        public void Send(ulong clientId, ArraySegment<byte> bytes)
        {
            using var writer = new FastBufferWriter(bytes.Count, Allocator.Temp);
            writer.WriteBytesSafe(bytes.Array, bytes.Count, bytes.Offset);
            manager.CustomMessagingManager.SendNamedMessage(Name, clientId, writer, NetworkDelivery.Unreliable);
        }

        private void Receive(ulong senderId, FastBufferReader reader)
        {
            int count = reader.Length - reader.Position;
            if (count > received.Length) return;
            reader.ReadBytesSafe(ref received, count);
            deliver(senderId, new ArraySegment<byte>(received, 0, count));
        }
    }
}
