using System;
using static Nearcast.Native.MeshMethods;

namespace Nearcast
{
    /// <summary>Why the mesh refused a call whose arguments were in order. Later releases may add values.</summary>
    public enum MeshError
    {
        /// <summary>The worker holds no zone, so it can own nothing.</summary>
        NoZone = NEARCAST_MESH_ERROR_NO_ZONE,
        /// <summary>No broker could be reached, or TLS failed.</summary>
        Unreachable = NEARCAST_MESH_ERROR_UNREACHABLE,
        /// <summary>The broker refused the credentials.</summary>
        Denied = NEARCAST_MESH_ERROR_DENIED,
        /// <summary>JetStream is off, or refused the mesh's bucket or stream.</summary>
        Storage = NEARCAST_MESH_ERROR_STORAGE,
        /// <summary>The mesh of that name has another map, or was stored in another format.</summary>
        Mismatch = NEARCAST_MESH_ERROR_MISMATCH,
    }

    /// <summary>A refusal that comes of the broker or of other nodes. Bad arguments throw the usual .NET exceptions instead.</summary>
    public sealed class MeshException : Exception
    {
        internal MeshException(MeshError error, string message) : base(message) => Error = error;

        /// <summary>The kind of refusal.</summary>
        public MeshError Error { get; }
    }
}
