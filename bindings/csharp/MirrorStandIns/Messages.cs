using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using UnityEngine;

namespace Mirror
{
    [SuppressMessage("Naming", "CA1715", Justification = "Mirror's name.")]
    public interface NetworkMessage
    {
    }

    public static class Channels
    {
        public const int Unreliable = 1;
    }

    public sealed class NetworkWriter
    {
        internal byte[] Bytes;

        public void WriteArraySegmentAndSize(ArraySegment<byte> segment) => Bytes = segment.ToArray();
    }

    public sealed class NetworkReader
    {
        internal byte[] Bytes;

        public ArraySegment<byte> ReadArraySegmentAndSize() => Bytes;
    }

    public class NetworkConnection
    {
        /// <summary>Not Mirror's: the game's own messages that were sent.</summary>
        public List<NetworkMessage> Outbox { get; } = new();

        /// <summary>As Mirror does, it copies the bytes, which the sender then uses again.</summary>
        public void Send<T>(T message, int channelId) where T : struct, NetworkMessage
        {
            object copy = message;
            foreach (FieldInfo field in typeof(T).GetFields()) field.SetValue(copy, new ArraySegment<byte>(((ArraySegment<byte>)field.GetValue(copy)).ToArray()));
            Outbox.Add((NetworkMessage)copy);
        }
    }

    public static class NetworkClient
    {
        public static InterestManagementBase aoi { get; set; }

        public static NetworkConnection connection { get; set; }

        public static bool active => connection != null;

        /// <summary>Not Mirror's: takes the server's message.</summary>
        public static Action<NetworkMessage> Handler { get; private set; }

        public static void ReplaceHandler<T>(Action<T> handler) where T : struct, NetworkMessage => Handler = message => handler((T)message);

        public static void Send<T>(T message, int channelId) where T : struct, NetworkMessage => connection.Send(message, channelId);

        /// <summary>Not Mirror's: what a client does with a spawn.</summary>
        public static void Spawn(GameObject obj, uint netId, NetworkWriter payload)
        {
            obj.GetComponent<NetworkIdentity>().netId = netId;
            obj.GetComponent<NetworkBehaviour>().OnDeserialize(new NetworkReader { Bytes = payload.Bytes }, initialState: true);
        }
    }
}
