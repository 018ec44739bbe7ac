using System;
using FishNet.Broadcast;
using FishNet.Object;

namespace Nearcast
{
    internal struct FishNetTransformPacket : IBroadcast
    {
        public ArraySegment<byte> Bytes;
    }

    internal struct FishNetTransformAnswer : IBroadcast
    {
        public ArraySegment<byte> Bytes;
    }

    /// <summary>FishNet tells a client of a parent only in a spawn, and transforms are relative to it.</summary>
    internal struct FishNetParentChange : IBroadcast
    {
        public NetworkObject Child;
        public NetworkBehaviour Parent;
    }
}
