using static Nearcast.Native.NativeMethods;

namespace Nearcast
{
    /// <summary>Keeps apart the regions of scopes and frames that share coordinates, by XOR with a salt.</summary>
    public static class RegionKeys
    {
        /// <summary>A scope's salt. Instance 0 is the public world, whose salt is 0.</summary>
        public static ulong SaltOf(ulong instanceId) => SaltOf(instanceId, 0);

        /// <summary>The salt of a frame inside a scope. Frame key 0 means no frame.</summary>
        public static ulong SaltOf(ulong instanceId, ulong frameKey)
        {
            if ((instanceId | frameKey) == 0) return 0;
            NearcastLibrary.EnsureLoaded();
            return nearcast_keys_salt_of(instanceId, frameKey);
        }

        /// <summary>A region's key inside a scope.</summary>
        public static ulong Salt(ulong region, ulong instanceId) => region ^ SaltOf(instanceId);

        /// <summary>A region's key inside a scope and frame.</summary>
        public static ulong Salt(ulong region, ulong instanceId, ulong frameKey) => region ^ SaltOf(instanceId, frameKey);

        /// <summary>Undoes <see cref="Salt(ulong, ulong)"/>, as all geometry needs.</summary>
        public static ulong Unsalt(ulong key, ulong instanceId) => Salt(key, instanceId);

        /// <summary>Undoes <see cref="Salt(ulong, ulong, ulong)"/>, as all geometry needs.</summary>
        public static ulong Unsalt(ulong key, ulong instanceId, ulong frameKey) => Salt(key, instanceId, frameKey);

        /// <summary>A container's frame key, or 0 for no container.</summary>
        public static ulong FrameKeyOf(ContainerRef reference)
        {
            NearcastLibrary.EnsureLoaded();
            return nearcast_keys_frame_key_of(reference.Index, reference.NetId);
        }
    }
}
