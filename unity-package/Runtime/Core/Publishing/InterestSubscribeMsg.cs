using System;
using System.Collections.Generic;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>What part a message plays in its update.</summary>
    [Flags]
    public enum InterestSubscribeFlags : byte
    {
        /// <summary>A delta, with more messages to come.</summary>
        None = 0,
        /// <summary>The update starts from the empty set. Only its first message is asked.</summary>
        Full = (byte)NEARCAST_SUBSCRIBE_FULL,
        /// <summary>This is the update's last message.</summary>
        Commit = (byte)NEARCAST_SUBSCRIBE_COMMIT,
    }

    /// <summary>One message of a gateway's update to the regions that it wants. A null list counts as empty.</summary>
    public struct InterestSubscribeMsg
    {
        /// <summary>The update's number, the same in all its messages.</summary>
        public uint Seq;

        /// <summary>The update that a delta builds on.</summary>
        public uint BaseSeq;

        /// <summary>The gateway's grid, as the wire carries it.</summary>
        public float EdgeX, EdgeY, EdgeZ, OffsetX, OffsetY, OffsetZ;

        /// <summary>Whether that grid is planar.</summary>
        public bool Planar;

        /// <summary>What part the message plays in its update.</summary>
        public InterestSubscribeFlags Flags;

        /// <summary>Regions to put in, after <see cref="Remove"/>.</summary>
        public List<ulong> Add;

        /// <summary>Regions to take out.</summary>
        public List<ulong> Remove;

        /// <summary>The regions that the gateway's players look from. Only a commit's are kept.</summary>
        public List<ulong> FociRegions;

        /// <summary>The entities that the gateway asks for by name. Only a commit's are kept.</summary>
        public List<ulong> Entities;

        /// <summary>How many regions the set must have after the commit.</summary>
        public uint SetCount;

        /// <summary>The <see cref="RegionSubscription.Hash"/> that it must have then.</summary>
        public ulong SetHash;

        /// <summary>Whether the update starts from the empty set.</summary>
        public readonly bool IsFull => (Flags & InterestSubscribeFlags.Full) != 0;

        /// <summary>Whether this is the update's last message.</summary>
        public readonly bool IsCommit => (Flags & InterestSubscribeFlags.Commit) != 0;

        /// <summary>The seven fields of the grid. Setting it rounds to <c>float</c>.</summary>
        public InterestGrid Grid
        {
            readonly get => new(EdgeX, EdgeY, EdgeZ, OffsetX, OffsetY, OffsetZ, Planar);
            set
            {
                (EdgeX, EdgeY, EdgeZ) = ((float)value.EdgeX, (float)value.EdgeY, (float)value.EdgeZ);
                (OffsetX, OffsetY, OffsetZ) = ((float)value.OffsetX, (float)value.OffsetY, (float)value.OffsetZ);
                Planar = value.Planar;
            }
        }
    }
}
