namespace Nearcast
{
    /// <summary>What the world was last told about a client's link.</summary>
    internal struct TransformLink
    {
        public uint Bytes;
        public int AckTicks;

        /// <summary>The latest tick that the client has answered.</summary>
        public long Answered;
    }
}
