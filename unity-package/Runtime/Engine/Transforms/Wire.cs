using System.Runtime.CompilerServices;

namespace Nearcast
{
    /// <summary>The layout of the transforms' messages. Numbers are little-endian, and ticks and times wrap at 32 bits.</summary>
    /// <remarks>
    /// A packet is a tick, the server's time in milliseconds, its own number and the count of that tick's packets, and then updates.
    /// An update is an object's id, a tag, and the fields that the tag names. A tag is the fields, under a count of teleports.
    /// A spawn is a tick, a tag and all fields. An answer is the latest whole tick, and a bit for each of the 32 before it.
    /// </remarks>
    internal static unsafe class Wire
    {
        public const int PacketHeader = 10, UpdateHeader = 5, LargestUpdate = UpdateHeader + SentPose.AllBytes;
        public const int SpawnBytes = 5 + SentPose.AllBytes, AnswerBytes = 8;
        public const int TeleportShift = 3;

        /// <summary>With a framework's headers, a packet still fits the smallest usual datagram.</summary>
        public const int LargestPacket = 900;

        public const int MostPackets = 64;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static byte* Write(byte* to, uint value)
        {
            to[0] = (byte)value;
            to[1] = (byte)(value >> 8);
            to[2] = (byte)(value >> 16);
            to[3] = (byte)(value >> 24);
            return to + 4;
        }

        public static uint Read(ref byte* from)
        {
            uint value = from[0] | (uint)from[1] << 8 | (uint)from[2] << 16 | (uint)from[3] << 24;
            from += 4;
            return value;
        }

        /// <summary>The number with these low bits that is closest to <paramref name="near"/>.</summary>
        public static long Unwrap(uint bits, long near) => near + unchecked((int)(bits - (uint)near));
    }
}
