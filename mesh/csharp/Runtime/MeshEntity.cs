using System;
using Nearcast.Native;

namespace Nearcast
{
    /// <summary>An entity that has been read from a worker or a gateway.</summary>
    public readonly unsafe struct MeshEntity
    {
        private readonly nearcast_mesh_entity row;
        private readonly byte[] states;

        internal MeshEntity(in nearcast_mesh_entity row, byte[] states) => (this.row, this.states) = (row, states);

        /// <summary>Its name in the whole mesh.</summary>
        public ulong Id => row.id;

        /// <summary>What it rides in, or 0.</summary>
        public ulong Carrier => row.carrier;

        /// <summary>Where it is. A rider has its outermost carrier's position, so keep its place aboard in its state.</summary>
        public Double3 Position => new(row.position[0], row.position[1], row.position[2]);

        /// <summary>Its scope.</summary>
        public ulong Scope => row.scope;

        /// <summary>The player that owns it, or 0.</summary>
        public ulong Owner => row.owner;

        /// <summary>The game's bytes. The next call of the method that read them writes over them.</summary>
        public ArraySegment<byte> State => new(states ?? Array.Empty<byte>(), (int)row.state_start, (int)row.state_size);
    }
}
