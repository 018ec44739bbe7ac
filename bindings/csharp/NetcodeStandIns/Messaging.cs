using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Unity.Collections;

namespace Unity.Collections
{
    public enum Allocator { Temp }
}

namespace Unity.Netcode
{
    public enum NetworkDelivery { Unreliable, ReliableFragmentedSequenced }

    public interface IReaderWriter
    {
    }

    public readonly struct BufferSerializer<T> where T : IReaderWriter
    {
        internal readonly Queue<byte> Bytes;

        internal BufferSerializer(Queue<byte> bytes, bool isReader) => (Bytes, IsReader) = (bytes, isReader);

        public bool IsReader { get; }

        public FastBufferReader GetFastBufferReader() => new(Bytes);

        public FastBufferWriter GetFastBufferWriter() => new(Bytes, int.MaxValue);
    }

    public readonly struct FastBufferWriter : IDisposable
    {
        internal readonly Queue<byte> Bytes;
        private readonly int size;

        public FastBufferWriter(int size, Allocator allocator) : this(new Queue<byte>(), size)
        {
        }

        internal FastBufferWriter(Queue<byte> bytes, int size) => (Bytes, this.size) = (bytes, size);

        public void WriteBytesSafe(byte[] value, int size, int offset = 0)
        {
            if (Bytes.Count + size > this.size) throw new OverflowException("The writer is full.");
            for (int i = 0; i < size; i++) Bytes.Enqueue(value[offset + i]);
        }

        public void WriteValueSafe<T>(T value) where T : unmanaged
        {
            byte[] bytes = MemoryMarshal.AsBytes(new[] { value }.AsSpan()).ToArray();
            WriteBytesSafe(bytes, bytes.Length);
        }

        public void Dispose() => Bytes.Clear();
    }

    public readonly struct FastBufferReader
    {
        private readonly Queue<byte> bytes;

        internal FastBufferReader(Queue<byte> bytes) => (this.bytes, Length) = (bytes, bytes.Count);

        public int Length { get; }

        public int Position => Length - bytes.Count;

        public void ReadBytesSafe(ref byte[] value, int size)
        {
            for (int i = 0; i < size; i++) value[i] = bytes.Dequeue();
        }

        public unsafe void ReadValueSafe<T>(out T value) where T : unmanaged
        {
            var read = new byte[sizeof(T)];
            ReadBytesSafe(ref read, read.Length);
            value = MemoryMarshal.Read<T>(read);
        }
    }

    public sealed class CustomMessagingManager
    {
        private readonly NetworkManager manager;
        private readonly Dictionary<string, Action<ulong, FastBufferReader>> handlers = new();

        internal CustomMessagingManager(NetworkManager manager) => this.manager = manager;

        /// <summary>Not Netcode's: is given the size of each unreliable message that this peer sends, and says whether it arrives.</summary>
        public Func<int, bool> Network { get; set; } = _ => true;

        public void RegisterNamedMessageHandler(string name, Action<ulong, FastBufferReader> callback) => handlers[name] = callback;

        public void SendNamedMessage(string messageName, ulong clientId, FastBufferWriter messageStream, NetworkDelivery networkDelivery)
        {
            var bytes = new Queue<byte>(messageStream.Bytes);
            if (networkDelivery == NetworkDelivery.Unreliable && !Network(bytes.Count)) return;
            manager.Send(clientId, null, peer => peer.CustomMessagingManager.handlers.GetValueOrDefault(messageName)?.Invoke(manager.LocalClientId, new FastBufferReader(bytes)));
        }
    }
}
