using System;
using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Names a container with coordinates of its own, such as a turning planet. The default is static container 0.</summary>
    public readonly struct ContainerRef : IEquatable<ContainerRef>
    {
        /// <summary>The index that means no container.</summary>
        public const ushort NoneIndex = NEARCAST_CONTAINER_NONE;

        /// <summary>The index of a container that an entity carries.</summary>
        public const ushort DynamicIndex = NEARCAST_CONTAINER_DYNAMIC;

        /// <summary>The index of a container that was registered while the game runs.</summary>
        public const ushort RuntimeIndex = NEARCAST_CONTAINER_RUNTIME;

        /// <summary>No container.</summary>
        public static readonly ContainerRef None = new(NoneIndex);

        /// <summary>The number of a static container, or one of the three special indexes.</summary>
        public readonly ushort Index;

        /// <summary>The id of a dynamic or runtime container. Otherwise 0.</summary>
        public readonly ulong NetId;

        /// <summary>Makes a reference. Only a dynamic or runtime one keeps <paramref name="netId"/>.</summary>
        public ContainerRef(ushort index, ulong netId = 0)
        {
            Index = index;
            NetId = index is DynamicIndex or RuntimeIndex ? netId : 0;
        }

        /// <summary>Whether this is no container.</summary>
        public bool IsNone => Index == NoneIndex;

        /// <summary>Whether an entity carries the container.</summary>
        public bool IsDynamic => Index == DynamicIndex;

        /// <summary>Whether the container was registered while the game runs.</summary>
        public bool IsRuntime => Index == RuntimeIndex;

        /// <summary>Whether the container is part of the map.</summary>
        public bool IsStatic => Index < RuntimeIndex;

        /// <summary>The id of a runtime container. Otherwise 0.</summary>
        public ulong RuntimeId => IsRuntime ? NetId : 0;

        /// <summary>The container that an entity carries.</summary>
        public static ContainerRef Dynamic(ulong carrierNetId) => new(DynamicIndex, carrierNetId);

        /// <summary>A container that was registered while the game runs.</summary>
        public static ContainerRef Runtime(ulong runtimeId) => new(RuntimeIndex, runtimeId);

        /// <summary>Whether both fields are equal.</summary>
        public static bool operator ==(ContainerRef left, ContainerRef right) => left.Equals(right);

        /// <summary>Whether either field differs.</summary>
        public static bool operator !=(ContainerRef left, ContainerRef right) => !left.Equals(right);

        /// <summary>Whether both fields are equal.</summary>
        public bool Equals(ContainerRef other) => Index == other.Index && NetId == other.NetId;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is ContainerRef other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Index, NetId);
    }
}
