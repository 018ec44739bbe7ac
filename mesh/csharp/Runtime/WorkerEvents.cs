using System;
using Nearcast.Native;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>Why an entity came or went. Later releases may add values.</summary>
    public enum TransferCause
    {
        /// <summary>It crossed a border between two workers.</summary>
        Handover = (int)NEARCAST_MESH_CAUSE_HANDOVER,
        /// <summary>Its whole zone changed hands. If the last holder died, it has the state that was last stored.</summary>
        Zone = (int)NEARCAST_MESH_CAUSE_ZONE,
        /// <summary>The worker's lease ran out, or was renewed after that with nothing lost.</summary>
        Lease = (int)NEARCAST_MESH_CAUSE_LEASE,
    }

    /// <summary>An entity that the worker no longer owns.</summary>
    public readonly struct LostEntity
    {
        private readonly nearcast_mesh_transfer transfer;

        internal LostEntity(in nearcast_mesh_transfer transfer) => this.transfer = transfer;

        /// <summary>The entity.</summary>
        public ulong Id => transfer.id;

        /// <summary>Why it went.</summary>
        public TransferCause Cause => (TransferCause)transfer.cause;
    }

    /// <summary>An entity that the worker now owns.</summary>
    public readonly struct GainedEntity
    {
        internal GainedEntity(in MeshEntity entity, TransferCause cause) => (Entity, Cause) = (entity, cause);

        /// <summary>The entity, as it arrived.</summary>
        public MeshEntity Entity { get; }

        /// <summary>Why it came.</summary>
        public TransferCause Cause { get; }
    }

    /// <summary>A zone that the worker now holds.</summary>
    public readonly unsafe struct GainedZone
    {
        private readonly nearcast_mesh_zone zone;

        internal GainedZone(in nearcast_mesh_zone zone) => this.zone = zone;

        /// <summary>Its row times the map's columns, plus its column.</summary>
        public int Zone => (int)zone.zone;

        /// <summary>Whether it has never been stored. If so, add its first entities before the next tick, within its square. They then exist exactly once, whoever dies.</summary>
        public bool IsNew => zone.is_new != 0;

        /// <summary>Higher than any earlier holder's. A database of the game's can refuse writes from lower terms.</summary>
        public ulong Term => zone.term;

        /// <summary>The lowest corner of its square, along x and the ground's other axis. The square includes it.</summary>
        public (double X, double Z) Min => (zone.min[0], zone.min[1]);

        /// <summary>The highest corner, which the square does not include.</summary>
        public (double X, double Z) Max => (zone.max[0], zone.max[1]);
    }

    /// <summary>What a player sent with <see cref="Gateway.Send"/>.</summary>
    public readonly struct PlayerMessage
    {
        private readonly nearcast_mesh_message message;
        private readonly byte[] bytes;

        internal PlayerMessage(in nearcast_mesh_message message, byte[] bytes) => (this.message, this.bytes) = (message, bytes);

        /// <summary>The sender.</summary>
        public ulong Player => message.player;

        /// <summary>An entity that this worker owns, or 0 if it was sent to a place.</summary>
        public ulong Entity => message.entity;

        /// <summary>The game's bytes.</summary>
        public ArraySegment<byte> Bytes => new(bytes, (int)message.start, (int)message.size);
    }

    /// <summary>One tick's news, valid until the next. Apply the lists in this order, since an id may be both lost and gained.</summary>
    public sealed class WorkerEvents
    {
        internal WorkerEvents()
        {
        }

        /// <summary>The tick's number, counted from 1.</summary>
        public long Tick { get; internal set; }

        /// <summary>Entities to stop simulating, riders before their carriers.</summary>
        public ResultList<LostEntity> Lost { get; } = new();

        /// <summary>Zones that the worker no longer holds.</summary>
        public ResultList<int> ZonesLost { get; } = new();

        /// <summary>Zones that it now holds.</summary>
        public ResultList<GainedZone> ZonesGained { get; } = new();

        /// <summary>Entities to simulate, carriers before their riders.</summary>
        public ResultList<GainedEntity> Gained { get; } = new();

        /// <summary>Messages from players.</summary>
        public ResultList<PlayerMessage> Messages { get; } = new();
    }
}
