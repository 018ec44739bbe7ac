using System;
using Mirror;

namespace Nearcast
{
    internal struct TransformPacket : NetworkMessage
    {
        public ArraySegment<byte> Bytes;
    }

    internal struct TransformAnswer : NetworkMessage
    {
        public ArraySegment<byte> Bytes;
    }
}
