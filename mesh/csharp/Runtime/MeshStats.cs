using Nearcast.Native;

namespace Nearcast
{
    /// <summary>What a node holds now, and what it has done since it started. What is not its job stays 0.</summary>
    public readonly struct MeshStats
    {
        private readonly nearcast_mesh_stats stats;

        internal MeshStats(in nearcast_mesh_stats stats) => this.stats = stats;

        /// <summary>Whether the node is connected to the broker.</summary>
        public bool IsConnected => stats.connected != 0;

        /// <summary>Entities that a worker owns, or that a gateway has a copy of.</summary>
        public long Entities => (long)stats.entities;

        /// <summary>Zones that a worker holds, or that a gateway watches.</summary>
        public int Zones => (int)stats.zones;

        /// <summary>Watched zones of which a gateway has no current copy.</summary>
        public int ZonesWaiting => (int)stats.zones_waiting;

        /// <summary>Entities handed to another worker.</summary>
        public long HandoversSent => (long)stats.handovers_sent;

        /// <summary>Entities taken from another worker.</summary>
        public long HandoversReceived => (long)stats.handovers_received;

        /// <summary>Bytes sent to other nodes.</summary>
        public long BytesSent => (long)stats.bytes_sent;

        /// <summary>Bytes received from other nodes.</summary>
        public long BytesReceived => (long)stats.bytes_received;

        /// <summary>Bytes of checkpoints and handovers written to JetStream.</summary>
        public long BytesStored => (long)stats.bytes_stored;
    }
}
